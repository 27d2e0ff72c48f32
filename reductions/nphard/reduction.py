"""From a formula to its board, and between assignments and winning slides."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import prod
from typing import Any

from reductions.nphard.layout import Layout, followed_route, lay_out, layout_shape
from reductions.nphard.routes import GOAL, RouteGraph, choices, route_graph, route_of, without_empty_clauses
from reductions.nphard.spawning import play_out, spawn_ranks
from reductions.nphard.tiling import PALETTES, Frame, Ranks, block_frame, tile_blocks, tile_cells
from toolkit._results import Html, Result, alternatives, facts, plural
from toolkit.draw.notebook import ranks_html
from toolkit.errors import CheckFailed, IllegalStep, InputError, TooLarge
from toolkit.formats import Cnf, parse_dimacs, read_dimacs
from toolkit.formats.text import Source, quoted
from toolkit.games import DIRECTIONS, Board, Move, Record, Rules, get_rules
from toolkit.games.board import whole_number
from toolkit.games.record import placements
from toolkit.games.tiles import PowersOfTwo

MAX_CELLS = 500_000_000  # a byte each, and two more while the board is played on
MAX_WRITTEN_CELLS = 5_000_000  # as a Board, in JSON or in a record
MAX_TARGET_RANK = 60
_MAX_LITERALS_READ = 20_000  # far past any board that fits; a longer file is not read to its end
SPAWNS = ("any", "random", "helpful", "hostile", "none")  # one board serves all but the last

Formula = Cnf | Source | Iterable[Iterable[int]]
Assignment = Iterable[int] | Mapping[int, bool]
Slides = Record | Iterable[str]


@dataclass(frozen=True, eq=False, repr=False)
class Reduction(Result):
    """A board on which `target` can be made exactly if `formula` is satisfiable. `spawns` is `any` or `none`."""

    formula: Cnf
    rules: Rules
    spawns: str
    target: int
    graph: RouteGraph
    layout: Layout
    frame: Frame
    ranks: Ranks

    @property
    def shape(self) -> tuple[int, int]:
        return self.frame.shape(self.layout.shape)

    @property
    def target_rank(self) -> int:
        return self.rules.tiles.rank(self.target)

    @property
    def most_moves(self) -> int:
        """If the target can be made at all, then in this many moves: each clause has a door that stays open."""
        formula = without_empty_clauses(self.formula)
        return 2 * (2 * formula.variables + 2 * sum(map(len, formula.clauses)) + len(formula.clauses) + 1)

    @property
    def board(self) -> Board:
        """The plain form of `ranks`, which the rest of the toolkit takes."""
        check_written(self.shape, "a Board", "its ranks are in the array `ranks`")
        return Board(tuple(map(tuple, self.ranks.tolist())), self.rules.tiles)

    def record(self, moves: Iterable[Move] = ()) -> Record:
        """A game that starts from this board."""
        check_written(self.shape, "a record", "the slides alone describe the game")
        model = "none" if self.spawns == "none" else "rules"
        return Record(self.rules, self.shape, placements(self.board), tuple(moves), model)

    def slides_for(self, assignment: Assignment) -> str:
        """The winning slides of a satisfying assignment: its true literals, or a dict. A variable left out is false."""
        true_literals = set(_completed(assignment, self.formula.variables))
        for number, clause in enumerate(self.formula.clauses, 1):
            if true_literals.isdisjoint(clause):
                raise InputError(f"the assignment makes clause {number} false: {' '.join(map(str, (*clause, 0)))}")
        return "".join(self.layout.slides[edge] for edge in route_of(self.graph, true_literals)[1:])

    def assignment_for(self, slides: Slides) -> tuple[int, ...]:
        """The true literals that winning slides, or those of a record, spell. They are played, to see that they win."""
        try:
            return self.won_game(slide_letters(slides))[1]
        except IllegalStep as reason:
            raise InputError(f"these slides do not win: {reason}") from None

    def won_game(self, slides: str) -> tuple[tuple[Move, ...], tuple[int, ...]]:
        """The moves, with real spawns, and the assignment. Raises `IllegalStep` unless the slides win."""
        moves = play_out(self.ranks, self.rules, slides, self.target_rank, spawns=self.spawns != "none")
        route = followed_route(self.graph, self.layout, slides[: len(moves)])
        assignment = choices(route)
        if route[-1][1] != GOAL or any(map(set(assignment).isdisjoint, self.formula.clauses)):
            raise CheckFailed(f"the slides {slides} win, but they spell no satisfying assignment")
        return moves, assignment

    def __repr__(self) -> str:
        return f"<Reduction to {self.rules} on {self.shape[0]}x{self.shape[1]}, target {self.target}>"

    def __str__(self) -> str:
        return "\n".join(f"{name + ':':8} {text}" for name, text in self._facts().items())

    def _parts(self) -> list[object]:
        return [facts(self._facts()), Html(ranks_html(self.ranks, self.rules.tiles))]

    def _facts(self) -> dict[str, str]:
        formula, (rows, cols) = self.formula, self.shape
        counts = (
            plural(formula.variables, "variable"),
            plural(len(formula.clauses), "clause"),
            plural(sum(map(len, formula.clauses)), "literal"),
        )
        spawns = "without spawns" if self.spawns == "none" else "whatever spawns"
        return {
            "formula": ", ".join(counts),
            "routes": f"{len(self.graph):,} vertices, {plural(len(self.layout.columns), 'edge')}",
            "board": f"{rows}x{cols}, {rows * cols:,} cells, {len(self.layout.sites):,} sites",
            "claim": f"in {self.rules}, {spawns}, {self.target} can be made exactly if the formula is satisfiable",
        }

    def to_json(self, *, board: bool = True) -> dict[str, Any]:
        if board:
            check_written(self.shape, "JSON", "leave it out with board=False")
        return {
            **self.rules.to_json(),
            "spawns": self.spawns,
            "variables": self.formula.variables,
            "clauses": len(self.formula.clauses),
            "rows": self.shape[0],
            "cols": self.shape[1],
            "sites": len(self.layout.sites),
            "target": self.target,
            "most_moves": self.most_moves,
            "board": self.board.to_json() if board else None,
        }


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


def checked_reduction(reduction: Reduction) -> Reduction:
    if not isinstance(reduction, Reduction):
        raise InputError(f"expected the result of build(formula), not a {type(reduction).__name__}")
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
            raise TooLarge(f"{error}; the largest board, of {MAX_CELLS:,} cells, holds about 1,000 literals") from None
    try:
        clauses = tuple(map(tuple, formula))
        return Cnf(max((abs(literal) for clause in clauses for literal in clause), default=0), clauses)
    except TypeError:
        raise InputError("expected a formula: a Cnf, a DIMACS file, or clauses such as [[1, -2], [2]]") from None


def checked_size(formula: Cnf, spawns: str) -> tuple[Frame, tuple[int, int]]:
    """The board's frame and shape, by arithmetic alone."""
    formula = without_empty_clauses(formula)
    counts = formula.variables, sum(map(len, formula.clauses))
    frame = block_frame(*counts) if spawns == "none" else Frame()
    rows, cols = frame.shape(layout_shape(*counts))
    if rows * cols > MAX_CELLS:
        used = len({abs(literal) for clause in formula.clauses for literal in clause})
        unused = f"; the clauses use only {used:,} of the variables" * (2 * used < formula.variables)
        raise TooLarge(
            f"{plural(counts[0], 'variable')} and {plural(counts[1], 'literal')} need a board of {rows}x{cols}, "
            f"and the limit is {MAX_CELLS:,} cells{unused}"
        )
    return frame, (rows, cols)


