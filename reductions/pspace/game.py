"""From a 3-CNF formula and one of its solutions to a game of 2048. docs/hardness.md has the proof."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from reductions.pspace.oracle import LITERALS, Frame, Oracle, Spawn, Stacks, phase_moves
from toolkit._results import Shown, number_text, plural
from toolkit.errors import InputError, TooLarge
from toolkit.formats.dimacs import Cnf
from toolkit.formats.numbers import MAX_EXPONENT
from toolkit.games import Board, Move, Placement, Record, get_rules
from toolkit.games.board import MAX_CELLS, Cell, whole_number
from toolkit.games.record import MAX_RUN_SPAWNS, MAX_RUN_SPAWNS_IN_MOVE, Run, Runs, placements

RULES = get_rules("2048")
MARKER = 1  # the rank of probes and blockers, which no spawn or merge makes
MAX_SEARCHED_CELLS = 100_000
_MAX_DRAWN_CELLS = 3_000_000

Assignment = Sequence[bool]


class Round(NamedTuple):
    flip: int | None
    assignment: tuple[bool, ...]  # after the flip
    probed: tuple[int, ...]  # for each clause, which of its three literals is tested


@dataclass(frozen=True, repr=False)
class Game(Shown):
    """A board on which each round flips at most one variable, and then proves that every clause still holds.

    Parameters
    ----------
    formula
        A `Cnf`.
    start
        A value for each variable, the first for variable 1. It must satisfy the formula.

    References
    ----------
    R. Mehta, 2048 is (PSPACE) Hard, but Sometimes Easy, arXiv:1408.6315. The construction here is our own.

    Examples
    --------
    >>> from reductions.pspace import Game
    >>> from toolkit.formats import Cnf
    >>> game = Game(Cnf(2, [[1, -2]]), [True, False])
    >>> game.shape, game.moves([2])
    ((8, 18), 'RDDRRLRLRRDRDDUDUDRDDUDUD')
    """

    formula: Cnf
    start: Assignment

    def __post_init__(self) -> None:
        if not self.formula.variables:
            raise InputError("a game needs a formula with a variable")
        object.__setattr__(self, "start", self._checked(self.start))
        for number, clause in enumerate(self.formula.clauses, 1):
            if len(set(clause)) > LITERALS:
                raise InputError(
                    f"clause {number} has {len(set(clause))} literals, and a game takes {LITERALS} at most"
                )
            if not any(holds(literal, self.start) for literal in clause):
                raise InputError(f"the start does not satisfy clause {number}")

    def _checked(self, assignment: Assignment) -> tuple[bool, ...]:
        values = tuple(assignment)
        if len(values) != self.formula.variables or any(value not in (False, True) for value in values):
            raise InputError(f"an assignment is True or False for each of {plural(self.formula.variables, 'variable')}")
        return tuple(map(bool, values))

    @cached_property
    def clauses(self) -> list[tuple[int, ...]]:
        """At least one clause, each filled up to three literals by repeating its last."""
        distinct = (tuple(dict.fromkeys(clause)) for clause in self.formula.clauses or [(1, -1)])
        return [clause + clause[-1:] * (LITERALS - len(clause)) for clause in distinct]

    @cached_property
    def frame(self) -> Frame:
        """The numbers of variables and clauses, which fix where everything lies."""
        return Frame(self.formula.variables, len(self.clauses))

    @property
    def shape(self) -> tuple[int, int]:
        """The board's rows and columns."""
        return self.frame.shape

    def oracle(self) -> Oracle:
        """The `Oracle` before the first move."""
        return Oracle.start(self.frame.variables, self.frame.clauses, self.start)

    def markers(self, assignment: Assignment) -> Iterator[tuple[int, Cell, Cell]]:
        """Each occurrence of a literal, with the cells of its probe and of its blocker."""
        literals = (literal for clause in self.clauses for literal in clause)
        for literal, col in zip(literals, self.frame.columns, strict=True):
            row, shift = self.frame.rows[abs(literal) - 1], assignment[abs(literal) - 1]
            yield literal, (row - 1, col), (row, col + shift + (1 if literal > 0 else -2))

    def check_board_size(self) -> None:
        """Raise `TooLarge` if the board is too large to build."""
        if self.frame.cells > MAX_CELLS:
            raise TooLarge(
                f"the board would have {self.shape[0]:,} x {self.shape[1]:,} cells, past the limit of {MAX_CELLS:,}"
            )

    def check_search_size(self) -> None:
        """Raise `TooLarge` if the board is too large to search."""
        if self.frame.cells > MAX_SEARCHED_CELLS:
            raise TooLarge(
                f"the board has {self.frame.cells:,} cells, and a search of it takes {MAX_SEARCHED_CELLS:,} at most"
            )

    def board(self, assignment: Assignment | None = None, rounds: int = 0) -> Board:
        """The board that stands for an assignment, by default the start, after so many rounds."""
        self.check_board_size()
        values = self.start if assignment is None else self._checked(assignment)
        (rows, cols), (in_rows, in_columns) = self.shape, self._stacks(rounds)
        grid = [[2 + 2 * (row % 2) + col % 2 for col in range(cols)] for row in range(rows)]
        for _, probe, blocker in self.markers([False] * len(values)):
            for row, col in probe, blocker:
                grid[row][col] = MARKER
        for row, value in zip(self.frame.rows, values, strict=True):
            grid[row] = _line(grid[row][2:-2], in_rows, value)
        for col in self.frame.columns:
            for row, rank in zip((0, 1, -2, -1), _line([], in_columns, False), strict=True):
                grid[row][col] = rank
        return Board(tuple(map(tuple, grid)), RULES.tiles)

    def _stacks(self, rounds: int) -> tuple[Stacks, Stacks]:
        stacks = self.frame.stacks(whole_number(rounds, "rounds", 0))
        if (top := stacks[1].near) > MAX_EXPONENT:
            raise TooLarge(
                f"after {number_text(rounds)} rounds the largest tile would have the exponent {number_text(top)}, "
                f"past the limit of {MAX_EXPONENT:,}"
            )
        return stacks

    def check_record_size(self, rounds: int) -> None:
        """Raise `TooLarge` if a game of so many rounds is too long to write."""
        self.check_board_size()
        _check_spawns(whole_number(rounds, "rounds", 0) * self.frame.spawns_per_round)
        if (most := max(2 * len(self.frame.rows), len(self.frame.columns) + 1)) > MAX_RUN_SPAWNS_IN_MOVE:
            raise TooLarge(f"a move could have {most:,} spawns, past the limit of {MAX_RUN_SPAWNS_IN_MOVE:,}")
        self._stacks(rounds)

    def rounds(self, flips: Iterable[int | None]) -> Iterator[Round]:
        """One round for each flip: a variable, from 1, or None. Each clause probes its first true literal."""
        values = list(self.start)
        for count, variable in enumerate(flips, 1):
            if variable is not None:
                if whole_number(variable, "a variable", 1) > len(values):
                    raise InputError(f"flip {count}: there is no variable {variable}")
                values[variable - 1] ^= True
            probed = []
            for number, clause in enumerate(self.clauses, 1):
                if not (true := [place for place, literal in enumerate(clause) if holds(literal, values)]):
                    raise InputError(f"flip {count}: it makes clause {number} false")
                probed.append(true[0])
            yield Round(variable, tuple(values), tuple(probed))

    def moves(self, flips: Iterable[int | None]) -> str:
        """The slides of those rounds."""
        slides = []
        for flip, _, probed in self.rounds(flips):
            numbers = self.frame.variables if flip is None else flip - 1, *probed, 0
            slides += [phase_moves(self.frame, phase, number) for phase, number in enumerate(numbers)]
        return "".join(slides)

    def record(self, flips: Sequence[int | None]) -> Record:
        """Those slides with the oracle's spawns. The record is a claim, which the referee judges."""
        self.check_record_size(len(flips))
        oracle, moves = self.oracle(), []
        for slide in self.moves(flips):
            oracle, spawns = oracle.hear(slide)
            moves.append(Move(slide, as_placements(spawns)))
        _check_spawns(sum(len(move.spawns) for move in moves))  # the count beforehand is a lower bound
        return Record(RULES, self.shape, placements(self.board()), tuple(moves), "free")

    def __repr__(self) -> str:
        counts = f"{plural(self.frame.variables, 'variable')} and {plural(self.frame.clauses, 'clause')}"
        return f"<Game on {self.shape[0]}x{self.shape[1]}, for {counts}>"

    def _parts(self) -> list[object]:
        return [repr(self)[1:-1], self._drawn()]

    def _drawn(self) -> Board | None:
        """The start board, if it is quick to build."""
        return self.board() if self.frame.cells <= _MAX_DRAWN_CELLS else None


def _check_spawns(spawns: int) -> None:
    if spawns > MAX_RUN_SPAWNS:
        raise TooLarge(
            f"the game would have {number_text(spawns)} spawns or more, past the limit of {MAX_RUN_SPAWNS:,}"
        )


def holds(literal: int, assignment: Assignment) -> bool:
    return assignment[abs(literal) - 1] == (literal > 0)


def _line(core: list[int], stacks: Stacks, position: bool) -> list[int]:
    near, far = stacks
    return [near, near - 1, near - 1, *core, far] if position else [near, near, *core, far, far - 1]


_value = lru_cache(maxsize=16)(RULES.tiles.value)  # neighbouring moves share their huge numbers


def as_placements(spawns: Sequence[Spawn]) -> tuple[Placement, ...]:
    return Runs.as_spawns(Run(rows, cols, _value(rank)) for rows, cols, rank in spawns) if spawns else ()
