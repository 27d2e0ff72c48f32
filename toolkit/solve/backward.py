"""The backward pass in memory: down the layers, with the tables of those within one spawn."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from toolkit.solve.index import STAND_INS, Index
from toolkit.solve.objectives import Objective
from toolkit.solve.tables import Layer, compact
from toolkit.solve.valuing import Table, Valuer, missed
from toolkit.states.crew import Crew
from toolkit.states.job import Job
from toolkit.states.kernels import BLOCK
from toolkit.states.packing import Words

NODES_PER_WORKER = 2000  # less work than this does not pay for waking a thread
TASKS_PER_WORKER = 3  # a few each, so that a slow one delays the layer little


class Backward:
    def __init__(self, job: Job, objectives: Sequence[Objective], nodes: dict[int, list[Words]], threads: int) -> None:
        """Takes the layers out of `nodes` as it goes."""
        self._job, self._nodes, self._threads, self._valuer = job, nodes, threads, Valuer(job, objectives)

    def layers(self, kept: Callable[[int], bool]) -> Iterator[tuple[int, int, Layer | None]]:
        """By falling sum: the sum, the number of nodes, and the layer if it is to be kept."""
        sums, tables, prepared = sorted(self._nodes, reverse=True), dict[int, Table](), list[Table]()
        spawns = self._job.spawns

        def prepare(tile_sum: int) -> bool:
            prepared.append(self._valuer.table(tile_sum, Index.of(self._nodes.pop(tile_sum), kept(tile_sum))))
            return True

        prepare(sums[0])
        with Crew(self._threads) as crew:
            for number, tile_sum in enumerate(sums):
                table = tables[tile_sum] = prepared.pop()
                later = {rank: tables[tile_sum + value] for rank, value in spawns.items() if tile_sum + value in tables}
                upcoming = [partial(prepare, following) for following in sums[number + 1 : number + 2]]
                if not self._fill(crew, table, later, upcoming):
                    raise missed(tile_sum)
                while (oldest := next(iter(tables))) >= tile_sum + max(spawns.values()):
                    del tables[oldest]
                yield tile_sum, len(table.nodes.words), self._kept(table) if kept(tile_sum) else None

    def _fill(self, crew: Crew, table: Table, later: Mapping[int, Table], others: Sequence[Callable[[], int]]) -> bool:
        keys, fill = table.nodes.keys, self._valuer.filling(later, table.values)
        workers = min(self._threads, len(keys) // NODES_PER_WORKER + 1)
        size = (len(keys) // (BLOCK * (workers * TASKS_PER_WORKER if workers > 1 else 1)) + 1) * BLOCK
        starts = range(len(STAND_INS), len(keys), size)
        parts: list[Callable[[], int]] = [partial(fill, keys[at : at + size], at) for at in starts]
        tasks = iter([*others, *parts])
        return all(crew.run(lambda worker: all(task() for task in tasks), workers))

    def _kept(self, table: Table) -> Layer:
        layer: dict[str, Any] = {"word": table.nodes.words}
        layer |= {objective.name: 1.0 for objective in self._valuer.objectives}
        for objective, values in zip(self._valuer.objectives, table.values, strict=False):
            layer[objective.name] = compact(values[len(STAND_INS) :], objective)
        return layer
