"""The executor for Dask, and sweeps on workers that share the store's folder."""

import importlib
import logging
import os
import pickle
import threading
import time
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from toolkit import __version__
from toolkit._arguments import arg
from toolkit._engine.executors import Executor, children_ignoring_interrupts
from toolkit._engine.resources import BASE_MEMORY, least_memory, memory_budget, threads_that_fit
from toolkit._engine.store.files import spill_name
from toolkit._engine.store.folder import FORMAT_VERSION
from toolkit._engine.worker import Plan, Pool, Worker
from toolkit._extras import how_to_install
from toolkit.errors import InputError, OutOfBudget
from toolkit.formats.text import quoted

try:
    import cloudpickle
    import distributed
    from distributed.client import FutureCancelledError
except ImportError:
    raise InputError(how_to_install("distributed", "cluster", "a cluster")) from None

LOCAL = "local"
RELEASE = f"{__version__} with store format {FORMAT_VERSION}"
CONNECT_SECONDS = 10
POLL_SECONDS, ABANDONED_SECONDS = 2.0, 600  # how often to look for the workers, and how long to do without any
ESTIMATE_MARGIN = 3  # the number of local processes cannot fall later, as that of threads can
SHARE_OF_A_LIMIT = 0.6  # Dask pauses a worker at 80% of its limit
MOST_TABLE_MEMORY = 2**26  # each worker builds its own copy of a table, so only small ones pay
_workers: dict[str, tuple[str, Worker]] = {}  # on a worker, by folder: the latest run there
_lock = threading.Lock()


class _Run(NamedTuple):
    plan: Plan
    memory: int | None  # for each worker process
    task: float
    probe: str  # a file that every worker must see


def check_cluster(cluster: Any) -> None:
    if not (isinstance(cluster, str | distributed.Client) or hasattr(cluster, "scheduler_address")) or cluster == "":
        raise InputError(f"cluster is 'local', a scheduler's address, or a Dask client or cluster, not {cluster!r}")


