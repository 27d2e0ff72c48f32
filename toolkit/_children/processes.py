"""The parent's side: a program with its guard, and an object that lives in a host process.

The children are fresh interpreters that run `guard.py` or `host.py`. They never load the user's script or rules.
"""

import atexit
import os
import pickle
import shutil
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, Any, Self, cast

from toolkit._children import host
from toolkit.errors import OutOfBudget

_GUARD = os.path.join(os.path.dirname(__file__), "guard.py")
_BRIEF_SECONDS = 1.0  # a host that has worked for longer may hold much memory, and is not worth keeping


def _guard(action: str, target: str) -> Popen[bytes]:
    command = [sys.executable, "-I", "-S", _GUARD, action, target]
    return Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)


def _end(process: Popen[bytes]) -> None:
    process.kill()
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):  # what is left in its buffer has no reader
            pipe.close()


def remove_at_exit(folder: str) -> Callable[[], None]:
    """Have a folder removed when this process ends, even by a kill. Returns a function that removes it now."""
    guard = _guard("remove", folder)

    def remove() -> None:
        shutil.rmtree(folder, ignore_errors=True)
        _end(guard)

    return remove


class Program:
    """A running program, which ends with its `with` block or with this process. `streams` are those of `Popen`."""

    def __init__(self, command: Sequence[str], **streams: Any) -> None:
        self.process: Popen[bytes] = Popen(command, **streams)
        self._guard = _guard("kill", str(self.process.pid))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def kill(self) -> None:
        """From any thread. Once it returns, the program's memory is free."""
        self.process.kill()
        self._guard.kill()  # before the system can give the program's number to another process
        self.process.wait()

    def end(self) -> None:
        self.kill()
        _end(self._guard)
        _end(self.process)

    def why_stopped(self, name: str) -> OutOfBudget:
        """For a program that has ended without an answer."""
        status = self.process.wait()
        if status == -signal.SIGINT:  # a terminal's Ctrl-C reaches it too
            return OutOfBudget("interrupted")
        how = f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"
        return OutOfBudget(f"{name} {how}, perhaps for lack of memory")


_idle: deque[Program] = deque()  # at most one host, so that a run of small questions starts only one


def end_idle_host() -> None:
    with suppress(IndexError):
        _idle.pop().end()


atexit.register(end_idle_host)
if hasattr(os, "register_at_fork"):  # a fork must not talk to its parent's host
    os.register_at_fork(after_in_child=_idle.clear)


def _free_host() -> Program:
    with suppress(IndexError):
        if (program := _idle.pop()).process.poll() is None:
            return program
        program.end()
    return Program([sys.executable, "-P", host.__file__, *map(str, sys.path)], stdin=PIPE, stdout=PIPE, stderr=DEVNULL)


class Hosted:
    """An object in a process of its own, which any thread may `kill`. `factory` is the full name of its class."""

    def __init__(self, factory: str, options: dict[str, Any]) -> None:
        self._program, self._began = _free_host(), time.monotonic()
        self._requests = cast(IO[bytes], self._program.process.stdin)
        self._replies = cast(IO[bytes], self._program.process.stdout)
        self._queued: list[tuple[str, tuple[Any, ...]]] = [(host.CREATE, (factory, options))]
        self._sound = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        kept = False
        try:
            if kind is None and self._sound and not _idle and time.monotonic() < self._began + _BRIEF_SECONDS:
                with suppress(OutOfBudget):  # the results that it has given stand
                    self.call(host.DISCARD)
                    _idle.append(self._program)
                    kept = True
        finally:
            if not kept:
                self._program.end()

    def kill(self) -> None:
        self._sound = False
        self._program.kill()

    def queue(self, method: str, *arguments: Any) -> None:
        """A call whose result is not needed. It goes along with the next `call`."""
        self._queued.append((method, arguments))

    def call(self, method: str, *arguments: Any) -> Any:
        """What the method returns or raises. Raises `OutOfBudget` if the process is killed meanwhile."""
        calls, self._queued = [*self._queued, (method, arguments)], []
        try:
            pickle.dump(calls, self._requests)
            self._requests.flush()
            result, error = pickle.load(self._replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.kill()
            raise self._program.why_stopped("the solver") from None
        if error:
            raise error
        return result
