"""The searches for witnesses."""

import json
import re
import sys
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from tests.support.processes import answer, interrupted
from tests.support.variants import hexagon
from toolkit._budget import Budget
from toolkit.errors import InputError, TooLarge
from toolkit.formats import read_record
from toolkit.games import get_rules
from toolkit.replay import replay
from toolkit.theory.exhaustive import search_extremes
from toolkit.witness import find_witness, kernels
from toolkit.witness.beam import ANY_SPAWN, Beam, snake
from toolkit.witness.searches import plain_aim


def search(*arguments, seed=1, **options):
    return find_witness(*arguments, seed=seed, progress=False, **options)


def kernel_steps(rules, board, stock):
    """The afterstates, with their scores, that two steps of an unbounded beam reach."""
    beam, cells = Beam(rules, board.size, [stock], 12, Budget()), snake(rules.on(*board.size))
    nodes, count, scratch = beam._nodes(1), 1, kernels.Scratch.for_pool(beam._nodes(4000))
    nodes.cells[0, : len(cells)] = [board.ranks[row][col] for row, col in cells]
    nodes.facts[0, kernels.SLIDE] = kernels.NONE
    for salt in map(Random(0).getrandbits, (64, 64)):
        pool, ending = beam._nodes(4000), np.zeros(kernels.FACTS, np.int64)
        aim = plain_aim(kernels.SURVIVE)
        nodes, count = (
            pool,
            kernels.step(beam.tables, aim, nodes, count, ANY_SPAWN, 0, np.uint64(salt), pool, ending, scratch),
        )
        boards = [board.with_ranks(dict(zip(cells, row.tolist(), strict=False))) for row in nodes.cells[:count]]
        yield list(zip(boards, nodes.facts[:count].tolist(), strict=True))


@pytest.mark.parametrize("game", ["2048", "threes", "fibonacci"])
@pytest.mark.parametrize(
    ("shape", "changes"),
    [
        *[(shape, {}) for shape in [(1, 5), (3, 2), (3, 4), (4, 4)]],
        ((3, 4), {"walls": ((1, 1), (2, 3))}),
        ((2, 2), {"depth": 3}),
        ((3, 3), {"topology": hexagon}),
    ],
)
@pytest.mark.sampled
def test_the_kernel_follows_the_plain_rules(game, shape, changes):
    rng, rules = Random(f"{game}{shape}"), replace(get_rules(game), **changes)
    stock, empty = next(iter(get_rules(game).openings(2, 2)))[1].stock, rules.empty_board(*shape)
    for _ in range(12):
        ranks = [0, 0, 1, 1, 2, 2, 3, 3, 4, rng.randrange(5, 10)]
        board = empty.with_ranks({cell: rng.choice(ranks) for cell in empty.empty_cells()})
        slides = rules.slides(board)
        first, second = kernel_steps(rules, board, stock)
        assert {after for after, _ in first} == {after.board for after in slides.values()}
        for after, facts in first:
            plain = slides[rules.directions(board)[facts[kernels.SLIDE]]]
            assert (after, facts[kernels.SCORE]) == (plain.board, rules.score(plain.board, plain.points))
        spawns = {rank for draw in rules.dealer.draws(stock, board.top_rank) for rank, _ in draw.hint}
        assert {after for after, _ in second} == {
            following.board
            for after in slides.values()
            for cell in rules.spawn_cells(after)
            for rank in spawns
            for following in rules.slides(after.board.with_ranks({cell: rank})).values()
        }


@pytest.mark.parametrize("seed", [1, 3, 4])
@pytest.mark.parametrize(("shape", "score"), [((3, 3), 16_352), ((4, 2), 7_140), ((1, 7), 3_048)])
def test_any_seed_finds_a_perfect_game(shape, score, seed):
    witness = search(*shape, "max-score", seed=seed)
    assert (witness.verdict.score, witness.status, witness.shipped) == (score, "attained", False)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(("shape", "score"), [((4, 4), 3_932_100), ((4, 3), 180_180)])
