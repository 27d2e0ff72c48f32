"""Counting bounds, the chain, change-making and score ranges. Published figures are for comparison."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import count, product

import pytest
import sympy

from tests.support.naive import classes, naive_layers
from toolkit.errors import InputError, OutOfBudget, TooLarge
from toolkit.formats import parse_board
from toolkit.games import Board, get_rules, random_game
from toolkit.replay import replay
from toolkit.theory import (
    board_free_chain,
    change_making_bounds,
    counting_bound,
    counting_formula,
    envelope_count,
    rank_envelope,
    score_range,
)


def plausible(cells, ranks):
    """Ranks for the cells, with two tiles or more and a 2 or a 4."""
    return (cell for cell in product(range(ranks), repeat=cells) if cell.count(0) <= cells - 2 and {1, 2} & set(cell))


def within(envelope, ranks):
    return all(rank <= cap for rank, cap in zip(sorted(ranks, reverse=True), envelope, strict=False))


@pytest.mark.parametrize(
    ("side", "published"),
    [
        (2, (8_073, 905, 60)),
        (3, (1_970_527_185, 1_400_665_575, 2_044)),
        (4, (44_096_709_674_720_289, 44_096_167_159_459_777, 9_212)),
    ],
)
def test_lees_millers_counting_bounds(side, published):
    bound = counting_bound(side, side, 2048)
    assert (bound.total, bound.tightened, bound.last_sum) == published
    assert sum(bound.layers.values()) + 1 == bound.total


@pytest.mark.parametrize(("rows", "cols", "exponent"), [(1, 2, 3), (1, 3, 6), (2, 2, 5), (2, 3, 4)])
def test_the_layers_count_what_they_claim(rows, cols, exponent):
    sums = Counter(sum(1 << rank for rank in ranks if rank) for ranks in plausible(rows * cols, exponent))
    assert counting_bound(rows, cols, 2**exponent).layers == sums


def test_the_counting_formula_takes_symbols():
    assert counting_formula(sympy.Symbol("C"), sympy.Symbol("K")).subs({"C": 4, "K": 11}) == 8073


def test_dabishs_envelope_count():
    counted = envelope_count(4, 4)
    assert (counted.boards, counted.classes) == (42_680_958_038_114_579_072, 5_335_119_967_984_859_212)


@pytest.mark.parametrize(("rows", "cols"), [(1, 2), (3, 1), (1, 4), (2, 2), (1, 5), (2, 3)])
@pytest.mark.sampled
def test_burnside_agrees_with_listing_the_boards(rows, cols):
    cells, tiles = rows * cols, get_rules().tiles
    envelope = rank_envelope(cells)
    boards = [
        Board(tuple(ranks[first : first + cols] for first in range(0, cells, cols)), tiles)
        for ranks in plausible(cells, cells + 2)
        if within(envelope, ranks)
    ]
    counted = envelope_count(rows, cols)
    assert (counted.boards, counted.classes) == (len(boards), len(classes(boards)))


@pytest.mark.parametrize(
    "rules",
    [
        get_rules(),
        get_rules(p4=0),
        get_rules(odds={2: 0.5, 8: 0.5}),
        get_rules("fibonacci"),
        get_rules("fibonacci", p4=0),
    ],
    ids=str,
)
def test_every_reachable_board_lies_within_the_envelope(rules):
    boards = set().union(*naive_layers(2, 2, rules)[0].values())
    assert all(within(rank_envelope(4, rules), board.tile_ranks()) for board in boards)
    assert max(board.top_rank for board in boards) == rank_envelope(4, rules)[0]


def test_lees_millers_chain():
    chain = board_free_chain(2048)
    assert (round(chain.mean, 4), round(chain.variance, 4)) == (938.8099, 69.4767)
    assert (chain.fewest, chain.most, chain.states, len(chain.endings)) == (519, 1032, 3487, 26)
    assert list(chain.distribution) == list(range(519, 1033))


def test_the_exact_chain_adds_up_to_one():
    exact, rounded = board_free_chain(2048, exact=True), board_free_chain(2048)
    assert sum(exact.distribution.values()) == sum(exact.endings.values()) == 1
    assert 0 < exact.distribution[519] < Fraction(1, 10**500)
    assert rounded.distribution == pytest.approx({moves: float(p) for moves, p in exact.distribution.items()})


@pytest.mark.parametrize("p4", [Fraction(0), Fraction(1, 3), Fraction(1)])
def test_the_chain_agrees_with_following_every_spawn(p4):
    moves_to_win = defaultdict(Fraction)

    def follow(bag, spawned, chance):
        if 16 in bag:
            moves_to_win[spawned - 2] += chance
            return
        if spawned >= 2:
            bag = [tile for value, n in Counter(bag).items() for tile in [2 * value] * (n // 2) + [value] * (n % 2)]
        for value, odds in ((2, 1 - p4), (4, p4)):
            if odds:
                follow([*bag, value], spawned + 1, chance * odds)

    follow([], 0, Fraction(1))
    assert board_free_chain(16, p4, exact=True).distribution == moves_to_win


def test_eppsteins_sequences():
    smooth = sorted(2**twos * 3**threes for twos in range(20) for threes in range(13))
    assert change_making_bounds(smooth, 6) == [1, 5, 23, 185, 1721, 15545]
    assert change_making_bounds((int(sympy.fibonacci(n)) for n in count(2)), 5) == [1, 4, 12, 33, 88]
    assert change_making_bounds((2**k for k in count(1)), 16)[-1] == 2**17 - 2


@pytest.mark.parametrize("tiles", [[1], [1, 3, 4], [1, 5, 10, 25], {1, 2, 3, 6, 12, 24}, [1, 7, 8, 30, 31, 90]])
def test_change_making_agrees_with_greedy_change(tiles):
    def coins(total):
        return total and 1 + coins(total - max(tile for tile in tiles if tile <= total))

    assert change_making_bounds(tiles, 7) == [next(t for t in count(1) if coins(t) == n) for n in range(1, 8)]


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: change_making_bounds([], 2), InputError),
        (lambda: change_making_bounds([2, 3], 2), InputError),
        (lambda: change_making_bounds([1, 1, 2], 2), InputError),
        (lambda: change_making_bounds(count(1), 2), OutOfBudget),
        (lambda: counting_bound(4, 4, 100), InputError),
        (lambda: counting_bound(8, 8, 2**30), TooLarge),
        (lambda: envelope_count(50, 50), TooLarge),
        (lambda: board_free_chain(2**30), TooLarge),
        (lambda: rank_envelope(16, "threes"), InputError),
        (lambda: score_range(parse_board("2 4/. ."), get_rules(p4=1)), InputError),
    ],
)
@pytest.mark.sampled
def test_what_cannot_be_computed_is_refused(call, error):
    with pytest.raises(error):
        call()


def test_score_ranges():
    assert score_range(parse_board("512 256" + " 64" * 14))[1] == 10_368
    assert score_range(parse_board(" ".join(f"2^{k}" for k in range(2, 18))))[1] == 3_932_100
    assert score_range(parse_board("2048 2 /"))[0] == 18_432
    assert score_range(parse_board("16 2 /"), get_rules(p4=0)) == (48, 48)
    assert score_range(parse_board("1 3 6 12 /", "threes")) == (39, 39)
    assert score_range(parse_board("5 2 /", "fibonacci")) == (8, 14)


@pytest.mark.parametrize("game", ["2048", "fibonacci"])
@pytest.mark.parametrize("shape", [(1, 2), (1, 3), (2, 2), (4, 4)])
def test_real_scores_lie_in_the_range(game, shape):
    for seed in range(15 if shape == (4, 4) else 200):
        verdict = replay(random_game(*shape, game, seed=seed))
        lowest, highest = score_range(verdict.board)
        assert lowest <= verdict.score <= highest
