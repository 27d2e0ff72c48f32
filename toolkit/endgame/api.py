"""The public entries: check what is asked, choose between a table and looking ahead, and read the answer."""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from math import inf
from typing import Any

from toolkit._arguments import arg
from toolkit._budget import Budget
from toolkit._engine.disk_run import DiskRun
from toolkit._engine.resources import memory_budget, thread_count
from toolkit._engine.store import Damaged, Store
from toolkit._results import plural
from toolkit.endgame.disk import held_problem, stored_table, write_table
from toolkit.endgame.formations import Cells
from toolkit.endgame.problem import EndgameProblem
from toolkit.endgame.restriction import (
    Restriction,
    assumptions,
    checked_cells,
    checked_restriction,
    on_clause,
    tile_rank,
)
from toolkit.endgame.results import DEEPENING, HORIZON, Endgame
from toolkit.endgame.solver import Solver, has_nodes
from toolkit.endgame.table import Table
from toolkit.errors import InputError, OutOfBudget, TooLarge, Unsupported
from toolkit.formats.text import Source, place
from toolkit.games import Board, Rules, get_rules
from toolkit.games.board import Cell
from toolkit.games.contract import merges_in_pairs
from toolkit.games.shapes import AnyShape
from toolkit.replay.given import check_has_cards, given_board
from toolkit.solve.horizon import Horizon, Outlook
from toolkit.solve.limits import MAX_RANK
from toolkit.solve.start import Given, given

SECONDS = 10
AFTERSTATES_A_SECOND = 5_000_000  # decides whether the whole game is tried


def endgame(
    board: Any,
    tile: int | None = None,
    game: str | Rules = "2048",
    *,
    locked: int | None = None,
    on: Iterable[Cell] | str | None = None,
    formation: str | None = None,
    moves: int | None = None,
    seconds: float | None = None,
    deck: Iterable[int] | None = None,
    next: int | Iterable[int] | None = None,
    shape: AnyShape | None = None,
    notation: str | None = None,
    store: Source | None = None,
    cluster: Any = None,
    threads: int | None = None,
    memory: int | str | None = None,
    force: bool = False,
    progress: bool = True,
) -> Endgame:
    """The best chance, for each slide, that it or a later slide makes a tile. One that already stands does not count.

    Parameters
    ----------
    board
        A `Board`, its rows, its text or its file, with the player to move.
    tile
        The tile to make. Without it, the tile and the restrictions are those of the `store`.
    game
        A game's name, or its rules. Tables need the tiles and slides of 2048.
    locked
        Tiles this large never merge, and a slide that would move one is not allowed.
    on
        The cells (row, column) on which the tile must be made, or `"formation"` for the formation's target cells.
    formation
        A name in `FORMATIONS`, or `freeN`. Tiles as large as `tile` never merge, and must keep that shape.
    moves
        Give the exact chance within so many moves, with no restriction.
    seconds
        The time for the unrestricted game, by default 10. If its table would take longer, the answer has intervals.
        With `moves` it is a limit, and there is none by default.
    deck, next
        In Threes!, the cards still to come, and the hint.
    shape, notation
        As in `read_board`.
    store
        A folder that keeps the table, so that later positions of the game are answered at once.
    cluster, threads, memory, force, progress
        As in `count_states`.

    Returns
    -------
    Endgame
        Each slide's chance, and what was assumed.

    References
    ----------
    github.com/game-difficulty/2048EndgameTablebase, whose formations these are.

    Examples
    --------
    >>> from toolkit.endgame import endgame
    >>> found = endgame("2 2 . ./2 2 2 4/512 1024 2048 4096/65536 32768 16384 8192", 64, locked=512)
    >>> found.best, round(found.chance, 6), found.slides["U"]
    ('R', 0.993863, None)
    """
    rules, first = _checked_board(board, game, shape, notation)
    check_has_cards(rules, deck, next)
    solver = Solver(thread_count(threads), memory_budget(memory), force, progress)
    tabled = {"locked": locked, "formation": formation, "store": store, "cluster": cluster}
    if not (flags := [arg(name) for name, value in tabled.items() if value is not None]):
        start, cells = given(rules, first.size, first, deck, next), checked_cells(rules.on(*first.size), on)
        return _unrestricted(rules, start, _checked_tile(rules, tile), cells, moves, seconds, solver)
    if moves is not None or seconds is not None:
        ahead = arg("moves" if moves is not None else "seconds")
        raise InputError(f"{ahead} looks ahead without a table or a restriction, so it does not go with {flags[0]}")
    run = None if store is None and cluster is None else DiskRun.checked(store, cluster, threads, memory)
    if run and run.store.job and all(option is None for option in (tile, locked, on, formation)):
        restriction = held_problem(run.store, rules, first.size).restriction
    else:
        restriction = checked_restriction(rules, first, _checked_tile(rules, tile), locked, on, formation)
    if run:
        return _from_store(restriction, first, run, solver)
    return solver.first_answer(EndgameProblem.of(restriction, first))


