"""Other tiles, slide rules, spawn places, dealers and topologies: the naive answer, or a refusal with its reason."""

from dataclasses import replace
from fractions import Fraction
from hashlib import sha256
from itertools import product
from random import Random

import pytest

from tests.sat.test_agreement import assert_right
from tests.support import variants
from tests.support.processes import answer, run
from tests.support.sat_questions import SPAWN_KINDS, naive_fewest_moves, seeded_cases
from tests.support.variants import HEXAGON_GAME, SMOOTH_GAME, THREE_WAY_GAME, as_subclass
from toolkit.errors import InputError, TooLarge, Unsupported
from toolkit.games import (
    DeckDealer,
    Draw,
    FibonacciTiles,
    FivesTiles,
    PowersOfTwo,
    Rules,
    Stock,
    Tiles,
    Topology,
    get_rules,
    odds_dealer,
    slide_one_step,
    slide_to_wall,
)
from toolkit.sat import AIDS, ask, check_strategy, decide, encode, write_strategy

ORIGINAL = get_rules("2048")


class Lopsided(Tiles):
    """2, 4, 5, 6, ...: the first two share a factor that others lack, and the order of a pair matters."""

    def value(self, rank):
        return 2 * rank if rank < 3 else rank + 2

    def merge(self, first, second):
        return self.rank(self.value(first) + self.value(second)) if first - second in (0, 1) else 0


def split_the_second(line, tiles):
    """A tile that rests against a larger one splits, so the tiles can grow in number."""
    if len(line) > 3 and line[0] > line[1] > 1 and not any(line[2:]):
        return (line[0], line[1] - 1, line[1] - 1, *line[3:]), ()
    return slide_to_wall(line, tiles)


class Contrary(variants.TakingTurns):
    """It deals most from a stock that is not fresh, and beside small tiles. Its hints are not in order."""

    def draws(self, stock, top):
        if stock == self.fresh(top):
            return super().draws(stock, top)
        hint = ((3 if top < 3 else 2, Fraction(1, 2)), (1, Fraction(1, 2)))
        return [Draw(Fraction(1), hint, self.fresh(top))]


def hook(rows, cols):
    """A lane that bends, directions without an opposite, and cells that some directions leave alone."""
    return Topology({"IN": [[(0, 0), (0, 1), (1, 1)]], "UP": [[(0, 0), (1, 0)]], "OUT": [[(1, 1), (0, 1)]]})


ANY_TILES = [PowersOfTwo(), FibonacciTiles(), FivesTiles(), variants.SmoothTiles(), Lopsided()]
SLIDES = {
    "to the wall": list(product(ANY_TILES, [slide_to_wall])),
    "one step": list(product(ANY_TILES, [slide_one_step])),
    "a table": [
        (variants.PowersOfThree(), variants.merge_three),
        (PowersOfTwo(), variants.merge_repeatedly),
        (FibonacciTiles(), variants.merge_repeatedly),
        (PowersOfTwo(), split_the_second),
    ],
}
BOARDS = [
    ({}, (1, 4)),
    ({}, (2, 3)),
    ({"walls": ((0, 1),)}, (2, 3)),
    ({"walls": ((0, 2),)}, (1, 6)),
    ({"walls": ((0, 1), (1, 0))}, (2, 3)),
    ({"depth": 2}, (1, 2)),
    ({"depth": 2, "walls": ((0, 0), (3, 1))}, (2, 2)),
    ({"topology": variants.hexagon}, (3, 3)),
    ({"topology": variants.without_down}, (2, 2)),
    ({"topology": hook}, (2, 2)),
]


def dealers(tiles):
    return [
        odds_dealer(tiles, {tiles.value(1): 0.9, tiles.value(2): 0.1}),
        odds_dealer(tiles, {tiles.value(1): 0.5, tiles.value(3): 0.5}, opening=1),
        DeckDealer((1, 1, 1), 2, Fraction(0), False, tiles=tiles),
        variants.TakingTurns(),
        Contrary(),
    ]


