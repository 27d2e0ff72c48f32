"""The ways to write a board: delimited cells, brackets, a drawn box, LaTeX and JSON.

`boards` chooses among them, by tests such as `is_boxed`. A function such as `boxed_grid` then finds the cells.
"""

import csv
import json
import re
import warnings
from math import gcd
from typing import Any

from toolkit._arguments import worded
from toolkit.errors import InputError
from toolkit.formats.advice import ReadableOtherwise, rules_arguments
from toolkit.formats.grids import BARS, Grid, Lines, Row, is_cell, marks_empty
from toolkit.games import Rules, get_rules
from toolkit.games.catalogue import game_names

_SEPARATING_COMMA = re.compile(r"(?<!\d),|,(?!\d{3}(?!\d))")  # any that cannot be the one in 2,048

_NUMPY_SCALAR = re.compile(r"\b(?:np|numpy)\.\w{1,12}\(([\d.]+)\)")
_PYTHON_NOISE = re.compile(
    r"^\s*Out ?\[\d+\]:"  # Jupyter's prompt
    r"|\b(?:\w{1,8}\.)?(?:[aA]rray|tensor|matrix)(?=\()"
    r"|(?<![\w.])[A-Za-z_][\w.:]{0,40}(?=\( {0,9}(?:(?:\w{1,20}=)?[\[({]|$)|\[\[|\[\d+[ ,])"  # `jnp.int32([`
    r"|\bvec!|(?<=\()\w{1,20}=(?=\[)"
    r"|(?<=\])(?:, {0,9}[A-Za-z_][\w.]{0,40}(?:=(?:\([\d, ]{0,40}\)|[\w.'\":]{1,40}))?){1,9}(?=\))"
    r"|\b(?:dtype|device)=[\w.':]+"
)
_LABEL = re.compile(r"[\w .:]{1,60}(?:\[\d*\] ?){0,2}[=:](?= *[\[({])")  # `board = `
_NESTED = re.compile(r"\[\s*\[|\{\s*\{|\(\s*\(")
_TOKEN = re.compile(r"[\"']?F\(\d+\)[\"']?|[\[\](){};]|[^\s,\[\](){};]+")
_DRAWING = re.compile("[-=_+:|~ \t\u2500-\u257f]*")
_BRACKETED_CELLS = re.compile(r"(?:\[ *[^\s,;\[\]]{0,40} *\] *){2,}")
_STROKE = re.compile("--|==|~~|__|[-=]\\+|\\+[-=]|[\u2500\u2501\u2550]")
_EMPTY_STROKE = re.compile("-+|_")
_BAR = re.compile(f"[{BARS}]")
_LATEX_BEGIN = re.compile(r"\\begin\{(?:(?:array|tabular)\}\s*\{[^{}]*\}|\w?matrix\})")
_LATEX_NOISE = re.compile(
    r"\\(?:color|textcolor|phantom)\{[^{}]*\}|\\(?!times|cdot)[a-zA-Z]+|^\[[\w.]{1,9}\]|\\[ ,;!]|[${}~\s]"
)

_SAVED_GAME_KEY = re.compile(r'"(?:grid|board|gameState)\\*"\s*:(?! ?"[^{])')


def delimited_grid(lines: Lines) -> Grid:
    lines = [(number, line) for number, line in lines if line.strip(" ")]
    row_end = r"/(?<!\b[Nn]/)(?<!#[^\W\d]/)(?!0!)"  # N/A and #DIV/0! are faulty cells, to be reported whole
    if _semicolons_end_rows([line for _, line in lines]):
        row_end += "|;"
    flat = len(lines) == 1 and not re.search(row_end, lines[0][1])
    lines = [(number, row) for number, line in lines for row in re.split(row_end, line) if row.strip(" ")]
    delimiter = _delimiter([line for _, line in lines])
    if delimiter is None:
        _check_no_blank_cells(lines)
    rows = [Row(number, cells) for number, line in lines if (cells := _cells(number, line, delimiter))]
    return Grid(rows, flat, padded=True, delimiter=delimiter or " ")


