"""A formula's board, which maps assignments to winning slides and back, and what the game says of it."""

import textwrap
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import prod
from typing import Any, ClassVar, TypeVar

import numpy as np

from reductions.nphard import compact, routes, walks
from reductions.nphard.compact_drawing import board_diagram
from reductions.nphard.routes import Ranks
from reductions.nphard.search import play_out
from toolkit._results import Html, Result, YesOrNo, alternatives, facts, plural
from toolkit.draw import Diagram
from toolkit.draw.figures import MAX_TILES
from toolkit.draw.notebook import ranks_html
from toolkit.errors import CheckFailed, IllegalStep, InputError, TooLarge, Unsupported
from toolkit.formats import Cnf
from toolkit.formats.text import quoted
from toolkit.games import DIRECTIONS, Board, Move, Record, Rules
from toolkit.games.record import placements

MAX_WRITTEN_CELLS = 5_000_000  # as a Board, in JSON or in a record
Assignment = Iterable[int] | Mapping[int, bool]
Slides = Record | Iterable[str]

Kind = TypeVar("Kind", bound="Reduction")

SLIDE_NAMES = {"L": "Left", "R": "Right", "U": "Up", "D": "Down"}
_SLIDES_SHOWN = 400
_MAX_SHOWN_CELLS = 5000  # as a diagram, in a notebook or in LaTeX


@dataclass(frozen=True, eq=False, repr=False)
class Reduction(Result):
    """A board on which a tile can be made exactly if a formula is satisfiable. `build` makes it.

    Attributes
    ----------
    formula
        The `Cnf`.
    rules
        The game.
    spawns
        `any`, or `none` for 2048 without spawns.
    target
        The tile.
    ranks
        The board, as an array.
    layout
        Where its gadgets lie.
    construction
        `routes` or `compact`.

    Examples
    --------
    >>> from reductions.nphard import build
    >>> reduction = build([[1]])
    >>> reduction.tile, reduction.slides_for([1])
    (2048, 'RURULURDLULU')
    """

    formula: Cnf
    rules: Rules
    spawns: str
    target: int
    ranks: Ranks
    layout: routes.Layout | compact.Layout

    construction: ClassVar[str]

    @property
    def shape(self) -> tuple[int, int]:
        """The board's rows and columns."""
        rows, cols = self.ranks.shape
        return rows, cols

    @property
    def tile(self) -> int:
        """The `target`."""
        return self.target

    @property
    def target_rank(self) -> int:
        """The rank of the tile."""
        return self.rules.tiles.rank(self.target)

    @property
    @abstractmethod
    def most_moves(self) -> int:
        """If the target can be made at all, then in this many moves."""

    @abstractmethod
    def _slides(self, true_literals: set[int]) -> str:
        """The slides that the layout gives a satisfying assignment."""

    @abstractmethod
    def _assignment(self, slides: str) -> tuple[int, ...] | None:
        """The assignment that the layout reads in these slides, if they lead to its goal."""

    @abstractmethod
    def _layout_facts(self) -> dict[str, str]: ...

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
        true_literals = set(completed(assignment, self.formula.variables))
        for number, clause in enumerate(self.formula.clauses, 1):
            if true_literals.isdisjoint(clause):
                raise InputError(f"the assignment makes clause {number} false: {' '.join(map(str, (*clause, 0)))}")
        return self._slides(true_literals)

    def assignment_for(self, slides: Slides) -> tuple[int, ...]:
        """The true literals that winning slides, or those of a record, spell. They are played, to see that they win."""
        try:
            return self.won_game(slide_letters(slides))[1]
        except IllegalStep as reason:
            raise InputError(f"these slides do not win: {reason}") from None

    def won_game(self, slides: str) -> tuple[tuple[Move, ...], tuple[int, ...]]:
        """The moves, with real spawns, and the assignment. Raises `IllegalStep` unless the slides win."""
        moves = play_out(self.ranks, self.rules, slides, self.target_rank, spawns=self.spawns != "none")
        assignment = self._assignment(slides[: len(moves)])
        if assignment is None or any(map(set(assignment).isdisjoint, self.formula.clauses)):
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
            **self._layout_facts(),
            "board": f"{rows}x{cols}, {rows * cols:,} cells, {len(self.layout.sites):,} sites",
            "claim": f"in {self.rules}, {spawns}, {self.target} can be made exactly if the formula is satisfiable",
        }

    def to_json(self, *, board: bool = True) -> dict[str, Any]:
        if board:
            check_written(self.shape, "JSON", "leave it out with board=False")
        return {
            **self.rules.to_json(),
            "spawns": self.spawns,
            "construction": self.construction,
            "variables": self.formula.variables,
            "clauses": len(self.formula.clauses),
            "rows": self.shape[0],
            "cols": self.shape[1],
            "sites": len(self.layout.sites),
            "tile": self.tile,
            "target": self.target,
            "most_moves": self.most_moves,
            "board": self._written_rows() if board else None,
        }

    def _written_rows(self) -> list[list[int | str]]:
        """`board.to_json()`, but with each tile worked out once."""
        written = np.array([self.rules.tiles.written(rank) for rank in range(int(self.ranks.max()) + 1)], object)
        return list(written[self.ranks].tolist())


