"""The widgets, worked by the requests that their controls send, without a browser."""

import sys
from dataclasses import replace
from random import Random

import pytest

from tests.support.variants import HEXAGON_GAME, SMOOTH_GAME, NoDown, as_subclass, without_down
from toolkit.errors import IllegalStep, InputError
from toolkit.games import GAMES, get_rules, random_game
from toolkit.replay import replay
from toolkit.solve import solve
from toolkit.widgets import Player, Playground


def ask(widget, action, *arguments):
    """Returns what the widget has to say."""
    widget._answer({"id": "1", "action": action, "arguments": arguments})
    return widget._model.note


def shown(widget):
    return widget._model.shown


def text(widget):
    return "".join(shown(widget).get(part, "") for part in ("status", "advice", "html", "panel"))


@pytest.fixture(scope="module")
def solution():
    return solve(2, 2, objective=["score", "win:8"], exact=True, progress=False)


def test_the_player_steps_and_stops_at_its_ends():
    record = random_game(3, 3, seed=1)
    player, end = Player(record), len(record.moves)
    for steps, move in (-1, 0), (1, 1), (end, end), (1, end), (-1, end - 1), (-end, 0):
        ask(player, "step", steps)
        assert player.move == move
        assert player.timeline[move].caption in text(player)
        assert shown(player)["board"]["text"] == player.timeline[move].board.inline()
        assert bool(shown(player)["board"]["paths"]) == (move == 1)
    for typed, message in ("x", "not a whole number"), ("1,000", "no move 1,000"), ("9" * 5000, "whole number"):
        assert message in ask(player, "seek_typed", typed)["text"]
    assert (ask(player, "seek_typed", " 7 "), player.move) == ({}, 7)
    player.move = -1
    assert replay(record).board.inline() in player._repr_mimebundle_()["text/html"]


@pytest.mark.parametrize("game", GAMES)
def test_a_game_with_undos_is_saved_as_a_legal_record(game, tmp_path):
    playground, rng = Playground(3, 4, game, seed=4), Random(0)
    while slides := list(playground.rules.slides(playground.state.board)):
        before, way = playground.state, rng.choice(slides)
        playground.slide(way)
        reached = playground.state
        assert playground.rules.tiles.rank(playground.record.moves[-1].spawns[0].value) in dict(before.hint)
        if rng.random() < 0.2:
            ask(playground, "undo")
            assert playground.state == before
            playground.slide(way)
            assert playground.state == reached
    assert "game over" in text(playground)
    with pytest.raises(IllegalStep, match="over"):
        playground.slide("L")
    playground.save(tmp_path / "game.txt")
    verdict = replay(tmp_path / "game.txt", new_game=True)
    assert (verdict.legal, verdict.board, verdict.score) == (True, playground.state.board, playground.score)


def test_only_games_with_cards_show_a_hint():
    assert ["next <img" in text(Playground(game=game)) for game in GAMES] == [False, True, True, False, True]


def test_a_large_board_keeps_its_numbers_but_is_saved_small():
    playground = Playground(30, 50, "threes")
    assert len(shown(playground)["board"]["tiles"]) == 29 * 49
    assert len(playground._repr_mimebundle_()["text/html"]) < 20_000


def test_new_can_be_undone_with_the_same_spawns_to_come():
    playground, unbroken = Playground(seed=1), Playground(seed=1)
    playground.slide("L")
    for action in "new_game", "new_game", "undo":
        ask(playground, action)
        assert (playground.record.moves, shown(playground)["can_undo"]) == ((), True)
    ask(playground, "undo")
    playground.slide("D")
    for way in "LD":
        unbroken.slide(way)
    assert playground.record == unbroken.record


