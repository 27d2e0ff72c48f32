"""Proofs, outside models and strategies: good ones pass, and tampered ones do not."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from itertools import groupby

import pytest
from dratify import check_proof, parse_dimacs
from pysat.solvers import Solver

from tests.support.processes import needs
from tests.support.sat_questions import seeded_cases
from toolkit.errors import CheckFailed, InputError, OutOfBudget
from toolkit.formats import parse_record
from toolkit.games import GAMES, Move
from toolkit.replay import replay
from toolkit.sat import Strategy, ask, check_model, check_strategy, decide, encode, read_strategy, write_strategy
from toolkit.sat.encoder import Encoder
from toolkit.sat.referee import check_game
from toolkit.sat.solvers import SAT_SOLVERS, Session

PROVERS = [name for name, abilities in SAT_SOLVERS.items() if abilities.proves]
HOSTILE = ask("4 2 ./. 2 8", tile=16, moves=4, spawns="hostile")

# What release 0.1 writes. Every later release must read it.
STRATEGY_FORMAT_1 = """{"strategy_format": 1, "first": [2], "branches": [
{"board": [[4, 4, 2]], "hint": [2, 4], "slide": "L", "replies": []},
{"board": [[4, 4, 4]], "hint": [2, 4], "slide": "L", "replies": []},
{"board": [[2, 2, 4]], "hint": [2, 4], "slide": "L", "replies": [0, 1]}
]}
"""


@pytest.fixture
def files(tmp_path):
    return {"dimacs": tmp_path / "formula.cnf", "proof": tmp_path / "proof.drat"}


def verifies(dimacs, proof):
    return check_proof(parse_dimacs(dimacs.read_text()), proof.read_text()).ok


@pytest.mark.parametrize("spawns", ["helpful", "none", "scripted"])
@pytest.mark.parametrize("game", GAMES)
@pytest.mark.sampled
def test_the_proof_of_every_no_verifies(game, spawns, files):
    for question, _ in seeded_cases(game, spawns, 6, seed=2)[1::2]:
        assert decide(question, **files).proof_moves == question.moves
        assert verifies(**files)


@pytest.mark.parametrize(
    "solver", [PROVERS[0], *(pytest.param(name, marks=pytest.mark.extended) for name in PROVERS[1:])]
)
def test_a_proof_from_the_rules_alone_verifies_and_needs_its_lemmas(solver, files):
    question = ask("new:2x3", tile=16, moves=3)
    assert decide(question, solver=solver, aids=(), **files).answer == "no"
    assert verifies(**files)
    encode(question.within(4), aids=()).write(files["dimacs"])
    assert not verifies(**files)
    encode(question, aids=()).write(files["dimacs"])
    files["proof"].write_text("0\n")
    assert not verifies(**files)


@pytest.mark.parametrize("moves", [12, None])
@pytest.mark.extended
def test_a_shortest_game_brings_the_proof_that_one_move_fewer_fails(moves, files):
    question = ask("4 2 ./. 2 8", tile=32, moves=moves)
    found = decide(question, shortest=True, **files)
    assert found.proof_moves == found.moves - 1 > 0
    assert files["dimacs"].read_text() == encode(question.within(found.proof_moves)).dimacs()
    assert verifies(**files)


def test_a_shortest_game_outlives_a_proof_that_is_cut_short(files, monkeypatch):
    def out_of_time(session):
        raise OutOfBudget("out of time")

    monkeypatch.setattr(Session, "proof", out_of_time)
    files["proof"].write_text("0\n")
    with pytest.warns(UserWarning, match="cut short; .* is from an earlier run"):
        assert decide(ask("2 2/4 .", tile=8), shortest=True, **files).moves == 2


def test_a_yes_writes_no_proof_and_says_so(files):
    with pytest.warns(UserWarning, match="no proof was written"):
        decide(ask("2 2/. .", tile=4, moves=1), **files)
    assert not files["proof"].exists()


@pytest.mark.parametrize("solver", PROVERS)
def test_no_rest_of_a_proof_lands_in_a_later_one(solver, files):
    """After a yes python-sat leaves its C stream unflushed, and the next proof gets the same descriptor."""
    with pytest.warns(UserWarning, match="no proof was written"):
        assert decide(ask("new:2x3", tile=16, moves=4), solver=solver, aids=(), **files).answer == "yes"
    assert decide(ask("new:2x3", tile=16, moves=2), solver=solver, aids=(), **files).answer == "no"
    assert verifies(**files)


def test_no_rest_of_a_proof_lands_in_a_file_that_is_opened_later(tmp_path):
    script = f"""
