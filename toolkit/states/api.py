"""Counting the states of a game, handing them out layer by layer, and their graph."""

from collections.abc import Iterator
from contextlib import closing, suppress
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from toolkit._engine.disk_run import DiskRun
from toolkit._engine.estimate import Estimate, estimate, layer_progress
from toolkit._engine.problem import Problem, Tally, opening_classes
from toolkit._engine.resources import Cost, check_fits, check_next_layer, memory_budget, thread_count, too_large
from toolkit._engine.store import Damaged, StoredLayer
from toolkit._engine.store.folder import check_job, described
from toolkit.errors import OutOfBudget, TooLarge
from toolkit.formats.text import Source
from toolkit.games import Rules
from toolkit.games.dealers import Hint, Stock
from toolkit.states.results import Layer, LayerCounts, StateCounts, TileCount

if TYPE_CHECKING:
    import networkx

    from toolkit._engine.sweep import SweptLayer

KIND = "states"  # of a store
MAX_GRAPH_STATES = 250_000


def count_states(
    rows: int,
    cols: int,
    game: str | Rules = "2048",
    *,
    target: int | None = None,
    max_sum: int | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    force: bool = False,
    progress: bool = True,
    store: Source | None = None,
    cluster: Any = None,
) -> StateCounts:
    """Count every state that play can reach, on up to 16 cells. A state of Threes! is a board, a deck and a hint.

    Boards that hold `target`, or whose tiles add up to more than `max_sum`, are neither counted nor expanded.
    `threads` defaults to all cores, and `memory` to half of what is free. A job whose estimate passes the
    budget raises `TooLarge`, unless `force` is set; one that outgrows it on the way raises `OutOfBudget`.
    With the folder `store`, the layers go to disk, and the same call resumes. `cluster` does that work on Dask:
    it is `"local"`, a scheduler's address, or a client.

    >>> counts = count_states(2, 2, progress=False)
    >>> counts.states, counts.dead, counts.afterstates, counts.raw_states
    (110, 36, 67, 662)
    """
    problem = Problem.checked(rows, cols, game, target, max_sum)
    if store is None and cluster is None:
        # All else waits until the sweep is done, because the other cores idle between its layers.
        tallies = [layer.tally for layer in _start(problem, threads, memory, force, progress, listing=False)]
    else:
        tallies = _stored_tallies(problem, DiskRun.checked(store, cluster, threads, memory), force, progress)
    return StateCounts(
        problem.rules,
        problem.shape,
        problem.target,
        problem.max_sum,
        tuple(_counts(tally, problem) for tally in tallies),
    )


def state_layers(
    rows: int,
    cols: int,
    game: str | Rules = "2048",
    *,
    target: int | None = None,
    max_sum: int | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    force: bool = False,
    progress: bool = False,
) -> Iterator[Layer]:
    """Yield the states that `count_states` counts, by rising tile sum. Their order never depends on `threads`.

    >>> [board.values for board in next(state_layers(2, 2)).boards()]
    [[[0, 0], [2, 2]], [[0, 2], [2, 0]]]
    """
    problem = Problem.checked(rows, cols, game, target, max_sum)
    return (_layer(layer, problem) for layer in _start(problem, threads, memory, force, progress, listing=True))


def _layer(layer: "SweptLayer", problem: Problem) -> Layer:
    @cache
    def draws(stock: Stock, top: int) -> list[tuple[Stock, Hint]]:
        return [
            (problem.rules.dealer.settled(draw.stock), draw.hint) for draw in problem.rules.dealer.draws(stock, top)
        ]

    words, counts, packing = np.sort(np.concatenate(layer.states)), _counts(layer.tally, problem), problem.packing
    ranks, topology = packing.unpack(words), problem.rules.empty_board(*problem.shape).topology
    if not packing.stocks:
        return Layer(counts, ranks, problem.rules.tiles, draws(Stock(), 0), topology)
    stocks = (packing.stocks[number - 1] for number in (words >> np.uint64(packing.board_bits)).tolist())
    drawn = list(map(draws, stocks, ranks.max(axis=(1, 2)).tolist()))
    by_state = [draw for options in drawn for draw in options]
    return Layer(counts, ranks.repeat(list(map(len, drawn)), axis=0), problem.rules.tiles, by_state, topology)


def _start(
    problem: Problem, threads: int | None, memory: int | str | None, force: bool, progress: bool, listing: bool
) -> Iterator["SweptLayer"]:
    """Not itself a generator, so that a refusal comes from the call and not from the first `next`."""
    cores, budget, size = thread_count(threads), memory_budget(memory), estimate(problem)
    check_fits(problem, size, budget, force)
    return _sweep(problem, cores, budget, size, progress, listing)


