"""Sweeps over a store give what sweeps in memory give, however the layers are cut."""

import re
from functools import partial

import numpy as np
import pytest

import toolkit.solve
from tests.support.storing import contents, cut_finely
from toolkit._engine import disk_backward, disk_sweep, worker
from toolkit._engine.store import Store, parts
from toolkit._engine.worker import Worker
from toolkit.errors import CheckFailed, InputError, OutOfBudget, TooLarge
from toolkit.games import get_rules
from toolkit.states import count_states

count = partial(count_states, progress=False)
solve = partial(toolkit.solve.solve, progress=False)


@pytest.mark.parametrize(
    ("shape", "rules", "limits"),
    [
        ((3, 2), get_rules(), {"target": 32}),
        ((4, 4), get_rules(), {"max_sum": 18}),
        ((1, 9), get_rules(p4=0), {"max_sum": 40}),
        ((2, 2), get_rules(p4=1), {}),
        ((2, 2), get_rules(), {"max_sum": 3}),
        ((2, 3), get_rules(opening=6), {"max_sum": 31}),
        ((2, 2), get_rules(odds={2: 0.5, 16: 0.25, 2**40: 0.25}), {}),
        ((3, 3), get_rules("fibonacci"), {"max_sum": 12}),
        ((2, 2), get_rules("threes"), {}),
        ((2, 3), get_rules("threes"), {"max_sum": 24}),
        ((1, 5), get_rules("threes", deck=(0, 0, 1), bonus_odds=0.5), {"target": 192}),
    ],
    ids=str,
)
@pytest.mark.sampled
def test_counts_are_those_in_memory(shape, rules, limits, tmp_path, monkeypatch):
    expected = count(*shape, rules, **limits)
    cut_finely(monkeypatch)
    assert count(*shape, rules, store=tmp_path, threads=2, **limits) == expected
    monkeypatch.delattr(disk_sweep, "expand")
    assert count(*shape, rules, store=tmp_path, **limits) == expected


@pytest.mark.extended
def test_a_full_outbox_is_spilled_in_runs(tmp_path, monkeypatch):
    cut_finely(monkeypatch, scale=50_000)
    monkeypatch.setattr(worker, "MOST_POSTED", 60_000)
    monkeypatch.setattr(Worker, "task_memory", 10**7)
    runs = []

    def expand(*arguments, expand=disk_sweep.expand):
        spills, tally = expand(*arguments)
        runs.append(len(spills))
        return spills, tally

    monkeypatch.setattr(disk_sweep, "expand", expand)
    assert count(4, 4, max_sum=48, store=tmp_path) == count(4, 4, max_sum=48)
    assert max(runs) > 2


@pytest.mark.parametrize("asking", [False, True])
@pytest.mark.parametrize(
    ("shape", "rules", "options"),
    [
        ((3, 2), get_rules(p4=0.25), {"objective": "win:16,win:32"}),
        ((2, 2), get_rules("fibonacci"), {}),
        ((2, 3), get_rules(), {"board": "64 32 16/. 2 4"}),
        ((2, 2), get_rules("threes"), {}),
        ((2, 2), get_rules("threes"), {"board": "48 3/. 1", "deck": [1, 2], "objective": "win:96"}),
    ],
    ids=str,
)
@pytest.mark.sampled
def test_values_are_those_in_memory(shape, rules, options, asking, tmp_path, monkeypatch):
    in_memory = solve(*shape, rules, **options)
    cut_finely(monkeypatch, scale=4 if shape == (2, 2) else 60)
    if asking:
        monkeypatch.setattr(Worker, "cache_memory", 0)
        monkeypatch.setattr(Worker, "task_memory", 0)
        monkeypatch.setattr(disk_backward, "LEAST_ASKED", 150)
    written = solve(*shape, rules, store=tmp_path, **options)
    monkeypatch.delattr(disk_sweep, "opening_rows")
    read = solve(*shape, rules, store=tmp_path, **{**options, "objective": None})
    assert read.to_json() == written.to_json() == in_memory.to_json()
    assert read.distribution() == in_memory.distribution()
    assert [read.play(name) for name in read.objectives] == [in_memory.play(name) for name in read.objectives]


def test_the_files_do_not_depend_on_threads_or_memory(tmp_path, monkeypatch):
    cut_finely(monkeypatch, scale=100)
    solve(2, 3, objective="win:32", store=tmp_path / "a", threads=1)
    solve(2, 3, objective="win:32", store=tmp_path / "b", threads=3, memory="172M", force=True)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert max(len(layer.parts) for layer in Store(tmp_path / "a").layers.values()) > 1


