"""Deduplicating a layer in partitions that fit the cache.

All threads post their boards to an `Exchange`. Then a `Stepper` lets any thread collect any partition.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from toolkit._engine.executors import Threads
from toolkit._engine.kernels import afterstates as step_kernel
from toolkit._engine.kernels.afterstates import (
    FINISHED,
    FOUND,
    NEEDED,
    NOTES,
    OUTBOX,
    SLOTS,
    SPAWNED,
    STATES,
    WORDS,
    Buffers,
)
from toolkit._engine.kernels.memory import BLOCK
from toolkit._engine.kernels.partition import PAGE, Inbox, Outbox
from toolkit._engine.packing import HOME_HASH, Words
from toolkit._engine.problem import Slider
from toolkit._engine.tables import Geometry

PARTITION_WORDS = 8000  # its hash table then stays near the first-level cache
MAX_PARTITIONS = 2**14  # past this, the pages being filled no longer stay in cache
WORDS_PER_THREAD = 8000  # less work than this does not pay for sharing
LEAST_CHUNK = 2**18  # words. A smaller store of found words would run out too often
GAP = 16  # keeps what two threads write off one cache line
_SO_FAR = {FOUND: step_kernel.FOUND_SO_FAR, STATES: step_kernel.STATES_SO_FAR}
NOTHING: Words = np.empty(0, np.uint64)


def partitions_for(words: int) -> int:
    return min(MAX_PARTITIONS, 2 << (words // PARTITION_WORDS).bit_length())


class Exchange:
    """One outbox for each thread, reused from round to round. A thread passes its own number.

    Partitions leave out the first `skipped` bits of the hash, for words that all agree in those.
    """

    def __init__(self, threads: int) -> None:
        self._pages: list[Words] = [np.empty(0, np.uint64)] * threads
        self._addresses: Words = np.zeros((threads, 2), np.uint64)
        self._layout: tuple[int, int, int] | None = None
        self.when_full: Callable[[], bool] = lambda: False  # may empty the outboxes and say so, to spare their growing
        self.open(0, 2)

    def open(self, senders: int, partitions: int, expected: int = 0, skipped: int = 0) -> None:
        if self._layout == (senders, partitions, skipped):
            self._cursors.fill(0)
        else:
            self._layout, self.partitions = (senders, partitions, skipped), partitions
            self._salt = np.uint64((HOME_HASH << skipped) % 2**64)
            self._cursors: Words = np.zeros((senders, partitions + GAP), np.uint64)
            self._newest = self._cursors[:, partitions]
            self.inbox = Inbox(self._addresses, self._cursors)
            self.outboxes = [self._outbox(thread) for thread in range(senders)]
        for thread in range(senders):
            # Growing now needs no copy, and pages never written take no memory.
            if len(self._pages[thread]) < 1.5 * expected / senders:
                self._replace(thread, np.empty(2 * expected // senders, np.uint64))

    @property
    def posted(self) -> int:
        """The words in this round, with the slack in their pages."""
        return sum(self._newest.tolist())

    def _outbox(self, thread: int) -> Outbox:
        return Outbox(self._pages[thread], self._cursors[thread, : self.partitions + 1], self._salt)

    def post(self, thread: int, kernel: Callable[..., int], words: Words, *arguments: Any) -> None:
        while (done := kernel(words, *arguments, self.outboxes[thread])) < len(words):
            words = words[done:]
            self.make_room(thread, len(self._pages[thread]) + self.partitions * int(PAGE))

    def make_room(self, thread: int, needed: int) -> None:
        if not self.when_full():
            pages, used = np.empty(2 * needed + 64 * BLOCK, np.uint64), self._newest.item(thread)
            if used:
                pages[: used + int(PAGE)] = self._pages[thread][: used + int(PAGE)]
            self._replace(thread, pages)

    def _replace(self, thread: int, pages: Words) -> None:
        self._pages[thread], self._addresses[thread] = pages, (pages.ctypes.data, len(pages))
        self.outboxes[thread] = self._outbox(thread)


class Partitioned:
    """Distinct words, by partition. A step fills it from an exchange."""

    def __init__(self, partitions: int) -> None:
        self.directory: Words = np.zeros((partitions, 2), np.uint64)
        self.partitions, self.address, self.pieces = partitions, self.directory.ctypes.data, list[Words]()

    @classmethod
    def of(cls, words: Words) -> "Partitioned":
        boards = cls(1)
        boards.directory[0], boards.pieces = (words.ctypes.data, len(words)), [words]
        return boards

    def __len__(self) -> int:
        return sum(map(len, self.pieces))


Sources = Sequence[tuple[Partitioned, int]]  # boards, and the rank to spawn on them. The rank 0 leaves them as they are


class Stepped(NamedTuple):
    states: list[Words]  # empty unless listed
    tally: list[int]
    spawned: int  # the states with their repeats


class _ThreadBuffers:
    """What a thread has found stays where it is: a full buffer is replaced, never copied."""

    def __init__(self, row: Words) -> None:
        self.buffers = Buffers(NOTHING, NOTHING, NOTHING, NOTHING, row[:NOTES], row[NOTES:])
        self._handed = [0] * OUTBOX

    def hand_over(self, buffer: int, pieces: list[Words]) -> None:
        if (end := self.buffers.notes.item(_SO_FAR[buffer])) > self._handed[buffer]:
            pieces.append(self.buffers[buffer][self._handed[buffer] : end])
            self._handed[buffer] = end

    def reuse_states(self, used: int) -> None:
        """Nobody reads the last step's states any more. This thread had so many."""
        self.buffers.notes[_SO_FAR[STATES]] = self._handed[STATES] = 0
        if len(self.buffers.states) < max(LEAST_CHUNK, 1.25 * used):
            self.replace(STATES, max(LEAST_CHUNK, used))

    def replace(self, buffer: int, needed: int) -> None:
        if buffer in _SO_FAR:
            self.buffers.notes[_SO_FAR[buffer]] = self._handed[buffer] = 0
        length = max(2 * needed, LEAST_CHUNK * (buffer == FOUND))
        new = np.zeros(needed, np.uint64) if buffer == SLOTS else np.empty(length, np.uint64)
        self.buffers = self.buffers._replace(**{Buffers._fields[buffer]: new})


