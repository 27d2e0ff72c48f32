"""Value tables in a store, and the command that writes and reads them."""

import json
import pickle
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

import toolkit.solve
from tests.support.naive import figures
from tests.support.processes import answer, run
from tests.support.storing import contents, flip_a_bit
from toolkit._engine import disk_sweep
from toolkit._engine.store import folder as folders
from toolkit.errors import InputError
from toolkit.games import get_rules
from toolkit.solve.solver import Solver
from toolkit.states import count_states

solve = partial(toolkit.solve.solve, progress=False)
RELEASED = Path(__file__).parent / "stores"


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    solve(2, 3, store=(folder := tmp_path_factory.mktemp("solved")))
    return folder


@pytest.fixture
def folder(solved, tmp_path, monkeypatch):
    forbid_solving(monkeypatch)
    return shutil.copytree(solved, tmp_path / "tables")


def forbid_solving(monkeypatch):
    monkeypatch.delattr(Solver, "_forward")
    monkeypatch.delattr(disk_sweep, "opening_rows")


def released(name, tmp_path):
    if (RELEASED / name).is_dir():
        return shutil.copytree(RELEASED / name, tmp_path / name)
    shutil.unpack_archive(RELEASED / f"{name}.zip", tmp_path / name)
    return tmp_path / name


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(("game", "board"), [("2048", "4 2/8 ."), ("threes", "3 1/2 .")])
def test_stores_of_every_format_still_open(version, game, board, tmp_path, monkeypatch):
    cards = {"deck": [1, 1, 1, 2, 2, 2, 3, 3, 3]} if game == "threes" else {}
    expected = [figures(solve(2, 2, game)), figures(solve(2, 2, game).analyse(board, **cards))]
    forbid_solving(monkeypatch)
    stored = solve(2, 2, game, store=released(f"{version}-{game}", tmp_path))
    assert [figures(stored), figures(stored.analyse(board, **cards))] == [pytest.approx(row) for row in expected]
    assert stored.verify() > 0


def test_an_unfinished_count_of_format_2_still_resumes(tmp_path):
    with pytest.warns(UserWarning, match="resuming"):
        resumed = count_states(2, 3, target=32, store=released("2-unfinished-states", tmp_path))
    assert resumed == count_states(2, 3, target=32)


@pytest.mark.parametrize(("game", "objective"), [("2048", "win:16,win:8"), ("threes", "win:6,win:3")])
def test_unfinished_values_of_format_2_still_resume(game, objective, tmp_path):
    """These were stopped in the middle of the backward pass."""
    with pytest.warns(UserWarning, match="resuming"):
        resumed = solve(3, 2, game, objective=objective, store=released(f"2-unfinished-{game}", tmp_path))
    assert resumed.to_json() == solve(3, 2, game, objective=objective).to_json()


def test_format_1_is_checked_and_if_unfinished_computed_again(tmp_path):
    folder = released("1-2048", tmp_path)
    flip_a_bit(next(folder.glob("layers-*")))
    with pytest.raises(InputError, match=r"damaged: layers-.* does not match its checksum"):
        solve(2, 2, store=folder)
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["contents"] |= {"summary": None, "segments": []}
    (folder / "manifest.json").write_text(json.dumps(manifest | {"sha256": folders._digest(manifest["contents"])}))
    assert solve(2, 2, store=folder).guaranteed_tile == 8
    assert not list(folder.glob("layers-*"))


def test_a_store_of_every_tile_answers_for_any_tile(folder):
    assert solve(2, 3, store=folder, objective="win:2,win:2048").win_probability == {2: 1, 2048: 0}
    assert solve(2, 3, store=folder, objective="win:2048", board="2 2 ./. . .").win_probability == {2048: 0}


@pytest.mark.parametrize("game", ["2048", "threes"])
@pytest.mark.extended
def test_a_store_of_wins_alone_answers_for_tiles_outside_its_range(game, tmp_path):
    rules = get_rules(game)
    solve(2, 2, rules, objective="win", store=tmp_path)
    for tile in map(rules.tiles.value, (1, 2, 9)):
        stored, fresh = (solve(2, 2, rules, objective=f"win:{tile}", store=folder) for folder in (tmp_path, None))
        assert stored.win_probability == pytest.approx(fresh.win_probability)
        assert stored.distribution().tiles == pytest.approx(fresh.distribution().tiles)
        assert len(stored.graph()) == len(fresh.graph())


