"""Counting the states of a game, or handing them out layer by layer."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toolkit.errors import OutOfBudget
from toolkit.formats.text import Source
from toolkit.games import Board, Rules, State
from toolkit.games.dealers import Hint, Stock
from toolkit.games.tiles import Tiles
from toolkit.states.counts import LayerCounts, StateCounts, TileCount
from toolkit.states.estimate import Estimate, estimate
from toolkit.states.job import Job
from toolkit.states.limits import check_fits, check_next_layer
from toolkit.states.machine import memory_budget, thread_count
from toolkit.states.progress import progress_bar
from toolkit.states.sweep import Sweep, SweptLayer, Tally


@dataclass(frozen=True, eq=False)
class Layer:
    """One state from each symmetry class with this tile sum. `ranks` has the shape (states, rows, columns)."""

    counts: LayerCounts
    ranks: NDArray[np.uint8] = field(repr=False)
    tiles: Tiles = field(repr=False)
    _draws: Sequence[tuple[Stock, Hint]] = field(default=(), repr=False)  # repeated as needed

    @property
    def sum(self) -> int:
        return self.counts.sum

    def boards(self) -> Iterator[Board]:
        """The board of each state, as its `Board.canonical`."""
        for ranks in self.ranks:
            yield Board(tuple(map(tuple, ranks.tolist())), self.tiles).canonical()

    def states(self) -> Iterator[State]:
        """Those boards with their stock and hint, which matter in Threes!."""
        return (State(board, *draw) for board, draw in zip(self.boards(), cycle(self._draws)))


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
    job = Job.checked(rows, cols, game, target, max_sum)
    if store is None and cluster is None:
        # All else waits until the sweep is done, because the other cores idle between its layers.
        tallies = [layer.tally for layer in _start(job, threads, memory, force, progress, listing=False)]
    else:
        from toolkit.states.partitioned.counting import stored_tallies
        from toolkit.states.partitioned.setting import Setting

        tallies = stored_tallies(job, Setting.checked(store, cluster, threads, memory), force, progress)
    return StateCounts(job.rules, job.shape, job.target, job.max_sum, tuple(_counts(tally, job) for tally in tallies))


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
    job = Job.checked(rows, cols, game, target, max_sum)
    return (_layer(layer, job) for layer in _start(job, threads, memory, force, progress, listing=True))


def _layer(layer: SweptLayer, job: Job) -> Layer:
    @cache
    def draws(stock: Stock, top: int) -> list[tuple[Stock, Hint]]:
        return [(job.rules.dealer.settled(draw.stock), draw.hint) for draw in job.rules.dealer.draws(stock, top)]

    words, counts, packing = np.sort(np.concatenate(layer.states)), _counts(layer.tally, job), job.packing
    ranks = packing.unpack(words)
    if not job.cards:
        return Layer(counts, ranks, job.rules.tiles, draws(Stock(), 0))
    stocks = (packing.stocks[number - 1] for number in (words >> np.uint64(packing.board_bits)).tolist())
    drawn = list(map(draws, stocks, ranks.max(axis=(1, 2)).tolist()))
    by_state = [draw for options in drawn for draw in options]
    return Layer(counts, ranks.repeat(list(map(len, drawn)), axis=0), job.rules.tiles, by_state)


def _start(
    job: Job, threads: int | None, memory: int | str | None, force: bool, progress: bool, listing: bool
) -> Iterator[SweptLayer]:
    """Not itself a generator, so that a refusal comes from the call and not from the first `next`."""
    cores, budget, size = thread_count(threads), memory_budget(memory), estimate(job)
    check_fits(job, size, budget, force)
    return _sweep(job, cores, budget, size, progress, listing)


def _sweep(job: Job, threads: int, memory: int, size: Estimate, progress: bool, listing: bool) -> Iterator[SweptLayer]:
    with progress_bar(str(job), size, progress) as advance:
        held_before = 0
        try:
            with closing(swept_layers(job, threads, counting=True, listing=listing)) as layers:
                for layer in layers:
                    advance(layer.tally.tile_sum, sum(layer.tally.states))
                    yield layer
                    check_next_layer(job, layer.tally.tile_sum, layer.memory, held_before, memory)
                    held_before = layer.memory
        except MemoryError:
            raise OutOfBudget(f"{job} ran out of memory; try a lower --target or --max-sum") from None


def swept_layers(job: Job, threads: int, counting: bool, listing: bool = False) -> Generator[SweptLayer, None, None]:
    if not job.cards:
        return Sweep(job, threads, counting, listing).layers()
    from toolkit.states.card_sweep import CardSweep  # its pool of threads is slow to import

    return CardSweep(job, threads, counting).layers()


def _counts(tally: Tally, job: Job) -> LayerCounts:
    live, dead = tally.states[::2], tally.states[1::2]
    by_tile = tuple(
        TileCount(job.rules.tiles.value(rank), live[rank] + dead[rank], dead[rank])
        for rank in range(len(live))
        if live[rank] or dead[rank]
    )
    states, boards = sum(tally.states), tally.boards if job.cards else None
    return LayerCounts(tally.tile_sum, states, sum(dead), tally.afterstates, tally.raw_states, by_tile, boards)