def drawing(slides):
    def draw(rng):
        (tiles, slide_rule), (layout, shape) = rng.choice(SLIDES[slides]), rng.choice(BOARDS)
        ending = {"spawns_in_lanes": rng.random() < 0.5, "final_rank": rng.choice([None, None, None, 5])}
        return Rules("drawn", tiles, slide_rule, rng.choice(dealers(tiles)), **ending, **layout), shape

    return draw


def assert_all_agree(draw, spawns, count, seed):
    rng = Random(seed)
    for question, fewest in seeded_cases(draw, spawns, count, seed):
        assert_right(question, fewest)
        assert_right(question, fewest, solver="direct", shortest=True)
        assert_right(question, fewest, aids=rng.choice([(), rng.sample(AIDS, 3)]), solver="minisat22", shortest=True)


@pytest.mark.parametrize("spawns", SPAWN_KINDS)
@pytest.mark.parametrize("slides", SLIDES)
@pytest.mark.sampled
def test_every_search_agrees_with_naive_recursion(slides, spawns):
    assert_all_agree(drawing(slides), spawns, 8, seed=0)


@pytest.mark.slow
@pytest.mark.parametrize("spawns", SPAWN_KINDS)
@pytest.mark.parametrize("slides", SLIDES)
def test_every_search_agrees_on_many_more(slides, spawns):
    assert_all_agree(drawing(slides), spawns, 200, seed=1)


LOPSIDED = Rules("lopsided", Lopsided(), slide_to_wall, odds_dealer(Lopsided(), {2: 0.5, 5: 0.5}))
# What holds in 2048, and a question on which an aid that assumed it would say no.
ASSUMPTIONS = {
    "spawns differ by whole units": (LOPSIDED, "6 . . . /", {"goal": "2 6 . 2 /"}),
    "large tiles keep the common factor": (LOPSIDED, "5 . . . /", {"goal": ". . . 5 /", "spawns": "none"}),
    "a dead board is full": (get_rules("2048", walls=[(0, 2)]), "2 4 X . . /", {"over": True}),
    "no tile splits": (
        replace(ORIGINAL, slide_rule=split_the_second),
        "8 4 . . /",
        {"goal": "8 2 2 . /", "spawns": "none"},
    ),
    "a fresh stock deals most": (replace(ORIGINAL, dealer=Contrary()), "2 . . . . /", {"goal": "? ? ? ? 8 /"}),
}


@pytest.mark.parametrize("assumption", ASSUMPTIONS)
def test_no_aid_assumes_what_holds_only_in_2048(assumption):
    rules, board, goal = ASSUMPTIONS[assumption]
    question = ask(board, game=rules, moves=2, **goal)
    fewest = naive_fewest_moves(question)
    assert fewest is not None
    assert_right(question, fewest)


@pytest.mark.parametrize(
    ("rules", "board", "tile", "spawns"),
    [
        (SMOOTH_GAME, "new:2x2", 9, "helpful"),
        (SMOOTH_GAME, "new:2x2", 4, "hostile"),
        (THREE_WAY_GAME, "new:2x3", 27, "helpful"),
        (THREE_WAY_GAME, [[3, 3, 3, 9, 9]], 27, "hostile"),
        (HEXAGON_GAME, [[0, 2, 0], [0, 0, 0], [0, 4, 0]], 16, "helpful"),
        (HEXAGON_GAME, [[0, 2, 0], [4, 0, 2], [0, 8, 0]], 16, "hostile"),
    ],
    ids=str,
)
@pytest.mark.sampled
def test_the_games_of_the_docs_are_solved_by_formulas(rules, board, tile, spawns, tmp_path):
    question = ask(board, game=rules, tile=tile, spawns=spawns, moves=6)
    fewest, found = naive_fewest_moves(question), decide(question, shortest=True)
    assert (found.moves, found.shortest, found.clauses > 0) == (fewest, True, True)
    assert fewest > 1
    if found.strategy:
        write_strategy(found.strategy, tmp_path / "tree.json")
        assert check_strategy(question, tmp_path / "tree.json").moves == fewest


