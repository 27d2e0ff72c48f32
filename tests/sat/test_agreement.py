"""SAT, QBF, DepQBF and the direct search against a naive recursion over the plain rules."""

from functools import cache
from random import Random

import pytest

from tests.support.processes import needs
from tests.support.sat_questions import DISTINCT_GAMES, SPAWN_KINDS, meets, seeded_cases
from toolkit.games import GAMES, get_rules, random_game
from toolkit.replay import replay
from toolkit.sat import AIDS, ask, decide, encode
from toolkit.sat.solvers import SAT_SOLVERS
from toolkit.theory.forms import fewest_moves_form

CASES = 16  # for each game and spawn model, half of them "no"
RESUMING = [name for name, abilities in SAT_SOLVERS.items() if abilities.resumes]
THREELOCK = "3 ? 3 ?/? 3 ? 3/3 ? 3 ?/? 3 ? 3"

cases = cache(seeded_cases)


def assert_right(question, fewest, **options):
    found = decide(question, **options)
    context = f"{question!r} {question.start!r} {question.script} {options}"
    assert found.answer == ("no" if fewest is None else "yes"), context
    if fewest is None:
        assert (found.record, found.moves) == (None, None)
        return
    verdict = replay(found.record, new_game=question.start is None)
    assert verdict.legal
    assert meets(question, verdict.board)
    assert fewest <= found.moves <= question.moves, context
    assert found.shortest or not options.get("shortest")
    assert found.moves == fewest or not found.shortest, context
    assert (found.strategy is not None) == question.hostile


def assert_all_agree(game, spawns, count, seed):
    rng = Random(seed)
    for question, fewest in cases(game, spawns, count, seed):
        assert_right(question, fewest)
        assert_right(question, fewest, solver="direct", shortest=rng.random() < 0.5)
        aids = [aid for aid in AIDS if rng.random() < 0.5]
        assert_right(question, fewest, solver=rng.choice(RESUMING), aids=aids, shortest=True)


@pytest.mark.parametrize("spawns", SPAWN_KINDS)
@pytest.mark.parametrize("game", DISTINCT_GAMES)
@pytest.mark.sampled
def test_every_search_agrees_with_naive_recursion(game, spawns):
    assert_all_agree(game, spawns, CASES, seed=0)


@pytest.mark.parametrize("spawns", SPAWN_KINDS)
def test_cards_whose_values_are_not_their_ranks(spawns):
    assert_all_agree("fives", spawns, 4, seed=3)


@pytest.mark.slow
@pytest.mark.parametrize("spawns", SPAWN_KINDS)
@pytest.mark.parametrize("game", GAMES)
def test_every_search_agrees_on_many_more(game, spawns):
    assert_all_agree(game, spawns, 300, seed=1)


def test_the_cases_are_varied():
    drawn = [case for game in DISTINCT_GAMES for spawns in SPAWN_KINDS for case in cases(game, spawns, CASES, 0)]
    traits = [
        lambda question: question.start is None,
        lambda question: question.shape[0] != question.shape[1],
        lambda question: question.next,
        lambda question: question.goal.over,
        lambda question: question.goal.pattern,
        lambda question: question.start and question.start.max_tile == 6144,
        lambda question: question.moves >= 3,
    ]
    assert sum(fewest is None for _, fewest in drawn) == len(drawn) // 2
    for trait in traits:
        assert {fewest is None for question, fewest in drawn if trait(question)} == {True, False}


@needs("depqbf")
@pytest.mark.parametrize("game", DISTINCT_GAMES)
@pytest.mark.sampled
def test_depqbf_agrees(game):
    def universals(question):
        return sum(len(block) for quantifier, block in encode(question).prefix if quantifier == "a")

    small = [case for case in cases(game, "hostile", CASES, 0) if universals(case[0]) <= 12]
    assert len(small) >= CASES // 2
    assert {fewest is None for _, fewest in small} == {True, False}
    for question, fewest in small:
        assert_right(question, fewest, solver="depqbf")


@pytest.mark.parametrize("game", GAMES)
def test_the_end_of_a_real_game_on_4x4_is_in_reach(game):
    for seed in range(3):
        end = replay(random_game(4, 4, game, seed=seed, max_moves=5)).board
        assert decide(ask("new:4x4", goal=end, moves=5, game=game)).board == end