def _semicolons_end_rows(lines: list[str]) -> bool:
    """True of `2 0; 0 2` and of lines that just end in one; false of a spreadsheet's `2;0`."""
    parts = [part.strip() for line in lines for part in line.split(";")]
    if len(lines) == 1:
        return any(_SEPARATING_COMMA.search(part) or (" " in part and not is_cell(part)) for part in parts)
    return not any(";" in line.rstrip("; ") for line in lines) and not all(map(is_cell, parts))


def _delimiter(lines: list[str]) -> str | None:
    """None stands for any run of white space."""
    if any(";" in line for line in lines):
        return ";"
    if any("\t" in line for line in lines):
        same_width = len({line.count("\t") for line in lines}) == 1
        if same_width and all(is_cell(cell.strip(' "')) for line in lines for cell in line.split("\t")):
            return "\t"
    if any(_SEPARATING_COMMA.search(line) for line in lines):
        return ","
    return "," if all("," in line and len(line.split()) == 1 for line in lines) else None


def _check_no_blank_cells(lines: Lines) -> None:
    """In aligned columns a blank may be an empty cell, which splitting at white space would lose."""
    if not any("  " in line for _, line in lines) or any(
        marks_empty(cell) for _, line in lines for cell in line.split()
    ):
        return
    rows = [[cell.span() for cell in re.finditer(r"\S+", line)] for _, line in lines]
    edges = [sorted({span[side] for row in rows for span in row}) for side in (0, 1)]  # left, then right
    more_columns_than_cells = min(map(len, edges)) > max(map(len, rows))
    if more_columns_than_cells and any(gcd(*(edge - side[0] for edge in side)) > 2 for side in edges):
        raise InputError(f"line {lines[0][0]}: blanks seem to stand for empty cells; write those as . or 0")


def _cells(number: int, line: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        if not any(mark in line for mark in "\"'`_"):
            return line.split()
        return [cell.strip("\"'`_") or cell.strip("\"'`") for cell in line.split()]
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"line {number}: {error}") from None
    return [cell.strip(" \t'") for cell in cells]


def without_calls(lines: Lines) -> Lines:
    """Leave only the brackets and numbers of a printed array, and any name before it."""
    return [
        (number, _PYTHON_NOISE.sub("", _NUMPY_SCALAR.sub(r"\1", line)) if _has_python(line) else line)
        for number, line in lines
    ]


def _has_python(line: str) -> bool:
    return "(" in line or ")" in line or "=" in line or "!" in line or "[" in line


def without_labels(lines: Lines) -> Lines:
    """Remove `board = ` before a list. A flat list beside the board, such as the legal moves, keeps its name."""
    labels = {index: label for index, (_, line) in enumerate(lines) if (label := _LABEL.match(line))}
    if not labels:
        return lines
    bare = list(lines)
    begun = any(_NESTED.search(line) for _, line in lines)
    for index, (number, line) in enumerate(lines):
        if index not in labels:
            begun = begun or bool(re.match(r"\s*[\[({] *(?:[\d.]|$)", line))
            continue
        rest = line[labels[index].end() :]
        is_flat = sum(map(rest.count, "[({")) == sum(map(rest.count, "])}")) and not _NESTED.search(rest)
        bare[index] = number, line if begun and is_flat else rest
    names = {re.sub(r"[\d\s]", "", label[0]) for index, label in labels.items() if bare[index] != lines[index]}
    if len(names) > 1:
        warnings.warn("lists with different names are read as rows of one board", stacklevel=2)
    return bare


def brackets_as_bars(lines: Lines) -> Lines:
    """`[2][ ][4]` is a box with a pair of brackets around each cell."""
    if not all(len(line) < 1000 and _BRACKETED_CELLS.fullmatch(line.strip()) for _, line in lines):
        return lines
    return [(number, re.sub(r"\] *\[|[\[\]]", "|", line)) for number, line in lines]


