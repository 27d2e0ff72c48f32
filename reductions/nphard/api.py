"""Building the board of a formula, and letting the game decide it, with python-sat as the cross-check."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, overload

from reductions.nphard import compact, routes
from reductions.nphard.results import (
    Assignment,
    CompactReduction,
    Reduction,
    RoutesReduction,
    Solution,
    checked_reduction,
)
from reductions.nphard.routes import MAX_TARGET_RANK, PALETTES, palette_tiles
from reductions.nphard.search import GameSearch, spawn_ranks
from toolkit._budget import Budget, Seconds, as_budget
from toolkit._progress import progress_display
from toolkit._results import alternatives, plural
from toolkit.errors import CheckFailed, IllegalStep, InputError, OutOfBudget, TooLarge, Unsupported
from toolkit.formats import Cnf, parse_dimacs, read_dimacs
from toolkit.formats.text import Source, quoted
from toolkit.games import Rules, get_rules
from toolkit.games.board import whole_number
from toolkit.games.contract import PARTS, differences, independent_odds, merges_in_pairs, require_parts
from toolkit.games.dealers import BONUS_GAP, BatchDealer, DeckDealer
from toolkit.games.slides import slide_to_wall
from toolkit.games.tiles import PowersOfTwo, Tiles
from toolkit.sat.solvers import DEFAULT, solver_session

MAX_CELLS = 500_000_000  # a byte each, and two more while the board is played on
_MAX_LITERALS_READ = 20_000  # past any 3-CNF whose board fits; a longer file is not read to its end
_MAX_VARIABLES = 100_000  # those that no clause uses take no room on a compact board
CONSTRUCTIONS = ("routes", "compact")
SPAWNS = ("any", "random", "helpful", "hostile", "none")  # one board serves all but the last

Formula = Cnf | Source | Iterable[Iterable[int]]


@overload
def build(
    formula: Formula,
    game: str | Rules = ...,
    *,
    spawns: str = ...,
    tile: int | None = ...,
    construction: Literal["routes"] = ...,
) -> RoutesReduction: ...
@overload
def build(
    formula: Formula,
    game: str | Rules = ...,
    *,
    spawns: str = ...,
    tile: int | None = ...,
    construction: Literal["compact"],
) -> CompactReduction: ...
@overload
def build(
    formula: Formula, game: str | Rules = ..., *, spawns: str = ..., tile: int | None = ..., construction: str
) -> Reduction: ...
def build(
    formula: Formula,
    game: str | Rules = "2048",
    *,
    spawns: str = "any",
    tile: int | None = None,
    construction: str = "routes",
) -> Reduction:
    """A board on which a fixed tile can be made exactly if the formula is satisfiable.

    Parameters
    ----------
    formula
        A `Cnf`, a list of clauses, a DIMACS file or its text.
    game
        Any whose tiles merge as those of 2048 or Threes! do, on a plain rectangle. Others are refused.
    spawns
        `none` for 2048 without spawns. Otherwise one board serves random, helpful and hostile spawns.
    tile
        The target. By default 2048, in Threes! 768, and on a compact board 131072.
    construction
        `routes`, or `compact`: a far smaller board, but only for 2048 with spawns, and a target of 131072 or more.

    Returns
    -------
    Reduction
        The board. It maps assignments to winning slides, and back.

    References
    ----------
    S. Langerman and Y. Uno, Threes!, Fives, 1024!, and 2048 are Hard, arXiv:1505.04274. The construction here is our
    own.

    Examples
    --------
    >>> from reductions.nphard import build
    >>> reduction = build([[1, -2], [2]], construction="compact")
    >>> reduction.shape, reduction.target
    ((11, 16), 131072)
    >>> reduction.assignment_for(reduction.slides_for([1, 2]))
    (1, 2)
    >>> build([[1, -2], [2]]).shape
    (72, 147)
    """
    cnf, rules = as_cnf(formula), get_rules(game)
    tiles = _checked_rules(rules, spawns, construction)
    target_rank = _target_rank(rules, tiles, tile, construction)
    if spawns != "none":
        _check_dealer(rules, tiles, target_rank)
    checked_shape(cnf, spawns, construction)
    claim = cnf, rules, "none" if spawns == "none" else "any", rules.tiles.value(target_rank)
    reduction: Reduction
    if construction == "compact":
        benches = compact.lay_out(cnf)
        reduction = CompactReduction(*claim, compact.tile_cells(benches, target_rank), benches)
    else:
        graph, frame = routes.route_graph(routes.without_empty_clauses(cnf)), _frame(cnf, spawns)
        layout = routes.lay_out(graph)
        if spawns == "none":
            ranks = routes.tile_blocks(layout, frame, tiles, target_rank)
        else:
            ranks = routes.tile_cells(layout, tiles, target_rank)
        reduction = RoutesReduction(*claim, ranks, layout, graph, frame)
    reduction.ranks.flags.writeable = False
    return reduction


def as_cnf(formula: Formula) -> Cnf:
    if isinstance(formula, Cnf):
        return formula
    if isinstance(formula, str | os.PathLike):
        try:
            if isinstance(formula, str) and "\n" in formula:
                return parse_dimacs(formula, max_literals=_MAX_LITERALS_READ)
            return read_dimacs(formula, max_literals=_MAX_LITERALS_READ)
        except TooLarge as error:
            room = "about 1,000 literals, or 10,000 if it is compact"
            raise TooLarge(f"{error}; the largest board, of {MAX_CELLS:,} cells, holds {room}") from None
    try:
        clauses = tuple(map(tuple, formula))
        return Cnf(max((abs(literal) for clause in clauses for literal in clause), default=0), clauses)
    except TypeError:
        raise InputError("expected a formula: a Cnf, a DIMACS file, or clauses such as [[1, -2], [2]]") from None


def checked_shape(formula: Cnf, spawns: str, construction: str) -> tuple[int, int]:
    """The board's shape, before any tile is placed."""
    if construction == "compact":
        if formula.variables > _MAX_VARIABLES:
            raise TooLarge(f"an assignment lists up to {_MAX_VARIABLES:,} variables, not {formula.variables:,}")
        rows, cols = compact.lay_out(formula).shape
    else:
        rows, cols = _frame(formula, spawns).shape(routes.layout_shape(*_counts(formula)))
    if rows * cols > MAX_CELLS:
        (variables, literals), used = _counts(formula), len({abs(x) for clause in formula.clauses for x in clause})
        wasteful = construction == "routes" and 2 * used < variables
        raise TooLarge(
            f"{plural(variables, 'variable')} and {plural(literals, 'literal')} need a board of {rows}x{cols}, "
            f"and the limit is {MAX_CELLS:,} cells" + f"; the clauses use only {used:,} of the variables" * wasteful
        )
    return rows, cols


