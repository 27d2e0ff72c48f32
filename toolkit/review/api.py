"""The public entry: check what is asked, choose the judge, and go through the game."""

import warnings
from collections.abc import Iterable
from typing import Any

from toolkit._arguments import arg, goal_objective, worded
from toolkit._engine.store import Store
from toolkit.endgame import Table, endgame_table, open_table
from toolkit.endgame.disk import KIND as ENDGAME_KIND
from toolkit.endgame.formations import fits, formation_named
from toolkit.endgame.restriction import checked_cells, on_clause, tile_rank
from toolkit.errors import InputError, TooLarge
from toolkit.formats.text import Source
from toolkit.games import Board, Record, Rules
from toolkit.games.board import Cell, whole_number
from toolkit.replay.timeline import as_record
from toolkit.review.account import stretches
from toolkit.review.judges import HorizonJudge, Judge, SolutionJudge, TableJudge, check_same_game
from toolkit.review.results import WORST, Review
from toolkit.review.turns import refereed_turns
from toolkit.solve import Solution, solve
from toolkit.solve.horizon import Horizon, checked_moves
from toolkit.solve.objectives import WINS, objective_names, objectives_named

_RESTRICTED = (
    "A chance is exact for that game, and a lower bound for the real one unless equal large tiles would merge.\n"
    "A slide that is not allowed loses all of it here, and ends its stretch."
)


def review(
    game: Any,
    objective: str | None = None,
    *,
    tile: int | None = None,
    moves: int | None = None,
    locked: int | None = None,
    formation: str | None = None,
    on: Iterable[Cell] | str | None = None,
    solution: Solution | None = None,
    table: Table | None = None,
    exact: bool = False,
    worst: int = WORST,
    store: Source | None = None,
    cluster: Any = None,
    threads: int | None = None,
    memory: int | str | None = None,
    force: bool = False,
    progress: bool = True,
) -> Review:
    """What each move of a game lost against the best slide, and how much of the result was luck.

    By default the board is solved, and every move is covered. On a board that is too large for that, `moves`,
    `formation`, `locked` or a `table` narrows the question, and the review covers the stretches where it has an answer.

    Parameters
    ----------
    game
        A `Record`, its file in any format, or a result that has a `record`.
    objective
        One of `solve`'s: `score`, `win:TILE`, `guarantee`, `max-score` or `min-score`. The default is `score`, or the
        first of the `solution`.
    tile
        The same as the objective `win:TILE`.
    moves
        Judge each move by the exact chance of making the tile within so many moves. Without a tile, by that of lasting
        so long.
    locked, formation, on
        Judge by endgame tables with these restrictions, as in `toolkit.endgame.endgame`.
    solution, table
        What `solve` or `endgame_table` has returned, to judge by without computing it again.
    exact
        Solve in fractions; for tiny games.
    worst
        How many mistakes the result shows.
    store
        A folder that keeps the solution or the first endgame table, or that holds one.
    cluster, threads, memory, force, progress
        As in `count_states`.

    Returns
    -------
    Review
        It prints the worst mistakes, and `toolkit.plots.plot_review` draws it.

    Examples
    --------
    >>> from toolkit.review import review
    >>> from toolkit.games import random_game
    >>> found = review(random_game(2, 2, seed=1), exact=True)
    >>> (whole,) = found.stretches
    >>> whole.start - whole.loss + whole.luck == whole.end
    True
    >>> [(move.move, move.played, move.best) for move in found.worst(1)]
    [(4, 'U', 'L')]
    """
    record, shown = as_record(game), whole_number(worst, "worst", 0)
    rules, (turns, verdict) = record.rules, refereed_turns(record)
    name = _objective(rules, objective, tile)
    restrictions = {"locked": locked, "formation": formation, "on": on}
    machine: dict[str, Any] = {"threads": threads, "memory": memory, "force": force, "progress": progress}
    stored = {"store": store, "cluster": cluster}
    given = {"moves": moves, **restrictions, "solution": solution, "table": table, "exact": exact or None, **stored}

    def takes_only(*names: str) -> None:
        if other := next((one for one, value in given.items() if value is not None and one not in names), None):
            raise InputError(f"{_option(other)} does not go with {_option(names[0])}")

    judge: Judge
    if moves is not None:
        takes_only("moves", "on")
        judge = _horizon_judge(record, name, checked_moves(moves), on, memory, progress)
    elif table is not None:
        takes_only("table")
        judge = _given_table_judge(record, name, table)
    elif solution is not None:
        takes_only("solution")
        if not isinstance(solution, Solution):
            raise InputError(f"solution must be what solve returns, not a {type(solution).__name__}")
        check_same_game("solution", (solution.rules, solution.shape), (rules, record.shape))
        judge = SolutionJudge(solution, solution._aim(name))
    elif restricted := [one for one, value in restrictions.items() if value is not None]:
        takes_only(*restricted, *stored)
        judge = _table_judge(record, name, restrictions, stored, machine)
    elif store is not None and (Store(store).job or {}).get("kind") == ENDGAME_KIND:
        takes_only("store")
        judge = _given_table_judge(record, name, open_table(store, rules))
    else:
        (rows, cols), first = record.shape, None if verdict.new_game else turns[0].states[0][1]
        try:
            solution = solve(
                rows, cols, rules, objective=name or "score", board=first, exact=exact, **stored, **machine
            )
        except TooLarge as refusal:
            raise TooLarge(f"{_first_lines(refusal, record)}\n{_narrower()}") from None
        judge = SolutionJudge(solution, solution._aim(name or "score"))
    found = tuple(stretches(rules, turns, judge, progress))
    if isinstance(judge, TableJudge) and judge.refusal:
        if not found:
            raise judge.refusal
        warnings.warn(
            f"{judge.skipped:,} moves are left out, at or soon after boards whose tables are too large", stacklevel=2
        )
    about = judge.objective, judge.method, judge.figure, judge.assumed
    return Review(record, *about, found, judge.is_chance, judge.sign, shown)


