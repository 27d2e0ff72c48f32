"""The decisions against full enumeration, seeded play and the shipped witnesses."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from tests.support.reach_checks import (
    RULES,
    all_boards,
    decided,
    enumerated,
    game_of,
    history,
    lists_predecessor,
    played_out,
)
from toolkit.games import get_rules, random_game
from toolkit.games.board import images
from toolkit.reach import Superset, decide
from toolkit.reach.deciding import at_a_glance
from toolkit.reach.search import Exhaustive, roots
from toolkit.reach.tables import tables
from toolkit.states import state_layers
from toolkit.witness import load_witness, witness_names

slow = pytest.mark.slow
WITNESSES = [name for name in witness_names() if name.startswith("2048")]


def check_every_board(shape, p4, states):
    game = game_of(*shape, p4)
    for board in all_boards(*shape, game.top_rank + 1):  # with tiles that are too large
        assert decided(board, game).answer == ("yes" if board in states else "no"), board


@pytest.mark.parametrize("p4", [None, 0, 1])
@pytest.mark.parametrize("shape", [(1, 2), (2, 1), (1, 3), (3, 1), (2, 2)])
def test_every_board_of_a_tiny_game(shape, p4):
    check_every_board(shape, p4, played_out(*shape, p4))


@slow
@pytest.mark.parametrize(
    ("shape", "p4"),
    [
        *((shape, p4) for shape in [(1, 4), (4, 1), (1, 5)] for p4 in (None, 0, 1)),
        ((2, 3), None),
        ((3, 2), 0),
    ],
)
def test_every_board_of_a_small_game(shape, p4):
    check_every_board(shape, p4, {image for board in enumerated(*shape, p4) for image in board.symmetries()})


def check_samples(shape, samples, max_sum=None):
    superset, game = Superset(*shape, below=max_sum and 1 << (max_sum // 4).bit_length() - 1), game_of(*shape)
    boards = [board for board in map(superset.sample, range(samples)) if board.tile_sum <= (max_sum or 1 << 20)]
    weights, by_sum = 16 ** np.arange(game.cells, dtype=np.uint64), {}
    for board in boards:
        by_sum.setdefault(board.tile_sum, []).append(board)
    states = set()
    for layer in state_layers(*shape, max_sum=max_sum, threads=1):
        keys = np.sort(layer.ranks.reshape(-1, game.cells) @ weights)
        for board in by_sum.get(layer.sum, []):
            own = np.reshape(images(board.ranks), (-1, game.cells)).astype(np.uint64) @ weights
            if (keys[np.searchsorted(keys, own) % len(keys)] == own).any():
                states.add(board)
    answers = Counter((decided(board, game).answer, board in states) for board in boards)
    assert answers.keys() == {("yes", True), ("no", False)}, answers


@pytest.mark.parametrize(
    ("shape", "max_sum"), [((2, 3), None), ((2, 4), 256), ((3, 3), 128), ((4, 1), None), ((1, 6), None), ((5, 2), 64)]
)
@pytest.mark.sampled
def test_sampled_boards(shape, max_sum):
    check_samples(shape, 120, max_sum)


@slow
@pytest.mark.parametrize("shape", [(2, 4), (3, 3), (1, 8)])
def test_twenty_thousand_sampled_boards(shape):
    check_samples(shape, 20_000)


@slow
@pytest.mark.parametrize(("shape", "max_sum"), [((2, 5), 128), ((1, 12), 128), ((8, 2), 36), ((3, 5), 32)])
def test_sampled_boards_of_long_shapes(shape, max_sum):
    check_samples(shape, 1000, max_sum)


def is_refuted(board, game, capacity):
    if (decision := at_a_glance(board, game)) is not None:
        return decision.answer == "no"
    search = Exhaustive(tables(game), roots(board, game), capacity)
    search.step()
    return search.exhausted


def cornering(state, directions):
    return min(directions, key="LURD".index)


@pytest.mark.parametrize("games", [2, pytest.param(60, marks=slow)])
def test_boards_from_seeded_play_get_a_yes(games):
    for seed in range(games):
        rules = get_rules(p4=[None, None, 0, 1][seed % 4])
        boards = [
            board for board, _ in history(random_game(4, 4, rules, seed=seed, policy=cornering if seed % 3 else None))
        ]
        for board in boards if games > 2 else boards[:3] + boards[::-15]:
            assert decide(board, rules).answer == "yes", board


@pytest.mark.parametrize("games", [1, pytest.param(4, marks=slow)])
@pytest.mark.parametrize("shape", [(9, 1), (2, 8), (6, 2), (3, 5), (5, 3)])
def test_boards_from_seeded_play_on_long_shapes_get_a_yes(shape, games):
    for seed in range(games):
        rules = get_rules(p4=[None, None, 0, 1][seed % 4])
        boards = [board for board, _ in history(random_game(*shape, rules, seed=seed))]
        for board in boards[:: -15 if games > 1 else -100]:
            assert decide(board, rules).answer == "yes", board


@slow
def test_every_move_of_a_game_on_the_longest_line_is_kept():
    """The beam may not finish there, so this shows that no search can refute one of its boards."""
    game, earlier = game_of(1, 16, 0), None
    for board, after in history(random_game(1, 16, game.rules, seed=2)):
        assert not is_refuted(board, game, 50), board
        assert not (earlier and after) or lists_predecessor(after, earlier, game), after
        earlier = after


@pytest.mark.parametrize("name", [name for name in WITNESSES if "4x4-max" not in name and "131072" not in name])
def test_some_boards_of_the_shipped_witnesses_get_no_no(name):
    record = load_witness(name).record
    boards = [board for board, _ in history(record)]
    for board in boards[-5:] + Random(0).choices(boards, k=10):
        assert not is_refuted(board, game_of(*record.shape), 500), board


@slow
@pytest.mark.parametrize("name", WITNESSES)
def test_no_board_of_a_shipped_witness_gets_a_no(name):
    """The step keeps each move of the game, so no search of any size can refute one of its boards."""
    record = load_witness(name).record
    game, earlier, boards = game_of(*record.shape), None, []
    for board, after in history(record):
        assert not is_refuted(board, game, 50), board
        assert not (earlier and after) or lists_predecessor(after, earlier, game), after
        earlier = after
        boards.append(board)
    for board in boards[-1], Random(0).choice(boards):
        assert decide(board, RULES, seconds=None).answer == "yes"
