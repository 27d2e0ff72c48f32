"""The ceilings of Threes!: the search from above, its shipped figures, and the plain checker of the manual."""

import json
import re
import shlex
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import pytest

from tests.support.processes import run
from toolkit._budget import Budget
from toolkit.bounds import api, bounds, shipped
from toolkit.bounds.__main__ import main
from toolkit.bounds.proof import search_from_above
from toolkit.errors import CheckFailed, OutOfBudget
from toolkit.games import Move, Record, get_rules
from toolkit.games.topology import Rectangle
from toolkit.replay import replay
from toolkit.solve import solve
from toolkit.theory.ceilings import ONE_FINAL_TILE, SEARCHED_SHAPES, searched_ceilings
from toolkit.theory.forms import envelope_form
from toolkit.witness import load_witness

slow = pytest.mark.slow
THREES, NAMES = get_rules("threes"), ("max_score", ONE_FINAL_TILE)
MANUAL = (Path(__file__).parents[2] / "docs" / "bounds.md").read_text(encoding="utf-8")
CHECKER = re.search(r"```python\n(import sys\n.*?)```", MANUAL, re.DOTALL)[1]


def ceilings(shape):
    return searched_ceilings(Rectangle(*shape), THREES)


@cache
def closed_set(shape, name):
    return search_from_above(shape, name, Budget()).text()


