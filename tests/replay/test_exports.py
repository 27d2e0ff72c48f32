"""The timeline of a record, and its pictures and animations."""

import json
import re
from dataclasses import replace
from random import Random

import pytest
from PIL import Image, ImageColor, ImageSequence

from toolkit.draw.palette import look_of
from toolkit.errors import InputError, TooLarge
from toolkit.formats import parse_board, parse_record, write_record
from toolkit.games import GAMES, random_game
from toolkit.replay import Timeline, replay, save_animation
from toolkit.replay import timeline as timelines
from toolkit.replay.__main__ import main

RECORD = random_game(4, 4, seed=3)
LARGE = random_game(70, 90, seed=3, max_moves=2)


def after(record, moves):
    return replay(replace(record, moves=record.moves[:moves]))


@pytest.mark.parametrize("game", GAMES)
def test_any_seek_agrees_with_the_referee(game, monkeypatch):
    monkeypatch.setattr(timelines, "_MAX_KEPT_BOARDS", 5)
    record = random_game(3, 4, game, seed=1, max_moves=40)
    timeline = Timeline(record)
    for move in Random(0).sample(range(len(timeline)), len(timeline)):
        verdict, frame = after(record, move), timeline[move]
        assert (frame.board, frame.score) == (verdict.board, verdict.score)
        dealt = record.rules.cards and move < len(record.moves)
        assert frame.next == (record.moves[move].spawns[0].value if dealt else None)


def test_a_timeline_ends_before_an_illegal_move():
    timeline = Timeline(parse_record("start 0 0 2\nR 0 0 2\nU 1 1 2\nD 0 0 2"))
    assert [frame.move for frame in timeline] == [0, 1]
    with pytest.raises(InputError, match="no move 2: the record is illegal at line 3"):
        timeline[2]


def test_a_gif_has_the_boards_of_its_stretch(tmp_path):
    save_animation(RECORD, tmp_path / "a.gif", first=10, last=17, every=3, fps=5)
    look = look_of(RECORD.rules.tiles)
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.info["duration"] == 200
        for move, frame in zip((10, 13, 16, 17), ImageSequence.Iterator(gif), strict=True):
            for row, line in enumerate(after(RECORD, move).board.ranks):
                for col, rank in enumerate(line):
                    colour = frame.convert("RGB").getpixel((44 + 80 * col, 16 + 80 * row))
                    assert colour == pytest.approx(ImageColor.getrgb(look.face(rank)), abs=3)


def test_a_page_holds_its_boards_and_names_no_other_file(tmp_path):
    save_animation(RECORD, tmp_path / "a.html", first=-3)
    text = (tmp_path / "a.html").read_text()
    game = json.loads(re.search("const game = (.*);", text)[1])
    boards = [[int(game["tiles"][number]["label"] or 0) for number in cells] for _, cells, _ in game["frames"]]
    moves = range(len(RECORD.moves) - 2, len(RECORD.moves) + 1)
    assert boards == [[value for line in after(RECORD, move).board.values for value in line] for move in moves]
    assert not re.search(r'http|(src|href)="(?!data:)', text)


def test_a_large_board_is_animated_as_images(tmp_path):
    for name in "a.gif", "a.html":
        save_animation(LARGE, tmp_path / name)
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == 3
    assert (tmp_path / "a.html").read_text().count("data:image/png") == 3


@pytest.mark.usefixtures("flags_in_messages")
def test_too_many_frames_are_refused_with_a_step_that_fits(tmp_path):
    with pytest.raises(TooLarge, match=r"5,001 frames pass the limit of 2,000 .* --every 3"):
        save_animation(replace(RECORD, moves=RECORD.moves[:1] * 5000), tmp_path / "a.gif")


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(arguments, record=RECORD):
        write_record(record, "game.html")
        status = main(["game.html", *arguments.split()])
        written = sorted(path.name for path in tmp_path.iterdir() if path.name != "game.html")
        return status, "".join(capsys.readouterr()), written

    return run


def test_the_command_writes_both(command, tmp_path):
    status, output, written = command("--picture a.svg --move 5 --animation a.gif --last 2 --json")
    assert (status, json.loads(output)["moves"], written) == (0, len(RECORD.moves), ["a.gif", "a.svg"])
    assert "move 5:" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--picture a.gif", "must end in .png"),
        ("--animation a.png", "must end in .gif"),
        ("--animation game.html", "cannot hold both"),
        ("--animation no/a.gif", "no such folder"),
        ("--move 3", "needs --picture"),
        ("--picture a.png --move 9999 --animation a.gif", "no move 9,999"),
        ("--animation a.gif --first 5 --last 4", "comes after"),
        ("--animation a.gif --first -9999", "at least"),
        ("--animation a.gif --every 0", "every must be"),
        ("--animation a.gif --fps nan", "fps must be"),
    ],
)
def test_bad_requests_write_nothing(command, arguments, message):
    status, output, written = command(arguments)
    assert (status, written) == (2, [])
    assert message in output


def test_an_illegal_record_is_drawn_only_up_to_its_fault(command):
    record = parse_record("start 0 0 2\nR 0 0 2\nU 1 1 2")
    assert command("--animation a.gif --last 2", record)[::2] == (1, [])
    assert command("--animation a.gif", record)[::2] == (1, ["a.gif"])


def test_a_large_board_prints_whole_only_on_request(command):
    brief = command("", LARGE)[1]
    assert len(brief) < 500
    with pytest.raises(InputError):
        parse_board(brief)
    assert str(replay(LARGE).board).strip() in command("--whole-board", LARGE)[1]
