"""The values of many boards at once, as arrays."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toolkit._arguments import arg
from toolkit._engine.packing import Floats
from toolkit.errors import InputError
from toolkit.games import Board, Rules
from toolkit.solve.limits import MAX_RANK
from toolkit.solve.objectives import TIE, Objective
from toolkit.solve.results import Analysis

Ranks = NDArray[np.uint8]
TABLED_VALUES = 2**20  # smaller tiles get their ranks from a table
NO_TILE = 255


@dataclass(frozen=True, eq=False)
class Analyses:
    """The values of many boards for one objective, from `Solution.analyse_many`. Each array has a row for each board.

    Attributes
    ----------
    objective
        Its name.
    directions
        The slides, in the order of the columns of `slides`.
    values
        With the player to move and the best play. NaN for a board that the tables do not cover, as they need not
        one that no game reaches.
    slides
        The value after each slide. NaN where it is illegal or not covered, or if the objective's tile stands already.
    best
        The column of the first best slide, or -1 if there is none.

    Examples
    --------
    >>> from toolkit.solve import solve
    >>> found = solve("2x2", tile=16).analyse_many([[[8, 8], [2, 0]], [[8, 4], [4, 2]]])
    >>> found.values.tolist(), found.best.tolist(), found.directions
    ([1.0, 0.0], [0, -1], ('L', 'R', 'U', 'D'))
    """

    objective: str
    directions: tuple[str, ...]
    values: Floats = field(repr=False)
    slides: Floats = field(repr=False)
    best: NDArray[np.int8] = field(repr=False)

    @classmethod
    def _of(cls, aim: Objective, directions: tuple[str, ...], values: Floats, slides: Floats) -> "Analyses":
        """`slides` has a row for each direction."""
        best, least = np.full(len(values), -1, np.int8), aim.sign * values - TIE * np.abs(values)
        for column in reversed(range(len(directions))):
            np.putmask(best, aim.sign * slides[column] >= least, column)
        return cls(aim.name, directions, values, slides.T, best)


def given_ranks(boards: Any, rules: Rules, shape: tuple[int, int], notation: str | None) -> Ranks:
    """An array of the shape (boards, rows, columns), from one like it or from one with a flat row for each board."""
    if notation not in (None, "values", "ranks"):
        raise InputError(f"an array holds the tiles' values or, with {arg('notation', 'ranks')}, their ranks")
    topology = rules.on(*shape)
    try:
        if isinstance(boards, list | tuple) and boards and all(isinstance(board, Board) for board in boards):
            boards, notation = [rules.board(board).ranks for board in boards], "ranks"
        array = np.asarray(boards)
    except ValueError as error:
        raise InputError(f"the boards do not form an array: {error}") from None
    rows, cols = topology.shape
    if array.size and array.shape[1:] not in ((rows, cols), (rows * cols,), (rules.depth, *shape)):
        raise InputError(f"expected an array of the shape (boards, {rows}, {cols}), not {array.shape}")
    if array.dtype.kind not in "iuf":
        raise InputError(f"expected an array of whole numbers, not of {array.dtype}")
    array = array.reshape(-1, rows, cols)
    ranks = _ranks(array, range(MAX_RANK + 1) if notation == "ranks" else map(rules.tiles.value, range(MAX_RANK + 1)))
    if ranks.max(initial=0) == NO_TILE:
        board, row, col = np.argwhere(ranks == NO_TILE)[0].tolist()
        hint = f"; if these are ranks, give {arg('notation', 'ranks')}" * (notation is None)
        kind = "rank" if notation == "ranks" else "tile"
        raise InputError(f"board {board}, cell ({row}, {col}): {array[board, row, col]} is no {kind} of {rules}{hint}")
    for row, col in topology.walls:
        if len(walled := np.flatnonzero(ranks[:, row, col])):
            raise InputError(f"board {walled[0]}: cell ({row}, {col}) is a wall in {rules}, and cannot hold a tile")
    return ranks


def _ranks(array: NDArray[Any], by_rank: Any) -> Ranks:
    values = np.array([value for value in by_rank if value < 2**62][:NO_TILE])
    if array.dtype.kind != "f" and array.min(initial=0) >= 0 and array.max(initial=0) < TABLED_VALUES:
        table, small = np.full(TABLED_VALUES, NO_TILE, np.uint8), values[values < TABLED_VALUES]
        table[small] = np.arange(len(small))
        return table.take(array)
    places = np.minimum(values.searchsorted(array), len(values) - 1)
    return np.where(values[places] == array, places, NO_TILE).astype(np.uint8)


def one_by_one(
    ranks: Ranks, rules: Rules, directions: tuple[str, ...], aim: Objective, analyse: Callable[[Board], Analysis]
) -> Analyses:
    """By the plain rules, for tables that are not of packed afterstates."""
    values, slides = np.full(len(ranks), np.nan), np.full((len(directions), len(ranks)), np.nan)
    for number, grid in enumerate(ranks.tolist()):
        if (board := Board(tuple(map(tuple, grid)), rules.tiles)).top_rank >= aim.wins_at > 0:
            values[number] = 1
        elif board.top_rank:
            found = analyse(board)
            values[number] = found._values[aim]
            for direction, figures in found.slides.items():
                slides[directions.index(direction), number] = figures._values[aim]
    return Analyses._of(aim, directions, values, slides)
