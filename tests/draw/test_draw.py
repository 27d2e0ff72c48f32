"""Pictures of boards, judged by their pixels."""

from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from toolkit.draw import draw_board, draw_ranks, save_figure
from toolkit.draw.figures import new_figure
from toolkit.errors import InputError
from toolkit.formats import parse_board
from toolkit.games import get_rules

TILES = get_rules("2048").tiles


def axes():
    return new_figure((2, 2)).subplots()


def cell_pixels(ax, *cells, reach=0.0):
    """The pixels within `reach` of the middle of each cell."""
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1, :, :3]
    corners = (ax.transData.transform([(col - reach, row + reach), (col + reach, row - reach)]) for row, col in cells)
    return [pixels[int(y) : int(y2) + 1, int(x) : int(x2) + 1].reshape(-1, 3) for (x, y), (x2, y2) in corners]


def test_equal_tiles_share_a_colour_and_row_0_is_on_top():
    ax = draw_board(parse_board("2 4 2/. 4 2^80"), axes(), labels="none")
    colours = [tuple(pixel[0]) for pixel in cell_pixels(ax, (0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2))]
    assert [colours.index(colour) for colour in colours] == [0, 1, 0, 3, 1, 5]
    assert ax.yaxis_inverted()


@pytest.mark.parametrize("game", ["2048", "threes", "fibonacci"])
def test_tiles_are_labelled_legibly_and_empty_cells_are_not(game):
    ax = draw_ranks([[0, 3], [30, 50_000]], get_rules(game).tiles, axes())
    empty, *tiles = (np.ptp(pixels.mean(axis=1)) for pixels in cell_pixels(ax, *np.ndindex(2, 2), reach=0.3))
    assert empty == 0
    assert min(tiles) > 80


def test_values_and_ranks_are_different_labels():
    drawn = (draw_ranks([[5, 1]], TILES, axes(), labels=labels) for labels in ("values", "ranks"))
    values, ranks = (cell_pixels(ax, (0, 0), reach=0.3)[0] for ax in drawn)
    assert not np.array_equal(values, ranks)


def test_a_huge_board_is_one_image_of_bounded_size_in_the_same_colours():
    grid = np.ones((400, 7000), np.uint8)
    grid[:200, 3500:] = 7
    ax = draw_ranks(grid, TILES, axes())
    assert max(ax.images[0].get_array().shape) <= 3000
    small = draw_ranks([[1, 7]], TILES, axes(), labels="none")
    assert np.array_equal(cell_pixels(ax, (300, 5000), (100, 5000)), cell_pixels(small, (0, 0), (0, 1)))


def test_the_suffix_chooses_the_format(tmp_path):
    ax = draw_board(parse_board("2 4/. 8"), axes())
    for name in "a.png", "a.PDF", "a.svg":
        save_figure(ax, tmp_path / name)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "a.PDF").read_bytes().startswith(b"%PDF")
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")


def test_without_axes_the_picture_goes_to_pyplot():
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    ax = draw_board(parse_board("2 4/. 8"))
    assert pyplot.gcf() is ax.figure
    pyplot.close(ax.figure)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: draw_board([[2, 4]]), "expected a Board"),
        (lambda _: draw_ranks([1, 2], TILES), "a rectangle of ranks"),
        (lambda _: draw_ranks([[1, 2], [3]], TILES), "a rectangle of ranks"),
        (lambda _: draw_ranks([[1, -2]], TILES), "a rectangle of ranks"),
        (lambda _: draw_ranks([[1.5, 2]], TILES), "a rectangle of ranks"),
        (lambda _: draw_ranks([[1, 2]], TILES, labels="roman"), "labels must be"),
        (lambda folder: save_figure(axes(), folder / "a.gif"), "must end in"),
        (lambda folder: save_figure(axes(), folder / "missing" / "a.png"), "no such folder"),
    ],
)
def test_bad_input_is_named(call, message, tmp_path):
    with pytest.raises(InputError, match=message):
        call(tmp_path)
