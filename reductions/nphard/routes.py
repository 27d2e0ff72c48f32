"""The routes construction: from a formula to tiles, in three steps.

1. *Routes*: a graph whose routes from start to goal through open doors are the satisfying assignments. A route first
   gives each variable a value, and shuts the door of every occurrence that this makes false. It must then pass one
   open door of each clause.
2. *Layout*: each vertex gets a row, each edge a column, and each end of an edge a site. When a line fires, its shift
   carries a site's *runner* to the *landing* cell, beside the *anchor*. The two then merge along the crossing line,
   so that one fires next.
3. *Tiling*: one cell of the board for each cell of the layout if tiles spawn, and a 2x2 block if none do.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby, pairwise, product
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from toolkit.formats import Cnf
from toolkit.games.board import Cell
from toolkit.games.tiles import PowersOfTwo, ThreesTiles, Tiles

if TYPE_CHECKING:
    import networkx as nx

Vertex = tuple[str, int]  # a role, and the number of a variable or of an occurrence, both from 1
Edge = tuple[Vertex, Vertex, str]  # the key is "true", "false", "enter" or "next"
RouteGraph: TypeAlias = "nx.MultiDiGraph[Vertex]"

START, CHECK, GOAL = ("start", 0), ("check", 0), ("goal", 0)


def without_empty_clauses(formula: Cnf) -> Cnf:
    """An empty clause has no door to stop a route, so it becomes (x1)(not x1)."""
    if all(formula.clauses):
        return formula
    clauses = [part for clause in formula.clauses for part in ([clause] if clause else [(1,), (-1,)])]
    return Cnf(max(formula.variables, 1), tuple(clauses))


def route_graph(formula: Cnf) -> RouteGraph:
    """The graph of a formula without empty clauses. It is acyclic, and no vertex has three entrances."""
    import networkx as nx

    graph: RouteGraph = nx.MultiDiGraph()
    literals = [literal for clause in formula.clauses for literal in clause]
    graph.graph.update(variables=formula.variables, occurrences=len(literals))
    shutters: dict[int, list[Vertex]] = defaultdict(list)
    for occurrence, literal in enumerate(literals, 1):
        shutters[literal].append(("shut", occurrence))

    last = START
    for variable in range(1, formula.variables + 1):
        choose, rejoin = ("choose", variable), ("rejoin", variable)
        graph.add_edge(last, choose, "next")
        for value, falsified in ("true", -variable), ("false", variable):
            for tail, head in pairwise([choose, *shutters[falsified], rejoin]):
                graph.add_edge(tail, head, value if tail == choose else "next")
        last = rejoin
    graph.add_edge(last, CHECK, "next")

    last, occurrence = CHECK, 0
    for number, clause in enumerate(formula.clauses, 1):
        for place, literal in enumerate(clause):
            occurrence += 1
            shut, attempt, door, join = ((role, occurrence) for role in ("shut", "try", "door", "join"))
            graph.add_nodes_from([shut, attempt, door, join], literal=literal, clause=number)
            graph.nodes[door]["shut_by"] = shut
            graph.add_edge(last, attempt, "next")
            graph.add_edge(attempt, door, "enter")
            graph.add_edge(door, join, "next")
            if place:
                graph.add_edge(("join", occurrence - 1), join, "next")
            last = attempt
        last = ("join", occurrence)
    graph.add_edge(last, GOAL, "next")
    return graph


def walk(graph: RouteGraph, pick: Callable[[Vertex, list[Edge]], Edge | None]) -> list[Edge]:
    """Follow the edges that `pick` takes from each vertex's exits, until the goal or until it takes none."""
    route: list[Edge] = list(graph.out_edges(START, keys=True))
    while (here := route[-1][1]) != GOAL and (edge := pick(here, list(graph.out_edges(here, keys=True)))):
        route.append(edge)
    return route


def route_of(graph: RouteGraph, true_literals: set[int]) -> list[Edge]:
    """The route of an assignment. In each clause it takes the first open door."""

    def pick(here: Vertex, exits: list[Edge]) -> Edge | None:
        role, number = here
        key = "next"
        if role == "choose":
            key = "true" if number in true_literals else "false"
        elif role == "try" and graph.nodes[here]["literal"] in true_literals:
            key = "enter"
        return next((edge for edge in exits if edge[2] == key), None)

    return walk(graph, pick)


def choices(route: Iterable[Edge]) -> tuple[int, ...]:
    """The literals that a route makes true."""
    return tuple(number if key == "true" else -number for (role, number), _, key in route if role == "choose")


# A line fires once, so tiles move by one cell at most. These distances keep sites, and spawns, from ever touching.
ROW_PITCH, COLUMN_PITCH = 5, 6
TOP_MARGIN, LEFT_MARGIN = 3, 4

