"""The public entry: check what is asked, find or compute the tables, and read the answer from them."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from toolkit._arguments import arg
from toolkit._engine.disk_run import DiskRun
from toolkit._engine.problem import Problem, check_openings, checked_game
from toolkit._engine.resources import memory_budget, thread_count
from toolkit._engine.store.folder import check_job, described_game
from toolkit.errors import InputError, TooLarge
from toolkit.formats.text import Source
from toolkit.games import Rules, State, get_rules
from toolkit.games.board import whole_number
from toolkit.games.rules import Position
from toolkit.games.shapes import takes_shape
from toolkit.replay.given import given_board, opening_shape
from toolkit.solve.disk import KIND, with_store
from toolkit.solve.horizon_solution import instead_of_tables
from toolkit.solve.limits import MAX_RANK
from toolkit.solve.objectives import WINS, WINS_BELOW_A_BOARD, Objective, objective_names, objectives_named
from toolkit.solve.solution import Solution
from toolkit.solve.solver import Solver, TableSet
from toolkit.solve.start import Given, given


@takes_shape
def solve(
    rows: int | None = None,
    cols: int | None = None,
    game: str | Rules = "2048",
    *,
    objective: str | Iterable[str] | None = None,
    tile: int | None = None,
    board: Any = None,
    deck: Iterable[int] | None = None,
    next: int | Iterable[int] | None = None,
    notation: str | None = None,
    exact: bool = False,
    store: Source | None = None,
    keep: bool = True,
    threads: int | None = None,
    memory: int | str | None = None,
    force: bool = False,
    progress: bool = True,
    cluster: Any = None,
    repair: bool = False,
) -> Solution:
    """Find the best play of a game of up to 16 cells, exactly.

    Parameters
    ----------
    rows, cols
        The shape, or one argument such as `"3x3"`. A `board` brings its own.
    game
        A game's name, or its `Rules`.
    objective
        `score`, `win:TILE`, `guarantee`, `extremes` or `all`, or several of them. Default: `all`, or what `store`
        holds.
    tile
        The same as the objective `win:TILE`.
    board
        Start here, and not from the openings: a `Board`, its rows, its text or its file. If too much can follow it, the
        chance of a tile is still answered where a few moves decide it.
    deck, next
        In Threes!, the cards still to come, and the hint.
    notation
        As in `read_board`.
    exact
        Compute in fractions; for tiny games.
    store
        A folder that keeps the tables for later calls.
    keep
        False saves the memory of the values, if only the figures are wanted.
    threads, memory, force, progress, cluster
        As in `count_states`.
    repair
        Compute the damaged files of the `store` again.

    Returns
    -------
    Solution
        The figures, and the value of every position.

    References
    ----------
    J. Lees-Miller, The Mathematics of 2048: Optimal Play with Markov Decision Processes, jdlm.info, 2018. S. Yamashita,
    github.com/shuymst/solving_2048_on_3x3_board.

    Examples
    --------
    >>> from toolkit.solve import solve
    >>> solution = solve(2, 2)
    >>> round(solution.expected_score, 6), solution.guaranteed_tile, solution.max_score
    (66.964149, 8, 180)
    """
    if rows is None or cols is None:
        board, (rows, cols) = _with_its_shape(board, get_rules(game), notation)
        notation = None
    rules, shape = checked_game(rows, cols, game)
    if tile is not None:
        others = [] if objective is None else [objective] if isinstance(objective, str) else objective
        objective = [*others, f"win:{whole_number(tile, 'tile', 1)}"]
    if isinstance(board, str) and opening_shape(board, shape):
        board = None
    if board is None and (deck is not None or next is not None):
        raise InputError(f"{arg('deck')} and {arg('next')} describe a given board, so they need {arg('board')}")
    if board is None:
        check_openings(rules, shape)
    start = None if board is None else given(rules, shape, board, deck, next, notation)
    if exact and (store is not None or cluster is not None):
        raise InputError(
            f"a store holds floats, so {arg('exact', True)} does not go with {arg('store')} or {arg('cluster')}"
        )
    if repair and store is None:
        raise InputError(f"{arg('repair', True)} needs {arg('store')}")
    run, held = None, "all"
    if store is not None or cluster is not None:
        run = DiskRun.checked(store, cluster, threads, memory)
        check_job(run.store, described_game(KIND, rules, shape))
        held = (run.store.job or {}).get("objectives", held)
    names = objective_names(held if objective is None else objective, rules)
    objectives = _objectives(names, rules, shape, start)
    solver = Solver(
        rules, shape, objectives, bool(exact), thread_count(threads), memory_budget(memory), force, progress
    )
    try:
        if run:
            tables, openings = with_store(replace(solver, whole=WINS in names), run, names, start, repair)
            return Solution._of(tables, start, openings)
        tables = TableSet(solver, solver.solved(start, keep))
    except TooLarge as refusal:
        if start is None or exact:
            raise
        answer = instead_of_tables(solver, start, refusal)
        if store is not None:
            warnings.warn("this needs no tables, so none were kept in the store", stacklevel=2)
        return answer
    solution = Solution._of(tables, start)
    if not keep:
        tables.forget()
    return solution


def _with_its_shape(board: Any, rules: Rules, notation: str | None) -> tuple[Any, tuple[int, int]]:
    if board is None:
        raise InputError(f"give a shape, such as 3x3, or {arg('board', metavar='BOARD')}")
    if isinstance(board, str) and (shape := opening_shape(board, None)):
        return None, shape
    board = board if isinstance(board, State) else given_board(board, rules, None, notation)
    return board, (board.board if isinstance(board, State) else board).size


def _objectives(
    names: tuple[str, ...], rules: Rules, shape: tuple[int, int], start: Given | None
) -> tuple[Objective, ...]:
    starts = start and (Position(start.board, start.states[0][1].stock),)
    top = start.board.top_rank if start else 0
    lowest = max(2, top - WINS_BELOW_A_BOARD)
    highest = max(top, lowest, Problem(rules, shape, None, None, starts or None).envelope[0])
    objectives = objectives_named(names, rules, range(lowest, highest + 1))
    if max(objective.wins_at for objective in objectives) > max(MAX_RANK, highest):
        raise TooLarge(f"the tile to be won may be at most {rules.tiles.label(MAX_RANK)}")
    return objectives
