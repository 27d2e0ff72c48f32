"""Two boards for a formula, and what a search found out about them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

from reductions.ncl import Search
from reductions.ncl.api import interruptibly
from reductions.pspace import Reduction as GraphReduction
from reductions.pspace.game import RULES
from reductions.pspace.real.checking import Check, check_win
from reductions.pspace.real.construction import MAX_CELLS, Layout
from reductions.pspace.real.drawing import Illustrator
from reductions.pspace.real.flips import Puzzle, literals
from reductions.pspace.results import FlipSearch
from toolkit._budget import Seconds, as_budget
from toolkit._results import Result, Table, facts, number_json, number_text, parts_text, plural
from toolkit.draw import Diagram
from toolkit.errors import InputError, OutOfBudget, TooLarge
from toolkit.formats import read_record
from toolkit.formats.text import Source
from toolkit.games import Board, Record
from toolkit.games.record import MAX_REPEATED_MOVES, Repeats, placements

MAX_PLAIN_MOVES = 1_000_000
STAGES = {"graph": "the constraint graph", "flips": "the solutions of the 3-CNF", "board": "the 2048 board"}
_MAX_SHOWN_CELLS = 3_000


@dataclass(frozen=True, repr=False)
class Reduction(Result):
    """Two boards. A game of 2048 leads from `start` to `goal` only if single flips connect two solutions of a 3-CNF.

    It does so if fewer than `rounds` flips connect them. By default that is 2^n for n variables, which always suffices.
    For a QBF, the two solutions are connected exactly if it is true. `build` makes it.

    Examples
    --------
    >>> from reductions.pspace.real import build
    >>> from toolkit.formats import Cnf
    >>> build(Cnf(2, [[1, 2]]), "1 -2", "1 2").rounds
    4
    """

    _puzzle: Puzzle
    _graph: GraphReduction | None
    _rounds: int | None  # None for the default

    @property
    def rounds(self) -> int:
        """How many the goal board has counted."""
        return self._rounds or 1 << self._puzzle.formula.variables

    @cached_property
    def _layout(self) -> Layout:
        return self._puzzle.layout(self.rounds)

    @property
    def shape(self) -> tuple[int, int]:
        """The boards' rows and columns."""
        return self._layout.shape

    @cached_property
    def start(self) -> Board:
        """The first board."""
        return self._layout.board(self._puzzle.first, 0)

    @cached_property
    def goal(self) -> Board:
        """The board to reach."""
        return self._layout.board(self._puzzle.last, self.rounds)

    @cached_property
    def moves(self) -> int:
        """The length of any win in which only 2s spawn: each adds 2 to the sum of the tiles."""
        ranks = Counter(chain(*self.goal.ranks))
        ranks.subtract(Counter(chain(*self.start.ranks)))
        return sum(count << rank for rank, count in ranks.items()) // 2

    def record(self, flips: Iterable[int]) -> Record:
        """The game that plays these flips. It is a claim, for `check` or `toolkit.replay` to judge.

        Parameters
        ----------
        flips
            Variables, counted from 1, that lead from the first solution to the last. There must be fewer than `rounds`.

        Returns
        -------
        Record
            With repeat counts if it has more than a million moves.
        """
        path = self._puzzle.path(flips)
        if len(path) > self.rounds:
            raise InputError(f"the script needs {plural(len(path), 'round')} for these flips, not {self.rounds:,}")
        if self.moves > MAX_REPEATED_MOVES:
            raise TooLarge(f"the game has {number_text(self.moves)} moves, past the limit of {MAX_REPEATED_MOVES:,}")
        moves = Repeats(stretch for phase in self._layout.phases(path) for stretch in phase.stretches)
        listed = tuple(moves) if len(moves) <= MAX_PLAIN_MOVES else moves.as_tuple()
        return Record(RULES, self.shape, placements(self.start), listed)

    def check(self, record: Record | Source, *, seconds: Seconds = None) -> Check:
        """Replay every move on a compiled referee that knows only the rules, and compare the first and last boards.

        Parameters
        ----------
        record
            A game, or its file. Unless `build` was given the rounds, a win for any number of them counts.
        seconds
            After so many, it raises `OutOfBudget`.

        Returns
        -------
        Check
            `valid`, or the first `fault`.
        """
        budget = as_budget(seconds)

        def work() -> Check:
            game = record if isinstance(record, Record) else read_record(record)
            return check_win(self._puzzle, self._rounds, game, budget)

        return interruptibly(work, budget)

    def diagram(self, *, goal: bool = False) -> Diagram:
        """The start board, or else the `goal`, with the names of its variables, clauses, pins and counters."""
        if goal:
            return self._illustrator().at_rest(self.goal, self._puzzle.last, "The goal board")
        return self._illustrator().at_rest(self.start, self._puzzle.first, "The start board")

    def _illustrator(self) -> Illustrator:
        return Illustrator(self._layout, letter="z" if self._graph else "x")

    def __repr__(self) -> str:
        return "<Reduction to two boards of {}x{}>".format(*self.shape)

    def __str__(self) -> str:
        return str(self._stages())

    def _parts(self) -> list[object]:
        return [self._stages(), self.shape[0] * self.shape[1] <= _MAX_SHOWN_CELLS and self.diagram()]

    def _stages(self, with_moves: bool = True) -> Table:
        """Counting the moves builds both boards, which can take seconds."""
        formula, (rows, cols), fits = self._puzzle.formula, self.shape, self._layout.fits
        too_large = f", past the limit of {MAX_CELLS:,} for building them" * (not fits)
        play = plural(self._rounds, "round") if self._rounds else f"2^{formula.variables} rounds"
        stages = [
            *(self._graph._stages().rows[:2] if self._graph else ()),
            ("3-CNF", f"{plural(formula.variables, 'variable')}, {plural(len(formula.clauses), 'clause')}"),
            ("2048 boards", f"{rows:,} x {cols:,} = {rows * cols:,} cells{too_large}"),
            ("play", f"{play}, {number_text(self.moves)} moves if only 2s spawn" if fits and with_moves else play),
        ]
        return Table(stages, "<<", headed=False)

    def to_json(self) -> dict[str, Any]:
        formula, fits = self._puzzle.formula, self._layout.fits
        before = self._graph.to_json() if self._graph else {}
        return {
            "qbf": before.get("qbf"),
            "graph": before.get("graph"),
            "cnf": {"variables": formula.variables, "clauses": len(formula.clauses)},
            "from": literals(self._puzzle.first[: formula.variables]),
            "to": literals(self._puzzle.last[: formula.variables]),
            "rounds": number_json(self.rounds),
            "rows": self.shape[0],
            "cols": self.shape[1],
            "moves": number_json(self.moves) if fits else None,
            "start": _values(self.start) if fits else None,
            "goal": _values(self.goal) if fits else None,
        }


