"""The store and the machines that a user has chosen, checked once."""

import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from toolkit._arguments import arg
from toolkit._engine.resources import Cost, memory_budget, thread_count
from toolkit._engine.store import Store
from toolkit.errors import InputError, OutOfBudget
from toolkit.formats.text import Source

if TYPE_CHECKING:  # reading a finished store needs no kernels
    from toolkit._engine.worker import Plan, Pool


@dataclass(frozen=True)
class DiskRun:
    store: Store
    cluster: Any
    threads: int
    memory: int
    memory_given: bool

    @classmethod
    def checked(cls, store: Source | None, cluster: Any, threads: int | None, memory: int | str | None) -> "DiskRun":
        cores, budget = thread_count(threads), memory_budget(memory)
        if cluster is not None:
            from toolkit._engine.cluster import LOCAL, check_cluster

            check_cluster(cluster)
            if store is None and cluster != LOCAL:
                raise InputError(f"{arg('cluster')} needs {arg('store')}, a folder that all the workers share")
        return cls(Store.temporary() if store is None else Store(store), cluster, cores, budget, memory is not None)

    def shortage(self, cost: Cost) -> str:
        """Why the job should not start, or nothing. One that has started goes on until it runs short."""
        if self.store.layers:
            return ""
        elsewhere = self.cluster not in (None, "local") and not self.memory_given
        return cost.shortage(None if elsewhere else self.memory, self.store.free_bytes())

    def _pool(self, plan: "Plan", cost: Cost) -> AbstractContextManager["Pool"]:
        from toolkit._engine.worker import thread_pool

        if self.cluster is None:
            return thread_pool(plan, self.threads, self.memory, cost.task)
        from toolkit._engine.cluster import dask_pool

        return dask_pool(plan, self.cluster, self.threads, self.memory, cost.task, self.memory_given)

    @contextmanager
    def working(self, job: dict[str, Any], plan: "Plan", cost: Cost) -> Iterator[tuple["Pool", set[str]]]:
        """As the store's only writer. Gives the pool, and the names of the files that are damaged."""
        from toolkit._engine.disk_sweep import damaged_files

        try:
            with self.store.writing(job), self._pool(plan, cost) as pool:
                if self.store.layers and not self.store.summary:
                    warnings.warn(f"the store {self.store.name} was left unfinished; resuming", stacklevel=2)
                yield pool, damaged_files(self.store, pool)
        except MemoryError:
            raise OutOfBudget(
                f"{plan.problem} ran out of memory; the store resumes with a lower {arg('memory')}"
            ) from None
