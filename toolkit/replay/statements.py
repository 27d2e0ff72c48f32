"""Checking what another program's file says of its game: scores, boards and totals."""

from typing import Any

from toolkit._results import number_text
from toolkit.errors import IllegalStep
from toolkit.games import Board, Rules
from toolkit.games.record import Origin


class FalseStatement(IllegalStep):
    """The moves so far are legal, but lead to something else than the file says."""


class Statements:
    """`checked` gathers the kinds of statement that were found true, and `notes` the false ones that do not bind."""

    def __init__(self, rules: Rules, origin: Origin) -> None:
        self._rules, self._waiting = rules, list(reversed(origin.statements))
        self.checked: dict[str, None] = {}
        self.notes: list[str] = []

    def check(self, moves: int, board: Board, points: int) -> None:
        while self._waiting and self._waiting[-1].move == moves:
            _, what, stated, by, binding = self._waiting.pop()
            if what == "score":
                found: Any = self._rules.score(board, points)
            else:
                found = {"board": board.ranks, "largest tile": board.max_tile, "number of moves": moves}[what]
            if found == stated:
                self.checked[what] = None
                continue
            said, made = (
                number_text(value) if isinstance(value, int) else f'"{Board(value, board.tiles).inline()}"'
                for value in (stated, found)
            )
            reason = f"{by} gives the {what} as {said}, but by the rules it is {made}"
            if binding:
                raise FalseStatement(reason)
            self.notes.append(reason)
