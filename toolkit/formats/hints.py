"""The next card of Threes!, where it is pasted with a board."""

import re
from typing import NamedTuple

from toolkit.formats.grids import Lines
from toolkit.formats.pastes import note_left_out

_HINT = re.compile(
    r"(?<![a-z])(?<![a-z] )(?:the )?(?:next|hint|upcoming)(?:[ _-]?(?:tile|card|piece)s?)?(?: is)?"
    r"[\"']?[ \t:=,;|>-]{1,9}"
    r"[\[({\"']{0,2}(?P<tiles>(?:[\d+][\w+.^*]{0,20}(?:[ ,/]{1,3}(?:or )?[\d+][\w+.^*]{0,20}){0,20})|[a-z]{1,9})"
    r"[\])}\"']{0,2}(?=[ \t,;|.}]*(?:$|#|//|\([a-z])|[ \t,;|]+\"?[a-z]\w*\"?[:=])",
    re.IGNORECASE,
)
_LIKE_A_HINT = re.compile(r"\W{0,9}(?:next|hint)\D{0,40}\d", re.IGNORECASE)
_LONG_LINE = 2000


class Hint(NamedTuple):
    line: int
    text: str
    cells: list[str]  # none for a bonus whose values are not shown


def without_hints(lines: Lines) -> tuple[Lines, list[Hint]]:
    """Take out each phrase such as `next tile: [2]`, `Next: 6/12/24` or `hint +`, also from a comment or from JSON."""
    rest, hints, unread = list(lines), [], []
    for index, (number, line) in enumerate(lines):
        if len(line) < _LONG_LINE and (found := _HINT.search(line)):
            tiles = found["tiles"].rstrip(".")
            cells = [] if tiles.lower() in ("+", "6+", "bonus") else re.split(r"[ ,/]+(?:or )?", tiles)
            if tiles.lower() not in ("null", "none", "unknown"):
                hints.append(Hint(number, found[0], cells))
            rest[index] = number, (line[: found.start()] + line[found.end() :]).strip(" \t,;|.")
        elif _LIKE_A_HINT.match(line):
            unread.append((number, line))
    note_left_out(unread, "no hint of the form `next: 2`")
    return rest, hints
