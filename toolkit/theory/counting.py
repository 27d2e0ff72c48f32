"""Lees-Miller's upper bounds on the states of 2048 played to a target, without symmetry."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toolkit._arguments import goal_tile
from toolkit._results import Result, facts, number_text
from toolkit.errors import InputError, TooLarge
from toolkit.games import Rules, get_rules
from toolkit.games.board import checked_shape, whole_number
from toolkit.games.shapes import takes_shape

MAX_LAYER_WORK = 2**25  # cells squared times the target: 4x4 to 131072


def target_rank(target: int, rules: Rules, least: int) -> int:
    try:
        return rules.tiles.rank(whole_number(target, "the target", least))
    except InputError as error:
        raise InputError(f"{error}; the target must be a tile") from None


def weighted_compositions(weights: Sequence[Any], tiles: Sequence[int], last_sum: int, dtype: type) -> NDArray[Any]:
    """By tile sum, the sequences of tiles, each counted `weights[its length]` times.

    These are the coefficients of the sum of weights[n] (sum of x^tile)^n, found by Horner's rule.
    """
    counts: NDArray[Any] = np.zeros(last_sum + 1, dtype)
    for length, weight in enumerate(reversed(weights)):
        shorter = counts[: length * max(tiles, default=0) + 1].copy()
        counts[: len(shorter)] = 0
        counts[0] = weight
        for tile in tiles:
            shifted = counts[tile : tile + len(shorter)]
            shifted += shorter[: len(shifted)]
    return counts


@dataclass(frozen=True)
class CountingBound(Result):
    """An upper bound on the states below a tile: the boards with two tiles or more, among them a 2 or a 4.

    Attributes
    ----------
    total
        All of them, and one state for "won".
    tightened
        The same up to `last_sum`.
    last_sum
        A move raises the tile sum by 2 or 4, so play stops here, before the first two empty layers.
    layers
        From each tile sum to its count.

    References
    ----------
    J. Lees-Miller, The Mathematics of 2048: Counting States with Combinatorics, jdlm.info, 2017.

    Examples
    --------
    >>> from toolkit.theory import counting_bound
    >>> counting_bound("2x2").tightened
    905
    """

    total: int
    tightened: int
    last_sum: int
    layers: dict[int, int] = field(repr=False, hash=False)

    def __str__(self) -> str:
        return (
            f"at most {number_text(self.total)} states, or {number_text(self.tightened)} "
            f"since play ends by the tile sum {self.last_sum:,}"
        )

    def _parts(self) -> list[object]:
        rows = {"all tile sums": self.total, f"up to the tile sum {self.last_sum:,}, where play ends": self.tightened}
        return ["Upper bounds on the states, without symmetry", facts(rows)]

    def to_json(self) -> dict[str, Any]:
        layers = [{"sum": total, "states": count} for total, count in self.layers.items()]
        return {"total": self.total, "tightened": self.tightened, "last_sum": self.last_sum, "layers": layers}


def counting_formula(cells: Any, exponent: Any) -> Any:
    """The total of `counting_bound`, as a formula.

    Parameters
    ----------
    cells
        An integer or a sympy symbol.
    exponent
        The same. The tile is 2 to this power.

    Returns
    -------
    int or sympy.Expr
        The bound on the states.

    References
    ----------
    J. Lees-Miller, The Mathematics of 2048: Counting States with Combinatorics, jdlm.info, 2017.

    Examples
    --------
    >>> from toolkit.theory import counting_formula
    >>> counting_formula(4, 11)
    8073
    """
    return exponent**cells - (exponent - 2) ** cells - 2 * cells + 1


@takes_shape
def counting_bound(rows: int, cols: int, tile: int = 2048, *, target: int | None = None) -> CountingBound:
    """Count, in total and by tile sum, the boards that pass the simplest tests for reachability.

    Parameters
    ----------
    rows, cols
        The shape, or one argument such as `"3x4"`.
    tile
        Only boards below it count.
    target
        An older name of `tile`.

    Returns
    -------
    CountingBound
        An upper bound on the states.

    References
    ----------
    J. Lees-Miller, The Mathematics of 2048: Counting States with Combinatorics, jdlm.info, 2017.

    Examples
    --------
    >>> from toolkit.theory import counting_bound
    >>> print(counting_bound(2, 2))
    at most 8,073 states, or 905 since play ends by the tile sum 60
    """
    rows, cols = checked_shape(rows, cols)
    cells, exponent = rows * cols, target_rank(goal_tile(tile, 2048, target=target), get_rules(), least=8)
    if cells * cells << exponent > MAX_LAYER_WORK:
        raise TooLarge(
            f"too many layers: cells squared times the target may be at most {MAX_LAYER_WORK:,}. "
            "counting_formula gives the total for any size"
        )
    halves = [1 << rank for rank in range(exponent - 1)]  # every sum is even, so work in halves
    last = cells * halves[-1]
    placements = [comb(cells, count) if count >= 2 else 0 for count in range(cells + 1)]
    counts = weighted_compositions(placements, halves, last, object)
    counts[::4] -= weighted_compositions(placements, halves[:-2], last // 4, object)  # no tile below 8
    layers = {2 * half: int(count) for half, count in enumerate(counts) if count}
    last_sum = next(total for total in layers if total + 2 not in layers and total + 4 not in layers)
    tightened = 1 + sum(count for total, count in layers.items() if total <= last_sum)
    return CountingBound(counting_formula(cells, exponent), tightened, last_sum, layers)
