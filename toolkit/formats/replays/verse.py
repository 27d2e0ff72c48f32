"""2048verse: `ROWSxCOLS-TAG_`, and then three characters for each tile and the slide before it."""

import re
import string
import warnings
from collections.abc import Iterator
from functools import partial

from toolkit.errors import InputError, Unsupported
from toolkit.formats.replays.document import LINE_START, Document, Game, Place, utf8_or
from toolkit.formats.replays.steps import Steps
from toolkit.formats.text import place, quoted
from toolkit.games import Placement, Record, get_rules
from toolkit.games.board import checked_shape
from toolkit.games.contract import differences, overridden
from toolkit.games.record import Statement

NAME = "2048verse"
MAX_SIDE = 8
_ALPHABET = string.digits + string.ascii_letters + bytes([*range(0xC0, 0x100), 0xA4, 0xBE]).decode("latin-1")
_DIGITS = {character: digit for digit, character in enumerate(_ALPHABET)}
_FOREIGN = re.compile(f"[^{_ALPHABET}]")
_HEADER = re.compile(r"(\d{1,3})x(\d{1,3})-[^_\n]{0,200}_")
_HEADER_BYTES = re.compile((LINE_START + _HEADER.pattern).encode(), re.MULTILINE)
_SCORE_IN_NAME = re.compile(r"_\dx\d_\d{4}-\d\d-\d\d_(\d{1,12})\.[\w.]+$")
_SLIDES = "UDLR"
# A group's bits, from the lowest: 2 for the slide, 2 for the tile, 3 for its column, 3 for its row, 11 for the time.
_TILE, _COL, _ROW, _NO_TIME = 2, 4, 7, 0x7FF << 10


def recognises(text: str) -> bool:
    return bool(re.search(LINE_START + _HEADER.pattern, text, re.MULTILINE))


def decoded(data: bytes) -> str | None:
    """The site saves Latin-1. The characters form no words, so a general detector has nothing to go by."""
    return utf8_or(data, "latin-1") if _HEADER_BYTES.search(data) else None


def games(document: Document) -> Iterator[Game]:
    lines = list(document.game_lines(_HEADER, "a game such as 4x4-1_..."))
    named = _SCORE_IN_NAME.search(document.name) if len(lines) == 1 else None
    return (partial(_game, where, line.rstrip(), int(named[1]) if named else None) for where, line in lines)


def _game(where: Place, line: str, named_score: int | None) -> Record:
    header = _HEADER.match(line)
    assert header
    with place(str(where)):
        shape = checked_shape(int(header[1]), int(header[2]))
        if max(shape) > MAX_SIDE:
            raise InputError(f"{NAME} has boards up to {MAX_SIDE}x{MAX_SIDE}, not {header[1]}x{header[2]}")
    if foreign := _FOREIGN.search(line, header.end()):
        spoilt = "; a program may have read the file in another encoding than Latin-1" * (not foreign[0].isascii())
        at = Place(where.line, where.column + foreign.start())
        raise InputError(f"{at}: {quoted(foreign[0])} is no character of {NAME}{spoilt}")
    if extra := (len(line) - header.end()) % 3:
        at = Place(where.line, where.column + len(line) - extra)
        raise InputError(f"{at}: the last move has {extra} of its 3 characters, so the game is cut short or damaged")
    steps = Steps(NAME, where)
    for first in range(header.end(), len(line), 3):
        bits, column = _DIGITS[line[first + 1]] << 7 | _DIGITS[line[first + 2]], where.column + first
        if bits >> _TILE & 2:
            raise InputError(f"{Place(where.line, column)}: {quoted(line[first : first + 3])} spawns neither 2 nor 4")
        if len(steps.start) == 2:
            steps.slide(_SLIDES[bits & 3], where.line, column)
        steps.tile(bits >> _ROW & 7, bits >> _COL & 7, 2 << (bits >> _TILE & 1), where.line, column)
    if named_score is not None:
        steps.statements.append(Statement(steps.slides, "score", named_score, "the file's name", binding=False))
    return steps.record(get_rules(), shape)


def written(record: Record) -> bytes:
    """In Latin-1 and without a line end, as the site saves it. Every move is marked as having no time."""
    if reason := _why_unwritable(record):
        raise Unsupported(f"{NAME} holds only {reason}; the toolkit's own format takes this game")
    if record.rules.dealer != get_rules().dealer:
        warnings.warn(f"{NAME} has no place for the rules {record.rules}, so it reads back as plain 2048", stacklevel=3)
    groups = [_group("U", tile) for tile in record.start] + [_group(way, spawns[0]) for way, spawns in record.moves]
    return "{}x{}-1_{}".format(*record.shape, "".join(groups)).encode("latin-1")


def _group(direction: str, tile: Placement) -> str:
    bits = _NO_TIME | tile.row << _ROW | tile.col << _COL | (tile.value == 4) << _TILE | _SLIDES.index(direction)
    return _ALPHABET[bits >> 14] + _ALPHABET[bits >> 7 & 127] + _ALPHABET[bits & 127]


def _why_unwritable(record: Record) -> str | None:
    if set(differences(record.rules, get_rules())) - {"dealer"} or overridden(record.rules):
        return f"2048 on a plain rectangle, not {record.rules}"
    if max(record.shape) > MAX_SIDE:
        return "boards up to {0}x{0}, not {1}x{2}".format(MAX_SIDE, *record.shape)
    if len(record.start) != 2:
        return f"games that open with two tiles, not with {len(record.start):,}"
    for number, (direction, tiles) in enumerate([("U", record.start), *record.moves]):
        step = f"move {number:,}" if number else "the start"
        if direction not in tuple(_SLIDES) or (number and len(tiles) != 1):
            return f"moves of one slide and one new tile, unlike {step}"
        if not all(value in (2, 4) and 0 <= min(row, col) <= max(row, col) < MAX_SIDE for row, col, value in tiles):
            return f"new tiles of 2 and 4 on the board, unlike those of {step}"
    return None
