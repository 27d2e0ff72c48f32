"""Building the two boards for a formula, and deciding whether a game leads from one to the other."""

from dataclasses import replace

from reductions import pspace
from reductions.ncl import Search
from reductions.ncl.api import interruptibly, timed_search
from reductions.pspace.quantifiers import MAX_FORMULA_SIZE
from reductions.pspace.real.flips import Given, Puzzle
from reductions.pspace.real.results import STAGES, Reduction, Solution
from reductions.pspace.real.search import MAX_CELLS, search_board
from toolkit._arguments import worded
from toolkit._budget import Budget, Seconds, as_budget
from toolkit._results import alternatives, plural
from toolkit.errors import CheckFailed, InputError, OutOfBudget, TooLarge
from toolkit.formats.dimacs import Cnf, Qbf, read_dimacs
from toolkit.formats.text import Source
from toolkit.games.board import whole_number

_CELLS_TRIED_UNASKED = 200_000_000  # over all boards of a search: a second or two


def build(
    formula: Cnf | Qbf | Source, first: Given | None = None, last: Given | None = None, *, rounds: int | None = None
) -> Reduction:
    """Reduce a 3-CNF with two of its solutions, or a QBF, to two boards of 2048.

    Parameters
    ----------
    formula
        A `Cnf` or its DIMACS file, if two solutions are given. Otherwise a `Qbf` or its QDIMACS file.
    first, last
        The solutions: literals, as in `"1 -2"` or `[1, -2]`, or True or False for each variable.
    rounds
        The goal board has counted so many. By default 2^n for n variables, which is enough for any flips.

    Returns
    -------
    Reduction
        Its boards are built when they are first asked for.

    References
    ----------
    R. Mehta, 2048 is (PSPACE) Hard, but Sometimes Easy, arXiv:1408.6315. The construction here is our own.

    Examples
    --------
    >>> from reductions.pspace.real import build
    >>> from toolkit.formats import Cnf
    >>> build(Cnf(2, [[1, 2]]), "1 -2", "1 2", rounds=2).start
    <Board ...>
    """
    rounds = None if rounds is None else whole_number(rounds, "rounds", 1)
    if first is not None and last is not None:
        if isinstance(formula, Qbf):
            raise InputError("a QBF takes no solutions; they go with a 3-CNF")
        cnf = formula if isinstance(formula, Cnf) else read_dimacs(formula, max_size=MAX_FORMULA_SIZE)
        return Reduction(Puzzle.of(cnf, first, last), None, rounds)
    if first is not None or last is not None or isinstance(formula, Cnf):
        names = worded(python="first= and last=", command="the first (--from) and the last (--to)")
        raise InputError(f"a 3-CNF needs two of its solutions: {names}")
    graph = pspace.reduce_qbf(formula)
    return Reduction(Puzzle.of(graph.game.formula, graph.game.start, graph.goal_assignment), graph, rounds)


def solve(
    reduction: Reduction | Qbf | Source,
    *,
    stage: str | None = None,
    max_states: int | None = None,
    seconds: Seconds = None,
    replay: bool = True,
) -> Solution:
    """Decide whether a game leads from the start board to the goal board.

    The search is for flips. For a yes they become a game, with as few rounds as they allow unless `build` was given a
    number. A no is then shown on the board itself, if that is quick.

    Parameters
    ----------
    reduction
        From `build`; or a QBF, or its file.
    stage
        Where a no must be shown: on the constraint `graph` of a QBF, among the `flips` of the 3-CNF, or on the `board`.
    max_states, seconds
        Past either, a search answers unknown.
    replay
        Whether the compiled referee plays every move of a yes.

    Returns
    -------
    Solution
        Its `reduction` has the boards that the answer is about.

    Examples
    --------
    >>> from reductions.pspace.real import build, solve
    >>> from toolkit.formats import Cnf
    >>> stuck = solve(build(Cnf(2, [[1, 2], [-1, -2]]), "1 -2", "-1 2"))
    >>> stuck.answer, stuck.stage
    ('no', 'board')
    """
    if stage not in (None, *STAGES):
        raise InputError(f"the stage must be {alternatives(STAGES)}, not {stage!r}")
    cap = None if max_states is None else whole_number(max_states, "the cap on states", 1)
    budget = as_budget(seconds)
    try:
        built = reduction if isinstance(reduction, Reduction) else interruptibly(lambda: build(reduction), budget)
    except OutOfBudget as reason:
        return Solution(None, stage or "graph", Search("unknown", str(reason), 0))
    return _solved(built, stage, cap, replay, budget)


def _solved(reduction: Reduction, stage: str | None, cap: int | None, replay: bool, budget: Budget) -> Solution:
    if stage == "graph" and not reduction._graph:
        raise InputError("only a QBF has a constraint graph; a 3-CNF has the stages flips and board")
    if stage == "board":
        _check_search_size(reduction)
    if reduction._graph and stage != "flips":
        found = pspace.solve(reduction._graph, max_states=cap, seconds=budget, replay=False).search
        searched = Solution(reduction, "graph", found)
    else:
        searched = Solution(reduction, "flips", timed_search(lambda: reduction._puzzle.search(cap, budget), budget))
    if searched.flips is not None:
        return _played(reduction, searched, searched.flips, replay, budget)
    if searched.answer == "no" and stage in (None, "board"):
        return _refuted_on_board(reduction, searched, cap, budget, insist=stage == "board")
    return searched


def _played(given: Reduction, searched: Solution, flips: tuple[int, ...], replay: bool, budget: Budget) -> Solution:
    reduction = replace(given, _rounds=given._rounds or len(flips) + 1)
    if reduction.rounds <= len(flips):
        reason = f"{searched.search.reason}, and the script needs {plural(len(flips) + 1, 'round')} for that"
        return replace(
            searched, search=Search("unknown", f"{reason}, not {reduction.rounds:,}", searched.search.states)
        )
    solution = replace(searched, reduction=reduction)
    try:
        solution = replace(solution, record=(record := interruptibly(lambda: reduction.record(flips), budget)))
        check = reduction.check(record, seconds=budget) if replay else None
    except (TooLarge, OutOfBudget) as obstacle:
        return replace(solution, obstacle=obstacle.with_traceback(None))
    if check and check.fault:
        raise CheckFailed(f"the referee rejects the game at {check.fault}")
    return replace(solution, check=check)


def _refuted_on_board(
    reduction: Reduction, searched: Solution, cap: int | None, budget: Budget, insist: bool
) -> Solution:
    try:
        cells = _check_search_size(reduction)
    except TooLarge as obstacle:
        return replace(searched, obstacle=obstacle.with_traceback(None))
    most = cap or (None if insist else _CELLS_TRIED_UNASKED // cells)
    large = reduction._layout.large
    found = timed_search(lambda: search_board(reduction.start, reduction.goal, large, most, budget), budget)
    if found.answer == "yes":
        raise CheckFailed(f"the search of {STAGES[searched.stage]} says no, but {found.reason}")
    if found.answer == "no" or insist:
        return Solution(reduction, "board", found)
    return replace(searched, obstacle=OutOfBudget(found.reason))


def _check_search_size(reduction: Reduction) -> int:
    if (cells := reduction.shape[0] * reduction.shape[1]) > MAX_CELLS:
        raise TooLarge(f"the board has {cells:,} cells, and a search of it takes {MAX_CELLS:,} at most")
    return cells
