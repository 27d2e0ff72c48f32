"""Walls, boxes and boards of a user's own."""

import pickle
from dataclasses import replace
from random import Random

import pytest

from tests.support.variants import HEXAGON_GAME, without_down
from toolkit.errors import InputError
from toolkit.games import Board, Topology, get_rules, random_game
from toolkit.games.board import images, lanes

CUBE = get_rules(depth=2)


def test_a_wall_splits_its_lanes():
    rules = get_rules(walls=[(0, 2)])
    after = rules.slide(rules.board([[2, 2, 0, 2, 2], [0, 2, 0, 0, 2]]), "L")
    assert (after.board.inline(), after.points) == ("4 . X 4 ./4 . . . .", 12)
    assert after.entries == ((0, 1), (0, 4), (1, 4))
    assert (0, 2) not in rules.spawn_cells(after)


def test_a_box_slides_through_its_planes():
    board = CUBE.board([[2, 0], [0, 4], [2, 8], [0, 0]])
    assert (board.shape, board.size) == ((4, 2), (2, 2))
    assert CUBE.slide(board, "F").board.inline() == "4 8/. 4//. ./. ."
    assert CUBE.slide(board, "B").board.inline() == ". ./. .//4 8/. 4"
    assert CUBE.slide(board, "U").board.inline() == "2 4/. .//2 8/. ."
    assert str(board) == "2 .\n. 4\n\n2 8\n. ."


@pytest.mark.parametrize(
    ("rules", "size", "cells", "symmetries"),
    [
        (get_rules(), (3, 3), 9, 8),
        (get_rules(), (1, 3), 3, 2),
        (get_rules(walls=[(1, 1)]), (3, 3), 8, 8),
        (get_rules(walls=[(0, 0)]), (3, 3), 8, 2),
        (get_rules(walls=[(0, 1)]), (3, 4), 11, 1),
        (CUBE, (2, 2), 8, 48),
        (CUBE, (2, 3), 12, 16),
        (get_rules(depth=4), (2, 3), 24, 8),
        (get_rules(depth=3), (1, 1), 3, 2),
        (get_rules(depth=2, walls=[(3, 1)]), (2, 2), 7, 6),
        (HEXAGON_GAME, (3, 3), 7, 12),
        (HEXAGON_GAME, (5, 5), 19, 12),
        (replace(get_rules(), topology=without_down), (2, 3), 6, 2),
    ],
    ids=str,
)
def test_each_symmetry_commutes_with_the_slides(rules, size, cells, symmetries):
    topology, rng = rules.on(*size), Random(0)
    assert (len(topology), len(topology.symmetries)) == (cells, symmetries)
    for _ in range(5):
        board = rules.empty_board(*size).with_ranks({cell: rng.choice([0, 1, 1, 2]) for cell in topology.cells})

        def moved(board, cells):
            return board.with_ranks({image: board.ranks[row][col] for (row, col), image in cells.items()})

        assert board.symmetries() == {moved(board, symmetry.cells) for symmetry in topology.symmetries}
        for cells, directions in topology.symmetries:
            expected = {directions[way]: moved(after.board, cells) for way, after in rules.slides(board).items()}
            assert {way: after.board for way, after in rules.slides(moved(board, cells)).items()} == expected


@pytest.mark.parametrize("game", ["2048", "threes"])
def test_a_rectangle_from_its_lanes_plays_as_the_usual_one(game):
    listed = replace(get_rules(game), topology=lambda rows, cols: Topology(lanes(rows, cols)))
    assert random_game(3, 4, listed, seed=1).moves == random_game(3, 4, game, seed=1).moves
    grid = ((1, 2, 3), (4, 5, 6), (7, 8, 9))
    assert set(Topology.images(get_rules().on(3, 3), grid)) == set(images(grid))


def test_boards_survive_pickling_and_know_their_walls():
    walled = get_rules(walls=[(0, 0)]).empty_board(2, 2)
    assert pickle.loads(pickle.dumps(walled)) == walled != get_rules().empty_board(2, 2)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: get_rules(walls=[(2, 0)]).on(2, 2), r"the wall \(2, 0\) is off the board"),
        (lambda: get_rules(walls=[(0, 0)]).on(1, 2), "two cells"),
        (lambda: get_rules(walls=[1, 1]), "such as"),
        (lambda: get_rules(depth=0), "depth"),
        (lambda: get_rules(depth=10**9).on(2, 2), "too large"),
        (lambda: get_rules(walls=[(0, 0)]).board([[2, 0], [0, 0]]), r"cell \(0, 0\) is a wall"),
        (lambda: CUBE.board([[2, 0], [0, 0], [0, 0]]), "3 rows cannot be 2 planes"),
        (lambda: get_rules().slides(CUBE.empty_board(2, 2)), "other walls, planes or lanes"),
        (lambda: get_rules().slide(Board.from_values([[2, 0]]), "F"), "L, R, U or D"),
        (lambda: replace(HEXAGON_GAME, depth=2).on(3, 3), "depth does not go"),
        (lambda: HEXAGON_GAME.on(2, 2), "does not map the cells"),
        (lambda: Topology({"left": [[(0, 0), (0, 1)]]}), "capital letters"),
        (lambda: Topology({"L": [[(0, 0), (0, 1)], [(0, 1)]]}), "a cell twice"),
        (lambda: Topology({"L": [[(0, 0), (0, 1)]]}, [lambda row, col: (0, 1 - col)]), "lanes of L"),
    ],
)
def test_bad_boards_are_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()
