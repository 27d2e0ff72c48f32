"""Deciding a QBF with a SAT solver, or with the program DepQBF. Nothing here knows a game.

The prefix splits into *levels*: some universal variables, then the existential ones after them. Whether the formula
is true from a level on depends only on its *boundary*, the outer variables that the inner clauses mention. For each
value of a level's universals, the solver proposes values for all the rest, as if the opponent would help. The proposal
stands if the next level is true on its boundary. A true boundary is remembered; a false one is learned as a clause.
"""

import shutil
import tempfile
from collections.abc import Collection, Container, Sequence
from itertools import product
from typing import Any, NamedTuple

from toolkit._budget import Budget
from toolkit._children import Program
from toolkit.errors import CheckFailed, InputError, OutOfBudget
from toolkit.sat.circuit import Formula, Literal
from toolkit.sat.solvers import configure, hosted_session

MAX_BOUNDARY_LITERALS = 50_000_000  # about 1 GB of remembered boundaries

_TRUE, _FALSE = 10, 20  # DepQBF's exit statuses


class Answers(NamedTuple):
    """How to win from a level on: for each value of `universals`, the existential values and what follows."""

    universals: Sequence[int]
    replies: dict[tuple[Literal, ...], tuple[frozenset[int], "Answers | None"]]

    def against(self, true_universals: Container[int]) -> set[int]:
        """The watched variables that it sets true when the opponent sets just these."""
        chosen: set[int] = set()
        answers: Answers | None = self
        while answers:
            values, answers = answers.replies[tuple(x if x in true_universals else -x for x in answers.universals)]
            chosen |= values
        return chosen


def solve_qbf(formula: Formula, watched: Collection[int], solver: str, budget: Budget) -> Answers | None:
    """The winning values of the `watched` existential variables, or None if the formula is false."""
    with hosted_session(f"{__name__}.QbfSolver", {"name": solver}, formula.clauses, budget) as session:
        won = session.call("solve", formula.variables, formula.universal, watched, MAX_BOUNDARY_LITERALS)
    return won[-1] if won else None


class QbfSolver:
    """The whole search lives in the solver's process, as it makes very many short calls."""

    def __init__(self, name: str) -> None:
        self._name, self._formula = name, Formula(Budget())
        self._formula.clauses.clear()

    def append_formula(self, clauses: Sequence[Sequence[Literal]]) -> None:
        self._formula.clauses += clauses

    def solve(self, variables: int, universal: set[int], watched: Collection[int], most_literals: int) -> list[Answers]:
        """Every way to win, with the whole formula's last, so that pickling does not recurse. Empty for a no."""
        formula = self._formula
        formula.variables, formula.universal = variables, universal
        levels = _Levels(formula, watched)
        hopeful = [(*clause, -levels.switch(levels.of(clause))) for clause in formula.clauses]
        hopeful += [(-levels.switch(level), levels.switch(level + 1)) for level in range(levels.count)]
        blind = [tuple(x for x in clause if abs(x) not in universal) for clause in hopeful]
        with self._loaded(hopeful) as helped, self._loaded(blind) as unaided:
            search = _LevelSearch(levels, helped, unaided, most_literals)
            return list(search.won.values()) if search.wins(0, ()) else []

    def _loaded(self, clauses: Sequence[Sequence[Literal]]) -> Any:
        from pysat.solvers import Solver

        configure(solver := Solver(name=self._name), self._name)
        solver.append_formula(clauses)
        return solver


