"""The compiled backward step against the forward rules, in both directions, and the invariants that prune it."""

from itertools import islice, pairwise, product
from math import prod
from random import Random

import pytest

from tests.support.reach_checks import (
    RULES,
    TILES,
    compiled_predecessors,
    game_of,
    history,
    is_packed,
    lists_predecessor,
    obeys_invariants,
    plain_predecessors,
    played_out,
    without_a_spawn,
)
from toolkit.games import Board, random_game
from toolkit.reach import Superset, decide
from toolkit.reach.invariants import broken_invariant
from toolkit.reach.search import Exhaustive, roots
from toolkit.reach.tables import tables

SHAPES = [shape for shape in product(range(1, 5), repeat=2) if shape != (1, 1)]
LONG_SHAPES = [shape for shape in product(range(1, 17), repeat=2) if max(shape) > 4 and prod(shape) <= 16]


def random_afterstates(game, seed):
    """From dense boards of any tiles, and from sparser ones with many merges."""
    rng, (rows, cols) = Random(seed), game.shape
    while True:
        top = rng.choice([game.spawns[-1] + 2, game.top_rank, game.top_rank])
        ranks = [0] * rng.randrange(3) + list(game.spawns) + list(range(game.spawns[0], min(top, game.top_rank) + 1))
        board = Board(tuple(tuple(rng.choices(ranks, k=cols)) for _ in range(rows)), TILES)
        yield from (after.board for after in RULES.slides(board).values() if after.board.top_rank <= game.top_rank)


def check_both_directions(game, boards):
    listed = 0
    for after in islice((board for board in random_afterstates(game, 1) if len(board.empty_cells()) < 5), boards):
        found = compiled_predecessors(after, game)
        for earlier, cell, rank, direction in found:
            assert cell in earlier.empty_cells()
            assert rank in game.spawns
            assert RULES.slide(earlier.with_ranks({cell: rank}), direction).board == after
        assert {earlier for earlier, *_ in found} == plain_predecessors(after, game), after
        listed += len(found)
    return listed


@pytest.mark.parametrize("p4", [None, 0, 1])
@pytest.mark.extended
def test_the_step_lists_exactly_the_predecessors_of_the_plain_rules(p4):
    assert sum(check_both_directions(game_of(*shape, p4), 12 if p4 is None else 3) for shape in SHAPES) > 200


@pytest.mark.parametrize(("shape", "p4"), [((1, 9), None), ((12, 1), 0), ((2, 8), None), ((5, 2), 1), ((3, 5), None)])
@pytest.mark.sampled
def test_so_does_the_step_for_long_shapes(shape, p4):
    assert check_both_directions(game_of(*shape, p4), 8)


@pytest.mark.slow
@pytest.mark.parametrize("shape", LONG_SHAPES)
def test_the_step_on_many_boards_of_long_shapes(shape):
    assert sum(check_both_directions(game_of(*shape, p4), 10 if p4 is None else 2) for p4 in (None, 0, 1))


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_the_step_on_many_boards(shape):
    assert sum(check_both_directions(game_of(*shape, p4), 300 if p4 is None else 50) for p4 in (None, 0, 1))


@pytest.mark.parametrize(
    ("shape", "p4"),
    [((4, 4), None), ((3, 4), 0), ((4, 2), 1), ((1, 4), None), ((3, 1), None), ((7, 2), None), ((1, 13), None)],
)
def test_every_move_of_a_game_can_be_taken_back(shape, p4):
    game = game_of(*shape, p4)
    afterstates = [after for _, after in history(random_game(*shape, game.rules, seed=5))][:-1]
    for earlier, after in pairwise(afterstates):
        assert lists_predecessor(after, earlier, game)


@pytest.mark.parametrize("p4", [None, 0, 1])
@pytest.mark.parametrize("shape", [(1, 2), (3, 1), (1, 4), (2, 2), (5, 1)])
def test_no_state_or_afterstate_of_a_tiny_game_breaks_an_invariant(shape, p4):
    game = game_of(*shape, p4)
    for state in played_out(*shape, p4):
        assert broken_invariant(state, game) is None
        for after in RULES.slides(state).values():
            assert is_packed(after.board)
            assert obeys_invariants(after.board, game)


@pytest.mark.parametrize("samples", [25, pytest.param(1500, marks=pytest.mark.slow)])
def test_a_plain_search_repeats_the_refutations_on_4x4(samples):
    game, superset, repeated = game_of(4, 4), Superset(4, 4), 0
    for board in map(superset.sample, range(samples)):
        search = Exhaustive(tables(game), roots(board, game), 60 if samples < 100 else 600)
        search.step()
        if search.exhausted:
            seen = {after.canonical() for after in without_a_spawn(board, game)}
            waiting = list(seen)
            while waiting:
                new = {earlier.canonical() for earlier in plain_predecessors(waiting.pop(), game)} - seen
                seen |= new
                waiting += new
            depths = [board.tile_sum - after.tile_sum for after in seen]
            assert search.layers() == {depth: depths.count(depth) for depth in set(depths)}
            repeated += 1
    assert repeated > samples / 3


def test_a_hash_table_that_is_nearly_full_drops_no_board():
    decisions = (decide(board, seconds=0.01) for board in map(Superset(3, 4).sample, range(200)))
    decision = next(decision for decision in decisions if 300 < sum(decision.layers.values()) < 2000)
    game, board, size = game_of(3, 4), decision.board, sum(decision.layers.values())
    for capacity, exhausted in (size + 1, True), (size, False):  # the board itself takes a place
        search = Exhaustive(tables(game), roots(board, game), capacity)
        *others, slots = search._arrays
        search._arrays = *others, slots[: len(slots) // 2]
        search.step()
        assert (search.exhausted, search.full) == (exhausted, not exhausted)
        assert search.layers() == decision.layers or not exhausted
