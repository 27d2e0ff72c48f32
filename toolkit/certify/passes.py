"""One round over a store: a forward pass that chooses a new set, and a backward pass that values it.

Each task takes a range of tile sums. So that the tasks need not wait for each other, each runs through some layers of
its neighbour's range first, starting from what the last pass found there.
"""

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count, pairwise, zip_longest
from typing import NamedTuple, cast

import numpy as np

from toolkit._engine.executors import Threads
from toolkit._engine.packing import Floats
from toolkit._engine.store import Part
from toolkit._engine.store.files import Checksum, Location, spill_name
from toolkit._engine.worker import Pool, Worker
from toolkit.certify import layers
from toolkit.certify.disk import Set
from toolkit.certify.evaluator import Evaluator
from toolkit.certify.layers import EMPTY, Layer, Steering, Valued
from toolkit.certify.problem import CertifyProblem

Parts = Mapping[int, Part]  # by tile sum. The values are the masses and the scores

OVERLAP, LONG_OVERLAP = 40, 160  # in tile sums
FORWARD_SLOT = 4  # the number of the parts that hold the forward pass's values; sets take the lower ones
BYTES_PER_AFTERSTATE = 350  # of the widest layer, for all that a task holds
WIDEST_OVER_MEAN = 24
WHOLE_BELOW = 1e-16  # at such masses the seams between ranges would be most of the loss
COMPARED = 32  # afterstates at a seam, by which the losses of two ranges are joined
SEAM_DOUBT = 0.02  # added to a loss that is pieced together from several ranges, so that it errs against us
KEPT_BITS = np.uint64(2**64 - 2**36), np.uint64(2**64 - 2**28)  # of a mass and a score: short ones compress


class Stopped(Exception):
    """The round has run out of time, or nobody waits for it any more."""


class Job(NamedTuple):
    """What all tasks of a round are told."""

    steering: Steering
    pruning: bool  # whether the old masses are those of exploring, and the new ones are not
    slot: int  # the number of the parts that it writes
    weights: Checksum  # a spill with the evaluator's
    running: str  # a file that is there as long as the round is wanted
    seconds: float
    threads: int  # for each task, where there are fewer ranges than cores


def _read(place: Location, part: Part | None, values: Part | None = None) -> Layer:
    if part is None:
        return EMPTY
    return Layer(part.read_nodes(place), *((values or part).read_values(place, column) for column in range(2)))


def _with_values(place: Location, part: Part, layer: Layer) -> Part:
    columns = [column.view(np.uint64) & bits for column, bits in zip(layer[1:], KEPT_BITS, strict=True)]
    return part.with_values(place, np.array(columns).view(np.float64))


def _best_alone(layer: Layer) -> Layer:
    best = np.argsort(-layer.scores)[:1]
    return Layer(layer.words[best], np.full(len(best), 0.5), layer.scores[best])


def _watched(worker: Worker, job: Job, sums: Iterable[int]) -> Iterator[tuple[int, Threads]]:
    """The tile sums, for as long as the round is wanted, each with the task's threads."""
    deadline = time.monotonic() + job.seconds
    with Threads(job.threads) as threads:
        for tile_sum in sums:
            if time.monotonic() > deadline or not os.path.exists(worker.place.folder / job.running):
                return
            yield tile_sum, threads


def _forward(
    worker: Worker, job: Job, old: Parts, first: int, end: int | None, most: float
) -> dict[int, tuple[Part, Part]] | None:
    """The nodes and the values of each layer from `first` up to `end`, in all `most` afterstates at most."""
    problem, place = cast(CertifyProblem, worker.problem), worker.place
    evaluator = Evaluator.read(problem, place, job.weights)
    start = max(first - (LONG_OVERLAP if job.pruning else OVERLAP), min(problem.first_states))
    earlier = {tile_sum: _read(place, old.get(tile_sum)) for tile_sum in range(start - problem.reach, start, 2)}
    if job.pruning:
        earlier = {tile_sum: _best_alone(layer) for tile_sum, layer in earlier.items()}
    last = end or max([*old, 2**problem.target_rank])
    written: dict[int, tuple[Part, Part]] = {}
    for tile_sum, threads in _watched(worker, job, count(start, 2)):
        if tile_sum == end or (
            tile_sum > max(problem.first_states) and not any(len(x.words) for x in earlier.values())
        ):
            return written
        widest = min(
            2 * job.threads * worker.task_memory / BYTES_PER_AFTERSTATE,
            most * min(0.5, WIDEST_OVER_MEAN / max(1, last - tile_sum)),
        )
        known = _read(place, old.get(tile_sum))
        layer = layers.forward(problem, job.steering, evaluator, threads, tile_sum, known, earlier, max(1, int(widest)))
        del earlier[tile_sum - problem.reach]
        earlier[tile_sum] = layer
        layers.renew_masses(problem, tile_sum, earlier)
        if tile_sum >= first and len(layer.words):
            nodes = Part(tile_sum, job.slot, 0).with_nodes(place, layer.words)
            written[tile_sum] = nodes, _with_values(place, nodes._replace(number=FORWARD_SLOT), layer)
            most -= nodes.rows
    return None


