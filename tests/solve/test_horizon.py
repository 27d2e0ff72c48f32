"""Looking ahead, against a naive search, and what `solve` makes of it."""

import json
from dataclasses import replace
from fractions import Fraction
from functools import partial
from random import Random

import pytest

import toolkit.solve
from tests.support import variants
from tests.support.naive_horizon import naive_chances
from toolkit.errors import CheckFailed, InputError, OutOfBudget, TooLarge, Unsupported
from toolkit.games import get_rules, random_game, slide_one_step
from toolkit.replay import Timeline, replay
from toolkit.solve import horizon_kernels, horizon_search, horizon_solution, limits
from toolkit.solve.__main__ import main
from toolkit.solve.horizon import Horizon, Interval
from toolkit.solve.start import given

solve = partial(toolkit.solve.solve, progress=False)
close = partial(pytest.approx, rel=1e-12, abs=0)
PLAIN, THREES = get_rules(), get_rules("threes")
WIN_IN_ONE = "1024 1024 2 ./4 2 . ./. . . ./. . . ."
CHAIN = "65536 32768 16384 8192/4 2 4096 4096/131072 8 2 ./16 32 64 ."


@pytest.fixture
def short_trials(monkeypatch):
    monkeypatch.setattr(limits, "PROBED_NODES", 1000)
    monkeypatch.setattr(limits, "MAX_UNPACKED_NODES", 20)
    monkeypatch.setattr(horizon_solution, "MAX_ROWS", 200_000)


def lows(outlook):
    return {direction: chance.low for direction, chance in outlook.slides.items()}


def seeded_start(rules, shape, rng, lowest):
    """A crowded board whose tiles lie close, with a part-dealt deck and a hint. Also a rank that it may soon make."""
    board = rules.empty_board(*shape)
    cells = rng.sample(board.empty_cells(), len(board.empty_cells()) - rng.randrange(3))
    board = board.with_ranks({cell: rng.choice([1, 2, *range(lowest, lowest + 4)]) for cell in cells})
    deck = rng.sample([*rules.cards] * 4, rng.randrange(1, 4)) if rules.cards else None
    start = given(rules, shape, board, deck)
    return replace(start, states=(rng.choice(start.states),)), rng.choice([3, lowest + 2, lowest + 3, lowest + 4])


GAMES = [
    (PLAIN, (4, 4), 14),
    (PLAIN, (4, 4), 2),
    (THREES, (4, 4), 3),
    (THREES, (4, 4), 11),
    (get_rules("threes", bonus_hint="later", bonus_odds="1/3"), (2, 3), 8),
    (get_rules("threes-kylen314"), (3, 3), 5),
    (get_rules("threes", spawn_lanes="any", bonus_odds=0), (3, 3), 3),
    (get_rules("fibonacci"), (2, 4), 3),
    (get_rules(odds={2: 0.5, 8: 0.5}, walls=[(1, 1)]), (3, 3), 2),
    (get_rules(depth=2), (2, 2), 3),
    (replace(PLAIN, spawns_in_lanes=True, final_rank=6), (3, 3), 2),
    (replace(PLAIN, slide_rule=slide_one_step, topology=variants.without_down), (2, 3), 2),
]


def check_seeded(rules, shape, lowest, seeds, moves):
    """Most positions are plainly won or lost, so each seed also brings one that is not."""
    horizons = {rank: Horizon(rules, shape, rank, progress=False) for rank in (None, 3, *range(lowest + 2, lowest + 5))}

    def is_open(start, rank):
        return any(0 < chance < 1 for chance in lows(horizons[rank].within(start, moves)).values())

    for seed in seeds:
        drawn = (seeded_start(rules, shape, Random(f"{seed} {number}"), lowest) for number in range(500))
        for start, rank in next(drawn), next(one for one in drawn if is_open(*one)):
            for goal in rank, None:
                naive, found = (
                    naive_chances(rules, start.states[0][1], goal, moves),
                    horizons[goal].within(start, moves),
                )
                assert lows(found) == close(naive), (start, goal)
                assert [chance == 1 for chance in lows(found).values()] == [chance == 1 for chance in naive.values()]


