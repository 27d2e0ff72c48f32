"""Symmetries and slides of packed boards, and the cells on which a tile may spawn."""

from typing import Any

from toolkit._compiling import borrowing, inlined
from toolkit._engine.kernels.words import ONE, ZERO, empty_cells, flag, holds, u64
from toolkit._engine.packing import Axis, Geometry, Swap, Words


@inlined
def swapped(word: u64, swaps: tuple[Swap, ...]) -> u64:
    for mask, distance in swaps:
        differing = (word ^ (word >> distance)) & mask
        word ^= differing ^ (differing << distance)
    return word


@inlined
def _flips(start: u64, word: u64, mirror: tuple[Swap, ...], flip: tuple[Swap, ...]) -> tuple[u64, u64]:
    """Of the four flips of `start`: the least, and how many equal `word`."""
    mirrored = swapped(start, mirror)
    flipped, turned = swapped(start, flip), swapped(mirrored, flip)
    equal = u64(start == word) + u64(mirrored == word) + u64(flipped == word) + u64(turned == word)
    return min(min(start, mirrored), min(flipped, turned)), equal


@inlined
def _orbit(word: u64, square: bool, mirror: Any, flip: Any, transpose: Any) -> tuple[u64, u64]:
    """The least symmetric image of a board, and the number of distinct images."""
    least, equal = _flips(word, word, mirror, flip)
    if not square:
        return least, u64(4) >> (equal >> ONE)
    other, also_equal = _flips(swapped(word, transpose), word, mirror, flip)
    return min(least, other), u64(8) >> min((equal + also_equal) >> ONE, u64(3))


@inlined
def _orbits(words: Words, reduce: bool, square: bool, mirror: Any, flip: Any, transpose: Any) -> u64:
    images = ZERO
    if reduce:
        for i in range(len(words)):
            words[i] = _orbit(words[i], square, mirror, flip, transpose)[0]
    else:
        for i in range(len(words)):
            images += _orbit(words[i], square, mirror, flip, transpose)[1]
    return images


@borrowing
def symmetry_pass(words: Words, geometry: Geometry, reduce: bool) -> u64:
    """Overwrite each word with its least image, or else count all their images."""
    mirror, flip, transpose = geometry.mirror, geometry.flip, geometry.transpose
    if geometry.side == 0:
        return _orbits(words, reduce, False, mirror, flip[:1], transpose)
    if geometry.side <= 3:
        return _orbits(words, reduce, True, mirror[:1], flip[:1], transpose[:2])
    return _orbits(words, reduce, True, mirror[:2], flip, transpose)


@borrowing
def _row_slides(words: Words, axis: Axis, down: Words, up: Words, changes: Words) -> None:
    mask, table = axis.mask, axis.table
    for i in range(len(words)):
        changes[i] = table[words[i] & mask]
    for i in range(len(words)):
        down[i], up[i] = words[i] ^ (changes[i] & mask), words[i] ^ (changes[i] >> u64(32))
    for lane in range(1, axis.lanes):
        shift = u64(lane) * axis.lane_step
        for i in range(len(words)):
            changes[i] = table[(words[i] >> shift) & mask]
        for i in range(len(words)):
            down[i] ^= (changes[i] & mask) << shift
            up[i] ^= (changes[i] >> u64(32)) << shift


@borrowing
def _column_slides(words: Words, axis: Axis, down: Words, up: Words, changes: Words) -> None:
    """As `_row_slides`, but a column is folded into a line first, and its changes are spread out again."""
    first, second = axis.folds
    mask, table, line_mask = axis.mask, axis.table, u64(len(axis.table) - 1)
    for i in range(len(words)):
        down[i] = up[i] = words[i]
    for lane in range(axis.lanes):
        shift = u64(lane) * axis.lane_step
        for i in range(len(words)):
            column = (words[i] >> shift) & mask
            changes[i] = (column | column >> first | column >> second) & line_mask
        for i in range(len(words)):
            changes[i] = table[changes[i]]
        for i in range(len(words)):
            low, high = changes[i] & line_mask, changes[i] >> u64(32)
            down[i] ^= ((low | low << first | low << second) & mask) << shift
            up[i] ^= ((high | high << first | high << second) & mask) << shift


