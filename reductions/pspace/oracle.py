"""The blind oracle. It knows two counts and the first assignment, and hears the moves. It sees no board or clause.

The two counts also fix where the lines of the board lie, and how long a round takes.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from toolkit.errors import InputError
from toolkit.games.board import whole_number

FIRST_STACK = 7  # a stack also holds the rank below, which must lie above the background's 2 to 5
ROW_PITCH, COLUMN_PITCH = 2, 5
SET_MOVES = 5
LITERALS = 3  # in a clause

BIT_MOVES = ("RD", "DR")  # how to type 0 and 1
SET_ROWS, SET_COLUMNS = "RLRLR", "DUDUD"
_ROWS, _COLUMNS = 0, 1


class Stacks(NamedTuple):
    """The ranks of the end cells of all lines of one axis: `near` is left or top, and `far` is right or bottom."""

    near: int
    far: int


class Frame(NamedTuple):
    """A row for each variable, and a column for each literal of each clause."""

    variables: int
    clauses: int

    @property
    def rows(self) -> range:
        return range(3, 3 + ROW_PITCH * self.variables, ROW_PITCH)

    @property
    def columns(self) -> range:
        return range(4, 4 + COLUMN_PITCH * LITERALS * self.clauses, COLUMN_PITCH)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows[-1] + 3, self.columns[-1] + 4

    @property
    def cells(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def phases(self) -> int:
        """In a round: one for the rows, one for each clause, and one to put the last column back."""
        return self.clauses + 2

    def bits(self, phase: int) -> int:
        """How many bits the player types in a phase, before its Set."""
        return self.variables.bit_length() if phase == 0 else 2 if phase <= self.clauses else 1

    @property
    def bits_per_round(self) -> int:
        return self.bits(0) + 2 * self.clauses + 1

    @property
    def moves_per_round(self) -> int:
        return 2 * self.bits_per_round + SET_MOVES * self.phases

    @property
    def spawns_per_round(self) -> int:
        """Not counting one more for each line that a Set puts in position 1."""
        rows, columns = len(self.rows), len(self.columns)
        return self.bits_per_round * (rows + columns) + 3 * (rows + columns * (self.phases - 1))

    def stacks(self, rounds: int) -> tuple[Stacks, Stacks]:
        """Those of the rows and of the columns, after whole rounds."""
        rows, columns = (
            Stacks(FIRST_STACK + rounds * (self.bits_per_round + sets), FIRST_STACK + rounds * sets)
            for sets in (1, self.phases - 1)
        )
        return rows, columns


class Spawn(NamedTuple):
    """A tile of this rank for each of these cells that is empty."""

    rows: range
    cols: range
    rank: int


class Oracle(NamedTuple):
    """One state of the oracle, which places the new tiles in answer to the moves. Begin with `Oracle.start`.

    Attributes
    ----------
    frame
        The numbers of variables and clauses.
    positions
        For the rows and the columns: a bit for each line in position 1.
    stacks
        For the rows and the columns: the ranks of the cells at their two ends.
    rounds
        How many are complete.
    phase
        Of the current round.
    step
        The moves of this phase so far.
    typed
        The bits of this phase so far.
    silent
        Whether it has stopped for ever, after a move that is off the script.

    Examples
    --------
    >>> from reductions.pspace import Oracle
    >>> oracle, spawns = Oracle.start(2, 1, [True, False]).hear("R")
    >>> spawns
    (Spawn(rows=range(3, 7, 2), cols=range(0, 1), rank=8),)
    >>> oracle.hear("L")[0].silent
    True
    """

    frame: Frame
    positions: tuple[int, int]  # for the rows and the columns: a bit for each line in position 1
    stacks: tuple[Stacks, Stacks]
    rounds: int = 0  # that are complete
    phase: int = 0
    step: int = 0  # the moves of this phase so far
    typed: int = 0  # the bits of this phase so far
    silent: bool = False  # for ever, after a move that is off the script

    @classmethod
    def start(cls, variables: int, clauses: int, assignment: Sequence[bool]) -> "Oracle":
        """The oracle before the first move."""
        frame = Frame(whole_number(variables, "variables", 1), whole_number(clauses, "clauses", 1))
        if len(assignment) != variables:
            raise InputError(f"the assignment has {len(assignment):,} values, not {variables:,}")
        return cls(frame, (sum(1 << row for row, value in enumerate(assignment) if value), 0), frame.stacks(0))

    @property
    def assignment(self) -> tuple[bool, ...]:
        """The value of each variable."""
        return tuple(bool(self.positions[_ROWS] >> row & 1) for row in range(self.frame.variables))

    @property
    def between_rounds(self) -> bool:
        """Whether the last move ended a round."""
        return not (self.phase or self.step or self.silent)

    def expects(self) -> str:
        """The moves that are on the script now."""
        if self.silent:
            return ""
        if (step := self._set_step) >= 0:
            return (SET_COLUMNS if self.phase else SET_ROWS)[step]
        return BIT_MOVES[self.typed & 1][1] if self.step % 2 else "RD"

    @property
    def _set_step(self) -> int:
        return self.step - 2 * self.frame.bits(self.phase)

    def hear(self, move: str) -> tuple["Oracle", tuple[Spawn, ...]]:
        """The state after a slide, L, R, U or D, and the spawns that answer it."""
        if move not in tuple(self.expects()):
            return self._replace(silent=True), ()
        return self._idle(move) if self._set_step < 0 else self._set()

    def _idle(self, move: str) -> tuple["Oracle", tuple[Spawn, ...]]:
        axis = _ROWS if move == "R" else _COLUMNS
        near, far = self.stacks[axis]
        typed = self.typed if self.step % 2 else 2 * self.typed + axis
        following = self._replace(stacks=self._stacks_with(axis, near + 1, far), step=self.step + 1, typed=typed)
        return following, tuple(self._spawns(axis, 0, 0, 0, near + 1))

    def _set(self) -> tuple["Oracle", tuple[Spawn, ...]]:
        axis, step = _COLUMNS if self.phase else _ROWS, self._set_step
        (near, far), old, new = self.stacks[axis], self.positions[axis], self._new_positions()
        # For each step: which positions count, the position that gets a tile, the cell of the line, and the rank.
        wanted = {
            1: [(old, 0, -1, far - 1), (old, 1, -2, far)],
            3: [(new, 0, -2, far)],
            4: [(new, 0, 0, near + 1), (new, 1, 0, near), (new, 1, 1, near)],
        }
        spawns = tuple(spawn for tiles in wanted.get(step, ()) for spawn in self._spawns(axis, *tiles))
        if step < SET_MOVES - 1:
            return self._replace(step=self.step + 1), spawns
        rounds, phase = divmod(self.phase + 1, self.frame.phases)
        positions = (self.positions[_ROWS], new) if axis else (new, self.positions[_COLUMNS])
        stacks = self._stacks_with(axis, near + 1, far + 1)
        return Oracle(self.frame, positions, stacks, self.rounds + rounds, phase), spawns

    def _new_positions(self) -> int:
        if self.phase == 0:
            return self.positions[_ROWS] ^ (self.typed < self.frame.variables) << self.typed
        if self.phase <= self.frame.clauses:
            return 1 << LITERALS * (self.phase - 1) + min(self.typed, LITERALS - 1)
        return 0

    def _stacks_with(self, axis: int, near: int, far: int) -> tuple[Stacks, Stacks]:
        return (self.stacks[_ROWS], Stacks(near, far)) if axis else (Stacks(near, far), self.stacks[_COLUMNS])

    def _spawns(self, axis: int, positions: int, position: int, cell: int, rank: int) -> Iterator[Spawn]:
        """A tile for one cell, counted from the far end if negative, of each line that is in this position."""
        place = cell % self.frame.shape[1 - axis]
        across = range(place, place + 1)
        for lines in _lines_in(self.frame.columns if axis else self.frame.rows, positions, position):
            yield Spawn(across, lines, rank) if axis else Spawn(lines, across, rank)


@lru_cache(maxsize=4096)
def _lines_in(lines: range, positions: int, position: int) -> list[range]:
    """The lines in one position, as runs of neighbours."""
    runs = (list(run) for bit, run in groupby(range(len(lines)), lambda n: positions >> n & 1) if bit == position)
    return [lines[run[0] : run[-1] + 1] for run in runs]


def phase_moves(frame: Frame, phase: int, number: int) -> str:
    """The moves that type a number, and then make the Set of the phase."""
    typing = "".join(BIT_MOVES[int(bit)] for bit in f"{number:0{frame.bits(phase)}b}")
    return typing + (SET_COLUMNS if phase else SET_ROWS)
