"""A script that waits for its parent to end, however it does, and then kills a process or removes a folder.

A solver cannot watch for that itself: it holds the interpreter's lock while it works, or is not Python at all.
"""

import os
import signal
import sys
import time


def _remove(folder: str) -> None:
    from shutil import rmtree

    for _ in range(50):  # the parent's workers may still be writing
        rmtree(folder, ignore_errors=True)
        if not os.path.exists(folder):
            return
        time.sleep(0.1)


def main(action: str, target: str) -> None:
    for number in signal.SIGINT, signal.SIGTERM:  # a batch system signals every process of a job
        signal.signal(number, signal.SIG_IGN)
    sys.stdin.buffer.read()  # the system closes the parent's end of this pipe
    if action == "kill":
        os.kill(int(target), getattr(signal, "SIGKILL", signal.SIGTERM))
    else:
        _remove(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
