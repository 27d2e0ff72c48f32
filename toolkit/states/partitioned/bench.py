"""One task's use of the kernels: from nodes to the nodes that follow, sorted into parts, in bounded memory."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from toolkit.states import kernels
from toolkit.states.card_sweep import post_following, post_hinted_slides
from toolkit.states.exchange import Exchange, partitions_for
from toolkit.states.job import Job
from toolkit.states.native import Fixed
from toolkit.states.packing import Geometry, Words
from toolkit.states.stepper import NOTHING, Shelf, Stepper
from toolkit.states.stocks import deals

Run = list[Words]  # distinct words, by part
Sources = Sequence[tuple[Words, int]]  # nodes, and the rank to spawn
FOLLOWERS = 4  # roughly how many words a node posts, for one rank
BYTES_PER_POSTED = 40  # in an outbox and its slack, collected, and joined
LEAST_POSTED, MOST_POSTED = 2**16, 2**25


class Bench:
    def __init__(self, job: Job, geometry: Fixed[Geometry]) -> None:
        self._job, self._geometry = job, geometry
        self._deals = Fixed(deals(job.rules.dealer, job.packing))
        self._inbox, self._outbox = Exchange(1), Exchange(1)
        self._stepper, self._collector = Stepper(geometry, 1), Stepper(geometry, 1)
        self._capacity = LEAST_POSTED

    def limit(self, memory: int) -> None:
        self._capacity = max(LEAST_POSTED, min(MOST_POSTED, memory // BYTES_PER_POSTED))

    def within(self, words: Words, number: int, parts: int) -> Words:
        """Those of some least images that belong to a part."""
        if parts == 1:
            return words
        kernels.homes(words, self._geometry, hashes := np.empty_like(words))
        return words.compress(hashes >> np.uint64(65 - parts.bit_length()) == number)

    def follow(
        self, sources: Sources, among: int, parts: int, take: Callable[[Run], None], tally: int = 0
    ) -> list[int]:
        """Give `take` the nodes that follow the sources, which lie in one part `among` so many. Returns the tally."""
        rows = sum(len(words) for words, _ in sources)
        with self._posting(FOLLOWERS * rows, parts, take):
            if self._job.cards:
                for words, rank in sources:
                    post_following(self._outbox, 0, words, rank, self._geometry, self._deals)
                return []
            shelves: list[tuple[Shelf, int]] = []
            for number, (words, rank) in enumerate(sources, 1):
                self._inbox.open(1, partitions_for(FOLLOWERS * rows), len(words), skipped=among.bit_length() - 1)
                self._inbox.post(0, kernels.post_words, words, self._geometry)
                # The step collects the last by itself.
                shelf = Shelf(self._inbox.partitions) if number == len(sources) else self._stepper.collect(self._inbox)
                shelves.append((shelf, rank))
            if not shelves:
                return [0] * tally
            return self._stepper.step(self._inbox, shelves[-1][0], shelves, self._outbox, 1, tally).tally

    def slide_positions(self, positions: Words, parts: int, take: Callable[[Run], None]) -> list[int]:
        """With cards: give `take` the afterstates of the boards. Returns the tally of the positions' states."""
        with self._posting(FOLLOWERS * len(positions), parts, take):
            tally = post_hinted_slides(self._outbox, 0, positions, self._job, self._geometry, self._deals)
        return list(tally.tolist())

    @contextmanager
    def _posting(self, expected: int, parts: int, take: Callable[[Run], None]) -> Iterator[None]:
        outbox, expected = self._outbox, min(expected, self._capacity)

        def flush() -> None:
            shelf = self._collector.collect(outbox)
            ends = shelf.directory[:, 1].reshape(parts, -1).sum(axis=1).cumsum().astype(np.intp)
            words = shelf.pieces[0] if len(shelf.pieces) == 1 else np.concatenate([NOTHING, *shelf.pieces])
            take(np.split(words, ends[:-1]))
            outbox.open(1, outbox.partitions)

        def when_full() -> bool:
            if worthwhile := outbox.posted >= self._capacity // 2:
                flush()
            return worthwhile

        outbox.open(1, max(parts, partitions_for(expected)), expected // 2)
        outbox.when_full = when_full
        yield
        flush()
