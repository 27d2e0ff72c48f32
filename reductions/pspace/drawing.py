"""A game's board with its lines, probes and blockers marked, and each gadget before and after it fires.

The second picture of a gadget is the first one played on by the plain rules.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from typing import TYPE_CHECKING, Any, NamedTuple

from reductions.ncl import ConstraintGraph, draw_graph, search
from reductions.ncl.drawing import Point
from reductions.ncl.graph import Vertex
from reductions.pspace.game import MARKER, RULES, Assignment, Game, Round
from reductions.pspace.oracle import LITERALS, Oracle, phase_moves
from reductions.pspace.quantifiers import Circuit, confirm_both_values, fix_variable
from toolkit._results import alternatives, plural
from toolkit.draw import draw_board
from toolkit.draw.figures import Inches, axes_or_new, board_size
from toolkit.errors import CheckFailed, InputError
from toolkit.formats.dimacs import Cnf
from toolkit.games import Board
from toolkit.games.board import Cell

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ROW_INK, COLUMN_INK, PROBE_INK, BLOCKER_INK = "#0072b2", "#009e73", "#000000", "#cc3399"
ROUTE_INK = "#d55e00"
_STRIP = 0.3  # the width of the strip of flips, as a share of the board's
_READABLE_CELLS = 80  # along the longer side
_MOST_TICKS = 22


def game_size(game: Game, with_route: bool = False) -> Inches:
    """The width and height of a figure that suits the board and its labels."""
    rows, cols = game.shape[0], round(game.shape[1] * (1 + _STRIP * with_route))
    width, height = board_size((rows, cols), widest=min(max(12, cols / 16), 28), tallest=14)
    return width + 0.6, height + 1.2


def draw_game(game: Game, ax: "Axes | None" = None, *, flips: Iterable[int | None] = ()) -> "Axes":
    """Draw the board of a `Game`. A small one shows its exponents, and a large one is faded behind the marks.

    Rows are labelled with their values, and columns with their clauses. A blocker touches the column of its probe where
    its literal is false. The route joins the probes that the last round tests; a strip on the right shows which row
    each round flips.

    Parameters
    ----------
    game
        The game.
    ax
        Where to draw. Default: a new figure.
    flips
        The variable that each round of a play flips, or None. The picture is then of its last board, with its route.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    Examples
    --------
    >>> from reductions.pspace import Game, draw_game
    >>> from toolkit.formats import Cnf
    >>> ax = draw_game(Game(Cnf(2, [[1, -2]]), [True, False]), flips=[2])
    """
    rounds, small = list(game.rounds(flips)), max(game.shape) <= _READABLE_CELLS
    values = rounds[-1].assignment if rounds else game.start
    board = game.board(values, len(rounds) if small else 0)  # without labels, the height of the stacks does not show
    ax = axes_or_new(ax, game_size(game, bool(rounds)))
    draw_board(board, ax, labels="ranks" if small else "none")
    _, probes, blockers = zip(*game.markers(values), strict=True)
    mark_lines(game, ax, filled=not small)
    mark_cells(probes, "probe", PROBE_INK, ax, filled=not small)
    mark_cells(blockers, "blocker", BLOCKER_INK, ax, filled=not small)
    _label_lines(game, values, ax)
    if rounds:
        rows, cols = zip(*(probes[LITERALS * n + place] for n, place in enumerate(rounds[-1].probed)), strict=True)
        ring: dict[str, Any] = {"marker": "o", "ms": 26 if small else 8, "mfc": "none", "mew": 1.5}
        ax.plot(cols, rows, c=ROUTE_INK, lw=1.2, label="probes of the last round", zorder=3, **ring)
        _draw_flips(game, rounds, ax)
    add_legend(ax, size=10, markerscale=0.5 if small else 1)
    return ax


def _draw_flips(game: Game, rounds: Sequence[Round], ax: "Axes") -> None:
    """Time runs to the right. A row is drawn on for as long as its variable is 1."""
    left, right = game.shape[1] + 0.5, game.shape[1] * (1 + _STRIP)
    times = [left + (right - left) * (number + 1) / (len(rounds) + 1) for number in range(len(rounds) + 1)]
    bars, rows = [], game.frame.rows
    states = [game.start, *(played.assignment for played in rounds)]
    for (begins, ends), values in zip(pairwise([left, *times]), states, strict=True):
        bars += [(begins, row - 0.5, ends - begins, 1) for row, value in zip(rows, values, strict=True) if value]
    _boxes(bars, "the variable is 1", ROW_INK, ax, 0.8)
    flipped = [(time, rows[played.flip - 1]) for time, played in zip(times, rounds, strict=False) if played.flip]
    across, down = [time for time, _ in flipped], [row for _, row in flipped]
    ax.plot(across, down, c=ROUTE_INK, lw=0.7, marker="o", ms=4, label="flip", zorder=3)
    ax.text((left + right) / 2, -0.9, f"{plural(len(rounds), 'round')} \N{RIGHTWARDS ARROW}", ha="center", size=9)
    ax.set(xlim=(-0.55, right), facecolor="white")


def add_legend(ax: "Axes", size: float, markerscale: float = 1) -> None:
    ax.legend(
        loc="upper center", bbox_to_anchor=(0.5, 0), ncols=7, frameon=False, fontsize=size, markerscale=markerscale
    )


def mark_lines(game: Game, ax: "Axes", filled: bool = False) -> None:
    """Outline the lines and fade all else or, if `filled`, fade everything and tint the lines."""
    rows, cols = game.shape
    if filled:
        _boxes([(-1, -1, cols + 1, rows + 1)], "", "white", ax, 0.8)
    else:
        downs, acrosses = pairwise([-1, *game.frame.rows, rows]), pairwise([-1, *game.frame.columns, cols])
        between = product(acrosses, downs)
        _boxes([(x + 0.5, y + 0.5, x2 - x - 1, y2 - y - 1) for (x, x2), (y, y2) in between], "", "white", ax, 0.55)
    _boxes([(-0.5, row - 0.5, cols, 1) for row in game.frame.rows], "row of a variable", ROW_INK, ax, 0.3 * filled)
    columns = [(col - 0.5, -0.5, 1, rows) for col in game.frame.columns]
    _boxes(columns, "column of a literal", COLUMN_INK, ax, 0.3 * filled)


def mark_cells(cells: Sequence[Cell], label: str, ink: str, ax: "Axes", filled: bool = False) -> None:
    _boxes([(col - 0.5, row - 0.5, 1, 1) for row, col in cells], label, ink, ax, opacity=filled, width=3)


def _boxes(
    boxes: Sequence[tuple[float, ...]], label: str, ink: str, ax: "Axes", opacity: float, width: float = 1.5
) -> None:
    """Filled to this opacity or, at 0, outlined."""
    from matplotlib.collections import PolyCollection

    corners = [[(x, y), (x + across, y), (x + across, y + down), (x, y + down)] for x, y, across, down in boxes]
    # Below the size of a pixel, a mark needs a rim to show, and snapping would turn the lines into false bands.
    outline = 0.6 if opacity == 1 else width * (not opacity)
    style: dict[str, Any] = {"fc": (ink, float(opacity)), "ec": ink, "lw": outline, "snap": False, "zorder": 2}
    ax.add_collection(PolyCollection(corners, label=label, **style))


def _label_lines(game: Game, values: Assignment, ax: "Axes") -> None:
    frame = game.frame
    variables = range(0, frame.variables, -(-frame.variables // _MOST_TICKS))
    ax.set_yticks([frame.rows[n] for n in variables], [f"z{n + 1} = {int(values[n])}" for n in variables])
    clauses = range(0, frame.clauses, -(-frame.clauses // _MOST_TICKS))
    ax.set_xticks([frame.columns[LITERALS * n + 1] for n in clauses], [_clause_text(game.clauses[n]) for n in clauses])
    small = max(game.shape) <= _READABLE_CELLS
    ax.tick_params(length=0, labelsize=10 if small else 6, labeltop=True, labelbottom=False)


def _clause_text(clause: Sequence[int]) -> str:
    return " \N{LOGICAL OR} ".join(f"z{x}" if x > 0 else f"¬z{-x}" for x in dict.fromkeys(clause))


# The titles of the two pictures.
_CAPTIONS = {
    "and": ("AND: the output is held in", "with both inputs in, it can go out"),
    "or": ("OR: the output is held in", "with one input in, it can go out"),
    "fan": ("FAN: both outputs are held in", "with the input in, both can go out"),
    "latch": ("latch: locked, with ¬x out", "opened, turned and locked again: x is out"),
    "exists": ("∃x1: nothing is asked yet", "x1 is chosen true and locked, and the question goes in"),
    "forall": ("∀x1: nothing is asked yet", "the inner formula held for ¬x1 and now holds for x1: true goes out"),
    "idle": ("idle: the row's left stack is 7 7", "after R and its spawn it is 8 8; the core has not moved"),
    "set": ("set: the row is in position 0", "after R L R L R it is in position 1; the core has moved right"),
    "probe": ("probe: on the crossing, for a true literal", "after R it has met no blocker"),
    "blocker": ("blocker: beside the probe, for a false literal", "after R the two have merged, and the game is lost"),
}
GADGETS = tuple(_CAPTIONS)
_ON_BOARDS = GADGETS[GADGETS.index("idle") :]


def gadget_size(name: str) -> Inches:
    return 13, 5 if name == "forall" else 2.7


def draw_gadget(name: str, axes: "Sequence[Axes] | None" = None) -> "tuple[Axes, Axes]":
    """Draw a part of the construction before and after it fires. Boards show exponents.

    Parameters
    ----------
    name
        One of `GADGETS`.
    axes
        Two of them. Default: a new figure.

    Returns
    -------
    tuple of matplotlib.axes.Axes
        Those drawn on.

    Examples
    --------
    >>> from reductions.pspace import GADGETS, draw_gadget
    >>> before, after = draw_gadget(next(iter(GADGETS)))
    """
    if str(name).lower() not in GADGETS:
        raise InputError(f"unknown gadget {name!r}: choose {alternatives(GADGETS)}")
    if axes is None:
        from matplotlib import pyplot

        axes = pyplot.subplots(1, 2, figsize=gadget_size(name.lower()), layout="constrained")[1]
    if len(axes) != 2:
        raise InputError(f"a gadget takes two axes, for before and after, not {len(axes)}")
    name, (first, second) = name.lower(), axes
    if name not in _ON_BOARDS:
        graph, turned, positions = graph_gadget(name)
        if (firing := search(graph, turned).moves) is None:
            raise CheckFailed(f"the gadget {name} cannot fire")
        draw_graph(graph, first, positions=positions)
        draw_graph(graph.play(firing), second, positions=positions, marked=turned)
    else:
        for board, ax in zip(board_gadget(name), axes, strict=True):
            _draw_small_board(board, ax)
        add_legend(first, size=8)
    for caption, ax in zip(_CAPTIONS[name], axes, strict=True):
        ax.set_title(caption, size=11)
    return first, second


class GraphGadget(NamedTuple):
    graph: ConstraintGraph
    turned: tuple[int, ...]  # once it has fired
    positions: dict[Vertex, Point]


def graph_gadget(name: str) -> GraphGadget:
    """One gadget of the circuit, with free vertices at its ports."""
    if name in ("exists", "forall"):
        return _quantifier_gadget(name)
    circuit = Circuit()
    turned: tuple[int, ...]
    points: list[Point]
    if name == "latch":
        latch = circuit.latch("lock", "¬x", "x")
        for port, label in (latch.lock, "locked"), (latch.unset, "¬x"), (latch.set, "x"):
            circuit.discard(port.named(label))
        graph, turned = circuit.graph().play([3, 4]), (0, 1, 2, 4, 5)
        points = [(0, 0), (0.85, 0.5), (0.85, -0.5), (-1.2, 0), (2, 0.5), (2, -0.5)]
    elif name == "fan":
        for copy in circuit.fan(circuit.always().named("input")):
            circuit.discard(copy.named("output"))
        graph, turned = circuit.graph(), (0, 1, 2)
        points = [(0, 0), (-1.2, 0), (1, 0.5), (1, -0.5)]
    else:
        inputs = [circuit.always()._replace(weight=1 if name == "and" else 2, name="input") for _ in range(2)]
        circuit.discard((circuit.both if name == "and" else circuit.either)(*inputs).named("output"))
        graph, turned = circuit.graph(), (0, 1, 2) if name == "and" else (0, 2)
        points = [(0, 0), (-1, 0.5), (-1, -0.5), (1.2, 0)]
    return GraphGadget(graph, turned, dict(zip(circuit.graph().incident, points, strict=True)))


# In the order in which the circuit makes its vertices.
_QUANTIFIER_POINTS: dict[str, list[Point]] = {
    "exists": [(-1.2, -0.5), (1.5, 0), (2.4, 0.5), (2.4, -0.5), (0, 0), (3.6, 0.5), (3.6, -0.5), (-1.2, 0.5)],
    "forall": [
        *[(0, -1.2), (1.6, 2.7), (2.5, 2.2), (2.5, 3.2), (3.6, 2.2), (5.7, 3.2), (0, 0)],
        *[(2.5, 0.3), (1.6, -0.2), (2.5, -0.8), (0, 2.7), (4.8, 2.2), (6.8, 3.2), (0, 3.9)],
        *[(4.65, -0.1), (4.65, 1.1), (3.6, 1.1), (5.7, 1.1), (5.7, -0.8), (6.8, -0.8)],
    ],
}


def _quantifier_gadget(name: str) -> GraphGadget:
    circuit = Circuit()
    asked, kind = circuit.always().named("try"), "a" if name == "forall" else "e"
    inner, copies, universal = fix_variable(circuit, asked, 1, kind, {-1: 1, 1: 1})
    for signal in *copies[-1], *copies[1], inner.named("inner try"):
        circuit.discard(signal)
    if universal:
        circuit.discard(confirm_both_values(circuit, circuit.always().named("inner true"), universal).named("true"))
    graph = circuit.graph()
    # All turns but the signal ¬x1 and, in a universal, the AND that it feeds.
    resting = {number for number, edge in enumerate(graph.edges) if edge.name == "¬x1"}
    if universal:
        opener = next(edge.head for edge in graph.edges[::-1] if edge.tail == universal.memory.lock.vertex)
        resting.update(graph.incident[opener])
    positions = dict(zip(circuit.vertices, _QUANTIFIER_POINTS[name], strict=True))
    return GraphGadget(graph, tuple(sorted(set(range(len(graph.edges))) - resting)), positions)


_GAME = Game(Cnf(1, ((1, -1),)), [False])


def board_gadget(name: str) -> tuple[Board, Board]:
    """Two moments of the game for "z1 or not z1", which starts with z1 false."""
    flip, keep = (phase_moves(_GAME.frame, 0, number) for number in (0, 1))
    lead, firing = {
        "idle": ("", "R"),
        "set": (flip[:2], flip[2:]),
        "probe": (keep + phase_moves(_GAME.frame, 1, 1), "R"),
        "blocker": (keep + phase_moves(_GAME.frame, 1, 0), "R"),
    }[name]
    before, oracle = play(_GAME.board(), _GAME.oracle(), lead)
    return before, play(before, oracle, firing)[0]


def play(board: Board, oracle: Oracle, slides: str) -> tuple[Board, Oracle]:
    """Play by the plain rules, with the oracle's spawns."""
    for direction in slides:
        if not (after := RULES.slide(board, direction)):
            raise CheckFailed(f"the slide {direction} changes nothing")
        oracle, spawns = oracle.hear(direction)
        offered = {cell: rank for rows, cols, rank in spawns for cell in product(rows, cols)}
        board = after.board.with_ranks({cell: offered[cell] for cell in after.board.empty_cells() if cell in offered})
    return board, oracle


def _draw_small_board(board: Board, ax: "Axes") -> None:
    draw_board(board, ax, labels="ranks")
    mark_lines(_GAME, ax)
    markers = [(row, col) for row, line in enumerate(board.ranks) for col, rank in enumerate(line) if rank == MARKER]
    mark_cells([cell for cell in markers if cell[1] in _GAME.frame.columns], "probe", PROBE_INK, ax)
    mark_cells([cell for cell in markers if cell[1] not in _GAME.frame.columns], "blocker", BLOCKER_INK, ax)
