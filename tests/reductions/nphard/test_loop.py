"""Closing the loop: a formula to a board, and the board through toolkit.sat back to a CNF with the same answer."""

import json

import pytest

from reductions.nphard import build
from tests.support.cnf_families import BOARDS, assignments
from tests.support.processes import answer
from toolkit.formats import Cnf
from toolkit.games import Board
from toolkit.sat import ask, decide

# Counters tell a solver nothing on a full board, and CaDiCaL's simplifications cost more than they save.
QUICKEST = {"solver": "minisat22", "shortest": True, "aids": ("sharing", "pruning"), "force": True}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("formula", "board"),
    [
        (Cnf(0, []), "2048"),
        (Cnf(0, []), "threes"),
        slow(Cnf(0, []), "no spawns"),
        slow(Cnf(1, []), "2048"),
        slow(Cnf(1, []), "threes"),
        slow(Cnf(1, [[1]]), "threes"),
    ],
    ids=str,
)
def test_a_model_of_the_boards_cnf_is_a_model_of_the_formula(formula, board):
    reduction = build(formula, **BOARDS[board])
    spawns = "none" if reduction.spawns == "none" else "helpful"
    question = ask(
        reduction.board, game=reduction.rules, spawns=spawns, tile=reduction.target, moves=reduction.most_moves
    )
    found = decide(question, **QUICKEST)
    assert (found.answer, found.moves, found.shortest) == ("yes", reduction.most_moves, True)
    assignment = reduction.assignment_for(found.record)
    assert assignment in assignments(formula)
    assert all(set(assignment) & set(clause) for clause in formula.clauses)


@pytest.mark.parametrize(
    ("clauses", "assignment"),
    [([[1]], (1,)), ([[-1]], (-1,)), ([[1], [-1]], None), slow([[1, 2], [-1]], (-1, 2))],
    ids=str,
)
def test_the_cnf_of_a_compact_board_has_the_formulas_answer(clauses, assignment):
    reduction = build(clauses, construction="compact")
    found = decide(ask(reduction.board, tile=reduction.target, moves=reduction.most_moves), **QUICKEST)
    assert found.answer == ("yes" if assignment else "no")
    assert (found.record and reduction.assignment_for(found.record)) == assignment


@pytest.mark.parametrize(("slides", "expected"), [("RURULUR", "yes"), ("LULDRULUR", "no")], ids=["open", "shut"])
def test_the_cnf_of_a_door_is_satisfiable_only_if_it_is_open(slides, expected):
    """The door is cut from the board of (x1) just as the route tries it. Passing leaves a 4 on its landing cell."""
    reduction = build([[1]])
    board = reduction.board
    for direction in slides:
        after = reduction.rules.slide(board, direction)
        board = after.board.with_ranks({after.entries[0]: 1})
    (row, col), top, left = next(site.landing for site in reduction.layout.sites if site.kind == "door"), 16, 25
    door = Board(tuple(line[left:33] for line in board.ranks[top:27]), board.tiles)
    pattern = [["?"] * door.shape[1] for _ in door.ranks]
    pattern[row - top][col - left] = "4"
    assert decide(ask(door, goal="/".join(map(" ".join, pattern)), moves=3), **QUICKEST).answer == expected


@pytest.mark.slow
def test_the_commands_close_the_loop_through_the_json_board(tmp_path):
    said = answer("reductions.nphard - --game threes", input="p cnf 1 0\n")
    (tmp_path / "board.json").write_text(json.dumps(said))
    options = f"--game threes --tile {said['target']} --moves {said['most_moves']} --solver minisat22 --shortest"
    assert answer(f"toolkit.sat {options}", tmp_path / "board.json")["moves"] == said["most_moves"]
