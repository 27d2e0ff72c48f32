"""Small instances of the reduction with one new tile a move, and their naive answers."""

import random
from itertools import combinations, product

from reductions.pspace.real import build
from tests.support.qbf_families import distances, satisfies
from toolkit.formats import Cnf

OR, EQUAL, UNEQUAL = Cnf(2, [[1, 2]]), Cnf(2, [[1, -2], [-1, 2]]), Cnf(2, [[1, 2], [-1, -2]])
_CLAUSES = [[1], [-1], [2], [-2], [1, 2], [1, -2], [-1, 2], [-1, -2]]


def solutions(formula):
    return [values for values in product((False, True), repeat=formula.variables) if satisfies(values, formula.clauses)]


def in_reach(formula, first):
    return distances(first, lambda values: satisfies(values, formula.clauses))


def small_starts():
    """Every solution of one or two clauses on two variables."""
    formulas = [Cnf(2, clauses) for count in (1, 2) for clauses in combinations(_CLAUSES, count)]
    return [(formula, first) for formula in formulas for first in solutions(formula)]


def seeded_start(seed):
    """Three or four variables. For an even seed, some solution is out of reach."""
    chance = random.Random(seed)
    while True:
        variables = range(1, chance.randint(3, 4) + 1)
        clauses = [
            [variable * chance.choice((1, -1)) for variable in chance.sample(variables, chance.choice((2, 2, 3)))]
            for _ in range(chance.randint(2, 5))
        ]
        every = solutions(formula := Cnf(len(variables), clauses))
        if len(every) > 1 and (len(in_reach(formula, first := chance.choice(every))) < len(every) or seed % 2):
            return formula, first


def layout_of(formula, rounds):
    first = solutions(formula)[0]
    return build(formula, first, first, rounds=rounds)._layout
