"""Enumeration of the games with cards, against a naive search over the plain rules."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest

from tests.support.naive import classes, naive_states
from tests.support.posting import posted
from toolkit._engine import partitions, sweep
from toolkit._engine.behaviour import reachable_stocks
from toolkit._engine.estimate import estimate
from toolkit._engine.kernels.positions import post_moves
from toolkit._engine.packing import Packing
from toolkit._engine.problem import Problem
from toolkit._engine.tables import deals, geometry
from toolkit.games import Board, get_rules
from toolkit.games.rules import Position
from toolkit.states import count_states, state_graph, state_layers

THREES = get_rules("threes")


@pytest.mark.parametrize(
    ("shape", "rules", "limits"),
    [
        ((1, 2), THREES, {}),
        ((2, 2), THREES, {}),
        ((4, 1), THREES, {}),
        ((2, 2), THREES, {"target": 12}),
        ((2, 2), THREES, {"max_sum": 2}),
        ((2, 2), get_rules("threes", deck=(1, 1, 0), opening=3), {}),
        ((2, 2), replace(THREES, final_rank=5), {}),
        ((3, 2), THREES, {"max_sum": 7}),
        ((3, 3), get_rules("threes", opening=1), {"max_sum": 5}),
        ((4, 4), get_rules("threes", opening=1), {"max_sum": 4}),
        ((1, 11), THREES, {"max_sum": 7}),
        ((1, 5), get_rules("threes", deck=(0, 0, 1)), {"target": 384}),
        ((1, 5), get_rules("threes", deck=(0, 0, 2), bonus_odds=1, bonus_hint="later"), {"target": 768}),
        ((1, 5), get_rules("threes-kylen314", deck=(0, 0, 2), opening=1), {"target": 192}),
        ((2, 2), get_rules("threes-kylen314", opening=2), {}),
        pytest.param((2, 3), get_rules("threes", bonus_odds=0), {}, marks=pytest.mark.slow),
    ],
    ids=str,
)
@pytest.mark.sampled
def test_every_layer_matches_a_naive_search(shape, rules, limits):
    by_sum = defaultdict(set)
    for state in naive_states(*shape, rules, **limits):
        by_sum[state.board.tile_sum].add(state)
    layers = list(state_layers(*shape, rules, **limits))
    assert [layer.sum for layer in layers] == sorted(by_sum)
    for layer in layers:
        states, counts = {state._replace(board=state.board.canonical()) for state in by_sum[layer.sum]}, layer.counts
        boards = {state.board for state in states}
        slid = classes(after.board for board in boards for after in rules.slides(board).values())
        assert Counter(layer.states()) == Counter(states)
        assert (counts.states, counts.raw_states, counts.boards) == (len(states), len(by_sum[layer.sum]), len(boards))
        assert counts.dead == sum(rules.is_over(state.board) for state in states)
        assert counts.afterstates == sum(board.max_tile != limits.get("target") for board in slid)
        assert {tile: number for tile, number, _ in counts.by_largest_tile} == Counter(s.board.max_tile for s in states)


@pytest.mark.parametrize("shape", [(1, 2), (6, 1), (1, 14), (2, 2), (3, 2), (2, 7), (3, 3), (3, 4), (4, 4)], ids=str)
@pytest.mark.sampled
def test_moves_match_the_plain_rules_on_random_positions(shape):
    top, rng = 7 if shape == (4, 4) else 15, np.random.default_rng(shape)
    stocks = reachable_stocks(THREES.dealer, frozenset([THREES.dealer.fresh(0)]), top)
    packing = Packing(THREES.on(*shape), top, stocks)
    grids = rng.choice([0, 0, 1, 2, 3, 3, top - 1, top - 1, 15 if top == 15 and shape[0] < 3 else 1], (80, *shape))
    boards = [Board(tuple(map(tuple, grid)), THREES.tiles) for grid in grids.tolist()]
    positions = [Position(board, stocks[rng.integers(len(stocks))]) for board in boards]
    following = defaultdict(set)
    for position in positions:
        for _, state in THREES.states(position):
            for after in THREES.slides(state.board).values():
                for cell in after.entries:
                    for rank, _ in state.hint:
                        following[rank].add(packing.word(Position(after.board.with_ranks({cell: rank}), state.stock)))
    words = np.array(list(map(packing.word, positions)), np.uint64)
    for rank in range(1, top + 1):
        found = posted(post_moves, words, geometry(THREES, packing), deals(THREES.dealer, packing), rank)
        assert sorted(found.tolist()) == sorted(following[rank])
    assert following[1]


def test_threads_change_nothing(monkeypatch):
    expected = count_states(2, 3, "threes", target=96, threads=1, progress=False)
    monkeypatch.setattr(partitions, "WORDS_PER_THREAD", 500)
    monkeypatch.setattr(sweep, "POSITIONS_PER_THREAD", 150)
    assert count_states(2, 3, "threes", target=96, threads=3, progress=False) == expected
    assert 1 / 2 < estimate(Problem.checked(2, 3, "threes", 96, None)).states / expected.states < 2


def test_the_graph_has_a_node_for_each_state():
    graph = state_graph(2, 2, "threes")
    assert len(graph) == count_states(2, 2, "threes", progress=False).states
    assert sum(opening for _, opening in graph.nodes(data="opening")) == 1
    for state in graph:
        for way in THREES.slides(state.board):
            assert sum(edge["slides"].get(way, 0) for edge in graph[state].values()) == 1


def test_an_opening_of_several_decks_lands_in_any_order():
    rules = get_rules("threes", deck=(1, 1, 0), opening=4)
    odds = Counter()
    for probability, position in rules.opening_positions(2, 2):
        odds[position.board] += probability
    assert (len(odds), len(set(odds.values()))) == (6, 1)
