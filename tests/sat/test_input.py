"""Patterns, scripts and models as people write them, and the requests that are refused."""

from dataclasses import replace

import pytest

from toolkit.errors import InputError, TooLarge
from toolkit.formats import parse_board
from toolkit.formats.boards import read_pattern
from toolkit.formats.dimacs import read_model
from toolkit.formats.scripts import parse_script
from toolkit.games import get_rules
from toolkit.sat import ask, decide, encode
from toolkit.sat.circuit import Formula

EASY = ask("2 2/. .", tile=4, moves=1)
HOSTILE = ask("2 2/. .", tile=4, moves=1, spawns="hostile")
HARD = ask("new:4x4", tile=96, moves=45, game="threes")


@pytest.mark.parametrize(
    "text",
    [
        "1K ? ./? 2 ?",
        "The goal?\r\n1024,?,0\r\n?,2,?\r\n",
        "1024;?;\n?;2;?",
        "1024\t?\t\n?\t2\t?",
        '[[1024, "?", 0], ["?", 2, "?"]]',
        "|1024| ? |   |\n| ?  | 2 | ? |",
        "2^10 \uff1f -; ? 2 ?",
    ],
)
def test_a_pattern_reads_like_a_board(text):
    assert read_pattern(text) == ((10, None, 0), (None, 1, None))


def test_a_board_has_no_wildcards():
    with pytest.raises(InputError, match=r"cell \(0, 1\): '\?'"):
        parse_board("2 ?/4 8")


@pytest.mark.parametrize(
    "text",
    [
        "0 1 2\n-\n1 0 4 1 1 2",
        "# spawns\r\n0,1,2\r\n\r\nnone\r\n1,0,4,1,1,2\r\n,,\r\n".encode("utf-16"),
        "Row;Column;Value\n0;1;2.0\n-;;\n1;0;4;1;1;2",
        "(0, 1, 2),\n.\n[(1, 0, 4), (1, 1, 2)]  # two at once",
        "size 2 2\nspawns free\nstart 0 0 2\nD 0 1 2\nL\nU 1 0 4 1 1 2",
    ],
)
def test_a_script_reads_in_its_common_forms(text):
    assert parse_script(text, (2, 2)).spawns == (((0, 1, 2),), (), ((1, 0, 4), (1, 1, 2)))


def test_a_header_names_the_columns_of_a_script():
    table = ',Tile,Column,Row,Remark\n0,4,1,0,"first, and best"\n1,-,,,\n2,2,0,1,'
    assert parse_script(table, (2, 2)).spawns == (((0, 1, 4),), (), ((1, 0, 2),))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "found no spawns"),
        ("0 1 2\n0 1", "line 2: each tile takes three numbers"),
        ("0 1 2\n\n2 2 2", r"line 3: cell \(2, 2\) is off the 2x2 board"),
        ("0 1 3", "line 1: 3 is not a 2048 tile"),
        ("0 1 0", "line 1: a spawned tile"),
        ("0 1 2 0 1 4", "two tiles in one move"),
        ("My spawns\n0 1 2", "line 1: .* put # before a title"),
        ("0,1,2\n#REF!,1,2", "line 2: expected `ROW COLUMN VALUE`"),
        ("col,row,value\n0,1,2,1,1,2", "line 2: this line has more cells"),
    ],
)
def test_a_faulty_script_names_its_line(text, message):
    with pytest.raises(InputError, match=message):
        parse_script(text, (2, 2))


