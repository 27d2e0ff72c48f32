"""Games shown as diagrams, and at chosen moves."""

import json
import re
from urllib.parse import unquote

import numpy as np
import pytest
from PIL import Image

from toolkit.draw import Diagram, Mark, to_latex
from toolkit.errors import InputError, TooLarge
from toolkit.games import random_game
from toolkit.replay import Timeline, save_animation, save_picture
from toolkit.widgets import Player

GAME = random_game(3, 3, seed=1, max_moves=20)


def explain(frame):
    marks = [Mark(cells=frame.spawned, colour="#00ff00", name="new")]
    return Diagram(frame.board, marks, caption=f"Step{frame.move} </script> " + "and more " * frame.move)


def steps(text):
    return [int(move) for move in dict.fromkeys(re.findall(r"Step(\d+)", unquote(text)))]


def page_frames(game, path, **options):
    save_animation(game, path, progress=False, **options)
    page = path.read_text()
    assert page.count("</script>") == 1
    return json.loads(re.search("const game = (.*);", page)[1])["frames"]


@pytest.fixture(scope="module")
def rounds():
    return Timeline(GAME, explain=explain, stops=[-1, 5, 0, 5, 12])


def test_the_stops_choose_what_is_shown_but_every_move_stays_at_hand(rounds, tmp_path):
    assert rounds.stops == steps(rounds.strip()._repr_html_()) == steps(to_latex(rounds.strip())) == [0, 5, 12, 20]
    assert steps(rounds._repr_html_()) == rounds.stops
    assert rounds[7].diagram == explain(Timeline(GAME)[7])
    save_picture(rounds, tmp_path / "a.svg", move=7)
    assert (tmp_path / "a.svg").read_text() == rounds[7].diagram.svg()


@pytest.mark.parametrize(
    ("options", "moves"),
    [({}, [0, 5, 12, 20]), ({"first": 1, "last": 19}, [5, 12]), ({"every": 2}, [0, 12, 20]), ({"first": -1}, [20])],
)
def test_a_page_has_the_stops_of_its_stretch(rounds, tmp_path, options, moves):
    frames = page_frames(rounds, tmp_path / "a.html", **options)
    assert steps(str(frames)) == moves
    assert len({re.search("viewBox='(.*?)'", image)[1] for _, image in frames}) == 1
    bare = page_frames(Timeline(GAME, stops=rounds.stops), tmp_path / "b.html", **options)
    assert frames[-1][0] == f"the board after move {moves[-1]}"
    assert [frame[0] for frame in bare] == [rounds[move].caption for move in moves]


def test_in_a_gif_the_board_stays_in_place_while_the_caption_grows(tmp_path):
    diagram = Diagram(Timeline(GAME)[0].board, [Mark(rows=0, colour="#00ff00")])
    save_animation([diagram, diagram.updated(title="a title", caption="words " * 40)], tmp_path / "a.gif")
    gif, marked, inked = Image.open(tmp_path / "a.gif"), [], []
    for place in range(2):
        gif.seek(place)
        pixels = np.asarray(gif.convert("RGB"), int)
        marked.append(np.argwhere(abs(pixels - (0, 255, 0)).max(axis=2) < 20))
        inked.append((pixels.max(axis=2) < 60).sum())
        assert gif.info["duration"] == 2500
    assert [*marked[0].min(axis=0), *marked[0].max(axis=0)] == [*marked[1].min(axis=0), *marked[1].max(axis=0)]
    assert inked[1] > 2 * inked[0]
    assert (gif.n_frames, 800 < gif.height <= 900) == (2, True)


def test_a_small_board_beside_a_large_one_still_fills_its_frame(tmp_path):
    diagrams = [Diagram(Timeline(random_game(side, side, max_moves=0))[0].board) for side in (2, 20)]
    save_animation(diagrams, tmp_path / "a.gif")
    assert (np.asarray(Image.open(tmp_path / "a.gif").convert("L")) < 250).mean() > 0.8


def test_the_player_steps_from_stop_to_stop(rounds):
    player, seen = Player(rounds, move=7), []
    for _ in range(4):
        seen += steps(player._still())
        player._step(1)
    assert (seen, player.move, player.frame) == ([5, 12, 20, 20], 20, rounds[20])


def test_a_list_of_diagrams_stands_in_for_a_game(rounds, tmp_path):
    diagrams = [rounds[move].diagram for move in (3, 1, 2)]
    frames = page_frames(diagrams, tmp_path / "a.html", first=1)
    assert ([line for line, _ in frames], steps(str(frames))) == (["2 of 3", "3 of 3"], [1, 2])
    player = Player(diagrams)
    player.move = -1
    assert (player.move, steps(player._still())) == (2, [2])


def test_wrong_stops_and_diagrams_are_refused(rounds, tmp_path):
    path, diagram = tmp_path / "a.gif", rounds[0].diagram
    for attempt, message in [
        (lambda: Timeline(GAME, stops=[21]), "there is no move 21"),
        (lambda: Timeline(GAME, stops=[]), "at least one move"),
        (lambda: Timeline(GAME, stops=3), "a list or a range"),
        (lambda: Timeline(GAME, explain=diagram), "must be a function"),
        (lambda: Timeline(GAME, explain=lambda frame: "words")[2], "for move 2 it returned 'words'"),
        (lambda: save_animation(rounds, path, first=1, last=4), "no stop from move 1 to move 4"),
        (lambda: save_animation([], path), "empty"),
        (lambda: save_animation([diagram, diagram.board], path), "item 1 is of type Board"),
        (lambda: Player([diagram], move=1), "there is no diagram 1"),
    ]:
        with pytest.raises(InputError, match=message):
            attempt()
    with pytest.raises(TooLarge, match="limit of 300"):
        save_animation([diagram] * 301, path)
    assert not path.exists()