@dataclass(frozen=True, eq=False, repr=False)
class RoutesReduction(Reduction):
    """Its plays are the routes through `graph`."""

    layout: routes.Layout
    graph: routes.RouteGraph
    frame: routes.Scaling

    construction = "routes"

    @property
    def most_moves(self) -> int:
        formula = routes.without_empty_clauses(self.formula)  # each clause has a door that stays open
        return 2 * (2 * formula.variables + 2 * sum(map(len, formula.clauses)) + len(formula.clauses) + 1)

    def _slides(self, true_literals: set[int]) -> str:
        return "".join(self.layout.slides[edge] for edge in routes.route_of(self.graph, true_literals)[1:])

    def _assignment(self, slides: str) -> tuple[int, ...] | None:
        route = routes.followed_route(self.graph, self.layout, slides)
        return routes.choices(route) if route[-1][1] == routes.GOAL else None

    def _layout_facts(self) -> dict[str, str]:
        return {"routes": f"{len(self.graph):,} vertices, {plural(len(self.layout.columns), 'edge')}"}


@dataclass(frozen=True, eq=False, repr=False)
class CompactReduction(Reduction):
    """Its plays seat each false literal on a bench of its clause."""

    layout: compact.Layout

    construction = "compact"

    @property
    def diagram(self) -> Diagram:
        """The board with its formula, variables and benches by name."""
        check_diagram(self.shape, "a diagram")
        return board_diagram(self.formula, self.layout, self.board, self.target)

    def _parts(self) -> list[object]:
        return [facts(self._facts()), self.diagram] if self.ranks.size <= _MAX_SHOWN_CELLS else super()._parts()

    @property
    def most_moves(self) -> int:
        chains = self.layout.chains
        return sum(2 + 2 * max(len(chains[x].stops), len(chains[-x].stops)) for x in self.layout.controls)

    def _slides(self, true_literals: set[int]) -> str:
        return "".join(slide for _, slide in walks.walk_of(self.layout, true_literals))

    def _assignment(self, slides: str) -> tuple[int, ...] | None:
        walk, variables = walks.follow(self.layout, slides), self.formula.variables
        own = [literal for literal in walks.choices(walk) if abs(literal) <= variables]
        return tuple(completed(own, variables)) if walks.is_won(walk) else None

    def _layout_facts(self) -> dict[str, str]:
        clauses = self.layout.clauses
        benches = f"{sum(len(clause.literals) - 1 for clause in clauses):,} for {plural(len(clauses), 'clause')}"
        return {"benches": benches + " of up to three literals" * any(clause.part for clause in clauses)}


