"""A board's cells as they stand in a user's text, and making one rectangle of them."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import groupby
from math import isqrt
from typing import NamedTuple

from toolkit._results import plural
from toolkit.errors import InputError, TooLarge
from toolkit.formats.advice import rules_arguments, shape_argument
from toolkit.formats.numbers import is_number
from toolkit.formats.pastes import note_left_out
from toolkit.games.board import MAX_CELLS, WALL_MARK, checked_shape

Lines = list[tuple[int, str]]  # each with its number in the file

EMPTY_MARKS = frozenset([".", "..", "....", "\u00b7", "\u00b7\u00b7", "\u25a1", "none", "null", "nan"])
WALL_MARKS = frozenset([WALL_MARK, WALL_MARK.lower()])
WILDCARD = "?"  # in a pattern: any cell
BARS = "|\u2502\u2503\u2551"

Shape = tuple[int, int]


class Row(NamedTuple):
    line: int
    cells: list[str]


class Grid(NamedTuple):
    rows: list[Row]
    flat: bool = False  # one run of cells that does not say where its rows end
    padded: bool = False  # as from a spreadsheet: headers, and blank rows and columns, may be no part of the board
    delimiter: str = ""  # in a table: a space for any white space, | for a drawn box. Lists and the like have none


def is_empty(cell: str) -> bool:
    return not cell.strip("-") or not cell.strip("_") or cell.lower() in EMPTY_MARKS


def marks_empty(cell: str) -> bool:
    """Whether the cell says in so many words that it is empty, as a blank does not."""
    return bool(cell) and (is_empty(cell) or not cell.strip("0.,"))


def is_cell(text: str) -> bool:
    return is_empty(text) or is_number(text) or text == WILDCARD or text in WALL_MARKS


def check_cells(least: int) -> None:
    if least > MAX_CELLS:
        raise TooLarge(f"this board is too large: the limit here is {MAX_CELLS:,} cells")


def check_planes(lines: Lines, depth: int) -> None:
    """Blank lines, or `//`, may part single rows, as in a double-spaced paste. Whole blocks of rows are planes."""
    rows = [(lines[0][0], row) for row in lines[0][1].split("/")] if len(lines) == 1 else lines
    runs = groupby(rows, lambda row: bool(row[1].strip(" ")))
    blocks = [[number for number, _ in run] for filled, run in runs if filled]
    heights = set(map(len, blocks))
    if len(blocks) < 2 or heights == {1}:
        return
    as_box = f"; for a box of {len(blocks)} planes, give {rules_arguments(depth=len(blocks))}" * (len(heights) == 1)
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


def rectangle(grid: Grid, shape: Shape | None, is_tile: Callable[[int], bool]) -> list[Row]:
    rows = grid.rows
    if rows and grid.delimiter == " ":
        rows = _without_dashes(_without_rules(rows, shape), shape)
    if grid.padded:
        rows = _without_headers(rows, shape)
    if not any(any(row.cells) if grid.padded else row.cells for row in rows):
        raise InputError("found no board: there are no tiles and no marks for empty cells")
    if grid.padded:
        rows = _unpadded(rows, shape)
    if grid.flat:
        rows = _folded(rows[0], shape)
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for index, row in enumerate(rows):
        if len(row.cells) != width:
            raise InputError(
                f"line {row.line}: row {index} has {plural(len(row.cells), 'cell')}, but others have {width}; "
                "write an empty cell as . or 0, and put # before a remark"
            )
    if grid.delimiter and width and rows[0].line != rows[-1].line and shape != (len(rows), width):
        rows = _without_numbering(rows, shape, grid.delimiter, is_tile)
        width = len(rows[0].cells)
    if shape and shape != (len(rows), width):
        raise InputError(f"the board is {len(rows)}x{width}, but the size given is {shape[0]}x{shape[1]}")
    checked_shape(len(rows), width)
    return rows


def _without_headers(rows: list[Row], shape: Shape | None) -> list[Row]:
    """Drop the game's name above a board, and the numbers that pandas gives to rows and columns."""
    if len(rows) < 2 or (shape and shape[0] == len(rows)):
        return rows
    first, rest = [cell for cell in rows[0].cells if cell], rows[1:]
    width = len(rest[0].cells)
    if first == ["2048"] and width > 1 and len(rest) > 1:
        if len(rows[0].cells) == 1 or shape:
            return _without_headers(rest, shape) if rest[0].cells[:2] in (["", "0"], ["0", "1"]) else rest
        if len(rest) == width or all(all(row.cells) for row in rest if any(row.cells)):
            raise InputError(f"line {rows[0].line}: this 2048 may be a title or a tile; remove it, or give the size")
    if (
        len(first) + len(rest) > 3
        and 0 < len(first) == width - 1
        and counts(first)
        and counts(row.cells[0] for row in rest)
    ):
        if first[0] != "0" or min(len(first), len(rest)) == 1:
            warnings.warn(f"line {rows[0].line} and the first column are read as numbering, not as cells", stacklevel=2)
        return [Row(row.line, row.cells[1:]) for row in rest]
    return rows


