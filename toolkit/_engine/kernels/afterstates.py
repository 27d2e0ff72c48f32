"""A step of the forward sweep: collect the afterstates of one layer, spawn on them, and slide the states."""

from typing import NamedTuple

from toolkit._compiling import borrowing, inlined
from toolkit._engine.kernels.memory import BLOCK, Scratch, add_atomically, address_of, block, kernel, words_at
from toolkit._engine.kernels.partition import Inbox, Outbox, gather, post, room_needed
from toolkit._engine.kernels.slides import slide_pair
from toolkit._engine.kernels.symmetry import symmetry_pass
from toolkit._engine.kernels.words import (
    ONE,
    SPARE,
    ZERO,
    bit_count,
    distinct,
    empty_cells,
    flag,
    keep,
    signed,
    slots_for,
    thinned,
    u64,
)
from toolkit._engine.packing import Words
from toolkit._engine.tables import Geometry

RECENT_BLOCKS = 8
PAUSED, TASKS, THREADS, LISTING, SLIDING, TALLIED, SOURCES, DIRECTORIES = range(8)  # the fields of a plan
FOUND, WORDS, SLOTS, STATES, OUTBOX, FINISHED = range(6)  # what `advance` is short of: one of its buffers, or else
THREAD, FOUND_SO_FAR, STATES_SO_FAR, OPEN_TASK, NEEDED, SPAWNED, NOTES = range(7)  # the fields of a thread's notes


class Step(NamedTuple):
    """What the threads of `advance` share.

    The plan ends on triples: first for the afterstates to collect from the inbox, then for each source. A triple is the
    address of a directory, its number of partitions, and the rank to spawn. A directory has each partition's address
    and length.
    """

    inbox: Inbox
    plan: Words
    taken: Words  # by thread: first, how many tasks of its range have been taken


class Buffers(NamedTuple):
    """What one thread of `advance` keeps."""

    found: Words  # the words that the directory points to
    words: Words
    slots: Words  # a hash table, empty between uses
    states: Words
    notes: Words
    tally: Words  # by 2 * largest rank + whether dead, and then the number of images


class _Blocks(NamedTuple):
    before: Words
    first: Words
    second: Words
    moved: Words
    spare: Words
    kept: Words
    recent: Words


@inlined
def _blocks(scratch: Scratch, geometry: Geometry) -> _Blocks:
    recent = block(scratch, RECENT_BLOCKS)
    for slot in range(RECENT_BLOCKS * BLOCK):
        recent[slot] = ZERO
    return _Blocks(
        block(scratch, 1),
        block(scratch, 1),
        block(scratch, 1),
        block(scratch, 1),
        block(scratch, geometry.directions),
        block(scratch, geometry.directions + 1),
        recent,
    )


