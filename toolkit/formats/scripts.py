"""Spawn scripts: for each move in turn, the tiles that are to appear."""

import csv
import re
import warnings
from collections.abc import Iterator
from itertools import chain, groupby, islice, pairwise
from typing import NamedTuple

from toolkit.errors import InputError, TooLarge
from toolkit.formats.blocks import COMMENT
from toolkit.formats.pastes import Line, fenced_lines, note_left_out
from toolkit.formats.records import read_placements, split_fields
from toolkit.formats.replays.api import parse_record
from toolkit.formats.replays.table import is_record
from toolkit.formats.text import Source, place, plain_text, quoted, read_bytes, source_name
from toolkit.games import Placement, Rules, get_rules
from toolkit.games.record import MAX_LISTED_MOVES
from toolkit.games.script import Script, check_spawns

_NO_SPAWN = frozenset(["-", ".", "none", "null", "nan", "na"])
_COLUMNS = ["row", "col", "value"]
_SYNONYMS = {"r": "row", "c": "col", "column": "col", "v": "value", "val": "value", "tile": "value"}
_MOVE_COLUMN = re.compile(
    r"(?:move|turn|step|ply|round)s?(?:[ _.-]?(?:n[or]?\.?|num(?:ber)?|id|index|\?))?|t"
)  # ? stands for #
_ERROR_MARK = re.compile(r'[ "]*(?:#[^\s,;a-z\d#][^\s,;a-z]*[\s,;]|#{2,99}[,;\t])')  # a spreadsheet's #NV or ###
_SMALL_FLOAT = re.compile(r"(?<![\w.])\d(?:\.\d{0,20})?[eE]\+0[0-6](?![\w.])")  # as numpy saves a number
_MOST_TITLES = 20
_EMPTY_LIST = re.compile(r"\[ *\]|\( *\)")
_BRACKETS = str.maketrans("()[]", "    ")


class _Entry(NamedTuple):
    """A line of a script."""

    line: int
    spawns: tuple[Placement, ...]
    others: dict[str, str]  # its cells in any further columns


def read_script(source: Source, shape: tuple[int, int], game: str | Rules = "2048") -> Script:
    """Read a script from a file, or from standard input for `-`. See `parse_script`."""
    with place(source_name(source)):
        return parse_script(read_bytes(source), shape, game)


def parse_script(text: str | bytes, shape: tuple[int, int], game: str | Rules = "2048") -> Script:
    """One line for each move: `ROW COLUMN VALUE`, several such triples, or `-` for none. A record gives its spawns.

    A header may name the columns, and one named `move` then says to which move each line belongs, counting from 1.
    In a box, `shape` is that of one plane, and the rows run on from plane to plane.

    >>> parse_script("0 1 4\\n-", (2, 2)).spawns
    ((Placement(row=0, col=1, value=4),), ())
    >>> parse_script("move,row,col,value\\n2,0,1,4", (2, 2)).spawns
    ((), (Placement(row=0, col=1, value=4),))
    """
    plain, rules = plain_text(text), get_rules(game)
    topology = rules.on(*shape)
    if is_record(plain):
        record = parse_record(text)
        moves = zip(record.lines[len(record.start) :], record.moves, strict=True)
        numbered = [(index, number, move.spawns) for index, (number, move) in enumerate(moves)]
    else:
        numbered = _numbered(*_entries(plain))
    if not numbered:
        raise InputError("found no spawns: a script has a line `ROW COLUMN VALUE` for each move")
    script: list[tuple[Placement, ...]] = [()] * (numbered[-1][0] + 1)
    for index, run in groupby(numbered, lambda entry: entry[0]):
        _, numbers, parts = zip(*run, strict=True)
        script[index] = parts[0] if len(parts) == 1 else tuple(spawn for part in parts for spawn in part)
        with place(f"line {numbers[0]}" + f" and others of move {index + 1}" * (len(parts) > 1)):
            check_spawns(script[index], topology.shape, rules.tiles, topology.walls)
    return Script(tuple(script))


