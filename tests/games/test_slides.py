"""Slides and merges. The first tests are bugs that other programs have had."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolkit.errors import InputError
from toolkit.formats import parse_board
from toolkit.games import DIRECTIONS, GAMES, Board, State, get_rules


def slid(text, direction, game="2048"):
    after = get_rules(game).slide(parse_board(text, game), direction)
    return after and after.board.values


def test_tiles_do_not_stop_at_four_bits():
    assert slid("32768 32768 /", "L") == [[65536, 0]]
    assert slid("131072 131072 /", "L") == [[262144, 0]]
    assert slid("2^5000 2^5000 /", "R") == [[0, 2**5001]]


def test_a_merged_tile_does_not_merge_again():
    assert slid("2 2 4 0 /", "L") == [[4, 4, 0, 0]]


def test_a_line_can_merge_twice():
    assert slid("2 2 2 2 /", "R") == [[0, 0, 4, 4]]


def test_of_three_the_pair_nearest_the_wall_merges():
    assert slid("0 4 4 4 /", "R") == [[0, 0, 4, 8]]
    assert slid("0/4/4/4", "U") == [[8], [4], [0], [0]]


def test_a_slide_that_changes_nothing_is_illegal():
    board = parse_board("2 4/. .")
    assert get_rules().slide(board, "L") is None
    assert list(get_rules().slides(board)) == ["D"]


def test_the_spawn_may_take_a_cell_that_the_slide_emptied():
    rules = get_rules()
    assert rules.spawn_cells(rules.slide(parse_board("2 2/4 8"), "L")) == [(0, 1)]


def test_one_move_can_both_win_and_end_the_game():
    rules, board = get_rules(), parse_board("1024 1024/8 16")
    _, hint, stock = rules.dealer.draws(rules.dealer.fresh(0), 0)[0]
    endings = [state.board for _, state in rules.spawns(State(board, stock, hint), rules.slide(board, "L"))]
    assert [(ending.max_tile, rules.is_over(ending)) for ending in endings] == [(2048, True)] * 2


def test_a_threes_card_enters_only_behind_a_lane_that_moved():
    rules, board = get_rules("threes"), parse_board("6 3 . ./. 1 . ./3 3 1 1/. . . .", "threes")
    assert rules.spawn_cells(rules.slide(board, "L")) == [(1, 3), (2, 3)]
    assert rules.spawn_cells(rules.slide(board, "D")) == [(0, 0), (0, 1), (0, 2), (0, 3)]


@pytest.mark.parametrize(
    ("line", "after"),
    [
        (". 1 . 2", [1, 0, 2, 0]),
        (". 1 2 .", [1, 2, 0, 0]),
        (". . . 3", [0, 0, 3, 0]),
        ("1 1 2 2", [1, 3, 2, 0]),
        ("2 1 . .", [3, 0, 0, 0]),
        ("3 3 3 3", [6, 3, 3, 0]),
        ("1 1 1 1", None),
        ("2 2 3 1", None),
        ("6 3 . .", None),
    ],
)
def test_threes_moves_one_step(line, after):
    assert slid(f"{line} /", "L", "threes") == (after and [after])


@pytest.mark.parametrize(
    ("line", "direction", "after", "points"),
    [
        ("1 1 2 3", "L", [2, 5, 0, 0], 7),
        ("3 5 8 .", "L", [8, 8, 0, 0], 8),
        ("3 5 8 .", "R", [0, 0, 3, 13], 13),
        ("2 . 2 5", "L", [2, 2, 5, 0], 0),
        ("2 1 1 3", "L", [3, 1, 3, 0], 3),
    ],
)
def test_fibonacci_merges_neighbours(line, direction, after, points):
    result = get_rules("fibonacci").slide(parse_board(f"{line} /", "fibonacci"), direction)
    assert (result.board.values, result.points) == ([after], points)


def test_threes_scores_its_board():
    assert get_rules("threes").score(parse_board("1 3 6 12 /", "threes")) == 39
    assert get_rules("threes").score(parse_board("12288 2 /", "threes")) == 1_594_323


def test_12288_ends_threes_but_not_the_variant():
    board = parse_board("12288 . . .\n" + "3 . . .\n" * 3, "threes")
    assert get_rules("threes").is_over(board)
    assert not get_rules("threes-kylen314").is_over(board)


@st.composite
def positions(draw):
    rules, cols = get_rules(draw(st.sampled_from(GAMES))), draw(st.integers(2, 10))
    line = st.lists(st.integers(0, 5), min_size=cols, max_size=cols).map(tuple)
    return rules, Board(tuple(draw(st.lists(line, min_size=1, max_size=4))), rules.tiles)


@given(positions(), st.sampled_from(DIRECTIONS))
def test_a_slide_keeps_the_sum_and_leaves_room_to_spawn(position, direction):
    rules, board = position
    if after := rules.slide(board, direction):
        assert after.board != board
        assert after.board.tile_sum == board.tile_sum
        assert set(after.entries) <= set(rules.spawn_cells(after)) <= set(after.board.empty_cells())


@given(positions())
def test_the_rules_respect_symmetry(position):
    rules, board = position

    def outcomes(image):
        return sorted((after.board.canonical().ranks, after.points) for after in rules.slides(image).values())

    assert all(outcomes(image) == outcomes(board) for image in board.symmetries())


@pytest.mark.parametrize("game", ["2048", "threes", "fibonacci"])
def test_ranks_and_values_are_inverse(game):
    tiles = get_rules(game).tiles
    for rank in [*range(1, 200), 5000]:
        assert tiles.rank(tiles.value(rank)) == rank
        assert tiles.rank_at_most(tiles.value(rank) - 1) == rank - 1


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([[2, 3]], r"cell \(0, 1\): 3 is not a 2048 tile"),
        ([[2, -2]], r"cell \(0, 1\)"),
        ([[2, 2], [2]], "row 1 has 1"),
        ([[2]], "two cells"),
        ([2, 2], "rows"),
    ],
)
def test_a_bad_board_names_its_fault(values, message):
    with pytest.raises(InputError, match=message):
        Board.from_values(values)


def test_rules_refuse_another_games_board():
    with pytest.raises(InputError, match="2048 tiles"):
        get_rules("threes").slide(parse_board("2 ./. ."), "R")
