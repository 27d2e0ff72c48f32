"""The direct search: try every slide, k moves deep, with equal positions merged. It uses the plain rules alone."""

from collections.abc import Callable
from itertools import count
from math import prod

from toolkit._budget import Budget, empty_gradually
from toolkit.errors import OutOfBudget
from toolkit.games import Board, Move, Record
from toolkit.games.dealers import Stock
from toolkit.sat.question import Question, Ranks, hints, outcomes, starts

MAX_CELLS_HELD = 50_000_000  # over all positions; about 2 GB

_Position = tuple[Board, Stock, int]  # with the lines of the script that have been used


class DirectSearch:
    def __init__(self, question: Question, budget: Budget) -> None:
        self._question, self._budget = question, budget
        self._most_positions = MAX_CELLS_HELD // max(prod(question.topology.shape), 16)
        self._winning_slides: dict[tuple[Board, Stock, Ranks, int], str | None] = {}
        self._came_from: dict[_Position, tuple[_Position, Move] | None] = {}
        self.positions = 0

    def discard(self) -> None:
        empty_gradually(self._came_from, self._winning_slides)

    def _count_position(self) -> None:
        self._budget.check()
        self.positions += 1
        if self.positions > self._most_positions:
            raise OutOfBudget(f"the direct search holds its limit of {self._most_positions:,} positions")

    def shortest_game(self, rule_out: Callable[[int], None]) -> Record | None:
        """Breadth first. Calls `rule_out` with each number of moves that does not suffice."""
        question = self._question
        script_length = len(question.script.spawns) if question.script else 0
        came_from = self._came_from
        for board in starts(question):
            self._count_position()
            if question.goal.holds(board):
                return question.record(board, ())
            came_from[board, question.first_stock(board), 0] = None
        frontier = list(came_from)
        for played in count():
            rule_out(played)
            if played == question.moves or not frontier:
                break
            positions, frontier, lines_used = frontier, [], min(played + 1, script_length)
            for position in positions:
                board, stock, _ = position
                self._budget.check()
                slides = question.rules.slides(board)
                for hint, left in hints(question, board, stock, played).items():
                    for direction, after in slides.items():
                        for spawns, following in outcomes(question, after, hint, played + 1):
                            if (reached := (following, left, lines_used)) in came_from:
                                continue
                            self._count_position()
                            came_from[reached] = position, Move(direction, spawns)
                            if question.goal.holds(following):
                                return self._game_to(reached)
                            frontier.append(reached)
        return None

    def _game_to(self, position: _Position) -> Record:
        moves = []
        while step := self._came_from[position]:
            position, move = step
            moves.append(move)
        return self._question.record(position[0], reversed(moves))

    def can_force(self, moves: int) -> bool:
        """Against a hostile dealer, from every start."""
        return all(self._wins(board, self._question.first_stock(board), 0, moves) for board in starts(self._question))

    def _wins(self, board: Board, stock: Stock, played: int, moves: int) -> bool:
        if self._question.goal.holds(board):
            return True
        draws = hints(self._question, board, stock, played).items()
        return played < moves and all(self.winning_slide(board, left, hint, played, moves) for hint, left in draws)

    def winning_slide(self, board: Board, stock: Stock, hint: Ranks, played: int, moves: int) -> str | None:
        """A slide after which every spawn is a win, if there is one. `stock` no longer holds the hinted card."""
        position = board, stock, hint, moves - played
        if position not in self._winning_slides:
            self._count_position()
            self._winning_slides[position] = None
            for direction, after in self._question.rules.slides(board).items():
                boards = (following for _, following in outcomes(self._question, after, hint, played + 1))
                if all(self._wins(following, stock, played + 1, moves) for following in boards):
                    self._winning_slides[position] = direction
                    break
        return self._winning_slides[position]
