"""The threads' outboxes: all post their boards to partitions, and then any thread can collect any partition."""

from collections.abc import Callable
from typing import Any

import numpy as np

from toolkit.states.kernels import BLOCK, HOME_HASH, PAGE, Outbox
from toolkit.states.native import Fixed, Kernel
from toolkit.states.native.calls import address
from toolkit.states.packing import Words

PARTITION_WORDS = 8000  # its hash table then stays near the first-level cache
MAX_PARTITIONS = 2**14  # past this, the pages being filled no longer stay in cache
ROW_GAP = 16  # keeps the cursors of two threads off one cache line


def partitions_for(words: int) -> int:
    return min(MAX_PARTITIONS, 2 << (words // PARTITION_WORDS).bit_length())


class Exchange:
    """One outbox for each thread, reused from round to round. A thread passes its own number as `worker`.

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
            self._cursors: Words = np.zeros((senders, partitions + ROW_GAP), np.uint64)
            self._newest = self._cursors[:, partitions]
            self.inboxes = Fixed(self._addresses), Fixed(self._cursors)
            self.outboxes = [self._outbox(worker) for worker in range(senders)]
        for worker in range(senders):
            # Growing now needs no copy, and pages never written take no memory.
            if len(self._pages[worker]) < 1.5 * expected / senders:
                self._replace(worker, np.empty(2 * expected // senders, np.uint64))

    @property
    def posted(self) -> int:
        """The words in this round, with the slack in their pages."""
        return sum(self._newest.tolist())

    def _outbox(self, worker: int) -> Fixed[Outbox]:
        return Fixed(Outbox(self._pages[worker], self._cursors[worker, : self.partitions + 1], self._salt))

    def post(self, worker: int, kernel: Kernel, words: Words, *arguments: Any) -> None:
        while (done := kernel(words, *arguments, self.outboxes[worker])) < len(words):
            words = words[done:]
            self.make_room(worker, len(self._pages[worker]) + self.partitions * PAGE)

    def make_room(self, worker: int, needed: int) -> None:
        if not self.when_full():
            pages, used = np.empty(2 * needed + 64 * BLOCK, np.uint64), self._newest.item(worker)
            if used:
                pages[: used + PAGE] = self._pages[worker][: used + PAGE]
            self._replace(worker, pages)

    def _replace(self, worker: int, pages: Words) -> None:
        self._pages[worker], self._addresses[worker] = pages, (address(pages), len(pages))
        self.outboxes[worker] = self._outbox(worker)
