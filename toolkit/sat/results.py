"""An answer with its evidence, and a finished formula with its DIMACS text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

from toolkit import __version__
from toolkit._results import Result, Table, YesOrNo, facts, plural
from toolkit.errors import CheckFailed, InputError
from toolkit.formats import format_record
from toolkit.formats.text import Source, write_text
from toolkit.games import Board, Record, Rules
from toolkit.replay.timeline import Timeline
from toolkit.sat.circuit import FALSE, Literal
from toolkit.sat.encoder import Encoder
from toolkit.sat.question import Question
from toolkit.sat.referee import check_game
from toolkit.sat.strategy import Strategy

_SLIDES_SHOWN = 200
_BOARDS_SHOWN = 12


@dataclass(frozen=True)
class Answer(YesOrNo):
    """Whether a goal can be reached, from `decide`. A yes is true, a no is false, and an unknown is neither.

    Attributes
    ----------
    question
        What was asked.
    answer
        `yes`, `no` or `unknown`. A yes has passed the referee.
    reason
        In words.
    solver
        The one that answered.
    seconds
        How long it took.
    record
        The game of a yes. Against hostile spawns, that in which the dealer holds out longest against the `strategy`.
    board
        Where the record ends.
    strategy
        Of a yes against hostile spawns.
    ruled_out
        The most moves that were shown not to suffice.
    variables, clauses
        The size of the formula.
    positions
        How many the direct search met.
    proof_moves
        The written proof refutes the formula for this many moves.

    Examples
    --------
    >>> from toolkit.sat import ask, decide
    >>> found = decide(ask("2 2/. .", tile=4, moves=1))
    >>> found.answer, found.moves
    ('yes', 1)
    """

    question: Question
    answer: str
    reason: str
    solver: str
    seconds: float = field(compare=False)
    record: Record | None = None
    board: Board | None = None  # where the record ends
    strategy: Strategy | None = field(default=None, compare=False)
    ruled_out: int | None = None  # the most moves that were shown not to suffice
    variables: int | None = None
    clauses: int | None = None
    positions: int | None = None  # that the direct search met
    proof_moves: int | None = None  # the written proof refutes the formula for this many moves

    @property
    def rules(self) -> Rules:
        """Those of the question."""
        return self.question.rules

    @property
    def shape(self) -> tuple[int, int]:
        """That of the question."""
        return self.question.shape

    @property
    def tile(self) -> int | None:
        """The one that was asked for, if any."""
        return self.question.tile

    @property
    def moves(self) -> int | None:
        """How many the `record` has."""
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
            return f"unknown: it takes more than {plural(self.ruled_out, 'move')}, if it can be done at all"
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


class Encoding(Result):
    """A formula that is satisfiable, or as a QBF true, exactly if the answer to its question is yes. `encode` makes it.

    Examples
    --------
    >>> from toolkit.sat import ask, encode
    >>> encoding = encode(ask("2 2/. .", tile=8, moves=3))
    >>> f"p cnf {encoding.variables} {len(encoding.clauses)}" in encoding.dimacs()
    True
    """

    def __init__(self, encoder: Encoder) -> None:
        self.question, self._encoder, self._formula = encoder.question, encoder, encoder.formula

    @property
    def variables(self) -> int:
        """How many there are."""
        return self._formula.variables

    @property
    def clauses(self) -> list[Sequence[Literal]]:
        """Each a list of literals."""
        return self._formula.clauses

    @property
    def groups(self) -> Mapping[str, Mapping[tuple[object, ...], Literal]]:
        """The literal of each named variable, such as `groups["slide"][1, "L"]`. Literal 1 is always true."""
        return self._formula.groups

    @property
    def prefix(self) -> list[tuple[str, list[int]]]:
        """The quantifier blocks, `e` or `a`, from the outermost."""
        return self._formula.prefix

    def __repr__(self) -> str:
        kind = "QBF" if self.question.hostile else "CNF"
        return f"<{kind} of {self.variables:,} variables and {len(self.clauses):,} clauses>"

    def __str__(self) -> str:
        return "\n".join(map(str, self._parts()))

    def _parts(self) -> list[object]:
        groups = [group for group in self._formula.groups.values() if group]
        rows = [(f"{group.name}[{group.indices}]", group.meaning) for group in groups]
        return [f"{repr(self)[1:-1]}, for {self.question}", Table(rows, "<<", headed=False)]

    def to_json(self) -> dict[str, Any]:
        return {"variables": self.variables, "clauses": len(self.clauses), **self.question.to_json()}

    def dimacs(self) -> str:
        """The formula with its variables explained: DIMACS, or against hostile spawns QDIMACS."""
        return self._formula.dimacs(self._comments(), quantified=self.question.hostile)

    def write(self, path: Source) -> None:
        """Write its DIMACS text to a file."""
        write_text(path, self.dimacs())

    def _comments(self) -> Iterator[str]:
        question = self.question
        yield f"complexity2048 {__version__}, toolkit.sat, with the aids: {', '.join(self._encoder.aids) or 'none'}"
        yield from str(self).splitlines()
        yield "Rows and columns count from 0 at the top left, and moves from 1."
        if question.start:
            yield f"start: {question.start.inline()}"
        for move, spawns in enumerate(question.script.spawns[: question.bound] if question.script else (), 1):
            yield f"script, move {move}: {' '.join(str(number) for spawn in spawns for number in spawn) or '-'}"
        if question.hostile:
            yield "A number that names no legal option of the dealer stands for the first legal one."
        else:
            yield "To turn a model into a record, repeat the command that wrote this file with --model MODEL."
        yield "Variable 1 is true. Each line below gives a name's literal; a name that is missing is false."
        yield "The other variables are gates and counters, which these determine."
        for group in self._formula.groups.values():
            for index, literal in group.items():
                if literal != FALSE:
                    yield f"{group.name}[{','.join(map(str, index))}] = {literal}"

    def decode(self, model: Iterable[int]) -> Record:
        """The game in a model, given as literals, once the referee has replayed it. Unlisted variables are false."""
        if self.question.hostile:
            raise InputError("against hostile spawns no single model shows a win; the evidence is a strategy")
        if not isinstance(model, Iterable):
            raise InputError(f"a model is a list of literals, not {model!r}; an unsatisfiable formula has none")
        listed = set(model)
        other = "is it from this question, with the same options and release?"
        if not all(isinstance(x, Integral) and abs(x) <= self.variables for x in listed):
            raise InputError(f"the model has literals beyond the formula's {self.variables:,} variables; {other}")
        if both := [x for x in listed if x > 0 and -x in listed]:
            raise InputError(f"the model makes variable {min(both)} both true and false")
        true = {x if x in listed else -x for x in range(1, self.variables + 1)}
        for number, clause in enumerate(self.clauses, 1):
            if true.isdisjoint(clause):
                raise CheckFailed(f"the model does not satisfy clause {number:,}; {other}")
        record = self._encoder.record(true)
        check_game(self.question, record)
        return record
