"""On changed rules, every engine either agrees with a naive search or refuses with its reason.

The matrix is tiles x slide rule x spawn place x dealer x topology, and subclasses of `Rules`. The default and the
extended suite run it on games that cover every pair of choices, and the slow suite on all.
"""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import combinations, product
from random import Random

import pytest

from tests.support import variants
from tests.support.naive import NaiveSearch, figures, naive_states
from tests.support.naive_horizon import naive_chances
from toolkit import games, reach, sat
from toolkit.bounds import bounds
from toolkit.certify import certify
from toolkit.errors import InputError
from toolkit.formats import format_record, parse_record
from toolkit.games import DeckDealer, Rules, Topology, get_rules, odds_dealer, register_game
from toolkit.replay import replay
from toolkit.review import review
from toolkit.solve import solve
from toolkit.solve.horizon import Horizon
from toolkit.solve.start import given
from toolkit.states import count_states, state_layers
from toolkit.witness import find_witness


def triangle(rows, cols):
    steps = {"L": (0, -1), "R": (0, 1), "UL": (-1, 0), "DR": (1, 0), "UR": (-1, 1), "DL": (1, -1)}
    return Topology.from_steps([(0, 0), (0, 1), (1, 0)], steps, [lambda r, c: (c, r), lambda r, c: (c, 1 - r - c)])


TILES = {
    "2048": games.PowersOfTwo(),
    "fibonacci": games.FibonacciTiles(),
    "fives": games.FivesTiles(),
    "smooth": variants.SmoothTiles(),
    "cubes": variants.PowersOfThree(),
}
SLIDES = {
    "wall": games.slide_to_wall,
    "step": games.slide_one_step,
    "repeated": variants.merge_repeatedly,
    "three": variants.merge_three,
}
PLACES = {"anywhere": False, "lanes": True}
DEALERS = {
    "odds": lambda tiles: odds_dealer(tiles, {tiles.value(1): 0.75, tiles.value(2): 0.25}),
    "deck": lambda tiles: DeckDealer((1, 1, 1), 1, Fraction(0), False),
    "turns": lambda tiles: variants.TakingTurns(),
}
TOPOLOGIES = {
    "square": ((2, 2), {}),
    "column": ((3, 1), {}),
    "walls": ((2, 3), {"walls": ((1, 0), (1, 2))}),
    "box": ((1, 2), {"depth": 2}),
    "triangle": ((2, 2), {"topology": triangle}),
    "nodown": ((2, 2), {"topology": variants.without_down}),
}
# A final tile keeps the naive search of the faster growing tiles short.
ENDINGS = {"merges": {}, "board": {"scores_board": True, "final_rank": 5}}
MATRIX = list(product(TILES, SLIDES, PLACES, DEALERS, TOPOLOGIES, ENDINGS))


def covering(cases):
    """Among the games that a sweep can follow, so that a refusal hides no pair."""
    uncovered = {pair for case in cases for pair in combinations(enumerate(case), 2)}
    while uncovered:
        yield (best := max(cases, key=lambda case: len(uncovered.intersection(combinations(enumerate(case), 2)))))
        uncovered -= set(combinations(enumerate(best), 2))


def keeps_the_sum(tiles, slide, place, dealer, topology, ending):
    return slide != "three" or tiles == "cubes" or topology not in ("column", "walls")


class Game:
    def __init__(self, rules, size, honoured=()):
        self.rules, self.size, self.honoured = rules, size, honoured

    @cached_property
    def states(self):
        return naive_states(*self.size, self.rules)

    @cached_property
    def tiles(self):
        """Those that some game makes, but the smallest."""
        top = max(state.board.top_rank for state in self.states)
        return [self.rules.tiles.value(rank) for rank in range(2, top + 1)]

    @cached_property
    def figures(self):
        return figures(NaiveSearch(self.rules, self.tiles).dealt(self.rules.openings(*self.size)))

    @property
    def objectives(self):
        return ["score", "guarantee", "extremes", *(f"win:{tile}" for tile in self.tiles)]

    def fewest_moves(self, tile):
        frontier = {state for _, state in self.rules.openings(*self.size)}
        for moves in range(MOVES + 1):
            if any(state.board.max_tile >= tile for state in frontier):
                return moves
            slid = [(state, after) for state in frontier for after in self.rules.slides(state.board).values()]
            frontier = {following for state, after in slid for _, following in self.rules.spawns(state, after)}
        return None


