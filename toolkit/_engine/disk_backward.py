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

from toolkit._engine.backward import SLOTS_PER_KEY, STAND_INS, Index, Table, Valuer, check_found
from toolkit._engine.disk_bitmaps import StoredBitmaps
from toolkit._engine.packing import Floats, Words
from toolkit._engine.problem import Problem
from toolkit._engine.store import Part, Store, StoredLayer
from toolkit._engine.store.files import Checksum, spill_name
from toolkit._engine.worker import Pool, Run, Worker

Later = Mapping[int, StoredLayer]  # by the rank whose spawn leads there
LEAST_ASKED = 10_000  # nodes in a batch
BYTES_PER_KEY = 8 + 4 * SLOTS_PER_KEY


class Asked(NamedTuple):
    batches: list[slice]  # of rows
    spills: dict[int, Checksum]  # by rank: a section for each batch and each part of the later layer


class Answered(NamedTuple):
    spills: list[Checksum]  # by part of the later layer
    first: int  # the section for the asker's first batch


def backward(store: Store, pool: Pool, damaged: set[str]) -> Iterator[StoredLayer]:
    """Yield every layer by falling sum, from the store where its values are whole, and else solved and added."""
    problem, bitmaps = pool.plan.problem, StoredBitmaps(store, pool)
    for tile_sum in sorted(store.layers, reverse=True):
        layer = store.layers[tile_sum]
        if not layer.solved or any(part.file("values") in damaged for part in layer.parts):
            reached = {rank: store.layers.get(its_sum) for rank, its_sum in problem.following_sums(tile_sum).items()}
            later = {rank: found for rank, found in reached.items() if found}
            whole = bitmaps.takes(tile_sum, max(near.rows for near in [layer, *later.values()]))
            store.add(layer := layer._replace(parts=bitmaps.solved(layer) if whole else _solved(pool, layer, later)))
        yield layer


