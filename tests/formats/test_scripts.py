"""Spawn scripts as tables, with their columns, gaps and wrappings."""

import gzip

import pytest

from toolkit.errors import InputError, TooLarge
from toolkit.formats.scripts import parse_script
from toolkit.sat import ask, decide

pytestmark = pytest.mark.filterwarnings("error")

A, B = (0, 1, 2), (1, 0, 4)


def spawns(text):
    return list(parse_script(text, (2, 3)).spawns)


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("move,row,col,value\n2,0,1,2\n", [(), (A,)]),
        ("move,row,col,value\n2,0,1,2\n1,1,0,4\n", [(B,), (A,)]),
        ("move,row,col,value\n1,0,1,2\n1,1,0,4\n", [(A, B)]),
        ("Row;Col;Tile;Turn No.\n0;1;2;1,0\n;;;\n1;0;4;3,0\n;;;4", [(A,), (), (B,), ()]),
        ("Move #,Row,Col,Value\n2,0,1,2", [(), (A,)]),
        ("none\n# row col value\n0 1 2", [(), (A,)]),
        ("step row col value\n3 0 1 2", [(), (), (A,)]),
        (",move,row,col,value\n0,2,0,1,2\n1,3,-,-,-", [(), (A,), ()]),
        ("# move row col value\n2 0 1 2", [(), (A,)]),
        ("0.000000000000000000e+00 1.0E+00 2.000000000000000000e+00", [(A,)]),
        ("# col,row,value\n1,0,2", [(A,)]),
        ("# move row col value\n0 1 2", [(A,)]),
        ("# each has a value, row and col\n0 1 2", [(A,)]),
        ("#,row,col,value\n1,0,1,2", [(A,)]),
        ("move,row,col,value\nL,0,1,2\nU,1,0,4", [(A,), (B,)]),
        (",,\nrow,col,value\n0,1,2\n,,\n", [(A,)]),
        ("[\n[],\n[(0, 1, 2)],\n(),\n]", [(), (A,), ()]),
        ("row,col,value\nNaN,NaN,NaN\n0,1,2", [(), (A,)]),
        ("```\n0 1 2\n-\n```\n", [(A,), ()]),
        ("sep=,\nrow,col,value\n0,1,2\n", [(A,)]),
        ('"-\\nnone\\n0 1 2"', [(), (), (A,)]),
        ("0 1 2\n\n-\n\n1 0 4\n", [(A,), (), (B,)]),
        ("# start 0 0 2\n#0 0 2\n### 2048 ###\n0 1 2 #TODO", [(A,)]),
        (gzip.compress(b"0 1 2"), [(A,)]),
    ],
)
def test_a_table_gives_each_spawn_to_its_move(text, right):
    assert spawns(text) == right


@pytest.mark.parametrize(
    ("text", "right", "note"),
    [
        ("move,row,col,value\n0,0,1,2\n1,1,0,4", [(A,), (B,)], "line 2: move 0 is read as the first move"),
        ("Zug,row,col,value\n2,0,1,2\n5,1,0,4", [(A,), (B,)], "'zug' is not used; each line is one move"),
        ("0 1 2\n\n1 0 4\n-", [(A,), (B,), ()], "line 2 is blank, and is no move"),
        ("Spawns,,\n,,\nrow,col,value\n0,1,2", [(A,)], "titles above the header: line 1"),
        ("row,col,value\n-,-,-\n0,1,2", [(), (A,)], "line 2 is read as a move without a spawn"),
        ("My script:\n```\n0 1 2\n```", [(A,)], r"line 1 \('My script:'\)"),
    ],
)
def test_what_is_not_used_gets_a_note(text, right, note):
    with pytest.warns(UserWarning, match=note):
        assert spawns(text) == right


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("row,col,value\n,,\n0,1,2\n", "line 2: this empty row may be a move without a spawn"),
        ("0\t1\t2\n\t\t\n1\t0\t4", "line 2: this empty row"),
        ('0 1 2\n""\n1 0 4', "line 2: this empty row"),
        ("move,row,col,value\n0,0,0,2\n0,1,1,2\n1,0,1,2", "line 2: move 0 may be the opening"),
        ("move,row,col,value\n1,0,0,2\n,1,1,2", "line 3: the column move needs a move's number"),
        ("move,row,col,value\n1,0,0,2\n-1,1,1,2", "line 3: the column move needs"),
        ("move,row,col,value\n1.5,0,0,2", "line 2: the column move needs"),
        ("move,row,col,value\n1,0,0,2\n1,0,0,4", "line 2 and others of move 1: .* two tiles"),
        ("0,1,2\n#SPILL!,1,2\n1,0,4", "line 2: .*#SPILL!"),
        ("row;col;value;remark\n#NV;1;2;odd one\n1;0;4;", "line 2: .*#NV"),
        ("0,1,2\n###,1,2", "line 2: .*###"),
        ("0,,1,2", "line 1: a cell is blank"),
        ("x,y,value\n0,1,2", "line 1: programs disagree on x and y"),
    ],
)
def test_a_doubt_gets_a_message(text, message):
    with pytest.raises(InputError, match=message):
        spawns(text)


def test_a_move_past_the_limit_is_refused():
    with pytest.raises(TooLarge, match=r"line 2: .* 10,000,000 moves"):
        spawns("move,row,col,value\n99999999999,0,1,2")


@pytest.mark.parametrize(("move", "answer"), [(1, "yes"), (2, "no")])
def test_the_move_column_decides_the_answer(move, answer, tmp_path):
    (path := tmp_path / "spawns.csv").write_text(f"move,row,col,value\n{move},0,1,2\n3,,,\n")
    assert decide(ask(". . 2/", tile=4, moves=2, spawns=path)).answer == answer


def test_another_programs_game_gives_its_spawns():
    episode = "p:e@1000|81D1#LF1#R[4]A2|e@1050"
    assert parse_script(episode, (4, 4)).spawns == (((3, 3, 2),), ((2, 2, 4),))