class Stepper:
    """Runs the kernel `advance` on all threads, and gives it the room that it asks for.

    With a `slider`, `advance` only lists the states, and the slider posts their slides.
    """

    def __init__(self, geometry: Geometry, threads: Threads, slider: Slider | None = None) -> None:
        self._geometry, self._threads, self._slider, count = geometry, threads, slider, threads.workers
        self._rows = np.zeros((count, NOTES + 2 * len(geometry.merges) + 1 + GAP), np.uint64)
        self._rows[:, step_kernel.THREAD] = range(count)
        self._own = [_ThreadBuffers(row) for row in self._rows]
        self._taken, self._unused = np.zeros((count, GAP), np.uint64), Exchange(count)
        self._unused.open(count, 2)

    @property
    def memory(self) -> int:
        """The bytes of its tables and lists."""
        return sum([own.buffers[WORDS].nbytes + own.buffers[SLOTS].nbytes for own in self._own])

    def threads_for(self, words: int) -> int:
        return min(len(self._own), words // WORDS_PER_THREAD + 1)

    def collect(self, inbox: Exchange) -> Partitioned:
        boards = Partitioned(inbox.partitions)
        self.step(inbox, boards, (), self._unused, self.threads_for(inbox.posted))
        return boards

    def step(
        self,
        inbox: Exchange,
        boards: Partitioned,
        sources: Sources,
        outbox: Exchange,
        threads: int,
        tally: int = 0,
        listing: bool = False,
    ) -> Stepped:
        """Fill `boards` from `inbox`. Then post the slides of the states that `sources` give, which may include it."""
        tasks = min([boards.partitions, *(source.partitions for source, _ in sources)])
        slider = self._slider if sources else None
        plan = [0, tasks, threads, listing or bool(slider), not slider, tally, len(sources)]
        for source, rank in [(boards, 0), *sources]:
            plan += (source.address, source.partitions, rank)
        self._taken.fill(0)
        self._in_use: object = inbox, boards, sources  # the threads hold their addresses, even after a Ctrl-C
        self._rows[:, SPAWNED:] = 0
        team, states = self._own[:threads], [list[Words]() for _ in range(threads)]
        step = step_kernel.Step(inbox.inbox, np.array(plan, np.uint64), self._taken)
        while True:
            calls = [(self._geometry, step, own.buffers, box) for own, box in zip(team, outbox.outboxes, strict=False)]
            shortages = self._threads.map(step_kernel.advance, calls)
            for own, listed in zip(team, states, strict=True):
                own.hand_over(FOUND, boards.pieces)
                if listing or slider:
                    own.hand_over(STATES, listed)
            if min(shortages) == FINISHED:
                break
            step.plan[step_kernel.PAUSED] = 0
            for thread, (own, short) in enumerate(zip(team, shortages, strict=True)):
                if short == OUTBOX:
                    outbox.make_room(thread, own.buffers.notes.item(NEEDED))
                elif short != FINISHED:
                    own.replace(short, own.buffers.notes.item(NEEDED))
        self._in_use = None
        totals = self._rows[:threads, SPAWNED : NOTES + tally].sum(axis=0).tolist()
        if slider:
            self._threads.map(
                self._post_slides, [(outbox, thread, states[thread], listing) for thread in range(threads)]
            )
        return Stepped([piece for listed in states for piece in listed if listing], totals[1:], totals[0])

    def _post_slides(self, outbox: Exchange, thread: int, states: list[Words], listing: bool) -> None:
        assert self._slider
        for piece in states:
            outbox.post(thread, self._slider, piece)
        if not listing:
            self._own[thread].reuse_states(sum(map(len, states)))
