"""The backward step of Threes! against the forward rules, and the invariants against every board of real games."""

from functools import cache
from itertools import pairwise, product
from random import Random

import numpy as np
import pytest

from tests.support.reach_checks import history
from toolkit.errors import IllegalStep
from toolkit.games import DIRECTIONS, Board, get_rules, random_game
from toolkit.games.board import transposed
from toolkit.reach import decide
from toolkit.reach.coverage import on_any_shape, searched_game
from toolkit.reach.kernels.searches import EXHAUSTED
from toolkit.reach.threes.kernels import MOST_PREDECESSORS, exhaust
from toolkit.reach.threes.search import Exhaustive, roots
from toolkit.reach.threes.tables import board_of, tables, word
from toolkit.witness import load_witness, witness_names

THREES = get_rules("threes")
SHAPES = [shape for shape in product(range(1, 5), repeat=2) if shape != (1, 1)]
VARIANTS = [
    THREES,
    get_rules("fives", bonus_odds=0.9, bonus_hint="later"),
    get_rules("threes", deck=(2, 2, 3), opening=2, bonus_odds=0.5),
    get_rules("threes", bonus_odds=0),
]
_OUT = np.zeros((MOST_PREDECESSORS, 2), np.int64)


def compiled_predecessors(board, stock, game):
    """What the step leaves in its output array when the exhaustive search's own kernel expands this position."""
    nodes = np.array([(0, 0), (word(board), game.stocks.index(stock))], np.int64)
    exhaust(tables(game), nodes[:0], nodes, np.zeros(2, np.int64), np.zeros(4, np.int32), 1, 2, 2, _OUT)
    found = _OUT[: np.argmin(_OUT[:, 0] != 0)].tolist()
    _OUT[: len(found)] = 0
    return {(whole, game.stocks[number]) for whole, number in found}


@cache
def lines_before(lane):
    """A tile moves one cell at most. So a cell held nothing, or all or part of what is now on it or next to it."""
    near = (lane[max(0, place - 1) : place + 1] for place in range(len(lane)))
    held = ({0, 1, 2, *ranks, *(rank - 1 for rank in ranks if rank)} for ranks in near)
    return [line for line in product(*held) if THREES.slide_rule(line, THREES.tiles)[0] == lane]


def plain_predecessors(board, stock, game):
    rules, found = game.rules, set()
    for direction, (row, col) in product(DIRECTIONS, product(*map(range, board.shape))):
        turn, step = transposed if direction in "UD" else tuple, -1 if direction in "RD" else 1
        after, rank = board.with_ranks({(row, col): 0}), board.ranks[row][col]
        could_enter = rank and not 0 <= (row if direction in "UD" else col) + step < board.shape[direction in "LR"]
        for lines in product(*(lines_before(line[::step]) for line in turn(after.ranks))) if could_enter else ():
            before = Board(turn(line[::step] for line in lines), board.tiles)
            if (slid := rules.slide(before, direction)) and (row, col) in slid.entries:
                found |= {(before, earlier) for earlier in stocks_before(stock, before.top_rank, rank, game)}
    return {
        (before, earlier)
        for before, earlier in found
        if game.largest_spawn(before.top_rank) > 3 or earlier in game.fitting_stocks(before)
    }


@cache
def stocks_before(stock, top, rank, game):
    def following(earlier):
        try:
            return game.rules.dealer.settled(game.rules.dealer.after(earlier, top if game.cells > 4 else 0, rank))
        except IllegalStep:
            return None

    return [earlier for earlier in game.stocks if following(earlier) == stock]


