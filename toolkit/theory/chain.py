"""Lees-Miller's board-free chain: 2048 with the tiles in a bag, where every equal pair merges at once."""

from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toolkit._arguments import goal_tile
from toolkit._results import Result, facts
from toolkit.errors import TooLarge
from toolkit.games import get_rules
from toolkit.games.catalogue import Probability, probability
from toolkit.theory.counting import target_rank

Bag = tuple[int, ...]  # ranks, rising
Chance = float | Fraction

MAX_TARGET = 131072
MAX_EXACT_TARGET = 4096


@dataclass(frozen=True)
class Chain(Result):
    """How many moves it takes to make a tile if there is no board, and all equal tiles merge at once.

    The tiles then form a *bag*. No real player does better on average. `board_free_chain` makes it.

    Attributes
    ----------
    target
        The tile.
    states
        How many bags there are, the empty one too.
    distribution
        From every possible number of moves to its probability. As floats, the far tails round to 0.
    endings
        From each winning bag to its probability.

    References
    ----------
    J. Lees-Miller, The Mathematics of 2048: Minimum Moves to Win with Markov Chains, jdlm.info, 2017.

    Examples
    --------
    >>> from toolkit.theory import board_free_chain
    >>> chain = board_free_chain(2048)
    >>> chain.fewest, round(chain.mean, 1)
    (519, 938.8)
    """

    target: int
    states: int
    distribution: dict[int, Chance] = field(repr=False, hash=False)
    endings: dict[tuple[int, ...], Chance] = field(repr=False, hash=False)

    @property
    def tile(self) -> int:
        """The `target`."""
        return self.target

    @property
    def mean(self) -> Chance:
        """The expected number of moves."""
        return sum(moves * chance for moves, chance in self.distribution.items())

    @property
    def variance(self) -> Chance:
        """Of the number of moves."""
        mean = self.mean
        return sum((moves - mean) ** 2 * chance for moves, chance in self.distribution.items())

    @property
    def fewest(self) -> int:
        """The fewest moves that can do it."""
        return min(self.distribution)

    @property
    def most(self) -> int:
        """The most moves that it can take."""
        return max(self.distribution)

    def __str__(self) -> str:
        return (
            f"{float(self.mean):,.4f} moves to {self.target} on average, variance {float(self.variance):,.4f}, "
            f"from {self.fewest:,} to {self.most:,}; {self.states:,} states, of which {len(self.endings)} absorb"
        )

    def _parts(self) -> list[object]:
        rows = {
            "mean moves": f"{float(self.mean):,.4f}",
            "variance": f"{float(self.variance):,.4f}",
            "fewest moves": self.fewest,
            "most moves": self.most,
            "states": self.states,
            "absorbing states": len(self.endings),
        }
        return [f"The board-free chain to {self.target}", facts(rows)]

    def to_json(self) -> dict[str, Any]:
        return {
            "tile": self.tile,
            "target": self.target,
            "states": self.states,
            "mean": float(self.mean),
            "variance": float(self.variance),
            "distribution": [{"moves": n, "probability": float(p)} for n, p in self.distribution.items()],
            "endings": [{"tiles": list(bag), "probability": float(p)} for bag, p in self.endings.items()],
        }


@dataclass
class _Arrivals:
    """The weight of reaching one bag, by the number of spawns so far, from `first` on."""

    first: int
    weights: NDArray[Any]

    def __add__(self, other: "_Arrivals") -> "_Arrivals":
        first = min(self.first, other.first)
        end = max(part.first + len(part.weights) for part in (self, other))
        weights = np.zeros(end - first, self.weights.dtype)
        for part in (self, other):
            weights[part.first - first :][: len(part.weights)] += part.weights
        return _Arrivals(first, weights)


def board_free_chain(
    tile: int = 2048, p4: Probability = "0.1", *, exact: bool = False, target: int | None = None
) -> Chain:
    """The moves to a tile if there is no board, and all equal tiles merge at once.

    Parameters
    ----------
    tile
        The tile to make.
    p4
        The odds that a spawn is a 4.
    exact
        Whether the probabilities are fractions.
    target
        An older name of `tile`.

    Returns
    -------
    Chain
        The whole distribution. Nothing is sampled.

    References
    ----------
    J. Lees-Miller, The Mathematics of 2048: Minimum Moves to Win with Markov Chains, jdlm.info, 2017.

    Examples
    --------
    >>> from toolkit.theory import board_free_chain
    >>> print(board_free_chain())
    938.8099 moves to 2048 on average, variance 69.4767, from 519 to 1,032; 3,487 states, of which 26 absorb
    """
    rules, odds, tile = get_rules(), probability(p4, "p4"), goal_tile(tile, 2048, target=target)
    goal, limit = target_rank(tile, rules, least=8), MAX_EXACT_TARGET if exact else MAX_TARGET
    if tile > limit:
        raise TooLarge(f"the {'exact ' if exact else ''}chain takes targets up to {limit}")
    # Exact weights stay whole numbers, and are divided by a power of the denominator at the end.
    spawns = {
        rank: int(chance * odds.denominator) if exact else float(chance)
        for rank, chance in ((1, 1 - odds), (2, odds))
        if chance
    }
    layers: dict[int, dict[Bag, _Arrivals]] = defaultdict(dict)

    def spawn(bag: Bag, tile_sum: int, arrivals: _Arrivals) -> None:
        for rank, weight in spawns.items():
            layer, reached = layers[tile_sum + (1 << rank)], tuple(sorted((*bag, rank)))
            more = _Arrivals(arrivals.first + 1, arrivals.weights * weight)
            layer[reached] = layer[reached] + more if reached in layer else more

    for rank, weight in spawns.items():
        spawn((rank,), 1 << rank, _Arrivals(1, np.array([weight], object if exact else float)))
    states = 1
    distribution: dict[int, Chance] = defaultdict(int)
    endings: dict[tuple[int, ...], Chance] = defaultdict(int)
    while layers:
        tile_sum = min(layers)
        for bag, arrivals in layers.pop(tile_sum).items():
            states += 1
            if bag[-1] < goal:
                # Sorted into one line, equal tiles touch, so the game's own slide merges every pair.
                spawn(tuple(filter(None, rules.slide_rule(bag, rules.tiles)[0])), tile_sum, arrivals)
                continue
            tiles = tuple(map(rules.tiles.value, bag))
            for spawned, weight in enumerate(arrivals.weights.tolist(), arrivals.first):
                chance = Fraction(weight, odds.denominator**spawned) if exact else weight
                distribution[spawned - 2] += chance
                endings[tiles] += chance
    return Chain(int(tile), states, dict(sorted(distribution.items())), dict(endings))