def check_written(shape: tuple[int, int], form: str, advice: str) -> None:
    if prod(shape) > MAX_WRITTEN_CELLS:
        raise TooLarge(
            f"the board has {prod(shape):,} cells, and the limit for {form} is {MAX_WRITTEN_CELLS:,}; {advice}"
        )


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


def _completed(assignment: Assignment, variables: int) -> list[int]:
    if isinstance(assignment, Mapping):
        assignment = [variable if value else -variable for variable, value in assignment.items()]
    given = list(assignment) if isinstance(assignment, Iterable) else [assignment]
    for literal in given:
        if isinstance(literal, bool) or literal not in range(-variables, variables + 1) or not literal:
            raise InputError(f"an assignment lists literals of the variables 1 to {variables}, and {literal!r} is none")
    true_literals = set(given)
    if both := [literal for literal in given if -literal in true_literals]:
        raise InputError(f"the assignment makes variable {abs(both[0])} both true and false")
    return [variable if variable in true_literals else -variable for variable in range(1, variables + 1)]


def slide_letters(slides: Slides) -> str:
    given = [move.direction for move in slides.moves] if isinstance(slides, Record) else slides
    letters = "".join("".join(map(str, given)).upper().replace(",", " ").split())
    if wrong := [letter for letter in letters if letter not in DIRECTIONS]:
        raise InputError(f"a slide is {alternatives(DIRECTIONS)}, not {quoted(wrong[0])}")
    return letters
