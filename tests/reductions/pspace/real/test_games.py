"""The boards, and the games of a yes."""

import random
from dataclasses import replace
from hashlib import sha256
from itertools import chain

import pytest

from reductions.pspace.real import build, solve
from reductions.pspace.real.referee import replay_compiled
from tests.support.flip_families import OR, in_reach, seeded_start, small_starts
from tests.support.processes import answer
from tests.support.qbf_families import EXISTS, qbf, qdimacs
from toolkit._budget import Budget
from toolkit.errors import InputError, TooLarge, Unsupported
from toolkit.formats import Cnf, format_record, parse_record
from toolkit.games import Move, Placement, Record, get_rules
from toolkit.games.record import Repeats, placements
from toolkit.replay import Timeline, replay

# Two programs that share no code with the package agree on these.
VECTORS = [
    (OR, "1 -2", "1 2", 2, (31, 23), 13_248, "6e7318f938d9", "2fcabedecd22"),
    (OR, "1 -2", "-1 2", 3, (35, 27), 79_543, "81e607a5d9a2", "6176ffcf80c9"),
    (Cnf(3, [[1, 2, 3], [-1, -2]]), "1 -2 -3", "-1 2 -3", 5, (41, 33), 237_489, "9e9255dbbff7", "7e605e56328e"),
]


def digest(board):
    return sha256(bytes(chain(*board.ranks))).hexdigest()[:12]


@pytest.mark.parametrize(("formula", "first", "last", "rounds", "shape", "moves", "start", "goal"), VECTORS)
def test_the_known_boards_and_games(formula, first, last, rounds, shape, moves, start, goal):
    solution = solve(build(formula, first, last))
    played = solution.reduction
    assert (played.rounds, played.shape, digest(played.start), digest(played.goal)) == (rounds, shape, start, goal)
    assert played.moves == len(solution.record.moves) == solution.check.moves == moves


def test_a_yes_is_an_ordinary_game():
    solution = solve(build(OR, [1, -2], [True, True]))
    text = format_record(solution.record)
    assert text.startswith("# record format 1\n")
    assert "spawns" not in text
    assert "repeat" not in text
    assert {tuple(spawn.value for spawn in move.spawns) for move in solution.record.moves} == {(2,)}
    verdict = replay(parse_record(text))
    assert (verdict.legal, verdict.board) == (True, solution.reduction.goal)
    assert verdict == replay_compiled(solution.record, Budget())


@pytest.mark.slow
def test_the_plain_rules_agree_on_every_whole_board():
    solution = solve(build(OR, "1 -2", "-1 2"))
    assert Timeline(solution.record).verdict == replay_compiled(solution.record, Budget())


@pytest.mark.parametrize(
    "starts",
    [
        pytest.param(small_starts()[::12], id="some"),
        pytest.param([*small_starts(), *map(seeded_start, range(12))], id="all", marks=pytest.mark.slow),
    ],
)
def test_connected_solutions_get_a_shortest_path_and_a_checked_game(starts):
    for formula, first in starts:
        for last, flips in in_reach(formula, first).items():
            solution = solve(build(formula, first, last))
            assert (solution.answer, len(solution.flips), solution.check.valid) == ("yes", flips, True)


@pytest.mark.parametrize(
    ("formula", "first", "last"),
    [(Cnf(0, []), "", ""), (Cnf(1, [[1, 1]]), "1", "1"), (Cnf(1, []), "1", "-1"), (Cnf(2, [[1, -1]]), "1 2", "1 -2")],
)
def test_formulas_that_are_too_bare_for_the_layout_are_filled_up(formula, first, last):
    solution = solve(build(formula, first, last))
    assert (solution.check.valid, len(solution.flips)) == (True, first != last)


def test_the_rounds_are_part_of_the_goal():
    assert build(OR, "1 -2", "-1 2").rounds == 4
    assert solve(build(OR, "1 -2", "-1 2", rounds=4)).check.rounds == 4
    assert solve(build(OR, "1 -2", "-1 2", rounds=2)).answer == "unknown"


