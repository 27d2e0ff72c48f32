"""The cores, memory and disk that a sweep has, what it would take of them, and refusing what cannot fit."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from math import ceil, log2
from typing import NamedTuple

import numpy as np
import proclimits
import psutil
from numpy.typing import NDArray

from toolkit._arguments import arg
from toolkit._engine.estimate import Estimate, estimate
from toolkit._engine.packing import WORD_BITS
from toolkit._engine.problem import Problem
from toolkit.errors import InputError, OutOfBudget, TooLarge
from toolkit.games.board import whole_number

MAX_THREADS = 1024
BASE_MEMORY = 170 * 2**20  # of a process with its libraries
_UNITS = "KMGTPE"

# In memory.
BYTES_PER_STATE = 80  # of the largest layer
BUFFER_SLACK = 1.3  # a buffer is copied when it grows

# With a store.
PART_SCALE = 2**15  # a layer of this many nodes times n squared has n parts, so parts and their number grow alike
COMPILER_MEMORY = 130 * 2**20  # more, in a process that has had to compile
THREAD_MEMORY = 8 * 2**20  # its scratch space and least buffers
CACHE_SHARE = 0.3  # of the memory beyond the base. The rest is for the tasks, half for their outboxes
BYTES_PER_ROW = 56  # of a task: its sources as read, posted and shelved; or its part as merged
GROUP_BYTES = 32 * 2**20  # the tables for the largest set of states with one skeleton
GROUP_BYTES_PER_ROW = 150
# Each rate is the highest among the measured jobs of over 500 million states.
COUNTING_SECONDS = 95e-9  # of a core, for a state
SOLVING_SECONDS = 320e-9
NODE_BYTES = 2.25
SPILL_BYTES = 37.0  # for a node of the largest layer
FLOAT_BYTES, INTEGER_BYTES = 7.0, 1.0  # of a value, with room: two such took 5.5 together


def thread_count(threads: int | None) -> int:
    if threads is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return min(cores, ceil(proclimits.get_cpu_limit() or cores))
    if whole_number(threads, "threads", 1) > MAX_THREADS:
        raise TooLarge(f"threads may be at most {MAX_THREADS:,}")
    return int(threads)


def memory_budget(memory: int | str | None) -> int:
    """Bytes, from a number of bytes or a size such as `2G`. By default, half of what is free."""
    if memory is None:
        free, limit = psutil.virtual_memory().available, proclimits.get_memory_budget()  # of a container or a batch job
        return int(min(free, limit.available) if limit else free) // 2
    if not isinstance(memory, str):
        return whole_number(memory, "memory", 1)
    size = re.fullmatch(rf"(\d{{1,20}}(?:\.\d+)?) *([{_UNITS}])(?:I?B)?", memory.strip().upper())
    if not size:
        raise InputError(f"memory must be a size with its unit, such as 500M or 2G, not {memory!r}")
    return int(float(size[1]) * 1024 ** (_UNITS.index(size[2]) + 1))


def size_text(size: float) -> str:
    power = min(len(_UNITS), max(1, (int(size).bit_length() - 1) // 10))
    return f"{size / 1024**power:,.1f}".removesuffix(".0") + _UNITS[power - 1]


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


class Cost(NamedTuple):
    """What a problem takes with a store, by the rates that docs/scale.md reports."""

    core_hours: float
    disk: float
    task: float  # the memory of the largest task
    parts: int  # of the largest layer: no more cores than this can help

    @classmethod
    def estimated(cls, problem: Problem, size: Estimate, values: Sequence[float] = ()) -> "Cost":
        """`values` has the bytes of each objective, for a node."""
        share = problem.model.nodes_per_state
        if (
            not problem.model.after_spawn
        ):  # few kinds of tile leave a board open, so that more states slide to one afterstate
            share = min(share, 1.15 * problem.top_rank / problem.cells)
        seconds = size.states * (SOLVING_SECONDS if values else COUNTING_SECONDS)
        return cls.of_nodes(problem, size._replace(layers=size.layers * share), values, seconds)

    @classmethod
    def of_nodes(cls, problem: Problem, size: Estimate, values: Sequence[float], seconds: float) -> "Cost":
        nodes, widest = size.states, float(size.layers.max())
        parts, sources = parts_for(widest), 6 if problem.model.after_spawn else 2
        rows = widest / parts
        task = max(task_memory(sources * rows), task_memory(rows, len(values)))
        return cls(seconds / 3600, nodes * (NODE_BYTES + sum(values)) + widest * SPILL_BYTES, task, parts)

    @property
    def memory(self) -> float:
        """For one thread."""
        return least_memory(self.task)

    def __str__(self) -> str:
        hours = self.core_hours
        time = f"{hours:,.{int(hours < 10)}f} core-hours" if hours >= 1 else f"{60 * hours:.1f} core-minutes"
        return f"about {time}, {size_text(self.disk)} of disk and {size_text(self.memory)} of memory"

    def shortage(self, memory: int | None, disk: int) -> str:
        """What is wrong with these means, or nothing. `memory` is None if others' machines have it."""
        if self.disk > disk:
            return f"{size_text(disk)} of disk is free"
        return f"the budget is {size_text(memory)}" if memory is not None and self.memory > memory else ""


