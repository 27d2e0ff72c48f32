"""Threads that run one kernel side by side, with no Python between a call and its start."""

import ctypes
import sys
import threading
import time
from collections.abc import Sequence
from typing import Self

import numpy as np

from toolkit.states import kernels
from toolkit.states.kernels import DONE, FRAME, FUNCTION, RESULT, SCRATCH, STATE
from toolkit.states.native import Fixed
from toolkit.states.native.calls import Call, new_scratch
from toolkit.states.packing import Words

PATIENCE = 1500  # turns of a waiting loop, some hundreds of microseconds; then a thread sleeps
NAP = 0.0002
MAILBOX_WORDS = 16  # keeps the mailboxes of two threads off one cache line


def _give_way() -> np.uint64:
    """The address of the system's function that lets another thread run."""
    if sys.platform == "win32":
        function = ctypes.windll.kernel32.SwitchToThread
    else:
        function = ctypes.CDLL(None).sched_yield
    return np.uint64(ctypes.cast(function, ctypes.c_void_p).value or 0)


class Relay:
    """The caller is the first of the threads. It makes any call that another does not take up at once."""

    def __init__(self, threads: int) -> None:
        self._mailboxes = np.zeros((threads, MAILBOX_WORDS), np.uint64)
        self._waiting = Fixed(PATIENCE), Fixed(_give_way())
        self._scratch: list[Words] = []
        self._helpers: list[tuple[threading.Thread, threading.Event]] = []
        self._closed = False
        self._calls: Sequence[Call] = ()  # what the threads may still be using

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        for helper, wanted in () if sys.is_finalizing() else self._helpers:  # then they have been stopped already
            wanted.set()
            if helper.is_alive():
                helper.join()

    def _serve(self, worker: int, wanted: threading.Event) -> None:
        while not self._closed and wanted.wait():
            wanted.clear()
            if not self._closed:
                kernels.serve(self._mailboxes[worker], *self._waiting)

    def _add_worker(self) -> None:
        worker, (space, start) = len(self._scratch), new_scratch()
        self._mailboxes[worker, SCRATCH] = start
        if worker:
            kernels.serve.prepared(self._mailboxes[worker], *self._waiting)  # compile here, where Ctrl-C can stop it
            wanted = threading.Event()
            helper = threading.Thread(target=self._serve, args=(worker, wanted), daemon=True)
            self._helpers.append((helper, wanted))
            helper.start()
        self._scratch.append(space)

    def run(self, calls: Sequence[Call]) -> list[int]:
        self._calls, mailboxes = calls, self._mailboxes[: len(calls)]
        while len(self._scratch) < len(calls):
            self._add_worker()
        for worker, call in enumerate(calls):
            mailboxes[worker, FUNCTION], mailboxes[worker, FRAME] = call.address, call.frame.buffer_info()[0]
        for _, wanted in self._helpers[: len(calls) - 1]:
            if not wanted.is_set():
                wanted.set()
        if not kernels.lead(mailboxes, *self._waiting):
            while (mailboxes[:, STATE] != DONE).any():
                time.sleep(NAP)
        results: list[int] = mailboxes[:, RESULT].view(np.int64).tolist()
        return results
