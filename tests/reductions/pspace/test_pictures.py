"""The pictures of graphs, gadgets and games show what is there."""

from itertools import combinations
from math import dist
from xml.etree import ElementTree

import pytest

from reductions.ncl import ConstraintGraph, Edge, draw_graph
from reductions.ncl.drawing import layout
from reductions.pspace import GADGETS, Game, draw_gadget, draw_game, reduce_qbf
from reductions.pspace.drawing import board_gadget, graph_gadget
from tests.support.qbf_families import EXISTS
from toolkit.draw import save_figure
from toolkit.draw.figures import new_figure
from toolkit.errors import InputError
from toolkit.formats import Cnf


def axes(count=1):
    return new_figure((4, 2)).subplots(1, count)


def labelled(ax, label):
    return next(artist for artist in ax.get_children() if artist.get_label() == label)


def cells(ax, label):
    return {tuple(path.vertices[:4].mean(axis=0)[::-1]) for path in labelled(ax, label).get_paths()}


def test_the_arrowhead_follows_the_orientation():
    graph, positions = ConstraintGraph([("a", "b")], free="ab"), {"a": (0, 0), "b": (2, 0)}
    tips = [draw_graph(each, axes(), positions=positions).patches[0].get_xy()[0] for each in (graph, graph.play([0]))]
    assert [round(x) for x, _ in tips] == [2, 0]


def test_all_orientations_share_a_layout_that_keeps_vertices_apart():
    reduction = reduce_qbf(EXISTS)
    points = layout(reduction.graph)
    assert points == layout(reduction.graph.turned(reduction.goal))
    assert min(dist(*pair) for pair in combinations(points.values(), 2)) > 0.5


def test_names_stay_text_in_svg_and_html(tmp_path):
    name = r"--><script>$\frac$&"
    graph = ConstraintGraph([Edge(name, "b", name=name)])
    save_figure(draw_graph(graph, axes()), tmp_path / "graph.svg")
    assert not [element for element in ElementTree.parse(tmp_path / "graph.svg").iter() if "script" in element.tag]
    assert "<script>" not in graph._repr_html_()


@pytest.mark.parametrize("name", GADGETS)
def test_each_gadget_is_drawn_twice_with_captions(name):
    before, after = draw_gadget(name, axes(2))
    assert before.has_data()
    assert after.has_data()
    assert "" != before.get_title() != after.get_title() != ""


@pytest.mark.parametrize(
    ("name", "output"),
    [("and", "output"), ("or", "output"), ("fan", "output"), ("exists", "inner try"), ("forall", "true")],
)
def test_a_gadgets_output_is_held_until_it_fires(name, output):
    graph, turned, _ = graph_gadget(name)
    outputs = {number for number, edge in enumerate(graph.edges) if edge.name == output}
    assert outputs
    assert outputs.isdisjoint(graph.moves())
    assert outputs <= set(turned)


def test_only_a_false_literal_costs_two_2s():
    def lost(name):
        before, after = (board.tile_ranks().count(1) for board in board_gadget(name))
        return before - after

    assert [*map(lost, ("idle", "set", "probe", "blocker"))] == [0, 0, 0, 2]


def test_the_marks_lie_on_the_2s_of_the_last_board_and_the_route_on_true_literals():
    game = Game(Cnf(3, [[1, -2], [2, 3]]), [True, True, False])
    ax, board = draw_game(game, axes(), flips=[3, 2, None, 1]), game.board([False, False, True], 4)
    twos = {(row, col) for row, line in enumerate(board.ranks) for col, rank in enumerate(line) if rank == 1}
    assert cells(ax, "probe") | cells(ax, "blocker") == twos
    assert labelled(ax, "probes of the last round").get_xydata().tolist() == [[9, 4], [24, 6]]
    assert list(labelled(ax, "flip").get_ydata()) == [7, 5, 3]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["z1 = 0", "z2 = 0", "z3 = 1"]


def test_bad_input_is_named():
    with pytest.raises(InputError, match="unknown gadget"):
        draw_gadget("xor")
    with pytest.raises(InputError, match="'b' has no position"):
        draw_graph(ConstraintGraph([("a", "b")]), positions={"a": (0, 0)})
