"""Boards in the forms that people use."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolkit.errors import InputError, TooLarge
from toolkit.formats import parse_board, read_board
from toolkit.games import GAMES, Board, get_rules, random_game
from toolkit.replay import replay

VALUES = [[2, 0, 0, 4], [0, 0, 0, 0], [1024, 16, 0, 0], [16384, 2, 8, 0]]
GRID = "2 . . 4\n. . . .\n1024 16 . .\n16384 2 8 .\n"
CSV = "2,0,0,4\n0,0,0,0\n1024,16,0,0\n16384,2,8,0\n"
WEB = json.dumps(
    {
        "grid": {
            "size": 4,
            "cells": [
                [{"position": {"x": x, "y": y}, "value": value} if value else None for y, value in enumerate(column)]
                for x, column in enumerate(zip(*VALUES, strict=True))
            ],
        },
        "score": 0,
        "over": False,
    }
)
RULE = "+-----+----+---+---+\n"
BOXED = ["|    2|    |   |  4|\n", "|     |    |   |   |\n", "| 1024|  16|   |   |\n", "|16384|   2|  8|   |\n"]

FORMS = {
    "grid": GRID,
    "inline": GRID.strip().replace("\n", "/"),
    "dashes": GRID.replace(".", "-"),
    "underscores": GRID.replace(".", "_"),
    "tabs": GRID.replace(" ", "\t"),
    "indented": "\t" + GRID.replace("\n", "\n  "),
    "double spaced": GRID.replace("\n", "\n\n"),
    "flat": GRID.replace("\n", " "),
    "matlab": "[" + CSV.strip().replace(",", " ").replace("\n", "; ") + "]",
    "rows ended by semicolons": CSV.strip().replace("\n", ";"),
    "lines ended by semicolons": GRID.replace("\n", ";\n"),
    "commas": CSV,
    "flat commas": CSV.strip().replace("\n", ","),
    "semicolons": CSV.replace(",", ";"),
    "decimal commas": CSV.replace(",", ",0;").replace("\n", ",0\n"),
    "blank cells": "2,,,4\n,,,\n1024,16,,\n16384,2,8,\n",
    "blank tab cells": "2\t\t\t4\n\t\t\t\n1024\t16\t\t\n16384\t2\t8\t\n",
    "trailing commas": CSV.replace("\n", ",\n"),
    "spreadsheet": "sep=;\nMy board;;;;\n;;;;\n" + CSV.replace(",", ";").replace("\n", ";\n") + ";;;;\n",
    "header": "a,b,c,d\n" + CSV,
    "quoted": CSV.replace("1024", '"1,024"').replace("16384", '"16,384"'),
    "thousands": GRID.replace("1024", "1,024").replace("16384", "16.384"),
    "shorthand": GRID.replace("1024", "2^10").replace("16384", "16K").replace("16 ", "2**4 "),
    "superscripts": GRID.replace("1024", "2\xb9\u2070"),
    "title": f"2048 board, move 12\n{GRID}\nScore: 1234\n",
    "the game's name": "2048\n" + GRID,
    "underlined title": f"2048 - 4x4\n2026-01-31\n=======\n{GRID}-------\nScore: 120, Best: 2,048",
    "pandas csv": ",0,1,2,3\n" + "".join(f"{index},{line}\n" for index, line in enumerate(CSV.split())),
    "pandas print": "   0 1 2 3\n" + "".join(f"{i} {line}\n" for i, line in enumerate(GRID.splitlines())),
    "python prompt": f">>> board\n{np.array(VALUES)!r}",
    "c declaration": "int board[4][4] = " + str(VALUES).replace("[", "{").replace("]", "}"),
    "bracketed cells": "".join(f"[{line}]\n" for line in CSV.replace(",", "][").split()).replace("[0]", "[ ]"),
    "box without a frame": "".join(row[1:-2] + "\n" for row in BOXED),
    "comment": "# saved today\n" + GRID.replace("\n", " # row\n"),
    "fenced": f"```text\n{GRID}```",
    "list": str(VALUES),
    "flat list": str([value for row in VALUES for value in row]),
    "tuples": str(tuple(map(tuple, VALUES))),
    "assignment": "board = " + str(VALUES).replace("], ", "],\n  "),
    "none": str(VALUES).replace(" 0", " None"),
    "braces": str(VALUES).replace("[", "{").replace("]", "}") + ";",
    "bracketed rows": "\n".join(map(str, VALUES)),
    "numpy print": str(np.array(VALUES)),
    "numpy repr": "Out[7]:\n" + repr(np.array(VALUES, np.int32)),
    "numpy floats": str(np.array(VALUES, float)),
    "numpy scalars": str([list(row) for row in np.array(VALUES)]),
    "box": RULE + RULE.join(BOXED) + RULE,
    "box without rules": "".join(BOXED),
    "tall box": RULE + "".join(BOXED[1] + row + BOXED[1] + RULE for row in BOXED),
    "unicode box": (RULE + "".join(BOXED) + RULE).translate(str.maketrans("|-+", "\u2502\u2500\u253c")),
    "underscored box": " ____________________\n"
    + "".join(BOXED).replace(" ", "_").replace("__4", ">_4")
    + "\nScore: 8",
    "coloured box": "".join(BOXED).replace("16|", "\x1b[1;31m16\x1b[0m|"),
    "markdown": BOXED[0] + "|:--|---|---|--:|\n" + "".join(BOXED[1:]),
    "markdown with a blank header": "| | | | |\n|-|-|-|-|\n"
    + "".join(f"|{line}|\n" for line in CSV.replace(",", "|").split()),
    "latex": "$$\\begin{array}{|c|c|c|c|}\\hline 2&&&4\\\\\\hline &&&\\\\\n"
    "2^{10}&\\mathbf{16}&&\\\\16384&2&8&\\\\\\hline\\end{array}$$",
    "hex": "10020000A400E130",
    "hex rows": "1002 0000 a400 e130",
    "web game": WEB,
    "web game in a console": f"'{WEB}'",
    "web game stringified": json.dumps(WEB),
    "local storage": json.dumps({"bestScore": "4", "gameState": WEB}),
    "our json": json.dumps({"moves": 3, "board": VALUES}),
}


@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
@pytest.mark.filterwarnings("error")
def test_every_form_in_every_encoding(text):
    windows = text.replace("\n", "\r\n")
    for data in (text, windows.encode("utf-8-sig"), windows.encode("utf-16"), text.encode("utf-16-be")):
        assert parse_board(data).values == VALUES


@pytest.mark.parametrize(
    ("text", "options", "values"),
    [
        ("128K 2^17/1M 0", {}, [[2**17, 2**17], [2**20, 0]]),
        ("96,2,3,0\n6K,3*2^12,1,0", {"game": "threes"}, [[96, 2, 3, 0], [6144, 12288, 1, 0]]),
        ("2,128\n4,256", {}, [[2, 128], [4, 256]]),
        ("0,,4\n,,\n8,2,", {}, [[0, 0, 4], [0, 0, 0], [8, 2, 0]]),
        ("1234\nABCD", {"notation": "hex", "shape": (2, 4)}, [[2, 4, 8, 16], [1024, 2048, 4096, 8192]]),
        ("|2|4|\n|4|8|\n|-|-|", {}, [[2, 4], [4, 8], [0, 0]]),
        ("  | 4\n  | 2", {}, [[0, 4], [0, 2]]),
        ("[[0,1,2],[1,0,2],[1,0,1],[0,0,0]]", {"game": "threes"}, [[0, 1, 2], [1, 0, 2], [1, 0, 1], [0, 0, 0]]),
        ("2 2 4", {}, [[2, 2, 4]]),
        ("2\n2\n4\n0", {}, [[2], [2], [4], [0]]),
        ("[[2, 2, 4, 0]]", {}, [[2, 2, 4, 0]]),
        ("[2, 2, 4, 0, 0, 8]", {"shape": (3, 2)}, [[2, 2], [4, 0], [0, 8]]),
        ("2,4,\n8,2,", {"shape": (2, 2)}, [[2, 4], [8, 2]]),
        ("2,4,\n8,2,", {"shape": (2, 3)}, [[2, 4, 0], [8, 2, 0]]),
        ("1 2/3 0", {"notation": "ranks"}, [[2, 4], [8, 0]]),
        ("1 4/5 0", {"game": "threes", "notation": "ranks"}, [[1, 6], [12, 0]]),
        ("12b0", {"notation": "hex", "shape": (2, 2)}, [[2, 4], [2048, 0]]),
        ("0x12b", {"notation": "word", "shape": (2, 2)}, [[2048, 4], [2, 0]]),
        (str(0x031E004A00002001), {"notation": "word"}, VALUES),
    ],
)
def test_forms_with_their_own_reading(text, options, values):
    assert parse_board(text, **options).values == values


def test_a_convention_that_has_a_rival_is_announced():
    with pytest.warns(UserWarning, match="top left cell first"):
        assert parse_board("0x022b013020100000").values[0] == [0, 4, 4, 2048]
    with pytest.warns(UserWarning, match="2x2"):
        assert parse_board("4 2 - 2").values == [[4, 2], [0, 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2/3 0", r"cell \(0, 0\).*--game threes.*--notation ranks"),
        ("2 2 4 0 0 8", "several shapes"),
        ("0x22b013020100000", "leading zeros"),
        ("1234567890123456", "decimal"),
        ("2,4,\n8,2,", "empty cells or padding"),
        ("2,0,\n0,0,\n8,2,", "empty cells or padding"),
        ("#DIV/0!,4,8\n2,4,8\n2,4,8", "'#DIV/0!'"),
        (CSV.replace("2,0,0,4", "2,N/A,0,4"), "'N/A'"),
        ("2048,,,\n" + CSV, "a title or a tile"),
        ("....\n" + GRID, "line 1"),
        ("inf,2\n4,0", "'inf'"),
        ("nil nil nil 2\n" + GRID, "'nil'"),
        (GRID + "2048 0 0 4 (just merged this one)", "line 5"),
        ("My board is: 2 4 8\n0 0 2\n0 0 4", "line 1"),
        ("| 2 | * |\n| * | * |\n| 2 | 4 |", r"'\*'"),
        ("   2   4\n       8   2\n   2       2", "blanks seem to stand"),
        ("0000/0000/0002/0002", "16 hex exponents"),
        ("[[[0,2],[2,0]],[[0,4],[4,0]]]", "give one board"),
        (2 * FORMS["box"], "line 11: a second board"),
        ("[[2,,4],[,2,8],[4,2,]]", "missing before a comma"),
        ('{"game": "threes", "board": [[2, 2]]}', "--game threes"),
        (VALUES, "Board.from_values"),
        ("2,,0\n4,,2", "blank in every row"),
        ("0,1,2\n2,2,2\n2,2,2\n2,2,2", "header"),
        (GRID + "\n" + GRID, "line 6: a second board"),
        (f"{VALUES}\n{VALUES}", "line 2: more follows"),
        (str(np.zeros((40, 40), int)), "left cells out"),
        (GRID.replace("16 . .", "16 ."), "line 3: row 2 has 3 cells"),
        (GRID.replace("2 . . 4", "2 O . 4"), r"line 1, cell \(0, 1\): 'O'"),
        (GRID.replace("2 8 .", "2 8 foo"), r"line 4, cell \(3, 3\): 'foo'"),
        ("x x x x\n" + GRID, "line 1, cell"),
        ("2 foo\n2 4\n4 8", "line 1, cell"),
        (GRID.replace("16 ", "-16 "), "'-16'"),
        (GRID.replace("16 ", "16.5 "), "'16.5'"),
        (GRID.replace("16384", "131k"), "134,144 is not"),
        (str(VALUES)[:-1], "cut short"),
        (WEB[:-20], "not valid JSON"),
        ('{"grid": {"size": 4}}', "grid.cells"),
        (WEB.replace('"x": 0, "y": 2', '"x": 2, "y": 0'), "position"),
        ("2048", "two cells"),
        ("", "found no board"),
        ("null\n", "two cells"),
        ("just some words", "found no board"),
    ],
)
@pytest.mark.usefixtures("flags_in_messages")
def test_an_ambiguous_or_broken_board_gets_a_message(text, message):
    with pytest.raises(InputError, match=message):
        parse_board(text)


def test_limits():
    with pytest.raises(TooLarge, match="exponent"):
        parse_board("2^100001 2 /")
    with pytest.raises(TooLarge, match="rank"):
        parse_board("100001 2 /", notation="ranks")


@pytest.mark.filterwarnings("error::UserWarning")
@given(st.sampled_from(["2048", "threes", "fibonacci"]), st.integers(1, 5), st.integers(1, 5), st.data())
def test_a_printed_board_pastes_back_in(game, rows, cols, data):
    cols += rows * cols == 1
    line = st.lists(st.sampled_from([0, 0, 1, 2, 3, 11, 70, 3000]), min_size=cols, max_size=cols).map(tuple)
    board = Board(tuple(data.draw(line) for _ in range(rows)), get_rules(game).tiles)
    for text in (str(board), repr(board), json.dumps(board.to_json()), json.dumps({"board": board.to_json()})):
        assert read_board(text, game) == board


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(list(FORMS.values())), st.data())
def test_a_damaged_board_never_crashes_the_reader(text, data):
    cut = data.draw(st.integers(0, len(text)))
    damaged = (
        text[:cut] + data.draw(st.text('02 ,;/|[]"{\n\t&\\-a', max_size=3)) + text[cut + data.draw(st.integers(0, 9)) :]
    )
    try:
        board = parse_board(damaged)
    except InputError:
        return
    assert Board.from_values(board.values) == board


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.filterwarnings("ignore:left out, as no part of the board")
def test_the_referees_report_pastes_back_in(game):
    record = random_game(4, 4, game)
    for moves in (record.moves, record.moves[:3], record.moves * 2, record.moves[:1] * 9):
        verdict = replay(replace(record, moves=moves))
        assert parse_board(str(verdict), game) == verdict.board


def test_files_are_told_from_inline_boards(tmp_path):
    (tmp_path / "my board.csv").write_text(CSV)
    assert read_board(str(tmp_path / "my board.csv")).values == read_board(FORMS["inline"]).values == VALUES
    for missing in ("missing.txt", "missing", "~$missing.txt", str(tmp_path / "none"), tmp_path):
        with pytest.raises(InputError, match="cannot read"):
            read_board(missing)
