"""The board-free chain: its first layers, the moves that it takes, and how it ends."""

from collections import defaultdict
from fractions import Fraction
from typing import TYPE_CHECKING

from toolkit._arguments import goal_tile
from toolkit.errors import InputError, TooLarge
from toolkit.games import get_rules
from toolkit.games.board import whole_number
from toolkit.games.catalogue import Probability, probability
from toolkit.plots.common import BLUE, INK, RED, canvas, chart, key, legend_below, legend_beside, shades, whole_numbers
from toolkit.plots.graphs import Arrow, Layered, Spacing
from toolkit.theory import Chain, board_free_chain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Bag = tuple[int, ...]  # tiles, rising

MAX_DRAWN_SUM = 64
LEAST_SHOWN = 0.001  # the chance of a winning bag
_TAIL = 1e-4  # as a share of the highest bar
_SPACING = Spacing(across=3.1, down=1.4, half_width=1.0, above=0.3, below=0.3)


def plot_chain_layers(max_sum: int = 16, p4: Probability = "0.1", *, ax: "Axes | None" = None) -> "Axes":
    """The bags of tiles of `board_free_chain`, with an arrow for each spawn.

    Parameters
    ----------
    max_sum
        The largest tile sum to draw.
    p4
        The odds that a spawn is a 4.
    ax
        Where to draw. Default: a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    References
    ----------
    J. Lees-Miller, The Mathematics of 2048: Minimum Moves to Win with Markov Chains, jdlm.info, 2017.

    Examples
    --------
    >>> from toolkit.plots import plot_chain_layers
    >>> ax = plot_chain_layers(12)
    """
    if whole_number(max_sum, "max_sum", 8) > MAX_DRAWN_SUM:
        raise TooLarge(f"a picture of the chain takes tile sums up to {MAX_DRAWN_SUM}")
    layout, openings = chain_layout(max_sum, p4)
    ax = canvas(ax, layout.inches, "The board-free chain: all equal pairs merge, then a tile spawns")
    layout.draw(ax)
    from matplotlib.patches import FancyBboxPatch

    half = _SPACING.half_width
    for bag, (x, y) in layout.places.items():
        ax.add_patch(FancyBboxPatch((x - half + 0.1, y - 0.2), 2 * half - 0.2, 0.4, "round,pad=0.1", fc="w", ec=INK))
        label = _bag_text(bag) + f"  ({float(openings.get(bag, 0)):.3g})" * (bag in openings)
        ax.text(x, y, label, size=min(9, 105 / len(label)), ha="center", va="center")
    spawns = [key(f"a {tile} spawns ({float(odds):.3g})", **_style(tile)) for tile, odds in _spawns(p4).items()]
    legend_below(ax, [key("the opening (its chance)", lw=0.8), *spawns], columns=3)
    return ax


def _bag_text(bag: Bag) -> str:
    return ", ".join(map(str, bag)) or "empty"


def _spawns(p4: Probability) -> dict[int, Fraction]:
    odds = probability(p4, "p4")
    return {tile: chance for tile, chance in ((2, 1 - odds), (4, odds)) if chance}


def _style(tile: int) -> dict[str, object]:
    return {"color": BLUE, "lw": 1.5} if tile == 2 else {"color": RED, "lw": 1, "ls": "--"}


def chain_layout(max_sum: int, p4: Probability) -> tuple[Layered, dict[Bag, Fraction]]:
    """The chain up to this sum, and the chance of each opening."""
    rules, spawns = get_rules(), _spawns(p4)
    openings: dict[Bag, Fraction] = defaultdict(Fraction)
    for first, chance in spawns.items():
        for second, other_chance in spawns.items():
            openings[tuple(sorted((first, second)))] += chance * other_chance
    arrows = [Arrow((), bag, {"color": INK, "lw": 0.8}) for bag in openings]
    bags = list(openings)
    for bag in bags:  # which grows
        ranks, _ = rules.slide_rule(tuple(map(rules.tiles.rank, bag)), rules.tiles)
        for tile in spawns:
            following = tuple(sorted([tile, *(rules.tiles.value(rank) for rank in ranks if rank)]))
            if sum(following) <= max_sum:
                arrows.append(Arrow(bag, following, _style(tile)))
                bags += [following] * (following not in bags)
    return Layered({bag: sum(bag) for bag in [(), *bags]}, arrows, _SPACING), openings


