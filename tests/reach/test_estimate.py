"""The superset, its sampler, the intervals, and the estimates that they give."""

import json
from collections import Counter
from fractions import Fraction
from math import comb, log, sqrt
from pathlib import Path

import numpy as np
import pytest

from tests.support.reach_checks import all_boards, game_of, played_out, without_a_spawn
from toolkit.errors import InputError, TooLarge
from toolkit.games import get_rules
from toolkit.reach import Superset, estimate_states, sampling
from toolkit.reach.sampling import FISHER, RISK, Sampling, interval, lower_bound, product_interval, upper_bound
from toolkit.states import count_states

slow = pytest.mark.slow
# 2x4 and 3x3 as toolkit.states counts them; 4x3 from Kaneko and Yamashita, arXiv:2510.04580.
KNOWN = {(2, 4): 4_980_767, (3, 3): 48_713_519, (4, 3): 1_152_817_492_752}
STORED = Path(__file__).parent / "checkpoint-1.json"


def estimate(*arguments, **options):
    return estimate_states(*arguments, **{"threads": 1, "progress": False, **options})


def by_definition(shape, p4, below):
    game = game_of(*shape, p4)
    top_rank = min(game.top_rank, (below or 1 << 20).bit_length() - 2)
    for board in all_boards(*shape, top_rank):
        ranks = sorted(board.tile_ranks(), reverse=True)
        fits = all(game.spawns[0] <= rank <= game.top_rank - place for place, rank in enumerate(ranks))
        opens = len(ranks) == 2 and set(ranks) <= set(game.spawns)
        if fits and len(ranks) > 1 and (opens or any(without_a_spawn(board, game))):
            yield board


@pytest.mark.parametrize(
    ("shape", "p4", "below"),
    [
        ((1, 2), None, None),
        ((4, 1), 1, None),
        ((2, 2), None, None),
        ((2, 2), None, 16),
        ((3, 2), 0, 8),
        ((1, 5), None, 16),
        ((5, 2), 1, 8),
        ((3, 3), 1, 8),
        pytest.param((2, 3), None, None, marks=slow),
        pytest.param((3, 3), None, 16, marks=slow),
        pytest.param((4, 4), 1, 8, marks=slow),
    ],
)
def test_the_count_is_that_of_brute_force(shape, p4, below):
    boards, superset = list(by_definition(shape, p4, below)), Superset(*shape, get_rules(p4=p4), below=below)
    assert (superset.boards, superset.classes) == (len(boards), len({board.canonical() for board in boards}))
    assert all(board in superset for board in boards)


@pytest.mark.parametrize("p4", [None, 0, 1])
def test_the_superset_holds_every_state(p4):
    for shape in (1, 3), (2, 2), (5, 1):
        superset = Superset(*shape, get_rules(p4=p4))
        assert all(board in superset for board in played_out(*shape, p4))
    superset = Superset(4, 4, get_rules(p4=p4), below=8)  # where two tiles in the middle touch no wall
    assert all(state.board in superset for _, state in get_rules(p4=p4).openings(4, 4))


@pytest.mark.parametrize(
    ("shape", "p4", "below", "each"),
    [((2, 2), None, None, 30), ((1, 3), None, None, 60), pytest.param((3, 3), 1, 8, 400, marks=slow)],
)
def test_samples_are_uniform_over_the_classes(shape, p4, below, each):
    superset = Superset(*shape, get_rules(p4=p4), below=below)
    drawn = Counter(superset.sample(index).canonical() for index in range(each * superset.classes))
    assert drawn.keys() == {board.canonical() for board in by_definition(shape, p4, below)}
    chi_squared, freedom = sum((count - each) ** 2 / each for count in drawn.values()), superset.classes - 1
    assert abs(chi_squared - freedom) < 3.5 * sqrt(2 * freedom)


def chance(hits, trials, share):
    return comb(trials, hits) * share**hits * (1 - share) ** (trials - hits)


@pytest.mark.parametrize(("hits", "trials"), [(1, 1), (1, 10), (9, 10), (17, 100), (300, 1000)])
@pytest.mark.parametrize("risk", [0.004, 0.025, 0.8])
def test_the_bounds_leave_their_risk_in_the_tail(hits, trials, risk):
    low, high = lower_bound(hits, trials, risk), upper_bound(trials - hits, trials, risk)
    assert sum(chance(count, trials, low) for count in range(hits, trials + 1)) == pytest.approx(risk)
    assert sum(chance(count, trials, high) for count in range(trials - hits + 1)) == pytest.approx(risk)


def test_millions_of_trials_give_the_normal_interval():
    assert interval(10**6, 10**6, 10**7)[0] == pytest.approx(0.1 - 1.96 * sqrt(0.09 / 10**7), abs=1e-6)
    assert interval(0, 5, 5) == (0, 1)


@pytest.mark.parametrize(("samples", "full"), [(4, 2), pytest.param(30, 12, marks=slow)])
def test_the_two_phase_interval_misses_each_way_with_at_most_its_risk(samples, full):
    """Exactly: summed over all outcomes, for a grid of true proportions."""
    assert FISHER * (1 - log(FISHER)) <= RISK
    passing, reachable = np.meshgrid(*[np.linspace(0.01, 1, 100)] * 2)
    too_high, too_low = np.zeros((2, *passing.shape))
    for followed in range(full + 1):
        for others in range(samples - full + 1):
            for yes in range(followed + 1):
                low, high = map(float, product_interval((followed + others, samples), yes, yes, followed))
                odds = chance(followed, full, passing) * chance(others, samples - full, passing)
                odds *= chance(yes, followed, reachable)
                too_high += odds * (low > passing * reachable)
                too_low += odds * (high < passing * reachable)
    assert 0 < too_high.max() <= RISK
    assert 0 < too_low.max() <= RISK


