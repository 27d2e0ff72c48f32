"""The kernels against the plain rules, on random boards of every shape that fits the word."""

import numpy as np
import pytest

from tests.support.naive import classes
from tests.support.posting import collected, posted, spawned
from toolkit._engine.kernels.afterstates import post_slides
from toolkit._engine.kernels.partition import post_words
from toolkit._engine.packing import Packing
from toolkit._engine.partitions import Exchange, partitions_for
from toolkit.games import Board, get_rules

SHAPES = [(rows, cols) for rows in range(1, 17) for cols in range(1, 17) if 2 <= rows * cols <= 16]


def as_boards(ranks, tiles):
    return [Board(tuple(map(tuple, grid)), tiles) for grid in ranks.tolist()]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize(("game", "top"), [("2048", 3), ("2048", 15), ("fibonacci", 7), ("fibonacci", 31)])
def test_slides_spawns_and_tallies_match_the_plain_rules(shape, game, top):
    rules, rng = get_rules(game), np.random.default_rng([*shape, top])
    packing = Packing(shape, top if shape[0] * shape[1] <= 12 else min(top, 15))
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
        geometry, tally = packing.geometry(rules, target), np.zeros(2 * top + 3, np.uint64)
        afterstates = posted(post_slides, words, geometry, tally)
        assert found(afterstates) == sorted(board.ranks for board in slid if board.top_rank != target)
    kinds = [2 * board.top_rank + rules.is_over(board) for board in boards]
    assert tally[:-1].tolist() == np.bincount(kinds, minlength=2 * top + 2).tolist()
    assert tally[-1] == sum(len(board.symmetries()) for board in boards)
    expected = classes(board.with_ranks({cell: 2}) for board in slid for cell in board.empty_cells())
    assert found(spawned(afterstates, geometry, 2)) == sorted(board.ranks for board in expected)


def test_an_exchange_loses_and_repeats_nothing_as_its_buffers_grow():
    packing, rng = Packing((1, 16), 15), np.random.default_rng(0)
    geometry, exchange = packing.geometry(get_rules()), Exchange(3)
    for size in (10, 200_000, 300_000, 0, 5):
        ranks = rng.integers(1, 16, (size, 1, 16), np.uint8)
        ranks[:, 0, 0], ranks[:, 0, -1] = 1, 15  # no board mirrors to a lesser one
        words = packing.pack(ranks)
        exchange.open(3, partitions_for(size // 50))
        for worker in range(3):
            exchange.post(worker, post_words, words[worker * size // 4 :], geometry)
        assert np.array_equal(np.sort(collected(exchange, geometry, threads=3)), np.unique(words))
