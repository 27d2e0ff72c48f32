"""Annotated boards, in each format that draws them."""

import re
from dataclasses import replace
from html import unescape
from itertools import combinations
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from tests.draw.test_variant_pictures import BOX, HEXAGON, WALLED
from toolkit.draw import Diagram, Label, Mark, side_by_side
from toolkit.draw.annotations import COLOURS
from toolkit.draw.figures import new_figure
from toolkit.draw.layout import layout_of
from toolkit.draw.palette import WALL, look_of
from toolkit.draw.render.bitmap import scene_image
from toolkit.draw.shapes import Polygon, Text
from toolkit.errors import InputError, TooLarge
from toolkit.games import Board, get_rules

SMALL = Board.from_values([[2, 2, 0], [4, 2**20, 1024]])
HOSTILE = "<b>&amp; $x^$ \\$ \"q\" 'r'"


def patterned(rows, cols):
    return Board.from_values([[2 ** (7 + 3 * (row % 3) + col % 3) for col in range(cols)] for row in range(rows)])


def texts(diagram):
    return [text.text for text in ElementTree.fromstring(diagram.svg()).findall(".//{*}text")]


def placed(diagram):
    return {shape.text: shape for shape in diagram._scene.above if isinstance(shape, Text)}


def colours_at(diagram, points):
    """For each point, the set of colours that matplotlib and the bitmap give it."""
    box, canvas = diagram._scene.box, FigureCanvasAgg(new_figure(diagram.inches))
    canvas.figure.set_dpi(150)
    ax = diagram.draw(canvas.figure.subplots())
    canvas.draw()
    plotted, bitmap = np.asarray(canvas.buffer_rgba())[::-1], scene_image(diagram._scene, 100)
    found = []
    for x, y in points:
        across, up = ax.transData.transform((x, y))
        pixels = plotted[int(up), int(across), :3], bitmap.getpixel((100 * (x - box.left), 100 * (y - box.top)))
        found.append({f"#{bytes(list(pixel)).hex()}" for pixel in pixels})
    return found


@pytest.mark.parametrize("board", [WALLED, BOX, HEXAGON], ids=["walled", "box", "hexagon"])
def test_cells_and_marks_have_their_colours_on_any_board(board):
    centres = layout_of(board.shape, board.topology).centres
    faces = [
        WALL if cell in board.walls else look_of(board.tiles).face(board.ranks[cell[0]][cell[1]]) for cell in centres
    ]
    x, y = centres[1, 2 if board is HEXAGON else 0]
    diagram = Diagram(board, [Mark(rows=1, colour="blue"), Label("row", rows=1), Label("all", cols=range(2))])
    points = [*((x, y - 0.36) for x, y in centres.values()), (x + (0.49 if board is HEXAGON else -0.5), y)]
    assert colours_at(diagram, points) == [{colour} for colour in [*faces, COLOURS["blue"]]]


def test_tiles_can_be_faint_or_recoloured():
    diagram = Diagram(SMALL, faint=[4], colours={2: "#123456"})
    assert colours_at(diagram, [(0, -0.36), (0, 0.64)]) == [{"#123456"}, {"#f7f6f3"}]


def test_huge_tiles_are_powers_and_on_a_crowded_board_so_are_long_ones():
    assert texts(Diagram(SMALL)) == ["2", "4", "2", "20", "1024"]
    assert texts(Diagram(patterned(9, 9)))[:5] == ["128", "256", "512", "2", "10"]
    assert texts(Diagram(get_rules("threes").board([[1, 3 * 2**70]]))) == ["1", "3\N{MIDDLE DOT}2", "70"]
    assert texts(Diagram(SMALL, labels="ranks")) == ["1", "2", "20", "10"]
    assert texts(Diagram(SMALL, [Label("P", rows=0, cols=1, side="on")], labels="none")) == ["P"]


def test_labels_stand_by_their_lines():
    labels = [
        Label("left", rows=1),
        Label("right", rows=range(2), side="right"),
        Label("top", cols=2),
        Label("bottom", cols=0, side="bottom"),
    ]
    left, right, top, bottom = (placed(Diagram(SMALL, labels))[label.text].box for label in labels)
    assert max(left.right, top.bottom) < -0.5
    assert min(right.left - 2, bottom.top - 1) > 0.5
    assert [left.centre[1], right.centre[1], top.centre[0], bottom.centre[0]] == pytest.approx([1, 0.5, 2, 0], abs=0.03)


@pytest.mark.parametrize(("arrow", "way"), [("L", (-1, 0)), ("R", (1, 0)), ("U", (0, -1)), ("D", (0, 1))])
def test_arrowheads_point_the_way(arrow, way):
    shapes = Diagram(SMALL, [Mark(rows=0, cols=0, arrow=arrow)])._scene.above
    heads = [np.array(shape.points) for shape in shapes if len(shape.points) == 3]
    assert [tuple(np.sign((tip - (one + other) / 2).round(6))) for tip, one, other in heads] == [way, way]


