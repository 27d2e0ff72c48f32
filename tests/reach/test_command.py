"""Deciding a board as a user does, and the command."""

import json
import os
import re
import subprocess
import sys
import time
from dataclasses import replace

import psutil
import pytest

from tests.support.processes import answer, interrupted, run
from tests.support.reach_checks import RULES, game_of, plain_predecessors, without_a_spawn
from toolkit.errors import CheckFailed, InputError, TooLarge
from toolkit.games import get_rules
from toolkit.reach import Superset, decide, estimate_states, search
from toolkit.reach.__main__ import main
from toolkit.replay import replay

slow = pytest.mark.slow
posix = pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
SNAKE = "4 8 16 32/512 256 128 64/1K 2K 4K 8K/128K 64K 32K 16K"
MIDGAME = "512 256 64 32/4 8 16 32/2 4 . ./. . 2 ."


@pytest.mark.parametrize(
    ("board", "p4", "invariant", "words"),
    [
        (". ./. .", None, "two_tiles", "has none"),
        ("4 ./. .", None, "two_tiles", "has 1"),
        ("2 4/8 .", 1, "smallest_tile", "only 4s spawn"),
        ("2^100000 2/. .", None, "envelope", "no room to build a tile above 32"),
        (SNAKE.replace("128K", "256K"), None, "envelope", "above 131072"),
        (SNAKE.replace("64K", "128K"), None, "envelope", "only 1 tile of 131072 or more, and this board has 2"),
        (SNAKE, 0, "envelope", "above 65536"),
        ("8 8/16 .", None, "spawn", "a new 2 or 4"),
        ("4 4/. .", 0, "spawn", "a new 2,"),
        ("2 . ./. 8 ./. . 2", None, "packed", "not packed"),
        ("2K 8 2 ./. . . ./. . . ./. . . .", None, "supply", "last 9 spawns .* 18 or more, .* to 10"),
    ],
)
def test_each_invariant_gives_its_reason(board, p4, invariant, words):
    decision = decide(board, get_rules(p4=p4), score=8)
    assert (decision.answer, decision.invariant, decision.record) == ("no", invariant, None)
    assert re.search(words, decision.reason)
    assert decision.claim.answer == "no"


def test_an_opening_that_touches_no_wall_is_a_game_of_no_moves():
    decision = decide(". . . ./. 2 . ./. . 4 ./. . . .")
    assert (decision.answer, decision.moves, decision.score) == ("yes", 0, 0)
    assert decision
    assert not decide("8 8/16 .")


def test_a_refutation_shows_its_depth_and_its_longest_way_back():
    game, decisions = game_of(3, 3), map(decide, map(Superset(3, 3).sample, range(99)))
    decision = next(decision for decision in decisions if len(decision.way_back) > 3)
    assert decision.depth == max(decision.layers) == decision.board.tile_sum - decision.way_back[-1].tile_sum
    assert f"depth {decision.depth}" in decision.reason
    assert decision.way_back[0] in without_a_spawn(decision.board, game)
    for later, earlier in zip(decision.way_back, [*decision.way_back[1:], None], strict=True):
        assert earlier in (plain_predecessors(later, game) or {None})


def test_a_game_that_the_referee_rejects_is_never_returned(monkeypatch):
    made = search.Record
    monkeypatch.setattr(search, "Record", lambda *parts: replace(made(*parts), moves=parts[-1][:-1]))
    with pytest.raises(CheckFailed, match="another board"):
        decide("16 8/4 2")


def test_a_claimed_score_is_possible_only_with_its_game():
    plain = decide(MIDGAME)
    lowest, highest = decide(MIDGAME, score=0).claim.range
    claims = {lowest - 4: "no", highest + 4: "no", plain.score + 2: "no", plain.score: "yes", highest: "unknown"}
    for score, expected in claims.items():
        decision = decide(MIDGAME, score=score)
        assert (decision.answer, decision.record, decision.claim.answer) == ("yes", plain.record, expected)
    assert "does not show" in str(decision).replace("\n", " ")
    assert "<svg" in decision._repr_html_()


@pytest.mark.parametrize(
    ("board", "options", "error", "message"),
    [
        ([[2, 2, 0, 0, 0, 0]] * 3, {}, TooLarge, "up to 16 cells"),
        ("3 1 . . ./2 . . . .", {"game": "threes"}, TooLarge, "up to 4 rows and 4 columns"),
        ("2 2/. .", {"next": 2}, InputError, "shows no hint"),
        ("2 2/. .", {"game": get_rules(opening=3)}, InputError, "two opening tiles"),
        ("2 2/. .", {"game": get_rules(odds={2: 0.5, 8: 0.5})}, InputError, "spawns of 2 or 4"),
        ("2 3/. .", {}, InputError, r"\(0, 1\)"),
        ("2 2/. .", {"seconds": 0}, InputError, "seconds"),
        ("2 2/. .", {"score": -4}, InputError, "score"),
    ],
)
def test_what_is_not_covered_is_refused(board, options, error, message):
    with pytest.raises(error, match=message):
        decide(board, **options)


