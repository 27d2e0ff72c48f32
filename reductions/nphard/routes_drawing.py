"""The routes construction: a board with its sites and a route, the route graph, and each gadget as it fires."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from reductions.nphard.api import build
from reductions.nphard.results import (
    SLIDE_NAMES,
    Reduction,
    RoutesReduction,
    Slides,
    checked_construction,
    slide_letters,
)
from reductions.nphard.routes import CHECK, GOAL, START, Edge, Ranks, Site, Vertex, followed_route
from toolkit._results import alternatives
from toolkit.draw import draw_ranks
from toolkit.draw.figures import MAX_TILES, Inches, axes_or_new, board_size
from toolkit.errors import CheckFailed, InputError
from toolkit.formats import Cnf
from toolkit.games import Rules
from toolkit.games.board import Cell

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours. Shapes repeat what they say.
BLUE, GREEN, ORANGE, RED, GREY = "#0072b2", "#009e73", "#e69f00", "#d55e00", "#777777"
_SITE_MARKS = {
    "start": ("s", GREEN),
    "site": ("o", GREY),
    "open door": ("D", ORANGE),
    "shut door": ("X", RED),
    "goal": ("*", "black"),
}
_MAX_NAMED_ROWS = 40
_MAX_ARROWS = 120
_MAX_NAMED_VERTICES = 160


def literal_name(literal: int) -> str:
    return f"x{literal}" if literal > 0 else f"\u00acx{-literal}"


def row_name(reduction: RoutesReduction, vertex: Vertex) -> str:
    role, number = vertex
    if vertex == CHECK:
        return role
    if role in ("choose", "rejoin"):
        return f"{role} x{number}"
    return f"{role} {number} ({literal_name(reduction.graph.nodes[vertex]['literal'])})"


def centre(reduction: RoutesReduction, cell: Cell) -> tuple[float, float]:
    """The x and y of a layout's cell, which may be a block of the board."""
    (row, col), half = reduction.frame.corner(cell), (reduction.frame.scale - 1) / 2
    return col + half, row + half


def fade_background(reduction: RoutesReduction, ranks: Ranks, ax: "Axes") -> None:
    """Let the tiles of the sites stand out. `ranks` is what the axes show: the board, or a part of it."""
    limits, (rows, cols) = {"xlim": ax.get_xlim(), "ylim": ax.get_ylim()}, ranks.shape
    # The corner holds every tile of the background and of the ring, and no site.
    faded = np.isin(ranks, reduction.ranks[:3, :3]) if ranks.size <= MAX_TILES else np.ones((1, 1))
    veil = np.ones((*faded.shape, 4))
    veil[..., 3] = 0.72 * faded
    ax.imshow(veil, extent=(-0.5, cols - 0.5, rows - 0.5, -0.5), interpolation="nearest", zorder=2)
    ax.set(**limits)


def board_title(reduction: Reduction) -> str:
    spawns = " without spawns" * (reduction.spawns == "none")
    return f"{reduction.rules}{spawns} on {reduction.shape[0]}x{reduction.shape[1]}: make {reduction.target}"


def board_inches(reduction: Reduction) -> Inches:
    width, height = board_size(reduction.shape, widest=13)
    return width + 1.2, height + 0.8


def draw_sites(reduction: RoutesReduction, slides: Slides | None, ax: "Axes | None") -> "Axes":
    """Draw the board as it starts, with its sites. `slides` adds the route that they take, and the doors it shuts."""
    ax = axes_or_new(ax, board_inches(reduction))
    draw_ranks(reduction.ranks, reduction.rules.tiles, ax)
    fade_background(reduction, reduction.ranks, ax)
    route = _route(reduction, slides)
    _draw_lines(reduction, ax)
    _mark_sites(reduction, route, ax)
    if route:
        _draw_route(reduction, route, ax)
    rows = reduction.layout.rows
    if len(rows) <= _MAX_NAMED_ROWS:
        crowded = len(rows) > 12 or reduction.spawns == "none"
        named = [vertex for vertex in rows if not (crowded and vertex[0] == "shut")]  # a door lies one row below
        heights = [centre(reduction, (rows[vertex], 0))[1] for vertex in named]
        ax.set_yticks(heights, [row_name(reduction, vertex) for vertex in named], fontsize=7 if crowded else 9)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=6, frameon=False)
    ax.set_title(board_title(reduction))
    return ax