def test_a_board_may_win_past_the_stores_top_tile(folder):
    solution = solve(2, 3, store=folder, objective="win:256", board="128 128 4/8 16 32")
    assert solution.distribution().tiles == {256: 1}
    assert pickle.loads(pickle.dumps(solution)).to_json() == solution.to_json()


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda manifest, a, b: flip_a_bit(a), r"damaged: layers/.* does not match its checksum.*--repair"),
        (lambda manifest, a, b: a.write_bytes(a.read_bytes()[:-1]), r"damaged: layers/.* has [\d,]+ bytes"),
        (lambda manifest, a, b: a.unlink(), r"damaged: layers/.* is missing"),
        (lambda manifest, a, b: shutil.copy(a, b), "damaged"),
        (lambda manifest, a, b: manifest.unlink(), "damaged: manifest.json is missing"),
        (
            lambda manifest, a, b: manifest.write_text(manifest.read_text()[:99]),
            "damaged: manifest.json cannot be read",
        ),
        (lambda manifest, a, b: manifest.write_text(manifest.read_text().replace("480.", "481.")), "its checksum"),
        (
            lambda manifest, a, b: manifest.write_text(manifest.read_text().replace('"format": 2', '"format": 3')),
            "newer",
        ),
    ],
)
@pytest.mark.usefixtures("flags_in_messages")
def test_a_damaged_store_is_named_and_left_as_it_is(folder, harm, message):
    harm(folder / "manifest.json", *sorted(folder.glob("layers/20/*")))
    before = contents(folder)
    with pytest.raises(InputError, match=message):
        solve(2, 3, store=folder)
    assert contents(folder) == before


def test_a_large_store_is_checked_where_it_is_read(folder, monkeypatch):
    monkeypatch.setattr(folders, "CHECKED_ON_OPENING", 0)
    earlier = solve(2, 3, store=folder)
    earlier.verify()
    flip_a_bit(folder / "layers/4/values-0", 0)
    solution = solve(2, 3, store=folder)
    assert solution.value("64 32 16/. 2 4") > 0
    for use in (lambda: solution.value("2 2 ./. . ."), earlier.verify):
        with pytest.raises(InputError, match="damaged"):
            use()


def test_a_manifest_that_an_editor_saved_still_opens(folder):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()), indent=2), "utf-8-sig", newline="\r\n")
    (folder / ".DS_Store").touch()
    assert solve(2, 3, store=folder).guaranteed_tile == 16


@pytest.mark.parametrize(
    ("shape", "game", "message"),
    [
        ((2, 2), "2048", "holds values of 2048 on 2x3, not values of 2048 on 2x2"),
        ((2, 3), get_rules(p4=0.5), r"not values of 2048 \(p4 1/2\)"),
        ((2, 3), replace(get_rules(), final_rank=4), "changed by hand"),
    ],
)
def test_a_store_of_another_game_is_refused(folder, shape, game, message):
    with pytest.raises(InputError, match=message):
        solve(*shape, game, store=folder)


def test_a_store_that_lacks_what_is_asked_is_refused(tmp_path):
    solve(2, 2, objective="win:16", board="4 2/. .", store=tmp_path)
    with pytest.raises(InputError, match="objectives win:16, and not score"):
        solve(2, 2, objective="score", board="4 2/. .", store=tmp_path)
    with pytest.raises(InputError, match="only what follows one board"):
        solve(2, 2, store=tmp_path)


@pytest.mark.parametrize("name", ["thesis.tex", "manifest.json", ".git"])
def test_a_foreign_folder_is_never_written(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match="not a store of this toolkit"):
        solve(2, 2, store=tmp_path)
    with pytest.raises(InputError, match="is a file"):
        solve(2, 2, store=tmp_path / name)
    assert contents(tmp_path) == {name: b"{}"}


def test_the_command_reads_a_store_without_numba(folder):
    done = run("toolkit.solve 2 3 --json --store", folder, "--board", "2 4 ./16 8 2", python=["-X", "importtime"])
    report = json.loads(done.stdout)
    assert report == solve(2, 3, store=folder, board="2 4 ./16 8 2").to_json()
    assert report.keys() >= {"expected_score", "win_probability", "guaranteed_tile", "max_score", "min_score"}
    assert report["expected_score"] == max(slide["expected_score"] for slide in report["slides"].values())
    assert report["best"]["expected_score"] == [
        max(report["slides"], key=lambda way: report["slides"][way]["expected_score"])
    ]
    assert " numba" not in done.stderr


def test_the_command_writes_fractions_and_a_witness(tmp_path):
    report = answer(
        "toolkit.solve 2 2 --game threes --exact --objective max-score,score --verify -o", tmp_path / "game"
    )
    assert report["expected_score"] == str(solve(2, 2, "threes", exact=True).expected_score)
    assert answer("toolkit.replay --new-game", tmp_path / "game")["score"] == report["max_score"]
