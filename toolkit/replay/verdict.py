"""What the referee says of a game, in words and as JSON."""

from dataclasses import dataclass, field
from typing import Any

from toolkit._results import Result, facts, number_json, number_text, parts_text, plural
from toolkit.games import Board, Rules


@dataclass(frozen=True)
class Fault:
    r"""The first illegal step of a game. In another program's file, it may also be a false score or board.

    Attributes
    ----------
    move
        It counts from 1, and is 0 for the start.
    line
        Its line in the file, or None without one.
    reason
        In words.
    column
        Its column, in another program's file.

    Examples
    --------
    >>> from toolkit.formats import parse_record
    >>> from toolkit.replay import replay
    >>> fault = replay(parse_record("start 0 0 2 1 0 4\nL 0 3 2")).fault
    >>> fault.move, fault.line
    (1, 2)
    """

    move: int
    line: int | None
    reason: str
    column: int | None = None

    def __str__(self) -> str:
        step = f"move {self.move:,}" if self.move else "the start"
        column = f", column {self.column}" if self.column else ""
        return f"line {self.line}{column} ({step}): {self.reason}" if self.line else f"{step}: {self.reason}"


@dataclass(frozen=True)
class Replay(Result):
    r"""The referee's verdict: where a game stands after its last move or, if there is a `fault`, just before that.

    Attributes
    ----------
    rules
        The game.
    spawns
        The spawn model that the game was held to.
    board, moves, score
        Where it stands.
    why_not_new
        Why the start is no legal opening, if it is none.
    fault
        The first illegal step, if any.
    format
        Of another program's file.
    checked
        The kinds of statement in such a file that were found true.
    notes
        On what was left out, or does not add up.

    Examples
    --------
    >>> from toolkit.formats import parse_record
    >>> from toolkit.replay import replay
    >>> verdict = replay(parse_record("start 0 0 2 0 1 2\nL 0 3 2"))
    >>> verdict.legal, verdict.score, verdict.over
    (True, 4, False)
    """

    rules: Rules
    spawns: str
    board: Board
    moves: int
    score: int
    why_not_new: str | None  # why the start is no legal opening
    fault: Fault | None = None
    format: str | None = field(default=None, compare=False)
    checked: tuple[str, ...] = field(default=(), compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)

    @property
    def legal(self) -> bool:
        """Whether there is no fault."""
        return self.fault is None

    @property
    def new_game(self) -> bool:
        """Whether the start is a legal opening."""
        return self.why_not_new is None

    @property
    def max_tile(self) -> int:
        """The largest tile on the board."""
        return self.board.max_tile

    @property
    def over(self) -> bool:
        """Whether no slide is legal on the board."""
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
            "read as": self._reading() or None,
        }
        return [facts({**verdict, **standing}), self.board]

    @property
    def _started(self) -> bool:
        return not self.fault or self.fault.move > 0

    def _game(self) -> str:
        rows, cols = self.board.size
        return f"{self.rules} on {rows}x{cols}" + ("" if self.spawns == "rules" else f", with spawns {self.spawns}")

    def _reading(self) -> str:
        checked = f"; checked against the file: {', '.join(self.checked)}" * bool(self.checked and self.legal)
        return f"{self.format}{checked}" if self.format else ""

    def _summary(self) -> str:
        return self._verdict() + f"\nread as {self._reading()}" * bool(self.format)

    def _verdict(self) -> str:
        game = self._game()
        if not self._started:
            return f"ILLEGAL at {self.fault}\n{game}"
        origin = "from a legal opening" if self.new_game else f"from a given position ({self.why_not_new})"
        standing = (
            f"{plural(self.moves, 'move')}, score {number_text(self.score)}, "
            f"largest tile {self.board.tiles.label(self.board.top_rank)}, {'game over' if self.over else 'not over'}"
        )
        if self.fault:
            when = "after" if self.fault.move == self.moves else "before"
            return f"ILLEGAL at {self.fault}\n{game}, {origin}\n{when} that step: {standing}"
        return f"legal: {game}, {origin}\n{standing}"

    def to_json(self) -> dict[str, Any]:
        fault = {"line": self.fault.line, "move": self.fault.move, "reason": self.fault.reason} if self.fault else {}
        column = {"column": self.fault.column} if self.fault and self.fault.column else {}
        reading = {"format": self.format, "checked": [*self.checked], "notes": [*self.notes]} if self.format else {}
        return {
            "legal": self.legal,
            **fault,
            **column,
            **reading,
            **self.rules.to_json(),
            "spawns": self.spawns,
            "moves": self.moves,
            "score": number_json(self.score),
            "max_tile": self.board.tiles.written(self.board.top_rank),
            "over": self.over,
            "new_game": self.new_game,
            "board": self.board.to_json(),
        }
