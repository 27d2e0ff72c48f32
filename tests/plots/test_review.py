"""The plot of a review, judged by the data that its artists hold."""

import pytest

from toolkit.draw.figures import new_figure
from toolkit.games import random_game
from toolkit.plots import plot_review
from toolkit.replay import replay
from toolkit.review import review


@pytest.fixture
def ax():
    return new_figure((9, 6)).subplots()


def test_the_value_is_the_start_with_luck_and_play(ax):
    found = review(game := random_game(2, 2, seed=1), exact=True)
    value, luck, play = (line.get_ydata() for line in plot_review(found, ax=ax).lines[:3])
    assert value == pytest.approx(value[0] + luck + play)
    assert (value[-1], play[-1]) == pytest.approx((replay(game).score, -found.total_loss))
    assert sum(top[1] - bottom[1] for top, bottom in ax.collections[0].get_segments()) == pytest.approx(
        found.total_loss
    )
    assert ax.texts[0].get_text() == str(found.worst()[0].move)


@pytest.mark.parametrize("tile", [16, 2048])
def test_moves_that_are_not_covered_are_shaded(ax, tile):
    found = review(random_game(4, 4, seed=1, max_moves=60), tile=tile, moves=2)
    shaded = sum(patch.get_width() for patch in plot_review(found, ax=ax).patches)
    assert 0 < shaded == (found.moves[-1].move - found.moves[0].move + 1 if found.moves else 60) - len(found.moves)
