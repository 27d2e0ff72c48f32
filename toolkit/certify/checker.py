"""The loss of a set of afterstates, in integers that are rounded up. It shares no code with the search.

The loss of a state is the least among its slides: 0 for one that makes the tile, that of its afterstate if the set
lists it, and else 1. The loss of an afterstate is the mean over its spawns. So any set gives a true bound.

Here every board has four rows of four cells of four bits, with the first cell highest. A smaller one lies top left.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache, partial
from itertools import groupby, permutations, product
from math import lcm
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit._compiling import compiled, inlined

Words = NDArray[np.uint64]
Mapper = Callable[[Callable[..., Any], Iterable[tuple[Any, ...]]], list[Any]]
u64 = np.uint64

LOST = 2**50  # the loss 1
BATCH = 32
WORDS_PER_TASK = 8192


class Claim(NamedTuple):
    rows: int  # no more than the columns
    cols: int
    odds: Mapping[int, Fraction]  # by rank. With a common denominator up to 1000, sixteen weighted losses fit a word
    rank: int  # of the tile
    board: tuple[tuple[int, ...], ...] | None  # its ranks, in place of the openings


class Listed(NamedTuple):
    """A layer, as a hash table. An empty slot has the key 0."""

    keys: Words
    losses: Words


@cache
def _slid_rows(rank: int) -> NDArray[np.uint32]:
    """Each row after a slide to the left. One that then holds the tile has a seventeenth bit."""
    table = []
    for row in product(range(16), repeat=4):
        slid = []
        for tile, run in groupby(filter(None, row)):
            pairs, single = divmod(len(list(run)), 2)
            slid += [min(tile + 1, 15)] * pairs + [tile] * single
        table.append(sum(tile << 12 - 4 * col for col, tile in enumerate(slid)) | (rank in slid) << 16)
    return np.array(table, np.uint32)


@inlined
def _mirrored(board: u64, cols: int) -> u64:
    board = (board & u64(0x0F0F_0F0F_0F0F_0F0F)) << u64(4) | board >> u64(4) & u64(0x0F0F_0F0F_0F0F_0F0F)
    board = (board & u64(0x00FF_00FF_00FF_00FF)) << u64(8) | board >> u64(8) & u64(0x00FF_00FF_00FF_00FF)
    return board << u64(16 - 4 * cols)


@inlined
def _flipped(board: u64, rows: int) -> u64:
    board = (board & u64(0x0000_FFFF_0000_FFFF)) << u64(16) | board >> u64(16) & u64(0x0000_FFFF_0000_FFFF)
    return (board << u64(32) | board >> u64(32)) << u64(64 - 16 * rows)


@inlined
def _transposed(board: u64) -> u64:
    swapped = (board ^ board >> u64(12)) & u64(0x0000_F0F0_0000_F0F0)
    board ^= swapped | swapped << u64(12)
    swapped = (board ^ board >> u64(24)) & u64(0x0000_0000_FF00_FF00)
    return board ^ (swapped | swapped << u64(24))


@inlined
def _greatest(board: u64, rows: int, cols: int) -> u64:
    """Among its reflections."""
    mirrored = _mirrored(board, cols)
    return max(max(board, mirrored), max(_flipped(board, rows), _flipped(mirrored, rows)))


@inlined
def _home(board: u64, slots: int) -> u64:
    return ((board ^ board >> u64(29)) * u64(0xBF58_476D_1CE4_E5B9) >> u64(32)) * u64(slots) >> u64(32)


@inlined
def _slot(keys: Words, board: u64, slot: u64) -> u64:
    """From `slot` on, the first that holds the board or is empty."""
    while keys[slot] != board and keys[slot] != 0:
        slot = slot + u64(1) if slot + u64(1) < len(keys) else u64(0)
    return slot


@compiled
def _insert(boards: Words, keys: Words) -> Words:
    slots = np.empty_like(boards)
    for i in range(len(boards)):
        slots[i] = _slot(keys, boards[i], _home(boards[i], len(keys)))
        keys[slots[i]] = boards[i]
    return slots


@compiled
def _state_losses(states: Words, rows: int, cols: int, table: NDArray[np.uint32], keys: Words, losses: Words) -> Words:
    count = len(states)
    boards, least = np.empty(4 * count, u64), np.full(count, LOST, u64)
    left, right, up, down = boards.reshape(4, count)
    for i in range(count):  # every slide is one to the left, on some image
        left[i], right[i] = states[i], _mirrored(states[i], cols)
        up[i], down[i] = _transposed(states[i]), _transposed(_flipped(states[i], rows))
    for images in (left, right, up, down):
        for i in range(count):
            slid, marks = u64(0), u64(0)
            for shift in (u64(0), u64(16), u64(32), u64(48)):
                row = u64(table[images[i] >> shift & u64(0xFFFF)])
                slid, marks = slid | (row & u64(0xFFFF)) << shift, marks | row
            if marks >> u64(16):
                least[i] = 0
            images[i] = slid if slid != images[i] else u64(0)
    if rows == cols:
        for i in range(4 * count):
            boards[i] = max(_greatest(boards[i], rows, cols), _greatest(_transposed(boards[i]), rows, cols))
    else:
        for i in range(4 * count):
            boards[i] = _greatest(boards[i] if i < 2 * count else _transposed(boards[i]), rows, cols)
    slots, found = np.empty_like(boards), np.empty_like(boards)
    for i in range(4 * count):  # with no branch, so that many reads are under way at once
        slots[i] = _home(boards[i], len(keys))
        found[i] = keys[slots[i]]
    crowded, collisions = np.empty_like(boards), 0
    for i in range(4 * count):
        crowded[collisions] = i
        collisions += (found[i] != boards[i]) & (found[i] != 0)
    for i in crowded[:collisions]:
        slots[i] = _slot(keys, boards[i], slots[i])
        found[i] = keys[slots[i]]
    for i in range(4 * count):
        loss = losses[slots[i] * u64(found[i] != 0)]  # a miss reads the first slot, which is in the cache
        found[i] = loss if found[i] else u64(LOST)
    for slide in found.reshape(4, count):
        for i in range(count):
            least[i] = min(least[i], slide[i])
    return least


@compiled
def _add_spawns(
    boards: Words,
    rank: int,
    weight: int,
    rows: int,
    cols: int,
    table: NDArray[np.uint32],
    keys: Words,
    losses: Words,
    totals: Words,
    cells: Words,
) -> None:
    """For each board: count its empty `cells`, and add to its total the weighted loss of the rank on each."""
    states = np.empty(16 * BATCH + 1, u64)
    for first in range(0, len(boards), BATCH):
        batch, count = range(first, min(first + BATCH, len(boards))), 0
        for i in batch:
            before = count
            for row in range(rows):
                for col in range(cols):
                    shift = u64(60 - 16 * row - 4 * col)
                    states[count] = boards[i] | u64(rank) << shift
                    count += boards[i] >> shift & u64(15) == 0
            cells[i] = count - before
        found, count = _state_losses(states[:count], rows, cols, table, keys, losses), 0
        for i in batch:
            for _ in range(cells[i]):
                totals[i] += u64(weight) * found[count]
                count += 1


class Checker:
    """Values the layers from the greatest tile sum down, holding only those that a spawn can lead to."""

    def __init__(self, claim: Claim) -> None:
        self._claim, self._later = claim, dict[int, Listed]()
        self._rules = claim.rows, claim.cols, _slid_rows(claim.rank)
        self._denominator = lcm(*(chance.denominator for chance in claim.odds.values()))
        self._first, self._loss = self._first_states(), Fraction(0)

    def _first_states(self) -> dict[int, Counter[int]]:
        """By tile sum, with their chances."""
        rows, cols, odds, _, board = self._claim
        cells = list(product(range(rows), range(cols)))
        if board:
            starts = [({(row, col): board[row][col] for row, col in cells}, Fraction(1))]
        else:
            ways = product(permutations(cells, 2), product(odds, odds))
            share = Fraction(1, len(cells) * (len(cells) - 1))
            starts = [(dict(zip(two, (a, b), strict=True)), share * odds[a] * odds[b]) for two, (a, b) in ways]
        first: dict[int, Any] = {}
        for ranks, chance in starts:
            state = sum(rank << 60 - 16 * row - 4 * col for (row, col), rank in ranks.items())
            first.setdefault(sum(2**rank for rank in ranks.values() if rank), Counter())[state] += chance
        return first

    def layers(self, sums: Iterable[int], read: Callable[[int], Words], run: Mapper) -> Iterator[tuple[int, Words]]:
        """Each tile sum, with the losses of the words that `read` gives for it. `run` may use threads."""
        listed = set(sums)
        falling = sorted(listed | self._first.keys(), reverse=True)
        prepare = partial(self._prepared, lambda tile_sum: read(tile_sum) if tile_sum in listed else np.empty(0, u64))
        boards, slots, layer = prepare(falling[0])
        for tile_sum, following in zip(falling, [*falling[1:], 0], strict=True):
            pieces = (boards[first : first + WORDS_PER_TASK] for first in range(0, len(boards), WORDS_PER_TASK))
            tasks = [partial(prepare, following), *(partial(self._losses, tile_sum, piece) for piece in pieces)]
            prepared, *found = run(lambda task: task(), [(task,) for task in tasks])
            layer.losses[slots] = losses = np.concatenate([np.empty(0, u64), *found])
            reach = tile_sum + 2 ** max(self._claim.odds)
            self._later = {tile_sum: layer} | {above: held for above, held in self._later.items() if above < reach}
            if chances := self._first.get(tile_sum):
                first = _state_losses(np.array(list(chances), u64), *self._rules, *layer)
                self._loss += sum(chance * int(loss) for chance, loss in zip(chances.values(), first, strict=True))
            yield tile_sum, losses
            boards, slots, layer = prepared

    @property
    def loss(self) -> Fraction:
        """Of the whole game, once `layers` has ended."""
        return self._loss / LOST

    def _prepared(self, read: Callable[[int], Words], tile_sum: int) -> tuple[Words, Words, Listed]:
        rows, cols, boards = self._claim.rows, self._claim.cols, read(tile_sum)
        if (rows, cols) != (4, 4):
            lines = (boards >> u64(4 * cols * (rows - 1 - row)) & u64(16**cols - 1) for row in range(rows))
            boards = sum((line << u64(64 - 16 * row - 4 * cols) for row, line in enumerate(lines)), 0 * boards)
        keys = np.zeros(4 * len(boards) + 1, u64)
        return boards, _insert(boards, keys), Listed(keys, np.empty_like(keys))

    def _losses(self, tile_sum: int, boards: Words) -> Words:
        totals, cells = np.zeros_like(boards), np.zeros_like(boards)
        for rank, chance in self._claim.odds.items():
            later = self._later.get(tile_sum + 2**rank) or Listed(np.zeros(1, u64), np.zeros(1, u64))
            _add_spawns(boards, rank, int(chance * self._denominator), *self._rules, *later, totals, cells)
        ways = np.maximum(cells, 1) * u64(self._denominator)
        return np.where(cells > 0, (totals + ways - u64(1)) // ways, u64(LOST))
