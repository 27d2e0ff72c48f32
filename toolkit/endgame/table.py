"""The chances of all positions that can follow a first board. Reading them needs no compiled code."""

from typing import Any

from toolkit._engine.values import Tables
from toolkit._results import Shown, facts, parts_text
from toolkit.endgame.problem import EndgameProblem
from toolkit.endgame.results import TABLE, Endgame
from toolkit.games import Board, Rules
from toolkit.games.topology import Symmetry
from toolkit.replay.given import given_board
from toolkit.solve.horizon import Interval

COLUMN = "chance"


class Table(Shown):
    """The chance of every position that can follow a board.

    `endgame_table` computes one, and `open_table` reads one from a store.

    It covers a board whose slides all win, are not allowed, or lead to its afterstates. The board may be turned or
    mirrored, unless that would move the cells given as `on`, and the large tiles may have any values.

    Attributes
    ----------
    rules, tile
        The game, and the tile to make.
    board
        The first board.
    afterstates
        How many it holds, up to symmetry.

    Examples
    --------
    >>> from toolkit.endgame import endgame_table
    >>> table = endgame_table("2 . ./4 2 ./64 128 256", 32, locked=64)
    >>> table.answer(table.board).status
    'exact'
    """

    def __init__(self, problem: EndgameProblem, values: Tables) -> None:
        self._problem, self._restriction, self._values = problem, problem.restriction, values
        self.rules: Rules = problem.restriction.rules
        self.tile: int = problem.restriction.tile
        self.board: Board = problem.board
        self.afterstates: int = values.nodes

    @property
    def assumed(self) -> str:
        """What was assumed, in words, for the first board."""
        return self._restriction.assumed(self.board)

    def __repr__(self) -> str:
        return f"<Table of {self._problem}: {self.afterstates:,} afterstates>"

    def __str__(self) -> str:
        return parts_text(self._parts())

    def _parts(self) -> list[object]:
        return [facts({"table": str(self._problem), "afterstates": self.afterstates}), self.board, self.assumed]

    def __contains__(self, board: Any) -> bool:
        return self.chances(board) is not None

    def chances(self, board: Any) -> dict[str, float | None] | None:
        """Each slide's chance, or None for one that is not allowed. None as a whole if the board is not covered."""
        restriction, board = self._restriction, given_board(board, self.rules)
        if board.shape != self.board.shape:
            return None
        for symmetry in restriction.topology.symmetries:
            keeps_the_goal = (
                restriction.on_its_targets or set(map(symmetry.cells.__getitem__, restriction.on)) == restriction.on
            )
            if keeps_the_goal and (found := self._on_image(board, symmetry)) is not None:
                return found
        return None

    def _on_image(self, board: Board, symmetry: Symmetry) -> dict[str, float | None] | None:
        restriction, found = self._restriction, dict[str, float | None]()
        image = board.with_ranks({cell: board.ranks[row][col] for (row, col), cell in symmetry.cells.items()})
        if self._problem.coded(image) is None or not restriction.holds_on(image):
            return None
        for direction in restriction.topology.directions:
            outcome = restriction.slide(image, symmetry.directions[direction])
            if outcome is None or outcome.won:
                found[direction] = None if outcome is None else 1.0
            elif (node := self._problem.coded(outcome.board)) and (row := self._values.get(node, [COLUMN])):
                found[direction] = min(1.0, float(row[0]))  # rounding may pass 1
            else:
                return None
        return found

    def answer(self, board: Any) -> Endgame | None:
        """What `endgame` would return for the board, or None if it is not covered."""
        board = given_board(board, self.rules)
        if (chances := self.chances(board)) is None:
            return None
        intervals = {way: None if chance is None else Interval(chance, chance) for way, chance in chances.items()}
        best = max(filter(None, chances.values()), default=0.0)
        assumed = self._restriction.assumed(board)
        return Endgame(
            self.rules, board, self.tile, intervals, Interval(best, best), assumed, TABLE, afterstates=self.afterstates
        )
