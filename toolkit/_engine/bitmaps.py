"""Sets of boards as bitmaps, where there are so few cells that all boards of a tile sum can be numbered.

A bitmap drops repeats, sorts, and finds a word's place, without hashing or comparing any words.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit._engine.executors import Threads
from toolkit._engine.kernels.bitmaps import FIRST_GROUP, FIRST_LOW, GROUP, HIGH, Marks, count_marks, list_marked
from toolkit._engine.packing import Words
from toolkit._engine.problem import Problem

Marking = Callable[[Marks], None]
WORDS_PER_TASK = 2**16


class Numbering(NamedTuple):
    """All words of one tile sum, rising. Those that share a high half are a *run*, which begins a new group."""

    runs: Words  # one more row says where they end
    lows: Words  # by sum, and then rising
    blank: Marks  # without groups

    @property
    def groups(self) -> int:
        return self.runs.item(-1, FIRST_GROUP)


class Halves:
    """The high and the low halves that a problem's words can have, with their tile sums."""

    def __init__(self, problem: Problem) -> None:
        cells = problem.cells // 2
        self._low_bits, self._high_bits = (problem.packing.bits * some for some in (cells, problem.cells - cells))
        self._highs, sums = _all_words(problem, problem.cells - cells)
        self._high_sums, self._kinds = np.unique(sums, return_inverse=True)
        lows, sums = _all_words(problem, cells)
        order = sums.argsort(kind="stable")
        self._lows, self._low_sums = lows[order], sums[order]
        self._places = np.zeros(1 << self._low_bits, np.uint16)
        self._places[self._lows] = np.arange(len(lows)) - self._low_sums.searchsorted(self._low_sums)

    def numbering(self, tile_sum: int) -> Numbering:
        first, end = (self._low_sums.searchsorted(tile_sum - self._high_sums, side) for side in ("left", "right"))
        groups = (-((first - end) // int(GROUP)))[self._kinds]
        (used,) = groups.nonzero()
        highs, runs = self._highs[used], np.zeros((len(used) + 1, 3), np.uint64)
        runs[:-1, HIGH], runs[:-1, FIRST_LOW] = highs << np.uint64(self._low_bits), first[self._kinds[used]]
        runs[1:, FIRST_GROUP] = groups[used].cumsum()
        starts = np.zeros(1 << self._high_bits, np.uint32)
        starts[highs.view(np.int64)] = runs[:-1, FIRST_GROUP] * GROUP
        return Numbering(runs, self._lows, Marks(starts, self._places, np.uint64(self._low_bits), self._lows[:0]))


def _all_words(problem: Problem, cells: int) -> tuple[Words, NDArray[np.int64]]:
    """Rising, with their tile sums."""
    ranks = np.arange(problem.packing.top_rank + 1, dtype=np.uint64)
    values = np.array([problem.rules.tiles.value(rank) for rank in ranks.tolist()], np.int64)
    words, sums = ranks[:1], values[:1]
    for _ in range(cells):
        words, sums = (words[:, None] << np.uint64(problem.packing.bits) | ranks).ravel(), np.add.outer(sums, values)
    return words, sums.ravel()


class Bitmap:
    """The words that any of the `markings` marks. Each thread has marks of its own until all are done."""

    def __init__(self, numbering: Numbering, threads: Threads, markings: Sequence[Marking], words: int) -> None:
        waiting = iter(markings)

        def marked() -> Words:
            marks = numbering.blank._replace(groups=np.zeros(numbering.groups + 1, np.uint64))
            for marking in waiting:
                marking(marks)
            return marks.groups

        groups, *others = threads.map(marked, [()] * min(threads.workers, words // WORDS_PER_TASK + 1))
        for other in others:
            groups |= other
        self.numbering, self.marks, self.count = numbering, numbering.blank._replace(groups=groups), count_marks(groups)

    def shares(self) -> list["Share"]:
        """Its words, cut into tasks."""
        runs = self.numbering.runs
        if self.count <= WORDS_PER_TASK:
            return [Share(self, runs, slice(0, self.count))]
        before = self.marks.groups[runs[:, FIRST_GROUP].view(np.int64)] >> GROUP
        starts = np.arange(0, self.count, WORDS_PER_TASK, dtype=np.uint64)
        cuts = {*before.searchsorted(starts).tolist(), len(runs) - 1}
        return [
            Share(self, runs[first : last + 1], slice(before.item(first), before.item(last)))
            for first, last in pairwise(sorted(cuts))
        ]

    def words(self, threads: Threads) -> Words:
        """Rising."""
        words = np.empty(self.count, np.uint64)
        threads.map(Share.words, [(share, words[share.rows]) for share in self.shares()])
        return words


class Share(NamedTuple):
    """Some of a bitmap's words, and their places in it."""

    bitmap: Bitmap
    runs: Words
    rows: slice

    def words(self, into: Words | None = None) -> Words:
        words = np.empty(self.rows.stop - self.rows.start, np.uint64) if into is None else into
        list_marked(self.runs, self.bitmap.numbering.lows, self.bitmap.marks.groups, words)
        return words
