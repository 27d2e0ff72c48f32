"""The plots, judged by the data that their artists hold."""

from dataclasses import replace
from fractions import Fraction
from math import log10

import matplotlib
import networkx
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg

from tests.support.processes import run
from tests.support.variants import HEXAGON_GAME, THREE_WAY_GAME
from toolkit import plots
from toolkit.draw.figures import new_figure
from toolkit.errors import InputError
from toolkit.formats import parse_record, write_record
from toolkit.games import get_rules, random_game
from toolkit.plots.chain import chain_layout
from toolkit.plots.games import blocked_pairs
from toolkit.replay import replay
from toolkit.sat import ask, decide
from toolkit.solve import solve
from toolkit.states import count_states, state_graph
from toolkit.theory import board_free_chain, counting_bound
from toolkit.witness import load_witness

matplotlib.use("agg")


@pytest.fixture
def ax():
    return new_figure((9, 6)).subplots()


def line(ax, label):
    return next(line for line in ax.lines if line.get_label() == label)


def texts(ax):
    return [text.get_text() for text in ax.texts]


def test_a_plot_makes_its_own_figure_and_saves_in_every_format(tmp_path):
    settings = dict(matplotlib.rcParams)
    ax = plots.plot_states_by_sum("2x2")
    for suffix, mark in ("png", b"\x89PNG"), ("svg", b"<svg"), ("pdf", b"%PDF"):
        plots.save_figure(ax, tmp_path / f"plot.{suffix}")
        assert mark in (tmp_path / f"plot.{suffix}").read_bytes()[:400]
    pyplot.close(ax.figure)
    assert ax.get_xlabel() == "tile sum"
    assert dict(matplotlib.rcParams) == settings


def test_help_loads_no_heavy_library():
    imported = run("toolkit.papers --help", python=["-X", "importtime"]).stderr
    assert "toolkit.plots" in imported
    assert not [name for name in ("matplotlib", "numba", "networkx", "sympy") if f" {name}\n" in imported]


def test_the_drawn_chain_is_the_solved_one(ax):
    layout, openings = chain_layout(24, "0.1")
    assert openings == {(2, 2): Fraction(81, 100), (2, 4): Fraction(18, 100), (4, 4): Fraction(1, 100)}
    chance = dict.fromkeys(layout.places, 0) | {(): 1}
    for tail, head, _ in sorted(layout.arrows, key=lambda arrow: sum(arrow.tail)):
        if 16 not in tail:
            chance[head] += chance[tail] * (
                Fraction(9 if sum(head) - sum(tail) == 2 else 1, 10) if tail else openings[head]
            )
    endings = {bag: odds for bag, odds in board_free_chain(16, exact=True).endings.items() if sum(bag) <= 24}
    assert endings
    assert endings == {bag: odds for bag, odds in chance.items() if 16 in bag and odds}
    assert texts(plots.plot_chain_layers(8, p4=0, ax=ax)) == ["empty", "2, 2  (1)", "2, 4", "2, 2, 4"]


def test_the_bars_of_the_chain(ax):
    chain = board_free_chain(64)
    bars = {round(bar.get_center()[0]): bar.get_height() for bar in plots.plot_moves_to_win(64, ax=ax).patches}
    assert bars.items() <= chain.distribution.items()
    assert sum(bars.values()) > 0.999
    ax.clear()
    plots.plot_winning_bags(chain, ax=ax)
    bags = [tuple(map(int, label.get_text().split(","))) for label in ax.get_yticklabels()]
    widths = {bags[round(bar.get_center()[1])]: bar.get_width() for bar in ax.patches}
    assert widths == {bag: odds for bag, odds in chain.endings.items() if odds >= 0.001}


def test_counting_bounds(ax):
    bound = counting_bound(2, 2, 128)
    reached, beyond = plots.plot_layer_bounds((2, 2), 128, ax=ax).lines[:2]
    assert max(reached.get_xdata()) == bound.last_sum < min(beyond.get_xdata())
    assert 1 + sum(10 ** reached.get_ydata()) == pytest.approx(bound.tightened)
    ax.clear()
    formula, tightened = plots.plot_total_bounds(["2x2"], [8, 128], ax=ax).lines
    assert (formula.get_ydata()[1], tightened.get_ydata()[1]) == (log10(bound.total), log10(bound.tightened))


