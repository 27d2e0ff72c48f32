"""The backward pass over a store, one part of a layer to a task.

While the later layers fit in a worker's memory, a task looks its moves up in them. Beyond that a layer takes three
rounds: each part *asks* for the nodes that its moves lead to, each later part *answers* with their values, and
each part then has all that it needs.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from toolkit.solve.index import SLOTS_PER_KEY, STAND_INS, Index
from toolkit.solve.kernels import Floats
from toolkit.solve.valuing import Table, Valuer, missed
from toolkit.states.job import Job
from toolkit.states.packing import Words
from toolkit.states.partitioned.bench import Run
from toolkit.states.partitioned.pools import Pool
from toolkit.states.partitioned.workshop import Workshop
from toolkit.states.store import Part, Store, StoredLayer
from toolkit.states.store.bundles import Seal, spill_name

Later = Mapping[int, StoredLayer]  # by the rank whose spawn leads there
LEAST_ASKED = 10_000  # nodes in a batch
BYTES_PER_KEY = 8 + 4 * SLOTS_PER_KEY


class Asked(NamedTuple):
    batches: list[slice]  # of rows
    spills: dict[int, Seal]  # by rank: a section for each batch and each part of the later layer


class Answered(NamedTuple):
    spills: list[Seal]  # by part of the later layer
    first: int  # the section for the asker's first batch


def backward(store: Store, pool: Pool, damaged: set[str]) -> Iterator[StoredLayer]:
    """Yield every layer by falling sum, from the store where its values are whole, and else solved and added."""
    job = pool.plan.job
    for tile_sum in sorted(store.layers, reverse=True):
        layer = store.layers[tile_sum]
        if not layer.solved or any(part.file("values") in damaged for part in layer.parts):
            reached = {rank: store.layers.get(tile_sum + value) for rank, value in job.spawns_from(tile_sum).items()}
            later = {rank: found for rank, found in reached.items() if found}
            store.add(layer := layer._replace(parts=_solved(pool, layer, later)))
        yield layer


def _solved(pool: Pool, layer: StoredLayer, later: Later) -> list[Part]:
    parts = [part for following in later.values() for part in following.parts]
    if sum(part.rows * (BYTES_PER_KEY + 8 * part.columns) for part in parts) <= pool.table_memory:
        return pool.map(look_up, [(part, later) for part in layer.parts])
    asks: list[Asked] = pool.map(ask, [(part, len(layer.parts), later) for part in layer.parts])
    spills = [seal for asked in asks for seal in asked.spills.values()]
    answers: list[dict[int, Answered]] = [{} for _ in asks]
    for rank, following in later.items():
        questions, count = [asked.spills[rank] for asked in asks], len(following.parts)
        replies = pool.map(answer, [(layer.tile_sum, part, count, questions) for part in following.parts])
        for its, first in zip(
            answers, accumulate((seal.sections // count for seal in questions), initial=0), strict=False
        ):
            its[rank] = Answered(replies, first)
        spills += replies
    solved = pool.map(conclude, list(zip(layer.parts, asks, answers, strict=True)))
    pool.plan.place.remove_spills(spills)
    return solved


def _valuer(shop: Workshop) -> Valuer:
    return shop.shared("valuer", lambda: Valuer(shop.job, shop.plan.objectives))


def _values(shop: Workshop, part: Part, column: int) -> Floats:
    held = shop.recalled(part.tile_sum, part.file("values"))
    return part.read_values(shop.place, column) if held is None else held[column]


def _table(shop: Workshop, parts: Sequence[Part]) -> tuple[Table, int]:
    """Of some parts of one layer, and its bytes."""
    words = np.concatenate([shop.nodes(part) for part in parts])
    order = words.argsort(kind="stable")  # it merges rising runs
    table = _valuer(shop).table(parts[0].tile_sum, Index([words[order]], rising=True))
    for column, into in enumerate(table.values[:, len(STAND_INS) :]):
        np.concatenate([_values(shop, part, column) for part in parts]).take(order, out=into, mode="clip")
    return table, table.bytes


def _room(shop: Workshop, part: Part) -> Floats:
    shop.forget_far_from(part.tile_sum)
    columns = _valuer(shop).open_columns(part.tile_sum)
    shop.make_room(part.tile_sum, part.rows, columns)
    return np.empty((columns, part.rows))


def _written(shop: Workshop, part: Part, values: Floats) -> Part:
    if not part.rows:
        return part
    part = part.with_values(shop.place, values)
    shop.remember(part.tile_sum, part.file("values"), values, values.nbytes)
    return part


def look_up(shop: Workshop, part: Part, later: Later) -> Part:
    values, nodes = _room(shop, part), shop.nodes(part)
    tables = {
        rank: shop.made_once(layer.tile_sum, "table", partial(_table, shop, layer.parts))
        for rank, layer in later.items()
    }
    if not _valuer(shop).filling(tables, values)(nodes, 0):
        raise missed(part.tile_sum)
    return _written(shop, part, values)


def _batches(job: Job, nodes: Words, most: int) -> list[slice]:
    """Runs of nodes that have about `most` moves for one rank, at most."""
    if job.cards:
        spawns = np.full(len(nodes), max(job.shape))
    else:
        ones, held = job.geometry.ones, nodes.copy()
        for bit in range(1, job.packing.bits):
            held |= nodes >> np.uint64(bit)
        spawns = np.bitwise_count(~held & ones)
    moves = 4 * spawns.cumsum(dtype=np.int64)
    cuts = moves.searchsorted(np.arange(most, moves.max(initial=0), most)).tolist()
    return [slice(*ends) for ends in pairwise([0, *cuts, len(nodes)])]


def ask(shop: Workshop, part: Part, among: int, later: Later) -> Asked:
    """A batch's answers fit in memory even if every move leads somewhere else."""
    columns, nodes = len(_room(shop, part)), shop.nodes(part)
    most = shop.task_memory // (len(later) * (8 + BYTES_PER_KEY + 8 * columns))
    batches = _batches(shop.job, nodes, max(LEAST_ASKED, most))

    def sections(rank: int, parts: int) -> Iterator[Words]:
        for batch in batches:
            runs: list[Run] = []
            with shop.bench() as bench:
                bench.follow([(nodes[batch], rank)], among, parts, runs.append)
            yield from runs[0] if len(runs) == 1 else map(np.concatenate, zip(*runs, strict=True))

    return Asked(batches, {rank: shop.place.write(None, sections(rank, len(it.parts))) for rank, it in later.items()})


