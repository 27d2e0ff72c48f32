"""Figures against the size of the board: the proved bounds, and the tile that can be forced."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import log10
from typing import TYPE_CHECKING

from toolkit._results import alternatives
from toolkit.bounds import Bound, bounds
from toolkit.errors import InputError
from toolkit.games.board import whole_number
from toolkit.plots.arguments import AnyShape, Shape, as_shape, several, shape_text
from toolkit.plots.style import INK, canvas, chart, key, legend_beside, looks, powers_of_ten, shades, whole_numbers
from toolkit.solve import Solution, solve

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BOARDS = ((2, 2), (2, 3), (2, 4), (3, 3), (3, 4), (4, 4), (4, 5), (5, 5), (5, 6), (6, 6))
SMALL_BOARDS = ((1, 2), (1, 3), (1, 4), (2, 2), (2, 3), (2, 4))
_USUAL_BOUNDS = ("max_score", "max_score_witnessed", "max_tile", "fewest_moves_to_max_tile", "min_score")


def plot_bounds(
    shapes: AnyShape | Iterable[AnyShape] = BOARDS,
    game: str = "2048",
    *,
    names: str | Iterable[str] | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """The `bounds` with these `names` against the number of cells. A filled mark is a figure that a game reaches.

    The scale is logarithmic, so a bound of 0 is left out.
    """
    boards = sorted(map(as_shape, several(shapes, "shape")), key=lambda shape: shape[0] * shape[1])
    found: dict[str, list[tuple[int, Bound]]] = defaultdict(list)
    for rows, cols in boards:
        for bound in bounds(rows, cols, game):
            found[bound.name] += [(rows * cols, bound)] * (bound.value > 0)
    known = [name for name in found if found[name]]
    chosen = [name for name in _USUAL_BOUNDS if name in known] if names is None else several(names, "name")
    if missing := [name for name in chosen if name not in known]:
        raise InputError(f"no bound above 0 is named {missing[0]!r} here; choose {alternatives(known or ['nothing'])}")
    span = " to ".join(dict.fromkeys(map(shape_text, (boards[0], boards[-1]))))
    ax = chart(ax, f"Bounds of {game}, on {span}", "cells", "points, tile or moves")
    handles = []
    for name, look in zip(chosen, looks(), strict=False):
        cells, heights = [cells for cells, _ in found[name]], [log10(bound.value) for _, bound in found[name]]
        ax.plot(cells, heights, lw=1, color=look["color"], label=name)
        for (size, bound), height in zip(found[name], heights, strict=True):
            ax.plot(size, height, ms=5, mfc="white" if bound.status == "proved" else look["color"], **look)
        handles.append(key(name, lw=1, ms=5, **look))
    mark = {"ls": "", "marker": "o", "ms": 5}
    legend_beside(ax, handles=[*handles, key("a game reaches it", **mark), key("proved only", mfc="white", **mark)])
    whole_numbers(ax.xaxis)
    powers_of_ten(ax.yaxis)
    return ax


def plot_guaranteed_tiles(
    boards: Iterable[Solution | AnyShape] | Mapping[Shape, int] = SMALL_BOARDS,
    *,
    at_least: Mapping[Shape, int] | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """The largest tile that can be forced against hostile spawns, by rows and columns.

    `boards` holds `Solution`s, or shapes to solve, or maps shapes to tiles. `at_least` adds lower bounds.
    """
    exact = boards if isinstance(boards, Mapping) else dict(map(_guarantee, several(boards, "shape")))
    cells: dict[Shape, tuple[int, str]] = {}
    for tiles, sign in (at_least or {}, "\u2265 "), (exact, ""):
        for given, tile in tiles.items():
            rows, cols = sorted(as_shape(given))
            cells[rows, cols] = cells[cols, rows] = whole_number(tile, "a tile", 1), sign
    levels = sorted({tile for tile, _ in several(cells.values(), "board")})
    ax = canvas(ax, (5.2, 5), "The tile that can be forced against hostile spawns")
    from matplotlib.patches import Rectangle

    colours = dict(zip(levels, shades(len(levels)), strict=True))
    for (rows, cols), (tile, sign) in cells.items():
        red, green, blue, _ = colour = colours[tile]
        ax.add_patch(Rectangle((cols - 0.45, rows - 0.45), 0.9, 0.9, fc="white" if sign else colour, ec=colour, lw=2))
        ink = INK if sign or 0.3 * red + 0.59 * green + 0.11 * blue > 0.5 else "white"
        ax.text(cols, rows, f"{sign}{tile}", color=ink, size=11, weight="bold", ha="center", va="center")
    sides = range(min(map(min, cells)), max(map(max, cells)) + 1)
    ends = sides[0] - 0.55, sides[-1] + 0.55
    ax.set(xlim=ends, ylim=ends[::-1], xticks=sides, yticks=sides, xlabel="columns", ylabel="rows", aspect="equal")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def _guarantee(board: Solution | AnyShape) -> tuple[Shape, int]:
    if not isinstance(board, Solution):
        board = solve(*as_shape(board, "a Solution"), objective="guarantee", keep=False)
    if board.guaranteed_tile is None:
        raise InputError(f'the solution of {shape_text(board.shape)} lacks the objective "guarantee"')
    return board.shape, board.guaranteed_tile
