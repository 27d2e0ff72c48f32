"""The old format of 2048verse and 2048league: `replay_`, and then one character for each tile and its slide."""

import re
from collections.abc import Iterator
from functools import partial

from toolkit.errors import InputError
from toolkit.formats.replays.document import LINE_START, Document, Game, Place, utf8_or
from toolkit.formats.replays.steps import Steps
from toolkit.formats.text import quoted
from toolkit.games import Record, get_rules

NAME = "2048verse-old"
_ALPHABET = bytes([*range(32, 127), *range(128, 161)]).decode("cp850")
_CODES = {character: code for code, character in enumerate(_ALPHABET)}
# A bare `replay` is also a word, so two opening tiles must follow it.
_HEADER = re.compile(r"replay(?:[_:]([1-4])x([2-4])|_|:|(?=[ -?]{2}))")
_HEADER_BYTES = re.compile((LINE_START + _HEADER.pattern).encode(), re.MULTILINE)
_CODE_PAGE = re.compile(rb"\s*replay[\t\n\r -\xa0]*")


def recognises(text: str) -> bool:
    return bool(re.search(LINE_START + _HEADER.pattern, text, re.MULTILINE))


def decoded(data: bytes) -> str | None:
    """The alphabet is that of code page 850, and a file may hold just those bytes. Windows-1252 shares only 0x83."""
    if _CODE_PAGE.fullmatch(data) and not data.replace(b"\x83", b"").isascii():
        return data.decode("cp850")
    return utf8_or(data, "cp1252") if _HEADER_BYTES.search(data) else None


def games(document: Document) -> Iterator[Game]:
    if recognises(document.text):
        return (partial(_game, *line) for line in document.game_lines(_HEADER, "a game such as replay_..."))
    # Some programs leave the prefix out, and then even a space at the front is a tile.
    lines = enumerate(document.text.split("\n"), 1)
    return (partial(_game, Place(number, 1), line) for number, line in lines if line.strip())


def _game(where: Place, line: str) -> Record:
    header, steps, rules = _HEADER.match(line), Steps(NAME, where), get_rules()
    shape = (int(header[1]), int(header[2])) if header and header[1] else (4, 4)
    first, end = header.end() if header else 0, len(line.rstrip(" \t"))
    # A space is also a move, which cannot come twice in a row. At the end it is one only if it is legal there.
    for index in range(first, end + line.startswith(" ", end)):
        column = where.column + index
        if (code := _CODES.get(line[index])) is None:
            raise InputError(f"{Place(where.line, column)}: {quoted(line[index])} is no character of {NAME}")
        if len(steps.start) == 2:
            if index == end:
                is_move = _leaves_corner_empty(steps.record(rules, shape))
                meaning = "is read as the move U with a 2 at (0, 0)" if is_move else "is no legal move, and is left out"
                steps.notes.append(f"the space at the end of line {where.line} {meaning}")
                if not is_move:
                    break
            steps.slide("URDL"[code >> 5], where.line, column)
        steps.tile(code & 3, code >> 2 & 3, 2 << (code >> 4 & 1), where.line, column)
    return steps.record(rules, shape)


def _leaves_corner_empty(record: Record) -> bool:
    """Whether a slide up after the last move is legal, and leaves room at (0, 0)."""
    rules, (rows, cols) = record.rules, record.shape
    board = rules.empty_board(rows, cols)
    for direction, tiles in [(None, record.start), *record.moves]:
        after = rules.slide(board, direction) if direction else None
        placed = {(row, col): rules.tiles.rank(value) for row, col, value in tiles if row < rows and col < cols}
        board = (after.board if after else board).with_ranks(placed)
    return (last := rules.slide(board, "U")) is not None and not last.board.ranks[0][0]
