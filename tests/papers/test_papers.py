"""The table of published figures, the folder of pictures, and the reductions' gallery."""

import json
import sys

import pytest

from reductions.figures import checks, draw_reductions
from reductions.figures.__main__ import main as reductions_main
from reductions.figures.api import SHEETS
from tests.support.processes import answer, interrupted
from toolkit.errors import InputError
from toolkit.papers import api, reproduce
from toolkit.papers.__main__ import main
from toolkit.papers.api import judge
from toolkit.papers.claims import Claim
from toolkit.papers.computations import Computations
from toolkit.papers.figures import FIGURES
from toolkit.papers.published import CLAIMS, SOURCES
from toolkit.papers.results import Interval, agrees
from toolkit.solve import solve

DIFFERING = {claim.published: claim for claim in reversed(CLAIMS) if claim.difference}  # the first of each figure


@pytest.mark.parametrize(
    ("published", "computed", "agreed"),
    [
        ("44,096,709,674,720,289", 44096709674720289, True),
        ("44,096,709,674,720,289", 44096709674720288, False),  # the same float
        ("480.26", 480.2583, True),
        ("480.26", 480.2549, False),
        ("480.26", 480.2651, False),
        ("480.26", float("nan"), False),
        ("at least 256", float("inf"), False),
        ("1; 4; 12", [1, 4, 12], True),
        ("1; 4; 12", [1, 4], False),
        ("at most 10", 11, False),
        ("at least 10", 11, True),
        ("64", Interval(32), None),
        ("64", Interval(64), None),
        ("64", Interval(128), False),
        ("at least 256", Interval(16), None),
        ("at least 256", Interval(256), True),
        ("1,000", Interval(900, 1100), True),
        ("1,000", Interval(1001, 1100), False),
    ],
)
def test_agreement(published, computed, agreed):
    assert agrees(published, computed) is agreed


def test_every_claim_has_a_source_and_reads_as_json():
    for claim in CLAIMS:
        assert set(claim.source.split(", ")) <= SOURCES.keys()
        assert judge(claim._replace(compute="skipped"), Computations()).to_json()["match"] is None


@pytest.mark.parametrize("published", ["59", "24", pytest.param("3,932,164", marks=pytest.mark.slow)])
def test_a_wrong_result_cannot_hide_behind_a_known_difference(published):
    claim, run = DIFFERING[published], Computations()
    row = judge(claim, run)
    assert (row.status, row.match, row.reason) == ("explained", False, claim.difference.reason)
    for wrong in row.computed - 1, row.computed + 3, int(published.replace(",", "")):
        assert judge(claim._replace(compute=lambda run, wrong=wrong: wrong), run).status == "mismatch"


@pytest.mark.slow
def test_the_cube_has_the_published_highest_score():
    (claim,) = (claim for claim in CLAIMS if claim.quantity.startswith("2x2x2"))
    assert judge(claim, Computations()).status == "match"


def test_a_mismatch_exits_with_1(monkeypatch, capsys):
    assert main(["--sources", "LM1,e", "--json"]) == 0
    right = capsys.readouterr()
    assert "board-free chain" in right.err
    assert json.loads(right.out)["rows"][0].keys() >= {"source", "quantity", "published", "computed", "match"}
    monkeypatch.setattr("toolkit.papers.published.change_making_bounds", lambda tiles, cells: [1, 4, 12, 33, 89])
    assert main(["--sources", "E", "--quiet"]) == 1
    assert "UNEXPLAINED MISMATCHES\n  change-making: Fibonacci" in capsys.readouterr().out


def test_a_witness_that_falls_short_is_a_mismatch(monkeypatch):
    monkeypatch.setattr("toolkit.witness.task.Task.bound", 10**7)
    row = judge(Claim("K", "score", "1", lambda run: run.attained("threes-2x3-max-score").value), Computations())
    assert (row.status, row.computed) == ("mismatch", None)


@pytest.mark.usefixtures("flags_in_messages")
def test_what_is_long_or_does_not_fit_is_listed_with_the_reason(tmp_path):
    report = reproduce(tmp_path, sources="Y", only="4x3-layers", memory="10M", progress=False)
    reasons = {row.quantity: row.reason for row in report.not_recomputed}
    assert not report.rows
    assert "--full" in reasons["2x5: states"]
    assert "budget is 10M" in reasons["3x3: states"]
    assert "--force" not in str(report)
    assert "4x3-layers (NOT DRAWN)" in str(report)
    assert ">not drawn</td>" in report._repr_html_()


@pytest.mark.parametrize("shape", [(1, 4), (2, 2), (2, 3)])
def test_a_game_that_stops_at_a_tile_gives_the_whole_games_guarantee(shape):
    tile = solve(*shape, objective="guarantee").guaranteed_tile
    assert Computations().forced(shape, 2 * tile) == (tile, True)
    assert Computations().forced(shape, tile) == (tile, False)


