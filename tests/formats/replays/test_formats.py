"""What is particular to each format of another program."""

import json
import warnings
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support import replay_files as files
from toolkit.errors import InputError
from toolkit.formats import format_record, parse_record, read_record, read_records
from toolkit.games import Move, Placement, get_rules, random_game
from toolkit.replay import Timeline, replay, replay_all

pytestmark = pytest.mark.filterwarnings("error")
SAMPLES = Path(__file__).parent / "samples"
SMALL_BAG = get_rules("threes", deck=(1, 1, 1), bonus_odds=0, spawn_lanes="any")
GAME, THREES = random_game(4, 4, seed=1), random_game(4, 4, "threes", seed=1)


def sample(name, old="", new=""):
    text = (SAMPLES / name).read_text("latin-1" if name.endswith(".vrs") else "utf-8")
    assert old in text
    return text.replace(old, new)


@pytest.mark.parametrize(
    ("name", "format", "moves", "score", "board"),
    [
        ("verse.vrs", "2048verse", 10, 32, "2 . . ./. . . ./. . . 4/8 2 4 8"),
        ("verse-old.txt", "2048verse-old", 10, 32, "4 2 2 ./8 . 8 ./. . . ./2 . . ."),
        ("episode.txt", "nctu", 9, 20, ". . 4 ./4 4 . ./4 2 . ./2 8 . ."),
        ("android.json", "android", 4, 4, ". . . ./. . . ./4 . . ./2 4 2 2"),
        ("steps.json", "halfrost", 1, 9, "1 3 2 ./3 . 1 1/2 . . ./1 3 2 ."),
        ("playthrough.txt", "openspiel", 3, 4, ". . . ./. . . 4/2 . . 2/. . . 4"),
    ],
)
def test_the_samples(name, format, moves, score, board):
    warnings.filterwarnings("ignore", "the last slide")
    verdict = replay(SAMPLES / name, new_game=True)
    assert (verdict.fault, verdict.format) == (None, format)
    assert (verdict.moves, verdict.score, verdict.board.inline()) == (moves, score, board)
    assert replay(SAMPLES / name, format=format) == verdict == Timeline(SAMPLES / name).verdict


def test_a_last_slide_of_threes_without_its_card_is_left_out_with_a_note():
    with pytest.warns(UserWarning, match="the last slide, at line 1, column 102, has no new tile"):
        record = read_record(SAMPLES / "steps.json")
    assert (record.rules, record.moves) == (get_rules("threes"), (Move("L", (Placement(1, 3, 1),)),))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("write", "shape", "rules"),
    [
        (files.verse, (4, 4), get_rules()),
        (files.verse, (2, 8), get_rules()),
        (files.verse, (8, 2), get_rules()),
        (files.verse_old, (4, 4), get_rules()),
        (files.verse_old, (2, 4), get_rules()),
        (files.nctu, (4, 4), get_rules()),
        (files.nctu, (4, 4), SMALL_BAG),
        (files.nctu, (4, 4), get_rules("threes", spawn_lanes="any")),
        (lambda record: files.nctu(record, hints=True), (4, 4), SMALL_BAG),
        (files.android, (3, 3), get_rules(opening=1)),
        (files.halfrost, (4, 4), get_rules("threes")),
        (files.history, (4, 4), get_rules()),
        (files.playthrough, (4, 4), get_rules()),
    ],
)
def test_a_whole_game_reads_back_and_its_record_states_the_rules(write, shape, rules, seed):
    played = random_game(*shape, rules, seed=seed)
    read = parse_record(write(played))
    assert read == played == parse_record(format_record(read))
    assert replay(read, new_game=True).legal


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (
            sample("episode.txt", "#R[8]", "#R[16]"),
            "line 1, column 40 (move 6): the sum of rewards gives the score as 24",
        ),
        (sample("episode.txt", "#LF1", "#L81"), "line 1, column 14 (move 1): cell (2, 0) is not empty"),
        (sample("episode.txt", "81D1", "8181"), "line 1, column 12 (the start): cell (2, 0) is not empty"),
        (sample("verse-old.txt", "-(j", "-(o"), "line 1, column 10 (move 1): cell (3, 3) is not empty"),
        (sample("android.json", '"score":4', '"score":12'), '"finalBoard" in line 1 gives the score as 12'),
        (sample("android.json", "1,2,1,1]", "2,1,1,1]"), '"finalBoard" in line 1 gives the board as'),
        (files.halfrost(THREES).replace('"final_score": ', '"final_score": 1'), '"final_score" gives the score'),
        (files.halfrost(THREES).replace('"max_tile": ', '"max_tile": 1'), '"max_tile" gives the largest tile'),
        (files.halfrost(THREES).replace('"moves": ', '"moves": 1'), '"moves" gives the number of moves'),
        (files.playthrough(GAME).replace("Returns() = [", "Returns() = [1"), "gives the score as 1"),
        (sample("playthrough.txt") + "# 2 0 0 0\n" * 4, "line 29 gives the board"),
        (
            sample("playthrough.txt", '"Right"', '"Left"'),
            "line 12, column 1 (move 1): the action 1 in line 12 is 'Right'",
        ),
        ("[0, 2, 0, 30]", "line 1, column 8 (move 1): the slide U changes nothing"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_step_or_a_false_statement_is_a_fault_at_its_place(text, fault):
    assert fault in str(replay(parse_record(text)).fault)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"next": 9}, '(move 4): "next" has the rank 9'),
        ({"score": 1}, "(move 3): step 3 gives the score as 1,"),
        ({"board": [[0] * 4] * 4}, "(move 3): the board of step 3 shows no new card"),
    ],
)
def test_every_step_of_halfrost_is_checked(change, fault):
    game = json.loads(files.halfrost(THREES))
    game["steps"][3] |= change
    found = replay(parse_record(text := json.dumps(game, indent=1))).fault
    assert fault in str(found)
    assert '"board"' in text.split("\n")[found.line - 1]


