"""Spawns that are known in advance."""

from collections.abc import Container, Iterable
from dataclasses import dataclass

from toolkit.errors import InputError
from toolkit.games.board import Cell, whole_number
from toolkit.games.record import Placement
from toolkit.games.rules import Afterstate, Rules
from toolkit.games.tiles import Tiles


@dataclass(frozen=True)
class Script:
    """The tiles that are to appear after each move in turn. Past its end, nothing spawns.

    A spawn is *blocked* if the rules let no tile appear on its cell: the cell is taken or, in Threes!, is not the
    far end of a lane that moved. A blocked spawn is dropped, and the script goes on.
    """

    spawns: tuple[tuple[Placement, ...], ...]

    def planned(self, move: int) -> tuple[Placement, ...]:
        """The spawns of a move, counting from 1."""
        return self.spawns[move - 1] if move <= len(self.spawns) else ()

    def landing(self, move: int, rules: Rules, after: Afterstate) -> tuple[Placement, ...]:
        """Those of them that are not blocked."""
        planned = self.planned(move)
        open_cells = set(rules.spawn_cells(after) if planned else ())
        return tuple(spawn for spawn in planned if spawn[:2] in open_cells)


def check_spawns(
    spawns: Iterable[Placement], shape: tuple[int, int], tiles: Tiles, walls: Container[Cell] = ()
) -> None:
    """Refuse one move's spawns unless they are tiles, on different cells of the board."""
    cells: set[Cell] = set()
    for row, col, value in spawns:
        if not (0 <= row < shape[0] and 0 <= col < shape[1]):
            raise InputError(f"cell {row, col} is off the {shape[0]}x{shape[1]} board; rows and columns count from 0")
        if (row, col) in walls:
            raise InputError(f"cell {row, col} is a wall, so no tile can spawn there")
        if (row, col) in cells:
            raise InputError(f"cell {row, col} gets two tiles in one move")
        cells.add((row, col))
        tiles.rank(whole_number(value, "a spawned tile", 1))
