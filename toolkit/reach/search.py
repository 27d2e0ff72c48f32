"""The two backward searches in turn. Their steps are short, and depend on the work done, never on a clock."""

from functools import lru_cache

import numpy as np

from toolkit.games import DIRECTIONS, Board, Move, Placement, Record
from toolkit.games.record import placements
from toolkit.reach.beam import Beam
from toolkit.reach.exhaustive import Exhaustive
from toolkit.reach.game import SIDE, Game, frame_index
from toolkit.reach.invariants import last_spawns
from toolkit.reach.kernels import CELL, LINK, LOWER, PARENT, RANK, SLIDE, UPPER
from toolkit.reach.tables import Numbers, board_of, first_moves, tables, words

# The exhaustive search starts again with the next of these capacities once the beam has stalled for long enough.
CAPACITIES = (1 << 11, 1 << 14, 1 << 17, 1 << 20, 1 << 23)
PATIENCE = 4  # the beam's work at one spot, for each board of the next capacity
DEEP = 200  # few refutations go deeper, so the patience grows by as much again with each such depth


class Search:
    """For a board that is no opening. Once `finished`, it has either a `record` or the `layers` of a refutation."""

    def __init__(self, board: Board, game: Game) -> None:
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

    def _step_exhaustive(self, search: Exhaustive) -> None:
        self.work += search.step()
        if search.opened:
            self._finish(search.nodes, search.opened)
        elif search.exhausted:
            self.layers = search.layers()
            self.finished, self.depth = True, max(self.layers)
        elif search.full:
            self._exhaustive = None

    def _step_beam(self, beam: Beam) -> None:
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
            moves.append(_move(direction, link >> CELL & 15, link >> RANK & 3))
            node, direction = link >> PARENT, DIRECTIONS[link >> SLIDE & 3]
        self.record = Record(self.game.rules, self.game.shape, placements(opening), tuple(moves))
        self.finished, self.depth = True, self.board.tile_sum - opening.tile_sum


def roots(board: Board, game: Game) -> Numbers:
    """The nodes for the board without its last spawn."""
    spawns = last_spawns(board, game)
    nodes = [
        (*words(board.with_ranks({cell: 0})), frame_index(cell) << CELL | rank << RANK, 0) for cell, rank in spawns
    ]
    return np.array(nodes, np.int64).reshape(-1, 4)


@lru_cache(maxsize=128)
def _move(direction: str, cell: int, rank: int) -> Move:
    return Move(direction, (Placement(*divmod(cell, SIDE), 1 << rank),))


def warm_up(game: Game) -> None:
    """Build the tables, and have numba load or compile both kernels."""
    no_roots = np.empty((0, 4), np.int64)
    Exhaustive(tables(game), no_roots, 2).step()
    Beam(tables(game), no_roots, 0).step()
