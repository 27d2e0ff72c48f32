"""Slides of packed boards, and the cells on which a tile may spawn."""

from toolkit._compiling import borrowing, inlined
from toolkit._engine.kernels.symmetry import swapped
from toolkit._engine.kernels.words import ONE, ZERO, above, empty_cells, signed, u64
from toolkit._engine.packing import Floats, Words
from toolkit._engine.tables import LENGTH, MASK, NO_TABLE, SHIFTS, TABLE, Axis, Geometry


@borrowing
def _row_slides(words: Words, axis: Axis, down: Words, up: Words, changes: Words) -> None:
    """Fill `down` and `up` with each word after its slide to the low and to the high bits."""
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
def _line_numbers(words: Words, shifts: Words, bits: u64, ranks: u64, numbers: Words) -> None:
    mask, last, next_to_last = (ONE << bits) - ONE, shifts[-1], shifts[-2]
    for i in range(len(words)):
        numbers[i] = ((words[i] >> last) & mask) * ranks + ((words[i] >> next_to_last) & mask)
    for place in range(len(shifts) - 3, -1, -1):
        shift = shifts[place]
        for i in range(len(words)):
            numbers[i] = numbers[i] * ranks + ((words[i] >> shift) & mask)


@borrowing
def _apply_changes(changes: Words, shifts: Words, bits: u64, slid: Words, opposite: Words) -> None:
    mask = (ONE << bits) - ONE
    for place in range(0, len(shifts), 2):  # an odd lane's changes are 0 past its end
        first, second, skipped = shifts[place], shifts[min(place + 1, len(shifts) - 1)], u64(place) * bits
        for i in range(0 if len(opposite) else len(changes)):
            slid[i] ^= _spread(changes[i] >> skipped, mask, bits, first, second)
        for i in range(len(opposite)):
            both = changes[i] >> skipped
            slid[i] ^= _spread(both, mask, bits, first, second)
            opposite[i] ^= _spread(both >> u64(32), mask, bits, first, second)


@inlined
def _spread(cells: u64, mask: u64, bits: u64, first: u64, second: u64) -> u64:
    """Move the two lowest cells to these places."""
    return (cells & mask) << first | ((cells >> bits) & mask) << second


@borrowing
def _to_wall(word: u64, shifts: Words, geometry: Geometry) -> tuple[u64, float]:
    """`slide_to_wall` written out, for a lane too long for a table. Returns its cells, and the points."""
    mask, slid, points, free = (ONE << geometry.bits) - ONE, ZERO, 0.0, 0
    waiting = ZERO  # the last tile to settle, while it may still merge
    for place in range(len(shifts)):
        rank = (word >> shifts[place]) & mask
        merged = geometry.merges[waiting, rank]
        if merged:
            slid ^= (waiting ^ merged) << shifts[free - 1]
            points, waiting = points + geometry.lanes.merge_points[waiting, rank], ZERO
        elif rank:
            slid |= rank << shifts[free]
            free, waiting = free + 1, rank
    return slid, points


@borrowing
def _one_step(word: u64, shifts: Words, geometry: Geometry) -> tuple[u64, float]:
    """As `_to_wall`, for `slide_one_step`."""
    mask, slid, points, moving = (ONE << geometry.bits) - ONE, ZERO, 0.0, False
    rank = (word >> shifts[0]) & mask
    for place in range(len(shifts) - 1):
        behind = (word >> shifts[place + 1]) & mask
        if moving or not rank:
            rank, moving = behind, True
        elif geometry.merges[rank, behind]:
            points, rank, moving = geometry.lanes.merge_points[rank, behind], geometry.merges[rank, behind], True
        slid |= rank << shifts[place]
        rank = behind
    return slid if moving else slid | rank << shifts[-1], points


@borrowing
def _lane_slides(words: Words, geometry: Geometry, direction: int, slid: Words, opposite: Words, spare: Words) -> None:
    """In any topology: gather each lane into a line, look its slide up, and spread the changes out again.

    Unless it is empty, `opposite` gets the slides the other way, from the same look-ups.
    """
    lanes = geometry.lanes
    for i in range(len(words)):
        slid[i] = words[i]
    for i in range(len(opposite)):
        opposite[i] = words[i]
    for number in range(lanes.starts[direction], lanes.starts[direction + 1]):
        lane = lanes.fields[number]
        shifts, others = lane[SHIFTS : SHIFTS + signed(lane[LENGTH])], ~lane[MASK]
        if lane[TABLE] != NO_TABLE:
            table = lanes.changes[lane[TABLE] :]
            _line_numbers(words, shifts, geometry.bits, u64(len(geometry.merges)), spare)
            for i in range(len(words)):
                spare[i] = table[spare[i]]
            _apply_changes(spare[: len(words)], shifts, geometry.bits, slid, opposite)
        elif geometry.one_step:
            for i in range(len(words)):
                slid[i] = slid[i] & others | _one_step(words[i], shifts, geometry)[0]
        else:
            for i in range(len(words)):
                slid[i] = slid[i] & others | _to_wall(words[i], shifts, geometry)[0]


