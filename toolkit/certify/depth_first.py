"""The compiled loop that looks for a forced tile: depth first, with tables of the afterstates that are settled.

An afterstate is *proved* once each spawn on it has a slide that makes the tile or leads to a proved one. It has
*failed* once some spawn has no slide left. A state is *open* while it is neither answered nor out of slides.
"""

from toolkit._compiling import borrowing, inlined, viewing
from toolkit._engine.kernels.lookup import HALF
from toolkit._engine.kernels.memory import (
    Scratch,
    add_atomically,
    block,
    fill_atomically,
    float_block,
    kernel,
    will_read,
    words_at,
)
from toolkit._engine.kernels.words import ONE, SLOT_HASH, WON, ZERO, signed, u64
from toolkit._engine.packing import Floats, Words
from toolkit._engine.tables import Geometry
from toolkit.certify.evaluator import Network, guess
from toolkit.certify.kernels import SLIDES, slid, spawned

PROVED, FAILED, PAUSED = range(3)  # how a call ends. The first two are also the kinds of table
ADDRESS, SLOTS, HELD, ROOM = range(4)  # the fields of a table. `ROOM` is how many it should hold at most
FULL, LATE = range(2)  # signals that the threads share: a table needs to grow; a slide was too late
WORD, LAYER, BASE = range(3)  # of an afterstate on the path. Its open states start at the base
DEAD = -1e30
LAYERS_A_COST = 0.5  # turns the evaluator's guess into the layers that play still needs
JITTER = 0.5 / 2**32  # each thread orders the open states a little differently, so that few meet


@viewing
def _table(tables: Words, kind: int, layer: int) -> Words:
    return words_at(tables[kind, layer, ADDRESS], tables[kind, layer, SLOTS])


@inlined
def _home(table: Words, word: u64) -> u64:
    return ((word ^ word >> HALF) * SLOT_HASH >> HALF) * u64(len(table)) >> HALF


@inlined
def _slot(table: Words, word: u64, slot: u64) -> u64:
    """The first from this one on that holds the word or is free."""
    while table[slot] != word and table[slot] != ZERO:
        slot = slot + ONE if slot + ONE < u64(len(table)) else ZERO
    return slot


@inlined
def _holds(table: Words, word: u64) -> bool:
    return bool(word != ZERO and table[_slot(table, word, _home(table, word))] == word)


@inlined
def _insert(table: Words, word: u64) -> bool:
    """Whether it is new."""
    slot = _home(table, word)
    while True:
        slot = _slot(table, word, slot)
        if not fill_atomically(table, slot, word):
            return True
        if table[slot] == word:
            return False


@kernel
def fill(_scratch: Scratch, table: Words, words: Words) -> None:
    """Insert those that are not 0."""
    for word in words:
        if word:
            _insert(table, word)


@borrowing
def _unanswered(after: Words, n: int, proved: Words, failed: Words, slides: Words) -> int:
    """Of n states, list the slides of those with no proved one, with 0 for a failed one. Returns their number."""
    for i in range(SLIDES * n):
        will_read(proved, _home(proved, after[i]))
    count = 0
    for i in range(n):
        answered = False
        for slide in range(SLIDES):
            word = slides[SLIDES * count + slide] = after[slide * n + i]
            answered = answered or word == WON or _holds(proved, word)
        for slide in range(0 if answered else SLIDES):
            will_read(failed, _home(failed, slides[SLIDES * count + slide]))
        count += not answered
    for i in range(SLIDES * count):
        slides[i] = ZERO if _holds(failed, slides[i]) else slides[i]
    return count


@borrowing
def _push(
    slides: Words, values: Floats, layer: int, salt: u64, states: Words, ease: Floats, base: int, top: int
) -> None:
    """Add a state with its best slide first. The hardest state stays on top, since it is the likeliest to fail."""
    for i in range(SLIDES):
        word, value = slides[i], values[i] if slides[i] else DEAD
        while i and values[i - 1] < value:
            slides[i], values[i], i = slides[i - 1], values[i - 1], i - 1
        slides[i], values[i] = word, value
    best = values[0] + JITTER * signed((slides[0] ^ slides[0] >> HALF) * salt >> HALF)
    while top > base and ease[top - 1] < best:
        for field in range(SLIDES + 1):
            states[top, field] = states[top - 1, field]
        ease[top], top = ease[top - 1], top - 1
    for i in range(SLIDES):
        states[top, i] = slides[i]
    states[top, SLIDES], ease[top] = layer, best


@inlined
def _next_slide(state: Words, tables: Words) -> u64:
    """`WON` if one is proved by now; else the best that has not failed, or 0."""
    layer = signed(state[SLIDES])
    for slide in range(SLIDES):
        if _holds(_table(tables, PROVED, layer), state[slide]):
            return WON
    for slide in range(SLIDES):
        if not _holds(_table(tables, FAILED, layer), state[slide]):
            return u64(state[slide])
    return ZERO


@kernel
def answer(
    scratch: Scratch,
    first: u64,
    first_layer: int,
    ranks: Words,
    geometry: Geometry,
    network: Network,
    tables: Words,
    deadline: int,
    signals: Words,
    steps: int,
    salt: u64,
    path: Words,
    states: Words,
    ease: Floats,
) -> int:
    """Look for a proved slide of the state `first`, in so many steps at most. A layer is half a tile sum.

    Only the tables outlast a pause. They lead the next call straight back to where this one stopped.
    """
    owners, shares, boards = block(scratch, 3), float_block(scratch, 1), block(scratch, 3)
    after, before, spare, slides = block(scratch, 1), block(scratch, 1), block(scratch, 1), block(scratch, 1)
    values, working = float_block(scratch, 1), block(scratch, 3)
    word, layer, depth, top = first, first_layer, 0, 0
    for _ in range(steps):
        path[depth, WORD], path[depth, LAYER], path[depth, BASE], base = word, layer, top, top
        for number in range(len(ranks) if depth else 1):
            rank = ranks[number] if depth else ZERO
            later = layer + signed(ONE << rank >> ONE)
            n = spawned(path[depth, WORD : WORD + 1], rank, geometry, owners, shares, boards)
            slid(boards[:n], later << 1 >= 1 << signed(geometry.target), geometry, after, before, spare)
            n = _unanswered(after, n, _table(tables, PROVED, later), _table(tables, FAILED, later), slides)
            guess(slides[: SLIDES * n], network, working, values)
            for i in range(SLIDES * n):
                if slides[i] and later - LAYERS_A_COST * min(0.0, values[i]) > deadline:
                    slides[i], signals[LATE] = ZERO, ONE
            for i in range(n):
                _push(slides[SLIDES * i :], values[SLIDES * i :], later, salt, states, ease, base, top)
                top += 1
        while True:
            base = signed(path[depth, BASE])
            word = _next_slide(states[top - 1], tables) if top > base else ZERO
            if word == WON:
                top -= 1
                continue
            if word:
                layer, depth = signed(states[top - 1, SLIDES]), depth + 1
                break
            kind, layer = FAILED if top > base else PROVED, signed(path[depth, LAYER])
            if not depth:
                return kind
            is_new = _insert(_table(tables, kind, layer), path[depth, WORD])
            if add_atomically(tables[kind, layer], HELD, u64(is_new)) >= tables[kind, layer, ROOM]:
                signals[FULL] = ONE
            if signals[FULL]:
                return PAUSED
            depth, top = depth - 1, base
    return PAUSED
