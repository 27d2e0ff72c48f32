"""Yes with its evidence, no with its reason, or unknown."""

from dataclasses import dataclass
from typing import Any

from toolkit._results import Result, facts, plural
from toolkit.formats import format_record
from toolkit.games import Board, Record
from toolkit.replay.timeline import Timeline
from toolkit.sat.question import Question
from toolkit.sat.strategy import Strategy

_SLIDES_SHOWN = 200
_BOARDS_SHOWN = 12


@dataclass(frozen=True)
class Answer(Result):
    """`answer` is `yes`, `no` or `unknown`. A yes has passed the referee.

    Against hostile spawns, `record` is the game in which the dealer holds out longest against the `strategy`.
    """

    question: Question
    answer: str
    reason: str
    solver: str
    seconds: float
    record: Record | None = None
    board: Board | None = None  # where the record ends
    strategy: Strategy | None = None
    ruled_out: int | None = None  # the most moves that were shown not to suffice
    variables: int | None = None
    clauses: int | None = None
    positions: int | None = None  # that the direct search met
    proof_moves: int | None = None  # the written proof refutes the formula for this many moves

    def __bool__(self) -> bool:
        raise TypeError('an answer may be "unknown", so it is neither true nor false; compare its .answer with "yes"')

    @property
    def moves(self) -> int | None:
        return None if self.record is None else len(self.record.moves)

    @property
    def shortest(self) -> bool:
        """Whether fewer moves were shown not to suffice."""
        return self.moves is not None and self.moves in (0, -1 if self.ruled_out is None else self.ruled_out + 1)

    def __str__(self) -> str:
        return self._text(f"{self.solver}, {self.seconds:.2f} s")

    def _brief(self) -> str:
        """Without the time, so that a notebook that is run again stays the same."""
        return self._text(self.solver)

    def _text(self, work: str) -> str:
        if self.variables is not None:
            work += f", {self.variables:,} variables, {self.clauses:,} clauses"
        if self.positions is not None:
            work += f", {plural(self.positions, 'position')}"
        lines = [self._verdict(), f"asked: {self.question}", self.reason, work]
        if self.proof_moves is not None:
            lines.append(f"the DRAT proof refutes the formula for {plural(self.proof_moves, 'move')}")
        if self.strategy and self.strategy.first:
            lines += ["", str(self.strategy)]
        elif self.record:
            slides = self._slides()
            lines += ["", *[f"slides: {slides}"] * bool(slides), str(self.board)]
        return "\n".join(lines)

    def _slides(self) -> str:
        moves = self.record.moves if self.record else ()
        return " ".join(move.direction for move in moves[:_SLIDES_SHOWN]) + " ..." * (len(moves) > _SLIDES_SHOWN)

    def _parts(self) -> list[object]:
        rows = {
            "answer": self._verdict(),
            "asked": self.question,
            "evidence": self.reason,
            "solver": self.solver,
            "variables": self.variables,
            "clauses": self.clauses,
            "positions": self.positions,
            "DRAT proof": None if self.proof_moves is None else f"refutes {plural(self.proof_moves, 'move')}",
            "longest game" if self.strategy else "slides": self._slides() or None,
        }
        if not self.record:
            return [facts(rows), self.question.start]
        game = Timeline(self.record, progress=False)
        return [facts(rows), game.strip(None if len(game) <= _BOARDS_SHOWN else [0, -1]), self.strategy]

    def _verdict(self) -> str:
        if self.moves is not None:
            fewest = ", and no fewer" if self.shortest and self.moves else ""
            return f"yes, {'within' if self.strategy else 'in'} {plural(self.moves, 'move')}{fewest}"
        if self.answer == "unknown" and self.ruled_out is not None:
            return f"unknown, but not within {plural(self.ruled_out, 'move')}"
        return self.answer

    def to_json(self) -> dict[str, Any]:
        return {
            "answer": self.answer,
            "moves": self.moves,
            "shortest": self.shortest,
            "ruled_out": self.ruled_out,
            "reason": self.reason,
            "variables": self.variables,
            "clauses": self.clauses,
            "positions": self.positions,
            "solver": self.solver,
            "seconds": round(self.seconds, 3),
            **self.question.to_json(),
            "board": self.board and self.board.to_json(),
            "record": self.record and format_record(self.record),
            "strategy_positions": self.strategy and len(self.strategy.branches),
            "proof_moves": self.proof_moves,
        }