def _entries(text: str) -> tuple[list[_Entry], dict[int, str]]:
    """The lines that give spawns or say that there are none, and by number those with only blanks or delimiters."""
    entries: list[_Entry] = []
    empty: dict[int, str] = {}
    header: list[str] = []
    in_comment: list[str] = []
    for number, written in _without_titles(fenced_lines(text, "script")):
        if not written.strip(' \t,;"'):
            empty[number] = written.strip(" ")
            continue
        with place(f"line {number}"):
            cut = _without_comment(written, header)
            line = _SMALL_FLOAT.sub(lambda found: f"{float(found[0]):.15g}", cut.translate(_BRACKETS).replace("#", "?"))
            if not line.strip(' \t,;"') and not _EMPTY_LIST.search(cut):
                in_comment = in_comment if entries else _commented_header(written) or in_comment
            elif not entries and not header and (header := _header(line)):
                empty.clear()
            else:
                if not entries and not header and len(in_comment) in (3, len(_cells(line))):
                    header = in_comment
                if header and not entries and line.count("-") == len(header) == len(split_fields(line)):
                    warnings.warn(f"line {number} is read as a move without a spawn, not as units", stacklevel=3)
                entries.append(_Entry(number, *_read_line(line, written, header)))
    return entries, empty


def _without_titles(lines: Iterator[Line]) -> Iterator[Line]:
    """Above a header, a line of words is a title."""
    head = list(islice(lines, _MOST_TITLES))
    is_header = (_has_our_columns(_names(line.partition("#")[0])) for _, line in head)
    first = next((index for index, found in enumerate(is_header) if found), 0)
    titles = [(number, line) for number, line in head[:first] if line.lstrip(' \t,;"')[:1].isalpha()]
    note_left_out(titles, "titles above the header")
    return chain((line for line in head if line not in titles), lines)


def _without_comment(line: str, header: list[str]) -> str:
    """A line that has the shape of the others is no comment, and nor is the # in a column's name, as in `Move #`."""
    cut = COMMENT.split(line, maxsplit=1)[0]
    if cut == line or (re.search(r"\w ?#[,;\t]", line) and _has_our_columns(_names(line))):
        return line
    cells = _cells(line) if _ERROR_MARK.match(line) else []
    is_faulty = len(cells) > 2 and (len(cells) == len(header) or all(cell[:1] in "#0123456789" for cell in cells))
    return line if is_faulty else cut


def _read_line(line: str, written: str, header: list[str]) -> tuple[tuple[Placement, ...], dict[str, str]]:
    others: dict[str, str] = {}
    fields = split_fields(line)
    if header in ([], _COLUMNS) or (len(fields) == 1 and fields[0] in _NO_SPAWN):
        if re.search(r"[,;] *[,;]|\t\t", line) and _has_gap(_cells(line)):
            raise InputError("a cell is blank, and each tile takes three numbers: row, column and value")
    else:
        cells = _cells(line)
        if any(cells[len(header) :]):
            raise InputError(f"this line has more cells than the header's {len(header)}")
        named = dict(zip(header, cells, strict=False))
        fields = [named[column] for column in _COLUMNS if named.get(column)]
        others = {name: cell for name, cell in named.items() if cell and name not in _COLUMNS}
    if all(field.lower() in _NO_SPAWN for field in fields):
        return (), others
    if not fields[0].lstrip("+-")[:1].isdigit():
        raise InputError(
            f"expected `ROW COLUMN VALUE`, or - for no spawn, but found {quoted(written.strip())}; "
            "put # before a title or a remark"
        )
    return read_placements(fields), others


def _has_gap(cells: list[str]) -> bool:
    runs = [[word for cell in run for word in cell.split()] for filled, run in groupby(cells, bool) if filled]
    return len(runs) > 1 and any(len(run) % 3 for run in runs)