def _option(name: str) -> str:
    return f"a {name}" if name in ("solution", "table") else arg(name)


def _first_lines(refusal: TooLarge, record: Record) -> str:
    """What `solve` says of memory and stores helps only where a machine could hold the game."""
    return str(refusal) if len(record.rules.on(*record.shape)) <= 12 else str(refusal).partition("\n")[0]


def _objective(rules: Rules, objective: str | None, tile: int | None) -> str | None:
    names = set() if objective is None else set(objective_names(objective, rules))
    if len(names) > 1 or WINS in names:
        raise InputError("a review has one objective: choose score, win:TILE, guarantee, max-score or min-score")
    label = None if tile is None else rules.tiles.label(tile_rank(rules, tile, "the tile"))  # as in those names
    return goal_objective(next(iter(names), None), label)


def _narrower() -> str:
    tile, between = arg("tile", metavar="T"), worded(python=", ", command=" ")
    questions = [
        ([arg("moves", 4)], "for each move, the chance of lasting four moves"),
        ([tile, arg("moves", 6)], "the chance of making a T within six moves, wherever there is one"),
        ([tile, arg("formation", "L3")], "the chance of making a T, wherever the large tiles stand in that formation"),
    ]
    lines = (f"  {between.join(words):26}{meaning}" for words, meaning in questions)
    return "\n".join(["A review of such a board needs a narrower question:", *lines])


def _rank_to_make(rules: Rules, name: str | None, option: str) -> int:
    if not (name and (rank := objectives_named([name], rules, range(0))[0].wins_at)):
        instead = f", not the objective {name}" if name else ""
        raise InputError(f"{option} needs the tile to make{instead}; give {arg('tile', metavar='T')}")
    return rank


def _horizon_judge(
    record: Record, name: str | None, moves: int, on: Any, memory: int | str | None, progress: bool
) -> HorizonJudge:
    rules, cells = record.rules, checked_cells(record.rules.on(*record.shape), on)
    rank = None if name is None and not cells else _rank_to_make(rules, name, arg("on" if cells else "moves"))
    judge = HorizonJudge(Horizon(rules, record.shape, rank, on=cells or None, memory=memory, progress=False), moves)
    if cells and rank:
        judge.assumed += f" It assumes that {on_clause(rules, rank, cells)}."
    return judge


def _given_table_judge(record: Record, name: str | None, table: Table) -> TableJudge:
    if not isinstance(table, Table):
        raise InputError(f"table must be what endgame_table returns, not a {type(table).__name__}")
    check_same_game("table", (table.rules, table.board.size), (record.rules, record.shape))
    if name and record.rules.tiles.value(_rank_to_make(record.rules, name, "a table")) != table.tile:
        raise InputError(f"the table is for the tile {table.tile}, not for {name}")
    assumed = f"A move is covered if the table holds its board, and has a chance.\n{table.assumed}"
    return TableJudge(record.rules, table.tile, assumed, table, lambda _: False, lambda _: table)


def _table_judge(
    record: Record, name: str | None, restrictions: dict[str, Any], stored: dict[str, Any], machine: dict[str, Any]
) -> TableJudge:
    rules, locked, formation = record.rules, restrictions["locked"], restrictions["formation"]
    option = next(_option(one) for one, value in restrictions.items() if value is not None)
    tile = rules.tiles.value(_rank_to_make(rules, name, option))
    least = 0 if locked is None else tile_rank(rules, locked, "the locked tile")

    def may_start(board: Board) -> bool:
        return board.top_rank >= least if formation is None else fits(formation, board, tile)

    def build(board: Board) -> Table:
        table = endgame_table(board, tile, rules, **restrictions, **stored, **machine)
        return table if board in table else endgame_table(board, tile, rules, **restrictions, **machine)

    clauses = []
    if formation is not None:
        clauses.append(f"tiles of {tile} or more never merge, and keep the formation {formation_named(formation).name}")
    if locked is not None:
        clauses.append(f"tiles of {locked} or more never merge or move")
    if restrictions["on"] is not None:
        clauses.append(f"the {tile} must be made on one of the given cells")
    assumed = f"It assumes that {', and that '.join(clauses)}.\n{_RESTRICTED}"
    return TableJudge(rules, tile, assumed, None, may_start, build)
