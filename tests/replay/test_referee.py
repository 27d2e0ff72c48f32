"""The referee."""

from dataclasses import replace
from itertools import product
from random import Random

import pytest

from toolkit.errors import IllegalStep
from toolkit.formats import format_record, parse_board, parse_record
from toolkit.games import GAMES, Move, Placement, Record, get_rules, random_game
from toolkit.games.record import placements
from toolkit.replay import replay

OPENING = "start 0 0 2\nstart 0 1 2\n"
THREES_OPENING = "2 . . 1/. . . 1/2 . . 1/2 2 1 3"


def check(text, **options):
    return replay(parse_record(text), **options)


def position(board, moves, game="threes", headers=""):
    """The verdict on moves such as "D 0 0 3/U 3 2 3" from a board."""
    parsed = parse_board(board, game)
    start = "".join(f"start {row} {col} {value}\n" for row, col, value in placements(parsed))
    return check(
        f"game {game}\nsize {parsed.shape[0]} {parsed.shape[1]}\n{headers}\n{start}{moves.replace('/', chr(10))}"
    )


def test_a_game_can_end_with_no_score():
    moves = "L334 L232 D212 L224 L232 L134 D114 L122 L134 L032 D012 L024 L032 L034"
    verdict = check("start 3 0 4\nstart 3 2 2\n" + "\n".join(" ".join(move) for move in moves.split()))
    assert (verdict.legal, verdict.moves, verdict.score, verdict.over, verdict.new_game) == (True, 14, 0, True, True)


def test_a_threes_game_scores_twelve():
    verdict = position(THREES_OPENING, "D 0 0 3/U 3 2 3/D 0 1 3/U 3 1 2/D 0 1 1/U 3 2 2/L 0 3 1")
    assert (verdict.fault, verdict.score, verdict.over, verdict.new_game) == (None, 12, True, True)
    assert verdict.board == parse_board("3 1 1 1/2 3 1 1/2 2 3 1/2 2 2 3", "threes")


def test_a_5x5_game_scores_24():
    moves = "U 4 0 3/D 0 4 3/D 0 3 2/U 4 4 2/U 4 1 3/D 0 3 3/D 0 1 1/U 4 1 2/D 0 3 1"
    verdict = position("3 1 1 . ./. . 1 . 2/1 1 3 2 2/1 . 2 3 3/1 . 2 . .", moves)
    assert (verdict.fault, verdict.score, verdict.over, verdict.new_game) == (None, 24, True, True)


@pytest.mark.parametrize("game", ["threes", "threes-kylen314"])
def test_one_game_scores_twelve_under_both_rule_sets(game):
    moves = "L 2 3 2/R 0 0 1/R 3 0 3/L 3 3 2/R 1 0 1/R 1 0 1/L 1 3 2"
    verdict = position("1 . 1 3/. . . 3/1 . 3 2/2 . . 2", moves, game)
    assert (verdict.fault, verdict.score, verdict.over, verdict.new_game) == (None, 12, True, True)


@pytest.mark.parametrize(
    ("moves", "line", "reason"),
    [
        ("U 3 3 2", 3, "the slide U changes nothing"),
        ("L 0 0 2", 3, "cell (0, 0) is not empty: it holds 4"),
        ("L 0 4 2", 3, "off the 4x4 board"),
        ("L -1 0 2", 3, "off the 4x4 board"),
        ("L 0 1 8", 3, "8 cannot spawn"),
        ("L 0 1 3", 3, "3 is not a 2048 tile"),
        ("L 0 1 0", 3, "0 is not a tile"),
        ("L", 3, "one spawn, not 0"),
        ("L 0 1 2 0 2 2", 3, "one spawn, not 2"),
        ("L 0 1 2\n\n# a remark\nL 1 1 2\nL 0 0 3", 6, "changes nothing"),
        ("start 0 1 4", 3, "not empty"),
        ("start 4 0 4", 3, "off the"),
    ],
)
def test_the_first_illegal_step_is_named(moves, line, reason):
    verdict = check(OPENING + moves)
    assert verdict.fault.line == verdict.to_json()["line"] == line
    assert reason in verdict.fault.reason
    assert f"line {line}" in str(verdict)


def test_nothing_follows_the_end():
    assert position("2 4/4 2", "L 0 0 2", "2048").fault.reason == "the game is over"
    assert "12288" in position("6144 6144/1 .", "L 0 1 3/R 1 0 1").fault.reason
    assert position("6144 6144/1 .", "L 0 1 3").over


def test_a_spawn_of_probability_zero_does_not_exist():
    assert check(OPENING + "L 0 1 4").legal
    assert not check("rule p4 0\n" + OPENING + "L 0 1 4").legal


@pytest.mark.parametrize(
    ("moves", "reason"),
    [
        ("D 0 0 1", "the deck has no 1 left; it holds 3 3 3"),
        ("D 0 1 3", "far end of a lane that moved, so at (0, 0), not at (0, 1)"),
        ("D 1 1 3", "far end"),
        ("D 0 0 6", "needs a 48"),
    ],
)
def test_threes_spawns_obey_deck_and_lanes(moves, reason):
    assert reason in position(THREES_OPENING, moves).fault.reason


def test_a_bonus_is_limited_by_the_board_before_the_slide():
    assert position("96 . ./. . .", "R 0 0 12").legal
    assert "an eighth" in position("96 . ./. . .", "R 0 0 24").fault.reason
    assert "an eighth" in position("48 48 ./. . .", "L 0 2 12").fault.reason
    assert "needs a 48" in position("24 24 ./. . .", "L 0 2 6").fault.reason
    assert "no bonus" in position("96 . ./. . .", "R 0 0 6", headers="rule bonus_odds 0").fault.reason


