"""The board for a 3-CNF, and the script that plays flips on it. docs/pspace.md has the words, hardness.md the proof."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, repeat
from typing import NamedTuple

from reductions.pspace.game import RULES, holds
from reductions.pspace.oracle import LITERALS
from toolkit._results import number_text
from toolkit.errors import TooLarge
from toolkit.games import Board, Move, Placement
from toolkit.games.board import Cell, transposed

MAX_CELLS = 4_000_000
BUS = 1  # the row, and the column
_SPACING = 6
_BUS_PLAY, _ROW_PLAY, _COLUMN_PLAY = 1, 2, 4

Assignment = tuple[bool, ...]
Clause = tuple[int, ...]
Stretch = tuple[Move, int]


class Guard(NamedTuple):
    """A large tile that is not the checkerboard's."""

    kind: str  # end, stopper, pin, blocker or catcher
    cell: Cell


class Line(NamedTuple):
    """A row or a column at rest. The count of a stack is half the sum of its tiles."""

    place: int
    play: int
    head: int
    tail: int


class Phase(NamedTuple):
    """Half a round: the columns move to new supports, or the rows to a new assignment. It describes its end."""

    round: int
    vertical: bool
    assignment: Assignment
    supports: tuple[int, ...]
    stretches: tuple[Stretch, ...]


def stack(count: int) -> list[int]:
    """Its ranks, from the border inwards."""
    return [place for place, digit in enumerate(f"{count:b}"[::-1], 1) if digit == "1"]