class _Levels:
    def __init__(self, formula: Formula, watched: Collection[int]) -> None:
        self._variables, self._level = formula.variables, [0]
        self.universals: list[list[int]] = [[]]
        for variable in range(1, formula.variables + 1):
            if variable in formula.universal:
                if variable - 1 not in formula.universal:
                    self.universals.append([])
                self.universals[-1].append(variable)
            self._level.append(len(self.universals) - 1)
        self.count = len(self.universals)
        self.watched: list[list[int]] = [[] for _ in self.universals]
        for variable in watched:
            self.watched[self._level[variable]].append(variable)
        last_use = self._level.copy()
        for clause in formula.clauses:
            level = self.of(clause)
            for variable in map(abs, clause):
                last_use[variable] = max(last_use[variable], level)
        self.boundary: list[list[int]] = [[] for _ in range(self.count + 1)]
        for variable, (first, last) in enumerate(zip(self._level, last_use, strict=True)):
            for level in range(first + 1, last + 1):
                self.boundary[level].append(variable)

    def of(self, clause: Sequence[Literal]) -> int:
        return self._level[max(map(abs, clause))]

    def switch(self, level: int) -> Literal:
        """Assumed true, it turns on the clauses of this level and all inner ones."""
        return self._variables + 1 + level


class _LevelSearch:
    """`helped` holds the formula and what is learned. `unaided` holds it with the universal literals struck out."""

    def __init__(self, levels: _Levels, helped: Any, unaided: Any, most_literals: int) -> None:
        self._levels, self._helped, self._unaided, self._most_literals = levels, helped, unaided, most_literals
        self.won: dict[tuple[int, tuple[Literal, ...]], Answers] = {}
        self._remembered = 0

    def wins(self, level: int, boundary: tuple[Literal, ...]) -> Answers | None:
        levels = self._levels
        if (level, boundary) in self.won:
            return self.won[level, boundary]
        given = [levels.switch(level), *boundary]
        if self._unaided.solve(given):  # one assignment serves whatever the opponent does, as after the last level
            watched = [variable for inner in levels.watched[level:] for variable in inner]
            return self._remember(level, boundary, Answers((), {(): (_true(watched, self._unaided.get_model()), None)}))
        answers = Answers(levels.universals[level], {})
        for values in product(*((-variable, variable) for variable in answers.universals)):
            while values not in answers.replies:
                if not self._helped.solve([*given, *values]):
                    self._learn(level, boundary)
                    return None
                model = self._helped.get_model()
                inner = tuple(model[variable - 1] for variable in levels.boundary[level + 1])
                if following := self.wins(level + 1, inner):
                    answers.replies[values] = _true(levels.watched[level], model), following
        return self._remember(level, boundary, answers)

    def _learn(self, level: int, boundary: tuple[Literal, ...]) -> None:
        if level:
            to_blame = set(self._helped.get_core() or ())
            self._helped.add_clause((-self._levels.switch(level - 1), *(-x for x in boundary if x in to_blame)))

    def _remember(self, level: int, boundary: tuple[Literal, ...], answers: Answers) -> Answers:
        self._remembered += len(boundary)
        if self._remembered > self._most_literals:
            raise OutOfBudget("the QBF search has filled its memory")
        self.won[level, boundary] = answers
        return answers


def _true(variables: Sequence[int], model: Sequence[Literal]) -> frozenset[int]:
    return frozenset(variable for variable in variables if model[variable - 1] > 0)


def find_depqbf() -> str:
    if program := shutil.which("depqbf"):
        return program
    raise InputError("depqbf is not on the PATH; install it (Debian: apt install depqbf), or use the default solver")


def depqbf_says(qdimacs: str, budget: Budget) -> bool:
    """Whether the QBF is true, by DepQBF in a process of its own."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as formula, tempfile.TemporaryFile("w+") as output:
        formula.write(qdimacs)
        formula.seek(0)
        with Program([find_depqbf()], stdin=formula, stdout=output, stderr=output) as depqbf:
            with budget.killing(depqbf.kill):
                status = depqbf.process.wait()
            if status in (_TRUE, _FALSE):
                return status == _TRUE
            budget.check()
            if status < 0:
                raise depqbf.why_stopped("depqbf")
        output.seek(0)
        raise CheckFailed(f"depqbf gave no answer, and exit status {status}: {output.read(300).strip()}")
