"""What Jupyter shows of boards and results, read back from the markup."""

import re
from base64 import b64decode
from dataclasses import replace
from fractions import Fraction
from html import unescape
from io import BytesIO
from itertools import repeat
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from PIL import Image

from reductions import nphard, pspace
from toolkit.bounds import bounds
from toolkit.draw import board_svg, side_by_side, table
from toolkit.draw.palette import look_of
from toolkit.errors import InputError, TooLarge
from toolkit.formats import parse_board, parse_qdimacs, parse_record
from toolkit.games import Board, get_rules, random_game
from toolkit.replay import Timeline, replay
from toolkit.sat import ask, decide
from toolkit.solve import solve
from toolkit.theory import board_free_chain, counting_bound, envelope_count
from toolkit.witness import load_witness

TILES = get_rules().tiles


def shown(item):
    return DisplayFormatter().format(item)[0]


def labels(svg):
    """The label of each cell, by where it stands."""
    texts = ElementTree.fromstring(svg).findall(".//{*}text")
    return {(int(text.get("y")) // 60, int(text.get("x")) // 60): text.text for text in texts}


def boards_in(html):
    return [labels(unquote(svg)) for svg in re.findall(r'src="data:image/svg\+xml,([^"]*)"', html)]


def labels_of(board):
    return {(row, col): str(value) for row, line in enumerate(board.values) for col, value in enumerate(line) if value}


def cells_in(html):
    return [unescape(cell) for cell in re.findall(r"<t[dh](?: [^>]*)?>(.*?)</t[dh]>", html)]


def test_every_tile_stands_in_its_cell_and_a_huge_one_is_a_formula():
    bundle = shown(parse_board("2 . 131072/. 2^20 2^99999"))
    expected = {(0, 0): "2", (0, 2): "131072", (1, 1): "2^20", (1, 2): "2^99999"}
    assert [labels(bundle["image/svg+xml"])] == boards_in(bundle["text/html"]) == [expected]


@pytest.mark.parametrize("game", ["2048", "threes", "fibonacci"])
def test_the_ink_stands_out_from_every_tile(game):
    def luminance(code):
        return ((np.array(list(bytes.fromhex(code[1:]))) / 255) ** 2.2) @ (0.2126, 0.7152, 0.0722) + 0.05

    look = look_of(get_rules(game).tiles)
    ratios = [luminance(look.face(rank)) / luminance(look.ink(rank)) for rank in range(1, 40)]
    assert min(max(ratio, 1 / ratio) for ratio in ratios) >= 3  # WCAG's ratio for large, bold text


def test_a_full_board_is_small():
    assert len(board_svg(Board(tuple(tuple(range(row, row + 4)) for row in (2, 6, 10, 14)), TILES))) < 2600


def test_a_huge_board_is_a_small_image_that_keeps_a_lone_tile():
    stripes = ((3, 4) * 600, (4, 3) * 600) * 500
    bundle = shown(Board(stripes, TILES).with_ranks({(501, 901): 100_000}))
    assert "image/svg+xml" not in bundle
    assert len(bundle["text/plain"]) < 500
    assert len(bundle["text/html"]) < 10_000
    image = Image.open(BytesIO(b64decode(re.search('base64,([^"]*)', bundle["text/html"])[1])))
    rows, cols = np.nonzero(np.asarray(image.convert("L")) < 100)
    assert (rows.mean() / image.height, cols.mean() / image.width) == pytest.approx((0.5, 0.75), abs=0.01)
    assert len(repr(Board(stripes, TILES))) < 100


@pytest.mark.parametrize("shape", [(1, 50_000), (50_000, 1), (200, 200)])
def test_noise_of_any_shape_stays_small(shape):
    ranks = np.random.default_rng(0).integers(0, 14, shape).tolist()
    assert len(shown(Board(tuple(map(tuple, ranks)), TILES))["text/html"]) < 60_000


def test_a_state_shows_its_hint_only_in_threes():
    threes, original = (next(get_rules(game).openings(2, 2))[1] for game in ("threes", "2048"))
    assert boards_in(shown(threes)["text/html"]) == [labels_of(threes.board), {(0, 0): str(threes.hint[0][0])}]
    assert boards_in(shown(original)["text/html"]) == [labels_of(original.board)]


def test_captions_stay_text():
    html = shown(side_by_side([parse_board("2 4/. .")], ["<script>$x$ \\(y\\)"]))["text/html"]
    assert "&lt;script&gt;<span>$</span>x<span>$</span> <span>\\</span>(y" in html


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([parse_board("2 4/. .")], "a list or a dict"),
        ([[[[2, 4]]]], "item 0 is a list"),
        ([[parse_board("2 4/. .")], "ab"], "1 board cannot take 2 captions"),
        ([iter(lambda: parse_board("2 4/. ."), None)], "at most 200"),
    ],
)
def test_bad_galleries_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        side_by_side(*arguments)


