"""Both passes for a problem that brings `bitmap_slides`: a layer at a time, and then all layers in memory.

Unlike the passes by hashing, these value each state once, however many spawns lead to it.
"""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from toolkit._engine.backward import Nodes, check_found
from toolkit._engine.bitmaps import WORDS_PER_TASK, Bitmap, Halves, Share
from toolkit._engine.executors import Threads
from toolkit._engine.kernels.bitmaps import Marks, add_spawns, divide_by_empty_cells, mark_spawns
from toolkit._engine.packing import Floats, Words
from toolkit._engine.partitions import NOTHING
from toolkit._engine.problem import Problem, Tally
from toolkit._engine.sweep import Sources, SweptLayer
from toolkit._engine.values import Layer, compact

BYTES_PER_NODE = 120  # of a layer: the words, states and values of all layers within a spawn of it
NO_VALUES: Floats = np.zeros(1)  # a word that is missing still gets a place


class Valued(NamedTuple):
    words: Bitmap
    values: Floats  # by place


def _tasks(rows: int) -> list[slice]:
    return [slice(first, first + WORDS_PER_TASK) for first in range(0, rows, WORDS_PER_TASK)]


class BitmapPasses:
    def __init__(self, problem: Problem, threads: Threads) -> None:
        assert problem.bitmap_slides
        self._problem, self._slides, self._threads = problem, problem.bitmap_slides, threads
        self._cells = problem.geometry.ones, problem.geometry.bits
        self._numbering = lru_cache(self.reach + 1)(Halves(problem).numbering)
        self._later: dict[int, Valued] = {}

    @property
    def reach(self) -> int:
        """The most layers that a spawn passes."""
        return max(self._problem.spawns.values()) // min(self._problem.spawns.values())

    def memory(self, tile_sum: int, rows: int) -> int:
        """For a layer of about so many nodes."""
        bitmaps = self._threads.workers + 2 * self.reach + 1
        return BYTES_PER_NODE * rows * max(2, self.reach) // 2 + 8 * self._numbering(tile_sum).groups * bitmaps

    def forget(self) -> None:
        self._later.clear()

    def marked(self, tile_sum: int, sources: Sources) -> Bitmap:
        markings = [
            partial(mark_spawns, words[rows], *self._cells, rank)
            for words, rank in sources
            for rows in _tasks(len(words))
        ]
        return Bitmap(self._numbering(tile_sum), self._threads, markings, sum(len(words) for words, _ in sources))

    def afterstates(self, tile_sum: int, sources: Sources) -> Words:
        """Those of the states that the sources give, rising."""

        def mark_slides(share: Share, marks: Marks) -> None:
            self._slides.mark(share.words(), marks)

        states = self.marked(tile_sum, sources)
        markings = [partial(mark_slides, share) for share in states.shares()]
        return Bitmap(states.numbering, self._threads, markings, states.count).words(self._threads)

    def valued(
        self, tile_sum: int, nodes: Callable[[int], Words], solved: Callable[[int], tuple[Words, Floats]]
    ) -> Floats:
        """The values of a layer's nodes. Both functions take a tile sum, and `solved` is asked only for later ones."""
        problem, words, following = self._problem, nodes(tile_sum), self._problem.following_sums(tile_sum)
        self._later = {later: states for later, states in self._later.items() if later <= max(following.values())}
        for later in following.values():
            if later not in self._later:
                sources = [(nodes(later - value), rank) for rank, value in problem.spawns.items()]
                self._later[later] = self._best_slides(later, sources, *solved(later))
        values, states = np.zeros(len(words)), {rank: self._later[later] for rank, later in following.items()}
        found = self._threads.map(self._average, [(words[rows], states, values[rows]) for rows in _tasks(len(words))])
        check_found(problem, tile_sum, all(found))
        return values

    def _best_slides(self, tile_sum: int, sources: Sources, nodes: Words, known: Floats) -> Valued:
        def fill(share: Share) -> bool:
            return self._slides.best(share.words(), afterstates.marks, known, values[share.rows])

        states, afterstates = self.marked(tile_sum, sources), self.marked(tile_sum, [(nodes, 0)])
        values = np.empty(states.count)
        check_found(self._problem, tile_sum, all(self._threads.map(fill, zip(states.shares()))))
        return Valued(states, values)

    def _average(self, words: Words, states: Mapping[int, Valued], values: Floats) -> bool:
        odds, found = self._problem.deals.chances[0], True
        for rank, (bitmap, known) in states.items():
            found &= add_spawns(words, *self._cells, rank, odds[rank], bitmap.marks, known, values)
        divide_by_empty_cells(words, *self._cells, values)
        return found


def bitmap_layers(problem: Problem, threads: int) -> Generator[SweptLayer, None, None]:
    """As `swept_layers`, without counting or listing states."""
    waiting = defaultdict(list, problem.packed(problem.starts or ()))
    with Threads(threads) as pool:
        passes = BitmapPasses(problem, pool)
        while waiting:
            tile_sum = min(waiting)
            if len(words := passes.afterstates(tile_sum, waiting.pop(tile_sum))):
                for rank, following in problem.following_sums(tile_sum).items():
                    waiting[following].append((words, rank))
                yield SweptLayer(
                    Tally(tile_sum, [], 0, len(words), 0), [], [words], passes.memory(tile_sum, len(words))
                )


def valued_bitmap_layers(
    problem: Problem, column: str, nodes: dict[int, Nodes], threads: int, kept: Callable[[int], bool]
) -> Iterator[tuple[int, int, Layer | None]]:
    """As `valued_layers`, for the nodes that `bitmap_layers` gave."""
    held, values = dict[int, Words](), dict[int, Floats]()

    def words(tile_sum: int) -> Words:
        if tile_sum in nodes:
            held[tile_sum] = nodes.pop(tile_sum).words()
        return held.get(tile_sum, NOTHING)

    def solved(tile_sum: int) -> tuple[Words, Floats]:
        return words(tile_sum), values.pop(tile_sum, NO_VALUES)

    with Threads(threads) as pool:
        passes = BitmapPasses(problem, pool)
        for tile_sum in sorted(nodes, reverse=True):
            values[tile_sum] = found = passes.valued(tile_sum, words, solved)
            layer = {"word": words(tile_sum), column: compact(found, whole=False)} if kept(tile_sum) else None
            for done in [other for other in held if other >= tile_sum + max(problem.spawns.values())]:
                del held[done]
            yield tile_sum, len(found), layer
