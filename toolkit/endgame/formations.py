"""The players' formations on 4x4: where the large tiles must stand.

The masks and target cells are those of github.com/game-difficulty/2048EndgameTablebase (64f231b).
"""

import re
from typing import NamedTuple

from toolkit._results import alternatives
from toolkit.errors import InputError
from toolkit.games.board import Board, Cell
from toolkit.games.topology import Rectangle

Cells = frozenset[Cell]
SQUARE = Rectangle(4, 4)


class Formation(NamedTuple):
    """After every slide, large tiles must cover one of the `masks`. `targets` are where players want the new tile."""

    name: str
    large_tiles: int
    masks: tuple[Cells, ...]
    targets: Cells


def _drawn(name: str, picture: str, *other_masks: str) -> Formation:
    """`#` is a large tile, and `T` a target cell."""

    def marked(rows: str, mark: str) -> Cells:
        return frozenset((row, col) for row, col in SQUARE.cells if rows.split("/")[row][col] == mark)

    masks = tuple(marked(rows, "#") for rows in (picture, *other_masks))
    return Formation(name, len(masks[0]), masks, marked(picture, "T"))


def _free(cells: int) -> Formation:
    return Formation(f"free{cells}", len(SQUARE) - cells, (), frozenset(SQUARE.cells))


FORMATIONS = {
    formation.name: formation
    for formation in (
        _drawn("L3", "..../.T../T###/.###"),
        _drawn("442", "..../..../.T##/####"),
        _drawn("t", "..../..../#.##/#.##", "..../#.../#.##/..##", "#.../#.../..##/..##")._replace(
            targets=frozenset({(1, 2), (1, 3), (2, 1), (3, 1)})
        ),
        _drawn("LL", "..../..TT/.T##/.T##"),
        _drawn("4431", "..../..../..T#/.###"),
        _drawn("444", "..../..../.TT./####"),
        *map(_free, range(8, 13)),
    )
}


def formation_named(name: str) -> Formation:
    text = str(name).strip().lower()
    if (free := re.fullmatch(r"free(\d{1,2})", text)) and 2 <= int(free[1]) < len(SQUARE):
        return _free(int(free[1]))
    if found := [formation for known, formation in FORMATIONS.items() if known.lower() == text]:
        return found[0]
    names = [known for known, formation in FORMATIONS.items() if formation.masks]
    raise InputError(f"unknown formation {name!r}: choose {alternatives([*names, 'free2 to free15'])}")


def placed(formation: Formation, board: Board, rank: int) -> Formation | None:
    """Turned or mirrored so that the board's tiles from this rank up fill it: the largest, if there is a choice."""
    if board.shape != SQUARE.shape or board.topology:
        return None
    large = {(row, col) for row, col in SQUARE.cells if board.ranks[row][col] >= rank}
    if not formation.masks:
        return formation if len(large) >= formation.large_tiles else None
    weights = {}
    for moved, _ in SQUARE.symmetries:
        masks = tuple(frozenset(map(moved.__getitem__, mask)) for mask in formation.masks)
        image = formation._replace(masks=masks, targets=frozenset(map(moved.__getitem__, formation.targets)))
        if filled := [mask for mask in masks if mask <= large]:
            weights[image] = max(sum(1 << board.ranks[row][col] for row, col in mask) for mask in filled)
    return max(weights, key=weights.__getitem__, default=None)


def fits(name: str, board: Board, tile: int) -> bool:
    """Whether the tiles of `tile` or more stand in the formation, in any corner."""
    return placed(formation_named(name), board, board.tiles.rank(tile)) is not None


def picture(cells: Cells) -> str:
    return "/".join("".join("#" if (row, col) in cells else "." for col in range(4)) for row in range(4))