def test_save_replaces_only_its_own_copy_of_the_same_game(tmp_path):
    playground, path = Playground(seed=1), tmp_path / "game.txt"
    for moves, way in enumerate("LD", 1):
        playground.slide(way)
        assert f"saved {moves} move" in ask(playground, "save", str(path), False)["text"]
    ask(playground, "new_game")
    assert ask(playground, "save", str(path), False)["taken"] == str(path)
    assert replay(path).moves == 2
    ask(playground, "undo")
    path.write_text("mine")
    assert "exists" in ask(playground, "save", str(path), False)["text"]
    assert path.read_text() == "mine"
    ask(playground, "save", str(path), True)
    assert replay(path).moves == 2
    with pytest.raises(InputError, match="exists"):
        playground.save(path)
    playground.save(path, overwrite=True)
    for name in "", str(tmp_path), str(tmp_path / "no" / "game.txt"):
        assert ask(playground, "save", name, False).keys() == {"text", "error"}


def test_the_best_button_plays_optimal_slides_to_the_end(solution):
    playground = Playground(2, 2, seed=2, solution=solution)
    while best := solution.best_slides(playground.state):
        assert text(playground).count(">optimal<") == len(best)
        ask(playground, "slide_best")
        assert playground.record.moves[-1].direction in best
    assert replay(playground.record).over


def test_advice_for_a_tile_gives_chances_and_ends_with_that_tile():
    playground = Playground("2x2", seed=2, tile=32)
    assert "chance of 32" in text(playground)
    assert f"{playground.solution.value(playground.state):.2%}" in text(playground)
    ask(playground, "advise", False)
    assert "%" not in text(playground)
    playground = Playground(2, 2, seed=2, objective="win:8")
    while shown(playground)["best"]:
        ask(playground, "slide_best")
    assert (playground.state.board.max_tile, "the 8 is made" in text(playground)) == (8, True)


def test_a_shape_is_given_in_any_way_or_comes_with_the_board():
    threes = [Playground("3x4", "threes"), Playground((3, 4), game="threes"), Playground(shape="3x4", game="threes")]
    threes += [Playground(rows=3, game="threes"), Playground(board="1 2 . ./. . . ./. . . .", game="threes")]
    assert {(each.shape, each.rules.name) for each in threes} == {((3, 4), "threes")}
    for options, message in [
        ({"rows": 3, "shape": "3x3"}, "once"),
        ({"shape": "200x200"}, "10,000"),
        ({"tile": 8, "objective": "score"}, "does not go with score"),
    ]:
        with pytest.raises(InputError, match=message):
            Playground(**options)


def test_a_solution_of_another_game_is_refused(solution):
    with pytest.raises(InputError, match="of 2048 on 2x2, but the game is threes on 2x2"):
        Playground(2, 2, "threes", solution=solution)


@pytest.mark.parametrize("missing", ["ipywidgets", "anywidget"])
def test_a_missing_extra_is_named(monkeypatch, missing):
    monkeypatch.setitem(sys.modules, missing, None)
    monkeypatch.delitem(sys.modules, "toolkit.widgets.models", raising=False)
    with pytest.raises(ImportError, match=rf"needs {missing}.*\[jupyter\].*pip install ipywidgets anywidget.*again"):
        Playground()


@pytest.mark.parametrize(
    ("rules", "size", "buttons"),
    [
        (get_rules("fives", depth=2, walls=[(0, 0)]), (2, 2), "left up down right front back"),
        (HEXAGON_GAME, (3, 3), "left right UL DR UR DL"),
        (replace(SMOOTH_GAME, topology=without_down), (2, 2), "left up right"),
        (as_subclass(NoDown, get_rules()), (2, 2), "left up down right"),
    ],
    ids=["box", "hexagon", "smooth", "subclass"],
)
def test_a_variant_has_a_button_for_each_direction(rules, size, buttons):
    playground, rng = Playground(*size, rules, seed=2), Random(0)
    slides = playground._model.setup["slides"]
    assert [slide["name"] for slide in slides] == buttons.split()
    assert len({slide["keys"][0] for slide in slides}) == len(slides)
    while legal := shown(playground)["legal"]:
        assert legal == list(rules.slides(playground.state.board))
        ask(playground, "slide", rng.choice(legal))
    verdict = replay(playground.record, new_game=True)
    assert (verdict.legal, verdict.over, verdict.board) == (True, True, playground.state.board)
    assert verdict.board.inline() == shown(playground)["board"]["text"]
    player = Player(playground.record, move=-1)
    assert player.frame.board == verdict.board