def checked(text, folder):
    (folder / "check.py").write_text(CHECKER)
    (folder / "set.txt").write_text(text)
    # Without site-packages, so that it cannot lean on the toolkit.
    command = [sys.executable, "-I", "-S", "check.py", "set.txt"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("shape", SEARCHED_SHAPES)
def test_a_game_attains_each_ceiling_and_the_manual_lists_it(shape):
    table, found = bounds(*shape[::-1], "threes"), ceilings(shape)
    for name in NAMES:
        verdict = load_witness(table[name].witness).verdict
        assert (table[name].kind, table[name].value, verdict.score) == ("exact", found[name].value, found[name].value)
    assert verdict.board.tile_ranks().count(THREES.final_rank) == 1
    assert table["max_score_witnessed"].value == table["max_score"].value
    assert table["max_score"].value < envelope_form(Rectangle(*shape)).value(shape[0] * shape[1])
    figures = " | ".join(f"{found[name].value:,} | {found[name].boards:,}" for name in NAMES)
    assert f"| {shape[0]}x{shape[1]} | {figures} |" in MANUAL


def test_the_manual_shows_the_last_board_of_the_best_game():
    record = load_witness("threes-4x4-max-score").record
    before = replay(replace(record, moves=record.moves[:-1])).board
    shown = re.search(r"```text\n(.*?)```", MANUAL, re.DOTALL)[1].replace(".", "0").splitlines()
    board = THREES.board([[*map(int, line.split())] for line in shown])
    assert board.canonical() == before.canonical()
    assert THREES.score(THREES.slide(board, "U").board) + 3**9 == 7_243_344


def test_the_witnessed_line_stays_for_programs_but_not_for_readers():
    done = run("toolkit.bounds 4 4 --json", python=["-X", "importtime"])
    lines = {line["name"]: line for line in json.loads(done.stdout)["bounds"] if line["game"] == "threes"}
    assert (lines["max_score"]["kind"], lines["max_score_witnessed"]["value"]) == ("exact", 7_243_344)
    assert "numba" not in done.stderr
    assert "witnessed" not in str(bounds(4, 4))


@pytest.mark.parametrize(
    "shape", [*SEARCHED_SHAPES[:3], *(pytest.param(shape, marks=slow) for shape in SEARCHED_SHAPES[3:])]
)
@pytest.mark.extended
def test_the_command_in_the_data_proves_the_ceilings_again(shape, capsys):
    found = ceilings(shape)
    assert main([*shlex.split(found["max_score"].command)[3:], "--quiet"]) == 0
    text = " ".join(capsys.readouterr().out.split())
    for name, value, boards, _ in found.values():
        assert re.search(f"Proved again: threes {name} <= {value:,}. [^.]* {boards:,} boards", text)


@pytest.mark.parametrize("change", [-1, 1])
def test_prove_catches_a_wrong_ceiling(change, monkeypatch):
    wrong = {name: ceiling._replace(value=ceiling.value + change) for name, ceiling in ceilings((2, 3)).items()}
    monkeypatch.setattr(api, "searched_ceilings", lambda topology, rules: wrong)
    with pytest.raises(CheckFailed, match="the search gives 2,263,545"):
        bounds(2, 3, "threes", prove=True)


def test_a_spent_budget_proves_nothing():
    with pytest.raises(OutOfBudget):
        search_from_above((3, 3), "max_score", Budget(1e-9))


@slow
def test_the_exhaustive_solver_agrees_on_2x3():
    exact = solve(2, 3, "threes", objective="extremes", keep=False, progress=False)
    assert exact.max_score == search_from_above((2, 3), "max_score", Budget()).ceiling
    assert exact.min_score == bounds(2, 3, "threes")["min_score"].value


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("shape", [(2, 3), (4, 2), pytest.param((3, 3), marks=slow), pytest.param((3, 4), marks=slow)])
def test_the_checker_accepts_a_closed_set(shape, name, tmp_path):
    claim = f"proved: on {shape[0]}x{shape[1]}, {name} <= {ceilings(shape)[name].value}\n"
    assert checked(closed_set(shape, name), tmp_path).stdout == claim
    assert (shape, name) != ((3, 3), "max_score") or claim in MANUAL


def test_the_command_writes_the_closed_sets(tmp_path):
    assert main(["2", "3", "--game", "fives", "--prove", "--closed-sets", str(tmp_path)]) == 0
    assert {path.stem: path.read_text() for path in tmp_path.iterdir()} == {n: closed_set((2, 3), n) for n in NAMES}


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("max_score", lambda text: text.replace("3346110", "3346109"), "is missing"),
        (ONE_FINAL_TILE, lambda text: text.replace("2972133", "2972132"), "is missing"),
        (ONE_FINAL_TILE, lambda text: text.replace(ONE_FINAL_TILE, "max_score"), "is missing"),
        ("max_score", lambda text: text.replace("2 4", "3 3"), "without a 12288"),
        ("max_score", lambda text: text.partition("\n")[0], "is missing"),
        ("max_score", lambda text: text + "s.../...s\n", "has no large tile"),
        ("max_score", lambda text: text + "D.../s..s\n", "is missing"),
    ],
)
def test_the_checker_rejects_a_tampered_set(name, change, message, tmp_path):
    done = checked(change(closed_set((2, 4), name)), tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr


def test_the_checker_misses_any_predecessor_that_is_taken_out(tmp_path):
    closed = search_from_above((2, 3), "max_score", Budget())
    for board in Random(0).sample(closed.game.predecessors(closed.boards).tolist(), 8):
        fewer = closed._replace(boards=closed.boards[closed.boards != board])
        assert "is missing" in checked(fewer.text(), tmp_path).stderr


@pytest.mark.parametrize(
    ("shape", "rules"),
    [
        ((4, 4), replace(THREES, spawns_in_lanes=False)),
        ((4, 4), get_rules("threes", walls=[(0, 0)])),
        ((2, 2), get_rules("threes", depth=2)),
        ((2, 5), THREES),
        ((5, 5), get_rules("fives")),
    ],
    ids=str,
)
def test_where_the_search_proves_nothing_the_envelope_stands(shape, rules):
    table, topology = bounds(*shape, rules), rules.on(*shape)
    assert (table["max_score"].value, table["max_score"].kind) == (
        envelope_form(topology).value(len(topology)),
        "upper",
    )
    assert ONE_FINAL_TILE not in {bound.name for bound in table}


def test_the_manual_has_the_ceiling_of_5x5():
    assert f"{bounds(5, 5, 'threes')['max_score'].value:,} on 5x5" in MANUAL


def test_another_deck_keeps_the_ceiling_but_not_the_witness():
    bound = bounds(4, 4, get_rules("threes", deck=(5, 5, 5)))["max_score"]
    assert (bound.value, bound.status) == (7_243_344, "proved")


def test_without_bonuses_the_cards_set_the_ceiling():
    rules = get_rules("threes", bonus_odds=0)
    assert [bounds(*shape, rules)["max_tile"].value for shape in ((3, 3), (3, 4), (1, 13))] == [768, 6144, 12288]
    assert bounds(3, 3, rules)["max_score"].value == sum(3**k for k in range(1, 10))
    assert bounds(2, 3, get_rules("threes", bonus_odds=1))["max_score"].status == "proved"


def test_the_best_game_of_threes_is_one_of_fives():
    fives, table = get_rules("fives"), bounds(4, 4, "fives")

    def translated(tiles):
        return tuple(tile._replace(value=fives.tiles.value(THREES.tiles.rank(tile.value))) for tile in tiles)

    record = load_witness(table["max_score"].witness).record
    moves = tuple(Move(move.direction, translated(move.spawns)) for move in record.moves)
    verdict = replay(Record(fives, (4, 4), translated(record.start), moves), new_game=True)
    assert (verdict.legal, verdict.score, verdict.max_tile) == (True, table["max_score"].value, table["max_tile"].value)


def is_quick(solved):
    return solved.shape == (1, 5) and not solved.rules.cards


@pytest.mark.parametrize(
    "solved",
    [solved if is_quick(solved) else pytest.param(solved, marks=slow) for solved in shipped.all_solved()],
    ids=lambda solved: f"{solved.rules} {solved.shape}",
)
def test_the_table_uses_what_solve_knows(solved):
    table = bounds(*solved.shape[::-1], solved.rules, prove=True, progress=False)
    assert {name: (table[name].value, table[name].status) for name in solved.figures} == {
        name: (value, "exhaustive") for name, value in solved.figures.items()
    }
    assert "Solved again" in str(table)


def test_prove_catches_a_wrong_solved_figure(monkeypatch):
    solved = shipped.solved_extremes((1, 5), get_rules())
    monkeypatch.setattr(shipped, "all_solved", lambda: [solved._replace(figures={**solved.figures, "max_score": 4})])
    with pytest.raises(CheckFailed, match="solving gives"):
        bounds(1, 5, "2048", prove=True)


def test_prove_searches_a_tiny_board_completely():
    assert bounds(1, 3, "threes", prove=True)["max_score"].status == "exhaustive"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("5 5 --game threes --prove", "nothing to run"),
        ("4 4 --game 2048 --prove", "nothing to run"),
        ("4 4 --game threes-kylen314 --prove", "nothing to run"),
        ("4 4 --wall 0,0 --prove", "nothing to run"),
        ("4 4 --closed-sets .", "goes with --prove"),
        ("2 2 --prove --closed-sets .", "from 2x3 to 4x4"),
        ("4 4 --prove --closed-sets no/such/folder", "no such folder"),
        ("4 4 --prove --closed-sets ''", "is empty"),
    ],
)
def test_what_cannot_be_proved_or_written_is_refused_at_once(arguments, message, capsys):
    assert main(shlex.split(arguments)) == 2
    assert message in capsys.readouterr().err
