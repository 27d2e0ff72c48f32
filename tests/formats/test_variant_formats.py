"""Boards, patterns, scripts and records of walls, boxes and users' games."""

import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from tests.support.variants import HEXAGON_GAME, SMOOTH_GAME, THREE_WAY_GAME, Described, as_subclass
from toolkit import board as board_command
from toolkit import play as play_command
from toolkit.errors import InputError
from toolkit.formats import format_record, parse_board, parse_record, read_board
from toolkit.formats.boards import read_pattern
from toolkit.formats.records import can_be_named
from toolkit.formats.scripts import parse_script
from toolkit.games import Tiles, Topology, get_rules, odds_dealer, random_game, register_game
from toolkit.replay import replay

WALLED, CUBE = get_rules(walls=[(0, 1)]), get_rules(depth=2)
VARIANTS = [
    (WALLED, (2, 3)),
    (get_rules(walls=[(0, 0), (0, 1), (0, 2), (3, 2)]), (4, 3)),
    (get_rules(walls=[(0, 0)]), (4, 1)),
    (get_rules(walls=[(0, 0)]), (1, 4)),
    (CUBE, (2, 2)),
    (CUBE, (1, 2)),
    (get_rules(depth=3), (1, 1)),
    (get_rules("fives", depth=3, walls=[(2, 1)]), (2, 3)),
    (get_rules("fives"), (4, 4)),
    (HEXAGON_GAME, (3, 3)),
    (replace(HEXAGON_GAME, walls=((2, 2),)), (5, 5)),
    (SMOOTH_GAME, (2, 3)),
    (THREE_WAY_GAME, (3, 3)),
]
each_variant = pytest.mark.parametrize(("rules", "size"), VARIANTS, ids=str)


@each_variant
@pytest.mark.filterwarnings("error")
def test_a_printed_board_pastes_back_in(rules, size):
    seen = [rules.empty_board(*size)]
    random_game(*size, rules, max_moves=12, policy=lambda state, ways: seen.append(state.board) or ways[0])
    for board in seen:
        for text in str(board), board.inline(), repr(board), f"Board 4 x 4\n{board}\n".replace("X", "x"):
            assert read_board(text, rules) == read_board(text, rules, shape=size) == board
        assert parse_board(json.dumps({**rules.to_json(), "board": board.to_json()}), rules) == board


def test_a_box_in_other_forms():
    planes = np.array([[[2, 0], [0, 4]], [[0, 8], [16, 0]]])
    cube = CUBE.board(planes.reshape(4, 2).tolist())
    for text in str(planes), repr(planes), str(planes.tolist()), "2,\n,4\n,8\n16,", "2 .\n\n. 4\n\n. 8\n\n16 .":
        assert parse_board(text, CUBE) == cube
    assert parse_board("2 0 0 4 0 8 16 0", CUBE, shape=(2, 2)) == cube


class PowersOfTen(Tiles):
    def value(self, rank):
        return 10 ** (rank - 1) if rank else 0


