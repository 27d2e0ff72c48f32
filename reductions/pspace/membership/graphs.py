"""A move of constraint logic as clauses."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from reductions.ncl import ConstraintGraph
from reductions.ncl.searching import check_moves, check_start
from reductions.pspace.membership.encoding import Bits, Savitch, State, System, constant
from toolkit._results import plural
from toolkit.sat.circuit import Formula


class _Orientations(System):
    meaning = "for each edge in turn, whether it is turned"

    def __init__(self, graph: ConstraintGraph, goal: set[int]) -> None:
        self._graph, self._goal, self._clauses = graph, goal, graph.constraints().clauses
        self.start = (False,) * len(graph.edges)
        self.question = f"Can the constraint graph of {plural(len(graph.edges), 'edge')} reach its goal"

    def goal(self, formula: Formula) -> Bits:
        return constant(tuple(edge in self._goal for edge in range(len(self.start))))

    def require_legal(self, formula: Formula, state: Bits) -> None:
        for clause in self._clauses:
            formula.require(*(state[literal - 1] if literal > 0 else -state[-literal - 1] for literal in clause))

    def require_step(self, formula: Formula, before: Bits, after: Bits) -> None:
        may_turn = [formula.variable() for _ in before]
        for turns, old, new in zip(may_turn, before, after, strict=True):
            formula.require(turns, -old, new)
            formula.require(turns, old, -new)
        formula.at_most_one(may_turn)

    def evidence(self, path: Sequence[State]) -> tuple[int, ...]:
        moves = tuple(edge for old, new in pairwise(path) for edge in range(len(old)) if old[edge] != new[edge])
        check_moves(self._graph, moves, self._goal)
        return moves


def encode_graph(graph: ConstraintGraph, goal: Iterable[int], *, depth: int) -> Savitch:
    """Can at most 2^depth moves leave exactly the edges in `goal` turned?"""
    check_start(graph)
    return Savitch(_Orientations(graph, set(map(graph.edge_number, goal))), depth)
