"""The coarse game against the plain rules, and its compiled searches against plain ones."""

from collections import defaultdict
from itertools import product
from random import Random

import numpy as np
import pytest

from toolkit._budget import Budget
from toolkit.games import get_rules, slide_one_step
from toolkit.theory import coarse
from toolkit.theory.ceilings import ONE_FINAL_TILE, SEARCHED_SHAPES
from toolkit.theory.coarse import BONUS_RANK, FINAL_RANK, kind_of, slid_lines
from toolkit.witness import find_witness, load_witness
from toolkit.witness.coarse_search import CoarseGame

THREES = get_rules("threes")
LARGE = range(BONUS_RANK, FINAL_RANK)
# Small tiles that block each other, that merge into a small one, and that merge into a 768.
TELLING = (0, 1, 2, BONUS_RANK - 1, *LARGE)


def kinds(line):
    return tuple(map(kind_of, line))


def array(*boards):
    return np.array(boards, np.int64)


def filled(shape, ranks):
    empty = THREES.empty_board(*shape)
    return empty.with_ranks(dict(zip(empty.empty_cells(), ranks, strict=True)))


def moves(board, spawns):
    slides = THREES.slides(board).values()
    return [after.board.with_ranks({cell: rank}) for after in slides for cell in after.entries for rank in spawns]


@pytest.mark.parametrize("game", ["threes", "fives"])
@pytest.mark.parametrize("length", [2, 3, 4])
def test_every_real_slide_of_a_line_is_a_coarse_one(length, game):
    tiles = get_rules(game).tiles
    allowed = {line: slid_lines(line) for line in product(range(coarse.FINAL), repeat=length)}
    for line in product(range(FINAL_RANK), repeat=length):
        slid, _ = slide_one_step(line, tiles)
        assert kinds(slid) in allowed[kinds(line)]
        assert (slid == line) == (kinds(slid) == kinds(line))


@pytest.mark.parametrize(
    "rules", [THREES, get_rules("fives", bonus_hint="later"), get_rules("threes-kylen314")], ids=str
)
def test_no_spawn_exceeds_768_and_no_tile_scores_more_than_its_kind(rules):
    dealer = rules.dealer
    draws = [draw for top in range(FINAL_RANK) for draw in dealer.draws(dealer.fresh(top), top)]
    assert {kind_of(rank) for draw in draws for rank, _ in draw.hint} == set(coarse.SPAWNS)
    assert all(rules.tiles.points(rank) <= coarse.POINTS[kind_of(rank)] for rank in range(1, BONUS_RANK))
    assert [*map(rules.tiles.points, [*LARGE, FINAL_RANK])] == list(coarse.POINTS[coarse.BONUS :])


@pytest.mark.parametrize("shape", [*SEARCHED_SHAPES, (4, 3)])
def test_every_real_move_is_a_coarse_move_and_predecessors_invert_it(shape):
    rng, game, tried = Random(str(shape)), CoarseGame(shape), 0
    for _ in range(40):
        ranks = rng.sample(range(FINAL_RANK), 3) + rng.sample(TELLING, 3)
        board = filled(shape, rng.choices(ranks, k=game.cells))
        first = game.of_board(board)
        successors = game.successors(array(first)).tolist()
        real = [
            later for later in moves(board, (rng.randrange(1, BONUS_RANK), BONUS_RANK)) if later.top_rank < FINAL_RANK
        ]
        assert {*map(game.of_board, real)} <= set(successors)
        tried += len(real)
        for second in [*map(game.of_board, real[:3]), *rng.sample(successors, min(3, len(successors)))]:
            predecessors = game.predecessors(array(second)).tolist()
            assert first in predecessors
            assert second in game.successors(array(rng.choice(predecessors)))
    assert tried > 100


def test_without_small_tiles_the_predecessors_are_exactly_the_real_ones():
    game, real = CoarseGame((2, 3), small_tiles=False), defaultdict(set)
    boards = {game.of_board(board): board for board in (filled((2, 3), r) for r in product((0, *LARGE), repeat=6))}
    for first, board in boards.items():
        for later in moves(board, [BONUS_RANK]) if board.top_rank == LARGE[-1] else ():
            if later.top_rank < FINAL_RANK:
                real[game.of_board(later)].add(first)
    assert all(set(game.predecessors(array(second)).tolist()) == real[second] for second in boards)


@pytest.mark.parametrize("one_final_tile", [False, True])
@pytest.mark.parametrize("shape", [(2, 3), (2, 4), pytest.param((3, 3), marks=pytest.mark.slow)])
def test_a_real_last_slide_is_listed_with_at_least_its_score(shape, one_final_tile):
    rng, game, worth, tried = Random(str(shape)), CoarseGame(shape), {}, 0
    for score, boards in game.endings(one_final_tile, Budget()):
        worth |= {board: score for board in boards.tolist() if board not in worth}
    for _ in range(1000):
        board = filled(shape, rng.choices([*TELLING, *[LARGE[-1]] * 3], k=game.cells))
        ranks = sorted(board.tile_ranks(), reverse=True)
        if any(rank > BONUS_RANK + game.cells - place for place, rank in enumerate(ranks, 1)):
            continue
        for final in moves(board, [BONUS_RANK]):
            finals = final.tile_ranks().count(FINAL_RANK)
            if (finals == 1 if one_final_tile else finals) and len(game.predecessors(array(game.of_board(board)))):
                assert worth[game.of_board(board)] >= THREES.score(final)
                tried += 1
    assert tried > 30


@pytest.mark.parametrize("shape", SEARCHED_SHAPES)
def test_the_best_games_obey_the_envelope(shape):
    record = load_witness("threes-{}x{}-max-score".format(*shape)).record
    board = THREES.empty_board(*shape).with_ranks(
        {(row, col): THREES.tiles.rank(tile) for row, col, tile in record.start}
    )
    most = coarse.most_tiles(shape[0] * shape[1])
    for direction, ((row, col, tile),) in record.moves[:-1]:
        board = THREES.slide(board, direction).board.with_ranks({(row, col): THREES.tiles.rank(tile)})
        counts = coarse.tiles_at_least(kinds(board.tile_ranks()))
        assert all(count <= limit for count, limit in zip(counts, most, strict=True))
    assert counts[0] >= 2


@pytest.mark.parametrize("one_final_tile", [False, True])
@pytest.mark.parametrize(
    ("shape", "rules"), [((4, 2), THREES), ((3, 3), get_rules("fives", bonus_hint="later", deck=(2, 2, 1)))], ids=str
)
def test_the_search_from_below_meets_the_ceiling(shape, rules, one_final_tile):
    witness = find_witness(*shape, "max-score", rules, one_final_tile=one_final_tile, seed=5, progress=False)
    assert (witness.status, witness.shipped, witness.record.rules) == ("attained", False, rules)
    assert witness.task.figure == (ONE_FINAL_TILE if one_final_tile else "max_score")


def test_a_spent_budget_claims_no_single_final_tile():
    witness = find_witness(4, 4, "max-score", "threes", one_final_tile=True, seed=1, seconds=1e-6, progress=False)
    assert (witness.value, witness.verdict.legal) == (None, True)
    assert str(witness).startswith("FELL SHORT")