@pytest.mark.parametrize(
    "text",
    [
        "c CaDiCaL\ns SATISFIABLE\nv 1 -2\nv 3 0\nc exit 10\n",
        "SAT\r\n1 -2 3 0\r\n",
        "[1, -2, 3]",
        "WARNING: for repeatability\n| 100 | 7 |\ns SATISFIABLE\nv 1 -2 3 0",
    ],
)
def test_a_model_reads_as_solvers_print_it(text, tmp_path):
    (tmp_path / "model").write_text(text)
    assert read_model(tmp_path / "model") == [1, -2, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("c done\ns UNSATISFIABLE", "line 2: .* no model"),
        ("s SATISFIABLE", "found no model"),
        ("p cnf 2 1\n1 2 0", "this is a formula"),
        ("v 1 x 0", "line 1: .* 'x'"),
        ("v 1 0\nv -1 0", "line 2: a second model"),
    ],
)
def test_a_faulty_model_names_its_line(text, message, tmp_path):
    (tmp_path / "model").write_text(text)
    with pytest.raises(InputError, match=message):
        read_model(tmp_path / "model")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tile": None}, "give a goal"),
        ({"tile": 5}, "the goal: 5 is not a 2048 tile"),
        ({"goal": "? ? ?/? ? ?"}, "the goal: the board is 2x3, but the start is 2x2"),
        ({"goal": "2048"}, "write --tile 2048"),
        ({"board": 7}, "expected a board"),
        ({"moves": -1}, "moves must be"),
        ({"board": ". ./. ."}, "write new:2x2"),
        ({"board": "new:4"}, "rows and columns"),
        ({"board": parse_board("2 2/. ."), "game": "threes", "tile": 3}, "holds 2048 tiles"),
        ({"spawns": "random"}, "helpful, none, hostile or a script file"),
        ({"spawns": [(0, 1)]}, "move 1: expected"),
        ({"deck": [1]}, "has no cards"),
        ({"board": "new:2x2", "game": "threes", "tile": 3, "deck": [1]}, "an opening"),
        ({"game": "threes", "tile": 3, "deck": [4, 4, 4]}, "not their counts"),
        ({"game": "threes", "tile": 3, "deck": [1] * 5}, "a deck has 4"),
        ({"game": "threes", "tile": 3, "deck": [1], "next": 2}, "no 2 left"),
        ({"game": "threes", "tile": 3, "next": 6}, "needs a 48"),
    ],
)
@pytest.mark.usefixtures("flags_in_messages")
def test_a_faulty_question_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        ask(**{"board": "2 2/. .", "tile": 8, "moves": 2, **options})


@pytest.mark.usefixtures("flags_in_messages")
def test_a_board_that_could_be_an_opening_gets_a_fresh_deck_and_a_note():
    with pytest.warns(UserWarning, match="--deck 1 2 3"):
        question = ask("2 3 2 ./3 1 3 2/1 1 . ./. . . .", over=True, moves=7, game="threes")
    assert decide(question).record.deck == (1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3)


def test_rows_of_values_are_a_board_and_a_record_is_a_script():
    game = decide(ask([[2, 2], [0, 0]], tile=8), shortest=True).record
    assert decide(ask("2 2/. .", tile=8, moves=2, spawns=game)).answer == "yes"


def test_a_short_script_gets_a_note():
    with pytest.warns(UserWarning, match="ends after 1 move"):
        ask("2 2/. .", tile=8, moves=2, spawns=[(1, 1, 2)])


@pytest.mark.parametrize(
    ("question", "options", "message"),
    [
        (EASY, {"solver": "z3"}, "unknown solver"),
        (EASY, {"solver": "kissat", "shortest": True}, "cannot honour --shortest"),
        (HOSTILE, {"solver": "kissat"}, "cannot honour hostile"),
        (EASY, {"solver": "kissat", "proof": "p"}, "no DRAT proof"),
        (EASY, {"solver": "maplesat", "proof": "p"}, "no DRAT proof"),
        (EASY, {"solver": "direct", "proof": "p"}, "no DRAT proof"),
        (HOSTILE, {"proof": "p"}, "give a QBF"),
        (EASY, {"solver": "depqbf"}, "--spawns hostile"),
        (EASY, {"seconds": float("nan")}, "above 0"),
        (EASY, {"aids": ["magic"]}, "unknown aid"),
        (EASY, {"dimacs": "-"}, "needs a file's name"),
        (EASY, {"dimacs": "missing/f.cnf"}, "no such folder"),
        (EASY, {"dimacs": "same", "proof": "./same"}, "cannot hold both"),
        (ask("2 2/. .", tile=4), {}, "--shortest"),
        (ask("2 2/. .", tile=4, spawns="none"), {"shortest": True}, "for ever"),
        (ask("2 2/. .", tile=4, spawns="hostile"), {"shortest": True}, "hostile spawns need"),
    ],
)
@pytest.mark.usefixtures("flags_in_messages")
def test_a_request_that_cannot_be_honoured_is_refused(question, options, message):
    with pytest.raises(InputError, match=message):
        decide(question, **options)


