"""Sympy proves the sums behind the closed forms, for every number of cells."""

import pytest
import sympy
from sympy import Symbol, fibonacci, simplify, summation

from toolkit.games import GAMES, get_rules
from toolkit.theory import closed_forms
from toolkit.theory.scores import forced_fours

c, k, q = (Symbol(name, integer=True, positive=True) for name in "ckq")


def formula(name, game="2048", shape=(4, 4), p4=None):
    return closed_forms(*shape, game, p4)[name].expression


@pytest.mark.parametrize(("p4", "spawn"), [(None, 2), (0, 1), (1, 2)])
def test_tile_and_sum_are_the_envelope(p4, spawn):
    envelope = 2 ** (c + spawn - k)
    assert simplify(formula("max_tile", p4=p4) - envelope.subs(k, 1)) == 0
    assert simplify(formula("max_sum", p4=p4) - summation(2**k, (k, spawn, c + spawn - 1))) == 0


def test_a_tile_has_earned_its_merges():
    assert simplify(summation(2 ** (k - q) * 2**q, (q, 2, k)) - (k - 1) * 2**k) == 0


def test_the_highest_score_is_the_envelope_less_c_fours():
    assert simplify(summation((k - 1) * 2**k, (k, 2, c + 1)) - 4 * c - formula("max_score")) == 0


@pytest.mark.parametrize(("p4", "spawn"), [(0, 1), (1, 2)])
def test_the_highest_score_with_one_spawn(p4, spawn):
    assert simplify(summation((k - spawn) * 2**k, (k, spawn, c + spawn - 1)) - formula("max_score", p4=p4)) == 0
    assert simplify(formula("max_sum", p4=p4) / 2**spawn - 2 - formula("max_moves", p4=p4)) == 0


def test_the_highest_score_and_the_longest_game_with_spawns_from_4_to_16():
    rules = get_rules(odds={4: 0.5, 16: 0.5})
    assert simplify(summation((k - 2) * 2**k, (k, 4, c + 3)) - formula("max_score", rules)) == 0
    assert simplify(summation(2**k, (k, 4, c + 3)) / 4 - 2 - formula("max_moves", rules)) == 0


def test_a_game_that_stops_earlier_loses_at_least_the_fours_that_it_saves():
    loss = (q - 1) * 2**q - (q - 2) * 2 ** (q - 1)
    assert simplify(loss - q * 2 ** (q - 1)) == 0
    margin = loss - 4 * (q - 1)
    assert margin.subs(q, 2) == 0
    # From q = 2 on, the margin grows by (q + 2) 2^(q-1) - 4, which is at least 4.
    assert simplify(margin.subs(q, q + 1) - margin - ((q + 2) * 2 ** (q - 1) - 4)) == 0
    assert ((k + 3) * 2 - 4).is_positive  # with q = k + 1, since 2^k >= 2


def test_the_longest_game():
    assert simplify(formula("max_sum") / 2 - c - 2 - formula("max_moves")) == 0


def test_the_fewest_moves():
    exponent = c + 1
    assert simplify((2**exponent - 8) / 4 + exponent - 2 - formula("fewest_moves_to_max_tile")) == 0


@pytest.mark.parametrize("cells", range(2, 9))
def test_the_tight_sums(cells):
    tight = [total for total in range(4, 2 ** (cells + 2), 4) if total.bit_count() == cells - 1]
    assert tight == sorted(2 ** (cells + 2) - 4 - 2**j for j in range(2, cells + 2))
    for total in range(4, 2 ** (cells + 2) - 2, 2):
        assert forced_fours(cells, total) == sum(passed + 4 <= total for passed in tight)


@pytest.mark.parametrize("odds", [None, {1: 1}, {1: 0.5, 8: 0.5}])
def test_the_fibonacci_sum_by_induction(odds):
    rules = get_rules("fibonacci", odds=odds)
    tile, total = formula("max_tile", rules), formula("max_sum", rules)
    assert total.subs(c, 1) == tile.subs(c, 1)
    step = total.subs(c, c + 1) - total - tile.subs(c, c + 1)
    highest = max((term.args[0] for term in step.atoms(fibonacci)), key=lambda index: index.subs(c, 0))
    assert step.subs(fibonacci(highest), fibonacci(highest - 1) + fibonacci(highest - 2)) == 0


def test_the_small_threes_ceiling_is_its_envelope():
    total = simplify(summation(3**k, (k, 1, c)))
    assert simplify(formula("max_score", "threes", (2, 2)) - total) == 0


@pytest.mark.parametrize(("shape", "lanes", "pairs"), [((5, 5), 5, 5), ((2, 5), 5, 3), ((1, 9), 1, 1)])
def test_the_threes_ceiling_is_its_envelope_and_a_last_move(shape, lanes, pairs):
    board = (c - 3) * 3**12 + 3**11 + 3**10 + 3**9
    merges = pairs * (3**13 - 2 * 3**12) + (lanes - pairs) * (3**12 - 2 * 3**11)
    assert simplify(formula("max_score", "threes", shape) - (board + merges + 3**9)) == 0


def test_the_deck_formula_counts_the_threes_of_the_worst_deal():
    worst = ([1, 2] * 4 + [3] * 4) * 10
    assert all(formula("min_score", "threes").subs(c, n) == 3 * worst[:n].count(3) for n in range(2, 120))


@pytest.mark.parametrize("game", [*GAMES, get_rules(opening=9)], ids=str)
@pytest.mark.parametrize("cells", [12, 17, 300])
def test_expressions_texts_and_integers_agree(game, cells):
    for form in closed_forms(1, cells, game).values():
        assert form.expression.subs(c, cells) == form.value(cells)
        assert sympy.sympify(form.text(cells), {"F": fibonacci}) == form.value(cells)
