"""A reviewed game: its moves, the stretches that they form, and the account of luck and play."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import fsum
from typing import Any

from toolkit._frames import Frame, review_frame
from toolkit._results import Result, Table, parts_text, plural
from toolkit.draw.notebook import MAX_SIDE_BY_SIDE, Gallery
from toolkit.games import Board, Record
from toolkit.games.board import whole_number
from toolkit.solve.objectives import Number
from toolkit.solve.results import number_out

WORST = 5  # how many mistakes are shown, unless another number is asked for


def _total(numbers: Iterable[Number]) -> Number:
    listed = list(numbers)
    return fsum(listed) if any(isinstance(number, float) for number in listed) else sum(listed)


@dataclass(frozen=True)
class ReviewedMove:
    """One move of a `Review`.

    Attributes
    ----------
    move
        Its number, counting from 1.
    board
        Before it.
    next
        In Threes!, the hint.
    played
        The slide that was made.
    best
        A slide with the best value: the played one, if that has it.
    slides
        The value after each legal slide, or None for one that the restriction does not allow.
    value
        The best of them.
    loss
        What the played slide gave away.
    luck
        What the spawn then added.
    outcome
        The value after the spawn.

    Examples
    --------
    >>> from toolkit.games import random_game
    >>> from toolkit.review import review
    >>> (move,) = review(random_game("2x2", seed=1), exact=True).worst(1)
    >>> move.value - move.loss + move.luck == move.outcome
    True
    """

    move: int
    board: Board
    next: tuple[int, ...] | None
    played: str
    best: str
    slides: dict[str, Number | None]
    value: Number
    loss: Number
    luck: Number
    outcome: Number

    def to_json(self) -> dict[str, Any]:
        """Its fields, as plain numbers, lists and text."""
        return {
            "move": self.move,
            "played": self.played,
            "best": self.best,
            **{name: number_out(getattr(self, name)) for name in ("loss", "luck", "value", "outcome")},
            "slides": {way: None if value is None else number_out(value) for way, value in self.slides.items()},
            "board": self.board.to_json(),
            "next": self.next and list(self.next),
        }


@dataclass(frozen=True)
class Stretch:
    """Covered moves in a row, for which `end = start - loss + luck + extension`.

    For the lowest score, a loss raises the value and good luck lowers it.

    Attributes
    ----------
    moves
        Each a `ReviewedMove`.
    first, last
        Their numbers.
    start, end
        The values before the first and after the last.
    loss, luck
        The sums over the moves.
    extension
        What the values gain as a horizon moves on with the game. Without one it is 0.

    Examples
    --------
    >>> from toolkit.games import random_game
    >>> from toolkit.review import review
    >>> (whole,) = review(random_game("2x2", seed=1)).stretches
    >>> whole.first, round(whole.end)
    (1, 16)
    """

    moves: tuple[ReviewedMove, ...] = field(repr=False)
    first: int
    last: int
    start: Number
    end: Number
    loss: Number
    luck: Number
    extension: Number

    @classmethod
    def _of(cls, moves: list[ReviewedMove], has_horizon: bool) -> "Stretch":
        first, last = moves[0], moves[-1]
        loss, luck = _total(move.loss for move in moves), _total(move.luck for move in moves)
        gains = (later.value - earlier.outcome for earlier, later in pairwise(moves) if has_horizon)
        return cls(tuple(moves), first.move, last.move, first.value, last.outcome, loss, luck, _total(gains))

    @property
    def _span(self) -> str:
        return f"{self.first:,} to {self.last:,}" if self.first < self.last else f"{self.first:,}"

    def to_json(self) -> dict[str, Any]:
        """Its fields without the moves."""
        account = {name: number_out(getattr(self, name)) for name in ("start", "end", "loss", "luck", "extension")}
        return {"first": self.first, "last": self.last, **account}


@dataclass(frozen=True, repr=False)
class Review(Result):
    """What each move of a game lost against the best slide, from `review`.

    Attributes
    ----------
    record
        The game.
    objective
        What its moves were judged for.
    method
        `solution`, `horizon` or `table`.
    figure
        What a value is, in words.
    assumed
        What the values rest on.
    stretches
        Each a `Stretch` of moves that were covered.

    Examples
    --------
    >>> from toolkit.games import random_game
    >>> from toolkit.review import review
    >>> found = review(random_game("2x2", seed=1))
    >>> found.method, found.total_loss > 0
    ('solution', True)
    """

    record: Record
    objective: str
    method: str
    figure: str
    assumed: str
    stretches: tuple[Stretch, ...]
    _is_chance: bool
    _sign: int
    _shown: int = WORST
    _lists_moves: bool = False

    @cached_property
    def moves(self) -> tuple[ReviewedMove, ...]:
        """Those that are covered."""
        return tuple(move for stretch in self.stretches for move in stretch.moves)

    @property
    def total_loss(self) -> Number:
        """What the played slides gave away, in all stretches."""
        return _total(stretch.loss for stretch in self.stretches)

    @property
    def total_luck(self) -> Number:
        """What the spawns added, in all stretches."""
        return _total(stretch.luck for stretch in self.stretches)

    def worst(self, count: int | None = None) -> list[ReviewedMove]:
        """The moves that lost the most, from the worst on. A move that lost nothing is never among them."""
        mistakes = sorted((move for move in self.moves if move.loss), key=lambda move: -move.loss)
        return mistakes[: self._shown if count is None else whole_number(count, "count", 0)]

    def _text(self, value: Number | None, signed: bool = False) -> str:
        if value is None:
            return "not allowed"
        sign = "+" * (signed and value != 0)
        if isinstance(value, int) or not value:
            return f"{int(value):{sign},}"
        digits = 6 if self._is_chance else 2
        return f"{float(value):{sign},.{digits}f}" if abs(value) >= 10**-digits else f"{float(value):{sign}.1e}"

    @property
    def _game(self) -> str:
        return "{} on {}x{}".format(self.record.rules, *self.record.shape)

    def _coverage(self) -> str:
        moves, covered = len(self.record.moves), len(self.moves)
        mistakes = sum(move.loss > 0 for move in self.moves)
        if not covered:
            return f"It covers none of the {plural(moves, 'move')}." if moves else "The record has no moves."
        share = "every move" if covered == moves else f"{covered:,} of the {plural(moves, 'move')}"
        return f"It covers {share}, and finds {plural(mistakes, 'mistake') if mistakes else 'no mistake'}."

    def _account(self) -> Table:
        """Each row adds up from left to right."""
        has_horizon = self.method == "horizon"

        def row(name: str, stretches: tuple[Stretch, ...]) -> list[str]:
            start, loss, luck, extension, end = (
                _total(getattr(stretch, part) for stretch in stretches)
                for part in ("start", "loss", "luck", "extension", "end")
            )
            changes = [-self._sign * loss, self._sign * luck, *[extension] * has_horizon]
            return [name, self._text(start), *(self._text(change, True) for change in changes), self._text(end)]

        rows = [["moves", "at the start", "play", "luck", *["horizon moving on"] * has_horizon, "at the end"]]
        rows += [row(stretch._span, (stretch,)) for stretch in self.stretches]
        rows += [row("all", self.stretches)] * (len(self.stretches) > 1)
        return Table(rows, "<" + ">" * (len(rows[0]) - 1))

    def _listing(self, moves: Iterable[ReviewedMove]) -> Table:
        directions = self.record.rules.on(*self.record.shape).directions
        rows = [["move", "played", "best", "loss", "luck", *directions]]
        for move in moves:
            values = (self._text(move.slides[way]) if way in move.slides else "illegal" for way in directions)
            account = self._text(move.loss), self._text(self._sign * move.luck, signed=True)
            rows.append([f"{move.move:,}", move.played, move.best, *account, *values])
        return Table(rows, "><<" + ">" * (len(directions) + 2))

    def _parts(self) -> list[object]:
        parts: list[object] = [f"{self._game}, reviewed for {self.figure}.\n{self.assumed}\n{self._coverage()}"]
        parts += [self._account()] * bool(self.stretches)
        if worst := self.worst():
            boards = tuple((_caption(move), move.board) for move in worst[:MAX_SIDE_BY_SIDE])
            parts += ["The worst mistakes, with the value after each slide:", self._listing(worst), Gallery(boards)]
        if self._lists_moves and self.moves:
            parts += ["Every move that is covered:", self._listing(self.moves)]
        return parts

    def __str__(self) -> str:
        return parts_text(self._parts())

    def __repr__(self) -> str:
        covered = f"{len(self.moves):,} of {plural(len(self.record.moves), 'move')}"
        return f"<Review of {self._game} for {self.objective}: {covered}, loss {self._text(self.total_loss)}>"

    def to_frame(self) -> Frame:
        """A pandas frame with a row for each covered move. It needs the `data` extra."""
        return review_frame(self)

    def to_json(self) -> dict[str, Any]:
        return {
            **self.record.rules.to_json(),
            "rows": self.record.shape[0],
            "cols": self.record.shape[1],
            "objective": self.objective,
            "method": self.method,
            "figure": self.figure,
            "assumed": self.assumed,
            "exact": any(isinstance(move.value, Fraction) for move in self.moves),
            "moves_played": len(self.record.moves),
            "total_loss": number_out(self.total_loss),
            "total_luck": number_out(self.total_luck),
            "stretches": [stretch.to_json() for stretch in self.stretches],
            "worst": [move.move for move in self.worst()],
            "moves": [move.to_json() for move in self.moves],
        }


def _caption(move: ReviewedMove) -> str:
    hint = f", next {' or '.join(map(str, move.next))}" if move.next else ""
    return f"before move {move.move:,}{hint}\nplayed {move.played}, best {move.best}"
