"""The forward sweep in memory: from the openings through the layers, with only a few held at a time."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple

import numpy as np

from toolkit._engine.executors import Threads
from toolkit._engine.kernels.afterstates import post_slides
from toolkit._engine.kernels.partition import post_words
from toolkit._engine.kernels.positions import count_hints, post_moves
from toolkit._engine.packing import Words
from toolkit._engine.partitions import NOTHING, Exchange, Partitioned, Stepped, Stepper, partitions_for
from toolkit._engine.problem import Problem, Tally, opening_classes

Sources = Sequence[tuple[Words, int]]  # nodes, and the rank to spawn. The rank 0 leaves them as they are
FOLLOWERS = 4  # roughly how many words a node posts, for one rank
POSITIONS_PER_THREAD = 8000  # less work than this does not pay for waking a thread


class SweptLayer(NamedTuple):
    tally: Tally
    states: list[Words]  # in pieces, if the sweep lists them. A position stands for all its states
    nodes: list[Words]  # in pieces
    memory: int  # bytes of boards held


class Sweep(ABC):
    """The compiled side of a `MoveModel`."""

    def __init__(self, problem: Problem, threads: Threads, counting: bool, listing: bool = False) -> None:
        self._problem, self._geometry, self._threads = problem, problem.geometry, threads
        self._counting, self._listing = counting, listing
        self._stepper = Stepper(problem.geometry, threads, problem.slider)
        self._inbox, self._outbox = Exchange(threads.workers), Exchange(threads.workers)

    @abstractmethod
    def openings(self) -> dict[int, list[tuple[Words, int]]]:
        """The sources of the first layers, by tile sum."""

    @abstractmethod
    def layers(self) -> Generator[SweptLayer, None, None]: ...

    @abstractmethod
    def follow(self, sources: Sources, among: int, outbox: Exchange, tile_sum: int) -> list[int]:
        """For a sweep over a store: post the nodes of a layer that follow the sources, which lie in one part `among`
        so many. Returns the tally of the states on the way, if the sweep is counting and meets any.
        """


def new_sweep(problem: Problem, threads: Threads, counting: bool, listing: bool = False) -> Sweep:
    return (PositionSweep if problem.model.after_spawn else AfterstateSweep)(problem, threads, counting, listing)


def swept_layers(
    problem: Problem, threads: int, counting: bool, listing: bool = False
) -> Generator[SweptLayer, None, None]:
    with Threads(threads) as pool:
        sweep = new_sweep(problem, pool, counting, listing)  # outlives the threads, which hold its addresses
        yield from sweep.layers()


class AfterstateSweep(Sweep):
    """A layer is one parallel step, because a spawn leaves a board in its partition and only a slide moves it.

    The step also collects the afterstates of the layer before, so each layer is complete one step late.
    """

    def layers(self) -> Generator[SweptLayer, None, None]:
        stepper, partitions, last_sum, last = self._stepper, 2, 0, Stepped([], [], 0)
        waiting = defaultdict(list, {tile_sum: _whole(sources) for tile_sum, sources in self.openings().items()})
        while waiting or last.spawned:
            inbox, outbox = self._inbox, self._outbox
            if self._problem.keep and inbox.posted:
                self._filter(inbox)
            afterstates, posted = Partitioned(inbox.partitions), inbox.posted
            for rank, following in self._problem.following_sums(last_sum).items() if posted else ():
                waiting[following].append((afterstates, rank))
            tile_sum = min(waiting, default=0)
            sources, words = waiting.pop(tile_sum, []), max(posted, last.spawned)
            threads, entries = stepper.threads_for(words), self._problem.tally_length(tile_sum) * self._counting
            if not partitions_for(words) <= partitions <= partitions_for(2 * words):
                partitions = partitions_for(words)  # seldom, because a change lays out the exchange anew
            outbox.open(threads, partitions, posted)
            stepped = stepper.step(inbox, afterstates, sources, outbox, threads, entries, self._listing)
            if last.spawned:
                tally = Tally(last_sum, last.tally[:-1], sum(last.tally[-1:]), len(afterstates), 0)
                held = posted + outbox.posted + sum(map(len, last.states)) + len(sources) * len(afterstates)
                yield SweptLayer(tally, last.states, afterstates.pieces, 8 * held + stepper.memory)
            self._inbox, self._outbox, last_sum, last = outbox, inbox, tile_sum, stepped

    def _filter(self, inbox: Exchange) -> None:
        kept = self._problem.kept(np.concatenate(self._stepper.collect(inbox).pieces))
        inbox.open(1, partitions_for(len(kept)), len(kept))
        inbox.post(0, post_words, kept, self._geometry)

    def openings(self) -> dict[int, list[tuple[Words, int]]]:
        """An opening is a few spawns without a slide. Deal all but its last tile."""
        if self._problem.starts is not None:
            return self._problem.packed(self._problem.starts)
        first: dict[int, list[tuple[Words, int]]] = defaultdict(list)
        sizes = self._problem.rules.opening_sizes(*self._problem.shape)
        waiting = self._spawning({0: np.zeros(1, np.uint64)})
        for size in range(1, sizes[-1] + 1):
            if size > 1:
                waiting = self._spawning({tile_sum: self._spawned(sources) for tile_sum, sources in waiting.items()})
            for tile_sum, sources in waiting.items() if size in sizes else ():
                first[tile_sum] += sources
        return dict(first)

    def _spawned(self, sources: Sources) -> Words:
        self._outbox.open(1, 2)
        stepped = self._stepper.step(self._inbox, Partitioned(2), _whole(sources), self._outbox, 1, listing=True)
        return np.concatenate(stepped.states)

    def _spawning(self, boards: dict[int, Words]) -> dict[int, list[tuple[Words, int]]]:
        waiting = defaultdict(list)
        for tile_sum, words in boards.items():
            for rank, following in self._problem.following_sums(tile_sum).items():
                waiting[following].append((words, rank))
        return dict(waiting)

    def follow(self, sources: Sources, among: int, outbox: Exchange, tile_sum: int) -> list[int]:
        inbox, rows, sorted_out = self._inbox, sum(len(words) for words, _ in sources), []
        entries = self._problem.tally_length(tile_sum) * self._counting
        for number, (words, rank) in enumerate(sources, 1):
            inbox.open(1, partitions_for(FOLLOWERS * rows), len(words), skipped=among.bit_length() - 1)
            inbox.post(0, post_words, words, self._geometry)
            # The step collects the last by itself.
            sorted_out.append(
                (Partitioned(inbox.partitions) if number == len(sources) else self._stepper.collect(inbox), rank)
            )
        if not sources:
            return [0] * entries
        # An opening of one tile follows the empty board, whose word of 0 does not survive being posted.
        empty = _whole([(words, rank) for words, rank in sources if len(words) == 1 and not words[0]])
        return self._stepper.step(inbox, sorted_out[-1][0], empty + sorted_out, outbox, 1, entries).tally


def _whole(sources: Sources) -> list[tuple[Partitioned, int]]:
    return [(Partitioned.of(words), rank) for words, rank in sources]


class PositionSweep(Sweep):
    """A layer is one round of moves into it. Counting its afterstates and boards takes two more."""

    def openings(self) -> dict[int, list[tuple[Words, int]]]:
        problem = self._problem
        return problem.packed(
            opening_classes(problem.rules, problem.shape) if problem.starts is None else problem.starts
        )

    def layers(self) -> Generator[SweptLayer, None, None]:
        waiting, held = defaultdict(list, self.openings()), dict[int, int]()
        while waiting:
            tile_sum = min(waiting)
            if not len(positions := self._positions(waiting.pop(tile_sum))):
                continue
            later = self._problem.following_sums(tile_sum)
            for rank, following in later.items():
                waiting[following].append((positions, rank))
            held = {until: words for until, words in held.items() if until > tile_sum}
            held[max(later.values(), default=0)] = len(positions)
            tally = self._tally(tile_sum, positions) if self._counting else Tally(tile_sum, [], 0, 0, 0)
            words = self._inbox.posted + self._outbox.posted + len(positions) + sum(held.values())
            yield SweptLayer(tally, [positions], [positions], 8 * words)

    def follow(self, sources: Sources, among: int, outbox: Exchange, tile_sum: int) -> list[int]:
        self._post_moves(sources, outbox, 0, 1)
        return []

    def post_slides(self, positions: Words, outbox: Exchange, thread: int = 0) -> Words:
        """Post the afterstates of the positions' boards. Returns the tally of their states, one for each hint."""
        count_hints(positions, self._geometry, self._problem.deals, hints := np.empty_like(positions))
        boards, total = self._problem.packing.boards(positions), np.zeros(2 * self._problem.top_rank + 3, np.uint64)
        for count in range(1, int(hints.max(initial=0)) + 1):
            outbox.post(thread, post_slides, boards[hints == count], self._geometry, tally := np.zeros_like(total))
            total += count * tally
        return total

    def _post_moves(self, sources: Sources, outbox: Exchange, thread: int, threads: int) -> None:
        for words, rank in sources:
            if rank:
                outbox.post(
                    thread, post_moves, _share(words, thread, threads), self._geometry, self._problem.deals, rank
                )
            else:
                outbox.post(thread, post_words, _share(words, thread, threads), self._geometry)

    def _positions(self, sources: Sources) -> Words:
        rows = sum(len(words) for words, _ in sources)
        found = self._round(self._inbox, lambda *which: self._post_moves(sources, self._inbox, *which), rows)
        return self._problem.kept(np.concatenate([NOTHING, *found.pieces]))

    def _tally(self, tile_sum: int, positions: Words) -> Tally:
        outbox, boards, tallies = self._outbox, [(self._problem.packing.boards(positions), 0)], []

        def slide(thread: int, threads: int) -> None:
            tallies.append(self.post_slides(_share(positions, thread, threads), outbox, thread))

        distinct = self._round(outbox, lambda *which: self._post_moves(boards, outbox, *which), len(positions) // 3)
        afterstates = self._round(outbox, slide, len(positions))
        *states, raw_states = np.sum(tallies, axis=0).tolist()
        return Tally(tile_sum, states, raw_states, len(afterstates), len(distinct))

    def _round(self, exchange: Exchange, post: Callable[[int, int], None], rows: int) -> Partitioned:
        """The distinct words that `post(thread, threads)` posts."""
        threads = min(self._threads.workers, rows // POSITIONS_PER_THREAD + 1)
        exchange.open(threads, partitions_for(exchange.posted), exchange.posted)
        self._threads.map(post, [(thread, threads) for thread in range(threads)])
        return self._stepper.collect(exchange)


def _share(words: Words, thread: int, threads: int) -> Words:
    return words[thread * len(words) // threads : (thread + 1) * len(words) // threads]
