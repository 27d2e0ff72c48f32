"""What all plots share: the arguments that they take in place of a result, and their look.

The look is set on the axes, and leaves matplotlib's own settings alone.
"""

from collections.abc import Iterable, Iterator
from itertools import count
from numbers import Integral
from typing import TYPE_CHECKING, Any

from toolkit.draw.figures import Inches, axes_or_new
from toolkit.errors import InputError
from toolkit.games import shapes
from toolkit.games.board import checked_shape

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

Shape = shapes.Shape

CHART = (7.5, 4.2)
# Okabe and Ito's colours. Markers or dashes repeat what they say.
BLUE, RED, GREEN, ORANGE, PINK, SKY = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"
INK, GREY, PALE = "#222222", "#777777", "#f2f2f2"
_COLOURS, _MARKERS = (BLUE, RED, GREEN, ORANGE, PINK, SKY, INK), "os^Dv"


def as_shape(given: Any, instead: str = "") -> Shape:
    """`instead` names the result that the caller takes too."""
    if isinstance(given, str):
        return shapes.as_shape(given)
    if not _is_pair(given):
        raise unexpected(given, f'{instead}{" or " * bool(instead)}a shape such as (3, 3) or "3x3"')
    return checked_shape(*given)


def several(given: Any, what: str) -> list[Any]:
    """A list, from one item or from many. A shape is one item."""
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not items:
        raise InputError(f"there is nothing to plot: give at least one {what}")
    return [tuple(items)] if _is_pair(items) and what == "shape" else items


def unexpected(given: Any, wanted: str) -> InputError:
    return InputError(f"expected {wanted}, not a value of type {type(given).__name__}")


def only_with_shape(result: object, **options: object) -> None:
    """A finished result cannot honour the options that would have shaped it."""
    if given := [name for name, value in options.items() if value is not None]:
        raise InputError(f"{given[0]} goes with a shape, not with a finished {type(result).__name__}")


def shape_text(shape: Shape) -> str:
    return f"{shape[0]}x{shape[1]}"


def _is_pair(given: Any) -> bool:
    return isinstance(given, tuple | list) and len(given) == 2 and all(isinstance(side, Integral) for side in given)


def looks() -> Iterator[dict[str, Any]]:
    """A colour and a marker for each series."""
    return ({"color": _COLOURS[n % len(_COLOURS)], "marker": _MARKERS[n % len(_MARKERS)]} for n in count())


def shades(number: int) -> list[Any]:
    """Colours for ordered groups, from light to dark, so that the order survives in grey."""
    from matplotlib import colormaps

    # Wider steps at the dark end, where neighbours are harder to tell apart.
    return [colormaps["viridis"](0.97 * (1 - n / (number - 1)) ** 0.7 if number > 1 else 0.3) for n in range(number)]


def canvas(ax: "Axes | None", size: Inches, title: str) -> "Axes":
    from matplotlib.axes import Axes

    if ax is not None and not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes, not a {type(ax).__name__}")
    ax = axes_or_new(ax, size)
    ax.set_title(title, loc="left", size=11)
    return ax


def chart(ax: "Axes | None", title: str, across: str, up: str) -> "Axes":
    ax = canvas(ax, CHART, title)
    ax.set(xlabel=across, ylabel=up, axisbelow=True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="y", color="#e4e4e4", lw=0.7)
    return ax


def legend_beside(ax: "Axes", **options: Any) -> None:
    """Outside the axes, where it can cover no data."""
    ax.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, fontsize=9, alignment="left", **options)


def legend_below(ax: "Axes", handles: list[Any], columns: int) -> None:
    ax.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=columns, frameon=False, fontsize=9)


def key(label: str, **style: Any) -> Any:
    """An entry of a legend that stands for no single series."""
    from matplotlib.lines import Line2D

    return Line2D([], [], label=label, **{"color": INK, **style})


def whole_numbers(*axes: "Axis") -> None:
    from matplotlib.ticker import MaxNLocator

    for axis in axes:
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        axis.set_major_formatter("{x:,.0f}")


def tile_sums(ax: "Axes", last: int) -> None:
    """Ticks on multiples of a power of two, where the layers of 2048 dip."""
    from matplotlib.ticker import MultipleLocator

    ax.xaxis.set_major_locator(MultipleLocator(1 << (last // 9).bit_length()))
    ax.xaxis.set_major_formatter("{x:,.0f}")


def powers_of_ten(axis: "Axis") -> None:
    """For data that are logarithms already: bounds soon outgrow the floats that a log scale needs."""
    whole_numbers(axis)
    axis.set_major_formatter("$10^{{{x:.0f}}}$")