@borrowing
def _loop_slides(words: Words, axis: Axis, geometry: Geometry, slid: Words, upwards: bool) -> None:
    """`slide_to_wall` written out, for lines too long for a table."""
    merges, cell_mask = geometry.merges, (ONE << geometry.bits) - ONE
    step = ZERO - axis.cell_step if upwards else axis.cell_step
    wall = u64(axis.length - 1) * axis.cell_step if upwards else ZERO
    for i in range(len(words)):
        result = ZERO
        for lane in range(axis.lanes):
            source = free = wall + u64(lane) * axis.lane_step
            waiting = ZERO  # the last tile to settle, while it may still merge
            for _ in range(axis.length):
                rank = (words[i] >> source) & cell_mask
                source += step
                merged = merges[waiting, rank]
                if merged:
                    result ^= (waiting ^ merged) << (free - step)
                    waiting = ZERO
                elif rank:
                    result |= rank << free
                    free += step
                    waiting = rank
        slid[i] = result


@borrowing
def _step_slides(words: Words, axis: Axis, geometry: Geometry, slid: Words, upwards: bool) -> None:
    """`slide_one_step` written out, for lines too long for a table."""
    merges, cell_mask = geometry.merges, (ONE << geometry.bits) - ONE
    step = ZERO - axis.cell_step if upwards else axis.cell_step
    wall = u64(axis.length - 1) * axis.cell_step if upwards else ZERO
    for i in range(len(words)):
        result = ZERO
        for lane in range(axis.lanes):
            place, moving = wall + u64(lane) * axis.lane_step, False
            rank = (words[i] >> place) & cell_mask
            for _ in range(axis.length - 1):
                behind = (words[i] >> (place + step)) & cell_mask
                if moving or not rank:
                    rank, moving = behind, True
                elif merges[rank, behind]:
                    rank, moving = merges[rank, behind], True
                result |= rank << place
                place, rank = place + step, behind
            if not moving:
                result |= rank << place
        slid[i] = result


@borrowing
def _axis_slides(words: Words, axis: Axis, geometry: Geometry, down: Words, up: Words, spare: Words) -> None:
    """Fill `down` and `up` with each word after its slide to the low and to the high bits."""
    if len(axis.table) == 0 and geometry.one_step:
        _step_slides(words, axis, geometry, down, flag(False))
        _step_slides(words, axis, geometry, up, flag(True))
        return
    if len(axis.table) == 0:
        _loop_slides(words, axis, geometry, down, flag(False))
        _loop_slides(words, axis, geometry, up, flag(True))
        return
    if axis.cell_step == geometry.bits:
        _row_slides(words, axis, down, up, spare)
    else:
        _column_slides(words, axis, down, up, spare)


@borrowing
def slide_pair(
    boards: Words, geometry: Geometry, vertical: bool, before: Words, down: Words, up: Words, spare: Words
) -> None:
    """Slide right into `down` and left into `up`, or else down and up. `before` gets the boards as they were slid.

    A square is transposed for its vertical slides: rows are cheaper, and symmetry makes turning back needless.
    """
    transpose, turning = geometry.transpose, vertical and geometry.side > 0
    if turning:
        for i in range(len(boards)):
            before[i] = swapped(boards[i], transpose)
    else:
        for i in range(len(boards)):
            before[i] = boards[i]
    axis = geometry.cols if vertical and not turning else geometry.rows
    _axis_slides(before[: len(boards)], axis, geometry, down, up, spare)
    if geometry.final:
        for i in range(len(boards)):
            if holds(before[i], geometry.final, geometry):
                down[i] = up[i] = before[i]


@borrowing
def _lane_ends(before: Words, after: Words, axis: Axis, end: u64, open_cells: Words) -> None:
    for i in range(len(before)):
        open_cells[i] = ZERO
    for lane in range(axis.lanes):
        shift = u64(lane) * axis.lane_step
        mask, cell = axis.mask << shift, ONE << (shift + end)
        for i in range(len(before)):
            open_cells[i] |= cell if (before[i] ^ after[i]) & mask else ZERO


@borrowing
def all_slides(boards: Words, geometry: Geometry, after: Words, open_cells: Words, before: Words, spare: Words) -> None:
    """For n boards, n entries each for L, R, U and D: the afterstate, and a 1 in each cell that may take the spawn.

    An illegal slide has no such cell.
    """
    n, ones, bits = len(boards), geometry.ones, geometry.bits
    for vertical in range(2):
        first = 2 * n * vertical
        up, down = after[first : first + n], after[first + n : first + 2 * n]
        slide_pair(boards, geometry, vertical == 1, before, down, up, spare)
        axis = geometry.cols if vertical and not geometry.side else geometry.rows
        for downwards in range(2):
            slid, cells = down if downwards else up, open_cells[first + n * downwards :]
            if geometry.in_lanes:
                _lane_ends(before[:n], slid, axis, u64(downwards * (axis.length - 1)) * axis.cell_step, cells)
            else:
                for i in range(n):
                    cells[i] = empty_cells(slid[i], ones, bits) if slid[i] != before[i] else ZERO
