"""Solved values, against a naive search and against published figures."""

import sys
from dataclasses import replace
from fractions import Fraction
from functools import partial
from random import Random

import pytest

import toolkit.solve
from tests.support.naive import NaiveSearch, figures
from toolkit._engine import backward
from toolkit.bounds import bounds
from toolkit.errors import CheckFailed, InputError, OutOfBudget, TooLarge
from toolkit.games import Board, get_rules
from toolkit.games.rules import Position
from toolkit.solve import limits, solver

solve = partial(toolkit.solve.solve, progress=False)
close = partial(pytest.approx, rel=1e-11, abs=1e-300)
THREES = get_rules("threes")


@pytest.fixture(autouse=True)
def deep_recursion():
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(20_000)
    yield
    sys.setrecursionlimit(before)


@pytest.mark.parametrize(
    ("shape", "rules"),
    [
        ((1, 2), get_rules()),
        ((2, 2), get_rules()),
        ((4, 1), get_rules(p4="1/3")),
        ((2, 2), get_rules(p4=0)),
        ((2, 2), get_rules(p4=1)),
        ((2, 2), get_rules(opening=4)),
        ((1, 3), get_rules(odds={2: 0.5, 8: 0.25, 64: 0.25}, opening=1)),
        ((1, 3), get_rules(odds={2: 0.5, 2**40: 0.5})),
        ((2, 2), get_rules("fibonacci")),
        ((1, 3), get_rules("fibonacci", p4=1)),
        ((1, 2), THREES),
        ((2, 2), THREES),
        ((3, 1), THREES),
        ((2, 2), replace(THREES, final_rank=5)),
        ((2, 2), get_rules("threes", deck=(1, 1, 0), opening=3)),
        ((1, 3), get_rules("threes-kylen314", opening=2)),
    ],
    ids=str,
)
@pytest.mark.sampled
def test_both_engines_match_a_naive_search(shape, rules):
    fast, exact = solve(*shape, rules), solve(*shape, rules, exact=True)
    naive = figures(NaiveSearch(rules, list(fast.win_probability)).dealt(rules.openings(*shape)))
    assert figures(exact) == naive
    assert isinstance(exact.expected_score, Fraction)
    assert figures(fast) == close(naive)
    for tile, chance in fast.win_probability.items():  # these runs stop at the tile
        assert solve(*shape, rules, objective=f"win:{tile}").win_probability == {tile: close(chance)}
        assert (exact.win_probability[tile] == 1) == (tile <= fast.guaranteed_tile)


@pytest.mark.parametrize(
    ("shape", "rules"),
    [
        pytest.param((3, 2), get_rules(), marks=pytest.mark.slow),
        ((1, 5), replace(get_rules("threes", deck=(0, 0, 2)), final_rank=10)),
        ((1, 5), replace(get_rules("threes", deck=(0, 0, 1), bonus_hint="later", bonus_odds=0.5), final_rank=11)),
        ((1, 5), replace(get_rules("threes-kylen314", deck=(0, 0, 2), opening=1), final_rank=9)),
        pytest.param((2, 3), get_rules("threes", bonus_odds=0), marks=pytest.mark.slow),
    ],
    ids=str,
)
@pytest.mark.extended
def test_larger_games_match_a_naive_search(shape, rules):
    fast = solve(*shape, rules)
    naive = NaiveSearch(rules, list(fast.win_probability), float, symmetric=True).dealt(rules.openings(*shape))
    assert figures(fast) == close(figures(naive))