@pytest.mark.parametrize(("game", "live"), [("2048", False), ("2048", True), ("threes", False)])
def test_the_area_of_each_stack_is_its_number_of_states(ax, game, live):
    counts = count_states(2, 2, game, progress=False)
    plots.plot_states_by_sum(counts, live=live, ax=ax)
    areas = {}
    for stack in ax.collections:
        xs, ys = stack.get_paths()[0].vertices.T
        areas[int(stack.get_label())] = abs(xs[:-1] @ ys[1:] - xs[1:] @ ys[:-1]) / 2 / (2 if game == "2048" else 1)
    assert areas == {count.tile: count.states - live * count.dead for count in counts.by_largest_tile}


def test_layer_sizes_mark_only_a_count_that_was_cut_short(ax):
    plots.plot_layer_sizes((2, 3), max_sum=40, log=True, ax=ax)
    assert sum(line(ax, "states").get_ydata()) == count_states(2, 3, max_sum=40, progress=False).states
    assert line(ax, "the count stops").get_xdata()[0] == 40
    ax.clear()
    assert len(plots.plot_layer_sizes((2, 2), max_sum=1000, ax=ax).lines) == 3


def test_a_state_graph_has_a_board_for_each_state_and_no_edge_crosses_one(ax):
    graph = state_graph(2, 2, target=16)
    live = graph.subgraph(node for node, dead in graph.nodes(data="dead") if not dead)
    FigureCanvasAgg(plots.plot_state_graph(graph, live=True, ax=ax).figure).draw()
    boxes = [inset.get_window_extent().padded(-2) for inset in ax.child_axes]
    edges = [patch for patch in ax.patches if type(patch).__name__ == "PathPatch"]
    assert (len(boxes), len(edges)) == (35, live.number_of_edges())
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    for edge in edges:
        (points,) = edge.get_path().to_polygons(ax.transData, closed_only=False)
        assert not any(box.count_contains(points) for box in boxes)


@pytest.mark.extended
def test_the_decision_process_shows_values_best_slides_and_endings(ax):
    solution = solve(2, 2, board="4 4/8 16", objective="win:32")
    plots.plot_decision_process(solution, ax=ax)
    assert texts(ax)[0] == "1.000\n\N{LEFTWARDS ARROW}"
    assert [text.get_text() for text in ax.get_legend().texts][3:] == ["may win now"]
    ax.clear()
    threes = solve(2, 2, "threes", board="6 6/3 2", objective="score", next=1)
    hint, deck, value, _ = texts(plots.plot_decision_process(threes, ax=ax))[0].split("\n")
    assert (hint, deck, float(value)) == ("next 1", "deck 3,4,4", round(threes.expected_score, 1))
    assert "may end now" in [text.get_text() for text in ax.get_legend().texts]


@pytest.mark.parametrize("game", ["2048", "threes"])
def test_the_course_of_a_game(ax, game, tmp_path):
    write_record(record := random_game(3, 3, game, seed=4), tmp_path / "game.txt")
    verdict = replay(record)
    scores = plots.plot_score(tmp_path / "game.txt", ax=ax).lines[0].get_ydata()
    assert (len(scores), scores[-1]) == (verdict.moves + 1, verdict.score)
    assert texts(ax)[0] == str(verdict.max_tile)
    ax.clear()
    free = plots.plot_free_cells(record, ax=ax).lines[0].get_ydata()
    assert (free[0], free[-1]) == (9 - len(record.start), 0)


def test_a_long_game_is_drawn_in_stretches(ax):
    plots.plot_free_cells("2048-3x4-fewest-moves-8192", ax=ax)
    heights = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert len(line(ax, "mean").get_xdata()) <= 1024
    assert heights.max() == 10


def test_only_the_ending_that_scores_12_has_equal_neighbours(ax):
    checkerboard = load_witness("threes-4x4-min-score-checkerboard")
    assert not plots.plot_ending(checkerboard, ax=ax).lines
    assert "score 24" in ax.get_title(loc="left")
    assert (
        len(plots.plot_ending(ax=ax).lines)
        == len(blocked_pairs(load_witness("threes-4x4-min-score").verdict.board, get_rules("threes")))
        > 0
    )


def test_sat_size_and_time(ax):
    questions = [ask(f"new:{shape}", tile=8, moves=3) for shape in ("2x2", "2x3")]
    clauses = [decide(questions[1].within(moves)).clauses for moves in (1, 2, 3)]
    assert list(line(plots.plot_sat_size(questions, ax=ax), "2x3").get_ydata()) == clauses
    ax.clear()
    plots.plot_sat_time(ask("new:2x2", tile=16, moves=5), ax=ax)
    assert [mark.get_markerfacecolor() == "white" for mark in ax.lines[1:]] == [True, True, True, False, False]


