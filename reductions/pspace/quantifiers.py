"""From a QBF to a constraint graph: gadgets, wired by signals. docs/hardness.md has the proof.

A *signal* is an edge from the gadget that makes it to the one that takes it. It is *active* while it points at the
taker, and starts inactive.
"""

from collections import Counter
from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

from reductions.ncl import ConstraintGraph, Edge
from reductions.ncl.graph import BLUE, RED, Vertex
from toolkit._budget import Budget
from toolkit.errors import InputError, TooLarge
from toolkit.formats.dimacs import Qbf

MAX_FORMULA_SIZE = 100_000  # variables, clauses and literals together


class Port(NamedTuple):
    """One end of a signal that is not wired yet."""

    vertex: Vertex
    weight: int
    name: str = ""

    def named(self, name: str) -> "Port":
        return self._replace(name=name)


class Latch(NamedTuple):
    """A triangle whose red edge can turn only while the port `lock` points in.

    At first the port `unset` may point out and `set` may not. Once the three `edges` have turned, it is the other way.
    """

    lock: Port
    unset: Port
    set: Port
    edges: range


class Circuit:
    """A graph under construction. A vertex is its label and a serial number."""

    def __init__(self) -> None:
        self._edges: list[Edge] = []
        self._free: list[Vertex] = []
        self.vertices: list[Vertex] = []

    def graph(self) -> ConstraintGraph:
        return ConstraintGraph(self._edges, self._free)

    def _vertex(self, label: str) -> Vertex:
        self.vertices.append((label, len(self.vertices)))
        return self.vertices[-1]

    def wire(self, signal: Port, taker: Port) -> None:
        back = None if taker.weight == signal.weight else taker.weight
        self._edges.append(Edge(taker.vertex, signal.vertex, signal.weight, back, signal.name))

    def always(self) -> Port:
        """A signal that may be active at any time."""
        self._free.append(self._vertex("free"))
        return Port(self._free[-1], BLUE)

    def never(self) -> Port:
        """A signal that stays inactive, because its vertex has no other edge."""
        return Port(self._vertex("false"), BLUE)

    def discard(self, signal: Port) -> None:
        self.wire(signal, self.always()._replace(weight=signal.weight))

    def both(self, first: Port, second: Port) -> Port:
        return self._gate("AND", RED, first, second)

    def either(self, first: Port, second: Port) -> Port:
        return self._gate("OR", BLUE, first, second)

    def _gate(self, label: str, weight: int, first: Port, second: Port) -> Port:
        vertex = self._vertex(label)
        self.wire(first, Port(vertex, weight))
        self.wire(second, Port(vertex, weight))
        return Port(vertex, BLUE)

    def fan(self, signal: Port) -> tuple[Port, Port]:
        vertex = self._vertex("FAN")
        self.wire(signal, Port(vertex, BLUE))
        return Port(vertex, RED), Port(vertex, RED)

    def copies(self, signal: Port, number: int) -> list[Port]:
        if not number:
            self.discard(signal)
            return []
        made = [signal]
        while len(made) < number:
            made += [copy.named(signal.name) for copy in self.fan(made.pop())]
        return made

    def latch(self, lock: str, unset: str, set: str) -> Latch:
        """A latch whose three vertices have these labels."""
        top, left, right = map(self._vertex, (lock, unset, set))
        self._edges += [Edge(top, left, BLUE), Edge(right, top, BLUE), Edge(left, right, RED)]
        return Latch(Port(top, BLUE), Port(left, RED), Port(right, RED), range(len(self._edges))[-3:])


class Universal(NamedTuple):
    """What the way back needs of a universal variable: a copy of each value, and the latch for "false is done"."""

    when_false: Port
    when_true: Port
    memory: Latch


