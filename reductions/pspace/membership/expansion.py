"""Deciding a QBF of few universal variables by SAT, with a copy of the inner part for each of their values."""

from bisect import bisect
from collections.abc import Collection, Sequence

from toolkit._budget import Budget
from toolkit.sat.circuit import FALSE, TRUE, Formula, Literal
from toolkit.sat.qbf import Answers
from toolkit.sat.solvers import DEFAULT, Session

MAX_EXPANDED_CLAUSES = 2_000_000

Values = tuple[Literal, ...]  # of the first few universal variables


def expanded_clauses(formula: Formula) -> int:
    """An upper bound."""
    return len(formula.clauses) << len(formula.universal)


def solve_by_expansion(formula: Formula, watched: Collection[int], budget: Budget) -> Answers | None:
    """The winning values of the `watched` existential variables, or None if the formula is false."""
    expansion = _Expansion(formula, watched, budget)
    with Session(DEFAULT, expansion.copies.clauses, budget) as session:
        return expansion.answers(set(session.model())) if session.solve() else None


class _Expansion:
    def __init__(self, formula: Formula, watched: Collection[int], budget: Budget) -> None:
        self._universals, self._watched = sorted(formula.universal), watched
        # A level is a universal variable and the existential ones after it. Variable 1 stands in for level 0's.
        self._firsts = [TRUE, *self._universals, formula.variables + 1]
        self._clauses: list[list[Sequence[Literal]]] = [[] for _ in self._firsts[1:]]
        for clause in formula.clauses:
            self._clauses[bisect(self._universals, max(map(abs, clause)))].append(clause)
        self._current = {TRUE: TRUE}
        self._watched_copies: dict[Values, dict[int, Literal]] = {}
        self.copies = Formula(budget)
        self._copy(())

    def _copy(self, values: Values) -> None:
        level, current = len(values), self._current
        variables = range(self._firsts[level] + 1, self._firsts[level + 1])
        current.update((variable, self.copies.variable()) for variable in variables)
        self._watched_copies[values] = {x: current[x] for x in (TRUE, *variables) if x in self._watched}
        for clause in self._clauses[level]:
            self.copies.require(*(current[x] if x > 0 else -current[-x] for x in clause))
        for universal in self._universals[level : level + 1]:
            for value, constant in (-universal, FALSE), (universal, TRUE):
                current[universal] = constant
                self._copy((*values, value))

    def answers(self, model: set[Literal]) -> Answers:
        return Answers((), {(): self._reply((), model)})

    def _reply(self, values: Values, model: set[Literal]) -> tuple[frozenset[int], Answers | None]:
        true = frozenset(variable for variable, copy in self._watched_copies[values].items() if copy in model)
        if len(values) == len(self._universals):
            return true, None
        universal = self._universals[len(values)]
        return true, Answers([universal], {(x,): self._reply((*values, x), model) for x in (-universal, universal)})
