"""Values by packed node, in memory or in a store. Reading them needs no compiled code."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from toolkit._engine.packing import HOME_HASH, Packing, Words
from toolkit._engine.store import Part, Store
from toolkit.games import Board, Topology
from toolkit.games.dealers import Stock
from toolkit.games.rules import Position

Numbers = NDArray[Any] | float  # one number stands for a column that holds nothing else
Layer = Mapping[str, Numbers]  # by name; "word" holds the packed boards, rising
CACHED_BLOCKS, CACHED_LAYERS = 64, 8


class Column(NamedTuple):
    """One value for each node."""

    name: str
    open_until: int  # the last tile sum with values of its own. In later layers they are all 1
    whole: bool  # they are whole numbers


@dataclass(frozen=True)
class Tables:
    packing: Packing
    layer: Callable[[int], Layer | None]  # by tile sum
    nodes: int
    block: Callable[[Position, int], Layer | None] | None = None  # the piece of a layer that would hold a node's word

    def get(self, node: Position, names: Sequence[str]) -> tuple[Any, ...] | None:
        word = self.packing.word(node)
        if word is None:
            return None
        if (layer := self.block(node, word) if self.block else self.layer(node.board.tile_sum)) is None:
            return None
        words = cast(Words, layer["word"])
        row = bisect_left(words, np.uint64(word))  # numpy's own search would first copy a store's column
        if row == len(words) or words[row] != word:
            return None
        columns = (_column(layer, name) for name in names)
        return tuple(column[row].item() if isinstance(column, np.ndarray) else column for column in columns)

    def of_words(self, tile_sum: int, words: Words, name: str) -> NDArray[np.float64]:
        """For nodes that are known to be there."""
        layer = self.layer(tile_sum) if len(words) else None
        column = _column(layer, name) if layer else 0
        if layer and isinstance(column, np.ndarray):
            return column[np.searchsorted(layer["word"], words)].astype(np.float64)
        return np.full(len(words), column, np.float64)


def _column(layer: Layer, name: str) -> Numbers:
    return layer.get(name, 0)  # tables for every tile leave out those that no game makes


def compact(values: NDArray[np.float64], whole: bool) -> Numbers:
    """A column to keep, in no more room than it needs."""
    low, high = float(values.min()), float(values.max())
    if not whole:
        return low if low == high else values.copy()
    kind: Any = np.min_scalar_type(int(high) if low >= 0 else min(int(low), -int(high) - 1))
    return int(low) if low == high else values.astype(kind)


def stored_tables(store: Store, topology: Topology) -> Tables:
    reader = _Reader(store, topology)
    if store.segments:
        return Tables(reader.packing, reader.segment, (store.summary or {})["nodes"])
    return Tables(reader.packing, reader.layer, sum(layer.rows for layer in store.layers.values()), reader.block)


class _Columns(Mapping[str, Numbers]):
    """A `Layer` that reads a column when it is asked for."""

    def __init__(self, names: Mapping[str, int | None], read: Callable[[int | None], Numbers]) -> None:
        self._names, self._read = names, read

    def __getitem__(self, name: str) -> Numbers:
        return self._read(self._names[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class _Reader:
    def __init__(self, store: Store, topology: Topology) -> None:
        self._store, self._job = store, store.job or {}
        stocks = tuple(Stock(tuple(deck), *rest) for deck, *rest in self._job["stocks"])
        self.packing = Packing(topology, self._job["top_rank"], stocks)
        self._names = {"word": None} | {name: number for number, (name, _) in enumerate(self._job.get("columns", ()))}
        self._first_words = lru_cache(CACHED_BLOCKS)(partial(Part.first_words, place=store.place))
        self._of_block = lru_cache(CACHED_BLOCKS)(self._column)
        self._of_layer, self._order = lru_cache(CACHED_LAYERS)(self._layer_column), lru_cache(2)(self._rising_order)

    def __reduce__(self) -> tuple[type["_Reader"], tuple[Store, Topology]]:
        return _Reader, (self._store, self.packing.topology)

    def segment(self, tile_sum: int) -> Layer | None:
        return self._store.segments.layer(tile_sum) if self._store.segments else None

    def _column(self, part: Part, block: int | None, column: int | None) -> NDArray[Any]:
        """The words, or a column of values, of one block or of all."""
        blocks = None if block is None else range(block, block + 1)
        if column is None:
            return part.read_nodes(self._store.place, blocks)
        if column >= part.columns:  # every board has made that tile
            return np.ones(part.rows if block is None else len(self._of_block(part, block, None)))
        values = part.read_values(self._store.place, column, blocks)
        return values if self._job["columns"][column][1] == "random" else values.astype(np.int64)

    def block(self, node: Position, word: int) -> Layer | None:
        """The one that would hold this node."""
        if (layer := self._store.layers.get(node.board.tile_sum)) is None:
            return None
        small = self._job["small_rank"]
        large = tuple(tuple(rank * (rank > small) for rank in line) for line in node.board.ranks)
        skeleton = (
            self.packing.word(Position(Board(large, node.board.tiles), node.stock)) or 0
        ) % 2**self.packing.board_bits
        part = layer.parts[skeleton * HOME_HASH % 2**64 * len(layer.parts) >> 64]
        if not part.rows:
            return None
        block = int(self._first_words(part)[1:].searchsorted(np.uint64(word), "right"))
        return _Columns(self._names, partial(self._of_block, part, block))

    def layer(self, tile_sum: int) -> Layer | None:
        return _Columns(self._names, partial(self._of_layer, tile_sum)) if tile_sum in self._store.layers else None

    def _joined(self, tile_sum: int, column: int | None) -> NDArray[Any]:
        return np.concatenate([self._column(part, None, column) for part in self._store.layers[tile_sum].parts])

    def _rising_order(self, tile_sum: int) -> NDArray[np.intp]:
        words: Words = self._joined(tile_sum, None)
        return words.argsort(kind="stable")

    def _layer_column(self, tile_sum: int, column: int | None) -> NDArray[Any]:
        return self._joined(tile_sum, column)[self._order(tile_sum)]
