"""A step of the forward sweep: collect the afterstates of one layer, spawn on them, and slide the states."""

from typing import NamedTuple

from toolkit._compiling import borrowing, inlined
from toolkit.states.kernels import (
    BLOCK,
    FINISHED,
    FOUND,
    FOUND_SO_FAR,
    LISTING,
    NEEDED,
    OPEN_TASK,
    OUTBOX,
    PAUSED,
    SHELVES,
    SLOTS,
    SOURCES,
    SPARE,
    SPAWNED,
    STATES,
    STATES_SO_FAR,
    TALLIED,
    TASKS,
    WORDS,
    WORKER,
    WORKERS,
    Desk,
    Outbox,
    Step,
)
from toolkit.states.kernels.atomics import count_up, read, write
from toolkit.states.kernels.lists import distinct, keep, slots_for, thinned
from toolkit.states.kernels.memory import Scratch, address_of, block, words_at
from toolkit.states.kernels.outbox import gather, post, room_needed
from toolkit.states.kernels.slides import slide_pair
from toolkit.states.kernels.symmetry import symmetry_pass
from toolkit.states.kernels.words import ONE, ZERO, bit_count, empty_cells, flag, signed, u64
from toolkit.states.packing import Geometry, Words

RECENT_BLOCKS = 8


class _Blocks(NamedTuple):
    before: Words
    down: Words
    up: Words
    moved: Words
    spare: Words
    kept: Words
    recent: Words


@inlined
def _blocks(scratch: Scratch) -> _Blocks:
    recent = block(scratch, RECENT_BLOCKS)
    for slot in range(RECENT_BLOCKS * BLOCK):
        recent[slot] = ZERO
    return _Blocks(
        block(scratch, 1),
        block(scratch, 1),
        block(scratch, 1),
        block(scratch, 1),
        block(scratch, 4),
        block(scratch, 5),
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
    before, down, up, moved, spare, kept, recent = blocks
    ones, bits = geometry.ones, geometry.bits
    targets = geometry.target * ones
    for start in range(0, len(states), BLOCK):
        words, count = states[start : start + BLOCK], ZERO
        for i in range(len(words)):
            moved[i] = ZERO
        for vertical in range(2):
            slide_pair(words, geometry, vertical == 1, before, down, up, spare)
            for after in (down, up):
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


@borrowing
def post_slides(scratch: Scratch, states: Words, geometry: Geometry, tally: Words, outbox: Outbox) -> int:
    """`_slide`. Returns how many states it did: fewer than all if the outbox is full."""
    blocks = _blocks(scratch)
    for start in range(0, len(states), BLOCK):
        if room_needed(outbox, u64(4 * BLOCK)) > len(outbox.pages):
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
def _is_short(desk: Desk, buffer: Words, words: u64) -> bool:
    desk.notes[NEEDED] = words + u64(SPARE)
    return bool(desk.notes[NEEDED] > len(buffer))


@borrowing
def _collect(step: Step, partition: u64, directory: Words, desk: Desk) -> int:
    posted, first = gather(step, partition, desk.words), desk.notes[FOUND_SO_FAR]
    if _is_short(desk, desk.words, posted):
        return WORDS
    if _is_short(desk, desk.slots, slots_for(posted)):
        return SLOTS
    if _is_short(desk, desk.found[first:], posted):
        return FOUND
    desk.notes[FOUND_SO_FAR] = distinct(desk.words[:posted], desk.slots, desk.found, first)
    directory[u64(2) * partition] = address_of(desk.found, first)
    directory[u64(2) * partition + ONE] = desk.notes[FOUND_SO_FAR] - first
    return FINISHED


@borrowing
def _task(task: u64, geometry: Geometry, step: Step, desk: Desk, outbox: Outbox, blocks: _Blocks) -> int:
    """Do one share of the partitions. If it is short of room, it may be started again."""
    tasks, shelves, spawned = step.plan[TASKS], step.plan[SHELVES:], ZERO
    directory, share = words_at(shelves[0], u64(2) * shelves[1]), shelves[1] // tasks
    for partition in range(task * share, (task + ONE) * share):
        short = FINISHED if directory[2 * partition] else _collect(step, u64(partition), directory, desk)
        if short != FINISHED:
            return short
    for source in range(step.plan[SOURCES]):
        shelf = shelves[3 * signed(source) + 3 :]
        directory, share = words_at(shelf[0], u64(2) * shelf[1]), shelf[1] // tasks
        for partition in range(task * share, (task + ONE) * share):
            afterstates = words_at(directory[2 * partition], directory[2 * partition + 1])
            spawned = _spawn(afterstates, geometry, shelf[2], desk.words, spawned, blocks)
    if not spawned:
        return FINISHED
    first = desk.notes[STATES_SO_FAR]
    if _is_short(desk, desk.words, spawned):
        return WORDS
    if _is_short(desk, desk.slots, slots_for(spawned)):
        return SLOTS
    if _is_short(desk, desk.states[first:], spawned):
        return STATES
    symmetry_pass(desk.words[:spawned], geometry, flag(True))
    last = distinct(desk.words[:spawned], desk.slots, desk.states, first)
    if _is_short(desk, outbox.pages, room_needed(outbox, u64(4) * (last - first))):
        return OUTBOX
    _slide(desk.states[first:last], geometry, desk.tally[: step.plan[TALLIED]], outbox, blocks)
    desk.notes[STATES_SO_FAR] = last if step.plan[LISTING] else first
    desk.notes[SPAWNED] += spawned
    return FINISHED


@inlined
def _claimed(step: Step, worker: u64) -> u64:
    """A task's number plus 1, or 0. Each thread starts on a range of its own, whose older words are in its cache."""
    tasks, workers = step.plan[TASKS], step.plan[WORKERS]
    for turn in range(workers):
        owner = (worker + u64(turn)) % workers
        task: u64 = count_up(step.taken[owner], 0) + owner * tasks // workers
        if task < (owner + ONE) * tasks // workers:
            return task + ONE
    return ZERO


@borrowing
def advance(scratch: Scratch, geometry: Geometry, step: Step, desk: Desk, outbox: Outbox) -> int:
    """Take tasks until none is left, or some thread is short of room. Returns what this one is short of."""
    blocks, notes = _blocks(scratch), desk.notes
    while not read(step.plan, PAUSED):
        if not notes[OPEN_TASK]:
            notes[OPEN_TASK] = _claimed(step, notes[WORKER])
        if not notes[OPEN_TASK]:
            break
        short = _task(notes[OPEN_TASK] - ONE, geometry, step, desk, outbox, blocks)
        if short != FINISHED:
            write(step.plan, PAUSED, ONE)
            return short
        notes[OPEN_TASK] = ZERO
    return FINISHED
