"""The backward search goes by what the rules do, whatever they are called."""

import json
import os
from dataclasses import replace

import pytest

from tests.support.processes import run
from tests.support.variants import (
    HEXAGON_GAME,
    SMOOTH_GAME,
    Described,
    NoDown,
    TakingTurns,
    as_subclass,
    merge_repeatedly,
)
from toolkit.errors import InputError, Unsupported
from toolkit.games import get_rules
from toolkit.reach import Superset, decide, estimate_states, ruled_out
from toolkit.reach.__main__ import main

STANDARD = get_rules("2048")
BOARD = "16 8/4 2"


@pytest.mark.parametrize(
    ("rules", "part"),
    [
        (replace(SMOOTH_GAME, name="2048"), "tiles"),
        (replace(STANDARD, slide_rule=merge_repeatedly), "slide rule"),
        (replace(STANDARD, spawns_in_lanes=True), "spawn place"),
        (replace(STANDARD, dealer=TakingTurns()), "dealer"),
        (replace(STANDARD, scores_board=True), "scoring"),
        (replace(STANDARD, final_rank=3), "final tile"),
        (HEXAGON_GAME, "topology"),
        (get_rules(walls=[(0, 0)]), "walls"),
        (get_rules(depth=2), "depth"),
        (as_subclass(NoDown, STANDARD), "method slide"),
    ],
)
def test_other_rules_are_refused_with_the_part_that_differs(rules, part):
    for ask in (
        lambda: decide(BOARD, rules),
        lambda: Superset(2, 2, rules),
        lambda: estimate_states(2, 2, rules, samples=1),
    ):
        with pytest.raises(Unsupported, match=f"differs in its {part}\\."):
            ask()


@pytest.mark.parametrize("rules", [replace(STANDARD, name="mine"), as_subclass(Described, STANDARD)])
def test_the_same_rules_under_another_name_get_the_same_game(rules):
    assert decide(BOARD, rules).record.moves == decide(BOARD).record.moves


def test_the_walls_of_a_board_are_not_dropped():
    board = get_rules(walls=[(0, 0)]).board([[0, 2], [2, 0]])
    assert board not in Superset(2, 2)
    with pytest.raises(InputError, match="walls"):
        decide(board)


def test_a_checkpoint_tells_rules_of_one_name_apart(tmp_path):
    options = {"samples": 5, "threads": 1, "progress": False}
    games = STANDARD, replace(STANDARD, dealer=get_rules(p4=0).dealer)
    for first, second in games, games[::-1]:
        path = tmp_path / f"{first is STANDARD}.json"
        assert estimate_states(2, 2, first, checkpoint=path, **options) == estimate_states(
            2, 2, first, checkpoint=path, **options
        )
        with pytest.raises(InputError, match="spawns"):
            estimate_states(2, 2, second, checkpoint=path, **options)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([BOARD, "--wall", "0,0"], "no walls"),
        (["--estimate", "2", "2", "--samples", "9", "--depth", "2"], "no boxes"),
        ([BOARD, "--odds", "2:0.5,8:0.5"], "its dealer"),
        ([BOARD, "--game", "chess"], "unknown game 'chess': choose 2048, threes or fives"),
        (["3 1/2 ."], "give --game threes, --game fives or --notation ranks"),
        (["89 2/2 ."], "covers only 2048, threes or fives"),
        (["3 1/2 .", "--game", "threes-kylen314"], "differs in its final tile, dealer"),
        (['{"game": "threes", "board": [[3, 1]]}'], "give --game threes"),
    ],
)
def test_the_command_refuses_and_suggests_only_games_that_it_takes(capsys, arguments, message):
    assert main([*arguments, "--json"]) == 2
    error = json.loads(capsys.readouterr().out)["error"]
    assert message in error
    assert "fibonacci" not in error


def test_the_help_lists_no_flag_that_is_always_refused(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    assert not {"--wall", "--depth"} & set(capsys.readouterr().out.replace("[", " ").split())


@pytest.mark.parametrize(
    ("rules", "part"),
    [
        (get_rules("threes", deck=(4, 3, 4)), "deck"),
        (get_rules("threes", deck=(4, 4, 0)), "deck"),
        (get_rules("threes", deck=(13, 13, 13)), "deck"),
        (get_rules("threes", bonus_odds=1), "bonus odds"),
        (get_rules("threes", walls=[(0, 0)]), "walls"),
        (replace(get_rules("threes-kylen314"), final_rank=15), "dealer"),
        (replace(get_rules("threes"), spawns_in_lanes=False), "spawn place"),
        (replace(get_rules("fives"), final_rank=None), "final tile"),
    ],
)
def test_other_rules_of_threes_are_refused_and_rule_nothing_out(rules, part):
    with pytest.raises(Unsupported, match=f"differs in its {part}\\."):
        decide(". 2 2/2 2 2", rules)
    assert ruled_out(". 2 2/2 2 2", rules) is None


def test_without_numbas_compiler_there_is_no_traceback():
    done = run("toolkit.reach", BOARD, env={**os.environ, "NUMBA_DISABLE_JIT": "1"})
    assert (done.returncode, done.stderr[:7]) == (2, "error: ")
    assert "NUMBA_DISABLE_JIT" in done.stderr
