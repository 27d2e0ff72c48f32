"""The forward sweep over a store. A layer takes two rounds of tasks: `expand` each part's sources, then `merge` each.

Tasks read and write files, and return only checksums and counts. Each can be run twice without harm.
"""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from toolkit._engine.disk_bitmaps import StoredBitmaps
from toolkit._engine.kernels.words import drop_repeats
from toolkit._engine.packing import Words
from toolkit._engine.partitions import NOTHING
from toolkit._engine.resources import parts_for
from toolkit._engine.store import Damaged, Part, Store, StoredLayer
from toolkit._engine.store.files import Checksum, Location, spill_name
from toolkit._engine.worker import Plan, Pool, Run, Worker
from toolkit._results import plural
from toolkit.errors import CheckFailed

Feeds = Sequence[tuple[StoredLayer, int]]  # earlier layers, and the rank to spawn
CHECKED_PER_TASK = 2**26  # bytes
Spill = Checksum | Run  # a layer of one part needs no file for it
Map = Callable[[Callable[..., Any], Sequence[tuple[Any, ...]]], list[Any]]
LEAST_MERGED = 2**18  # words; sorting fewer at a time would not pay


class Source(NamedTuple):
    rank: int  # to spawn
    parts: Sequence[Part]  # those of its layer that overlap the task's
    wider: bool  # whether they hold other tasks' nodes too


def damaged_files(store: Store, pool: Pool) -> set[str]:
    """Check every file of the store, and say what will be done about it."""
    batches, size = list[list[tuple[str, Checksum]]](), CHECKED_PER_TASK
    for file in (file for layer in store.layers.values() for part in layer.parts for file in part.files()):
        if size >= CHECKED_PER_TASK:
            batches, size = [*batches, []], 0
        batches[-1].append(file)
        size += file[1].bytes
    names = [name for found in pool.map(faults, [(batch,) for batch in batches]) for name in found]
    if names:
        others = f" and {plural(len(names) - 1, 'other file')}" if names[1:] else ""
        warnings.warn(f"the store {store.name} is damaged in {names[0]}{others}; computing that again", stacklevel=2)
    return set(names)


def forward(store: Store, pool: Pool, damaged: set[str]) -> Iterator[StoredLayer]:
    """Yield every layer, from the store where it is whole, and else computed and added."""
    problem, (first_rows,) = pool.plan.problem, pool.map(opening_rows, [()])
    waiting: dict[int, list[tuple[StoredLayer, int]]] = defaultdict(list, {tile_sum: [] for tile_sum in first_rows})
    reached = problem.last_sum if store.summary else max(store.layers, default=0)
    bitmaps = StoredBitmaps(store, pool)
    while waiting:
        feeds = waiting.pop(tile_sum := min(waiting))
        layer = held = store.layers.get(tile_sum)
        if tile_sum > reached or (held and any(part.file("nodes") in damaged for part in held.parts)):
            rows = max([first_rows.get(tile_sum, 0), *(earlier.rows for earlier, _ in feeds)])
            compute = bitmaps.computed if bitmaps.takes(tile_sum, rows) else partial(_computed, pool)
            layer = compute(tile_sum, len(held.parts) if held else parts_for(rows), feeds)
            if layer := _in_place_of(held, layer):
                store.add(layer)
        if layer:
            for rank, following in problem.following_sums(tile_sum).items() if layer.rows else ():
                waiting[following].append((layer, rank))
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
        return _rounds(pool.map, pool.plan, tile_sum, parts, feeds)
    return pool.map(_small_layer, [(tile_sum, feeds)])[0]


def _small_layer(worker: Worker, tile_sum: int, feeds: Feeds) -> StoredLayer:
    """All rounds in one task."""

    def here(task: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
        return [task(worker, *some) for some in arguments]

    return _rounds(here, worker.plan, tile_sum, 1, feeds)


def _rounds(run: Map, plan: Plan, tile_sum: int, parts: int, feeds: Feeds) -> StoredLayer:
    gather = partial(_gathered, run, plan.place, tile_sum, parts)
    jobs = [(tile_sum, number, parts, [_source(*feed, number, parts) for feed in feeds]) for number in range(parts)]
    spills, tallies = zip(*run(expand, jobs), strict=True)
    layer = StoredLayer(tile_sum, gather(merge, spills))
    afterstates, boards = layer.rows, (0,)
    if plan.counting and plan.problem.model.after_spawn:
        spills, tallies, boards = zip(*run(tally_positions, [(part, parts) for part in layer.parts]), strict=True)
        afterstates = sum(gather(count_merged, spills))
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
    run: Map, place: Location, tile_sum: int, parts: int, task: Callable[..., Any], by_task: Sequence[list[Spill]]
) -> list[Any]:
    spills = [spill for some in by_task for spill in some]
    results = run(task, [(tile_sum, number, spills) for number in range(parts)])
    place.remove_spills(spill for spill in spills if isinstance(spill, Checksum))
    return results


