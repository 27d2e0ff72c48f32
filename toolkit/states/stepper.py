"""Running the kernel `advance` on all threads, and giving it the room that it asks for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from toolkit.states import kernels
from toolkit.states.exchange import Exchange
from toolkit.states.kernels import (
    FINISHED,
    FOUND,
    FOUND_SO_FAR,
    NEEDED,
    NOTES,
    OUTBOX,
    PAUSED,
    SHELVES,
    SLOTS,
    SPAWNED,
    STATES,
    STATES_SO_FAR,
    TASKS,
    WORDS,
    WORKER,
    Desk,
    Step,
)
from toolkit.states.native import Fixed
from toolkit.states.native.calls import address
from toolkit.states.packing import Geometry, Words
from toolkit.states.relay import Relay

WORDS_PER_WORKER = 8000  # less work than this does not pay for sharing
LEAST_CHUNK = 2**18  # words. A smaller store of found words would run out too often
GAP = 16  # keeps what two threads write off one cache line
MAX_SOURCES = 256
_SO_FAR = {FOUND: FOUND_SO_FAR, STATES: STATES_SO_FAR}
NOTHING: Words = np.empty(0, np.uint64)


class Shelf:
    """Distinct words, by partition. A step fills it from an exchange."""

    def __init__(self, partitions: int) -> None:
        self.directory: Words = np.zeros((partitions, 2), np.uint64)
        self.partitions, self.address, self.pieces = partitions, address(self.directory), list[Words]()

    @classmethod
    def of(cls, words: Words) -> "Shelf":
        shelf = cls(1)
        shelf.directory[0], shelf.pieces = (address(words), len(words)), [words]
        return shelf

    def __len__(self) -> int:
        return sum(map(len, self.pieces))


Sources = Sequence[tuple[Shelf, int]]  # boards, and the rank to spawn on them. The rank 0 leaves them as they are


class Stepped(NamedTuple):
    states: list[Words]  # empty unless listed
    tally: list[int]
    spawned: int  # the states with their repeats


class _Worker:
    """One thread's desk. What it has found stays where it is; a full buffer is replaced, never copied."""

    def __init__(self, row: Words) -> None:
        self.notes, self._tally = row[:NOTES], row[NOTES:]
        self.buffers, self._handed = [NOTHING] * OUTBOX, [0] * OUTBOX
        self.desk = Fixed(Desk._make([*self.buffers, self.notes, self._tally]))

    def hand_over(self, buffer: int, pieces: list[Words]) -> None:
        if (end := self.notes.item(_SO_FAR[buffer])) > self._handed[buffer]:
            pieces.append(self.buffers[buffer][self._handed[buffer] : end])
            self._handed[buffer] = end

    def replace(self, buffer: int, needed: int) -> None:
        if buffer in _SO_FAR:
            self.notes[_SO_FAR[buffer]] = self._handed[buffer] = 0
        length = max(2 * needed, LEAST_CHUNK * (buffer == FOUND))
        self.buffers[buffer] = np.zeros(needed, np.uint64) if buffer == SLOTS else np.empty(length, np.uint64)
        self.desk = Fixed(Desk._make([*self.buffers, self.notes, self._tally]))


class Stepper(Relay):
    def __init__(self, geometry: Fixed[Geometry], threads: int) -> None:
        super().__init__(threads)
        ranks = len(geometry.value.merges)
        self._geometry, self._unused = geometry, Exchange(threads)
        self._rows = np.zeros((threads, NOTES + 2 * ranks + 1 + GAP), np.uint64)
        self._rows[:, WORKER] = range(threads)
        self._workers = [_Worker(row) for row in self._rows]
        self._plan, self._taken = np.zeros(SHELVES + 3 * MAX_SOURCES, np.uint64), np.zeros((threads, GAP), np.uint64)
        self._own = Fixed(self._plan), Fixed(self._taken)
        self._unused.open(threads, 2)

    @property
    def memory(self) -> int:
        """The bytes of its tables and lists."""
        return sum([worker.buffers[WORDS].nbytes + worker.buffers[SLOTS].nbytes for worker in self._workers])

    def workers_for(self, words: int) -> int:
        return min(len(self._workers), words // WORDS_PER_WORKER + 1)

    def collect(self, inbox: Exchange) -> Shelf:
        shelf = Shelf(inbox.partitions)
        self.step(inbox, shelf, (), self._unused, self.workers_for(inbox.posted))
        return shelf

    def step(
        self,
        inbox: Exchange,
        shelf: Shelf,
        sources: Sources,
        outbox: Exchange,
        workers: int,
        tally: int = 0,
        listing: bool = False,
    ) -> Stepped:
        """Fill `shelf` from `inbox`. Then post the slides of the states that `sources` give, which may include it."""
        plan = [0, shelf.partitions, workers, listing, tally, len(sources), shelf.address, shelf.partitions, 0]
        for source, rank in sources:
            plan += (source.address, source.partitions, rank)
            plan[TASKS] = min(plan[TASKS], source.partitions)
        self._plan[: len(plan)] = plan
        self._taken.fill(0)
        self._in_use: object = inbox, shelf, sources  # the threads hold their addresses, even after a Ctrl-C
        self._rows[:, SPAWNED:] = 0
        team, states, step = self._workers[:workers], list[Words](), Step._make([*inbox.inboxes, *self._own])
        while True:
            shortages = self.run(
                [
                    kernels.advance.prepared(self._geometry, step, one.desk, box)
                    for one, box in zip(team, outbox.outboxes, strict=False)
                ]
            )
            for worker in team:
                worker.hand_over(FOUND, shelf.pieces)
                if listing:
                    worker.hand_over(STATES, states)
            if min(shortages) == FINISHED:
                break
            self._plan[PAUSED] = 0
            for number, (worker, short) in enumerate(zip(team, map(kernels.advance.checked, shortages), strict=True)):
                if short == OUTBOX:
                    outbox.make_room(number, worker.notes.item(NEEDED))
                elif short != FINISHED:
                    worker.replace(short, worker.notes.item(NEEDED))
        self._in_use = None
        totals = self._rows[:workers, SPAWNED : NOTES + tally].sum(axis=0).tolist()
        return Stepped(states, totals[1:], totals[0])
