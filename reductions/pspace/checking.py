"""Is a record a win of a game? The toolkit's referee replays it, with the oracle as its spawn model."""

from dataclasses import dataclass, replace
from itertools import count, product
from typing import Any

from reductions.pspace.game import RULES, Assignment, Game, as_placements
from reductions.pspace.oracle import Oracle
from toolkit._budget import Budget
from toolkit._progress import progress_display
from toolkit._results import Result, alternatives, facts, plural
from toolkit.errors import IllegalStep
from toolkit.games import Afterstate, Board, Move, Placement, Record
from toolkit.games.board import Cell
from toolkit.games.contract import PARTS, differences, overridden
from toolkit.replay import Fault, replay

_TILES = RULES.tiles


@dataclass(frozen=True)
class Check(Result):
    r"""What the referee accepted of a game with the oracle. Without a fault, its goal is in reach.

    Attributes
    ----------
    moves, spawns, rounds
        How many came before the first fault.
    fault
        That fault, if any.

    Examples
    --------
    >>> from reductions.pspace import solve
    >>> from toolkit.formats import parse_qdimacs
    >>> solve(parse_qdimacs("p cnf 1 1\ne 1 0\n1 0")).check.valid
    True
    """

    moves: int = 0
    spawns: int = 0
    rounds: int = 0
    fault: Fault | None = None

    @property
    def valid(self) -> bool:
        """Whether there is no fault."""
        return self.fault is None

    def __str__(self) -> str:
        if self.fault:
            return f"INVALID at {self.fault}"
        return (
            f"valid: {plural(self.moves, 'move')} in {plural(self.rounds, 'round')} lead from the start board to the "
            f"goal board, and all {self.spawns:,} spawns are the oracle's"
        )

    def _parts(self) -> list[object]:
        verdict = f"INVALID at {self.fault}" if self.fault else "valid: from the start board to the goal board"
        return [facts({"verdict": verdict, "rounds": self.rounds, "moves": self.moves, "oracle's spawns": self.spawns})]

    def to_json(self) -> dict[str, Any]:
        fault = {"line": self.fault.line, "move": self.fault.move, "reason": self.fault.reason} if self.fault else {}
        return {"valid": self.valid, **fault, "moves": self.moves, "spawns": self.spawns, "rounds": self.rounds}


class OracleSpawns:
    """A spawn model: exactly those of the oracle's spawns whose cells are empty."""

    def __init__(self, oracle: Oracle) -> None:
        self.oracle, self.spawns = oracle, 0

    def __call__(self, before: Board, after: Afterstate, move: Move) -> None:
        oracle, spawns = self.oracle.hear(move.direction)
        # The referee has seen that the record's spawns land, so if they are all that the oracle offers, they are right.
        if move.spawns != (offered := as_placements(spawns)):
            landing = {spawn for spawn in offered if not after.board.ranks[spawn.row][spawn.col]}
            if wrong := landing ^ set(move.spawns):
                row, col, _ = min(wrong)
                due, written = (_tile_at((row, col), tiles) for tiles in (landing, set(move.spawns)))
                raise IllegalStep(f"the oracle spawns {due} at {row, col}, but the record has {written}")
        self.oracle, self.spawns = oracle, self.spawns + len(move.spawns)


def _tile_at(cell: Cell, tiles: set[Placement]) -> str:
    return next((_TILES.label(_TILES.rank(tile.value)) for tile in tiles if tile[:2] == cell), "nothing")


def check_win(
    game: Game, goal: Assignment, record: Record, budget: Budget, *, plain: bool = False, progress: bool = False
) -> Check:
    """Whether the record leads from the game's start to the board of `goal`, after however many rounds it has."""
    game.check_board_size()
    if fault := _start_fault(game, record):
        return Check(fault=fault)
    if not plain:
        from reductions.arrays import ArrayRules

        record = replace(record, rules=ArrayRules.like(record.rules))
    model = OracleSpawns(game.oracle())
    played = count(1)
    with progress_display("replay", "moves", total=len(record.moves), shown=progress) as show:

        def judge(before: Board, after: Afterstate, move: Move) -> None:
            budget.check()
            if move.direction not in (expected := model.oracle.expects()):
                raise IllegalStep(
                    f"the script has {alternatives(expected)} here; after {move.direction} the oracle is silent for "
                    "ever, so the board can never be full again"
                )
            model(before, after, move)
            show(next(played))

        verdict = replay(record, spawns=judge)
    fault = verdict.fault
    if not fault and (reason := _why_not_goal(game, goal, verdict.board, model.oracle)):
        fault = Fault(verdict.moves, record.lines[-1] if record.lines else None, reason)
    return Check(verdict.moves, model.spawns, model.oracle.rounds, fault)


def _start_fault(game: Game, record: Record) -> Fault | None:
    first_line = next(iter(record.lines), None)
    # The oracle takes the dealer's place.
    parts = [PARTS[part] for part in differences(record.rules, RULES) if part != "dealer"] + overridden(record.rules)
    if parts:
        reason = f"the game is {record.rules}, not 2048: it differs in its {', '.join(parts)}"
        return Fault(0, record.header_lines.get("game"), reason)
    if record.shape != game.shape:
        reason = "the board is {}x{}, but this formula's is {}x{}".format(*record.shape, *game.shape)
        return Fault(0, record.header_lines.get("size", first_line), reason)
    if record.spawns != "free":
        reason = "the oracle places several tiles in a move, so the record needs the line `spawns free`"
        return Fault(0, record.header_lines.get("spawns", first_line), reason)
    start, (rows, cols), given = game.board(), game.shape, set()
    for index, (row, col, value) in enumerate(record.start):
        line = record.lines[index] if record.lines else None
        if not (0 <= row < rows and 0 <= col < cols) or (row, col) in given:
            return Fault(0, line, f"cell {row, col} is off the board, or is given twice")
        if value != _TILES.value(rank := start.ranks[row][col]):
            return Fault(0, line, f"on this formula's start board, cell {row, col} holds {_TILES.label(rank)}")
        given.add((row, col))
    if missing := next((cell for cell in product(range(rows), range(cols)) if cell not in given), None):
        return Fault(0, first_line, f"cell {missing} is empty, but this formula's start board is full")
    return None


def _why_not_goal(game: Game, goal: Assignment, board: Board, oracle: Oracle) -> str | None:
    if not oracle.between_rounds:
        return f"the record ends within round {oracle.rounds + 1:,}, short of the goal board"
    for row, (line, wanted) in enumerate(zip(board.ranks, game.board(goal, oracle.rounds).ranks, strict=True)):
        for col, (rank, due) in enumerate(zip(line, wanted, strict=True)):
            if rank != due:
                return (
                    f"the last board is not the goal board after {plural(oracle.rounds, 'round')}: "
                    f"cell {row, col} holds {_TILES.label(rank) if rank else 'nothing'}, not {_TILES.label(due)}"
                )
    return None
