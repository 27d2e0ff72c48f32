"""Spawn scripts: for each move in turn, the tiles that are to appear."""

import csv
import re

from toolkit.errors import InputError
from toolkit.formats.grids import COMMENT
from toolkit.formats.records import parse_record, read_placements, split_fields
from toolkit.formats.text import Source, place, plain_text, quoted, read_bytes, source_name
from toolkit.games import Placement, Rules, get_rules
from toolkit.games.script import Script, check_spawns

_RECORD = re.compile(r"^\W*start\W+\d", re.IGNORECASE | re.MULTILINE)
_NO_SPAWN = (["-"], ["."], ["none"])
_COLUMNS = ["row", "col", "value"]
_SYNONYMS = {"r": "row", "c": "col", "column": "col", "v": "value", "tile": "value"}
_LONG_LINE = 100_000  # the csv module refuses longer fields


def read_script(source: Source, shape: tuple[int, int], game: str | Rules = "2048") -> Script:
    """Read a script from a file, or from standard input for `-`. See `parse_script`."""
    with place(source_name(source)):
        return parse_script(read_bytes(source), shape, game)


def parse_script(text: str | bytes, shape: tuple[int, int], game: str | Rules = "2048") -> Script:
    """One line for each move: `ROW COLUMN VALUE`, several such triples, or `-` for none. A record gives its spawns.

    In a box, `shape` is that of one plane, and the rows run on from plane to plane.

    >>> parse_script("0 1 4\\n-", (2, 2)).spawns
    ((Placement(row=0, col=1, value=4),), ())
    """
    text, rules = plain_text(text), get_rules(game)
    topology = rules.on(*shape)
    if _RECORD.search(text):
        record = parse_record(text)
        lines = list(zip(record.lines[len(record.start) :], (move.spawns for move in record.moves), strict=True))
    else:
        lines = _script_lines(text)
    if not lines:
        raise InputError("found no spawns: a script has a line `ROW COLUMN VALUE` for each move")
    for number, spawns in lines:
        with place(f"line {number}"):
            check_spawns(spawns, topology.shape, rules.tiles, topology.walls)
    return Script(tuple(spawns for _, spawns in lines))


def _script_lines(text: str) -> list[tuple[int, tuple[Placement, ...]]]:
    lines: list[tuple[int, tuple[Placement, ...]]] = []
    header: list[str] = []
    for number, written in enumerate(text.split("\n"), 1):
        line = re.sub(r"[()\[\]]", " ", COMMENT.split(written, maxsplit=1)[0]).replace("#", "?")
        fields = split_fields(line)
        if not fields:
            continue
        if not lines and not header and (header := _header(line)):
            continue
        with place(f"line {number}"):
            if header not in ([], _COLUMNS) and fields not in _NO_SPAWN:
                fields = _named_cells(line, header)
            if fields not in _NO_SPAWN and not (fields and fields[0].lstrip("+-")[:1].isdigit()):
                raise InputError(
                    f"expected `ROW COLUMN VALUE`, or - for no spawn, but found {quoted(written.strip())}; "
                    "put # before a title or a remark"
                )
            lines.append((number, () if fields in _NO_SPAWN else read_placements(fields)))
    return lines


def _cells(line: str) -> list[str]:
    delimiter = next((mark for mark in ";\t," if mark in line), None)
    cells = next(csv.reader([line[:_LONG_LINE]], delimiter=delimiter)) if delimiter else line.split()
    return [cell.strip() for cell in cells]


def _header(line: str) -> list[str]:
    """The names of a table's columns, if the line names our three, in any order and among any others."""
    names = [_SYNONYMS.get(name, name) for name in _cells(line.lower())]
    while names and not names[-1]:
        names.pop()
    return names if all(names.count(column) == 1 for column in _COLUMNS) else []


def _named_cells(line: str, header: list[str]) -> list[str]:
    cells = _cells(line)
    if any(cells[len(header) :]):
        raise InputError(f"this line has more cells than the header's {len(header)}")
    named = dict(zip(header, cells, strict=False))
    return [named[column] for column in _COLUMNS if named.get(column)]
