"""One way to run tasks: on threads, in processes, or on Dask (see `cluster`)."""

import os
import signal
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from typing import Any, Self, TypeVar

from toolkit.errors import OutOfBudget

Result = TypeVar("Result")
Arguments = Iterable[tuple[Any, ...]]
QUEUED_PER_WORKER = 4


class Executor:
    """Runs `task(*arguments)` for many tuples of arguments. Leaving its `with` block drops what has not started."""

    def __init__(self, pool: Any, workers: int) -> None:
        self._pool, self.workers = pool, workers

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def map(self, task: Callable[..., Result], arguments: Arguments) -> list[Result]:
        """The results, in the order of the arguments."""
        results = dict(self.completed(task, arguments))
        return [results[number] for number in range(len(results))]

    def completed(self, task: Callable[..., Result], arguments: Arguments) -> Iterator[tuple[int, Result]]:
        """Each result with the number of its arguments, as soon as it is there. Arguments are read as needed."""
        numbered, running = enumerate(arguments), dict[Any, int]()
        while True:
            for number, some in islice(numbered, QUEUED_PER_WORKER * self.workers - len(running)):
                running[self._submit(task, some)] = number
            if not running:
                return
            for future in self._finished(running):
                yield running.pop(future), self._result(future)

    def _submit(self, task: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        return self._pool.submit(task, *arguments)

    def _finished(self, futures: Collection[Any]) -> Iterable[Any]:
        return wait(futures, return_when=FIRST_COMPLETED).done

    def _result(self, future: Any) -> Any:
        return future.result()


class Threads(Executor):
    """For kernels, which release the interpreter's lock."""

    def __init__(self, workers: int) -> None:
        super().__init__(ThreadPoolExecutor(workers), workers)

    def map(self, task: Callable[..., Result], arguments: Arguments) -> list[Result]:
        """The caller takes tasks too, because a small layer is done before a sleeping thread wakes."""
        listed = list(arguments)
        results: list[Any] = [None] * len(listed)
        waiting = iter(range(len(listed)))

        def work() -> None:
            try:
                for number in waiting:
                    results[number] = task(*listed[number])
            finally:
                list(waiting)  # after a failure or Ctrl-C, the others start nothing more

        others = [self._pool.submit(work) for _ in range(min(self.workers, len(listed)) - 1)]
        work()
        for other in others:
            if not other.cancel():
                other.result()
        return results


class Processes(Executor):
    """For plain Python. The workers start afresh, do not run the user's script again, and end with their parent."""

    def __init__(self, workers: int) -> None:
        from multiprocessing import Pipe

        from loky import ProcessPoolExecutor

        self._pipe, self._started = Pipe(duplex=False), False
        super().__init__(ProcessPoolExecutor(workers, initializer=_follow_parent, initargs=self._pipe[:1]), workers)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:  # type: ignore[override]
        self._pool.shutdown(kill_workers=True)
        for end in self._pipe:
            end.close()
        if isinstance(error, BrokenExecutor):
            raise OutOfBudget("a worker was stopped from outside, perhaps for lack of memory") from None

    def _submit(self, task: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        if self._started:
            return super()._submit(task, arguments)
        self._started = True
        with children_ignoring_interrupts():  # the first task starts all workers
            return super()._submit(task, arguments)


def _follow_parent(pipe: Any) -> None:
    """In a worker: leave Ctrl-C to the parent, and end once its side of the pipe closes, as it does after a kill."""

    def end() -> None:
        with suppress(EOFError):
            pipe.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end, daemon=True).start()


@contextmanager
def children_ignoring_interrupts() -> Iterator[None]:
    """Ctrl-C reaches the whole process group. Processes that start in this block leave it to their parent."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        yield
