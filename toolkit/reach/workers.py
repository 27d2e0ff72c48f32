"""Deciding samples on several cores.

The sampler and the referee are plain Python, so threads would queue for the interpreter. These workers are processes,
started afresh rather than by `multiprocessing`: they neither run the user's script again nor outlive a killed parent.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Any

from toolkit.errors import CheckFailed, OutOfBudget
from toolkit.reach.job import Job

Batch = list[tuple[int, bool]]  # the index of each sample, and whether to decide it in full
Outcomes = list[tuple[int, str]]

_START = "import sys; sys.path[:] = sys.argv[1:]; from toolkit.reach.workers import serve; serve()"


def outcomes_of(job: Job, batch: Batch) -> Outcomes:
    return [(index, job.outcome(index, in_full)) for index, in_full in batch]


def in_parallel(job: Job, batches: Iterator[Batch], workers: int) -> Iterator[Outcomes]:
    """The outcomes of each batch as it finishes, and an empty list now and then while none does."""
    replies: SimpleQueue[tuple[IO[bytes], Any]] = SimpleQueue()

    def listen(orders: IO[bytes], answers: IO[bytes]) -> None:
        with answers, suppress(EOFError, pickle.UnpicklingError):
            while True:
                replies.put((orders, pickle.load(answers)))
        replies.put((orders, OutOfBudget("a worker was stopped from outside, perhaps for lack of memory")))

    with ExitStack() as stack:
        busy = 0
        for batch in islice(batches, workers):
            orders, answers = _start_worker(stack)
            Thread(target=listen, args=(orders, answers), daemon=True).start()
            _send(job, orders)
            _send(batch, orders)
            busy += 1
        while busy:
            try:
                orders, reply = replies.get(timeout=0.25)
            except Empty:
                yield []
                continue
            if isinstance(reply, Exception):
                raise reply
            if following := next(batches, None):
                _send(following, orders)
            else:
                busy -= 1
            yield reply


def _start_worker(stack: ExitStack) -> tuple[IO[bytes], IO[bytes]]:
    # In a group of its own, a worker does not get the terminal's Ctrl-C, even while it starts.
    worker = subprocess.Popen(
        [sys.executable, "-c", _START, *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        process_group=None if sys.platform == "win32" else 0,
    )
    assert worker.stdin
    assert worker.stdout
    stack.callback(_stop, worker, worker.stdin)
    return worker.stdin, worker.stdout


def _stop(worker: "subprocess.Popen[bytes]", orders: IO[bytes]) -> None:
    worker.kill()
    worker.wait()
    with suppress(OSError):
        orders.close()


def _send(message: object, pipe: IO[bytes]) -> None:
    with suppress(OSError):  # the reader of the other pipe reports a death
        pickle.dump(message, pipe)
        pipe.flush()


def serve() -> None:
    """A worker: answer each batch on standard input, and end as soon as that closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    orders: SimpleQueue[Any] = SimpleQueue()
    answers, sys.stdout = sys.stdout.buffer, sys.stderr

    def listen() -> None:
        try:
            while True:
                orders.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    Thread(target=listen, daemon=True).start()
    try:
        job = orders.get()
        while True:
            _send(outcomes_of(job, orders.get()), answers)
    except (CheckFailed, MemoryError) as error:
        _send(error, answers)
    except Exception:
        sys.excepthook(*sys.exc_info())
    os._exit(1)
