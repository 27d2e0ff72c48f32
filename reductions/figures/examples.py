"""The small formulas that the pictures and the checks share, each solved once."""

from functools import cache

from reductions import nphard, pspace
from toolkit.formats import Cnf, Qbf, parse_qdimacs

# The game and its spawns.
VARIANTS = {"2048": ("2048", "any"), "threes": ("threes", "any"), "no-spawns": ("2048", "none")}
SATISFIABLE, UNSATISFIABLE = "(x1 or x2) and (not x1)", "(x1) and (not x1)"
CNFS = {SATISFIABLE: Cnf(2, ((1, 2), (-1,))), UNSATISFIABLE: Cnf(1, ((1,), (-1,)))}
TRUE = "some x is true"
QBFS: dict[str, Qbf] = {
    TRUE: parse_qdimacs("p cnf 1 1\ne 1 0\n1 0"),
    "every x is true": parse_qdimacs("p cnf 1 1\na 1 0\n1 0"),
    "some x equals every y": parse_qdimacs("p cnf 2 2\ne 1 0\na 2 0\n1 -2 0\n-1 2 0"),
    "every x equals some y": parse_qdimacs("p cnf 2 2\na 1 0\ne 2 0\n1 -2 0\n-1 2 0"),
}


@cache
def np_solution(formula: str, variant: str) -> nphard.Solution:
    game, spawns = VARIANTS[variant]
    solution = nphard.solve(nphard.build(CNFS[formula], game, spawns=spawns), count=True, progress=False)
    pass_on_interrupt(solution.reason)
    return solution


@cache
def pspace_solution(formula: str) -> pspace.Solution:
    """Only the smallest is played out in 2048: the other true one takes millions of spawns."""
    solution = pspace.solve(QBFS[formula], replay=formula == TRUE)
    pass_on_interrupt(f"{solution.search.reason} {solution.obstacle}")
    return solution


def pass_on_interrupt(reason: str) -> None:
    """A search answers Ctrl-C with "unknown", but here the whole run is to stop."""
    if "interrupted" in reason:
        raise KeyboardInterrupt
