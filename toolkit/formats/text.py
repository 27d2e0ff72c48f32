"""Files as editors, terminals, spreadsheets and packers save them, turned into plain text; and safe writing."""

import bz2
import gzip
import lzma
import os
import re
import sys
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from io import BufferedIOBase, BytesIO
from pathlib import Path

from toolkit.errors import InputError, TooLarge

Source = str | os.PathLike[str]

MAX_BYTES = 256 * 2**20

_ENCODINGS = ["utf-8", "utf-8-sig", "cp1252", "latin-1"]
_ENCODINGS += ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
_PACKERS: dict[str, tuple[bytes, Callable[[BytesIO], BufferedIOBase]]] = {  # each with a pattern of its first bytes
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh[1-9](?:1AY&SY|\x17rE8P)", bz2.open),
    "xz": (rb"\xfd7zXZ", lzma.open),
    "lzma": (rb"\]\0\0", lzma.open),
}
_OTHER_PACKERS = {
    "a zip archive or a workbook": rb"PK\x03\x04",
    "a tar archive": rb"(?s).{257}ustar(?:\0|  \0)",
    "a 7z archive": rb"7z\xbc\xaf",
    "a zstd file": rb"\(\xb5/\xfd",
}
_OTHER_WAYS = "read_* takes a file's name, parse_* takes text, and Board.from_values takes rows of numbers"
_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
_UNUSUAL = re.compile("[\x1a\x80-\U0010ffff]+")
_SUPERSCRIPT = re.compile("[\u2070\u00b9\u00b2\u00b3\u2074-\u2079]+")
# NFKC, but only of spaces, raised digits and full-width ASCII. Of a lowered or circled digit it would make a plain one.
_COMPATIBLE = re.compile(f"[\u00a0\u2000-\u200a\u202f\u205f\u3000\uff01-\uff5e]+|{_SUPERSCRIPT.pattern}")
_LOOKALIKES = {
    **dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"), ""),
    **dict.fromkeys(map(ord, "\u2013\u2014\u2212"), "-"),
    **dict.fromkeys(map(ord, "\u201c\u201d"), '"'),
    **dict.fromkeys(map(ord, "\u2018\u2019"), "'"),
}


def quoted(text: str) -> str:
    """A user's text for a message: short, and with control characters escaped."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


@contextmanager
def place(where: str) -> Iterator[None]:
    """Put `where` before the message of any input error."""
    try:
        yield
    except InputError as error:
        placed = copy(error)  # with its advice
        placed.args = (f"{where}: {error}",)
        raise placed from None


def source_name(source: Source) -> str:
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"expected a file's name, not a {type(source).__name__}; {_OTHER_WAYS}")
    return "standard input" if source == "-" else os.fspath(source)


def read_bytes(source: Source, limit: int = MAX_BYTES) -> bytes:
    """A file, or standard input for `-`: unpacked if it is compressed, and not decoded."""
    try:
        if source == "-":
            data = sys.stdin.buffer.read(limit + 1)
        else:
            with open(os.path.expanduser(source), "rb") as file:
                _check_size(os.fstat(file.fileno()).st_size, limit)
                data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from None
    return unpacked(data, limit)


def unpacked(data: bytes, limit: int = MAX_BYTES) -> bytes:
    """What gzip, bzip2, xz or lzma has packed, or else `data` itself. Unpacking stops at `limit` bytes."""
    _check_size(len(data), limit)
    for packer, (mark, opened) in _PACKERS.items():
        if re.match(mark, data):
            try:
                with opened(BytesIO(data)) as file:
                    data = file.read(limit + 1)
            except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
                raise InputError(f"this {packer} file is damaged or cut short: {error}") from None
            _check_size(len(data), limit, " once unpacked")
            break
    for kind, mark in _OTHER_PACKERS.items():
        if re.match(mark, data):
            raise InputError(f"this is not text, but {kind}; give one file of text or CSV, which may be .gz or .xz")
    return data


def _check_size(size: int, limit: int, when: str = "") -> None:
    if size > limit:
        raise TooLarge(f"larger than the limit of {limit >> 20} MB{when}")


def plain_text(data: str | bytes, limit: int = MAX_BYTES) -> str:
    """Unpack and decode, and even out line ends, colour codes and characters that only look like ASCII."""
    if not isinstance(data, str | bytes):
        raise InputError(f"expected text, not a {type(data).__name__}; {_OTHER_WAYS}")
    _check_size(len(data), limit)
    text = data if isinstance(data, str) else _decoded(unpacked(data, limit))
    if "\0" in text or text.endswith("\ufffd"):
        raise InputError("this is not text, or it is cut short; save it as plain text or CSV")
    text = _COLOUR.sub("", re.sub(r"\r\r*\n?", "\n", text))
    return text if text.isascii() and "\x1a" not in text else _UNUSUAL.sub(lambda run: _as_ascii(run[0]), text)


def _as_ascii(run: str) -> str:
    run = _SUPERSCRIPT.sub(r"^\g<0>", run).translate(_LOOKALIKES)
    return _COMPATIBLE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), run)


def _decoded(data: bytes) -> str:
    from chardet import detect

    encoding = detect(data, include_encodings=_ENCODINGS, max_bytes=MAX_BYTES)["encoding"]
    return data.decode(encoding or "utf-8", "replace")  # it names none for a terminal's dump with colour codes


def check_writable(path: Source) -> None:
    """Refuse before long work what `write_text` would refuse after it."""
    final = Path(os.path.expanduser(path)).resolve()
    if final.is_dir() or not final.parent.is_dir():
        raise InputError(
            f"{os.fspath(path)}: cannot write it: {'it is a' if final.is_dir() else 'there is no such'} folder"
        )
    if not os.access(final if final.exists() and not final.is_file() else final.parent, os.W_OK):
        raise InputError(f"{os.fspath(path)}: cannot write it: permission denied")


def check_outputs(outputs: dict[str, Source | None], inputs: dict[str, Source | None] | None = None) -> None:
    """Refuse, before any work, a file that cannot be written or would replace another of the same run."""
    taken = {_real(path): role for role, path in (inputs or {}).items() if path and os.path.isfile(_real(path))}
    for role, path in outputs.items():
        if path is not None:
            if path == "-":
                raise InputError(f"{role} needs a file's name, not -")
            check_writable(path)
            if _real(path) in taken and not os.path.realpath(path).startswith("/dev/"):
                raise InputError(f"{os.fspath(path)} cannot hold both {taken[_real(path)]} and {role}")
            taken[_real(path)] = role


def _real(path: Source) -> str:
    return os.path.realpath(os.path.expanduser(path))


def write_text(path: Source, text: str) -> None:
    write_bytes(path, text.encode())


def write_bytes(path: Source, data: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(data)


@contextmanager
def replacing(path: Source) -> Iterator[Path]:
    """Gives a file to write, which then replaces `path` in one step, so that a failure leaves the old one whole."""
    given = Path(os.path.expanduser(path))
    try:
        if given.exists() and not given.is_file():  # a pipe or a device must not be replaced
            yield given
            return
        final = given.resolve()
        partial = final.with_name(f".{final.name}.{os.getpid()}.partial")
        try:
            yield partial
            partial.replace(final)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{os.fspath(path)}: cannot write it: {error.strerror or error}") from None
