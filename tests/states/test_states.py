"""Enumeration, against a naive search and against published counts."""

import re
from collections import Counter
from functools import partial

import networkx as nx
import numpy as np
import pytest

from tests.support.naive import classes, naive_layers
from toolkit._engine import partitions
from toolkit._engine.estimate import estimate
from toolkit._engine.problem import Problem
from toolkit.errors import InputError, OutOfBudget, TooLarge
from toolkit.games import get_rules
from toolkit.states import count_states, state_graph, state_layers
from toolkit.theory import counting_bound, envelope_count

count = partial(count_states, progress=False)


@pytest.mark.parametrize(
    ("shape", "rules", "limits"),
    [
        ((1, 2), get_rules(), {}),
        ((5, 1), get_rules(), {}),
        ((2, 2), get_rules(), {}),
        ((2, 2), get_rules(), {"target": 4}),
        ((2, 2), get_rules(), {"target": 2048}),
        ((2, 2), get_rules(), {"max_sum": 3}),
        ((2, 2), get_rules(p4=0), {}),
        ((2, 2), get_rules(p4=1), {}),
        ((2, 2), get_rules(p4=1), {"max_sum": 2}),
        ((2, 2), get_rules(odds={2: 0.5, 16: 0.25, 2**40: 0.25}), {}),
        ((2, 2), get_rules(opening=1), {}),
        ((2, 2), get_rules(opening=4), {}),
        ((3, 2), get_rules(), {"target": 32}),
        ((2, 3), get_rules(opening=4), {"max_sum": 31}),
        ((3, 3), get_rules(), {"target": 8}),
        ((3, 3), get_rules(), {"target": 16, "max_sum": 20}),
        ((4, 3), get_rules(), {"max_sum": 12}),
        ((3, 5), get_rules(), {"max_sum": 10}),
        ((4, 4), get_rules(), {"max_sum": 10}),
        ((2, 8), get_rules(), {"max_sum": 10}),
        ((1, 9), get_rules(), {"max_sum": 32}),
        ((16, 1), get_rules(), {"max_sum": 16}),
        ((1, 2), get_rules("fibonacci"), {}),
        ((1, 4), get_rules("fibonacci"), {}),
        ((2, 2), get_rules("fibonacci"), {}),
        ((2, 2), get_rules("fibonacci", p4=1), {}),
        pytest.param((2, 3), get_rules("fibonacci"), {"target": 13}, marks=pytest.mark.extended),
        ((3, 3), get_rules("fibonacci"), {"max_sum": 9}),
        ((4, 4), get_rules("fibonacci"), {"target": 3, "max_sum": 6}),
    ],
    ids=str,
)
@pytest.mark.sampled
def test_every_layer_matches_a_naive_search(shape, rules, limits):
    boards, afterstates = naive_layers(*shape, rules, **limits)
    layers = list(state_layers(*shape, rules, **limits))
    assert [layer.sum for layer in layers] == sorted(boards)
    assert tuple(layer.counts for layer in layers) == count(*shape, rules, **limits).layers
    for layer in layers:
        states, counts = classes(boards[layer.sum]), layer.counts
        dead = Counter(board.max_tile for board in states if rules.is_over(board))
        by_tile = sorted(Counter(board.max_tile for board in states).items())
        assert Counter(layer.boards()) == Counter(states)
        assert (counts.states, counts.dead) == (len(states), dead.total())
        assert counts.raw_states == len(boards[layer.sum])
        assert counts.afterstates == len(classes(afterstates[layer.sum]))
        assert list(counts.by_largest_tile) == [(tile, number, dead[tile]) for tile, number in by_tile]


