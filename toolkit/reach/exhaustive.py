"""Driving the exhaustive search."""

import numpy as np

from toolkit.reach.kernels import DEPTH, LINK, LOWER, PARENT, UPPER
from toolkit.reach.kernels.exhaust import EXHAUSTED, FULL, OPENED, exhaust
from toolkit.reach.kernels.step import workspace
from toolkit.reach.tables import Numbers, Tables, Words

STINT = 20_000  # boards to expand in one step
BOARD_WORK = 12  # finding a new board takes about as long as this much of the beam's work


class Exhaustive:
    """Lists all afterstates that lead to the roots, until it meets an opening's or holds `capacity` of them."""

    def __init__(self, tables: Tables, roots: Numbers, capacity: int) -> None:
        self.nodes = np.empty((capacity, 4), np.int64)
        self.nodes[0] = 0
        self.exhausted, self.full, self.opened = False, False, 0  # the last is the node that follows an opening
        keys, slots = np.empty((capacity, 2), np.int64), np.zeros(2 << (capacity - 1).bit_length(), np.int32)
        self._arrays, self._done, self._count = (tables, roots, self.nodes, keys, slots), 0, 1

    def step(self) -> int:
        """Returns the work done."""
        before = self._count
        status, self._done, self._count = exhaust(*self._arrays, self._done, before, self._done + STINT, *workspace())
        self.exhausted, self.full = status == EXHAUSTED, status == FULL
        self.opened = self._count - 1 if status == OPENED else 0
        return BOARD_WORK * (self._count - before)

    def longest_way(self) -> list[Words]:
        """The afterstates on the way to a deepest one, the latest first."""
        way, node = [], int(self.nodes[: self._count, DEPTH].argmax())
        while node:
            way.append((self.nodes.item(node, UPPER), self.nodes.item(node, LOWER)))
            node = self.nodes.item(node, LINK) >> PARENT
        return way[::-1]

    def layers(self) -> dict[int, int]:
        counts = np.bincount(self.nodes[1 : self._count, DEPTH]).tolist()
        return {depth: count for depth, count in enumerate(counts) if count}