@pytest.mark.parametrize(
    ("text", "rules", "message"),
    [
        ("2 X .\n. . X", "2048", r"line 1, cell \(0, 1\): X marks a wall.* give --wall 0,1 --wall 1,2$"),
        ("X X\n2 4\n4 8", "2048", r"cell \(0, 0\): X marks a wall"),
        ("2 . .\nX . 4", WALLED, r"line 2, cell \(1, 0\): X marks a wall.* give --wall 1,0$"),
        ("2 4 .\n. . 4", WALLED, r"line 1, cell \(0, 1\): a tile stands on a wall.* give no --wall$"),
        ("2 4 X\n. . 4", WALLED, r"cell \(0, 1\): a tile stands on a wall.* give --wall 0,2$"),
        ("2/4", WALLED, r"the wall \(0, 1\) is off the board"),
        ("2 . ./. . ./. . X", HEXAGON_GAME, r"cell \(0, 0\): the board of hexagon has no cell here"),
        ("X . ./. X ./. 2 X", HEXAGON_GAME, r"cell \(1, 1\).* give --wall 1,1$"),
        ("2 .\n. .\n\n. .\n. 4", "2048", "line 4: .* give --depth 2"),
        ("2 .\n. .\n\n. .\n. 4", "2048", "give --depth 2"),
        ("2 ./. .//. ./. 4//. ./. .", CUBE, "expected 2 planes .* give --depth 3"),
        ("2 .\n\n. .\n. .\n. 4", CUBE, "their rows are 1, 3"),
        ("2 ./. ./. 4", CUBE, "3 rows cannot be 2 planes"),
        ("2 . . . . . . . . . . . . . . 4", CUBE, "size of one plane"),
        (str([[[2, 0]] * 2] * 3), CUBE, "more follows"),
        (str([[[2, 0]] * 3] * 2), get_rules(depth=3), "expected 3 planes"),
        (json.dumps({**WALLED.to_json(), "board": [[2, 0], [0, 0]]}), "2048", "give --wall 0,1"),
        (json.dumps({**CUBE.to_json(), "board": [[2, 0], [0, 0]]}), "2048", "give --depth 2"),
        (json.dumps({**HEXAGON_GAME.to_json(), "board": [[0, 2, 0]] * 3}), "2048", "--variant FILE"),
        ("2 5/10 3", "2048", "--game fibonacci, --game fives"),
        ("1,000 10\n. .", replace(SMOOTH_GAME, tiles=PowersOfTen()), "may be 1 or 1000"),
    ],
)
@pytest.mark.usefixtures("flags_in_messages")
def test_a_board_that_disagrees_with_the_rules(text, rules, message):
    with pytest.raises(InputError, match=message):
        parse_board(text, rules)


def test_patterns_and_scripts_know_walls_and_planes():
    assert read_pattern("? X 4/. ? ?", WALLED) == ((None, 0, 2), (0, None, None))
    assert read_pattern("? 2//. ?", CUBE, shape=(1, 2)) == ((None, 1), (0, None))
    assert parse_script("3 1 4", (2, 2), CUBE).spawns == (((3, 1, 4),),)
    with pytest.raises(InputError, match="stands on a wall"):
        read_pattern("? 4 ?/? ? ?", WALLED)
    with pytest.raises(InputError, match=r"line 2: cell \(0, 1\) is a wall"):
        parse_script("0 0 2\n0 1 2", (2, 3), WALLED)


@each_variant
def test_a_record_of_a_variant_reads_back(rules, size):
    rules = rules if can_be_named(rules) else register_game("mine", rules)
    record = random_game(*size, rules, seed=1, max_moves=40)
    text = format_record(record)
    assert text.startswith("# record format 3\n")
    assert parse_record(text) == record


# What format 3 adds. Every later release must read it.
FORMAT_3 = """# record format 3
game fives
size 1 2
rule walls 1 1
rule depth 3
deck 2 5
next 5
start 0 0 2
start 1 0 3
F 2 0 5
"""


def test_format_3_opens_whole():
    record = parse_record(FORMAT_3)
    assert (record.rules, record.shape) == (get_rules("fives", walls=[(1, 1)], depth=3), (1, 2))
    assert format_record(record) == FORMAT_3
    assert parse_record(FORMAT_3.replace("F 2", "Front 2")) == record


@pytest.mark.parametrize(
    ("name", "rules", "size", "score"),
    [
        ("2048", get_rules(), (3, 4), 156),
        ("threes", get_rules("threes"), (3, 4), 132),
        ("threes-kylen314", get_rules("threes-kylen314"), (3, 4), 156),
        ("fibonacci", get_rules("fibonacci"), (3, 4), 65),
        ("2048-odds", get_rules(odds={2: 0.8, 4: 0.15, 8: 0.05}, opening=3), (4, 4), 112),
    ],
)
def test_the_first_release_wrote_the_same_bytes(name, rules, size, score):
    """The files, and the scores, are those of commit f50f5ea."""
    written = (Path(__file__).parent / "released" / f"{name}.txt").read_text()
    assert format_record(random_game(*size, rules, seed=5, max_moves=25)) == written
    assert replay(parse_record(written), new_game=True).score == score


def tuned(Opening=2, share="1/10", note=""):
    tiles = get_rules().tiles
    return replace(get_rules(), dealer=odds_dealer(tiles, {2: 1 - Fraction(share), 4: share}, Opening + len(note)))


