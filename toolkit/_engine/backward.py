"""The backward pass: down the layers, each valued from the tables of the layers that its spawns lead to."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from operator import call
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit._engine.executors import Threads
from toolkit._engine.kernels.lookup import fill_index, find
from toolkit._engine.kernels.memory import BLOCK
from toolkit._engine.packing import Floats, Packing, Words
from toolkit._engine.problem import Problem
from toolkit._engine.values import Column, Layer, compact
from toolkit.errors import CheckFailed

STAND_INS = np.array([0, 2**64 - 1], np.uint64)  # the first keys: for any missing board, and for any won one
SLOTS_PER_KEY = 4
CACHED_KEYS = 100_000  # a larger layer is sorted and split into regions, so that like words are found side by side
REGION_BITS = 12
NODES_PER_TASK = 2000  # less work than this does not pay for waking a thread
TASKS_PER_THREAD = 3  # a few each, so that a slow one delays the layer little


class Index:
    """Finds words among the keys of a layer, by a hash table of their places.

    If many words are `rising`, those that share their highest bits, in Threes! the deck, share a region of slots.
    """

    def __init__(self, pieces: list[Words], rising: bool = False, sort: bool = False) -> None:
        self.keys = np.concatenate([STAND_INS, *pieces])
        self.words = words = self.keys[len(STAND_INS) :]
        if sort:
            words.sort()
        starts, shift = np.zeros(1, np.intp), 0
        if (rising or sort) and len(words) > CACHED_KEYS:
            shift = max(0, int(words[-1]).bit_length() - REGION_BITS)
            starts = words.searchsorted(np.arange((int(words[-1]) >> shift) + 1, dtype=np.uint64) << np.uint64(shift))
        self._regions = (SLOTS_PER_KEY * np.append(starts, len(self.keys))).astype(np.uint64)
        self._slots = np.zeros(SLOTS_PER_KEY * len(self.keys), np.uint32)
        self.fields = [
            *(array.ctypes.data for array in (self.keys, self._slots, self._regions)),
            len(starts) - 1,
            shift,
        ]
        self.bytes = self.keys.nbytes + self._slots.nbytes
        fill_index(self.keys, np.array(self.fields, np.uint64))

    def places(self, words: Words) -> Words:
        """Among the keys; 0 for a word that is not there."""
        find(words, np.array(self.fields, np.uint64), places := np.empty(len(words), np.uint64))
        return places


class Nodes(NamedTuple):
    """A layer that waits for the backward pass. Its words are cut in two, to spare the bytes that none of them uses."""

    low: NDArray[np.uint32]
    high: NDArray[Any]  # empty if all are 0

    @classmethod
    def of(cls, pieces: list[Words], packing: Packing) -> "Nodes":
        highest = (2 ** (packing.board_bits + packing.stock_bits) - 1) >> 32
        high = [piece >> np.uint64(32) for piece in pieces] if highest else [STAND_INS[:0]]
        return cls(
            np.concatenate(pieces, dtype=np.uint32, casting="unsafe"),
            np.concatenate(high, dtype=np.min_scalar_type(highest), casting="unsafe"),
        )

    def words(self) -> Words:
        return self.high.astype(np.uint64) << np.uint64(32) | self.low if len(self.high) else self.low.astype(np.uint64)

    def indexed(self, in_order: bool) -> Index:
        """Sorted if that is wanted, or pays. Half words sort more than twice as fast."""
        if (sort := in_order or len(self.low) > CACHED_KEYS) and not len(self.high):
            self.low.sort()
        return Index([self.words()], rising=sort, sort=sort and bool(len(self.high)))


class Table(NamedTuple):
    nodes: Index
    values: Floats  # by column and key; the columns of tiles that every board of the layer has made are left out
    addresses: list[int]  # its row in the kernels' `later`
    won: Floats  # stands for those columns

    @property
    def bytes(self) -> int:
        return self.nodes.bytes + self.values.nbytes


def check_found(problem: Problem, tile_sum: int, found: bool) -> None:
    """The two passes check each other, unless the problem leaves nodes out on purpose."""
    if not found and not problem.keep:
        raise CheckFailed(f"a move from the tile sum {tile_sum:,} leads to a board that the sweep missed")


class Valuer(ABC):
    """What a question adds to the backward pass: its columns of values, and the kernel that fills them.

    The columns that stay open longest come first. The kernel shares its slides, spawns and look-ups among them.
    """

    def __init__(self, problem: Problem, columns: Sequence[Column]) -> None:
        self.problem, self.columns = problem, columns
        self._won = _won_column(len(STAND_INS))
        self._empty = self.table(0, Index([]))

    @abstractmethod
    def fill(self, later: Words, values: Floats, nodes: Words, first: int) -> bool:
        """Fill `values[:, first:]` for the nodes. False if a move leads to a node that is missing.

        For each rank that can spawn, `later` has the `Table.addresses` of the layer that it leads to.
        """

    def open_columns(self, tile_sum: int) -> int:
        return sum(tile_sum <= column.open_until for column in self.columns)

    def table(self, tile_sum: int, index: Index) -> Table:
        """With the values of its nodes still to be filled in."""
        values, won = np.empty((self.open_columns(tile_sum), len(index.keys))), self._won
        values[:, : len(STAND_INS)] = 0, 1
        if (closed := len(self.columns) - len(values)) and len(won) < len(index.keys):
            won = self._won = _won_column(len(index.keys) * 9 // 8)
        first, step = values.ctypes.data, values.strides[0]
        columns = [first + column * step for column in range(len(values))] + [won.ctypes.data] * closed
        return Table(index, values, [*index.fields, *columns], won)

    def filling(self, later: Mapping[int, Table], values: Floats) -> Callable[[Words, int], bool]:
        """`fill`, for tables by rank, which must outlast the function."""
        rows = [later.get(rank, self._empty).addresses for rank in range(self.problem.packing.top_rank + 1)]
        return partial(self.fill, np.array(rows, np.uint64), values)


def _won_column(length: int) -> Floats:
    return np.minimum(np.arange(length, dtype=np.float64), 1)


def valued_layers(
    valuer: Valuer, nodes: dict[int, Nodes], threads: int, kept: Callable[[int], bool]
) -> Iterator[tuple[int, int, Layer | None]]:
    """In memory, by falling sum: the sum, the number of nodes, and the layer if it is to be kept. Empties `nodes`."""
    sums, tables, prepared = sorted(nodes, reverse=True), dict[int, Table](), list[Table]()
    spawns = valuer.problem.spawns

    def prepare(tile_sum: int) -> bool:
        prepared.append(valuer.table(tile_sum, nodes.pop(tile_sum).indexed(kept(tile_sum))))
        return True

    prepare(sums[0])
    with Threads(threads) as pool:
        for number, tile_sum in enumerate(sums):
            table = tables[tile_sum] = prepared.pop()
            later = {rank: tables[tile_sum + value] for rank, value in spawns.items() if tile_sum + value in tables}
            keys, fill = table.nodes.keys, valuer.filling(later, table.values)
            shares = min(threads, len(keys) // NODES_PER_TASK + 1)
            size = (len(keys) // (BLOCK * (shares * TASKS_PER_THREAD if shares > 1 else 1)) + 1) * BLOCK
            tasks: list[tuple[Any, ...]] = [(prepare, following) for following in sums[number + 1 : number + 2]]
            tasks += [(fill, keys[first : first + size], first) for first in range(len(STAND_INS), len(keys), size)]
            found = pool.map(call, tasks) if shares > 1 else [call(*task) for task in tasks]
            check_found(valuer.problem, tile_sum, all(found))
            while (oldest := next(iter(tables))) >= tile_sum + max(spawns.values(), default=1):
                del tables[oldest]
            yield tile_sum, len(table.nodes.words), _kept(valuer.columns, table) if kept(tile_sum) else None


def _kept(columns: Sequence[Column], table: Table) -> Layer:
    layer: dict[str, Any] = {"word": table.nodes.words} | {column.name: 1.0 for column in columns}
    for column, values in zip(columns, table.values, strict=False):
        layer[column.name] = compact(values[len(STAND_INS) :], column.whole)
    return layer
