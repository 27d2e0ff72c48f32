"""Whole moves, from position to position. A word is a board, and above it the number of a stock."""

from typing import NamedTuple

from toolkit._compiling import borrowing
from toolkit._engine.kernels.memory import BLOCK, Scratch, block, kernel
from toolkit._engine.kernels.partition import Outbox, post, room_needed
from toolkit._engine.kernels.slides import all_slides
from toolkit._engine.kernels.symmetry import symmetry_pass
from toolkit._engine.kernels.words import ONE, WON, ZERO, flag, holds, list_cells, u64
from toolkit._engine.packing import Words
from toolkit._engine.tables import Deals, Geometry


class Moves(NamedTuple):
    """The moves from a block of n positions. The slide in direction d from position i has the number d * n + i."""

    boards: Words
    situations: Words  # by position: its row in the tables of `Deals`
    after: Words  # by slide: the afterstate, or WON
    open_cells: Words  # by slide
    origins: Words  # by slide: its position
    slides: Words  # by move: its slide
    cells: Words  # by move: a 1 in the cell of its spawn
    before: Words
    spare: Words


@borrowing
def room_for_moves(scratch: Scratch, geometry: Geometry) -> Moves:
    most = geometry.directions * geometry.cells + 1
    return Moves(
        block(scratch, 1),
        block(scratch, 1),
        block(scratch, geometry.directions),
        block(scratch, geometry.directions),
        block(scratch, geometry.directions),
        block(scratch, most),
        block(scratch, most),
        block(scratch, 1),
        block(scratch, 1),
    )


@borrowing
def _situations(positions: Words, geometry: Geometry, situations: Words) -> None:
    bits, ranks = geometry.bits, u64(len(geometry.merges))
    for i in range(len(positions)):
        situations[i] = ZERO
    for cell in range(geometry.cells):
        shift, mask = u64(cell) * bits, (ONE << bits) - ONE
        for i in range(len(positions)):
            situations[i] = max(situations[i], (positions[i] >> shift) & mask)
    board_bits = u64(geometry.cells) * bits
    for i in range(len(positions)):
        situations[i] += (positions[i] >> board_bits) * ranks


@borrowing
def list_moves(positions: Words, geometry: Geometry, moves: Moves) -> int:
    """Fill `moves`, and return their number: one for each legal slide and each cell that may take its spawn."""
    n, boards, after, origins = len(positions), moves.boards, moves.after, moves.origins
    board_mask = (ONE << (u64(geometry.cells) * geometry.bits)) - ONE
    for i in range(n):
        boards[i] = positions[i] & board_mask
    for direction in range(geometry.directions):
        its_origins = origins[direction * n :]
        for i in range(n):
            its_origins[i] = i
    _situations(positions, geometry, moves.situations)
    all_slides(boards[:n], geometry, after, moves.open_cells, moves.before, moves.spare)
    if geometry.target:
        for slide in range(geometry.directions * n):
            after[slide] |= ZERO - holds(after[slide], geometry.target, geometry)
    return list_cells(moves.open_cells[: geometry.directions * n], moves.slides, moves.cells)


@kernel
def post_moves(scratch: Scratch, positions: Words, geometry: Geometry, deals: Deals, rank: int, outbox: Outbox) -> int:
    """Post the positions below the target that follow if `rank` is dealt. Returns how many positions it did."""
    moves, stocks, kept = (
        room_for_moves(scratch, geometry),
        block(scratch, 1),
        block(scratch, geometry.directions * geometry.cells + 1),
    )
    after, origins, slides, cells = moves.after, moves.origins, moves.slides, moves.cells
    for start in range(0, len(positions), BLOCK):
        if room_needed(outbox, u64(geometry.directions * geometry.cells * BLOCK)) > len(outbox.pages):
            return start
        words, count = positions[start : start + BLOCK], ZERO
        listed = list_moves(words, geometry, moves)
        for i in range(len(words)):
            stocks[i] = deals.following[moves.situations[i], rank]
        for move in range(listed):
            board, stock = after[slides[move]], stocks[origins[slides[move]]]
            kept[count] = board | cells[move] * u64(rank) | stock
            count += u64(stock != ZERO) & u64(board != WON)
        symmetry_pass(kept[:count], geometry, flag(True))
        post(kept[:count], geometry, outbox, cells)
    return len(positions)


@kernel
def count_hints(_scratch: Scratch, positions: Words, geometry: Geometry, deals: Deals, counts: Words) -> int:
    """How many hints each position may show, which is how many states it stands for."""
    _situations(positions, geometry, counts)
    for i in range(len(positions)):
        counts[i] = deals.hint_counts[counts[i]]
    return 0
