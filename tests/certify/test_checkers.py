"""Both checkers against the definition, on sets that no search would choose."""

import ast
from fractions import Fraction
from pathlib import Path
from random import Random

import numpy as np
import pytest

from tests.certify.sets import STAND_ALONE, openings, plain_loss, stand_alone, stored_words, word_of, write_words
from toolkit.certify import certify, check_certificate, checker
from toolkit.certify.problem import checked_problem
from toolkit.formats import parse_board
from toolkit.games import get_rules

RULES = get_rules("2048")


def random_set(problem, rng, width):
    """Some afterstates that can follow each other, up to `width` of each tile sum."""
    rules, waiting, words = problem.rules, {}, {}
    for _, position in openings(problem):
        waiting.setdefault(position.board.tile_sum, set()).add(position.board)
    while waiting:
        states = waiting.pop(tile_sum := min(waiting))
        slid = (after.board for board in states for after in rules.slides(board).values())
        boards = {word_of(problem, board): board for board in slid if board.max_tile < problem.target}
        kept = rng.sample(sorted(boards), min(width, len(boards) - len(boards) // 8))
        words[tile_sum] = np.array(kept, np.uint64)
        for board in map(boards.get, kept):
            for rank in problem.exact_odds:
                following = {board.with_ranks({cell: rank}) for cell in board.empty_cells()}
                waiting.setdefault(tile_sum + 2**rank, set()).update(following)
    return words


@pytest.mark.parametrize(
    ("shape", "tile", "board", "odds"),
    [
        ((2, 2), 16, None, None),
        ((1, 4), 8, None, None),
        ((3, 2), 16, None, {2: "1/3", 4: "1/2", 8: "1/6"}),
        ((2, 4), 8, None, {2: 1}),
        ((3, 3), 8, None, None),
        ((4, 3), 64, "32 2 4/16 4 2/8 2 ./4 8 2", None),
        ((3, 4), 64, "32 16 8 4/2 4 2 ./4 8 4 2", None),
        ((4, 4), 32768, "16384 8192 4096 2048/128 256 512 1024/64 32 16 8/2 4 2 4", None),
        ((4, 4), 32768, "16384 8192 8192 2048/128 256 512 1024/64 32 16 8/2 . 2 4", None),
    ],
)
def test_the_checkers_give_the_loss_of_the_definition(tmp_path, shape, tile, board, odds):
    problem = checked_problem(get_rules("2048", odds=odds), shape, tile, board and parse_board(board), "random")
    write_words(tmp_path, problem, words := random_set(problem, Random(tile), 12 if board else 40))
    exact, found = plain_loss(problem, words), check_certificate(tmp_path)
    assert exact <= found.loss <= exact + Fraction(len(words), checker.LOST)
    assert found.chance_at_least <= 1 - exact
    assert found.afterstates == sum(map(len, words.values()))
    printed = stand_alone(tmp_path)
    assert printed == "forced" if exact == 0 else 0 <= 1 - exact - Fraction(printed.split()[-1]) < 1e-12


@pytest.fixture(scope="module")
def forced(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forced")
    assert certify(2, 3, 16, spawns="hostile", store=folder, minutes=60, progress=False).status == "forced"
    return folder


def test_the_stand_alone_checker_confirms_a_forced_tile(forced):
    assert stand_alone(forced) == "forced"


@pytest.mark.parametrize(
    "tamper",
    [
        lambda words: {s: some for s, some in words.items() if s != 12},
        lambda words: words | {8: words[8][:1]},
        lambda words: words | {10: words[10] ^ np.uint64(0x30)},
        lambda words: words | {10: np.array([0, 0x121212, 0xFFFFF0, 2**64 - 1], np.uint64) % np.uint64(16**6)},
    ],
)
def test_a_tampered_set_proves_no_more_than_it_holds(forced, tmp_path, tamper):
    problem = checked_problem(RULES, (2, 3), 16, None, "hostile")
    write_words(tmp_path, problem, words := tamper(stored_words(forced)))
    found = check_certificate(tmp_path)
    assert (found.status, found.chance_at_least) == ("unknown", 0)
    assert 0 < plain_loss(problem, words) <= found.loss
    assert stand_alone(tmp_path).startswith("with random spawns, at least 0.")


def test_a_set_for_one_tile_does_not_prove_the_next(forced, tmp_path):
    write_words(tmp_path, checked_problem(RULES, (2, 3), 32, None, "random"), stored_words(forced))
    assert check_certificate(tmp_path).chance_at_least == 0
    assert stand_alone(tmp_path).endswith("at least 0.000000000000")


def imported(path):
    nodes = list(ast.walk(ast.parse(Path(path).read_text())))
    plain = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    names = plain | {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    return {name for name in names if name.startswith("toolkit")}


def test_the_checkers_share_no_code_with_the_search():
    assert imported(checker.__file__) == {"toolkit._compiling"}  # numba's decorators
    assert imported(STAND_ALONE) == set()
