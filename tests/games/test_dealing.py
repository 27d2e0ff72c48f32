"""Openings, decks, bonuses, parameters and random play."""

import pickle
from collections import Counter
from fractions import Fraction
from random import Random

import pytest

from toolkit.errors import IllegalStep, InputError
from toolkit.formats import parse_board
from toolkit.games import GAMES, get_rules, random_game
from toolkit.replay import replay

THREES = get_rules("threes")


def spawn_values(record):
    return [move.spawns[0].value for move in record.moves]


def hints(rules, largest, stock=None):
    top = rules.tiles.rank(largest)
    draws = rules.dealer.draws(stock or rules.dealer.fresh(top), top)
    return {tuple(rules.tiles.value(rank) for rank, _ in draw.hint): draw.probability for draw in draws}


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("shape", [(4, 4), (3, 4), (6, 2), (1, 12)])
def test_random_play_is_seeded_legal_and_ends(game, shape):
    records = [random_game(*shape, game, seed=seed) for seed in (1, 1, 2, 3)]
    assert records[0] == records[1] != records[2]
    for verdict in map(replay, records):
        assert (verdict.fault, verdict.new_game, verdict.over) == (None, True, True)


@pytest.mark.parametrize("game", ["2048", "threes", "fibonacci"])
@pytest.mark.parametrize("shape", [(1, 2), (2, 1), (2, 2)])
def test_the_smallest_boards_play(game, shape):
    assert all(replay(random_game(*shape, game, seed=seed), new_game=True).legal for seed in range(20))


@pytest.mark.parametrize(("p4", "low", "high"), [(None, 0.085, 0.115), (0.5, 0.47, 0.53), (0, 0, 0), (1, 1, 1)])
@pytest.mark.sampled
def test_spawns_follow_their_odds(p4, low, high):
    values = spawn_values(random_game(8, 8, get_rules("2048", p4=p4), max_moves=4000))
    assert len(values) == 4000
    assert low <= values.count(4) / len(values) <= high


def test_any_tiles_can_spawn():
    assert set(spawn_values(random_game(4, 4, get_rules("2048", odds={2: 0.5, 16: "1/2"})))) == {2, 16}


@pytest.mark.parametrize(("shape", "size"), [((4, 4), 9), ((5, 5), 16), ((2, 3), 2), ((1, 5), 1)])
def test_threes_opens_with_cards_by_shape(shape, size):
    assert len(random_game(*shape, "threes").start) == size


@pytest.mark.parametrize("deck", [(4, 4, 4), (5, 5, 5), (1, 1, 3)])
def test_threes_deals_whole_decks(deck):
    record = random_game(6, 6, get_rules("threes", deck=deck, opening=sum(deck)), seed=5)
    cards = [tile.value for tile in record.start] + [value for value in spawn_values(record) if value <= 3]
    decks = [cards[first : first + sum(deck)] for first in range(0, len(cards) - sum(deck), sum(deck))]
    assert len(decks) > 5
    assert all(tuple(map(dealt.count, (1, 2, 3))) == deck for dealt in decks)


def test_a_bonus_needs_48_and_stays_below_an_eighth():
    assert hints(THREES, 24) == dict.fromkeys([(1,), (2,), (3,)], Fraction(1, 3))
    assert hints(THREES, 48) == {**dict.fromkeys([(1,), (2,), (3,)], Fraction(20, 63)), (6,): Fraction(1, 21)}
    assert hints(THREES, 384)[6, 12, 24, 48] == Fraction(1, 21)
    assert hints(get_rules("threes", bonus_odds=1 / 24), 96)[6, 12] == Fraction(1, 24)
    assert len(hints(get_rules("threes", bonus_odds=0), 384)) == 3


def test_the_later_app_hints_three_values():
    later = get_rules("threes", bonus_hint="later")
    assert hints(later, 96)[6, 12] == Fraction(1, 21)
    assert {hint: odds for hint, odds in hints(later, 384).items() if hint[0] > 3} == {
        (6, 12, 24): Fraction(1, 42),
        (12, 24, 48): Fraction(1, 42),
    }


