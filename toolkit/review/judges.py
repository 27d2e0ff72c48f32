"""Who says what a slide is worth: a solution, a search of some moves, or endgame tables."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING

from toolkit._results import plural
from toolkit.errors import CheckFailed, InputError, TooLarge
from toolkit.games import Board, Rules, State
from toolkit.review.turns import Turn
from toolkit.solve import Solution
from toolkit.solve.horizon import Horizon
from toolkit.solve.objectives import Number, Objective
from toolkit.solve.start import Given

if TYPE_CHECKING:
    from toolkit.endgame import Table

Slides = dict[str, Number | None]  # the legal ones; None if a restriction does not allow it
Game = tuple[Rules, tuple[int, int]]
LONGEST_WAIT = 32  # moves, from a table that was too large to the next try
_FIGURES = {
    "score": "the expected final score",
    "guarantee": "the tile that can be guaranteed",
    "max_score": "the highest final score that is possible",
    "min_score": "the lowest final score that is possible",
}


class Judge(ABC):
    method: str
    objective: str
    figure: str  # what a value is, in words
    assumed: str
    is_chance = True
    sign = 1  # -1 if the figure is to be kept low

    @abstractmethod
    def slides(self, turn: Turn, state: State) -> Slides | None:
        """None if the board is not covered."""

    @abstractmethod
    def outcome(self, turn: Turn, value: Number | None, following: Turn) -> Number | None:
        """The value once the tile has spawned, after a slide of this `value`. None if the stretch ends before that."""


def check_same_game(name: str, made_for: Game, played: Game) -> None:
    if made_for != played:
        first, second = (f"{rules} on {rows}x{cols}" for rules, (rows, cols) in (made_for, played))
        raise InputError(f"the {name} is of {first}, but the game is {second}")


def made_ranks(rules: Rules, board: Board, direction: str) -> set[int]:
    """Those that the merges of a slide make."""
    lines = rules.on(*board.size).lines(board.ranks, direction)
    return {rank for line in lines for rank in rules.slide_rule(line, rules.tiles)[1]}


class SolutionJudge(Judge):
    method, assumed = "solution", "Every value is exact, with the best play from there on."

    def __init__(self, solution: Solution, aim: Objective) -> None:
        self._solution, self._aim, rules = solution, aim, solution.rules
        self.objective, self.is_chance, self.sign = aim.name, bool(aim.wins_at), aim.sign
        self.figure = _FIGURES.get(aim.name) or f"the chance of {rules.tiles.label(aim.wins_at)}"

    def _scored(self, turn: Turn) -> int:
        """A solution counts only the points to come."""
        return turn.points * self._aim.earned

    def slides(self, turn: Turn, state: State) -> Slides:
        slides = self._solution.analyse(state).slides
        if not all(self._aim in figures._values for figures in slides.values()):
            raise TooLarge(f"a few moves do not decide every slide on {turn.board.inline()}")
        return {direction: figures._values[self._aim] + self._scored(turn) for direction, figures in slides.items()}

    def outcome(self, turn: Turn, value: Number | None, following: Turn) -> Number:
        options = [(odds, self._solution.analyse(state)._values[self._aim]) for odds, state in following.states]
        if len(options) > 1 and self._aim.spawns == "random":  # the record ends before this hint shows
            dealt: Number = sum(odds * one for odds, one in options)
        else:
            dealt = (max if (self._aim.spawns == "helpful") == (self.sign > 0) else min)(one for _, one in options)
        return dealt + self._scored(following)


class HorizonJudge(Judge):
    method = "horizon"

    def __init__(self, horizon: Horizon, moves: int) -> None:
        self._horizon, self._moves, more = horizon, moves, plural(moves, "move")
        if horizon.rank is None:
            self.objective, self.figure = "last", f"the chance of lasting {more}"
            self.assumed = f"Each move is judged exactly for the {more} from it on, and for nothing later."
        else:
            tile = horizon.rules.tiles.label(horizon.rank)
            self.objective, self.figure = f"win:{tile}", f"the chance of making {tile} within {more}"
            self.assumed = (
                f"A move is covered if {tile} can be made in the {more} from it on.\n"
                "The chances are exact, but a slide that only takes longer counts as a loss."
            )

    def slides(self, turn: Turn, state: State) -> Slides | None:
        outlook = self._horizon.within(Given(turn.board, ((Fraction(1), state),)), self._moves)
        if self._horizon.rank and not outlook.chance.low:
            return None
        return {direction: chance.low for direction, chance in outlook.slides.items()}

    def outcome(self, turn: Turn, value: Number | None, following: Turn) -> Number | None:
        rules, rank = self._horizon.rules, self._horizon.rank
        made = made_ranks(rules, turn.board, turn.played)
        if value == 1 and (rank in made if rank else rules.has_final_tile(following.board)):
            return None
        if self._moves == 1 or not value:
            return value
        return self._horizon.within(Given(following.board, following.states), self._moves - 1).chance.low


class TableJudge(Judge):
    """`build` makes the table of a board that `fits`, if the last table does not cover it."""

    method = "table"

    def __init__(
        self,
        rules: Rules,
        tile: int,
        assumed: str,
        table: "Table | None",
        fits: Callable[[Board], bool],
        build: Callable[[Board], "Table"],
    ) -> None:
        self._rules, self._rank, self._table, self._fits, self._build = (
            rules,
            rules.tiles.rank(tile),
            table,
            fits,
            build,
        )
        label = rules.tiles.label(self._rank)
        self.objective, self.figure, self.assumed = f"win:{label}", f"the chance of making {label}", assumed
        self.refusal: TooLarge | None = None
        self.skipped = self._wait = self._waited = 0

    def slides(self, turn: Turn, state: State) -> Slides | None:
        chances = self._table.chances(turn.board) if self._table else None
        if chances is None and self._fits(turn.board):
            chances = self._from_a_new_table(turn.board)
        if not chances or not any(chances.values()):
            return None
        return {direction: chances[direction] for direction in self._rules.slides(turn.board)}

    def _from_a_new_table(self, board: Board) -> dict[str, float | None] | None:
        """Each refusal costs a trial, so it waits ever longer before the next."""
        self._waited += 1
        if self._waited > self._wait:
            try:
                self._table, self._waited = None, 0
                self._table, self._wait = self._build(board), 0
                return self._table.chances(board)
            except TooLarge as refusal:
                self.refusal, self._wait = refusal, min(2 * self._wait + 1, LONGEST_WAIT)
        self.skipped += 1
        return None

    def outcome(self, turn: Turn, value: Number | None, following: Turn) -> Number | None:
        made, table = made_ranks(self._rules, turn.board, turn.played), self._table
        if not (table and value) or (value == 1 and self._rank in made):
            return None
        if 0 < table._restriction.large < max(made, default=0):  # large tiles merged, as in the table they never do
            return None
        if self._rules.is_over(following.board):
            return 0.0
        if (chances := table.chances(following.board)) is None:
            raise CheckFailed(f"the table lacks {following.board.inline()}, which play can reach")
        return max(chance or 0.0 for chance in chances.values())
