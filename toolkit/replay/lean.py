"""A game of 2048 as a theorem in Lean, which the project in proofs/ checks. No text of the user's goes into it."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from toolkit._results import plural
from toolkit.errors import InputError, TooLarge, Unsupported
from toolkit.formats import read_record
from toolkit.formats.text import Source, check_writable, write_text
from toolkit.games import Board, Move, Placement, Record, Rules, get_rules
from toolkit.games.contract import PARTS, differences, independent_odds, overridden
from toolkit.replay.referee import announced, judged
from toolkit.replay.verdict import Replay

MAX_LEAN_CELLS, MAX_LEAN_CELL_MOVES = 100_000, 50_000_000
_SPAWNS = (2, 4)
_MOVES_IN_PART, _CELL_MOVES_IN_PART = 500, 100_000  # the kernel frees its memory after each part
_MOVES_IN_LINE = 12
IMPORTS = "import Proofs.Audit\nimport Proofs.Notation\nimport Proofs.Replay\n"
_HEAD = """
/-! A game of 2048 on {rows}x{cols}, of {moves}. Rules.lean has the rules, and the theorems are at the end.
To check them, run `lake lean FILE` in the toolkit's folder `proofs`. -/

set_option maxRecDepth 1000000
set_option maxHeartbeats 0
set_option Elab.async false -- or all parts are in memory at once

noncomputable section
namespace Recorded
open Game2048
"""
_PART = """
def part{this} : List Move := moves% "
{moves}"
theorem replayed{this} : Fast.replay {before} part{this} =
    some {after} := by decide +kernel
"""
_START = """
def game0 : Game := {start}
def moves0 : List Move := []
theorem legal0 : play move game0 moves0 = some {start} := rfl
"""
_JOINED = """\
def moves{this} := moves{last} ++ part{this}
theorem legal{this} : play move game0 moves{this} = some {after} := play_on legal{last} replayed{this}
"""
_LEGAL = """
/-- Every move is legal, and leads from the first board to this one. -/
theorem legal : play move game0 moves{last} = some
    {game} := legal{last}
#audit legal
"""
_REACHABLE = """
/-- The first board is a legal opening. -/
theorem reachable : Reachable {rows} {cols}
    {game} :=
  ⟨{first}, {second}, game0, moves{last}, by decide +kernel, legal⟩
#audit reachable
"""


class Theorem(NamedTuple):
    """The text of a file, in pieces. Each of the `parts` needs only the `head`, so they can be checked side by side."""

    head: str
    parts: list[str]
    conclusion: str

    @property
    def text(self) -> str:
        return "".join([IMPORTS, self.head, *self.parts, self.conclusion])


def save_lean(record: Record | Source, path: Source) -> None:
    """Write a legal game of plain 2048 as a theorem in Lean. docs/proofs.md says how to check it.

    Parameters
    ----------
    record : Record or path
        The game, or the file that holds it. It may start from any position.
    path : path
        The file to write.

    Raises
    ------
    InputError
        If the game is illegal, has other rules, or is too large. Nothing is written.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from toolkit.games import random_game
    >>> from toolkit.replay import save_lean
    >>> with TemporaryDirectory() as folder:
    ...     save_lean(random_game(2, 2, seed=1), path := Path(folder, "Game.lean"))
    ...     "theorem reachable : Reachable 2 2" in path.read_text(encoding="utf-8")
    True
    """
    check_writable(path)
    record = record if isinstance(record, Record) else read_record(record)
    verdict, theorem = as_lean(record)
    if theorem is None:
        raise InputError(f"only a legal game is a theorem, and this is illegal at {verdict.fault}")
    announced(verdict, record)
    write_text(path, theorem.text)


def as_lean(record: Record, new_game: bool = False) -> tuple[Replay, Theorem | None]:
    """The referee's verdict and, if the game is legal, its theorem."""
    check_statable(record)
    rows, cols = record.shape
    total, step = len(record.moves), min(_MOVES_IN_PART, max(1, _CELL_MOVES_IN_PART // (rows * cols)))
    games: list[str] = []  # at the start, and after each part

    def watch(moves: int, board: Board, score: int) -> None:
        if moves % step == 0 or moves == total:
            games.append(f"{{ board := {[*map(list, board.values)]}, score := {score}, moves := {moves} }}")

    if (verdict := judged(record, None, new_game, watch)).fault:
        return verdict, None
    last, parts, pieces = len(games) - 1, [], [_START.format(start=games[0])]
    for part in range(last):
        moves = _moves_text(record.moves[part * step : (part + 1) * step])
        parts.append(_PART.format(this=part + 1, moves=moves, before=games[part], after=games[part + 1]))
        pieces.append(_JOINED.format(this=part + 1, last=part, after=games[part + 1]))
    pieces.append(_LEGAL.format(last=last, game=games[-1]))
    if len(record.start) == 2 and all(tile.value in _SPAWNS for tile in record.start):
        first, second = map(spawn_text, record.start)
        pieces.append(_REACHABLE.format(rows=rows, cols=cols, game=games[-1], first=first, second=second, last=last))
    head = _HEAD.format(rows=rows, cols=cols, moves=plural(total, "move"))
    return verdict, Theorem(head, parts, "".join(pieces) + "\nend Recorded\n")


def spawn_text(spawn: Placement) -> str:
    return f"⟨{spawn.row:d}, {spawn.col:d}, {spawn.value:d}⟩"


def _moves_text(moves: Sequence[Move]) -> str:
    written = [f"{move.direction} {row:d} {col:d} {value:d}" for move in moves for row, col, value in move.spawns]
    lines = (written[first : first + _MOVES_IN_LINE] for first in range(0, len(written), _MOVES_IN_LINE))
    return ",\n".join("  " + ", ".join(line) for line in lines)


def unlike_lean_2048(rules: Rules) -> list[str]:
    """The parts by which a move may be legal here, but not in Lean. Neither the odds nor the opening matter."""
    parts = [PARTS[part] for part in differences(rules, get_rules("2048")) if part != "dealer"] + overridden(rules)
    odds = independent_odds(rules.dealer)
    return parts + ["spawns"] * (odds is None or any(rules.tiles.value(rank) not in _SPAWNS for rank, _ in odds))


def check_statable(record: Record) -> None:
    only = "a theorem in Lean can be written for plain 2048 only, with one 2 or 4 spawning in each move"
    if parts := unlike_lean_2048(record.rules):
        raise Unsupported(f"{only}, and these rules differ in their {', '.join(parts)}")
    if record.spawns != "rules":
        raise Unsupported(f"{only}, and this record declares `spawns {record.spawns}`")
    cells, moves = prod(record.shape), len(record.moves)
    if cells > MAX_LEAN_CELLS or cells * moves > MAX_LEAN_CELL_MOVES:
        raise TooLarge(
            f"this game has {cells:,} cells and {plural(moves, 'move')}; a theorem in Lean takes up to "
            f"{MAX_LEAN_CELLS:,} cells, and {MAX_LEAN_CELL_MOVES:,} for the cells times the moves"
        )