def _memory_by_layer(problem: Problem, size: Estimate) -> NDArray[np.float64]:
    # A layer of positions is held until its largest spawn has been dealt.
    waiting = (
        8 * problem.model.nodes_per_state * size.within(max(problem.spawns.values(), default=0))
        if problem.model.after_spawn
        else 0
    )
    return BASE_MEMORY + BYTES_PER_STATE * size.layers + waiting


def overruling() -> str:
    """How to go on after a refusal by an estimate."""
    return f"{arg('memory', metavar='SIZE')} sets the budget, and {arg('force', True)} starts in spite of the estimate."


def stopped_by_memory(problem: Problem, memory: int, need: str) -> OutOfBudget:
    return OutOfBudget(
        f"{problem} stopped: the budget is {size_text(memory)}, and {need}",
        advice=f". {arg('memory', metavar='SIZE')} sets it, and {arg('store', metavar='DIR')} needs far less",
    )


def check_fits(problem: Problem, size: Estimate, memory: int, force: bool) -> None:
    packing, needed = problem.packing, _memory_by_layer(problem, size).max()
    if packing.fits and (force or needed <= memory):
        return
    about, lines = "about" if size.complete else "more than", []
    if needed > memory:
        lines.append(f"It would need {about} {size_text(needed)} of memory, and the budget is {size_text(memory)}.")
    if not packing.fits:
        lines.append(
            f"Its tiles go up to {problem.rules.tiles.label(packing.top_rank)}, which takes {packing.bits} bits a "
            f"cell, and {packing.cells} such cells{' and the deck' * (len(packing.stocks) > 1)} overflow the "
            f"{WORD_BITS}-bit word of a board."
        )
    advice = []
    if options := _options_that_fit(problem, size, memory):
        advice.append(f"These would fit: {' or '.join(options)}.")
    if packing.fits:
        advice.append(f"With {arg('store', metavar='DIR')} it would take {Cost.estimated(problem, size)}.")
        advice.append(overruling())
    raise too_large(problem, size, *lines, advice=advice)


def too_large(problem: Problem, size: Estimate, *lines: str, advice: Sequence[str]) -> TooLarge:
    about = "about" if size.complete else "more than"
    headline = f"{problem} does not fit: it has {about} {size.states:.1e} states, by a rough estimate."
    return refusal_in_lines([headline, *lines], advice)


def refusal_in_lines(cause: Sequence[str], advice: Sequence[str]) -> TooLarge:
    return TooLarge("\n".join(cause), advice="".join(f"\n{line}" for line in advice))


def _options_that_fit(problem: Problem, size: Estimate, memory: int) -> list[str]:
    tiles, options = problem.rules.tiles, []
    for rank in range(problem.first_spawns[-1] + 1, problem.packing.top_rank + 1):
        smaller = replace(problem, target=tiles.value(rank))
        if not smaller.packing.fits or _memory_by_layer(smaller, estimate(smaller)).max() > memory:
            break
        options = [arg("tile", smaller.target)]
    too_large = _memory_by_layer(problem, size) > memory
    layers_that_fit = int(too_large.argmax()) if too_large.any() else len(too_large)
    max_sum = (layers_that_fit - 1) * size.step
    if not problem.packing.fits:
        max_sum = min(
            max_sum, tiles.value(1 << ((WORD_BITS - problem.packing.stock_bits) // problem.cells)) - size.step
        )
    if max_sum > 0 and size.layers[: max_sum // size.step + 1].any():
        options.append(arg("max_sum", max_sum))
    return options


def check_next_layer(problem: Problem, tile_sum: int, held: int, held_before: int, memory: int) -> None:
    """Stop if the next layer, growing as this one did, would pass the budget."""
    growth = min(2.0, held / held_before) if held_before else 1.0
    if tile_sum < problem.last_sum and BASE_MEMORY + BUFFER_SLACK * growth * held > memory:
        raise OutOfBudget(
            f"{problem} stopped after the tile sum {tile_sum:,}: the next layer may pass the budget of "
            f"{size_text(memory)}",
            advice=f". {arg('max_sum', tile_sum)} fits, {arg('memory', metavar='SIZE')} sets the budget, "
            f"and {arg('store', metavar='DIR')} needs far less.",
        )
