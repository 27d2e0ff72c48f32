"""Layers of a store that one machine computes whole, in bitmaps. The files are those that the tasks would write."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from toolkit._engine.bitmap_passes import NO_VALUES, BitmapPasses
from toolkit._engine.executors import Threads
from toolkit._engine.kernels.bitmaps import deal_out
from toolkit._engine.kernels.partition import homes
from toolkit._engine.packing import Floats, Words
from toolkit._engine.partitions import NOTHING
from toolkit._engine.store import Part, Store, StoredLayer
from toolkit._engine.worker import Pool


class StoredBitmaps:
    """It holds the layers within a spawn of the last one, with their words rising."""

    def __init__(self, store: Store, pool: Pool) -> None:
        self._store, self._problem, self._memory = store, pool.plan.problem, pool.layer_memory
        self._threads = cast(Threads, pool.executor)
        self._passes: BitmapPasses | None = None
        self._nodes: dict[int, Words] = {}
        self._values: dict[int, Floats] = {}

    def takes(self, tile_sum: int, rows: int) -> bool:
        """Whether a layer of about so many nodes fits. If not, it frees its memory for the tasks."""
        if not self._memory or not self._problem.bitmap_slides:
            return False
        self._passes = self._passes or BitmapPasses(self._problem, self._threads)
        reach = max(self._problem.spawns.values())
        if not (fits := self._passes.memory(tile_sum, rows) <= self._memory):
            self._passes.forget()
        for held in (self._nodes, self._values):
            for far in [other for other in held if not fits or abs(other - tile_sum) > reach]:
                del held[far]
        return fits

    def computed(self, tile_sum: int, parts: int, feeds: Sequence[tuple[StoredLayer, int]]) -> StoredLayer:
        assert self._passes
        sources = [(self._words(layer.tile_sum), rank) for layer, rank in feeds]
        sources += self._problem.packed(self._problem.starts or ()).get(tile_sum, [])
        self._nodes[tile_sum] = words = self._passes.afterstates(tile_sum, sources)
        shares = self._by_part(words, words, parts)
        jobs = [(Part(tile_sum, number, 0), self._store.place, share) for number, share in enumerate(shares)]
        return StoredLayer(tile_sum, self._threads.map(Part.with_nodes, jobs))

    def solved(self, layer: StoredLayer) -> list[Part]:
        def written(part: Part, share: Words) -> Part:
            return part.with_values(self._store.place, share.view(np.float64)[None]) if part.rows else part

        assert self._passes
        self._values[layer.tile_sum] = values = self._passes.valued(layer.tile_sum, self._words, self._solved)
        shares = self._by_part(self._words(layer.tile_sum), values.view(np.uint64), len(layer.parts))
        return self._threads.map(written, zip(layer.parts, shares, strict=True))

    def _by_part(self, words: Words, numbers: Words, parts: int) -> list[Words]:
        """The numbers, one for each word, by the part of that word."""
        if parts == 1:
            return [numbers]
        homes(words, self._problem.geometry, hashes := np.empty_like(words))
        dealt, ends = np.empty_like(numbers), np.zeros(parts, np.uint64)
        deal_out(numbers, hashes, np.uint64(65 - parts.bit_length()), dealt, ends)
        return np.split(dealt, ends[:-1].tolist())

    def _stored_words(self, tile_sum: int) -> list[Words]:
        parts = self._store.layers[tile_sum].parts if tile_sum in self._store.layers else []
        return self._threads.map(Part.read_nodes, [(part, self._store.place) for part in parts])

    def _words(self, tile_sum: int) -> Words:
        assert self._passes
        if tile_sum not in self._nodes:
            pieces = self._stored_words(tile_sum) or [NOTHING]
            self._nodes[tile_sum] = (
                self._passes.marked(tile_sum, [(piece, 0) for piece in pieces]).words(self._threads)
                if pieces[1:]
                else pieces[0]
            )
        return self._nodes[tile_sum]

    def _solved(self, tile_sum: int) -> tuple[Words, Floats]:
        if not len(words := self._words(tile_sum)) or tile_sum in self._values:
            return words, self._values.pop(tile_sum, NO_VALUES)
        values = [part.read_values(self._store.place, 0) for part in self._store.layers[tile_sum].parts]
        return words, np.concatenate(values)[np.concatenate(self._stored_words(tile_sum)).argsort(kind="stable")]