def _backward(
    worker: Worker, job: Job, new: Mapping[int, tuple[Part, Part]], first: int, end: int | None
) -> tuple[dict[int, Part], Floats, Floats] | None:
    """The scored layers from `first` up to `end`, and some losses at each of these two."""
    problem, place = cast(CertifyProblem, worker.problem), worker.place
    top = end + OVERLAP if end else max([*problem.first_states, first, *new]) + 2
    later: dict[int, Valued] = {}
    for tile_sum in range(top, top + problem.reach, 2):
        later[tile_sum] = layers.guessed(_read(place, *new.get(tile_sum, (None,))))
    written, opening_loss, at_end = {}, 0.0, np.zeros(1)
    for tile_sum, threads in _watched(worker, job, range(top - 2, first - 2, -2)):
        nodes, values = new.get(tile_sum, (None, None))
        layer, later[tile_sum] = layers.backward(
            problem, job.steering, threads, tile_sum, _read(place, nodes, values), later
        )
        del later[tile_sum + problem.reach]
        opening_loss += layers.opening_loss(problem, tile_sum, later[tile_sum])
        if tile_sum == end:
            at_end = _heaviest(layer, later[end])
        elif nodes and (end is None or tile_sum < end):
            written[tile_sum] = _with_values(place, nodes, layer)
        if tile_sum == first:
            at_first = np.array([opening_loss]) if first in problem.first_states else _heaviest(layer, later[first])
            return written, at_first, at_end
    return None


def _heaviest(layer: Layer, valued: Valued) -> Floats:
    """The losses of the afterstates that play visits most."""
    return valued.losses[np.argsort(-layer.masses)[:COMPARED]] if len(layer.words) else np.ones(1)


def _joined_loss(ranges: list[tuple[Floats, Floats]]) -> float:
    """From the losses at the first layer and at the end of each range. Each knows of little beyond its end."""

    def logarithms(losses: Floats) -> Floats:
        return np.log1p(-np.minimum(losses, 1 - 1e-15))

    seams = (np.median(logarithms(later) - logarithms(seen)) for (_, seen), (later, _) in pairwise(ranges))
    loss = max(0.0, -float(np.expm1(logarithms(ranges[0][0])[0] + sum(seams))))
    return loss + SEAM_DOUBT * loss * (1 - loss) * (len(ranges) > 1)


def _cuts(problem: CertifyProblem, old: Parts, tasks: int) -> list[int]:
    """Tile sums that divide the afterstates evenly, each far from the last. The first is that of the start."""
    cuts, sums = [min(problem.first_states)], sorted(old)
    below = np.cumsum([old[tile_sum].rows for tile_sum in sums])
    for task in range(1, tasks if sums else 0):
        cut = sums[below.searchsorted(below[-1] * task / tasks)]
        if max(cuts[-1], *problem.first_states) + 2 * OVERLAP <= cut <= min(sums[-1], 2**problem.target_rank) - OVERLAP:
            cuts.append(cut)
    return cuts


@contextmanager
def _running(place: Location) -> Iterator[str]:
    marker = place.write(None, [os.urandom(16)])
    try:
        yield spill_name(marker)
    finally:
        place.remove_spills([marker])


def run_round(
    pool: Pool, steering: Steering, weights: Checksum, old: Set, slot: int, most: float, seconds: float
) -> Set:
    """A new set of `most` afterstates at most, in parts of the number `slot`, with an estimate of its loss."""
    problem, place, began = cast(CertifyProblem, pool.plan.problem), pool.plan.place, time.monotonic()
    tasks = pool.executor.workers if steering.least_mass >= WHOLE_BELOW else 1
    cuts = _cuts(problem, old.parts, tasks)
    ranges = list(zip_longest(cuts, cuts[1:]))

    def near(parts: Mapping[int, object], first: int, end: int | None) -> dict[int, object]:
        margin = LONG_OVERLAP + problem.reach
        return {s: part for s, part in parts.items() if first - margin <= s and (end is None or s < end + margin)}

    threads = pool.executor.workers // len(ranges) if isinstance(pool.executor, Threads) else 1
    with _running(place) as running:
        job = Job(steering, old.exploring and not steering.exploring, slot, weights, running, seconds, threads)
        ahead = pool.map(_forward, [(job, near(old.parts, *ends), *ends, most / len(ranges)) for ends in ranges])
        if None in ahead:
            raise Stopped
        new = {tile_sum: pair for written in filter(None, ahead) for tile_sum, pair in written.items()}
        job = job._replace(seconds=seconds - (time.monotonic() - began))
        back = pool.map(_backward, [(job, near(new, *ends), *ends) for ends in ranges])
    if None in back:
        raise Stopped
    parts = {tile_sum: part for written, _, _ in filter(None, back) for tile_sum, part in written.items()}
    loss = _joined_loss([(at_first, at_end) for _, at_first, at_end in filter(None, back)])
    return Set(
        parts, loss, steering.least_mass, bool(steering.exploring), (time.monotonic() - began) * pool.executor.workers
    )
