"""A tiny game as a graph of boards: every move, or the best ones with their values.

A graph is drawn in columns, one for each tile sum. Edges that skip a column pass between its nodes.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from toolkit._arguments import goal_objective, goal_tile
from toolkit._engine.problem import problem_title
from toolkit.draw import draw_board
from toolkit.draw.figures import Inches
from toolkit.draw.layout import Point, layout_of
from toolkit.draw.palette import are_cards
from toolkit.errors import InputError, TooLarge
from toolkit.games import Board, Rules, State, get_rules
from toolkit.games.shapes import AnyShape
from toolkit.plots.common import (
    BLUE,
    GREEN,
    GREY,
    INK,
    PALE,
    RED,
    as_shape,
    canvas,
    key,
    legend_below,
    only_with_shape,
    shape_text,
)
from toolkit.solve import Solution, solve
from toolkit.states import state_graph

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from networkx import DiGraph

MAX_DRAWN_STATES = 300
_ARROWS = dict(zip("LRUD", "\u2190\u2192\u2191\u2193", strict=True))
_WON, _OVER = {"marker": "*", "color": GREEN, "ms": 10, "mew": 0}, {"marker": "X", "color": RED, "ms": 7, "mew": 0}
_OPENING = {"color": BLUE, "marker": "s", "mfc": "none", "ms": 9, "mew": 1.5, "ls": ""}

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
            routes.append([(x + half, y), (last_x - half, last_y + 0.25 * above * ((y > last_y) - (y < last_y)))])
            for skipped in range(first + 1, last):
                wanted, nodes = y + (last_y - y) * (skipped - first) / (last - first), len(columns[skipped])
                middles = [(gap - nodes / 2) * down + (above - below) / 2 for gap in range(nodes + 1)]
                gaps[skipped, min(middles, key=lambda y: abs(y - wanted))].append((wanted, number))
        room = 0.8 * (down - above - below)
        for (skipped, middle), passing in gaps.items():
            for lane, (_, number) in enumerate(sorted(passing)):
                y = middle + room * ((lane + 0.5) / len(passing) - 0.5)
                routes[number] += [(skipped * across - half, y), (skipped * across + half, y)]
        return [sorted(route) for route in routes]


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


def plot_state_graph(
    graph: "DiGraph[Any] | AnyShape" = (2, 2),
    game: str | Rules | None = None,
    *,
    tile: int | None = None,
    max_sum: int | None = None,
    live: bool = False,
    ax: "Axes | None" = None,
    target: int | None = None,
) -> "Axes":
    """The states of a game, up to 300, and the moves between them.

    Parameters
    ----------
    graph
        A `state_graph`, or a shape.
    game, tile, max_sum
        With a shape, as in `count_states`.
    live
        Leave out the dead boards.
    ax
        Where to draw. Default: a new figure.
    target
        An older name of `tile`.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    References
    ----------
    J. Lees-Miller, The Mathematics of 2048: Counting States by Exhaustive Enumeration, jdlm.info, 2017.

    Examples
    --------
    >>> from toolkit.plots import plot_state_graph
    >>> ax = plot_state_graph("2x2", tile=8)
    """
    import networkx

    tile = goal_tile(tile, target=target)
    if isinstance(graph, networkx.DiGraph):
        only_with_shape(graph, game=game, tile=tile, max_sum=max_sum)
        if not all({"sum", "dead", "opening"} <= data.keys() for data in graph.nodes.values()):
            raise InputError("expected a graph from state_graph, whose nodes have sum, dead and opening")
        name = graph.graph.get("game", "The game")
    else:
        shape, rules = as_shape(graph, "a state_graph"), get_rules(game or "2048")
        graph = state_graph(*shape, rules, tile=tile, max_sum=max_sum)
        name = problem_title(rules, shape, tile, max_sum)
    nodes = [node for node, data in graph.nodes.items() if not (live and data["dead"])]
    _check_size(nodes, "a lower tile or max_sum gives fewer")
    shown = set(nodes)
    arrows = [Arrow(*edge, {"color": GREY, "lw": 0.6}) for edge in graph.edges(nodes) if edge[1] in shown]
    layout = _layout(graph, nodes, arrows, caption_lines=0)
    ax = canvas(ax, layout.inches, f"{name}: {len(nodes)} {'live ' * live}states, up to symmetry")
    _draw_boards(graph, layout, ax)
    handles = [key("opening", **_OPENING), key("a move", color=GREY, lw=0.6)]
    for node in nodes:
        _caption(layout, node, [], ax)
    if dead := [node for node in nodes if graph.nodes[node]["dead"]]:
        _mark(layout, dead, _OVER, 0, ax)
        handles.append(key("dead", ls="", **_OVER))
    legend_below(ax, handles, columns=3)
    return ax


def plot_decision_process(
    solution: Solution | AnyShape = (2, 2),
    objective: str | None = None,
    *,
    tile: int | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """The states that optimal play meets, up to 300, each with its value and its best slides.

    Where slides tie, the edges follow the first.

    Parameters
    ----------
    solution
        A `Solution`, or a shape to solve.
    objective
        One of `solve`'s. Default: the score, or the solution's first.
    tile
        The same as the objective `win:TILE`.
    ax
        Where to draw. Default: a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    References
    ----------
    J. Lees-Miller, The Mathematics of 2048: Optimal Play with Markov Decision Processes, jdlm.info, 2018.

    Examples
    --------
    >>> from toolkit.plots import plot_decision_process
    >>> ax = plot_decision_process("2x2", tile=8)
    """
    objective = goal_objective(objective, tile)
    if not isinstance(solution, Solution):
        solution = solve(*as_shape(solution, "a Solution"), objective=objective or "score")
    graph = solution.graph(objective)
    aim = graph.graph["objective"]
    nodes, arrows, wins, ends = _optimal_play(graph)
    _check_size(nodes, "a lower win:TILE, or solving from a later board, gives fewer")
    layout = _layout(graph, nodes, arrows, caption_lines=2)
    meaning = f"the chance of {aim.removeprefix('win:')}" if aim.startswith("win:") else f"the value for {aim}"
    title = f"Optimal play of {solution.rules} on {shape_text(solution.shape)}: {meaning}, and the best slides"
    ax = canvas(ax, layout.inches, title)
    _draw_boards(graph, layout, ax)
    for node in nodes:
        value, best = graph.nodes[node]["value"], graph.nodes[node]["best"]
        text = f"{float(value):.3f}" if aim.startswith("win:") else f"{float(value):,.1f}".removesuffix(".0")
        _caption(layout, node, [text, "\N{THIN SPACE}".join(_ARROWS.get(way, way) for way in best)], ax)
    handles = [key("start", **_OPENING), key("likely", color=INK, lw=1.4), key("unlikely", color=GREY, lw=0.5)]
    for marked, label, style, height in (wins, "may win now", _WON, 0.3), (ends, "may end now", _OVER, -0.3):
        if marked:
            _mark(layout, marked, style, height, ax)
            handles.append(key(label, ls="", **style))
    legend_below(ax, handles, columns=5)
    return ax


def _optimal_play(graph: "DiGraph[Any]") -> tuple[list[Any], list[Arrow], list[Any], list[Any]]:
    """The states that have a choice, the arrows between them, and those from which play can be won, or end unwon."""
    data, for_a_win = graph.nodes, graph.graph["objective"].startswith("win:")
    nodes = [node for node in graph if data[node]["opening"] and data[node]["best"]]
    seen, arrows = set(nodes), []
    wins: list[Any] = []
    ends: list[Any] = []
    for node in nodes:  # which grows
        for other, edge in graph[node].items():
            if not (odds := float(edge["slides"].get(data[node]["best"][0], 0))):
                continue
            if not data[other]["best"]:
                (wins if for_a_win and data[other]["value"] else ends).append(node)
                continue
            arrows.append(Arrow(node, other, {"color": INK if odds > 0.25 else GREY, "lw": 0.4 + 1.1 * odds}))
            if other not in seen:
                seen.add(other)
                nodes.append(other)
    return nodes, arrows, wins, ends


def _check_size(nodes: list[Any], advice: str) -> None:
    if not nodes:
        raise InputError("there is nothing to plot: no state is left to play from")
    if len(nodes) > MAX_DRAWN_STATES:
        raise TooLarge(f"this has {len(nodes):,} states, and a picture takes {MAX_DRAWN_STATES} at most; {advice}")


def _board(node: Board | State) -> Board:
    return node.board if isinstance(node, State) else node


def _layout(graph: "DiGraph[Any]", nodes: list[Any], arrows: list[Arrow], caption_lines: int) -> Layered:
    """A cell is half a unit wide."""
    board = _board(nodes[0])
    _, cols, rows, _ = layout_of(board.shape, board.topology)
    below = rows / 4 + 0.3 * (caption_lines + 2 * isinstance(nodes[0], State))
    spacing = Spacing(cols / 2 + 0.95, rows / 4 + below + 0.45, cols / 4, rows / 4, below)
    return Layered({node: graph.nodes[node]["sum"] for node in nodes}, arrows, spacing)


def _draw_boards(graph: "DiGraph[Any]", layout: Layered, ax: "Axes") -> None:
    from matplotlib.patches import Rectangle

    layout.draw(ax)
    half, above = layout.spacing.half_width, layout.spacing.above
    for node, (x, y) in layout.places.items():
        inset = ax.inset_axes((x - half, y - above, 2 * half, 2 * above), transform=ax.transData)
        draw_board(_board(node), inset, labels="values").set_in_layout(False)
        if graph.nodes[node]["opening"]:
            corner, sides = (x - half - 0.04, y - above - 0.04), (2 * half + 0.08, 2 * above + 0.08)
            ax.add_patch(Rectangle(corner, *sides, fill=False, ec=BLUE, lw=1.8, zorder=3))


def _caption(layout: Layered, node: Any, lines: list[str], ax: "Axes") -> None:
    """Below the board. A state of Threes! also shows its hint, and how many of each card its deck holds."""
    x, y = layout.places[node]
    if isinstance(node, State):
        hint = "/".join(node.board.tiles.label(rank) for rank, _ in node.hint)
        memory = "deck" if are_cards(node.board.tiles) else "stock"
        lines = [f"next {hint}", f"{memory} {','.join(map(str, node.stock.deck))}", *lines]
    if lines:
        ax.text(x, y - layout.spacing.above - 0.09, "\n".join(lines), size=7.5, ha="center", va="top", linespacing=1)


def _mark(layout: Layered, nodes: Iterable[Any], style: dict[str, Any], height: float, ax: "Axes") -> None:
    xs, ys = zip(*(layout.places[node] for node in nodes), strict=True)
    ax.plot([x + layout.spacing.half_width + 0.2 for x in xs], [y + height for y in ys], ls="", zorder=4, **style)