@pytest.mark.parametrize("game", ["2048", "fibonacci", "threes"])
@pytest.mark.parametrize("shape", [(2, 2), (3, 1), pytest.param((1, 4), marks=pytest.mark.extended)], ids=str)
@pytest.mark.sampled
def test_each_slide_from_random_boards_matches_a_naive_search(shape, game):
    rules, rng = get_rules(game, bonus_odds=0 if game == "threes" else None), Random(str(shape) + game)
    for _ in range(4):
        ranks = [0, 1, 2, 3, 3, rng.randrange(4, 9), rng.choice([12, 14, 70])]
        board = Board(tuple(tuple(rng.choices(ranks, k=shape[1])) for _ in range(shape[0])), rules.tiles)
        board = board if board.top_rank else board.with_ranks({(0, 0): 5})
        cards = {"deck": [1, 1, 2, 3]} if game == "threes" else {}
        found = solve(*shape, rules, board=board, **cards).analysis
        stock = rules.dealer.fresh(0)._replace(deck=(2, 1, 1) if cards else ())
        states, naive = list(rules.states(Position(board, stock))), NaiveSearch(rules, list(found.win_probability))
        near = partial(pytest.approx, rel=1e-11, abs=1e-9)
        assert figures(found) == near(figures(naive.dealt(states)))
        for hinted, (odds, state) in zip(found.hints or [found], states, strict=bool(found.slides)):
            slides = naive.slides(state)
            assert hinted.probability == odds
            assert {way: figures(s) for way, s in hinted.slides.items()} == {
                w: near(figures(s)) for w, s in slides.items()
            }
            assert hinted.best["min_score"] == tuple(w for w in slides if slides[w]["min_score"] == hinted.min_score)


def test_a_large_board_is_solved_where_little_can_follow():
    board = "2 4 8 16/32 64 128 256/512 1024 2048 4096/8192 16384 32768 ."
    packed = solve(4, 4, board="2 4 8 16/32 64 128 256/512 1024 2048 4096/. 4 8 16", objective="win:4096")
    assert packed.win_probability == {4096: 1}
    crowded = solve(2, 5, board="2^30 2^20 2^31 2^21 2^32/2^22 2^33 2^23 2 2")
    naive = NaiveSearch(crowded.rules, list(crowded.win_probability))
    start = Position(crowded.analysis.board, crowded.rules.dealer.fresh(0))
    assert figures(crowded) == close(figures(naive.dealt(crowded.rules.states(start))))
    assert solve(4, 4, board=board.replace(".", "2")).analysis.slides == {}


def test_ties_in_floats_are_those_in_fractions():
    fast, exact = solve(1, 5, objective="score,win:32"), solve(1, 5, objective="score,win:32", exact=True)
    boards = list(fast.graph())
    assert [fast.analyse(board).best for board in boards] == [exact.analyse(board).best for board in boards]
    assert any(len(fast.best_slides(board)) == 2 and board.symmetries() != {board} for board in boards)


# docs/solve.md has the sources.
@pytest.mark.parametrize(
    ("shape", "score", "guaranteed", "chances"),
    [
        ((2, 2), "66.964149", 8, {16: "0.962511", 32: "0.082887"}),
        ((2, 3), "480.26", 16, {}),
        ((2, 4), "2641.87", 32, {}),
        pytest.param(
            (3, 3),
            "5468.486797",
            32,
            {256: "0.995709643199", 512: "0.736774177023", 1024: "0.011337880083"},
            marks=pytest.mark.extended,
        ),
    ],
    ids=str,
)
def test_published_figures_and_the_closed_form_highest_score(shape, score, guaranteed, chances):
    def to_the_digits(value, published):
        return f"{value:.{len(published.partition('.')[2])}f}" == published

    solution = solve(*shape, keep=False)
    assert to_the_digits(solution.expected_score, score)
    assert all(to_the_digits(solution.win_probability[tile], chance) for tile, chance in chances.items())
    assert solution.guaranteed_tile == guaranteed
    assert solution.max_score == bounds(*shape)["2048", "max_score"].value
    if shape == (3, 3):
        assert to_the_digits(solve(3, 3, objective="score", board="2 2 ./. . ./. . .").expected_score, "5469.21")
        assert "win:64           >0.999999999999" in str(solution)


@pytest.mark.parametrize("shape", [*((1, cells) for cells in range(2, 10)), (9, 1), (3, 2)], ids=str)
@pytest.mark.sampled
def test_the_extremes_are_the_closed_forms_on_the_other_shapes(shape):
    solution, table = solve(*shape, objective="extremes", keep=False), bounds(*shape)
    assert (solution.max_score, solution.min_score) == tuple(table["2048", n].value for n in ("max_score", "min_score"))
    assert (solution.expected_score, solution.win_probability, solution.guaranteed_tile) == (None, {}, None)


