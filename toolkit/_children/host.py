"""A script that holds one object for its parent, and calls its methods. Its arguments are the parent's `sys.path`.

It reads pickled lists of (method, arguments). To each it replies with (the last result, None) or (None, an error).
"""

import os
import pickle
import signal
import sys
import threading
from importlib import import_module
from typing import Any, BinaryIO

CREATE, DISCARD = "<create>", "<discard>"


def _serve(requests: BinaryIO, replies: BinaryIO) -> None:
    held: Any = None
    while True:
        calls, result, error = pickle.load(requests), None, None
        try:
            for method, arguments in calls:
                if method == CREATE:
                    factory, options = arguments
                    module, _, name = factory.rpartition(".")
                    held = getattr(import_module(module), name)(**options)
                elif method == DISCARD:
                    held = None
                else:
                    result = getattr(held, method)(*arguments)
        except Exception as raised:
            result, error = None, raised
        pickle.dump((result, error), replies)
        replies.flush()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and is the parent's to answer
    sys.path[:] = sys.argv[1:]
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a solver prints must not get among the replies
    # In the main thread python-sat would catch Ctrl-C after all, and jump out of the solver's C++ code.
    server = threading.Thread(target=_serve, args=(sys.stdin.buffer, replies))
    server.start()
    server.join()


if __name__ == "__main__":
    main()
