"""Turning bytes into text."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from functools import partial

import pytest

from toolkit.errors import InputError, TooLarge
from toolkit.formats import parse_board, parse_dimacs, parse_record, read_board, read_dimacs, read_record
from toolkit.formats.text import plain_text, read_bytes, unpacked

PACKERS = [gzip.compress, bz2.compress, partial(lzma.compress, preset=0)]
PACKERS.append(partial(lzma.compress, format=lzma.FORMAT_ALONE, preset=0))
ENCODINGS = ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
# Short, and mostly punctuation: what a guess from the statistics of prose gets wrong.
SHORT = [
    "2 2 /",
    ".\n.\n8\n",
    "_/_/_/_\n",
    "? ?/8 ?",
    "2 4/\u00b7",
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


@pytest.mark.parametrize("text", ["2", "4/\u00b7", "3\u00d72^10 3", "\x1b[1;31m16\x1b[0m \u00b7", "2 4\n\x1a"])
def test_the_shortest_files_and_those_with_control_codes(text):
    for encoding in "utf-8", "utf-8-sig", "utf-16", "utf-32":
        assert plain_text(text.encode(encoding)) == plain_text(text)


@pytest.mark.parametrize("pack", PACKERS)
def test_compressed_files_read_as_their_text(pack, tmp_path, monkeypatch):
    path = tmp_path / "without a telling name"
    for text, read, parse in [
        ("2 4\n8 .\n", read_board, parse_board),
        ("p cnf 2 2\n1 -2 0\n2 0\n", read_dimacs, parse_dimacs),
        ("start 0 0 2\nR 0 0 4\n", read_record, parse_record),
    ]:
        path.write_bytes(packed := pack(text.encode("utf-16")))
        assert read(path) == parse(packed) == parse(text)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(pack(b"\xbe\r\n"))))
    assert read_bytes("-") == b"\xbe\r\n"


@pytest.mark.parametrize("pack", PACKERS)
def test_the_limit_holds_for_the_unpacked_text(pack):
    assert len(unpacked(pack(bytes(2**20)), 2**20)) == 2**20
    with pytest.raises(TooLarge, match="1 MB once unpacked"):
        unpacked(pack(bytes(2**20 + 1)), 2**20)


@pytest.mark.parametrize("pack", PACKERS)
def test_a_damaged_compressed_file_is_refused(pack):
    packed = pack(str(list(range(300))).encode())
    for damaged in packed[:-9], packed[:40] + bytes(20) + packed[60:]:
        with pytest.raises(InputError, match="damaged or cut short"):
            unpacked(damaged)


def test_an_archive_is_named(tmp_path):
    (tmp_path / "f.cnf").write_text("p cnf 1 1\n1 0\n")
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as tar, zipfile.ZipFile(tmp_path / "a.zip", "w") as zipped:
        tar.add(tmp_path / "f.cnf")
        zipped.write(tmp_path / "f.cnf")
    for name, kind in ("a.tar.gz", "tar archive"), ("a.zip", "zip archive"):
        with pytest.raises(InputError, match=kind):
            read_dimacs(tmp_path / name)