@pytest.mark.parametrize(("rules", "shape", "lowest"), GAMES, ids=str)
def test_seeded_positions_agree_with_a_naive_search(rules, shape, lowest):
    check_seeded(rules, shape, lowest, range(1), 3)


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "shape", "lowest"), GAMES, ids=str)
def test_more_and_deeper_positions_agree(rules, shape, lowest):
    check_seeded(rules, shape, lowest, range(100, 103), 4 if len(rules.on(*shape)) <= 9 else 3)


def test_a_tile_that_stands_does_not_count_and_131072_can_be_made_beside_another():
    start, horizon = given(PLAIN, (4, 4), CHAIN), Horizon(PLAIN, (4, 4), 17, progress=False)
    assert horizon.within(start, 4).chance == (0, 0)
    assert horizon.within(start, 8).chance.low > 0


def test_cells_for_the_tile():
    start = given(PLAIN, (3, 3), "8 . 8/2 4 2/4 . 4")
    for on in [(0, 0)], [(0, 2), (2, 2)], [(1, 1)]:
        found = Horizon(PLAIN, (3, 3), 4, on=on, progress=False).within(start, 3)
        assert lows(found) == close(naive_chances(PLAIN, start.states[0][1], 4, 3, on))


def test_small_chunks_and_equal_hashes_change_nothing(monkeypatch):
    start = given(THREES, (3, 3), "48 24 ./12 6 3/1 2 .", [1, 2, 3, 3])
    expected = Horizon(THREES, (3, 3), 8, progress=False).within(start, 7)
    assert 0 < expected.slides["L"].low < 1
    sort_keys = horizon_kernels.sort_keys
    monkeypatch.setattr(horizon_search, "CHUNK_ROWS", 2000)
    monkeypatch.setattr(
        horizon_kernels, "sort_keys", lambda words, places: sort_keys(words, places) & (places << 6 | places)
    )
    assert Horizon(THREES, (3, 3), 8, progress=False).within(start, 7) == expected


def test_without_a_hint_each_gets_its_own_outlook():
    start = given(THREES, (2, 3), "12 6 3/1 . 2", [1, 1, 3])
    found = Horizon(THREES, (2, 3), 6, progress=False).within(start, 5)
    naive = [naive_chances(THREES, state, 6, 5) for _, state in start.states]
    assert [(odds, tiles) for odds, tiles, _ in found.hints] == [(Fraction(2, 3), (1,)), (Fraction(1, 3), (3,))]
    assert [lows(outlook) for _, _, outlook in found.hints] == list(map(close, naive))
    assert found.chance.low == close((2 * max(naive[0].values()) + max(naive[1].values())) / 3)
    assert lows(found) == close({way: (2 * naive[0][way] + naive[1][way]) / 3 for way in naive[0]})


@pytest.mark.parametrize(("rules", "shape", "tile"), [(PLAIN, (2, 2), 32), (THREES, (2, 2), 24)], ids=str)
def test_intervals_hold_the_solved_chance_and_close_on_it(rules, shape, tile):
    board = Timeline(random_game(*shape, rules, seed=3))[2].board
    deck = [1, 2, 2, 3] if rules.cards else None
    solved = solve(*shape, rules, objective=f"win:{tile}", board=board, deck=deck).analysis
    horizon, start = Horizon(rules, shape, rules.tiles.rank(tile), progress=False), given(rules, shape, board, deck)
    truth = {way: figures.win_probability[tile] for way, figures in solved.slides.items()}
    assert not horizon.deepened(start, rows=1).decided
    for rows in 1, 10_000, 100_000:
        for way, (low, high) in horizon.deepened(start, rows=rows).slides.items():
            assert low - 1e-13 <= truth[way] <= high + 1e-13
    whole = horizon.deepened(start)
    assert whole.decided
    assert (lows(whole), whole.chance.low) == (close(truth), close(solved.win_probability[tile]))


