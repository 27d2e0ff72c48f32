"""The forward sweep of a game with cards. It follows positions, each of which stands for one state per hint."""

from collections import defaultdict
from collections.abc import Callable, Generator

import numpy as np

from toolkit.states import kernels
from toolkit.states.crew import Crew, share
from toolkit.states.exchange import Exchange, partitions_for
from toolkit.states.job import Job
from toolkit.states.native import Fixed
from toolkit.states.openings import opening_classes
from toolkit.states.packing import Geometry, Words
from toolkit.states.stepper import NOTHING, Stepper
from toolkit.states.stocks import Deals, deals
from toolkit.states.sweep import SweptLayer, Tally

Waiting = dict[int, list[tuple[Words, int]]]  # by the sum that they lead to: positions, and the rank to deal
WORDS_PER_WORKER = 25_000  # less work than this does not pay for waking a thread
MOVES_PER_POSITION = 3  # roughly, for one rank


def card_starts(job: Job) -> Waiting:
    """The first positions, with the rank 0 for no move."""
    by_sum = defaultdict(list)
    for start in opening_classes(job.rules, job.shape) if job.starts is None else job.starts:
        if start.board.tile_sum <= job.last_sum:
            by_sum[start.board.tile_sum].append(job.packing.word(start))
    return defaultdict(list, {tile_sum: [(np.array(words, np.uint64), 0)] for tile_sum, words in by_sum.items()})


def post_following(
    exchange: Exchange, worker: int, positions: Words, rank: int, geometry: Fixed[Geometry], dealing: Fixed[Deals]
) -> None:
    if rank:
        exchange.post(worker, kernels.post_moves, positions, geometry, dealing, rank)
    else:
        exchange.post(worker, kernels.post_words, positions, geometry)


def post_hinted_slides(
    exchange: Exchange, worker: int, positions: Words, job: Job, geometry: Fixed[Geometry], dealing: Fixed[Deals]
) -> Words:
    """Post the afterstates of the positions' boards. Returns the tally of their states, one for each hint."""
    kernels.count_hints(positions, geometry, dealing, hints := np.empty_like(positions))
    boards, total = positions & np.uint64((1 << job.packing.board_bits) - 1), np.zeros(2 * job.top_rank + 3, np.uint64)
    for count in range(1, int(hints.max(initial=0)) + 1):
        exchange.post(worker, kernels.post_slides, boards[hints == count], geometry, tally := np.zeros_like(total))
        total += count * tally
    return total


class CardSweep:
    """The hint comes before the slide and the spawn follows its lanes, so a move is one step, not two."""

    def __init__(self, job: Job, threads: int, counting: bool) -> None:
        self._job, self._counting = job, counting
        self._geometry = Fixed(job.geometry)
        self._deals = Fixed(deals(job.rules.dealer, job.packing))
        self._moved, self._boards, self._slid = Exchange(threads), Exchange(threads), Exchange(threads)
        self._crew, self._stepper = Crew(threads), Stepper(self._geometry, threads)

    def layers(self) -> Generator[SweptLayer, None, None]:
        with self._crew, self._stepper:
            waiting, held = card_starts(self._job), dict[int, int]()
            while waiting:
                tile_sum = min(waiting)
                positions = self._positions(waiting.pop(tile_sum))
                if not len(positions):
                    continue
                for rank, value in self._job.spawns_from(tile_sum).items():
                    if tile_sum + value <= self._job.last_sum:
                        waiting[tile_sum + value].append((positions, rank))
                last_use = tile_sum + max(self._job.spawns_from(tile_sum).values())
                held = {until: words for until, words in held.items() if until > tile_sum} | {last_use: len(positions)}
                tally = self._tally(tile_sum, positions) if self._counting else Tally(tile_sum, [], 0, 0, 0)
                posted = self._moved.posted + self._boards.posted + self._slid.posted
                yield SweptLayer(tally, [positions], [positions], 8 * (posted + len(positions) + sum(held.values())))

    def _positions(self, pieces: list[tuple[Words, int]]) -> Words:
        def post(worker: int, workers: int) -> None:
            for words, rank in pieces:
                post_following(self._moved, worker, share(words, worker, workers), rank, self._geometry, self._deals)

        expected = MOVES_PER_POSITION * sum(len(words) for words, _ in pieces)
        return np.concatenate([NOTHING, *self._round(self._moved, post, expected)])

    def _tally(self, tile_sum: int, positions: Words) -> Tally:
        boards, tallies = positions & np.uint64((1 << self._job.packing.board_bits) - 1), []

        def slide(worker: int, workers: int) -> None:
            mine = share(positions, worker, workers)
            tallies.append(post_hinted_slides(self._slid, worker, mine, self._job, self._geometry, self._deals))

        def repost(worker: int, workers: int) -> None:
            self._boards.post(worker, kernels.post_words, share(boards, worker, workers), self._geometry)

        afterstates = sum(map(len, self._round(self._slid, slide, MOVES_PER_POSITION * len(boards))))
        distinct = sum(map(len, self._round(self._boards, repost, len(boards))))
        *states, raw_states = np.sum(tallies, axis=0).tolist()
        return Tally(tile_sum, states, raw_states, afterstates, distinct)

    def _round(self, exchange: Exchange, post: Callable[[int, int], None], expected: int) -> list[Words]:
        """The distinct words that `post(worker, workers)` posts, in pieces."""
        workers = min(self._crew.threads, expected // WORDS_PER_WORKER + 1)
        exchange.open(workers, partitions_for(exchange.posted), exchange.posted)
        self._crew.run(lambda worker: post(worker, workers), workers)
        return self._stepper.collect(exchange).pieces
