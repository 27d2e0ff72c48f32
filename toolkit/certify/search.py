"""Spends a time budget on rounds: it trains the evaluator, explores at ever smaller masses, and grows the best play."""

import time
from collections.abc import Callable
from contextlib import suppress
from math import log

import numpy as np

from toolkit._engine.store import Store
from toolkit._engine.store.files import Checksum
from toolkit._engine.worker import Pool
from toolkit.certify.disk import NO_SET, Progress, Round, Set, save
from toolkit.certify.layers import Steering
from toolkit.certify.passes import FORWARD_SLOT, Stopped, run_round
from toolkit.certify.training import trained

EXPLORING_SHARE = 0.6  # of the time
FIRST_MASS, LEAST_MASS = 1e-4, 1e-60
CHECKING = 0.2  # the time of a check, over that of the round that made the set
MOST_GROWTH = 6
STEP = 2.3  # from the size of one exploring round to the next


def growing(least_mass: float) -> Steering:
    """Only the best slide is followed, and a poor one gives way to a guess."""
    return Steering(least_mass, exploring=0, good=2)


class Search:
    """`report` is told of each stage. All work must end `seconds` from now, and leave time to check the best set."""

    def __init__(
        self, store: Store, pool: Pool, progress: Progress, seconds: float, report: Callable[[str], None]
    ) -> None:
        self._store, self._pool, self.progress, self._report = store, pool, progress, report
        self._seconds, self._end = seconds, time.monotonic() + seconds
        self._weights: Checksum
        self._checking = CHECKING

    def _left(self) -> float:
        return self._end - time.monotonic()

    def _duration(self, made: Set) -> float:
        """That of a round like the one that made the set."""
        return made.seconds / self._pool.executor.workers

    def train(self, seed: int) -> None:
        self._weights = trained(self._pool, self._seconds, seed, self._report).write(self._store.place)

    def round(self, steering: Steering, old: Set, most: float = np.inf) -> Set:
        """One forward and one backward pass, saved. Raises `Stopped` if it would leave no time for the check."""
        best, explored, rounds, _ = self.progress
        stage = "exploring" if steering.exploring else "growing"
        self._report(f"{stage}; the loss is near {best.loss:.2g}, with {best.afterstates:,} afterstates")
        slot = min(set(range(FORWARD_SLOT)) - {best.slot, explored.slot, old.slot})
        seconds = self._left() - self._checking * self._duration(best)
        new = run_round(self._pool, steering, self._weights, old, slot, most, seconds)
        self.progress = Progress(
            new if new.loss < best.loss else best,
            new if steering.exploring else explored,
            (*rounds, Round(new.afterstates, new.loss, new.exploring)),
        )
        save(self._store, self.progress, new)
        return new

    def run(self, seed: int, checking_threads: int) -> None:
        self._checking = CHECKING * max(1, self._pool.executor.workers / checking_threads)
        self.train(seed)
        with suppress(Stopped):
            if self._explore():
                self._grow()

    def _explore(self) -> bool:
        """False if nothing is left to gain."""
        last, power = self.progress.explored, 0.7
        if not last.parts:
            last = self.round(Steering(FIRST_MASS), NO_SET)
        spared = (1 - EXPLORING_SHARE) * self._seconds
        while last.loss and (room := (self._left() - spared) / self._duration(last)) > 0.9:
            step = min(STEP, max(1, room))
            new = self.round(Steering(_lowered(last, step, power)), last, 3 * step * (last.afterstates + 10_000))
            if last.least_mass == LEAST_MASS and new.loss >= last.loss:
                return False
            last, power = new, _power(last, new, power)
        return bool(last.loss)

    def _grow(self) -> None:
        last, power = self.progress.explored, 0.47
        # Without exploring, a hundredth of the least mass gives a set of about this share of the explored one.
        share = 0.9 * min(1, last.least_mass / 1e-6) ** 0.2
        size = last._replace(least_mass=last.least_mass / 100)
        while last.loss and (room := self._left() / self._duration(last) / (1.2 + self._checking)) > 1.1 * share:
            step = min(room, MOST_GROWTH)
            new = self.round(
                growing(_lowered(size, 0.9 * step / share, power)), last, 1.1 * step * (last.afterstates + 10_000)
            )
            if last.least_mass == LEAST_MASS and new.loss >= last.loss:
                return
            last, size, share, power = new, new, 1, power if last.exploring else _power(last, new, power)


def _lowered(last: Set, step: float, power: float) -> float:
    """The least mass that should make a set `step` times as large."""
    return max(LEAST_MASS, last.least_mass / max(1, step) ** (1 / power))


def _power(last: Set, new: Set, before: float) -> float:
    """A set grows as this power of one over the least mass. It falls as a small game runs out of afterstates."""
    if last.least_mass < 1.5 * new.least_mass or not last.parts or not new.parts:
        return before
    measured = log(new.afterstates / last.afterstates) / log(last.least_mass / new.least_mass)
    return min(1, max(measured, before / 2, 0.02))
