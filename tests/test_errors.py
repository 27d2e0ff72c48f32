"""An error carries its cause and its advice apart, so that no caller has to take its message apart."""

import pickle
from copy import copy

import pytest

from toolkit.endgame import endgame_table
from toolkit.errors import InputError, OutOfBudget, TooLarge
from toolkit.formats import parse_board
from toolkit.formats.text import place
from toolkit.papers.gallery import refusal_text
from toolkit.reach import decide
from toolkit.sat import ask, encode
from toolkit.solve import solve
from toolkit.states import count_states

CARRIERS = [copy, lambda error: pickle.loads(pickle.dumps(error))]  # as from a worker


@pytest.mark.parametrize("carried", CARRIERS)
@pytest.mark.parametrize("kind", [InputError, TooLarge, OutOfBudget])
def test_the_message_is_the_cause_and_the_advice(kind, carried):
    error = carried(kind("too big", advice="; give less"))
    assert (str(error), error.cause, error.advice) == ("too big; give less", "too big", "; give less")
    assert (kind("too big").cause, kind("too big").advice, kind().args, kind(1, 2).args) == ("too big", "", (), (1, 2))


@pytest.mark.parametrize("carried", CARRIERS)
def test_a_place_goes_before_the_cause_and_leaves_the_advice(carried):
    with pytest.raises(InputError) as caught, place("board.txt"):
        parse_board("89 2/2 .")
    error = carried(caught.value)
    assert error.cause.startswith("board.txt: line 1, cell (0, 0): 89")
    assert (error.advice, error.games) == ('; give game="fibonacci"', ["fibonacci"])
    assert str(error) == error.cause + error.advice


@pytest.mark.parametrize(
    ("board", "ending"),
    [
        ('{"game": "fibonacci", "board": [[3, 1]]}', "of fibonacci, and this covers only 2048, threes or fives"),
        ('{"game": "chess", "parameters": {}, "board": [[3, 1]]}', "'chess': choose 2048, threes or fives"),
        ('{"game": "2048", "parameters": {"walls": "0 1"}, "board": [[2, 0]]}', "get_rules(NAME, walls=[(0, 1)])"),
    ],
)
def test_the_backward_search_changes_only_the_advice_on_games(board, ending):
    with pytest.raises(InputError) as caught:
        decide(board)
    assert str(caught.value).endswith(ending)


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (lambda: count_states(3, 3, memory="10M"), "the budget is 10M"),
        (lambda: solve(3, 3, memory="10M"), "the budget is 10M"),
        (lambda: endgame_table("2 2 . ./. . . ./. . . ./. . . .", 64, memory="10M"), "the budget is 10M"),
        (lambda: encode(ask("4x4", tile=32, moves=9000)), "20,000,000 clauses"),
    ],
)
def test_a_report_gives_the_cause_without_the_options_of_another_command(job, cause):
    with pytest.raises(TooLarge, match="=") as caught:
        job()
    assert refusal_text(caught.value).endswith(cause)
    assert not {"=", "\n"} & set(refusal_text(caught.value))


def test_a_cause_may_look_like_an_option():
    assert refusal_text(OutOfBudget("p4=0.5 ran out of memory", advice="; try less")) == "p4=0.5 ran out of memory"
