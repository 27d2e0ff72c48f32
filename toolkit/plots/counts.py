"""Numbers of states, by tile sum and by target: as bounded by counting, and as enumerated."""

from collections.abc import Iterable
from math import gcd, log10
from typing import TYPE_CHECKING

from toolkit.errors import InputError
from toolkit.games import Rules
from toolkit.plots.arguments import AnyShape, as_shape, only_with_shape, several, shape_text
from toolkit.plots.style import GREY, chart, key, legend_beside, looks, powers_of_ten, shades, tile_sums, whole_numbers
from toolkit.states import StateCounts, count_states
from toolkit.states.counts import job_title
from toolkit.theory import counting_bound

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SQUARES = ((2, 2), (3, 3), (4, 4))
TARGETS = tuple(2**exponent for exponent in range(3, 12))
Shapes = AnyShape | Iterable[AnyShape]


def plot_layer_bounds(shapes: Shapes = SQUARES, target: int = 2048, *, ax: "Axes | None" = None) -> "Axes":
    """For each board, `counting_bound` by tile sum. Layers that play cannot reach are paler."""
    bounds = {shape: counting_bound(*shape, target) for shape in map(as_shape, several(shapes, "shape"))}
    ax = chart(ax, f"Counting bound on each layer, to {target}", "tile sum", "states, at most")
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
    shapes: Shapes = SQUARES, targets: Iterable[int] = TARGETS, *, ax: "Axes | None" = None
) -> "Axes":
    """For each board, the total of `counting_bound` against the target: by the formula, and tightened."""
    tiles = several(targets, "target")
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
    counts: StateCounts | AnyShape, game: str | Rules | None, target: int | None, max_sum: int | None
) -> StateCounts:
    if isinstance(counts, StateCounts):
        only_with_shape(counts, game=game, target=target, max_sum=max_sum)
    else:
        counts = count_states(*as_shape(counts, "StateCounts"), game or "2048", target=target, max_sum=max_sum)
    if not counts.layers:
        raise InputError(f"there is nothing to plot: {_title(counts)} has no states")
    return counts


def _title(counts: StateCounts) -> str:
    return job_title(counts.rules, counts.shape, counts.target, counts.max_sum)


def _sums(counts: StateCounts) -> range:
    """With those of the empty layers between, so that a line drops to zero there."""
    sums = [layer.sum for layer in counts.layers]
    return range(sums[0], sums[-1] + 1, gcd(*sums))


def plot_states_by_sum(
    counts: StateCounts | AnyShape,
    game: str | Rules | None = None,
    *,
    target: int | None = None,
    max_sum: int | None = None,
    live: bool = False,
    ax: "Axes | None" = None,
) -> "Axes":
    """States by tile sum, stacked by largest tile. A shape is counted first. `live` leaves out dead boards."""
    counts = _counted(counts, game, target, max_sum)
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
    legend_beside(ax, title="largest tile", reverse=True)
    return ax


def plot_layer_sizes(
    counts: StateCounts | AnyShape,
    game: str | Rules | None = None,
    *,
    target: int | None = None,
    max_sum: int | None = None,
    log: bool = False,
    ax: "Axes | None" = None,
) -> "Axes":
    """The states, afterstates and dead boards of each layer. A shape is counted first. A line marks `max_sum`."""
    counts = _counted(counts, game, target, max_sum)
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
