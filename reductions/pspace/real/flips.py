"""The source problem: do single flips lead from one solution of a 3-CNF to another, through solutions?"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral

from reductions.ncl import Search
from reductions.pspace.game import holds
from reductions.pspace.oracle import LITERALS
from reductions.pspace.real.construction import Assignment, Clause, Layout
from toolkit._budget import Budget
from toolkit._progress import progress_display
from toolkit._results import plural
from toolkit.errors import InputError, OutOfBudget
from toolkit.formats.dimacs import Cnf
from toolkit.formats.text import place, quoted
from toolkit.games.board import whole_number

MAX_SOLUTIONS = 2_000_000
_MAX_BITS = 2**31  # of all the solutions that a search holds, unless the caller sets the cap

Given = str | Iterable[int]


@dataclass(frozen=True)
class Puzzle:
    """A 3-CNF and two of its solutions, fit for a `Layout`. Variables past the `formula`'s were added for that."""

    formula: Cnf
    clauses: tuple[Clause, ...]
    first: Assignment
    last: Assignment

    @classmethod
    def of(cls, formula: Cnf, first: Given, last: Given) -> "Puzzle":
        distinct = [tuple(dict.fromkeys(clause)) for clause in formula.clauses]
        for number, clause in enumerate(distinct, 1):
            if len(clause) > LITERALS:
                raise InputError(f"clause {number} has {len(clause)} literals, and a 3-CNF has {LITERALS} at most")
        with place("the first solution"):
            start = _solution(first, formula)
        with place("the last solution"):
            goal = _solution(last, formula)
        clauses = tuple(clause for clause in distinct if not any(-literal in clause for literal in clause))
        added = (True,) * max(2 - formula.variables, not clauses)
        return cls(formula, clauses or ((formula.variables + 1,),), start + added, goal + added)

    def layout(self, rounds: int) -> Layout:
        return Layout(len(self.first), self.clauses, rounds)

    def path(self, flips: Iterable[int]) -> list[Assignment]:
        """The solutions on the way. The flips must lead to the last."""
        path = [self.first]
        for count, variable in enumerate(flips, 1):
            if whole_number(variable, "a variable", 1) > self.formula.variables:
                raise InputError(f"flip {count}: there is no variable {variable}")
            path.append(tuple(value != (number == variable) for number, value in enumerate(path[-1], 1)))
            if false := _false_clause(self.formula, path[-1]):
                raise InputError(f"flip {count}: it makes clause {false} false")
        if path[-1] != self.last:
            raise InputError("the flips do not end on the last solution")
        return path

    def search(self, max_states: int | None, budget: Budget) -> Search:
        """Breadth first. A yes has the variables to flip, counted from 0."""
        start, goal = (sum(value << bit for bit, value in enumerate(ends)) for ends in (self.first, self.last))
        cap = max_states or min(MAX_SOLUTIONS, _MAX_BITS // len(self.first))
        reached_by = {start: 0}
        try:
            self._flip(reached_by, goal, cap, budget)
        except OutOfBudget as error:
            return Search("unknown", f"{error} after {plural(len(reached_by), 'solution')}", len(reached_by))
        if goal not in reached_by:
            reason = f"flips reach {plural(len(reached_by), 'solution')} in all, and none is the goal"
            return Search("no", reason, len(reached_by))
        flips = []
        while goal != start:
            flips.append(reached_by[goal])
            goal ^= 1 << flips[-1]
        return Search("yes", f"the goal is {plural(len(flips), 'flip')} away", len(reached_by), tuple(flips[::-1]))

    def _flip(self, reached_by: dict[int, int], goal: int, cap: int, budget: Budget) -> None:
        """Extend `reached_by`, which has the last flip to each solution, until it has the goal or all in reach."""
        # For each variable, its clauses: their bits, and the values of those that make the clause false.
        tests: list[list[tuple[int, int]]] = [[] for _ in range(self.formula.variables)]
        for clause in self.clauses:
            bits = {abs(literal) - 1: literal < 0 for literal in clause}
            for bit in bits.keys() & range(len(tests)):
                tests[bit].append((sum(1 << bit for bit in bits), sum(value << bit for bit, value in bits.items())))
        waiting = [*reached_by]
        with progress_display("searching", "solutions") as show:
            for solution in waiting:
                budget.check()
                show(len(waiting))
                for bit, clauses in enumerate(tests):
                    if goal in reached_by:
                        return
                    flipped = solution ^ 1 << bit
                    if flipped not in reached_by and all(flipped & mask != false for mask, false in clauses):
                        if len(waiting) == cap:
                            raise OutOfBudget("the search hit its cap")
                        reached_by[flipped] = bit
                        waiting.append(flipped)


def literals(assignment: Sequence[bool]) -> list[int]:
    return [variable if value else -variable for variable, value in enumerate(assignment, 1)]


def _false_clause(formula: Cnf, assignment: Assignment) -> int | None:
    numbered = enumerate(formula.clauses, 1)
    return next((number for number, clause in numbered if not any(holds(one, assignment) for one in clause)), None)


def _solution(given: Given, formula: Cnf) -> Assignment:
    values: dict[int, bool] = {}
    for literal in _literals_in(given):
        if not 0 < abs(literal) <= formula.variables:
            raise InputError(f'{literal} is no literal of the variables 1 to {formula.variables}; write as in "1 -2"')
        if abs(literal) in values:
            raise InputError(f'it names variable {abs(literal)} twice; write literals, as in "1 -2"')
        values[abs(literal)] = literal > 0
    if missing := next((variable for variable in range(1, formula.variables + 1) if variable not in values), None):
        raise InputError(f"it gives variable {missing} no value: add {missing} for true, or -{missing} for false")
    assignment = tuple(value for _, value in sorted(values.items()))
    if false := _false_clause(formula, assignment):
        raise InputError(f"it does not satisfy clause {false}")
    return assignment


def _literals_in(given: Given) -> list[int]:
    if isinstance(given, str):
        words = re.findall(r"[^\s,;\[\]()]+", given.replace("\N{MINUS SIGN}", "-").strip().removeprefix("v"))
        if stray := next((word for word in words if not re.fullmatch(r"[-+]?[0-9]{1,12}", word)), None):
            raise InputError(f'expected literals, as in "1 -2", but found {quoted(stray)}')
        numbers = list(map(int, words))
        return numbers[:-1] if numbers[-1:] == [0] else numbers  # as a solver ends its model
    items = list(given) if isinstance(given, Iterable) else [None]
    if all(isinstance(item, bool) for item in items):
        return literals([bool(item) for item in items])
    if any(isinstance(item, bool) or not isinstance(item, Integral) for item in items):
        raise InputError("expected literals, such as [1, -2], or True or False for each variable")
    return [int(item) for item in items if item is not None]
