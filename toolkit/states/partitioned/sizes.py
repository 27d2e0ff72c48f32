"""How a layer is cut, and how a process shares out its memory."""

from math import ceil, log2

from toolkit.states.machine import BASE_MEMORY

PART_SCALE = 2**15  # a layer of this many nodes times n squared has n parts, so parts and their number grow alike
COMPILER_MEMORY = 130 * 2**20  # more, in a process that has had to compile
THREAD_MEMORY = 8 * 2**20  # its scratch space and least buffers
CACHE_SHARE = 0.3  # of the memory beyond the base. The rest is for the tasks, half for their outboxes
BYTES_PER_ROW = 56  # of a task: its sources as read, posted and shelved; or its part as merged
GROUP_BYTES = 32 * 2**20  # the tables for the largest set of states with one skeleton
GROUP_BYTES_PER_ROW = 150


def parts_for(rows: float) -> int:
    """It depends on no machine, so a store's files are the same wherever they were computed."""
    return 1 << ceil(log2(rows / PART_SCALE) / 2) if rows > PART_SCALE else 1


def task_memory(rows: float, columns: int = 0) -> float:
    """For a task that reads so many nodes, with so many values each."""
    return (BYTES_PER_ROW + 24 * columns) * rows + min(GROUP_BYTES, GROUP_BYTES_PER_ROW * rows)


def least_memory(task: float) -> float:
    """The budget of a process that runs one such task at a time."""
    return BASE_MEMORY + 2 * task / (1 - CACHE_SHARE)


def threads_that_fit(memory: int, task: float, threads: int) -> int:
    return max(1, min(threads, int((memory - BASE_MEMORY) / (least_memory(task) - BASE_MEMORY + THREAD_MEMORY))))