@pytest.mark.usefixtures("flags_in_messages")
def test_spent_time_or_memory_leaves_an_interval_or_an_unknown():
    start = given(PLAIN, (4, 4), "64 32 16 8/4 2 4 2/2 8 16 4/32 . 8 2")
    horizon = Horizon(PLAIN, (4, 4), 11, memory="1M", progress=False)
    for found in horizon.deepened(start, 0.05), horizon.deepened(start):
        assert found.chance.low == 0 < found.chance.high
    with pytest.raises(OutOfBudget, match=r"budget of 1M.*--moves \d+ fits"):
        Horizon(PLAIN, (4, 4), 8, memory="1M", progress=False).within(start, 60)
    with pytest.raises(OutOfBudget, match="ran out"):
        Horizon(PLAIN, (4, 4), 8, progress=False).within(start, 60, seconds=0.01)
    assert str(Interval(0.25, 1)) == "0.250000000000 to 1"


def test_what_it_cannot_honour_is_refused():
    for rules in variants.THREE_WAY_GAME, variants.as_subclass(variants.NoDown, PLAIN):
        with pytest.raises(Unsupported, match="looking ahead"):
            Horizon(rules, (4, 4), 3)
    with pytest.raises(TooLarge, match="81 cells"):
        Horizon(PLAIN, (9, 9), 3)
    for moves, message in (0, "at least 1"), (10**9, "1,000 moves"):
        with pytest.raises(InputError, match=message):
            Horizon(PLAIN, (4, 4), 3).within(given(PLAIN, (4, 4), WIN_IN_ONE), moves)


@pytest.mark.usefixtures("short_trials")
class TestSolve:
    def test_a_win_in_one_move_is_answered_with_its_game(self, capsys, tmp_path):
        command = ["4", "4", "--board", WIN_IN_ONE, "--objective", "win:2048", "--verify", "-o", str(tmp_path / "g")]
        assert main([*command, "--json"]) == 0
        report = json.loads(capsys.readouterr().out)
        assert report["win_probability"] == {"2048": 1}
        assert {way: slide["win_probability"]["2048"] for way, slide in report["slides"].items()} == dict.fromkeys(
            "LRD", 1
        )
        verdict = replay(tmp_path / "g")
        assert (verdict.legal, verdict.moves, verdict.max_tile) == (True, 1, 2048)

    def test_a_slide_that_stays_open_gets_an_interval(self):
        solution = solve(4, 4, board="1024 1024 2 4/2 . . ./8 . . ./. . . .", objective="win:2048")
        down = solution.analysis.slides["D"]
        assert (solution.win_probability, solution.analysis.best) == ({2048: 1}, {"win:2048": ("L", "R")})
        assert (down.win_probability, down.to_json()["win_probability"]) == ({}, {"2048": None})
        assert down.between[2048].low < down.between[2048].high
        assert str(down.between[2048]) in str(solution)
        assert solution.value(WIN_IN_ONE) == 1

    def test_threes_with_and_without_its_hint(self):
        options = {"board": "384 384 1 ./3 6 . ./. 2 . ./. . . .", "deck": [1, 2, 3], "objective": "win:768"}
        assert len(solve(4, 4, "threes", **options).analysis.hints) == 4
        solution = solve(4, 4, "threes", next=2, **options)
        assert (solution.win_probability, solution.analysis.next, solution.verify() > 0) == ({768: 1}, (2,), True)

    def test_verify_notices_a_wrong_search(self, monkeypatch):
        solution = solve(4, 4, board="1024 512 512 ./4 2 . ./. . . ./. . . .", objective="win:2048")
        within = Horizon.within

        def too_low_at_the_end(horizon, start, moves):
            found = within(horizon, start, moves)
            return replace(found, chance=Interval(0.5, 0.5)) if moves == 1 else found

        monkeypatch.setattr(Horizon, "within", too_low_at_the_end)
        with pytest.raises(CheckFailed, match="its spawns give"):
            solution.verify()

    @pytest.mark.parametrize(("objective", "tile"), [("win:8192", 8192), ("score", 2048)])
    @pytest.mark.usefixtures("flags_in_messages")
    def test_a_refusal_names_the_command_that_answers(self, objective, tile):
        with pytest.raises(TooLarge, match="too large to solve") as refusal:
            solve(4, 4, board=WIN_IN_ONE, objective=objective)
        assert str(refusal.value).endswith(f'python -m toolkit.endgame "{WIN_IN_ONE}" --tile {tile}')