@borrowing
def slide_points(words: Words, geometry: Geometry, direction: int, points: Floats, spare: Words) -> None:
    """What the merges of a slide score. The geometry must have been made with its points."""
    lanes = geometry.lanes
    for i in range(len(words)):
        points[i] = 0.0
    for number in range(lanes.starts[direction], lanes.starts[direction + 1]):
        lane = lanes.fields[number]
        shifts = lane[SHIFTS : SHIFTS + signed(lane[LENGTH])]
        if lane[TABLE] != NO_TABLE:
            _line_numbers(words, shifts, geometry.bits, u64(len(geometry.merges)), spare)
            for i in range(len(words)):
                points[i] += lanes.points[lane[TABLE] + spare[i]]
        else:
            for i in range(len(words)):
                word = words[i]
                points[i] += (
                    _one_step(word, shifts, geometry) if geometry.one_step else _to_wall(word, shifts, geometry)
                )[1]


@inlined
def _unturned(geometry: Geometry, pair: int) -> int:
    """The pair of directions in which `slide_pair` really slides."""
    return 0 if geometry.side else pair


@borrowing
def slide_pair(
    boards: Words, geometry: Geometry, pair: int, before: Words, first: Words, second: Words, spare: Words
) -> None:
    """Slide in the directions `2 * pair` and the next. `before` gets the boards as they were slid.

    A square is transposed for its vertical slides: rows are cheaper, and symmetry makes turning back needless.
    """
    transpose, slid_as = geometry.transpose, _unturned(geometry, pair)
    if slid_as != pair:
        for i in range(len(boards)):
            before[i] = swapped(boards[i], transpose)
    else:
        for i in range(len(boards)):
            before[i] = boards[i]
    words, axis = before[: len(boards)], geometry.cols if slid_as else geometry.rows
    if len(axis.table) == 0:
        opposed = geometry.lanes.opposed[slid_as]
        _lane_slides(words, geometry, 2 * slid_as, first, second[: len(words) if opposed else 0], spare)
        if not opposed:
            _lane_slides(words, geometry, 2 * slid_as + 1, second, first[:0], spare)
    elif slid_as:
        _column_slides(words, axis, second, first, spare)
    else:
        _row_slides(words, axis, second, first, spare)
    if geometry.final:
        below, ones, bits = geometry.final - ONE, geometry.ones, geometry.bits
        for i in range(len(boards)):
            if above(before[i], below, ones, bits):
                first[i] = second[i] = before[i]


@borrowing
def _lane_ends(before: Words, after: Words, geometry: Geometry, direction: int, open_cells: Words) -> None:
    lanes = geometry.lanes
    for i in range(len(before)):
        open_cells[i] = ZERO
    for number in range(lanes.starts[direction], lanes.starts[direction + 1]):
        lane = lanes.fields[number]
        mask, cell = lane[MASK], ONE << lane[SHIFTS + signed(lane[LENGTH]) - 1]
        for i in range(len(before)):
            open_cells[i] |= cell if (before[i] ^ after[i]) & mask else ZERO


@borrowing
def turn_back(words: Words, geometry: Geometry, pair: int) -> None:
    """Undo the transposing of `slide_pair`, for a caller that does not go by symmetry."""
    for i in range(len(words) if _unturned(geometry, pair) != pair else 0):
        words[i] = swapped(words[i], geometry.transpose)


@borrowing
def all_slides(boards: Words, geometry: Geometry, after: Words, open_cells: Words, before: Words, spare: Words) -> None:
    """For n boards, n entries for each direction: the afterstate, and a 1 in each cell that may take the spawn.

    An illegal slide has no such cell.
    """
    n, ones, bits = len(boards), geometry.ones, geometry.bits
    for pair in range(geometry.directions // 2):
        slide_pair(boards, geometry, pair, before, after[2 * pair * n :], after[(2 * pair + 1) * n :], spare)
        for second in range(2):
            slid, cells = after[(2 * pair + second) * n :], open_cells[(2 * pair + second) * n :]
            if geometry.in_lanes:
                _lane_ends(before[:n], slid, geometry, 2 * _unturned(geometry, pair) + second, cells)
            else:
                for i in range(n):
                    cells[i] = empty_cells(slid[i], ones, bits) if slid[i] != before[i] else ZERO
