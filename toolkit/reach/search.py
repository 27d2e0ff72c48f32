"""The two backward searches of 2048 in turn. Their steps are short, and depend on the work done, never on a clock."""

from functools import lru_cache
from random import Random

import numpy as np

from toolkit.games import DIRECTIONS, Board, Move, Placement, Record
from toolkit.games.record import placements
from toolkit.reach.invariants import ShapedGame, last_spawns
from toolkit.reach.kernels import CELL, DEPTH, LINK, LOWER, PARENT, RANK, SLIDE, UPPER
from toolkit.reach.kernels.searches import EXHAUSTED, FULL, OPENED, STARVED, TRIES, Stint, advance, exhaust
from toolkit.reach.kernels.step import workspace
from toolkit.reach.tables import Numbers, Tables, Words, board_of, first_moves, tables, words

# The exhaustive search starts again with the next of these capacities once the beam has stalled for long enough.
CAPACITIES = (1 << 11, 1 << 14, 1 << 17, 1 << 20, 1 << 23)
PATIENCE = 4  # the beam's work at one spot, for each board of the next capacity
DEEP = 200  # few refutations go deeper, so the patience grows by as much again with each such depth
EXHAUSTIVE_STINT = 20_000  # boards to expand in one step
BOARD_WORK = 12  # finding a new board takes about as long as this much of the beam's work

