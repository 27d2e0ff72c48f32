"""The decision on one board, and the estimate of how many there are."""

from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil, floor
from textwrap import fill
from typing import Any

from toolkit._results import Result, Table, YesOrNo, number_json
from toolkit.games import Board, Record, Rules
from toolkit.reach.superset import Superset


@dataclass(frozen=True)
class ScoreClaim:
    """What is known of a claimed score. `answer` is `yes` only if the game that was found has that very score."""

    score: int
    answer: str
    reason: str
    range: tuple[int, int] | None


@dataclass(frozen=True)
class Decision(YesOrNo):
    """Whether a board can occur in a game, from `decide`. A yes is true, a no is false, and an unknown is neither.

    Attributes
    ----------
    rules, board
        What was asked.
    answer
        `yes`, `no` or `unknown`, for the board with its hint.
    reason
        In words.
    record
        The game of a yes. It has passed the referee.
    score
        Of that game.
    invariant
        The name of the one that the board breaks, if that is the reason for a no.
    depth
        The furthest that a search got back: how far the tile sum there lies below the board's.
    layers
        For a no by search: by depth, how many afterstates (in Threes!, positions) could have come before the board, up
        to symmetry.
    way_back
        It leads, latest first, to a deepest one of them.
    claim
        The verdict on a claimed score.
    next
        The hint that the question came with: the values that the next tile may have, or none for any bonus.

    Examples
    --------
    >>> from toolkit.reach import decide
    >>> found = decide("2 4/. .")
    >>> found.answer, found.moves
    ('yes', 0)
    """

    rules: Rules
    board: Board
    answer: str
    reason: str
    record: Record | None = None
    score: int | None = None  # of the record
    invariant: str | None = None
    depth: int = 0
    layers: dict[int, int] = field(default_factory=dict, repr=False, hash=False)
    way_back: tuple[Board, ...] = field(default=(), repr=False)
    claim: ScoreClaim | None = None
    next: tuple[int, ...] | None = None

    @property
    def shape(self) -> tuple[int, int]:
        """That of the board."""
        return self.board.size

    @property
    def moves(self) -> int | None:
        """How many the `record` has."""
        return None if self.record is None else len(self.record.moves)

    def _verdicts(self) -> list[str]:
        return [f"{self.answer}: {self.reason}", *([f"score: {self.claim.reason}"] if self.claim else [])]

    def __str__(self) -> str:
        return "\n".join([*(fill(verdict, 100) for verdict in self._verdicts()), "", str(self.board), *self._hint()])

    def _label(self, tile: int) -> str:
        return self.rules.tiles.label(self.rules.tiles.rank(tile))

    def _hint(self) -> list[str]:
        """As it pastes back in."""
        return [] if self.next is None else [f"next: {' '.join(map(self._label, self.next)) or '+'}"]

    def _parts(self) -> list[object]:
        return [*self._verdicts(), self.board, *self._hint()]

    def to_json(self) -> dict[str, Any]:
        facts = {key: getattr(self, key) for key in ("answer", "reason", "invariant", "depth", "moves", "score")}
        counted = "positions" if self.rules.cards else "afterstates"
        facts["layers"] = [{"depth": depth, counted: count} for depth, count in self.layers.items()]
        facts["way_back"] = [board.to_json() for board in self.way_back]
        if self.rules.cards:
            facts["next"] = None if self.next is None else [*map(number_json, self.next)]
        if self.claim:
            lowest, highest = self.claim.range or (None, None)
            facts["claimed_score"] = number_json(self.claim.score)
            facts |= {"score_answer": self.claim.answer, "score_reason": self.claim.reason}
            facts |= {"min_score": lowest, "max_score": highest}
        return {**facts, **self.rules.to_json(), "board": self.board.to_json()}


@dataclass(frozen=True)
class StateEstimate(Result):
    """An estimate of a game's states up to symmetry, from `estimate_states`.

    Attributes
    ----------
    superset
        The boards that were sampled.
    seed
        Of the sample.
    samples
        How many were screened by a short search.
    survivors
        How many of them passed.
    full
        How many, the first, were decided in full.
    yes, no, unknown
        The answers for those.
    estimate
        Of the states.
    low, high
        A 95% interval, which covers the unknowns.
    raw_low, raw_high
        The same for the states without symmetry.

    Examples
    --------
    >>> from toolkit.reach import estimate_states
    >>> found = estimate_states("2x2", samples=200, threads=1)
    >>> found.low <= found.estimate <= found.high
    True
    """

    superset: Superset
    seed: int
    samples: int
    survivors: int
    full: int
    yes: int
    no: int
    unknown: int
    estimate: int
    low: int
    high: int
    raw_low: int
    raw_high: int
    _parameters: dict[str, Any] = field(repr=False, hash=False)

    @property
    def rules(self) -> Rules:
        """The game."""
        return self.superset.rules

    @property
    def shape(self) -> tuple[int, int]:
        """Its rows and columns."""
        return self.superset.shape

    @property
    def tile(self) -> int | None:
        """Only boards below it count, if it is given."""
        return self.superset.tile

    @property
    def status(self) -> str:
        """Always `estimate`."""
        return "estimate"

    @property
    def margin(self) -> float:
        """Half the interval's width, as a share of its middle."""
        return (self.high - self.low) / (self.high + self.low)

    def _parts(self) -> list[object]:
        rows = [
            ("states up to symmetry", f"about {_short(self.estimate)}"),
            ("95% interval", f"{range_text(self.low, self.high)} (±{self.margin:.1%})"),
            ("without symmetry", range_text(self.raw_low, self.raw_high)),
            ("superset", f"{self.superset.classes:,} classes, counted exactly"),
        ]
        if self.full < self.samples:
            rows.append(("screened", f"{self.samples:,} samples, of which {self.survivors:,} survive"))
        decided = f"{self.full:,} samples: {self.yes:,} yes, {self.no:,} no, {self.unknown:,} unknown"
        table = Table([*rows, ("decided in full", decided)], "<<", headed=False)
        return [f"estimate for {self.superset.title}, seed {self.seed}", table]

    def __str__(self) -> str:
        return "\n".join(map(str, self._parts()))

    def to_json(self) -> dict[str, Any]:
        keys = "estimate low high raw_low raw_high samples survivors full yes no unknown"
        return {
            **{key: getattr(self, key) for key in keys.split()},
            "status": self.status,
            "tile": self.tile,
            "confidence": 0.95,
            "superset": self.superset.to_json(),
            **self._parameters,
        }


def range_text(low: int, high: int) -> str:
    """The ends are rounded outwards."""
    return f"{_short(low, floor)} to {_short(high, ceil)}"


def _short(count: int, rounding: Any = round) -> str:
    """Four digits of a large number."""
    if count < 10**6:
        return f"{count:,}"
    scale = 10 ** (len(str(count)) - 4)
    return f"{rounding(Fraction(count, scale)) * scale:.3e}".replace("e+0", "e").replace("e+", "e")
