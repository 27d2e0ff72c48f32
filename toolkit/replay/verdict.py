"""What the referee found."""

from dataclasses import dataclass
from typing import Any

from toolkit._results import Result, facts, number_json, number_text, parts_text, plural
from toolkit.games import Board, Rules


@dataclass(frozen=True)
class Fault:
    """The first illegal step. `move` counts from 1, and is 0 for the start; `line` is None without a file."""

    move: int
    line: int | None
    reason: str

    def __str__(self) -> str:
        step = f"move {self.move:,}" if self.move else "the start"
        return f"line {self.line} ({step}): {self.reason}" if self.line else f"{step}: {self.reason}"


@dataclass(frozen=True)
class Replay(Result):
    """Where the game stands after its last move or, if there is a `fault`, just before that."""

    rules: Rules
    spawns: str
    board: Board
    moves: int
    score: int
    why_not_new: str | None  # why the start is no legal opening
    fault: Fault | None = None

    @property
    def legal(self) -> bool:
        return self.fault is None

    @property
    def new_game(self) -> bool:
        return self.why_not_new is None

    @property
    def max_tile(self) -> int:
        return self.board.max_tile

    @property
    def over(self) -> bool:
        return self.board.top_rank > 0 and self.rules.is_over(self.board)

    def __str__(self) -> str:
        return parts_text([self._summary(), self._started and self.board._brief()])

    def _parts(self) -> list[object]:
        verdict = {"verdict": f"ILLEGAL at {self.fault}" if self.fault else "legal", "game": self._game()}
        if not self._started:
            return [facts(verdict)]
        standing = {
            "start": "a legal opening" if self.new_game else f"a given position ({self.why_not_new})",
            "legal moves" if self.fault else "moves": self.moves,
            "score": self.score,
            "largest tile": self.board.tiles.label(self.board.top_rank),
            "game over": "yes" if self.over else "no",
        }
        return [facts({**verdict, **standing}), self.board]

    @property
    def _started(self) -> bool:
        return not self.fault or self.fault.move > 0

    def _game(self) -> str:
        rows, cols = self.board.shape
        return f"{self.rules} on {rows}x{cols}" + ("" if self.spawns == "rules" else f", with spawns {self.spawns}")

    def _summary(self) -> str:
        game = self._game()
        if not self._started:
            return f"ILLEGAL at {self.fault}\n{game}"
        origin = "from a legal opening" if self.new_game else f"from a given position ({self.why_not_new})"
        standing = (
            f"{plural(self.moves, 'move')}, score {number_text(self.score)}, "
            f"largest tile {self.board.tiles.label(self.board.top_rank)}, {'game over' if self.over else 'not over'}"
        )
        if self.fault:
            return f"ILLEGAL at {self.fault}\n{game}, {origin}\nbefore that step: {standing}"
        return f"legal: {game}, {origin}\n{standing}"

    def to_json(self) -> dict[str, Any]:
        fault = {"line": self.fault.line, "move": self.fault.move, "reason": self.fault.reason} if self.fault else {}
        return {
            "legal": self.legal,
            **fault,
            **self.rules.to_json(),
            "spawns": self.spawns,
            "moves": self.moves,
            "score": number_json(self.score),
            "max_tile": self.board.tiles.written(self.board.top_rank),
            "over": self.over,
            "new_game": self.new_game,
            "board": self.board.to_json(),
        }
