"""Reviews on solved boards and with a horizon, against naive searches, and that their accounts add up."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

import pytest

import toolkit.review
from tests.support.naive import NaiveSearch
from tests.support.naive_horizon import naive_chances
from toolkit.errors import InputError, TooLarge, Unsupported
from toolkit.formats import parse_record
from toolkit.games import Move, Placement, get_rules, random_game
from toolkit.replay import replay
from toolkit.solve import solve

review = partial(toolkit.review.review, progress=False)
close = partial(pytest.approx, rel=1e-11, abs=1e-11)
PLAIN, THREES = get_rules(), get_rules("threes")
SMALL_DECK = get_rules("threes", deck=(1, 1, 2))
SLOW_GAMES = [pytest.param(rules, marks=pytest.mark.slow) for rules in (THREES, get_rules("fibonacci", p4=0.5))]


def watched_game(shape, rules, seed, max_moves=None):
    """A game in which the player turns through its slides, and the states that it saw."""
    states = []

    def policy(state, legal):
        states.append(state)
        return legal[(len(states) // 2 + seed) % len(legal)]

    return random_game(*shape, rules, seed=seed, policy=policy, max_moves=max_moves), states


@pytest.mark.parametrize("rules", [PLAIN, SMALL_DECK, *SLOW_GAMES], ids=str)
def test_losses_are_those_of_a_naive_search_and_add_up_exactly(rules):
    naive, solution, lost = NaiveSearch(rules, []), solve(2, 2, rules, objective="score", exact=True), 0
    for seed in range(6):
        record, states = watched_game((2, 2), rules, seed)
        found = review(record, solution=solution)
        (whole,) = found.stretches
        for move, state in zip(found.moves, states, strict=True):
            values = {way: slide["random"][0] for way, slide in naive.slides(state).items()}
            assert (move.loss, values[move.best]) == (max(values.values()) - values[move.played], max(values.values()))
        assert whole.start == naive.state(states[0])["random"][0]
        assert whole.start - found.total_loss + found.total_luck == replay(record).score == whole.end
        lost += found.total_loss
    assert isinstance(lost, Fraction)
    assert lost > 0


@pytest.mark.parametrize("rules", [PLAIN, SMALL_DECK], ids=str)
@pytest.mark.parametrize("objective", ["win:16", "guarantee", "max-score", "min-score"])
def test_other_objectives_end_on_what_the_game_reached(rules, objective):
    objective = objective.replace("16", "12") if rules.cards else objective
    solution = solve(2, 2, rules, objective=objective, exact=True)
    for seed in range(5):
        found, verdict = review(record := random_game(2, 2, rules, seed=seed), solution=solution), replay(record)
        (whole,), sign = found.stretches, -1 if objective == "min-score" else 1
        reached = {"w": verdict.max_tile >= 12, "g": verdict.max_tile, "m": verdict.score}[objective[0]]
        assert whole.start + sign * (whole.luck - whole.loss) == whole.end == reached
        assert min(move.loss for move in found.moves) >= 0
        if objective == "guarantee":
            assert min(move.luck for move in found.moves) >= 0
        elif objective.endswith("score"):
            assert max(move.luck for move in found.moves) <= 0


@pytest.mark.parametrize("rules", [PLAIN, SMALL_DECK], ids=str)
@pytest.mark.parametrize("options", [{"exact": True}, {"moves": 4}], ids=str)
def test_the_luck_of_a_move_is_0_on_average(rules, options):
    record, states = watched_game((2, 2), rules, seed=1, max_moves=3)
    after, ((*earlier, last), mean, spread) = (
        rules.slide(states[-1].board, record.moves[-1].direction),
        (record.moves, 0, 0),
    )
    for rank, chance in states[-1].hint:
        for cell in (cells := rules.spawn_cells(after)):
            move = Move(last.direction, (Placement(*cell, rules.tiles.value(rank)),))
            luck = review(replace(record, moves=(*earlier, move)), **options).moves[-1].luck
            mean, spread = mean + luck * chance / len(cells), spread + abs(luck)
    assert mean == close(0)
    assert spread or rules.cards


def test_an_optimal_game_loses_nothing_and_floats_add_up_too():
    solution = solve(2, 3, objective="score")
    perfect, careless = review(solution.play(seed=2)), review(random_game(2, 3, seed=2), solution=solution)
    assert (perfect.total_loss, perfect.worst(), "no mistake" in str(perfect)) == (0, [], True)
    assert all(move.best == move.played for move in perfect.moves)
    assert [move.loss for move in careless.worst(3)] == sorted((move.loss for move in careless.moves), reverse=True)[:3]
    for found in perfect, careless:
        assert found.stretches[0].start - found.total_loss + found.total_luck == close(replay(found.record).score)


def test_a_given_position_with_its_deck_and_hint():
    record = parse_record("game threes\nsize 2 2\ndeck 1 2 2\nnext 2\nstart 0 0 3\nstart 0 1 1\nD 0 1 2")
    expected = solve(2, 2, "threes", objective="score", board="3 1/. .", deck=[1, 2, 2], next=2, exact=True)
    (move,) = review(record, exact=True).moves
    assert (move.value, move.next) == (expected.expected_score, (2,))


def test_a_bonus_that_several_hints_fit_is_judged_by_the_kindest():
    rules = get_rules("threes", bonus_hint="later")
    start = "".join(
        f"start {n // 3} {n % 3} {tile}\n" for n, tile in enumerate([768, 48, 6, 24, 1, 12, 0, 3, 1]) if tile
    )
    record = parse_record(f"game threes\nrule bonus_hint later\nsize 3 3\n{start}L 2 2 24")
    (move,), losses = review(record, moves=4).moves, []
    for _, state in rules.states(toolkit.games.rules.Position(move.board, rules.dealer.fresh(0))):
        if rules.tiles.rank(24) in dict(state.hint):
            chances = naive_chances(rules, state, None, 4)
            losses.append(max(chances.values()) - chances["L"])
    assert len(set(losses)) > 1
    assert (move.loss, 24 in move.next) == (close(min(losses)), True)


@pytest.mark.parametrize(("rules", "tile"), [(PLAIN, 16), (PLAIN, None), (THREES, 12), (THREES, None)], ids=str)
def test_a_horizon_covers_the_moves_with_a_chance(rules, tile):
    record, states = watched_game((4, 4), rules, seed=4)
    found, rank = review(record, tile=tile, moves=2), tile and rules.tiles.rank(tile)
    covered = {move.move: move for move in found.moves}
    for number in range(max(1, len(states) - 12), len(states) + 1):
        naive = naive_chances(rules, states[number - 1], rank, 2)
        assert (number in covered) == (tile is None or any(naive.values()))
        assert number not in covered or covered[number].slides == close(naive)
    assert [move.move for move in found.moves] == [n for one in found.stretches for n in range(one.first, one.last + 1)]
    for stretch in found.stretches:
        assert stretch.start - stretch.loss + stretch.luck + stretch.extension == close(stretch.end)
        assert stretch.end in (0, 1)
        assert stretch.extension >= 0 if tile else stretch.extension <= 0
        assert stretch._span in str(found)
    assert found.total_loss > 0


def test_a_game_that_stops_before_its_last_spawn_is_reviewed_and_other_spawns_are_not():
    record = random_game(2, 2, seed=1, max_moves=4)
    cut = replace(record, spawns="free", moves=(*record.moves[:-1], record.moves[-1]._replace(spawns=())))
    whole, found = review(record, exact=True), review(cut, exact=True)
    assert (found.moves[:-1], found.total_loss, found.moves[-1].luck) == (whole.moves[:-1], whole.total_loss, 0)
    large = record.moves[0]._replace(spawns=(record.moves[0].spawns[0]._replace(value=64),))
    with pytest.raises(Unsupported, match="move 1 has others"):
        review(replace(record, spawns="free", moves=(large,)))


def test_a_record_without_moves():
    found = review(random_game(2, 2, max_moves=0), exact=True)
    assert (found.moves, found.total_loss, "no moves" in str(found)) == ((), 0, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objective": "all"}, "one objective"),
        ({"objective": "score", "moves": 3}, "--moves needs the tile"),
        ({"objective": "win:8", "tile": 16}, "does not go with win:8"),
        ({"tile": 7}, "7 is not a 2048 tile"),
        ({"moves": 0}, "at least 1"),
        ({"moves": 3, "formation": "L3"}, "--formation does not go with --moves"),
        ({"moves": 3, "exact": True}, "--exact does not go with --moves"),
        ({"formation": "L3"}, "give --tile T"),
        ({"formation": "Q", "tile": 64}, "unknown formation"),
        ({"solution": 3}, "what solve returns"),
        ({"table": 3}, "what endgame_table returns"),
        ({"worst": -1}, "worst"),
    ],
)
@pytest.mark.usefixtures("flags_in_messages")
def test_bad_questions_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        review(random_game(2, 2), **options)


@pytest.mark.usefixtures("flags_in_messages")
def test_bad_games_are_refused():
    with pytest.raises(TooLarge, match=r"(?s)4x4 is too large to solve.*--moves 4.*--formation"):
        review(random_game(4, 4, max_moves=3))
    with pytest.raises(InputError, match=r"illegal at line 4 \(move 1\)"):
        review(parse_record("size 2 2\nstart 0 0 2\nstart 1 0 4\nL 0 1 2"))
    with pytest.raises(InputError, match="the solution is of 2048 on 1x2, but the game is 2048 on 2x2"):
        review(random_game(2, 2), solution=solve(1, 2, exact=True))
