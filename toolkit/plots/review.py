"""A reviewed game: what it was worth after each move, and what play and luck did to that."""

from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

from toolkit.plots.common import BLUE, GREEN, GREY, PALE, RED, chart, key, legend_beside, unexpected, whole_numbers

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from toolkit.review import Review, Stretch

_LABELLED = 5
_STYLES: dict[str, dict[str, Any]] = {
    "with the best play\nfrom here on": {"color": BLUE, "lw": 1.8, "zorder": 4},
    "luck so far": {"color": GREEN, "lw": 1.1, "ls": "--"},
    "play so far": {"color": RED, "lw": 1.1, "ls": "-."},
}


def plot_review(game: Any, *, ax: "Axes | None" = None) -> "Axes":
    """The value of a game after each move, what luck and play have added to it, and the worst mistakes.

    Parameters
    ----------
    game
        A `Review`, or a game that `review` takes without options.
    ax
        By default, those of a new figure.

    Returns
    -------
    Axes
        Moves that are not covered are shaded, and the sums start again with each stretch. A review with a horizon has
        no sums here, because they would dwarf its chances.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from toolkit.plots import plot_review
    >>> from toolkit.games import random_game
    >>> plot_review(random_game(2, 2, seed=1), ax=Figure().subplots()).get_ylabel()
    'the expected final score'
    """
    from toolkit.review import Review, review

    if isinstance(game, int | float | list | tuple | dict):
        raise unexpected(game, "a Review, a Record or a record's file")
    found = game if isinstance(game, Review) else review(game)
    covered = f"{len(found.moves):,} of {len(found.record.moves):,} moves"
    ax = chart(ax, f"{found._game}: review of {covered}", "move", found.figure)
    styles = dict(list(_STYLES.items())[: 1 if found.method == "horizon" else None])
    for stretch in found.stretches:
        for series, style in zip(_series(found, stretch), styles.values(), strict=False):
            ax.plot(range(stretch.first - 1, stretch.last + 1), list(map(float, series)), **style)
    handles = [key(label, **style) for label, style in styles.items()]
    handles += _mark_mistakes(ax, found) + _shade_gaps(ax, found)
    ax.axhline(0, color=GREY, lw=0.6)
    whole_numbers(ax.xaxis)
    if not found._is_chance:
        whole_numbers(ax.yaxis)
    legend_beside(ax, handles=handles)
    return ax


def _series(found: "Review", stretch: "Stretch") -> list[list[Any]]:
    """In the order of `_STYLES`, from before the stretch's first move to after its last."""
    moves, sign = stretch.moves, found._sign
    changes = [sign * move.luck for move in moves], [-sign * move.loss for move in moves]
    return [[*(move.value for move in moves), stretch.end], *([0, *accumulate(some)] for some in changes)]


def _mark_mistakes(ax: "Axes", found: "Review") -> list[Any]:
    """Each hangs from the value before it, down to that of the slide that was played."""
    if not (mistakes := found.worst(len(found.moves))):
        return []
    values = [float(move.value) for move in mistakes]
    played = [float(move.value - found._sign * move.loss) for move in mistakes]
    ax.vlines([move.move - 1 for move in mistakes], values, played, color=RED, lw=2.2, alpha=0.6, zorder=3)
    labelled: list[int] = []
    for move, value in zip(mistakes[:_LABELLED], values, strict=False):
        ax.plot(move.move - 1, value, "o", color=RED, ms=4, zorder=5)
        if all(abs(move.move - other) > (found.moves[-1].move - found.moves[0].move) / 25 for other in labelled):
            ax.annotate(
                f"{move.move:,}", (move.move - 1, value), (0, 5), textcoords="offset points", ha="center", size=8
            )
            labelled.append(move.move)
    ax.margins(y=0.08)
    return [
        key("a move's loss", color=RED, lw=2.2, alpha=0.6),
        key("the worst moves", color=RED, marker="o", ms=4, lw=0),
    ]


def _shade_gaps(ax: "Axes", found: "Review") -> list[Any]:
    """Between the stretches; the axis leaves out the moves before the first and after the last."""
    gaps = [(earlier.last, later.first - 1) for earlier, later in pairwise(found.stretches)]
    gaps = [gap for gap in gaps if gap[0] < gap[1]] if found.stretches else [(0, len(found.record.moves) or 1)]
    for gap in gaps:
        ax.axvspan(*gap, color=PALE, lw=0, zorder=0)
    return [key("not covered", color=PALE, lw=8)] * bool(gaps)
