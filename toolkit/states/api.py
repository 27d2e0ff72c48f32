"""Counting the states of a game, handing them out layer by layer, and their graph."""

from collections.abc import Iterator
from contextlib import closing, suppress
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from toolkit._arguments import arg, goal_tile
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
from toolkit.games.shapes import takes_shape
from toolkit.states.results import Layer, LayerCounts, StateCounts, TileCount

if TYPE_CHECKING:
    import networkx

    from toolkit._engine.sweep import SweptLayer

KIND = "states"  # of a store
MAX_GRAPH_STATES = 250_000


@takes_shape
def count_states(
    rows: int,
    cols: int,
    game: str | Rules = "2048",
    *,
    tile: int | None = None,
    max_sum: int | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    force: bool = False,
    progress: bool = True,
    store: Source | None = None,
    cluster: Any = None,
    target: int | None = None,
) -> StateCounts:
    """Count every state that play can reach, on up to 16 cells.

    A *state* is a position with the player to move. In Threes! it is a board, a deck and a hint.

    Parameters
    ----------
    rows, cols
        The shape, or one argument such as `"3x4"`.
    game
        A game's name, or its `Rules`.
    tile
        Boards that hold it are neither counted nor played on.
    max_sum
        The same for boards whose tiles add up to more.
    threads
        Default: all cores.
    memory
        Bytes, or a size such as `"2G"`. Default: half of what is free. A job whose estimate passes it raises
        `TooLarge`, and one that outgrows it on the way raises `OutOfBudget`.
    force
        Start in spite of the estimate.
    progress
        Whether a long run shows a progress bar.
    store
        A folder. The layers then go to disk, and the same call resumes.
    cluster
        Work on Dask: `"local"`, a scheduler's address, or a client.
    target
        An older name of `tile`.

    Returns
    -------
    StateCounts
        In total, and for each tile sum.

    References
    ----------
    J. Lees-Miller, The Mathematics of 2048: Counting States by Exhaustive Enumeration, jdlm.info, 2017. S. Yamashita,
    github.com/shuymst/solving_2048_on_3x3_board.

    Examples
    --------
    >>> from toolkit.states import count_states
    >>> counts = count_states(2, 2, progress=False)
    >>> counts.states, counts.dead, counts.afterstates, counts.raw_states
    (110, 36, 67, 662)
    """
    problem = Problem.checked(rows, cols, game, goal_tile(tile, target=target), max_sum)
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


@takes_shape
def state_layers(
    rows: int,
    cols: int,
    game: str | Rules = "2048",
    *,
    tile: int | None = None,
    max_sum: int | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    force: bool = False,
    progress: bool = False,
    target: int | None = None,
) -> Iterator[Layer]:
    """The states that `count_states` counts, by rising tile sum.

    Parameters
    ----------
    rows, cols, game, tile, max_sum, threads, memory, force, progress, target
        As in `count_states`.

    Returns
    -------
    iterator of Layer
        The order of the states never depends on `threads`.

    Examples
    --------
    >>> from toolkit.states import state_layers
    >>> [board.values for board in next(state_layers(2, 2)).boards()]
    [[[0, 0], [2, 2]], [[0, 2], [2, 0]]]
    """
    problem = Problem.checked(rows, cols, game, goal_tile(tile, target=target), max_sum)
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
            advice = f"; try a lower {arg('tile')} or {arg('max_sum')}"
            raise OutOfBudget(f"{problem} ran out of memory", advice=advice) from None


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
        advice = f"{arg('force', True)} starts in spite of the estimate."
        raise too_large(problem, size, f"It would take {cost}, and {shortage}.", advice=[advice])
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


@takes_shape
def state_graph(
    rows: int,
    cols: int,
    game: str | Rules = "2048",
    *,
    tile: int | None = None,
    max_sum: int | None = None,
    target: int | None = None,
) -> "networkx.DiGraph[Any]":
    """The states that `count_states` counts, with an edge for each move between them.

    Parameters
    ----------
    rows, cols, game, tile, max_sum, target
        As in `count_states`.

    Returns
    -------
    networkx.DiGraph
        A node is a canonical board, or in Threes! a `State`. It has its `sum`, whether it is `dead`, and its
        probability as the `opening`. An edge has `slides`, which maps each direction to the exact probability of the
        edge after that slide.

    References
    ----------
    J. Lees-Miller, The Mathematics of 2048: Counting States by Exhaustive Enumeration, jdlm.info, 2017.

    Examples
    --------
    >>> from toolkit.states import state_graph
    >>> state_graph(2, 2).number_of_nodes()
    110
    """
    import networkx

    problem = Problem.checked(rows, cols, game, goal_tile(tile, target=target), max_sum)
    rules, model, layers, states = problem.rules, problem.model, [], 0
    for layer in state_layers(rows, cols, rules, tile=problem.target, max_sum=max_sum):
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
