"""The cores and the memory that a sweep may use."""

import os
import re
from contextlib import suppress
from pathlib import Path

import psutil

from toolkit.errors import InputError, TooLarge
from toolkit.games.board import whole_number

MAX_THREADS = 1024
BASE_MEMORY = 170 * 2**20  # of a process with its libraries
_UNITS = "KMGTPE"
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def thread_count(threads: int | None) -> int:
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if whole_number(threads, "threads", 1) > MAX_THREADS:
        raise TooLarge(f"threads may be at most {MAX_THREADS:,}")
    return int(threads)


def memory_budget(memory: int | str | None) -> int:
    """Bytes, from a number of bytes or a size such as `2G`. By default, half of what is free."""
    if memory is None:
        free = psutil.virtual_memory().available
        for limit in _CONTAINER_LIMITS:  # psutil sees the host, not the container
            with suppress(OSError, ValueError):
                free = min(free, int(Path(limit).read_text()))
        return int(free) // 2
    if not isinstance(memory, str):
        return whole_number(memory, "memory", 1)
    size = re.fullmatch(rf"(\d{{1,20}}(?:\.\d+)?) *([{_UNITS}])(?:I?B)?", memory.strip().upper())
    if not size:
        raise InputError(f"memory must be a size with its unit, such as 500M or 2G, not {memory!r}")
    return int(float(size[1]) * 1024 ** (_UNITS.index(size[2]) + 1))


def size_text(size: float) -> str:
    power = min(len(_UNITS), max(1, (int(size).bit_length() - 1) // 10))
    return f"{size / 1024**power:,.1f}".removesuffix(".0") + _UNITS[power - 1]
