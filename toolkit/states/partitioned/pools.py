"""Where tasks run. A task is a function of a `Workshop` and further arguments."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, Protocol

from toolkit.states.partitioned.sizes import threads_that_fit
from toolkit.states.partitioned.workshop import Plan, Workshop


class Pool(Protocol):
    plan: Plan
    table_memory: int  # how much a worker should hold of whole layers, rather than ask for the values that it needs

    def map(self, task: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]) -> list[Any]: ...


class Threads:
    def __init__(self, shop: Workshop, executor: ThreadPoolExecutor) -> None:
        self.plan, self.table_memory, self._shop, self._executor = shop.plan, shop.cache_memory // 3, shop, executor

    def map(self, task: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
        if len(arguments) == 1:
            return [self._shop.run(task, arguments[0])]
        return list(self._executor.map(partial(self._shop.run, task), arguments))


@contextmanager
def local_pool(plan: Plan, threads: int, memory: int, task: float) -> Iterator[Pool]:
    """`task` is the memory that the largest task is expected to need."""
    executor = ThreadPoolExecutor(threads := threads_that_fit(memory, task, threads))
    try:
        yield Threads(Workshop(plan, memory, threads), executor)
    finally:
        executor.shutdown(cancel_futures=True)
