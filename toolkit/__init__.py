"""Rules, bounds and exact enumeration for 2048 and Threes!. `python -m toolkit` lists the commands."""

import os
import sys

__version__ = "0.1.0"

# numpy starts BLAS threads that spin on the cores that a sweep needs. `-m` imports it before a command can object.
if sys.argv[:1] == ["-m"] and {"toolkit.states", "toolkit.solve"} & set(sys.orig_argv):
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
