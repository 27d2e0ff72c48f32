"""A constraint graph as a picture: thick blue and thin red edges, with an arrowhead on each."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from reductions.ncl.graph import BLUE, RED, ConstraintGraph, Edge, Vertex
from toolkit.draw.figures import Inches, axes_or_new
from toolkit.errors import InputError, TooLarge

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Point = tuple[float, float]

MAX_DRAWN_EDGES = 500
_INKS = {RED: "#d55e00", BLUE: "#0072b2"}
_WIDTHS = {RED: 1.4, BLUE: 3.4}
_HALO = "#f0e442"
_RADIUS = 0.13  # of a vertex, where an edge has a length of about 1


def graph_size(graph: ConstraintGraph) -> Inches:
    """The width and height of a figure that suits the graph."""
    if len(graph.edges) > MAX_DRAWN_EDGES:
        raise TooLarge(f"the graph has {len(graph.edges):,} edges, and a picture takes {MAX_DRAWN_EDGES:,} at most")
    height = 1.5 + 1.1 * len(graph.edges) ** 0.5
    return 1.5 * height, height


def draw_graph(
    graph: ConstraintGraph,
    ax: "Axes | None" = None,
    *,
    marked: Iterable[int] = (),
    positions: Mapping[Vertex, Point] | None = None,
) -> "Axes":
    """Draw a constraint graph. Free vertices are squares, and each half of an edge shows its weight at that end.

    Parameters
    ----------
    graph
        The puzzle, as its edges point now.
    ax
        Where to draw. Default: a new figure.
    marked
        The edges that get a yellow band.
    positions
        An (x, y) for each vertex, with neighbours about 1 apart. By default all orientations of one graph get the same
        layout.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    Examples
    --------
    >>> from reductions.ncl import ConstraintGraph, Edge, draw_graph
    >>> ax = draw_graph(ConstraintGraph([Edge("a", "or"), Edge("b", "or")], free=["a", "b"]), marked=[0])
    """
    size, marks = graph_size(graph), set(map(graph.edge_number, marked))
    points = layout(graph) if positions is None else positions
    if missing := [vertex for vertex in graph.incident if vertex not in points]:
        raise InputError(f"vertex {missing[0]!r} has no position")
    ax = axes_or_new(ax, size)
    twins: Counter[frozenset[Vertex]] = Counter()
    for number, edge in enumerate(graph.edges):
        pair = frozenset((edge.tail, edge.head))
        _draw_edge(edge, complex(*points[edge.tail]), complex(*points[edge.head]), twins[pair], number in marks, ax)
        twins[pair] += 1
    starved = graph.starved()
    for vertex in graph.incident:
        _draw_vertex(vertex, points[vertex], vertex in graph.free, vertex in starved, ax)
    ax.set_aspect("equal")
    ax.margins(0.06)
    ax.set_axis_off()
    return ax


def layout(graph: ConstraintGraph) -> dict[Vertex, Point]:
    """Points whose distances are close to those in the graph, by Kamada and Kawai's method."""
    import networkx as nx
    import numpy as np

    if not graph.edges:
        return {}
    # Neither order depends on which way the edges point.
    vertices = sorted(graph.incident, key=lambda vertex: (graph.incident[vertex], repr(vertex)))
    steps = nx.floyd_warshall_numpy(graph.to_networkx().to_undirected(), vertices, weight=None)
    steps[np.isinf(steps)] = steps[np.isfinite(steps)].max() + 1  # parts that no edge joins stay close
    distances = {number: dict(enumerate(row)) for number, row in enumerate(steps)}
    found = nx.kamada_kawai_layout(nx.empty_graph(len(vertices)), dist=distances)
    points = np.array([complex(*found[number]) for number in range(len(vertices))])
    points /= abs(points[:, None] - points)[steps == 1].mean()
    points *= np.exp(-0.5j * np.angle((points**2).sum()))  # the long axis lies flat
    return {vertex: (point.real, point.imag) for vertex, point in zip(vertices, points.tolist(), strict=True)}


def _draw_edge(edge: Edge, tail: complex, head: complex, earlier_twins: int, marked: bool, ax: "Axes") -> None:
    def line(*points: complex, colour: str, width: float, layer: int) -> None:
        ax.plot([z.real for z in points], [z.imag for z in points], c=colour, lw=width, zorder=layer)

    # Parallel edges bend to alternate sides, whichever way they point.
    along = (head - tail) * (1 if (tail.real, tail.imag) < (head.real, head.imag) else -1)
    middle = (tail + head) / 2 + 0.2j * along * (-1) ** earlier_twins * ((earlier_twins + 1) // 2)
    heading = (head - middle) / (abs(head - middle) or 1)
    tip = head - _RADIUS * heading
    base = tip - 0.17 * heading
    if marked:
        line(tail, middle, head, colour=_HALO, width=12, layer=1)
    line(tail, middle, colour=_INKS[edge.weight_at_tail], width=_WIDTHS[edge.weight_at_tail], layer=2)
    line(middle, base, colour=_INKS[edge.weight], width=_WIDTHS[edge.weight], layer=2)
    barb = 1j * heading * (0.04 + 0.025 * edge.weight)
    corners = tip, base + barb, base - barb
    ax.fill([z.real for z in corners], [z.imag for z in corners], c=_INKS[edge.weight], lw=0, zorder=3)
    if edge.name:
        spot, box = middle - 0.06 * heading, {"fc": "white", "ec": "none", "boxstyle": "round,pad=0.1", "alpha": 0.9}
        style = {"size": 8, "style": "italic", "ha": "center", "va": "center"}
        ax.text(spot.real, spot.imag, edge.name, style, bbox=box, zorder=4, parse_math=False)


def _draw_vertex(vertex: Vertex, point: Point, free: bool, starved: bool, ax: "Axes") -> None:
    from matplotlib.patches import Circle, Rectangle

    x, y = point
    if free:
        ax.add_patch(Rectangle((x - 0.07, y - 0.07), 0.14, 0.14, fc="#bbbbbb", ec="#555555", zorder=5))
        return
    ax.add_patch(Circle(point, _RADIUS, fc="black" if starved else "white", ec="black", zorder=5))
    ink, style = "white" if starved else "black", {"size": 7, "ha": "center", "va": "center"}
    ax.text(x, y, _label(vertex), style, c=ink, zorder=6, parse_math=False)


def _label(vertex: Vertex) -> str:
    """A vertex such as ("AND", 7) shows its first part."""
    return str(vertex[0] if isinstance(vertex, tuple) and vertex else vertex)