MOVES = 4
SWEEPS = ("states", "solve", "exact", "stores", "sat", "direct")
FAR_TILE_IS_FINAL = {"smooth": 9, "fibonacci": 6}


@cache
def matrix_game(tiles, slide, place, dealer, topology, ending):
    size, shaping = TOPOLOGIES[topology]
    options = {"final_rank": FAR_TILE_IS_FINAL.get(tiles), **ENDINGS[ending], **shaping}
    rules = Rules("changed", TILES[tiles], SLIDES[slide], DEALERS[dealer](TILES[tiles]), PLACES[place], **options)
    return Game(rules, size, SWEEPS if keeps_the_sum(tiles, slide, place, dealer, topology, ending) else ["direct"])


def changed(rules=None, size=(2, 2), honoured=SWEEPS, **changes):
    return Game(replace(rules or get_rules(), **changes), size, honoured)


NAMED = {
    "renamed": changed(name="copy", honoured=(*SWEEPS, "reach", "witness", "bounds")),
    "lanes": changed(spawns_in_lanes=True),
    "no-fours": changed(get_rules(p4=0)),
    "odds": changed(get_rules(odds={2: 0.8, 4: 0.15, 16: 0.05})),
    "one-opening-tile": changed(get_rules(opening=1)),
    "final-tile": changed(final_rank=4),
    "one-step": changed(slide_rule=games.slide_one_step),
    "walled": changed(get_rules(walls=[(0, 1), (1, 0)]), (2, 3)),
    "fives": changed(get_rules("fives"), honoured=(*SWEEPS, "reach")),
    "short-deck": changed(get_rules("threes", deck=(1, 1, 2), opening=2), (1, 4), (*SWEEPS, "reach")),
    "threes-anywhere": changed(get_rules("threes", deck=(1, 1, 1)), spawns_in_lanes=False),
    "any-lane": changed(get_rules("threes", deck=(1, 1, 1), bonus_odds=0, spawn_lanes="any"), honoured=["direct"]),
    "no-final-tile": changed(get_rules("threes", final_tile="ordinary"), (1, 3)),
    "halving": changed(size=(1, 3), slide_rule=variants.merge_three, honoured=["direct"]),
    "no-down": Game(variants.as_subclass(variants.NoDown, get_rules()), (2, 2), ["direct"]),
    "double-score": Game(variants.as_subclass(variants.DoubleScore, get_rules()), (2, 2), ["states", "sat", "direct"]),
    "described": Game(variants.as_subclass(variants.Described, get_rules()), (2, 2), SWEEPS),
}


def check_states(game, folder):
    counts = count_states(*game.size, game.rules, progress=False)
    classes = {state._replace(board=state.board.canonical()) for state in game.states}
    assert (counts.raw_states, counts.states) == (len(game.states), len(classes))
    assert counts.dead == sum(game.rules.is_over(state.board) for state in classes)
    slid = {after.board.canonical() for state in classes for after in game.rules.slides(state.board).values()}
    assert counts.afterstates == len(slid)
    listed = [state for layer in state_layers(*game.size, game.rules) for state in layer.states()]
    assert Counter(listed) == Counter(classes)
    for target in game.tiles[2:]:
        below = count_states(*game.size, game.rules, target=target, progress=False)
        assert below.states == sum(state.board.max_tile < target for state in classes)