def test_bounds_fill_only_what_a_game_reaches_and_take_huge_boards(ax):
    plots.plot_bounds(["4x4", (2, 2), (100, 100)], names="max_tile", ax=ax)
    assert list(ax.lines[0].get_ydata()) == pytest.approx([exponent * log10(2) for exponent in (5, 17, 10001)])
    assert [mark.get_markerfacecolor() == "white" for mark in ax.lines[1:]] == [False, False, True]


def test_guaranteed_tiles_are_mirrored(ax):
    plots.plot_guaranteed_tiles([solve(2, 2), "3x2"], at_least={(3, 3): 16, (2, 2): 4}, ax=ax)
    cells = {text.get_position(): text.get_text() for text in ax.texts}
    assert cells == {(2, 2): "8", (2, 3): "16", (3, 2): "16", (3, 3): "\u2265 16"}


@pytest.mark.parametrize(
    ("plot", "message"),
    [
        (lambda: plots.plot_states_by_sum(3), "StateCounts or a shape"),
        (lambda: plots.plot_states_by_sum(count_states(2, 2), target=8), "tile goes with a shape"),
        (lambda: plots.plot_layer_sizes("2x2", max_sum=2), "has no states"),
        (lambda: plots.plot_layer_bounds([]), "at least one shape"),
        (lambda: plots.plot_state_graph("2x3", target=16), "300 at most"),
        (lambda: plots.plot_state_graph(networkx.DiGraph([(1, 2)])), "from state_graph"),
        (lambda: plots.plot_decision_process(solve(2, 2, board="2 4/4 2")), "nothing to plot"),
        (lambda: plots.plot_chain_layers(2048), "up to 64"),
        (lambda: plots.plot_moves_to_win(100), "tile"),
        (lambda: plots.plot_moves_to_win(64, ax=[1, 2]), "one matplotlib Axes"),
        (lambda: plots.plot_score(parse_record("start 0 0 2\nstart 0 1 2\nU 1 1 2")), "illegal at line 3"),
        (lambda: plots.plot_score(get_rules()), "expected a Record"),
        (lambda: plots.plot_ending("2048-9x9-max-score"), "cannot read"),
        (lambda: plots.plot_sat_size(ask("new:2x2", tile=8)), "number of moves"),
        (lambda: plots.plot_sat_size(decide(ask("new:2x2", tile=8, moves=1), solver="direct")), "no formula"),
        (lambda: plots.plot_sat_time("new:2x2"), "expected a Question"),
        (lambda: plots.plot_bounds(names="speed"), "max_tile"),
        (lambda: plots.plot_guaranteed_tiles(solve(2, 2, objective="score")), "lacks the objective"),
    ],
)
def test_bad_input_is_named_and_leaves_no_empty_figure(plot, message):
    figures = pyplot.get_fignums()
    with pytest.raises(InputError, match=message):
        plot()
    assert pyplot.get_fignums() == figures


def test_walls_are_neither_free_nor_counted(ax):
    rules = get_rules(depth=2, walls=[(0, 0)])
    assert plots.plot_free_cells(random_game(2, 2, rules, max_moves=0), ax=ax).lines[0].get_ydata()[0] == 8 - 1 - 2
    ax.clear()
    assert list(line(plots.plot_bounds(["2x2", "2x3"], rules, ax=ax), "max_tile").get_xdata()) == [7, 11]
    with pytest.raises(InputError, match="plain rectangles"):
        plots.plot_guaranteed_tiles([solve(1, 2, rules, objective="guarantee")], ax=ax)


def test_links_follow_the_lanes_and_the_slide_rule():
    box, hexagon = get_rules("threes", depth=2), replace(get_rules("threes"), topology=HEXAGON_GAME.topology)
    assert len(blocked_pairs(box.board([[1, 1], [2, 3], [2, 3], [1, 3]]), box)) == 1
    assert len(blocked_pairs(hexagon.board([[0, 2, 1], [2, 1, 0], [0, 0, 0]]), hexagon)) == 2
    assert len(blocked_pairs(THREE_WAY_GAME.board([[3, 3, 9]]), THREE_WAY_GAME)) == 1


def test_a_state_graph_shows_hexagons(ax):
    plots.plot_state_graph((3, 3), HEXAGON_GAME, max_sum=4, ax=ax)
    assert [len(inset.collections[0].get_offsets()) for inset in ax.child_axes] == [7] * 4