def _numbered(entries: list[_Entry], empty: dict[int, str]) -> list[tuple[int, int, tuple[Placement, ...]]]:
    """Each entry as its move, counting from 0, its line and its spawns, in the order of the moves."""
    with_numbers = {name: None for entry in entries for name, cell in entry.others.items() if cell[0].isdigit()}
    counting = next(filter(_MOVE_COLUMN.fullmatch, with_numbers), None)
    for name in with_numbers:
        first = int(entries[0].others.get(name) == "1")
        if name != counting and any(entry.others.get(name) != str(index) for index, entry in enumerate(entries, first)):
            advice = "" if counting else "; each line is one move, unless a column named move numbers them"
            warnings.warn(f"the column {quoted(name)} is not used{advice}", stacklevel=3)
    if counting is None:
        _check_gaps(entries, empty)
    moves = range(len(entries)) if counting is None else _move_indices(entries, counting)
    return sorted((move, entry.line, entry.spawns) for move, entry in zip(moves, entries, strict=True))


def _move_indices(entries: list[_Entry], column: str) -> list[int]:
    moves = []
    for entry in entries:
        cell = entry.others.get(column, "")
        if not (whole := re.fullmatch(r"(\d{1,18})(?:[.,]0*)?", cell)):
            raise InputError(f"line {entry.line}: the column {column} needs a move's number, not {quoted(cell)}")
        if int(whole[1]) > MAX_LISTED_MOVES:
            raise TooLarge(f"line {entry.line}: a script may have {MAX_LISTED_MOVES:,} moves at most")
        moves.append(int(whole[1]))
    if 0 not in moves:
        return [move - 1 for move in moves]
    where = f"line {entries[moves.index(0)].line}"
    if sorted(moves) != list(range(len(moves))):
        raise InputError(f"{where}: move 0 may be the opening or the first move; count the moves from 1")
    warnings.warn(f"{where}: move 0 is read as the first move; if it is the opening, remove it", stacklevel=4)
    return moves


def _check_gaps(entries: list[_Entry], empty: dict[int, str]) -> None:
    """Where the lines count the moves, one more or less would shift all later spawns."""
    if entries and (row := next((line for line, text in empty.items() if text and line < entries[-1].line), None)):
        raise InputError(f"line {row}: this empty row may be a move without a spawn; write - in it, or remove it")
    gaps = [one.line + 1 for one, other in pairwise(entries) if one.line + 1 in empty and other.line - 1 in empty]
    is_double_spaced = len(gaps) + 1 == len(entries) > 2
    if gaps and not is_double_spaced:
        warnings.warn(f"line {gaps[0]} is blank, and is no move; for a move without a spawn, write -", stacklevel=4)


def _cells(line: str) -> list[str]:
    delimiter = next((mark for mark in ";\t," if mark in line), None)
    try:
        cells = next(csv.reader([line], delimiter=delimiter)) if delimiter else line.split()
    except csv.Error as error:
        raise InputError(str(error)) from None
    return [cell.strip() for cell in cells]


def _names(line: str) -> list[str]:
    names = [_SYNONYMS.get(name, name) for name in _cells(line[:1000].lower())]
    while names and not names[-1]:
        names.pop()
    return names


def _has_our_columns(names: list[str]) -> bool:
    return all(names.count(column) == 1 for column in _COLUMNS)


def _header(line: str) -> list[str]:
    """The names of a table's columns, if the line names our three, in any order and among any others."""
    if not _has_our_columns(names := _names(line)) and {"x", "y", "value"} <= set(names):
        raise InputError("programs disagree on x and y; name these columns row and col")
    return names if _has_our_columns(names) else []


def _commented_header(line: str) -> list[str]:
    """numpy's `savetxt` puts # before the header. A comment with any other words in it is none."""
    names = _names(line.lstrip(" #"))
    known = all(name in ("", *_COLUMNS) or _MOVE_COLUMN.fullmatch(name) for name in names)
    return names if known and _has_our_columns(names) else []