def test_whole_numbers_with_a_point():
    assert parse_record(json.dumps(json.loads(files.halfrost(THREES), parse_int=float))) == THREES


def test_halfrost_plays_on_past_12288():
    rules = get_rules("threes", final_tile="ordinary")
    played = replace(THREES, rules=rules, start=(Placement(0, 0, 12288),), moves=(Move("R", (Placement(0, 0, 1),)),))
    read = parse_record(files.halfrost(played))
    assert read == played == parse_record(format_record(read))
    assert (replay(read).legal, replay(replace(read, rules=get_rules("threes"))).legal) == (True, False)


def test_the_score_in_the_name_of_a_2048verse_file_is_compared(tmp_path):
    for score in (32, 36):
        (tmp_path / f"me_4x4_2026-01-02_{score}.vrs").write_bytes((SAMPLES / "verse.vrs").read_bytes())
    assert replay(tmp_path / "me_4x4_2026-01-02_32.vrs").checked == ("score",)
    with pytest.warns(UserWarning, match="the file's name gives the score as 36, but by the rules it is 32"):
        assert replay(tmp_path / "me_4x4_2026-01-02_36.vrs").legal


def test_spaces_and_comment_signs_are_moves_of_the_old_2048verse():
    record = parse_record("replay_ #")
    assert record.start == ((0, 0, 2), (3, 0, 2))
    assert parse_record(" #", format="2048verse-old") == parse_record("replay: #") == parse_record("replay #") == record
    with pytest.warns(UserWarning, match="the space at the end of line 1 is read as the move U"):
        assert replay(parse_record("replay_'+  ")).board.inline() == "2 2 2 ./. . . ./. . . ./. . . ."
    with pytest.warns(UserWarning, match="is no legal move, and is left out"):
        assert parse_record("replay_ #  ") == record


def test_one_wrong_card_does_not_change_the_bag_of_a_file(tmp_path):
    games = [random_game(4, 4, SMALL_BAG, seed=seed, max_moves=2) for seed in range(3)]
    first, (direction, (card,)) = games[1].moves
    games[1] = replace(games[1], moves=(first, Move(direction, (card._replace(value=first.spawns[0].value),))))
    (file := tmp_path / "stats.txt").write_text("".join(map(files.nctu, games)))
    verdicts = replay_all(file)
    assert verdicts.illegal == [2]
    assert "the deck has no" in verdicts.games[1].fault.reason


def test_hints_of_the_course_bind_and_rewards_of_a_students_own_do_not():
    game = random_game(4, 4, SMALL_BAG, seed=1)
    opening, _, rest = files.nctu(game, hints=True).partition("#")
    place = len(opening.removesuffix("[3]")) - 1
    wrong = f"{opening[:place]}{int(opening[place]) % 3 + 1}{opening[place + 1 :]}#{rest}"
    assert "(move 1): the hint was" in str(replay(parse_record(wrong)).fault)
    assert not replay(parse_record(files.nctu(game, hints=True).replace("[3]", "[4]"))).legal
    with pytest.warns(UserWarning, match="the sum of rewards gives the score as"):
        assert replay(parse_record(files.nctu(game).replace("[3]", "[4]"))).legal


def test_the_halved_score_of_an_early_android_export():
    with pytest.warns(UserWarning, match="counts half of each merge"):
        verdict = replay(parse_record(files.android(GAME, score_divisor=2)))
    assert (verdict, verdict.checked) == (replay(GAME), ("board", "score"))


def test_the_first_version_of_the_android_export():
    head = json.loads(files.android(GAME).partition("\n")[0]) | {"playersMoves": list(files.android_plies(GAME))}
    assert parse_record(json.dumps(head).replace('"ply"', '"moveEnum"').replace('"player"', '"playerEnum"')) == GAME