def test_the_hint_is_the_card_that_comes():
    seen = []

    def remember(state, directions):
        seen.append([THREES.tiles.value(rank) for rank, _ in state.hint])
        return Random(len(seen)).choice(directions)

    values = spawn_values(random_game(6, 6, "threes", seed=2, policy=remember))
    assert max(values) > 3
    assert all(value in hint for value, hint in zip(values, seen, strict=True))


def test_the_variant_opens_with_as_many_ones_as_twos():
    openings = [
        Counter(tile.value for tile in random_game(4, 4, "threes-kylen314", seed=seed, max_moves=0).start)
        for seed in range(200)
    ]
    assert {opening.total() for opening in openings} == {7, 8, 9, 10}
    assert all(opening[1] == opening[2] for opening in openings)
    assert max(opening[3] for opening in openings) > 4


def test_the_variant_puts_one_bonus_before_a_uniformly_chosen_card():
    rules = get_rules("threes-kylen314")
    top = rules.tiles.rank(96)
    stock, still_due = rules.dealer.fresh(top), Fraction(1)
    for card in [1, 2, 3] * 8:
        bonus_now = hints(rules, 96, stock)[6, 12]
        assert still_due * bonus_now == Fraction(1, 24)
        still_due *= 1 - bonus_now
        if still_due:
            stock = rules.dealer.after(stock, top, card)
    with pytest.raises(IllegalStep, match="before its last card"):
        rules.dealer.after(stock, top, 3)
    after_bonus = rules.dealer.after(stock, top, rules.tiles.rank(12))
    assert hints(rules, 96, after_bonus) == {(3,): 1}
    assert rules.dealer.after(after_bonus, top + 1, 3) == rules.dealer.fresh(top + 1)


@pytest.mark.parametrize(
    "rules", [get_rules(), get_rules("fibonacci", opening=3), THREES, get_rules("threes-kylen314", opening=3)], ids=str
)
def test_probabilities_add_up_to_one(rules):
    openings = list(rules.openings(2, 3))
    assert sum(probability for probability, _ in openings) == 1
    for _, state in openings[::7]:
        assert rules.after_opening(state.board) is not None
        for after in rules.slides(state.board).values():
            assert sum(probability for probability, _ in rules.spawns(state, after)) == 1


def test_an_opening_may_span_decks():
    def opening(ones, twos, threes):
        cells = "1" * ones + "2" * twos + "3" * threes
        return THREES.after_opening(parse_board(" ".join(cells.ljust(25, ".")), "threes"))

    assert opening(8, 4, 4).deck == (0, 4, 4)
    with pytest.raises(IllegalStep, match="cannot include 3 of the 3s"):
        opening(7, 6, 3)


@pytest.mark.parametrize(
    ("game", "parameters", "message"),
    [
        ("chess", {}, "unknown game"),
        ("2048", {"p4": 1.5}, "probability"),
        ("2048", {"p4": "nan"}, "probability"),
        ("2048", {"p4": "1/0"}, "probability"),
        ("2048", {"odds": {2: 0.5}}, "add up to 1/2"),
        ("2048", {"odds": {3: 1}}, "not a 2048 tile"),
        ("2048", {"opening": 0}, "at least 1"),
        ("threes", {"p4": 0.2}, "no parameter p4"),
        ("threes", {"deck": (4, 4)}, "count the three kinds"),
        ("threes", {"bonus_hint": "soon"}, "early or later"),
    ],
)
def test_bad_parameters_are_named(game, parameters, message):
    with pytest.raises(InputError, match=message):
        get_rules(game, **parameters)


def test_the_variant_needs_eleven_cells():
    with pytest.raises(InputError, match="11 cells"):
        random_game(2, 5, "threes-kylen314")


def test_a_policy_must_choose_a_legal_slide():
    with pytest.raises(IllegalStep, match="the policy chose 'L'"):
        random_game(4, 4, policy=lambda state, directions: "L")


@pytest.mark.parametrize("game", GAMES)
def test_rules_are_values(game):
    rules = get_rules(game, opening=3)
    assert pickle.loads(pickle.dumps(rules)) == rules != get_rules(game)
    assert len({rules, get_rules(game, opening=3)}) == 1
