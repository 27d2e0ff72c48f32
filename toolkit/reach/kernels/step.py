"""The backward step: from an afterstate to the afterstates one move earlier.

A *line* is up to four ranks, a byte each, starting at the wall and without gaps.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from toolkit._compiling import borrowing, helper
from toolkit._engine.kernels.words import signed
from toolkit.reach.kernels import CELL, COST, LINK, LOWER, RANK, SLIDE, UPPER
from toolkit.reach.tables import RANKS, UNIT, Numbers, Tables, Weights, Words

BYTES = 0x0101010101010101
LINE = 0xFFFFFFFF
TWO, SHORTAGE, TIGHT = map(Weights._fields.index, ("two", "shortage", "tight"))
ANY_COST = 1 << 40
KEYS = 5**4
NODE_WORK = 20  # expanding a board takes about as long as handling this many of its predecessors
# Slides, times the ways to split four lines, times the places of the spawn, times the layouts with one key.
MOST_PREDECESSORS = 4 * 4**4 * 16 * (2 + 2 * 24)
# The rows of the scratch array: for each lane the lines that it can have been, the ranks that each of those splits,
# their number, the index of the current choice and its line; then the tiles of each rank, and a row for the beam.
OPTIONS, SPLITS, OPTION_COUNT, CHOICE, CHOSEN, COUNTS, POOL_SIZES = 0, 4, 8, 9, 10, 11, 12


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


def workspace() -> tuple[Numbers, Numbers]:
    """The scratch array, and room for the predecessors of any afterstate. Few of its pages are ever touched."""
    return np.zeros((POOL_SIZES + 1, RANKS), np.int64), np.empty((MOST_PREDECESSORS, 4), np.int64)


@helper
def tiles_in(line: int) -> int:
    return int(count_bits(line + 0x1F1F1F1F & 0x20202020))


@borrowing
def list_splits(line: int, length: int, lowest: int, highest: int, scratch: Numbers, lane: int) -> int:
    """List the lines that slide into this one, splitting only ranks in (lowest, highest]. Returns their number."""
    tiles, found, splittable = tiles_in(line), 0, 0
    if tiles < length:
        for place in range(tiles):
            splittable |= (lowest < (line >> 8 * place & 255) <= highest) << place
    chosen = 0
    while True:
        if tiles + count_bits(chosen) <= length:
            earlier, shift, splits, single, valid = 0, 0, 0, 0, True
            for place in range(tiles):
                split = chosen >> place & 1
                rank = (line >> 8 * place & 255) - split
                valid &= rank != single  # or the tile before would have taken this one
                earlier |= (rank | split * rank << 8) << shift
                shift += 8 + 8 * split
                splits, single = (splits << 8 | rank + 1, 0) if split else (splits, rank)
            if valid:
                scratch[OPTIONS + lane, found], scratch[SPLITS + lane, found] = earlier, splits
                found += 1
        if chosen == splittable:
            return found
        chosen = chosen - splittable & splittable  # the next subset


@borrowing
def judge(scratch: Numbers, tiles: int, room: Numbers, supply: Numbers, reserve: Numbers, weights: Numbers) -> int:
    """The cost of an afterstate with the tiles in COUNTS, or -1 if they break the envelope or lack their supply."""
    cost, smaller, missing, rank = tiles * UNIT, 0, 0, 1
    while tiles:
        count = scratch[COUNTS, rank]
        if count:
            if tiles > room[rank] or smaller < supply[rank]:
                return -1
            missing += max(0, reserve[rank] - smaller * UNIT)
            cost += (tiles == room[rank]) * weights[TIGHT]
            smaller += count << rank
            tiles -= count
        rank += 1
    return int(cost + missing * weights[SHORTAGE] // (2 * UNIT))


@borrowing
def recount(scratch: Numbers, splits: int, sign: int) -> int:
    """Split in COUNTS the rank in each byte of `splits`, or with `sign` -1 undo that. Returns their number."""
    added = 0
    while splits:
        scratch[COUNTS, splits & 255] -= sign
        scratch[COUNTS, (splits & 255) - 1] += 2 * sign
        splits, added = splits >> 8, added + 1
    return added


@helper
def spread(line: int, mask: int) -> int:
    """Put the tiles of a line on the cells that the low four bits of the mask name."""
    placed = 0
    for place in range(4):
        filled = mask >> place & 1
        placed |= (line & 255) * filled << 8 * place
        line >>= 8 * filled
    return placed


@borrowing
def lay_out(
    scratch: Numbers, spawn: int, slide: int, length: int, unmoved: int, layouts: Numbers, first_layout: Numbers,
    out: Numbers, found: int,
) -> int:  # fmt: skip
    """Take each `spawn` out of the CHOSEN lines in turn, and add the packed layouts of the rest to `out`.

    With the spawn, a layout must differ from the mask `unmoved`: a slide has to change the board.
    """
    key = KEYS * (slide >> 1)
    for lane in range(4):
        key += tiles_in(scratch[CHOSEN, lane]) * (0x7D190501 >> 8 * lane & 255)
    for lane in range(4):
        line, rest_key = scratch[CHOSEN, lane], key - (0x7D190501 >> 8 * lane & 255)  # the bytes are 5**lane
        for place in range(tiles_in(line)):
            if line >> 8 * place & 255 != spawn:
                continue
            scratch[CHOSEN, lane] = line & (1 << 8 * place) - 1 | line >> 8 * place + 8 << 8 * place
            for index in range(first_layout[rest_key], first_layout[rest_key + 1]):
                mask, gap, before = layouts[index], -1, 0
                for cell in range(4 * lane, 4 * lane + length):  # any gap after `place` tiles gives the same slide
                    if mask >> cell & 1:
                        before += 1
                    elif before == place and mask | 1 << cell != unmoved:
                        gap = cell
                if gap < 0:
                    continue
                upper = spread(scratch[CHOSEN, 0], mask) | spread(scratch[CHOSEN, 1], mask >> 4) << 32
                lower = spread(scratch[CHOSEN, 2], mask >> 8) | spread(scratch[CHOSEN, 3], mask >> 12) << 32
                along = gap & 3
                if slide & 1:
                    upper, lower, along = mirrored(upper, length), mirrored(lower, length), length - 1 - along
                if slide & 2:
                    upper, lower = transposed(upper, lower)
                cell = 4 * along + lane if slide & 2 else 4 * lane + along
                out[found, UPPER], out[found, LOWER] = upper, lower
                out[found, LINK] = cell << CELL | spawn << RANK | slide << SLIDE
                found += 1
            scratch[CHOSEN, lane] = line
    return found


@borrowing
def predecessors(
    upper: int, lower: int, highest: int, margin: int, game: Tables, scratch: Numbers, out: Numbers
) -> int:
    """Write to `out` the packed boards that obey the invariants and lead to this afterstate. Returns their number.

    With `highest` = RANKS and `margin` = ANY_COST that is all of them, some more than once. Less of either leaves out
    the splits of higher ranks, and the choices of tiles that cost over `margin` more than an earlier one.
    """
    scratch[COUNTS] = 0
    for place in range(8):
        scratch[COUNTS, upper >> 8 * place & 255] += 1
        scratch[COUNTS, lower >> 8 * place & 255] += 1
    tiles, found, least = 16 - scratch[COUNTS, 0], 0, ANY_COST
    walls = signed(game.walls[above(upper, lower, signed(0))])
    for slide in range(4):
        if not walls >> slide & 1:
            continue
        length, near, far = game.cols, upper, lower
        if slide & 2:
            length = game.rows
            near, far = transposed(near, far)
        if slide & 1:
            near, far = mirrored(near, length), mirrored(far, length)
        choices, filled = 1, above(near, far, signed(0))
        for lane in range(4):
            line = (far if lane & 2 else near) >> 32 * (lane & 1) & LINE
            scratch[OPTION_COUNT, lane] = list_splits(line, length, game.low_spawn, highest, scratch, lane)
            scratch[CHOICE, lane] = 0
            choices *= scratch[OPTION_COUNT, lane]
        for _ in range(choices):
            splits = 0  # a byte for each split rank; a line has two at most
            for lane in range(4):
                scratch[CHOSEN, lane] = scratch[OPTIONS + lane, scratch[CHOICE, lane]]
                ranks = scratch[SPLITS + lane, scratch[CHOICE, lane]]
                splits = splits << 8 * tiles_in(ranks) | ranks
            added = recount(scratch, splits, signed(1))
            for spawn in range(game.low_spawn, game.high_spawn + 1):
                if not scratch[COUNTS, spawn]:
                    continue
                scratch[COUNTS, spawn] -= 1
                cost = judge(scratch, tiles + added - 1, game.room, game.supply, game.reserve, game.weights)
                scratch[COUNTS, spawn] += 1
                if cost < 0:
                    continue
                cost += (spawn < game.high_spawn) * game.weights[TWO]
                if cost <= least + margin:
                    first, unmoved = found, 0 if added else filled
                    found = lay_out(scratch, spawn, slide, length, unmoved, game.layouts, game.first_layout, out, found)
                    for index in range(first, found):
                        out[index, COST], least = cost, min(least, cost)
            recount(scratch, splits, signed(-1))
            for lane in range(4):  # the next choice, as on an odometer
                scratch[CHOICE, lane] += 1
                if scratch[CHOICE, lane] < scratch[OPTION_COUNT, lane]:
                    break
                scratch[CHOICE, lane] = 0
    return found


@borrowing
def is_first(upper: int, lower: int, first_afterstates: Numbers) -> bool:
    """Whether a slide makes this afterstate of an opening."""
    if count_bits(above(upper, lower, signed(0))) <= 2:
        for index in range(len(first_afterstates)):
            if first_afterstates[index, UPPER] == upper and first_afterstates[index, LOWER] == lower:
                return True
    return False
