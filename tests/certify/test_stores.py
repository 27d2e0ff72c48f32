"""The command, its refusals, and what happens to its folder."""

import json
import shutil
from pathlib import Path

import pytest

from toolkit.certify import certify, check_certificate, passes
from toolkit.certify.__main__ import main
from toolkit.errors import InputError
from toolkit.plots import plot_certified_loss
from toolkit.states import count_states


def run(capsys, *arguments):
    status = main([*map(str, arguments), "--json", "--quiet"])
    return status, json.loads(capsys.readouterr().out)


def test_the_command_and_its_check_print_the_same(tmp_path, capsys):
    status, made = run(capsys, 2, 3, "--tile", 64, "--minutes", 5, "--store", tmp_path)
    assert (status, made) == run(capsys, "--check", tmp_path)
    assert (status, made["status"], made) == (0, "lower bound", check_certificate(tmp_path).to_json())
    assert made["afterstates"] > 1000
    assert 0.5 < made["chance_at_least"] < 1
    assert len(plot_certified_loss(made, marks={"$": 0.1}).lines) == 4


def test_a_tile_that_is_not_proved_forced_is_unknown(capsys):
    status, answer = run(capsys, "2x2", "--tile", 16, "--spawns", "hostile", "--minutes", 60)
    assert (status, answer["status"], answer["chance_at_least"]) == (3, "unknown", 0)


def test_the_printed_chance_is_rounded_down():
    found = certify(2, 2, 32, minutes=60, progress=False)  # 0.08288728907
    assert "at least 0.082887." in str(found)
    assert "at least 0.962511" in repr(certify(2, 2, 16, minutes=60, progress=False))  # 0.96251125375


def test_no_time_gives_a_true_bound_and_a_store_that_goes_on(tmp_path):
    assert certify(2, 3, 32, minutes=1e-9, store=tmp_path, progress=False).chance_at_least == 0
    found = certify(2, 3, 32, store=tmp_path, minutes=60, progress=False)
    assert found.chance_at_least > 0.999
    assert certify(2, 3, 32, minutes=1e-9, store=tmp_path, progress=False) == found


@pytest.mark.parametrize("stage", ["_forward", "_backward"])
def test_an_interrupt_loses_only_the_round_in_hand(tmp_path, monkeypatch, stage):
    real, calls = getattr(passes, stage), []

    def third_fails(*arguments):
        calls.append(done := real(*arguments))
        if len(calls) == 3:
            raise KeyboardInterrupt
        return done

    monkeypatch.setattr(passes, stage, third_fails)
    with pytest.raises(KeyboardInterrupt):
        certify(2, 3, 32, store=tmp_path, threads=1, minutes=60, progress=False)
    kept = check_certificate(tmp_path)
    assert len(kept.rounds) == 2
    assert float(kept.loss) == pytest.approx(kept.rounds[1].loss)
    found = certify(2, 3, 32, store=tmp_path, minutes=60, progress=False)
    assert found.rounds[:2] == kept.rounds
    assert found.loss < kept.loss
    assert len({path.name for path in tmp_path.glob("layers/*/*")}) <= 4  # the nodes and values of two sets


def test_damage_is_named_and_mended(tmp_path):
    found = certify(2, 3, 32, store=tmp_path, minutes=60, progress=False)
    for path in tmp_path.glob("layers/20/nodes-*"):
        path.write_bytes(b"\1" + path.read_bytes()[1:-1] + b"\0")
    with pytest.raises(InputError, match=r"damaged: layers/20/nodes-\d does not match its checksum"):
        check_certificate(tmp_path)
    with pytest.warns(UserWarning, match="damaged"):
        assert certify(2, 3, 32, store=tmp_path, minutes=60, progress=False).loss == found.loss


def test_a_certificate_of_version_1_opens_and_goes_on(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("certificate-1.zip"), tmp_path)
    held = check_certificate(tmp_path)
    assert (held.shape, held.tile, held.afterstates) == ((2, 3), 32, held.rounds[-1].afterstates)
    assert 0.999 < held.chance_at_least < certify(2, 3, 32, store=tmp_path, minutes=60, progress=False).chance_at_least


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give a shape, such as 4x4, or --board"),
        ("5 5", "boards from 1x2 to 4x4, not 5x5"),
        ("4 4 --tile 65536", "tiles up to 32768"),
        ("4 4 --tile 100", "100"),
        ("4 4 --tile 4", "8"),
        ("4 4 --minutes 0", "--minutes must be a number above 0"),
        ("4 4 --minutes nan", "--minutes must be a number above 0"),
        ("4 4 --game threes", "made for the rules of 2048"),
        ("4 4 --wall 1,1", "differ in their walls"),
        ("4 4 --p4 0.12345", "common denominator of at most 1,000"),
        ("4 4 --memory 200M", "needs --memory"),
        ("--board 2048,2/4,8", "already holds a 2048; toolkit.endgame"),
        ("3 3 --board 2,2/4,8", "3x3"),
        ("--check FOLDER", "there is no certificate in"),
        ("--check FOLDER --tile 8", "does not go with --tile"),
    ],
)
def test_refusals_name_the_cause(tmp_path, capsys, arguments, message):
    status, answer = run(capsys, *arguments.replace("FOLDER", str(tmp_path)).split())
    assert status == 2
    assert message in answer["error"]


def test_a_store_is_for_one_job(tmp_path):
    certify(2, 2, 16, store=tmp_path / "one", minutes=60, progress=False)
    count_states(2, 2, store=tmp_path / "counts", progress=False)
    for options, message in [
        ({"tile": 32}, "to 16, not certificate of 2048 on 2x2 to 32"),
        ({"tile": 16, "spawns": "hostile"}, "for random spawns"),
        ({"tile": 16, "board": "2 2/. ."}, "from a board"),
        ({"store": tmp_path / "counts"}, "holds states"),
    ]:
        with pytest.raises(InputError, match=message):
            certify(2, 2, **{"store": tmp_path / "one", **options})
    with pytest.raises(InputError, match="holds states, not a certificate"):
        check_certificate(tmp_path / "counts")
