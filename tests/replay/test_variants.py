"""The referee, the timeline and the exports on walls, boxes and games that users define."""

import json
import re
from dataclasses import replace

import pytest
from PIL import Image

from tests.support import variants
from tests.support.variants import HEXAGON_GAME, SMOOTH_GAME, THREE_WAY_GAME, as_subclass
from toolkit.errors import Unsupported
from toolkit.games import Move, Placement, Record, Rules, get_rules, random_game
from toolkit.replay import Timeline, replay, save_animation, save_picture

ORIGINAL, WALLED = get_rules("2048"), get_rules("2048", walls=[(0, 1)])
GAMES = [
    (WALLED, (2, 3)),
    (get_rules("fives", depth=2, walls=[(3, 0)]), (2, 3)),
    (replace(ORIGINAL, name="in turn", dealer=variants.TakingTurns(), spawns_in_lanes=True), (2, 2)),
    (SMOOTH_GAME, (2, 2)),
    (THREE_WAY_GAME, (2, 3)),
    (HEXAGON_GAME, (3, 3)),
]


def one_move(rules, direction, spawn):
    return Record(rules, (2, 2), (Placement(0, 0, 2),), (Move(direction, (Placement(*spawn),)),))


@pytest.mark.parametrize(("rules", "shape"), GAMES, ids=str)
def test_the_timeline_and_the_page_show_the_boards_that_were_played(rules, shape, tmp_path):
    played = []

    def last_slide(state, legal):
        played.append(state.board)
        return list(legal)[-1]

    timeline = Timeline(random_game(*shape, rules, seed=1, policy=last_slide, max_moves=6), new_game=True)
    assert timeline.verdict.legal
    assert [frame.board for frame in timeline][:-1] == played
    assert f"on {shape[0]}x{shape[1]}" in str(timeline.verdict)
    assert (timeline[0].next in rules.cards) if rules.cards else timeline[0].next is None
    assert "svg" in timeline._repr_html_()

    save_animation(timeline, tmp_path / "a.html")
    game = json.loads(re.search("const game = (.*);", (tmp_path / "a.html").read_text())[1])
    for frame, (_, cells, spawned) in zip(timeline, game["frames"], strict=True):
        labels = [game["tiles"][number]["label"] for number in cells]
        assert [int(label) for label in labels if label.isdigit()] == [
            n for line in frame.board.values for n in line if n
        ]
        assert labels.count("\N{MULTIPLICATION SIGN}") == len(rules.walls)
        assert [labels[place] for place in spawned] == [str(frame.board.values[row][col]) for row, col in frame.spawned]
        assert len(labels) == len(game["centres"])


def test_pictures_of_a_box_stack_its_planes(tmp_path):
    record = random_game(1, 2, get_rules("2048", depth=4), seed=1, max_moves=3)
    save_picture(record, tmp_path / "a.png")
    save_animation(record, tmp_path / "a.gif")
    with Image.open(tmp_path / "a.png") as picture, Image.open(tmp_path / "a.gif") as gif:
        assert picture.height > 1.5 * picture.width
        assert (gif.n_frames, gif.height > 4 * 80) == (4, True)
    assert Timeline(one_move(get_rules("2048", depth=2), "B", (0, 0, 2)))[1].caption == "move 1: back, score 0"


@pytest.mark.parametrize("spawns", ["rules", "free"])
def test_a_tile_on_a_wall_is_illegal(spawns):
    spawned = replace(one_move(WALLED, "D", (0, 1, 2)), spawns=spawns)
    assert str(replay(spawned).fault) == "move 1: cell (0, 1) is a wall, which holds no tile"
    assert str(replay(replace(spawned, start=(Placement(0, 1, 2),))).fault).startswith(
        "the start: cell (0, 1) is a wall"
    )
    assert "changes nothing" in replay(one_move(WALLED, "R", (1, 1, 2))).fault.reason


def test_a_deck_holds_values_and_only_a_game_with_cards_has_one():
    fives = replace(one_move(get_rules("fives"), "D", (0, 0, 5)), deck=(2, 5))
    assert replay(fives).legal
    assert "the deck has no 5 left; it holds 2 3" in replay(replace(fives, deck=(2, 3))).fault.reason
    assert "has no deck" in replay(replace(fives, rules=ORIGINAL)).fault.reason


def test_a_given_board_may_look_like_an_opening_of_a_dealer_with_memory():
    rules = replace(ORIGINAL, dealer=variants.TakingTurns())
    opened, given = (replay(one_move(rules, "D", (0, 0, value))) for value in (4, 2))
    assert [(verdict.legal, verdict.new_game) for verdict in (opened, given)] == [(True, True), (True, False)]
    assert not replay(one_move(rules, "D", (0, 0, 2)), new_game=True).legal
    assert not replay(one_move(rules, "D", (0, 0, 8))).legal


def test_the_referee_honours_a_subclass_or_refuses_it():
    class SpawnsOnTop(Rules):
        def spawn_cells(self, after):
            return super().spawn_cells(after)[:1]

    class SpawnsNothing(Rules):
        def spawns(self, state, after):
            return []

    record = one_move(ORIGINAL, "D", (0, 1, 2))
    assert replay(record).legal
    for subclass, reason in (variants.NoDown, "D is not allowed"), (SpawnsOnTop, "spawn no tile at (0, 1)"):
        assert reason in replay(replace(record, rules=as_subclass(subclass, ORIGINAL))).fault.reason
    with pytest.raises(Unsupported, match="overrides spawns"):
        replay(replace(record, rules=as_subclass(SpawnsNothing, ORIGINAL)))