def endgame_table(
    board: Any,
    tile: int,
    game: str | Rules = "2048",
    *,
    locked: int | None = None,
    on: Iterable[Cell] | str | None = None,
    formation: str | None = None,
    shape: AnyShape | None = None,
    notation: str | None = None,
    store: Source | None = None,
    cluster: Any = None,
    threads: int | None = None,
    memory: int | str | None = None,
    force: bool = False,
    progress: bool = True,
) -> Table:
    """The table of all positions that can follow a board, to answer many of them.

    Parameters
    ----------
    board, tile, game, locked, on, formation, shape, notation
        As in `endgame`.
    store
        A folder for the table. If it holds one with these restrictions, that one is finished and returned.
        Without it the table is held in memory, at 16 bytes an afterstate.
    cluster, threads, memory, force, progress
        As in `count_states`.

    Returns
    -------
    Table
        It answers each position at once.

    Examples
    --------
    >>> from toolkit.endgame import endgame_table
    >>> table = endgame_table("2 2 . ./2 2 2 4/512 1024 2048 4096/65536 32768 16384 8192", 64, locked=512)
    >>> table.chances("2 . . ./32 32 4 2/512 1024 2048 4096/65536 32768 16384 8192")["L"]
    1.0
    >>> "2 . . ./. . . ./. . . ./. . . 2" in table
    False
    """
    rules, first = _checked_board(board, game, shape, notation)
    restriction = checked_restriction(rules, first, _checked_tile(rules, tile), locked, on, formation)
    solver = Solver(thread_count(threads), memory_budget(memory), force, progress)
    if store is not None or cluster is not None:
        return _stored(restriction, first, DiskRun.checked(store, cluster, threads, memory), solver)
    return solver.table(EndgameProblem.of(restriction, first))


def open_table(store: Source, game: str | Rules = "2048") -> Table:
    """The finished table in a store. Nothing is computed.

    Parameters
    ----------
    store
        The folder that `endgame` or `endgame_table` has filled.
    game
        The rules that it was made for.

    Returns
    -------
    Table
        Its blocks are read, and checked, as they are needed.

    Examples
    --------
    >>> from toolkit.endgame import endgame, open_table
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     first = endgame("2 . ./4 2 ./64 128 256", 32, locked=64, store=folder)
    ...     open_table(folder).answer(first.board) == first
    True
    """
    held = Store(store)
    if held.job is None:
        raise InputError(f"{held.name} holds no table; endgame_table(board, tile, store=DIR) makes one")
    problem = held_problem(held, get_rules(game))
    if held.summary is None:
        raise InputError(f"the table in {held.name} is unfinished; the command that began it resumes it")
    held.place = held.place._replace(remedy="toolkit.endgame computes that again when it is asked about this board")
    return stored_table(held, problem)


def _checked_board(board: Any, game: str | Rules, shape: AnyShape | None, notation: str | None) -> tuple[Rules, Board]:
    rules = get_rules(game)
    with place("the board"):
        first = rules.board(given_board(board, rules, shape, notation))
        if not first.top_rank:
            raise InputError("it is empty; toolkit.solve starts from the real openings")
        if first.top_rank > MAX_RANK:
            raise TooLarge(f"its tiles may be at most {rules.tiles.label(MAX_RANK)}")
    return rules, first