def _route(reduction: RoutesReduction, slides: Slides | None) -> list[Edge]:
    return [] if slides is None else followed_route(reduction.graph, reduction.layout, slide_letters(slides))


def _draw_lines(reduction: RoutesReduction, ax: "Axes") -> None:
    """Each row and column that can fire, from its first site to its last."""
    from matplotlib.collections import LineCollection

    lines: dict[tuple[int, int], list[Cell]] = defaultdict(list)
    for site in reduction.layout.sites:
        for line in enumerate(site.landing):
            lines[line].append(site.landing)
    spans = [(centre(reduction, min(cells)), centre(reduction, max(cells))) for cells in lines.values()]
    width = float(np.clip(120 / len(spans), 0.15, 0.6))
    ax.add_collection(LineCollection(spans, colors=GREY, linewidths=width, zorder=2.5), autolim=False)


def _mark_sites(reduction: RoutesReduction, route: list[Edge], ax: "Axes") -> None:
    fired = {tail for tail, _, _ in route}

    def mark(site: Site) -> str:
        if site.kind == "door":
            return "shut door" if reduction.graph.nodes[site.edge[1]]["shut_by"] in fired else "open door"
        return site.kind if site.kind in _SITE_MARKS else "site"

    size = float(np.clip(9000 / reduction.layout.shape[1], 2, 70))
    for name, (shape, colour) in _SITE_MARKS.items():
        if places := [centre(reduction, site.landing) for site in reduction.layout.sites if mark(site) == name]:
            area = {"site": size / 2, "start": max(size, 30), "goal": max(3 * size, 120)}.get(name, 1.5 * size)
            xs, ys = zip(*places, strict=True)
            ax.scatter(xs, ys, s=area, marker=shape, color=colour, lw=0, label=name, zorder=4, clip_on=False)


def _draw_route(reduction: RoutesReduction, route: list[Edge], ax: "Axes") -> None:
    rows, columns = reduction.layout.rows, reduction.layout.columns
    corners = [centre(reduction, (rows[end], columns[edge])) for edge in route for end in edge[:2] if end in rows]
    label = "winning route" if route[-1][1] == GOAL else "route, not finished"
    few = len(corners) <= _MAX_ARROWS
    ax.plot(*zip(*corners, strict=True), color=BLUE, lw=1.6 if few else 0.4, label=label, zorder=3)
    for (x, y), (next_x, next_y) in pairwise(corners if few else []):
        head = ("<", ">")[next_x > x] if y == next_y else ("^", "v")[next_y > y]
        ax.plot((x + next_x) / 2, (y + next_y) / 2, marker=head, color=BLUE, markersize=5, zorder=3)


def _with_graph(reduction: Reduction) -> RoutesReduction:
    return checked_construction(reduction, RoutesReduction, "the route graph")


def graph_inches(reduction: Reduction) -> Inches:
    widest = max(x for x, _ in _positions(_with_graph(reduction)).values())
    return min(max(0.75 * widest + 1.5, 6), 30), 5.5


