"""Exploring a solution: boards, play-outs, distributions, users' policies, graphs and polynomials."""

import json
from fractions import Fraction
from functools import cache, partial
from random import Random
from statistics import mean

import networkx as nx
import numpy as np
import pytest
import sympy

import toolkit.solve
from toolkit.errors import CheckFailed, IllegalStep, InputError, TooLarge
from toolkit.formats import format_record, parse_record
from toolkit.games import get_rules, random_game
from toolkit.replay import replay
from toolkit.solve.start import first_states
from toolkit.solve.walks import endings

solve = cache(partial(toolkit.solve.solve, progress=False))
close = partial(pytest.approx, rel=1e-10, abs=1e-300)
NO_BONUS, THREES_ONLY = get_rules("threes", bonus_odds=0), get_rules("threes", deck=(0, 0, 1), bonus_odds=0.25)


def first_legal(state, legal):
    return legal[0]


@pytest.mark.parametrize("rules", [get_rules(), get_rules("fibonacci"), NO_BONUS], ids=str)
@pytest.mark.extended
def test_games_for_the_extremes_and_the_guarantee_are_their_witnesses(rules):
    solution = solve(3, 2, rules)
    for seed in range(2):
        ends = {name: solution.play(name, seed=seed) for name in ("max_score", "min_score", "guarantee")}
        ends = {name: replay(parse_record(format_record(record)), new_game=True) for name, record in ends.items()}
        assert all(end.legal and end.over for end in ends.values())
        assert (ends["max_score"].score, ends["min_score"].score) == (solution.max_score, solution.min_score)
        assert ends["guarantee"].max_tile == solution.guaranteed_tile
        assert replay(solution.play("guarantee", seed=seed, spawns="random")).max_tile >= solution.guaranteed_tile
    assert solution.play(seed=1) == solution.play(seed=1) != solution.play(seed=2)


@pytest.mark.parametrize(("game", "tile"), [("2048", 32), ("threes", 12)])
@pytest.mark.extended
def test_play_outs_agree_with_the_values_within_their_sampling_error(game, tile):
    solution, games = solve(2, 2, game), 250
    scores = [replay(solution.play(seed=seed), new_game=True).score for seed in range(games)]
    assert abs(mean(scores) - solution.expected_score) < 3 * solution.distribution().standard_deviation / games**0.5
    policy, chance = solution.policy(f"win:{tile}"), solution.win_probability[tile]
    wins = [replay(random_game(2, 2, game, seed=seed, policy=policy)).max_tile >= tile for seed in range(games)]
    assert abs(mean(wins) - chance) < 3 * (chance * (1 - chance) / games) ** 0.5


@pytest.mark.parametrize(
    ("shape", "rules", "options", "objectives"),
    [
        ((2, 2), get_rules(), {}, None),
        ((2, 2), get_rules("fibonacci", p4=0.5), {}, None),
        ((2, 2), get_rules("threes"), {}, None),
        ((1, 3), get_rules(odds={2: 0.5, 8: 0.25, 64: 0.25}), {}, None),
        ((3, 2), get_rules(), {"objective": "win:16"}, None),
        pytest.param(
            (3, 2), get_rules(), {"board": "64 32/8 16/2 2"}, ["score", "guarantee"], marks=pytest.mark.extended
        ),
        ((3, 3), get_rules(), {"objective": "win:8"}, None),
        pytest.param((3, 2), NO_BONUS, {"objective": "win:6"}, None, marks=pytest.mark.extended),
        ((1, 4), THREES_ONLY, {"board": "96 . 6 3/", "next": 12, "objective": "win:192,guarantee"}, None),
    ],
    ids=str,
)
@pytest.mark.sampled
def test_the_packed_distribution_is_that_of_the_policy_under_the_plain_rules(shape, rules, options, objectives):
    solution = solve(*shape, rules, **options)
    first = first_states(rules, shape, solution._start)
    for name in objectives or solution.objectives:
        found, until = solution.distribution(name), solution._aim(name).wins_at
        played = endings(rules, first, solution.policy(name), False, symmetric=True, until=until)
        plain = type(found)._of((score, board.max_tile, chance) for board, score, chance in played)
        assert (found.scores, found.tiles) == (close(plain.scores), close(plain.tiles))
        if until:
            tile = rules.tiles.value(until)
            assert found.chance_of(tile) == close(solution.win_probability[tile])


@pytest.mark.extended
def test_the_distribution_of_a_larger_game_has_the_solved_mean():
    solution = solve(2, 4, objective="score")
    found = solution.distribution()
    assert (sum(found.scores.values()), sum(found.tiles.values())) == (close(1), close(1))
    assert found.expected_score == close(solution.expected_score)
    assert found.percentile(10) < found.expected_score < found.percentile(90)


