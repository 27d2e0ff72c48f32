"""Reducing a formula, and deciding it by a search of what it was reduced to."""

from dataclasses import replace

from reductions.ncl import Search
from reductions.ncl.api import interruptibly, search_within, timed_search
from reductions.pspace.checking import Check, check_win
from reductions.pspace.game import Game
from reductions.pspace.quantifiers import MAX_FORMULA_SIZE, constraint_graph, is_true
from reductions.pspace.results import STAGES, Reduction, Solution
from toolkit._budget import Budget, Seconds, as_budget
from toolkit._results import alternatives
from toolkit.errors import CheckFailed, InputError, OutOfBudget, TooLarge
from toolkit.formats.dimacs import Qbf, read_qdimacs
from toolkit.formats.text import Source
from toolkit.games import Record
from toolkit.games.board import whole_number


def reduce_qbf(formula: Qbf | Source) -> Reduction:
    r"""Reduce a quantified formula to a game of 2048 with an oracle.

    Parameters
    ----------
    formula
        A `Qbf`, or its QDIMACS file.

    Returns
    -------
    Reduction
        No board is built until one is asked for.

    References
    ----------
    R. Mehta, 2048 is (PSPACE) Hard, but Sometimes Easy, arXiv:1408.6315. The construction here is our own.

    Examples
    --------
    >>> from reductions.pspace import reduce_qbf
    >>> from toolkit.formats import parse_qdimacs
    >>> rows, cols = reduce_qbf(parse_qdimacs("p cnf 1 1\ne 1 0\n1 0")).game.shape
    >>> rows < cols
    True
    """
    formula = formula if isinstance(formula, Qbf) else read_qdimacs(formula, max_size=MAX_FORMULA_SIZE)
    graph, goal = constraint_graph(formula)
    return Reduction(formula, graph, goal, Game(graph.constraints(), [False] * len(graph.edges)))


def solve(
    formula: Reduction | Qbf | Source,
    *,
    stage: str = "graph",
    max_states: int | None = None,
    seconds: Seconds = None,
    replay: bool = True,
) -> Solution:
    r"""Decide a quantified formula by way of its game.

    Parameters
    ----------
    formula
        A `Reduction`, a `Qbf`, or its file.
    stage
        Search the constraint `graph` or, for the very smallest, the `board` of 2048.
    max_states, seconds
        Past either, the answer is unknown.
    replay
        Whether a yes is played out as a game, which the referee replays, unless it would be too long.

    Returns
    -------
    Solution
        Yes, no or unknown.

    Examples
    --------
    >>> from reductions.pspace import solve
    >>> from toolkit.formats import parse_qdimacs
    >>> solve(parse_qdimacs("p cnf 1 1\ne 1 0\n1 0"), replay=False).answer
    'yes'
    """
    if stage not in STAGES:
        raise InputError(f"the stage must be {alternatives(STAGES)}, not {stage!r}")
    cap = None if max_states is None else whole_number(max_states, "the cap on states", 1)
    budget = as_budget(seconds)
    try:
        reduction = formula if isinstance(formula, Reduction) else interruptibly(lambda: reduce_qbf(formula), budget)
    except OutOfBudget as reason:
        return Solution(None, stage, Search("unknown", str(reason), 0))
    searched = Solution(reduction, stage, timed_search(lambda: _search(reduction, stage, cap, budget), budget))
    if (flips := searched.flips) is None or not replay:
        return searched
    try:
        record, check = interruptibly(lambda: _played(reduction, flips, budget), budget)
    except (TooLarge, OutOfBudget) as obstacle:
        return replace(searched, obstacle=obstacle.with_traceback(None))
    return replace(searched, record=record, check=check)


def _search(reduction: Reduction, stage: str, cap: int | None, budget: Budget) -> Search:
    if stage == "graph":
        found = search_within(reduction.graph, reduction.goal, cap, budget)
    else:
        from reductions.pspace.board_search import search_boards

        found = search_boards(reduction.game, reduction.goal_assignment, cap, budget)
    if found.answer != "unknown" and is_true(reduction.formula, budget) != (found.answer == "yes"):
        raise CheckFailed(f"the search of {STAGES[stage]} says {found.answer}, but evaluating the formula does not")
    return found


def _played(reduction: Reduction, flips: tuple[int, ...], budget: Budget) -> tuple[Record, Check]:
    game, goal = reduction.game, reduction.goal_assignment
    record = game.record(flips)
    check = check_win(game, goal, record, budget, progress=True)
    if check.fault:
        raise CheckFailed(f"the referee rejects the game at {check.fault}")
    return record, check