def draw_routes(reduction: Reduction, slides: Slides | None = None, ax: "Axes | None" = None) -> "Axes":
    """Draw the route graph: the variables from left to right, and below them the clauses from right to left.

    Parameters
    ----------
    reduction
        From `build`.
    slides
        Add the way that these take.
    ax
        Where to draw. Default: a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    Examples
    --------
    >>> from reductions.nphard import build, draw_routes
    >>> ax = draw_routes(build([[1, -2], [2]]))
    """
    import networkx as nx

    reduction = _with_graph(reduction)
    ax = axes_or_new(ax, graph_inches(reduction))
    graph, places, route = reduction.graph, _positions(reduction), set(_route(reduction, slides))
    named, fired = len(graph) <= _MAX_NAMED_VERTICES, {tail for tail, _, _ in route}
    size = 900 if named else 12
    colours = dict.fromkeys(graph, "#eeeeee")
    for door in graph:
        if shutter := graph.nodes[door].get("shut_by"):
            colours[door] = "#f0a070" if shutter in fired else "#ffe9b0"
    nx.draw_networkx_nodes(graph, places, ax=ax, node_size=size, node_color=[*colours.values()], edgecolors=GREY)
    for edge in graph.edges(keys=True):
        tail, head, key = edge
        bend = {"true": -0.6, "false": 0.6}.get(key, 0) if head[0] == "rejoin" else 0
        gap = size**0.5 / 2
        arrow = {"arrowstyle": "-|>" if named else "-", "shrinkA": gap, "shrinkB": gap}
        style = {"color": BLUE, "lw": 2.2} if edge in route else {"color": GREY, "lw": 0.8}
        ax.annotate(
            "", places[head], places[tail], arrowprops={**arrow, **style, "connectionstyle": f"arc3,rad={bend}"}
        )
    if named:
        names = {vertex: _vertex_name(reduction, vertex, fired) for vertex in graph}
        nx.draw_networkx_labels(graph, places, names, ax=ax, font_size=6.5)
    ax.set_title('true goes above and false below; passing "shut t" shuts door t', fontsize=9)
    ax.set_axis_off()
    return ax


def _vertex_name(reduction: RoutesReduction, vertex: Vertex, fired: set[Vertex]) -> str:
    role, data = vertex[0], reduction.graph.nodes[vertex]
    if vertex in (START, CHECK, GOAL):
        return role
    if role == "door":
        return f"door {vertex[1]}\n{literal_name(data['literal'])}" + " \u00d7" * (data["shut_by"] in fired)
    return f"{role}\n{'x' * (role in ('choose', 'rejoin'))}{vertex[1]}"


def _positions(reduction: RoutesReduction) -> dict[Vertex, tuple[float, float]]:
    graph, x = reduction.graph, 0
    places: dict[Vertex, tuple[float, float]] = {START: (0, 0)}
    for variable in range(1, graph.graph["variables"] + 1):
        first = x = x + 1
        places["choose", variable] = first, 0
        for _, vertex, key in graph.out_edges(("choose", variable), keys=True):
            here = first
            while vertex[0] == "shut":
                here += 1
                places[vertex], vertex = (here, 1 if key == "true" else -1), next(graph.successors(vertex))
            x = max(x, here, first + 1)
        x += 1
        places["rejoin", variable] = x, 0
    occurrences = graph.graph["occurrences"]
    clauses = graph.nodes["try", occurrences]["clause"] if occurrences else 0
    steps = occurrences + clauses / 2 + 0.5
    width = max(x + 1, steps)
    places = {vertex: (across * width / (x + 1), up) for vertex, (across, up) in places.items()}
    places[CHECK], places[GOAL] = (width, -1.2), (0, -4.4)
    for occurrence in range(1, occurrences + 1):
        across = width * (1 - (occurrence + (graph.nodes["try", occurrence]["clause"] - 1) / 2) / steps)
        for depth, role in enumerate(("try", "door", "join")):
            places[role, occurrence] = across, -2.4 - depth
    return places


class Scene(NamedTuple):
    formula: Cnf
    first: Cell  # the window's top left, in the layout
    beyond: Cell
    firings: dict[str, str]  # the slides from the start, of which the last is shown, and what it does


_ONE_LITERAL, _NO_CLAUSE = Cnf(1, ((1,),)), Cnf(1, ())
_SCENES = {
    "site": Scene(
        _ONE_LITERAL,
        (2, 7),
        (11, 19),
        {"R": "the row carries a runner to its anchor", "RU": "the column does the same for the next row"},
    ),
    "choice": Scene(_ONE_LITERAL, (1, 7), (6, 26), {"R": "x1 is true", "L": "x1 is false"}),
    "join": Scene(
        _NO_CLAUSE, (6, 2), (11, 25), {"RUR": "from the left entrance to the exit", "LUR": "from the right one, too"}
    ),
    "door": Scene(
        _ONE_LITERAL,
        (17, 19),
        (26, 37),
        {
            "RURULURD": "the door is open, and its runner lands",
            "LUL": "the row above shuts the door",
            "LULDRULURD": "the door is shut, so no pair forms",
        },
    ),
    "goal": Scene(
        _ONE_LITERAL, (26, 44), (31, 68), {"RURULURDLUL": "the two halves meet", "RURULURDLULU": "the target is made"}
    ),
}
GADGETS = tuple(_SCENES)


