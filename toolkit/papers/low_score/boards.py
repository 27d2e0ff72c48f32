"""Packed boards in bulk: all those of a hand, those without a move, and those that come before others."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit._engine.behaviour import line_changes
from toolkit._engine.packing import Floats, Packing, Words
from toolkit._engine.problem import Problem
from toolkit.solve.kernels import reduce

BOARDS_PER_TASK = 2**18
_CELLS_PER_LOOKUP = 4
Indices = NDArray[np.intp]


class Batch(NamedTuple):
    """Boards of one hand: each of some patterns of its commonest rank, with each order of the others."""

    patterns: Words
    free: Words  # by pattern: a 1 in each of the other cells
    orders: Words
    images: Floats  # by pattern: how many symmetric ones it stands for

    def boards(self) -> Words:
        """By pattern and order."""
        boards: Words = np.einsum("pc,co->po", self.free, self.orders) | self.patterns[:, None]
        return boards


@lru_cache(maxsize=16)
def _patterns(packing: Packing, count: int) -> tuple[Words, Words, Floats]:
    """The ways to pick so many cells, up to symmetry: a 1 in each, a 1 in each other cell apart, and their images."""
    ones, images = {cell: 1 << shift for cell, shift in packing.shifts.items()}, Counter[int]()
    for cells in combinations(ones, count):
        images[min(sum(ones[moved[cell]] for cell in cells) for moved, _ in packing.topology.symmetries)] += 1
    others = [[one for one in ones.values() if not one & picked] for picked in images]
    return np.array([*images], np.uint64), np.array(others, np.uint64), np.array([*images.values()], np.float64)


def _orders(kinds: Mapping[int, int]) -> NDArray[np.uint8]:
    """Every order of these ranks, one to a column."""
    orders = np.zeros((0, 1), np.uint8)
    for rank, count in kinds.items():
        length = len(orders) + count
        longer = np.full((length, len(places := [*combinations(range(length), len(orders))]), orders.shape[1]), rank)
        for number, kept in enumerate(places):
            longer[list(kept), number] = orders
        orders = longer.reshape(length, -1).astype(np.uint8)
    return orders


def batches(packing: Packing, kinds: Counter[int]) -> list[Batch]:
    """Every board with so many cells of each rank, up to symmetry. A symmetric pattern brings some twice."""
    (rank, count), *others = kinds.most_common()
    picked, free, images = _patterns(packing, count)
    orders = _orders(dict(others)).astype(np.uint64)
    step = max(1, BOARDS_PER_TASK // orders.shape[1])
    parts = (slice(first, first + step) for first in range(0, len(picked), step))
    return [Batch(picked[some] * np.uint64(rank), free[some], orders, images[some]) for some in parts]


def least_images(words: Words, problem: Problem) -> Words:
    """In place."""
    reduce(words, problem.geometry)
    return words


def distinct(pieces: list[Words]) -> Words:
    words = np.concatenate([np.zeros(0, np.uint64), *pieces])
    words.sort()
    return words.compress(np.diff(words, prepend=~words[:1]) != 0)


def twins(boards: Words, problem: Problem) -> Words:
    """With the 1s and the 2s exchanged. Of the ranks below 4, just these have two low bits that differ."""
    small = (boards ^ boards >> np.uint64(1)) & problem.geometry.ones
    for bit in range(2, problem.packing.bits):
        small &= ~(boards >> np.uint64(bit))
    return boards ^ small * np.uint64(3)


class _Lane:
    """One lane in one direction, with its slide undone: the plain rules give what each line comes from."""

    def __init__(self, problem: Problem, shifts: list[int]) -> None:
        self._shifts, self._bits, self.far_end = shifts, problem.packing.bits, np.uint64(shifts[-1])
        before, after, _ = line_changes(problem.rules, problem.packing.top_rank, len(shifts))
        fitting = after.max(axis=1) <= problem.packing.top_rank
        before_words, after_words = (
            (lines[fitting].astype(np.uint64) << np.array(shifts, np.uint64)).sum(axis=1) for lines in (before, after)
        )
        self._stuck = np.zeros(1 << self._bits * len(shifts), np.bool_)
        self._stuck[self._lines(before_words[before_words == after_words])] = True
        order = (lines := self._lines(after_words)).argsort(kind="stable")
        self._changes = (before_words ^ after_words)[order]
        self._starts = lines[order].searchsorted(np.arange(len(self._stuck) + 1))

    def _lines(self, boards: Words) -> Indices:
        lines, mask = np.zeros_like(boards), np.uint64((1 << self._bits) - 1)
        for place, shift in enumerate(self._shifts):
            lines |= (boards >> np.uint64(shift) & mask) << np.uint64(place * self._bits)
        return lines.view(np.intp)

    def stuck(self, boards: Words) -> Words:
        return boards[self._stuck[self._lines(boards)]]

    def undone(self, boards: Words, moved: bool) -> Words:
        """Each board with each line that the slide turns into its own. If `moved`, the slide must change that line."""
        first = self._starts[lines := self._lines(boards)]
        counts = self._starts[lines + 1] - first
        changes = self._changes[np.repeat(first - (counts.cumsum() - counts), counts) + np.arange(counts.sum())]
        earlier: Words = boards.repeat(counts) ^ changes
        return earlier[changes != 0] if moved else earlier


class Lanes:
    """Those of a problem's board, by direction."""

    def __init__(self, problem: Problem) -> None:
        self._problem, shifts = problem, problem.packing.shifts
        by_direction = (lanes for lanes in problem.topology.lanes.values() if len(lanes[0]) > 1)
        self._lanes = [[_Lane(problem, [shifts[cell] for cell in lane]) for lane in lanes] for lanes in by_direction]

    def dead(self, boards: Words) -> Words:
        for lane in (lane for lanes in self._lanes for lane in lanes):
            boards = lane.stuck(boards)
        return boards

    def predecessors(self, boards: Words, card: int) -> Words:
        """The least images of those from which a move that deals this card may lead to one of the boards."""
        return distinct([least_images(found, self._problem) for found in self._undone(boards, np.uint64(card))])

    def _undone(self, boards: Words, card: np.uint64) -> Iterator[Words]:
        mask = np.uint64((1 << self._problem.packing.bits) - 1)
        for lanes in self._lanes:
            for entry in lanes:
                after = boards[boards >> entry.far_end & mask == card] ^ card << entry.far_end
                for lane in lanes:
                    after = lane.undone(after, moved=lane is entry)
                yield after


def with_kinds(boards: Words, packing: Packing, wanted: list[Counter[int]]) -> Words:
    """The boards that have as many cells of each rank as one of these."""
    digits = (packing.cells + 1) ** np.arange(1 << packing.bits) * (np.arange(1 << packing.bits) > 0)
    of_cells = np.sum(np.meshgrid(*[digits] * _CELLS_PER_LOOKUP), axis=0).ravel()
    shifts = np.arange(0, packing.board_bits, packing.bits * _CELLS_PER_LOOKUP, dtype=np.uint64)
    found = sum(of_cells[(boards >> shift).view(np.intp) & len(of_cells) - 1] for shift in shifts)
    return boards[np.isin(found, [sum(digits[rank] * count for rank, count in kinds.items()) for kinds in wanted])]
