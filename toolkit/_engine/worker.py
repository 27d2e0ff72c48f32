"""What the tasks of one run over a store share within a process: buffers, a cache, and a budget."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

import numpy as np

from toolkit._engine.backward import Valuer
from toolkit._engine.executors import Executor, Threads
from toolkit._engine.kernels.memory import compiled_here
from toolkit._engine.kernels.partition import homes
from toolkit._engine.packing import Words
from toolkit._engine.partitions import NOTHING, Exchange, Stepper, partitions_for
from toolkit._engine.problem import Problem
from toolkit._engine.resources import (
    BASE_MEMORY,
    CACHE_SHARE,
    COMPILER_MEMORY,
    least_memory,
    size_text,
    task_memory,
    threads_that_fit,
)
from toolkit._engine.store import Part
from toolkit._engine.store.files import Location
from toolkit._engine.sweep import FOLLOWERS, PositionSweep, Sources, new_sweep
from toolkit.errors import OutOfBudget

Item = TypeVar("Item")
Run = list[Words]  # distinct words, by part
BYTES_PER_POSTED = 40  # in an outbox and its slack, collected, and joined
LEAST_POSTED, MOST_POSTED = 2**16, 2**25


class Expander:
    """One task's use of the kernels: from nodes to the nodes that follow, sorted into parts, in bounded memory."""

    def __init__(self, problem: Problem, counting: bool) -> None:
        self._geometry, self.sweep = problem.geometry, new_sweep(problem, Threads(1), counting)
        self._outbox, self._collector = Exchange(1), Stepper(problem.geometry, Threads(1))
        self._capacity = LEAST_POSTED

    def limit(self, memory: int) -> None:
        self._capacity = max(LEAST_POSTED, min(MOST_POSTED, memory // BYTES_PER_POSTED))

    def within(self, words: Words, number: int, parts: int) -> Words:
        """Those of some least images that belong to a part."""
        if parts == 1:
            return words
        homes(words, self._geometry, hashes := np.empty_like(words))
        return words.compress(hashes >> np.uint64(65 - parts.bit_length()) == number)

    def follow(self, sources: Sources, among: int, parts: int, take: Callable[[Run], None], tile_sum: int) -> list[int]:
        """As `Sweep.follow`, but gives the nodes to `take`."""
        with self._posting(FOLLOWERS * sum(len(words) for words, _ in sources), parts, take):
            return self.sweep.follow(sources, among, self._outbox, tile_sum)

    def slide_positions(self, positions: Words, parts: int, take: Callable[[Run], None]) -> list[int]:
        """Give `take` the afterstates of the positions' boards. Returns the tally of their states."""
        with self._posting(FOLLOWERS * len(positions), parts, take):
            return list(cast(PositionSweep, self.sweep).post_slides(positions, self._outbox).tolist())

    @contextmanager
    def _posting(self, expected: int, parts: int, take: Callable[[Run], None]) -> Iterator[None]:
        outbox, expected = self._outbox, min(expected, self._capacity)

        def flush() -> None:
            boards = self._collector.collect(outbox)
            ends = boards.directory[:, 1].reshape(parts, -1).sum(axis=1).cumsum().astype(np.intp)
            words = boards.pieces[0] if len(boards.pieces) == 1 else np.concatenate([NOTHING, *boards.pieces])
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


@dataclass(frozen=True)
class Plan:
    """All that a worker must be told."""

    problem: Problem
    place: Location
    counting: bool = False
    valuer: Callable[[Problem], Valuer] | None = None  # for the backward pass

    def light(self) -> "Plan":
        """Without the tables that the problem has cached."""
        return replace(self, problem=replace(self.problem))


class Worker:
    """`memory` is the budget of the whole process, in which up to `threads` tasks run at once."""

    def __init__(self, plan: Plan, memory: int, threads: int) -> None:
        self.plan, self.problem, self.place = plan, plan.problem, plan.place
        self._memory, self._threads = memory, threads
        self._expanders: list[Expander] = []
        self._running, self._turns = 0, threading.Condition()
        self._cache: OrderedDict[tuple[int, Hashable], tuple[Any, int]] = OrderedDict()
        self._cached_bytes, self._shared = 0, dict[str, Any]()
        self._lock, self._making = threading.Lock(), threading.RLock()

    @property
    def _spare(self) -> int:
        return max(0, self._memory - BASE_MEMORY - COMPILER_MEMORY * compiled_here())

    @property
    def cache_memory(self) -> int:
        return int(CACHE_SHARE * self._spare)

    @property
    def task_memory(self) -> int:
        """For a task's own arrays. Its expander may take as much again."""
        return (self._spare - self.cache_memory) // (2 * self._threads)

    @property
    def layer_memory(self) -> int:
        """What is left between rounds of tasks, while the cache and the expanders keep theirs."""
        return self._spare // 2

    def run(self, task: Callable[..., Item], arguments: Sequence[Any]) -> Item:
        with self._turns:
            self._take_turn()
        try:
            return task(self, *arguments)
        finally:
            with self._turns:
                self._running -= 1
                self._turns.notify_all()

    def _take_turn(self) -> None:
        self._turns.wait_for(lambda: self._running < self._threads)
        self._running += 1

    def make_room(self, tile_sum: int, rows: int, columns: int = 0) -> None:
        """For a task that reads so many nodes and values. From now on fewer tasks run at once, if they must."""
        if least_memory(needed := task_memory(rows, columns)) > self._memory:
            raise OutOfBudget(
                f"{self.problem} stopped at the tile sum {tile_sum:,}: a process needs about "
                f"{size_text(least_memory(needed))} there, and its budget is {size_text(self._memory)}. "
                "The store resumes with a larger budget of memory"
            )
        with self._turns:
            self._threads = threads_that_fit(self._memory, needed, self._threads)
            if self._running > self._threads:
                self._running -= 1
                self._turns.notify_all()
                self._take_turn()

    @contextmanager
    def expander(self) -> Iterator[Expander]:
        with self._lock:
            del self._expanders[self._threads :]
            expander = self._expanders.pop() if self._expanders else None
        expander = expander or Expander(self.problem, self.plan.counting)
        expander.limit(self.task_memory)
        yield expander
        self._expanders.append(expander)  # one that a failed task left may be in any state

    def shared(self, name: str, make: Callable[[], Item]) -> Item:
        with self._making:
            if name not in self._shared:
                self._shared[name] = make()
            return cast(Item, self._shared[name])

    def remember(self, tile_sum: int, name: Hashable, item: Item, size: int) -> Item:
        """Half of the cache's memory is left for what tasks still use after it has been dropped."""
        with self._lock:
            self._cached_bytes += size - self._cache.pop((tile_sum, name), (None, 0))[1]
            self._cache[tile_sum, name] = item, size
            while self._cached_bytes > self.cache_memory // 2:
                self._cached_bytes -= self._cache.popitem(last=False)[1][1]
        return item

    def recalled(self, tile_sum: int, name: Hashable) -> Any:
        with self._lock:
            if (tile_sum, name) not in self._cache:
                return None
            self._cache.move_to_end((tile_sum, name))
            return self._cache[tile_sum, name][0]

    def made_once(self, tile_sum: int, name: Hashable, make: Callable[[], tuple[Item, int]]) -> Item:
        """For what all tasks need at the same moment. `make` also gives its size."""
        with self._making:
            return cast(Item, self.recalled(tile_sum, name) or self.remember(tile_sum, name, *make()))

    def forget_far_from(self, tile_sum: int) -> None:
        """The oldest entries, as long as no spawn leads between their layer and this one."""
        reach = max(self.problem.spawns.values(), default=0)
        with self._lock:
            while self._cache and abs(next(iter(self._cache))[0] - tile_sum) > reach:
                self._cached_bytes -= self._cache.popitem(last=False)[1][1]

    def nodes(self, part: Part) -> Words:
        if (words := self.recalled(part.tile_sum, part.file("nodes"))) is None:
            words = part.read_nodes(self.place)
            self.remember(part.tile_sum, part.file("nodes"), words, words.nbytes)
        return cast(Words, words)


@dataclass(frozen=True)
class Pool:
    """An executor whose tasks get the `Worker` of their process as their first argument."""

    plan: Plan
    executor: Executor
    run: Callable[[Callable[..., Any], Sequence[Any]], Any]  # `Worker.run`, wherever the task lands
    table_memory: int  # how much a worker should hold of whole layers, rather than ask for the values that it needs
    layer_memory: int = 0  # for computing a layer whole, if the executor is threads of this process

    def map(self, task: Callable[..., Item], arguments: Sequence[tuple[Any, ...]]) -> list[Item]:
        return self.executor.map(self.run, [(task, some) for some in arguments])


@contextmanager
def thread_pool(plan: Plan, threads: int, memory: int, task: float) -> Iterator[Pool]:
    """`task` is the memory that the largest task is expected to need."""
    with Threads(threads_that_fit(memory, task, threads)) as executor:
        worker = Worker(plan, memory, executor.workers)
        yield Pool(plan, executor, worker.run, worker.cache_memory // 3, worker.layer_memory)
