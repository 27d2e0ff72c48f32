"""The toolkit's own records, of which a file may hold several."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from toolkit.formats.records import parse_own_format
from toolkit.formats.replays.document import Document, Game

NAME = "record"
_START = re.compile(r"""^[^\w#\n]{0,200}start[^\w\n]{1,200}\d""", re.IGNORECASE | re.MULTILINE)
_VERSION = re.compile(r"^# record format \d", re.MULTILINE)


def recognises(text: str) -> bool:
    return bool(_START.search(text))


def games(document: Document) -> Iterator[Game]:
    """A version line begins another record if there are start lines on both sides of it."""
    text = document.text
    versions = [*(line.start() for line in _VERSION.finditer(text)), len(text)]
    started = [first for first, end in pairwise([0, *versions]) if _START.search(text, first, end)]
    for first, end in pairwise([0, *started[1:], len(text)]):
        yield partial(parse_own_format, text[first:end], document.place(first).line)