def test_a_record_names_the_parameters_of_a_registered_game():
    register_game("tuned", tuned)
    rules = get_rules("tuned", Opening=3, share=Fraction(1, 3), note="a b", walls=[(0, 0)])
    text = format_record(record := random_game(3, 3, rules, max_moves=3))
    assert "rule Opening 3\nrule share 1/3\nrule note a b\nrule walls 0 0\n" in text
    assert parse_record(text) == record
    with pytest.raises(InputError, match="line 2: tuned cannot be made with this: ValueError"):
        parse_record("game tuned\nrule share much\nstart 0 0 2")
    for note in "a\nL", "a#b", "12":
        assert not can_be_named(get_rules("tuned", note=note))


def test_rules_without_a_name_are_not_written():
    for rules in HEXAGON_GAME, replace(get_rules(), walls=((0, 0),)), as_subclass(Described, get_rules()):
        with pytest.raises(InputError, match="register_game"):
            format_record(random_game(3, 3, rules, max_moves=1))


@pytest.mark.usefixtures("flags_in_messages")
def test_a_record_of_an_unregistered_game_runs_nothing(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text("open('ran', 'w').close()")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for name in "mine", "mine.py":
        with pytest.raises(InputError, match=r"line 2: unknown game .*--variant FILE\.py"):
            parse_record(f"# record format 3\ngame {name}\nstart 0 0 2\nUL 0 1 2")
    assert not (tmp_path / "ran").exists()


def test_a_games_own_directions_come_before_the_words():
    def slanted(rows, cols):
        return Topology.from_steps(get_rules().on(rows, cols).cells, {"U": (-1, 0), "UP": (-1, 1), "S": (1, 0)})

    register_game("slanted", replace(get_rules(), topology=slanted))
    assert [move.direction for move in parse_record("game slanted\nstart 0 0 2\nup\nU\ns").moves] == ["UP", "U", "S"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start 0 0 2\nF 0 1 2", "line 2: .*L, R, U or D, not 'F'.*rule depth 2"),
        ("game hexagon\nsize 3 3\nstart 1 1 2\nU 0 1 2", "line 4: .*L, R, UL, DR, UR or DL, not 'U'"),
        ("game hexagon\nsize 3 3\nstart 1 1 2\nNE 0 1 2", r"line 4: expected a move \(L, R, UL"),
        ("rule walls 1\nstart 0 0 2", "line 1: each wall takes a row and a column"),
        ("size 2 2\nrule walls 2 0\nstart 0 0 2", r"the wall \(2, 0\) is off the board"),
        ("rule depth 0\nstart 0 0 2", "line 1: depth must be"),
        ("rule depth 99999999\nstart 0 0 2", "too large"),
        ("size 1 1\nstart 0 0 2", "line 1: .*two cells"),
        ("game fives\ndeck 1 1 3\nstart 0 0 2", "line 2: .*`deck 2 2 5`"),
        ("game fives\nnext 5 10\nstart 0 0 2", "line 2: next takes one card"),
    ],
)
def test_a_malformed_record_of_a_variant(text, message):
    register_game("hexagon", HEXAGON_GAME)
    with pytest.raises(InputError, match=message):
        parse_record(text)


def test_the_two_commands_take_variants(capsys):
    flags = ["--game", "fives", "--depth", "2", "--wall", "3,1"]
    assert board_command.main(["2 ./. .//3 ./. X", *flags]) == 0
    shown = capsys.readouterr().out
    assert "on 2x2\n2 .\n. .\n\n3 .\n. X\n# legal slides: R D F B\n" in shown
    assert board_command.main([shown, *flags, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["board"] == [[2, 0], [0, 0], [3, 0], [0, 0]]

    assert play_command.main(["2", "2", "--depth", "2", "--wall", "3,1", "--odds", "2:0.5,8:0.5"]) == 0
    record = parse_record(capsys.readouterr().out)
    assert record.rules == get_rules(depth=2, walls=[(3, 1)], odds={2: 0.5, 8: 0.5})
    assert set(record.dealt) == {2, 8}
    assert {"F", "B"} & {move.direction for move in record.moves}


@pytest.mark.usefixtures("flags_in_messages")
def test_planes_on_one_line_are_still_read_as_a_rectangle_with_a_note():
    with pytest.warns(UserWarning, match="give --depth 2"):
        assert parse_board("2 ./. .//. ./. 4").shape == (4, 2)
