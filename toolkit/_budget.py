"""The time that a search may take, Ctrl-C and SIGTERM.

The caller's thread only waits and watches the clock. The work runs in another, and solvers run in child processes.
When the budget ends, the children are killed, and the work stops at its next `check`.
"""

import gc
import math
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager
from numbers import Real
from typing import Any, NoReturn, TypeVar

from toolkit._children import end_idle_host
from toolkit.errors import InputError, OutOfBudget

Outcome = TypeVar("Outcome")

GRACE_SECONDS = 0.5  # for work to reach a check, and to say how far it got
_POLL_SECONDS = 0.1
_NEVER = 2**31 - 1
_left_behind: list[threading.Thread] = []


class Budget:
    """Long loops call `check`, which raises `OutOfBudget` once the time is up or the user has interrupted."""

    def __init__(self, seconds: float | None = None) -> None:
        if seconds is not None and (isinstance(seconds, bool) or not isinstance(seconds, Real) or not seconds > 0):
            raise InputError(f"seconds must be a number above 0, not {seconds!r}")
        self.seconds, self._began, self.interrupted = seconds, time.monotonic(), False
        self._deadline = math.inf if seconds is None else self._began + seconds
        self._kills: list[Callable[[], None]] = []
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type["Budget"], tuple[float | None]]:
        return Budget, (self.seconds,)  # a formula holds its budget, and a lock cannot be pickled

    @property
    def spent(self) -> float:
        return time.monotonic() - self._began

    @property
    def _over(self) -> bool:
        return self.interrupted or time.monotonic() > self._deadline

    @property
    def _reason(self) -> str:
        return "interrupted" if self.interrupted else f"the limit of {self.seconds:g} s ran out"

    def check(self) -> None:
        if self._over:
            raise OutOfBudget(self._reason)

    @contextmanager
    def killing(self, kill: Callable[[], None]) -> Iterator[None]:
        """In work that waits for a child process: `kill` is called if the budget ends during this block."""
        with self.unbroken():
            self._kills.append(kill)
        try:
            yield
        except OutOfBudget:
            self.check()  # the cause, rather than the child's end
            raise
        finally:
            with self._lock:
                self._kills.remove(kill)

    @contextmanager
    def unbroken(self) -> Iterator[None]:
        """For a brief step, such as writing a file, that must be done whole before the caller goes on, or never."""
        with self._lock:
            self.check()
            yield

    def run(self, work: Callable[[], Outcome], while_waiting: Callable[[], None] = lambda: None) -> Outcome:
        """Do `work` in a thread of its own, so that Ctrl-C reaches it through `check`. Waits for it to end."""
        return self._run(work, while_waiting, math.inf)

    def enforce(self, work: Callable[[], Outcome], while_waiting: Callable[[], None] = lambda: None) -> Outcome:
        """As `run`, but raises `OutOfBudget` if the work has not ended `GRACE_SECONDS` after the budget.

        Such work, as when numba compiles, is left to reach its next `check` in the background.
        """
        return self._run(work, while_waiting, GRACE_SECONDS)

    def within(self, work: Callable[[], Outcome]) -> Outcome:
        """As `enforce`, but Ctrl-C goes on as a `KeyboardInterrupt`, whatever the work has made of it."""
        try:
            return self.enforce(work)
        finally:
            if self.interrupted:
                raise KeyboardInterrupt from None

    def _run(self, work: Callable[[], Outcome], while_waiting: Callable[[], None], grace: float) -> Outcome:
        outcome: Future[Outcome] = Future()
        thread = threading.Thread(target=_work_into, args=(outcome, work))
        try:
            thread.start()
            self._wait(outcome, while_waiting, grace)
        except BaseException:
            self.interrupted = True
            raise
        finally:
            if self._over:
                self._end_children()
        if not outcome.done():
            _left_behind[:] = filter(threading.Thread.is_alive, [*_left_behind, thread])
            if not self.interrupted and _is_in_numba(thread):
                raise OutOfBudget(f"{self._reason} while numba loaded its kernels; the first run also compiles them")
            raise OutOfBudget(self._reason)
        thread.join()
        return outcome.result()

    def _wait(self, outcome: Future[Outcome], while_waiting: Callable[[], None], grace: float) -> None:
        patient_until = math.inf
        while not outcome.done() and time.monotonic() < patient_until:
            try:
                if self._over:
                    self._end_children()
                    patient_until = min(patient_until, time.monotonic() + grace)
                if wait([outcome], _POLL_SECONDS).not_done:
                    while_waiting()
            except KeyboardInterrupt:
                self.interrupted = True

    def _end_children(self) -> None:
        with self._lock:
            for kill in self._kills:
                kill()
        end_idle_host()


Seconds = float | Budget | None


def as_budget(seconds: Seconds) -> Budget:
    """A command hands on the budget that it has begun, so that reading and building count too."""
    return seconds if isinstance(seconds, Budget) else Budget(seconds)


def _is_in_numba(thread: threading.Thread) -> bool:
    innermost = sys._current_frames().get(thread.ident or 0)
    frames = traceback.walk_stack(innermost) if innermost else ()
    return any(frame.f_globals.get("__name__", "").startswith("numba.") for frame, _ in frames)


def _work_into(outcome: Future[Outcome], work: Callable[[], Outcome]) -> None:
    try:
        with _without_full_collections():
            result = work()
    except OutOfBudget as reason:  # its traceback would keep all that the work has built
        outcome.set_exception(reason.with_traceback(None))
    except BaseException as error:
        outcome.set_exception(error)
    else:
        outcome.set_result(result)


@contextmanager
def _without_full_collections() -> Iterator[None]:
    """Looking for garbage among the millions of objects of a search would halt every thread for seconds."""
    young, middle, old = gc.get_threshold()
    with ExitStack() as stack:
        if old != _NEVER:  # or other work has done this, and will undo it
            stack.callback(gc.set_threshold, young, middle, old)
            gc.set_threshold(young, middle, _NEVER)
        yield


def empty_gradually(*containers: list[Any] | dict[Any, Any]) -> None:
    """Freeing millions of objects in one step would halt every thread for seconds too."""
    for container in containers:
        while container:
            if isinstance(container, list):
                del container[-10_000:]
            else:
                container.popitem()


def exit_at_once(status: int) -> NoReturn:
    """End a command without waiting, as Python would, for work that `Budget.enforce` has left behind."""
    if any(thread.is_alive() for thread in _left_behind):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
    gc.freeze()  # or Python would look for garbage once more
    sys.exit(status)


@contextmanager
def sigterm_as_interrupt() -> Iterator[None]:
    """For a command: SIGTERM, as from `timeout` or a batch system, ends it as tidily as Ctrl-C."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        yield
