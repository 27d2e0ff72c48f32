"""Reading records in any format, and writing them."""

import os
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from pathlib import Path
from typing import Any

from toolkit._arguments import arg, worded
from toolkit._results import plural
from toolkit.errors import InputError, TooLarge
from toolkit.formats.records import begins_like_record
from toolkit.formats.replays import own, table
from toolkit.formats.replays.document import Document, Game
from toolkit.formats.text import Source, place, plain_text, quoted, read_bytes, source_name, unpacked, write_bytes
from toolkit.games import Record
from toolkit.games.board import whole_number

MAX_GAMES = 1_000_000


class Records(Sequence[Record]):
    """The games of one file, as a sequence that `read_records` makes. Each game is read when it is asked for.

    Attributes
    ----------
    format
        The name of the file's format.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from toolkit.formats import read_records
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := pathlib.Path(folder, "game.txt")).write_text("start 0 0 2 0 1 2")
    ...     records = read_records(file)
    >>> records.format, len(records), records[0].shape
    ('record', 1, (4, 4))
    """

    def __init__(self, format: str, games: Sequence[Game], name: str = "") -> None:
        self.format, self._games, self._name = format, games, name

    def __len__(self) -> int:
        return len(self._games)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Records(self.format, self._games[index], self._name)
        return self._announced(index, stacklevel=3)

    def _announced(self, index: int, stacklevel: int) -> Record:
        with _in_file(self._name):
            record = self._games[index]()
        for note in record.origin.notes if record.origin else ():
            warnings.warn(note, stacklevel=stacklevel)
        return record

    def __iter__(self) -> Iterator[Record]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"<Records: {plural(len(self), 'game')} in the format {self.format}>"

    def unannounced(self, index: int) -> Record:
        """Without the warnings and the file's name in errors, for a caller that reports on many games at once."""
        return self._games[index]()

    def numbered(self, game_number: int | None) -> Record:
        """The game with this number, counting from 1. None stands for the only one."""
        with _in_file(self._name):
            if game_number is None and len(self) > 1:
                raise InputError(
                    f"it holds {len(self):,} games; choose one with "
                    + worded(python="read_record(file, game_number=N)", command="--game-number N")
                )
            if (number := whole_number(1 if game_number is None else game_number, "the game number", 1)) > len(self):
                raise InputError(f"there is no game {number:,}: it holds {plural(len(self), 'game')}")
        return self._announced(number - 1, stacklevel=4)


def read_records(source: Source, *, format: str | None = None) -> Records:
    r"""Read all the games of a file.

    Parameters
    ----------
    source
        A file, or `-` for standard input.
    format
        One of `RECORD_FORMATS`. By default the content tells.

    Returns
    -------
    Records
        A sequence of records. A damaged game raises `InputError` only when it is asked for.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from toolkit.formats import read_records
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := pathlib.Path(folder, "histories.txt")).write_text("[28, 26, 1, 14]\n[0, 3]")
    ...     [len(record.moves) for record in read_records(file)]
    [1, 0]
    """
    with place(name := source_name(source)):
        return _parsed(read_bytes(source), format, name)


def read_record(source: Source, *, format: str | None = None, game_number: int | None = None) -> Record:
    r"""Read one game from a file.

    Parameters
    ----------
    source
        The file, or `-` for standard input.
    format, game_number
        As in `parse_record`.

    Returns
    -------
    Record
        Reading checks only the form; the referee judges the game.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from toolkit.formats import read_record
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := pathlib.Path(folder, "game.txt")).write_text("start 0 0 2 0 1 2\nL 0 3 2")
    ...     read_record(file).moves[0].direction
    'L'
    """
    return read_records(source, format=format).numbered(game_number)


def parse_record(text: str | bytes, *, format: str | None = None, game_number: int | None = None) -> Record:
    """Read one game from its text. Reading checks only the form; the referee judges the game.

    Parameters
    ----------
    text
        A record of the toolkit's own, or a replay of another program.
    format
        One of `RECORD_FORMATS`. By default the content tells.
    game_number
        Which of several games, counting from 1.

    Returns
    -------
    Record
        What the reader left out or assumed comes as a warning.

    Examples
    --------
    >>> from toolkit.formats import parse_record
    >>> parse_record("size 1 2\\nstart 0 0 2\\nstart 0 1 2\\nL 0 1 4").moves
    (Move(direction='L', spawns=(Placement(row=0, col=1, value=4),)),)
    >>> parse_record("p:e@0|0111#L[4]F2|e@1").moves
    (Move(direction='L', spawns=(Placement(row=3, col=3, value=4),)),)
    """
    return _parsed(text, format).numbered(game_number)


def write_record(record: Record, path: Source, *, format: str | None = None) -> None:
    """Write a record. A failure leaves an old file whole.

    Parameters
    ----------
    record
        The game.
    path
        The file.
    format
        `record` or `2048verse`. By default the second if the name ends in `.vrs`, and else the first.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from toolkit.formats import parse_record, write_record
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_record(parse_record("start 0 0 2 0 1 2"), file := pathlib.Path(folder, "game.vrs"))
    ...     file.read_text("latin-1")
    '4x4-1_¾ú0¾úg'
    """
    suffix = Path(os.fspath(path)).suffix.lower()
    usual = next((name for name, known in table.FORMATS.items() if suffix and known.suffix == suffix), own.NAME)
    written = table.FORMATS[table.format_name(usual if format is None else format, table.WRITTEN_FORMATS)].written
    assert written
    write_bytes(path, written(record))


def _in_file(name: str) -> AbstractContextManager[None]:
    return place(name) if name else nullcontext()


def _parsed(data: str | bytes, format: str | None, name: str = "") -> Records:
    format = None if format is None else table.format_name(format)
    document = Document(_text(data), name)
    format = format or table.recognised(document.text) or _unrecognised(document)
    games = list(islice(table.FORMATS[format].games(document), MAX_GAMES + 1))
    if len(games) > MAX_GAMES:
        raise TooLarge(f"a file may hold {MAX_GAMES:,} games at most; split it")
    if not games:
        raise InputError(f"found no game in the format {format} ({table.FORMATS[format].title})")
    if lines := document.left_out:
        more = f", and {plural(len(lines) - 1, 'more line')}" * (len(lines) > 1)
        warnings.warn(f"left out line {lines[0]}{more}, as words that are no part of a game", stacklevel=3)
    return Records(format, games, name)


def _text(data: str | bytes) -> str:
    if not isinstance(data, bytes):
        return plain_text(data)
    if kind := table.unread_binary(data := unpacked(data)):
        raise InputError(f"this is {kind}, which is not read. {table.KNOWN}")
    try:
        return plain_text(table.decoded(data))
    except TooLarge:
        raise
    except InputError as error:
        raise InputError(f"{error}. {table.KNOWN}") from None


def _unrecognised(document: Document) -> str:
    """A record without a proper start line is left to its own reader, which says what it lacks."""
    if kind := table.unread_text(document.text):
        raise InputError(f"this is {kind}, which is not read here. {table.KNOWN}")
    first = re.search(r"(?m)^[^\S\n]*+([^#\s].{0,99})", document.text)
    if not first:
        raise InputError(f"no start line, nor anything else of a game. {table.KNOWN}")
    if begins_like_record(first[1]):
        return own.NAME
    raise InputError(
        f"line {document.place(first.start()).line}: {quoted(first[1])} begins no known format, and there is no start "
        f"line. {table.KNOWN}. {arg('format', metavar='NAME')} overrides the guess"
    )
