"""Value tables in a store: how its manifest describes them, and reading them without any kernel."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toolkit.errors import InputError
from toolkit.games import Board
from toolkit.games.dealers import Stock
from toolkit.games.rules import Position
from toolkit.solve.objectives import WINS, Objective
from toolkit.solve.start import Given
from toolkit.solve.tables import Column, Layer, Tables
from toolkit.solve.valuing import in_columns
from toolkit.states.job import Job
from toolkit.states.kernels import HOME_HASH
from toolkit.states.packing import Packing, Words
from toolkit.states.store import Part, Store, jobs

KIND = "values"
REMEDY = "The command that made it computes that again with --repair"
CACHED_BLOCKS, CACHED_LAYERS = 64, 8


def described(
    job: Job, names: tuple[str, ...], objectives: tuple[Objective, ...], start: Given | None
) -> dict[str, Any]:
    """The `job` of the manifest."""
    return {
        **jobs.described(KIND, job),
        "objectives": list(names),
        "columns": [[aim.name, aim.spawns] for aim in in_columns(job, objectives)],
        "board": start and start.board.to_json(),
    }


def check_holds(store: Store, names: tuple[str, ...], start: Given | None) -> None:
    """That a finished store can answer what is asked, and is whole."""
    job = store.job or {}
    held = job["objectives"]
    if missing := [name for name in names if name not in held and not (WINS in held and ":" in name)]:
        raise InputError(
            f"the store {store.name} holds the objectives {', '.join(held)}, and not {', '.join(missing)}; "
            "choose another folder"
        )
    if start is None and job["board"] is not None:
        raise InputError(f"the store {store.name} holds only what follows one board; give --board, or another folder")
    store.check()


def stored_tables(store: Store) -> Tables:
    reader = _Reader(store)
    if store.segments:
        return Tables(reader.packing, reader.segment, (store.summary or {})["nodes"])
    return Tables(reader.packing, reader.layer, sum(layer.rows for layer in store.layers.values()), reader.block)


class _Columns(Mapping[str, Column]):
    """A `Layer` that reads a column when it is asked for."""

    def __init__(self, names: Mapping[str, int | None], read: Callable[[int | None], Column]) -> None:
        self._names, self._read = names, read

    def __getitem__(self, name: str) -> Column:
        return self._read(self._names[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class _Reader:
    def __init__(self, store: Store) -> None:
        self._store, self._job = store, store.job or {}
        stocks = tuple(Stock(tuple(deck), *rest) for deck, *rest in self._job["stocks"])
        self.packing = Packing((self._job["rows"], self._job["cols"]), self._job["top_rank"], stocks)
        self._names = {"word": None} | {name: number for number, (name, _) in enumerate(self._job.get("columns", ()))}
        self._first_words = lru_cache(CACHED_BLOCKS)(partial(Part.first_words, place=store.place))
        self._of_block = lru_cache(CACHED_BLOCKS)(self._column)
        self._of_layer, self._order = lru_cache(CACHED_LAYERS)(self._layer_column), lru_cache(2)(self._rising_order)

    def __reduce__(self) -> tuple[type["_Reader"], tuple[Store]]:
        return _Reader, (self._store,)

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