def bracketed_grid(lines: Lines, planes: int) -> Grid:
    """Python, numpy, JSON, C and MATLAB: a bracket or a semicolon ends a row. A box may have a list for each plane."""
    rows: list[Row] = []
    cells: list[str] = []
    depth, first_line, closed = 0, 0, 0
    for number, line in lines:
        if "..." in line:
            raise InputError(f"line {number}: the print left cells out (...); print board.tolist() instead")
        if re.search(r"[\[,] *,", line):
            raise InputError(f"line {number}: a cell is missing before a comma; write an empty cell as 0")
        for token in _TOKEN.findall(line):
            if token not in ("[", "(", "{", ";", "}", ")", "]"):
                if closed >= planes:
                    raise InputError(
                        f"line {number}: more follows the end of the board; give one board, or "
                        + worded(python="rules with its depth", command="its --depth")
                    )
                first_line = first_line if cells else number
                cells.append(token.strip("'\""))
                continue
            depth += (token in "[({") - (token in "})]")
            if depth < 0:
                raise InputError(f"line {number}: this {token} closes nothing")
            closed += token in "})]" and bool(rows) and not cells  # an outer bracket closed
            if cells:
                rows.append(Row(first_line, cells))
                cells = []
    if depth or cells:
        raise InputError(f"line {lines[-1][0]}: the brackets do not close around all cells; is the board cut short?")
    if 1 < closed <= planes:  # each plane closes a bracket, and then the box does
        raise InputError(f"line {lines[-1][0]}: expected {planes} planes in one pair of brackets")
    nested = _NESTED.search("".join(line for _, line in lines))
    return Grid(rows, flat=len(rows) == 1 and not nested)


def is_boxed(lines: Lines) -> bool:
    return any(_BAR.search(line) for _, line in lines)


def boxed_grid(lines: Lines) -> Grid:
    """Terminal dumps and Markdown tables."""
    lines = [(number, line.strip()) for number, line in lines if line.strip()]
    with_tiles = [line for _, line in lines if not _DRAWING.fullmatch(line)]
    marks_in_use = set(_EMPTY_STROKE.findall("|".join(with_tiles)))
    framed = 2 * sum(line[0] in BARS and line[-1] in BARS for line in with_tiles) >= len(with_tiles)
    bands: list[list[Row]] = [[]]  # the lines between two rules
    for index, (number, line) in enumerate(lines):
        if _is_rule(line, marks_in_use, may_be_markdown=index == 1):
            bands.append([])
        elif len(bands) > 2 and not bands[-1] and not bands[-2] and any(bands):
            raise InputError(f"line {number}: a second board seems to start here; give one board")
        else:
            bands[-1].append(Row(number, _boxed_cells(line, framed)))
    is_markdown = len(bands) == 2 and len(bands[0]) == 1  # its header may be blank only because one is required
    bands = [band for band in bands if band]
    filled = [[row for row in band if any(row.cells)] for band in bands]
    if len(bands) > 1 and len(set(map(len, bands))) == 1 and max(map(len, filled)) == 1:  # cells several lines tall
        return Grid([(rows or band)[0] for rows, band in zip(filled, bands, strict=True)], delimiter="|")
    rows = [row for band in bands for row in band]
    return Grid(rows, flat=len(lines) == len(bands) == 1, padded=is_markdown or not framed, delimiter="|")


def _is_rule(line: str, marks_in_use: set[str], may_be_markdown: bool) -> bool:
    """A drawn line, as opposed to a row of empty cells. The rows with tiles show how those are marked."""
    if not _DRAWING.fullmatch(line):
        return False
    marks = set(line) - set(f"{BARS} \t")
    if not _BAR.search(line) or marks - {"_", "-"}:
        return True
    return marks_in_use.isdisjoint(_EMPTY_STROKE.findall(line)) and bool(
        _STROKE.search(line) or (may_be_markdown and "|-|" in line)
    )


def _boxed_cells(line: str, framed: bool) -> list[str]:
    cells = _BAR.split(line)
    if framed:
        cells = cells[not cells[0] : len(cells) - (not cells[-1])]
    if len(cells) == 1 and len(cells[0].split()) > 1:  # a frame, with no bars between the cells
        cells = cells[0].split()
    return [cell.strip(" \t_<>*") or cell.strip(" \t_") for cell in cells]