# By level: the width, and how many boards of a layer may share their large tiles.
WIDTHS = np.array([(3 << level, max(1, (3 << level) // 180)) for level in range(15)], np.int64)
TOP_LEVEL = len(WIDTHS) - 1
MOST_NODES, MOST_CANDIDATES = 1 << 24, 1 << 21  # 400 MB and 270 MB
SHORT_STINT, LONG_STINT = 10_000, 1_000_000
REWIND = 7  # layers, for each level
HOLD = 6  # layers past a hard spot, before the beam narrows again
WIDE = 256  # from this width on, every other attempt follows every predecessor
# Large tiles can lock into place long before the beam starves of it. If this level fails, it escapes this many layers.
TRAP_LEVEL, ESCAPE = 7, 500


class BackwardSearch:
    """For a board that is no opening. Once `finished`, it has either a `record` or the `layers` of a refutation."""

    def __init__(self, board: Board, game: ShapedGame) -> None:
        self.board, self.game = board, game
        self.record: Record | None = None
        self.layers: dict[int, int] = {}
        self.finished, self.work, self.depth = False, 0, 0
        self._tables, self._roots, self._capacities = tables(game), roots(board, game), list(CAPACITIES)
        self._exhaustive: Exhaustive | None = Exhaustive(self._tables, self._roots, self._capacities.pop(0))
        self._beam: Beam | None = None

    def step(self) -> None:
        if self._exhaustive:
            self._step_exhaustive(self._exhaustive)
        else:
            self._beam = self._beam or Beam(self._tables, self._roots, self.board.tile_sum)
            self._step_beam(self._beam)

    def way_back(self) -> tuple[Board, ...]:
        """Of a refutation."""
        assert self._exhaustive
        return tuple(board_of(after, self.game) for after in self._exhaustive.longest_way())

    def _step_exhaustive(self, search: "Exhaustive") -> None:
        self.work += search.step()
        if search.opened:
            self._finish(search.nodes, search.opened)
        elif search.exhausted:
            self.layers = search.layers()
            self.finished, self.depth = True, max(self.layers)
        elif search.full:
            self._exhaustive = None

    def _step_beam(self, beam: "Beam") -> None:
        self.work += beam.step()
        self.depth = beam.depth
        patience = PATIENCE * (1 + beam.depth / DEEP)
        if beam.opened:
            self._finish(beam.nodes, beam.opened)
        elif self._capacities and beam.stalled > patience * self._capacities[0]:
            self._exhaustive = Exhaustive(self._tables, self._roots, self._capacities.pop(0))

    def _finish(self, nodes: Numbers, node: int) -> None:
        """Follow the links from the first afterstate of a game to the board."""
        opening, direction = first_moves(self.game)[nodes.item(node, UPPER), nodes.item(node, LOWER)]
        moves = []
        while node:
            link = nodes.item(node, LINK)
            moves.append(_move(direction, *divmod(link >> CELL & 15, self.game.stride), link >> RANK & 3))
            node, direction = link >> PARENT, DIRECTIONS[link >> SLIDE & 3]
        self.record = Record(self.game.rules, self.game.shape, placements(opening), tuple(moves))
        self.finished, self.depth = True, self.board.tile_sum - opening.tile_sum


def roots(board: Board, game: ShapedGame) -> Numbers:
    """The nodes for the board without its last spawn."""
    spawns = last_spawns(board, game)
    nodes = [
        (*words(board.with_ranks({cell: 0}), game), game.index(cell) << CELL | rank << RANK, 0) for cell, rank in spawns
    ]
    return np.array(nodes, np.int64).reshape(-1, 4)


@lru_cache(maxsize=128)
def _move(direction: str, row: int, col: int, rank: int) -> Move:
    return Move(direction, (Placement(row, col, 1 << rank),))


def warm_up(game: ShapedGame) -> None:
    """Build the tables, and have numba load or compile both kernels."""
    no_roots = np.empty((0, 4), np.int64)
    Exhaustive(tables(game), no_roots, 2).step()
    Beam(tables(game), no_roots, 0).step()


class Exhaustive:
    """Lists all afterstates that lead to the roots, until it meets an opening's or holds `capacity` of them."""

    def __init__(self, tables: Tables, roots: Numbers, capacity: int) -> None:
        self.nodes = np.empty((capacity, 4), np.int64)
        self.nodes[0] = 0
        self.exhausted, self.full, self.opened = False, False, 0  # the last is the node that follows an opening
        keys, slots = np.empty((capacity, 2), np.int64), np.zeros(2 << (capacity - 1).bit_length(), np.int32)
        self._arrays, self._done, self._count = (tables, roots, self.nodes, keys, slots), 0, 1

    def step(self) -> int:
        """Returns the work done."""
        before = self._count
        pause = self._done + EXHAUSTIVE_STINT
        status, self._done, self._count = exhaust(*self._arrays, self._done, before, pause, *workspace())
        self.exhausted, self.full = status == EXHAUSTED, status == FULL
        self.opened = self._count - 1 if status == OPENED else 0
        return BOARD_WORK * (self._count - before)

    def longest_way(self) -> list[Words]:
        """The afterstates on the way to a deepest one, the latest first."""
        way, node = [], int(self.nodes[: self._count, DEPTH].argmax())
        while node:
            way.append((self.nodes.item(node, UPPER), self.nodes.item(node, LOWER)))
            node = self.nodes.item(node, LINK) >> PARENT
        return way[::-1]

    def layers(self) -> dict[int, int]:
        counts = np.bincount(self.nodes[1 : self._count, DEPTH]).tolist()
        return {depth: count for depth, count in enumerate(counts) if count}


class Beam:
    """A layer is a tile sum, and holds the few afterstates that look easiest to take further back.

    Where the beam starves, it goes back some layers and tries again with twice the width.
    """

    def __init__(self, tables: Tables, roots: Numbers, tile_sum: int) -> None:
        self.nodes = np.empty((1 << 12, 3), np.int64)
        self.opened = 0  # the node that follows an opening, once there is one
        self.depth = 0  # the most that the tile sum has been lowered
        self.stalled = 0  # the work since the beam last got further at its narrowest
        self._tables, self._roots, self._rng = tables, roots, Random(0)
        self._starts = np.zeros(tile_sum // 2 + 4, np.int64)
        self._starts[1] = 1
        self._layer, self._level, self._stuck_at, self._attempts = 1, 0, 0, 0
        self._trapped_at, self._escapes, self._salt, self._work = 0, 0, 0, 0

    def step(self) -> int:
        """Returns the work done."""
        width = int(WIDTHS[self._level, 0])
        self._make_room(width)
        size = min(MOST_CANDIDATES, 64 * width + 1024)
        pools, heap, seen = (np.empty(shape, np.int64) for shape in ((4, size, 4), size, (6 * TRIES * width, 3)))
        thorough = 4 if width < WIDE else len(self._starts) if self._attempts % 2 else 60
        work = max(min(max(SHORT_STINT, self._work // 8), LONG_STINT), 1000 * width)
        stint = Stint(self._layer, self._level, self._stuck_at + HOLD, thorough, self._salt, work)
        status, self._layer, self._level, work = advance(
            self._tables, self._roots, self.nodes, self._starts, stint, WIDTHS, pools, heap, seen, *workspace()
        )
        self._work, self.stalled = self._work + work, self.stalled + work
        self.depth = max(self.depth, 2 * (self._layer - 1))
        if self._layer > max(self._stuck_at, self._trapped_at) + HOLD and not self._level:
            self.stalled = 0
        if self._layer > self._trapped_at + ESCAPE:
            self._escapes = 0
        if status == OPENED:
            self.opened = int(self._starts[self._layer]) - 1
        elif status == STARVED:
            self._rewind()
        return work

    def _make_room(self, width: int) -> None:
        if self._starts[self._layer] + width > MOST_NODES:  # start afresh, by another way
            self._layer, self._level, self._stuck_at = 1, 0, 0
        used = int(self._starts[self._layer])
        if used + width > len(self.nodes):
            larger = np.empty((min(MOST_NODES, 4 * (used + width)), 3), np.int64)
            larger[:used] = self.nodes[:used]
            self.nodes = larger

    def _rewind(self) -> None:
        self._stuck_at, self._salt = max(self._stuck_at, self._layer), self._rng.getrandbits(60)
        self._attempts += 1
        far = ESCAPE << min(self._escapes, 10)
        # Near the board in question there is nowhere to escape to, and only more width can help.
        if self._level >= (min(TRAP_LEVEL + self._escapes, TOP_LEVEL) if self._stuck_at > ESCAPE // 2 else TOP_LEVEL):
            self._trapped_at, self._escapes = max(self._trapped_at, self._stuck_at), self._escapes + 1
            self._layer = self._stuck_at = max(1, min(self._layer - 2, self._stuck_at - far))
            self._level = 0
        else:
            level = self._level = self._level + 1
            back = REWIND * level * (1 + level / 4) * (0.5 + self._rng.random())
            self._layer = max(1, min(self._layer - 2, self._stuck_at - int(back)))
