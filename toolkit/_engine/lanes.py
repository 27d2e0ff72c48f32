"""The one compiled slide of a lane that lies in an array, and the hash of the searches that use it.

Each kernel that calls these gets its own copy, made for the types of its arguments, so a `None` costs nothing.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from toolkit._compiling import inlined
from toolkit.games.contract import checked_merge
from toolkit.games.tiles import Tiles

Array = NDArray[Any]

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def merge_table(tiles: Tiles, ranks: int) -> NDArray[np.uint8]:
    """What each two of the first `ranks` ranks merge into, or 0. The last rank also stands for all beyond it."""
    made = [[checked_merge(tiles, first, second) for second in range(ranks)] for first in range(ranks)]
    return np.minimum(made, ranks - 1).astype(np.uint8)


@inlined
def slide_lane(
    ranks: Array,
    cells: Array | None,
    wall: int,
    step: int,
    length: int,
    one_step: bool,
    merges: Array | None,
    made: Array,
) -> tuple[bool, int]:
    """Slide one lane of the flat `ranks` in place, as `slide_one_step` or else as `slide_to_wall` does.

    The lane lies at `wall`, `wall + step`, ... of `ranks` or, if given, of `cells`, which then says where to look.
    `merges` is a `merge_table`; None stands for 2048's, with no largest tile.
    Returns whether the lane changed, and how many ranks the merges wrote to `made`.
    """
    if one_step:
        return _one_step(ranks, cells, wall, step, length, merges, made)
    return _to_wall(ranks, cells, wall, step, length, merges, made)


@inlined
def _to_wall(
    ranks: Array, cells: Array | None, wall: int, step: int, length: int, merges: Array | None, made: Array
) -> tuple[bool, int]:
    free, changed, count = wall, False, 0
    waiting = np.uint64(0)  # the tile before `free`, unless it has merged
    for index in range(length):
        place = wall + index * step
        rank = np.uint64(ranks[_cell(cells, place)])
        if not rank:
            continue
        merged = _merged(merges, waiting, rank)
        if merged:
            ranks[_cell(cells, place)], ranks[_cell(cells, free - step)], made[count] = 0, merged, merged
            waiting, changed, count = np.uint64(0), True, count + 1
        else:
            if free != place:
                ranks[_cell(cells, place)], ranks[_cell(cells, free)], changed = 0, rank, True
            free, waiting = free + step, rank
    return changed, count


@inlined
def _one_step(
    ranks: Array, cells: Array | None, wall: int, step: int, length: int, merges: Array | None, made: Array
) -> tuple[bool, int]:
    moving, changed, count = False, False, 0
    for index in range(length - 1):
        here = _cell(cells, wall + index * step)
        behind = np.uint64(ranks[_cell(cells, wall + (index + 1) * step)])
        if moving or not ranks[here]:
            ranks[here], moving = behind, True
            changed |= behind != 0
        else:
            merged = _merged(merges, np.uint64(ranks[here]), behind)
            if merged:
                ranks[here], made[0] = merged, merged
                moving, changed, count = True, True, 1
    if moving:
        ranks[_cell(cells, wall + (length - 1) * step)] = 0
    return changed, count


@inlined
def _cell(cells: Array | None, place: int) -> np.uint64:
    """Unsigned, so that numba leaves out its test for negative indices."""
    if cells is None:
        return np.uint64(place)
    return np.uint64(cells[np.uint64(place)])


@inlined
def _merged(merges: Array | None, first: np.uint64, second: np.uint64) -> int:
    if merges is None:
        return int(np.int64(second) + 1) if first == second else 0
    return int(np.int64(merges[first, second]))


@inlined
def mixed(key: np.uint64, word: np.uint64) -> np.uint64:
    """A hash of a row of words takes one such step for each."""
    key = (key ^ word) * _GOLDEN_RATIO
    return key ^ (key >> np.uint64(32))
