"""A CNF that is built as a circuit. Gates fold constants, so what cannot vary costs no variable.

A literal is a variable's number, negative for its negation. Variable 1 is the constant true.
Small counts are unary: the n-th literal, from 1, holds if the count is at least n. Their sums saturate at a cap.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import combinations, groupby
from typing import TypeVar

from toolkit._budget import Budget, empty_gradually

Literal = int
Key = TypeVar("Key", bound=Hashable)
OneOf = dict[Key, Literal]  # at most one of the literals is true; a missing key is false

TRUE, FALSE = 1, -1
_FEW = 6  # up to this many literals, excluding each pair beats a chain of gates
_CLAUSES_BETWEEN_CHECKS = 50_000

Count = Sequence[Literal]


class Group(dict[tuple[object, ...], Literal]):
    """Literals with one meaning, such as cell[t, row, col, tile]."""

    def __init__(self, name: str, indices: str, meaning: str) -> None:
        super().__init__()
        self.name, self.indices, self.meaning = name, indices, meaning

    def name_all(self, index: tuple[object, ...], literals: Mapping[Key, Literal]) -> None:
        for key, literal in literals.items():
            self[(*index, *key) if isinstance(key, tuple) else (*index, key)] = literal


class Formula:
    """Clauses, and for a QBF its `universal` variables. Variables are quantified in the order of their numbers."""

    def __init__(self, budget: Budget) -> None:
        self.variables = 1
        self.clauses: list[Sequence[Literal]] = [(TRUE,)]
        self.universal: set[int] = set()
        self.groups: dict[str, Group] = {}
        self._conjunctions: dict[frozenset[Literal], Literal] = {}
        self._budget = budget

    def group(self, name: str, indices: str, meaning: str) -> Group:
        return self.groups.setdefault(name, Group(name, indices, meaning))

    @property
    def prefix(self) -> list[tuple[str, list[int]]]:
        blocks = groupby(range(1, self.variables + 1), key=self.universal.__contains__)
        return [("a" if universal else "e", list(block)) for universal, block in blocks]

    def dimacs(self, comments: Iterable[str], *, quantified: bool) -> str:
        lines = [f"c {comment}".rstrip() for comment in comments]
        lines.append(f"p cnf {self.variables} {len(self.clauses)}")
        if quantified:
            lines += [f"{quantifier} {' '.join(map(str, block))} 0" for quantifier, block in self.prefix]
        for first in range(0, len(self.clauses), _CLAUSES_BETWEEN_CHECKS):
            self._budget.check()
            some = self.clauses[first : first + _CLAUSES_BETWEEN_CHECKS]
            lines.append("\n".join(f"{' '.join(map(str, clause))} 0" for clause in some))
        return "\n".join(lines) + "\n"

    def discard(self) -> None:
        empty_gradually(self.clauses, self._conjunctions, *self.groups.values())

    def variable(self) -> Literal:
        self.variables += 1
        if not self.variables % 4096:
            self._budget.check()
        return self.variables

    def require(self, *literals: Literal) -> None:
        """One of the literals holds."""
        if TRUE in literals:
            return
        if FALSE in literals or len(set(map(abs, literals))) < len(literals):
            literals = tuple(dict.fromkeys(filter(FALSE.__ne__, literals)))
            if len(set(map(abs, literals))) < len(literals):  # a literal and its negation
                return
        self.clauses.append(literals or (FALSE,))  # no empty clause: some solvers and checkers choke on it

    def all_of(self, *literals: Literal) -> Literal:
        inputs = frozenset(literals) - {TRUE}
        if FALSE in inputs or any(-literal in inputs for literal in inputs):
            return FALSE
        if len(inputs) <= 1:
            return next(iter(inputs), TRUE)
        if inputs not in self._conjunctions:
            output = self._conjunctions[inputs] = self.variable()
            ordered = sorted(inputs)
            self.clauses += [(-output, literal) for literal in ordered]
            self.clauses.append((output, *(-literal for literal in ordered)))
        return self._conjunctions[inputs]

    def any_of(self, *literals: Literal) -> Literal:
        return -self.all_of(*(-literal for literal in literals))

    def any_by_key(self, pairs: Iterable[tuple[Key, Literal]]) -> OneOf[Key]:
        """For each key, whether any of the literals paired with it holds."""
        ways: dict[Key, list[Literal]] = {}
        for key, literal in pairs:
            if literal != FALSE:
                ways.setdefault(key, []).append(literal)
        return {key: self.any_of(*literals) for key, literals in ways.items()}

    def select(self, cases: Iterable[tuple[Literal, OneOf[int]]]) -> OneOf[int]:
        """The value of the case whose condition holds. Exactly one of the conditions must."""
        possible = [(condition, value) for condition, value in cases if condition != FALSE]
        keys = sorted({key for _, value in possible for key in value})
        if len(keys) == 1:
            return {keys[0]: TRUE}
        return {key: self._select([(when, value.get(key, FALSE)) for when, value in possible]) for key in keys}

    def _select(self, cases: list[tuple[Literal, Literal]]) -> Literal:
        inputs = dict.fromkeys(literal for _, literal in cases)
        if len(inputs) == 1:
            return cases[0][1]
        if inputs.keys() == {TRUE, FALSE}:
            return self.any_of(*(condition for condition, literal in cases if literal == TRUE))
        output = self.variable()
        for condition, literal in cases:
            self.require(-condition, -literal, output)
            self.require(-condition, literal, -output)
        self.require(-output, *inputs)  # implied, but it propagates before the condition is known
        return output

    def at_most_one(self, literals: Sequence[Literal]) -> None:
        if len(literals) <= _FEW:
            for first, second in combinations(literals, 2):
                self.require(-first, -second)
            return
        earlier = FALSE
        for literal in literals:
            self.require(-earlier, -literal)
            earlier = self.any_of(earlier, literal)

    def choose(self, allowed: Mapping[Key, Literal], when: Literal) -> OneOf[Key]:
        """The solver picks one allowed option if `when` holds, and none otherwise."""
        options = {key: literal for key, literal in allowed.items() if FALSE not in (literal, when)}
        chosen = {key: when if len(options) == 1 else self.variable() for key in options}
        for key, literal in chosen.items():
            self.require(-literal, options[key])
            self.require(-literal, when)
        self.require(-when, *chosen.values())
        self.at_most_one(list(chosen.values()))
        return chosen

    def let_opponent_choose(
        self, allowed: Mapping[Key, Literal], when: Literal
    ) -> tuple[OneOf[Key], dict[Key, list[int]]]:
        """As `choose`, by universal bits that spell an option's number; also returns each option's true bits.

        A number that names no allowed option stands for the first allowed one, so the opponent cannot cheat.
        """
        options = {key: literal for key, literal in allowed.items() if FALSE not in (literal, when)}
        bits = [self.variable() for _ in range(max(len(options) - 1, 0).bit_length())]
        self.universal.update(bits)
        codes = {key: [bit for place, bit in enumerate(bits) if n >> place & 1] for n, key in enumerate(options)}
        named = {
            key: self.all_of(when, options[key], *(bit if bit in code else -bit for bit in bits))
            for key, code in codes.items()
        }
        unsettled, chosen = self.all_of(when, -self.any_of(*named.values())) if bits else FALSE, {}
        for key, literal in options.items():
            chosen[key] = self.any_of(named[key], self.all_of(unsettled, literal))
            unsettled = self.all_of(unsettled, -literal)
        return chosen, codes


def at_least(count: Count, number: int) -> Literal:
    return TRUE if number <= 0 else count[number - 1] if number <= len(count) else FALSE


def count_of(formula: Formula, amount: OneOf[int], cap: int) -> Count:
    """The key whose literal holds, or 0 if none does."""
    numbers = range(1, min(max(amount, default=0), cap) + 1)
    return [formula.any_of(*(literal for key, literal in amount.items() if key >= number)) for number in numbers]


def add(formula: Formula, first: Count, second: Count, cap: int) -> Count:
    certain = first.count(TRUE) + second.count(TRUE)
    first, second = ([x for x in count if x not in (TRUE, FALSE)] for count in (first, second))
    if not (first and second):
        return [*[TRUE] * certain, *first, *second][:cap]
    both = [formula.variable() for _ in range(min(len(first) + len(second), cap - certain))]
    for i in range(len(first) + 1):
        for j in range(min(len(second), len(both) - i) + 1):
            formula.require(-at_least(first, i), -at_least(second, j), at_least(both, i + j))
            formula.require(at_least(first, i + 1), at_least(second, j + 1), -at_least(both, i + j + 1))
    return [*[TRUE] * certain, *both][:cap]


def total(formula: Formula, literals: Sequence[Literal], cap: int) -> Count:
    """How many of the literals hold."""
    literals = [literal for literal in literals if literal != FALSE]
    if len(literals) <= 1:
        return literals
    half = len(literals) // 2
    return add(formula, total(formula, literals[:half], cap), total(formula, literals[half:], cap), cap)
