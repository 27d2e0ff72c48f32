"""Tasks on Dask workers that share the store's folder."""

import logging
import operator
import os
import pickle
import pkgutil
import signal
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

from toolkit import __version__
from toolkit.errors import InputError, OutOfBudget
from toolkit.formats.text import quoted
from toolkit.states.machine import BASE_MEMORY, memory_budget
from toolkit.states.partitioned.sizes import least_memory, threads_that_fit
from toolkit.states.partitioned.workshop import Plan, Workshop
from toolkit.states.store.bundles import spill_name
from toolkit.states.store.folder import FORMAT_VERSION

try:
    import distributed
    from distributed.client import FutureCancelledError
except ImportError:
    raise InputError(
        '--cluster needs Dask: run pip install distributed, or in a checkout of the toolkit pip install ".[cluster]"'
    ) from None

LOCAL = "local"
RELEASE = f"{__version__} with store format {FORMAT_VERSION}"
CONNECT_SECONDS = 10
ESTIMATE_MARGIN = 3  # the number of local processes cannot fall later, as that of threads can
SHARE_OF_A_LIMIT = 0.6  # Dask pauses a worker at 80% of its limit
MOST_TABLE_MEMORY = 2**26  # each worker builds its own copy of a table, so only small ones pay
_shops: dict[str, tuple[str, Workshop]] = {}  # on a worker, by folder: the latest run there
_lock = threading.Lock()


class _Run(NamedTuple):
    token: str
    plan: Plan
    memory: int | None  # for each worker process
    task: float


def check_cluster(cluster: Any) -> None:
    if not (isinstance(cluster, str | distributed.Client) or hasattr(cluster, "scheduler_address")) or cluster == "":
        raise InputError(f"cluster is 'local', a scheduler's address, or a Dask client or cluster, not {cluster!r}")


def _on_worker(parcel: bytes) -> bytes:
    """Parcels are pickled whole, because Dask would look into tuples and rebuild them."""
    run, task, arguments = pickle.loads(parcel)
    with _lock:
        folder = os.fspath(run.plan.place.folder)
        if folder not in _shops or _shops[folder][0] != run.token:
            worker = distributed.get_worker()
            memory = run.memory or int(SHARE_OF_A_LIMIT * (worker.memory_manager.memory_limit or 0))
            memory = memory or memory_budget(None)
            threads = threads_that_fit(memory, run.task, worker.state.nthreads)
            _shops[folder] = run.token, Workshop(run.plan, memory, threads)
        _, shop = _shops[folder]
    try:
        return pickle.dumps(shop.run(task, arguments))
    except (InputError, OutOfBudget) as error:  # the user's to read, not the worker's log's
        return pickle.dumps(error)


def _release(folder: str) -> None:
    _shops.pop(folder, None)


def _cache_memory(shop: Workshop) -> int:
    return shop.cache_memory


class Workers:
    def __init__(self, client: Any, run: _Run) -> None:
        self.plan, self._client, self._run = run.plan, client, run
        self.table_memory = min(MOST_TABLE_MEMORY, self.map(_cache_memory, [()])[0] // 3)

    def map(self, task: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
        calls = [partial(_on_worker, pickle.dumps((self._run, task, some))) for some in arguments]
        keys = [f"{task.__name__.strip('_')}-{os.urandom(16).hex()}" for _ in calls]
        futures = self._client.map(operator.call, calls, key=keys) if calls else []
        try:
            for future in futures:  # wait here, because an interrupted `gather` has asyncio log tracebacks
                future.exception()
            results = [pickle.loads(result) for result in self._client.gather(futures)]
        finally:
            for future in futures:
                future.release()
        for result in results:
            if isinstance(result, Exception):
                raise result
        return results


@contextmanager
def dask_pool(plan: Plan, cluster: Any, threads: int, memory: int, task: float, given: bool) -> Iterator[Workers]:
    with ExitStack() as stack:
        each = memory if given else None
        if not isinstance(cluster, distributed.Client):  # ours would log tracebacks of what is reported below
            stack.enter_context(distributed.utils.silence_logging_cmgr(logging.CRITICAL + 1))
        if cluster == LOCAL:
            workers = max(1, min(threads, int((memory - BASE_MEMORY) / least_memory(ESTIMATE_MARGIN * task))))
            cluster, each = stack.enter_context(_local_cluster(workers)), max(1, (memory - BASE_MEMORY) // workers)
        client = cluster if isinstance(cluster, distributed.Client) else stack.enter_context(_joined(cluster))
        try:
            _check_workers(client, plan)
            yield Workers(client, _Run(os.urandom(16).hex(), plan.light(), each, task))
        except distributed.KilledWorker:
            raise OutOfBudget("the same task ended several workers; the store resumes with a lower --memory") from None
        except (CancelledError, FutureCancelledError, OSError, distributed.client.ClosedClientError):
            raise OutOfBudget("the connection to the scheduler was lost; the same command resumes") from None
        finally:
            with suppress(Exception):  # if the cluster is gone, so is what it held
                if client.status == "running":
                    client.run(_release, os.fspath(plan.place.folder), on_error="ignore")


def _local_cluster(workers: int) -> Any:
    """It listens on loopback only. Tasks keep to their budget, so Dask need not watch their memory."""
    with ExitStack() as stack:
        # Ctrl-C reaches the whole process group. The workers inherit this deafness, and leave it to the client.
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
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
            "--cluster takes local, or the scheduler's address, such as tcp://HOST:8786, and not its dashboard's"
        ) from None


def _check_workers(client: Any, plan: Plan) -> None:
    """With the standard library's functions alone, because a task that cannot be unpickled brings a worker down."""
    if not client.nthreads():
        warnings.warn("the scheduler has no workers yet; waiting for one", stacklevel=2)
        client.wait_for_workers(1)
    name, probe = f"{__name__}:RELEASE", plan.place.write(None, [os.urandom(16)])
    releases = client.run(pkgutil.resolve_name, name, on_error="return")
    try:
        releases[client.scheduler.address] = client.run_on_scheduler(pkgutil.resolve_name, name)
    except (ImportError, AttributeError) as error:
        releases[client.scheduler.address] = error
    for address, release in releases.items():
        if release != RELEASE and not isinstance(release, OSError):  # that is a worker that has just left
            found = f"has {release}" if isinstance(release, str) else f"cannot import it ({release})"
            raise InputError(f"the scheduler and its workers need the toolkit {RELEASE}, and {address} {found}")
    seen = client.run(os.path.isfile, os.fspath(plan.place.folder / spill_name(probe)), on_error="ignore")
    if blind := [address for address, found in seen.items() if not found]:
        raise InputError(f"the worker {blind[0]} does not see {plan.place.folder}; the store must be a shared folder")
