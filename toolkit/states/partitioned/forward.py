"""The forward pass over a store: which layers are still to do, and the rounds of tasks for each."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from toolkit._results import plural
from toolkit.errors import CheckFailed
from toolkit.states.partitioned import tasks
from toolkit.states.partitioned.pools import Pool
from toolkit.states.partitioned.sizes import parts_for
from toolkit.states.partitioned.tasks import Map, Source, Spill
from toolkit.states.partitioned.workshop import Workshop
from toolkit.states.store import Store, StoredLayer
from toolkit.states.store.bundles import Place, Seal

Feeds = Sequence[tuple[StoredLayer, int]]  # earlier layers, and the rank to spawn
CHECKED_PER_TASK = 2**26  # bytes


def damaged_files(store: Store, pool: Pool) -> set[str]:
    """Check every file of the store, and say what will be done about it."""
    batches, size = list[list[tuple[str, Seal]]](), CHECKED_PER_TASK
    for file in (file for layer in store.layers.values() for part in layer.parts for file in part.files()):
        if size >= CHECKED_PER_TASK:
            batches, size = [*batches, []], 0
        batches[-1].append(file)
        size += file[1].bytes
    names = [name for found in pool.map(tasks.faults, [(batch,) for batch in batches]) for name in found]
    if names:
        others = f" and {plural(len(names) - 1, 'other file')}" if names[1:] else ""
        warnings.warn(f"the store {store.name} is damaged in {names[0]}{others}; computing that again", stacklevel=2)
    return set(names)


def forward(store: Store, pool: Pool, damaged: set[str]) -> Iterator[StoredLayer]:
    """Yield every layer, from the store where it is whole, and else computed and added."""
    job, (first_rows,) = pool.plan.job, pool.map(tasks.opening_rows, [()])
    waiting: dict[int, list[tuple[StoredLayer, int]]] = defaultdict(list, {tile_sum: [] for tile_sum in first_rows})
    reached = job.last_sum if store.summary else max(store.layers, default=0)
    while waiting:
        feeds = waiting.pop(tile_sum := min(waiting))
        layer = held = store.layers.get(tile_sum)
        if tile_sum > reached or (held and any(part.file("nodes") in damaged for part in held.parts)):
            rows = max([first_rows.get(tile_sum, 0), *(earlier.rows for earlier, _ in feeds)])
            layer = _computed(pool, tile_sum, len(held.parts) if held else parts_for(rows), feeds)
            if layer := _in_place_of(held, layer):
                store.add(layer)
        if layer:
            for rank, value in job.spawns_from(tile_sum).items():
                if layer.rows and tile_sum + value <= job.last_sum:
                    waiting[tile_sum + value].append((layer, rank))
            yield layer


def _in_place_of(held: StoredLayer | None, layer: StoredLayer) -> StoredLayer | None:
    """A layer that is computed again keeps its values. A new one counts only if it holds something."""
    if held is None:
        return layer if layer.rows or (layer.counts and layer.counts["raw_states"]) else None
    if (held.counts, [part.rows for part in held.parts]) != (layer.counts, [part.rows for part in layer.parts]):
        raise CheckFailed(f"the layer {layer.tile_sum:,} has other counts now than when it was stored")
    parts = [new._replace(values=old.values) for new, old in zip(layer.parts, held.parts, strict=True)]
    return layer._replace(parts=parts)


def _computed(pool: Pool, tile_sum: int, parts: int, feeds: Feeds) -> StoredLayer:
    if parts > 1:
        return _rounds(pool.map, pool.plan.place, pool.plan.counting and pool.plan.job.cards, tile_sum, parts, feeds)
    layer: StoredLayer = pool.map(_small_layer, [(tile_sum, feeds)])[0]
    return layer


def _small_layer(shop: Workshop, tile_sum: int, feeds: Feeds) -> StoredLayer:
    """All rounds in one task."""

    def here(task: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
        return [task(shop, *some) for some in arguments]

    return _rounds(here, shop.place, shop.plan.counting and shop.job.cards, tile_sum, 1, feeds)


def _rounds(run: Map, place: Place, counting_cards: bool, tile_sum: int, parts: int, feeds: Feeds) -> StoredLayer:
    gather = partial(_gathered, run, place, tile_sum, parts)
    jobs = [(tile_sum, number, parts, [_source(*feed, number, parts) for feed in feeds]) for number in range(parts)]
    spills, tallies = zip(*run(tasks.expand, jobs), strict=True)
    layer = StoredLayer(tile_sum, gather(tasks.merge, spills))
    afterstates, boards = layer.rows, (0,)
    if counting_cards:
        spills, tallies, boards = zip(*run(tasks.tally_positions, [(part, parts) for part in layer.parts]), strict=True)
        afterstates = sum(gather(tasks.count_merged, spills))
    if not tallies[0]:
        return layer
    *states, raw_states = map(sum, zip(*tallies, strict=True))
    counts = {"states": states, "raw_states": raw_states, "afterstates": afterstates, "boards": sum(boards)}
    return layer._replace(counts=counts)


def _source(layer: StoredLayer, rank: int, number: int, parts: int) -> Source:
    held = len(layer.parts)
    first = number * held // parts
    return Source(rank, layer.parts[first : first + max(1, held // parts)], held < parts)


def _gathered(
    run: Map, place: Place, tile_sum: int, parts: int, task: Callable[..., Any], by_task: Sequence[list[Spill]]
) -> list[Any]:
    spills = [spill for some in by_task for spill in some]
    results = run(task, [(tile_sum, number, spills) for number in range(parts)])
    place.remove_spills(spill for spill in spills if isinstance(spill, Seal))
    return results