_ROWS_BELOW_SHUT = {"shut": 0, "door": 1, "try": ROW_PITCH, "join": 2 * ROW_PITCH}
_SLOT_OF_EXIT = {"shut": 3, "door": 4, "join": 5}  # among an occurrence's five columns; its entrances take 1 and 2


class Site(NamedTuple):
    kind: str  # start, tail, head, door or goal
    edge: Edge
    landing: Cell
    runner: Cell
    anchor: Cell


@dataclass(frozen=True, repr=False)
class Layout:
    shape: tuple[int, int]
    rows: dict[Vertex, int]
    columns: dict[Edge, int]
    sites: tuple[Site, ...]
    slides: dict[Edge, str]  # the two that lead from an edge's tail to its head

    def __repr__(self) -> str:
        return f"<Layout of {len(self.sites):,} sites on {self.shape[0]}x{self.shape[1]}>"


def layout_shape(variables: int, occurrences: int) -> tuple[int, int]:
    row_slots, column_slots = 2 * variables + 3 * occurrences + 1, 3 * variables + 5 * occurrences + 3
    return ROW_PITCH * row_slots + 2, COLUMN_PITCH * column_slots + 3


def lay_out(graph: RouteGraph) -> Layout:
    variables, occurrences = graph.graph["variables"], graph.graph["occurrences"]
    rows = {vertex: _row(vertex, variables) for vertex in graph if vertex not in (START, GOAL)}
    columns = {
        edge: LEFT_MARGIN + COLUMN_PITCH * _slot(edge, variables, occurrences) for edge in graph.edges(keys=True)
    }
    entrances = {vertex: sorted(columns[edge] for edge in graph.in_edges(vertex, keys=True)) for vertex in rows}
    sites, slides = [], {}
    for edge, column in columns.items():
        tail, head, _ = edge
        descends = START in edge or GOAL in edge or rows[head] > rows[tail]
        if tail != START:
            row, side = rows[tail], 1 if column > entrances[tail][-1] else -1
            kind = "goal" if head == GOAL else "tail"
            sites.append(Site(kind, edge, (row, column), (row, column + side), (row + 1, column)))
            slides[edge] = ("L" if side == 1 else "R") + ("U" if descends else "D")
        if head != GOAL:
            row, is_door = rows[head], head[0] == "door"
            kind = "start" if tail == START else "door" if is_door else "head"
            waiting_row = row if tail == START else row + 1 if descends else row - 1
            anchor = row, column + _anchor_side(is_door, column, entrances[head])
            sites.append(Site(kind, edge, (row, column), (waiting_row, column), anchor))
    return Layout(layout_shape(variables, occurrences), rows, columns, tuple(sites), slides)


def _anchor_side(is_door: bool, column: int, entrances: list[int]) -> int:
    """The side on which every shift but the intended one moves the anchor away from its runner."""
    return 1 if is_door or column < entrances[-1] else -1


def _row(vertex: Vertex, variables: int) -> int:
    role, number = vertex
    if role in _ROWS_BELOW_SHUT:
        return TOP_MARGIN + ROW_PITCH * (2 * variables + 3 * number - 2) + _ROWS_BELOW_SHUT[role]
    slot = 2 * variables if vertex == CHECK else 2 * number - (2 if role == "choose" else 1)
    return TOP_MARGIN + ROW_PITCH * slot


def _slot(edge: Edge, variables: int, occurrences: int) -> int:
    """Variables take three columns each, from right to left; then occurrences take five each, from left to right."""
    (tail_role, tail_number), (head_role, head_number), key = edge

    def of_variable(number: int) -> int:
        return 3 * (variables - number) + 2

    def of_occurrence(number: int, place: int) -> int:
        return 3 * variables + 5 * (number - 1) + place

    if tail_role == "choose":
        return of_variable(tail_number) + (-1 if key == "true" else 1)
    match head_role:
        case "check":
            return 0
        case "choose":
            return of_variable(head_number)
        case "door":
            return of_occurrence(head_number, 1)
        case "try":
            return of_occurrence(head_number, 2)
        case "goal":
            return of_occurrence(occurrences + 1, 2)
    return of_occurrence(tail_number, _SLOT_OF_EXIT[tail_role])


def followed_route(graph: RouteGraph, layout: Layout, slides: str) -> list[Edge]:
    """The edges that these slides take, up to the first wrong turn or shut door.

    Without spawns, the opposite slide takes a slide back. So of several along one axis, only the last counts.
    """
    decisive = "".join([*run][-1] for _, run in groupby(slides, "LR".__contains__))
    turns = (decisive[place : place + 2] for place in range(0, len(decisive), 2))
    fired: set[Vertex] = set()

    def pick(here: Vertex, exits: list[Edge]) -> Edge | None:
        fired.add(here)
        turn = next(turns, None)
        for edge in exits:
            takes_it = turn == layout.slides[edge] or (edge[1] == GOAL and turn == layout.slides[edge][0] + "D")
            if takes_it and graph.nodes[edge[1]].get("shut_by") not in fired:
                return edge
        return None

    return walk(graph, pick)