def _counts(formula: Cnf) -> tuple[int, int]:
    formula = routes.without_empty_clauses(formula)
    return formula.variables, sum(map(len, formula.clauses))


def _frame(formula: Cnf, spawns: str) -> routes.Scaling:
    return routes.block_frame(*_counts(formula)) if spawns == "none" else routes.Scaling()


def _checked_rules(rules: Rules, spawns: str, construction: str) -> Tiles:
    """Refuses what the proof does not cover, and returns the tiles whose palette serves.

    With spawns the board stays full but for one cell, so both slide rules and both spawn places play alike.
    """
    if spawns not in SPAWNS:
        raise InputError(f"spawns must be {alternatives(SPAWNS)}, not {quoted(str(spawns))}")
    if construction not in CONSTRUCTIONS:
        raise InputError(f"the construction must be {alternatives(CONSTRUCTIONS)}, not {quoted(str(construction))}")
    require_parts(rules, "the reduction", ignoring=["score"])
    if shaped := [PARTS[part] for part in differences(rules, get_rules()) if part in ("topology", "walls", "depth")]:
        raise Unsupported(f"the reduction lays out a plain rectangle of its own; leave out the {' and '.join(shaped)}")
    if not (merges_in_pairs(rules) and (tiles := palette_tiles(rules.tiles))):
        raise Unsupported(
            f"there is no reduction to {rules.name}: its tiles must slide and merge as those of 2048 or Threes! do. "
            "Choose 2048, threes, threes-kylen314 or fives"
        )
    if construction == "compact" and (spawns == "none" or not isinstance(tiles, PowersOfTwo)):
        raise Unsupported(
            "the compact construction needs tiles that merge as those of 2048 do, and a spawn in each move; "
            "the construction routes serves Threes!, and 2048 without spawns"
        )
    if spawns == "none" and not (isinstance(tiles, PowersOfTwo) and rules.slide_rule is slide_to_wall):
        raise Unsupported("without spawns there is a reduction only to 2048: in Threes! gaps can be steered into sites")
    return tiles


def _target_rank(rules: Rules, tiles: Tiles, tile: int | None, construction: str) -> int:
    palette, label = PALETTES[tiles], rules.tiles.label
    least, usual = map(tiles.rank, (palette.least_target, palette.usual_target))
    if construction == "compact":
        least = usual = compact.TARGET_RANK
    rank = usual if tile is None else rules.tiles.rank(whole_number(tile, "the tile", 1))
    largest = min(rules.final_rank or MAX_TARGET_RANK, MAX_TARGET_RANK)
    if largest < least:
        raise Unsupported(f"the reduction needs tiles up to {label(least)}, and this game ends at {label(largest)}")
    if not least <= rank <= largest:
        where = "on a compact board" if construction == "compact" else f"in {rules.name}"
        raise InputError(f"{where} the target must be from {label(least)} to {label(largest)}")
    return rank