def test_a_missing_depqbf_says_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="apt install depqbf"):
        decide(HOSTILE, solver="depqbf")


def test_kissat_answers_what_it_can():
    assert [decide(EASY.within(moves), solver="kissat").answer for moves in (0, 1)] == ["no", "yes"]


@pytest.mark.usefixtures("flags_in_messages")
def test_a_slide_rule_that_may_leave_no_room_has_no_formula():
    rules = replace(get_rules(), slide_rule=lambda line, tiles: (line[::-1], ()))
    question = ask("2 4/. .", goal="4 2/? ?", moves=1, game=rules)
    with pytest.raises(InputError, match="--solver direct"):
        decide(question)
    assert decide(question, solver="direct").answer == "yes"


@pytest.mark.parametrize(
    ("board", "options", "message"),
    [
        ("new:30x30", {"moves": 500}, r"20,000,000 clauses; at most \d+ moves fit"),
        ("new:3000x3000", {"moves": 1}, "smaller board"),
        ("new:3000x3000", {"moves": 1, "game": "threes"}, "smaller board"),
        ("new:2x2", {"moves": 10**12}, "10,000 moves"),
        ("new:2x2", {"moves": 101, "spawns": "hostile"}, "100 moves"),
        ("new:4x4", {"moves": 1, "spawns": "hostile", "game": "threes"}, "50,000 openings"),
        ("1 2/. .", {"moves": 200, "game": get_rules("threes", deck=(999, 999, 999))}, "clauses"),
        ("2^5000 ./. .", {"moves": 1}, "rank 1,000"),
    ],
)
def test_a_large_instance_is_refused_before_it_is_built(board, options, message, monkeypatch):
    monkeypatch.delattr(Formula, "variable")
    with pytest.raises(TooLarge, match=message):
        decide(ask(board, over=True, **options))


def test_force_lifts_the_size_limit_and_a_growing_formula_stops_at_it(monkeypatch):
    monkeypatch.setattr("toolkit.sat.ceilings.MAX_CLAUSES", 30_000)
    question = ask("new:4x4", tile=32, moves=9)
    with pytest.raises(TooLarge):
        encode(question)
    assert decide(question, force=True).answer == "yes"
    found = decide(question, shortest=True)
    assert (found.answer, "limit" in found.reason) == ("unknown", True)
    assert 0 < found.ruled_out < 8


@pytest.mark.parametrize(
    "options", [{}, {"shortest": True}, *({"solver": solver} for solver in ("direct", "glucose", "kissat"))]
)
def test_a_spent_budget_is_unknown(options):
    found = decide(HARD, seconds=0.3, **options)
    assert (found.answer, found.reason, found.record) == ("unknown", "the limit of 0.3 s ran out", None)


@pytest.mark.parametrize(
    ("limit", "options"),
    [("direct.MAX_CELLS_HELD", {"solver": "direct"}), ("qbf.MAX_BOUNDARY_LITERALS", {})],
)
def test_full_memory_is_unknown(limit, options, monkeypatch):
    monkeypatch.setattr(f"toolkit.sat.{limit}", 100)
    assert decide(ask("4 2 ./. 2 8", tile=16, moves=4, spawns="hostile"), **options).answer == "unknown"


def test_a_yes_is_true_and_a_no_is_false():
    assert [bool(decide(ask("2 2/. .", tile=tile, moves=1))) for tile in (4, 8)] == [True, False]