def openings(worker: Worker) -> dict[int, list[tuple[Words, int]]]:
    """By the sum that they lead to: words, and the rank to spawn."""
    with worker.expander() as expander:
        return worker.shared("openings", expander.sweep.openings)


def opening_rows(worker: Worker) -> dict[int, int]:
    return {tile_sum: sum(len(words) for words, _ in sources) for tile_sum, sources in openings(worker).items()}


def _spilling(worker: Worker, spills: list[Spill]) -> Callable[[Run], None]:
    return lambda run: spills.append(run if len(run) == 1 else worker.place.write(None, run))


def expand(
    worker: Worker, tile_sum: int, number: int, parts: int, sources: Sequence[Source]
) -> tuple[list[Spill], list[int]]:
    """Spill the nodes of a layer that one part of its sources leads to. Also returns the tally of its states."""
    worker.forget_far_from(tile_sum)
    worker.make_room(tile_sum, sum(part.rows // (1 + source.wider) for source in sources for part in source.parts))
    spills: list[Spill] = []
    first = openings(worker).get(tile_sum, ())
    with worker.expander() as expander:
        mine = [(expander.within(words, number, parts), rank) for words, rank in first]
        for rank, its_parts, wider in sources:
            words = np.concatenate(list(map(worker.nodes, its_parts))) if its_parts[1:] else worker.nodes(its_parts[0])
            mine.append((expander.within(words, number, parts) if wider else words, rank))
        return spills, expander.follow(mine, parts, parts, _spilling(worker, spills), tile_sum)


def _sections(worker: Worker, number: int, spills: Sequence[Spill]) -> Iterator[Words]:
    for spill in spills:
        if isinstance(spill, Checksum):
            (data,) = worker.place.read(spill_name(spill), spill, [number])
            yield np.frombuffer(data, np.uint64)
        else:
            yield spill[number]


def _united(pieces: list[Words]) -> Words:
    words = np.concatenate(pieces)
    pieces.clear()
    words.sort()
    words.resize(drop_repeats(words), refcheck=False)
    return words


def _merged(worker: Worker, tile_sum: int, number: int, spills: Sequence[Spill]) -> Words:
    """Rising. Repeats are dropped whenever they might fill the task's memory."""
    pieces, held, most = [NOTHING], 0, max(LEAST_MERGED, worker.task_memory // 32)
    for words in _sections(worker, number, spills):
        pieces.append(words)
        if (held := held + len(words)) > most:
            pieces = [_united(pieces)]
            worker.make_room(tile_sum, held := len(pieces[0]))
            most = max(most, 2 * held)
    return _united(pieces)


def merge(worker: Worker, tile_sum: int, number: int, spills: Sequence[Spill]) -> Part:
    words = worker.problem.kept(_merged(worker, tile_sum, number, spills))
    part = Part(tile_sum, number, 0).with_nodes(worker.place, words)
    worker.remember(tile_sum, part.file("nodes"), words, words.nbytes)
    return part


def tally_positions(worker: Worker, part: Part, parts: int) -> tuple[list[Spill], list[int], int]:
    """Spill the afterstates of some positions. Also returns the tally of its states, and the number of boards."""
    positions, spills = worker.nodes(part), list[Spill]()
    with worker.expander() as expander:
        tally = expander.slide_positions(positions, parts, _spilling(worker, spills))
    return spills, tally, len(_united([worker.problem.packing.boards(positions)]))


def count_merged(worker: Worker, tile_sum: int, number: int, spills: Sequence[Spill]) -> int:
    return len(_merged(worker, tile_sum, number, spills))


def faults(worker: Worker, files: Sequence[tuple[str, Checksum]]) -> list[str]:
    """The names of those that are damaged."""
    damaged = []
    for name, checksum in files:
        try:
            worker.place.check(name, checksum, thoroughly=True)
        except Damaged:
            damaged.append(name)
    return damaged
