"""The kernels against the plain rules, on random boards of every shape that fits the word, and of other topologies."""

from dataclasses import replace

import numpy as np
import pytest

from tests.support import variants
from tests.support.naive import classes
from tests.support.posting import collected, posted, spawned
from toolkit._engine import tables
from toolkit._engine.kernels.afterstates import post_slides
from toolkit._engine.kernels.partition import post_words
from toolkit._engine.packing import Packing, packed_directions
from toolkit._engine.partitions import Exchange, partitions_for
from toolkit.games import Board, get_rules, slide_one_step
from toolkit.solve.kernels import slide_all_ways

SHAPES = [(rows, cols) for rows in range(1, 17) for cols in range(1, 17) if 2 <= rows * cols <= 16]


def as_boards(ranks, tiles):
    return [Board(tuple(map(tuple, grid)), tiles) for grid in ranks.tolist()]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize(
    ("game", "top"),
    [
        ("2048", 3),
        pytest.param("2048", 15, marks=pytest.mark.extended),
        pytest.param("fibonacci", 7, marks=pytest.mark.extended),
        ("fibonacci", 31),
    ],
)
@pytest.mark.sampled
def test_slides_spawns_and_tallies_match_the_plain_rules(shape, game, top):
    rules, rng = get_rules(game), np.random.default_rng([*shape, top])
    packing = Packing(rules.on(*shape), top if shape[0] * shape[1] <= 12 else min(top, 15))
    top = packing.top_rank
    ranks = rng.choice(np.array([0, 0, 1, 2, top - 2, top - 1], np.uint8), (120, *shape))
    ranks[:15] = np.maximum(ranks[:15], ranks[:15, ::-1])  # some symmetric boards
    ranks[10:25] = np.maximum(ranks[10:25], ranks[10:25, :, ::-1])
    if shape[0] == shape[1]:
        ranks[12:30] = np.maximum(ranks[12:30], ranks[12:30].transpose(0, 2, 1))
    ranks = ranks[ranks.any(axis=(1, 2))]
    boards, words = as_boards(ranks, rules.tiles), packing.pack(ranks)
    assert (packing.unpack(words) == ranks).all()

    def found(words):
        return sorted(board.canonical().ranks for board in as_boards(packing.unpack(words), rules.tiles))

    slid = classes(after.board for board in boards for after in rules.slides(board).values())
    for target in (top, 0):
        geometry, tally = tables.geometry(rules, packing, target, 2), np.zeros(2 * top + 3, np.uint64)
        afterstates = posted(post_slides, words, geometry, tally)
        assert found(afterstates) == sorted(board.ranks for board in slid if board.top_rank != target)
    kinds = [2 * board.top_rank + rules.is_over(board) for board in boards]
    assert tally[:-1].tolist() == np.bincount(kinds, minlength=2 * top + 2).tolist()
    assert tally[-1] == sum(len(board.symmetries()) for board in boards)
    expected = classes(board.with_ranks({cell: 2}) for board in slid for cell in board.empty_cells())
    assert found(spawned(afterstates, geometry, 2)) == sorted(board.ranks for board in expected)


@pytest.mark.parametrize(
    ("rules", "size", "top"),
    [
        (get_rules(depth=2), (2, 2), 100),
        (get_rules(depth=4), (2, 2), 15),
        (get_rules(depth=2), (2, 4), 15),
        (get_rules("fibonacci", depth=2, walls=[(0, 1)]), (3, 2), 31),
        (get_rules(walls=[(1, 1), (1, 2), (2, 1), (2, 2)]), (4, 4), 15),
        (get_rules(walls=[(0, 0)]), (2, 8), 15),
        (get_rules(walls=list(np.ndindex(5, 5))[1:19:2]), (5, 5), 15),
        (replace(get_rules(walls=[(0, 9)]), slide_rule=slide_one_step, spawns_in_lanes=True), (1, 17), 15),
        (replace(variants.HEXAGON_GAME, spawns_in_lanes=True), (3, 3), 9),
        (replace(get_rules(), topology=variants.without_down), (4, 4), 7),
        (replace(variants.THREE_WAY_GAME, depth=2), (1, 5), 5),
    ],
    ids=str,
)
def test_other_topologies_match_the_plain_rules(rules, size, top):
    topology, rng, empty = rules.on(*size), np.random.default_rng(top), rules.empty_board(*size)
    packing, boards = Packing(topology, top), []
    for number in range(90):
        ranks = {cell: int(rng.choice([0, 0, 1, 1, 1, top - 1, top - 1])) for cell in topology.cells}
        moved = topology.symmetries[number % len(topology.symmetries)].cells  # makes some boards symmetric
        boards.append(empty.with_ranks({cell: max(rank, ranks[moved[cell]]) for cell, rank in ranks.items()}))
    geometry, words = tables.geometry(rules, packing), packing.pack(np.array([b.ranks for b in boards], np.uint8))

    def unpacked(words):
        return [rules.board(board) for board in as_boards(packing.unpack(words), rules.tiles)]

    slide_all_ways(words, geometry, *(found := np.empty((2, geometry.directions, len(words)), np.uint64)), False)
    for direction, slid, open_cells in zip(packed_directions(topology), *found, strict=False):
        for board, other, marks in zip(boards, unpacked(slid), unpacked(open_cells), strict=True):
            after = rules.slide(board, direction)
            assert other == (after.board if after else board)
            assert set(topology.cells) - set(marks.empty_cells()) == set(rules.spawn_cells(after) if after else ())
    afterstates = posted(post_slides, words, geometry, tally := np.zeros(2 * top + 3, np.uint64))
    expected = classes(after.board for board in boards for after in rules.slides(board).values())
    assert sorted(unpacked(afterstates), key=repr) == sorted(expected, key=repr)
    assert tally[-1] == sum(len(board.symmetries()) for board in boards)


def test_an_exchange_loses_and_repeats_nothing_as_its_buffers_grow():
    packing, rng = Packing(get_rules().on(1, 16), 15), np.random.default_rng(0)
    geometry, exchange = tables.geometry(get_rules(), packing), Exchange(3)
    for size in (10, 200_000, 300_000, 0, 5):
        ranks = rng.integers(1, 16, (size, 1, 16), np.uint8)
        ranks[:, 0, 0], ranks[:, 0, -1] = 1, 15  # no board mirrors to a lesser one
        words = packing.pack(ranks)
        exchange.open(3, partitions_for(size // 50))
        for worker in range(3):
            exchange.post(worker, post_words, words[worker * size // 4 :], geometry)
        assert np.array_equal(np.sort(collected(exchange, geometry, threads=3)), np.unique(words))
