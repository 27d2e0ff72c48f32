"""Boards among other lines, and what only looks like a comment, a title or a header."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolkit import board as command
from toolkit.errors import InputError, TooLarge
from toolkit.formats import parse_board, read_board
from toolkit.formats.boards import read_hinted_board
from toolkit.games import get_rules

pytestmark = pytest.mark.filterwarnings("error")

RIGHT = "2 . . ./8 4 . ./. . 2 ./. . . ."
GRID = "    2    0    0    0\n    8    4    0    0\n    0    0    2    0\n    0    0    0    0\n"
CSV = "2,0,0,0\n8,4,0,0\n0,0,2,0\n0,0,0,0\n"
LISTS = "[[2, 0, 0, 0],\n [8, 4, 0, 0],\n [0, 0, 2, 0],\n [0, 0, 0, 0]]"
BOX = "| 2 |   |   |   |\n| 8 | 4 |   |   |\n|   |   | 2 |   |\n|   |   |   |   |\n"
RANKS = "[1, 0, 0, 0, 3, 2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0]"
THREES = "[[ 3  0  2  1]\n [ 6  1  0  0]\n [ 0 24  0  3]\n [ 2  0  0  0]]\n"
THREES_RIGHT = "3 . 2 1/6 1 . ./. 24 . 3/2 . . ."


def before_each(margin, text):
    return "".join(f"{margin.format(index)}{line}\n" for index, line in enumerate(text.splitlines()))


@pytest.mark.parametrize(
    "text",
    [
        *(GRID.replace("0", mark) for mark in ("__", "____", "--", "..", "....")),
        GRID.replace("    ", " ___").replace("0", "_"),
        *(before_each(margin, GRID) for margin in ("> ", "// ", "% ", "row {}: ", "[{},] ", "12:00:0{} INFO: ")),
        before_each("> ", BOX),
        before_each("> ", "board = " + LISTS),
        f"Board: {RIGHT}",
        json.dumps(GRID),
        repr(CSV.replace("\n", "\r\n").encode()),
        f"ObservationString(0) = {json.dumps(GRID)}",
        GRID.replace("\n", "\\n"),
        repr(CSV.replace(",", "\t")),
        f"np.asarray({LISTS}, np.uint16)",
        f"x = torch.LongTensor({LISTS})",
        f"tf.Tensor(\n{LISTS}, shape=(4, 4), dtype=int32)",
        f"Array({LISTS}, dtype=int32, weak_type=True)",
        "let board = vec!" + LISTS.replace(" [", " vec![") + ";",
        f"~~~text\n{GRID}~~~",
        f"# my own board\n# 4 x 4\n#####\n{GRID}",
        GRID.replace("\n", " #top\n"),
        GRID.replace("\n", " # 1\n", 1),
        json.dumps(json.loads(LISTS), indent=1),
        "".join(f"{line}  # {row}\n" for row, line in enumerate(GRID.splitlines())),
        CSV.replace("\n", " # 1\n"),
        BOX.replace("   |", " - |").replace("\n", "\n|---|---|---|---|\n", 1),
        f"Here it is:\n```\n{GRID!r}\n```",
        json.dumps({"board": GRID}),
        f"self.board: list = Board(cells={LISTS})",
        f"Int8{LISTS}",
        f"`{RIGHT}`",
        f"#comment,,,\n{CSV}",
    ],
)
def test_more_forms_of_one_board(text):
    assert parse_board(text).inline() == RIGHT


@pytest.mark.parametrize(
    ("text", "options", "right"),
    [
        ("2  __ __ __\n8  4  __ __\n32 2  __ 2\n64 16 8  4\n", {}, "2 . . ./8 4 . ./32 2 . 2/64 16 8 4"),
        ("-- --\n 2 --\n 4  8", {}, ". ./2 ./4 8"),
        (f"jnp.int32({RANKS})", {"notation": "ranks"}, RIGHT),
        ("ga98123400000001", {}, "65536 1024 512 256/2 4 8 16/. . . ./. . . 2"),
        ("HG00 0000 0000 0001", {}, "131072 65536 . ./. . . ./. . . ./. . . 2"),
        ("board: ga98123400000001", {}, "65536 1024 512 256/2 4 8 16/. . . ./. . . 2"),
        ("[0000000100230a45]", {"notation": "word"}, "32 16 1024 ./8 4 . ./2 . . ./. . . ."),
        ("[1000000000000002]", {"notation": "word"}, "4 . . ./. . . ./. . . ./. . . 2"),
        ("[0000000100230a10|0003]", {"notation": "word"}, "65536 131072 1024 ./8 4 . ./2 . . ./. . . ."),
        ("board = 0x0000_0100_0023_0001ULL;", {"notation": "word"}, RIGHT),
        ("000f010f023fffff", {"shape": (3, 3)}, ". . ./. 2 ./. 4 8"),
        ("120f 030f 145f ffff", {"shape": (3, 3)}, "2 4 ./. 8 ./2 16 32"),
        ("0xfffff541f030f021", {"shape": (3, 3), "notation": "word"}, "2 4 ./. 8 ./2 16 32"),
        ("ffff1200f003ffff", {"shape": (2, 4)}, "2 4 . ./32768 . . 8"),
        ("000000000012ffff", {"shape": (3, 4)}, ". . . ./. . . ./. . 2 4"),
        ("1f000000000000ff", {"game": get_rules(walls=[(0, 1), (3, 3)])}, "2 X . ./. . . ./. . . ./. . 32768 X"),
        ("0,1,2\n3,0,0\n0,0,6", {"game": "threes", "shape": (2, 3)}, "3 . ./. . 6"),
        ("0,1,2\n3,0,0\n0,0,6", {"game": "threes", "shape": (3, 3)}, ". 1 2/3 . ./. . 6"),
        ("0,3,6\n1,0,1\n2,0,0", {"game": "threes", "shape": (3, 2)}, "3 6/. 1/. ."),
        ("0 1 2/3 0 0/0 0 6", {"game": "threes"}, ". 1 2/3 . ./. . 6"),
        ("1 3 . .\n2 . 6 .\n3 . . 1", {"game": "threes"}, "1 3 . ./2 . 6 ./3 . . 1"),
    ],
)
def test_forms_with_their_own_reading(text, options, right):
    assert parse_board(text, **options).inline() == read_board(text, **options).inline() == right


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("# State 9\n" + before_each("# ", GRID), "the # before each row is read as a margin"),
        (before_each("-- ", GRID), "the -- before each row is read as a margin"),
        (f"#NV,foo,0,0\n{CSV}", "as comments: line 1"),
        (before_each("#", BOX), "margin"),
        (f"{BOX}score 1300 max 128 sum 264\n***** down 0.512 < right 1.000 *****\n", r"line 5 \('score 1300.* line 6"),
        (f"{GRID}0.51 0.49 L", "line 5"),
        (f"{GRID}deck: 1 1 2 3 3", "line 5"),
        (f"SCORE\n1300\nBEST\n2048\n{GRID}", r"line 2 \('1300'\)"),
        (f"4 4\n{GRID}", r"line 1 \('4 4'\)"),
        (f"{GRID}\n1300", "line 6"),
        (f"{BOX}L 0.5 0.25 0.125", "line 5"),
        (f"{LISTS}\nlegal: [0, 1, 2, 3]", "line 5"),
        (f"reward = [0. 4.]\nboard = {LISTS}", "line 1"),
        (f"{LISTS}\nnext tile: [2]", "line 5"),
        (f"Score,1200,,\n{CSV}", "line 1"),
        (f"{GRID}abc 2 def 4", "line 5"),
        (f"# 2 4 8 16\n{GRID}", r"as comments: line 1 \('# 2 4 8 16'\)"),
        (f"--  --  -  -\n{GRID}--  --  -  -", "as drawn lines: line 1 .* line 6"),
        (f"-  -  -  -\n{GRID}-  -  -  -", "as drawn lines"),
        ("0,1,2,3\n" + CSV, "line 1: this row is read as a header"),
        (before_each("{},", CSV), "the first column is read as an index"),
        (",1,2,3,4\n1,2,0,0,0\n2,8,4,0,0\n3,0,0,2,0\n4,0,0,0,0", "numbering"),
    ],
)
def test_a_note_names_what_is_left_out(text, note):
    with pytest.warns(UserWarning, match=note):
        assert parse_board(text).inline() == RIGHT


@pytest.mark.parametrize(
    ("text", "options", "note"),
    [
        ("120f030f145fffff", {}, "if it is a wall.* --size 3x3"),
        ("ffff12000003ffff", {}, "--size 2x4"),
        ("1f000000000000ff", {}, "--wall 0,1 --wall 3,2 --wall 3,3"),
        ("1000000100230045", {"notation": "word"}, "read as a decimal number"),
        ("0,1,2,3\n3,0,0,0\n0,0,0,0\n0,6,0,0", {"game": "threes"}, "may be a header.* --size 3x4 if it is"),
        ("0,3,0,6\n1,0,0,2", {"game": "threes"}, "may be an index"),
        ("before: [2, 0, 0, 2]\nafter: [4, 0, 0, 0]", {}, "different names"),
        (f"N/A,,,\n{CSV[8:]}", {}, "line 1"),
    ],
)
@pytest.mark.usefixtures("flags_in_messages")
def test_a_rival_reading_gets_a_note(text, options, note):
    with pytest.warns(UserWarning, match=note):
        parse_board(text, **options)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("2,4,8,16\n4,8,16,32\n0,0,2,0\n#SPILL!,2,4,8\n", {}, r"line 4, cell \(3, 0\): '#SPILL!'"),
        ("#NV;4;8;16\n4;8;16;32\n0;0;2;0\n2;2;4;8\n", {}, r"line 1, cell \(0, 0\): '#NV'"),
        ("#\u041d/\u0414;;\n4;8;16\n;;2", {}, r"cell \(0, 0\): '#\u041d/\u0414'"),
        ("#\u00a1DIV/0!\t2\n4\t8", {}, r"cell \(0, 0\)"),
        ("2,4,#WERT!\n4,8,#WERT!", {}, r"cell \(0, 2\)"),
        ("#NV;4\n#NV;8", {}, r"cell \(0, 0\)"),
        ("2,4,8\n####,####,####\n4,2,8", {}, r"cell \(1, 0\)"),
        ("2 4 # #\n4 8 # #", {}, r"line 1, cell \(0, 2\): '#' .* a wall is written X"),
        ("2 # 4\n4 # 8", {}, r"cell \(0, 1\)"),
        ("2 4 8\n4 8 2\n# # #", {}, r"cell \(2, 0\)"),
        ("2 4 #/4 8 #", {}, r"cell \(0, 2\)"),
        ("| 2 | # |\n| 4 | # |", {}, r"cell \(0, 1\)"),
        ("0,3,6,0,0\n1,0,1,0,0\n2,0,0,2,0\n3,0,0,0,12\n", {"game": "threes"}, "may be an index.* --size 4x4 if it is"),
        ("|0|3|6|0|\n|1|0|1|0|\n|2|0|0|2|", {"game": "threes"}, "may be an index"),
        ("1,3,6,0\n2,0,1,0\n3,0,0,2", {"game": "threes"}, "may be an index"),
        ("0 1 0 0 0\n1 0 1 0 0\n2 0 0 2 0\n3 0 0 0 5", {"notation": "ranks"}, "may be an index"),
        ("0,1,2\n3,0,0\n0,0,6", {"game": "threes"}, "may be a header.* --size 2x3 if it is, or --size 3x3"),
        ("1;2;3\n3;0;0\n0;0;6\n1;1;1\n2;2;2", {"game": "threes"}, "may be a header"),
        ("0x000f010f023fffff", {"shape": (2, 4), "notation": "hex"}, "16 hex digits, but 2x4 has 8 .* it is 3x3"),
        ("[0000000100230a45]", {}, "give --notation word"),
        ("[0000000100230a45|0001]", {"notation": "word"}, "past 17"),
        ('{"board": [[2, 0]]}\n{"board": [[0, 2]]}', {}, "line 2: a second board"),
        (f"np.array({RANKS}).reshape(2, 8)", {"notation": "ranks"}, "more follows"),
        (f"{GRID}After the move:\n{GRID}", {}, "line 5"),
        (f"{CSV[8:]}l6,4", {}, "line 4"),
        ("|\n|\n|", {}, "found no board"),
        ("|", {}, "found no board"),
        (",0,1\n0,,\n1,,", {}, "found no board"),
        (f"{GRID}2 4 8", {}, "line 5: row 4 has 3 cells"),
    ],
)
@pytest.mark.usefixtures("flags_in_messages")
def test_what_may_be_a_cell_is_never_dropped(text, options, message):
    with pytest.raises(InputError, match=message):
        parse_board(text, **options)


@given(st.sampled_from([" ", ",", ";", "\t", " | "]), st.integers(2, 4), st.integers(2, 4), st.data())
def test_no_faulty_cell_shrinks_a_board(separator, height, width, data):
    rows = [[data.draw(st.sampled_from(["0", "2", "16", "1024"])) for _ in range(width)] for _ in range(height)]
    fault = data.draw(st.sampled_from(["#", "#NV", "#SPILL!", "#N/D", "###", "Err:502", "foo", "O", "l6", "N/A"]))
    rows[data.draw(st.integers(0, height - 1))][data.draw(st.integers(0, width - 1))] = fault
    with pytest.raises((InputError, UserWarning)):
        parse_board("\n".join(map(separator.join, rows)))


@pytest.mark.parametrize(
    ("hint", "cards"),
    [
        ("next tile: [2]", (2,)),
        ("Next: 3", (3,)),
        ("next: 2  # from the screen", (2,)),
        ("next: 2 (red)", (2,)),
        ("# The next card is 1.", (1,)),
        ("hint 6 12 24", (6, 12, 24)),
        ("Score: 120  Next: 12/6", (6, 12)),
        ("next = [6, 12] | score: 4", (6, 12)),
        ("next: +", ()),
        ("Score: 120", None),
    ],
)
def test_a_hint_above_or_below_the_board(hint, cards):
    for text in f"{THREES}{hint}", f"{hint}\n{THREES}":
        board, read = read_hinted_board(text)
        assert (board.inline(), read) == (THREES_RIGHT, cards)


def test_a_hint_is_written_like_the_cells():
    assert read_hinted_board('{"board": [[4, 0]], "next": 5}', notation="ranks").next == (12,)


@pytest.mark.usefixtures("flags_in_messages")
def test_a_hint_that_is_not_used_gets_a_note():
    with pytest.warns(UserWarning, match=r"--next: line 5 \('next tile: \[2\]'\)"):
        assert parse_board(THREES + "next tile: [2]", "threes").inline() == THREES_RIGHT
    with pytest.warns(UserWarning, match="no hint of the form"):
        assert read_hinted_board(THREES + "Next up will be a 2").next is None
    for hint, reason in ("next: 5", "5 is not"), ("next: red", "'red'"), ("next: 1\nnext: 2", "they differ"):
        with pytest.warns(UserWarning, match=reason):
            assert read_hinted_board(THREES + hint).next is None


@pytest.mark.parametrize(("hint", "shown"), [("next tile: [2]", [2]), ("next: +", "bonus"), ("", None)])
def test_the_command_shows_the_hint_and_reads_it_back(hint, shown, capsys):
    text = THREES.replace("24", "48") + hint  # no bonus comes before a 48
    for flags in [], ["--json"], ["--json"]:
        assert command.main([text, "--game", "threes", *flags]) == 0
        text, notes = capsys.readouterr()
        assert not notes
    assert json.loads(text)["next"] == shown


@pytest.mark.parametrize("cell", ["2 ", "2^10 ", ",", "| ", "2\n"])
def test_too_many_cells_are_refused_before_any_is_read(cell, monkeypatch):
    for module in "boards", "grids":
        monkeypatch.setattr(f"toolkit.formats.{module}.MAX_CELLS", 100)
    with pytest.raises(TooLarge, match="100 cells"):
        parse_board("@" + cell * 110)


def test_a_title_does_not_count_against_the_limit(monkeypatch):
    for module in "boards", "grids":
        monkeypatch.setattr(f"toolkit.formats.{module}.MAX_CELLS", 100)
    assert parse_board("Move 12\n" + ("2^10 " * 10 + "\n") * 10).shape == (10, 10)
