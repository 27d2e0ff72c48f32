"""A file of games: its lines or JSON objects, where they stand, and the words around them."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

from toolkit.errors import InputError
from toolkit.formats.text import quoted
from toolkit.games import Record

Game = Callable[[], Record]  # reads one game of a file, so that a damaged one spoils no other
Kind = TypeVar("Kind")

LINE_START = r"""^[ \t]*["'`]{0,3}"""  # what may stand before a game that has a line of its own
_FENCE = re.compile(r"^[ \t]*(?:```|~~~)[`~]*[\w+-]{0,12}[ \t]*$", re.MULTILINE)
_LINE = re.compile(r"[^\n]+")
_QUOTED = re.compile(r"""(```|["'`])(.*)\1[ \t]*""")
_UNLIKE_WORDS = re.compile(r"\S{30}|[{}|]|^\S+$|^[\W\d]*$")
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]`]*")
_KINDS = {int: "a whole number", str: "text", list: "a list", dict: "an object"}


class Place(NamedTuple):
    line: int
    column: int

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}"


class Document:
    """The text of a file without its code fences, and the name of the file, if it has one."""

    def __init__(self, text: str, name: str = "") -> None:
        self.text, self.name = _FENCE.sub("", text) if "```" in text or "~~~" in text else text, name
        self.left_out: list[int] = []  # the lines that `skip` took for titles or remarks
        self._offset, self._line, self._line_start = 0, 1, 0

    def place(self, offset: int) -> Place:
        """It counts on from the last call, so rising offsets cost one pass in all."""
        if offset < self._offset:
            self._offset, self._line, self._line_start = 0, 1, 0
        if ends := self.text.count("\n", self._offset, offset):
            self._line += ends
            self._line_start = self.text.rindex("\n", self._offset, offset) + 1
        self._offset = offset
        return Place(self._line, offset - self._line_start + 1)

    def lines(self) -> Iterator[tuple[Place, str]]:
        """Those that are not blank, without their indent and the quotes around them. A final space may be data."""
        for line in _LINE.finditer(self.text):
            if text := line[0].lstrip():
                inner = _QUOTED.fullmatch(text)
                yield self.place(line.end() - len(text) + (inner.start(2) if inner else 0)), inner[2] if inner else text

    def game_lines(self, beginning: re.Pattern[str], expected: str) -> Iterator[tuple[Place, str]]:
        for where, line in self.lines():
            if beginning.match(line):
                yield where, line
            else:
                self.skip(where, line, expected)

    def skip(self, where: Place, line: str, expected: str) -> None:
        """Pass over a comment, or over words. Anything else may be part of a game."""
        if re.match(r"#+(\s|$)", line := line.strip()):
            return
        if _UNLIKE_WORDS.search(line):
            raise InputError(
                f"{where}: expected {expected}, but found {quoted(line)}; "
                "join a line that was broken, and put # and a space before a title or a remark"
            )
        self.left_out.append(where.line)

    def objects(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """The JSON objects that follow each other, or stand in one list, each with its offset."""
        text, offset, decoder = self.text, 0, json.JSONDecoder(parse_float=_whole_if_possible)
        while (offset := _BETWEEN_OBJECTS.match(text, offset).end()) < len(text):  # type: ignore[union-attr]
            if text[offset] != "{":
                end = _LINE.match(text, offset).end()  # type: ignore[union-attr]
                self.skip(self.place(offset), text[offset:end], "a JSON object")
            else:
                try:
                    found, end = decoder.raw_decode(text, offset)
                except json.JSONDecodeError as error:
                    cut = "; the file seems cut short" * ("}" not in text[error.pos :])
                    raise InputError(f"{self.place(error.pos)}: this is not valid JSON ({error.msg}){cut}") from None
                except (ValueError, RecursionError):
                    raise InputError(f"{self.place(offset)}: this JSON nests too deep, or has a huge number") from None
                yield offset, found
            offset = end


def _whole_if_possible(text: str) -> int | float:
    return int(number) if (number := float(text)).is_integer() else number


def utf8_or(data: bytes, encoding: str) -> str:
    """For a format with an encoding of its own, which copying and pasting turns into UTF-8."""
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        is_cut_short = error.reason == "unexpected end of data" and not data[: error.start].isascii()
        return data.decode("utf-8" if is_cut_short else encoding, "replace")


def member(holder: Any, kind: type[Kind], *keys: str) -> Kind:
    """The value of a JSON object under the first of these keys that it has."""
    value = next((holder[key] for key in keys if key in holder), None) if isinstance(holder, dict) else None
    if type(value) is not kind:
        found = "it is missing" if value is None else f"found {quoted(json.dumps(value))}"
        raise InputError(f'expected "{keys[0]}" with {_KINDS[kind]}, but {found}')
    return value


def checked_ranks(cells: list[Any], highest: int, key: str) -> tuple[int, ...]:
    for rank in cells:
        if type(rank) is not int or not 0 <= rank <= highest:
            raise InputError(f'"{key}" holds ranks from 0 to {highest}, not {quoted(json.dumps(rank))}')
    return tuple(cells)
