"""A beam search from given positions, the moves that it finds, and the rules as tables for its kernel."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit._budget import Budget
from toolkit._engine.lanes import merge_table
from toolkit.errors import OutOfBudget, TooLarge
from toolkit.games import Board, Move, Placement, Rules, Topology
from toolkit.games.board import Cell
from toolkit.games.dealers import Stock
from toolkit.games.slides import slide_one_step
from toolkit.witness import kernels
from toolkit.witness.kernels import (
    FACTS,
    NONE,
    PARENT,
    RANKS,
    SCORE,
    SLIDE,
    STOCK,
    Aim,
    Nodes,
    Tables,
)

MOST_STOCKS = 20_000
MOST_SPAWNS = 16  # that one draw can offer; the largest are kept

ANY_SPAWN = (1 << RANKS) - 1
_TRAIL = slice(PARENT, FACTS)  # and the spawn and the slide


class Snapshot(NamedTuple):
    board: Board
    stock: Stock
    points: int = 0  # of the merges so far


class Line(NamedTuple):
    """Moves from one of the roots. The last may still lack its spawn."""

    root: int
    moves: list[Move]


class Found(NamedTuple):
    deepest: Line  # the cheapest of the longest lines
    ending: Line | None  # the best game end that beat `score_to_beat`


# For a step, counting from 0: the ranks that may spawn before its slide, as bits, and the `floor` after it.
Schedule = Callable[[int], tuple[int, int]]


class Beam:
    def __init__(
        self, rules: Rules, shape: tuple[int, int], stocks: list[Stock], top_rank: int, budget: Budget
    ) -> None:
        self._stocks, spawns = dealer_table(rules, stocks, min(top_rank, RANKS - 1))
        topology = rules.on(*shape)
        self._rules, self._cells, self._budget = rules, snake(topology), budget
        self.cut_short: str | None = None  # why a search ended early
        self.tables = rule_tables(rules, topology, spawns)
        self._directions = topology.directions
        self._move = cache(self._new_move)  # a long game repeats a few hundred moves

    def _nodes(self, count: int) -> Nodes:
        padded = -(-len(self._cells) // 8) * 8
        return Nodes(np.zeros((count, padded), np.uint8), np.zeros((count, FACTS), np.int64), np.zeros(count))

    def search(
        self,
        aim: Aim,
        roots: Sequence[Snapshot],
        width: int,
        steps: int,
        rng: Random,
        schedule: Schedule = lambda step: (ANY_SPAWN, 0),
        score_to_beat: int = 0,
    ) -> Found:
        """If the budget ends this search, it still returns what it has found; the next one raises `OutOfBudget`."""
        self._budget.check()
        beam, count = self._nodes(len(roots)), len(roots)
        for node, (board, stock, points) in enumerate(roots):
            beam.cells[node, : len(self._cells)] = [board.ranks[row][col] for row, col in self._cells]
            beam.facts[node, [STOCK, SLIDE, SCORE]] = self._stocks[stock], NONE, points
        pools = self._nodes(2 * width), self._nodes(2 * width)
        scratch, ending = kernels.Scratch.for_pool(pools[0]), np.zeros(FACTS, np.int64)
        ending[SCORE] = score_to_beat
        trails, last_of_ending = [], None
        for step in range(steps):
            if not self._has_time():
                break
            salt, pool, best = np.uint64(rng.getrandbits(64)), pools[step % 2], ending[SCORE]
            children = kernels.step(self.tables, aim, beam, count, *schedule(step), salt, pool, ending, scratch)
            if ending[SCORE] != best:
                last_of_ending = step, ending[_TRAIL].copy()
            if not children:
                break
            beam, count = pool, children
            trails.append(beam.facts[:count, _TRAIL].astype(np.int32))
        cheapest = int(beam.cost[:count].argmin())
        deepest = self._line(trails[:-1], trails[-1][cheapest]) if trails else Line(0, [])
        return Found(deepest, last_of_ending and self._line(trails[: last_of_ending[0]], last_of_ending[1]))

    def _has_time(self) -> bool:
        try:
            self._budget.check()
        except OutOfBudget as reason:
            self.cut_short = str(reason)
        return self.cut_short is None

    def _line(self, trails: list[np.ndarray], last: np.ndarray) -> Line:
        steps = [last.tolist()]
        for trail in reversed(trails):
            steps.append(trail[steps[-1][0]].tolist())
        steps.reverse()
        moves = [self._move(slide, cell, rank) for (*_, slide), (_, cell, rank, _) in pairwise(steps)]
        if (last_slide := steps[-1][-1]) != NONE:
            moves.append(Move(self._directions[last_slide], ()))
        return Line(steps[0][0], moves)

    def _new_move(self, slide: int, cell: int, rank: int) -> Move:
        return Move(self._directions[slide], (Placement(*self._cells[cell], self._rules.tiles.value(rank)),))


def snake(topology: Topology) -> list[Cell]:
    """The top row rightwards, the next leftwards, and so on. In a box, every other plane runs upwards."""
    rows = topology.size[0]

    def place(cell: Cell) -> tuple[int, int]:
        plane, row = divmod(cell[0], rows)
        turns = plane * rows + (rows - 1 - row if plane % 2 else row)
        return turns, -cell[1] if turns % 2 else cell[1]

    return sorted(topology.cells, key=place)


def dealer_table(rules: Rules, first: list[Stock], top_rank: int) -> tuple[dict[Stock, int], NDArray[np.int32]]:
    """A number for each stock that can follow the first ones, and `Tables.spawns`."""
    numbers, rows = {stock: number for number, stock in enumerate(dict.fromkeys(first))}, []
    waiting = list(numbers)
    for stock in waiting:
        if len(numbers) > MOST_STOCKS:
            raise TooLarge(f"the dealer has over {MOST_STOCKS:,} stocks, too many for the search; take a smaller deck")
        row = np.zeros((RANKS, MOST_SPAWNS + 1), np.int32)
        for top in range(1, top_rank + 1):
            options = {rank: draw.stock for draw in rules.dealer.draws(stock, top) for rank, _ in draw.hint}
            for place, rank in enumerate(sorted(options, reverse=True)[:MOST_SPAWNS]):
                if options[rank] not in numbers:
                    numbers[options[rank]] = len(numbers)
                    waiting.append(options[rank])
                row[top, place] = numbers[options[rank]] << 8 | rank
        rows.append(row)
    return numbers, np.array(rows)


def rule_tables(rules: Rules, topology: Topology, spawns: NDArray[np.int32]) -> Tables:
    number, tiles = {cell: index for index, cell in enumerate(snake(topology))}, rules.tiles
    by_direction = [topology.lanes[direction] for direction in topology.directions]
    lanes = [[number[cell] for cell in lane] for some in by_direction for lane in some]
    pairs = dict.fromkeys((min(pair), max(pair)) for lane in lanes for pair in pairwise(lane))
    neighbours = np.array(list(pairs), np.uint8).reshape(-1, 2)
    return Tables(
        lane_cells=np.array([cell for lane in lanes for cell in lane], np.uint8),
        lane_starts=np.cumsum([0, *map(len, lanes)]),
        first_lanes=np.cumsum([0, *map(len, by_direction)]),
        neighbours=neighbours,
        distance=_distances(len(number), neighbours),
        merged=merge_table(tiles, RANKS),
        value=np.array([float(tiles.value(rank)) for rank in range(RANKS)]),
        points=np.array([0.0, *(float(tiles.points(rank)) for rank in range(1, RANKS))]),
        spawns=spawns,
        one_step=rules.slide_rule is slide_one_step,
        spawns_in_lanes=bool(rules.spawns_in_lanes),
        scores_board=bool(rules.scores_board),
        final_rank=min(rules.final_rank or RANKS, RANKS - 1),
    )


def _distances(cells: int, neighbours: NDArray[np.uint8]) -> NDArray[np.float64]:
    """By Floyd and Warshall's method: importing a library for it would outlast most searches."""
    steps = np.full((cells, cells), float(cells))  # further than any path
    steps[neighbours, neighbours[:, ::-1]] = 1
    np.fill_diagonal(steps, 0)
    for between in range(cells):
        steps = np.minimum(steps, steps[:, [between]] + steps[between])
    return steps
