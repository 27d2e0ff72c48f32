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
    header, steps = _HEADER.match(line), Steps(NAME, where)
    first = header.end() if header else 0
    for column, character in enumerate(line[first:], where.column + first):
        if (code := _CODES.get(character)) is None:
            raise InputError(f"{Place(where.line, column)}: {quoted(character)} is no character of {NAME}")
        if len(steps.start) == 2:
            steps.slide("URDL"[code >> 5], where.line, column)
        steps.tile(code & 3, code >> 2 & 3, 2 << (code >> 4 & 1), where.line, column)
    if line.endswith(" "):
        steps.notes.append(f"line {where.line} ends in a space, which in {NAME} is a move")
    return steps.record(get_rules(), (int(header[1]), int(header[2])) if header and header[1] else (4, 4))
