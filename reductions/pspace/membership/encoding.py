"""Reachability by halving, for any system whose state is a row of bits.

Reach(k, a, b) = ∃m ∀u ∃a' ∃b': (a', b') is (m, b) if u, else (a, m); and Reach(k - 1, a', b')
Reach(0, a, b) = a is b, or one move leads from a to b
"""

from abc import ABC, abstractmethod
from bisect import bisect
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from toolkit import __version__
from toolkit._budget import Budget, Seconds, as_budget
from toolkit._progress import progress_display
from toolkit._results import Result, YesOrNo, alternatives, facts, plural
from toolkit.errors import InputError, OutOfBudget, TooLarge
from toolkit.formats.text import Source, quoted, write_text
from toolkit.games import Record
from toolkit.games.board import whole_number
from toolkit.sat.circuit import FALSE, TRUE, Formula, Literal
from toolkit.sat.qbf import Answers, depqbf_says, find_depqbf, solve_qbf
from toolkit.sat.solvers import DEFAULT, DEFAULT_FOR_QBF, DEPQBF, solver_session

EXPANSION, SEARCH = "expansion", "search"
SOLVERS = (EXPANSION, SEARCH, DEPQBF)
MAX_DEPTH = 200  # the solver recurses
MAX_STATE_BITS = 250_000  # over all levels; each takes about ten clauses

Bits = Sequence[Literal]
State = tuple[bool, ...]

MAX_EXPANDED_CLAUSES = 2_000_000

Values = tuple[Literal, ...]  # of the first few universal variables


class System(ABC):
    """What the encoding needs to know of a game."""

    start: State
    question: str  # "Can ...", without the number of moves
    meaning: str  # of the bits

    @abstractmethod
    def goal(self, formula: Formula) -> Bits:
        """A state that meets the goal."""

    @abstractmethod
    def require_legal(self, formula: Formula, state: Bits) -> None: ...

    @abstractmethod
    def require_step(self, formula: Formula, before: Bits, after: Bits) -> None:
        """At most one move lies between the two, given that both are legal."""

    @abstractmethod
    def evidence(self, path: Sequence[State]) -> tuple[int, ...] | Record:
        """The moves along a path, once the plain rules have accepted them."""


class _Level(NamedTuple):
    middle: Bits
    second_half: Literal


@dataclass(frozen=True)
class Decision(YesOrNo):
    """Whether a `Savitch` formula is true, from its `decide`.

    Attributes
    ----------
    qbf
        The formula.
    answer
        `yes`, `no` or `unknown`.
    reason
        In words.
    turns
        For a graph, the edges that a yes turns. depqbf gives none.
    record
        For a game, that of a yes. depqbf gives none.

    Examples
    --------
    >>> from reductions.pspace.membership import encode_game
    >>> found = encode_game("2 2/. .", tile=4, depth=0).decide()
    >>> found.answer, found.moves
    ('yes', 1)
    """

    qbf: "Savitch"
    answer: str
    reason: str
    turns: tuple[int, ...] | None = None
    record: Record | None = None

    @property
    def moves(self) -> int | None:
        """How many the game or the turns have."""
        return len(self.record.moves) if self.record else None if self.turns is None else len(self.turns)

    def __str__(self) -> str:
        checked = "" if self.moves is None else f"; the plain rules accept its {plural(self.moves, 'move')}"
        return f"{self.qbf}\n{self.answer}: {self.reason}{checked}"

    def _parts(self) -> list[object]:
        return [facts({"answer": f"{self.answer}: {self.reason}", "checked moves": self.moves}), self.qbf, self.record]

    def to_json(self) -> dict[str, Any]:
        evidence = {"moves": self.moves, "turns": None if self.turns is None else list(self.turns)}
        return {**self.qbf.to_json(), "answer": self.answer, "reason": self.reason, **evidence}


