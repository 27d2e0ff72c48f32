"""Repeat counts in records, and the referee's quicker way through equal moves."""

import random
from dataclasses import replace

import pytest

from toolkit.errors import InputError, TooLarge
from toolkit.formats import format_record, parse_record
from toolkit.formats.scripts import parse_script
from toolkit.games import Move, Placement, Record, get_rules
from toolkit.games.record import Repeats, placements
from toolkit.replay import Timeline, replay

# What format 4 adds. Every later release must read it.
FORMAT_4 = """# record format 4
game 2048
size 2 12
start 0 0 2 0 1 2
start 1 3 8
repeat 100 R 0 0 2
D 0 0 4
repeat 3 L 1 11 4
"""
ENDLESS = "size 2 {cols}\nstart 0 0 2\nrepeat {count} R 0 0 2"


def test_a_repeat_count_stands_for_its_moves():
    record = parse_record(FORMAT_4)
    feed, down, left = (
        Move(way, (Placement(*spawn),)) for way, *spawn in [("R", 0, 0, 2), ("D", 0, 0, 4), ("L", 1, 11, 4)]
    )
    listed = (feed,) * 100 + (down,) + (left,) * 3
    assert (record.moves, hash(record.moves), len(record.moves)) == (listed, hash(listed), 104)
    for index in 0, 99, 100, -1, slice(98, 102), slice(None, None, -7), slice(200, None):
        assert record.moves[index] == listed[index]
    assert record.moves != listed[1:]
    assert format_record(record) == FORMAT_4
    assert format_record(replace(record, moves=listed)).startswith("# record format 1\n")
    assert replay(record) == replay(replace(record, moves=listed))
    assert (replay(record).legal, replay(record).board.tile_sum) == (True, 228)
    assert Timeline(record)[50].board == replay(replace(record, moves=listed[:50])).board
    assert len(parse_script(FORMAT_4, (2, 12)).spawns) == 104


def test_a_fault_names_its_line_and_its_move():
    verdict = replay(parse_record(ENDLESS.format(cols=10, count=5000) + "\nL 0 0 2"))
    assert (verdict.moves, verdict.fault.move, verdict.fault.line) == (1022, 1023, 3)
    assert verdict.board.values[0] == [2 << place for place in range(10)]
    assert replay(parse_record(FORMAT_4.replace("D 0 0 4", "D 0 0 8"))).fault.line == 7


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("repeat", "a count from 1"),
        ("repeat 0 R 0 0 2", "a count from 1"),
        ("repeat R 0 0 2", "a count from 1"),
        ("repeat 1,000 R 0 0 2", "without commas"),
        ("repeat many R 0 0 2", "'many'"),
        ("repeat 2 R 0 0", "three numbers"),
        ("repeat 1000000001 R 0 0 2", "limit of 1,000,000,000"),
        ("repeat 999999999 R 0..1 0 2", "limit of 30,000,000 spawns"),
    ],
)
def test_a_bad_repeat_is_refused_with_its_line(line, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        parse_record(f"start 0 0 2\n{line}")


def test_a_short_file_stands_for_bounded_work():
    with pytest.raises(TooLarge, match=r"line 4: .*limit of 1,000,000,000"):
        parse_record(ENDLESS.format(cols=40, count=10**9) + "\nL 0 9 2")
    with pytest.raises(TooLarge, match="limit is 20,000,000,000 cells"):
        replay(parse_record(ENDLESS.format(cols=40, count=10**9)))
    long = parse_record(ENDLESS.format(cols=40, count=10**8))
    for one_by_one in (
        Timeline,
        lambda record: record.dealt,
        lambda record: parse_script(format_record(record), (2, 40)),
    ):
        with pytest.raises(TooLarge, match="limit of 10,000,000"):
            one_by_one(long)
    assert "too long to check here" in long._repr_html_()


@pytest.mark.parametrize(
    "rules",
    [get_rules(), get_rules("fibonacci"), get_rules("threes"), get_rules(walls=[(1, 4)]), get_rules(depth=2)],
    ids=str,
)
def test_equal_moves_are_judged_as_if_one_by_one(rules):
    chance, longest = random.Random(4), 0
    for _ in range(60):
        empty = rules.empty_board(3, 10)
        board = empty.with_ranks({cell: chance.randint(1, 4) for cell in chance.sample(empty.empty_cells(), 18)})
        counted = []
        for direction in chance.choices(rules.directions(board), k=3):
            lane = chance.choice(rules.on(3, 10).lanes[direction])
            spawn = Placement(*chance.choice(lane[-2:]), rules.tiles.value(chance.choice((1, 1, 2))))
            counted.append((Move(direction, (spawn,)), chance.choice((1, 2, 5, 40))))
        record = Record(rules, (3, 10), placements(board), Repeats(counted).as_tuple())
        assert replay(record) == Timeline(record).verdict
        longest = max(longest, replay(record).moves)
    assert longest > (3 if rules.cards else 30)