def test_past_a_million_moves_the_record_has_repeat_counts():
    reduction = build(OR, "1 -2", "-1 2", rounds=12)
    text = format_record(record := reduction.record([2, 1]))
    assert (text.splitlines()[0], len(text) < 50_000, len(record.moves) > 10**6) == ("# record format 4", True, True)
    assert parse_record(text) == record


def test_a_game_that_is_too_long_leaves_the_yes_standing():
    solution = solve(qbf("ae", [1, -2], [-1, 2]))
    assert (solution.answer, solution.record, type(solution.obstacle)) == ("yes", None, TooLarge)
    with pytest.raises(InputError, match=r"no game to show: .*limit of 1,000,000,000"):
        solution.diagrams()


@pytest.mark.parametrize(
    ("flips", "message"),
    [([1], "flip 1: .*clause 1 false"), ([3], "no variable 3"), ([], "do not end"), ([2] * 5, "6 rounds")],
)
def test_bad_flips_are_refused(flips, message):
    with pytest.raises(InputError, match=message):
        build(OR, "1 -2", "1 2").record(flips)


def test_the_check_reads_the_rounds_and_finds_what_was_tampered_with():
    reduction, record = build(OR, "1 -2", "1 2"), build(OR, "1 -2", "1 2", rounds=2).record([2])
    assert (reduction.check(record).valid, reduction.check(record).rounds) == (True, 2)
    moves = record.moves
    for other, tampered, reason in [
        (reduction, replace(record, moves=moves[:-1]), "not the goal board"),
        (reduction, replace(record, moves=(*moves[:9], Move("U", (Placement(0, 0, 2),)))), "not empty"),
        (reduction, replace(record, spawns="free"), "one new tile"),
        (reduction, replace(record, rules=get_rules("fibonacci")), "differ in their tiles"),
        (reduction, replace(record, shape=(31, 24)), "fits no game"),
        (build(OR, "1 -2", "1 2", rounds=1), record, "not the goal board for 1 round"),
        (build(OR, "1 -2", "-1 2"), record, "not the goal board"),
        (build(OR, "-1 2", "1 2"), record, "not the formula's start board"),
    ]:
        assert reason in other.check(tampered).fault.reason


def test_the_compiled_referee_gives_the_plain_referees_verdicts():
    chance, rules, reasons = random.Random(8), get_rules(), set()
    for _ in range(300):
        board = rules.board([[chance.choice((0, 2, 2, 4, 8, 16)) for _ in range(5)] for _ in range(4)])
        counted = []
        for direction in chance.choices("LRUD", k=4):
            cell = chance.choice([lane[-1] for lane in rules.on(4, 5).lanes[direction]] * 5 + [(1, 1), (4, 0), (0, -1)])
            spawns = (Placement(*cell, chance.choice([2] * 20 + [4] * 9 + [8, 3])),) * chance.choice([1] * 30 + [0, 2])
            counted.append((Move(direction, spawns), chance.choice((1, 1, 3, 50))))
        record = Record(rules, (4, 5), placements(board), Repeats(counted).as_tuple())
        verdict = replay_compiled(record, Budget())
        assert verdict == replay(record)
        reasons.add(verdict.fault and verdict.fault.reason.split()[-1])
    assert reasons >= {None, "nothing", "0", "tile", "2"}


def test_the_compiled_referee_refuses_other_rules_and_unbounded_work():
    with pytest.raises(Unsupported):
        replay_compiled(parse_record("game threes\nstart 0 0 3"), Budget())
    with pytest.raises(TooLarge, match="takes 200,000,000"):
        replay_compiled(parse_record("size 2 1000\nstart 0 0 2\nrepeat 1000000000 R 0 0 2"), Budget())


@pytest.mark.slow
def test_the_whole_chain_for_some_x_is_true(tmp_path):
    """92 million moves, each played by the compiled referee. benchmarks/pspace.py has the time and the memory."""
    (tmp_path / "x.qdimacs").write_text(qdimacs(EXISTS))
    found = answer("reductions.pspace.real", tmp_path / "x.qdimacs", "-o", tmp_path / "game.txt")
    assert (found["answer"], found["replayed"], found["rows"], found["cols"]) == ("yes", True, 115, 113)
    assert len(parse_record((tmp_path / "game.txt").read_text()).moves) == found["moves"] > 90_000_000
