"""The backward pass: the values of each layer from those of the layers that its spawns lead to."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from toolkit.errors import CheckFailed
from toolkit.solve import kernels
from toolkit.solve.index import STAND_INS, Index
from toolkit.solve.kernels import Floats
from toolkit.solve.limits import open_until
from toolkit.solve.objectives import SPAWNS, Objective
from toolkit.solve.tables import compact
from toolkit.states.crew import Crew
from toolkit.states.job import Job
from toolkit.states.kernels import BLOCK
from toolkit.states.native import Fixed
from toolkit.states.packing import Words
from toolkit.states.stocks import deals
from toolkit.states.store import Layer

NODES_PER_WORKER = 2000  # less work than this does not pay for waking a thread
TASKS_PER_WORKER = 3  # a few each, so that a slow one delays the layer little


class _Table(NamedTuple):
    nodes: Index
    values: Floats  # by column and key; the columns of tiles that every board of the layer has made are left out
    addresses: list[int]  # its row in the kernels' `later`


class Backward:
    """All objectives share the slides, spawns and look-ups; each adds one column of values."""

    def __init__(self, job: Job, objectives: Sequence[Objective], nodes: dict[int, list[Words]], threads: int) -> None:
        """Takes the layers out of `nodes` as it goes."""
        self._job, self._nodes, self._threads = job, nodes, threads
        self._objectives = sorted(objectives, key=lambda objective: -open_until(job, objective))
        self._open_until = [open_until(job, objective) for objective in self._objectives]
        self._geometry = Fixed(job.geometry)
        self._ranks = ranks = range(job.packing.top_rank + 1)
        self._columns = Fixed(
            kernels.Columns(
                np.array([SPAWNS.index(objective.spawns) for objective in self._objectives]),
                np.array([objective.adds for objective in self._objectives]),
                np.array([[objective.worth(rank) for rank in ranks] for objective in self._objectives], np.float64),
                np.array([[objective.cost(rank) for rank in ranks] for objective in self._objectives], np.float64),
            )
        )
        self._kernel = kernels.position_values if job.cards else kernels.afterstate_values
        dealing = deals(job.rules.dealer, job.packing)
        self._dealing = Fixed(dealing if job.cards else dealing.chances[0])
        largest = max((sum(map(len, pieces)) for pieces in nodes.values()), default=0)
        self._won = np.ones(len(STAND_INS) + largest)

    def layers(self, kept: Callable[[int], bool]) -> Iterator[tuple[int, int, Layer | None]]:
        """By falling sum: the sum, the number of nodes, and the layer if it is to be kept."""
        sums, empty, tables = sorted(self._nodes, reverse=True), self._table(0, False), dict[int, _Table]()
        reach = max(self._job.spawns.values())
        prepared = [self._table(tile_sum, kept(tile_sum)) for tile_sum in sums[:1]]

        def prepare(tile_sum: int) -> bool:
            prepared.append(self._table(tile_sum, kept(tile_sum)))
            return True

        with Crew(self._threads) as crew:
            for number, tile_sum in enumerate(sums):
                table = tables[tile_sum] = prepared.pop()
                later = [empty.addresses] * len(self._ranks)
                for rank, value in self._job.spawns.items():
                    later[rank] = tables.get(tile_sum + value, empty).addresses
                upcoming = [partial(prepare, following) for following in sums[number + 1 : number + 2]]
                if not self._fill(crew, table, np.array(later, np.uint64), upcoming):
                    raise CheckFailed(f"a move from the tile sum {tile_sum:,} leads to a board that the sweep missed")
                while (oldest := next(iter(tables))) >= tile_sum + reach:
                    del tables[oldest]
                yield tile_sum, len(table.nodes.words), self._kept(table) if kept(tile_sum) else None

    def _table(self, tile_sum: int, in_order: bool) -> _Table:
        index = Index(self._nodes.pop(tile_sum, []), in_order)
        values = np.empty((sum(tile_sum <= last for last in self._open_until), len(index.keys)))
        values[:, : len(STAND_INS)] = 1
        first, step = values.ctypes.data, values.strides[0]
        columns = [first + column * step for column in range(len(values))]
        columns += [self._won.ctypes.data] * (len(self._objectives) - len(values))
        return _Table(index, values, [*index.fields, *columns])

    def _fill(self, crew: Crew, table: _Table, later: Words, other_tasks: Sequence[Callable[[], int]]) -> bool:
        keys, fixed = table.nodes.keys, (self._geometry, self._dealing, self._columns, later, table.values)
        workers = min(self._threads, len(keys) // NODES_PER_WORKER + 1)
        size = (len(keys) // (BLOCK * (workers * TASKS_PER_WORKER if workers > 1 else 1)) + 1) * BLOCK
        starts = range(len(STAND_INS), len(keys), size)
        parts: list[Callable[[], int]] = [partial(self._kernel, keys[at : at + size], *fixed, at) for at in starts]
        tasks = iter([*other_tasks, *parts])
        return all(crew.run(lambda worker: all(task() for task in tasks), workers))

    def _kept(self, table: _Table) -> Layer:
        layer: dict[str, Any] = {"word": table.nodes.words}
        layer |= {objective.name: 1.0 for objective in self._objectives}
        for objective, values in zip(self._objectives, table.values, strict=False):
            layer[objective.name] = compact(values[len(STAND_INS) :], objective)
        return layer
