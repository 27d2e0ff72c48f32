"""The shipped witnesses, and the stand-alone verifier of the manual."""

import gzip
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from tests.support.processes import answer, run
from toolkit.bounds import bounds
from toolkit.errors import CheckFailed, InputError
from toolkit.formats import parse_record
from toolkit.replay import replay
from toolkit.witness import api, find_witness, load_witness, witness_names
from toolkit.witness.__main__ import main

MANUAL = (Path(__file__).parents[2] / "docs" / "witnesses.md").read_text(encoding="utf-8")
VERIFIER = re.search(r"```python\n(import sys\n.*?)```", MANUAL, re.DOTALL)[1]
PUBLISHED = {
    "2048-4x4-max-score": 3_932_100,
    "2048-3x4-max-score": 180_180,
    "2048-3x3-max-score": 16_352,
    "2048-4x4-fewest-moves-2048": 519,
    "2048-4x4-fewest-moves-131072": 32_781,
    "2048-4x4-min-score": 0,
    "threes-4x4-max-score": 7_243_344,
    "threes-4x4-max-score-one-final-tile": 5_904_900,
    "threes-4x4-min-score": 12,
    "threes-kylen314-4x4-min-score": 12,
    "threes-4x4-min-score-checkerboard": 24,
    "threes-kylen314-4x4-min-score-checkerboard": 24,
    "threes-5x5-min-score": 24,
    "threes-3x3-min-score": 9,
}


def stored(name):
    return gzip.decompress((api.DATA / f"{name}.txt.gz").read_bytes()).decode()


