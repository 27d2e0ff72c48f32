"""The decisions on Threes! against full enumeration, seeded play and the shipped witnesses."""

from collections import Counter, defaultdict
from itertools import islice, product
from random import Random

import numpy as np
import pytest

from tests.support.naive import naive_states
from tests.support.reach_checks import all_boards, decided, history
from toolkit.games import Board, get_rules, random_game
from toolkit.games.board import images
from toolkit.reach import decide
from toolkit.reach.coverage import searched_game
from toolkit.states import state_layers
from toolkit.witness import load_witness, witness_names

slow = pytest.mark.slow
THREES = get_rules("threes")
WITNESSES = [
    name for name in witness_names() if name.startswith("threes") and "kylen" not in name and "5x5" not in name
]


def hints_by_board(states):
    hints = defaultdict(set)
    for state in states:
        hints[state.board].update((rank,) for rank, _ in state.hint)
    return hints


@pytest.mark.parametrize(
    ("shape", "rules"),
    [
        ((2, 2), THREES),
        ((1, 3), THREES),
        ((2, 1), get_rules("fives")),
        ((3, 1), get_rules("threes", deck=(2, 2, 1), opening=2)),
        pytest.param((4, 1), THREES, marks=slow),
        pytest.param((2, 2), get_rules("fives", deck=(1, 1, 1), opening=4), marks=slow),
        pytest.param((2, 2), get_rules("threes", deck=(5, 5, 2), opening=3), marks=slow),
    ],
    ids=str,
)
def test_every_board_of_a_tiny_game_with_every_hint(shape, rules):
    game, hints = searched_game(rules, *shape), hints_by_board(naive_states(*shape, rules))
    for board in all_boards(*shape, game.cells + 3, rules.tiles):  # with tiles that are too large
        assert decided(board, game).answer == ("yes" if board in hints else "no"), board
        for hint in [(1,), (2,), (3,), (4,)] if board in hints else []:
            assert decided(board, game, hint).answer == ("yes" if hint in hints.get(board, ()) else "no"), (board, hint)


def sampled_boards(rng, game, max_sum):
    """First a limit on the ranks is drawn, or nearly all boards would hold the largest tiles."""
    (rows, cols), tiles = game.shape, game.rules.tiles
    while True:
        ranks = rng.choices(range(rng.randint(3, tiles.rank_at_most(max_sum or 12288)) + 1), k=game.cells)
        board = Board(tuple(tuple(ranks[row * cols :][:cols]) for row in range(rows)), tiles)
        if not max_sum or board.tile_sum <= max_sum:
            yield board


@pytest.mark.parametrize(
    ("shape", "rules", "max_sum", "samples"),
    [
        ((2, 3), THREES, 60, 120),
        pytest.param((2, 3), THREES, None, 20_000, marks=slow),
        pytest.param((3, 2), get_rules("threes", bonus_odds=0), None, 1000, marks=slow),
        pytest.param((3, 2), get_rules("threes", deck=(3, 3, 2), bonus_hint="later"), 400, 1000, marks=slow),
        pytest.param((3, 3), THREES, 40, 1000, marks=slow),
    ],
    ids=str,
)
def test_sampled_boards(shape, rules, max_sum, samples):
    game, rng, by_sum = searched_game(rules, *shape), Random(0), defaultdict(list)
    boards = list(islice(sampled_boards(rng, game, max_sum), samples))
    for board in boards:
        by_sum[board.tile_sum].append(board)
    weights, hints = 16 ** np.arange(game.cells), defaultdict(set)
    for layer in state_layers(*shape, rules, max_sum=max_sum, threads=1):
        if layer.sum in by_sum and len(layer.ranks):
            keys, draws = layer.ranks.reshape(-1, game.cells) @ weights, layer._draws  # `states()` would take hours
            for board in by_sum[layer.sum]:
                for index in np.flatnonzero(np.isin(keys, np.reshape(images(board.ranks), (-1, game.cells)) @ weights)):
                    hints[board].update((rank,) for rank, _ in draws[index % len(draws)][1])
    outcomes = Counter()
    for place, board in enumerate(boards):
        decision = decided(board, game)
        assert decision.answer == ("yes" if board in hints else "no"), board
        outcomes[decision.invariant or decision.answer] += 1
        if board in hints and place % 4 == 0:
            hint = (rng.choice([1, 2, 3, rng.randrange(4, 12)]),)
            assert decided(board, game, hint).answer == ("yes" if hint in hints[board] else "no"), (board, hint)
    print(outcomes)
    assert outcomes["yes"] > samples / 10
    assert outcomes["no"] > samples / 200  # by an exhausted search


@pytest.mark.parametrize("games", [1, pytest.param(3, marks=slow)])
@pytest.mark.parametrize("shape", [(4, 4), (3, 4), (4, 2), (3, 3)])
def test_boards_from_seeded_play_get_a_yes(shape, games):
    for seed in range(games):
        record = random_game(*shape, THREES, seed=seed)
        hints = [*(move.spawns[0].value for move in record.moves), None]
        for (board, _), hint in list(zip(history(record), hints, strict=True))[:: -1 if games > 1 else -12]:
            assert decide(board, THREES, next=hint).answer == "yes", board


@slow
@pytest.mark.parametrize(("name", "place"), list(product(WITNESSES, [-1, -40])))
def test_late_boards_of_the_shipped_witnesses_get_a_yes(name, place):
    boards = [board for board, _ in history(load_witness(name).record)]
    assert decide(boards[place % len(boards)], THREES, seconds=None).answer == "yes"