@pytest.mark.parametrize("tile", [16, 32, pytest.param(64, marks=pytest.mark.slow)])
def test_the_fewest_moves_on_4x4_equal_the_proved_bound(tile):
    fewest = fewest_moves_form(tile.bit_length() - 1, get_rules()).value(16)
    found = decide(ask("new:4x4", tile=tile), shortest=True)
    assert (found.moves, found.shortest) == (fewest, True)
    assert decide(ask("new:4x4", tile=tile, moves=fewest)).answer == "yes"
    assert decide(ask("new:4x4", tile=tile, moves=fewest - 1)).answer == "no"


@pytest.mark.extended
def test_threelock_takes_seven_moves_and_scores_24():
    found = decide(ask("new:4x4", goal=THREELOCK, over=True, game="threes"), shortest=True)
    verdict = replay(found.record, new_game=True)
    assert (verdict.legal, verdict.moves, verdict.over, verdict.score) == (True, 7, True, 24)


@pytest.mark.parametrize("solver", [pytest.param(None, marks=pytest.mark.extended), "direct"])
def test_on_2x2_a_hostile_dealer_allows_8_but_not_16(solver):
    assert decide(ask("new:2x2", tile=8, moves=8, spawns="hostile"), solver=solver).answer == "yes"
    assert decide(ask("new:2x2", tile=16, moves=12, spawns="hostile"), solver=solver).answer == "no"


@pytest.mark.parametrize("solver", [None, "direct"])
def test_a_hostile_dealer_shows_its_card_before_the_slide(solver):
    """Only R wins against a 1, and it loses against a 2."""
    question = ask(". . 1/2 3 .", tile=6, moves=3, game="threes", spawns="hostile", deck=[1, 2])
    slides = {branch.hint: branch.slide for branch in decide(question, solver=solver).strategy.first}
    assert slides[1,] == "R" != slides[2,]


@pytest.mark.parametrize("solver", [None, "direct"])
def test_a_game_that_cannot_go_on_is_a_no_for_any_number_of_moves(solver):
    assert decide(ask("new:1x3", tile=32), shortest=True, solver=solver).answer == "no"
    assert decide(ask("new:1x3", tile=16), shortest=True, solver=solver).answer == "yes"


@pytest.mark.parametrize("solver", [pytest.param(None, marks=pytest.mark.slow), "direct"])
def test_2x2_never_makes_2048(solver):
    assert decide(ask("new:2x2", tile=2048), shortest=True, solver=solver).answer == "no"


@pytest.mark.parametrize(
    ("spawns", "moves"), [pytest.param("helpful", 2000, marks=pytest.mark.extended), ("hostile", 50)]
)
def test_moves_to_spare_do_not_enlarge_the_formula(spawns, moves):
    found = decide(ask("2 2 4/. . .", tile=8, moves=moves, spawns=spawns))
    assert found.moves == 2
    assert found.clauses < len(encode(found.question.within(moves // 10)).clauses)


@pytest.mark.parametrize("solver", [None, "direct"])
def test_a_blocked_spawn_is_dropped_and_the_script_goes_on(solver):
    script = [(0, 0, 8), (0, 0, 8)]  # blocked after L; it lands after R
    found = decide(ask("2 2 ./", goal="8 . 4/", moves=2, spawns=script), solver=solver, shortest=True)
    assert [(move.direction, len(move.spawns)) for move in found.record.moves] == [("R", 1)]
    found = decide(ask("2 2 ./", goal="8 . 4/", moves=2, spawns=[(0, 0, 2), (0, 0, 8)]), solver=solver)
    assert [(move.direction, len(move.spawns)) for move in found.record.moves] == [("L", 0), ("R", 1)]


@pytest.mark.parametrize("solver", [None, "direct"])
def test_in_threes_a_scripted_spawn_needs_a_lane_that_moved(solver):
    def answer(goal):
        return decide(ask(". 3/6 .", goal=goal, moves=1, game="threes", spawns=[(1, 1, 1)]), solver=solver).answer

    assert (answer("3 ./6 1"), answer("3 ./6 .")) == ("no", "yes")


@pytest.mark.parametrize("solver", [None, "direct"])
def test_threes_ends_with_12288_and_huge_tiles_merge(solver):
    assert decide(ask("6144 6144 ./", over=True, moves=1, game="threes"), solver=solver).answer == "yes"
    assert decide(ask("12288 6144 6144/", tile=24576, moves=4, game="threes"), solver=solver).answer == "no"
    assert decide(ask("2^99 2^99/2^100 .", tile=2**101, moves=2), solver=solver).moves == 2
