"""The highest Threes! score from below, on a board whose ceiling the search of the coarse game has proved."""

import numpy as np

from toolkit._budget import Budget
from toolkit.games import Board, Move, Placement
from toolkit.games.dealers import DeckDealer
from toolkit.theory.ceilings import searched_ceilings
from toolkit.theory.coarse import BONUS_RANK, FINAL_RANK
from toolkit.witness.beam import Snapshot
from toolkit.witness.coarse_search import CoarseGame, Descent
from toolkit.witness.searches import HIGH_MOVES_PER_CELL, WHOLE_GAME_WIDTH, WHOLE_GAMES, HighestThrees
from toolkit.witness.task import Task

MEETING_LAYER = 50_000  # the forward search stops at the first layer of this many boards


def can_search_from_the_end(task: Task) -> bool:
    """The search needs a dealer that may deal a bonus in every move."""
    rules = task.rules
    has_bonuses = isinstance(rules.dealer, DeckDealer) and rules.dealer.bonus_odds > 0
    return has_bonuses and bool(searched_ceilings(rules.on(*task.shape), rules))


class FromTheEnd(HighestThrees):
    """A game in three stretches. In the last two, every spawn is a 768.

    The beam plays from an opening to a board with a 6144 and no tile below 768. A breadth-first search goes on from
    there for a few moves. The search backward from the best endings then has a wide layer to come down to.
    """

    def __init__(self, task: Task, seed: int, budget: Budget) -> None:
        super().__init__(task, seed, budget)
        self._budget, self._game = budget, CoarseGame(task.shape, small_tiles=False)

    def run(self) -> None:
        for index in range(WHOLE_GAMES):
            self.share_done = index / WHOLE_GAMES
            if first_stretch := self._first_stretch():
                self._finish(*first_stretch)
                self.standing = f"score {self._score:,}"
            if self._score == self.bound:
                return

    def _first_stretch(self) -> tuple[Snapshot, list[Move], Board] | None:
        """An opening, the moves, and the board that they lead to."""
        roots, steps = self.openings(WHOLE_GAME_WIDTH), HIGH_MOVES_PER_CELL * self.task.cells
        ending = self.beam.search(self._random_aim(), roots, WHOLE_GAME_WIDTH, steps, self.rng).ending
        if ending is None:
            return None
        start, moves = roots[ending.root], []
        for move, (board, _, _) in self.played(start, ending.moves):
            moves.append(move)
            if _holds_only_large_tiles(board):
                break
        if self._score < 0:  # something to show, should the budget end here
            self.start, self.moves = start, list(moves)
        return (start, moves, board) if moves and _holds_only_large_tiles(board) else None

    def _finish(self, start: Snapshot, moves: list[Move], board: Board) -> None:
        game = self._game
        layers = [np.array([game.of_board(board)])]
        while len(layers[-1]) < MEETING_LAYER and len(following := game.successors(layers[-1])):
            self._budget.check()
            layers.append(following)
        reached, floor = set(np.concatenate(layers).tolist()), int(game.mass(layers[-1])[0])
        descent = Descent(game, self._budget)
        for score, endings in game.endings(self.task.one_final_tile, self._budget, self.bound):
            if score <= self._score:
                return
            if (meeting := descent.run(endings, floor, reached.__contains__)) is not None:
                break
        else:
            return
        for wanted in self._line_through(meeting, reached, descent.seen, set(endings.tolist()))[1:]:
            move, board = next(option for option in self._moves_from(board) if self._is(option[1], wanted))
            moves.append(move)
        last = next(move for move, final in self._moves_from(board) if self._ends(final, score))
        self.start, self.moves, self._score = start, [*moves, last], score

    def _line_through(self, meeting: int, before: set[int], after: set[int], endings: set[int]) -> list[int]:
        """Each board that a search has met, other than those it began with, has a neighbour that it met earlier."""
        line = [meeting]
        while earlier := before.intersection(self._game.predecessors(np.array(line[:1])).tolist()):
            line.insert(0, min(earlier))
        while line[-1] not in endings:
            line.append(min(after.intersection(self._game.successors(np.array(line[-1:])).tolist())))
        return line

    def _moves_from(self, board: Board) -> list[tuple[Move, Board]]:
        """Those that spawn a 768, by the plain rules."""
        bonus = self.rules.tiles.value(BONUS_RANK)
        return [
            (Move(direction, (Placement(*cell, bonus),)), after.board.with_ranks({cell: BONUS_RANK}))
            for direction, after in self.rules.slides(board).items()
            for cell in self.rules.spawn_cells(after)
        ]

    def _is(self, board: Board, wanted: int) -> bool:
        return board.top_rank < FINAL_RANK and self._game.of_board(board) == wanted

    def _ends(self, board: Board, score: int) -> bool:
        finals = board.tile_ranks().count(FINAL_RANK)
        return (finals == 1 if self.task.one_final_tile else finals > 0) and self.rules.score(board) == score


def _holds_only_large_tiles(board: Board) -> bool:
    """And a 6144, so that a 768 may spawn."""
    return board.top_rank == FINAL_RANK - 1 and min(board.tile_ranks()) >= BONUS_RANK