def counts(cells: Iterable[str]) -> bool:
    """Whether the cells go 0, 1, 2 or 1, 2, 3."""
    cells = iter(cells)
    first = next(cells)
    return first in ("0", "1") and all(cell == str(number) for number, cell in enumerate(cells, int(first) + 1))


def _without_numbering(
    rows: list[Row], shape: Shape | None, delimiter: str, is_tile: Callable[[int], bool]
) -> list[Row]:
    """A first row or column that counts may be cells, in Threes! or as ranks, or else a table's header or index."""
    written = len(rows), len(rows[0].cells)
    readings = []
    if counts(rows[0].cells):
        readings.append(("this row", "a header that numbers the columns", written[1], rows[1:]))
    if counts(row.cells[0] for row in rows):
        rest = [Row(row.line, row.cells[1:]) for row in rows]
        readings.append(("the first column", "an index that numbers the rows", written[0], rest))
    first = int(rows[0].cells[0]) if readings else 0
    is_csv = delimiter not in " |"
    as_printed = delimiter == " " and not any("0" in row.cells for row in rows)
    for part, role, length, rest in readings:
        inner = len(rest), len(rest[0].cells)
        if shape == inner:
            return rest
        if shape or min(inner) < 2 or (length < 3 and (first or not is_csv)):
            continue
        if length > 3 and written[0] != written[1] and not all(map(is_tile, range(1, first + length))):
            warnings.warn(f"line {rows[0].line}: {part} is read as {role}, not as cells", stacklevel=2)
            return rest
        if as_printed:
            continue
        doubt = f"line {rows[0].line}: {part} may be {role}"
        sizes = f"give {shape_argument(inner)} if it is, or {shape_argument(written)} if it holds cells"
        if length > 2 and (inner[0] == inner[1] or (is_csv and written != (4, 4))):
            raise InputError(f"{doubt}; {sizes}")
        warnings.warn(f"{doubt}, and is read as cells; {sizes}", stacklevel=2)
    return rows


def _without_rules(rows: list[Row], shape: Shape | None) -> list[Row]:
    """`--  --  --` is a drawn line, as in tabulate's tables, unless the board writes its empty cells that way."""
    rules = {index for index, row in enumerate(rows) if row.cells[0][:1] == "-" and not "".join(row.cells).strip("-")}
    if not rules or len(rules) == len(rows) or (shape and shape[0] == len(rows)):
        return rows
    rest = [row for index, row in enumerate(rows) if index not in rules]
    marks = {cell for row in rest for cell in row.cells if marks_empty(cell)}
    is_long = any("--" in cell for index in rules for cell in rows[index].cells)
    if marks:
        drawn = not any(mark[0] == "-" for mark in marks) and (is_long or rules == {0, len(rows) - 1})
    else:
        drawn = is_long and len(rows) != len(rest[0].cells)
    note_left_out([(rows[index].line, " ".join(rows[index].cells)) for index in sorted(rules) if drawn], "drawn lines")
    return rest if drawn else rows


def _without_dashes(rows: list[Row], shape: Shape | None) -> list[Row]:
    """`--` before every row is a comment sign if the board writes its empty cells in another way."""
    if any(row.cells[0] != "--" for row in rows) or (shape and shape[1] == len(rows[0].cells)):
        return rows
    marks = {cell for row in rows for cell in row.cells[1:] if marks_empty(cell)}
    if not marks or "--" in marks:
        return rows
    warnings.warn("the -- before each row is read as a margin, not as a column of cells", stacklevel=2)
    return [Row(row.line, row.cells[1:]) for row in rows]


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
            f"end each row with /, or give the size ({shape_argument()})"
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
        f"write empty cells as . or 0 and remove the padding, or give the size ({shape_argument()})"
    )
