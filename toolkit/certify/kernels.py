"""The compiled loops of the search: mass goes forward through a layer, and values come back."""

import numpy as np

from toolkit._compiling import borrowing, inlined
from toolkit._engine.kernels.lookup import look_up
from toolkit._engine.kernels.memory import Scratch, block, float_block, kernel
from toolkit._engine.kernels.slides import slide_pair
from toolkit._engine.kernels.symmetry import symmetry_pass
from toolkit._engine.kernels.words import ONE, WON, ZERO, bit_count, empty_cells, holds, list_cells, signed, u64
from toolkit._engine.packing import Floats, Words
from toolkit._engine.tables import Geometry

SLIDES = 4
BATCH = 64  # afterstates. Their states fill two blocks at most


@borrowing
def spawned(words: Words, rank: u64, geometry: Geometry, owners: Words, shares: Floats, states: Words) -> int:
    """Each word with the rank on each of its empty cells, or as it is for the rank 0. Returns their number."""
    cells = states[BATCH * 16 :]
    for i in range(len(words)):
        cells[i] = empty_cells(words[i], geometry.ones, geometry.bits) if rank else ONE
        shares[i] = 1.0 / signed(bit_count(cells[i]))
    count = list_cells(cells[: len(words)], owners, states)
    for i in range(count):
        states[i] = words[owners[i]] | states[i] * rank
    return count


@borrowing
def slid(states: Words, may_win: bool, geometry: Geometry, after: Words, before: Words, spare: Words) -> None:
    """For n states, n words for each slide: its greatest image, 0 if it is illegal, or `WON`."""
    n = len(states)
    for pair in range(SLIDES // 2):
        first, second = after[2 * pair * n :], after[(2 * pair + 1) * n :]
        slide_pair(states, geometry, pair, before, first, second, spare)
        for i in range(n):
            first[i] = ~first[i] if first[i] != before[i] else WON
            second[i] = ~second[i] if second[i] != before[i] else WON
    symmetry_pass(after[: SLIDES * n], geometry, True)  # the least image of the complement
    for i in range(SLIDES * n):
        after[i] = ~after[i]
    for i in range(SLIDES * n if may_win else 0):
        after[i] = WON if holds(after[i], geometry.target, geometry) else after[i]


@inlined
def _better(first: u64, second: u64, scores: Floats) -> u64:
    return first if scores[first] >= scores[second] else second


@kernel
def send(
    scratch: Scratch,
    words: Words,
    masses: Floats,
    rank: u64,
    may_win: bool,
    geometry: Geometry,
    index: Words,
    scores: Floats,
    arrived: Floats,
    limits: tuple[float, float, float],
    left_words: Words,
    left_places: Words,
    left_masses: Floats,
) -> int:
    """Spawn on the words, and add each state's mass to that which has `arrived` at its best known slide.

    A state that should also consider unknown slides is left for `divide`, and their number is returned. By the
    `limits`, it has a mass of at least the first, or of at least the second and no score above the third.
    """
    owners, shares, states = block(scratch, 3), float_block(scratch, 1), block(scratch, 3)
    after, places, tries = block(scratch, 8), block(scratch, 8), block(scratch, 9)
    exploring, least, poor = limits
    left = 0
    for first in range(0, len(words), BATCH):
        some = words[first : first + BATCH]
        n = u64(spawned(some, rank, geometry, owners, shares, states))
        for i in range(len(some)):
            shares[i] *= masses[first + i]
        slid(states[:n], may_win, geometry, after, places, tries)
        look_up(after[: u64(SLIDES) * n], index, places, tries)
        for i in range(n):
            j = u64(i)
            best = _better(
                _better(places[j], places[j + n], scores),
                _better(places[j + n + n], places[j + n + n + n], scores),
                scores,
            )
            mass = shares[owners[j]]
            if (mass >= (least if scores[best] < poor else exploring)) & (best != ONE):
                for slide in range(SLIDES):
                    at = j + u64(slide) * n
                    left_words[left, slide], left_places[left, slide] = after[at], places[at]
                left_masses[left] = mass
                left += 1
            else:
                arrived[best] += mass
    return left


@kernel
def divide(
    _scratch: Scratch,
    places: Words,
    masses: Floats,
    scores: Floats,
    exploring: float,
    sharpness: float,
    arrived: Floats,
) -> None:
    """Divide each state's mass among its slides. The best has the weight 1, and the others at most `exploring`."""
    for i in range(len(masses)):
        a, b, c, d = places[i, 0], places[i, 1], places[i, 2], places[i, 3]
        best = _better(_better(a, b, scores), _better(c, d, scores), scores)
        kept = masses[i]
        for slide in range(SLIDES if exploring else 0):
            place = places[i, slide]
            if place != ZERO and place != best:
                moved = kept * exploring * np.exp(sharpness * (scores[place] - scores[best]))
                arrived[place] += moved
                kept -= moved
        arrived[best] += kept


@kernel
def gather(
    scratch: Scratch,
    words: Words,
    rank: u64,
    odds: float,
    may_win: bool,
    geometry: Geometry,
    index: Words,
    later: Floats,
    values: Floats,
) -> None:
    """Add to both `values` of each word the mean, over the cells where the rank may spawn, of the least slide's."""
    owners, shares, states = block(scratch, 3), float_block(scratch, 1), block(scratch, 3)
    after, places, tries = block(scratch, 8), block(scratch, 8), block(scratch, 9)
    for first in range(0, len(words), BATCH):
        n = u64(spawned(words[first : first + BATCH], rank, geometry, owners, shares, states))
        slid(states[:n], may_win, geometry, after, places, tries)
        look_up(after[: u64(SLIDES) * n], index, places, tries)
        for i in range(n):
            j = u64(i)
            a, b, c, d = places[j], places[j + n], places[j + n + n], places[j + n + n + n]
            owner, share = u64(first) + owners[j], odds * shares[owners[j]]
            for column in range(2):
                best = min(min(later[a, column], later[b, column]), min(later[c, column], later[d, column]))
                values[owner, column] += share * best


@kernel
def step(scratch: Scratch, words: Words, draws: Words, ranks: Words, geometry: Geometry, slides: Words) -> None:
    """Spawn each rank on the empty cell of its word that a 32-bit draw picks. `slides` gets a row for each slide."""
    states, after, before, spare = block(scratch, 1), block(scratch, 4), block(scratch, 4), block(scratch, 4)
    for first in range(0, len(words), len(states)):
        n = min(len(states), len(words) - first)
        for i in range(n):
            cells = empty_cells(words[first + i], geometry.ones, geometry.bits)
            for _ in range(draws[first + i] * bit_count(cells) >> u64(32)):
                cells &= cells - ONE
            states[i] = words[first + i] | (cells & ~(cells - ONE)) * ranks[first + i]
        slid(states[:n], True, geometry, after, before, spare)
        for slide in range(SLIDES):
            for i in range(n):
                slides[slide * len(words) + first + i] = after[slide * n + i]
