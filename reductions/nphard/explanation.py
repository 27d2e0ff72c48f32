"""A play of a compact board, with what each move decides: in words, and marked on the board."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

from reductions.nphard.api import play
from reductions.nphard.compact import BOTTOM, TOP, Clause
from reductions.nphard.compact_drawing import NOT, OR, clause_name, clauses_text, literal_name
from reductions.nphard.results import (
    SLIDE_NAMES,
    Assignment,
    CompactReduction,
    Reduction,
    Slides,
    Solution,
    checked_construction,
    completed,
    slide_letters,
)
from reductions.nphard.search import play_slides
from reductions.nphard.walks import Turn, Walk, choices, follow, is_won, walk_of
from toolkit._results import Result, Table, parts_text, plural
from toolkit.draw import Diagram, Mark
from toolkit.errors import CheckFailed, IllegalStep, InputError, OutOfBudget
from toolkit.formats import Cnf
from toolkit.games import Move, Record
from toolkit.replay import Frame, Timeline, replay

_SIDE_NAMES = {TOP: "top", BOTTOM: "bottom"}


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Result):
    """A play of a compact board, made with real spawns, and what each move decides. `explain` makes it.

    Attributes
    ----------
    reduction
        The board.
    walk
        The places that the play passes.
    moves
        Each with its spawn.

    Examples
    --------
    >>> from reductions.nphard import build, explain
    >>> explain(build([[1]], construction="compact")).outcome
    'won'
    """

    reduction: CompactReduction
    walk: Walk
    moves: tuple[Move, ...]

    @property
    def slides(self) -> str:
        """Its directions, as one word."""
        return "".join(move.direction for move in self.moves)

    @property
    def record(self) -> Record:
        """The play, for the referee."""
        return self.reduction.record(self.moves)

    @property
    def outcome(self) -> str:
        """`won`, `stuck`, `wrong turn` or `unfinished`."""
        if is_won(self.walk):
            return "won"
        if all(slide in turn.exits for turn, slide in self.walk):
            return "unfinished"
        return "wrong turn" if self.walk[-1][0].exits else "stuck"

    @property
    def stuck_clause(self) -> int | None:
        """The number, from 1, of the clause that had no bench left."""
        return self._full_clause and self._full_clause.number

    @property
    def _full_clause(self) -> Clause | None:
        return next((turn.clause for turn, _ in self.walk if not turn.exits), None)

    @property
    def sentences(self) -> tuple[str, ...]:
        """What each move decides."""
        return tuple(_sentence(self.reduction, turn, slide) for turn, slide in self.walk)

    @property
    def summary(self) -> str:
        """How it ended, in a sentence."""
        formula, moves = self.reduction.formula, plural(len(self.moves), "move")
        values = ", ".join(
            f"{literal_name(formula, abs(literal))} {'true' if literal > 0 else 'false'}"
            for literal in choices(self.walk)
        )
        if self.outcome == "won":
            return f"{moves} make {self.reduction.target}, with {values}."
        if self.outcome == "unfinished":
            return f"After {moves} the game goes on."
        if full := self._full_clause:
            clause = f"{clause_name(full)}, {clauses_text(formula, [full.literals])}"
            return f"The play sticks at {clause}, which is false with {values}. The game is over after {moves}."
        return f"The last slide went the wrong way. The game is over after {moves}."

    @property
    def diagram(self) -> Diagram:
        """The last board, with the values that the play chose and the rows in which its false literals sit."""
        chosen = [
            Mark(rows=turn.line, arrow=slide, colour="purple", name="the value chosen")
            for turn, slide in self.walk
            if turn.kind == "choose"
        ]
        diagram = self.reduction.diagram.updated(*chosen, *self._seats(len(self.walk)), caption=self.summary)
        return diagram.updated(board=replay(self.record).board)

    @property
    def timeline(self) -> Timeline:
        """Each board with the line that is about to fire, for `save_animation` and `Player`."""
        diagram, sentences = self.reduction.diagram, self.sentences

        def annotated(frame: Frame) -> Diagram:
            marks, caption = [*self._seats(frame.move)], self.summary
            if frame.move < len(self.walk):
                turn, slide = self.walk[frame.move]
                rows, cols = (turn.line, None) if turn.is_row else (None, turn.line)
                marks.append(Mark(rows=rows, cols=cols, arrow=slide, name="the line that fires"))
                caption = f"Move {frame.move + 1} is {SLIDE_NAMES[slide]}: {sentences[frame.move]}."
            return diagram.updated(*marks, board=frame.board, caption=caption)

        return Timeline(self.record, explain=annotated, progress=False)

    def _seats(self, moves: int) -> Iterator[Mark]:
        """The rows that are taken after so many moves, and the place where the play has stuck."""
        for turn, slide in self.walk[:moves]:
            if seat := turn.seat_reached(slide):
                yield Mark(rows=seat.row, colour="teal", tinted=True, name="a false literal sits here")
            elif turn.stop and not turn.exits:
                yield Mark(cols=turn.line, name="no seat is left")
                yield from (Mark(rows=seat.bench_rows, name="no seat is left") for seat in turn.stop.seats)

    def __repr__(self) -> str:
        return f"<Explanation of {plural(len(self.moves), 'move')}: {self.outcome}>"

    def __str__(self) -> str:
        """In ASCII, which every terminal takes."""
        return normalize("NFKC", parts_text(self._parts())).replace(NOT, "~").replace(OR, "or")

    def _parts(self) -> list[object]:
        rows = [
            (str(number), SLIDE_NAMES[slide], f"{'row' if turn.is_row else 'column'} {turn.line}", sentence)
            for number, ((turn, slide), sentence) in enumerate(zip(self.walk, self.sentences, strict=True), 1)
        ]
        return [Table([("move", "slide", "fires", "what it decides"), *rows], "><<<"), self.summary]

    def to_json(self) -> dict[str, Any]:
        return {
            "outcome": self.outcome,
            "stuck_clause": self.stuck_clause,
            "slides": self.slides,
            "sentences": list(self.sentences),
            "summary": self.summary,
        }


def _sentence(reduction: Reduction, turn: Turn, slide: str) -> str:
    name, clause = literal_name(reduction.formula, turn.literal), turn.clause
    if clause and not turn.exits:
        left = " left" * (len(clause.literals) > 1)
        return f"{name} is false, but {clause_name(clause)} has no bench{left}, so no pair forms"
    if slide not in turn.exits:
        return "no runner lands on this side, so no pair forms"
    if clause and (seat := turn.seat or turn.seat_reached(slide)):
        side = f"{_SIDE_NAMES[seat.side]} " * (len(clause.literals) == 3)
        bench = f"the {side}bench of {clause_name(clause)}"
        if turn.kind == "sit":
            return f"{name} is false, and sits down on {bench}"
        if seat.inner:
            return f"even the last literal of {clause_name(clause)} has found a seat, so that clause is true"
        return f"the row carries off the runner that the other row needs, so {bench} is taken"
    value, false = ("true", literal_name(reduction.formula, -turn.literal)) if slide == "R" else ("false", name)
    return {
        "choose": f"{name} is {value}, so each {false} must sit down",
        "sit": f"{name} is in no clause, and sits down on a spare bench",
        "leave": "the spare bench decides nothing",
        "end": f"every occurrence of {name} is seated, so the next variable has its turn",
        "goal": f"every false literal has a seat, so the formula is true, and {reduction.target} is made",
    }[turn.kind]


def explain(
    subject: Reduction | Solution, assignment: Assignment | None = None, *, slides: Slides | None = None
) -> Explanation:
    """Play a compact board, and say what each move decides.

    Parameters
    ----------
    subject
        A compact `Reduction`, or a `Solution` of one. Unless told otherwise, the play wins if the formula is
        satisfiable. If it is not, the play avoids a false clause for as long as each single choice can, and sticks.
    assignment
        The true literals, or a dict, to play instead. It need not satisfy the formula.
    slides
        Any legal slides, or a record, to play instead.

    Returns
    -------
    Explanation
        It prints as a table of the moves. Its `diagram` and `timeline` show them on the board.

    Examples
    --------
    >>> from reductions.nphard import build, explain
    >>> reduction = build([[1, 2], [-1, -2]], construction="compact")
    >>> explain(reduction).outcome, explain(reduction, [1, 2]).stuck_clause
    ('won', 2)
    """
    given = subject.reduction if isinstance(subject, Solution) else subject
    reduction = checked_construction(given, CompactReduction, "an explanation")
    if assignment is not None and slides is not None:
        raise InputError("give an assignment or slides, not both")
    if assignment is None and slides is None:
        solution = subject if isinstance(subject, Solution) else play(reduction)
        if solution.answer == "unknown":
            raise OutOfBudget(f"there is no play to explain: {solution.reason}")
        slides = solution.slides
    if slides is None:
        formula = reduction.formula
        true_literals = _greedy(formula) if assignment is None else completed(assignment, formula.variables)
        slides = [slide for _, slide in walk_of(reduction.layout, true_literals)]
    return _played(reduction, slide_letters(slides))


def _greedy(formula: Cnf) -> list[int]:
    """Each variable in turn is true, unless that makes a clause false."""
    last_in: dict[int, list[tuple[int, ...]]] = {}
    for clause in formula.clauses:
        last_in.setdefault(max(map(abs, clause), default=0), []).append(clause)
    true: set[int] = set()
    for variable in range(1, formula.variables + 1):
        harms = any(variable not in clause and true.isdisjoint(clause) for clause in last_in.get(variable, ()))
        true.add(-variable if harms else variable)
    return list(true)


def _played(reduction: CompactReduction, slides: str) -> Explanation:
    try:
        moves, ending = play_slides(reduction.ranks, reduction.rules, slides, reduction.target_rank, spawns=True)
    except IllegalStep as reason:
        raise InputError(f"these slides cannot be played: {reason}") from None
    explanation = Explanation(reduction, follow(reduction.layout, slides), moves)
    expected = {"won": "won", "unfinished": "unfinished"}.get(explanation.outcome, "lost")
    if (len(moves), ending) != (len(explanation.walk), expected):
        raise CheckFailed(f"after the slides {slides} the game is {ending}, and the layout says {explanation.outcome}")
    return explanation
