"""A new question is a filter and a kernel. Here: the chance of a tile if the largest tile must stay in a corner."""

from fractions import Fraction
from functools import cache, partial

import pytest

from tests.support.storing import cut_finely
from toolkit._engine import disk_backward, disk_sweep
from toolkit._engine.backward import Nodes, valued_layers
from toolkit._engine.disk_run import DiskRun
from toolkit._engine.problem import Problem
from toolkit._engine.store.folder import described
from toolkit._engine.sweep import swept_layers
from toolkit._engine.values import Tables, stored_tables
from toolkit._engine.worker import Plan, Worker
from toolkit.games import Stock, get_rules
from toolkit.games.rules import Position
from toolkit.solve.kernels import ObjectiveValuer
from toolkit.solve.limits import stored_cost
from toolkit.solve.objectives import win

GAMES = {"afterstates": (get_rules(), 16), "positions": (get_rules("threes", deck=(1, 1, 1)), 12)}


def in_a_corner(words, packing):
    ranks = packing.unpack(words)
    return ranks[:, :, ::2].max(axis=(1, 2), initial=0) == ranks.max(axis=(1, 2), initial=0)


def naive_values(problem):
    """Of each node that the filter lets play reach."""
    rules, model, values = problem.rules, problem.model, {}

    @cache
    def node(position):
        board = position.board
        if board.max_tile >= problem.target:
            return 1
        if max(rank for line in board.ranks for rank in line[::2]) < board.top_rank:
            return 0
        if model.after_spawn:
            value = sum(odds * state(first) for odds, first in rules.states(position))
        else:
            spawns = [(rank, odds, cell) for rank, odds in rules.dealer.odds for cell in board.empty_cells()]
            options = [
                (odds, *rules.states(Position(board.with_ranks({at: rank}), Stock()))) for rank, odds, at in spawns
            ]
            value = sum(odds * state(first) for odds, (_, first) in options) / len(board.empty_cells())
        values[position] = value
        return value

    def slide(first, after):
        if not model.after_spawn:
            return node(model.canonical(Position(after.board, first.stock)))
        return sum(odds * node(model.canonical(position)) for odds, _, position in model.landings(first, after))

    def state(first):
        return max((slide(first, after) for after in rules.slides(first.board).values()), default=Fraction(0))

    for _, position in rules.opening_positions(*problem.shape):
        node(model.canonical(position)) if model.after_spawn else [state(first) for _, first in rules.states(position)]
    return values


def in_memory(problem, aim):
    layers = (layer for layer in swept_layers(problem, 2, counting=False) if layer.nodes)
    nodes = {layer.tally.tile_sum: Nodes.of(layer.nodes, problem.packing) for layer in layers}
    valued = list(valued_layers(ObjectiveValuer(problem, [aim]), nodes, 2, kept=lambda tile_sum: True))
    return Tables(problem.packing, {tile_sum: layer for tile_sum, _, layer in valued}.get, sum(n for _, n, _ in valued))


def on_disk(problem, aim, folder):
    run = DiskRun.checked(folder, None, 2, None)
    plan = Plan(problem, run.store.place, valuer=partial(ObjectiveValuer, objectives=[aim]))
    job = described("values", problem) | {"columns": [[aim.name, aim.spawns]]}
    with run.working(job, plan, stored_cost(problem, [aim])) as (pool, damaged):
        list(disk_sweep.forward(run.store, pool, damaged))
        list(disk_backward.backward(run.store, pool, damaged))
    return stored_tables(run.store, problem.topology)


@pytest.mark.parametrize("model", GAMES)
def test_a_filtered_sweep_values_just_the_nodes_that_it_keeps(model, tmp_path, monkeypatch):
    rules, tile = GAMES[model]
    problem, aim = Problem(rules, (2, 3), tile, keep=in_a_corner), win(rules, rules.tiles.rank(tile))
    expected, found = naive_values(problem), [in_memory(problem, aim)]
    cut_finely(monkeypatch, scale=100)
    found.append(on_disk(problem, aim, tmp_path / "tables"))
    monkeypatch.setattr(Worker, "cache_memory", 0)
    found.append(on_disk(problem, aim, tmp_path / "asking"))
    assert len(expected) < in_memory(Problem(rules, (2, 3), tile), aim).nodes
    for tables in found:
        assert tables.nodes == len(expected)
        values = [tables.get(node, [aim.name])[0] for node in expected]
        assert values == pytest.approx(list(map(float, expected.values())), rel=1e-12)
