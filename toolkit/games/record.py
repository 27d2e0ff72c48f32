"""A written game. A record only makes claims; `toolkit.replay` judges them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple, cast

from toolkit.errors import TooLarge
from toolkit.games.board import Board
from toolkit.games.rules import Rules

SPAWN_MODELS = ("rules", "none", "free")
# A run is a few characters, so the size of a file does not limit the work that it stands for.
MAX_RUN_SPAWNS_IN_MOVE, MAX_RUN_SPAWNS = 10_000, 30_000_000


class Placement(NamedTuple):
    """A tile value put on a cell."""

    row: int
    col: int
    value: int


def placements(board: Board) -> tuple[Placement, ...]:
    """The tiles of a board, as the start of a record."""
    rows = enumerate(board.values)
    return tuple(Placement(row, col, value) for row, line in rows for col, value in enumerate(line) if value)


class Run(NamedTuple):
    """One tile value on evenly spaced cells."""

    rows: range
    cols: range
    value: int


@dataclass(frozen=True, slots=True, eq=False)
class Runs(Sequence[Placement]):
    """Many placements in little memory. It equals the tuple of them, and can stand in for that in a `Move`."""

    runs: tuple[Run, ...]

    def __post_init__(self) -> None:
        if (cells := self.__len__()) > MAX_RUN_SPAWNS_IN_MOVE:  # len() would overflow
            raise TooLarge(f"the runs of this move cover {cells:,} cells, past the limit of {MAX_RUN_SPAWNS_IN_MOVE:,}")

    @classmethod
    def as_spawns(cls, runs: Iterable[Run]) -> tuple[Placement, ...]:
        return cast(tuple[Placement, ...], cls(tuple(runs)))

    def __iter__(self) -> Iterator[Placement]:
        return (Placement(row, col, value) for rows, cols, value in self.runs for row in rows for col in cols)

    def __len__(self) -> int:
        return sum(len(rows) * len(cols) for rows, cols, _ in self.runs)

    def __getitem__(self, index: Any) -> Any:
        return tuple(self)[index]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Runs) and self.runs == other.runs:
            return True
        return isinstance(other, tuple | Runs) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))


class Move(NamedTuple):
    """One slide and its spawns: exactly one, unless the record declares another spawn model."""

    direction: str
    spawns: tuple[Placement, ...]


@dataclass(frozen=True, repr=False)
class Record:
    """The rules, the shape, the first tiles and the moves. For a box, `shape` is that of one plane.

    `spawns` is `rules` (the game's own), `none`, or `free` (any tiles on any empty cells).
    For a Threes! position in mid-game, `deck` lists the cards still to come before the next shuffle, a hinted
    one included, and `next` holds the values that the first spawn may take.
    """

    rules: Rules
    shape: tuple[int, int]
    start: tuple[Placement, ...]
    moves: tuple[Move, ...]
    spawns: str = "rules"
    deck: tuple[int, ...] | None = None
    next: tuple[int, ...] | None = None
    # Where each start tile, and then each move, stood in the file that this was read from.
    lines: tuple[int, ...] = field(default=(), compare=False)
    header_lines: dict[str, int] = field(default_factory=dict, compare=False)

    @property
    def dealt(self) -> tuple[int, ...]:
        """The value of each tile that came onto the board, in order: those of the start, and then the spawns."""
        spawns = (spawn for move in self.moves for spawn in move.spawns)
        return tuple(tile.value for tile in chain(self.start, spawns))

    def __repr__(self) -> str:
        return f"<Record of {self.rules} on {self.shape[0]}x{self.shape[1]}, {len(self.moves):,} moves>"

    def _repr_html_(self) -> str:
        from toolkit.replay.timeline import record_html

        return record_html(self)
