"""A board's cells as they stand in a user's text: telling them from the prose around them, and making one rectangle.

A row with a slip of the finger in it must never pass for a title: dropping it would give a smaller board in silence.
"""

import re
import warnings
from collections import Counter
from itertools import groupby, pairwise
from math import isqrt
from typing import NamedTuple

from toolkit._results import plural
from toolkit.errors import InputError
from toolkit.formats.numbers import is_number
from toolkit.games.board import WALL_MARK, checked_shape

Lines = list[tuple[int, str]]  # each with its number in the file

EMPTY_MARKS = frozenset([".", "-", "_", "\u00b7", "none", "null", "nan"])
WALL_MARKS = frozenset([WALL_MARK, WALL_MARK.lower()])
WILDCARD = "?"  # in a pattern: any cell
BARS = "|\u2502\u2503\u2551"

# A spreadsheet's error, such as #REF!, is a faulty cell and no comment.
COMMENT = re.compile(r"#(?!N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|VALUE)!)")
SENTENCE_WORDS = 5

_DECORATION = re.compile(r"```.*|>>>.*|[-=_~*+]{3,}|20[0-3]\d[-/]\d\d[-/]\d\d[ T\d:]*|\d\d?[./]\d\d?[./]20[0-3]\d|")
_WORD_BREAK = re.compile(f"[\\s,;/\"'`()\\[\\]{{}}{BARS}]+")
_GROUP_COMMA = re.compile(r"(?<=\d),(?=\d{3}\b)")
_WORDY = re.compile(r"[^\W\d_]{3}|\w[:=]|\dx\d")
_HEX_WORD = re.compile(r"0x[0-9a-f]+u?l*|(?=[a-f]*\d)[0-9a-f]{4,}", re.IGNORECASE)
_NO_TILE = re.compile(r"[-+]?inf(?:inity)?|true|false", re.IGNORECASE)  # what a program writes into a cell
_HEX_LINE = re.compile(r"[0-9a-f][0-9a-f\s/]*", re.IGNORECASE)

Shape = tuple[int, int]


class Row(NamedTuple):
    line: int
    cells: list[str]


class Grid(NamedTuple):
    rows: list[Row]
    flat: bool = False  # one run of cells that does not say where its rows end
    padded: bool = False  # as from a spreadsheet: headers, and blank rows and columns, may be no part of the board


def is_empty(cell: str) -> bool:
    return not cell or cell.lower() in EMPTY_MARKS


def marks_empty(cell: str) -> bool:
    """Whether the cell says in so many words that it is empty, as a blank does not."""
    return bool(cell) and (is_empty(cell) or not cell.strip("0.,"))


def is_cell(text: str) -> bool:
    return is_empty(text) or is_number(text) or text == WILDCARD or text in WALL_MARKS


def without_prose(lines: Lines, letters_are_digits: bool) -> Lines:
    """Drop blank lines, titles and score lines from both ends."""

    def is_prose(line: str) -> bool:
        return not (letters_are_digits and _HEX_LINE.fullmatch(line.strip())) and _is_prose(line)

    first, end = 0, len(lines)
    while first < end and is_prose(lines[first][1]):
        first += 1
    while first < end and is_prose(lines[end - 1][1]):
        end -= 1
    if first == end:
        raise InputError('found no board: expected rows of tiles, such as "2 2 . ./. 4 . ./. . . ./. . . ."')
    return lines[first:end]


def _is_prose(line: str) -> bool:
    if _DECORATION.fullmatch(line.strip(" ")):
        return True
    if "#" in line or not any(map(str.isalpha, line)):
        return False
    words = [word for word in _WORD_BREAK.split(_GROUP_COMMA.sub("", line)) if word not in ("", "-", WILDCARD)]
    cell_like = [
        is_cell(word.strip("<>*_")) or bool(_HEX_WORD.fullmatch(word) or _NO_TILE.fullmatch(word)) for word in words
    ]
    if all(cell_like):
        return False
    # Among other words, as in `Board 4 x 4`, an x is no wall.
    cell_like = [like and word not in WALL_MARKS for word, like in zip(words, cell_like, strict=True)]
    strange = [word for word, is_cell_like in zip(words, cell_like, strict=True) if not is_cell_like]
    if len(strange) > 1 and len(set(strange)) == 1:  # a repeated word marks empty cells
        return False
    wordy = sum(bool(_WORDY.search(word)) for word in strange)
    if len(strange) == len(words):
        return len(words) > 1 or bool(wordy) or not any(map(str.isdigit, line))
    if not cell_like[0] and wordy >= SENTENCE_WORDS:
        return True
    if not wordy or any(this and following for this, following in pairwise(cell_like)):
        return False
    if cell_like[0] and words[0] != "2048":
        return 2 * len(strange) > len(words)
    return 2 * len(strange) >= len(words)