def test_threads_and_regions_change_nothing(monkeypatch):
    expected = [figures(solve(2, 3, rules, threads=1)) for rules in (get_rules(), get_rules("threes", bonus_odds=0))]
    monkeypatch.setattr(backward, "NODES_PER_TASK", 50)
    monkeypatch.setattr(backward, "CACHED_KEYS", 20)
    assert [figures(solve(2, 3, r, threads=3)) for r in (get_rules(), get_rules("threes", bonus_odds=0))] == expected


@pytest.mark.parametrize("game", ["2048", "threes"])
def test_a_board_that_the_sweep_missed_is_noticed(game, monkeypatch):
    def lossy(self, job, keep, forward=solver.Solver._forward):
        nodes = forward(self, job, keep)
        return nodes | {12: nodes[12]._replace(low=nodes[12].low[1:])}

    monkeypatch.setattr(solver.Solver, "_forward", lossy)
    with pytest.raises(CheckFailed, match="missed"):
        solve(2, 2, game)


@pytest.mark.parametrize(
    ("wanted", "names"),
    [
        ("extremes", ("max_score", "min_score")),
        ("Win: 16, SCORE", ("win:16", "score")),
        (["win:1,024", "max-score", "win=2^3"], ("win:1024", "max_score", "win:8")),
        ("win", ("win:4", "win:8", "win:16", "win:32")),
    ],
)
def test_objectives_as_people_type_them(wanted, names):
    assert solve(2, 2, objective=wanted).objectives == names


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((5, 5), {}, "16 cells"),
        ((4, 4), {}, r"about \d.\de\+1\d states(.|\n)*--objective win:\d+ would fit"),
        ((3, 3), {"game": "threes", "memory": "4G"}, "would fit"),
        ((3, 4), {"game": "threes-kylen314"}, "any size"),
        ((4, 4), {"game": "threes"}, "openings"),
        ((3, 3), {"exact": True}, "limit for --exact"),
        ((2, 2), {"objective": "best"}, "unknown objective 'best'"),
        ((2, 2), {"objective": ""}, "unknown objective"),
        ((2, 2), {"objective": 16}, "unknown objective"),
        ((2, 2), {"objective": "win:24"}, "24 is not a 2048 tile"),
        ((2, 2), {"objective": "win:0"}, "0 is not a tile"),
        ((2, 2), {"objective": "win:2^999"}, "at most"),
        ((2, 2), {"board": "2 2 ./. . ."}, "2x3"),
        ((2, 2), {"board": [[2, 2, 0], [0, 0, 0]]}, "2x3"),
        ((2, 2), {"board": ". ./. ."}, "empty"),
        ((2, 2), {"board": "2^999 ./. ."}, "at most"),
        ((2, 2), {"board": "2 2/. .", "next": 2}, "no cards"),
        ((2, 2), {"game": "threes", "deck": [1]}, "need --board"),
        ((2, 2), {"game": "threes", "board": "3 1/. .", "deck": [1], "next": 2}, "no 2 left"),
        ((2, 2), {"exact": True, "store": "unused"}, "floats"),
    ],
)
@pytest.mark.usefixtures("flags_in_messages")
def test_bad_jobs_are_refused(shape, options, message):
    with pytest.raises(InputError, match=message):
        solve(*shape, **options)


@pytest.mark.extended
def test_a_board_with_too_much_to_follow_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "PROBED_NODES", 10**5)
    monkeypatch.setattr(limits, "MAX_UNPACKED_NODES", 100)
    for objective in ("score", "win:2048"):
        with pytest.raises(TooLarge, match="reaches too many boards"):
            solve(4, 4, board="2 2 . ./. 4 . ./. . . ./. . . .", objective=objective)


def test_a_forced_job_stops_cleanly_at_its_budget():
    with pytest.raises(OutOfBudget, match="the budget is 180M"):
        solve(3, 3, memory="180M", force=True)
