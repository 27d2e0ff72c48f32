"""Bit tricks on a board of two words."""

from typing import Any

from numba import types
from numba.extending import intrinsic

from toolkit._compiling import helper
from toolkit.reach.tables import Words

BYTES = 0x0101010101010101
LINE = 0xFFFFFFFF


@intrinsic  # type: ignore[untyped-decorator]
def count_bits(_typing: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@intrinsic  # type: ignore[untyped-decorator]
def times(_typing: Any, left: Any, right: Any) -> Any:
    """A product that wraps around. numba's own `*` lets the compiler assume that signed numbers never overflow."""
    return types.int64(types.int64, types.int64), lambda context, builder, signature, arguments: builder.mul(*arguments)


@helper
def above(upper: int, lower: int, rank: int) -> int:
    """The mask of the cells whose rank is greater."""
    lift, gather = (31 - rank) * BYTES, 0x0102040810204080
    first, second = times(upper + lift >> 5 & BYTES, gather), times(lower + lift >> 5 & BYTES, gather)
    return int(first >> 56 & 0xFF | second >> 48 & 0xFF00)


@helper
def transposed(upper: int, lower: int) -> Words:
    swap = (upper ^ upper >> 24) & 0xFF00FF00
    upper ^= swap | swap << 24
    swap = (lower ^ lower >> 24) & 0xFF00FF00
    lower ^= swap | swap << 24
    swap = (upper >> 16 ^ lower) & 0x0000FFFF0000FFFF
    return upper ^ swap << 16, lower ^ swap


@helper
def mirrored(word: int, length: int) -> int:
    """Reverse the first `length` cells of both lines. The other cells must be empty."""
    word = (word & 0x00FF00FF00FF00FF) << 8 | word >> 8 & 0x00FF00FF00FF00FF
    word = (word & 0x0000FFFF0000FFFF) << 16 | word >> 16 & 0x0000FFFF0000FFFF
    return word >> 8 * (4 - length)


@helper
def canonical(upper: int, lower: int, rows: int, cols: int) -> Words:
    """The least symmetric image. Mirrors and transposes in turn pass through all eight."""
    least_upper, least_lower = upper, lower
    for turn in range(8):
        if turn & 1:
            upper, lower = transposed(upper, lower)
        else:
            length = rows if turn & 2 else cols
            upper, lower = mirrored(upper, length), mirrored(lower, length)
        same_shape = rows == cols or not (turn + 1) & 2
        if same_shape and (upper < least_upper or (upper == least_upper and lower < least_lower)):
            least_upper, least_lower = upper, lower
    return least_upper, least_lower


@helper
def scrambled(upper: int, lower: int) -> int:
    """A hash of 31 bits."""
    mixed = times(upper, 0x1E3779B97F4A7C15)
    mixed = times(mixed ^ mixed >> 29 ^ lower, 0x56E8FEB86659FD93)
    return int(times(mixed ^ mixed >> 32, 0x1E3779B97F4A7C15) >> 33 & 0x7FFFFFFF)