def _values(board: Board) -> list[list[int | str]]:
    """`Board.to_json`, but with each huge tile worked out once."""
    written = [board.tiles.written(rank) for rank in range(board.top_rank + 1)]
    return [[written[rank] for rank in line] for line in board.ranks]


@dataclass(frozen=True, repr=False)
class Solution(FlipSearch):
    """Whether a game leads from the start to the goal of a `Reduction`, from `solve`.

    Attributes
    ----------
    reduction
        None if the time ran out while the formula was still being reduced.
    stage
        Where the search ran: `graph`, `flips` or `board`.
    search
        What it found.
    record, check
        The game of a yes, and the referee's verdict.
    obstacle
        Why a yes has neither, or why a no was not shown on the board itself.

    Examples
    --------
    >>> from reductions.pspace.real import build, solve
    >>> from toolkit.formats import Cnf
    >>> solve(build(Cnf(2, [[1, 2]]), "1 -2", "1 2"), replay=False).answer
    'yes'
    """

    reduction: Reduction | None  # None if the time ran out while `solve` was still reducing a formula
    stage: str
    search: Search
    record: Record | None = None
    check: Check | None = None
    obstacle: TooLarge | OutOfBudget | None = None

    def diagrams(self) -> list[Diagram]:
        """The game of a yes, round by round: the start, and the board after the columns or the rows have moved.

        Returns
        -------
        list of Diagram
            For `toolkit.replay.save_animation`, `toolkit.widgets.Player` or `toolkit.draw.side_by_side`.
            The compiled referee plays the game again to get these boards.
        """
        if self.reduction is None or self.record is None or self.flips is None:
            raise InputError(f"there is no game to show: {self.obstacle if self.flips else 'only a yes has one'}")
        reduction = self.reduction
        return reduction._illustrator().round_by_round(reduction.start, reduction._puzzle.path(self.flips))

    def __str__(self) -> str:
        return parts_text([self._stages(), "\n".join(f"{name}: {text}" for name, text in self._facts().items())])

    def _parts(self) -> list[object]:
        return [facts(self._facts()), self._stages()]

    def _stages(self) -> Table | None:
        return self.reduction._stages(with_moves=self.answer != "unknown") if self.reduction else None

    def _facts(self) -> dict[str, str]:
        source = {"yes": "flips connect the two solutions", "no": "no flips connect the two solutions"}
        if self.reduction and self.reduction._graph:
            source = {"yes": "the formula is true", "no": "the formula is false"}
        verdict = {
            "yes": f"{source['yes']}, and a game leads to the goal",
            "no": f"{source['no']}, and no game leads to the goal",
            "unknown": "the question is open",
        }
        how = {"yes": "found on", "no": "refuted on", "unknown": "search of"}[self.answer]
        rows = {self.answer: verdict[self.answer], f"{how} {STAGES[self.stage]}": self.search.reason}
        if self.check:
            validity, _, detail = str(self.check).partition(": ")
            rows[f"replay in 2048, {validity}"] = detail
        elif self.answer == "yes":
            rows["not replayed in 2048"] = str(self.obstacle or "not asked for")
        elif self.answer == "no" and self.stage != "board":
            rows["on the board, that follows by our theorem and not by a search"] = str(
                self.obstacle or "not asked for"
            )
        return rows

    def to_json(self) -> dict[str, Any]:
        return {
            "answer": self.answer,
            "stage": self.stage,
            "reason": self.search.reason,
            "states": self.search.states,
            "flips": None if self.flips is None else list(self.flips),
            "replayed": self.check is not None,
            "obstacle": self.obstacle and str(self.obstacle),
            **(self.reduction.to_json() if self.reduction else {}),
        }
