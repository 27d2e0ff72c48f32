"""What can be written and marked on a picture of a board."""

import re
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass

from toolkit._results import alternatives
from toolkit.errors import InputError
from toolkit.games.board import Cell, whole_number

COLOURS = {
    "red": "#d1242f",
    "blue": "#0b62c4",
    "green": "#177a3c",
    "orange": "#c25e00",
    "purple": "#8040b5",
    "teal": "#00787f",
    "grey": "#66625c",
    "black": "#22201d",
}
ARROWS = {"L": (-1, 0), "R": (1, 0), "U": (0, -1), "D": (0, 1)}
MAX_TEXT = 2000  # characters
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

Lines = int | range | None


def subscript(number: int) -> str:
    """A number in lowered digits, for a name in a label.

    Parameters
    ----------
    number : int
        At least 0.

    Returns
    -------
    str
        Its digits, lowered.

    Examples
    --------
    >>> from toolkit.draw import subscript
    >>> "x" + subscript(12)
    'x₁₂'
    """
    return str(whole_number(number, "a subscript", 0)).translate(_SUBSCRIPTS)


@dataclass(frozen=True)
class Label:
    """Words beside rows, beside columns or at a cell of a `Diagram`.

    Parameters
    ----------
    text : str
        Plain text, on one line.
    rows, cols : int or range, optional
        Give `rows` or `cols` for a label in the margin, where a range gets a bracket. Give both for one cell.
    side : str, optional
        `left` (the default) or `right` of rows, and `top` (the default) or `bottom` of columns. At a cell, any of
        the four for a tag that points at it, by default `top`; or `on`, for text in place of the tile's value.
    colour : str
        red, blue, green, orange, purple, teal, grey, black, or `#rrggbb`.

    Examples
    --------
    >>> from toolkit.draw import Label
    >>> Label("clause 1", rows=range(4, 6)).side
    'left'
    """

    text: str
    _: KW_ONLY
    rows: Lines = None
    cols: Lines = None
    side: str = ""
    colour: str = "black"

    def __post_init__(self) -> None:
        check_text(self.text, "a label")
        colour_code(self.colour)
        rows, cols = span(self.rows, "rows"), span(self.cols, "cols")
        if not rows and not cols:
            raise InputError(f"the label {self.text!r} needs rows, cols or both")
        if rows and cols and len(rows) * len(cols) > 1:
            raise InputError(f"the label {self.text!r} has rows and cols, so each must be one; a Mark takes a region")
        sides = ("top", "bottom") * bool(cols) + ("left", "right") * bool(rows) + ("on",) * bool(rows and cols)
        if self.side and self.side not in sides:
            raise InputError(f"the side of the label {self.text!r} must be {alternatives(sides)}, not {self.side!r}")
        object.__setattr__(self, "side", self.side or sides[0])


@dataclass(frozen=True, kw_only=True)
class Mark:
    """A frame around rows, columns, a region or single cells of a `Diagram`.

    Parameters
    ----------
    rows, cols : int or range, optional
        One alone marks whole lines, and both mark the region where they cross.
    cells : list of (row, column), optional
        In place of `rows` and `cols`: each cell gets a frame of its own.
    colour : str
        As for a `Label`.
    name : str, optional
        What the mark means. The names make up the diagram's key.
    arrow : str, optional
        L, R, U or D: arrowheads at both ends show which way the marked tiles move.
    tinted : bool
        Whether the colour also washes over the tiles.

    Examples
    --------
    >>> from toolkit.draw import Mark
    >>> Mark(rows=2, arrow="L", name="the row that moves").colour
    'red'
    """

    rows: Lines = None
    cols: Lines = None
    cells: Iterable[Cell] | None = None
    colour: str = "red"
    name: str = ""
    arrow: str = ""
    tinted: bool = False

    def __post_init__(self) -> None:
        check_text(self.name, "the name of a mark")
        colour_code(self.colour)
        if any([span(self.rows, "rows"), span(self.cols, "cols")]) == (self.cells is not None):
            raise InputError("a mark needs either rows, cols or both, or else cells")
        if self.arrow not in ("", *ARROWS):
            raise InputError(f"an arrow is {alternatives(ARROWS)}, not {self.arrow!r}")
        if self.cells is not None:
            object.__setattr__(self, "cells", _checked_cells(self.cells))

    def _regions(self, shape: tuple[int, int]) -> list[tuple[range, range]]:
        if self.cells is not None:
            return [(range(row, row + 1), range(col, col + 1)) for row, col in self.cells]
        return [(span(self.rows, "rows") or range(shape[0]), span(self.cols, "cols") or range(shape[1]))]


def _checked_cells(cells: Iterable[Cell]) -> tuple[Cell, ...]:
    try:
        pairs = [(row, col) for row, col in cells]
    except (TypeError, ValueError):
        raise InputError("cells must be a list of (row, column), such as [(0, 1)]") from None
    return tuple((whole_number(row, "a row", 0), whole_number(col, "a column", 0)) for row, col in pairs)


def span(lines: Lines, name: str) -> range:
    """Empty if none are given."""
    if lines is None:
        return range(0)
    if not isinstance(lines, range):
        return range(first := whole_number(lines, f"{name}, unless a range,", 0), first + 1)
    if not lines or lines.step != 1 or lines.start < 0:
        raise InputError(f"{name} must be adjacent lines that count from 0, such as range(2, 5), not {lines}")
    return lines


def colour_code(colour: str) -> str:
    if not isinstance(colour, str) or not re.fullmatch("#[0-9a-fA-F]{6}", code := COLOURS.get(colour, colour)):
        raise InputError(f"a colour is {alternatives([*COLOURS, '#rrggbb'])}, not {colour!r}")
    return code.lower()


def check_text(text: str, name: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"{name} must be text, not {type(text).__name__}")
    if len(text) > MAX_TEXT:
        raise InputError(f"{name} has at most {MAX_TEXT:,} characters, not {len(text):,}")
