"""The figures of a start and of its slides under each objective, and how games under a policy end."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from math import sqrt
from numbers import Real
from typing import Any, Self

from toolkit._results import Result, Table, number_text, parts_text
from toolkit.errors import InputError, Unsupported
from toolkit.games import Board, Rules, State
from toolkit.games.contract import independent_odds
from toolkit.solve.lookahead import Lookahead, Row
from toolkit.solve.objectives import Number, Objective, catalogue
from toolkit.solve.policies import best_options
from toolkit.solve.start import Given

DIGITS = 12  # of a probability
Z = 1.959964  # of a 95% interval
PERCENTILES = (1, 10, 50, 90, 99)


@dataclass(frozen=True, repr=False)
class Figures(Result):
    """What the best play achieves. Each figure has its own best play, and is None unless it was asked for.

    Attributes
    ----------
    rules
        The game.

    Examples
    --------
    >>> from toolkit.solve import solve
    >>> figures = solve("2x2").analyse("4 4/2 .").slides["L"]
    >>> figures.win_probability[8]
    1.0
    """

    rules: Rules
    _values: Mapping[Objective, Any]

    @classmethod
    def _from_row(cls, rules: Rules, objectives: Sequence[Objective], row: Row, exact: bool, **more: Any) -> Self:
        values: dict[Objective, Number] = {aim: aim.sign * value for aim, value in zip(objectives, row, strict=True)}
        certain = next((tile for aim, tile in values.items() if aim.name == "guarantee"), 0)
        for aim, value in values.items():
            if aim.wins_at:  # rounding must not move a chance past 1, nor off it where it is known to be 1
                value = 1 if rules.tiles.value(aim.wins_at) <= certain else min(value, 1)
            values[aim] = int(value) if aim.spawns != "random" else Fraction(value) if exact else float(value)
        return cls(rules, values, **more)

    def _figure(self, key: str) -> Any:
        return next((value for aim, value in self._values.items() if aim.key == key), None)

    @property
    def expected_score(self) -> Number | None:
        """The best mean score, with random spawns."""
        return self._figure("expected_score")  # type: ignore[no-any-return]

    @property
    def win_probability(self) -> dict[int, Number]:
        """By tile: the best chance of that tile, or a larger one."""
        return {self.rules.tiles.value(aim.wins_at): value for aim, value in self._values.items() if aim.wins_at}

    @property
    def guaranteed_tile(self) -> int | None:
        """The largest tile that can be forced, against hostile spawns."""
        return self._figure("guaranteed_tile")  # type: ignore[no-any-return]

    @property
    def max_score(self) -> int | None:
        """The highest score of any game."""
        return self._figure("max_score")  # type: ignore[no-any-return]

    @property
    def min_score(self) -> int | None:
        """The lowest score of any finished game."""
        return self._figure("min_score")  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        shown = ", ".join(f"{aim.name} {self._text(aim)}" for aim in self._listed())
        return f"<{type(self).__name__}: {shown}>"

    def __str__(self) -> str:
        return parts_text(self._parts())

    def _parts(self) -> list[object]:
        rows = [(_label(aim), self._text(aim), f"{aim.spawns} spawns") for aim in self._listed()]
        return [Table(rows, "<><", headed=False), self._fractions()]

    def _listed(self) -> list[Objective]:
        """Of a run of tiles that are certain, or out of reach, only the one next to the open ones."""
        ordered = sorted(self._values, key=lambda aim: aim.wins_at)
        wins = [aim for aim in ordered if aim.wins_at]
        certain = [aim for aim in wins if self._is_certain(aim)]
        hidden = {*certain[:-1], *[aim for aim in wins if not self._values[aim]][1:]}
        return [aim for aim in ordered if aim not in hidden]

    def _is_certain(self, aim: Objective) -> bool:
        value, guaranteed = self._values[aim], self.guaranteed_tile
        if isinstance(value, Fraction) or guaranteed is None:
            return isinstance(value, Fraction) and value == 1
        return self.rules.tiles.value(aim.wins_at) <= guaranteed

    def _text(self, aim: Objective) -> str:
        value = self._values[aim]
        if aim.spawns != "random":
            return number_text(value) if aim.adds else self.rules.tiles.label(self.rules.tiles.rank(value))
        if not aim.wins_at:
            return f"{float(value):,.6f}" if value < 1e9 else f"{float(value):.{DIGITS}e}"
        if self._is_certain(aim) or not value:
            return str(int(value))
        text = chance_text(value)
        known_to_fall_short = self.guaranteed_tile is not None or isinstance(value, Fraction)
        return f">0.{'9' * DIGITS}" if known_to_fall_short and text.startswith("1.0") and "e" not in text else text

    def _fractions(self, prefix: str = "") -> str:
        exact = [(aim, value) for aim in self._values if isinstance(value := self._values[aim], Fraction)]
        return "\n".join(
            f"{prefix}{_label(aim)} = {number_out(value)}" for aim, value in exact if value.denominator > 1
        )

    def to_json(self) -> dict[str, Any]:
        return keyed(self.rules, {aim: number_out(value) for aim, value in self._values.items()})


@dataclass(frozen=True, repr=False)
class Analysis(Figures):
    """The `Figures` of one board, and of each of its slides.

    Attributes
    ----------
    rules
        The game.
    board
        With the player to move.
    slides
        The `Figures` after each legal slide.
    best
        For each objective, its best slides.
    next, probability
        Of a hint of Threes!.
    hints
        In Threes! without a given hint, an analysis for each. `slides` and `best` then describe a player who must
        choose before the hint shows.

    Examples
    --------
    >>> from toolkit.solve import solve
    >>> analysis = solve("2x2").analyse("4 4/2 .")
    >>> sorted(analysis.slides), analysis.guaranteed_tile
    (['D', 'L', 'R'], 8)
    """

    board: Board
    slides: dict[str, Figures]
    best: dict[str, tuple[str, ...]]
    next: tuple[int, ...] | None = None
    probability: Fraction = Fraction(1)
    hints: tuple["Analysis", ...] = field(default=())

    def _parts(self) -> list[object]:
        if self.hints:
            return [self.board, *super()._parts(), *(part for hint in self.hints for part in hint._table())]
        return [self.board, *self._table()]

    def _table(self) -> list[object]:
        hinted = f"next {' or '.join(map(str, self.next))}" if self.next else ""
        if not self.slides:
            return ["the game is over", *super()._parts()]
        directions = self.rules.directions(self.board)
        rows = [[hinted + f" (odds {self.probability})" * (self.probability != 1), *directions, "best"]]
        for aim in self._listed():
            texts = [self.slides[way]._text(aim) if way in self.slides else "illegal" for way in directions]
            rows.append([_label(aim), *texts, " = ".join(self.best[aim.name])])
        fractions = [slide._fractions(f"{way}: ") for way, slide in self.slides.items()]
        return [Table(rows, f"<{'>' * len(directions)}<"), *fractions]

    def to_json(self) -> dict[str, Any]:
        report = {
            **super().to_json(),
            "slides": {way: slide.to_json() for way, slide in self.slides.items()},
            "best": keyed(self.rules, {aim: list(self.best[aim.name]) for aim in self._values}),
        }
        if self.hints:
            report["hints"] = [
                {"next": list(hint.next or ()), "probability": float(hint.probability), **hint.to_json()}
                for hint in self.hints
            ]
        return report


def analysis(look: Lookahead, start: Given, exact: bool) -> Analysis:
    rules, aims, board = look.rules, look.objectives, start.board

    def made(value: Row, slides: dict[str, Row], **more: Any) -> Analysis:
        figures = {way: Figures._from_row(rules, aims, look.gains(row, board), exact) for way, row in slides.items()}
        best = {
            aim.name: best_options({way: row[column] for way, row in slides.items()}) for column, aim in enumerate(aims)
        }
        more |= {"board": board, "slides": figures, "best": best}
        return Analysis._from_row(rules, aims, look.gains(value, board), exact, **more)

    def hinted(state: State) -> tuple[int, ...] | None:
        return tuple(rules.tiles.value(rank) for rank, _ in state.hint) if not independent_odds(rules.dealer) else None

    options = [(odds, state, look.slides(state)) for odds, state in start.states]
    hints = [made(look.best(board, rows.values()), rows, next=hinted(s), probability=p) for p, s, rows in options]
    if len(hints) == 1 or not hints[0].slides:
        return hints[0]
    value = look.dealt((odds, look.best(board, rows.values())) for odds, _, rows in options)
    blind = {way: look.dealt((odds, rows[way]) for odds, _, rows in options) for way in hints[0].slides}
    return made(value, blind, hints=tuple(hints))


def _label(aim: Objective) -> str:
    return aim.name if aim.wins_at else aim.key


def chance_text(chance: Number) -> str:
    return f"{float(chance):.{DIGITS}f}" if chance >= 1e-4 or not chance else f"{float(chance):.6e}"


def number_out(number: Number) -> float | str:
    """For JSON: a fraction is text such as `7/9`. Decimal writes integers of any length."""
    if not isinstance(number, Fraction):
        return number
    return f"{Decimal(number.numerator)}/{Decimal(number.denominator)}".removesuffix("/1")


def keyed(rules: Rules, values: Mapping[Objective, Any]) -> dict[str, Any]:
    """Under the keys of the JSON report."""
    return {
        **{aim.key: values.get(aim) for aim in catalogue(rules).values()},
        "win_probability": {rules.tiles.label(aim.wins_at): value for aim, value in values.items() if aim.wins_at},
    }


@dataclass(frozen=True)
class Distribution(Result):
    """How the games of a policy end.

    Attributes
    ----------
    scores
        From each final score to its probability.
    tiles
        From each largest tile to its probability.
    games
        If these are the shares among sampled games, how many. Else None.

    Examples
    --------
    >>> from toolkit.solve import solve
    >>> round(solve("2x2").distribution().expected_score, 6)
    66.964149
    """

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
        """`exhaustive`, or `estimate` for sampled games."""
        return "exhaustive" if self.games is None else "estimate"

    @property
    def expected_score(self) -> Number:
        """The mean of the final score."""
        return sum(score * probability for score, probability in self.scores.items())

    @property
    def standard_deviation(self) -> float:
        """Of the final score."""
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
        scores += [(f"percentile {percent}", f"{self.percentile(percent):,}") for percent in PERCENTILES if self.scores]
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
class Moments(Distribution):
    """A `Distribution` that has the score's mean and spread, but not the probability of each score."""

    _mean: float = 0.0
    _deviation: float = 0.0

    @property
    def expected_score(self) -> Number:
        return self._mean

    @property
    def standard_deviation(self) -> float:
        return self._deviation

    def percentile(self, percent: float) -> int:
        raise Unsupported("a batched evaluation has the mean and the spread of the score, but not its percentiles")


@dataclass(frozen=True)
class Evaluation(Result):
    """How a policy of yours does, beside the best play.

    Attributes
    ----------
    policy
        The `Distribution` of its endings.
    optimum
        The `Figures` of the best play.

    Examples
    --------
    >>> from toolkit.solve import solve
    >>> found = solve("2x2").evaluate(lambda state, directions: directions[0])
    >>> found.expected_score < found.optimum.expected_score
    True
    """

    policy: Distribution
    optimum: Figures

    @property
    def expected_score(self) -> Number:
        """That of the policy."""
        return self.policy.expected_score

    @property
    def win_probability(self) -> dict[int, Number]:
        """The policy's chance of each tile."""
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
