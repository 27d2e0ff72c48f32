"""Small quantified formulas and constraint graphs, with naive answers for the reductions to agree with."""

import random
from itertools import product

from reductions.ncl import ConstraintGraph
from toolkit.formats import Cnf, Qbf


def qbf(kinds, *clauses):
    """The letters of `kinds` quantify the variables 1, 2, ... in that order."""
    return Qbf(tuple((kind, (number,)) for number, kind in enumerate(kinds, 1)), Cnf(len(kinds), clauses))


def qdimacs(formula):
    lines = [("p cnf", formula.matrix.variables, len(formula.matrix.clauses))]
    lines += [(kind, *variables, 0) for kind, variables in formula.prefix]
    lines += [(*clause, 0) for clause in formula.matrix.clauses]
    return "".join(" ".join(map(str, line)) + "\n" for line in lines)


def seeded_qbf(seed, variables, most_clauses):
    """The prefix is shuffled, and a clause may repeat a variable."""
    chance, numbers = random.Random(seed), list(range(1, variables + 1))
    clauses = [
        [chance.choice(numbers) * chance.choice((1, -1)) for _ in range(chance.choice((1, 2, 2, 3)))]
        for _ in range(chance.randint(1, most_clauses))
    ]
    prefix = tuple((chance.choice("ae"), (number,)) for number in chance.sample(numbers, variables))
    return Qbf(prefix, Cnf(variables, clauses))


def satisfies(values, clauses):
    return all(any(values[abs(literal) - 1] == (literal > 0) for literal in clause) for clause in clauses)


def truth(formula):
    """Fold the truth table, innermost variable first. Every variable must be quantified."""
    order = [(kind, variable) for kind, variables in formula.prefix for variable in variables]
    table = [
        satisfies(
            {variable - 1: value for (_, variable), value in zip(order, row, strict=True)}, formula.matrix.clauses
        )
        for row in product((False, True), repeat=len(order))
    ]
    for kind, _ in reversed(order):
        table = [sum(pair) >= (2 if kind == "a" else 1) for pair in zip(table[::2], table[1::2], strict=True)]
    return table[0]


def distances(start, holds):
    """How many single flips lead to each assignment, through assignments for which `holds` is true."""
    found, waiting = {tuple(start): 0}, [tuple(start)]
    for values in waiting:
        for place in range(len(values)):
            flipped = (*values[:place], not values[place], *values[place + 1 :])
            if flipped not in found and holds(flipped):
                found[flipped] = found[values] + 1
                waiting.append(flipped)
    return found


def chosen(values):
    return [place for place, value in enumerate(values) if value]


def is_legal(graph, turned):
    """From the definition alone."""
    inflow = dict.fromkeys((vertex for edge in graph.edges for vertex in edge[:2]), 0)
    for edge, is_turned in zip(graph.edges, turned, strict=True):
        inflow[edge.tail if is_turned else edge.head] += (edge.back or edge.weight) if is_turned else edge.weight
    return all(weight >= 2 or vertex in graph.free for vertex, weight in inflow.items())


def graph_distances(graph):
    return distances([False] * len(graph.edges), lambda turned: is_legal(graph, turned))


def k4(triangle_weight):
    triangle = [(tail, head, triangle_weight) for tail, head in ("ab", "bc", "ac")]
    return ConstraintGraph([*triangle, ("d", "a", 2), ("d", "b", 2), ("c", "d", 2)])


BLUE_K4, RED_TRIANGLE_K4 = k4(2), k4(1)

NO_CLAUSE, EMPTY_CLAUSE = qbf(""), qbf("", [])
EXISTS, FOR_ALL = qbf("e", [1]), qbf("a", [1])
EQUAL = [1, -2], [-1, 2]
