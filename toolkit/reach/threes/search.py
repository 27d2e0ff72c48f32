"""The two backward searches of Threes! in turn. Their steps depend on the work done, never on a clock."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random

import numpy as np

from toolkit.games import DIRECTIONS, Board, Move, Placement, Record
from toolkit.games.board import Line
from toolkit.games.record import placements
from toolkit.reach.kernels.searches import EXHAUSTED, FULL, OPENED
from toolkit.reach.kernels.step import ANY_COST
from toolkit.reach.tables import Numbers
from toolkit.reach.threes.invariants import ThreesGame
from toolkit.reach.threes.kernels import BOARD, COST, LINK, MOST_PREDECESSORS, PARENT, advance, exhaust
from toolkit.reach.threes.tables import Tables, board_of, tables, word

FIRST_WIDTH, MOST_WIDTH = 16, 1 << 17
MOST_NODES = 1 << 25  # of a beam: 540 MB
FIRST_CAPACITY, MOST_CAPACITY = 1 << 9, 1 << 24  # of the exhaustive search: 540 MB
EXHAUSTIVE_STINT = 20_000  # positions to expand in one step
POSITION_WORK = 8  # the exhaustive search gets room for one position for each so much work of the beams


class ThreesSearch:
    """For a board that is no opening. Once `finished`, it has either a `record` or the `layers` of a refutation."""

    def __init__(self, board: Board, game: ThreesGame, hint: Line = ()) -> None:
        self.board, self.game = board, game
        self.record: Record | None = None
        self.layers: dict[int, int] = {}
        self.finished, self.depth = False, 0
        self._tables, self._roots = tables(game), roots(board, game, hint)
        self._way_back: list[int] = []
        self._steps = self._searches()

    def step(self) -> None:
        next(self._steps, None)

    def way_back(self) -> tuple[Board, ...]:
        """Of a refutation."""
        return tuple(board_of(whole, self.game) for whole in self._way_back)

    def _searches(self) -> Iterator[None]:
        """Each beam that starves is followed by one of twice the width, and now and then by a larger exhaustion."""
        rng, width, capacity, work = Random(0), FIRST_WIDTH, 0, 0
        while not self.finished:
            if capacity < MOST_CAPACITY and work >= 4 * POSITION_WORK * capacity:
                capacity = min(max(FIRST_CAPACITY, work // POSITION_WORK), MOST_CAPACITY)
                yield from self._exhaust(capacity)
                continue
            beam = Beam(self._tables, self._roots, width, rng)
            while not (beam.opened or beam.starved or beam.size > MOST_NODES):
                work += beam.step()
                self.depth = max(self.depth, self.board.tile_sum - self._tile_sum(beam.last_board()))
                yield
            if beam.opened:
                self._finish(beam.way())
            width = width // 2 if beam.size > MOST_NODES else min(2 * width, MOST_WIDTH)
            del beam  # before the next search takes its memory

    def _exhaust(self, capacity: int) -> Iterator[None]:
        search = Exhaustive(self._tables, self._roots, capacity)
        while search.step() not in (OPENED, EXHAUSTED, FULL):
            yield
        if search.status == OPENED:
            self._finish(search.way(search.count - 1))
        elif search.status == EXHAUSTED:
            values = np.array([*map(self.board.tiles.value, range(16))])
            boards = search.nodes[1 : search.count, BOARD]
            depths = self.board.tile_sum - sum(values[boards >> shift & 15] for shift in range(0, 64, 4))
            self.layers = {depth: count for depth, count in enumerate(np.bincount(depths).tolist()) if depth and count}
            self._way_back = search.way(1 + int(np.argmax(depths)))[-2::-1]
            self.finished, self.depth = True, max(self.layers, default=0)

    def _tile_sum(self, whole: int) -> int:
        return board_of(whole, self.game).tile_sum

    def _finish(self, way: list[int]) -> None:
        boards = [board_of(whole, self.game) for whole in way]
        moves = tuple(self._move(before, after) for before, after in pairwise(boards))
        self.record = Record(self.game.rules, self.game.shape, placements(boards[0]), moves)
        self.finished, self.depth = True, self.board.tile_sum - boards[0].tile_sum

    def _move(self, before: Board, after: Board) -> Move:
        return next(
            Move(direction, (Placement(row, col, after.tiles.value(after.ranks[row][col])),))
            for direction in DIRECTIONS
            if (slid := self.game.rules.slide(before, direction))
            for row, col in slid.entries
            if slid.board == after.with_ranks({(row, col): 0})
        )


def roots(board: Board, game: ThreesGame, hint: Line) -> Numbers:
    """The nodes for the board with each stock that fits it and its hint."""
    stocks = [stock for stock in game.fitting_stocks(board) if game.allows_hint(board, stock, hint)]
    return np.array([(word(board), game.stocks.index(stock)) for stock in stocks], np.int64).reshape(-1, 2)


def warm_up(game: ThreesGame) -> None:
    """Build the tables, and have numba load or compile both kernels."""
    no_roots = np.empty((0, 2), np.int64)
    Exhaustive(tables(game), no_roots, 2).step()
    Beam(tables(game), no_roots, 1, Random(0)).step()


def _room_for_predecessors() -> Numbers:
    return np.empty((MOST_PREDECESSORS, 2), np.int64)


class Exhaustive:
    """Lists all positions that lead to the roots, until it meets an opening or holds `capacity` of them."""

    def __init__(self, tables: Tables, roots: Numbers, capacity: int) -> None:
        self.nodes, self.count, self.status = np.zeros((capacity, 2), np.int64), 1, -1
        slots = np.zeros(2 << (capacity - 1).bit_length(), np.int32)
        self._arrays = tables, roots, self.nodes, np.empty(capacity, np.int64), slots
        self._done, self._out = 0, _room_for_predecessors()

    def step(self) -> int:
        pause = self._done + EXHAUSTIVE_STINT
        self.status, self._done, self.count = exhaust(*self._arrays, self._done, self.count, pause, self._out)
        return self.status

    def way(self, node: int) -> list[int]:
        """The boards from this node's to the one in question."""
        way = []
        while node:
            way.append(self.nodes.item(node, BOARD))
            node = self.nodes.item(node, LINK) >> PARENT
        return way


