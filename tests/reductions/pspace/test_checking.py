"""The record of a true formula, and records that prove nothing."""

from dataclasses import replace

import pytest

from reductions.pspace import Game, reduce_qbf, solve
from reductions.pspace.game import RULES
from reductions.pspace.oracle import phase_moves
from tests.support.qbf_families import EMPTY_CLAUSE, EQUAL, EXISTS, NO_CLAUSE, qbf, seeded_qbf, truth
from toolkit.errors import CheckFailed, OutOfBudget, TooLarge
from toolkit.formats import Cnf, format_record, parse_record
from toolkit.games import Move, Placement
from toolkit.replay import replay


@pytest.fixture(scope="module")
def won():
    return solve(NO_CLAUSE)


def test_the_whole_chain_for_one_variable():
    solution = solve(EXISTS)
    game, text = solution.reduction.game, format_record(solution.record)
    assert (*game.frame, *game.shape) == (14, 14, 32, 213)
    assert (solution.check.valid, solution.check.rounds, solution.check.moves) == (True, 19, 2774)
    assert len(text) < 2 * solution.check.spawns
    assert parse_record(text) == solution.record


def test_the_plain_referee_accepts_the_record_and_ends_on_the_goal_board(won):
    reduction, record = won.reduction, parse_record(format_record(won.record))
    assert reduction.check(record, plain=True) == reduction.check(record) == won.check
    assert won.check.spawns == sum(len(move.spawns) for move in record.moves)
    assert replay(record).board == reduction.game.board(reduction.goal_assignment, won.check.rounds)


def test_idle_rounds_may_pad_a_win(won):
    assert won.reduction.check(won.reduction.game.record([None, *won.flips, None])).rounds == len(won.flips) + 2


@pytest.mark.slow
def test_true_formulas_get_records_that_check_when_read_back():
    formulas = [formula for seed in range(16) if truth(formula := seeded_qbf(seed, 1, 2))]
    assert len(formulas) >= 6
    for formula in formulas:
        solution = solve(formula)
        plain = solution.reduction.game.frame.cells < 8000  # beyond that the plain rules take minutes
        assert solution.reduction.check(parse_record(format_record(solution.record)), plain=plain).valid


@pytest.mark.slow
def test_the_whole_chain_with_alternation():
    assert solve(qbf("ae", *EQUAL)).check.rounds == 107


def test_every_move_of_a_round_is_checked_against_the_oracle(won):
    """A spawn that is dropped or doubled is still legal 2048 with free spawns, and so is an extra one."""
    for index, move in enumerate(won.record.moves[: won.reduction.game.frame.moves_per_round]):
        spawns, played = tuple(move.spawns), won.record.moves[:index]
        if spawns:
            forgeries = [spawns[1:], (*spawns[:-1], spawns[-1]._replace(value=2 * spawns[-1].value))]
        else:
            board = replay(replace(won.record, moves=(*played, move))).board
            forgeries = [(Placement(*board.empty_cells()[0], 2),)]
        for forged in forgeries:
            fault = won.reduction.check(replace(won.record, moves=(*played, Move(move.direction, forged)))).fault
            assert (fault.move, fault.reason[:17]) == (index + 1, "the oracle spawns")


def test_spawns_may_be_listed_in_any_order(won):
    moves = tuple(Move(move.direction, tuple(move.spawns)[::-1]) for move in won.record.moves)
    assert won.reduction.check(parse_record(format_record(replace(won.record, moves=moves)))) == won.check


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "line", "reason"),
    [
        ("size 16 ", "size 17 ", 3, "the board is 17x"),
        ("spawns free", "spawns none", 4, "`spawns free`"),
        ("start 0 0 4 ", "start 0 0 8 ", 5, "cell (0, 0) holds 4"),
        ("start 0 0 4 ", "start ", 5, "cell (0, 0) is empty"),
        ("start 0 0 4 ", "start 0 1 8 ", 5, "given twice"),
        ("start 0 0 4 ", "start -1 0 4 ", 5, "off the board"),
        ("R 3..13/2 0 256", "R 3..11/2 0 256", 21, "the oracle spawns 256 at (13, 0), but the record has nothing"),
        ("R 3..13/2 0 256", "R 3..13 0 256", 21, "cell (4, 0) is not empty"),
        ("R 3..13/2 0 256", "L", 21, "the oracle is silent"),
    ],
)
def test_a_tampered_file_is_refused_at_its_line(won, old, new, line, reason, plain):
    fault = won.reduction.check(parse_record(format_record(won.record).replace(old, new, 1)), plain=plain).fault
    assert fault.line == line
    assert reason in fault.reason


def test_a_play_that_stops_short_of_the_goal_is_refused(won):
    check, game = won.reduction.check, won.reduction.game
    assert "ends within round 5" in check(replace(won.record, moves=won.record.moves[:-1])).fault.reason
    assert "not the goal board after 4 rounds" in check(game.record(won.flips[:-1])).fault.reason
    assert "not the goal board after 0 rounds" in check(game.record([])).fault.reason


def test_a_record_of_another_game_or_formula_is_refused(won):
    assert "not 2048" in won.reduction.check(parse_record("game threes\nstart 0 0 3")).fault.reason
    positive, negative = reduce_qbf(qbf("e", [1])), reduce_qbf(qbf("e", [-1]))
    assert positive.game.shape == negative.game.shape
    assert "start board" in negative.check(positive.game.record([])).fault.reason


def test_following_the_oracle_does_not_win_a_false_formula():
    """The oracle lets the player flip straight to the goal. Only the merges on the board object."""
    reduction = reduce_qbf(EMPTY_CLAUSE)
    game, slides = reduction.game, ""
    for edge in reduction.goal:
        numbers = edge, *[0] * (game.frame.phases - 1)
        slides += "".join(phase_moves(game.frame, phase, number) for phase, number in enumerate(numbers))
    oracle, board, moves = game.oracle(), game.board(), []
    for slide in slides:
        oracle, spawns = oracle.hear(slide)
        board = RULES.slide(board, slide).board
        landing = {(r, c): rank for rows, cols, rank in spawns for r in rows for c in cols if not board.ranks[r][c]}
        board = board.with_ranks(landing)
        moves.append(Move(slide, tuple(Placement(*cell, 2**rank) for cell, rank in landing.items())))
    assert oracle.assignment == reduction.goal_assignment
    check = reduction.check(replace(game.record([]), moves=tuple(moves)))
    assert check.moves == len(slides)
    assert "not the goal board" in check.fault.reason


def test_a_game_that_the_referee_rejects_is_not_reported_as_a_win(won):
    other = Game(Cnf(6, []), [True] * 6)
    with pytest.raises(CheckFailed, match="the referee rejects"):
        solve(replace(won.reduction, game=other))


def test_a_win_too_long_to_write_is_still_a_yes_and_says_so(monkeypatch):
    monkeypatch.setattr("reductions.pspace.game.MAX_RUN_SPAWNS", 71_819)
    solution = solve(EXISTS)
    assert (solution.answer, solution.record, type(solution.obstacle)) == ("yes", None, TooLarge)
    assert "not replayed in 2048: the game would have 71,820 spawns" in str(solution)


def test_a_check_out_of_time_gives_no_verdict(won):
    with pytest.raises(OutOfBudget):
        won.reduction.check(won.record, seconds=1e-9)
