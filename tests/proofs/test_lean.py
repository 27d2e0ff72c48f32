"""Lean's rules against ours, and its verdict on games that we write for it. CI also builds all the proofs."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from random import Random

import pytest

from tests.support.public import ROOT
from toolkit.bounds import bounds
from toolkit.games import Board, Move, Placement, Record, get_rules, random_game
from toolkit.games.record import placements
from toolkit.replay import replay, save_lean

PROOFS = ROOT / "proofs"
SHAPES = [(4, 4), (1, 2), (5, 1), (2, 3), (3, 2), (3, 5), (6, 4)]
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("lake") and not os.environ.get("REQUIRE_LEAN"), reason="Lean is not installed"),
]


def lean(path):
    done = subprocess.run(["lake", "lean", path], cwd=PROOFS, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


def printed(tmp_path, expressions):
    """What Lean makes of each: nested lists of numbers, or None."""
    lines = [f'#eval IO.println (({one}).elim "null" toString)' for one in expressions]
    (path := tmp_path / "Test.lean").write_text("\n".join(["import Rules", *lines]), encoding="utf-8")
    status, output = lean(path)
    assert status == 0, output
    return [json.loads(line) for line in output.splitlines() if re.match(r"null|\[[\[\d]", line)]


def spawn_text(spawn):
    return "⟨{}, {}, {}⟩".format(*spawn)


def assert_mixed(verdicts):
    legal = sum(verdict is not None for verdict in verdicts)
    assert len(verdicts) / 6 < legal < 5 * len(verdicts) / 6


def test_a_move_of_2048(tmp_path):
    rng, rules, asked, due = Random(1), get_rules("2048"), [], []
    for rows, cols in SHAPES * 70:
        tiles = rng.choice([[0, 2, 2, 4], [0, 0, 2, 4, 8], [2, 4, 8, 16, 0], [0, 2**17, 2**17, 2**70]])
        values = [[rng.choice(tiles) for _ in range(cols)] for _ in range(rows)]
        values[rng.randrange(rows)][rng.randrange(cols)] = 2
        board, way = rules.board(values), rng.choice("LRUD")
        empty = (after := rules.slide(board, way)) and rng.random() < 0.7 and after.board.empty_cells()
        cell = rng.choice(empty) if empty else (rng.randrange(rows + 1), rng.randrange(cols + 1))
        spawn = Placement(*cell, rng.choice([2, 2, 2, 4, 4, 4, 8]))
        verdict = replay(Record(rules, (rows, cols), placements(board), (Move(way, (spawn,)),)))
        due.append([*verdict.board.values, [verdict.score, 1]] if verdict.legal else None)
        moved = f"Game2048.move ⟨{values}, 0, 0⟩ ⟨.{way}, {spawn_text(spawn)}⟩"
        asked.append(f"({moved}).map fun game => game.board ++ [[game.score, game.moves]]")
    assert printed(tmp_path, asked) == due
    assert_mixed(due)


def test_a_move_of_threes_with_its_deck_and_score(tmp_path):
    rng, rules, asked, due = Random(2), get_rules("threes"), [], []
    for rows, cols in SHAPES * 80:
        tiles = [0, 1, 2, 3, 3, *rng.choice([[1, 2], [6, 6, 24], [48, 96], [6144, 6144], [6144, 12288]])]
        values = [[rng.choice(tiles[rng.random() < 0.5 :]) for _ in range(cols)] for _ in range(rows)]
        values[rng.randrange(rows)][rng.randrange(cols)] = 3
        way, deck = rng.choice("LRUD"), sorted(rng.sample([1, 2, 3] * 4, rng.choice([0, 1, 3, 8])))
        lane = rng.randrange((rows if way in "LR" else cols) + (rng.random() < 0.1))
        cell = {"L": (lane, cols - 1), "R": (lane, 0), "U": (rows - 1, lane), "D": (0, lane)}[way]
        tile = rng.choice([1, 1, 2, 2, 3, 3, 6, 12, 768, 1536])
        move = Move(way, (Placement(*cell, tile),))
        verdict = replay(
            Record(rules, (rows, cols), placements(rules.board(values)), (move,), deck=tuple(deck) or None)
        )
        left = list(deck or [1] * 4 + [2] * 4 + [3] * 4) if tile <= 3 else deck
        if verdict.legal and tile <= 3:
            left.remove(tile)
        due.append([*verdict.board.values, left, [verdict.score, verdict.over]] if verdict.legal else None)
        ending = "[game.deck, [Threes.score game.board, (Threes.isOver game.board).toNat]]"
        asked.append(
            f"(Threes.move ⟨{values}, {deck}⟩ ⟨.{way}, {lane}, {tile}⟩).map fun game => game.board ++ {ending}"
        )
    assert printed(tmp_path, asked) == due
    assert_mixed(due)


@pytest.mark.parametrize(("game", "tiles"), [("2048", [2, 2, 4, 4, 8]), ("threes", [1, 2, 3] * 12 + [6])])
def test_an_opening(tmp_path, game, tiles):
    rng, rules, asked, due = Random(3), get_rules(game), [], []
    for rows, cols in [(4, 4), (2, 3), (4, 2), (5, 5)] * 30:
        count = rules.opening_sizes(rows, cols)[0] + (game == "threes" and rng.random() < 0.1)
        cells = rng.sample([(row, col) for row in range(rows) for col in range(cols)], count)
        cells[-1] = rng.choice([cells[-1]] * 8 + [cells[0], (rows, 0)])
        # Lean deals in order, and a record has no order: so a whole deck comes first.
        dealt = rng.sample([1, 2, 3] * 4, 12) * (count > 12) + [rng.choice(tiles) for _ in range(count)]
        start = tuple(Placement(*cell, tile) for cell, tile in zip(cells, dealt, strict=False))
        verdict = replay(Record(rules, (rows, cols), start, ()), new_game=True)
        due.append(verdict.board.values if verdict.legal else None)
        spawns = [*map(spawn_text, start)]
        given = f"[{', '.join(spawns)}]" if game == "threes" else " ".join(spawns)
        asked.append(f"({'Threes' if game == 'threes' else 'Game2048'}.opening {rows} {cols} {given}).map (·.board)")
    assert printed(tmp_path, asked) == due
    assert_mixed(due)


def test_the_table_cites_theorems_that_give_its_figures(tmp_path):
    figures = {"max_sum": "(cells game.board).sum", "max_score": "game.score", "max_moves": "game.moves"}
    lines = ["import Rules", "open Game2048"]
    for rows, cols in (4, 4), (2, 5), (5, 6):
        for line in bounds(rows, cols, "2048"):
            if name := line.bound_theorem:
                claim = f"{figures[name]} ≤" if name in figures else "∀ tile ∈ cells game.board, tile ≤"
                lines.append(
                    f"example (claim : Claim.{name}) (game) (h : Reachable {rows} {cols} game) : "
                    f"{claim} {line.value} :="
                    f" claim {rows} {cols} game h"
                )
    (path := tmp_path / "Test.lean").write_text("\n".join(lines), encoding="utf-8")
    assert (len(lines), lean(path)[0]) == (2 + 3 * 4, 0)


@pytest.fixture(scope="module")
def theorem(tmp_path_factory):
    save_lean(
        random_game(3, 5, seed=1, policy=lambda _, legal: legal[0]), path := tmp_path_factory.mktemp("lean") / "G.lean"
    )
    return path


def test_a_game_is_a_theorem(theorem, tmp_path):
    status, output = lean(theorem)
    assert (status, "Recorded.reachable is proved" in output) == (0, True), output
    start = placements(Board.from_values([[8, 8, 0], [0, 2**40, 4]]))
    record = Record(get_rules("2048"), (2, 3), start, (Move("L", (Placement(0, 2, 4),)),))
    for game in record, replace(record, moves=()):
        save_lean(game, path := tmp_path / "Position.lean")
        status, output = lean(path)
        assert (status, "Recorded.legal is proved" in output, "reachable" in output) == (0, True, False), output


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r"([LRUD] \d \d) 2,", r"\1 4,"),
        (r"score := ([1-9])", r"score := 1\1"),
        (r"by decide \+kernel", "by sorry"),
        (r"(?s)(def part1.*?)by decide \+kernel", r"axiom trust : False\n\1trust.elim"),
    ],
)
def test_a_tampered_game_is_none(theorem, tmp_path, old, new):
    text, changes = re.subn(old, new, theorem.read_text(encoding="utf-8"), count=1)
    (path := tmp_path / "Tampered.lean").write_text(text, encoding="utf-8")
    status, output = lean(path)
    assert (changes, status != 0, "reachable is NOT proved" in output) == (1, True, True), output
