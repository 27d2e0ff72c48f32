"""Fives, registered games, and the contract that engines check."""

from dataclasses import replace
from fractions import Fraction

import pytest

from tests.support import variants
from tests.support.variants import SMOOTH_GAME, THREE_WAY_GAME, as_subclass
from toolkit.errors import IllegalStep, InputError, Unsupported
from toolkit.games import GAMES, Tiles, contract, get_rules, random_game, register_game
from toolkit.games.catalogue import game_names

FIVES = get_rules("fives")


def test_fives_merges_a_2_with_a_3_and_equal_tiles_from_5_up():
    board = FIVES.board([[2, 2, 3], [3, 3, 0], [5, 5, 5], [10, 20, 20]])
    assert FIVES.slide(board, "L").board.inline() == "2 5 ./3 3 ./10 5 ./10 40 ."
    assert [FIVES.tiles.rank_at_most(value) for value in range(12)] == [0, 0, 1, 2, 2, 3, 3, 3, 3, 3, 4, 4]
    with pytest.raises(IllegalStep, match="no 5 left; it holds 2 3"):
        FIVES.dealer.after(FIVES.dealer.fresh(0)._replace(deck=(1, 1, 0)), 3, 3)


def test_fives_is_threes_rank_for_rank():
    threes, fives = (random_game(4, 4, game, seed=3) for game in ("threes", "fives"))
    assert list(map(get_rules("threes").tiles.rank, threes.dealt)) == list(map(FIVES.tiles.rank, fives.dealt))
    assert FIVES.cards == (2, 3, 5)


def test_a_registered_game_takes_its_parameters_and_walls():
    register_game("final", lambda rank=5: replace(get_rules(), final_rank=rank))
    rules = get_rules("Final", rank=4, walls=[[1, 1]])
    assert (str(rules), rules.final_rank, rules.walls) == ("final (rank 4, walls 1 1)", 4, ((1, 1),))
    assert register_game("final", SMOOTH_GAME) == replace(SMOOTH_GAME, name="final")
    assert game_names() == (*GAMES, "final")


@pytest.mark.parametrize(
    ("name", "game", "message"),
    [
        ("2048", SMOOTH_GAME, "shipped"),
        ("my game", SMOOTH_GAME, "lower-case"),
        ("mine", "2048", "a game is Rules"),
        ("mine", lambda size: SMOOTH_GAME, "a default"),
        ("mine", lambda: replace(SMOOTH_GAME, slide_rule=lambda line, tiles: (line, ())), "other rules each time"),
    ],
)
def test_bad_registrations_are_refused(name, game, message):
    with pytest.raises(InputError, match=message):
        register_game(name, game)


def test_tiles_differ_by_their_attributes():
    class Powers(Tiles):
        def __init__(self, base):
            self.base = base

        def value(self, rank):
            return self.base**rank if rank else 0

    assert Powers(3) == Powers(3) != Powers(5)
    assert [Powers(5).rank_at_most(value) for value in (0, 4, 5, 124, 125)] == [0, 0, 1, 2, 3]


def test_only_a_subclass_that_changes_a_rule_is_refused():
    contract.require_like(as_subclass(variants.Described, replace(get_rules(), name="copy")), get_rules(), "this")
    contract.require_parts(as_subclass(variants.DoubleScore, get_rules()), "this", ignoring=["score"])
    with pytest.raises(Unsupported, match="overrides slide"):
        contract.require_parts(as_subclass(variants.NoDown, get_rules()), "this")
    with pytest.raises(Unsupported, match="differ in their dealer, walls"):
        contract.require_like(get_rules(p4=0, walls=[(0, 0)]), get_rules(), "this")


def test_independent_odds_are_told_by_behaviour():
    assert contract.independent_odds(get_rules().dealer) == get_rules().dealer.odds
    for dealer in (variants.TakingTurns(), get_rules("threes", deck=(0, 0, 1)).dealer):
        assert contract.independent_odds(dealer) is None


@pytest.mark.parametrize(
    ("changes", "line", "message"),
    [
        ({"tiles": get_rules().tiles}, (1, 1, 1), 'sum of the tiles, but "2 2 2" becomes "4 . ."'),
        ({"slide_rule": lambda line, _: (line[::-1], ())}, (1, 2), "leave a cell empty"),
        ({"slide_rule": lambda line, _: (line[::-1], ()), "spawns_in_lanes": True}, (1, 0), "its far end"),
        ({"slide_rule": lambda line, _: ((1, 1, 1, 0), ())}, (2, 0, 0, 0), "largest tile"),
        ({"slide_rule": lambda line, _: (line[1:], ())}, (0, 1), "length"),
    ],
)
def test_slides_that_no_sweep_can_follow_are_refused(changes, line, message):
    with pytest.raises(Unsupported, match=message):
        contract.checked_slide(replace(THREE_WAY_GAME, **changes), line)


def test_random_play_refuses_a_slide_that_leaves_no_room():
    with pytest.raises(Unsupported, match="no empty cell"):
        random_game(2, 2, replace(get_rules(), slide_rule=lambda line, _: (line[::-1], ())))


def test_a_tiny_probability_is_not_zero():
    assert get_rules(p4="1e-400").dealer.odds[1] == (2, Fraction(1, 10**400))
    with pytest.raises(InputError, match="exponent"):
        get_rules(p4="1e-999999999")


def test_with_any_lane_a_card_lands_on_any_empty_cell_of_the_far_edge():
    rows = [[0, 3, 6], [3, 6, 0], [3, 6, 12]]
    for lanes, cells in (("moved", [(0, 2)]), ("any", [(0, 2), (1, 2)])):
        rules = get_rules("threes", spawn_lanes=lanes)
        assert rules.spawn_cells(rules.slide(rules.board(rows), "L")) == cells
    for parameter in ("spawn_lanes", "final_tile"):
        with pytest.raises(InputError, match=f"{parameter} must be"):
            get_rules("fives", **{parameter: "some"})