def test_a_record_shows_its_start_its_end_and_its_fault():
    record = random_game(3, 3, seed=2)
    first, *_, last = boards_in(shown(record)["text/html"])
    assert first == {(row, col): str(value) for row, col, value in record.start}
    assert last == labels_of(replay(record).board)
    for text in "start 0 0 2\nL 0 1 2", "start 9 9 2":
        assert "ILLEGAL" in shown(parse_record(text))["text/html"]
        assert "ILLEGAL" in shown(replay(parse_record(text)))["text/html"]


def test_a_record_too_long_to_check_says_so_and_shows_its_start():
    record = random_game(4, 4, max_moves=1)
    html = shown(replace(record, moves=record.moves * 400_000))["text/html"]
    assert "too long to check" in html
    assert boards_in(html) == [{(row, col): str(value) for row, col, value in record.start}]


def test_bounds_have_their_formulas_but_a_witnessed_figure_has_none():
    table = bounds(4, 4)
    lines = (replace(bound, kind="upper", status="proved") if bound.kind == "exact" else bound for bound in table)
    cells = cells_in(shown(replace(table, bounds=tuple(lines)))["text/html"])
    assert cells[cells.index("131072") + 1] == r"$\le 2^{c + 1}$"
    assert cells[cells.index("max_score_witnessed") + 2] == ""


@pytest.mark.parametrize(
    ("make", "cell", "pictures"),
    [
        (lambda: bounds(2, 2, "fibonacci", explain=True), "max_tile", 0),
        (lambda: bounds(2, 2, "2048")["max_score"], "180", 0),
        (lambda: board_free_chain(16), "variance", 0),
        (lambda: counting_bound(2, 2), "8,073", 0),
        (lambda: envelope_count(2, 2), "148", 0),
        (lambda: solve(2, 2, exact=True, board="2 4/. 2", progress=False), "L = D", 1),
        (lambda: load_witness("2048-2x2-max-score"), "180", 1),
        (lambda: decide(ask("2 2 4/. . 8", tile=16), shortest=True), "yes, in 3 moves, and no fewer", 4),
        (lambda: decide(ask("2 2 4/. . 8", tile=16, moves=1)), "no", 1),
        (lambda: decide(ask("4 4/. .", tile=8, moves=1, spawns="hostile")), "yes, within 1 move, and no fewer", 3),
        (lambda: nphard.build([[1]]), "1 variable, 1 clause, 1 literal", 1),
        (lambda: pspace.reduce_qbf(parse_qdimacs("p cnf 1 1\ne 1 0\n1 0")), "constraint graph", 1),
    ],
)
def test_results_are_tables_with_their_boards_in_markup_that_jupyter_keeps(make, cell, pictures):
    html = shown(make())["text/html"]
    assert cell in cells_in(html)
    assert html.count("<img") == pictures
    assert not re.search("<(svg|style|script)", re.sub('src="[^"]*"', "", html))


def test_a_table_formats_each_kind_of_value_and_keeps_text_as_text():
    board = parse_board("2 4/. .")
    rows = [{"n": np.int64(1234), "x": 2 / 3, "<b>": "$a$ <i>"}, {"x": Fraction(2, 3), "ok": True, "board": board}]
    shown = table(iter(rows))
    assert [line.split() for line in str(shown).splitlines()] == [
        ["n", "x", "<b>", "ok", "board"],
        ["1,234", "0.666667", "$a$", "<i>"],
        ["2/3", "yes", "2", "4/.", "."],
    ]
    html = shown._repr_html_()
    assert (html.count("<img"), html.count("<b>"), html.count("<i>"), html.count("$a$")) == (1, 0, 0, 0)
    assert str(table([])) == "no rows"
    assert str(table([{"x": 1234567.8}, {"x": float("nan")}])).split() == ["x", "1,234,568", "nan"]


@pytest.mark.parametrize(
    ("rows", "error", "words"),
    [({"a": 1}, InputError, "list of dicts"), ([{}, (1, 2)], InputError, "row 1"), (repeat({}), TooLarge, "at most")],
)
def test_a_table_refuses_what_is_not_a_few_dicts(rows, error, words):
    with pytest.raises(error, match=words):
        table(rows)


def test_a_strip_shows_the_chosen_frames():
    game = Timeline(random_game(4, 4, seed=1, max_moves=5))
    assert game.strip().frames == tuple(game)
    strip = game.strip([0, -1], cell=30)
    assert str(strip) == f"{game[0]}\n\n{game[5]}"
    assert strip._repr_html_().count("<img") == 2
    for moves, words in ([6], "no move 6"), (3, "list or a range"), (repeat(0), "at most 200"):
        with pytest.raises((InputError, TooLarge), match=words):
            game.strip(moves)


def test_the_dealt_tiles_add_up_to_the_last_board():
    record = random_game(3, 3, "threes", seed=2)
    assert len(record.dealt) == len(record.start) + len(record.moves)
    assert record.dealt[-1] == record.moves[-1].spawns[0].value
    assert sum(record.dealt) == Timeline(record)[-1].board.tile_sum


def test_a_saved_answer_does_not_depend_on_its_time():
    answer = decide(ask("2 2/. 4", tile=8, moves=2))
    slower = replace(answer, seconds=99)
    assert (slower._brief(), slower._repr_html_()) == (answer._brief(), answer._repr_html_())
    assert "99.00 s" in str(slower)
