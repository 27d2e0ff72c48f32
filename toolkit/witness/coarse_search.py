"""Searching the coarse game backward from its endings, on a rectangle of up to 4x4.

With small tiles this bounds the highest score from above. Without them, and with a 6144 on every board, each move is
a real one whose bonus is a 768, so it bounds the score from below.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from toolkit._budget import Budget
from toolkit.games import Board
from toolkit.games.board import Line
from toolkit.games.topology import Rectangle
from toolkit.theory.coarse import (
    BONUS,
    EMPTY,
    FINAL,
    LAST,
    POINTS,
    SMALL,
    SPAWNS,
    kind_of,
    most_tiles,
    slid_lines,
    tiles_at_least,
)
from toolkit.witness import coarse_kernels as kernels
from toolkit.witness.coarse_kernels import BITS, CELL, PLAIN, SPAWNING, Candidates, Ints, Moves

BAND = POINTS[LAST - 1]  # the endings are listed for this range of scores at a time
BATCH = 64  # boards that one call of the kernel expands
_MASS = np.array([0, 0, *(1 << doublings for doublings in range(LAST - BONUS + 1))])  # by kind, in 768s


def packed(kinds: Line | list[int], bits: int = BITS) -> int:
    return sum(kind << bits * place for place, kind in enumerate(kinds))


class CoarseGame:
    """Boards are integers, and each stands for all its rotations and reflections."""

    def __init__(self, shape: tuple[int, int], small_tiles: bool = True) -> None:
        self.shape, self.cells, self.small_tiles = shape, shape[0] * shape[1], small_tiles
        self._topology = Rectangle(*shape)
        self._kinds = [kind for kind in range(FINAL) if small_tiles or kind != SMALL]
        self._backward, self._forward = self._moves(backward=True), self._moves(backward=False)

    def _shift(self, cell: tuple[int, int]) -> int:
        return BITS * (cell[0] * self.shape[1] + cell[1])

    def _lane_moves(self, length: int) -> Iterator[tuple[int, Line, Line]]:
        """The role of a lane, and its line before and after a move that does not end the game."""
        for line in product(self._kinds, repeat=length):
            for slid in slid_lines(line):
                if FINAL not in slid:
                    yield PLAIN, line, slid
                    if slid != line:
                        yield from ((SPAWNING, line, (*slid[:-1], kind)) for kind in SPAWNS if kind in self._kinds)

    def _moves(self, backward: bool) -> Moves:
        by_direction, side = list(self._topology.lanes.values()), max(self.shape)
        shifts = np.zeros((len(by_direction), side, side), np.int64)
        counts = np.zeros((len(by_direction), 2, 1 << BITS * side), np.uint8)
        options = np.zeros((*counts.shape, 4 * side), np.int16)
        for direction, lanes in enumerate(by_direction):
            shifts[direction, : len(lanes), : len(lanes[0])] = [[*map(self._shift, lane)] for lane in lanes]
            for role, before, after in self._lane_moves(len(lanes[0])):
                line, other = map(packed, (after, before) if backward else (before, after))
                options[direction, role, line, counts[direction, role, line]] = other
                counts[direction, role, line] += 1
        cells = self._topology.cells
        images = [[self._shift(symmetry.cells[cell]) for cell in cells] for symmetry in self._topology.symmetries]
        sizes = np.array([(len(lanes), len(lanes[0])) for lanes in by_direction])
        return Moves(sizes[:, 0].copy(), sizes[:, 1].copy(), shifts, counts, options, np.array(images))

    def of_board(self, board: Board) -> int:
        """What a real board without a final tile maps to."""
        kinds = np.array([kind_of(rank) for row in board.ranks for rank in row])
        return int((kinds << self._forward.images).sum(axis=1).min())

    def kinds(self, boards: Ints) -> Ints:
        """[board, cell], in reading order."""
        return boards[:, None] >> BITS * np.arange(self.cells) & CELL

    def mass(self, boards: Ints) -> Ints:
        """The sum of each board's large tiles, in 768s."""
        return np.asarray(_MASS[self.kinds(boards)].sum(axis=1))

    def predecessors(self, boards: Ints) -> Ints:
        found = self._neighbours(self._backward, boards)
        return found if self.small_tiles else found[(self.kinds(found) == LAST).any(axis=1)]

    def successors(self, boards: Ints) -> Ints:
        """Those without a final tile."""
        return self._neighbours(self._forward, boards)

    def _neighbours(self, moves: Moves, boards: Ints) -> Ints:
        lines, found = np.zeros(max(self.shape), np.int64), np.empty(16 * len(boards), np.int64)
        while (count := kernels.neighbours(moves, boards, lines, found)) > len(found):
            found = np.empty(count, np.int64)
        return _distinct(found[:count])

    def endings(self, one_final_tile: bool, budget: Budget, highest: int | None = None) -> Iterator[tuple[int, Ints]]:
        """Final scores in falling order, each with the boards whose last slide gives it, if they have a predecessor."""
        last_slides = list(self._last_slides(one_final_tile))
        highest = highest or max(int(some.points[:, 0].sum()) for some in last_slides) + POINTS[BONUS]
        for high in range(highest + 1 - POINTS[BONUS], 0, -BAND):
            listed = []
            for candidates in last_slides:
                budget.check()
                listed.append(self._listed(candidates, high - BAND, high))
            boards, scores = np.concatenate(listed, axis=1)
            for score in _distinct(scores)[::-1].tolist():
                yield score + POINTS[BONUS], _distinct(boards[scores == score])

    def _listed(self, candidates: Candidates, low: int, high: int) -> Ints:
        large, room = packed([0x7F - most for most in most_tiles(self.cells)], 8), 1 << 20
        while True:
            work, found = np.zeros((5, len(candidates.counts) + 1), np.int64), np.empty((2, room), np.int64)
            count = kernels.endings(self._backward, candidates, large, low, high, work, found[0], found[1])
            if count <= room:
                return found[:, :count].copy()
            room = count

    def _last_slides(self, one_final_tile: bool) -> Iterator[Candidates]:
        """By symmetry the last slide is Left or Up, and the first lane that makes a final tile is in the first half."""
        for direction in "L" if self.shape[0] == self.shape[1] else "LU":
            lanes = self._topology.lanes[direction]
            outcomes = [
                (sum(POINTS[kind] for kind in slid), line, FINAL in slid)
                for line in product(self._kinds, repeat=len(lanes[0]))
                for slid in slid_lines(line)
            ]
            ending, other = (
                sorted({(points, line) for points, line, ends in outcomes if ends == wanted}, reverse=True)
                for wanted in (True, False)
            )
            later = other if one_final_tile else sorted(ending + other, reverse=True)
            for first in range((len(lanes) + 1) // 2):
                chosen = [*[other] * first, ending, *[later] * (len(lanes) - first - 1)]
                table = np.zeros((3, len(lanes), max(map(len, chosen))), np.int64)
                for number, (lane, some) in enumerate(zip(lanes, chosen, strict=True)):
                    points, lines = zip(*some, strict=True)
                    placed = (np.array(lines) << [*map(self._shift, lane)]).sum(axis=1)
                    table[:, number, : len(some)] = placed, points, [packed(tiles_at_least(line), 8) for line in lines]
                yield Candidates(np.array([*map(len, chosen)]), *table)


def _distinct(numbers: Ints) -> Ints:
    """Sorting is many times faster here than the hashing of `np.unique`."""
    ordered = np.sort(numbers)
    return ordered.compress(np.diff(ordered, prepend=-1) != 0)


class Descent:
    """A search through predecessors, lightest board first. It never visits a board twice, even in later calls."""

    def __init__(self, game: CoarseGame, budget: Budget) -> None:
        self.game, self._budget = game, budget
        self.seen: set[int] = set()
        self.batches: list[Ints] = []  # the same boards, in the order of their finding

    def run(self, boards: Ints, floor: int, is_goal: Callable[[int], bool] = lambda board: True) -> int | None:
        """A goal that can lead to one of `boards`, or None. Boards of mass `floor` or less are tried, not expanded."""
        waiting: dict[int, list[int]] = defaultdict(list)  # by weight
        while True:
            self._budget.check()
            fresh = np.array([board for board in boards.tolist() if board not in self.seen], np.int64)
            self.seen.update(fresh.tolist())
            self.batches.append(fresh)
            masses = self.game.mass(fresh)
            if (goal := next(filter(is_goal, fresh[masses <= floor].tolist()), None)) is not None:
                return int(goal)
            weights = 4 * masses + (self.game.kinds(fresh) != EMPTY).sum(axis=1)
            for board, weight in zip(fresh[masses > floor].tolist(), weights[masses > floor].tolist(), strict=True):
                waiting[weight].append(board)
            if not waiting:
                return None
            lightest = waiting[least := min(waiting)]
            boards = self.game.predecessors(np.array(lightest[-BATCH:]))
            del lightest[-BATCH:]
            if not lightest:
                del waiting[least]