@pytest.mark.parametrize("shape", [(3, 7), (11, 16), (31, 23), (55, 61)])
def test_no_words_collide_or_leave_the_picture(shape):
    rows, cols = shape
    annotations = [
        *(Label(f"row {row}", rows=row) for row in [0, *range(rows)]),
        *(Label(f"column {col}", cols=col) for col in range(cols)),
        *(Label(f"pair {row}", rows=range(row, row + 2)) for row in range(rows - 1)),
        *(Label("a wide bracket", cols=range(col, col + 2), side="bottom") for col in range(0, cols - 1, 2)),
        *(Mark(rows=0, name=f"a long name for mark {number}") for number in range(8)),
    ]
    scene = Diagram(patterned(*shape), annotations, title="a title " * 30, caption="a caption " * 60)._scene
    boxes = [part.box.grown(-0.1 * part.size) for part in scene.above if isinstance(part, Text)]
    boxes.append(scene.below[0].box)
    for one, other in combinations(boxes, 2):
        assert min(one.right, other.right) <= max(one.left, other.left) or (
            min(one.bottom, other.bottom) <= max(one.top, other.top)
        )
    assert all(np.all(np.array(box[:2]) > scene.box[:2]) and np.all(np.array(box[2:]) < scene.box[2:]) for box in boxes)


@pytest.mark.parametrize(
    ("text", "step", "upright", "lines"), [("x", 1, 0, 1), ("clause", 2, 0, 2), ("clause", 1, 1, 1)]
)
def test_column_labels_take_little_height(text, step, upright, lines):
    labels = [Label(text, cols=col) for col in range(0, 20, step)]
    shapes = Diagram(patterned(25, 31), labels)._scene.above
    assert ({shape.upright for shape in shapes}, len({shape.y for shape in shapes})) == ({upright}, lines)


def test_a_tall_board_has_its_caption_beside_it():
    wide, tall = (placed(Diagram(patterned(*shape), caption="words"))["words"] for shape in [(23, 31), (31, 23)])
    assert wide.y > 23
    assert tall.x > 23 > tall.y


def test_the_key_names_each_kind_of_mark_once():
    marks = [Mark(rows=0, name="line"), Mark(rows=1, name="line"), Mark(cells=[(0, 0)], name="pin"), Mark(cols=0)]
    assert texts(Diagram(SMALL, marks, labels="none")) == ["line", "pin"]


def test_text_stays_text(tmp_path):
    labels = [Label(HOSTILE, rows=0), Label(HOSTILE, rows=0, cols=0), Mark(rows=0, name=HOSTILE)]
    diagram = Diagram(SMALL, labels, title=HOSTILE, caption=f"\0{HOSTILE}\ud800")
    assert texts(diagram).count(HOSTILE) == 5
    alt, address = re.fullmatch('<img alt="([^"]*)" style="[^"]*" src="([^"&]*)">', diagram._repr_html_()).groups()
    assert HOSTILE in unescape(alt)
    assert unquote(address).partition(",")[2] == diagram.svg()
    diagram.save(tmp_path / "a.png")  # as a formula, the text would be an error
    assert Image.open(tmp_path / "a.png").width > 500


def test_an_update_adds_annotations_and_leaves_the_original():
    first = Diagram(SMALL, [Label("kept", rows=0)], caption="one")
    second = first.updated(Mark(rows=1), caption="two", board=replace(SMALL, ranks=((3, 3, 3),) * 2))
    assert (texts(first)[-2:], texts(second)) == (["kept", "one"], ["8", "kept", "two"])
    assert [any(isinstance(shape, Polygon) for shape in each._scene.above) for each in (first, second)] == [False, True]
    assert side_by_side([first, second])._repr_html_().count("kept") == 2


@pytest.mark.parametrize(("suffix", "start"), [("pdf", b"%PDF"), ("svg", b"<svg"), ("tikz", b"\\begin{tikzpicture}")])
def test_the_suffix_picks_the_format(tmp_path, suffix, start):
    Diagram(SMALL).save(path := tmp_path / f"a.{suffix}")
    assert path.read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Label("a"), "needs rows, cols or both"),
        (lambda: Label(3, rows=0), "must be text"),
        (lambda: Label("a", rows=0, side="top"), "left or right"),
        (lambda: Label("a", rows=range(2), cols=0), "a Mark takes a region"),
        (lambda: Label("a", rows=range(0, 4, 2)), "adjacent"),
        (lambda: Mark(rows=-1), "at least 0"),
        (lambda: Mark(), "needs either"),
        (lambda: Mark(rows=0, cells=[(0, 0)]), "needs either"),
        (lambda: Mark(cells=(0, 0)), "a list of"),
        (lambda: Mark(rows=0, arrow="left"), "L, R, U or D"),
        (lambda: Mark(rows=0, colour="red'/>"), "#rrggbb"),
        (lambda: Diagram([[2]]), "expected a Board"),
        (lambda: Diagram(SMALL, Mark(rows=0)), "must be a list"),
        (lambda: Diagram(SMALL, ["a"]), "annotation 0 is of type str"),
        (lambda: Diagram(SMALL, [Mark(rows=0), Mark(cells=[(0, 3)])]), "annotation 1: column 3 is off the 2x3"),
        (lambda: Diagram(SMALL, [Label("a", rows=range(3))]), "row 2 is off"),
        (lambda: Diagram(SMALL, faint=[3]), "not a 2048 tile"),
        (lambda: Diagram(SMALL, labels="auto"), "values, ranks or none"),
        (lambda: Diagram(SMALL, caption="a" * 2001), "at most 2,000"),
        (lambda: Diagram(SMALL).save("a.jpg"), r"\.tex or \.tikz"),
    ],
)
def test_a_wrong_annotation_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_a_diagram_has_a_limit():
    with pytest.raises(TooLarge, match="20,000 cells"):
        Diagram(Board.empty(150, 150, SMALL.tiles))
