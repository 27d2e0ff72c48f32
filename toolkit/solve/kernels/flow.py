"""The loops that carry probabilities forward under a policy."""

from toolkit._compiling import borrowing
from toolkit.solve.kernels import Floats, Indices
from toolkit.states.kernels import BLOCK
from toolkit.states.kernels.memory import Scratch, block
from toolkit.states.kernels.slides import all_slides
from toolkit.states.kernels.symmetry import symmetry_pass
from toolkit.states.kernels.words import flag
from toolkit.states.packing import Geometry, Words


@borrowing
def slide_all_ways(scratch: Scratch, boards: Words, geometry: Geometry, after: Words, open_cells: Words) -> int:
    """Fill both arrays by direction and board."""
    slid, cells, before, spare = block(scratch, 4), block(scratch, 4), block(scratch, 1), block(scratch, 1)
    for start in range(0, len(boards), BLOCK):
        n = min(BLOCK, len(boards) - start)
        all_slides(boards[start : start + n], geometry, slid, cells, before, spare)
        for direction in range(4):
            for i in range(n):
                after[direction, start + i] = slid[direction * n + i]
                open_cells[direction, start + i] = cells[direction * n + i]
    return 0


@borrowing
def reduce(_scratch: Scratch, words: Words, geometry: Geometry) -> int:
    symmetry_pass(words, geometry, flag(True))
    return 0


@borrowing
def pour(
    _scratch: Scratch, into: Floats, rows: Indices, source: Floats, parents: Indices, weights: Floats, shift: int
) -> int:
    for i in range(len(rows)):
        target, origin = into[rows[i], shift:], source[parents[i]]
        for discount in range(len(origin)):
            target[discount] += weights[i] * origin[discount]
    return 0
