"""Shapes and goal tiles are written alike everywhere, and a message names an argument as its user wrote it."""

import inspect

import pytest

from toolkit._arguments import arg, goal_tile
from toolkit._cli import Command
from toolkit.errors import InputError, TooLarge
from toolkit.formats import parse_board
from toolkit.games import random_game
from toolkit.games.shapes import as_shape, takes_shape
from toolkit.plots import plot_decision_process
from toolkit.review import review
from toolkit.widgets import Playground


@pytest.mark.parametrize("shape", ["3x4", " 3 X 4 ", "3\u00d74", "3,4", "3 4", "new:3x4", (3, 4), [3, 4]])
def test_the_ways_to_write_a_shape(shape):
    assert as_shape(shape) == parse_board("2 " * 12, shape=shape).shape == (3, 4)


@pytest.mark.parametrize("shape", ["", "4", "4x", "4x4x4", "four", "0x4", "-4x4", "1x1", "2.5x4", 4, (4,), (4.0, 4)])
def test_what_is_no_shape(shape):
    with pytest.raises(InputError):
        as_shape(shape)


def test_a_huge_shape_is_refused_in_few_words():
    with pytest.raises(TooLarge):
        as_shape("99999x99999")
    with pytest.raises(InputError, match=r"^.{0,100}$"):
        as_shape("9" * 100_000 + "x4")


def test_a_function_keeps_its_signature_and_its_old_calls():
    @takes_shape
    def given(rows, cols, game="2048"):
        return rows, cols, game

    assert str(inspect.signature(given)) == "(rows, cols, game='2048')"
    calls = given(2, 3, "threes"), given(cols=3, rows=2, game="threes"), given("2x3", "threes")
    assert set(calls) == {given(shape=(2, 3), game="threes")} == {(2, 3, "threes")}


def parsed(words, optional=False):
    command = Command("toolkit.test", "", "")
    command.add_shape(optional)
    if not optional:
        command.add_argument("aim")
    command.add_argument("--store")
    return command._parsed(words.split())


@pytest.mark.parametrize(
    "words",
    ["2x3 go --store 4x4", "--store 4x4 2x3 go", "2 3 --store 4x4 go", "2 --store 4x4 3 go"],
)
def test_a_command_takes_a_shape_in_one_word_or_two(words):
    args = parsed(words)
    assert (args.rows, args.cols, args.aim, args.store) == (2, 3, "go", "4x4")


def test_an_optional_shape():
    assert [(args.rows, args.cols) for args in (parsed("", True), parsed("2x3", True))] == [(None, None), (2, 3)]
    with pytest.raises(InputError, match="an argument is missing"):
        parsed("2", True)


def test_a_command_names_flags_only_while_it_runs(capsys):
    def answer(_):
        raise InputError(f"give {arg('deck', [1, 2])}")

    assert Command("toolkit.test", "", "").run(answer, []) == 2
    assert (capsys.readouterr().err, arg("deck", [1, 2])) == ("error: give --deck 1 2\n", "deck=[1, 2]")


def test_two_spellings_must_agree():
    assert goal_tile(8, target=8) == 8
    with pytest.raises(InputError, match="target= is another name for tile="):
        goal_tile(8, target=16)


@pytest.mark.parametrize(
    "aim",
    [
        lambda **goal: plot_decision_process("2x2", **goal).get_title("left"),
        lambda **goal: Playground("2x2", **goal)._aim.name,
        lambda **goal: review(random_game("2x2", seed=1), progress=False, **goal).objective,
    ],
    ids=["plot", "playground", "review"],
)
def test_a_tile_and_an_objective_must_agree(aim):
    assert "8" in aim(tile=8) == aim(objective="win:8") == aim(tile=8, objective="win:8")
    with pytest.raises(InputError, match="tile=8 stands for the objective win:8, so it does not go with score"):
        aim(tile=8, objective="score")
