"""A DAG drawn in columns, one for each tile sum. Edges that skip a column pass between its nodes."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from toolkit.draw.figures import Inches
from toolkit.plots.style import PALE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Point = tuple[float, float]
_SWEEPS = 8
_INCHES_PER_UNIT = 0.42


class Arrow(NamedTuple):
    tail: Hashable
    head: Hashable
    style: dict[str, Any]


class Spacing(NamedTuple):
    """In data units."""

    across: float  # from column to column
    down: float  # from node to node
    half_width: float  # of a node
    above: float  # how far a node reaches from its centre
    below: float


class Layered:
    def __init__(self, sums: Mapping[Any, int], arrows: Sequence[Arrow], spacing: Spacing) -> None:
        self.arrows, self.spacing = arrows, spacing
        self.columns: dict[int, list[Any]] = {total: [] for total in sorted(set(sums.values()))}
        for node, total in sums.items():
            self.columns[total].append(node)
        self.places: dict[Any, Point] = {}
        self._untangle()
        self._reach = max(map(len, self.columns.values())) * spacing.down / 2 + 0.3

    def _untangle(self) -> None:
        """Sort each column by the mean height of its nodes' neighbours, sweeping to and fro."""
        neighbours: dict[Any, list[Any]] = defaultdict(list)
        for tail, head, _ in self.arrows:
            neighbours[tail].append(head)
            neighbours[head].append(tail)
        numbered = list(enumerate(self.columns.values()))
        for number, column in numbered:
            self._place(number, column)
        for number, column in (numbered + numbered[::-1]) * _SWEEPS:
            column.sort(key=lambda node: fmean(self.places[other][1] for other in neighbours[node] or [node]))
            self._place(number, column)

    def _place(self, number: int, column: list[Any]) -> None:
        for row, node in enumerate(column):
            self.places[node] = number * self.spacing.across, (row - (len(column) - 1) / 2) * self.spacing.down

    @property
    def inches(self) -> Inches:
        width = len(self.columns) * self.spacing.across * _INCHES_PER_UNIT
        return max(width + 0.3, 7.5), 2 * self._reach * _INCHES_PER_UNIT + 1.1

    def draw(self, ax: "Axes") -> None:
        """The columns and the arrows; the caller draws the nodes, at `places`."""
        across, half = self.spacing.across, self.spacing.half_width
        xs = [number * across for number in range(len(self.columns))]
        for x in xs:
            ax.axvspan(x - half - 0.12, x + half + 0.12, color=PALE, lw=0, zorder=0)
        for arrow, points in zip(self.arrows, self._routes(), strict=True):
            _draw_arrow(points, arrow.style, ax)
        ax.set(xlim=(-half - 0.3, xs[-1] + across - half), ylim=(-self._reach, self._reach), aspect="equal", yticks=[])
        ax.set_xticks(xs, map(str, self.columns), size=9)
        ax.set_xlabel("tile sum", size=9)
        ax.xaxis.set_label_position("top")
        ax.tick_params(length=0, labeltop=True, labelbottom=False)
        ax.spines[:].set_visible(False)

    def _routes(self) -> list[list[Point]]:
        """For each arrow, the points where it leaves and enters each column."""
        across, down, half, above, below = self.spacing
        columns, routes = list(self.columns.values()), []
        gaps: dict[tuple[int, float], list[tuple[float, int]]] = defaultdict(list)
        for number, (tail, head, _) in enumerate(self.arrows):
            (x, y), (last_x, last_y) = self.places[tail], self.places[head]
            first, last = round(x / across), round(last_x / across)
            routes.append([(x + half, y), (last_x - half, last_y + 0.25 * above * _sign(y - last_y))])
            for skipped in range(first + 1, last):
                wanted, nodes = y + (last_y - y) * (skipped - first) / (last - first), len(columns[skipped])
                middles = [(gap - nodes / 2) * down + (above - below) / 2 for gap in range(nodes + 1)]
                gaps[skipped, _nearest(middles, wanted)].append((wanted, number))
        room = 0.8 * (down - above - below)
        for (skipped, middle), passing in gaps.items():
            for lane, (_, number) in enumerate(sorted(passing)):
                y = middle + room * ((lane + 0.5) / len(passing) - 0.5)
                routes[number] += [(skipped * across - half, y), (skipped * across + half, y)]
        return [sorted(route) for route in routes]


def _sign(number: float) -> int:
    return (number > 0) - (number < 0)


def _nearest(options: Iterable[float], wanted: float) -> float:
    return min(options, key=lambda option: abs(option - wanted))


def _draw_arrow(points: list[Point], style: dict[str, Any], ax: "Axes") -> None:
    from matplotlib.patches import PathPatch, Polygon
    from matplotlib.path import Path

    tip_x, tip_y = points[-1]
    base, vertices = tip_x - 0.15, [points[0]]
    for (x, y), (next_x, next_y) in pairwise([*points[:-1], (base, tip_y)]):
        vertices += [((x + next_x) / 2, y), ((x + next_x) / 2, next_y), (next_x, next_y)]
    codes = [Path.MOVETO] + [Path.CURVE4] * (len(vertices) - 1)
    head = [(tip_x, tip_y), (base, tip_y + 0.06), (base, tip_y - 0.06)]
    # As artists, not patches: the limits are set by hand, and measuring each curve is slow.
    for part in PathPatch(Path(vertices, codes), fill=False, **style), Polygon(head, color=style["color"], lw=0):
        ax.add_artist(part).set_in_layout(False)
