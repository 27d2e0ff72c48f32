"""An endgame as the engine sweeps it.

A word leaves out the *fixed* cells, which always hold a large tile. Each other cell holds a *code*: the place of its
rank among those that can occur. All large tiles share the last code, so their values do not matter to a table.
"""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb, factorial, perm, prod

import numpy as np

from toolkit._arguments import arg
from toolkit._engine import tables
from toolkit._engine.behaviour import rank_bounds
from toolkit._engine.estimate import Estimate, estimate
from toolkit._engine.packing import Packing
from toolkit._engine.problem import MAX_DIRECTIONS, MAX_PACKED_CELLS, BitmapSlides, Problem, Slider
from toolkit.endgame.formations import Cells
from toolkit.endgame.restriction import Restriction
from toolkit.errors import TooLarge
from toolkit.games import Board, Stock, Tiles, Topology
from toolkit.games.rules import Position
from toolkit.games.topology import Mapper

LEAST_CELLS = 2  # of a topology
MAX_LANE_BITS = 20
MAX_HALF_BITS = 20  # of a word that is numbered by two tables
MOST_BOARDS_PER_AFTERSTATE = 300  # in emptier bitmaps, the empty bits cost more than hashing would
AFTERSTATES_PER_STATE = 0.6  # of the engine's estimate; fitted to the tables in docs/endgames.md


@dataclass(frozen=True, eq=False)
class Codes(Tiles):
    """Tiles whose ranks are codes. They give a word its tile sum."""

    ranks: tuple[int, ...]  # by code

    def value(self, rank: int) -> int:
        last = len(self.ranks) - 1
        return 1 << (self.ranks[min(rank, last)] + max(0, rank - last)) if rank else 0