def _checked_tile(rules: Rules, tile: int | None) -> int:
    if tile is None:
        raise InputError(
            f"give the tile to make with {arg('tile', metavar='T')}, or a {arg('store')} that holds a table"
        )
    rank = tile_rank(rules, tile, "the tile to make")
    if rank > MAX_RANK:
        raise TooLarge(f"the tile to make may be at most {rules.tiles.label(MAX_RANK)}")
    parts = range(rank - 1, 0, -1)
    if merges_in_pairs(rules) and all(rules.tiles.merge(first, second) != rank for first in parts for second in parts):
        raise InputError(f"no slide makes a {tile}, since no two tiles merge into it")
    return rules.tiles.value(rank)


def _stored(restriction: Restriction, first: Board, run: DiskRun, solver: Solver) -> Table:
    """The table that the store holds or has begun, or else a new one from this board."""
    store = run.store
    problem = held_problem(store, restriction.rules, first.size) if store.job else EndgameProblem.of(restriction, first)
    if (held := problem.restriction.arguments) != restriction.arguments:
        raise InputError(
            f"the store {store.name} holds a table for {held}, not {restriction.arguments}; choose another folder"
        )
    if not has_nodes(problem):
        warnings.warn(f"this needs no table, so {store.name} was not written", stacklevel=3)
        return solver.table(problem)
    if store.summary is None:
        write_table(problem, run, solver)
    return stored_table(store, problem)


def _from_store(restriction: Restriction, first: Board, run: DiskRun, solver: Solver) -> Endgame:
    table = _stored(restriction, first, run, solver)
    try:
        answer = table.answer(first)
    except Damaged:
        write_table(problem := held_problem(run.store, restriction.rules), run, solver)
        answer = stored_table(run.store, problem).answer(first)
    if answer:
        return answer
    problem = EndgameProblem.of(restriction.fitted_to(first), first)
    warnings.warn(
        f"this board cannot follow {table.board.inline()}, the first of the table in {run.store.name}, "
        "so it is solved afresh in memory",
        stacklevel=3,
    )
    return solver.first_answer(problem)


def _unrestricted(
    rules: Rules, start: Given, tile: int, on: Cells, moves: int | None, seconds: float | None, solver: Solver
) -> Endgame:
    allowed = SECONDS if Budget(seconds).seconds is None else seconds
    if moves is None:
        with suppress(Unsupported, TooLarge, OutOfBudget):
            problem = EndgameProblem.of(
                checked_restriction(rules, start.board, tile, None, on or None, None), start.board
            )
            most = inf if solver.force else AFTERSTATES_A_SECOND * (allowed or 0)
            if solver.force or (problem.size.complete and problem.size.states <= most):
                return solver.first_answer(problem, most=2 * most)
    rank = rules.tiles.rank(tile)
    horizon = Horizon(rules, start.board.size, rank, on=on or None, memory=solver.memory, progress=solver.progress)
    outlook = horizon.deepened(start, allowed) if moves is None else horizon.within(start, moves, seconds)
    clauses = [on_clause(rules, rank, on)] if on else []
    if moves is not None:
        assumed = assumptions([*clauses, f"only the next {plural(moves, 'move')} count{'s' * (moves == 1)}"])
    elif outlook.decided:
        assumed = assumptions(clauses)
    else:
        assumed = (
            f"{assumptions(clauses)} Each interval is proved: at least the chance within "
            f"{plural(outlook.moves, 'move')}, and at most that of making the tile or lasting {outlook.lasting:,}."
        )

    def result(found: Outlook, **more: Any) -> Endgame:
        intervals = {direction: found.slides.get(direction) for direction in rules.directions(start.board)}
        method = DEEPENING if moves is None else HORIZON
        return Endgame(rules, start.board, tile, intervals, found.chance, assumed, method, outlook.moves, **more)

    hints = tuple(result(found, next=tiles, probability=odds) for odds, tiles, found in outlook.hints)
    return result(outlook, next=start.next, hints=hints)
