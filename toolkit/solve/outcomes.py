"""How games under a policy end."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from math import sqrt
from numbers import Real
from typing import Any

from toolkit._results import Result, Table, parts_text
from toolkit.errors import InputError
from toolkit.solve.figures import Figures, chance_text, number_out
from toolkit.solve.objectives import Number

Z = 1.959964  # of a 95% interval
PERCENTILES = (1, 10, 50, 90, 99)


@dataclass(frozen=True)
class Distribution(Result):
    """The probability of each final score, and of each largest tile. With `games`, the shares among so many."""

    scores: dict[int, Number] = field(repr=False)
    tiles: dict[int, Number]
    games: int | None = None

    @classmethod
    def _of(cls, endings: Iterable[tuple[int, int, Number]], games: int | None = None) -> "Distribution":
        """From each ending's score, largest tile and probability."""
        scores: dict[int, Number] = defaultdict(int)
        tiles: dict[int, Number] = defaultdict(int)
        for score, tile, probability in endings:
            scores[score] += probability
            tiles[tile] += probability
        return cls(dict(sorted(scores.items())), dict(sorted(tiles.items())), games)

    @classmethod
    def _sampled(cls, endings: list[tuple[int, int]]) -> "Distribution":
        return cls._of(((*ending, count / len(endings)) for ending, count in Counter(endings).items()), len(endings))

    @property
    def status(self) -> str:
        return "exhaustive" if self.games is None else "estimate"

    @property
    def expected_score(self) -> Number:
        return sum(score * probability for score, probability in self.scores.items())

    @property
    def standard_deviation(self) -> float:
        mean = self.expected_score
        return sqrt(sum((score - mean) ** 2 * probability for score, probability in self.scores.items()))

    @property
    def interval(self) -> tuple[float, float]:
        """Of the expected score, at 95%. It has no width unless the games were sampled."""
        margin = Z * self.standard_deviation / sqrt(self.games - 1) if self.games else 0
        return float(self.expected_score) - margin, float(self.expected_score) + margin

    def chance_of(self, tile: int) -> Number:
        """That the game ends with this tile, or a larger one."""
        return min(1, sum(probability for largest, probability in self.tiles.items() if largest >= tile))

    def percentile(self, percent: float) -> int:
        """The least score that so many games in a hundred do not pass."""
        if not isinstance(percent, Real) or not 0 <= percent <= 100:
            raise InputError(f"a percentile is a number from 0 to 100, not {percent!r}")
        total: Number = 0
        return next((s for s, p in self.scores.items() if (total := total + p) >= percent / 100), max(self.scores))

    def __str__(self) -> str:
        return parts_text(self._parts())

    def _parts(self) -> list[object]:
        scores = [("mean score", self._mean_text()), ("standard deviation", f"{self.standard_deviation:,.2f}")]
        scores += [(f"percentile {percent}", f"{self.percentile(percent):,}") for percent in PERCENTILES]
        tiles = [(str(tile), self._chance_text(chance)) for tile, chance in self.tiles.items()]
        tables = Table(scores, "<>", headed=False), Table([("largest tile", "probability"), *tiles], ">>")
        return [self._title(), *tables]

    def _title(self) -> str:
        return "exhaustive" if self.games is None else f"estimate from {self.games:,} games, with 95% intervals"

    def _mean_text(self) -> str:
        mean = float(self.expected_score)
        return f"{mean:,.2f} ± {mean - self.interval[0]:,.2f}" if self.games else f"{mean:,.6f}"

    def _chance_text(self, chance: Number) -> str:
        if not self.games:
            return chance_text(chance)
        share, pull = min(1.0, float(chance)), Z * Z / self.games  # Wilson's interval
        margin = sqrt(pull * share * (1 - share) + pull * pull / 4)
        low, high = (max(0, share + pull / 2 + side * margin) / (1 + pull) for side in (-1, 1))
        return f"{share:.3f} ({low:.3f} to {high:.3f})"

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "games": self.games,
            "expected_score": number_out(self.expected_score),
            "low": self.interval[0],
            "high": self.interval[1],
            "scores": {str(score): number_out(chance) for score, chance in self.scores.items()},
            "tiles": {str(tile): number_out(chance) for tile, chance in self.tiles.items()},
        }


@dataclass(frozen=True)
class Evaluation(Result):
    """How a user's `policy` does, beside the `optimum` of each figure."""

    policy: Distribution
    optimum: Figures

    @property
    def expected_score(self) -> Number:
        return self.policy.expected_score

    @property
    def win_probability(self) -> dict[int, Number]:
        kind = Fraction if isinstance(self.expected_score, Fraction) else float
        return {tile: kind(self.policy.chance_of(tile)) for tile in self.optimum.win_probability or self.policy.tiles}

    def __str__(self) -> str:
        return parts_text(self._parts())

    def _parts(self) -> list[object]:
        best, chances = self.optimum.expected_score, self.optimum.win_probability
        rows = [("", "policy", "optimum")]
        rows.append(("expected_score", self.policy._mean_text(), "" if best is None else f"{float(best):,.6f}"))
        for tile, chance in self.win_probability.items():
            rows.append(
                (f"win:{tile}", self.policy._chance_text(chance), chance_text(chances[tile]) if chances else "")
            )
        return [self.policy._title(), Table(rows, "<>>")]

    def to_json(self) -> dict[str, Any]:
        return {"policy": self.policy.to_json(), "optimum": Figures.to_json(self.optimum)}
