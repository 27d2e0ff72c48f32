"""Guesses how good an afterstate is: an n-tuple network, less the board's clutter. It steers, and proves nothing.

The network learns by temporal differences, from games against itself, the clutter that is still to come.
"""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from toolkit._compiling import borrowing, inlined
from toolkit._engine.kernels.memory import BLOCK, Scratch, block, kernel, will_read
from toolkit._engine.kernels.words import SLOT_HASH, WON, ZERO, above, bit_count, empty_cells, signed, u64
from toolkit._engine.packing import Floats, Words
from toolkit._engine.store.files import Checksum, Location, spill_name
from toolkit.certify.kernels import SLIDES, step
from toolkit.certify.problem import CertifyProblem

Weights = NDArray[np.float32]

TABLE_BITS, TUPLES = 17, 16
BITS, CELL, ONES = u64(4), u64(15), u64(0x1111_1111_1111_1111)
LARGE = 6  # tiles above this rank look alike to most tuples, so that one stage of the game teaches another
WORDS_AT_ONCE = BLOCK // TUPLES
GAMES_AT_ONCE = 512
HOSTILE_TRIES = 6
DISCOUNT, DEATH = 0.97, -200.0


def _tuples(rows: int, cols: int) -> tuple[Words, int]:
    """The mask of each tuple, and how many of them, the first, tell large tiles apart."""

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


@kernel
def _clutter(scratch: Scratch, words: Words, snake: Words, sides: tuple[u64, u64, u64], clutter: Floats) -> None:
    """It grows with the tiles that do not fall along the `snake`, the shifts of a path that ends in the first cell."""
    lefts, uppers, row_bits = sides
    largest, passed, loose = block(scratch, 1), block(scratch, 1), block(scratch, 1)
    for first in range(0, len(words), BLOCK):
        some = words[first : first + BLOCK]
        for i in range(len(some)):
            largest[i] = passed[i] = loose[i] = ZERO
        for shift in snake:
            _pass_cell(some, shift, largest, passed, loose)
        for i in range(len(some)):
            word = some[i]
            tiles = 16 - signed(bit_count(empty_cells(word, ONES, BITS)))
            rises = _excess(word & lefts, word << BITS & lefts) + _excess(word & uppers, word << row_bits & uppers)
            clutter[first + i] = 0.01 * (0.06 * signed(loose[i]) + 0.3 * tiles) ** 2 + 0.1 * rises


@borrowing
def _slots(words: Words, masks: Words, exact: int, large_rank: u64, weights: Weights, slots: Words) -> None:
    """For each word, the slot of each tuple's weight."""
    for i in range(len(words)):
        large = (above(words[i], large_rank, ONES, BITS) >> u64(3)) * CELL
        for number in range(TUPLES):
            cells = (words[i] if number < exact else words[i] | large) & masks[number]
            slot = u64(number << TABLE_BITS) | (cells ^ cells >> u64(31)) * SLOT_HASH >> u64(64 - TABLE_BITS)
            slots[i * TUPLES + number] = slot
            will_read(weights, slot)


@kernel
def _network(
    scratch: Scratch, words: Words, masks: Words, exact: int, large: u64, weights: Weights, sums: Floats
) -> None:
    slots = block(scratch, 1)
    for first in range(0, len(words), WORDS_AT_ONCE):
        some = words[first : first + WORDS_AT_ONCE]
        _slots(some, masks, exact, large, weights, slots)
        for i in range(len(some)):
            total = np.float32(0)
            for number in range(TUPLES):
                total += weights[slots[i * TUPLES + number]]
            sums[first + i] = total


@kernel
def _fit(
    scratch: Scratch, words: Words, masks: Words, exact: int, large: u64, weights: Weights, aims: Floats, rate: float
) -> None:
    slots = block(scratch, 1)
    for first in range(0, len(words), WORDS_AT_ONCE):
        some = words[first : first + WORDS_AT_ONCE]
        _slots(some, masks, exact, large, weights, slots)
        for i in range(len(some)):
            error = aims[first + i]
            for number in range(TUPLES):
                error -= weights[slots[i * TUPLES + number]]
            for number in range(TUPLES):
                weights[slots[i * TUPLES + number]] += error * rate / TUPLES


class Evaluator:
    def __init__(self, problem: CertifyProblem, weights: Weights | None = None) -> None:
        rows, cols = sorted(problem.shape)
        self._problem, self._tuples = problem, (*_tuples(rows, cols), u64(LARGE))
        every = 16 ** (rows * cols) - 1
        lefts = every - sum(15 << 4 * cols * row for row in range(rows))
        self._sides = u64(lefts), u64(every - (16**cols - 1)), u64(4 * cols)
        path = [row * cols + (cols - 1 - col if row % 2 else col) for row in range(rows) for col in range(cols)]
        self._snake = np.array([4 * (rows * cols - 1 - cell) for cell in reversed(path)], np.uint64)
        self.weights = np.zeros(TUPLES << TABLE_BITS, np.float32) if weights is None else weights

    @classmethod
    def read(cls, problem: CertifyProblem, place: Location, spill: Checksum) -> Self:
        (data,) = place.read(spill_name(spill), spill, [0])
        return cls(problem, np.frombuffer(data, np.float32).copy())

    def write(self, place: Location) -> Checksum:
        """As a spill, which the workers can read."""
        return place.write(None, [self.weights.tobytes()])

    def _clutter(self, words: Words) -> Floats:
        _clutter(words, self._snake, self._sides, clutter := np.empty(len(words)))
        return clutter

    def values(self, words: Words) -> Floats:
        _network(words, *self._tuples, self.weights, sums := np.empty(len(words)))
        return sums - self._clutter(words)

    def fit(self, words: Words, values: Floats, rate: float) -> None:
        """Move the words' values towards these."""
        _fit(words, *self._tuples, self.weights, values + self._clutter(words), rate)

    def train(self, moves: int, rate: float, seed: list[int]) -> None:
        """A hostile dealer draws several spawns, and takes the worst. Against it, every move costs 1 more."""
        problem, rng, games = self._problem, np.random.default_rng(seed), np.arange(GAMES_AT_ONCE)
        tries = HOSTILE_TRIES if problem.hostile else 1
        states = tries * GAMES_AT_ONCE
        starts = np.concatenate([words for words, _ in problem.first_states.values()])
        ranks, odds = np.array(list(problem.odds), np.uint64), np.cumsum(list(problem.odds.values()))[:-1]
        boards, slides = np.zeros(GAMES_AT_ONCE, np.uint64), np.empty(SLIDES * states, np.uint64)
        for _ in range(moves // states):
            spawns = ranks[odds.searchsorted(rng.random((tries, GAMES_AT_ONCE)))]
            if len(over := np.flatnonzero((boards == 0) | (boards == WON))):
                boards[over], spawns[:, over] = starts[over % len(starts)], 0
            draws = rng.integers(2**32, size=states, dtype=np.uint64)
            step(np.tile(boards, tries), draws, spawns.ravel(), problem.geometry, slides)
            values = self.values(slides)
            values[slides == 0], values[slides == WON] = DEATH, 0
            best = values.reshape(SLIDES, states).argmax(axis=0) * states + np.arange(states)
            taken = best[values[best].reshape(tries, -1).argmin(axis=0) * GAMES_AT_ONCE + games]
            _fit(boards, *self._tuples, self.weights, DISCOUNT * values[taken] - problem.hostile, rate)
            boards = slides[taken]
