"""`python -m toolkit.sat`, as a real process."""

import json
import signal
import subprocess
import sys
import time

import pytest
from dratify import check_proof, parse_dimacs

from tests.support.processes import answer, needs, run
from toolkit.sat import ask, decide

HARD = "toolkit.sat new:4x4 --game threes --tile 96 --moves 45"
HARD_QBF = "toolkit.sat new:4x4 --tile 32 --moves 20 --spawns hostile"


def test_a_yes_writes_a_record_that_replays(tmp_path):
    found = answer("toolkit.sat new:4x4 --tile 32 --moves 9 -o", tmp_path / "game.txt")
    expected = decide(ask("new:4x4", tile=32, moves=9)).to_json()
    assert found == expected | {"seconds": found["seconds"]}
    assert found.keys() >= {"answer", "moves", "variables", "clauses"}
    verdict = answer("toolkit.replay --new-game", tmp_path / "game.txt")
    assert (found["answer"], verdict["moves"], verdict["max_tile"], verdict["board"]) == ("yes", 9, 32, found["board"])


def test_a_no_writes_a_proof_and_leaves_an_old_record_alone(tmp_path):
    (tmp_path / "game.txt").write_text("precious")
    done = run("toolkit.sat new:4x4 --tile 32 --moves 8 --dimacs f.cnf --proof f.drat -o game.txt", cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "no")
    assert "game.txt was not written" in done.stderr
    assert (tmp_path / "game.txt").read_text() == "precious"
    assert check_proof(parse_dimacs((tmp_path / "f.cnf").read_text()), (tmp_path / "f.drat").read_text()).ok


@pytest.mark.parametrize("deck", [["1", "1", "2"], ["1,1,2"], ["112"]])
@pytest.mark.extended
def test_a_threes_position_keeps_its_deck_and_hint_in_the_record(deck, tmp_path):
    path = tmp_path / "game.txt"
    answer("toolkit.sat --game threes --next 2 --tile 12 --shortest -o", path, "6 3 ./1 . .", "--deck", *deck)
    assert "deck 1 1 2\nnext 2\n" in path.read_text()
    assert answer("toolkit.replay", path)["max_tile"] == 12


def test_files_give_the_board_the_goal_and_the_script(tmp_path):
    for name, text in {
        "board.csv": "2,2,0\n0,0,4",
        "goal.txt": "16 ? ?\n? ? ?",
        "script.txt": "0 2 8\n-\n-\n-",
    }.items():
        (tmp_path / name).write_text(text)
    command = "toolkit.sat board.csv --goal goal.txt --moves 4 --spawns script.txt -o"
    assert answer(command, "game.txt", "--spawns", "none", cwd=tmp_path)["answer"] == "no"
    assert answer(command, "game.txt", cwd=tmp_path)["answer"] == "yes"
    assert answer("toolkit.replay game.txt", cwd=tmp_path)["board"][0][0] == 16
    assert "cannot hold both the script and the record" in run(command, "script.txt", cwd=tmp_path).stderr


@needs("cadical")
def test_a_formula_goes_out_and_a_model_comes_back(tmp_path):
    command = "toolkit.sat new:2x3 --goal over --moves 4 --without symmetry,census"
    size = answer(command, "--no-solve", "--dimacs", tmp_path / "f.cnf")
    assert f"\np cnf {size['variables']} {size['clauses']}\n" in (tmp_path / "f.cnf").read_text()
    model = subprocess.run(["cadical", tmp_path / "f.cnf"], capture_output=True, text=True, check=False).stdout
    answer(command, "--model", "-", "-o", tmp_path / "game.txt", input=model)
    assert answer("toolkit.replay --new-game", tmp_path / "game.txt")["over"]


def test_a_strategy_goes_out_and_is_checked(tmp_path):
    command, board, path = "toolkit.sat --tile 16 --spawns hostile --moves", "4 2 ./. 2 8", tmp_path / "tree.json"
    found = answer(command, 6, board, "--shortest", "--strategy", path)
    assert answer(command, found["moves"], board, "--check", path)["record"] == found["record"]
    assert "no move is left" in answer(command, found["moves"] - 1, board, "--check", path, status=1)["error"]


@pytest.mark.parametrize(
    "command", [f"{HARD} --solver kissat", HARD_QBF, pytest.param(f"{HARD_QBF} --solver depqbf", marks=needs("depqbf"))]
)
@pytest.mark.extended
def test_seconds_end_with_unknown(command):
    assert answer(command, "--seconds", 1.5, status=3)["answer"] == "unknown"


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize("arguments", [HARD, f"{HARD} --solver kissat", f"{HARD} --solver direct", HARD_QBF])
@pytest.mark.extended
def test_ctrl_c_ends_with_unknown(arguments, tmp_path):
    with subprocess.Popen(
        [sys.executable, "-m", *arguments.split(), "--json", "--dimacs", tmp_path / "f.cnf"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not (tmp_path / "f.cnf").exists() and process.poll() is None:
            time.sleep(0.05)
        time.sleep(1)  # into the solver
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=60)
    report = json.loads(output)
    assert (process.returncode, report["answer"], report["reason"], errors) == (3, "unknown", "interrupted", b"")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("new:4x4 --moves 3", "give a goal"),
        ("new:4x4 --tile 32", "--moves"),
        ("missing.txt --tile 32 --moves 3", "missing.txt: cannot read"),
        ("new:4x4 --tile 32 --moves 3 --spawns missing.txt", "missing.txt: cannot read"),
        ("new:4x4 --tile 32 --moves 3 -o missing/game.txt", "no such folder"),
        ("new:4x4 --tile 32 --moves 3 --strategy tree.json", "needs --spawns hostile"),
        ("new:4x4 --tile 32 --moves 3 --no-solve --shortest", "--shortest does not go with --no-solve"),
        ("new:4x4 --tile 32 --moves 3 --without magic", "unknown aid"),
        ("new:4x4 --tile 32 --moves 3 --model=", "--model is empty"),
        ("new:99x99 --tile 32 --moves 99", "20,000,000 clauses"),
    ],
)
@pytest.mark.sampled
def test_bad_input_gets_a_message_and_status_2(arguments, message):
    assert message in answer(f"toolkit.sat {arguments}", status=2)["error"]
