"""What the pictures claim, tested by playing. What a formula says comes from its truth table, not from a board."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from math import prod
from typing import NamedTuple

from reductions import nphard, pspace
from reductions.ncl import search
from reductions.pspace import real
from reductions.pspace.drawing import board_gadget, graph_gadget
from reductions.pspace.game import MARKER
from reductions.pspace.quantifiers import is_true
from toolkit.formats import Cnf, Qbf, parse_qdimacs
from toolkit.replay import replay

# The game and its spawns.
VARIANTS = {"2048": ("2048", "any"), "threes": ("threes", "any"), "no-spawns": ("2048", "none")}
SATISFIABLE, UNSATISFIABLE = "(x1 or x2) and (not x1)", "(x1) and (not x1)"
CNFS = {SATISFIABLE: Cnf(2, ((1, 2), (-1,))), UNSATISFIABLE: Cnf(1, ((1,), (-1,)))}
EXACTLY_ONE, THREE_CLAUSES, ALL_FOUR = "(x1 or x2) and (not x1 or not x2)", "three clauses of three", "all four clauses"
COMPACT_CNFS = {
    EXACTLY_ONE: Cnf(2, ((1, 2), (-1, -2))),
    THREE_CLAUSES: Cnf(3, ((1, 2, 3), (-1, -2, 3), (1, -2, -3))),
    ALL_FOUR: Cnf(2, tuple(product((1, -1), (2, -2)))),
}
TRUE = "some x is true"
QBFS: dict[str, Qbf] = {
    TRUE: parse_qdimacs("p cnf 1 1\ne 1 0\n1 0"),
    "every x is true": parse_qdimacs("p cnf 1 1\na 1 0\n1 0"),
    "some x equals every y": parse_qdimacs("p cnf 2 2\ne 1 0\na 2 0\n1 -2 0\n-1 2 0"),
    "every x equals some y": parse_qdimacs("p cnf 2 2\na 1 0\ne 2 0\n1 -2 0\n-1 2 0"),
}


@cache
def np_solution(formula: str, variant: str) -> nphard.Solution:
    """`variant` is one of `VARIANTS`, for the routes construction, or else `compact`."""
    reduction: nphard.Reduction
    if variant == "compact":
        reduction = nphard.build(COMPACT_CNFS[formula], construction="compact")
    else:
        game, spawns = VARIANTS[variant]
        reduction = nphard.build(CNFS[formula], game, spawns=spawns)
    solution = nphard.solve(reduction, count=True, progress=False)
    pass_on_interrupt(solution.reason)
    return solution


@cache
def pspace_solution(formula: str) -> pspace.Solution:
    """Only the smallest is played out in 2048: the other true one takes millions of spawns."""
    solution = pspace.solve(QBFS[formula], replay=formula == TRUE)
    pass_on_interrupt(f"{solution.search.reason} {solution.obstacle}")
    return solution


def real_reduction() -> real.Reduction:
    return real.build(Cnf(2, ((1, 2),)), "1 -2", "1 2")


def pass_on_interrupt(reason: str) -> None:
    """A search answers Ctrl-C with "unknown", but here the whole run is to stop."""
    if "interrupted" in reason:
        raise KeyboardInterrupt


class Trial(NamedTuple):
    source: str
    quantity: str
    expected: str | int
    compute: Callable[[], str | int | None]


def _word(truth: object) -> str:
    return "yes" if truth else "no"


def _winning_routes(formula: Cnf) -> int:
    """The ways to pick an assignment, and one true occurrence in each clause."""
    assignments = product(*((variable, -variable) for variable in range(1, formula.variables + 1)))
    return sum(prod(sum(x in true for x in clause) for clause in formula.clauses) for true in assignments)


def _np_figure(formula: str, variant: str, name: str) -> str | int | None:
    return getattr(np_solution(formula, variant), name)  # type: ignore[no-any-return]


def _referee_sees_target(formula: str, variant: str) -> str:
    solution = np_solution(formula, variant)
    verdict = solution.record and replay(solution.record)
    return _word(verdict and verdict.legal and verdict.max_tile == solution.reduction.target)


def _referee_sees_game_over(formula: str) -> str:
    explanation = nphard.explain(np_solution(formula, "compact"))
    verdict = replay(explanation.record)
    return _word(explanation.outcome == "stuck" and verdict.legal and not verdict.rules.slides(verdict.board))


def _compact_trials() -> Iterator[Trial]:
    for name, formula in COMPACT_CNFS.items():
        true, made = _winning_routes(formula), partial(_np_figure, name, "compact", "answer")
        yield Trial("nphard", f"compact, {name}: the target can be made", _word(true), made)
        play, check = "win", partial(_referee_sees_target, name, "compact")
        if not true:
            play, check = "play that sticks", partial(_referee_sees_game_over, name)
        yield Trial("nphard", f"compact, {name}: the referee accepts the {play}", "yes", check)


def _np_trials() -> Iterator[Trial]:
    for variant in VARIANTS:
        for name, formula in CNFS.items():
            made = partial(_np_figure, name, variant, "answer")
            yield Trial("nphard", f"{variant}, {name}: the target can be made", _word(_winning_routes(formula)), made)
        won, routes = partial(_np_figure, SATISFIABLE, variant, "won_boards"), _winning_routes(CNFS[SATISFIABLE])
        yield Trial("nphard", f"{variant}: won boards, two for each winning route", 2 * routes, won)
        accepted = partial(_referee_sees_target, SATISFIABLE, variant)
        yield Trial("nphard", f"{variant}: the referee accepts the win", "yes", accepted)


def _can_turn(gadget: str, edges: tuple[int, ...] | None) -> str:
    """Just these edges, by default those that the picture marks."""
    graph, turned, _ = graph_gadget(gadget)
    found = search(graph, turned if edges is None else edges)
    pass_on_interrupt(found.reason)
    return found.answer


def _markers_lost(gadget: str) -> int:
    before, after = (board.tile_ranks().count(MARKER) for board in board_gadget(gadget))
    return before - after


def _pspace_answer(formula: str) -> str:
    return pspace_solution(formula).answer


def _win_is_valid() -> str:
    check = pspace_solution(TRUE).check
    return _word(check and check.valid)


def _real_game_is_valid() -> str:
    solution = real.solve(real_reduction())
    pass_on_interrupt(f"{solution.search.reason} {solution.obstacle}")
    return _word(solution.check and solution.check.valid)


def _pspace_trials() -> Iterator[Trial]:
    yield Trial("pspace", "one new tile a move: the referee accepts the game of one flip", "yes", _real_game_is_valid)
    for gadget in "and", "or", "fan", "latch", "exists", "forall":
        yield Trial("pspace", f"{gadget}: it can fire as drawn", "yes", partial(_can_turn, gadget, None))
    for gadget, misuse, edges in (
        ("and", "with one input", (0, 2)),
        ("or", "with no input", (2,)),
        ("fan", "with no input", (1,)),
    ):
        yield Trial("pspace", f"{gadget}: an output goes out {misuse}", "no", partial(_can_turn, gadget, edges))
    for gadget, lost in ("idle", 0), ("set", 0), ("probe", 0), ("blocker", 2):
        yield Trial("pspace", f"{gadget}: probes and blockers that merge", lost, partial(_markers_lost, gadget))
    for name, formula in QBFS.items():
        reached = partial(_pspace_answer, name)
        yield Trial("pspace", f"{name}: the graph's goal can be reached", _word(is_true(formula)), reached)
    yield Trial("pspace", f"{TRUE}: the referee accepts the win in 2048", "yes", _win_is_valid)


def trials() -> list[Trial]:
    return [*_compact_trials(), *_np_trials(), *_pspace_trials()]