def reply(capsys, *arguments):
    status = main([*map(str, arguments), "--json"])
    printed = capsys.readouterr()
    return status, json.loads(printed.out), printed.err


def test_a_yes_writes_its_game_and_compiles_nothing_again(tmp_path):
    expected, path = decide(MIDGAME, score=50_000), tmp_path / "game.txt"
    env = {**os.environ, "NUMBA_DEBUG_CACHE": "1"}
    *log, printed = run("toolkit.reach --json --score 50.000 -o", path, MIDGAME, env=env).stdout.splitlines()
    assert json.loads(printed) == expected.to_json()
    assert replay(path, new_game=True).board == expected.board
    assert sum("data loaded" in line for line in log) == 2
    assert not any("saved" in line for line in log)


def test_an_invariant_needs_no_numba_and_writes_no_record(tmp_path):
    done = run("toolkit.reach -o", tmp_path / "game.txt", "8 8/. .", python=["-X", "importtime"])
    assert (done.returncode, done.stdout[:4]) == (0, "no: ")
    assert "numba" not in done.stderr
    assert "was not written" in done.stderr
    assert not list(tmp_path.iterdir())


def test_out_of_time_is_unknown(capsys):
    status, printed, _ = reply(capsys, SNAKE, "--seconds", "1e-6")
    assert (status, printed["answer"]) == (3, "unknown")
    assert "ran out" in printed["reason"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either a BOARD or --estimate"),
        ([MIDGAME, "--estimate", 2, 2], "either a BOARD or --estimate"),
        ([""], "BOARD is empty"),
        (["--estimate", 2, 2], "needs --samples"),
        (["--estimate", 5, 5, "--samples", 9], "too large"),
        (["--estimate", 2, 2, "--samples", 9, "--seconds", 1], "--seconds goes with a BOARD"),
        ([MIDGAME, "--seed", 1], "--seed goes with --estimate"),
        ([MIDGAME, "--score", "50K"], "not a score"),
        ([MIDGAME, "--game", "threes"], "give --game 2048"),
        (["--estimate", 2, 2, "--samples", 9, "--game", "threes"], "the estimate covers 2048"),
        ([SNAKE, "-o", "no/such/folder.txt"], "cannot write"),
    ],
)
def test_bad_arguments(capsys, arguments, message):
    status, printed, _ = reply(capsys, *arguments)
    assert status == 2
    assert message in printed["error"]


def test_the_record_never_replaces_the_board(capsys, tmp_path):
    (path := tmp_path / "board.txt").write_text("2 4\n. .\n")
    assert reply(capsys, path, "-o", path)[0] == 2
    assert path.read_text() == "2 4\n. .\n"


@pytest.mark.extended
def test_the_estimate_does_not_depend_on_the_cores(capsys):
    status, printed, _ = reply(capsys, "--estimate", 2, 3, "--samples", 90, "--full", 40, "--threads", 2)
    assert status == 0
    assert printed == estimate_states(2, 3, samples=90, full=40, threads=1, progress=False).to_json()
    assert printed["low"] <= printed["estimate"] <= printed["high"]
    assert printed["unknown"] == 0


@slow
def test_the_largest_board_of_all():
    decision = decide(SNAKE, seconds=None)
    assert (decision.answer, replay(decision.record).max_tile) == ("yes", 131072)
    assert RULES.is_over(decision.board)


@slow
@posix
def test_ctrl_c_is_unknown():
    status, output, errors = interrupted("toolkit.reach --json", SNAKE, at=b"tile sum")
    assert (status, json.loads(output)["answer"]) == (3, "unknown")
    assert b"Traceback" not in errors


@slow
@posix
def test_an_estimate_resumes_after_ctrl_c_and_after_a_kill(tmp_path):
    path, request = tmp_path / "run.json", "toolkit.reach --estimate 3 3 --samples 1500 --threads 2"

    def waiting():
        return json.loads(path.read_text())["outcomes"].count(".")

    status, output, errors = interrupted(f"{request} --json --checkpoint", path, at=b"/1,500")
    assert status == 3
    assert "keeps them" in json.loads(output)["error"]
    assert b"Traceback" not in errors
    before = waiting()
    with subprocess.Popen([sys.executable, "-m", *request.split(), "--quiet", "--checkpoint", path]) as process:
        while waiting() == before:
            time.sleep(0.02)
        children = psutil.Process(process.pid).children()
        process.kill()
    assert len(children) >= 2
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(children, timeout=10)[1])
    assert 0 < waiting() < before
    assert answer(f"{request} --checkpoint", path) == estimate_states(3, 3, samples=1500, threads=1).to_json()
