"""A game in progress, with undo."""

from random import Random
from typing import NamedTuple

from toolkit.errors import IllegalStep
from toolkit.games import Board, Move, Placement, Record, Rules, State, random_game
from toolkit.games.dealers import Stock, pick
from toolkit.games.record import placements


class Turn(NamedTuple):
    state: State
    points: int
    move: Move | None  # that led here


class Session:
    """The dice of each move depend only on the seed and its number, so undoing a slide does not roll them again."""

    def __init__(self, rows: int, cols: int, rules: Rules, seed: int) -> None:
        self.rules, self.seed = rules, seed
        opening = random_game(rows, cols, rules, seed=seed, max_moves=0).start
        ranks = {(row, col): rules.tiles.rank(value) for row, col, value in opening}
        board = Board.empty(rows, cols, rules.tiles).with_ranks(ranks)
        self.turns = [Turn(self._drawn(board, rules.after_opening(board), Random(f"{seed} 0")), 0, None)]

    def _drawn(self, board: Board, stock: Stock, dice: Random) -> State:
        _, hint, stock = self.rules.dealer.random_draw(stock, board.top_rank, dice)
        return State(board, stock, hint)

    def slide(self, direction: str) -> None:
        (board, stock, hint), points, _ = self.turns[-1]
        if not (after := self.rules.slide(board, direction)):
            over = self.rules.is_over(board)
            raise IllegalStep("the game is over" if over else f"the slide {direction} changes nothing")
        dice = Random(f"{self.seed} {len(self.turns)}")
        rank = hint[pick(dice, [chance for _, chance in hint])][0]
        cells = self.rules.spawn_cells(after)
        cell = cells[int(dice.random() * len(cells))]
        move = Move(direction, (Placement(*cell, self.rules.tiles.value(rank)),))
        self.turns.append(
            Turn(self._drawn(after.board.with_ranks({cell: rank}), stock, dice), points + after.points, move)
        )

    def undo(self) -> None:
        if len(self.turns) > 1:
            self.turns.pop()

    @property
    def record(self) -> Record:
        start, moves = self.turns[0].state.board, tuple(turn.move for turn in self.turns if turn.move)
        return Record(self.rules, start.shape, placements(start), moves)
