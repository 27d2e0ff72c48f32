"""The compiled loops of the solver. They keep the habits of `toolkit.states.kernels`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit.states.native import Kernel

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
RANDOM, HOSTILE, HELPFUL = range(3)
KEYS, SLOTS, REGIONS, LAST_REGION, REGION_SHIFT, INDEX_FIELDS = range(6)


class Columns(NamedTuple):
    """The objectives, as the kernels see them."""

    spawns: NDArray[np.int64]
    adds: NDArray[np.bool_]
    worth: Floats  # by column and rank
    cost: Floats


afterstate_values = Kernel(f"{__name__}.values", "afterstate_values")
position_values = Kernel(f"{__name__}.values", "position_values")
fill_index = Kernel(f"{__name__}.lookup", "fill_index")
find = Kernel(f"{__name__}.lookup", "find")
slide_all_ways = Kernel(f"{__name__}.flow", "slide_all_ways")
reduce = Kernel(f"{__name__}.flow", "reduce")
pour = Kernel(f"{__name__}.flow", "pour")