Ranks = NDArray[np.uint8]


class Palette(NamedTuple):
    """Tile values. A background repeats its 2x2 pattern."""

    background: tuple[tuple[int, int], tuple[int, int]]
    runner: int
    anchor: int
    least_target: int
    usual_target: int


# Four colours, so that lines which have shifted by one cell still differ from their neighbours.
PALETTES: dict[Tiles, Palette] = {
    PowersOfTwo(): Palette(((8, 16), (32, 64)), runner=2, anchor=2, least_target=256, usual_target=2048),
    ThreesTiles(): Palette(((6, 12), (24, 48)), runner=1, anchor=2, least_target=768, usual_target=768),
}
MAX_TARGET_RANK = 60
CHECKERBOARD = (2, 4), (4, 2)
RUNNER_BLOCK = (8, 16), (32, 64)


class Scaling(NamedTuple):
    """How a layout's cells map to the board's: `padding` cells on each side, and then each is `scale` by `scale`."""

    scale: int = 1
    padding: int = 0

    def shape(self, layout_shape: tuple[int, int]) -> tuple[int, int]:
        rows, cols = layout_shape
        return self.corner((rows + self.padding, cols + self.padding))

    def corner(self, cell: Cell) -> Cell:
        """The top left of the cell's block."""
        return self.scale * (cell[0] + self.padding), self.scale * (cell[1] + self.padding)


def palette_tiles(tiles: Tiles) -> Tiles | None:
    """The tiles in `PALETTES` that merge as these do, rank for rank. The values do not matter to the construction."""
    pairs = list(product(range(1, MAX_TARGET_RANK + 1), repeat=2))
    return next((own for own in PALETTES if all(tiles.merge(*pair) == own.merge(*pair) for pair in pairs)), None)


def block_frame(variables: int, occurrences: int) -> Scaling:
    """Each move leaves an empty block. The padding is wider than the longest route, so those never reach a site."""
    return Scaling(scale=2, padding=2 * (2 * variables + 4 * occurrences + 1) + 1)


def tile_cells(layout: Layout, tiles: Tiles, target_rank: int) -> Ranks:
    palette = PALETTES[tiles]
    ranks = _repeated(_ranks(palette.background, tiles), layout.shape)
    if isinstance(tiles, ThreesTiles):
        _add_ring(ranks, target_rank)
    runner, anchor = tiles.rank(palette.runner), tiles.rank(palette.anchor)
    for site in layout.sites:
        ranks[site.runner], ranks[site.anchor] = (target_rank - 1,) * 2 if site.kind == "goal" else (runner, anchor)
    return ranks


def _add_ring(ranks: Ranks, target_rank: int) -> None:
    """A bonus tile could merge with the background, so the border holds the two tiles just above the largest bonus."""
    ring = target_rank - np.array([[3, 2], [2, 3]])
    rows, cols = ranks.shape
    for row in 0, rows - 1:
        ranks[row] = np.resize(ring[row % 2], cols)
    for col in 0, cols - 1:
        ranks[:, col] = np.resize(ring[:, col % 2], rows)


def tile_blocks(layout: Layout, frame: Scaling, tiles: Tiles, target_rank: int) -> Ranks:
    """A runner is a block, and its anchor two *jaws*: copies of the block's two halves, around the landing place."""
    ranks = _repeated(_ranks(CHECKERBOARD, tiles), frame.shape(layout.shape))
    for site in layout.sites:
        block = _ranks(RUNNER_BLOCK, tiles)
        if site.kind == "goal":
            block[1, 1] = target_rank - 1
        row, col = frame.corner(site.runner)
        ranks[row : row + 2, col : col + 2] = block
        row, col = frame.corner(site.landing)
        if site.kind in ("tail", "goal"):
            ranks[[row - 1, row + 2], col : col + 2] = block
        else:
            ranks[row : row + 2, [col - 1, col + 2]] = block
    return ranks


def _ranks(values: tuple[tuple[int, int], ...], tiles: Tiles) -> Ranks:
    return np.array([[tiles.rank(value) for value in line] for line in values], np.uint8)


def _repeated(pattern: Ranks, shape: tuple[int, int]) -> Ranks:
    ranks = np.empty(shape, np.uint8)
    for parity, line in enumerate(pattern):
        ranks[parity::2] = np.resize(line, shape[1])
    return ranks