def quantifier_order(formula: Qbf) -> dict[int, str]:
    """Each variable's quantifier, outermost first. A variable that occurs free is existential and outermost."""
    bound: dict[int, str] = {}
    for kind, variables in formula.prefix:
        if kind not in ("a", "e"):
            raise InputError(f'a quantifier is "a" or "e", not {kind!r}')
        for variable in variables:
            if variable in bound or not 0 < variable <= formula.matrix.variables:
                raise InputError(f"variable {variable} is quantified twice, or is none of the formula's")
            bound[variable] = kind
    used = {abs(literal) for clause in formula.matrix.clauses for literal in clause}
    return dict.fromkeys(sorted(used - bound.keys()), "e") | bound


def constraint_graph(formula: Qbf) -> tuple[ConstraintGraph, tuple[int, ...]]:
    """The graph, and the three edges that can end up turned, all alone, exactly if the formula is true."""
    order, clauses = quantifier_order(formula), [dict.fromkeys(clause) for clause in formula.matrix.clauses]
    if (size := len(order) + len(clauses) + sum(map(len, clauses))) > MAX_FORMULA_SIZE:
        raise TooLarge(
            f"the formula has {size:,} variables, clauses and literals together, and the limit is "
            f"{MAX_FORMULA_SIZE:,}; a QBF solver such as depqbf can still decide it"
        )
    uses = Counter(literal for clause in clauses for literal in clause)
    circuit, copies, universals = Circuit(), dict[int, list[Port]](), []
    confirmed = circuit.always().named("try")  # active only while all that is wired so far holds
    for variable, kind in order.items():
        confirmed, literal_copies, universal = fix_variable(circuit, confirmed, variable, kind, uses)
        copies |= literal_copies
        universals += [universal] if universal else []
    for clause in clauses:
        literals = [copies[literal].pop() for literal in clause] or [circuit.never()]
        confirmed = circuit.both(confirmed, reduce(circuit.either, literals))
    for universal in reversed(universals):
        confirmed = confirm_both_values(circuit, confirmed, universal)
    goal = circuit.latch("lock", "start", "goal")
    circuit.wire(confirmed.named("true"), goal.lock)
    circuit.discard(goal.unset)
    circuit.discard(goal.set)
    return circuit.graph(), tuple(goal.edges)


def fix_variable(
    circuit: Circuit, outer: Port, variable: int, kind: str, uses: Mapping[int, int]
) -> tuple[Port, dict[int, list[Port]], Universal | None]:
    """A signal that needs `outer` and the variable locked; and as many copies of its two literals as it has uses."""
    latch, copies, universal = circuit.latch("lock", _name(-variable), _name(variable)), {}, None
    for literal, signal in (-variable, latch.unset), (variable, latch.set):
        copies[literal] = circuit.copies(signal.named(_name(literal)), uses[literal] + (kind == "a"))
    if kind == "a":
        outer, hold = circuit.fan(outer)
        memory = circuit.latch("lock", f"∀x{variable}", "half")
        circuit.wire(hold.named(f"hold x{variable}"), memory.unset)  # so `outer` cannot be withdrawn while it is set
        universal = Universal(copies[-variable].pop(), copies[variable].pop(), memory)
    return circuit.both(outer, latch.lock.named(f"x{variable} locked")), copies, universal


def confirm_both_values(circuit: Circuit, inner: Port, universal: Universal) -> Port:
    """A signal that needs `inner` now, with the variable true, and once before, with it false."""
    first, second = circuit.fan(inner)
    circuit.wire(circuit.both(first, universal.when_false), universal.memory.lock)
    return circuit.both(circuit.both(second, universal.when_true), universal.memory.set)


def _name(literal: int) -> str:
    return f"x{literal}" if literal > 0 else f"¬x{-literal}"


def is_true(formula: Qbf, budget: Budget | None = None) -> bool:
    """Evaluate the formula by trying both values of each variable."""
    order = list(quantifier_order(formula).items())

    def holds(true_literals: frozenset[int]) -> bool:
        if len(true_literals) == len(order):
            if budget:
                budget.check()
            return not any(map(true_literals.isdisjoint, formula.matrix.clauses))
        variable, kind = order[len(true_literals)]
        return (all if kind == "a" else any)(holds(true_literals | {value}) for value in (-variable, variable))

    return holds(frozenset())
