"""Counts and bounds: states by tile sum and by target, and bounds and forced tiles by the size of the board."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import gcd, log10
from typing import TYPE_CHECKING

from toolkit._arguments import goal_tile
from toolkit._engine.problem import problem_title
from toolkit._results import alternatives
from toolkit.bounds import Bound, bounds
from toolkit.draw.palette import ink_on
from toolkit.errors import InputError, Unsupported
from toolkit.games import Rules, get_rules
from toolkit.games.board import whole_number
from toolkit.games.shapes import AnyShape, Shape
from toolkit.plots.common import (
    GREY,
    INK,
    as_shape,
    canvas,
    chart,
    key,
    legend_beside,
    looks,
    only_with_shape,
    powers_of_ten,
    several,
    shades,
    shape_text,
    tile_sums,
    whole_numbers,
)
from toolkit.solve import Solution, solve
from toolkit.states import StateCounts, count_states
from toolkit.theory import counting_bound

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SQUARES = ((2, 2), (3, 3), (4, 4))
TARGETS = tuple(2**exponent for exponent in range(3, 12))
Shapes = AnyShape | Iterable[AnyShape]

BOARDS = ((2, 2), (2, 3), (2, 4), (3, 3), (3, 4), (4, 4), (4, 5), (5, 5), (5, 6), (6, 6))
SMALL_BOARDS = ((1, 2), (1, 3), (1, 4), (2, 2), (2, 3), (2, 4))
_LEGEND_ROWS = 17  # a longer column would squash the plot
_USUAL_BOUNDS = ("max_score", "max_score_witnessed", "max_tile", "fewest_moves_to_max_tile", "min_score")


def plot_layer_bounds(
    shapes: Shapes = SQUARES, tile: int = 2048, *, ax: "Axes | None" = None, target: int | None = None
) -> "Axes":
    """For each board, `counting_bound` by tile sum. Layers that play cannot reach are paler.

    Parameters
    ----------
    shapes
        The boards.
    tile
        Only boards below it count.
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
    J. Lees-Miller, The Mathematics of 2048: Counting States with Combinatorics, jdlm.info, 2017.

    Examples
    --------
    >>> from toolkit.plots import plot_layer_bounds
    >>> ax = plot_layer_bounds("2x2", tile=64)
    """
    tile = goal_tile(tile, 2048, target=target)
    bounds = {shape: counting_bound(*shape, tile) for shape in map(as_shape, several(shapes, "shape"))}
    ax = chart(ax, f"Counting bound on each layer, to {tile}", "tile sum", "states, at most")
    handles = []
    for (shape, bound), look in zip(bounds.items(), looks(), strict=False):
        for reached in True, False:
            layers = {total: count for total, count in bound.layers.items() if (total <= bound.last_sum) == reached}
            size, opacity = 1.6 if len(bound.layers) > 200 else 3, 1 if reached else 0.35
            ax.plot(list(layers), list(map(log10, layers.values())), ls="", ms=size, mew=0, alpha=opacity, **look)
        ax.axvline(bound.last_sum, color=look["color"], lw=0.8, ls=":")
        handles.append(key(f"{shape_text(shape)}, to {bound.last_sum:,}", ls="", **look))
    legend_beside(ax, handles=[*handles, key("play ends here", color=GREY, lw=0.8, ls=":")])
    tile_sums(ax, max(max(bound.layers) for bound in bounds.values()))
    powers_of_ten(ax.yaxis)
    return ax


def plot_total_bounds(
    shapes: Shapes = SQUARES,
    tiles: Iterable[int] = TARGETS,
    *,
    ax: "Axes | None" = None,
    targets: Iterable[int] | None = None,
) -> "Axes":
    """For each board, the total of `counting_bound` against the tile: by the formula, and tightened.

    Parameters
    ----------
    shapes
        The boards.
    tiles
        Those along the axis.
    ax
        Where to draw. Default: a new figure.
    targets
        An older name of `tiles`.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    References
    ----------
    J. Lees-Miller, The Mathematics of 2048: Counting States with Combinatorics, jdlm.info, 2017.

    Examples
    --------
    >>> from toolkit.plots import plot_total_bounds
    >>> ax = plot_total_bounds(["2x2", "3x3"], [8, 16, 32])
    """
    if targets is not None and tiles is not TARGETS:
        raise InputError("targets= is another name for tiles=; give one of them")
    tiles = several(tiles if targets is None else targets, "target")
    bounds = {
        shape: [counting_bound(*shape, tile) for tile in tiles] for shape in map(as_shape, several(shapes, "shape"))
    }
    ax = chart(ax, "Counting bound on the states below a target", "target", "states, at most")
    for (shape, found), look in zip(bounds.items(), looks(), strict=False):
        ax.plot(tiles, [log10(bound.total) for bound in found], ms=4, label=shape_text(shape), **look)
        ax.plot(tiles, [log10(bound.tightened) for bound in found], ls="--", lw=1, color=look["color"])
    ax.set_xscale("log", base=2)
    ax.set_xticks(tiles, map(str, tiles))
    ax.minorticks_off()
    powers_of_ten(ax.yaxis)
    legend_beside(ax, handles=[*ax.get_legend_handles_labels()[0], key("formula"), key("tightened", ls="--", lw=1)])
    return ax


def _counted(
    counts: StateCounts | AnyShape, game: str | Rules | None, tile: int | None, max_sum: int | None
) -> StateCounts:
    if isinstance(counts, StateCounts):
        only_with_shape(counts, game=game, tile=tile, max_sum=max_sum)
    else:
        counts = count_states(*as_shape(counts, "StateCounts"), game or "2048", tile=tile, max_sum=max_sum)
    if not counts.layers:
        raise InputError(f"there is nothing to plot: {_title(counts)} has no states")
    return counts


def _title(counts: StateCounts) -> str:
    return problem_title(counts.rules, counts.shape, counts.target, counts.max_sum)


def _sums(counts: StateCounts) -> range:
    """With those of the empty layers between, so that a line drops to zero there."""
    sums = [layer.sum for layer in counts.layers]
    return range(sums[0], sums[-1] + 1, gcd(*sums))


def plot_states_by_sum(
    counts: StateCounts | AnyShape,
    game: str | Rules | None = None,
    *,
    tile: int | None = None,
    max_sum: int | None = None,
    live: bool = False,
    ax: "Axes | None" = None,
    target: int | None = None,
) -> "Axes":
    """The states of each tile sum, stacked by their largest tile.

    Parameters
    ----------
    counts
        A `StateCounts`, or a shape to count.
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
    >>> from toolkit.plots import plot_states_by_sum
    >>> ax = plot_states_by_sum("2x3")
    """
    counts = _counted(counts, game, goal_tile(tile, target=target), max_sum)
    sums = _sums(counts)
    heights = {count.tile: [0] * len(sums) for count in counts.by_largest_tile}
    for layer in counts.layers:
        for count in layer.by_largest_tile:
            heights[count.tile][sums.index(layer.sum)] = count.states - live * count.dead
    noun = "live states" if live else "states"
    title = f"{_title(counts)}: {counts.live if live else counts.states:,} {noun}"
    ax = chart(ax, title, "tile sum", f"{noun}, up to symmetry")
    edges = [total - sums.step / 2 for total in (*sums, sums[-1] + sums.step)]
    tiles = list(heights)[::-1]  # the largest lies at the bottom
    stacks, colours = [[*heights[tile], 0] for tile in tiles], shades(len(tiles))[::-1]
    ax.stackplot(edges, stacks, labels=list(map(str, tiles)), colors=colours, step="post", lw=0)
    ax.set_xlim(left=0)
    tile_sums(ax, sums[-1])
    whole_numbers(ax.yaxis)
    legend_beside(ax, title="largest tile", reverse=True, ncols=-(-len(tiles) // _LEGEND_ROWS))
    return ax


def plot_layer_sizes(
    counts: StateCounts | AnyShape,
    game: str | Rules | None = None,
    *,
    tile: int | None = None,
    max_sum: int | None = None,
    log: bool = False,
    ax: "Axes | None" = None,
    target: int | None = None,
) -> "Axes":
    """The states, afterstates and dead boards of each tile sum.

    Parameters
    ----------
    counts
        A `StateCounts`, or a shape to count.
    game, tile, max_sum
        With a shape, as in `count_states`. A line marks `max_sum`.
    log
        Whether the scale is logarithmic.
    ax
        Where to draw. Default: a new figure.
    target
        An older name of `tile`.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    Examples
    --------
    >>> from toolkit.plots import plot_layer_sizes
    >>> ax = plot_layer_sizes("2x3")
    """
    counts = _counted(counts, game, goal_tile(tile, target=target), max_sum)
    sums, layers = _sums(counts), {layer.sum: layer for layer in counts.layers}
    ax = chart(ax, f"{_title(counts)}: {counts.states:,} states", "tile sum", "in the layer, up to symmetry")
    for (name, dashes), look in zip({"states": "-", "afterstates": "--", "dead": ":"}.items(), looks(), strict=False):
        sizes = [getattr(layers[total], name) if total in layers else 0 for total in sums]
        ax.plot(sums, sizes, ls=dashes, lw=1.6 if len(sums) < 300 else 0.8, color=look["color"], label=name)
    if counts.max_sum and counts.max_sum < sums[-1] + sums.step:
        ax.axvline(counts.max_sum, color=GREY, lw=1, ls="-.", label="the count stops")
    if log:
        ax.set_yscale("log", nonpositive="mask")
    else:
        ax.set_ylim(bottom=0)
        whole_numbers(ax.yaxis)
    ax.set_xlim(left=0)
    tile_sums(ax, sums[-1])
    legend_beside(ax)
    return ax


def plot_bounds(
    shapes: Shapes = BOARDS,
    game: str | Rules = "2048",
    *,
    names: str | Iterable[str] | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """The proved bounds against the number of cells. A filled mark is a figure that a game reaches.

    Parameters
    ----------
    shapes
        The boards.
    game
        A game's name, or its `Rules`.
    names
        Those of the `bounds` to draw. The scale is logarithmic, so a bound of 0 is left out.
    ax
        Where to draw. Default: a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    Examples
    --------
    >>> from toolkit.plots import plot_bounds
    >>> ax = plot_bounds(["2x2", "3x3", "4x4"], names="max_tile")
    """
    boards = sorted(map(as_shape, several(shapes, "shape")), key=lambda shape: shape[0] * shape[1])
    found: dict[str, list[tuple[int, Bound]]] = defaultdict(list)
    for rows, cols in boards:
        for bound in bounds(rows, cols, game):
            found[bound.name] += [(len(get_rules(game).on(rows, cols)), bound)] * (bound.value > 0)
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

    Parameters
    ----------
    boards
        `Solution`s, or shapes to solve, or a dict from shapes to tiles.
    at_least
        A dict from more shapes to lower bounds.
    ax
        Where to draw. Default: a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    References
    ----------
    A. Slizkov, Computational bounds for the 2048 game, arXiv:2303.07266.

    Examples
    --------
    >>> from toolkit.plots import plot_guaranteed_tiles
    >>> ax = plot_guaranteed_tiles(["2x2", "2x3"], at_least={(4, 4): 32})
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
        colour = colours[tile]
        ax.add_patch(Rectangle((cols - 0.45, rows - 0.45), 0.9, 0.9, fc="white" if sign else colour, ec=colour, lw=2))
        ink = INK if sign else ink_on(colour)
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
    if board.rules.empty_board(*board.shape).topology:
        raise Unsupported(
            f"a table by rows and columns is for plain rectangles, not {board.rules}; read its guaranteed_tile"
        )
    if board.guaranteed_tile is None:
        raise InputError(f'the solution of {shape_text(board.shape)} lacks the objective "guarantee"')
    return board.shape, board.guaranteed_tile
