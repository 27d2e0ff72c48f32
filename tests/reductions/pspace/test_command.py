"""The two commands: as real processes and, where only the options matter, in this one."""

import json

import pytest

from reductions.pspace import reduce_qbf
from reductions.pspace.__main__ import main
from reductions.pspace.membership.__main__ import main as membership
from tests.support.processes import answer, needs, run
from tests.support.qbf_families import EMPTY_CLAUSE, EQUAL, EXISTS, FOR_ALL, NO_CLAUSE, qbf, qdimacs
from toolkit.formats import read_board, read_qdimacs
from toolkit.replay import replay

FORMULAS = {
    "true": NO_CLAUSE,
    "empty": EMPTY_CLAUSE,
    "exists": EXISTS,
    "false": FOR_ALL,
    "equal": qbf("ae", *EQUAL),
    "long": qbf("a" * 12, [1, -1]),
    "wide": qbf("e" * 170, *[[variable] for variable in range(1, 171)]),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name, formula in FORMULAS.items():
        (tmp_path / name).write_text(qdimacs(formula))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def call(folder, capsys):
    def called(arguments, command=main, status=0):
        assert command([*arguments.split(), "--json"]) == status
        return json.loads(capsys.readouterr().out)

    return called


@pytest.mark.parametrize("module", ["reductions.pspace", "reductions.pspace.membership"])
def test_help_has_examples(module):
    assert f"\n  python -m {module} " in run(module, "--help").stdout.partition("examples:")[2]


def test_the_sizes_need_no_heavy_library():
    done = run("reductions.pspace - --json", input=qdimacs(EXISTS), python=["-X", "importtime"])
    assert json.loads(done.stdout) == {
        "qbf": {"variables": 1, "universal": 0, "clauses": 1},
        "graph": {"vertices": 12, "edges": 14},
        "cnf": {"variables": 14, "clauses": 14},
        "game": {"rows": 32, "cols": 213, "cells": 6816, "moves_per_round": 146},
    }
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "reductions.ncl" in imported
    assert not imported & {"numba", "matplotlib", "sympy", "networkx", "pysat"}


@pytest.mark.extended
def test_a_true_formula_yields_a_record_that_checks_until_it_is_changed(tmp_path):
    formula, record = tmp_path / "true.qdimacs", tmp_path / "game.txt"
    formula.write_text(qdimacs(NO_CLAUSE))
    solved = answer("reductions.pspace", formula, "--solve", "-o", record)
    assert (solved["answer"], solved["stage"], solved["rounds"]) == ("yes", "graph", 5)
    checked = answer("reductions.pspace", formula, "--plain", "--check", record)
    assert checked == {"valid": True, **{key: solved[key] for key in ("moves", "spawns", "rounds")}}
    assert answer("toolkit.replay", record)["moves"] == solved["moves"]
    forged = record.read_text().replace(" 0 256", " 0 512", 1)
    done = run("reductions.pspace", formula, "--plain", "--check", "-", input=forged)
    assert done.returncode == 1
    assert done.stdout.startswith("INVALID at line 21 (move 1): the oracle spawns 256 at (3, 0)")


def test_a_false_formula_names_the_stage_and_leaves_the_old_record(tmp_path):
    (record := tmp_path / "game.txt").write_text("precious")
    done = run("reductions.pspace - -o", record, input=qdimacs(FOR_ALL))
    assert done.returncode == 0
    assert "no: the formula is false\nsearch of the constraint graph: the moves reach 408 orientations" in done.stdout
    assert "was not written" in done.stderr
    assert record.read_text() == "precious"


def test_a_fault_in_the_formula_is_cited_by_line():
    done = run("reductions.pspace - --solve", input="p cnf 1 1\ne 1 0\nx1 or 0\n")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("error: standard input: line 3: ")


def test_the_board_stage_is_named(call):
    report = call("empty --solve --stage board")
    assert (report["answer"], report["stage"]) == ("no", "board")


@pytest.mark.parametrize("options", ["--max-states 100", "--seconds 1e-9", "--stage board --max-states 100"])
def test_a_cap_gives_unknown_and_status_3(call, options):
    assert call(f"false --solve {options}", status=3)["answer"] == "unknown"


def test_the_flips_of_a_yes_play_the_graph_to_its_goal(call):
    report, reduction = call("equal --solve --no-replay"), reduce_qbf(FORMULAS["equal"])
    assert (report["answer"], report["moves"]) == ("yes", None)
    assert reduction.graph.play(flip - 1 for flip in report["flips"]) == reduction.graph.turned(reduction.goal)


def test_the_board_file_reads_back(call):
    call("exists --board board.txt")
    assert read_board("board.txt") == reduce_qbf(EXISTS).game.board()


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ("true --solve --no-replay", "5 rounds"),
        ("true --show graph", "three marked edges"),
        ("--show AND", "both inputs"),
    ],
)
@pytest.mark.extended
def test_pictures_are_written(call, folder, arguments, text):
    call(f"{arguments} --picture picture.svg")
    assert text in (folder / "picture.svg").read_text()