@pytest.mark.parametrize("boards", [4, pytest.param(20, marks=pytest.mark.slow)])
def test_the_step_lists_exactly_the_predecessors_of_the_plain_rules(boards):
    rng, listed = Random(0), 0
    for place, (rows, cols) in enumerate(SHAPES if boards > 4 else [(4, 4), (3, 4), (4, 2), (1, 3)]):
        game = searched_game(VARIANTS[place % 4 * (rows * cols < 16)], rows, cols)
        for _ in range(boards):
            top = rng.choice([4, 7, 8, 14])
            before = Board(tuple(tuple(rng.choices(range(top + 1), k=cols)) for _ in range(rows)), game.rules.tiles)
            for after in game.rules.slides(before).values():
                board = after.board.with_ranks({rng.choice(after.entries): rng.randint(1, max(4, top - 2))})
                for stock in game.fitting_stocks(board)[::5]:
                    found = compiled_predecessors(board, stock, game)
                    assert {(board_of(whole, game), own) for whole, own in found} == plain_predecessors(
                        board, stock, game
                    )
                    listed += len(found)
    assert listed > 200


def positions(record):
    """Each board with its stock and the rank of its next spawn."""
    rules, boards = record.rules, [board for board, _ in history(record)]
    stock = rules.after_opening(boards[0])
    for board, move in zip(boards, [*record.moves, None], strict=True):
        rank = move and rules.tiles.rank(move.spawns[0].value)
        yield board, rules.dealer.settled(stock), (rank,) if rank else ()
        stock = rank and rules.dealer.after(stock, board.top_rank, rank)


def check_that_no_search_can_refute(record):
    """No invariant breaks, the true stock is among those that fit, and the step keeps every move."""
    game, played = on_any_shape(record.rules, record.shape), list(positions(record))
    for board, stock, hint in played:
        assert game.broken_invariant(board, hint) is None, board
        assert stock in game.fitting_stocks(board), board
    for (before, earlier, _), (board, stock, _) in pairwise(played) if max(record.shape) <= 4 else ():
        assert (word(before), earlier) in compiled_predecessors(board, stock, game), board


def most_merges(rules):
    def policy(state, directions):
        return min(directions, key=lambda direction: len(rules.slide(state.board, direction).board.tile_ranks()))

    return policy


@pytest.mark.parametrize("games", [1, pytest.param(20, marks=pytest.mark.slow)])
def test_no_board_of_seeded_play_can_get_a_no(games):
    shapes = [*SHAPES, (5, 5), (1, 7), (2, 6)] if games > 1 else [(4, 4), (3, 4), (4, 2), (1, 3), (2, 6)]
    for seed, (place, shape) in product(range(games), enumerate(shapes)):
        rules = VARIANTS[(seed + place) % 4]
        policy = None if seed % 3 else most_merges(rules)
        check_that_no_search_can_refute(random_game(*shape, rules, seed=seed, policy=policy, max_moves=400))


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.slow] * ("4x4" not in name or "one-final" in name))
        for name in witness_names()
        if name.startswith("threes") and "kylen314" not in name
    ],
)
def test_no_board_of_a_shipped_witness_can_get_a_no(name):
    check_that_no_search_can_refute(load_witness(name).record)


@pytest.mark.parametrize(("boards", "size"), [(1, 12), pytest.param(3, 30, marks=pytest.mark.slow)])
def test_a_plain_search_repeats_the_refutations_on_4x4(boards, size):
    game, rng, repeated = searched_game(THREES, 4, 4), Random(1), 0
    while repeated < boards:
        board = Board(tuple(tuple(rng.choices(range(1, 11), k=4)) for _ in range(4)), THREES.tiles)
        search = Exhaustive(tables(game), roots(board, game, ()), 2 * size)
        if search.step() != EXHAUSTED or search.count < size:
            continue
        waiting, seen = [(board, stock) for stock in game.fitting_stocks(board)], set()
        while waiting:
            new = {(before.canonical(), stock) for before, stock in plain_predecessors(*waiting.pop(), game)} - seen
            seen |= new
            waiting += new
        depths = [board.tile_sum - before.tile_sum for before, _ in seen]
        assert decide(board, THREES).layers == {depth: depths.count(depth) for depth in set(depths)}
        repeated += 1