def answer(shop: Workshop, asking_sum: int, part: Part, among: int, questions: Sequence[Seal]) -> Seal:
    shop.make_room(part.tile_sum, part.rows, part.columns)
    table, _ = _table(shop, [part])

    def sections() -> Iterator[Floats]:
        for seal in questions:
            for data in shop.place.read(spill_name(seal), seal, range(part.number, seal.sections, among)):
                if (places := table.nodes.places(np.frombuffer(data, np.uint64))) is None:
                    raise missed(asking_sum)
                yield table.values.take(places.view(np.intp), axis=1).ravel()

    return shop.place.write(None, sections())


def conclude(shop: Workshop, part: Part, asked: Asked, answers: Mapping[int, Answered]) -> Part:
    values, nodes = _room(shop, part), shop.nodes(part)
    for number, batch in enumerate(asked.batches):
        tables = {
            rank: _answers(shop, part.tile_sum + shop.job.spawns[rank], number, asked.spills[rank], answered)
            for rank, answered in answers.items()
        }
        if not _valuer(shop).filling(tables, values)(nodes[batch], batch.start):
            raise missed(part.tile_sum)
    return _written(shop, part, values)


def _answers(shop: Workshop, tile_sum: int, batch: int, questions: Seal, answered: Answered) -> Table:
    """The nodes of a later layer that one batch asked for, with their values."""
    parts, read = len(answered.spills), shop.place.read
    sections = read(spill_name(questions), questions, range(batch * parts, (batch + 1) * parts))
    pieces = [np.frombuffer(data, np.uint64) for data in sections]
    table, place = _valuer(shop).table(tile_sum, Index(pieces)), len(STAND_INS)
    for words, seal in zip(pieces, answered.spills, strict=True):
        if len(words):
            (data,) = read(spill_name(seal), seal, [answered.first + batch])
            table.values[:, place : place + len(words)] = np.frombuffer(data).reshape(len(table.values), len(words))
            place += len(words)
    return table