class Dask(Executor):
    """Tasks travel as bytes, because Dask would look into tuples and rebuild them."""

    def __init__(self, client: Any) -> None:
        super().__init__(client, 0)
        self._done: SimpleQueue[Any] = SimpleQueue()
        self._entry, self._alone_since = _entry(), 0.0
        if not client.nthreads():
            warnings.warn("the scheduler has no workers yet; waiting for one", stacklevel=2)
            client.wait_for_workers(1)
        self._count_workers()

    def __exit__(self, *_: object) -> None:
        """The client may be the user's."""

    def on_every_worker(self, task: Callable[..., Any], *arguments: Any) -> list[Any]:
        parcel = cloudpickle.dumps((task, arguments))
        options = {"pure": False, "allow_other_workers": True}  # for one that has just left
        futures = [self._pool.submit(self._entry, parcel, workers=one, **options) for one in self._pool.nthreads()]
        return list(map(self._result, futures))

    def _submit(self, task: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        future = self._pool.submit(self._entry, cloudpickle.dumps((task, arguments)), pure=False)
        future.add_done_callback(self._done.put)
        return future

    def _finished(self, futures: Collection[Any]) -> Iterable[Any]:
        """By a queue, because asyncio logs tracebacks if Dask's own `wait` is interrupted."""
        while True:
            try:
                return [self._done.get(timeout=POLL_SECONDS)]
            except Empty:
                self._count_workers()

    def _result(self, future: Any) -> Any:
        return _opened(future.result())

    def _count_workers(self) -> None:
        if threads := sum(self._pool.nthreads().values()):
            self.workers, self._alone_since = threads, 0.0
        elif not self._alone_since:
            self._alone_since = time.monotonic()
            warnings.warn(f"every worker is gone; waiting {ABANDONED_SECONDS:g} s for another", stacklevel=2)
        elif time.monotonic() > self._alone_since + ABANDONED_SECONDS:
            raise OutOfBudget("every worker is gone; the same command resumes")


def _entry() -> Callable[[bytes], bytes | str]:
    """What a worker runs first, whenever it joins. Pickled by value, it works even where the toolkit is missing."""
    module, release = __name__, RELEASE

    def enter(parcel: bytes) -> bytes | str:
        try:
            here = importlib.import_module(module)
        except ImportError as error:
            return f"{distributed.get_worker().address} cannot import it ({error})"
        if release != here.RELEASE:
            return f"{distributed.get_worker().address} has {here.RELEASE}"
        return bytes(here.answered(parcel))

    return enter


def answered(parcel: bytes) -> bytes:
    try:
        task, arguments = pickle.loads(parcel)
    except (ImportError, AttributeError) as error:
        return pickle.dumps(InputError(f"a worker cannot load the rules ({error}); install their module there too"))
    try:
        return pickle.dumps(task(*arguments))
    except (InputError, OutOfBudget) as error:  # the user's to read, not the worker's log's
        return pickle.dumps(error)


def _opened(reply: bytes | str) -> Any:
    if isinstance(reply, str):
        raise InputError(f"the workers need the toolkit {RELEASE}, and {reply}")
    if isinstance(result := pickle.loads(reply), Exception):
        raise result
    return result


def _worker(run: _Run) -> Worker:
    with _lock:
        folder, host = os.fspath(run.plan.place.folder), distributed.get_worker()
        if folder not in _workers or _workers[folder][0] != run.probe:
            if not os.path.isfile(os.path.join(folder, run.probe)):
                raise InputError(f"the worker {host.address} does not see {folder}; the store must be a shared folder")
            memory = (
                run.memory or int(SHARE_OF_A_LIMIT * (host.memory_manager.memory_limit or 0)) or memory_budget(None)
            )
            _workers[folder] = (
                run.probe,
                Worker(run.plan, memory, threads_that_fit(memory, run.task, host.state.nthreads)),
            )
        return _workers[folder][1]


def _run_task(run: _Run, task: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    return _worker(run).run(task, arguments)


def _cache_memory(run: _Run) -> int:
    return _worker(run).cache_memory


def _release(folder: str) -> None:
    _workers.pop(folder, None)


@contextmanager
def dask_pool(plan: Plan, cluster: Any, threads: int, memory: int, task: float, given: bool) -> Iterator[Pool]:
    with ExitStack() as stack:
        each = memory if given else None
        if not isinstance(cluster, distributed.Client):  # ours would log tracebacks of what is reported below
            stack.enter_context(distributed.utils.silence_logging_cmgr(logging.CRITICAL + 1))
        if cluster == LOCAL:
            workers = max(1, min(threads, int((memory - BASE_MEMORY) / least_memory(ESTIMATE_MARGIN * task))))
            cluster, each = stack.enter_context(_local_cluster(workers)), max(1, (memory - BASE_MEMORY) // workers)
        client = cluster if isinstance(cluster, distributed.Client) else stack.enter_context(_joined(cluster))
        try:
            run = _Run(plan.light(), each, task, spill_name(plan.place.write(None, [os.urandom(16)])))
            dask = Dask(client)
            caches = dask.on_every_worker(_cache_memory, run)
            yield Pool(plan, dask, partial(_run_task, run), min([MOST_TABLE_MEMORY, *(cache // 3 for cache in caches)]))
        except distributed.KilledWorker:
            raise OutOfBudget(
                f"the same task ended several workers; the store resumes with a lower {arg('memory')}"
            ) from None
        except (CancelledError, FutureCancelledError, OSError, distributed.client.ClosedClientError):
            raise OutOfBudget("the connection to the scheduler was lost; the same command resumes") from None
        finally:
            with suppress(Exception):  # if the cluster is gone, so is what it held
                if client.status == "running":
                    client.run(_release, os.fspath(plan.place.folder), on_error="ignore")


def _local_cluster(workers: int) -> Any:
    """It listens on loopback only. Tasks keep to their budget, so Dask need not watch their memory."""
    with children_ignoring_interrupts():
        return distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,
            silence_logs=logging.CRITICAL + 1,
        )


def _joined(cluster: Any) -> Any:
    """From a thread, because Dask waits for ever on a port that accepts and then says nothing."""
    joining: Future[Any] = Future()

    def join() -> None:
        try:
            joining.set_result(distributed.Client(cluster, timeout=CONNECT_SECONDS, set_as_default=False))
        except Exception as error:
            joining.set_exception(error)

    threading.Thread(target=join, daemon=True).start()
    try:
        return joining.result(2 * CONNECT_SECONDS)
    except Exception as error:  # of many kinds, by the address's scheme
        address = quoted(cluster if isinstance(cluster, str) else cluster.scheduler_address)
        reason = str(error).partition("\n")[0] or "it does not answer as one"
        raise InputError(
            f"cannot join a Dask scheduler at {address}: {reason}\n"
            f"{arg('cluster')} takes local, or the scheduler's address, such as tcp://HOST:8786, and "
            "not its dashboard's"
        ) from None
