"""Turning bytes into text."""

import pytest

from toolkit.errors import InputError
from toolkit.formats import parse_board
from toolkit.formats.text import plain_text

ENCODINGS = ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
# Short, and mostly punctuation: what a guess from the statistics of prose gets wrong.
SHORT = [
    "2",
    ".\n.\n8\n",
    "_/_/_/_\n",
    "? ?/8 ?",
    "4/\u00b7",
    "2 \u2013 \u2013\n\u2013 4 \u2013\n",
    "# \u00e9\n512\n-\n",
]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_short_files_are_read_rightly(encoding):
    assert [plain_text(text.encode(encoding)) for text in SHORT] == list(map(plain_text, SHORT))


@pytest.mark.parametrize("encoding", [name for name in ENCODINGS if name[4:6] in ("16", "32")])
def test_half_a_character_is_refused(encoding):
    with pytest.raises(InputError, match="cut short"):
        plain_text("2 4\n8 16\n".encode(encoding)[:-1])


def test_a_comment_in_another_encoding_does_no_harm():
    assert parse_board("# \u76e4\u9762\u3001\n2 4\n. 8".encode("shift-jis")).values == [[2, 4], [0, 8]]


def test_lookalikes_keep_their_meaning():
    assert parse_board("2\u00b9\u2070\u3000\uff14\n2\u00b2\u00a0\u2014").values == [[1024, 4], [4, 0]]
    for lowered_or_circled in "3\u2082", "3\u2461":
        with pytest.raises(InputError, match="not a tile"):
            parse_board(f"2 4\n8 {lowered_or_circled}")