def _check_dealer(rules: Rules, tiles: Tiles, target_rank: int) -> None:
    if not (type(rules.dealer) in (DeckDealer, BatchDealer) or independent_odds(rules.dealer)):
        raise Unsupported("the reduction must know every tile that can spawn: it takes fixed odds, or a shipped deck")
    largest = 2 if isinstance(tiles, PowersOfTwo) else target_rank - 1 - BONUS_GAP
    if max(spawn_ranks(rules, target_rank)) > largest:
        raise Unsupported(
            f"the reduction needs spawns of at most {rules.tiles.label(largest)}: a larger one could merge"
        )


def solve(reduction: Reduction, *, count: bool = False, seconds: Seconds = None, progress: bool = True) -> Solution:
    """Search the game for the tile, by the general rules and against every spawn.

    Parameters
    ----------
    reduction
        From `build`.
    count
        Go on after a win, to count the won boards.
    seconds
        After this long, or after Ctrl-C, the answer is unknown.
    progress
        Whether a long run shows a progress bar.

    Returns
    -------
    Solution
        If python-sat disagrees with it, `CheckFailed` is raised instead.

    Examples
    --------
    >>> from reductions.nphard import build, solve
    >>> solve(build([[1, 2], [-1]])).assignment, solve(build([[1], [-1]])).answer
    ((-1, 2), 'no')
    """
    checked_reduction(reduction)
    budget, spawns = as_budget(seconds), reduction.spawns != "none"
    search: GameSearch | None = None
    satisfiable = cut_short = won = None

    def work() -> None:
        nonlocal search, satisfiable, won
        satisfiable = _model(reduction.formula, budget) is not None
        search = GameSearch(reduction.ranks, reduction.rules, reduction.target_rank, spawns=spawns)
        search.run(budget)
        if search.slides is not None:  # played before the count, which may use up the time
            won = _won(reduction, search.slides, ", whatever spawns" * spawns)
            if count:
                search.run(budget, exhaustive=True)

    with progress_display("searching", "boards", shown=progress) as show:
        try:
            budget.enforce(work, lambda: show(search.boards if search else 0))
        except OutOfBudget as reason:
            cut_short = str(reason)
    if won is not None:
        solution = replace(won, reason=won.reason + f"; the count is unknown: {cut_short}" * bool(count and cut_short))
    elif cut_short:
        solution = Solution(reduction, "unknown", cut_short)
    else:
        solution = Solution(reduction, "no", f"no game makes {reduction.target}{', whatever spawns' * spawns}")
    if solution.answer == ("no" if satisfiable else "yes"):
        raise CheckFailed(f"the game says {solution.answer}, and python-sat says the opposite of the formula")
    met_all = search and not cut_short and (count or solution.answer == "no")
    boards, won_boards = search.boards if search else 0, search.won_boards if search and met_all else None
    return replace(solution, satisfiable=satisfiable, boards=boards, won_boards=won_boards, seconds=budget.spent)


def play(reduction: Reduction, assignment: Assignment | None = None, *, seconds: Seconds = None) -> Solution:
    """Play the slides of a satisfying assignment, with no search.

    Parameters
    ----------
    reduction
        From `build`.
    assignment
        The true literals, or a dict. By default python-sat finds one.
    seconds
        After this long the answer is unknown.

    Returns
    -------
    Solution
        A yes with its game, or a no if the formula is unsatisfiable.

    Examples
    --------
    >>> from reductions.nphard import build, play
    >>> play(build([[1]]), [1]).slides
    'RURULURDLULU'
    """
    checked_reduction(reduction)
    budget = as_budget(seconds)

    def work() -> Solution:
        if assignment is not None:
            return _won(reduction, reduction.slides_for(assignment), ", played from the given assignment")
        if (model := _model(reduction.formula, budget)) is None:
            why = "python-sat finds the formula unsatisfiable, so there is nothing to play; the game was not searched"
            return Solution(reduction, "no", why, satisfiable=False)
        won = _won(reduction, reduction.slides_for(model), ", played from python-sat's assignment")
        return replace(won, satisfiable=True)

    try:
        solution = budget.enforce(work)
    except OutOfBudget as reason:
        solution = Solution(reduction, "unknown", str(reason))
    return replace(solution, seconds=budget.spent)


def _won(reduction: Reduction, slides: str, remark: str) -> Solution:
    try:
        moves, assignment = reduction.won_game(slides)
    except IllegalStep as reason:
        raise CheckFailed(f"the slides should win, but with real spawns {reason}") from None
    why = f"{plural(len(moves), 'move')} make {reduction.target}{remark}"
    return Solution(reduction, "yes", why, assignment=assignment, moves=moves)


def _model(formula: Cnf, budget: Budget) -> list[int] | None:
    if not formula.clauses:
        return []
    with solver_session(DEFAULT, formula.clauses, budget) as session:
        return session.model() if session.solve() else None
