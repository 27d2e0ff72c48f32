"""A set of boards that holds every state of a game, and that can be counted and sampled exactly."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import accumulate, product
from math import comb, prod
from random import Random
from typing import Any

from toolkit._arguments import goal_tile
from toolkit._results import Result, facts
from toolkit.games import Board, Rules
from toolkit.games.board import whole_number
from toolkit.games.shapes import AnyShape, two_sides
from toolkit.reach.coverage import sampled_game
from toolkit.reach.invariants import ShapedGame, crowded_rank, is_opening, last_spawns
from toolkit.theory.counting import target_rank
from toolkit.theory.envelope import cycle_of_each_cell

Cycles = list[int]  # the cycles of a symmetry, each as a mask of its cells
Tally = tuple[int, ...]  # how many cycles there are of each of LENGTHS
LENGTHS = (1, 2, 4)


@dataclass(frozen=True, init=False)
class Superset(Result):
    """Boards among which all states of a game lie, and which can be counted and sampled.

    They are the openings, and the boards within the rank envelope that are packed against a wall but for one spawned
    tile.

    Parameters
    ----------
    rows, cols
        The shape, or one argument such as `"3x4"`.
    game
        A game's name, or its `Rules`.
    tile
        Only boards whose tiles are all smaller.
    below
        An older name of `tile`.

    Attributes
    ----------
    boards
        How many there are.
    classes
        The same up to symmetry.

    Examples
    --------
    >>> from toolkit.reach import Superset
    >>> print(Superset(3, 3))
    2048 on 3x3: at most 879,650,004 boards, in 110,185,149 symmetry classes
    """

    boards: int
    classes: int
    below: int | None
    _game: ShapedGame = field(repr=False)
    _top_rank: int = field(repr=False)

    def __init__(
        self,
        rows: int | AnyShape,
        cols: int | str | Rules | None = None,
        game: str | Rules = "2048",
        *,
        tile: int | None = None,
        below: int | None = None,
    ) -> None:
        if isinstance(cols, str | Rules):  # the game, after a shape in one argument
            checked = sampled_game(cols, *two_sides(rows, None))
        else:
            checked = sampled_game(game, *two_sides(rows, cols))
        below = goal_tile(tile, below=below)
        top_rank = checked.top_rank
        if below is not None:
            top_rank = min(top_rank, target_rank(below, checked.rules, least=8) - 1)
        fixed = _fixed_counts(checked, top_rank)
        # By Burnside's lemma, the classes number the mean of the boards that each symmetry fixes.
        values = fixed[0], sum(fixed) // len(fixed), None if below is None else int(below), checked, top_rank
        for name, value in zip(self.__dataclass_fields__, values, strict=True):
            object.__setattr__(self, name, value)

    def __contains__(self, board: object) -> bool:
        game = self._game
        if not isinstance(board, Board) or (board.shape, board.tiles, board.topology) != (
            game.shape,
            game.rules.tiles,
            None,
        ):
            return False
        ranks = board.tile_ranks()
        return (
            len(ranks) >= 2
            and game.spawns[0] <= min(ranks)
            and max(ranks) <= self._top_rank
            and not crowded_rank(ranks, game)
            and (is_opening(board, game) or bool(last_spawns(board, game)))
        )

    def sample(self, index: int, seed: int = 0) -> Board:
        """A board whose symmetry class is uniform among the `classes`. Samples differ by `index` and `seed` alone.

        Each class has equally many pairs of a symmetry and a board that it fixes, so this draws one such pair.
        """
        rng = Random(f"{whole_number(seed, 'seed', 0)} {whole_number(index, 'index', 0)}")
        (rows, cols), ranks = self._game.shape, [0, *range(self._game.spawns[0], self._top_rank + 1)]
        symmetries = cycle_of_each_cell(rows, cols)
        ends = list(accumulate(len(ranks) ** len(set(cycle_of)) for cycle_of in symmetries))
        while True:
            if (number := rng.getrandbits(ends[-1].bit_length())) >= ends[-1]:
                continue
            cycle_of = symmetries[bisect_right(ends, number)]
            # Any run of len(ranks) ** cycles numbers has every choice of last digits once.
            cells = [ranks[number // len(ranks) ** cycle % len(ranks)] for cycle in cycle_of]
            board = Board(
                tuple(tuple(cells[row * cols : (row + 1) * cols]) for row in range(rows)), self._game.rules.tiles
            )
            if board in self:
                return board

    @property
    def rules(self) -> Rules:
        """The game."""
        return self._game.rules

    @property
    def shape(self) -> tuple[int, int]:
        """Its rows and columns."""
        return self._game.shape

    @property
    def tile(self) -> int | None:
        """All tiles are smaller, if it is given."""
        return self.below

    @property
    def title(self) -> str:
        """The game and its limit, in words."""
        return f"{self._game}{f', below {self.below}' if self.below else ''}"

    def __str__(self) -> str:
        return f"{self.title}: at most {self.boards:,} boards, in {self.classes:,} symmetry classes"

    def _parts(self) -> list[object]:
        return [f"A superset of the states of {self.title}", facts({"boards": self.boards, "classes": self.classes})]

    def to_json(self) -> dict[str, Any]:
        return {"boards": self.boards, "classes": self.classes}


@lru_cache(maxsize=32)
def _fixed_counts(game: ShapedGame, top_rank: int) -> list[int]:
    """How many boards of the superset each symmetry fixes."""
    rows, cols = game.shape
    cells = [1 << game.index(cell) for cell in product(range(rows), range(cols))]
    last_cells: dict[int, int] = {first | second: 0 for first in cells for second in cells if first < second}
    for layout, cell in product(game.layouts, cells):  # by filled cells: those whose tile could have spawned last
        if not layout & cell:
            last_cells[layout | cell] = last_cells.get(layout | cell, 0) | cell

    @cache
    def large_tiles(free: Tally, rank: int, placed: int) -> int:
        """The ways to fill all these cycles with ranks up to `rank` that cannot spawn, beside `placed` larger tiles."""
        if rank == game.spawns[-1]:
            return int(not any(free))
        return sum(
            _ways(free, taken) * large_tiles(_less(free, taken), rank - 1, placed + _size(taken))
            for taken in _parts(free)
            if placed + _size(taken) <= game.room(rank)
        )

    def fillings(last: Tally, other: Tally) -> int:
        """The boards on these cycles that have a spawned value on one of `last`."""
        if not any(last):  # two tiles that no slide left: only an opening
            return int(len(game.spawns) ** sum(other))
        return sum(
            _ways(last, large_last)
            * _ways(other, large_other)
            * large_tiles(tuple(map(sum, zip(large_last, large_other, strict=True))), top_rank, 0)
            * len(game.spawns) ** (sum(last + other) - sum(large_last + large_other))
            for large_last in _parts(last)
            for large_other in _parts(other)
            if large_last != last
        )

    counts = []
    for cycle_of in cycle_of_each_cell(rows, cols):
        cycles = [
            sum(cell for cell, own in zip(cells, cycle_of, strict=True) if own == cycle) for cycle in set(cycle_of)
        ]
        kinds = Counter(
            (_tally(last, cycles), _tally(filled ^ last, cycles))
            for filled, last in last_cells.items()
            if all(filled & cycle in (0, cycle) for cycle in cycles)
        )
        counts.append(sum(masks * fillings(*kind) for kind, masks in kinds.items()))
    return counts


def _tally(mask: int, cycles: Cycles) -> Tally:
    return tuple(map([cycle.bit_count() for cycle in cycles if cycle & mask].count, LENGTHS))


def _parts(whole: Tally) -> list[Tally]:
    return list(product(*(range(count + 1) for count in whole)))


def _ways(whole: Tally, part: Tally) -> int:
    return prod(map(comb, whole, part))


def _less(whole: Tally, part: Tally) -> Tally:
    return tuple(count - taken for count, taken in zip(whole, part, strict=True))


def _size(tally: Tally) -> int:
    return sum(length * count for length, count in zip(LENGTHS, tally, strict=True))
