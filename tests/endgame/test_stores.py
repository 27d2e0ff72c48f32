"""Tables in a store: the same chances, later positions, resuming, damage and Dask."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.naive_endgames import naive_chances, near
from tests.support.processes import run
from tests.support.storing import contents, cut_finely, finished, flip_a_bit, started, wait_for_steps
from toolkit._engine.bitmap_passes import BitmapPasses
from toolkit._engine.disk_bitmaps import StoredBitmaps
from toolkit._engine.store import Store
from toolkit._engine.worker import Worker
from toolkit.endgame import endgame, endgame_table, open_table
from toolkit.errors import InputError
from toolkit.formats import parse_board
from toolkit.solve import solve

FIRST, LATER = "2 . 2 ./4 2 128 64/1K 512 256 2K/4K 8K 16K 32K", "2 4 2 ./16 8 128 64/1K 512 256 2K/4K 8K 16K 32K"
EARLIER = FIRST.replace("2 . 2 ./4", "2 . . ./2")
ASKED = {"tile": 64, "locked": 64}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    endgame(FIRST, **ASKED, store=(folder := tmp_path_factory.mktemp("table")))
    return folder


@pytest.mark.parametrize("asking", [False, True])
@pytest.mark.parametrize(
    ("board", "asked"), [(FIRST, {"tile": 32, "locked": 64}), ("2 . 2/4 64 4/2 2 2", {"tile": 16, "locked": 64})]
)
def test_a_store_has_the_chances_of_memory(board, asked, asking, method, tmp_path, monkeypatch):
    expected = endgame(board, **asked)
    cut_finely(monkeypatch, scale=50)
    if asking:
        monkeypatch.setattr(Worker, "cache_memory", 0)
    assert endgame(board, **asked, store=tmp_path) == expected


@pytest.mark.parametrize("fitting", [lambda tile_sum: True, lambda tile_sum: tile_sum // 6 % 2])
def test_bitmaps_write_the_files_that_tasks_do(fitting, tmp_path, monkeypatch):
    cut_finely(monkeypatch, scale=50)
    taken, computed = [], StoredBitmaps.computed
    monkeypatch.setattr(StoredBitmaps, "computed", lambda *given: taken.append(given[1]) or computed(*given))
    for name, fits in ("tasks", lambda _: False), ("bitmaps", fitting):
        monkeypatch.setattr(BitmapPasses, "memory", lambda _, tile_sum, rows, fits=fits: 0 if fits(tile_sum) else 2**60)
        endgame(FIRST, 32, locked=64, store=tmp_path / name)
        assert bool(taken) == (name == "bitmaps")
    assert contents(tmp_path / "tasks") == contents(tmp_path / "bitmaps")


def test_a_later_position_is_read_without_the_compiler(clean):
    before = contents(clean)
    done = run("toolkit.endgame --json --store", clean, LATER, python=["-X", "importtime"])
    report, expected = json.loads(done.stdout), endgame(LATER, **ASKED)
    assert report["slides"] == expected.slides
    assert (report["best"], report["chance"], report["status"]) == (expected.best, expected.chance, "exact")
    assert report["afterstates"] > expected.afterstates
    assert "numba" not in done.stderr
    assert "note:" not in done.stderr
    assert contents(clean) == before


def test_a_position_outside_the_table_is_solved_afresh(clean):
    assert open_table(clean).chances(EARLIER) is None
    with pytest.warns(UserWarning, match="solved afresh"):
        assert endgame(EARLIER, store=clean) == endgame(EARLIER, **ASKED)


@pytest.mark.extended
def test_another_job_is_refused(clean, tmp_path):
    with pytest.raises(InputError, match="holds a table for tile=64, locked=64, not tile=32, locked=64"):
        endgame(FIRST, 32, locked=64, store=clean)
    with pytest.raises(InputError, match="not tile=64; "):
        endgame(FIRST, 64, store=clean)
    with pytest.raises(InputError, match="holds endgame of 2048 on 4x4, not endgame of 2048 on 2x2"):
        endgame("2 ./. .", store=clean)
    with pytest.raises(InputError, match="holds endgame of 2048"):
        solve(4, 4, store=clean)
    with pytest.raises(InputError, match="holds no table"):
        open_table(tmp_path)
    solve(2, 2, store=tmp_path, progress=False)
    with pytest.raises(InputError, match="holds values of 2048"):
        open_table(tmp_path)


def test_a_later_position_resumes_an_unfinished_table(clean, tmp_path, monkeypatch):
    def interrupting(store, layer, add=Store.add):
        if layer.solved and layer.tile_sum < 40:
            raise KeyboardInterrupt
        add(store, layer)

    with monkeypatch.context() as patch:
        patch.setattr(Store, "add", interrupting)
        with pytest.raises(KeyboardInterrupt):
            endgame(FIRST, **ASKED, store=tmp_path)
    with pytest.raises(InputError, match="unfinished"):
        open_table(tmp_path)
    with pytest.warns(UserWarning, match="resuming"):
        endgame(LATER, **ASKED, store=tmp_path)
    assert contents(tmp_path) == contents(clean)


@pytest.mark.parametrize("kind", ["nodes", "values"])
def test_damage_is_computed_again(kind, clean, tmp_path):
    folder = shutil.copytree(clean, tmp_path / "copy")
    flip_a_bit(folder / "layers" / "32" / f"{kind}-0", share=0.3)
    with pytest.raises(InputError, match="damaged"):
        open_table(folder).chances(LATER)
    with pytest.warns(UserWarning, match="damaged"):
        assert endgame(LATER, store=folder) == open_table(clean).answer(LATER)
    assert contents(folder) == contents(clean)


def test_a_table_of_version_1_opens(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("table-1.zip"), tmp_path)
    table = open_table(tmp_path)
    expected, _ = naive_chances(table.board.values, 16, large=64, locked=True)
    assert table.board == parse_board("2 . 2/. 64 ./4 128 .")
    assert table.chances(table.board) == near(expected)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
def test_a_killed_run_resumes_on_dask(tmp_path):
    board, arguments = "2 2 . ./2 2 2 4/512 1K 2K 4K/64K 32K 16K 8K", "toolkit.endgame --tile 32 --locked 512"
    expected, _ = finished(started(arguments, board, "--store", tmp_path / "clean"))
    with started(arguments, board, "--store", tmp_path / "killed") as process:
        wait_for_steps(process, tmp_path / "killed", 20)
        process.kill()
    report, errors = finished(started(arguments, board, "--store", tmp_path / "killed", "--cluster", "local"))
    assert (report, "resuming" in errors) == (expected, True)
    assert contents(tmp_path / "killed") == contents(tmp_path / "clean")
    assert report["slides"] == endgame_table(board, 32, locked=512).chances(board)