@pytest.mark.slow
def test_all_gadgets_on_one_sheet(tmp_path):
    assert answer("reductions.pspace --show gadgets --picture", tmp_path / "all.pdf").keys() == {"picture"}
    assert (tmp_path / "all.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give a FORMULA"),
        ("missing", "missing: cannot read"),
        ("true --check missing", "missing: cannot read"),
        ("true --check false", "false: line 1: "),
        ("true --check true --solve", "does not go with"),
        ("true --stage board", "--stage needs --solve"),
        ("true --plain", "--plain needs --check"),
        ("true --show graph", "--show needs --picture"),
        ("true --no-replay -o game.txt", "does not go with --no-replay"),
        ("true --solve --max-states 0", "at least 1"),
        ("true --solve --seconds 0", "above 0"),
        ("- --check -", "not both"),
        ("true -o true", "cannot hold both"),
        ("true -o missing/game.txt", "no such folder"),
        ("true --picture board.gif", ".png, .svg, .pdf"),
        ("long -o game.txt", "past the limit of 30,000,000"),
        ("wide --board board.txt", "past the limit of 10,000,000"),
        ("wide --picture board.png", "past the limit of 10,000,000"),
        ("wide --check true", "past the limit of 10,000,000"),
        ("wide --solve --picture graph.png --show graph", "500 at most"),
        ("long --solve --stage board --board board.txt", "100,000 at most"),
    ],
)
def test_bad_input_gets_status_2_and_writes_nothing(call, folder, arguments, message):
    assert message in call(arguments, status=2)["error"]
    assert {path.name: path.read_text() for path in folder.iterdir()} == {n: qdimacs(f) for n, f in FORMULAS.items()}


def test_membership_writes_the_qbf_and_a_game(tmp_path):
    written, record = tmp_path / "reach.qdimacs", tmp_path / "game.txt"
    report = answer(
        "reductions.pspace.membership - --tile 8 --depth 2 --solve -o", record, "--qdimacs", written, input="2 2\n. ."
    )
    verdict = replay(record)
    assert (report["answer"], report["moves"]) == ("yes", verdict.moves)
    assert (verdict.legal, verdict.max_tile) == (True, 8)
    assert len(read_qdimacs(written).matrix.clauses) == report["clauses"]


@needs("depqbf")
def test_membership_of_a_formulas_graph(call):
    assert call("--formula exists --depth 4 --solve --solver depqbf", membership)["answer"] == "no"
    assert len(call("--formula exists --depth 5 --solve", membership)["turns"]) >= 19
    assert call("--formula false --depth 9 --solve --seconds 1e-9", membership, status=3)["answer"] == "unknown"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--depth 1", "BOARD --formula is required"),
        ("--formula true --depth 1 --tile 8", "--tile goes with a board"),
        ("2,2/4,4 --tile 8 --depth 1 -o game.txt", "needs --solve"),
        ("2,2/4,4 --tile 8 --depth 1 --solve --solver guess", "unknown solver"),
        ("2,2/4,4 --tile 8 --depth 1 --solve --solver depqbf -o game.txt", "gives no game"),
        ("--formula true --depth 1 --qdimacs true", "cannot hold both"),
        ("--formula wide --depth 200", "the depth may be"),
    ],
)
def test_bad_input_to_membership(call, arguments, message):
    assert message in call(arguments, membership, status=2)["error"]
