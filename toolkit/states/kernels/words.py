"""Bit tricks on packed boards."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import types
from numba.extending import intrinsic

from toolkit._compiling import borrowing, inlined
from toolkit.states.packing import Geometry, Words

u64 = np.uint64
signed = cast(Callable[[Any], int], np.int64)
flag = cast(Callable[[bool], bool], np.bool_)  # numba would compile a callee anew for each literal
ZERO, ONE = u64(0), u64(1)
WON = ~ZERO  # stands for any board that holds the target. No real word is all ones


@intrinsic  # type: ignore[untyped-decorator]
def bit_count(_typing: Any, word: Any) -> Any:
    return types.uint64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@inlined
def empty_cells(word: u64, ones: u64, bits: u64) -> u64:
    """A 1 in each cell that holds 0."""
    low = (ones << (bits - ONE)) - ones
    return ~((((word & low) + low) | word) >> (bits - ONE)) & ones


@inlined
def hash_shift(size: int) -> u64:
    """The shift that turns a hash into an index below `size`, rounded down to a power of two. Needs size >= 2."""
    shift = u64(64)
    while size > 1:
        size, shift = size >> 1, shift - ONE
    return shift


@inlined
def holds(word: u64, rank: u64, geometry: Geometry) -> u64:
    """1 if some cell has this rank, else 0."""
    return u64(empty_cells(word ^ rank * geometry.ones, geometry.ones, geometry.bits) != ZERO)


@borrowing
def list_cells(masks: Words, owners: Words, cells: Words) -> int:
    """List each set bit of each mask, with the mask's index. Returns their number; the lists need room for one more."""
    count = ZERO
    for i in range(len(masks)):
        owners[count], cells[count] = i, masks[i]
        count += u64(masks[i] != ZERO)
    done = ZERO
    while done < count:  # an entry keeps its lowest bit, and passes the others to a new one
        first, last = done, count
        for i in range(last - first):
            entry = first + u64(i)
            others = cells[entry] & (cells[entry] - ONE)
            cells[entry] ^= others
            owners[count], cells[count] = owners[entry], others
            count += u64(others != ZERO)
        done = last
    return signed(count)
