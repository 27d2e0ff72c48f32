"""Searching the game itself: every slide of every position, by the general engine.

Two kinds of position are dropped, because no goal board can follow them. In one, two 2s have merged: nothing makes a 2,
and the goal has them all. In the other the oracle is silent: every slide leaves a hole, and the goal is full.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from reductions.arrays import Cells, slide_all
from reductions.ncl import Search
from reductions.pspace.game import MARKER, Assignment, Game
from reductions.pspace.oracle import SET_MOVES, Oracle
from toolkit._budget import Budget
from toolkit._progress import progress_display
from toolkit._results import plural
from toolkit.errors import CheckFailed, OutOfBudget

MAX_POSITIONS = 10_000_000


class Configuration(NamedTuple):
    """A position of the game: the board, and the state of the oracle."""

    cells: Cells
    oracle: Oracle


class Player:
    """Plays positions on in every way, and counts those that it meets."""

    def __init__(self, budget: Budget, max_positions: int = MAX_POSITIONS) -> None:
        self.positions, self._budget, self._cap = 0, budget, max_positions
        self.show: Callable[[int], None] = lambda positions: None

    def play(self, positions: Sequence[Configuration], moves: int) -> Sequence[Configuration]:
        """The distinct positions that are exactly so many moves on."""
        for _ in range(moves):
            self._budget.check()
            self.show(self.positions)
            alike: dict[Oracle, list[Cells]] = {}
            for cells, oracle in (following for position in positions for following in _successors(position)):
                boards = alike.setdefault(oracle, [])
                if not any(np.array_equal(cells, board) for board in boards):
                    if self.positions == self._cap:
                        raise OutOfBudget("the search hit its cap")
                    boards.append(cells)
                    self.positions += 1
            positions = [Configuration(cells, oracle) for oracle, boards in alike.items() for cells in boards]
        return positions


def _successors(position: Configuration) -> Iterable[Configuration]:
    for direction in position.oracle.expects():
        cells, moved, made = slide_all(position.cells, direction)
        if moved.any() and MARKER + 1 not in made:
            oracle, spawns = position.oracle.hear(direction)
            for rows, cols, rank in spawns:
                offered = cells[rows.start : rows.stop : rows.step, cols.start : cols.stop : cols.step]
                offered[offered == 0] = rank
            yield Configuration(cells, oracle)


def search_boards(game: Game, goal: Assignment, max_positions: int | None, budget: Budget) -> Search:
    """Play a round from each board that a round can end on. A yes has the variables to flip, counted from 0.

    Boards that differ only in the height of their stacks play alike, so each assignment is tried once.
    """
    game.check_search_size()
    player = Player(budget, max_positions or MAX_POSITIONS)
    try:
        with progress_display("searching", "positions") as player.show:
            flips, won = _flips_to(game, tuple(goal), player)
    except OutOfBudget as error:
        return Search("unknown", f"{error} after {plural(player.positions, 'position')}", player.positions)
    if flips is None:
        reason = f"{plural(player.positions, 'position')} lead to the boards of {plural(won, 'assignment')} in all"
        return Search("no", f"{reason}, and none is the goal", player.positions)
    return Search("yes", f"the goal board is {plural(len(flips), 'round')} away", player.positions, flips)


def _flips_to(game: Game, goal: tuple[bool, ...], player: Player) -> tuple[tuple[int, ...] | None, int]:
    """The flips, if there are any, and how many assignments were reached."""
    naming = 2 * game.frame.bits(0) + SET_MOVES
    waiting: deque[tuple[Oracle, tuple[int, ...]]] = deque([(game.oracle(), ())])
    tried, reached = {game.oracle().positions}, 0
    while waiting:
        oracle, flips = waiting.popleft()
        reached += 1
        if oracle.assignment == goal:
            return flips, reached
        for named in player.play([Configuration(_cells(game, oracle), oracle)], naming):
            if named.oracle.positions in tried:
                continue
            tried.add(named.oracle.positions)
            for cells, following in player.play([named], game.frame.moves_per_round - naming):
                if not np.array_equal(cells, _cells(game, following)):
                    raise CheckFailed("a round has ended on a board that stands for no assignment")
                flipped = (following.positions[0] ^ oracle.positions[0]).bit_length() - 1
                waiting.append((following, (*flips, flipped)))
    return None, reached


def _cells(game: Game, oracle: Oracle) -> Cells:
    return np.array(game.board(oracle.assignment, oracle.rounds).ranks, np.int32)
