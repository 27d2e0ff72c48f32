"""The picture of a whole board, of either construction."""

from typing import TYPE_CHECKING

from reductions.nphard.explanation import explain
from reductions.nphard.results import CompactReduction, Reduction, RoutesReduction, Slides, checked_construction
from reductions.nphard.routes_drawing import board_inches, board_title, draw_sites
from toolkit.draw import Diagram, draw_ranks, save_figure
from toolkit.draw.figures import MAX_TILES, axes_or_new, new_figure
from toolkit.formats.text import Source

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_reduction(reduction: Reduction, slides: Slides | None = None, ax: "Axes | None" = None) -> "Axes":
    """Draw the board of a reduction as it starts. Past 20,000 cells only its tiles show.

    Parameters
    ----------
    reduction
        From `build`. A compact one is drawn as its `diagram`, or as that of the slides' `Explanation`.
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
    >>> from reductions.nphard import build, draw_reduction
    >>> ax = draw_reduction(build([[1]], construction="compact"))
    """
    if diagram := _diagram(reduction, slides):
        return diagram.draw(ax)
    if not isinstance(reduction, CompactReduction):
        return draw_sites(checked_construction(reduction, RoutesReduction, "this picture"), slides, ax)
    ax = draw_ranks(reduction.ranks, reduction.rules.tiles, axes_or_new(ax, board_inches(reduction)))
    ax.set_title(board_title(reduction))
    return ax


def save_reduction(reduction: Reduction, slides: Slides | None, path: Source) -> None:
    if diagram := _diagram(reduction, slides):
        diagram.save(path)
    else:
        save_figure(draw_reduction(reduction, slides, new_figure(board_inches(reduction)).add_subplot()), path)


def _diagram(reduction: Reduction, slides: Slides | None) -> Diagram | None:
    if not isinstance(reduction, CompactReduction) or reduction.ranks.size > MAX_TILES:
        return None
    return reduction.diagram if slides is None else explain(reduction, slides=slides).diagram