def check_planes(lines: Lines, depth: int) -> None:
    """Blank lines, or `//`, may part single rows, as in a double-spaced paste. Whole blocks of rows are planes."""
    rows = [(lines[0][0], row) for row in lines[0][1].split("/")] if len(lines) == 1 else lines
    runs = groupby(rows, lambda row: bool(row[1].strip(" ")))
    blocks = [[number for number, _ in run] for filled, run in runs if filled]
    heights = set(map(len, blocks))
    if len(blocks) < 2 or heights == {1}:
        return
    as_box = f"; for a box of {len(blocks)} planes, give --depth {len(blocks)}" * (len(heights) == 1)
    if depth == 1 and len(lines) == 1:
        warnings.warn(f"// is read as the end of a row{as_box}", stacklevel=6)
    elif depth == 1 and 1 not in heights:
        raise InputError(
            f"line {blocks[1][0]}: a second board seems to start here; give one, with no blank line in it{as_box}"
        )
    if depth > 1 and (len(blocks) != depth or len(heights) > 1):
        found = ", ".join(str(len(block)) for block in blocks[:10])
        raise InputError(
            f"line {blocks[1][0]}: expected {depth} planes of one size, but their rows are {found}{as_box}"
        )


def rectangle(grid: Grid, shape: Shape | None) -> list[Row]:
    if not any(any(row.cells) for row in grid.rows) and (grid.padded or not grid.rows):
        raise InputError("found no board: there are no tiles and no marks for empty cells")
    rows = _unpadded(_without_headers(grid.rows, shape), shape) if grid.padded else grid.rows
    if grid.flat:
        rows = _folded(rows[0], shape)
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for index, row in enumerate(rows):
        if len(row.cells) != width:
            raise InputError(
                f"line {row.line}: row {index} has {plural(len(row.cells), 'cell')}, but others have {width}; "
                "write an empty cell as . or 0, and put # before a remark"
            )
    if shape and shape != (len(rows), width):
        raise InputError(f"the board is {len(rows)}x{width}, but the size given is {shape[0]}x{shape[1]}")
    if grid.padded and not shape and len(rows) == width + 1 > 3 and rows[0].cells == list(map(str, range(width))):
        raise InputError(
            f"line {rows[0].line}: this may be a header that numbers the columns; remove it, or give the size"
        )
    checked_shape(len(rows), width)
    return rows


def _without_headers(rows: list[Row], shape: Shape | None) -> list[Row]:
    """Drop the game's name above a board, and the numbers that pandas gives to rows and columns."""
    if len(rows) < 3 or (shape and shape[0] == len(rows)):
        return rows
    first, rest = [cell for cell in rows[0].cells if cell], rows[1:]
    width = len(rest[0].cells)
    if first == ["2048"] and width > 1:
        if len(rows[0].cells) == 1 or shape:
            return rest
        if len(rest) == width or all(all(row.cells) for row in rest if any(row.cells)):
            raise InputError(f"line {rows[0].line}: this 2048 may be a title or a tile; remove it, or give the size")
    numbers_columns = width > 2 and first == list(map(str, range(width - 1)))
    if numbers_columns and all(row.cells[0] == str(index) for index, row in enumerate(rest)):
        return [Row(row.line, row.cells[1:]) for row in rest]
    return rows


def _folded(run: Row, shape: Shape | None) -> list[Row]:
    count = len(run.cells)
    side = isqrt(count)
    if shape is None and side * side == count:
        shape = side, side
        if count == 4:
            warnings.warn("four cells in a run are read as 2x2; for one row, end it with /", stacklevel=6)
    elif shape is None and all(count % rows for rows in range(2, side + 1)):
        shape = 1, count
        if count > 9:
            warnings.warn(f"{count} cells in a run make no rectangle but a single row", stacklevel=6)
    elif shape is None:
        raise InputError(
            f"line {run.line}: {count} cells in a run fit several shapes; "
            "end each row with /, or give the size (--size ROWSxCOLS)"
        )
    if shape[0] * shape[1] != count:
        raise InputError(
            f"line {run.line}: found {plural(count, 'cell')}, but {shape[0]}x{shape[1]} has {shape[0] * shape[1]}"
        )
    return [Row(run.line, run.cells[first : first + shape[1]]) for first in range(0, count, shape[1])]


def _unpadded(rows: list[Row], shape: Shape | None) -> list[Row]:
    """Wholly blank rows and edge columns are a spreadsheet's padding, or else empty cells."""
    filled = [row for row in rows if any(row.cells)]
    used = {col for row in filled for col, cell in enumerate(row.cells) if cell}
    trimmed = [Row(row.line, row.cells[min(used) : max(used) + 1]) for row in filled]
    written, inner = (len(rows), max(len(row.cells) for row in rows)), (len(filled), max(used) + 1 - min(used))
    cells = [cell for row in trimmed for cell in row.cells]
    marks_empty_cells = any(map(marks_empty, cells))
    if shape:
        return trimmed if shape == inner or (marks_empty_cells and len(rows) == 1) else rows
    if marks_empty_cells and len(used) < inner[1] and len(filled) > 1:
        raise InputError(f"line {filled[0].line}: a column is blank in every row; fill it with . or 0, or remove it")
    if written == inner or len({len(row.cells) for row in trimmed}) > 1:
        return trimmed
    blanks_are_padding = marks_empty_cells and all(cells)
    is_square = written[0] == written[1] or (written[0] == 1 and isqrt(written[1]) ** 2 == written[1])
    if blanks_are_padding and (not is_square or inner[0] == inner[1]):
        return trimmed
    if is_square and not blanks_are_padding:
        return rows
    raise InputError(
        f"line {rows[0].line}: the blank rows or columns may be empty cells or padding; "
        "write empty cells as . or 0 and remove the padding, or give the size (--size ROWSxCOLS)"
    )
