"""Deciding a board of Threes! as a player does: the reasons, the hint, and the warning of `ruled_out`."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from toolkit.errors import CheckFailed, InputError
from toolkit.games import get_rules
from toolkit.reach import decide, ruled_out
from toolkit.reach.__main__ import main
from toolkit.reach.threes import search
from toolkit.replay import replay

PASTED = Path(__file__).parent / "hintline.txt"
EARLY = "3 . 2 1/6 1 . ./. 24 . 3/2 . . ."
LATER = "384 96 48 12/24 12 6 3/3 1 . 2/. . 2 ."
FOUR_ONES = "1 1 1 1/96 3 6 12/3 . . ./. . . ."


@pytest.mark.parametrize(
    ("board", "hint", "invariant", "words"),
    [
        ("24576 3/. .", None, "envelope", "ends when a 12288"),
        ("48 3/1 .", None, "envelope", "room to build no 48"),
        ("96 96 96/96 3 .", None, "envelope", "above 12 .* only 3 tiles of 96 or more, and this board has 4"),
        ("2 2 2 2/2 2 1 ./3 . . ./. . . .", None, "balance", "5 more 2s than 1s.* more than 4"),
        ("1 1 1 1/12 6 . ./. . . ./. . . .", None, "deck", "adds up to 22 while the 1s outnumber the 2s by 4"),
        (". ./. .", None, "deck", "adds up to 0"),
        (FOUR_ONES, 1, "hint", "all the 1s of the deck in play have been dealt"),
        (EARLY, "bonus", "hint", "reached 48"),
        (LATER, [24, 48, 96], "hint", "cannot be 96"),
        ("48 24 12/24 3 48/12 48 24", None, "spawn", "at most 6"),
        ("3 . . 3/. 48 . ./. . 6 ./3 . . 3", None, "last_move", "no move leads to it"),
    ],
)
def test_each_invariant_gives_its_reason(board, hint, invariant, words):
    decision = decide(board, "threes", next=hint, score=3)
    assert (decision.answer, decision.invariant, decision.claim.answer) == ("no", invariant, "no")
    assert re.search(words, decision.reason)
    assert ruled_out(board, "threes", next=hint) == decision.reason


def test_the_later_app_lists_three_values_at_most():
    rules = get_rules("threes", bonus_hint="later")
    assert decide(LATER, rules, next=[12, 24, 48]).answer == "yes"
    assert "at once" in decide(LATER, rules, next=[6, 48]).reason


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        (f"{LATER}\nnext tile: [2]", (2,)),
        (f"Next: 3\r\n{LATER}\r\n", (3,)),
        (f"{LATER}\nNEXT CARD = 2", (2,)),
        (f"{LATER}\nhint: 6, 12 or 24", (6, 12, 24)),
        (f"{LATER}\nnext: 6/12/24", (6, 12, 24)),
        (f"{LATER}\nnext: +", ()),
        (LATER, None),
        ('{"board": [[384, 96, 48, 12], [24, 12, 6, 3], [3, 1, 0, 2], [0, 0, 2, 0]], "next": 1}', (1,)),
    ],
)
def test_a_hint_may_be_pasted_with_the_board(text, hint):
    decision = decide(text, "threes")
    assert (decision.answer, decision.next, decision.board.inline()) == ("yes", hint, LATER)
    assert decide(str(decision).partition("\n\n")[2], "threes") == decision


def test_with_ranks_the_hint_is_a_rank_too():
    assert decide("10 8 7 5/6 5 4 3/3 1 . 2/. . 2 .\nnext: 4 5", "threes", notation="ranks").next == (6, 12)


@pytest.mark.parametrize(
    ("text", "hint", "message"),
    [
        (EARLY, 5, "--next: 5 is not a Threes! tile"),
        (EARLY, "1 2", "one card"),
        (f"{EARLY}\nnext: 1 2", None, "one card"),
        (f"{EARLY}\nnext: 1", 2, "gives another"),
        (EARLY, "soon", "--next: 'soon' is not"),
        (EARLY, 1.5, "whole number"),
    ],
)
@pytest.mark.usefixtures("flags_in_messages")
def test_a_bad_hint_is_refused(text, hint, message):
    with pytest.raises(InputError, match=message):
        decide(text, "threes", next=hint)


def test_a_game_that_cannot_go_on_with_the_hint_is_never_returned(monkeypatch):
    roots, errors = search.roots, 0
    monkeypatch.setattr(search, "roots", lambda board, game, hint: roots(board, game, ()))
    for card in 1, 2, 3:
        try:
            decide("6 3 1/2 . 3", "threes", next=card)
        except CheckFailed:
            errors += 1
    assert errors


def test_the_command_writes_a_game_that_ends_on_the_pasted_board(capsys, tmp_path):
    assert main([str(PASTED), "--game", "threes", "--score", "96", "-o", str(tmp_path / "game.txt"), "--json"]) == 0
    printed, verdict = json.loads(capsys.readouterr().out), replay(tmp_path / "game.txt", new_game=True)
    assert (printed["answer"], printed["next"], printed["score_answer"]) == ("yes", [2], "yes")
    assert (verdict.legal, verdict.board.inline()) == (True, EARLY)
    assert decide(EARLY, "threes", score=99).claim.answer == "no"


def test_the_game_that_a_2048_question_suggests_works(capsys):
    assert main([EARLY]) == 2
    assert main([EARLY, *re.search(r"--game \w+", capsys.readouterr().err)[0].split()]) == 0
    assert capsys.readouterr().out.startswith("yes: a game of")


def test_out_of_time_is_unknown():
    assert decide(LATER, "threes", seconds=1e-6).answer == "unknown"


def test_ruled_out_takes_any_size_and_loads_no_numba():
    code = """
import sys
from toolkit.reach import ruled_out
assert "not packed" in ruled_out([[2, 0, 0, 0, 8], [0] * 5] * 20)
assert ruled_out([[2, 8, 0, 0, 0]] * 40) is None
assert "more 1s" in ruled_out([[1, 3, 3, 3, 3]] * 5, "threes")
assert ruled_out("1 1/1 1", "threes") is None
assert ruled_out("89 89/89 89", "fibonacci") is None
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
