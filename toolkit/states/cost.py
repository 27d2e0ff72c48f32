"""What a job takes with a store, by the rates that docs/scale.md reports. It decides what is refused."""

from collections.abc import Sequence
from typing import NamedTuple

from toolkit.states.estimate import Estimate
from toolkit.states.job import Job
from toolkit.states.machine import size_text
from toolkit.states.partitioned.sizes import least_memory, parts_for, task_memory

NODES_PER_STATE = {False: 0.65, True: 0.33}  # by whether the game has cards
# Each rate is the highest among the measured jobs of over 500 million states.
COUNTING_SECONDS = 95e-9  # of a core, for a state
SOLVING_SECONDS = 320e-9
NODE_BYTES = 2.25
SPILL_BYTES = 37.0  # for a node of the largest layer
FLOAT_BYTES, INTEGER_BYTES = 7.0, 1.0  # of a value, with room: two such took 5.5 together


class Cost(NamedTuple):
    core_hours: float
    disk: float
    task: float  # the memory of the largest task
    parts: int  # of the largest layer: no more cores than this can help

    @classmethod
    def estimated(cls, job: Job, size: Estimate, values: Sequence[float] = ()) -> "Cost":
        """`values` has the bytes of each objective, for a node."""
        share = NODES_PER_STATE[job.cards]
        if not job.cards:  # few kinds of tile leave a board open, so that more states slide to one afterstate
            share = min(share, 1.15 * job.top_rank / job.cells)
        nodes, widest = size.states * share, float(size.layers.max()) * share
        parts, sources = parts_for(widest), 6 if job.cards else 2
        rows = widest / parts
        task = max(task_memory(sources * rows), task_memory(rows, len(values)))
        seconds = size.states * (SOLVING_SECONDS if values else COUNTING_SECONDS)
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
