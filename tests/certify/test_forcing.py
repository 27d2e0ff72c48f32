"""The search for a forced tile, against exact solutions and the plain rules."""

from dataclasses import replace

import pytest

from tests.certify.sets import board_of, plain_loss, stored_words
from toolkit._engine.store import Store
from toolkit.certify import api, certify, check_certificate, disk, forcing, training
from toolkit.certify.problem import checked_problem
from toolkit.errors import Unsupported
from toolkit.games import get_rules
from toolkit.games.rules import Position, Stock
from toolkit.solve import solve


@pytest.fixture(autouse=True)
def _brief_training(monkeypatch):
    monkeypatch.setattr(training, "HOSTILE_MOVES_A_LAYER", 400_000)


def force(*arguments, **options):
    return certify(*arguments, **{"spawns": "hostile", "minutes": 60, "progress": False, **options})


@pytest.mark.parametrize(
    ("shape", "odds", "board"),
    [
        ((1, 3), None, None),
        ((2, 2), None, None),
        ((3, 2), None, None),
        ((2, 4), None, None),
        ((2, 3), {2: 1}, None),
        ((2, 4), {2: 0.5, 4: 0.25, 8: 0.25}, None),
        ((2, 3), None, "32 16 8/2 4 4"),
        ((2, 4), None, "64 32 16 8/. 2 4 4"),
        pytest.param((3, 3), None, None, marks=pytest.mark.slow),
    ],
)
def test_a_tile_is_forced_exactly_where_the_solution_says(shape, odds, board):
    rules = get_rules("2048", odds=odds)
    sure = solve(*shape, rules, objective="guarantee", board=board, progress=False).guaranteed_tile
    if sure >= 8:
        found = force(*shape, sure, rules, board=board)
        assert (found.status, found.chance_at_least) == ("forced", 1)
    found = force(*shape, 2 * sure, rules, board=board)
    assert (found.status, found.chance_at_least) == ("unknown", 0)


def test_a_short_win_from_a_late_board_needs_a_small_set():
    found = force(tile=2048, board="1024 512 256 128/8 16 32 64/4 4 . ./. . . .", minutes=2)
    assert found.status == "forced"
    assert found.afterstates < 200_000


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_threads_that_share_the_tables_lose_nothing(monkeypatch, threads):
    monkeypatch.setattr(forcing, "STEPS", 300)
    assert force(3, 4, 32, threads=threads).loss == 0


def test_a_search_that_fails_keeps_only_proved_afterstates(tmp_path):
    assert force(2, 3, 32, store=tmp_path).status == "unknown"
    problem, words = checked_problem(get_rules("2048"), (2, 3), 32, None, "hostile"), stored_words(tmp_path)
    afterstates = [board_of(problem, word) for some in words.values() for word in some]
    assert len(afterstates) > 20
    for board in afterstates[:: len(afterstates) // 20]:
        for spawn in ({cell: rank} for cell in board.empty_cells() for rank in (1, 2)):
            assert plain_loss(replace(problem, starts=(Position(board.with_ranks(spawn), Stock()),)), words) == 0


def test_an_interrupted_search_goes_on_from_its_set_and_deadline(tmp_path, monkeypatch):
    def save_and_stop(store, progress):
        disk.save(store, progress)
        if progress.best.afterstates > 200:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        for name, value in {"STEPS": 100, "SAVING_SECONDS": 0, "SAVING_SHARE": 1e9, "save": save_and_stop}.items():
            patch.setattr(forcing, name, value)
        with pytest.raises(KeyboardInterrupt):
            force(3, 3, 32, store=tmp_path)
    kept, deadline = stored_words(tmp_path), disk.held_progress(Store(tmp_path)).deadline
    assert check_certificate(tmp_path).status == "unknown"
    assert force(3, 3, 32, store=tmp_path, minutes=1e-9).afterstates == sum(map(len, kept.values())) > 200
    assert disk.held_progress(Store(tmp_path)).deadline == deadline > 32
    assert force(3, 3, 32, store=tmp_path).status == "forced"
    assert all(set(some) <= set(stored_words(tmp_path)[tile_sum]) for tile_sum, some in kept.items())


@pytest.mark.parametrize(("name", "value"), [("CHECKER_BYTES", 2**24), ("MOST_LOAD", 5e-4)])
def test_the_search_stops_when_it_or_its_check_would_pass_the_memory(monkeypatch, name, value):
    monkeypatch.setattr(forcing, name, value)
    with pytest.warns(UserWarning, match="has filled its memory; a higher memory= takes it further"):
        assert force(3, 4, 64, memory=api.LEAST_MEMORY).status == "unknown"


def test_a_cluster_is_refused():
    with pytest.raises(Unsupported, match="leave out cluster=, and set threads="):
        force(2, 2, 8, cluster="local")


@pytest.mark.slow
def test_32_can_be_forced_on_the_real_board():
    assert force(4, 4, 32).loss == 0
