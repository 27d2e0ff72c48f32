"""The record format."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolkit.errors import InputError, TooLarge
from toolkit.formats import format_record, parse_record, read_record, write_record
from toolkit.games import GAMES, get_rules, random_game
from toolkit.replay import replay

CLEAN = "game threes\nsize 2 3\nstart 0 0 1\nstart 1 1 3\nR 0 0 2\nD 0 1 3\n"

# Every line that format 1 allows. Later releases must go on reading this text as it stands.
FORMAT_1 = """# record format 1
game threes
size 2 3
rule deck 5 5 5
rule bonus_odds 1/24
rule bonus_hint later
rule opening 3
spawns free
deck 1 1 3
next 6 12
start 0 0 96
R
D 0 0 6 0 1 3*2^70
"""

# What format 2 adds. The same promise holds.
FORMAT_2 = """# record format 2
game 2048
size 5 4
spawns free
start 0 0 2 0 1 4
start 4 0 8
R 0..4/2 0 2^70 1..3/2 1..2 16 1 0 4
D
"""


@pytest.mark.parametrize(
    "rules",
    [
        *map(get_rules, GAMES),
        get_rules("2048", p4=1 / 3, opening=5),
        get_rules("fibonacci", odds={1: 0.5, 5: 0.5}),
        get_rules("threes", deck=[5, 5, 5], bonus_odds="50%", bonus_hint="later"),
    ],
    ids=str,
)
def test_a_written_record_reads_back(rules, tmp_path):
    record = random_game(4, 3, rules, seed=3)
    write_record(record, tmp_path / "game.txt")
    assert read_record(tmp_path / "game.txt") == record
    assert replay(tmp_path / "game.txt") == replay(record)


def test_format_1_opens_whole():
    record = parse_record(FORMAT_1)
    assert format_record(record) == FORMAT_1
    assert replay(record).board.values == [[6, 3 << 70, 0], [0, 96, 0]]


def test_format_2_opens_whole():
    record = parse_record(FORMAT_2)
    assert format_record(record) == FORMAT_2
    listed = parse_record(
        FORMAT_2.replace("0..4/2 0 2^70 1..3/2 1..2 16", "0 0 2^70 2 0 2^70 4 0 2^70 1 1 16 1 2 16 3 1 16 3 2 16")
    )
    assert record == listed
    assert hash(record.moves) == hash(listed.moves)
    assert record.moves[0].spawns[3] == (1, 1, 16)
    assert replay(record) == replay(listed)
    assert replay(record).board.values[-3:] == [[2**70, 0, 0, 0], [4, 0, 2, 4], [2**71, 32, 32, 8]]
    assert format_record(listed).startswith("# record format 1\n")


def test_a_reader_of_format_1_refuses_runs_at_the_first_line(monkeypatch):
    written = format_record(parse_record(FORMAT_2))
    monkeypatch.setattr("toolkit.formats.records.FORMAT_VERSION", 1)
    with pytest.raises(InputError, match=r"line 1: this record has format 2, .*upgrade"):
        parse_record(written)


@pytest.mark.parametrize(
    ("spawns", "reason"),
    [
        ("0..5 0 2", "cell (5, 0) is off the 5x4 board"),
        ("0 0..3 2", "cell (0, 3) is not empty"),
        ("0..2 0 2 2..4 0 2", "cell (2, 0) is not empty"),
        ("0..1 0 2 2..3 0 6", "6 is not a 2048 tile"),
    ],
)
def test_the_referee_judges_every_cell_of_a_run(spawns, reason):
    fault = replay(parse_record(f"size 5 4\nspawns free\nstart 0 0 2\nR {spawns}")).fault
    assert (fault.line, fault.reason[: len(reason)]) == (4, reason)


@pytest.mark.parametrize(
    ("moves", "line"),
    [
        ("R 0..10000 0 2", 2),
        ("R 0..5000 0 2 0..5000 1 2", 2),
        ("R" + " 0..99999999 0..99999999 2" * 1000, 2),
        ("R 0..99 0..99 2\n" * 3001, 3002),
    ],
    ids=["one run", "one move", "past a machine word", "one record"],
)
def test_a_few_characters_cannot_stand_for_unlimited_work(moves, line):
    with pytest.raises(TooLarge, match=f"line {line}: .*limit"):
        parse_record(f"start 0 0 2\n{moves}")


def test_runs_up_to_the_limits_are_read():
    assert (
        sum(len(move.spawns) for move in parse_record("start 0 0 2" + "\nR 0..99 0..99 2" * 3000).moves) == 30_000_000
    )


def test_plain_2048_has_only_comments_starts_and_moves():
    lines = format_record(random_game(4, 4)).splitlines()
    assert {line.split()[0] for line in lines} == {"#", "start", "L", "R", "U", "D"}


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("utf-16-be"),
        ("# caf\xe9\n" + CLEAN).encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "  # remark\n\n"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.replace(" ", ", "),
        CLEAN.replace(" ", ";").replace("\n", ";;\n"),
        CLEAN.replace("2 3\n", "2x3\n").replace("threes", "Threes!").replace("R ", "right "),
        "sep=;\n" + CLEAN.replace(" ", ";"),
        f"```text\n{CLEAN}```\n",
        f"```{CLEAN.rstrip()}```",
        CLEAN.replace("D 0 1 3", "```D 0 1 3```"),
        CLEAN.upper(),
        CLEAN.lower().rstrip(),
    ],
)
def test_a_record_as_people_save_it(data):
    assert parse_record(data) == parse_record(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no start line"),
        ("L 0 0 2", "no start line"),
        ("My best game\nstart 0 0 2", "line 1: .*put # before a title"),
        ("start 0 0 2\n#REF!,0,1,2", "line 2: '#REF!' is a spreadsheet's error"),
        ("spawns free\nstart 0 0 2\nR,#N/A,1,2", "line 3: '#N/A' is a spreadsheet's error"),
        ("start 0 0 2\nsep=, R 0 1 2", "line 2: expected a move"),
        ("rule odds 2 0.3 2 0.9 4 0.1\nstart 0 0 2", "line 1: .*a tile twice"),
        ("start 0 0", "line 1: .*three numbers"),
        ("start 0 0 2\nL 0 x 2", "line 2: .*'x'"),
        ("start 0 0 2\nL 0 1 two", "line 2: 'two'"),
        ("start 0 0 2\n3 0 1 2", "line 2: .*number them differently"),
        ("start 0 0 2\nw 0 1 2", "line 2: .*WASD"),
        ("start 0 0 2\nR 0 1 2\nstart 1 1 2", "line 3: .*before the first move"),
        ("size 4 4\nsize 3 3\nstart 0 0 2", "line 2: line 1 has given"),
        ("size 4\nstart 0 0 2", "line 1: .*rows and columns"),
        ("size 1 1\nstart 0 0 2", "line 1: .*two cells"),
        ("game go\nstart 0 0 2", "line 1: unknown game"),
        ("rule p5 0\nstart 0 0 2", "line 1: .*no parameter p5"),
        ("rule\nstart 0 0 2", "line 1: "),
        ("spawns often\nstart 0 0 2", "line 1: spawns must be"),
        ("deck 1 2\nstart 0 0 2", "line 1: 2048 has no cards"),
        ("game threes\ndeck 4 4 4\nstart 0 0 2", "line 2: .*not their counts"),
        ("game threes-kylen314\nsize 3 3\nstart 0 0 2", "line 2: .*11 cells"),
        ("# record format 5\nstart 0 0 2", "line 1: .*upgrade"),
        ('"# record format 5"\nstart 0 0 2', "line 1: .*upgrade"),
        ("start 0..3 0 2", "line 1: only a move takes runs"),
        ("start 0 0 2\nR 3..1 0 2", "line 2: a run is .*'3..1'"),
        ("start 0 0 2\nR 0..3/2 0 2", "line 2: a run is"),
        ("start 0 0 2\nR 0..3/0 0 2", "line 2: a run is"),
        ("start 0 0 2\nR 0.. 0 2", "line 2: a run is"),
        ("start 0 0 2\nR 0..3 2", "line 2: .*three numbers"),
        ("start 0 0 2\nR 0 0 2..4", "line 2: '2..4' is not a tile"),
        ("game threes\nstart 0 0 2\nR 0..3 0 2", "line 3: only 2048 takes runs"),
        (b"PK\x03\x04\x00\x00 a spreadsheet, zipped", "not text"),
        ("start 0 0 2".encode("utf-16")[:-1], "cut short"),
    ],
)
def test_a_malformed_record_names_the_place(text, message):
    with pytest.raises(InputError, match=message):
        parse_record(text)


@pytest.mark.parametrize(
    "text", ["size 100000 100000\nstart 0 0 2", "start 0 0 2^99999999999", "start 0 0 " + "2" * 5000]
)
def test_input_past_a_limit_is_refused(text):
    with pytest.raises(TooLarge, match="line 1"):
        parse_record(text)


@given(st.lists(st.sampled_from([*FORMAT_1.split(), "\n", "\n", "\nstart 0 0 2\n", "-1", "0", "odds", "p4", "none"])))
def test_any_text_gets_a_verdict_or_a_message(words):
    try:
        report = str(replay(parse_record(" ".join(words))))
    except InputError as error:
        report = str(error)
    assert "line" in report or report.startswith("legal")


def test_a_failed_write_keeps_the_old_file(tmp_path):
    record, path = random_game(2, 2), tmp_path / "game.txt"
    path.write_text("precious")
    with pytest.raises(InputError, match="changed by hand"):
        write_record(replace(record, rules=replace(record.rules, final_rank=3)), path)
    with pytest.raises(InputError, match="cannot write"):
        write_record(record, tmp_path / "missing" / "game.txt")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]
