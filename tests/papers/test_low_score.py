"""The best chance of a low score in Threes!, against a naive search of the plain rules."""

import json
from dataclasses import replace
from fractions import Fraction
from functools import cache

import pytest

from toolkit.errors import OutOfBudget
from toolkit.games import DeckDealer, get_rules, odds_dealer, slide_to_wall
from toolkit.papers import low_score_chance
from toolkit.papers.__main__ import main
from toolkit.papers.low_score import boards, values

THREES = get_rules("threes")


def naive(rules, shape, at_most):
    def value(state):
        return of_canonical(state._replace(board=state.board.canonical()))

    @cache
    def of_canonical(state):
        if rules.score(state.board) > at_most:
            return Fraction(0)
        options = [rules.spawns(state, after) for after in rules.slides(state.board).values()]
        return max((sum(odds * value(following) for odds, following in spawns) for spawns in options), default=1)

    openings = [
        (odds, sum(share * value(state) for share, state in rules.states(position)))
        for odds, position in rules.opening_positions(*shape)
    ]
    return sum(odds * chance for odds, chance in openings), sum(odds for odds, chance in openings if chance)


def both_ways(monkeypatch, *arguments):
    for cost in 0, 10**12:
        monkeypatch.setattr(values, "UNDOING_COST", cost)
        found = low_score_chance(*arguments, threads=2)
        yield found.chance, found.possible


@pytest.mark.parametrize(
    ("rules", "shape", "at_most"),
    [
        (THREES, (2, 2), 0),
        (THREES, (2, 2), 9),
        (THREES, (1, 3), 3),
        pytest.param(THREES, (3, 2), 6, marks=pytest.mark.slow),
        (get_rules("threes", deck=(3, 1, 1)), (2, 2), 3),  # 1s and 2s are not alike
        pytest.param(get_rules("threes", deck=(1, 1, 1), opening=4), (2, 3), 12, marks=pytest.mark.slow),
        (get_rules("threes-kylen314", deck=(2, 2, 1), opening=2), (2, 2), 6),
        pytest.param(THREES, (1, 5), 9, marks=pytest.mark.slow),
        pytest.param(THREES, (2, 3), 15, marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_the_chance_equals_a_naive_search(rules, shape, at_most, monkeypatch):
    monkeypatch.setattr(boards, "BOARDS_PER_TASK", 50)
    monkeypatch.setattr(values, "UNDONE_PER_TASK", 50)
    chance, possible = naive(rules, shape, at_most)
    assert 0 < chance < 1
    for found in both_ways(monkeypatch, *shape, at_most, rules):
        assert found == pytest.approx((float(chance), float(possible)), rel=1e-12)


def test_predecessors_give_what_every_board_gives(monkeypatch):
    by_predecessors, by_every_board = both_ways(monkeypatch, 3, 3, 12)
    assert by_predecessors == pytest.approx(by_every_board, rel=1e-12)


def test_no_game_ends_below_the_lowest_score():
    assert [low_score_chance(3, 3, score).chance > 0 for score in (8, 9)] == [False, True]


@pytest.mark.slow
def test_the_chance_of_12_on_4x4():
    """A separate program, which searched backwards from the 44 endings, found 1 in 3,454 and 0.1011."""
    found = low_score_chance(4, 4, 12)
    assert (round(1 / found.chance), round(found.possible, 4)) == (3454, 0.1011)
    assert low_score_chance(4, 4, 11).chance == 0


def test_the_command_gives_text_and_json(capsys):
    found = low_score_chance(2, 3, 6)
    assert main(["--low-score", "6", "--size", "2x3", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == found.to_json()
    assert main(["--low-score", "6", "--size", "2x3"]) == 0
    assert f"1 in {1 / found.chance:.1f}" in capsys.readouterr().out
    assert "score of 6 or less" in found._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--low-score -1", "the score"),
        ("--low-score 243", "below 243"),
        ("--low-score 24 --size 5x5", "16 cells"),
        ("--low-score 12 --game 2048", "differ in their tiles"),
        ("--low-score 12 --sources K", "a question of its own"),
        ("--size 3x3", "need --low-score"),
        pytest.param("--low-score 27", "lower the score", marks=pytest.mark.slow),
        pytest.param("--low-score 242", "lower the score", marks=pytest.mark.slow),
    ],
)
def test_bad_input_is_refused(arguments, message, capsys):
    assert main(arguments.split()) == 2
    assert message in capsys.readouterr().err


class Secretive(DeckDealer):
    def draws(self, stock, top):
        return odds_dealer(THREES.tiles, {1: 0.5, 2: 0.5}).draws(stock, top)


@pytest.mark.parametrize(
    "change", [{"slide_rule": slide_to_wall}, {"dealer": Secretive((4, 4, 4), None, Fraction(0), False)}]
)
def test_rules_that_it_cannot_honour_are_refused(change):
    with pytest.raises(ValueError, match="the chance of a low score"):
        low_score_chance(2, 2, 6, replace(THREES, **change))


@pytest.mark.usefixtures("flags_in_messages")
def test_too_little_memory_is_unknown():
    with pytest.raises(OutOfBudget, match="--memory"):
        low_score_chance(2, 3, 6, memory="10M")
