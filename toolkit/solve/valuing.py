"""The values of a layer's nodes, from the tables of the layers that its spawns lead to."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from toolkit.errors import CheckFailed
from toolkit.solve import kernels
from toolkit.solve.index import STAND_INS, Index
from toolkit.solve.kernels import Floats
from toolkit.solve.limits import open_until
from toolkit.solve.objectives import SPAWNS, Objective
from toolkit.states.job import Job
from toolkit.states.native import Fixed
from toolkit.states.native.calls import address
from toolkit.states.packing import Words
from toolkit.states.stocks import deals


class Table(NamedTuple):
    nodes: Index
    values: Floats  # by column and key; the columns of tiles that every board of the layer has made are left out
    addresses: list[int]  # its row in the kernels' `later`
    won: Floats  # stands for those columns

    @property
    def bytes(self) -> int:
        return self.nodes.bytes + self.values.nbytes


def in_columns(job: Job, objectives: Sequence[Objective]) -> list[Objective]:
    """Those that stay open longest come first."""
    return sorted(objectives, key=lambda objective: (-open_until(job, objective), objective.name))


def missed(tile_sum: int) -> CheckFailed:
    return CheckFailed(f"a move from the tile sum {tile_sum:,} leads to a board that the sweep missed")


class Valuer:
    """All objectives share the slides, spawns and look-ups; each adds one column of values."""

    def __init__(self, job: Job, objectives: Sequence[Objective]) -> None:
        self.objectives = aims = in_columns(job, objectives)
        self._open_until = [open_until(job, aim) for aim in aims]
        self._ranks = ranks = range(job.packing.top_rank + 1)
        columns = kernels.Columns(
            np.array([SPAWNS.index(aim.spawns) for aim in aims]),
            np.array([aim.adds for aim in aims]),
            np.array([[aim.worth(rank) for rank in ranks] for aim in aims], np.float64),
            np.array([[aim.cost(rank) for rank in ranks] for aim in aims], np.float64),
        )
        dealing = deals(job.rules.dealer, job.packing)
        self._kernel = kernels.position_values if job.cards else kernels.afterstate_values
        self._fixed = Fixed(job.geometry), Fixed(dealing if job.cards else dealing.chances[0]), Fixed(columns)
        self._won = np.ones(len(STAND_INS))
        self._empty = self.table(0, Index([]))

    def open_columns(self, tile_sum: int) -> int:
        return sum(tile_sum <= last for last in self._open_until)

    def table(self, tile_sum: int, index: Index) -> Table:
        """With the values of its nodes still to be filled in."""
        values, won = np.empty((self.open_columns(tile_sum), len(index.keys))), self._won
        values[:, : len(STAND_INS)] = 1
        if (closed := len(self.objectives) - len(values)) and len(won) < len(index.keys):
            won = self._won = np.ones(len(index.keys) * 9 // 8)
        first, step = address(values), values.strides[0]
        columns = [first + column * step for column in range(len(values))] + [address(won)] * closed
        return Table(index, values, [*index.fields, *columns], won)

    def filling(self, later: Mapping[int, Table], values: Floats) -> Callable[[Words, int], int]:
        """A function that fills `values`, from a place on, with those of some nodes. It returns 0 if it misses a node.

        `later` has a table for each rank that can spawn, and must outlast the function.
        """
        rows = np.array([later.get(rank, self._empty).addresses for rank in self._ranks], np.uint64)
        return partial(self._fill, Fixed(rows), Fixed(values))

    def _fill(self, later: Fixed[Words], values: Fixed[Floats], nodes: Words, first: int) -> int:
        return self._kernel(nodes, *self._fixed, later, values, first)
