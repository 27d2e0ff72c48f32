"""Pictures of walls, boxes, hexagons and users' tiles."""

from dataclasses import replace
from itertools import combinations, pairwise
from math import dist, isclose
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from tests.support.variants import HEXAGON_GAME, SMOOTH_GAME, THREE_WAY_GAME, TakingTurns, without_down
from toolkit.draw import board_svg, draw_board
from toolkit.draw.figures import new_figure
from toolkit.draw.layout import layout_of
from toolkit.draw.palette import WALL, look_of, short_label
from toolkit.draw.pixels import board_overview, tiled
from toolkit.games import Tiles, Topology, get_rules

WALLED = get_rules(walls=[(0, 1)]).board([[8, 0, 16], [0, 32, 64]])
BOX = get_rules(depth=2, walls=[(3, 0)]).board([[8, 0], [16, 32], [64, 128], [0, 0]])
HEXAGON = replace(HEXAGON_GAME, walls=((1, 1),)).board([[0, 8, 16], [32, 0, 0], [64, 128, 0]])


def laid_out(board):
    return layout_of(board.shape, board.topology)


@pytest.mark.parametrize("board", [WALLED, BOX, HEXAGON], ids=["walled", "box", "hexagon"])
def test_each_cell_has_its_colour_in_each_kind_of_picture(board):
    canvas = FigureCanvasAgg(new_figure((3, 3)))
    ax = draw_board(board, canvas.figure.subplots())
    canvas.draw()
    plotted, bitmap, overview = np.asarray(canvas.buffer_rgba())[::-1], tiled(board, 60), board_overview(board)
    for (row, col), (x, y) in laid_out(board).centres.items():
        code = WALL if (row, col) in board.walls else look_of(board.tiles).face(board.ranks[row][col])
        across, up = ax.transData.transform((x, y - 0.36))  # above the label
        assert {
            tuple(plotted[int(up), int(across), :3]),
            bitmap.getpixel((33 + 60 * x, 33 + 60 * (y - 0.36))),
            overview.getpixel((12 * (x + 0.5), 12 * (y + 0.5))),
        } == {tuple(bytes.fromhex(code[1:]))}


@pytest.mark.parametrize(("board", "frames"), [(WALLED, 1), (BOX, 2), (HEXAGON, 0)])
def test_svg_has_a_frame_for_each_plane_and_shows_the_wall(board, frames):
    svg = ElementTree.fromstring(board_svg(board))
    assert len(svg.findall("{*}rect")) == frames
    assert svg.find(f"{{*}}path[@fill='{WALL}']").get("d").count("M") == 1
    assert sorted(int(text.text) for text in svg.findall(".//{*}text")) == sorted(filter(None, np.ravel(board.values)))


def test_the_planes_of_a_box_lie_apart():
    centres = laid_out(BOX).centres
    assert dist(centres[0, 0], centres[1, 0]) == 1 < dist(centres[1, 0], centres[2, 0])


def staggered(rows, cols):
    cells = {(row, col - row // 2 + rows): (row, col) for row in range(rows) for col in range(cols)}
    slanted = Topology.from_steps(cells, {"L": (0, -1), "UL": (-1, 0), "DL": (1, -1)})
    return Topology({way: [map(cells.get, lane) for lane in lanes] for way, lanes in slanted.lanes.items()})


def stepping(*steps):
    return lambda *size: Topology.from_steps(get_rules().on(*size).cells, dict(zip("ABCD", steps, strict=False)))


@pytest.mark.parametrize("topology", [HEXAGON_GAME.topology, staggered, stepping((0, 1), (1, 0), (1, 1))])
def test_hexagons_touch_exactly_where_tiles_can_slide(topology):
    board = replace(get_rules(), topology=topology).empty_board(5, 5)
    layout = laid_out(board)
    steps = {frozenset(step) for lanes in board.topology.lanes.values() for lane in lanes for step in pairwise(lane)}
    pairs = combinations(layout.centres, 2)
    assert layout.hexagonal
    assert {frozenset(pair) for pair in pairs if isclose(dist(*map(layout.centres.get, pair)), 1)} == steps


@pytest.mark.parametrize("topology", [without_down, stepping((0, 1), (1, 0), (1, 1), (1, -1))])
def test_other_topologies_keep_their_squares(topology):
    assert not laid_out(replace(get_rules(), topology=topology).empty_board(3, 3)).hexagonal


def test_colours_go_by_how_tiles_merge():
    threes = get_rules("threes").tiles

    class Cards(Tiles):
        value, merge = staticmethod(threes.value), staticmethod(threes.merge)

    assert look_of(Cards()) == look_of(get_rules("fives").tiles) == look_of(threes)
    assert look_of(SMOOTH_GAME.tiles) == look_of(get_rules("fibonacci").tiles) != look_of(threes)
    assert look_of(THREE_WAY_GAME.tiles) == look_of(get_rules().tiles)
    assert [short_label(rank, THREE_WAY_GAME.tiles) for rank in (12, 13, 50)] == ["531441", "1.59e6", "7.18e23"]


def test_a_state_names_its_own_cards():
    def shown(rules):
        return next(rules.openings(1, 2))[1]._repr_html_()

    assert "deck: 2 &times; 2, 4 &times; 3, 4 &times; 5" in shown(get_rules("fives"))
    assert "stock: 1" in shown(replace(get_rules(), dealer=TakingTurns()))
