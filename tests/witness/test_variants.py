"""Changed rules: a witness follows them and is judged by a bound that holds for them, or the request is refused."""

import json
import shlex
from dataclasses import replace

import pytest

from tests.support import variants
from toolkit.errors import TooLarge, Unsupported
from toolkit.formats import read_record
from toolkit.games import get_rules, slide_one_step
from toolkit.replay import replay
from toolkit.theory.exhaustive import search_extremes
from toolkit.witness import find_witness, load_witness
from toolkit.witness.__main__ import main

ORIGINAL, THREES = get_rules("2048"), get_rules("threes")
ALL_AIMS, SCORES = ("max-score", "min-score", "fewest-moves"), ("max-score", "min-score")
HONOURED = {
    "only 2s": (get_rules(p4=0), (2, 2), ALL_AIMS),
    "only 8s": (get_rules(odds={8: 1}), (2, 2), ALL_AIMS),
    "2s, 4s and 8s": (get_rules(odds={2: 0.8, 4: 0.15, 8: 0.05}), (2, 2), ("min-score", "fewest-moves")),
    "three opening tiles": (get_rules(opening=3), (2, 2), ["min-score"]),
    "lane spawns": (replace(ORIGINAL, spawns_in_lanes=True), (2, 2), ALL_AIMS),
    "wall": (get_rules(walls=[(1, 1)]), (2, 2), ALL_AIMS),
    "wall on a tall board": (get_rules(walls=[(0, 1), (2, 0)]), (3, 2), ALL_AIMS),
    "split row": (get_rules(walls=[(0, 2)]), (1, 5), ["min-score"]),
    "box": (get_rules(depth=2), (1, 2), ALL_AIMS),
    "box of single cells": (get_rules(depth=3), (1, 1), ALL_AIMS),
    "no Down": (replace(ORIGINAL, topology=variants.without_down), (2, 2), ["min-score"]),
    "fibonacci with a wall": (get_rules("fibonacci", walls=[(0, 0)]), (2, 2), ["min-score"]),
    "fives": (get_rules("fives"), (1, 3), SCORES),
    "threes with a wall": (get_rules("threes", walls=[(0, 0)]), (2, 2), SCORES),
    "threes in a box": (get_rules("threes", depth=3), (1, 1), SCORES),
    "threes with free spawns": (replace(THREES, spawns_in_lanes=False), (1, 3), SCORES),
}
REFUSED = {
    "other tiles": (variants.SMOOTH_GAME, "tiles"),
    "three-way merge": (variants.THREE_WAY_GAME, "slide rules"),
    "repeated merges": (replace(ORIGINAL, slide_rule=variants.merge_repeatedly), "slide rules"),
    "one step": (replace(ORIGINAL, slide_rule=slide_one_step), "slide rule"),
    "dealer with memory": (replace(ORIGINAL, dealer=variants.TakingTurns()), "dealer|fixed odds"),
    "scoring": (replace(ORIGINAL, scores_board=True), "scoring|fewest moves"),
    "final tile": (replace(ORIGINAL, final_rank=4), "final tile|fewest moves"),
    "no Down": (variants.as_subclass(variants.NoDown, ORIGINAL), "overrides slide"),
    "double score": (variants.as_subclass(variants.DoubleScore, ORIGINAL), "overrides score"),
}


@pytest.mark.parametrize(("name", "aim"), [(name, aim) for name in HONOURED for aim in HONOURED[name][2]])
@pytest.mark.sampled
def test_a_witness_follows_the_rules_and_is_as_good_as_a_complete_search(name, aim):
    rules, shape, _ = HONOURED[name]
    witness = find_witness(*shape, aim, rules, progress=False)
    verdict = replay(witness.record, new_game=True)
    assert (witness.record.rules, witness.record.shape, verdict.legal, witness.shipped) == (rules, shape, True, False)
    assert witness.value == search_extremes(*shape, rules)[witness.task.figure]
    assert witness.status == ("attained" if witness.value == witness.bound else "exhaustive")


@pytest.mark.parametrize("aim", ALL_AIMS)
@pytest.mark.parametrize(("rules", "reason"), REFUSED.values(), ids=REFUSED)
def test_other_rules_are_refused_even_where_a_game_of_that_name_is_shipped(rules, reason, aim):
    with pytest.raises(Unsupported, match=reason):
        find_witness(2, 2, aim, rules)


def test_aims_that_no_search_serves_are_refused():
    with pytest.raises(Unsupported, match="spawns of 2 and 4"):
        find_witness(2, 2, "max-score", get_rules(odds={2: 0.5, 8: 0.5}))
    with pytest.raises(Unsupported, match="a larger tile than 4 can spawn"):
        find_witness(2, 2, "fewest-moves", get_rules(odds={2: 0.5, 8: 0.5}), tile=4)
    with pytest.raises(Unsupported, match="no proved lowest score"):
        find_witness(2, 2, "min-score", get_rules("threes", deck=(1, 1, 1)))
    with pytest.raises(TooLarge, match="has 80"):
        find_witness(4, 4, "min-score", get_rules(depth=5))


@pytest.mark.parametrize("rules", [replace(ORIGINAL, name="mine"), variants.as_subclass(variants.Described, ORIGINAL)])
def test_a_copy_of_2048_gets_its_shipped_games(rules):
    witness = find_witness(3, 2, "max-score", rules)
    assert (witness.shipped, witness.value, witness.record.rules, witness.command) == (True, 1260, rules, None)


def test_the_default_tile_is_no_smaller_than_a_spawn():
    witness = find_witness(2, 2, "fewest-moves", get_rules(odds={2: 0.5, 4096: 0.5}))
    assert (witness.verdict.max_tile, witness.value, witness.status) == (4096, 0, "attained")


def test_a_name_does_not_choose_the_shipped_game():
    witness = find_witness(2, 2, "max-score", replace(THREES, name="2048"))
    assert witness.record.moves == load_witness("threes-2x2-max-score").record.moves


def test_the_cube_has_a_perfect_game():
    witness = find_witness(2, 2, "max-score", get_rules(depth=2), progress=False)
    assert (witness.value, witness.status) == (7140, "attained")
    assert {move.direction for move in witness.record.moves} == set("LRUDFB")


def test_a_hexagon_has_a_perfect_game():
    witness = find_witness(3, 3, "max-score", variants.HEXAGON_GAME, progress=False)
    assert (witness.value, witness.status, witness.command) == (3048, "attained", None)


def test_walls_void_the_domino_bound_of_a_checkerboard():
    """One white in the middle of a cross parts the four other cells."""
    cross = get_rules("threes", walls=[(0, 0), (0, 2), (2, 0), (2, 2)], opening=1)
    assert find_witness(3, 3, "min-score", cross, checkerboard=True, progress=False).value == 3


@pytest.mark.parametrize(
    "flags", ["--wall 0,0 --wall 1,2 --odds 2:1/2,8:1/2", "--depth 2 --p4 1/3", "--game fives --checkerboard"]
)
def test_the_command_in_a_record_makes_it_again(flags, tmp_path, capsys):
    assert main(["2", "3", "min-score", *flags.split(), "--json", "-o", str(tmp_path / "first")]) == 0
    command = json.loads(capsys.readouterr().out)["command"]
    assert set(flags.split()) <= set(command.split())
    assert main([*shlex.split(command)[3:], "-o", str(tmp_path / "second")]) == 0
    assert (tmp_path / "first").read_text() == (tmp_path / "second").read_text()
    assert replay(read_record(tmp_path / "first"), new_game=True).over
