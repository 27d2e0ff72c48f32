"""python -m reductions.pspace.real"""

import json
import random

import pytest

from reductions.pspace.real import build
from reductions.pspace.real.__main__ import main
from tests.support.flip_families import OR
from tests.support.qbf_families import FOR_ALL, qbf, qdimacs
from toolkit.formats import read_board, read_record
from toolkit.replay import replay

ONE_FLIP = "or.cnf", "--from", "1 -2", "--to", "1 2"


@pytest.fixture(autouse=True)
def formulas(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "or.cnf").write_text("p cnf 2 1\n1 2 0\n")
    (tmp_path / "xor.cnf").write_text("p cnf 2 2\n1 2 0\n-1 -2 0\n")
    (tmp_path / "long.cnf").write_text("p cnf 4 1\n1 2 3 4 0\n")
    (tmp_path / "false.qdimacs").write_text(qdimacs(FOR_ALL))


@pytest.fixture
def ask(capsys):
    def asked(*arguments, status=0):
        assert main([*arguments, "--json"]) == status
        return json.loads(capsys.readouterr().out)

    return asked


def test_the_boards_need_no_search(ask):
    found, reduction = ask(*ONE_FLIP, "--board", "start.txt", "--goal", "goal.txt"), build(OR, "1 -2", "1 2")
    assert "answer" not in found
    assert found["start"] == reduction.start.to_json() == read_board("start.txt").values
    assert found["goal"] == reduction.goal.to_json() == read_board("goal.txt").values


def test_a_yes_is_written_replayed_and_checked(ask, tmp_path):
    found = ask(*ONE_FLIP, "-o", "game.txt")
    record = read_record("game.txt")
    assert (found["answer"], found["flips"], found["replayed"]) == ("yes", [2], True)
    assert [tile.value for tile in record.start] == [value for row in found["start"] for value in row]
    assert replay(record).board.values == found["goal"]
    assert ask(*ONE_FLIP, "--check", "game.txt") == {"valid": True, "moves": 13_248, "rounds": 2}
    lines = (tmp_path / "game.txt").read_text().splitlines()
    lines[5000] = lines[5000][:-1] + "8"
    (tmp_path / "game.txt").write_text("\n".join(lines))
    assert ask(*ONE_FLIP, "--check", "game.txt", status=1)["line"] == 5001


def test_a_no_has_its_stage_and_writes_no_game(ask, tmp_path):
    found = ask("xor.cnf", "--from", "v 1, -2 0", "--to", "-1 2", "-o", "game.txt", "--animation", "game.gif")
    assert (found["answer"], found["stage"]) == ("no", "board")
    assert not list(tmp_path.glob("game.*"))
    assert ask("false.qdimacs", "--solve", "--max-states", "5", status=3)["answer"] == "unknown"


def test_a_cnf_without_its_solutions_is_a_qbf_and_gets_a_note(capsys):
    assert main(["or.cnf"]) == 0
    printed = capsys.readouterr()
    assert printed.out.startswith("QBF")
    assert "--from and --to" in printed.err


def test_a_large_qbf_is_refused_with_its_size(ask, tmp_path):
    chance = random.Random(20)
    clauses = [[v * chance.choice((1, -1)) for v in chance.sample(range(1, 21), 3)] for _ in range(91)]
    (tmp_path / "large.qdimacs").write_text(qdimacs(qbf("ae" * 10, *clauses)))
    rows, cols = build("large.qdimacs").shape
    assert f"{rows:,} x {cols:,}" in ask("large.qdimacs", status=2)["error"]
    assert "the limit is 4,000,000" in ask("large.qdimacs", "--solve", status=2)["error"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("or.cnf|--from|1 -2", "two of its solutions"),
        ("or.cnf|--from|1|--to|1 2", "the first solution: it gives variable 2 no value"),
        ("or.cnf|--from|1 2|--to|-1 -2", "the last solution: it does not satisfy clause 1"),
        ("or.cnf|--from|1 2 3|--to|1 2", "3 is no literal"),
        ("or.cnf|--from|1 1|--to|1 2", "variable 1 twice"),
        ("or.cnf|--from|x1 x2|--to|1 2", "'x1'"),
        ("or.cnf|--from||--to|1 2", "--from is empty"),
        ("long.cnf|--from|1 2 3 4|--to|1 2 3 4", "clause 1 has 4 literals"),
        ("false.qdimacs|--from|1|--to|1", "QDIMACS"),
        ("false.qdimacs|--rounds|0", "at least 1"),
        ("false.qdimacs|--stage|board", "--stage needs --solve"),
        ("false.qdimacs|--solve|--check|game.txt", "does not go with"),
        ("false.qdimacs|-o|false.qdimacs", "cannot hold both"),
        ("false.qdimacs|--animation|game.mp4", ".gif"),
        ("or.cnf|--from|1 2|--to|1 2|--solve|--stage|graph", "only a QBF"),
        ("or.cnf|--from|1 2|--to|1 2|--rounds|100000|-o|game.txt", "yes, but game.txt was not written"),
        ("missing.cnf", "cannot read"),
    ],
)
def test_bad_input_gets_a_message(ask, arguments, message):
    assert message in ask(*arguments.split("|"), status=2)["error"]
