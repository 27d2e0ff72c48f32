"""The value of a start, and of each slide from a board, under each objective."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any, Self

from toolkit._results import Result, Table, number_text, parts_text
from toolkit.games import DIRECTIONS, Board, Rules, State
from toolkit.solve.choosing import best_options
from toolkit.solve.lookahead import Lookahead, Row
from toolkit.solve.objectives import Number, Objective, catalogue
from toolkit.solve.start import Given

DIGITS = 12  # of a probability


@dataclass(frozen=True, repr=False)
class Figures(Result):
    """Each figure comes from the best play for that figure alone. One that was not asked for is None."""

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
        return self._figure("expected_score")  # type: ignore[no-any-return]

    @property
    def win_probability(self) -> dict[int, Number]:
        """By tile: the best chance of that tile, or a larger one."""
        return {self.rules.tiles.value(aim.wins_at): value for aim, value in self._values.items() if aim.wins_at}

    @property
    def guaranteed_tile(self) -> int | None:
        return self._figure("guaranteed_tile")  # type: ignore[no-any-return]

    @property
    def max_score(self) -> int | None:
        return self._figure("max_score")  # type: ignore[no-any-return]

    @property
    def min_score(self) -> int | None:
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
    """The figures of a board, and in `slides` those of each legal slide. `best` holds each objective's best slides.

    In Threes! without a given hint, `hints` has an analysis for each, with its `next` and its `probability`.
    `slides` and `best` then describe a player who must choose before the hint shows.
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
        rows = [[hinted + f" (odds {self.probability})" * (self.probability != 1), *DIRECTIONS, "best"]]
        for aim in self._listed():
            texts = [self.slides[way]._text(aim) if way in self.slides else "illegal" for way in DIRECTIONS]
            rows.append([_label(aim), *texts, " = ".join(self.best[aim.name])])
        fractions = [slide._fractions(f"{way}: ") for way, slide in self.slides.items()]
        return [Table(rows, "<>>>><"), *fractions]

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
        return tuple(rules.tiles.value(rank) for rank, _ in state.hint) if state.stock.deck else None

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