def is_latex(text: str) -> bool:
    return bool(_LATEX_BEGIN.search(text)) or ("&" in text and "\\\\" in text)


def latex_grid(lines: Lines) -> Grid:
    text = "\n".join(line.partition("%")[0] for _, line in lines)
    start, *others = [begin.end() for begin in _LATEX_BEGIN.finditer(text)] or [0]
    if others:
        line = text.count("\n", 0, others[0]) + 1
        raise InputError(f"line {line}: a second array starts here; give one board")
    line, rows = text.count("\n", 0, start) + 1, []
    for row in text[start:].partition("\\end{")[0].split("\\\\"):
        bare = re.sub(r"(?<=\d)\\(?:times|cdot)", "*", _LATEX_NOISE.sub("", row)).replace("\\cdot", ".")
        if bare:
            rows.append(Row(line + row.rstrip().count("\n"), bare.split("&")))
        line += row.count("\n")
    return Grid(rows)


def is_saved_game(text: str) -> bool:
    return bool(_SAVED_GAME_KEY.search(text))


def saved_grid(text: str, rules: Rules) -> Grid:
    start = text.find("{")
    line = text.count("\n", 0, max(start, 0)) + 1
    quoted_once_more = start > 0 and text.startswith('"{\\"', start - 1)  # as a browser's console shows it
    try:
        saved, end = json.JSONDecoder().raw_decode(text, max(start - quoted_once_more, 0))
        if second := _SAVED_GAME_KEY.search(text, end):
            line = text.count("\n", 0, second.start()) + 1
            raise InputError(f"line {line}: a second board stands here; give one")
        while isinstance(saved, str) or "gameState" in saved:
            saved = json.loads(saved) if isinstance(saved, str) else saved["gameState"]
        _check_game(saved, rules)
        rows = saved["board"] if "board" in saved else saved["grid"]
        if isinstance(rows, dict):
            rows = _web_rows(rows["cells"])
        flat = not any(isinstance(row, list) for row in rows)
        if not isinstance(rows, list):
            raise TypeError
        return Grid([Row(line, [str(cell) for cell in row]) for row in ([rows] if flat else rows)], flat)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}, column {error.colno}: this is not valid JSON: {error.msg}") from None
    except InputError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError, RecursionError):
        raise InputError(
            "expected the web game's grid.cells, a list of columns whose cells are null or have a value, "
            "or `board`, a list of rows. The web game erases its saved state at game over"
        ) from None


def _check_game(saved: dict[str, Any], rules: Rules) -> None:
    """JSON holds a wall as 0 and a box as rows, so only the game and its parameters tell of them."""
    game, parameters = saved.get("game"), saved.get("parameters")
    if not isinstance(game, str) or not (game in game_names() or isinstance(parameters, dict)):
        return
    if game != rules.name and ((other := get_rules(game)).tiles, other.topology) != (rules.tiles, rules.topology):
        raise ReadableOtherwise(f"this is a board of {game}", [game])
    shaping = parameters if isinstance(parameters, dict) else {}
    numbers = list(map(int, shaping.get("walls", "").split()))
    walls, depth = set(zip(numbers[::2], numbers[1::2], strict=True)), int(shaping.get("depth", rules.depth))
    if not walls <= set(rules.walls) or depth != rules.depth:
        raise InputError(f"this board has other walls or planes than {rules}; give {rules_arguments(walls, depth)}")


def _web_rows(columns: list[list[Any]]) -> list[list[Any]]:
    """The web game indexes its cells [x][y], column first."""
    for x, column in enumerate(columns):
        for y, cell in enumerate(column):
            if cell and "position" in cell and [int(cell["position"][axis]) for axis in "xy"] != [x, y]:
                raise InputError(f"grid.cells[{x}][{y}] gives another position as its own")
    return [[None if cell is None else cell["value"] for cell in row] for row in zip(*columns, strict=True)]
