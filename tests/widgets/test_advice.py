"""A review in the player, and an endgame table in the playground."""

import pytest

from tests.support.endgame_games import FIRST
from tests.widgets.test_widgets import ask, shown, text
from toolkit.endgame import endgame_table
from toolkit.errors import InputError
from toolkit.games import random_game
from toolkit.replay import replay
from toolkit.review import review
from toolkit.widgets import Player, Playground


def test_the_player_shows_the_move_that_follows_the_board():
    found = review(random_game(2, 2, seed=1), exact=True)
    player, worst = Player(found), found.worst()[0]
    ask(player, "seek_typed", str(player._model.setup["mistakes"][0][1]))
    assert player.frame.board == worst.board
    assert f"loses {float(worst.loss):.2f}" in text(player)
    assert all(f"{float(value):.2f}" in text(player) for value in worst.slides.values())
    player.move = -1
    assert "the end of the record" in text(player)


def test_the_player_says_where_a_review_does_not_cover():
    found = review(random_game(4, 4, seed=1, max_moves=40), tile=16, moves=2)
    assert f"move 1 is not covered; the next that is covered is {found.moves[0].move}" in text(Player(found))


def test_the_playground_follows_a_table_to_its_tile(tmp_path):
    table = endgame_table(FIRST, 32, locked=512, store=tmp_path, progress=False)
    playground = Playground(table=tmp_path, seed=1)
    assert playground.state.board == table.board
    assert 0.9999 < table.chances(FIRST)["L"] < 1
    assert text(playground).count("&gt;99.99%") == 3  # never rounded up to a certainty
    assert "not allowed" in text(playground)
    playground.slide("U")
    assert "does not cover" in text(playground)
    playground.undo()
    while shown(playground)["best"]:
        ask(playground, "slide_best")
    assert "the 32 is made" in text(playground)
    assert review(playground.record, table=table).total_loss == 0
    for options, message in ({"rows": 3}, "the table is of 2048 on 4x4"), ({"objective": "score"}, "its own tile"):
        with pytest.raises(InputError, match=message):
            Playground(table=table, **options)


def test_the_playground_starts_on_a_given_board():
    playground = Playground(3, 3, "threes", board="1 1 1/1 . ./. . .", seed=1)
    for _ in range(6):
        playground.slide(next(iter(playground.rules.slides(playground.state.board))))
    assert replay(playground.record).board == playground.state.board
    with pytest.raises(InputError, match="the board"):
        Playground(3, 3, board="2 2/. .")