class Beam:
    """A layer is a number of moves taken back, and holds the positions that look easiest to take further back."""

    def __init__(self, tables: Tables, roots: Numbers, width: int, rng: Random) -> None:
        self.opened, self.starved, self.size = False, False, 0
        self._tables, self._layers, self._rng, self._out = tables, [roots], rng, _room_for_predecessors()
        self._heap, self._seen = np.empty((width, 3), np.int64), np.zeros(16 << (width - 1).bit_length(), np.int64)

    def step(self) -> int:
        """Add a layer. Returns the work done."""
        heap, layer = self._heap, self._layers[-1]
        heap[:, COST] = ANY_COST
        tally, salt = np.zeros(len(self._seen) // 2, np.int64), self._rng.getrandbits(60)
        status, work = advance(self._tables, layer, heap, self._seen, tally, salt, self._out)
        self.opened = status == OPENED
        kept = heap[:1] if self.opened else heap[heap[:, COST] < ANY_COST]
        kept = kept[np.argsort(kept[:, COST], kind="stable")]  # so that the next heap soon turns most candidates away
        self.starved, self.size = not len(kept), self.size + len(kept)
        if not self.starved:
            self._layers.append(kept[:, :COST].copy())
        return work + len(layer)

    def last_board(self) -> int:
        return self._layers[-1].item(0, BOARD)

    def way(self) -> list[int]:
        """The boards from the opening to the one in question."""
        way, node = [], 0
        for layer in reversed(self._layers):
            way.append(layer.item(node, BOARD))
            node = layer.item(node, LINK) >> PARENT
        return way