@pytest.mark.parametrize(
    ("options", "moves"),
    [("new:2x2 --depth 2 --tile 16", 4), ("new:2x3 --wall 0,1 --tile 16", 4), ("new:3x3 --game fives --tile 20", 2)],
)
def test_the_command_writes_records_that_replay(options, moves, tmp_path):
    found = answer(f"toolkit.sat {options} --shortest -o", tmp_path / "game.txt")
    verdict = answer("toolkit.replay --new-game", tmp_path / "game.txt")
    assert (verdict["moves"], verdict["board"], verdict["parameters"]) == (moves, found["board"], found["parameters"])


def test_a_registered_game_needs_its_file_in_both_commands(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from tests.support.variants import HEXAGON_GAME\n"
        "from toolkit.games import register_game\n"
        "register_game('hexagon', HEXAGON_GAME)\n"
    )
    mine, record = ("--variant", tmp_path / "mine.py"), tmp_path / "game.txt"
    found = answer("toolkit.sat new:3x3 --game hexagon --tile 16 --shortest -o", record, *mine)
    assert answer("toolkit.replay", record, *mine)["board"] == found["board"]
    assert "--variant" in run("toolkit.replay", record).stderr


def test_a_wall_takes_no_tile_from_a_goal_or_a_script():
    walled = get_rules("2048", walls=[(0, 1)])
    for options in {"goal": "? 4/? ?"}, {"goal": [[0, 4], [0, 0]]}, {"tile": 4, "spawns": [(0, 1, 2)]}:
        with pytest.raises(InputError, match="wall"):
            ask("new:2x2", game=walled, moves=1, **options)


def test_a_goal_is_named_as_it_is_written():
    goal = "4 X/? ?//. ?/? ?"
    assert f'"{goal}"' in str(ask("new:2x2", game=get_rules("2048", depth=2, walls=[(0, 1)]), goal=goal))


class SpawnsOnTop(Rules):
    def spawn_cells(self, after):
        return super().spawn_cells(after)[:1]


class WithholdsUp(Rules):
    def slides(self, board):
        return {direction: after for direction, after in super().slides(board).items() if direction != "U"}


@pytest.mark.parametrize(
    ("subclass", "board", "goal", "spawns"),
    [
        (variants.NoDown, "8 ./. .", "? ?/8 ?", "helpful"),
        (variants.NoDown, "8 ./. .", "? ?/8 ?", "hostile"),
        (WithholdsUp, ". ./8 .", "8 ?/? ?", "hostile"),
        (SpawnsOnTop, ". 8/. .", "8 ?/? 2", "helpful"),
    ],
)
@pytest.mark.usefixtures("flags_in_messages")
def test_the_direct_search_honours_a_subclass_and_a_formula_refuses_it(subclass, board, goal, spawns):
    question = ask(board, game=as_subclass(subclass, ORIGINAL), goal=goal, moves=3, spawns=spawns)
    fewest = naive_fewest_moves(question)
    assert fewest != naive_fewest_moves(replace(question, rules=ORIGINAL))
    assert_right(question, fewest, solver="direct", shortest=True)
    for search in decide, encode:
        with pytest.raises(Unsupported, match=r"overrides .*--solver direct"):
            search(question)


@pytest.mark.parametrize("subclass", [variants.Described, variants.DoubleScore])
def test_a_subclass_that_plays_alike_has_a_formula(subclass):
    assert decide(ask("new:2x2", game=as_subclass(subclass, ORIGINAL), tile=16), shortest=True).moves == 4


class Counting(PowersOfTwo):
    """1, 2, 3, ...: two 2s make a 3, so the sum falls."""

    def value(self, rank):
        return rank

    def rank_at_most(self, value):
        return value