def verified(text, folder):
    (folder / "verify.py").write_text(VERIFIER)
    (folder / "game.txt").write_text(text)
    # Without site-packages, so that it cannot lean on the toolkit.
    command = [sys.executable, "-I", "-S", "verify.py", "game.txt"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def is_quick(name):
    task = api.index()[name].task
    return task.cells <= 4 or task.aim == "min-score" or (task.rules.name == "2048" and task.cells <= 9)


def test_the_index_lists_every_file():
    files = {path.name for path in api.DATA.iterdir()}
    assert files == {"index.json", *(f"{name}.txt.gz" for name in witness_names())}
    assert PUBLISHED.keys() <= set(witness_names())


@pytest.mark.parametrize("name", witness_names())
def test_a_shipped_witness_replays_to_its_figure(name, tmp_path):
    witness = load_witness(name)
    verdict = witness.verdict
    assert (verdict.legal, verdict.new_game, witness.record.spawns) == (True, True, "rules")
    assert witness.text() == stored(name)
    if "fewest-moves" in name:
        assert (verdict.max_tile, verdict.moves) == (int(name.rpartition("-")[2]), witness.bound)
    else:
        assert (verdict.over, verdict.score) == (True, witness.bound)
    assert witness.value == PUBLISHED.get(name, witness.value)
    if name.startswith("2048"):
        claim = f"legal: {verdict.moves} moves, score {verdict.score}, largest tile {verdict.max_tile}\n"
        assert verified(stored(name), tmp_path).stdout == claim
        assert name != "2048-4x4-max-score" or claim in MANUAL


@pytest.mark.parametrize(
    "name", [name if is_quick(name) else pytest.param(name, marks=pytest.mark.slow) for name in witness_names()]
)
def test_the_command_in_a_file_makes_that_file(name, tmp_path):
    command = re.search(r"# made by: python -m toolkit.witness (.*)", stored(name))[1]
    assert main([*shlex.split(command), "--quiet", "-o", str(tmp_path / "again.txt")]) == 0
    assert (tmp_path / "again.txt").read_text() == stored(name)


def test_a_checkerboard_ending_parts_all_low_tiles():
    values = load_witness("threes-4x4-min-score-checkerboard").verdict.board.values
    whites = {(row + col) % 2 for row in range(4) for col in range(4) if values[row][col] == 3}
    assert (sum(row.count(3) for row in values), len(whites)) == (8, 1)


def test_the_threes_high_score_beats_the_best_human_game_and_matches_the_manual():
    score = load_witness("threes-4x4-max-score").value
    assert score > 1_594_458
    assert f"| {score:,}, in " in MANUAL


@pytest.mark.parametrize(
    ("line", "change"),
    [
        (0, lambda words: [*words[:3], "8"]),
        (1, lambda words: ["L", *words[1:]]),
        (2, lambda words: ["start", *words[1:]]),
        (500, lambda words: [*words[:3], "8"]),
        (500, lambda words: [words[0], "-1", *words[2:]]),
        (500, lambda words: ["X", *words[1:]]),
        (9000, lambda words: [words[0], "0", "0", "2"]),
        (-1, lambda words: [*words, "\nL 3 3 2"]),
    ],
)
@pytest.mark.sampled
def test_the_verifier_rejects_a_tampered_perfect_game(line, change, tmp_path):
    lines = stored("2048-4x4-max-score").splitlines()[2:]
    lines[line] = " ".join(change(lines[line].split()))
    done = verified("\n".join(lines), tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith(f"illegal at move {line - 1 if line >= 0 else 131_053}:")


def test_the_verifier_and_the_referee_agree_on_tampered_games(tmp_path):
    rng, lines, outcomes = Random(4), stored("2048-2x3-max-score").splitlines(), set()
    for _ in range(30):
        kept = rng.randrange(6, len(lines))
        last = f"{rng.choice('LRUD')} {rng.randrange(2)} {rng.randrange(3)} {rng.choice([2, 4])}"
        text = "\n".join([*lines[:kept], last])
        outcomes.add(legal := replay(parse_record(text)).legal)
        assert (verified(text, tmp_path).returncode == 0) == legal
    assert outcomes == {True, False}


@pytest.mark.parametrize("game", ["2048", "threes"])
def test_a_tall_board_gets_the_transposed_game(game):
    tall, wide = find_witness(3, 2, "max-score", game), find_witness(2, 3, "max-score", game)
    assert (tall.shipped, tall.record.shape, tall.value) == (True, (3, 2), wide.value)
    assert replay(parse_record(tall.text()), new_game=True).score == wide.value
    assert game == "threes" or tall.text() == find_witness(3, 2, "max-score", seed=0, progress=False).text()


def test_the_command_writes_a_shipped_game_without_a_search(tmp_path):
    done = run("toolkit.witness 3 3 max-score -o", tmp_path / "game.txt", python=["-X", "importtime"])
    assert done.stdout.startswith("attained: max_score is 16,352")
    assert "numba" not in done.stderr
    report = answer("toolkit.witness 3 3 max-score")
    assert report.items() >= answer("toolkit.replay --new-game", tmp_path / "game.txt").items()
    assert (report["status"], report["shipped"]) == ("attained", True)


def test_a_wrong_name_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean 2048-4x4-max-score"):
        load_witness("2048-4x4-maxscore")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: gzip.compress(text.encode())[:-20], "damaged"),
        (lambda text: gzip.compress(text[:-2].encode() + b"8\n"), "referee rejects"),
        (lambda text: gzip.compress(text[: text.rindex("\n", 0, -1)].encode()), "shows"),
        (lambda text: gzip.compress(text.replace("size", "spawns free\nsize").encode()), "not the dealt ones"),
        (lambda text: gzip.compress(stored("2048-2x4-max-score").encode()), "another board"),
    ],
)
def test_a_damaged_witness_fails_the_check(damage, message, tmp_path, monkeypatch):
    name, copy = "2048-3x3-max-score", shutil.copytree(api.DATA, tmp_path / "data")
    (copy / f"{name}.txt.gz").write_bytes(damage(stored(name)))
    monkeypatch.setattr(api, "DATA", copy)
    with pytest.raises(CheckFailed, match=message):
        bounds(3, 3, verify=True)
