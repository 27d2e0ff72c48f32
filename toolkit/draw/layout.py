"""Where the cells of a board lie in a picture: the planes of a box apart, and a hexagonal board as hexagons."""

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise, product
from math import cos, dist, isclose, pi, sin, sqrt
from typing import NamedTuple

from toolkit.games import Topology
from toolkit.games.board import Cell

Point = tuple[float, float]

_PLANE_GAP = 0.35
_HEXAGON_RADIUS, _HEXAGON_ROW = 1 / sqrt(3), sqrt(3) / 2
# How far each row moves to the right, in the usual ways to write hexagons on a grid: slanted, or staggered.
_SHIFTS: tuple[Callable[[int], float], ...] = (
    lambda row: row / 2,
    lambda row: -row / 2,
    lambda row: row % 2 / 2,
    lambda row: -(row % 2) / 2,
)


class Layout(NamedTuple):
    """Neighbours are 1 apart, and y runs downwards. The picture's top left corner is at (-0.5, -0.5)."""

    centres: dict[Cell, Point]  # also of the walls, but for those that only fill up a hexagonal board's grid
    width: float
    height: float
    planes: tuple[tuple[float, float], ...]  # the top and bottom of each; none if the cells are hexagons

    @property
    def hexagonal(self) -> bool:
        return not self.planes


@lru_cache(maxsize=16)
def layout_of(shape: tuple[int, int], topology: Topology | None) -> Layout:
    if topology and (centres := _hexagon_centres(topology)):
        left, top = (min(places) for places in zip(*centres.values(), strict=True))
        moved = {cell: (x - left, y - top + _HEXAGON_RADIUS - 0.5) for cell, (x, y) in centres.items()}
        right, bottom = (max(places) for places in zip(*moved.values(), strict=True))
        return Layout(moved, right + 1, bottom + _HEXAGON_RADIUS + 0.5, ())
    rows, cols = topology.size if topology else shape
    centres = {(row, col): (col, row + row // rows * _PLANE_GAP) for row, col in product(range(shape[0]), range(cols))}
    tops = [centres[first, 0][1] - 0.5 for first in range(0, shape[0], rows)]
    return Layout(centres, cols, tops[-1] + rows + 0.5, tuple((top, top + rows) for top in tops))


def _hexagon_centres(topology: Topology) -> dict[Cell, Point] | None:
    """A board is hexagonal if it has diagonal lanes, and shifting its rows makes all steps equally long."""
    steps = [step for lanes in topology.lanes.values() for lane in lanes for step in pairwise(lane)]
    if topology.planes > 1 or all(first[0] == second[0] or first[1] == second[1] for first, second in steps):
        return None
    for shift in _SHIFTS:
        centres = {
            (row, col): (col + shift(row), row * _HEXAGON_ROW) for row, col in product(*map(range, topology.shape))
        }
        if all(isclose(dist(centres[first], centres[second]), 1) for first, second in steps):
            lines = {(row, col): (row, x + row / 2, x - row / 2) for (row, col), (x, _) in centres.items()}
            ends = [(min(used), max(used)) for used in zip(*map(lines.__getitem__, topology.cells), strict=True)]
            return {
                cell: centre
                for cell, centre in centres.items()
                if all(low <= line <= high for line, (low, high) in zip(lines[cell], ends, strict=True))
            }
    return None


def hexagon(x: float, y: float, width: float) -> list[Point]:
    """The corners of one that stands on a corner."""
    radius = width * _HEXAGON_RADIUS
    return [(x + radius * sin(turn * pi / 3), y + radius * cos(turn * pi / 3)) for turn in range(6)]
