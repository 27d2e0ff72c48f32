"""The paths on which tiles slide."""

from collections import Counter
from dataclasses import replace

import pytest

from tests.support.variants import HEXAGON_GAME
from toolkit.games import GAMES, get_rules, random_game
from toolkit.replay import Timeline
from toolkit.widgets.tiles import heading, tile_paths

BOX = get_rules(depth=2, walls=[(0, 1)])


@pytest.mark.parametrize(
    ("game", "line", "ends"),
    [
        ("2048", [2, 2, 2, 0, 4], [0, 0, 1, 2]),
        ("2048", [4, 2, 2, 4], [0, 1, 1, 2]),
        ("threes", [3, 1, 2, 3], [0, 1, 1, 2]),
    ],
)
def test_the_right_tiles_meet(game, line, ends):
    rules = get_rules(game)
    assert [col for _, col in tile_paths(rules, rules.board([line]), "L").values()] == ends


@pytest.mark.parametrize("rules", [*map(get_rules, GAMES), BOX, HEXAGON_GAME], ids=str)
def test_the_tiles_that_arrive_add_up_to_the_slid_board(rules):
    for frame in Timeline(random_game(4 if rules.name == "threes-kylen314" else 3, 3, rules, seed=1, max_moves=30)):
        for way, after in rules.slides(frame.board).items():
            arrived = Counter()
            for (row, col), end in tile_paths(rules, frame.board, way).items():
                arrived[end] += frame.board.values[row][col]
            lines = enumerate(after.board.values)
            assert arrived == {(row, col): tile for row, line in lines for col, tile in enumerate(line) if tile}


def test_a_slide_that_loses_tiles_has_no_paths():
    rules = replace(get_rules(), slide_rule=lambda line, tiles: ((*line[1:], 0), ()))
    assert tile_paths(rules, rules.board([[2, 4]]), "L") == {}


def test_a_swipe_goes_the_way_that_the_tiles_do():
    assert [heading(BOX, (2, 2), way) for way in "LDF"] == [(-1, 0), (0, 1), None]
    assert heading(HEXAGON_GAME, (3, 3), "UR") == pytest.approx((0.5, -(0.75**0.5)))