def misses(shape, seeds, **options):
    found = [estimate(*shape, seed=seed, **options) for seed in seeds]
    mean = sum(each.estimate for each in found) / len(found) / KNOWN[shape]
    missed = sum(not each.low <= KNOWN[shape] <= each.high for each in found)
    print(f"{shape} {options}: {missed} of {len(found)} miss; mean {mean:.4f}; {sum(f.unknown for f in found)} unknown")
    return missed, mean


@pytest.mark.parametrize("shape", KNOWN)
def test_an_interval_covers_the_known_count(shape):
    assert misses(shape, [0], samples=60 if shape == (4, 3) else 250, full=10)[0] == 0


@slow
@pytest.mark.parametrize("two_phases", [False, True])
@pytest.mark.parametrize("shape", KNOWN)
def test_intervals_cover_the_known_count_at_their_rate(shape, two_phases):
    small = 30 if shape == (4, 3) else 60
    options = {"samples": 4 * small, "full": small // 3} if two_phases else {"samples": small}
    missed, mean = misses(shape, range(100 * two_phases, 100 * two_phases + 100), **options)
    assert missed <= 10  # at the rate of 5%, more has a chance of 1%
    assert mean == pytest.approx(1, abs=0.08)


def test_below_a_tile_and_without_symmetry():
    found, counts = estimate(2, 3, samples=300, below=16), count_states(2, 3, target=16, threads=1, progress=False)
    assert found.low <= counts.states <= found.high < found.superset.classes < Superset(2, 3).classes
    assert found.raw_low <= counts.raw_states <= found.raw_high


def test_unknowns_widen_the_interval_both_ways():
    whole, starved = (estimate(3, 3, samples=40, work=work) for work in (10**8, 1))
    assert (whole.unknown, starved.yes) == (0, 0)
    assert starved.unknown >= whole.yes > 0
    assert starved.low == 0 < whole.low < whole.high <= starved.high
    assert Fraction(starved.estimate, starved.superset.classes) == pytest.approx(starved.unknown / 80)


def test_a_run_resumes_and_grows_without_repeating_work(tmp_path, monkeypatch):
    path, done, outcome = tmp_path / "run.json", [], Sampling.outcome

    def watched(job, index, in_full):
        if len(done) == stop_at:
            raise KeyboardInterrupt
        done.append(index)
        return outcome(job, index, in_full)

    expected = estimate(2, 3, samples=100, full=50)
    monkeypatch.setattr(Sampling, "outcome", watched)
    stop_at = 2 * sampling.BATCH
    with pytest.raises(KeyboardInterrupt, match=r"interrupted, after 64 of 100 samples; .*run.json keeps them"):
        estimate(2, 3, samples=100, full=50, checkpoint=path)
    stop_at = None
    assert estimate(2, 3, samples=100, full=50, checkpoint=path) == expected
    assert sorted(done) == list(range(100))
    smaller = estimate(2, 3, samples=60, full=20, checkpoint=path)
    assert len(done) == 100
    assert smaller == estimate(2, 3, samples=60, full=20)
    assert estimate(2, 3, samples=120, checkpoint=path) == estimate(2, 3, samples=120)


def test_a_checkpoint_of_version_1_opens_and_means_the_same_samples(tmp_path):
    stored, fresh = tmp_path / "stored.json", tmp_path / "fresh.json"
    stored.write_bytes(STORED.read_bytes())
    found = [estimate(2, 3, samples=80, full=40, seed=7, checkpoint=path) for path in (stored, fresh)]
    assert found[0] == found[1]
    assert json.loads(fresh.read_text()) == json.loads(STORED.read_text())


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda text: "my thesis", {}, "not a whole checkpoint"),
        (lambda text: '{"outcomes": "yyy"}', {}, "not a whole checkpoint"),
        (lambda text: "\0\1", {}, "not a whole checkpoint"),
        (lambda text: text[:-20], {}, "not a whole checkpoint"),
        (lambda text: text.replace('"version": 1', '"version": 2'), {}, "version '2'"),
        (lambda text: text.replace("ry", "yy"), {}, "damaged"),
        (str, {"seed": 8}, "seed 7, not 8"),
        (str, {"below": 16}, "below None, not 16"),
        (str, {"work": 5}, "work"),
        (str, {"game": get_rules(p4=0)}, "parameters"),
    ],
)
def test_another_file_is_refused_and_kept(tmp_path, change, options, message):
    path, text = tmp_path / "run.json", change(STORED.read_text())
    path.write_text(text)
    with pytest.raises(InputError, match=f"run.json: .*{message}"):
        estimate(2, 3, **{"samples": 90, "seed": 7, **options}, checkpoint=path)
    assert path.read_text() == text


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"samples": 0}, InputError),
        ({"samples": 10**8}, TooLarge),
        ({"samples": 5, "full": 6}, InputError),
        ({"samples": 5, "below": 100}, InputError),
        ({"samples": 5, "seed": -1}, InputError),
        ({"samples": 5, "checkpoint": "no/such/folder.json"}, InputError),
        ({"samples": 5, "game": "fibonacci"}, InputError),
    ],
)
def test_bad_requests_are_refused(options, error):
    with pytest.raises(error):
        estimate(4, 4, **options)
