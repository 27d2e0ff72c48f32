"""The bounds on other boards and under other rules: each holds against a complete search, or is refused."""

import json
from dataclasses import replace
from math import inf

import pytest

from tests.support.naive import NaiveSearch
from tests.support.variants import (
    HEXAGON_GAME,
    SMOOTH_GAME,
    THREE_WAY_GAME,
    Described,
    DoubleScore,
    NoDown,
    TakingTurns,
    as_subclass,
    hexagon,
    merge_repeatedly,
    without_down,
)
from toolkit.bounds import bounds
from toolkit.bounds.__main__ import main
from toolkit.errors import InputError, Unsupported
from toolkit.games import GAMES, Topology, get_rules, slide_to_wall
from toolkit.theory import closed_forms, rank_envelope, score_range
from toolkit.theory.exhaustive import search_extremes
from toolkit.theory.forms import fewest_whites

slow = pytest.mark.slow
STANDARD, THREES = get_rules("2048"), get_rules("threes")


def rhombus(rows, cols):
    """Hexagonal cells, few enough for a quick search."""
    steps = {"L": (0, -1), "R": (0, 1), "UL": (-1, 0), "DR": (1, 0), "UR": (-1, 1), "DL": (1, -1)}
    cells = [(row, col) for row in range(rows) for col in range(cols)]
    return Topology.from_steps(cells, steps, [lambda row, col: (rows - 1 - row, cols - 1 - col)])


BOARDS = {
    "corner": ((2, 2), {"walls": ((0, 0),)}),
    "tee": ((2, 3), {"walls": ((1, 0), (1, 2))}),
    "split": ((1, 5), {"walls": ((0, 2),)}),
    "islands": ((2, 2), {"walls": ((0, 0), (1, 1))}),
    "column": ((1, 1), {"depth": 3}),
    "box": ((1, 2), {"depth": 2}),
    "walled box": ((2, 2), {"depth": 2, "walls": ((1, 1), (2, 1), (3, 0), (3, 1))}),
    "rhombus": ((2, 2), {"topology": rhombus}),
    "no down": ((2, 2), {"topology": without_down}),
}


def values(table):
    return {bound.name: bound.value for bound in table}


def check_against_a_search(shape, rules):
    proved, exact = values(bounds(*shape, rules)), search_extremes(*shape, rules)
    exact["fewest_moves_to_max_tile"] = exact.get(f"fewest_moves_to_{proved['max_tile']}", inf)
    for name, value in proved.items():
        assert exact[name] <= value if name.startswith("max_") else exact[name] >= value, name
    return proved, exact


@pytest.mark.parametrize("game", ["2048", "fibonacci", "fives"])
@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.sampled
def test_no_game_on_another_board_passes_a_bound(board, game):
    shape, changes = BOARDS[board]
    rules = replace(get_rules(game), **changes)
    if game == "fives" and len(rules.on(*shape)) == 4 and board != "rhombus":  # a short deck keeps the search short
        rules = replace(get_rules(game, deck=(1, 1, 1)), **changes)
    check_against_a_search(shape, rules)
    assert {bound.status for bound in bounds(*shape, rules)} == {"proved"}


@slow
@pytest.mark.parametrize(
    ("shape", "rules"),
    [
        ((3, 3), HEXAGON_GAME),
        ((1, 3), get_rules("2048", depth=2)),
        ((2, 3), get_rules("2048", walls=[(0, 1)])),
        ((2, 3), get_rules("threes", walls=[(1, 0), (1, 2)])),
    ],
    ids=str,
)
def test_no_game_on_a_larger_board_passes_a_bound(shape, rules):
    check_against_a_search(shape, rules)


@pytest.mark.parametrize(
    ("shape", "rules", "lowest"),
    [
        ((3, 3), get_rules("threes", walls=[(0, 0), (0, 2), (2, 0), (2, 2)], opening=1), 3),
        pytest.param((3, 3), get_rules("fives", walls=[(1, 1)]), 6, marks=slow),
        pytest.param((2, 2), get_rules("threes", depth=2), 9, marks=slow),
        pytest.param((3, 3), replace(THREES, topology=hexagon), 9, marks=slow),
    ],
    ids=str,
)
def test_no_game_with_a_deck_ends_below_the_lowest_score(shape, rules, lowest):
    """The score never falls, so the search may drop every state that has reached the bound."""
    assert bounds(*shape, rules)["min_score"].value == lowest
    seen, waiting = set(), [state for _, state in rules.openings(*shape)]
    for state in waiting:
        if rules.score(state.board) < lowest and (key := state._replace(board=state.board.canonical())) not in seen:
            seen.add(key)
            slides = rules.slides(state.board)
            assert slides
            waiting += [later for after in slides.values() for _, later in rules.spawns(state, after)]
    assert seen