class Savitch(Result):
    """A QBF that is true exactly if a goal is at most 2^depth moves away. It holds the rules of a move once.

    `encode_game` and `encode_graph` make it.

    References
    ----------
    The formula is that of Savitch's theorem; docs/pspace.md has the argument.

    Examples
    --------
    >>> from reductions.pspace.membership import encode_game
    >>> qbf = encode_game("2 2/. .", tile=8, depth=2)
    >>> f"p cnf {qbf.variables} {len(qbf.clauses)}" in qbf.qdimacs()
    True
    """

    def __init__(self, system: System, depth: int) -> None:
        self.depth, self._system = whole_number(depth, "the depth", 0), system
        if (deepest := min(MAX_DEPTH, MAX_STATE_BITS // max(len(system.start), 1))) < self.depth:
            raise TooLarge(f"with {len(system.start):,} bits to a state, the depth may be {deepest} at most")
        formula = self._formula = Formula(Budget())
        self._goal, self._levels = system.goal(formula), []
        before, after = constant(system.start), self._goal
        for _ in range(self.depth):
            middle = self._fresh_state()
            system.require_legal(formula, middle)  # implied, but it spares a solver many guesses
            formula.universal.add(second_half := formula.variable())
            before, after = self._either(second_half, before, middle), self._either(second_half, middle, after)
            self._levels.append(_Level(middle, second_half))
        # Gates get their variables as they are made, so those of the move are quantified innermost, as they must be.
        system.require_legal(formula, after)
        system.require_step(formula, before, after)

    def _fresh_state(self) -> Bits:
        return [self._formula.variable() for _ in self._system.start]

    def _either(self, switch: Literal, if_false: Bits, if_true: Bits) -> Bits:
        chosen = self._fresh_state()
        for condition, source in (-switch, if_false), (switch, if_true):
            for bit, copy in zip(source, chosen, strict=True):
                self._formula.require(-condition, -bit, copy)
                self._formula.require(-condition, bit, -copy)
        return chosen

    @property
    def variables(self) -> int:
        """How many there are."""
        return self._formula.variables

    @property
    def clauses(self) -> list[Sequence[Literal]]:
        """Each a list of literals."""
        return self._formula.clauses

    def __repr__(self) -> str:
        return (
            f"<QBF of {self.variables:,} variables, {self.depth} of them universal, and {len(self.clauses):,} clauses>"
        )

    def __str__(self) -> str:
        return f"{self._system.question} within 2^{self.depth} moves?\n{repr(self)[1:-1]}"

    def _parts(self) -> list[object]:
        sizes = {"variables": self.variables, "universal variables": self.depth, "clauses": len(self.clauses)}
        return [facts({"QBF for": str(self).partition("\n")[0], **sizes})]

    def to_json(self) -> dict[str, Any]:
        sizes = {"variables": self.variables, "clauses": len(self.clauses)}
        return {"depth": self.depth, "state_bits": len(self._system.start), **sizes}

    def qdimacs(self) -> str:
        """The formula as text, for any QBF solver."""
        comments = [f"complexity2048 {__version__}, reductions.pspace.membership", *str(self).split("\n")]
        comments.append(f"Variable 1 is true. A state has {len(self._system.start)} bits: {self._system.meaning}.")
        for depth, (middle, switch) in zip(range(self.depth, 0, -1), self._levels, strict=True):
            state = f"variables {middle[0]} to {middle[-1]}" if middle else "no variables"
            comments.append(f"the middle of 2^{depth} moves: {state}; variable {switch} picks the second half")
        return self._formula.dimacs(comments, quantified=True)

    def write(self, path: Source) -> None:
        """Write that text to a file."""
        write_text(path, self.qdimacs())

    def decide(self, *, solver: str | None = None, seconds: Seconds = None) -> Decision:
        """Decide it by `expansion` into one SAT question or, if that is too large, by the toolkit's QBF `search`.

        `solver` names one of the two, or the program `depqbf`, which gives no moves.
        """
        check_solver(solver)
        fits = len(self.clauses) << self.depth <= MAX_EXPANDED_CLAUSES
        if solver == EXPANSION and not fits:
            raise TooLarge(
                f"2^{self.depth} copies of {len(self.clauses):,} clauses pass the limit of {MAX_EXPANDED_CLAUSES:,} "
                f"for {EXPANSION}; the solvers {SEARCH} and {DEPQBF} make no copies"
            )
        chosen = solver or (EXPANSION if fits else SEARCH)
        budget = as_budget(seconds)
        try:
            with progress_display(chosen) as tick:
                return budget.enforce(lambda: self._decide(chosen, budget), tick)
        except OutOfBudget as reason:
            return Decision(self, "unknown", str(reason))

    def _decide(self, solver: str, budget: Budget) -> Decision:
        if solver == DEPQBF:
            true = depqbf_says(self.qdimacs(), budget)
            return Decision(self, "yes" if true else "no", f"depqbf finds the QBF {'true' if true else 'false'}")
        watched = {abs(bit) for bits in ([TRUE], self._goal, *(level.middle for level in self._levels)) for bit in bits}
        if solver == EXPANSION:
            answers = solve_by_expansion(self._formula, watched, budget)
        else:
            answers = solve_qbf(self._formula, watched, DEFAULT_FOR_QBF, budget)
        if not answers:
            return Decision(self, "no", "the QBF is false")
        evidence = self._system.evidence(self._path(answers, budget))
        if isinstance(evidence, Record):
            return Decision(self, "yes", "the QBF is true", record=evidence)
        return Decision(self, "yes", "the QBF is true", turns=evidence)

    def _path(self, answers: Answers, budget: Budget) -> list[State]:
        """The states from the start to the goal, without loops."""
        known: dict[tuple[State, State, int], list[State]] = {}  # or a wandering play would cost 2^depth

        def between(first: State, last: State, level: int, second_halves: set[Literal]) -> list[State]:
            budget.check()
            if first == last or level == self.depth:
                return list(dict.fromkeys((first, last)))
            if (first, last, level) not in known:
                middle = _values(self._levels[level].middle, answers.against(second_halves))
                early = between(first, middle, level + 1, second_halves)
                late = between(middle, last, level + 1, second_halves | {self._levels[level].second_half})
                places = {state: place for place, state in enumerate(late)}
                joint = next(place for place, state in enumerate(early) if state in places)
                known[first, last, level] = early[:joint] + late[places[early[joint]] :]
            return known[first, last, level]

        return between(self._system.start, _values(self._goal, answers.against(())), 0, set())


def check_solver(solver: str | None) -> None:
    if solver not in (None, *SOLVERS):
        raise InputError(f"unknown solver {quoted(str(solver))}: choose {alternatives(SOLVERS)}")
    if solver == DEPQBF:
        find_depqbf()


def constant(state: State) -> Bits:
    return [TRUE if bit else -TRUE for bit in state]


def _values(bits: Bits, true_variables: set[int]) -> State:
    return tuple((abs(bit) in true_variables) == (bit > 0) for bit in bits)


def solve_by_expansion(formula: Formula, watched: Collection[int], budget: Budget) -> Answers | None:
    """The winning values of the `watched` existential variables, or None if the formula is false."""
    expansion = _Expansion(formula, watched, budget)
    with solver_session(DEFAULT, expansion.copies.clauses, budget) as session:
        return Answers((), {(): expansion.reply((), set(session.model()))}) if session.solve() else None


class _Expansion:
    """A QBF of few universal variables as one CNF, with a copy of the inner part for each of their values."""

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

    def reply(self, values: Values, model: set[Literal]) -> tuple[frozenset[int], Answers | None]:
        true = frozenset(variable for variable, copy in self._watched_copies[values].items() if copy in model)
        if len(values) == len(self._universals):
            return true, None
        universal = self._universals[len(values)]
        return true, Answers([universal], {(x,): self.reply((*values, x), model) for x in (-universal, universal)})
