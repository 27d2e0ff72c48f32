"""The command, on every format."""

import json
from pathlib import Path

import pytest

from toolkit.formats import read_record, write_record
from toolkit.games import random_game
from toolkit.review import review
from toolkit.review.__main__ import main

SAMPLES = sorted((Path(__file__).parents[1] / "formats" / "replays" / "samples").iterdir())


@pytest.fixture
def game(tmp_path):
    write_record(random_game(2, 2, seed=1), path := tmp_path / "game.txt")
    return str(path)


def test_json_is_that_of_the_function(game, capsys):
    assert main([game, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report == review(game).to_json()
    assert [move["played"] for move in report["moves"]] == [move.direction for move in read_record(game).moves]
    assert report["total_loss"] == pytest.approx(sum(move["loss"] for move in report["moves"]))
    assert all((move["loss"] == 0) == (move["best"] == move["played"]) for move in report["moves"])


def test_the_text_lists_the_moves_and_the_plot_is_written(game, tmp_path, capsys):
    assert main([game, "--exact", "--all-moves", "--worst", "1", "--plot", str(tmp_path / "plot.svg")]) == 0
    text, found = capsys.readouterr().out, review(game, exact=True)
    assert str(found.worst()[0].board) in text
    assert len(text.partition("Every move that is covered:\n\n")[2].splitlines()) == 1 + len(found.moves)
    assert "<svg" in (tmp_path / "plot.svg").read_text()


@pytest.mark.filterwarnings("ignore:the last slide")
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_every_replay_format_is_reviewed(sample, capsys):
    assert main([str(sample), "--moves", "2", "--game-number", "1", "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["moves"]) == len(read_record(sample).moves) > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--plot", "plot.jpg"], "must end in"),
        (["--plot", "missing/plot.png"], "no such folder"),
        (["--objective", ""], "--objective is empty"),
        (["--game-number", "2"], "1 game"),
    ],
)
def test_bad_options_are_refused_before_the_work(game, capsys, options, message):
    assert main([game, *options]) == 2
    assert message in capsys.readouterr().err
