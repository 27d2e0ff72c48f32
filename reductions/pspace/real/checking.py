"""Does a record lead from a reduction's start board to its goal board?"""

from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from reductions.pspace.game import RULES
from reductions.pspace.real.construction import BUS, Layout
from reductions.pspace.real.flips import Puzzle
from toolkit._budget import Budget
from toolkit._results import Result, facts, plural
from toolkit.errors import Unsupported
from toolkit.games import Board, Record
from toolkit.replay import Fault, replay


@dataclass(frozen=True)
class Check(Result):
    """What the compiled referee accepted. Without a fault, the record wins the reduction.

    Attributes
    ----------
    moves
        How many came before the first fault.
    rounds
        The record wins the reduction for so many.
    fault
        That fault, if any.

    Examples
    --------
    >>> from reductions.pspace.real import build, solve
    >>> from toolkit.formats import Cnf
    >>> solve(build(Cnf(2, [[1, 2]]), "1 -2", "1 2")).check.valid
    True
    """

    moves: int = 0
    rounds: int | None = None
    fault: Fault | None = None

    @property
    def valid(self) -> bool:
        """Whether there is no fault."""
        return self.fault is None

    def __str__(self) -> str:
        if self.fault or self.rounds is None:
            return f"INVALID at {self.fault}"
        return (
            f"valid: {plural(self.moves, 'move')}, each with one new tile, lead from the start board to the goal board "
            f"for {plural(self.rounds, 'round')}"
        )

    def _parts(self) -> list[object]:
        verdict = f"INVALID at {self.fault}" if self.fault else "valid: from the start board to the goal board"
        return [facts({"verdict": verdict, "rounds": self.rounds, "moves": self.moves})]

    def to_json(self) -> dict[str, Any]:
        fault = {"line": self.fault.line, "move": self.fault.move, "reason": self.fault.reason} if self.fault else {}
        return {"valid": self.valid, **fault, "moves": self.moves, "rounds": self.rounds}


def check_win(puzzle: Puzzle, rounds: int | None, record: Record, budget: Budget) -> Check:
    """Without `rounds`, their number is read from the counters on the record's last board."""
    from reductions.pspace.real.referee import replay_compiled

    layout = puzzle.layout(rounds or _fewest_rounds(puzzle, record.shape))
    if record.shape != layout.shape:
        reason = "the board is {}x{}, which fits no game of this formula".format(*record.shape)
        return Check(fault=Fault(0, record.header_lines.get("size"), reason + f" in {rounds} rounds" * bool(rounds)))
    layout.check_size()
    try:
        verdict = replay_compiled(record, budget)
    except Unsupported as error:
        return Check(fault=Fault(0, record.header_lines.get("spawns", record.header_lines.get("game")), str(error)))
    if verdict.fault:
        return Check(verdict.moves, fault=verdict.fault)
    if not rounds and (counted := puzzle.layout(_rounds_counted(layout, verdict.board))).shape == layout.shape:
        layout = counted
    if cell := _difference(verdict.board, layout.board(puzzle.last, layout.rounds)):
        reason = f"the last board is not the goal board for {plural(layout.rounds, 'round')}: {cell}"
        return Check(verdict.moves, fault=Fault(verdict.moves, record.lines[-1] if record.lines else None, reason))
    if cell := _difference(replay(replace(record, moves=())).board, layout.board(puzzle.first, 0)):
        return Check(verdict.moves, fault=Fault(0, None, f"this is not the formula's start board: {cell}"))
    return Check(verdict.moves, layout.rounds)


def _fewest_rounds(puzzle: Puzzle, shape: tuple[int, int]) -> int:
    """The fewest for which the board is at least so high."""
    rounds = 1
    while (layout := puzzle.layout(rounds)).shape[0] < shape[0] and layout.fits:
        rounds = 2 * rounds + 1
    return rounds


def _rounds_counted(layout: Layout, board: Board) -> int:
    """From the high digits of the bus row's tail. Its belt begins where the ranks stop rising."""
    inwards = board.ranks[BUS][::-1]
    rising = takewhile(lambda pair: pair[0] < pair[1], zip((0, *inwards), inwards, strict=False))
    return max(layout.rounds_in(sum(RULES.tiles.value(rank) for _, rank in rising) // 2), 1)


def _difference(board: Board, wanted: Board) -> str | None:
    for row, (line, due) in enumerate(zip(board.ranks, wanted.ranks, strict=True)):
        for col, ranks in enumerate(zip(line, due, strict=True)):
            if ranks[0] != ranks[1]:
                found, expected = (RULES.tiles.label(rank) if rank else "nothing" for rank in ranks)
                return f"cell {row, col} holds {found}, not {expected}"
    return None
