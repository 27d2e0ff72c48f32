"""The store and the machines that a user has chosen, checked once."""

import gc
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from toolkit.errors import InputError, OutOfBudget
from toolkit.formats.text import Source
from toolkit.states.cost import Cost
from toolkit.states.machine import memory_budget, thread_count
from toolkit.states.partitioned.forward import damaged_files
from toolkit.states.partitioned.pools import Pool, local_pool
from toolkit.states.partitioned.workshop import Plan
from toolkit.states.store import Store


@dataclass(frozen=True)
class Setting:
    store: Store
    cluster: Any
    threads: int
    memory: int
    memory_given: bool

    @classmethod
    def checked(cls, store: Source | None, cluster: Any, threads: int | None, memory: int | str | None) -> "Setting":
        cores, budget = thread_count(threads), memory_budget(memory)
        if cluster is not None:
            from toolkit.states.partitioned.cluster import LOCAL, check_cluster

            check_cluster(cluster)
            if store is None and cluster != LOCAL:
                raise InputError("--cluster needs --store, a folder that all the workers share")
        return cls(Store.temporary() if store is None else Store(store), cluster, cores, budget, memory is not None)

    def shortage(self, cost: Cost) -> str:
        """Why the job should not start, or nothing. One that has started goes on until it runs short."""
        if self.store.layers:
            return ""
        elsewhere = self.cluster not in (None, "local") and not self.memory_given
        return cost.shortage(None if elsewhere else self.memory, self.store.free_bytes())

    @contextmanager
    def pool(self, plan: Plan, cost: Cost) -> Iterator[Pool]:
        collecting = gc.isenabled()
        try:
            if self.cluster is None:
                chosen: Any = local_pool(plan, self.threads, self.memory, cost.task)
            else:
                from toolkit.states.partitioned.cluster import dask_pool

                chosen = dask_pool(plan, self.cluster, self.threads, self.memory, cost.task, self.memory_given)
            gc.enable()  # the commands turn it off, but every task leaves some cycles
            with chosen as pool:
                yield pool
        except MemoryError:
            raise OutOfBudget(f"{plan.job} ran out of memory; the store resumes with a lower --memory") from None
        finally:
            if not collecting:
                gc.disable()

    @contextmanager
    def working(self, job: dict[str, Any], plan: Plan, cost: Cost) -> Iterator[tuple[Pool, set[str]]]:
        """As the store's only writer. Gives the pool, and the names of the files that are damaged."""
        with self.store.writing(job), self.pool(plan, cost) as pool:
            if self.store.layers and not self.store.summary:
                warnings.warn(f"the store {self.store.name} was left unfinished; resuming", stacklevel=2)
            yield pool, damaged_files(self.store, pool)