@dataclass(frozen=True, kw_only=True)
class EndgameProblem(Problem):
    restriction: Restriction
    board: Board  # the first
    fixed: Cells
    ranks: tuple[int, ...]  # by code

    @classmethod
    def of(
        cls, restriction: Restriction, board: Board, fixed: Cells | None = None, ranks: tuple[int, ...] | None = None
    ) -> "EndgameProblem":
        """A store gives its own fixed cells and ranks."""
        fixed = _fixed_cells(restriction, board) if fixed is None else fixed
        if (cells := len(restriction.topology) - len(fixed)) > MAX_PACKED_CELLS:
            raise TooLarge(f"a table has room for {MAX_PACKED_CELLS} cells that can change, and this board has {cells}")
        ranks = ranks or _possible_ranks(restriction, board, fixed)
        rules = replace(restriction.rules, tiles=Codes(ranks))
        problem = cls(rules, restriction.shape, restriction=restriction, board=board, fixed=fixed, ranks=ranks)
        first = problem.coded(board)
        assert first
        return replace(problem, starts=(first,))

    def __str__(self) -> str:
        restriction = self.restriction
        kind = restriction.formation or f"{self.cells} {'free ' * bool(self.fixed)}cells"
        return f"{kind} to {restriction.rules.tiles.label(restriction.rank)}"

    @cached_property
    def codes(self) -> dict[int, int]:
        return {rank: code for code, rank in enumerate(self.ranks)}

    def coded(self, board: Board) -> Position | None:
        """None if no word stands for this board."""
        large, codes = self.restriction.large, {}
        for row, col in self.restriction.topology.cells:
            rank = min(board.ranks[row][col], large or board.ranks[row][col])
            if rank != large if (row, col) in self.fixed else rank not in self.codes:
                return None
            codes[row, col] = 0 if (row, col) in self.fixed else self.codes[rank]
        return Position(Board(board.with_ranks(codes).ranks, self.rules.tiles), Stock())

    @cached_property
    def topology(self) -> Topology:
        """With walls on the fixed cells, and only the symmetries of the endgame."""
        whole = self.restriction.topology
        kept = [
            moved
            for moved, _ in whole.symmetries
            if self.restriction.is_kept_by(moved) and set(map(moved.__getitem__, self.fixed)) == self.fixed
        ]
        if not self.fixed and len(kept) == len(whole.symmetries):
            return whole
        mappers: list[Mapper] = [lambda *cell, moved=moved: moved[cell] for moved in kept]
        return Topology(whole.without(self.fixed).lanes, mappers, shape=whole.shape, planes=whole.planes)

    @cached_property
    def envelope(self) -> list[int]:
        return [len(self.ranks) - 1] * self.cells

    @cached_property
    def endless(self) -> bool:
        return False

    @cached_property
    def geometry(self) -> tables.Geometry:
        small = tables.small_rank(self.rules, self.packing)
        return tables.geometry(self.rules, self.packing, small_rank=small, tabled=False)

    @cached_property
    def slider(self) -> Slider:
        from toolkit.endgame.kernels import slider

        return slider(self)

    @cached_property
    def bitmap_slides(self) -> BitmapSlides | None:
        from toolkit.endgame.kernels import bitmap_slides

        numbered = -(-self.cells // 2) * self.packing.bits <= MAX_HALF_BITS and self.last_sum < 2**62
        dense = len(self.ranks) ** self.cells <= MOST_BOARDS_PER_AFTERSTATE * self.size.states
        return bitmap_slides(self) if numbered and dense else None

    def check_fits_a_word(self) -> None:
        packing: Packing = self.packing
        lanes = (lane for some in self.restriction.topology.lanes.values() for lane in some)
        longest = max(len(set(lane) - self.fixed) for lane in lanes)
        flags_lanes = self.restriction.halves or (self.restriction.locks and self.restriction.large in self.codes)
        if packing.board_bits > (62 if flags_lanes or self.fixed else 64) or longest * packing.bits > MAX_LANE_BITS:
            raise TooLarge(
                f"{self} has no table: {len(self.ranks) - 1} kinds of tile can occur, too many for {self.cells} cells "
                f"in lanes of {longest}",
                advice=f". {arg('locked', metavar='TILE')} or a lower tile leaves fewer, "
                f"and {arg('moves', metavar='K')} needs no table",
            )
        if len(self.topology.directions) > MAX_DIRECTIONS:
            raise TooLarge(f"a table allows {MAX_DIRECTIONS} directions, and this game has more")

    @cached_property
    def first_sum(self) -> int:
        assert self.starts
        return self.starts[0].board.tile_sum

    @cached_property
    def size(self) -> Estimate:
        """The afterstates, roughly, by the tile sum less `first_sum`.

        The engine counts those of the small tiles between the others, which may then stand in many ways.
        """
        restriction, ranks = self.restriction, self.board.ranks
        least_other = (restriction.large or self.ranks[-1] + 1) if restriction.on else restriction.rank
        least_other = max(least_other, restriction.spawn_ranks[-1] + 1)
        others = [cell for cell in self.topology.cells if ranks[cell[0]][cell[1]] >= least_other]
        walls = (*restriction.rules.walls, *self.fixed, *others[: self.cells - LEAST_CELLS])
        highest = max(rank for rank in self.ranks if rank < least_other)
        small = Problem(replace(restriction.rules, walls=walls), self.shape, restriction.rules.tiles.value(highest + 1))
        size, held = estimate(small), sum(1 << rank for rank in self.board.tile_ranks() if rank < least_other)
        ways = self._arrangements([ranks[row][col] for row, col in others])
        share = AFTERSTATES_PER_STATE * ways * len(small.topology.symmetries) / len(self.topology.symmetries)
        return size._replace(layers=share * np.append(size.layers[held // size.step :], 0))

    def _arrangements(self, ranks: list[int]) -> float:
        """The ways in which tiles of these ranks can stand."""
        restriction, large = self.restriction, self.restriction.large
        if restriction.masks:
            loose = len(ranks) + len(self.fixed) - len(restriction.masks[0])
            return len(restriction.masks) * comb(self.cells - len(ranks) + loose, loose)
        kinds = Counter(min(rank, large or rank) for rank in ranks)
        made_large = (1 + 1 / restriction.rank) ** self.cells if restriction.on and large else 1
        return float(made_large * perm(self.cells, len(ranks)) / prod(map(factorial, kinds.values())))


def _fixed_cells(restriction: Restriction, board: Board) -> Cells:
    if restriction.locks:
        cells = restriction.large_cells(board)
    else:
        cells = frozenset.intersection(*restriction.masks) if restriction.masks else frozenset()
    return frozenset(sorted(cells)[: len(restriction.topology) - LEAST_CELLS])


def _possible_ranks(restriction: Restriction, board: Board, fixed: Cells) -> tuple[int, ...]:
    """Rising from 0, and with every rank up to the highest that spawns, so that those are their own codes."""
    large, spawned = restriction.large, restriction.spawn_ranks[-1]
    free = [board.ranks[row][col] for row, col in restriction.topology.cells if (row, col) not in fixed]
    held = Counter(min(rank, large or rank) for rank in free if rank)
    # Unless the tile can stand without having won, nothing that large is ever built from spawns.
    open_ended = bool(restriction.on) or spawned >= restriction.rank
    growing = [rank for rank in held.elements() if rank != large and (open_ended or rank < restriction.rank)]
    ranks = {0, *range(spawned), *held}
    for seed in {spawned, *growing}:
        floors = sorted([max(rank, spawned) for rank in growing if rank <= seed] + [spawned] * len(free))[-len(free) :]
        bounds = rank_bounds(restriction.rules, restriction.topology, floors, None)
        if bounds is None:
            raise TooLarge(
                "these tiles are too large for a table",
                advice=f"; {arg('locked', metavar='TILE')} keeps them out of it",
            )
        highest = min(bounds[-1], large or bounds[-1]) if open_ended else min(bounds[-1], restriction.rank - 1)
        ranks.update(range(seed, highest + 1))
    pairs = 0
    for rank in range(restriction.rank, large or max(held, default=0) + len(free)):
        ranks.update([rank + 1] if (pairs := (pairs + held[rank]) // 2) else [])
    return tuple(sorted(ranks))