@pytest.mark.parametrize(
    "rules",
    [
        get_rules(odds={2: 0.8, 4: 0.15, 8: 0.05}),
        get_rules(odds={2: 0.5, 16: 0.5}),
        get_rules(odds={4: 0.5, 8: 0.5}),
        get_rules(odds={8: 1}, opening=1),
        get_rules(opening=1),
        get_rules(opening=3),
        get_rules("fibonacci", odds={1: 0.5, 5: 0.5}),
        replace(STANDARD, spawns_in_lanes=True),
        replace(THREES, spawns_in_lanes=False),
    ],
    ids=str,
)
def test_no_game_with_other_spawns_passes_a_bound(rules):
    check_against_a_search((1, 3), rules)


@pytest.mark.parametrize("opening", [1, 3, 4])
def test_the_longest_game_is_exact_for_any_opening(opening):
    proved, exact = check_against_a_search((2, 2), get_rules(opening=opening))
    assert proved["max_moves"] == exact["max_moves"] == 26 - opening


@pytest.mark.parametrize("board", ["corner", "split", "column"])
def test_verify_gives_the_figures_of_the_naive_search(board):
    shape, changes = BOARDS[board]
    table = bounds(*shape, rules := replace(STANDARD, **changes), verify=True)
    naive = NaiveSearch(rules, [], float).dealt(rules.openings(*shape))
    assert {bound.status for bound in table} == {"exhaustive"}
    assert (table["max_score"].value, table["min_score"].value) == (naive["max_score"], naive["min_score"])


def test_verify_says_when_walls_keep_a_tile_from_being_made():
    table = bounds(1, 5, "2048", walls=[(0, 2)], tile=32, verify=True)
    assert (table["max_tile"].value, table["fewest_moves_to_max_tile"].value) == (8, 1)
    assert "fewest_moves_to_32 is left out" in str(table)


def reply(capsys, arguments):
    status = main([*arguments.split(), "--json"])
    return status, json.loads(capsys.readouterr().out)


def test_the_cube_has_the_bounds_of_eight_cells(capsys):
    status, printed = reply(capsys, "2 2 --depth 2")
    lines = {(line["game"], line["name"]): line for line in printed["bounds"]}
    assert (status, printed["cells"], printed["depth"]) == (0, 8, 2)
    assert [lines["2048", "max_score"][key] for key in ("value", "kind", "status")] == [7140, "upper", "proved"]
    assert lines["threes", "max_score"]["value"] == (5 + 2) * 3**12 + (1 + 2) * 3**11 + 3**10 + 2 * 3**9
    assert "Bounds on 2x2x2 (8 cells)" in str(bounds(2, 2, depth=2))


def test_walls_are_no_cells_and_no_witness_counts(capsys):
    _, printed = reply(capsys, "4 4 --wall 1,1 --verify")
    assert (printed["cells"], printed["walls"], printed["bounds"][0]["value"]) == (15, [[1, 1]], 65536)
    assert {line["status"] for line in printed["bounds"]} == {"proved"}
    assert "min_score_checkerboard is left out" in " ".join(printed["notes"])
    assert "Nothing was verified for 2048: 4x4 with 1 wall" in " ".join(printed["notes"])


def test_the_odds_reach_the_table(capsys):
    _, printed = reply(capsys, "4 4 --game 2048 --odds 2:0.8,4:0.15,8:0.05")
    assert [printed["bounds"][0][key] for key in ("value", "status")] == [2**18, "proved"]
    assert printed["bounds"][0]["assumes"].startswith("spawns 2, 4 or 8")
    assert reply(capsys, "4 4 --game threes --odds 1:1")[0] == 2


def test_a_witness_counts_by_the_rules_and_not_by_their_name():
    def statuses(rules):
        return {bound.status for bound in bounds(4, 4, rules)}

    assert statuses(replace(STANDARD, name="mine")) == statuses(as_subclass(Described, STANDARD)) == {"attained"}
    assert "attained" in statuses(get_rules("threes", bonus_odds=0.5))
    for rules in get_rules(opening=3), replace(STANDARD, spawns_in_lanes=True), get_rules("threes", bonus_odds=0):
        assert statuses(rules) == {"proved"}


@pytest.mark.parametrize(
    ("shape", "rules", "why"),
    [
        ((3, 3), get_rules("threes", walls=[(0, 1), (1, 1), (2, 1)]), "full board"),
        ((3, 3), replace(THREES, topology=without_down), "full board"),
        ((4, 4), get_rules("threes", deck=(4, 4, 0)), "four of each card"),
    ],
)
def test_a_line_without_a_proof_is_left_out_with_the_reason(shape, rules, why):
    table = bounds(*shape, rules)
    assert (
        values(table).keys() - {"max_score_one_final_tile"}
        == closed_forms(*shape, rules).keys()
        == {"max_tile", "max_score"}
    )
    assert any("min_score is left out" in note and why in note for note in table.notes)


def test_threes_is_left_out_if_its_opening_does_not_fit():
    table = bounds(4, 4, walls=[(row, col) for row in range(2) for col in range(4)])
    assert {bound.game for bound in table} == {"2048"}
    assert "Threes! is left out" in str(table)


