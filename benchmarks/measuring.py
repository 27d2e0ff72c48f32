"""Timing a whole command. Needs a Unix-like system."""

import compileall
import json
import os
import platform
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

MACHINE = f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
BASELINE = """
import time, numpy
keys = numpy.random.default_rng(0).integers(0, 2**64, 48_713_519, dtype=numpy.uint64)
numpy.sort(keys)  # the first sort also pays for fresh memory, which would flatter us
start = time.perf_counter()
numpy.sort(keys)
print(time.perf_counter() - start)
"""

for package in ("toolkit", "reductions"):  # as pip does when it installs them
    compileall.compile_dir(Path(__file__).parent.parent / package, quiet=2)


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    report: dict[str, Any]  # what it printed, if it was asked for JSON


def measure(command: str, cache: str = "") -> Usage:
    return measure_program([sys.executable, "-m", *command.split()], cache)


def measure_program(arguments: list[str], cache: str = "") -> Usage:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        environment = {**os.environ, "NUMBA_CACHE_DIR": cache} if cache else None
        process = subprocess.Popen(arguments, stdout=output, stderr=subprocess.DEVNULL, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if status:
            sys.exit(f"{shlex.join(arguments)} failed")
        output.seek(0)
        report = json.load(output) if "--json" in arguments else {}
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Usage(wall, usage.ru_utime + usage.ru_stime, megabytes, report)


def baseline() -> float:
    """The seconds of one `np.sort` of as many random keys as 3x3 has states."""
    return float(subprocess.check_output([sys.executable, "-c", BASELINE]))


def summary(values: list[float], unit: str) -> str:
    return f"{median(values):.2f}{unit} ({min(values):.2f} to {max(values):.2f})"