def draw_gadget(
    name: str, game: str | Rules = "2048", *, spawns: str = "any", axes: "Sequence[Axes] | None" = None
) -> "list[Axes]":
    """Draw a part of the `routes` construction before and after it fires, with a frame around the tiles that can merge.

    Parameters
    ----------
    name
        `site`, `choice`, `join`, `door` or `goal`.
    game, spawns
        As in `build`.
    axes
        Two for each way to fire: six for the door, and four for the others. Default: a new figure.

    Returns
    -------
    list of matplotlib.axes.Axes
        Those drawn on.

    Examples
    --------
    >>> from reductions.nphard import draw_gadget
    >>> len(draw_gadget("choice"))
    4
    """
    if name not in _SCENES:
        raise InputError(f"unknown gadget {name!r}: choose {alternatives(GADGETS)}")
    scene = _SCENES[name]
    reduction = build(scene.formula, game, spawns=spawns)
    if axes is None:
        from matplotlib import pyplot

        rows, size = gadget_grid(name, reduction.spawns)
        axes = pyplot.subplots(rows, 2, figsize=size, layout="constrained")[1]
    panels: list[Axes] = list(np.ravel(np.array(axes, dtype=object)))
    if len(panels) != 2 * len(scene.firings):
        raise InputError(f"the {name} takes {2 * len(scene.firings)} axes, not {len(panels)}")
    for (slides, effect), before, after in zip(scene.firings.items(), panels[::2], panels[1::2], strict=True):
        history = f"after {' '.join(slides[:-1])}" if slides[:-1] else "at the start"
        _draw_window(reduction, scene, slides[:-1], before).set_title(f"{name}, {history}", fontsize=10)
        _draw_window(reduction, scene, slides, after).set_title(f"{SLIDE_NAMES[slides[-1]]}: {effect}", fontsize=10)
        after.set_yticks([])
    return panels


def gadget_grid(name: str, spawns: str) -> tuple[int, Inches]:
    """How many rows of two axes a gadget takes, and the size of a figure that suits them."""
    scene = _SCENES[name]
    rows, cols = np.subtract(scene.beyond, scene.first)
    cell = 0.36 if spawns == "none" else 0.27
    return len(scene.firings), (2 * cols * cell + 1.3, len(scene.firings) * (rows * cell + 0.4))


def _window(reduction: RoutesReduction, scene: Scene, slides: str) -> Ranks:
    """The scene after these slides. Spawns stay on the border, outside it."""
    board = reduction.board
    for direction in slides:
        if not (after := reduction.rules.slide(board, direction)):
            raise CheckFailed(f"the slides {slides} of a gadget are illegal")
        board = after.board if reduction.spawns == "none" else after.board.with_ranks({after.entries[0]: 1})
    (top, left), (bottom, right) = map(reduction.frame.corner, (scene.first, scene.beyond))
    return np.array(board.ranks, np.uint8)[top:bottom, left:right]


def _draw_window(reduction: RoutesReduction, scene: Scene, slides: str, ax: "Axes") -> "Axes":
    from matplotlib.patches import Rectangle

    ranks, tiles = _window(reduction, scene, slides), reduction.rules.tiles
    draw_ranks(ranks, tiles, ax, labels="values")
    fade_background(reduction, ranks, ax)
    for (row, col), rank in np.ndenumerate(ranks):
        for down, across in (0, 1), (1, 0):
            neighbour = ranks[row + down : row + down + 1, col + across : col + across + 1]
            if neighbour.size and tiles.merge(int(rank), neighbour.item()):
                frame = Rectangle((col - 0.5, row - 0.5), 1 + across, 1 + down, fill=False, ec=BLUE, lw=2, zorder=3)
                ax.add_patch(frame)
    top = reduction.frame.corner(scene.first)[0]
    shown = {vertex: row for vertex, row in reduction.layout.rows.items() if scene.first[0] <= row < scene.beyond[0]}
    heights = [centre(reduction, (row, 0))[1] - top for row in shown.values()]
    ax.set_yticks(heights, [row_name(reduction, vertex) for vertex in shown], fontsize=9)
    return ax