def test_a_bonus_takes_no_card():
    assert position("96 . . . . /", "R 0 0 6/R 0 0 2/R 0 0 1", headers="deck 2").legal
    assert not position("96 . . . . /", "R 0 0 6/R 0 0 1", headers="deck 2").legal


def test_the_variant_allows_one_bonus_in_a_batch():
    board = "96 . . ./. . . ./. . . ."
    assert position(board, "R 0 0 12", "threes-kylen314").legal
    assert "no bonus is due" in position(board, "R 0 0 12/R 0 0 6", "threes-kylen314").fault.reason


@pytest.mark.parametrize(
    ("headers", "moves", "reason"),
    [
        ("next 2", "R 0 0 2", None),
        ("next 2", "R 0 0 1", "the hint was 2"),
        ("next 2\ndeck 1 2", "R 0 0 2/R 0 0 1/R 0 0 3", None),
        ("next 2\ndeck 1 2", "R 0 0 2/R 0 0 2", "no 2 left"),
        ("next 2\ndeck 2", "R 0 0 2/R 0 0 2", None),
        ("next 2\ndeck 1", "", "line 3 (the start): the hint is impossible"),
        ("next 6 12", "R 0 0 12", None),
        ("next 24", "", "impossible"),
        ("next 1\ndeck 1 1 1 1 1", "", "line 4 (the start): a deck has 4"),
    ],
)
def test_a_position_has_a_deck_and_a_hint(headers, moves, reason):
    fault = position("96 . . . . /", moves, headers=headers).fault
    assert fault is None if reason is None else reason in str(fault)


def test_the_later_app_hints_three_values_at_most():
    assert position("384 . /", "", headers="rule bonus_hint later\nnext 12 24 48").legal
    assert not position("384 . /", "", headers="rule bonus_hint later\nnext 6 12 24 48").legal


def test_new_game_means_a_legal_opening():
    assert not check("start 0 0 2").new_game
    assert not check("start 0 0 8\nstart 0 1 2").new_game
    assert not position("1 1 1 1/1 2 2 2/3 . . ./. . . .", "").new_game
    assert position(THREES_OPENING, "", headers="next 3\ndeck 3 3 3").new_game
    assert not position(THREES_OPENING, "", headers="deck 1 2 3").new_game
    assert check("start 0 0 2").legal
    assert "2 tiles, not 1" in check("start 0 0 2", new_game=True).fault.reason


def test_other_spawn_models_must_be_declared():
    assert check("spawns none\n" + OPENING + "L\nD").board.values[3][0] == 4
    assert not check("spawns none\n" + OPENING + "L 0 1 2").legal
    assert check("spawns free\n" + OPENING + "L 0 1 64 0 2 2^70\nD").to_json()["max_tile"] == "2^70"
    assert not check("spawns free\n" + OPENING + "L 0 1 64 0 1 2").legal


def test_a_caller_can_bring_an_oracle():
    def eights_behind_the_slide(before, after, move):
        if move.spawns != tuple((*cell, 8) for cell in after.entries):
            raise IllegalStep("the oracle disagrees")

    assert check(OPENING + "L 0 3 8", spawns=eights_behind_the_slide).legal
    assert check(OPENING + "L 0 3 2", spawns=eights_behind_the_slide).fault.reason == "the oracle disagrees"


def test_the_score_follows_from_the_board_and_the_fours():
    for seed in range(10):
        record = random_game(4, 4, seed=seed)
        fours = sum(tile.value == 4 for tile in [*record.start, *(move.spawns[0] for move in record.moves)])
        verdict = replay(record)
        assert verdict.score == sum((rank - 1) << rank for rank in verdict.board.tile_ranks()) - 4 * fours


@pytest.mark.parametrize("game", GAMES)
def test_the_referee_accepts_a_tile_exactly_where_it_can_land(game):
    rules, rng, states = get_rules(game), Random(game), []

    def remember(state, directions):
        states.append(state)
        return rng.choice(directions)

    record = random_game(3, 4, rules, seed=4, policy=remember)
    for count in range(0, len(states), max(1, len(states) // 3)):
        board, accepted = states[count].board, set()
        for direction in "LRUD":
            for row, col, value in product(range(3), range(4), [record.moves[count].spawns[0].value]):
                move = Move(direction, (Placement(row, col, value),))
                if replay(replace(record, moves=(*record.moves[:count], move))).legal:
                    accepted.add((direction, (row, col)))
        slides = rules.slides(board)
        possible = {(direction, cell) for direction, after in slides.items() for cell in rules.spawn_cells(after)}
        assert accepted == possible


def test_a_record_made_in_memory_names_the_move():
    record = Record(get_rules(), (1, 2), (Placement(0, 0, 2),), (Move("L", (Placement(0, 1, 2),)),))
    assert str(replay(record).fault) == "move 1: the slide L changes nothing"
    assert replay(parse_record(format_record(record))).fault.line == 5


def test_a_score_too_long_for_json_integers_is_exact_text():
    report = check("start 0 0 2^20000\nstart 0 1 2^20000\nL 0 1 2").to_json()
    assert len(report["score"]) == 6021
    assert int(report["score"][-20:]) == pow(2, 20001, 10**20)
