"""Families of small formulas, and what brute force says of them."""

from itertools import combinations, product
from math import prod
from random import Random

from reductions.nphard.routes import GOAL, START
from toolkit.formats import Cnf

BOARDS = {
    "2048": {},
    "threes": {"game": "threes"},
    "no spawns": {"spawns": "none"},
}
FULL_CLAUSES = tuple(product((1, -1), (2, -2), (3, -3)))
EIGHT_CLAUSES = Cnf(3, FULL_CLAUSES)
_SHORT_CLAUSES = ((1,), (-1,), (2,), (-2,), *product((1, -1), (2, -2)))


def _subsets(variables, clauses):
    return [Cnf(variables, chosen) for size in range(len(clauses) + 1) for chosen in combinations(clauses, size)]


TWO_VARIABLES = _subsets(2, _SHORT_CLAUSES)
THREE_VARIABLES = _subsets(3, FULL_CLAUSES)


def random_formula(seed, most_variables=3, most_clauses=5):
    """Short clauses make many of these false. Literals may repeat, or meet their negations."""
    rng = Random(seed)
    variables = rng.randint(1, most_variables)
    literals = [sign * variable for variable in range(1, variables + 1) for sign in (1, -1)]
    widths = rng.choices((1, 2, 3), (6, 3, 1), k=rng.randint(2, most_clauses))
    return Cnf(variables, [rng.choices(literals, k=width) for width in widths])


def satlib_sized():
    """20 variables and 91 clauses, with a planted solution."""
    rng = Random(0)
    planted = [rng.choice((variable, -variable)) for variable in range(1, 21)]
    return [[a, -b, rng.choice((c, -c))] for a, b, c in (rng.sample(planted, 3) for _ in range(91))]


def assignments(formula):
    return product(*((variable, -variable) for variable in range(1, formula.variables + 1)))


def routes(formula, assignment):
    """In how many ways one true occurrence can be picked from each clause."""
    return prod(sum(literal in assignment for literal in clause) for clause in formula.clauses)


def models(formula):
    return [assignment for assignment in assignments(formula) if routes(formula, assignment)]


def won_boards(formula):
    """Each route ends with Up or with Down."""
    return 2 * sum(routes(formula, assignment) for assignment in assignments(formula))


def boards_by_the_graph(graph, vertex=START, passed=frozenset()):
    """The start; two boards for each row that a route reaches; and two for each column that such a row can fire."""
    passed |= {vertex}
    if vertex == GOAL or graph.nodes[vertex].get("shut_by") in passed:
        return 0
    own = 1 if vertex == START else 2 + 2 * graph.out_degree(vertex)
    return own + sum(boards_by_the_graph(graph, head, passed) for _, head in graph.out_edges(vertex))
