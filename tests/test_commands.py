"""The commands, as real processes."""

import io
import json
import sys

import pytest

from tests.support.processes import answer, interrupted, run
from toolkit.__main__ import COMMANDS, REDUCTIONS
from toolkit._cli import Command, Reply
from toolkit.bounds import bounds
from toolkit.states import count_states


@pytest.mark.extended
def test_every_listed_command_has_help_with_examples():
    modules, listing = [entry["command"] for entry in answer("toolkit")["commands"]], run("toolkit").stdout
    assert len(modules) == len(COMMANDS) + len(REDUCTIONS)
    for module in modules:
        assert module in listing
        assert f"  python -m {module} " in run(f"{module} --help").stdout.partition("examples:")[2]


def test_bounds_prints_the_table_without_heavy_libraries():
    done = run("toolkit.bounds 4 4", python=["-X", "importtime"])
    assert done.stdout == f"{bounds(4, 4)}\n"
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "toolkit.theory" in imported
    assert not imported & {"numba", "matplotlib", "sympy", "networkx"}


def test_a_terminal_that_lacks_a_letter_gets_its_code(monkeypatch):
    monkeypatch.setattr(sys, "stdout", terminal := io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert Command("toolkit.bounds", "", "").run(lambda _: Reply(bounds(2, 2), more_text="¬x"), []) == 0
    assert terminal.buffer.getvalue().split()[-1] == rb"\xacx"


def test_bounds_as_json():
    found = answer("toolkit.bounds 4 4")["bounds"]
    assert found == bounds(4, 4).to_json()["bounds"]
    keys = {"game", "name", "value", "kind", "status", "assumes", "machine_checked"}
    assert all(bound.keys() - {"witness"} == keys for bound in found)


@pytest.mark.extended
def test_states_as_json_with_progress_elsewhere():
    done = run("toolkit.states 3 3 --target 256 --threads 2 --json")
    report = json.loads(done.stdout)
    assert report == count_states(3, 3, target=256, progress=False).to_json()
    assert report.keys() >= {"states", "dead", "afterstates", "raw_states", "layers"}
    assert report["layers"][0].keys() >= {"sum", "states"}
    assert "2048 on 3x3 to 256" in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.extended
def test_an_interrupted_count_is_unknown():
    status, output, errors = interrupted("toolkit.states 2 5 --json", at=b"sum ")
    assert (status, json.loads(output)) == (3, {"error": "interrupted"})
    assert b"Traceback" not in errors


def test_a_played_game_replays_and_a_tampered_one_does_not(tmp_path):
    path = tmp_path / "game.txt"
    played = answer("toolkit.play 4 4 --game threes --seed 9 -o", path)
    assert played == answer("toolkit.replay", path) == answer("toolkit.replay -", input=path.read_text())
    assert played.keys() >= {"moves", "score", "max_tile", "over", "board", "new_game"}
    lines = path.read_text().splitlines()
    lines[14] = lines[14][:-1] + "48"
    path.write_text("\n".join(lines))
    assert answer("toolkit.replay", path, status=1)["line"] == 15
    assert "line 15" in run("toolkit.replay", path).stdout


def test_the_board_commands_output_pastes_back_in():
    shown = run("toolkit.board", "[[2, 2, 0], [128K, 4, 0]]").stdout
    report = answer("toolkit.board -", input=shown)
    assert (report["board"], report["slides"]) == ([[2, 2, 0], [131072, 4, 0]], ["L", "R"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("toolkit.bounds 4", "such as 4x4"),
        ("toolkit.bounds four 4", "ROWS"),
        ("toolkit.bounds -4 4", "rows"),
        ("toolkit.bounds 4 4 --game chess", "unknown game"),
        ("toolkit.bounds 4 4 --tile big", "'big'"),
        ("toolkit.bounds 4 4 --p4 2", "probability"),
        ("toolkit.bounds 99999999 99999999", "1,000,000 cells"),
        ("toolkit.states 4 4", "--tile"),
        ("toolkit.states 5 5 --target 8", "16 cells"),
        ("toolkit.witness 4 4", "max-score|min-score|fewest-moves"),
        ("toolkit.witness 4 4 max-score --seed 1 -o missing/game.txt", "no such folder"),
        ("toolkit.replay missing.txt", "missing.txt: cannot read"),
        ("toolkit.play 4 4 -o missing/game.txt", "cannot write"),
        ("toolkit.solve 4 4", "--objective win:"),
        ("toolkit.board 2,3/4,8", "cell (0, 1)"),
    ],
)
@pytest.mark.sampled
def test_bad_input_gets_a_message_and_status_2(arguments, message):
    done = run(arguments, "--json")
    assert done.returncode == 2
    assert message in done.stderr
    assert message in json.loads(done.stdout)["error"]
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("board", "game", "reason"),
    [
        ("8 8/16 .", "2048", "a new 2 or 4"),
        ("1 1 1/1 1 3", "threes", "5 more 1s than 2s"),
        ("1 1/1 1\nnext: 1", "threes", "cannot be a 1"),
        ("2 4/8 .", "2048", None),
    ],
)
def test_board_warns_of_a_broken_invariant_without_numba(board, game, reason):
    done = run("toolkit.board --game", game, board, python=["-X", "importtime"])
    assert (done.returncode, "numba" in done.stderr) == (0, False)
    assert reason in done.stderr if reason else "cannot occur" not in done.stderr
