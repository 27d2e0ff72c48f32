"""The chance of each slide of one position."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from toolkit._results import Result, Table, parts_text, plural
from toolkit.games import Board, Rules
from toolkit.solve.horizon import Interval
from toolkit.solve.policies import best_options

TABLE, HORIZON, DEEPENING = "table", "horizon", "deepening"
EXACT, BOUNDED = "exact", "bounded"


@dataclass(frozen=True, repr=False)
class Endgame(Result):
    """The best chance that a slide, this one or a later one, makes the `tile`.

    Attributes
    ----------
    rules, board, tile
        What was asked.
    intervals
        For each direction, proved bounds (low, high) on its chance, or None if the slide is not allowed.
    interval
        The same for the position.
    assumed
        What the answer assumes, and what it says of the unrestricted game.
    method
        `table`, `horizon` (within so many `moves`) or `deepening` (which looked so many `moves` ahead).
    moves
        See `method`.
    afterstates
        The size of the table.
    hints
        In Threes! without a given hint, an answer for each that may show, with its `next` and its `probability`.
        The slides here are then those of a player who must choose before it shows.
    next, probability
        Of such a hint.

    Examples
    --------
    >>> from toolkit.endgame import endgame
    >>> found = endgame("4 4/. .", 8, moves=1)
    >>> found.slides, found.status
    ({'L': 1.0, 'R': 1.0, 'U': None, 'D': 0.0}, 'exact')
    """

    rules: Rules
    board: Board
    tile: int
    intervals: Mapping[str, Interval | None]
    interval: Interval
    assumed: str
    method: str
    moves: int | None = None
    afterstates: int | None = None
    next: tuple[int, ...] | None = None
    probability: Fraction = Fraction(1)
    hints: tuple["Endgame", ...] = ()

    @property
    def slides(self) -> dict[str, float | None]:
        """Each slide's chance, or its lower bound. None if it is not allowed."""
        return {direction: None if found is None else found.low for direction, found in self.intervals.items()}

    @property
    def best_slides(self) -> tuple[str, ...]:
        """Those with the highest chance, or lower bound, up to rounding."""
        return best_options({direction: chance for direction, chance in self.slides.items() if chance is not None})

    @property
    def best(self) -> str | None:
        """One of the `best_slides`, or None if no slide is allowed."""
        return max(self.best_slides, key=lambda direction: self.slides[direction] or 0, default=None)

    @property
    def chance(self) -> float:
        """That of the position with the best play, or its lower bound."""
        return self.interval.low

    @property
    def status(self) -> str:
        """`exact`, or `bounded` if some slide has only an interval."""
        return EXACT if all(found is None or found.decided for found in self.intervals.values()) else BOUNDED

    def __repr__(self) -> str:
        return f"<Endgame: best {self.best}, chance of {self._label} {self.interval}>"

    def __str__(self) -> str:
        return parts_text(self._parts())

    @property
    def _label(self) -> str:
        return self.rules.tiles.label(self.rules.tiles.rank(self.tile))

    def _parts(self) -> list[object]:
        tables = [hint._table() for hint in self.hints or [self]]
        overall = f"Before the hint shows, the chance is {self.interval}." * bool(self.hints)
        size = f" The table has {plural(self.afterstates, 'afterstate')}." if self.afterstates else ""
        return [self.board, *tables, overall, self.assumed + size]

    def _table(self) -> Table:
        hinted = f"next {' or '.join(map(str, self.next))}" if self.next else "slide"
        within = f" within {plural(self.moves or 0, 'move')}" * (self.method == HORIZON)
        rows = [
            (hinted + f" (odds {self.probability})" * (self.probability != 1), f"chance of {self._label}{within}", "")
        ]
        for direction, found in self.intervals.items():
            mark = "best" if self.status == EXACT or found == self.interval else "best lower bound"
            is_best = direction in self.best_slides and found is not None and found.low > 0
            rows.append((direction, "not allowed" if found is None else str(found), mark * is_best))
        return Table(rows, "<<<")

    def to_json(self) -> dict[str, Any]:
        found = {
            **self.rules.to_json(),
            "board": self.board.to_json(),
            "tile": self.rules.tiles.written(self.rules.tiles.rank(self.tile)),
            "slides": self.slides,
            "best": self.best,
            "chance": self.chance,
            "status": self.status,
            "intervals": {direction: found and list(found) for direction, found in self.intervals.items()},
            "interval": list(self.interval),
            "assumed": self.assumed,
            "method": self.method,
            "moves": self.moves,
            "afterstates": self.afterstates,
        }
        hinted = {"next": list(self.next), "probability": float(self.probability)} if self.next else {}
        return found | hinted | ({"hints": [hint.to_json() for hint in self.hints]} if self.hints else {})