def check_solve(game, folder):
    solution = solve(*game.size, game.rules, objective=game.objectives, progress=False)
    assert figures(solution) == pytest.approx(list(map(float, game.figures)), rel=1e-12)
    solution.verify()
    assert solution.distribution().expected_score == pytest.approx(float(game.figures[0]), rel=1e-12)
    for tile, chance in list(zip(game.tiles, game.figures[1:], strict=False))[-2:]:
        alone = solve(*game.size, game.rules, objective=f"win:{tile}", progress=False)
        assert [alone.win_probability[tile], alone.distribution().chance_of(tile)] == pytest.approx([chance] * 2)


def check_exact(game, folder):
    assert figures(solve(*game.size, game.rules, objective=game.objectives, exact=True, progress=False)) == game.figures


def check_stores(game, folder):
    rules = register_game("changed", game.rules)
    counts = count_states(*game.size, rules, store=folder / "states", progress=False)
    assert counts.raw_states == len(game.states)
    for _written_then_read in range(2):
        stored = solve(*game.size, rules, objective=game.objectives, store=folder / "values", progress=False)
        assert figures(stored) == pytest.approx(list(map(float, game.figures)), rel=1e-12)
    record = stored.play()
    assert parse_record(format_record(record)) == record


def check_search(game, solver):
    for tile in [*game.tiles[1:4], game.rules.tiles.value(len(game.tiles) + 2)]:
        question = sat.ask("new:{}x{}".format(*game.size), game=game.rules, tile=tile, moves=MOVES)
        answer = sat.decide(question, solver=solver, shortest=True, progress=False)
        assert (answer.moves, answer.answer != "unknown") == (game.fewest_moves(tile), True)


def check_reach(game, folder):
    reachable, rng, empty = {state.board for state in game.states}, Random(0), game.rules.empty_board(*game.size)
    some = [empty.with_ranks({cell: rng.randrange(5) for cell in empty.empty_cells()}) for _ in range(12)]
    for board in some + rng.sample(sorted(reachable, key=repr), min(6, len(reachable))):
        if board.top_rank:
            assert reach.decide(board, game.rules, progress=False).answer == ("yes" if board in reachable else "no")


def check_witness(game, folder):
    found = find_witness(*game.size, "max-score", game.rules, progress=False)
    verdict, highest = replay(replace(found.record, rules=game.rules), new_game=True), game.figures[-2]
    assert verdict.legal
    assert verdict.score == found.value <= highest
    assert found.status != "attained" or found.value == highest


def check_bounds(game, folder):
    truth = {
        "max_tile": max(state.board.max_tile for state in game.states),
        "max_sum": max(state.board.tile_sum for state in game.states),
        "max_score": game.figures[-2],
        "min_score": game.figures[-1],
    }
    checked = [bound for bound in bounds(*game.size, game.rules).bounds if bound.name in truth]
    assert checked
    for bound in checked:
        slack = bound.value - truth[bound.name]
        assert {"upper": slack >= 0, "lower": slack <= 0, "exact": slack == 0}[bound.kind], bound


def check_horizon(game, folder):
    state = min(game.states, key=lambda state: (state.board.tile_sum, repr(state)))
    for rank in None, state.board.top_rank + 1:
        found = Horizon(game.rules, game.size, rank, progress=False).within(given(game.rules, game.size, state), MOVES)
        chances = {direction: chance.low for direction, chance in found.slides.items()}
        assert chances == pytest.approx(naive_chances(game.rules, state, rank, MOVES), rel=1e-12)


def check_certify(game, folder):
    tile = game.tiles[-1]
    found = certify(*game.size, tile, game.rules, minutes=60, progress=False)
    exact = solve(*game.size, game.rules, tile=tile, exact=True).win_probability[tile]
    assert 0 <= exact - (1 - found.loss) < 1e-12


def check_review(game, folder):
    record = games.random_game(*game.size, game.rules, seed=1)
    for whole in review(record, progress=False).stretches:
        assert whole.start - whole.loss + whole.luck == pytest.approx(replay(record).score)


