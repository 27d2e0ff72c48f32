"""Marking, listing and finding the words of a `Bitmap`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit._compiling import borrowing, inlined
from toolkit._engine.kernels.memory import BLOCK, Scratch, block, kernel
from toolkit._engine.kernels.words import ONE, ZERO, bit_count, empty_cells, keep, list_cells, signed, u64
from toolkit._engine.packing import Floats, Words
from toolkit._engine.problem import MAX_PACKED_CELLS

GROUP = u64(32)  # numbers
HIGH, FIRST_LOW, FIRST_GROUP = range(3)  # the columns of a run


class Marks(NamedTuple):
    """A word's number is the start of its high half plus the place of its low half."""

    starts: NDArray[np.uint32]
    places: NDArray[np.uint16]
    low_bits: np.uint64
    groups: Words  # a bit for each number, and 32 bits higher, once they are counted, the marks in all groups before


@inlined
def _number(word: u64, marks: Marks) -> u64:
    return u64(marks.starts[word >> marks.low_bits]) + u64(marks.places[word & ((ONE << marks.low_bits) - ONE)])


@borrowing
def mark(words: Words, marks: Marks) -> None:
    for i in range(len(words)):
        number = _number(words[i], marks)
        marks.groups[number // GROUP] |= ONE << number % GROUP


@borrowing
def look_up_marked(words: Words, marks: Marks, places: Words) -> bool:
    """Find the place of each word among the marked ones. False if one is not marked."""
    found = ONE
    for i in range(len(words)):
        number = _number(words[i], marks)
        group, bit = marks.groups[number // GROUP], number % GROUP
        places[i] = (group >> GROUP) + bit_count(group & ((ONE << bit) - ONE))
        found &= group >> bit
    return bool(found != ZERO)


@kernel
def mark_spawns(scratch: Scratch, words: Words, ones: u64, bits: u64, rank: int, marks: Marks) -> None:
    """Mark every way to put `rank` on an empty cell. The rank 0 marks the words as they are."""
    boards, empties, spawned = block(scratch, 2), block(scratch, 2), block(scratch, 1)
    for start in range(0, len(words), BLOCK):
        some = words[start : start + BLOCK]
        left = u64(len(some))
        for i in range(len(some)):
            boards[i], empties[i] = some[i], empty_cells(some[i], ones, bits) if rank else ONE
        while left:  # each round fills the lowest empty cell not yet tried
            for i in range(left):
                others = empties[i] & (empties[i] - ONE)
                spawned[i], empties[i] = boards[i] | (empties[i] ^ others) * u64(rank), others
            mark(spawned[:left], marks)
            keep(boards, empties[:left], boards, ZERO)
            left = keep(empties, empties[:left], empties, ZERO)


@kernel
def count_marks(_scratch: Scratch, groups: Words) -> int:
    count = ZERO
    for i in range(len(groups)):
        group = groups[i]
        groups[i] = group | count << GROUP
        count += bit_count(group)
    return signed(count)


@kernel
def list_marked(_scratch: Scratch, runs: Words, lows: Words, groups: Words, words: Words) -> None:
    """Of all runs but the last, which says where they end."""
    count = ZERO
    for run in range(len(runs) - 1):
        high, first = runs[run, HIGH], runs[run, FIRST_LOW]
        for group in range(runs[run, FIRST_GROUP], runs[run + 1, FIRST_GROUP]):
            left = groups[group] << GROUP >> GROUP
            while left:
                words[count] = high | lows[first + bit_count(~left & (left - ONE))]
                count, left = count + ONE, left & (left - ONE)
            first += GROUP


@kernel
def add_spawns(
    scratch: Scratch,
    words: Words,
    ones: u64,
    bits: u64,
    rank: int,
    chance: float,
    marks: Marks,
    known: Floats,
    sums: Floats,
) -> bool:
    """For each way to put `rank` on an empty cell, add `chance` times its `known` value. False if one is missing."""
    empties, complete = block(scratch, 1), True
    owners, cells = block(scratch, MAX_PACKED_CELLS + 1), block(scratch, MAX_PACKED_CELLS + 1)
    for start in range(0, len(words), BLOCK):
        boards, its_sums = words[start : start + BLOCK], sums[start:]
        for i in range(len(boards)):
            empties[i] = empty_cells(boards[i], ones, bits)
        spawns = list_cells(empties[: len(boards)], owners, cells)
        for i in range(spawns):
            cells[i] = boards[owners[i]] | cells[i] * u64(rank)
        complete &= look_up_marked(cells[:spawns], marks, cells)
        for i in range(spawns):
            its_sums[owners[i]] += chance * known[cells[i]]
    return complete


@kernel
def divide_by_empty_cells(_scratch: Scratch, words: Words, ones: u64, bits: u64, sums: Floats) -> None:
    for i in range(len(words)):
        sums[i] /= signed(bit_count(empty_cells(words[i], ones, bits)))


@kernel
def deal_out(_scratch: Scratch, numbers: Words, hashes: Words, shift: u64, dealt: Words, ends: Words) -> None:
    """Order the numbers by the top bits of their hashes, and else as they are. `ends` must hold zeros."""
    for i in range(len(hashes)):
        ends[hashes[i] >> shift] += ONE
    first = ZERO
    for part in range(len(ends)):
        ends[part], first = first, first + ends[part]
    for i in range(len(hashes)):
        part = hashes[i] >> shift
        dealt[ends[part]] = numbers[i]
        ends[part] += ONE