@borrowing
def _tally(words: Words, moved: Words, geometry: Geometry, uncounted: Words, tally: Words) -> None:
    """Add each state to `tally[2 * its largest rank + whether it is dead]`.

    A layer has only a few largest tiles, so a vectorised pass for each, from the top, beats a histogram.
    """
    ones, bits, left = geometry.ones, geometry.bits, u64(len(words))
    for i in range(len(words)):
        uncounted[i] = ones
    for rank in range(len(tally) // 2 - 1, 0, -1):
        pattern, states, dead = u64(rank) * ones, ZERO, ZERO
        for i in range(len(words)):
            holds = u64(empty_cells(words[i] ^ pattern, ones, bits) & uncounted[i] != ZERO)
            uncounted[i] &= holds - ONE
            states += holds
            dead += holds & u64(moved[i] == ZERO)
        tally[2 * rank] += states - dead
        tally[2 * rank + 1] += dead
        left -= states
        if left == ZERO:
            return


@borrowing
def _slide(states: Words, geometry: Geometry, tally: Words, outbox: Outbox, blocks: _Blocks) -> None:
    """Post the afterstates below the target, and add the states to `tally` unless that is empty."""
    before, first, second, moved, spare, kept, recent = blocks
    ones, bits = geometry.ones, geometry.bits
    targets = geometry.target * ones
    for start in range(0, len(states), BLOCK):
        words, count = states[start : start + BLOCK], ZERO
        for i in range(len(words)):
            moved[i] = ZERO
        for pair in range(geometry.directions // 2):
            slide_pair(words, geometry, pair, before, first, second, spare)
            for after in (first, second):
                for i in range(len(words)):
                    spare[i] = after[i] ^ before[i]
                    moved[i] |= spare[i]
                if targets:
                    for i in range(len(words)):
                        spare[i] &= ZERO - u64(empty_cells(after[i] ^ targets, ones, bits) == ZERO)
                count = keep(after, spare[: len(words)], kept, count)
        symmetry_pass(kept[:count], geometry, flag(True))
        post(kept[: thinned(kept[:count], recent)], geometry, outbox, spare)
        if len(tally):
            _tally(words, moved, geometry, spare, tally)
            tally[-1] += symmetry_pass(words, geometry, flag(False))


@kernel
def post_slides(scratch: Scratch, states: Words, geometry: Geometry, tally: Words, outbox: Outbox) -> int:
    """`_slide`. Returns how many states it did: fewer than all if the outbox is full."""
    blocks = _blocks(scratch, geometry)
    for start in range(0, len(states), BLOCK):
        if room_needed(outbox, u64(geometry.directions * BLOCK)) > len(outbox.pages):
            return start
        _slide(states[start : start + BLOCK], geometry, tally, outbox, blocks)
    return len(states)


@borrowing
def _spawn(afterstates: Words, geometry: Geometry, rank: u64, states: Words, count: u64, blocks: _Blocks) -> u64:
    """Append every way to put `rank` on an empty cell to `states[:count]`, if they all fit. Returns the new count."""
    boards, empties, ones, bits = blocks.kept, blocks.spare, geometry.ones, geometry.bits
    for start in range(0, len(afterstates), BLOCK):
        words, first = afterstates[start : start + BLOCK], count
        left = u64(len(words))
        for i in range(len(words)):
            boards[i], empties[i] = words[i], empty_cells(words[i], ones, bits) if rank else ONE
            count += bit_count(empties[i])
        if count > len(states):
            continue
        # Each round fills the lowest empty cell not yet tried. Every afterstate has at least one.
        while left:
            spawned = states[first:]
            for i in range(left):
                others = empties[i] & (empties[i] - ONE)
                spawned[i] = boards[i] | (empties[i] ^ others) * rank
                empties[i] = others
            first += left
            keep(boards, empties[:left], boards, ZERO)
            left = keep(empties, empties[:left], empties, ZERO)
    return count


@inlined
def _is_short(buffers: Buffers, buffer: Words, words: u64) -> bool:
    buffers.notes[NEEDED] = words + u64(SPARE)
    return bool(buffers.notes[NEEDED] > len(buffer))


@borrowing
def _collect(step: Step, partition: u64, directory: Words, buffers: Buffers) -> int:
    posted, first = gather(step.inbox, partition, buffers.words), buffers.notes[FOUND_SO_FAR]
    if _is_short(buffers, buffers.words, posted):
        return WORDS
    if _is_short(buffers, buffers.slots, slots_for(posted)):
        return SLOTS
    if _is_short(buffers, buffers.found[first:], posted):
        return FOUND
    buffers.notes[FOUND_SO_FAR] = distinct(buffers.words[:posted], buffers.slots, buffers.found, first)
    directory[u64(2) * partition] = address_of(buffers.found, first)
    directory[u64(2) * partition + ONE] = buffers.notes[FOUND_SO_FAR] - first
    return FINISHED


@borrowing
def _task(task: u64, geometry: Geometry, step: Step, buffers: Buffers, outbox: Outbox, blocks: _Blocks) -> int:
    """Do one share of the partitions. If it is short of room, it may be started again."""
    tasks, directories, spawned = step.plan[TASKS], step.plan[DIRECTORIES:], ZERO
    directory, share = words_at(directories[0], u64(2) * directories[1]), directories[1] // tasks
    for partition in range(task * share, (task + ONE) * share):
        short = FINISHED if directory[2 * partition] else _collect(step, u64(partition), directory, buffers)
        if short != FINISHED:
            return short
    for source in range(step.plan[SOURCES]):
        address, partitions, rank = directories[3 * signed(source) + 3 :][:3]
        directory, share = words_at(address, u64(2) * partitions), partitions // tasks
        for partition in range(task * share, (task + ONE) * share):
            afterstates = words_at(directory[2 * partition], directory[2 * partition + 1])
            spawned = _spawn(afterstates, geometry, rank, buffers.words, spawned, blocks)
    if not spawned:
        return FINISHED
    first = buffers.notes[STATES_SO_FAR]
    if _is_short(buffers, buffers.words, spawned):
        return WORDS
    if _is_short(buffers, buffers.slots, slots_for(spawned)):
        return SLOTS
    if _is_short(buffers, buffers.states[first:], spawned):
        return STATES
    symmetry_pass(buffers.words[:spawned], geometry, flag(True))
    last = distinct(buffers.words[:spawned], buffers.slots, buffers.states, first)
    if step.plan[SLIDING]:
        if _is_short(buffers, outbox.pages, room_needed(outbox, u64(geometry.directions) * (last - first))):
            return OUTBOX
        _slide(buffers.states[first:last], geometry, buffers.tally[: step.plan[TALLIED]], outbox, blocks)
    buffers.notes[STATES_SO_FAR] = last if step.plan[LISTING] else first
    buffers.notes[SPAWNED] += spawned
    return FINISHED


@inlined
def _claimed(step: Step, thread: u64) -> u64:
    """A task's number plus 1, or 0. Each thread starts on a range of its own, whose older words are in its cache."""
    tasks, threads = step.plan[TASKS], step.plan[THREADS]
    for turn in range(threads):
        owner = (thread + u64(turn)) % threads
        task: u64 = add_atomically(step.taken[owner], 0, ONE) + owner * tasks // threads
        if task < (owner + ONE) * tasks // threads:
            return task + ONE
    return ZERO


@kernel
def advance(scratch: Scratch, geometry: Geometry, step: Step, buffers: Buffers, outbox: Outbox) -> int:
    """Take tasks until none is left, or some thread is short of room. Returns what this one is short of."""
    blocks, notes = _blocks(scratch, geometry), buffers.notes
    while not add_atomically(step.plan, PAUSED, ZERO):
        if not notes[OPEN_TASK]:
            notes[OPEN_TASK] = _claimed(step, notes[THREAD])
        if not notes[OPEN_TASK]:
            break
        short = _task(notes[OPEN_TASK] - ONE, geometry, step, buffers, outbox, blocks)
        if short != FINISHED:
            add_atomically(step.plan, PAUSED, ONE)
            return short
        notes[OPEN_TASK] = ZERO
    return FINISHED