ENGINES = {
    "states": check_states,
    "solve": check_solve,
    "exact": check_exact,
    "stores": check_stores,
    "sat": lambda game, folder: check_search(game, None),
    "direct": lambda game, folder: check_search(game, "direct"),
    "reach": check_reach,
    "witness": check_witness,
    "bounds": check_bounds,
    "horizon": check_horizon,
    "review": check_review,
    "certify": check_certify,
}
QUICK = {
    *covering([case for case in MATRIX if keeps_the_sum(*case)]),
    ("2048", "three", "lanes", "deck", "walls", "merges"),
}
CASES = [
    *NAMED,
    *(pytest.param(case, id="-".join(case), marks=[pytest.mark.slow] * (case not in QUICK)) for case in MATRIX),
]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.sampled
def test_every_engine_agrees_with_the_naive_search_or_refuses(case, tmp_path, subtests):
    game = NAMED[case] if case in NAMED else matrix_game(*case)
    for engine, check in ENGINES.items():
        with subtests.test(engine):
            try:
                check(game, tmp_path)
            except InputError as refusal:
                assert engine not in game.honoured, refusal  # noqa: PT017


def test_lane_spawns_with_independent_odds():
    rules = replace(get_rules(), spawns_in_lanes=True)
    assert count_states(2, 2, rules).states == 108
    assert (
        round(solve(2, 2, rules).expected_score, 3)
        == round(float(solve(2, 2, rules, exact=True).expected_score), 3)
        == 67.514
    )


@pytest.mark.extended
def test_repeated_merges_on_a_line_too_long_for_the_usual_table():
    assert count_states(1, 7, replace(get_rules(), slide_rule=variants.merge_repeatedly), max_sum=24).states == 480


@pytest.mark.parametrize(("game", "size"), [(variants.SMOOTH_GAME, (2, 2)), (variants.THREE_WAY_GAME, (2, 3))], ids=str)
def test_scores_that_the_final_board_does_not_tell(game, size):
    rules = replace(game, dealer=odds_dealer(game.tiles, {game.tiles.value(1): 1}))
    naive = NaiveSearch(rules, [], float, symmetric=True).dealt(rules.openings(*size))
    assert figures(solve(*size, rules, objective="score,guarantee,extremes")) == pytest.approx(figures(naive))


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "size"), [(variants.HEXAGON_GAME, (3, 3)), (get_rules(depth=2), (2, 2))], ids=str)
def test_the_hexagon_and_the_cube_up_to_32(rules, size):
    game = Game(replace(rules, final_rank=5), size)
    naive = NaiveSearch(game.rules, [16, 32], float, symmetric=True).dealt(game.rules.openings(*size))
    found = solve(*size, game.rules, objective="score,guarantee,extremes,win:16,win:32")
    assert figures(found) == pytest.approx(figures(naive))


@pytest.mark.extended
def test_the_cube_scores_what_the_bound_for_eight_cells_allows():
    cube = get_rules(depth=2)
    solution = solve(2, 2, cube, objective="max-score")
    assert replay(solution.play(), new_game=True).score == solution.max_score == bounds(2, 4, "2048")["max_score"].value


def test_a_topology_without_down_gives_what_the_subclass_cannot():
    rules = replace(get_rules(), topology=variants.without_down)
    assert (count_states(2, 2, rules).raw_states, round(solve(2, 2, rules).expected_score, 3)) == (366, 48.877)


def test_a_store_notices_that_its_game_was_redefined(tmp_path):
    for name, run in (("values", solve), ("states", count_states)):
        run(2, 2, register_game("mine", get_rules()), store=tmp_path / name)
        with pytest.raises(InputError, match="not the game that now has this name"):
            run(2, 2, register_game("mine", replace(get_rules(), spawns_in_lanes=True)), store=tmp_path / name)