@pytest.mark.parametrize("slide_rule", [slide_to_wall, variants.merge_repeatedly])
@pytest.mark.usefixtures("flags_in_messages")
def test_only_the_direct_search_takes_slides_that_change_the_sum(slide_rule):
    rules = replace(ORIGINAL, tiles=Counting(), slide_rule=slide_rule)
    question = ask("new:2x2", game=rules, tile=4, moves=4)
    assert_right(question, naive_fewest_moves(question), solver="direct")
    with pytest.raises(Unsupported, match=r'"2 2" becomes "3 \.".*--solver direct'):
        decide(question)


class Secretive(variants.TakingTurns):
    def draws(self, stock, top):
        return [Draw(Fraction(1, 2), ((1, Fraction(1)),), Stock((left,))) for left in (1, 2)]


class Forgetful(variants.TakingTurns):
    def after_opening(self, ranks):
        return self.fresh(0)


class SpawnsTwice(Rules):
    def spawns(self, state, after):
        return super().spawns(state, after)


def reverse(line, tiles):
    return line[::-1], ()


@pytest.mark.parametrize("solver", ["cadical195", "direct"])
@pytest.mark.parametrize(
    ("rules", "board", "reason"),
    [
        (replace(ORIGINAL, dealer=Secretive()), "2 ./. .", "which stock is left"),
        (replace(ORIGINAL, dealer=Forgetful()), "new:2x2", "after_opening"),
        (as_subclass(SpawnsTwice, ORIGINAL), "new:2x2", "overrides spawns"),
        (replace(ORIGINAL, slide_rule=reverse), "2 4/4 2", "for the spawn"),
        (replace(ORIGINAL, slide_rule=reverse, spawns_in_lanes=True), "2 ./. .", "spawn"),
    ],
)
def test_rules_that_no_record_can_follow_are_refused(rules, board, reason, solver):
    with pytest.raises(Unsupported, match=reason):
        decide(ask(board, game=rules, tile=16, moves=3), solver=solver)


def test_a_table_that_outgrows_its_limit_is_refused_or_unknown(monkeypatch):
    monkeypatch.setattr("toolkit.sat.slides.MAX_LINES", 200)
    question = ask("new:1x5", game=replace(THREE_WAY_GAME, name="not cached"), tile=243, moves=30)
    with pytest.raises(TooLarge, match=r"200 lines.*at most \d moves fit.*direct"):
        decide(question)
    assert decide(question, shortest=True).answer == "unknown"


@pytest.mark.parametrize(
    ("board", "spawns", "fewest"), [("8 8 8 8 /", [(0, 3, 16)], 0), ("4 4 4 4/4 4 4 4/4 4 4 4", [None, (0, 3, 16)], 1)]
)
def test_a_large_spawn_after_the_goal_does_not_undo_it(board, spawns, fewest):
    assert_right(ask(board, tile=8, moves=len(spawns), spawns=spawns), fewest)


@pytest.mark.parametrize(
    ("board", "options", "digest"),
    [
        ("new:3x3", {"tile": 16}, "365b17cf4233"),
        ("new:1x4", {"over": True, "game": "fibonacci"}, "e4fc8c474df6"),
        ("new:2x3", {"goal": "3 ? 3/? 3 ?", "over": True, "game": "threes"}, "6fd76953e73e"),
        ("48 3 1 ./. 2 48 ./1 . . 2", {"tile": 192, "game": "threes-kylen314"}, "8e4b357ce6c0"),
        ("4 2 ./. 2 8", {"tile": 16, "spawns": "hostile"}, "739690e09c94"),
    ],
)
def test_formulas_stay_as_released_so_that_their_models_still_decode(board, options, digest):
    """The digests are of the clauses that release 0.1 builds."""
    clauses = [list(clause) for clause in encode(ask(board, moves=4, **options)).clauses]
    assert sha256(repr(clauses).encode()).hexdigest()[:12] == digest