def _sweep(
    problem: Problem, threads: int, memory: int, size: Estimate, progress: bool, listing: bool
) -> Iterator["SweptLayer"]:
    with layer_progress(str(problem), size, progress) as advance:
        from toolkit._engine.sweep import swept_layers

        held_before = 0
        try:
            with closing(swept_layers(problem, threads, counting=True, listing=listing)) as layers:
                for layer in layers:
                    advance(layer.tally.tile_sum, sum(layer.tally.states))
                    yield layer
                    check_next_layer(problem, layer.tally.tile_sum, layer.memory, held_before, memory)
                    held_before = layer.memory
        except MemoryError:
            raise OutOfBudget(f"{problem} ran out of memory; try a lower --target or --max-sum") from None


def _counts(tally: Tally, problem: Problem) -> LayerCounts:
    live, dead = tally.states[::2], tally.states[1::2]
    by_tile = tuple(
        TileCount(problem.rules.tiles.value(rank), live[rank] + dead[rank], dead[rank])
        for rank in range(len(live))
        if live[rank] or dead[rank]
    )
    states, boards = sum(tally.states), tally.boards if problem.model.after_spawn else None
    return LayerCounts(tally.tile_sum, states, sum(dead), tally.afterstates, tally.raw_states, by_tile, boards)


def _stored_tallies(problem: Problem, run: DiskRun, force: bool, progress: bool) -> list[Tally]:
    """Those of a finished store whose files are whole. Else compute what is missing, or damaged."""
    store, size = run.store, estimate(problem)
    cost = Cost.estimated(problem, size)
    if not problem.packing.fits:
        check_fits(problem, size, run.memory, force)
    check_job(store, wanted := described(KIND, problem))
    if store.summary:
        with suppress(Damaged):
            store.check(thoroughly=True)
            return [_tally(store.layers[tile_sum]) for tile_sum in sorted(store.layers)]
    elif not force and (shortage := run.shortage(cost)):
        raise too_large(
            problem, size, f"It would take {cost}, and {shortage}.", "--force starts in spite of the estimate."
        )
    from toolkit._engine.disk_sweep import forward
    from toolkit._engine.worker import Plan

    tallies = []
    with (
        run.working(wanted, Plan(problem, store.place, counting=True), cost) as (pool, damaged),
        layer_progress(str(problem), size, progress) as advance,
    ):
        for layer in forward(store, pool, damaged):
            tallies.append(_tally(layer))
            advance(layer.tile_sum, sum(tallies[-1].states))
        store.finish({"nodes": sum(layer.rows for layer in store.layers.values())})
    return tallies


def _tally(layer: StoredLayer) -> Tally:
    return Tally(layer.tile_sum, **(layer.counts or {}))


def state_graph(
    rows: int, cols: int, game: str | Rules = "2048", *, target: int | None = None, max_sum: int | None = None
) -> "networkx.DiGraph[Any]":
    """The states that `count_states` counts, as canonical boards, with an edge for each move between them.

    In Threes! a node is a `State`. A node has its `sum`, whether it is `dead`, and its probability as the `opening`.
    An edge has `slides`, which maps each direction to the exact probability of the edge after that slide.

    >>> state_graph(2, 2).number_of_nodes()
    110
    """
    import networkx

    problem = Problem.checked(rows, cols, game, target, max_sum)
    rules, model, layers, states = problem.rules, problem.model, [], 0
    for layer in state_layers(rows, cols, rules, target=target, max_sum=max_sum):
        states += layer.counts.states
        if states > MAX_GRAPH_STATES:
            raise TooLarge(
                f"{problem} has more than {MAX_GRAPH_STATES:,} states, the limit for a graph; "
                f"max_sum={layer.sum - 1} fits"
            )
        layers.append(layer)
    graph: networkx.DiGraph[Any] = networkx.DiGraph(**rules.to_json())
    nodes = {model.vertex(state): state for layer in layers for state in layer.states()}
    for node, state in nodes.items():
        graph.add_node(node, sum=state.board.tile_sum, opening=Fraction(0), dead=rules.is_over(state.board))
    for position, odds in opening_classes(rules, problem.shape).items():
        for probability, state in rules.states(position, odds):
            if (node := model.vertex(state)) in graph:
                graph.nodes[node]["opening"] += probability
    for node, state in nodes.items():
        edges = ((model.vertex(other), odds) for other, odds in model.moves_from(state).items())
        graph.add_edges_from((node, other, {"slides": odds}) for other, odds in edges if other in graph)
    return graph
