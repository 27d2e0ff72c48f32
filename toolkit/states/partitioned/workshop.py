"""What the tasks of one run share within a process."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

from toolkit.errors import OutOfBudget
from toolkit.states.job import Job
from toolkit.states.machine import BASE_MEMORY, size_text
from toolkit.states.native import Fixed
from toolkit.states.packing import Words
from toolkit.states.partitioned.bench import Bench
from toolkit.states.partitioned.sizes import CACHE_SHARE, COMPILER_MEMORY, least_memory, task_memory, threads_that_fit
from toolkit.states.store import Part
from toolkit.states.store.bundles import Place

Item = TypeVar("Item")


@dataclass(frozen=True)
class Plan:
    """All that a worker must be told."""

    job: Job
    place: Place
    counting: bool = False
    objectives: tuple[Any, ...] = field(default=())

    def light(self) -> "Plan":
        """Without the tables that the job has cached."""
        return replace(self, job=replace(self.job))


class Workshop:
    """`memory` is the budget of the whole process, in which up to `threads` tasks run at once."""

    def __init__(self, plan: Plan, memory: int, threads: int) -> None:
        self.plan, self.job, self.place = plan, plan.job, plan.place
        self._memory, self._threads = memory, threads
        self._benches: list[Bench] = []
        self._running, self._turns = 0, threading.Condition()
        self._cache: OrderedDict[tuple[int, Hashable], tuple[Any, int]] = OrderedDict()
        self._cached_bytes, self._shared = 0, dict[str, Any]()
        self._lock, self._making = threading.Lock(), threading.RLock()

    @property
    def _spare(self) -> int:
        compiled_here = "toolkit.states.native.compiling" in sys.modules
        return max(0, self._memory - BASE_MEMORY - COMPILER_MEMORY * compiled_here)

    @property
    def cache_memory(self) -> int:
        return int(CACHE_SHARE * self._spare)

    @property
    def task_memory(self) -> int:
        """For a task's own arrays. Its bench may take as much again."""
        return (self._spare - self.cache_memory) // (2 * self._threads)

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
                f"{self.job} stopped at the tile sum {tile_sum:,}: a process needs about "
                f"{size_text(least_memory(needed))} there, and its budget is {size_text(self._memory)}. "
                "The store resumes with more --memory"
            )
        with self._turns:
            self._threads = threads_that_fit(self._memory, needed, self._threads)
            if self._running > self._threads:
                self._running -= 1
                self._turns.notify_all()
                self._take_turn()

    @contextmanager
    def bench(self) -> Iterator[Bench]:
        with self._lock:
            del self._benches[self._threads :]
            bench = self._benches.pop() if self._benches else None
        bench = bench or Bench(self.job, self.shared("geometry", lambda: Fixed(self.job.geometry)))
        bench.limit(self.task_memory)
        yield bench
        self._benches.append(bench)  # one that a failed task left may be in any state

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
        reach = max(self.job.spawns.values(), default=0)
        with self._lock:
            while self._cache and abs(next(iter(self._cache))[0] - tile_sum) > reach:
                self._cached_bytes -= self._cache.popitem(last=False)[1][1]

    def nodes(self, part: Part) -> Words:
        if (words := self.recalled(part.tile_sum, part.file("nodes"))) is None:
            words = part.read_nodes(self.place)
            self.remember(part.tile_sum, part.file("nodes"), words, words.nbytes)
        return cast(Words, words)
