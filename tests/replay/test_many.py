"""The command on other programs' files: many games, choosing one, and converting it."""

import io
import json
from dataclasses import replace
from random import Random

import pytest

from tests.support import replay_files as files
from toolkit.formats import Records, read_record
from toolkit.games import Move, Placement, get_rules, random_game
from toolkit.replay import replay, replay_all
from toolkit.replay.__main__ import main

GAMES = [random_game(4, 4, seed=seed, max_moves=12) for seed in range(3)]
EPISODES = list(map(files.nctu, GAMES))


@pytest.fixture
def stats(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / "stats.txt").write_text("".join(EPISODES))
    return file


def test_each_game_has_a_line(stats, capsys):
    assert main(["stats.txt"]) == 0
    lines = capsys.readouterr().out.splitlines()
    for number, verdict in enumerate(map(replay, GAMES), 1):
        assert lines[number].split() == [str(number), "12", str(verdict.score), str(verdict.max_tile), "no", "legal"]
    assert "3 games in the format nctu: 3 legal" in lines
    assert "<table" in replay_all(stats)._repr_html_()


@pytest.mark.parametrize(
    "rules",
    [
        get_rules(),
        get_rules("fibonacci"),
        get_rules(walls=[(1, 1)]),
        replace(get_rules(), spawns_in_lanes=True, final_rank=4),
        get_rules("threes"),
        get_rules("threes", deck=(1, 1, 1), spawn_lanes="any"),
    ],
    ids=str,
)
def test_many_games_get_the_verdicts_of_the_plain_referee(rules):
    rng, records = Random(0), []
    for seed in range(12):
        game = random_game(*rng.choice([(3, 4), (4, 2), (3, 3)]), rules, seed=seed, max_moves=20)
        records += [game, replace(game, spawns="none"), replace(game, next=(2,))]
        for _ in range(25):
            spawn = Placement(rng.randrange(-1, 4), rng.randrange(4), rng.choice([0, 1, 2, 2, 2, 3, 4, 7]))
            last = Move(rng.choice("LRUD"), (spawn,) * rng.choice([0, 1, 1, 1, 1, 1, 2]))
            records.append(replace(game, moves=(*game.moves[: rng.randrange(25)], last)))
    verdicts = replay_all(Records("record", [lambda record=record: record for record in records]))
    assert verdicts.games == tuple(map(replay, records))
    assert 12 < len(records) - len(verdicts.illegal) < 200


def test_a_bad_game_spoils_no_other(stats, capsys):
    stats.write_text(EPISODES[0] + EPISODES[1].replace("[4]", "[8]") + EPISODES[2])
    assert main(["stats.txt"]) == 1
    assert "ILLEGAL at line 2, column" in capsys.readouterr().out
    stats.write_text(stats.read_text()[:-30])
    assert main(["stats.txt", "--json"]) == 2
    found = json.loads(capsys.readouterr().out)
    assert (found["legal"], found["illegal"], found["unreadable"]) == (False, [2], [3])
    assert [game["legal"] for game in found["games"]] == [True, False, False]
    assert "cut short" in found["games"][2]["error"]
    assert main(["stats.txt", "--game-number", "1"]) == 0


@pytest.mark.parametrize(
    ("output", "beginning"),
    [("a.txt", b"# record"), ("a.vrs", b"4x4-1_"), ("a.txt --output-format 2048verse", b"4x4-1_")],
)
def test_converting_one_game(stats, output, beginning):
    assert main(f"stats.txt --game-number 2 -o {output}".split()) == 0
    assert stats.with_name(output[:5]).read_bytes().startswith(beginning)
    assert read_record(output[:5]) == GAMES[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o a.txt", "choose one with --game-number"),
        ("--picture a.svg", "choose one with --game-number"),
        ("--game-number 1 -o stats.txt", "cannot hold both"),
        ("--output-format record", "--output-format needs --output"),
        ("--format android", "expected a JSON object"),
    ],
)
def test_what_is_refused_writes_nothing(stats, capsys, arguments, message):
    assert main(["stats.txt", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert [file.read_text() for file in stats.parent.iterdir()] == ["".join(EPISODES)]


def test_a_replay_on_standard_input(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(files.verse(GAMES[0]).encode("latin-1"))))
    assert main(["-", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found == replay(GAMES[0]).to_json() | {"format": "2048verse", "checked": [], "notes": []}
