"""A compiled referee for long games of 2048. It knows the rules, and nothing of any reduction."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from reductions.arrays import ArrayBoard
from toolkit._budget import Budget
from toolkit._progress import progress_display
from toolkit.errors import CheckFailed, TooLarge, Unsupported
from toolkit.games import Board, Move, Record, get_rules
from toolkit.games.contract import independent_odds, require_like
from toolkit.games.record import placements, stretches
from toolkit.replay import Fault, Replay, replay
from toolkit.replay.referee import line_of_move

MAX_SLID_CELLS = 200_000_000_000  # moves times the longer side
_CELLS_AT_ONCE = 20_000_000  # a fraction of a second


def check_length(moves: int, shape: tuple[int, int]) -> None:
    if moves * max(shape) > MAX_SLID_CELLS:
        raise TooLarge(
            f"the game has {moves:,} moves, and on lines of {max(shape):,} cells the compiled referee takes "
            f"{MAX_SLID_CELLS // max(shape):,}"
        )


def replay_compiled(record: Record, budget: Budget) -> Replay:
    """The verdict of `toolkit.replay`, which judges the start here too, and words a fault. Every move is played."""
    rules = record.rules
    require_like(rules, get_rules("2048"), "the compiled referee", ignoring=["dealer"])
    if not (odds := independent_odds(rules.dealer)) or record.spawns != "rules":
        raise Unsupported("the compiled referee takes only games with one new tile in each move, drawn afresh")
    check_length(len(record.moves), record.shape)
    begun = replay(replace(record, moves=()))
    if begun.fault:
        return begun
    board, ranks = ArrayBoard(np.array(begun.board.ranks), rules), {1 << rank: rank for rank, _ in odds}
    moves, spawned, refused = 0, 0, None
    with progress_display("replay", "moves", total=len(record.moves)) as show:
        for move, times in _pieces(record, _CELLS_AT_ONCE // max(record.shape)):
            budget.check()
            row, col, value = move.spawns[0] if len(move.spawns) == 1 else (0, 0, 0)
            played = board.repeat(move.direction, (row, col), ranks[value], times) if value in ranks else 0
            moves, spawned = moves + played, spawned + played * value * ranks.get(value, 0)
            show(moves)
            if played < times:
                refused = move
                break
    last = Board(tuple(map(tuple, board.ranks.tolist())), rules.tiles)
    verdict = replace(begun, board=last, moves=moves, score=_weight(last) - _weight(begun.board) - spawned)
    if refused is None:
        return verdict
    if not (fault := replay(Record(rules, record.shape, placements(last), (refused,))).fault):
        raise CheckFailed(f"the compiled referee refuses move {moves + 1:,}, which the plain rules allow")
    return replace(verdict, fault=Fault(moves + 1, line_of_move(record, moves + 1), fault.reason))


def _pieces(record: Record, most: int) -> Iterable[tuple[Move, int]]:
    return (
        (move, min(most, count - done)) for move, count in stretches(record.moves) for done in range(0, count, most)
    )


def _weight(board: Board) -> int:
    """Each tile times its exponent, added up. A merge raises that by just its points."""
    return sum(rank << rank for rank in board.tile_ranks())
