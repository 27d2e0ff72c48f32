"""The widgets, worked through their controls, without a browser."""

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


def parts(box):
    return [box, *(part for child in getattr(box, "children", ()) for part in parts(child))]


def control(widget, name):
    return next(part for part in parts(widget.widget) if name in (part.tooltip, getattr(part, "placeholder", None)))


def text(widget):
    return "".join(part.value for part in parts(widget.widget) if type(part).__name__ == "HTML")


@pytest.fixture(scope="module")
def solution():
    return solve(2, 2, objective=["score", "win:8"], exact=True, progress=False)


def test_the_player_steps_and_stops_at_its_ends():
    record = random_game(3, 3, seed=1)
    player, end = Player(record), len(record.moves)
    clicks = "one move back", "one move on", "last move", "one move on", "one move back", "first move"
    for name, move in zip(clicks, (0, 1, end, end, end - 1, 0), strict=True):
        control(player, name).click()
        assert player.move == move
        assert player.timeline[move]._repr_html_() in text(player)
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
            control(playground, "take back the last move").click()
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
    assert text(playground).count("</text>") == 29 * 49 + 1  # the opening and the hint
    assert len(playground._repr_mimebundle_()["text/html"]) < 20_000


def test_typed_keys_slide_once_each():
    typed, called = Playground(seed=1), Playground(seed=1)
    for value in "s", "sAx", "sA", "sAw":
        control(typed, "or type w a s d here").value = value
    for way in "DLU":
        called.slide(way)
    assert typed.record == called.record


def test_saving_leaves_a_file_alone(tmp_path):
    playground, path = Playground(), tmp_path / "<b>.txt"
    path.write_text("mine")
    control(playground, "a file's name").value = str(path)
    control(playground, "save the record").click()
    assert path.read_text() == "mine"
    assert "&lt;b&gt;.txt exists" in text(playground)
    playground.save(path, overwrite=True)
    assert replay(path).legal


def test_the_best_button_plays_optimal_slides_to_the_end(solution):
    playground = Playground(2, 2, seed=2, solution=solution)
    while best := solution.best_slides(playground.state):
        assert text(playground).count(">optimal<") == len(best)
        control(playground, "play an optimal slide").click()
        assert playground.record.moves[-1].direction in best
    assert replay(playground.record).over


def test_advice_for_a_tile_ends_with_that_tile(solution):
    playground = Playground(2, 2, seed=2, solution=solution, objective="win:8")
    while not (best := control(playground, "play an optimal slide")).disabled:
        best.click()
    assert playground.state.board.max_tile == 8


def test_a_solution_of_another_game_is_refused(solution):
    with pytest.raises(InputError, match="of 2048 on 2x2, but the game is threes on 2x2"):
        Playground(2, 2, "threes", solution=solution)


def test_missing_ipywidgets_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    with pytest.raises(ImportError, match="pip install ipywidgets"):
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
    slides = [part for part in parts(playground.widget) if (part.tooltip or "").startswith("slide ")]
    assert [button.tooltip.removeprefix("slide ") for button in slides] == buttons.split()
    while enabled := [button for button in slides if not button.disabled]:
        assert len(enabled) == len(rules.slides(playground.state.board))
        rng.choice(enabled).click()
    verdict = replay(playground.record, new_game=True)
    assert (verdict.legal, verdict.over, verdict.board) == (True, True, playground.state.board)
    assert verdict.board.inline() in text(playground)
    player = Player(playground.record, move=-1)
    assert player.frame.board == verdict.board
