"""A game beside the bound that it is to reach, and what it shows under the names of the table of bounds."""

from dataclasses import dataclass
from itertools import pairwise
from textwrap import fill
from typing import Any

from toolkit._results import Result, number_text
from toolkit.errors import CheckFailed
from toolkit.formats import format_record
from toolkit.formats.text import Source, write_text
from toolkit.games import Record, Rules
from toolkit.replay import Replay, replay
from toolkit.theory.ceilings import ONE_FINAL_TILE
from toolkit.witness.task import Task, has_whites


@dataclass(frozen=True)
class Witness(Result):
    """A game that shows a figure to be possible. The referee has replayed it from a legal opening.

    Attributes
    ----------
    task
        What was aimed at.
    record
        The game.
    verdict
        What the referee found.
    command
        It makes this very game. None if a clock or Ctrl-C had a say, or if no flags name its rules.
    shipped
        Whether it came with the toolkit.
    shortfall
        Why the search ended before it met its aim.
    optimal
        Whether a complete search has found no better game.

    Examples
    --------
    >>> from toolkit.witness import load_witness
    >>> witness = load_witness("2048-3x3-max-score")
    >>> witness.value, witness.bound, witness.status
    (16352, 16352, 'attained')
    """

    task: Task
    record: Record
    verdict: Replay
    command: str | None  # that makes this very game; None if a clock or Ctrl-C had a say, or no flags name its rules
    shipped: bool = False
    shortfall: str | None = None  # why the search ended before it met its aim
    optimal: bool = False  # a complete search has found no better game

    @property
    def value(self) -> int | None:
        """The score, or the moves to the tile. None if the game does not end, or make the tile, as its aim needs."""
        return figures(self.verdict).get(self.task.figure)

    @property
    def rules(self) -> Rules:
        """The game."""
        return self.record.rules

    @property
    def shape(self) -> tuple[int, int]:
        """Its rows and columns."""
        return self.record.shape

    @property
    def tile(self) -> int | None:
        """The one that it is to make in the fewest moves, if that is the aim."""
        return self.task.rules.tiles.value(self.task.rank) or None

    @property
    def bound(self) -> int:
        """The proved bound for its aim."""
        return self.task.bound

    @property
    def status(self) -> str:
        """`attained` if it reaches the bound, `exhaustive` if no game does better, and else `witnessed`."""
        return "attained" if self.value == self.bound else "exhaustive" if self.optimal else "witnessed"

    def text(self) -> str:
        """The record, with the command that made it as a comment."""
        version, _, game = format_record(self.record).partition("\n")
        return f"{version}\n# made by: {self.command}\n{game}" if self.command else f"{version}\n{game}"

    def write(self, path: Source) -> None:
        """Write its record to a file."""
        write_text(path, self.text())

    def __str__(self) -> str:
        origin = f"{'shipped; ' * self.shipped}made by: {self.command}\n" if self.command else ""
        return f"{fill(self._claim(), 100)}\n{origin}\n{self.verdict}"

    def _parts(self) -> list[object]:
        return [self._claim(), self.verdict, self.command and f"{'shipped; ' * self.shipped}made by: {self.command}"]

    def _claim(self) -> str:
        name, value, bound = self.task.figure, self.value, number_text(self.bound)
        if value == self.bound:
            return f"attained: {name} is {bound}. No game passes this proved bound, and this game reaches it."
        if value is None:
            return f"FELL SHORT: {self.shortfall}. This is the furthest game so far; the bound on {name} is {bound}."
        if self.optimal:
            return f"exhaustive: {name} is {value:,}. A complete search finds that no game reaches the bound, {bound}."
        low, high = (f"{value:,}", bound) if value < self.bound else (bound, f"{value:,}")
        ends = f"{name} lies between {low} and {high}. This game reaches {value:,}, and the other end is proved."
        return f"FELL SHORT: {self.shortfall}. So far, {ends}" if self.shortfall else f"witnessed: {ends}"

    def to_json(self) -> dict[str, Any]:
        claim = {key: getattr(self, key) for key in ("value", "bound", "status", "shortfall", "shipped", "command")}
        return {**self.verdict.to_json(), "aim": self.task.aim, "tile": self.tile, "name": self.task.figure, **claim}


def refereed(record: Record) -> Replay:
    """The verdict on a witness, which must be a legal game from a legal opening."""
    verdict = replay(record, new_game=True)
    if verdict.fault or record.spawns != "rules":
        raise CheckFailed(f"the referee rejects the witness: {verdict.fault or 'its spawns are not the dealt ones'}")
    return verdict


def figures(verdict: Replay) -> dict[str, int]:
    """A value under a `max_` name is a lower bound on that maximum, and any other an upper bound on its minimum."""
    board = verdict.board
    shown = {
        "max_tile": board.max_tile,
        "max_score": verdict.score,
        "max_sum": board.tile_sum,
        "max_moves": verdict.moves,
    }
    shown[f"fewest_moves_to_{board.tiles.label(board.top_rank)}"] = verdict.moves
    if has_whites(verdict.rules) and board.tile_ranks().count(verdict.rules.final_rank or 0) == 1:
        shown[ONE_FINAL_TILE] = verdict.score
    if verdict.over:
        shown["min_score"] = verdict.score
        if has_whites(verdict.rules) and _no_low_tiles_touch(verdict):
            shown["min_score_checkerboard"] = verdict.score
    return shown


def _no_low_tiles_touch(verdict: Replay) -> bool:
    board = verdict.board
    topology = verdict.rules.on(*board.size)
    lines = [line for direction in topology.directions for line in topology.lines(board.ranks, direction)]
    return all(max(pair) >= 3 for line in lines for pair in pairwise(line))
