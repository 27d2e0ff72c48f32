"""Yes with its game, no with its reason, or unknown."""

from dataclasses import dataclass, field
from textwrap import fill
from typing import Any

from toolkit._results import Result, number_json
from toolkit.games import Board, Record, Rules


@dataclass(frozen=True)
class Claim:
    """What is known of a claimed score. `answer` is `yes` only if the game that was found has that very score."""

    score: int
    answer: str
    reason: str
    range: tuple[int, int] | None


@dataclass(frozen=True)
class Decision(Result):
    """`answer` is `yes`, `no` or `unknown`, and is about the board alone. The `record` of a yes has passed the referee.

    A no names its broken `invariant`, or else lists in `layers` how many afterstates could have come before the
    board, up to symmetry, by their depth: how far their tile sum lies below the board's. `way_back` then leads, latest
    first, to a deepest one. `depth` is the furthest that a search got.
    """

    rules: Rules
    board: Board
    answer: str
    reason: str
    record: Record | None = None
    score: int | None = None  # of the record
    invariant: str | None = None
    depth: int = 0
    layers: dict[int, int] = field(default_factory=dict, repr=False)
    way_back: tuple[Board, ...] = field(default=(), repr=False)
    claim: Claim | None = None

    def __bool__(self) -> bool:
        raise TypeError('a decision may be "unknown", so it is neither true nor false; compare its .answer with "yes"')

    @property
    def moves(self) -> int | None:
        return None if self.record is None else len(self.record.moves)

    def _verdicts(self) -> list[str]:
        return [f"{self.answer}: {self.reason}", *([f"score: {self.claim.reason}"] if self.claim else [])]

    def __str__(self) -> str:
        return "\n".join([*(fill(verdict, 100) for verdict in self._verdicts()), "", str(self.board)])

    def _parts(self) -> list[object]:
        return [*self._verdicts(), self.board]

    def to_json(self) -> dict[str, Any]:
        facts = {key: getattr(self, key) for key in ("answer", "reason", "invariant", "depth", "moves", "score")}
        facts["layers"] = [{"depth": depth, "afterstates": count} for depth, count in self.layers.items()]
        facts["way_back"] = [board.to_json() for board in self.way_back]
        if self.claim:
            lowest, highest = self.claim.range or (None, None)
            facts["claimed_score"] = number_json(self.claim.score)
            facts |= {"score_answer": self.claim.answer, "score_reason": self.claim.reason}
            facts |= {"min_score": lowest, "max_score": highest}
        return {**facts, **self.rules.to_json(), "board": self.board.to_json()}