@pytest.mark.parametrize("game", ["2048", pytest.param("threes", marks=pytest.mark.extended)])
def test_the_optimal_policy_is_worth_the_optimum_and_another_is_worth_less(game):
    solution = solve(2, 2, game, exact=True)
    assert solution.evaluate(solution.policy()).expected_score == solution.expected_score
    assert solution.evaluate(solution.policy()).policy == solution.distribution()
    for policy in (first_legal, lambda state, legal: legal):
        every, sample = solution.evaluate(policy), solution.evaluate(policy, games=300)
        assert (every.policy.status, sample.policy.status) == ("exhaustive", "estimate")
        assert every.expected_score < solution.expected_score
        assert all(every.win_probability[tile] <= best for tile, best in solution.win_probability.items())
        low, high = sample.policy.interval
        assert abs(every.expected_score - sample.expected_score) < high - low < every.expected_score / 4
        assert json.loads(json.dumps(every.to_json()))["policy"]["status"] == "exhaustive"
        assert f"{float(solution.expected_score):.6f}" in str(sample)


def test_a_policy_may_give_odds_and_is_sampled_if_it_draws_for_itself():
    solution, rng = solve(2, 2, exact=True), Random(0)
    weighted = solution.evaluate(lambda state, legal: {way: 2.5 * (way == legal[0]) for way in legal})
    assert weighted == solution.evaluate(first_legal)
    with pytest.warns(UserWarning, match="sampled"):
        low, high = solution.evaluate(lambda state, legal: rng.choice(legal)).policy.interval
    assert low < solution.evaluate(lambda state, legal: legal).expected_score < high


def test_a_board_that_cannot_score_expects_exactly_nothing():
    assert solve(2, 2, get_rules(p4=0.3), board="16384 16/32 .").expected_score == 0


def test_a_state_as_the_start_keeps_its_cards():
    for state in list(solve(2, 2, "threes").graph())[::150]:
        solution = solve(2, 2, "threes", board=state)
        assert all(replay(solution.play(seed=seed)).legal for seed in range(4))
        assert solution.expected_score == solve(2, 2, "threes").value(state, "expected_score")


def test_a_larger_game_is_sampled_and_a_bad_policy_is_named():
    solution = solve(2, 4, objective="score")
    assert solution.evaluate(lambda state, legal: legal[-1], games=5).policy.games == 5
    with pytest.raises(IllegalStep, match=r"on .* the policy chose 'left'"):
        solution.evaluate(lambda state, legal: "left")
    with pytest.raises(TooLarge, match="a graph"):
        solution.graph()
    with pytest.raises(InputError, match="the objective score, not 'win:64'"):
        solution.play("win:64")


@pytest.mark.parametrize("game", ["2048", "threes"])
@pytest.mark.extended
def test_the_graph_satisfies_bellmans_equation(game):
    solution, rules = solve(2, 2, game, exact=True), get_rules(game)
    graph = solution.graph()
    assert nx.is_directed_acyclic_graph(graph)
    assert sum(node["opening"] * node["value"] for node in graph.nodes.values()) == solution.expected_score
    for node, held in graph.nodes.items():
        for way, after in rules.slides(getattr(node, "board", node)).items():
            later = sum(edge["slides"].get(way, 0) * graph.nodes[to]["value"] for to, edge in graph[node].items())
            assert held["slides"][way] == later + (0 if rules.scores_board else after.points)
            assert (way in held["best"]) == (held["slides"][way] == held["value"])


@pytest.mark.parametrize(
    ("game", "tile", "board"), [("2048", 32, None), ("2048", 16, "4 ./2 ."), ("fibonacci", 21, None)]
)
@pytest.mark.extended
def test_a_polynomial_gives_the_policys_chance_at_any_odds(game, tile, board):
    solution = solve(2, 2, game, exact=True, board=board)
    assert solution.win_polynomial(tile).subs("p", sympy.Rational(1, 10)) == solution.win_probability[tile]
    polynomial = solution.win_polynomial(tile, first_legal)
    for p4 in (Fraction(0), Fraction(2, 7), Fraction(1)):
        other = solve(2, 2, get_rules(game, p4=p4), exact=True, board=board)
        assert polynomial.subs("p", sympy.Rational(p4)) == other.evaluate(first_legal).policy.chance_of(tile)


def test_a_board_outside_the_tables_is_solved_when_met():
    solution = solve(2, 2)
    with pytest.warns(UserWarning, match="outside the solved tables"):
        found = solution.analyse([[64, 64], [2, 0]])
    assert found.expected_score == close(solve(2, 2, board="64 64/2 .").expected_score)
    assert found.best["score"] == solution.best_slides("64 64/2 .")
    assert solve(2, 2, keep=False).value("2 2/. .") == solution.value("2 2/. .")


def test_a_game_from_a_threes_position_keeps_its_deck_and_hint():
    solution = solve(2, 2, "threes", board="3 1/6 .", deck=(1, 2, 2), next=2)
    for seed in range(4):
        record = solution.play("max_score", seed=seed)
        assert (record.moves[0].spawns[0].value, replay(record).score) == (2, solution.max_score)
    assert solution.verify() > 0


def test_verify_notices_a_wrong_value():
    solution = toolkit.solve.solve(2, 2, objective="score")
    assert solution.verify() > 0
    for tile_sum in (6, 8):
        np.asarray(solution._tables.covering(None).layer(tile_sum)["score"])[...] += 1e-6
    with pytest.raises(CheckFailed, match="the score table has"):
        solution.verify()