# Yamashita; Kaneko and Yamashita; Dabish. docs/states.md has the sources.
@pytest.mark.parametrize(
    ("shape", "published"),
    [
        ((2, 2), {"states": 110, "raw_states": 662, "afterstates": 67, "dead": 36}),
        ((2, 3), {"states": 21_752, "raw_states": 85_844, "afterstates": 14_883, "dead": 4_484}),
        ((2, 4), {"states": 4_980_767, "raw_states": 19_920_382, "afterstates": 3_406_686}),
        ((3, 3), {"states": 48_713_519, "raw_states": 388_921_077, "afterstates": 31_431_374, "dead": 7_388_502}),
        pytest.param((2, 5), {"states": 1_814_373_350, "raw_states": 7_257_192_913}, marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_published_counts_of_whole_games(shape, published):
    counts = count(*shape)
    assert {name: getattr(counts, name) for name in published} == published
    ceiling = envelope_count(*shape)
    assert counts.states <= ceiling.classes
    assert counts.raw_states <= ceiling.boards
    if counts.states > 10**6:
        assert 1 / 2 < estimate(Problem.checked(*shape, "2048", None, None)).states / counts.states < 2


# Lees-Miller, without his two extra states for "won" and "lost"; the totals with dead boards are Dabish's.
@pytest.mark.parametrize(
    ("side", "target", "published"),
    [
        (2, 8, {"live": 15}),
        (2, 16, {"live": 35}),
        (2, 32, {"live": 57, "dead": 18}),
        (3, 8, {"live": 1_186}),
        (3, 64, {"live": 594_046}),
        (3, 1024, {"live": 25_179_012}),
        (4, 8, {"live": 84_659, "states": 84_660}),
        (4, 16, {"live": 23_482_821, "states": 23_483_970}),
        pytest.param(4, 32, {"live": 1_566_798_892}, marks=pytest.mark.slow),
    ],
    ids=str,
)
@pytest.mark.sampled
def test_published_counts_to_a_target(side, target, published):
    counts = count(side, side, target=target)
    assert {name: getattr(counts, name) for name in published} == published
    ceilings = counting_bound(side, side, target).layers
    assert all(layer.raw_states <= ceilings[layer.sum] for layer in counts.layers)


@pytest.mark.parametrize("threads", [2, 3, 16])
@pytest.mark.extended
def test_threads_change_nothing(threads, monkeypatch):
    expected = list(state_layers(3, 3, target=64, threads=1))
    monkeypatch.setattr(partitions, "WORDS_PER_THREAD", 500)
    monkeypatch.setattr(partitions, "PARTITION_WORDS", 200)
    monkeypatch.setattr(partitions, "LEAST_CHUNK", 100)
    for layer, other in zip(state_layers(3, 3, target=64, threads=threads), expected, strict=True):
        assert layer.counts == other.counts
        assert np.array_equal(layer.ranks, other.ranks)


def test_cells_widen_past_four_bits():
    counts = count(1, 3, get_rules(odds={2**15: 1}))
    assert counts.by_largest_tile[-1].tile == 2**17


@pytest.mark.usefixtures("flags_in_messages")
def test_a_job_that_cannot_fit_offers_options_that_do():
    with pytest.raises(TooLarge, match=r"about \d.\de\+1[78] states(.|\n)*64-bit word") as refusal:
        state_layers(4, 4, memory="300M")
    target, max_sum = map(int, re.search(r"--tile (\d+) or --max-sum (\d+)", str(refusal.value)).groups())
    assert count(4, 4, target=target, memory="300M").states > 10**4
    assert count(4, 4, max_sum=max_sum, memory="300M").states > 10**6


def test_force_cannot_overflow_the_word():
    with pytest.raises(TooLarge, match="64-bit word"):
        count(4, 4, "fibonacci", force=True)


def test_a_forced_job_stops_cleanly_at_its_budget():
    with pytest.raises(OutOfBudget, match=r"stopped after the tile sum \d+"):
        count(4, 4, target=64, memory="200M", force=True)


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((3, 6), {}, "16 cells"),
        ((4, 4), {"game": "threes", "target": 6}, "openings"),
        ((2, 2), {"game": get_rules("threes", deck=(99, 99, 99))}, "part-dealt"),
        ((2, 2), {"game": "threes", "target": 3}, "at least 6"),
        ((3, 3), {"game": "threes", "memory": "4G"}, "--tile"),
        ((3, 4), {"game": "threes-kylen314"}, "ever larger tiles"),
        ((2, 2), {"target": 24}, "not a 2048 tile"),
        ((2, 2), {"target": 2}, "at least"),
        ((2, 2), {"max_sum": 0}, "max_sum"),
        ((2, 2), {"threads": 0}, "threads"),
        ((2, 2), {"memory": "lots"}, "such as"),
        ((1, 2), {"game": get_rules(opening=3)}, "3 cells"),
    ],
)
@pytest.mark.usefixtures("flags_in_messages")
def test_bad_jobs_are_refused(shape, options, message):
    with pytest.raises(InputError, match=message):
        count(*shape, **options)


def test_the_graph_is_the_games_decision_process():
    graph = state_graph(2, 2)
    assert nx.is_directed_acyclic_graph(graph)
    assert sum(opening for _, opening in graph.nodes(data="opening")) == 1
    assert {board for board, dead in graph.nodes(data="dead") if dead} == {b for b in graph if not graph[b]}
    expected_score = {}
    for board in reversed(list(nx.topological_sort(graph))):
        expected_score[board] = max(
            (
                after.points + sum(edge["slides"].get(way, 0) * expected_score[to] for to, edge in graph[board].items())
                for way, after in get_rules().slides(board).items()
            ),
            default=0,
        )
    best = sum(opening * expected_score[board] for board, opening in graph.nodes(data="opening"))
    assert round(float(best), 6) == 66.964149


@pytest.mark.extended
def test_a_graph_respects_its_limits():
    assert len(state_graph(2, 3, "fibonacci", target=8)) == count(2, 3, "fibonacci", target=8).states
    with pytest.raises(TooLarge, match="limit for a graph"):
        state_graph(3, 3)
