"""What the toolkit says of Lean and writes for it, as far as that needs no Lean."""

import json
import re
from unittest.mock import Mock

import pytest

from tests.support.public import ROOT
from toolkit.bounds import bounds
from toolkit.formats import format_record
from toolkit.games import get_rules, random_game
from toolkit.replay import referee
from toolkit.replay.__main__ import main

PROOFS = ROOT / "proofs"


def cited(*arguments, **options):
    table = bounds(*arguments, **options)
    found = {(line["game"], line["name"]): line["machine_checked"] for line in table.to_json()["bounds"]}
    found = {key: (theorems["bound"], theorems["witness"]) for key, theorems in found.items() if theorems}
    assert all(name in str(table) for names in found.values() for name in names if name)
    assert ("Lean" in str(table)) == ("Lean" in table._repr_html_()) == bool(found)
    return found


def test_the_table_names_the_theorems_that_exist():
    found = cited(4, 4)
    assert found["2048", "max_score"] == ("max_score", "perfect_game")
    assert found["threes", "max_score"] == (None, "threes_highest_game")
    claims = set(re.findall(r"^def (\w+) :=", (PROOFS / "Rules.lean").read_text(encoding="utf-8"), re.MULTILINE))
    assert len(found) == 6
    assert {name for names in found.values() for name in names} - {None} <= claims
    assert set(cited(3, 5).values()) == {(name, None) for name in ("max_tile", "max_sum", "max_score", "max_moves")}


@pytest.mark.parametrize(
    "rules",
    [
        get_rules(p4=0),
        get_rules(p4=1),
        get_rules(opening=3),
        get_rules(odds={2: 0.5, 8: 0.5}),
        get_rules(walls=[(0, 0)]),
        get_rules(depth=2),
        get_rules("fibonacci"),
        get_rules("fives"),
        get_rules("threes", deck=(3, 3, 3)),
    ],
    ids=str,
)
def test_other_rules_cite_no_theorem(rules):
    assert not cited(4, 4, rules)


def test_the_proofs_leave_nothing_to_trust():
    files = [*PROOFS.glob("*.lean"), *PROOFS.glob("Proofs/*.lean")]
    assert len(files) > 5
    for path in files:
        assert not re.search(r"\b(sorry|native_decide|unsafe|skipKernelTC)\b|^axiom\b", path.read_text("utf-8"), re.M)


@pytest.mark.parametrize(
    ("text", "status", "said"),
    [
        (format_record(random_game(2, 3, get_rules(p4=0.5))), 0, "legal"),
        ("start 0 0 2 1 0 4\nL 0 3 2", 1, "changes nothing"),
        (format_record(random_game(3, 3, "threes")), 2, "plain 2048 only"),
        ("spawns none\nstart 0 0 2 0 1 2\nL", 2, "spawns none"),
    ],
)
def test_only_a_legal_game_of_2048_is_written(tmp_path, capsys, text, status, said):
    (record := tmp_path / "game.txt").write_text(text)
    path = tmp_path / "Game.lean"
    assert main([str(record), "--lean", str(path), "--json"]) == status
    assert said in json.dumps(json.loads(capsys.readouterr().out))
    assert path.exists() == (status == 0)


def test_a_theorem_takes_one_replay_and_gives_the_same_verdict(tmp_path, capsys, monkeypatch):
    game = random_game(2, 3, seed=1)
    (record := tmp_path / "game.txt").write_text(format_record(game))
    assert main([str(record), "--json"]) == 0
    plain = capsys.readouterr()
    monkeypatch.setattr(referee, "play_move", played := Mock(wraps=referee.play_move))
    assert main([str(record), "--json", "--lean", str(tmp_path / "Game.lean")]) == 0
    assert (played.call_count, capsys.readouterr()) == (len(game.moves), plain)