def test_an_interrupt_keeps_the_rows_so_far(monkeypatch, capsys, tmp_path):
    def interrupt(run):
        raise KeyboardInterrupt

    monkeypatch.setattr(api, "CLAIMS", [Claim("E", "one", "1", lambda run: 1), Claim("E", "two", "2", interrupt)])
    assert main(["--json", "--out", str(tmp_path)]) == 3
    report = json.loads(capsys.readouterr().out)
    assert [[row["quantity"] for row in report[key]] for key in ("rows", "not_recomputed")] == [["one"], ["two"]]
    assert not any(figure["files"] for figure in report["figures"])


def test_figures_say_their_range_and_leave_other_files_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    (picture,) = reproduce(tmp_path, only="chain-layers", dpi=40, palette=True, progress=False).figures
    assert sorted(map(str, tmp_path.iterdir())) == sorted([*picture.files, str(tmp_path / "notes.txt")])
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert "up to the tile sum 16" in picture.extent
    assert picture.extent in (tmp_path / "chain-layers.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--out file", "it is a file"),
        ("--out file/below", "cannot use it as a folder"),
        ("--out taken", "4x3-layers.pdf: cannot write it"),
        ("--out=", "--out is empty"),
        ("--out new --only nothing", "unknown figure"),
        ("--out new --formats png,gif", "unknown format 'gif'"),
        ("--out new --dpi 100000", "at most 600"),
        ("--out new --memory lots", "memory must be"),
        ("--out new --sources E", "draws nothing"),
        ("--only perfect-game", "need --out"),
        ("--formats pdf", "need --out"),
        ("--sources XY", "unknown source"),
    ],
)
def test_bad_options_are_refused_before_any_work(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    (tmp_path / "taken" / "4x3-layers.pdf").mkdir(parents=True)
    assert main(arguments.split()) == 2
    errors = capsys.readouterr().err
    assert errors.startswith("error: ")
    assert message in errors
    assert not (tmp_path / "new").exists()


def test_the_reductions_draw_chosen_pictures(tmp_path):
    report = draw_reductions(tmp_path / "a" / "b", only=["np-threes-choice", "pspace-and"], formats="png", dpi=40)
    assert sorted(path.name for path in (tmp_path / "a" / "b").iterdir()) == ["np-threes-choice.png", "pspace-and.png"]
    assert not report.rows
    assert "pspace-and.png</td>" in report._repr_html_()
    with pytest.raises(InputError, match="pspace-route"):
        draw_reductions(tmp_path, only="door")


@pytest.mark.extended
def test_a_broken_gadget_fails_its_check_and_nothing_is_drawn(monkeypatch, tmp_path, capsys):
    gadget = checks.graph_gadget
    monkeypatch.setattr(checks, "graph_gadget", lambda name: gadget("or" if name == "and" else name))
    monkeypatch.setattr(checks, "_np_trials", list)
    monkeypatch.setattr(checks, "QBFS", {checks.TRUE: checks.QBFS[checks.TRUE]})
    assert reductions_main(["--out", str(tmp_path), "--json"]) == 1
    failed = [row["quantity"] for row in json.loads(capsys.readouterr().out)["rows"] if not row["match"]]
    assert failed == ["and: an output goes out with one input"]
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_the_default_run_matches_the_literature_and_draws_everything(tmp_path):
    report = answer("toolkit.papers --out", tmp_path)
    assert len(report["rows"]) + len(report["not_recomputed"]) == len(CLAIMS)
    assert len(report["rows"]) > 70
    assert [row["status"] for row in report["rows"] if not row["match"]] == [
        "explained" for claim in CLAIMS if claim.difference
    ]
    assert {path.stem for path in tmp_path.iterdir()} == FIGURES.keys()
    assert len(list(tmp_path.iterdir())) == 3 * len(FIGURES)


@pytest.mark.slow
def test_the_reductions_pass_their_checks_and_draw_everything(tmp_path):
    report = answer("reductions.figures --formats png --out", tmp_path)
    assert [row["match"] for row in report["rows"]] == [True] * len(checks.trials())
    assert {path.stem for path in tmp_path.iterdir()} == SHEETS.keys()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize(
    ("arguments", "step"),
    [
        ("toolkit.papers", b"3x3 to 1024"),
        ("toolkit.papers", b"below 2048: "),
        ("toolkit.papers --only sat-by-moves", b"drawing"),
        ("reductions.figures", b"checking"),
    ],
)
def test_ctrl_c_stops_cleanly(arguments, step, tmp_path):
    status, output, errors = interrupted(f"{arguments} --json --out", tmp_path, at=step)
    assert (status, json.loads(output)["interrupted"]) == (3, True)
    assert b"Traceback" not in errors
    assert not list(tmp_path.iterdir())