import os
from toolkit.sat import ask, decide
os.chdir({str(tmp_path)!r})
for solver in {PROVERS}:
    decide(ask("new:2x3", tile=16, moves=4), solver=solver, aids=(), proof="proof.drat")
    os.open(solver, os.O_WRONLY | os.O_CREAT)
"""
    subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert {path.name: path.stat().st_size for path in tmp_path.iterdir()} == dict.fromkeys(PROVERS, 0)


def test_the_comments_of_a_dimacs_file_suffice_to_read_a_model():
    question = ask("1 2 ./3 . 3", goal="? ? 1/6 ? ?", moves=3, game="threes", deck=[1, 2], next=2)
    encoding = encode(question)
    lines = encoding.dimacs().splitlines()
    names = dict(line[2:].split(" = ") for line in lines if line.startswith("c ") and " = " in line)
    clauses = [[int(word) for word in line.split()[:-1]] for line in lines if line[0] not in "cp"]
    assert f"p cnf {encoding.variables} {len(clauses)}" in lines
    with Solver(bootstrap_with=clauses) as solver:
        assert solver.solve()
        model = solver.get_model()
    true = {name for name, literal in names.items() if int(literal) in model}
    record = encoding.decode(model)
    for t, (direction, ((row, col, value),)) in enumerate(record.moves, 1):
        assert {f"slide[{t},{direction}]", f"spawn[{t},{row},{col}]", f"spawned[{t},{value}]"} <= true
    end = replay(record).board.values
    assert {f"cell[{t},{row},{col},{end[row][col]}]" for row in range(2) for col in range(3)} | {f"goal[{t}]"} <= true


def test_qdimacs_quantifies_each_variable_once_and_alternates_with_the_moves():
    encoding = encode(HOSTILE)
    blocks = [line.split() for line in encoding.dimacs().splitlines() if line[0] in "ae"]
    assert re.fullmatch("e(ae)+", "".join(block[0] for block in blocks))
    assert [int(word) for block in blocks for word in block[1:-1]] == list(range(1, encoding.variables + 1))
    slides = [(x, t, "e") for (t, _), x in encoding.groups["slide"].items()]
    spawns = [(x, int(t), "a") for (choice, t, _), x in encoding.groups["dealer"].items() if choice != "hint"]
    turns = [turn for turn, _ in groupby((t, quantifier) for _, t, quantifier in sorted(slides + spawns))]
    assert turns == [(t, quantifier) for t in (1, 2, 3, 4) for quantifier in "ea"]
    assert {str(x) for x, _, _ in spawns} == {word for block in blocks if block[0] == "a" for word in block[1:-1]}


@needs("cadical")
def test_an_outside_solvers_output_decodes_into_a_record(files, tmp_path):
    question, model = ask("new:3x4", tile=12, moves=4, game="threes"), tmp_path / "model.txt"
    encode(question).write(files["dimacs"])
    model.write_bytes(subprocess.run(["cadical", files["dimacs"]], capture_output=True, check=False).stdout)
    verdict = replay(check_model(question, model).record, new_game=True)
    assert (verdict.legal, verdict.max_tile) == (True, 12)


def test_a_wrong_model_is_refused():
    question = ask("2 2/4 .", tile=8, moves=2)
    encoding = encode(question)
    with Solver(bootstrap_with=encoding.clauses) as solver:
        solver.solve()
        model = solver.get_model()
    assert check_model(question, [x for x in model if x > 0]).moves == 2
    slides = {x for (t, _), x in encoding.groups["slide"].items() if t == 1}
    with pytest.raises(CheckFailed, match="does not satisfy clause"):
        check_model(question, [-x if abs(x) in slides else x for x in model])
    with pytest.raises(InputError, match="beyond"):
        check_model(question.within(1), model)
    with pytest.raises(InputError, match="both true and false"):
        check_model(question, [*model, -1])


@pytest.mark.parametrize(
    ("options", "text", "reason"),
    [
        ({}, "start 0 0 4 0 1 4\nL 0 1 2", "does not start"),
        ({}, "start 0 0 2 0 1 2\nL 0 1 8", "8 cannot spawn"),
        ({}, "start 0 0 2 0 1 2\nL 0 1 4", "short of the goal"),
        ({}, "start 0 0 2 0 1 2\nL 0 1 4\nL 0 1 2", "takes 2 moves"),
        ({"spawns": "none"}, "start 0 0 2 0 1 2\nL 0 1 8", "spawns nothing"),
        ({"spawns": [(0, 1, 2)]}, "start 0 0 2 0 1 2\nL 0 1 8", r"spawns 2 at \(0, 1\)"),
        ({"board": "new:1x2"}, "start 0 0 8 0 1 2", "not a new game"),
    ],
)
def test_the_referee_rejects_a_game_that_does_not_answer_the_question(options, text, reason):
    with pytest.raises(CheckFailed, match=reason):
        check_game(ask(**{"board": "2 2", "tile": 8, "moves": 1, **options}), parse_record(f"size 1 2\n{text}"))


def test_a_fault_in_the_encoding_cannot_pass_for_a_yes(monkeypatch):
    decode = Encoder.record
    monkeypatch.setattr(Encoder, "record", lambda *args: replace(decode(*args), moves=(Move("U", ()),)))
    with pytest.raises(CheckFailed):
        decide(ask("2 2/. .", tile=4, moves=1))


@pytest.mark.parametrize("game", GAMES)
def test_a_strategy_survives_its_file(game, tmp_path):
    for question, _ in seeded_cases(game, "hostile", 6, seed=2)[::2]:
        found = decide(question, solver="direct")
        write_strategy(found.strategy, tmp_path / "tree.json")
        checked = check_strategy(question, tmp_path / "tree.json")
        assert (checked.answer, checked.record, str(checked.strategy)) == ("yes", found.record, str(found.strategy))


def test_strategy_format_1_stays_readable(tmp_path):
    (tmp_path / "tree.json").write_text(STRATEGY_FORMAT_1)
    assert check_strategy(ask("2 2 4", tile=8, moves=2, spawns="hostile"), tmp_path / "tree.json").moves == 2


def test_a_strategy_must_answer_every_spawn_in_time(tmp_path):
    strategy, path = decide(HOSTILE, shortest=True).strategy, tmp_path / "tree.json"
    with pytest.raises(CheckFailed, match="no move is left"):
        check_strategy(HOSTILE.within(strategy.moves - 1), strategy)
    with pytest.raises(CheckFailed, match="no slide"):
        check_strategy(HOSTILE, Strategy(()))
    write_strategy(strategy, path)
    whole = path.read_text()
    for index, branch in enumerate(strategy.branches):
        for dropped in range(len(branch.replies)):
            stored = json.loads(whole)
            del stored["branches"][index]["replies"][dropped]
            path.write_text(json.dumps(stored))
            with pytest.raises(CheckFailed, match="no slide"):
                check_strategy(HOSTILE, path)
    path.write_text(STRATEGY_FORMAT_1.replace('"L", "replies": []', '"U", "replies": []'))
    with pytest.raises(CheckFailed, match=r'"4 4 2 /" .* illegal'):
        check_strategy(ask("2 2 4", tile=8, moves=2, spawns="hostile"), path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('format": 1', 'format": 2', "upgrade"),
        ("strategy_format", "format", "no strategy"),
        ("\n]}", "", "cut short"),
        ("[0, 1]", "[0, 2]", "branch 2: .* earlier branches"),
        ("[2],", "[3],", "first: "),
        ("[[4, 4, 2]]", "[[4, 4, 3]]", r"branch 0: cell \(0, 2\)"),
        ("[[4, 4, 2]]", "4", "branch 0: expected an object"),
        ('"L"', "[]", "the slide must be"),
    ],
)
def test_a_malformed_strategy_names_its_fault(old, new, message, tmp_path):
    (tmp_path / "tree.json").write_text(STRATEGY_FORMAT_1.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_strategy(tmp_path / "tree.json")
