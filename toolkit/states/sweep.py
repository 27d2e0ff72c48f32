"""The forward sweep: from the openings through the layers, with only a few in memory at a time."""

from collections import defaultdict
from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from toolkit.states.exchange import Exchange, partitions_for
from toolkit.states.job import Job
from toolkit.states.native import Fixed
from toolkit.states.packing import Words
from toolkit.states.stepper import Shelf, Stepped, Stepper

Waiting = dict[int, list[tuple[Shelf, int]]]  # by the sum that they lead to: boards, and the rank to spawn


class Tally(NamedTuple):
    tile_sum: int
    states: list[int]  # by 2 * largest rank + whether dead; empty if the sweep is not counting
    raw_states: int
    afterstates: int
    boards: int


class SweptLayer(NamedTuple):
    tally: Tally
    states: list[Words]  # in pieces, if the sweep lists them; with cards, the positions
    nodes: list[Words]  # what a solution gives values to, in pieces: the afterstates, or with cards the positions
    memory: int  # bytes of boards held


def tally_length(job: Job, tile_sum: int) -> int:
    return 2 * min(job.top_rank, job.rules.tiles.rank_at_most(tile_sum)) + 3


class Sweep:
    """A layer is one parallel step, because a spawn leaves a board in its partition and only a slide moves it.

    The step also collects the afterstates of the layer before, so each layer is complete one step late.
    """

    def __init__(self, job: Job, threads: int, counting: bool, listing: bool = False) -> None:
        self._job, self._counting, self._listing = job, counting, listing
        self._stepper = Stepper(Fixed(job.geometry), threads)
        self._inbox, self._outbox = Exchange(threads), Exchange(threads)

    def layers(self) -> Generator[SweptLayer, None, None]:
        with self._stepper as stepper:
            waiting, partitions, last_sum, last = self.openings(), 2, 0, Stepped([], [], 0)
            while waiting or last.spawned:
                inbox, outbox = self._inbox, self._outbox
                afterstates, posted = Shelf(inbox.partitions), inbox.posted
                if posted:
                    self._schedule(afterstates, last_sum, waiting)
                tile_sum = min(waiting, default=0)
                sources, words = waiting.pop(tile_sum, []), max(posted, last.spawned)
                workers, entries = stepper.workers_for(words), tally_length(self._job, tile_sum) * self._counting
                if not partitions_for(words) <= partitions <= partitions_for(2 * words):
                    partitions = partitions_for(words)  # seldom, because a change lays out the exchange anew
                outbox.open(workers, partitions, posted)
                stepped = stepper.step(inbox, afterstates, sources, outbox, workers, entries, self._listing)
                if last.spawned:
                    tally = Tally(last_sum, last.tally[:-1], sum(last.tally[-1:]), len(afterstates), 0)
                    held = posted + outbox.posted + sum(map(len, last.states)) + len(sources) * len(afterstates)
                    yield SweptLayer(tally, last.states, afterstates.pieces, 8 * held + stepper.memory)
                self._inbox, self._outbox, last_sum, last = outbox, inbox, tile_sum, stepped

    def openings(self) -> Waiting:
        """An opening is a few spawns without a slide. Deal all but its last tile."""
        waiting: Waiting = defaultdict(list)
        if self._job.starts is not None:
            for start in self._job.starts:
                waiting[start.board.tile_sum].append(
                    (Shelf.of(np.array([self._job.packing.word(start)], np.uint64)), 0)
                )
            return waiting
        self._schedule(Shelf.of(np.zeros(1, np.uint64)), 0, waiting)
        for _ in range(self._job.opening - 1):
            dealt, waiting = waiting, defaultdict(list)
            for tile_sum, sources in dealt.items():
                self._outbox.open(1, 2)
                states = self._stepper.step(self._inbox, Shelf(2), sources, self._outbox, 1, listing=True).states
                self._schedule(Shelf.of(np.concatenate(states)), tile_sum, waiting)
        return waiting

    def _schedule(self, boards: Shelf, tile_sum: int, waiting: Waiting) -> None:
        for rank, value in self._job.spawns.items():
            if tile_sum + value <= self._job.last_sum:
                waiting[tile_sum + value].append((boards, rank))
