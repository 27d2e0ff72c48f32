"""The formats of records: one line for each that is read, and for each that is only known by sight."""

import re
import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

from toolkit._results import alternatives
from toolkit.errors import InputError
from toolkit.formats.records import format_record
from toolkit.formats.replays import android, halfrost, nctu, openspiel, own, verse, verse_old
from toolkit.formats.replays.document import Document, Game
from toolkit.formats.text import quoted
from toolkit.games import Record


class Format(NamedTuple):
    title: str
    recognises: Callable[[str], bool]
    games: Callable[[Document], Iterator[Game]]
    decoded: Callable[[bytes], str | None] | None = None  # if it knows the encoding of these bytes
    written: Callable[[Record], bytes] | None = None
    suffix: str = ""  # of a file that is to be written in it


# The first that recognises a text gets it.
FORMATS = {
    own.NAME: Format(
        "the toolkit's own", own.recognises, own.games, written=lambda record: format_record(record).encode()
    ),
    verse.NAME: Format("2048verse replays", verse.recognises, verse.games, verse.decoded, verse.written, ".vrs"),
    verse_old.NAME: Format(
        "old 2048verse and 2048league replays", verse_old.recognises, verse_old.games, verse_old.decoded
    ),
    nctu.NAME: Format("episodes of the NCTU course", nctu.recognises, nctu.games),
    android.NAME: Format("exports of 2048 Open Fun Game for Android", android.recognises, android.games),
    halfrost.NAME: Format("halfrost's Threes! JSON", halfrost.recognises, halfrost.games),
    openspiel.NAME: Format("OpenSpiel playthroughs and histories", openspiel.recognises, openspiel.games),
}
RECORD_FORMATS = tuple(FORMATS)
WRITTEN_FORMATS = tuple(name for name, format in FORMATS.items() if format.written)
KNOWN = "The formats that are read: " + "; ".join(f"{name} ({format.title})" for name, format in FORMATS.items())

_UNREAD = {
    "a game of twothousand-forty-eight (Oispa Halla)": re.compile(
        r"\s*(::2:\d+:\d+:|(\d+x\d+S)?\d+(\.\d+){3,99}(\+\d+,\d+\.\d+)?;)"
    ),
    "a saved board of the web game, without moves, for toolkit.board": re.compile(r'\s*\{\s*"grid"\s*:'),
}
_TABLEBASE_SEAL = struct.pack("<B4I", 88, 666666666, 233333333, 314159265, 987654321)


def format_name(given: object, names: tuple[str, ...] = RECORD_FORMATS) -> str:
    if (name := str(given).lower()) not in names:
        raise InputError(f"the format must be {alternatives(names)}, not {quoted(str(given))}")
    return name


def decoded(data: bytes) -> str | bytes:
    """Text, if one of the formats knows its encoding."""
    return next(filter(None, (format.decoded(data) for format in FORMATS.values() if format.decoded)), data)


def recognised(text: str) -> str | None:
    return next((name for name, format in FORMATS.items() if format.recognises(text)), None)


def is_record(text: str) -> bool:
    """Whether it is surely one. Bare numbers could be a history of OpenSpiel, but also much else."""
    name = recognised(text)
    return openspiel.is_labelled(text) if name == openspiel.NAME else name is not None


def unread_text(text: str) -> str | None:
    return next((title for title, pattern in _UNREAD.items() if pattern.match(text)), None)


def unread_binary(data: bytes) -> str | None:
    return "a .rpl file of 2048EndgameTablebase" if data.endswith(_TABLEBASE_SEAL) else None
