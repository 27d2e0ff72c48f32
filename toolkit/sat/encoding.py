"""A finished formula: its size and named variables, its DIMACS or QDIMACS text, and the game in a model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

from toolkit import __version__
from toolkit._budget import Budget
from toolkit._results import Result, Table, alternatives
from toolkit.errors import CheckFailed, InputError
from toolkit.formats.text import Source, quoted, write_text
from toolkit.games import Record
from toolkit.sat.encoder import AIDS, Encoder, encode_moves
from toolkit.sat.formula import FALSE, Literal
from toolkit.sat.limits import SizeEstimate, check_moves
from toolkit.sat.question import Question
from toolkit.sat.referee import check_game


def checked_aids(aids: Iterable[str]) -> tuple[str, ...]:
    chosen = list(aids) if isinstance(aids, Iterable) and not isinstance(aids, str) else [aids]
    for aid in chosen:
        if aid not in AIDS:
            raise InputError(f"unknown aid {quoted(str(aid))}: choose from {alternatives(AIDS)}")
    return tuple(aid for aid in AIDS if aid in chosen)


class Encoding(Result):
    """A formula that is satisfiable, or as a QBF true, exactly if the answer to its question is yes."""

    def __init__(self, encoder: Encoder) -> None:
        self.question, self._encoder, self._formula = encoder.question, encoder, encoder.formula

    @property
    def variables(self) -> int:
        return self._formula.variables

    @property
    def clauses(self) -> list[Sequence[Literal]]:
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
        write_text(path, self.dimacs())

    def _comments(self) -> Iterator[str]:
        question = self.question
        yield f"complexity2048 {__version__}, toolkit.sat, with the aids: {', '.join(self._encoder.aids) or 'none'}"
        yield from str(self).split("\n")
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


def encode(question: Question, *, aids: Iterable[str] = AIDS, force: bool = False) -> Encoding:
    """The question as a CNF or, against hostile spawns, a QBF. One past the size limit is refused, unless `force`."""
    aids = checked_aids(aids)
    check_moves(question)
    estimate = SizeEstimate(question, aids)
    if not force:
        estimate.check(question.bound)
    return Encoding(encode_moves(question, aids, Budget()))
