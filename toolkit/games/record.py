"""A written game. A record only makes claims; `toolkit.replay` judges them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, groupby, repeat, starmap
from operator import itemgetter
from typing import Any, Literal, NamedTuple, TypeVar, cast

from toolkit.errors import TooLarge
from toolkit.games.board import Board
from toolkit.games.rules import Rules
from toolkit.games.shapes import sides

SPAWN_MODELS = ("rules", "none", "free")
# A run is a few characters, so the size of a file does not limit the work that it stands for.
MAX_RUN_SPAWNS_IN_MOVE, MAX_RUN_SPAWNS = 10_000, 30_000_000
# Nor does it with repeat counts. The second limit is for code that takes such moves one at a time.
MAX_REPEATED_MOVES, MAX_LISTED_MOVES = 1_000_000_000, 10_000_000

Item = TypeVar("Item")


class Placement(NamedTuple):
    """A tile that is put on a cell.

    Parameters
    ----------
    row, col
        The cell, counting from 0 at the top left.
    value
        The number on the tile.

    Examples
    --------
    >>> from toolkit.games import Placement
    >>> Placement(0, 3, 2)
    Placement(row=0, col=3, value=2)
    """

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
    """One slide and its spawns.

    Parameters
    ----------
    direction
        Such as L, R, U or D.
    spawns
        Exactly one `Placement`, unless the record declares another spawn model.

    Examples
    --------
    >>> from toolkit.games import Move, Placement
    >>> Move("L", (Placement(0, 3, 2),)).spawns[0].value
    2
    """

    direction: str
    spawns: tuple[Placement, ...]


class Repeats(Sequence[Item]):
    """A long sequence, held as `stretches`: each is an item, and how often it comes in a row.

    It equals the tuple of its items, and can stand in for a record's `moves` and `lines`.
    """

    def __init__(self, counted: Iterable[tuple[Item, int]]) -> None:
        joined = groupby((stretch for stretch in counted if stretch[1] > 0), itemgetter(0))
        self.stretches = tuple((item, sum(count for _, count in alike)) for item, alike in joined)
        self._firsts = [0, *accumulate(count for _, count in self.stretches)]

    def as_tuple(self) -> tuple[Item, ...]:
        """Itself, under the type that it stands in for."""
        return cast(tuple[Item, ...], self)

    def __len__(self) -> int:
        return self._firsts[-1]

    def __iter__(self) -> Iterator[Item]:
        if len(self) > MAX_LISTED_MOVES:
            raise TooLarge(f"this would list {len(self):,} repeated moves, past the limit of {MAX_LISTED_MOVES:,}")
        return chain.from_iterable(starmap(repeat, self.stretches))

    def __getitem__(self, index: Any) -> Any:
        places = range(len(self))[index]
        if isinstance(places, int):
            return self.stretches[bisect_right(self._firsts, places) - 1][0]
        if places.step != 1:
            return tuple(self)[index]
        spans = zip(self.stretches, self._firsts, strict=False)
        return Repeats(
            (item, min(first + count, places.stop) - max(first, places.start)) for (item, count), first in spans
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, tuple | Repeats) and self.stretches == tuple(stretches(other))

    def __hash__(self) -> int:
        return hash(self.stretches if len(self) > MAX_LISTED_MOVES else tuple(self))

    def __repr__(self) -> str:
        return f"<{len(self):,} items in {len(self.stretches):,} stretches>"


def stretches(items: Iterable[Item]) -> Iterable[tuple[Item, int]]:
    """Each item that differs from the one before, and how often it comes in a row."""
    if isinstance(items, Repeats):
        return items.stretches
    return ((item, sum(1 for _ in alike)) for item, alike in groupby(items))


class Statement(NamedTuple):
    """What a file says of its game after so many moves. A board is a grid of ranks."""

    move: int
    what: Literal["score", "board", "largest tile", "number of moves"]
    value: Any
    by: str  # the part of the file that says so
    binding: bool = True  # if not, being false earns a note, and is no fault


@dataclass(frozen=True)
class Origin:
    """What another program's file holds beside the game, for the referee to check."""

    format: str
    columns: Sequence[int] = ()  # beside `Record.lines`, from 1
    statements: Sequence[Statement] = ()  # in the order of their moves
    contradictions: Mapping[int, str] = field(default_factory=dict)  # by move: why the file disagrees with itself
    notes: tuple[str, ...] = ()  # what the reader left out or assumed


@dataclass(frozen=True, repr=False)
class Record:
    """A written game. `toolkit.replay.replay` says whether it is legal.

    Parameters
    ----------
    rules
        The game.
    shape
        Rows and columns. For a box, those of one plane.
    start
        A `Placement` for each of the first tiles.
    moves
        Each a `Move`. If a file had repeat counts, this is a read-only sequence that equals the tuple of them.
    spawns
        `rules` (the game's own), `none`, or `free` (any tiles on any empty cells).
    deck
        For a Threes! position in mid-game: the cards still to come before the next shuffle, a hinted one included.
    next
        There, the values that the first spawn may take.
    lines
        The line of its file on which each move stands, for messages.
    header_lines
        The same for each header.
    origin
        What another program's file stated besides the moves, for the referee to check.

    Examples
    --------
    >>> from toolkit.games import random_game
    >>> record = random_game("2x2", max_moves=3)
    >>> len(record.start), len(record.moves)
    (2, 3)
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
    origin: Origin | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", sides(self.shape))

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
