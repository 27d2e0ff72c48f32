"""Building the board of a formula, and letting the game decide it, with python-sat as the cross-check."""

import os
from collections.abc import Iterable
from dataclasses import replace

from reductions.nphard.construction import (
    PALETTES,
    Scaling,
    block_frame,
    lay_out,
    layout_shape,
    route_graph,
    tile_blocks,
    tile_cells,
    without_empty_clauses,
)
from reductions.nphard.results import Assignment, Reduction, Solution, checked_reduction
from reductions.nphard.search import GameSearch, spawn_ranks
from toolkit._budget import Budget
from toolkit._progress import progress_display
from toolkit._results import alternatives, plural
from toolkit.errors import CheckFailed, IllegalStep, InputError, OutOfBudget, TooLarge
from toolkit.formats import Cnf, parse_dimacs, read_dimacs
from toolkit.formats.text import Source, quoted
from toolkit.games import Rules, get_rules
from toolkit.games.board import whole_number
from toolkit.games.tiles import PowersOfTwo
from toolkit.sat.solvers import DEFAULT, Session

MAX_CELLS = 500_000_000  # a byte each, and two more while the board is played on
MAX_TARGET_RANK = 60
_MAX_LITERALS_READ = 20_000  # far past any board that fits; a longer file is not read to its end
SPAWNS = ("any", "random", "helpful", "hostile", "none")  # one board serves all but the last

Formula = Cnf | Source | Iterable[Iterable[int]]


def build(formula: Formula, game: str | Rules = "2048", *, spawns: str = "any", tile: int | None = None) -> Reduction:
    """The board of a formula: a `Cnf`, a list of clauses, a DIMACS file or its text. `tile` changes the target.

    >>> reduction = build([[1, -2], [2]])
    >>> reduction.shape, reduction.target
    ((72, 147), 2048)
    >>> reduction.assignment_for(reduction.slides_for([1, 2]))
    (1, 2)
    """
    cnf, rules = as_cnf(formula), get_rules(game)
    target_rank = _target_rank(rules, spawns, tile)
    frame, _ = checked_size(cnf, spawns)
    graph = route_graph(without_empty_clauses(cnf))
    layout = lay_out(graph)
    if spawns == "none":
        ranks = tile_blocks(layout, frame, rules.tiles, target_rank)
    else:
        spawns, ranks = "any", tile_cells(layout, rules.tiles, target_rank)
    ranks.flags.writeable = False
    return Reduction(cnf, rules, spawns, rules.tiles.value(target_rank), graph, layout, frame, ranks)


def as_cnf(formula: Formula) -> Cnf:
    if isinstance(formula, Cnf):
        return formula
    if isinstance(formula, str | os.PathLike):
        try:
            if isinstance(formula, str) and "\n" in formula:
                return parse_dimacs(formula, max_literals=_MAX_LITERALS_READ)
            return read_dimacs(formula, max_literals=_MAX_LITERALS_READ)
        except TooLarge as error:
            raise TooLarge(f"{error}; the largest board, of {MAX_CELLS:,} cells, holds about 1,000 literals") from None
    try:
        clauses = tuple(map(tuple, formula))
        return Cnf(max((abs(literal) for clause in clauses for literal in clause), default=0), clauses)
    except TypeError:
        raise InputError("expected a formula: a Cnf, a DIMACS file, or clauses such as [[1, -2], [2]]") from None


def checked_size(formula: Cnf, spawns: str) -> tuple[Scaling, tuple[int, int]]:
    """The board's frame and shape, by arithmetic alone."""
    formula = without_empty_clauses(formula)
    counts = formula.variables, sum(map(len, formula.clauses))
    frame = block_frame(*counts) if spawns == "none" else Scaling()
    rows, cols = frame.shape(layout_shape(*counts))
    if rows * cols > MAX_CELLS:
        used = len({abs(literal) for clause in formula.clauses for literal in clause})
        unused = f"; the clauses use only {used:,} of the variables" * (2 * used < formula.variables)
        raise TooLarge(
            f"{plural(counts[0], 'variable')} and {plural(counts[1], 'literal')} need a board of {rows}x{cols}, "
            f"and the limit is {MAX_CELLS:,} cells{unused}"
        )
    return frame, (rows, cols)


