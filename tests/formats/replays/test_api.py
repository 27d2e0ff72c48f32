"""Recognising a format, choosing a game and converting it, however the file was saved."""

import gzip
import lzma
import struct
import warnings
from dataclasses import replace
from random import Random

import pytest

from tests.support import replay_files as files
from toolkit.errors import InputError, TooLarge, Unsupported
from toolkit.formats import RECORD_FORMATS, format_record, parse_record, read_record, read_records, write_record
from toolkit.games import Move, get_rules, random_game
from toolkit.replay import replay

pytestmark = pytest.mark.filterwarnings("error")
WRITERS = [files.verse, files.verse_old, files.nctu, files.android, files.halfrost, files.history, files.playthrough]
SAVED = {
    **{
        name: lambda text, name=name: text.encode(name) for name in ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32")
    },
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "crlf": lambda text: (text + "\n\n").replace("\n", "\r\n").encode("cp1252"),
    "cr": lambda text: ("\n" + text).replace("\n", "\r").encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode("cp1252")),
    "xz": lambda text: lzma.compress(text.encode("utf-16"), preset=0),
    "no line end": str.rstrip,
    "indented": lambda text: "\n  " + text.replace("\n", "\n  "),
    "fenced": lambda text: f"```text\n{text}\n```\n".encode(),
    "commented": lambda text: f"# my game\n{text}\n# the end".encode("cp1252"),
}


def played(write, seed=1, moves=30):
    return random_game(4, 4, "threes" if write is files.halfrost else "2048", seed=seed, max_moves=moves)


@pytest.mark.parametrize("write", WRITERS)
def test_a_file_as_people_save_it(write, subtests):
    text = write(game := played(write))
    for way, save in SAVED.items():
        with subtests.test(way):
            assert parse_record(save(text)) == game


@pytest.mark.parametrize("write", WRITERS)
def test_words_around_a_game_are_left_out_with_a_note(write):
    with pytest.warns(UserWarning, match="left out line 1, and 1 more line"):
        assert parse_record(f"My best game\n{write(played(write))}\nGood luck!") == played(write)


def test_2048verse_of_any_length_in_its_own_encodings():
    for seed in range(40):
        game = played(files.verse, seed, moves=seed)
        assert parse_record(files.verse(game).encode("latin-1")) == parse_record(f"`{files.verse(game)}`") == game
        with warnings.catch_warnings(action="ignore"):
            assert parse_record(files.verse_old(game).encode("cp850")) == game


@pytest.mark.parametrize("write", [*WRITERS, format_record])
def test_a_file_of_many_games(write, tmp_path):
    games = [played(write, seed, moves=5) for seed in range(3)]
    (file := tmp_path / "games").write_text("\n".join(map(write, games)), "utf-8")
    assert list(read_records(file)) == games
    assert read_record(file, game_number=2) == games[1] == read_records(file)[1:][0]
    assert read_record(file, game_number=3).lines[0] > read_record(file, game_number=2).lines[-1]
    for number, message in [(None, "games: it holds 3 games; choose one"), (4, "no game 4"), (0, "at least 1")]:
        with pytest.raises(InputError, match=message):
            read_record(file, game_number=number)


@pytest.mark.parametrize("write", WRITERS)
def test_a_damaged_file_gets_a_verdict_or_a_message(write):
    text, rng = write(played(write, moves=4)), Random(0)
    for _ in range(150):
        first = rng.randrange(len(text))
        insert = rng.choice(["", "0", "9" * 30, "-1", "null", "[", "{}", '"', "\n", "|", "é", text[:first]])
        with warnings.catch_warnings(action="ignore"):
            try:
                report = str(replay(parse_record(text[:first] + insert + text[first + rng.choice([0, 1, 3, 9999]) :])))
            except InputError as error:
                report = str(error)
        assert report.startswith("legal") or "line" in report or "game" in report


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "no start line"),
        ("Dear all,\nhere it is", "line 1: 'Dear all,' begins no known format"),
        ('{"moves": ["left"]}', "begins no known format"),
        ("[2, 0, 0, 4]", "begins no known format"),
        ("0 1 2\n1 1 4", "begins no known format"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        ("::2:4:4:123:AbCd", "twothousand-forty-eight"),
        ("2x2S0.2.0.2+0,0.2;1:", "twothousand-forty-eight"),
        (struct.pack("<QB4I", 0, 88, 666666666, 233333333, 314159265, 987654321), "2048EndgameTablebase"),
    ],
)
def test_an_unknown_file_is_told_which_formats_are_known(data, message):
    with pytest.raises(InputError, match=message) as refusal:
        parse_record(data)
    assert all(name in str(refusal.value) for name in RECORD_FORMATS)


def test_format_overrides_the_guess():
    assert len(parse_record("[2, 0, 2, 4]", format="OpenSpiel").moves) == 1
    with pytest.raises(InputError, match="line 1, column 1: expected an episode"):
        parse_record("[28,26,1,14]", format="nctu")
    with pytest.raises(InputError, match="must be record, 2048verse"):
        parse_record("start 0 0 2", format="pgn")


def test_too_many_games_are_refused(monkeypatch):
    monkeypatch.setattr("toolkit.formats.replays.api.MAX_GAMES", 2)
    with pytest.raises(TooLarge, match="2 games at most"):
        parse_record("[28, 26]\n" * 3)


@pytest.mark.parametrize("shape", [(4, 4), (2, 8), (8, 3)])
def test_writing_2048verse(shape, tmp_path):
    game = random_game(*shape, seed=2, max_moves=80)
    write_record(game, tmp_path / "game.VRS")
    write_record(game, tmp_path / "game.txt", format="2048verse")
    data = (tmp_path / "game.txt").read_bytes()
    assert data == (tmp_path / "game.VRS").read_bytes()
    assert data[6::3] == b"\xbe" * (2 + len(game.moves))  # the highest bits of the mark for no time
    assert parse_record(data) == game


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        (random_game(2, 2, "threes"), "not threes"),
        (random_game(2, 2, get_rules(walls=[(0, 0)])), "plain rectangle"),
        (random_game(2, 2, get_rules(opening=1)), "two tiles, not with 1"),
        (random_game(1, 9), "up to 8x8"),
        (random_game(2, 2, get_rules(odds={8: 1})), "new tiles of 2 and 4"),
        (replace(random_game(2, 2), moves=(Move("L", ()),), spawns="none"), "unlike move 1"),
    ],
)
def test_what_2048verse_cannot_hold_is_refused(game, reason, tmp_path):
    with pytest.raises(Unsupported, match=reason):
        write_record(game, tmp_path / "game.vrs")
    assert not list(tmp_path.iterdir())