def _solved(chain: Chain | int, tile: int | None) -> Chain:
    if isinstance(chain, Chain):
        if tile not in (None, chain.tile):
            raise InputError(f"this chain goes to {chain.tile}, not to tile={tile}")
        return chain
    return board_free_chain(chain if tile is None else goal_tile(tile, chain=None if chain == 2048 else chain))


def plot_moves_to_win(chain: Chain | int = 2048, *, tile: int | None = None, ax: "Axes | None" = None) -> "Axes":
    """The distribution of the moves that `board_free_chain` takes. It is not a sample.

    Parameters
    ----------
    chain
        A `Chain`, or its tile.
    tile
        The same as a number in place of the chain.
    ax
        Where to draw. Default: a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    References
    ----------
    J. Lees-Miller, The Mathematics of 2048: Minimum Moves to Win with Markov Chains, jdlm.info, 2017.

    Examples
    --------
    >>> from toolkit.plots import plot_moves_to_win
    >>> ax = plot_moves_to_win(tile=64)
    """
    chain = _solved(chain, tile)
    least = _TAIL * max(chain.distribution.values())
    shown = {moves: float(chance) for moves, chance in chain.distribution.items() if chance >= least}
    ax = chart(ax, f"Moves to {chain.target} in the board-free chain", "moves to win", "probability")
    ax.bar(list(shown), list(shown.values()), width=0.85 if len(shown) < 100 else 1, color=BLUE, lw=0)
    label = f"mean {float(chain.mean):,.1f}\nstandard deviation {float(chain.variance) ** 0.5:,.1f}"
    ax.axvline(float(chain.mean), color=RED, label=f"{label}\npossible: {chain.fewest:,} to {chain.most:,}")
    legend_beside(ax)
    whole_numbers(ax.xaxis)
    return ax


def plot_winning_bags(chain: Chain | int = 2048, *, tile: int | None = None, ax: "Axes | None" = None) -> "Axes":
    """The chance of each bag of tiles that `board_free_chain` can win with. Those below 0.001 are left out.

    Parameters
    ----------
    chain, tile
        As in `plot_moves_to_win`.
    ax
        Where to draw. Default: a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    References
    ----------
    J. Lees-Miller, The Mathematics of 2048: Minimum Moves to Win with Markov Chains, jdlm.info, 2017.

    Examples
    --------
    >>> from toolkit.plots import plot_winning_bags
    >>> ax = plot_winning_bags(tile=64)
    """
    chain = _solved(chain, tile)
    bags = sorted((bag for bag, chance in chain.endings.items() if chance >= LEAST_SHOWN), key=lambda b: (sum(b), b))
    title = f"How the chain makes {chain.target}: the {len(bags)} likeliest of {len(chain.endings)} bags"
    ax = chart(ax, title, "probability", "tiles at the win")
    sums = sorted(set(map(sum, bags)))
    for total, colour in zip(sums, shades(len(sums)), strict=True):
        rows = {row: float(chain.endings[bag]) for row, bag in enumerate(bags) if sum(bag) == total}
        bars = ax.barh(list(rows), list(rows.values()), color=colour, label=f"{total:,}")
        ax.bar_label(bars, fmt="%.3f", padding=3, size=8)
    ax.set_yticks(range(len(bags)), map(_bag_text, bags), size=9)
    ax.set_ylim(len(bags) - 0.4, -0.6)
    ax.margins(x=0.1)
    ax.grid(visible=False)
    legend_beside(ax, title="tile sum")
    return ax