def test_a_loaded_android_position_starts_another_game(tmp_path):
    middle, plies = Timeline(GAME)[20], list(files.android_plies(GAME))
    load = {"ply": "load", "moves": [{"move": "load", "board": files.android_position(middle.board, middle.score, 42)}]}
    objects = map(json.dumps, [*plies[:6], load, *plies[42:]])
    (file := tmp_path / "game.json").write_text(files.android(GAME).partition("\n")[0] + "".join(objects))
    with pytest.warns(UserWarning, match="the loaded position has .* points"):
        first, second = read_records(file)
    assert (first.moves, second.moves) == (GAME.moves[:2], GAME.moves[20:])
    assert (replay(second).legal, replay(second).score) == (True, replay(GAME).score - middle.score)


@pytest.mark.parametrize(
    "text",
    [
        "[28, 26, 1, 14]",
        "28, 26, 1, 14",
        "28 26 1 14",
        "28\n26\n1\n14\n",
        "[28,\n 26,\n 1,\n 14]",
        "[28 26  1 14]",
        "History() = [28, 26, 1, 14]",
        'HistoryString() = "28, 26, 1, 14"',
        "history: (28, 26, 1, 14)",
        "# Automatically generated\n[Meta]\nVersion: 1\n\n[Game]\n2048()\n[State]\n28\n26\n1\n14\n\n",
    ],
)
def test_a_history_as_a_script_prints_it(text):
    assert format_record(parse_record(text)).endswith("start 3 2 2\nstart 3 1 2\nR 1 3 2\n")


def test_openspiel_allows_idle_slides_and_stops_before_the_last_spawn():
    with pytest.warns(UserWarning, match="left out 2 slides that moved nothing, the first at line 1, column 10"):
        assert parse_record("[28, 26, 2, 2, 1, 14]") == parse_record("[28, 26, 1, 14]")
    with pytest.warns(UserWarning, match="has no new tile after it"):
        verdict = replay(parse_record("[28, 26, 1]"))
    assert (verdict.legal, verdict.moves, verdict.score) == (True, 1, 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (sample("verse.vrs")[:-1], "line 1, column 40: the last move has 2 of its 3 characters"),
        (sample("verse.vrs").encode("latin-1").decode("koi8-r"), "line 1, column 7: .* than Latin-1"),
        (sample("verse.vrs", "jX0", "\njX0"), "line 2, column 1: .*join a line that was broken"),
        ("4x4-1_00c", "line 1, column 7: '00c' spawns neither 2 nor 4"),
        ("9x9-1_000", "up to 8x8"),
        ("4x4-1_", "no opening tiles"),
        ("replay_-(j\tf", r"line 1, column 11: '\\t' is no character"),
        (sample("episode.txt")[:40], "line 1, column 41: .*cut short"),
        (sample("episode.txt", "#L11", "#X11"), "line 1, column 25: expected a slide such as #L or a placement"),
        (sample("episode.txt", "#L11", "#L"), "line 1, column 27: expected the new tile of move 3"),
        (sample("episode.txt", "#L11", "11"), "line 1, column 25: expected a slide after move 2"),
        (sample("episode.txt", "81D1", "81"), "line 1, column 10: an episode opens with"),
        (sample("android.json")[:700], "line 2, column .*not valid JSON.*cut short"),
        (sample("android.json").rpartition('{"seconds"')[0], "10 plies, and 9 follow, so the file is cut short"),
        (sample("android.json", '"down"', '"sideways"'), "line 2, column .*'sideways'"),
        (sample("android.json", '"x":2', '"x":"2"'), 'line 2, column 1: expected "x" with a whole number'),
        (sample("android.json", "[0,0,0,", "[0,0,"), "has 15 cells"),
        (sample("steps.json", "[0,1,3,2]", "[0,1,3]"), r"line 1, column 22 \(step 0\): .*four rows"),
        (sample("steps.json", "[0,1,3,2]", "[0,1,48,2]"), "ranks from 0 to 15, not '48'"),
        (sample("steps.json", '"move":2', '"move":-1'), '"move" is 0 to 3'),
        (sample("steps.json", '"moves":1', '"value_table":[0,2,4]'), "value_table"),
        ('{"board": 0, "steps": ' + "[" * 100_000, "nests too deep"),
        (sample("playthrough.txt", "game: 2048", "game: chess"), "line 1, column 1: .*only 2048"),
        (sample("playthrough.txt", "action: 14", "action: 32"), "line 15, column 1: .* 0 to 31"),
        (sample("playthrough.txt", "action: 16"), "the last action has no number"),
        (sample("playthrough.txt") + "History() = [28]", "line 29, column 1: this history differs"),
        ("[28, 26, 14]", "line 1, column 10: a slide is due"),
        ("[28, 26, 1, 1", "line 1: the list does not end"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_a_damaged_file_names_the_place(text, message):
    with pytest.raises(InputError, match=message), warnings.catch_warnings(action="ignore"):
        parse_record(text)