def test_any_seed_finds_a_large_perfect_game(shape, score, seed):
    assert search(*shape, "max-score", seed=seed).verdict.score == score


def test_seeds_give_different_games():
    assert search(2, 3, "max-score", seed=1).record != search(2, 3, "max-score", seed=2).record


@pytest.mark.parametrize(("shape", "tile", "moves"), [((4, 4), 2048, 519), ((5, 5), 512, 133), ((3, 2), 4, 0)])
def test_the_fewest_moves(shape, tile, moves):
    verdict = search(*shape, "fewest-moves", tile=tile).verdict
    assert (verdict.max_tile, verdict.moves) == (tile, moves)


@pytest.mark.parametrize("p4", [0, 1])
@pytest.mark.parametrize("aim", ["max-score", "min-score", "fewest-moves"])
def test_a_single_spawn_value_gives_what_a_complete_search_does(aim, p4):
    witness = search(2, 2, aim, p4=p4)
    assert witness.value == search_extremes(2, 2, get_rules(p4=p4))[witness.task.figure]
    assert (witness.shortfall, witness.status) == (None, "attained" if witness.value == witness.bound else "exhaustive")


def test_a_spent_budget_gives_status_3_and_the_best_game(tmp_path):
    search(2, 2, "max-score")  # so that compiling does not use up the time
    report = answer("toolkit.witness 5 5 max-score --seconds 2 -o", tmp_path / "best.txt", status=3)
    assert (report["status"], report["command"]) == ("witnessed", None)
    assert "ran out" in report["shortfall"]
    assert replay(read_record(tmp_path / "best.txt"), new_game=True).score == report["value"] < report["bound"]


def test_a_budget_too_short_for_any_ending_claims_no_score():
    witness = search(8, 8, "min-score", "threes", seconds=1e-6)
    assert (witness.value, witness.status, witness.verdict.legal) == (None, "witnessed", True)
    assert str(witness).startswith("FELL SHORT")


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.extended
def test_an_interrupted_search_keeps_its_game(tmp_path):
    status, output, errors = interrupted("toolkit.witness 5 5 max-score --json -o", tmp_path / "best.txt", at=b"move")
    report = json.loads(output)
    assert (status, report["shortfall"]) == (3, "interrupted")
    assert replay(read_record(tmp_path / "best.txt")).moves == report["moves"] > 0
    assert b"Traceback" not in errors


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        ((4, 4, "best"), {}, InputError, "max-score, min-score or fewest-moves"),
        ((9, 9, "max-score"), {}, TooLarge, "64"),
        ((1, 1, "max-score"), {}, InputError, "two cells"),
        ((4, 4, "max-score"), {"tile": 64}, InputError, "--tile goes with"),
        ((4, 4, "min-score"), {"checkerboard": True}, InputError, "Threes!"),
        ((4, 4, "max-score"), {"one_final_tile": True}, InputError, "Threes! or Fives"),
        ((5, 5, "max-score", "threes"), {"one_final_tile": True}, InputError, "from 2x3 to 4x4"),
        ((4, 4, "min-score", "threes"), {"one_final_tile": True}, InputError, "goes with max-score"),
        ((4, 4, "fewest-moves", "threes"), {}, InputError, "toolkit.sat"),
        ((4, 4, "max-score", "threes-kylen314"), {}, InputError, "no proved highest score"),
        ((2, 2, "fewest-moves"), {"tile": 64}, InputError, "max_tile is 32"),
        ((4, 4, "fewest-moves"), {"tile": 100}, InputError, "100"),
        ((8, 8, "fewest-moves"), {"tile": 2**30}, TooLarge, "2^22"),
        ((4, 4, "max-score"), {"seed": -1}, InputError, "seed"),
        ((4, 4, "max-score"), {"seconds": 0}, InputError, "seconds"),
    ],
)
@pytest.mark.usefixtures("flags_in_messages")
def test_bad_requests_are_refused(arguments, options, error, message):
    with pytest.raises(error, match=re.escape(message)):
        find_witness(*arguments, **options)
