"""What the search finds, against exact solutions and against play."""

from fractions import Fraction

import pytest

from tests.certify.sets import plain_loss, policy_chance, stand_alone, stored_words
from toolkit.certify import certify, passes, search, training
from toolkit.certify.problem import checked_problem
from toolkit.games import get_rules, random_game
from toolkit.replay import replay
from toolkit.solve import solve


def exact_chance(shape, tile, rules="2048", board=None):
    solved = solve(*shape, rules, objective=f"win:{tile}", board=board, progress=False)
    return float(solved.win_probability[tile])


@pytest.fixture
def few_rounds(monkeypatch):
    """The search ends after so many rounds, whatever the machine's speed."""

    def limit(rounds, growing=0):
        def run(self, seed, checking_threads):
            self.train(seed)
            last = self.progress.explored
            for _ in range(rounds):
                last = self.round(search.Steering(last.least_mass / 10 if last.parts else 1e-2), last)
            for _ in range(growing):
                last = self.round(search.growing(last.least_mass / 10), last)

        monkeypatch.setattr(search.Search, "run", run)
        monkeypatch.setattr(training, "MOST_MOVES_A_LAYER", 10_000)
        monkeypatch.setattr(search.Search, "_left", lambda _: 3600)
        monkeypatch.setattr(training, "MOVES_A_SECOND", 10**12)

    return limit


@pytest.mark.parametrize(
    ("shape", "tile", "odds", "board"),
    [
        ((2, 3), 64, None, None),
        ((3, 2), 128, {2: 0.5, 4: 0.25, 8: 0.25}, None),
        ((2, 3), 128, None, "64 32 4/2 . 8"),
        ((2, 2), 64, None, None),
        ((2, 2), 32, None, "2 4/4 2"),
        pytest.param((2, 4), 256, None, None, marks=pytest.mark.extended),
        pytest.param((3, 3), 128, None, None, marks=pytest.mark.slow),
        pytest.param((3, 3), 512, None, None, marks=pytest.mark.slow),
    ],
)
def test_given_the_time_the_bound_meets_the_exact_chance(shape, tile, odds, board):
    rules = get_rules("2048", odds=odds)
    found = certify(*shape, tile, rules, board=board, minutes=60, progress=False)
    assert -1e-14 < exact_chance(shape, tile, rules, board) - found.chance_at_least < 1e-10


@pytest.mark.parametrize(("shape", "tile"), [((2, 3), 64), ((2, 4), 128), ((3, 3), 64)])
def test_more_rounds_raise_the_bound_and_never_past_the_exact_chance(few_rounds, tmp_path, shape, tile):
    few_rounds(1)
    bounds = [certify(*shape, tile, store=tmp_path, progress=False).chance_at_least for _ in range(4)]
    assert bounds == sorted(set(bounds))
    assert 0.9 * (exact := exact_chance(shape, tile)) < bounds[-1] < exact


def test_all_three_checks_agree_on_a_set_of_the_search(few_rounds, tmp_path):
    few_rounds(1, growing=1)
    found = certify(2, 3, 32, store=tmp_path, progress=False)
    exact = plain_loss(checked_problem(found.rules, (2, 3), 32, None, "random"), stored_words(tmp_path))
    assert 0 < exact <= found.loss < exact + 1e-12
    assert abs(Fraction(stand_alone(tmp_path).split()[-1]) - (1 - exact)) < 1e-12
    assert min(listed.loss for listed in found.rounds) == pytest.approx(float(exact), abs=1e-12)


def test_the_player_attains_the_bound(few_rounds):
    few_rounds(2)
    found = certify(3, 2, 64, progress=False)
    chance = policy_chance(checked_problem(found.rules, (3, 2), 64, None, "random"), found.policy())
    assert 0.3 < found.chance_at_least <= chance <= exact_chance((3, 2), 64)


@pytest.mark.extended
def test_sampled_games_on_the_real_board_agree_with_the_bound(few_rounds):
    few_rounds(4)
    found, games = certify(4, 4, 128, progress=False), 60
    policy, chance = found.policy(), found.chance_at_least
    ends = [replay(random_game(4, 4, seed=seed, policy=policy, max_moves=90)).board for seed in range(games)]
    assert chance > 0.8
    assert sum(board.max_tile >= 128 for board in ends) >= games * chance - 3 * (games * chance * (1 - chance)) ** 0.5


@pytest.mark.extended
def test_ranges_side_by_side_lose_little_more_than_one(few_rounds, monkeypatch):
    few_rounds(3, growing=2)
    monkeypatch.setattr(training, "MOST_TRAINERS", 1)
    cuts, real_cuts = [], passes._cuts
    monkeypatch.setattr(passes, "_cuts", lambda *given: cuts.append(real_cuts(*given)) or cuts[-1])
    one, three = (certify(3, 4, 512, threads=threads, progress=False) for threads in (1, 3))
    assert len(cuts[-1]) == 3
    assert 0.2 < 0.8 * one.chance_at_least < three.chance_at_least
    assert min(listed.loss for listed in three.rounds) == pytest.approx(float(three.loss), rel=0.1)


def test_the_seed_decides_the_set(few_rounds):
    few_rounds(2)
    first, again, other = (certify(4, 4, 32, seed=seed, threads=2, progress=False) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.extended
def test_dask_finds_the_set_that_threads_do(few_rounds, tmp_path):
    few_rounds(2, growing=1)
    options = {"threads": 2, "memory": "2G", "progress": False}
    assert certify(3, 4, 256, cluster="local", **options) == certify(3, 4, 256, **options)


def test_no_layer_is_wider_than_the_memory_allows(few_rounds, monkeypatch, tmp_path):
    few_rounds(4)
    monkeypatch.setattr(passes, "BYTES_PER_AFTERSTATE", 2**20)
    certify(4, 4, 64, memory="1G", threads=1, store=tmp_path, progress=False)
    assert 100 < max(map(len, stored_words(tmp_path).values())) < 1024