@dataclass(frozen=True, repr=False)
class Solution(YesOrNo):
    """Whether the tile of a `Reduction` can be made. A yes was played with real spawns, and its assignment checked.

    Attributes
    ----------
    reduction
        The board.
    answer
        `yes`, `no` or `unknown`.
    reason
        In words.
    satisfiable
        What python-sat says of the formula.
    assignment
        The true literals of a yes.
    moves
        Those of a yes.
    boards
        How many the search met.
    won_boards
        How many of them hold the tile, if it met them all.
    seconds
        How long it took.

    Examples
    --------
    >>> from reductions.nphard import build, solve
    >>> found = solve(build([[1]]))
    >>> found.answer, found.assignment
    ('yes', (1,))
    """

    reduction: Reduction
    answer: str
    reason: str
    satisfiable: bool | None = None  # what python-sat says of the formula
    assignment: tuple[int, ...] | None = None  # the true literals
    moves: tuple[Move, ...] | None = None
    boards: int | None = None  # that the search met
    won_boards: int | None = None  # if it met them all
    seconds: float = field(default=0, compare=False)

    @property
    def slides(self) -> str | None:
        """Its directions, as one word."""
        return None if self.moves is None else "".join(move.direction for move in self.moves)

    @property
    def record(self) -> Record | None:
        """The game of a yes, for the referee."""
        return None if self.moves is None else self.reduction.record(self.moves)

    def __repr__(self) -> str:
        return f"<Solution {self.answer}: {self.reason}>"

    def __str__(self) -> str:
        return self._text(f", in {self.seconds:.2f} s")

    def _brief(self) -> str:
        """Without the time, so that a notebook that is run again stays the same."""
        return self._text("")

    def _text(self, time: str) -> str:
        lines = [f"{self.answer}: {self.reason}"]
        if self.boards is not None:
            won = "" if self.won_boards is None else f", {self.won_boards:,} of them won"
            lines.append(f"the search met {plural(self.boards, 'board')}{won}{time}")
            if self.satisfiable is not None:
                verb = "says" if self.answer == "unknown" else "agrees"
                lines.append(f"python-sat {verb} that the formula is {'' if self.satisfiable else 'un'}satisfiable")
        for label, text in self._evidence().items():
            lines.append(textwrap.fill(f"{label}: {text}", 100, subsequent_indent="  "))
        return "\n".join([str(self.reduction), "", *lines])

    def _evidence(self) -> dict[str, str]:
        if not self.slides or self.assignment is None:
            return {}
        slides = " ".join(self.slides[:_SLIDES_SHOWN]) + " ..." * (len(self.slides) > _SLIDES_SHOWN)
        return {"assignment": " ".join(map(str, self.assignment)) or "(empty)", "slides": slides}

    def _parts(self) -> list[object]:
        rows = {
            "answer": f"{self.answer}: {self.reason}",
            "python-sat": {True: "satisfiable", False: "unsatisfiable", None: None}[self.satisfiable],
            "boards met": self.boards,
            "boards won": self.won_boards,
        }
        return [facts({**rows, **self._evidence()}), self.reduction]

    def to_json(self, *, board: bool = True) -> dict[str, Any]:
        return {
            "answer": self.answer,
            "reason": self.reason,
            "satisfiable": self.satisfiable,
            "assignment": None if self.assignment is None else list(self.assignment),
            "moves": None if self.moves is None else len(self.moves),
            "slides": self.slides,
            "boards": self.boards,
            "won_boards": self.won_boards,
            "seconds": round(self.seconds, 3),
            **self.reduction.to_json(board=board),
        }


def checked_reduction(reduction: Reduction) -> Reduction:
    if not isinstance(reduction, Reduction):
        raise InputError(f"expected the result of build(formula), not a {type(reduction).__name__}")
    return reduction


def checked_construction(reduction: Reduction, kind: type[Kind], purpose: str) -> Kind:
    if not isinstance(checked := checked_reduction(reduction), kind):
        raise Unsupported(f"{purpose} needs the construction {kind.construction}, not {checked.construction}")
    return checked


def check_written(shape: tuple[int, int], form: str, advice: str) -> None:
    if prod(shape) > MAX_WRITTEN_CELLS:
        raise TooLarge(
            f"the board has {prod(shape):,} cells, and the limit for {form} is {MAX_WRITTEN_CELLS:,}; {advice}"
        )


def check_diagram(shape: tuple[int, int], form: str) -> None:
    if prod(shape) > MAX_TILES:
        raise TooLarge(
            f"the board has {prod(shape):,} cells, and the limit for {form} is {MAX_TILES:,}: about 20 clauses"
        )


def completed(assignment: Assignment, variables: int) -> list[int]:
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