def test_whites_part_the_regions_of_the_boards_own_lanes():
    ring, cube = get_rules(walls=[(1, 1)]).on(3, 3), get_rules(depth=2).on(2, 2)
    assert [fewest_whites(topology) for topology in (ring, cube, hexagon(3, 3))] == [2, 3, 3]


@pytest.mark.parametrize("game", GAMES)
def test_every_shipped_game_has_a_table(game):
    table = bounds(4, 4, game, explain=True)
    assert {bound.game for bound in table} == {game}
    assert all(bound.form.argument in " ".join(str(table).split()) for bound in table)


@pytest.mark.parametrize(("shape", "top"), [((2, 2), 40), ((4, 4), 20480)])
def test_fives_has_the_bounds_of_threes_rank_for_rank(shape, top):
    threes = values(bounds(*shape, "threes"))
    threes.pop("min_score_checkerboard", None)
    assert values(bounds(*shape, "fives")) == {**threes, "max_tile": top}
    assert "assumed" in str(bounds(*shape, "fives"))


@pytest.mark.parametrize("function", [bounds, closed_forms])
@pytest.mark.parametrize(
    ("rules", "why"),
    [
        (SMOOTH_GAME, "tiles"),
        (THREE_WAY_GAME, "tiles"),
        (replace(STANDARD, slide_rule=merge_repeatedly), "slide rule"),
        (replace(THREES, slide_rule=slide_to_wall), "slide rule"),
        (replace(STANDARD, dealer=TakingTurns()), "dealer"),
        (replace(STANDARD, dealer=THREES.dealer), "dealer"),
        (replace(THREES, dealer=STANDARD.dealer), "dealer"),
        (replace(STANDARD, scores_board=True), "scoring"),
        (replace(THREES, final_rank=5), "final tile"),
        (as_subclass(NoDown, STANDARD), "overrides slide"),
        (as_subclass(DoubleScore, THREES), "overrides score"),
    ],
)
def test_rules_without_a_proof_are_refused(function, rules, why):
    with pytest.raises(Unsupported, match=f"{why}.*toolkit.solve"):
        function(4, 4, rules)


def test_finished_rules_take_no_further_parameter():
    with pytest.raises(InputError, match="finished rules"):
        bounds(4, 4, STANDARD, walls=[(0, 0)])


def scores_by_board(shape, rules):
    """Every board with each score that a game has on it."""
    seen = {(state, 0) for _, state in rules.openings(*shape)}
    waiting = list(seen)
    for state, points in waiting:
        for after in rules.slides(state.board).values():
            later = {(new, points + after.points) for _, new in rules.spawns(state, after)} - seen
            seen |= later
            waiting += later
    return {(state.board, rules.score(state.board, points)) for state, points in seen}


@pytest.mark.parametrize(
    ("shape", "rules"),
    [
        ((2, 2), get_rules(walls=[(0, 0)])),
        ((1, 1), get_rules(depth=3, opening=1)),
        ((1, 3), get_rules(odds={2: 0.5, 8: 0.5})),
        ((1, 3), get_rules("fibonacci")),
        ((1, 3), get_rules("fives")),
        ((1, 2), SMOOTH_GAME),
        ((1, 3), replace(THREE_WAY_GAME, scores_board=True)),
        ((1, 3), replace(THREES, dealer=STANDARD.dealer, scores_board=False)),
    ],
    ids=str,
)
def test_every_score_lies_in_its_boards_range(shape, rules):
    ranges = [(score_range(board, rules), score) for board, score in scores_by_board(shape, rules)]
    assert all(lowest <= score <= highest for (lowest, highest), score in ranges)
    assert any(score == highest > 0 for (_, highest), score in ranges)


def test_the_range_counts_the_cells_between_the_walls():
    board = get_rules(walls=[(0, 0)]).board([[0, 16], [4, 8]])
    assert score_range(board)[1] == 56 < score_range(STANDARD.board([[0, 16], [4, 8]]))[1]


@pytest.mark.parametrize(
    "rules",
    [
        THREE_WAY_GAME,
        replace(STANDARD, slide_rule=merge_repeatedly),
        replace(STANDARD, dealer=TakingTurns()),
        as_subclass(DoubleScore, STANDARD),
    ],
)
def test_the_range_and_the_envelope_refuse_what_they_would_guess(rules):
    with pytest.raises(Unsupported):
        score_range(rules.empty_board(2, 2).with_ranks({(0, 0): 3}), rules)
    with pytest.raises(Unsupported):
        rank_envelope(4, rules)


def test_tiles_of_ones_own_have_no_envelope_and_no_default_game():
    with pytest.raises(Unsupported, match="shipped tiles"):
        rank_envelope(4, SMOOTH_GAME)
    with pytest.raises(Unsupported, match="give its rules"):
        score_range(SMOOTH_GAME.board([[1, 2]]))