def _solved(pool: Pool, layer: StoredLayer, later: Later) -> list[Part]:
    parts = [part for following in later.values() for part in following.parts]
    if sum(part.rows * (BYTES_PER_KEY + 8 * part.columns) for part in parts) <= pool.table_memory:
        return pool.map(look_up, [(part, later) for part in layer.parts])
    asks: list[Asked] = pool.map(ask, [(part, len(layer.parts), later) for part in layer.parts])
    spills = [checksum for asked in asks for checksum in asked.spills.values()]
    answers: list[dict[int, Answered]] = [{} for _ in asks]
    for rank, following in later.items():
        questions, count = [asked.spills[rank] for asked in asks], len(following.parts)
        replies = pool.map(answer, [(layer.tile_sum, part, count, questions) for part in following.parts])
        for its, first in zip(
            answers, accumulate((checksum.sections // count for checksum in questions), initial=0), strict=False
        ):
            its[rank] = Answered(replies, first)
        spills += replies
    solved = pool.map(conclude, list(zip(layer.parts, asks, answers, strict=True)))
    pool.plan.place.remove_spills(spills)
    return solved


def _valuer(worker: Worker) -> Valuer:
    assert worker.plan.valuer
    return worker.shared("valuer", partial(worker.plan.valuer, worker.problem))


def _values(worker: Worker, part: Part, column: int) -> Floats:
    held = worker.recalled(part.tile_sum, part.file("values"))
    return part.read_values(worker.place, column) if held is None else held[column]


def _table(worker: Worker, parts: Sequence[Part]) -> tuple[Table, int]:
    """Of some parts of one layer, and its bytes."""
    words = np.concatenate([worker.nodes(part) for part in parts])
    order = words.argsort(kind="stable")  # it merges rising runs
    table = _valuer(worker).table(parts[0].tile_sum, Index([words[order]], rising=True))
    for column, into in enumerate(table.values[:, len(STAND_INS) :]):
        np.concatenate([_values(worker, part, column) for part in parts]).take(order, out=into, mode="clip")
    return table, table.bytes


def _room(worker: Worker, part: Part) -> Floats:
    worker.forget_far_from(part.tile_sum)
    columns = _valuer(worker).open_columns(part.tile_sum)
    worker.make_room(part.tile_sum, part.rows, columns)
    return np.empty((columns, part.rows))


def _written(worker: Worker, part: Part, values: Floats) -> Part:
    if not part.rows:
        return part
    part = part.with_values(worker.place, values)
    worker.remember(part.tile_sum, part.file("values"), values, values.nbytes)
    return part


def look_up(worker: Worker, part: Part, later: Later) -> Part:
    values, nodes = _room(worker, part), worker.nodes(part)
    tables = {
        rank: worker.made_once(layer.tile_sum, "table", partial(_table, worker, layer.parts))
        for rank, layer in later.items()
    }
    check_found(worker.problem, part.tile_sum, _valuer(worker).filling(tables, values)(nodes, 0))
    return _written(worker, part, values)


def _batches(problem: Problem, nodes: Words, most: int) -> list[slice]:
    """Runs of nodes that have about `most` moves for one rank, at most."""
    if problem.model.after_spawn:
        lanes = max(map(len, problem.topology.lanes.values()))
        spawns = np.full(len(nodes), lanes if problem.rules.spawns_in_lanes else problem.cells)
    else:
        ones, held = problem.geometry.ones, nodes.copy()
        for bit in range(1, problem.packing.bits):
            held |= nodes >> np.uint64(bit)
        spawns = np.bitwise_count(~held & ones)
    moves = problem.geometry.directions * spawns.cumsum(dtype=np.int64)
    cuts = moves.searchsorted(np.arange(most, moves.max(initial=0), most)).tolist()
    return [slice(*ends) for ends in pairwise([0, *cuts, len(nodes)])]


def ask(worker: Worker, part: Part, among: int, later: Later) -> Asked:
    """A batch's answers fit in memory even if every move leads somewhere else."""
    columns, nodes = len(_room(worker, part)), worker.nodes(part)
    most = worker.task_memory // (len(later) * (8 + BYTES_PER_KEY + 8 * columns))
    batches = _batches(worker.problem, nodes, max(LEAST_ASKED, most))

    def sections(rank: int, parts: int) -> Iterator[Words]:
        for batch in batches:
            runs: list[Run] = []
            with worker.expander() as expander:
                expander.follow([(nodes[batch], rank)], among, parts, runs.append, 0)
            yield from runs[0] if len(runs) == 1 else map(np.concatenate, zip(*runs, strict=True))

    return Asked(batches, {rank: worker.place.write(None, sections(rank, len(it.parts))) for rank, it in later.items()})


def answer(worker: Worker, asking_sum: int, part: Part, among: int, questions: Sequence[Checksum]) -> Checksum:
    worker.make_room(part.tile_sum, part.rows, part.columns)
    table, _ = _table(worker, [part])

    def sections() -> Iterator[Floats]:
        for checksum in questions:
            for data in worker.place.read(spill_name(checksum), checksum, range(part.number, checksum.sections, among)):
                places = table.nodes.places(np.frombuffer(bytearray(data), np.uint64))
                check_found(worker.problem, asking_sum, bool(places.all()))
                yield table.values.take(places.view(np.intp), axis=1).ravel()

    return worker.place.write(None, sections())


def conclude(worker: Worker, part: Part, asked: Asked, answers: Mapping[int, Answered]) -> Part:
    values, nodes = _room(worker, part), worker.nodes(part)
    for number, batch in enumerate(asked.batches):
        tables = {
            rank: _answers(worker, part.tile_sum + worker.problem.spawns[rank], number, asked.spills[rank], answered)
            for rank, answered in answers.items()
        }
        check_found(worker.problem, part.tile_sum, _valuer(worker).filling(tables, values)(nodes[batch], batch.start))
    return _written(worker, part, values)


def _answers(worker: Worker, tile_sum: int, batch: int, questions: Checksum, answered: Answered) -> Table:
    """The nodes of a later layer that one batch asked for, with their values."""
    parts, read = len(answered.spills), worker.place.read
    sections = read(spill_name(questions), questions, range(batch * parts, (batch + 1) * parts))
    pieces = [np.frombuffer(data, np.uint64) for data in sections]
    table, place = _valuer(worker).table(tile_sum, Index(pieces)), len(STAND_INS)
    for words, checksum in zip(pieces, answered.spills, strict=True):
        if len(words):
            (data,) = read(spill_name(checksum), checksum, [answered.first + batch])
            table.values[:, place : place + len(words)] = np.frombuffer(data).reshape(len(table.values), len(words))
            place += len(words)
    return table
