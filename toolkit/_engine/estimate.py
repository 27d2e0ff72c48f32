"""A rough size for each layer, known before the sweep starts, and the progress bar that follows it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from math import comb, gcd
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit._engine.problem import Problem
from toolkit._progress import progress_display
from toolkit.theory.counting import weighted_compositions

WORTH_LOGGING = 10**6  # states
MAX_LAYERS = 2**17  # enough for the whole of 4x4 2048
# Fitted to finished enumerations; docs/states.md says how well.
REACHABLE_SHARE = 0.12
REACHABLE_SHARE_OF_A_LINE = 0.015
STATES_PER_BOARD = 4.0
STATES_PER_BOARD_WITH_BONUSES = 27.0


class Estimate(NamedTuple):
    step: int  # layer i has the tile sum i * step
    layers: NDArray[np.float64]
    complete: bool  # False if layers past MAX_LAYERS were left out

    @property
    def states(self) -> float:
        return float(self.layers.sum())

    @classmethod
    def known(cls, sizes: dict[int, int]) -> "Estimate":
        """From the true sizes, by tile sum."""
        step = gcd(*sizes)
        layers = np.zeros(max(sizes) // step + 1)
        layers[np.array(list(sizes)) // step] = list(sizes.values())
        return cls(step, layers, True)

    def within(self, reach: int) -> NDArray[np.float64]:
        """For each layer, its size plus that of the layers at most `reach` before it."""
        totals, layers = np.cumsum(self.layers), reach // self.step + 1
        totals[layers:] -= totals[:-layers].copy()
        return totals


def estimate(problem: Problem) -> Estimate:
    step = gcd(*problem.spawns.values()) or 1
    last = min(problem.last_sum // step, MAX_LAYERS)
    layers = _of_positions(problem, step, last) if problem.model.after_spawn else _of_afterstates(problem, step, last)
    return Estimate(step, layers / len(problem.topology.symmetries), last == problem.last_sum // step)


def _units(problem: Problem, top_rank: int, step: int, last: int) -> list[int]:
    tiles = map(problem.rules.tiles.value, range(1, top_rank + 1))
    return [tile // step for tile in tiles if tile % step == 0 and tile // step <= last]


def _of_positions(problem: Problem, step: int, last: int) -> NDArray[np.float64]:
    """Count all boards, and scale by the states that a board has. Bonuses free a deck from the tile sum."""

    def boards(top_rank: int) -> NDArray[np.float64]:
        placements = [comb(problem.cells, count) for count in range(problem.cells + 1)]
        return weighted_compositions(placements, _units(problem, top_rank, step, last), last, float)

    if not problem.rules.cards:
        return boards(problem.top_rank)
    first_bonus = min(filter(None, problem.least_tops.values()), default=problem.top_rank + 1)
    early = boards(first_bonus - 1)
    return early * STATES_PER_BOARD + (boards(problem.top_rank) - early) * STATES_PER_BOARD_WITH_BONUSES


def _of_afterstates(problem: Problem, step: int, last: int) -> NDArray[np.float64]:
    """Count boards that are packed against a wall but for one spawn, and scale by the share that is reachable."""
    cells, by_direction = problem.cells, [tuple(map(len, lanes)) for lanes in problem.topology.lanes.values()]
    moving = [lengths for lengths in by_direction if max(lengths, default=0) > 1]
    ways = [sum(_packed(lengths, count) for lengths in moving) for count in range(cells)]
    # Crowded boards are packed in several ways at once, and can have no more patterns than this.
    weights = [min(way * (cells - count), comb(cells, count + 1) * (count + 1)) for count, way in enumerate(ways)]
    afterstates = weighted_compositions(weights, _units(problem, problem.top_rank, step, last), last, float)
    layers = np.zeros(last + 1)
    for value in problem.spawns.values():
        spawned = layers[value // step :]
        spawned += afterstates[: len(spawned)]
    return layers * (REACHABLE_SHARE if len(moving) > 2 else REACHABLE_SHARE_OF_A_LINE)


@cache
def _packed(lengths: tuple[int, ...], tiles: int) -> int:
    """The ways to share tiles among lanes."""
    if not lengths:
        return int(tiles == 0)
    return sum(_packed(lengths[1:], tiles - first) for first in range(min(lengths[0], tiles) + 1))


@contextmanager
def layer_progress(
    title: str, size: Estimate, shown: bool, unit: str = "states", backward: bool = False
) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with each layer's sum and size. The bar follows the estimate, not the sum."""
    shares, counted = size.layers.cumsum() / (size.states or 1), 0
    note = "loading the kernels; the first run compiles them"
    with progress_display(title, total=1, note=note, shown=shown, logged=size.states >= WORTH_LOGGING) as show:

        def advance(tile_sum: int, count: int) -> None:
            nonlocal counted
            counted += count
            share = float(shares[min(tile_sum // size.step, len(shares) - 1)])
            show(0.999 * (1 - share if backward else share), f"sum {tile_sum:,}, {counted:,} {unit}")

        yield advance