@dataclass(frozen=True)
class Layout:
    """Where everything lies. It needs two variables and a clause; a clause has one to three different variables."""

    variables: int
    clauses: tuple[Clause, ...]
    rounds: int

    @property
    def margin(self) -> int:
        """K: the fewest tiles that a stack at rest has."""
        return 2 * (self.rounds + 1).bit_length() + 2

    @property
    def large(self) -> int:
        """Z: the least rank of a large tile. All small tiles together are worth less."""
        return self.margin + 7 + ((self.rounds + 1) * (self.variables + len(self.clauses) + 2)).bit_length()

    @property
    def shape(self) -> tuple[int, int]:
        return 2 * self.margin + _SPACING * self.variables + 7, 2 * self.margin + _SPACING * len(self.clauses) + 5

    @property
    def rows(self) -> range:
        """That of each variable."""
        return range(self.margin + 6, self.shape[0] - self.margin - 1, _SPACING)

    @property
    def columns(self) -> range:
        """That of each clause."""
        return range(self.margin + 5, self.shape[1] - self.margin, _SPACING)

    @property
    def fits(self) -> bool:
        return self.shape[0] * self.shape[1] <= MAX_CELLS

    def check_size(self) -> None:
        if not self.fits:
            rows, cols = self.shape
            raise TooLarge(
                f"the boards would have {rows:,} x {cols:,} = {number_text(rows * cols)} cells, for "
                f"{self.variables:,} variables and {len(self.clauses):,} clauses of 3-CNF; the limit is {MAX_CELLS:,}"
            )

    def supports(self, *assignments: Assignment) -> tuple[int, ...]:
        """For each clause, the place of its first literal that all of these make true."""
        return tuple(
            next(place for place, literal in enumerate(clause) if all(holds(literal, one) for one in assignments))
            for clause in self.clauses
        )

    def checkerboard(self, row: int) -> list[int]:
        pair, cols = [self.large + row % 2, self.large + 1 - row % 2], self.shape[1]
        return (pair * cols)[:cols]

    def guards(self, assignment: Assignment, supports: Sequence[int]) -> Iterator[Guard]:
        (height, width), rows = self.shape, self.rows
        for row, value in zip(rows, assignment, strict=True):
            for kind, side, col in self._along(width, _ROW_PLAY, 2 * value):
                yield Guard(kind, (row + side, col))
        for col, clause, support in zip(self.columns, self.clauses, supports, strict=True):
            for kind, side, row in self._along(height, _COLUMN_PLAY, 2 * support):
                yield Guard(kind, (row, col + side))
            for place in range(LITERALS):
                literal = clause[place % len(clause)]
                row, offset = rows[abs(literal) - 1], 2 * assignment[abs(literal) - 1]
                yield Guard("pin", (row + 2 * (support - place), col))
                yield Guard("blocker", (row, col + offset + (1 if literal > 0 else -3)))
                yield Guard("catcher", (row + 1, col + (-2 if literal > 0 else 2)))

    def _along(self, length: int, play: int, offset: int) -> Iterator[tuple[str, int, int]]:
        """The guards that every line has: the kind, the step sideways, and the place along it."""
        margin = self.margin
        yield from (("end", 0, margin + offset), ("end", 0, length - 1 - margin - play + offset))
        for place in range(0, margin, 2):
            yield from (("stopper", side, spot) for side in (-1, 1) for spot in (place, length - 1 - place))

    def lines(self, vertical: bool, positions: Sequence[int], done: int) -> list[Line]:
        """The bus and the other lines of one axis after `done` rounds. A position is a support, or a value."""
        places, play = (self.columns, _COLUMN_PLAY) if vertical else (self.rows, _ROW_PLAY)
        others = zip(places, positions, strict=True)
        return [
            self._line(BUS, _BUS_PLAY, done % 2, done, from_four=vertical),
            *(self._line(place, play, 2 * position, done, from_four=done % 2 == 1) for place, position in others),
        ]

    def _line(self, place: int, play: int, offset: int, done: int, from_four: bool) -> Line:
        # The high digits of a stack count the rounds, and a row of low digits makes up its length.
        level, low_digits = self._level(play, done), self.margin - done.bit_count()
        head, tail = 2 ** (low_digits + offset) - 1, 2 ** (low_digits + play - offset) - 1
        return Line(place, play, level + (head << from_four), level + tail)

    def _level(self, play: int, done: int) -> int:
        return done << (self.margin + play + 1)

    def rounds_in(self, tail: int) -> int:
        """How many rounds the tail of a bus has counted."""
        return tail // self._level(_BUS_PLAY, 1)

    def board(self, assignment: Assignment, done: int, supports: Sequence[int] | None = None) -> Board:
        """B(x, t): the board that stands for a solution after `done` rounds."""
        self.check_size()
        supports = self.supports(assignment) if supports is None else supports
        grid, guard = [self.checkerboard(row) for row in range(self.shape[0])], self.large + 2
        for _, (row, col) in self.guards(assignment, supports):
            grid[row][col] = guard
        for vertical, positions in (True, supports), (False, assignment):  # the rows win at the crossings
            grid = [list(ranks) for ranks in transposed(map(tuple, grid))]
            grid[BUS] = [2 + (place + done) % 2 for place in range(len(grid[BUS]))]
            for line in self.lines(vertical, positions, done):
                head, tail = stack(line.head), stack(line.tail)
                grid[line.place][: len(head)], grid[line.place][-len(tail) :] = head, tail[::-1]
        return Board(tuple(map(tuple, grid)), RULES.tiles)

    def phases(self, path: Sequence[Assignment]) -> Iterator[Phase]:
        """The script for a path of solutions that are one flip apart, with fewer flips than there are rounds."""
        supports = self.supports(path[0])
        for done, (old, new) in enumerate(pairwise(chain(path, repeat(path[-1], self.rounds + 1 - len(path))))):
            chosen = self.supports(old, new)
            yield Phase(done + 1, True, old, chosen, tuple(self._feeds(True, supports, chosen, done)))
            yield Phase(done + 1, False, new, chosen, tuple(self._feeds(False, old, new, done)))
            supports = chosen

    def _feeds(self, vertical: bool, old: Sequence[int], new: Sequence[int], done: int) -> Iterable[Stretch]:
        before, after = self.lines(vertical, old, done), self.lines(vertical, new, done + 1)
        for line in before:  # a head that is fed first may fill its line for good
            yield self._feed(vertical, line.place, head=False), 1
        for line, target in zip(before, after, strict=True):
            head, tail = (self._feed(vertical, line.place, head=end) for end in (True, False))
            level = self._level(line.play, done + 1)
            woken = line.head + (2 if line.head % 2 else -2)  # the bus has exchanged its second tile, a 4 or an 8
            yield from ((head, level - woken), (tail, level - line.tail - 1))
            yield from ((head, target.head - level), (tail, target.tail - level))

    def _feed(self, vertical: bool, place: int, head: bool) -> Move:
        """Slide away from a stack, and spawn a 2 at its border."""
        border = 0 if head else self.shape[not vertical] - 1
        spawn = Placement(border, place, 2) if vertical else Placement(place, border, 2)
        return Move(("UD" if vertical else "LR")[head], (spawn,))