@pytest.mark.parametrize("cache", [0, 10**8])
def test_a_node_that_the_sweep_missed_is_noticed(cache, tmp_path, monkeypatch):
    def lossy(host, tile_sum, *arguments, merged=disk_sweep._merged):
        return merged(host, tile_sum, *arguments)[tile_sum == 12 :]

    monkeypatch.setattr(disk_sweep, "_merged", lossy)
    monkeypatch.setattr(Worker, "cache_memory", cache)
    with pytest.raises(CheckFailed, match="missed"):
        solve(2, 2, store=tmp_path)


@pytest.mark.parametrize("length", [1, 2, 1000])
def test_numbers_come_back_from_the_codec(length):
    rng = np.random.default_rng(length)
    for mask in (0, 1, 0xFF00FF, 2**63, 2**64 - 1):
        numbers = rng.integers(0, 2**64, length, np.uint64) & np.uint64(mask) | np.uint64(0x0100_0000_2000)
        parts.decode(parts.encoded(numbers), back := np.empty_like(numbers))
        assert np.array_equal(back, numbers)


@pytest.mark.usefixtures("flags_in_messages")
def test_a_job_past_the_disk_or_the_memory_is_refused_with_its_cost(tmp_path, monkeypatch):
    monkeypatch.setattr(Store, "free_bytes", lambda store: 2**33)
    with pytest.raises(TooLarge, match=r"core-hours, [\d,.]+[GT] of disk.*, and 8G of disk is free") as on_disk:
        count(4, 3, store=tmp_path / "new")
    with pytest.raises(TooLarge, match="With --store DIR it would take") as in_memory:
        count(4, 3, memory="1G")
    assert re.search(r"take (about .*? of memory)", str(on_disk.value))[1] in str(in_memory.value)
    with pytest.raises(TooLarge, match="the budget is 180M"):
        count(4, 4, target=32, store=tmp_path / "new", memory="180M")
    with pytest.raises(TooLarge, match="8G of disk is free"):
        solve(4, 3, store=tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_fewer_tasks_run_at_once_when_they_outgrow_the_estimate(tmp_path, monkeypatch):
    cut_finely(monkeypatch)
    monkeypatch.setattr(worker, "task_memory", lambda rows, columns: 10**7 if rows > 40 else 0)
    running = []

    def follow(self, *arguments, follow=worker.Expander.follow):
        running.append(sum(len(words) for words, _ in arguments[0]) > 80 and hosts[0]._running)
        return follow(self, *arguments)

    hosts, init = [], Worker.__init__
    monkeypatch.setattr(Worker, "__init__", lambda host, *arguments: hosts.append(host) or init(host, *arguments))
    monkeypatch.setattr(worker.Expander, "follow", follow)
    assert count(3, 3, target=16, store=tmp_path, threads=8, memory="250M") == count(3, 3, target=16)
    assert 0 < max(running) <= 2


def test_a_refused_board_leaves_the_folder_free(tmp_path, monkeypatch):
    monkeypatch.setattr(toolkit.solve.limits, "PROBED_LAYER", 100)
    monkeypatch.setattr(Store, "free_bytes", lambda store: 2**30)
    board = "2 2 . ./. . . ./. . . ./. . . ."
    with pytest.raises(TooLarge, match="reaches too many boards"):
        solve(4, 4, objective="win:256", board=board, store=tmp_path)
    assert contents(tmp_path).keys() <= {"manifest.json", ".lock"}
    assert solve(2, 2, store=tmp_path).guaranteed_tile == 8


def test_repair_takes_the_objectives_in_any_order_but_no_other_job(tmp_path):
    with pytest.raises(InputError, match="nothing to repair"):
        solve(2, 2, store=tmp_path, repair=True)
    expected = solve(2, 2, objective="score,guarantee", store=tmp_path).to_json()
    (tmp_path / "layers/8/values-0").unlink()
    with pytest.raises(InputError, match="needs the arguments that made it"):
        solve(2, 2, objective="score", store=tmp_path, repair=True)
    with pytest.warns(UserWarning, match="damaged in layers/8/values-0"):
        assert solve(2, 2, objective="guarantee,score", store=tmp_path, repair=True).to_json() == expected


@pytest.mark.usefixtures("flags_in_messages")
def test_a_forced_job_stops_at_its_budget_and_resumes_with_more(tmp_path):
    with pytest.raises(OutOfBudget, match=r"stopped at the tile sum \d+.*resumes with a larger budget of memory"):
        count(4, 4, max_sum=36, store=tmp_path, memory="180M", force=True)
    with pytest.warns(UserWarning, match="resuming"):
        assert count(4, 4, max_sum=36, store=tmp_path) == count(4, 4, max_sum=36)
