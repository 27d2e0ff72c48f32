"""The colours and labels of tiles, for every kind of picture."""

from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from toolkit.games.tiles import Tiles

if TYPE_CHECKING:
    from numpy.typing import NDArray

DARK_INK, LIGHT_INK = "#3c3630", "#ffffff"
WALL, WALL_CROSS = "#56606b", "#9aa4af"  # a cool grey, which no tile has
_FIRST_FORMULA = 10**6  # from here on a formula is shorter than the digits


class Look(NamedTuple):
    """Colours go by rank, from the empty cell on. Larger tiles alternate between the last two."""

    frame: str
    faces: tuple[str, ...]  # of tiles that show their number
    shades: tuple[str, ...]  # where colour alone must tell the tiles apart
    card_edges: tuple[str, ...] = ()

    def face(self, rank: int) -> str:
        alternating = len(self.faces) - 2
        return self.faces[rank if rank < alternating else alternating + rank % 2]

    def edge(self, rank: int) -> str | None:
        return self.card_edges[min(rank, len(self.card_edges)) - 1] if rank and self.card_edges else None

    def ink(self, rank: int) -> str:
        return ink_on_code(self.face(rank))


def ink_on_code(code: str) -> str:
    return ink_on([part / 255 for part in bytes.fromhex(code[1:])])


def ink_on(colour: Sequence[float]) -> str:
    """The colour of a label on this one, whose red, green and blue go from 0 to 1."""
    return DARK_INK if 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2] > 0.5 else LIGHT_INK


def _codes(text: str) -> tuple[str, ...]:
    return tuple(f"#{code}" for code in text.split())


_TO_2048 = "cdc1b4 eee4da ede0c8 f2b179 f59563 f67c5f f65e3b edcf72 edcc61 edc850 edc53f edc22e"
_DARK = "3c3a32 5c5648"
_GREENS = "c2cbb8 f1f5e6 e3eecb cde5a8 aed98a 8ccb7e 6cbf8b 5cbcae 62b4d0 2f7aa8 2f62a3 4450a0 61479c 7f3f94 9b3a82"
_WARM = Look(
    "#bbada0", _codes(f"{_TO_2048} 8e4f9f 6f42a0 4a4aa5 2b66a3 17787a 1f7040 {_DARK}"), _codes(f"{_TO_2048} {_DARK}")
)
_GREEN = Look("#a7b39b", _codes(f"{_GREENS} b03a63 b5452f {_DARK}"), _codes(f"{_GREENS} {_DARK}"))
_CARDS = Look(
    "#cfe7e0",
    _codes("b3d1cf 66ccff ff6680 ffffff ffffff"),
    _codes(f"b3d1cf 66ccff ff6680 ffffff f3efe0 e6dfc4 d9cfa8 ccbf8c bfae70 a8975a 8f7f48 75683a {_DARK}"),
    _codes("5fa9f1 cc527a ffcc66"),
)


def look_of(tiles: Tiles) -> Look:
    """Cards if the two smallest tiles merge only with each other, green if they also merge otherwise, else warm."""
    if not tiles.merge(1, 2):
        return _WARM
    return _GREEN if tiles.merge(1, 1) or tiles.merge(2, 2) or tiles.merge(2, 3) else _CARDS


def are_cards(tiles: Tiles) -> bool:
    return look_of(tiles) is _CARDS


def shaded(grid: "NDArray[Any]", codes: tuple[str, ...]) -> "NDArray[Any]":
    """Red, green and blue from 0 to 255, for each cell."""
    import numpy as np

    palette = np.array([list(bytes.fromhex(code[1:])) for code in codes], np.uint8)
    return palette.take(colour_numbers(grid, len(codes)), axis=0)


def colour_numbers(grid: "NDArray[Any]", colours: int) -> "NDArray[Any]":
    import numpy as np

    return np.where(grid < colours - 2, grid, colours - 2 + grid % 2).astype(np.uint8)


def short_label(rank: int, tiles: Tiles) -> str:
    """The value up to six digits, and then a formula such as `2^20` or, for tiles that have none, `1.59e6`."""
    if rank < _FIRST_FORMULA.bit_length() * 2 and tiles.value(rank) < _FIRST_FORMULA:
        return str(tiles.value(rank))
    formula = tiles._formula(rank)
    return f"{Decimal(formula):.2e}".replace("+", "") if formula.isdigit() and len(formula) > 6 else formula


def label_size(label: str) -> float:
    """The font size at which bold digits fit, as a share of the distance between cells."""
    return min(0.45, 1.18 / len(label))
