"""Driving the beam: where it starves, it goes back some layers and tries again with twice the width."""

from random import Random

import numpy as np

from toolkit.reach.kernels.beam import OPENED, STARVED, TRIES, Stint, advance
from toolkit.reach.kernels.step import workspace
from toolkit.reach.tables import Numbers, Tables

# By level: the width, and how many boards of a layer may share their large tiles.
WIDTHS = np.array([(3 << level, max(1, (3 << level) // 180)) for level in range(15)], np.int64)
TOP_LEVEL = len(WIDTHS) - 1
MOST_NODES, MOST_CANDIDATES = 1 << 24, 1 << 21  # 400 MB and 270 MB
SHORT_STINT, LONG_STINT = 10_000, 1_000_000
REWIND = 7  # layers, for each level
HOLD = 6  # layers past a hard spot, before the beam narrows again
WIDE = 256  # from this width on, every other attempt follows every predecessor
# Large tiles can lock into place long before the beam starves of it. If this level fails, it escapes this many layers.
TRAP_LEVEL, ESCAPE = 7, 500


class Beam:
    """A layer is a tile sum, and holds the few afterstates that look easiest to take further back."""

    def __init__(self, tables: Tables, roots: Numbers, tile_sum: int) -> None:
        self.nodes = np.empty((1 << 12, 3), np.int64)
        self.opened = 0  # the node that follows an opening, once there is one
        self.depth = 0  # the most that the tile sum has been lowered
        self.stalled = 0  # the work since the beam last got further at its narrowest
        self._tables, self._roots, self._rng = tables, roots, Random(0)
        self._starts = np.zeros(tile_sum // 2 + 4, np.int64)
        self._starts[1] = 1
        self._layer, self._level, self._stuck_at, self._attempts = 1, 0, 0, 0
        self._trapped_at, self._escapes, self._salt, self._work = 0, 0, 0, 0

    def step(self) -> int:
        """Returns the work done."""
        width = int(WIDTHS[self._level, 0])
        self._make_room(width)
        size = min(MOST_CANDIDATES, 64 * width + 1024)
        pools, heap, seen = (np.empty(shape, np.int64) for shape in ((4, size, 4), size, (6 * TRIES * width, 3)))
        thorough = 4 if width < WIDE else len(self._starts) if self._attempts % 2 else 60
        work = max(min(max(SHORT_STINT, self._work // 8), LONG_STINT), 1000 * width)
        stint = Stint(self._layer, self._level, self._stuck_at + HOLD, thorough, self._salt, work)
        status, self._layer, self._level, work = advance(
            self._tables, self._roots, self.nodes, self._starts, stint, WIDTHS, pools, heap, seen, *workspace()
        )
        self._work, self.stalled = self._work + work, self.stalled + work
        self.depth = max(self.depth, 2 * (self._layer - 1))
        if self._layer > max(self._stuck_at, self._trapped_at) + HOLD and not self._level:
            self.stalled = 0
        if self._layer > self._trapped_at + ESCAPE:
            self._escapes = 0
        if status == OPENED:
            self.opened = int(self._starts[self._layer]) - 1
        elif status == STARVED:
            self._rewind()
        return work

    def _make_room(self, width: int) -> None:
        if self._starts[self._layer] + width > MOST_NODES:  # start afresh, by another way
            self._layer, self._level, self._stuck_at = 1, 0, 0
        used = int(self._starts[self._layer])
        if used + width > len(self.nodes):
            larger = np.empty((min(MOST_NODES, 4 * (used + width)), 3), np.int64)
            larger[:used] = self.nodes[:used]
            self.nodes = larger

    def _rewind(self) -> None:
        self._stuck_at, self._salt = max(self._stuck_at, self._layer), self._rng.getrandbits(60)
        self._attempts += 1
        far = ESCAPE << min(self._escapes, 10)
        # Near the board in question there is nowhere to escape to, and only more width can help.
        if self._level >= (min(TRAP_LEVEL + self._escapes, TOP_LEVEL) if self._stuck_at > ESCAPE // 2 else TOP_LEVEL):
            self._trapped_at, self._escapes = max(self._trapped_at, self._stuck_at), self._escapes + 1
            self._layer = self._stuck_at = max(1, min(self._layer - 2, self._stuck_at - far))
            self._level = 0
        else:
            level = self._level = self._level + 1
            back = REWIND * level * (1 + level / 4) * (0.5 + self._rng.random())
            self._layer = max(1, min(self._layer - 2, self._stuck_at - int(back)))
