"""Guesses how good an afterstate is: an n-tuple network, less the board's clutter. It steers, and proves nothing."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from toolkit._compiling import borrowing, inlined
from toolkit._engine.kernels.memory import BLOCK, Scratch, block, kernel, will_read
from toolkit._engine.kernels.words import SLOT_HASH, ZERO, above, bit_count, empty_cells, signed, u64
from toolkit._engine.packing import Floats, Words
from toolkit._engine.store.files import Checksum, Location, spill_name
from toolkit.certify.problem import CertifyProblem

Weights = NDArray[np.float32]

TABLE_BITS, TUPLES = 17, 16
BITS, CELL, ONES = u64(4), u64(15), u64(0x1111_1111_1111_1111)
LARGE = 6  # tiles above this rank look alike to most tuples, so that one stage of the game teaches another
WORDS_AT_ONCE = BLOCK // TUPLES


class Network(NamedTuple):
    """An evaluator as the kernels see it."""

    masks: Words  # by tuple
    exact: int  # so many tuples, the first, tell large tiles apart
    large: np.uint64
    snake: Words  # the shifts of a path through all cells that ends in the first
    sides: tuple[np.uint64, ...]  # the cells with a neighbour on the right, those with one below, and a row's bits
    weights: Weights


def _tuples(rows: int, cols: int) -> tuple[Words, int]:
    """The `masks` and `exact` of a network."""

    def mask(down: range, across: range) -> int:
        cells = (row * cols + col for row in down if row < rows for col in across if col < cols)
        return sum(15 << 4 * (rows * cols - 1 - cell) for cell in cells)

    exact = [(range(2), range(4)), (range(4), range(2)), (range(1), range(4)), (range(2), range(3))]
    bands = [range(first, first + 2) for first in range(3)] + [range(0, 1), range(2, 3), range(3, 4)]
    alike = [(band, range(4)) for band in bands] + [(range(4), band) for band in bands]
    return np.array([mask(*cells) for cells in exact + alike], np.uint64), len(exact)


@inlined
def _excess(near: u64, far: u64) -> int:
    """Summed over the cells: by how many ranks `far` passes `near`."""
    total, low, high = ZERO, u64(0x0F0F_0F0F_0F0F_0F0F), u64(0x1010_1010_1010_1010)
    for shift in (ZERO, BITS):
        difference = ((far >> shift & low) | high) - (near >> shift & low)
        total += difference & ((difference & high) >> BITS) * CELL
    return signed(total * u64(0x0101_0101_0101_0101) >> u64(56))


@borrowing
def _pass_cell(words: Words, shift: u64, largest: Words, passed: Words, loose: Words) -> None:
    """All tiles that are `passed` become `loose` when a cell holds less than the `largest` of them."""
    for i in range(len(words)):
        rank, most, before = words[i] >> shift & CELL, largest[i], loose[i]
        passed[i] = weight = passed[i] + rank * rank + (u64(5) if rank else ZERO)
        loose[i], largest[i] = weight if rank < most else before, max(most, rank)


@borrowing
def _clutter(words: Words, network: Network, working: Words, clutter: Floats) -> None:
    """It grows with the tiles that do not fall along the snake."""
    lefts, uppers, row_bits = network.sides
    largest, passed, loose = working, working[BLOCK:], working[2 * BLOCK :]
    for i in range(len(words)):
        largest[i] = passed[i] = loose[i] = ZERO
    for shift in network.snake:
        _pass_cell(words, shift, largest, passed, loose)
    for i in range(len(words)):
        word = words[i]
        tiles = 16 - signed(bit_count(empty_cells(word, ONES, BITS)))
        rises = _excess(word & lefts, word << BITS & lefts) + _excess(word & uppers, word << row_bits & uppers)
        clutter[i] = 0.01 * (0.06 * signed(loose[i]) + 0.3 * tiles) ** 2 + 0.1 * rises


@borrowing
def _slots(words: Words, network: Network, slots: Words) -> None:
    """For each word, the slot of each tuple's weight."""
    masks, exact, weights = network.masks, network.exact, network.weights
    for i in range(len(words)):
        large = (above(words[i], network.large, ONES, BITS) >> u64(3)) * CELL
        for number in range(TUPLES):
            cells = (words[i] if number < exact else words[i] | large) & masks[number]
            slot = u64(number << TABLE_BITS) | (cells ^ cells >> u64(31)) * SLOT_HASH >> u64(64 - TABLE_BITS)
            slots[i * TUPLES + number] = slot
            will_read(weights, slot)


@borrowing
def guess(words: Words, network: Network, working: Words, values: Floats) -> None:
    """For a block of words at most, with three blocks to work in."""
    _clutter(words, network, working, values)
    weights = network.weights
    for first in range(0, len(words), WORDS_AT_ONCE):
        some = words[first : first + WORDS_AT_ONCE]
        _slots(some, network, working)
        for i in range(len(some)):
            total = np.float32(0)
            for number in range(TUPLES):
                total += weights[working[i * TUPLES + number]]
            values[first + i] = total - values[first + i]


@kernel
def _guess_all(scratch: Scratch, words: Words, network: Network, values: Floats) -> None:
    working = block(scratch, 3)
    for first in range(0, len(words), BLOCK):
        guess(words[first : first + BLOCK], network, working, values[first:])


@kernel
def _fit(scratch: Scratch, words: Words, network: Network, aims: Floats, rate: float) -> None:
    slots, weights = block(scratch, 1), network.weights
    for first in range(0, len(words), WORDS_AT_ONCE):
        some = words[first : first + WORDS_AT_ONCE]
        _slots(some, network, slots)
        for i in range(len(some)):
            error = aims[first + i]
            for number in range(TUPLES):
                error -= weights[slots[i * TUPLES + number]]
            for number in range(TUPLES):
                weights[slots[i * TUPLES + number]] += error * rate / TUPLES


class Evaluator:
    def __init__(self, problem: CertifyProblem, weights: Weights | None = None) -> None:
        rows, cols = sorted(problem.shape)
        self._problem, every = problem, 16 ** (rows * cols) - 1
        lefts = every - sum(15 << 4 * cols * row for row in range(rows))
        sides = u64(lefts), u64(every - (16**cols - 1)), u64(4 * cols)
        path = [row * cols + (cols - 1 - col if row % 2 else col) for row in range(rows) for col in range(cols)]
        snake = np.array([4 * (rows * cols - 1 - cell) for cell in reversed(path)], np.uint64)
        self.weights = np.zeros(TUPLES << TABLE_BITS, np.float32) if weights is None else weights
        self.network = Network(*_tuples(rows, cols), u64(LARGE), snake, sides, self.weights)

    @classmethod
    def read(cls, problem: CertifyProblem, place: Location, spill: Checksum) -> Self:
        (data,) = place.read(spill_name(spill), spill, [0])
        return cls(problem, np.frombuffer(data, np.float32).copy())

    def write(self, place: Location) -> Checksum:
        """As a spill, which the workers can read."""
        return place.write(None, [self.weights.tobytes()])

    def values(self, words: Words) -> Floats:
        _guess_all(words, self.network, values := np.empty(len(words)))
        return values

    def fit(self, words: Words, aims: Floats, rate: float) -> None:
        """Move what the network adds to the words' values towards the aims."""
        _fit(words, self.network, aims, rate)