def _target_rank(rules: Rules, spawns: str, tile: int | None) -> int:
    """Also refuses the games for which the construction does not hold."""
    if spawns not in SPAWNS:
        raise InputError(f"spawns must be {alternatives(SPAWNS)}, not {quoted(str(spawns))}")
    if rules.tiles not in PALETTES:
        raise InputError(f"there is no reduction to {rules.name}: choose 2048, threes or threes-kylen314")
    tiles, palette = rules.tiles, PALETTES[rules.tiles]
    if spawns == "none" and not isinstance(tiles, PowersOfTwo):
        raise InputError("without spawns there is a reduction only to 2048: in Threes! gaps can be steered into sites")
    rank = tiles.rank(palette.usual_target if tile is None else whole_number(tile, "the tile", 1))
    largest = rules.final_rank or MAX_TARGET_RANK
    if not tiles.rank(palette.least_target) <= rank <= largest:
        raise InputError(f"in {rules.name} the target must be from {palette.least_target} to {tiles.label(largest)}")
    if spawns != "none" and isinstance(tiles, PowersOfTwo) and max(spawn_ranks(rules, rank)) > tiles.rank(4):
        raise InputError("the reduction needs spawns of 2 and 4 only: a larger one could merge with the background")
    return rank


def solve(
    reduction: Reduction, *, count: bool = False, seconds: float | None = None, progress: bool = True
) -> Solution:
    """Search the game for the target, by the general rules and against every spawn.

    `count` goes on after a win, to count the won boards. After `seconds` or Ctrl-C the answer is unknown.
    Raises `CheckFailed` if python-sat disagrees.

    >>> from reductions.nphard import build
    >>> solve(build([[1, 2], [-1]])).assignment, solve(build([[1], [-1]])).answer
    ((-1, 2), 'no')
    """
    checked_reduction(reduction)
    budget, spawns = Budget(seconds), reduction.spawns != "none"
    search = GameSearch(reduction.ranks, reduction.rules, reduction.target_rank, spawns=spawns)

    def work() -> Solution:
        satisfiable, cut_short = None, None
        try:
            satisfiable = _model(reduction.formula, budget) is not None
            search.run(budget, exhaustive=count)
        except OutOfBudget as reason:
            cut_short = str(reason)
        if search.slides is not None:
            solution = _won(reduction, search.slides, ", whatever spawns" * spawns)
            if cut_short:
                solution = replace(solution, reason=f"{solution.reason}; the count is unknown: {cut_short}")
        elif cut_short:
            solution = Solution(reduction, "unknown", cut_short)
        else:
            solution = Solution(reduction, "no", f"no game makes {reduction.target}{', whatever spawns' * spawns}")
        if solution.answer == ("no" if satisfiable else "yes"):
            raise CheckFailed(f"the game says {solution.answer}, and python-sat says the opposite of the formula")
        won_boards = search.won_boards if not cut_short and (count or solution.answer == "no") else None
        return replace(
            solution, satisfiable=satisfiable, boards=search.boards, won_boards=won_boards, seconds=budget.spent
        )

    with progress_display("searching", "boards", shown=progress) as show:
        return budget.run(work, lambda: show(search.boards))


def play(reduction: Reduction, assignment: Assignment | None = None, *, seconds: float | None = None) -> Solution:
    """Play the slides of a satisfying assignment, with no search. python-sat finds one if none is given.

    >>> from reductions.nphard import build
    >>> play(build([[1]]), [1]).slides
    'RURULURDLULU'
    """
    checked_reduction(reduction)
    budget, satisfiable = Budget(seconds), None
    if assignment is None:
        try:
            assignment = budget.run(lambda: _model(reduction.formula, budget), lambda: None)
        except OutOfBudget as reason:
            return Solution(reduction, "unknown", str(reason), seconds=budget.spent)
        if assignment is None:
            why = "python-sat finds the formula unsatisfiable, so there is nothing to play; the game was not searched"
            return Solution(reduction, "no", why, satisfiable=False, seconds=budget.spent)
        satisfiable = True
    source = "python-sat's" if satisfiable else "the given"
    solution = _won(reduction, reduction.slides_for(assignment), f", played from {source} assignment")
    return replace(solution, satisfiable=satisfiable, seconds=budget.spent)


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
    with Session(DEFAULT, list(formula.clauses), budget) as session:
        return session.model() if session.solve() else None
