"""The search for a forced tile. Its set is every afterstate that `depth_first` has proved.

A hostile dealer can put off the tile for long, and such lines are wide. So a slide counts as lost if the evaluator
expects play to pass a *deadline* on the tile sum. An early deadline fails fast, and the next keeps all that was proved.
"""

import time
import warnings
from collections.abc import Callable

import numpy as np

from toolkit._arguments import arg
from toolkit._engine.executors import Threads
from toolkit._engine.kernels.words import SLOT_HASH
from toolkit._engine.packing import Words
from toolkit._engine.store import Part, Store
from toolkit.certify import depth_first
from toolkit.certify.depth_first import FAILED, FULL, HELD, LATE, PAUSED, PROVED, ROOM, SLOTS
from toolkit.certify.disk import NO_SET, Progress, Round, Set, save
from toolkit.certify.evaluator import Evaluator
from toolkit.certify.kernels import SLIDES
from toolkit.certify.problem import CertifyProblem

DEADLINE_GROWTH = 0.03  # of its distance from the start, so that a short win from a late board is found first
STEPS = 2**17  # between two looks at the clock
MOST_LOAD, GROWTH, LEAST_SLOTS = 0.55, 1.6, 32
CHECKER_BYTES, CHECKER_LAYERS = 90, 2  # for an afterstate; layers that it holds besides those that a spawn spans
SEARCHING_SHARE = 0.85  # of the time. The rest is for saving and checking
SAVING_SECONDS, SAVING_SHARE = 60, 0.05


class Tables:
    """For each kind and layer, a hash set of afterstates. `fields` is how the kernel sees them."""

    def __init__(self, threads: int) -> None:
        self._threads, self._slots = threads, dict[tuple[int, int], Words]()
        self.fields: Words = np.zeros((2, 0, 4), np.uint64)

    def restart(self, layers: int) -> None:
        """Forget the failures, and make room for so many layers."""
        old = self.fields.shape[1]
        self.fields = np.pad(self.fields, ((0, 0), (0, max(0, layers - old)), (0, 0)))
        for layer in range(self.fields.shape[1]):
            for kind in (FAILED,) if layer < old else (PROVED, FAILED):
                self.renew(kind, layer, np.empty(0, np.uint64))

    def renew(self, kind: int, layer: int, words: Words) -> None:
        held = int(np.count_nonzero(words))
        room = int(GROWTH * held) + LEAST_SLOTS
        slots = np.zeros(int(room / MOST_LOAD) + self._threads, np.uint64)  # each thread may pass the room by one
        depth_first.fill(slots, words)
        self._slots[kind, layer], self.fields[kind, layer] = slots, (slots.ctypes.data, len(slots), held, room)

    def grow(self, memory: int) -> bool:
        """Enlarge those that are full. False if that would pass the memory."""
        for kind, layer in np.argwhere(self.fields[..., HELD] >= self.fields[..., ROOM]).tolist():
            if 8 * self.fields[..., SLOTS].sum() + GROWTH * self._slots[kind, layer].nbytes > memory:
                return False
            self.renew(kind, layer, self._slots[kind, layer])
        return True

    @property
    def proved(self) -> Words:
        """How many, by layer."""
        return self.fields[PROVED, :, HELD]

    def words(self, layer: int) -> Words:
        """The proved ones, rising."""
        slots = self._slots[PROVED, layer]
        words: Words = slots[slots != 0]
        words.sort()
        return words


class Forcing:
    """`report` is told how it goes. All work must end `seconds` from now, and leave time to check the set."""

    def __init__(
        self,
        store: Store,
        problem: CertifyProblem,
        progress: Progress,
        threads: Threads,
        memory: int,
        seconds: float,
        report: Callable[[str], None],
    ) -> None:
        self._store, self._problem, self.progress, self._report = store, problem, progress, report
        self._threads, self._memory, self._end = threads, memory, time.monotonic() + SEARCHING_SHARE * seconds
        self._tables, self._next_saving = Tables(threads.workers), time.monotonic() + SAVING_SECONDS
        self._ranks = np.array(list(problem.odds), np.uint64)
        self._deadline = max(progress.deadline, 2**problem.target_rank, *problem.first_states) // 2  # as a layer

    def run(self, evaluator: Evaluator) -> Progress:
        problem, tables = self._problem, self._tables
        held = {} if self.progress.best.exploring else self.progress.best.parts  # only a proved set helps
        tables.restart(max(held, default=0) // 2 + 1)
        for tile_sum, part in held.items():
            tables.renew(PROVED, tile_sum // 2, part.read_nodes(self._store.place))
        while True:
            tables.restart(self._deadline + problem.reach)
            outcome = self._answer_all(evaluator, signals := np.zeros(2, np.uint64))
            if outcome != FAILED or not signals[LATE]:
                break
            self._deadline += max(2, int(DEADLINE_GROWTH * (self._deadline - min(problem.first_states) / 2)))
        self._save(outcome == PROVED)
        return self.progress

    def _answer_all(self, evaluator: Evaluator, signals: Words) -> int:
        problem, deadline = self._problem, self._deadline
        most = (deadline + 2) * problem.cells * len(self._ranks)

        def answer(word: np.uint64, layer: int, thread: int) -> int:
            stacks = np.empty((deadline + 2, 3), np.uint64), np.empty((most, SLIDES + 1), np.uint64), np.empty(most)
            shared = self._ranks, problem.geometry, evaluator.network, self._tables.fields, deadline, signals
            salt = np.uint64(thread * int(SLOT_HASH) % 2**64)
            return depth_first.answer(word, layer, *shared, STEPS, salt, *stacks)

        for tile_sum, (words, _) in problem.first_states.items():
            for word in words:
                tasks, outcome = [(word, tile_sum // 2, thread) for thread in range(self._threads.workers)], PAUSED
                while outcome == PAUSED:
                    if not self._may_go_on():
                        return PAUSED
                    signals[FULL] = 0
                    outcome = min(self._threads.map(answer, tasks))
                if outcome == FAILED:
                    return FAILED
        return PROVED

    def _may_go_on(self) -> bool:
        proved = self._tables.proved
        self._report(f"{proved.sum():,} afterstates are proved; the deadline is the tile sum {2 * self._deadline}")
        checking = CHECKER_BYTES * np.sort(proved)[-CHECKER_LAYERS - self._problem.reach // 2 :].sum()
        if checking > self._memory or not self._tables.grow(self._memory):
            warnings.warn(f"the search has filled its memory; a higher {arg('memory')} takes it further", stacklevel=2)
            return False
        if self._next_saving < (now := time.monotonic()) < self._end:
            self._save(False)
            self._next_saving = time.monotonic() + max(SAVING_SECONDS, (time.monotonic() - now) / SAVING_SHARE)
        return time.monotonic() < self._end

    def _save(self, forced: bool) -> None:
        slot = int(self.progress.best.slot == 0)

        def written(layer: int) -> Part:
            return Part(2 * layer, slot, 0).with_nodes(self._store.place, self._tables.words(layer))

        parts = map(written, np.flatnonzero(self._tables.proved).tolist())
        new = Set({part.tile_sum: part for part in parts}, float(not forced), 0.0, False, 0.0)
        rounds = (*self.progress.rounds, Round(new.afterstates, new.loss, exploring=False))
        self.progress = Progress(new, NO_SET, rounds, 2 * self._deadline)
        save(self._store, self.progress)
