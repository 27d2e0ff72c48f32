"""A game's board, with its lines, probes and blockers marked."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from typing import TYPE_CHECKING, Any

from reductions.pspace.frame import LITERALS
from reductions.pspace.game import Assignment, Game, Round
from toolkit._results import plural
from toolkit.draw import draw_board
from toolkit.draw.figures import Inches, axes_or_new, board_size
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
    """Draw the start board or, given the `flips` of a play, its last board and its route.

    Rows are labelled with their values, and columns with their clauses. A blocker touches the column of its probe
    where its literal is false. The route joins the probes that the last round tests; a strip on the right shows which
    row each round flips. A small board shows its exponents; a large one is faded behind the marks.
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
