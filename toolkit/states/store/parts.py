"""A stored layer is cut into parts by hash, and a part into blocks of rising words."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit.states.packing import Words
from toolkit.states.store.bundles import Place, Seal
from toolkit.states.store.codec import decode, encoded

LAYERS = "layers"
BLOCK_ROWS = 2**17  # a plane of so many is one block of zstd. Part of the format
Floats = NDArray[np.float64]


class Part(NamedTuple):
    """The nodes of a layer whose hash begins with `number`. A part without rows has no files."""

    tile_sum: int
    number: int
    rows: int
    nodes: Seal | None = None
    values: Seal | None = None

    @property
    def blocks(self) -> int:
        return -(-self.rows // BLOCK_ROWS)

    @property
    def columns(self) -> int:
        return self.values.sections // self.blocks if self.values else 0

    def file(self, kind: str) -> str:
        return f"{LAYERS}/{self.tile_sum}/{kind}-{self.number}"

    def files(self) -> Iterator[tuple[str, Seal]]:
        return ((self.file(kind), seal) for kind, seal in (("nodes", self.nodes), ("values", self.values)) if seal)

    def with_nodes(self, place: Place, words: Words) -> "Part":
        """Write them: first the first word of each block, then each block's steps from word to word."""
        if not len(words):
            return self
        steps = (encoded(np.diff(block, prepend=block[:1])) for block in _blocks(words))
        seal = place.write(self.file("nodes"), chain([words[::BLOCK_ROWS].astype("<u8").tobytes()], steps))
        return self._replace(rows=len(words), nodes=seal)

    def with_values(self, place: Place, values: Floats) -> "Part":
        """Write them, by column and row."""
        blocks = (encoded(block) for column in values.view(np.uint64) for block in _blocks(column))
        return self._replace(values=place.write(self.file("values"), blocks))

    def first_words(self, place: Place) -> Words:
        assert self.nodes
        (data,) = place.read(self.file("nodes"), self.nodes, [0])
        return np.frombuffer(data, "<u8")

    def read_nodes(self, place: Place, blocks: range | None = None) -> Words:
        blocks = range(self.blocks) if blocks is None else blocks
        words = self._room(blocks)
        if self.nodes:
            sections = place.read(self.file("nodes"), self.nodes, [0, *(1 + block for block in blocks)])
            firsts = np.frombuffer(next(sections), "<u8")[blocks.start :]
            for data, first, block in zip(sections, firsts, _blocks(words), strict=False):
                decode(data, block)
                block[0] = first
                np.cumsum(block, out=block)
        return words

    def read_values(self, place: Place, column: int, blocks: range | None = None) -> Floats:
        blocks = range(self.blocks) if blocks is None else blocks
        values = self._room(blocks)
        if self.values:
            sections = place.read(self.file("values"), self.values, (column * self.blocks + block for block in blocks))
            for data, block in zip(sections, _blocks(values), strict=True):
                decode(data, block)
        return values.view(np.float64)

    def _room(self, blocks: range) -> Words:
        return np.empty(min(self.rows, blocks.stop * BLOCK_ROWS) - blocks.start * BLOCK_ROWS, np.uint64)


def _blocks(numbers: Words) -> Iterator[Words]:
    return (numbers[start : start + BLOCK_ROWS] for start in range(0, len(numbers), BLOCK_ROWS))


class StoredLayer(NamedTuple):
    tile_sum: int
    parts: Sequence[Part]  # a power of two of them
    counts: dict[str, Any] | None = None

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts)

    @property
    def solved(self) -> bool:
        return all(part.values or not part.rows for part in self.parts)

    def to_json(self) -> dict[str, Any]:
        parts = [[part.rows, part.nodes, part.values] for part in self.parts]
        return {"sum": self.tile_sum, "counts": self.counts, "parts": parts}

    @classmethod
    def from_json(cls, layer: dict[str, Any]) -> "StoredLayer":
        parts = [
            Part(layer["sum"], number, rows, nodes and Seal(*nodes), values and Seal(*values))
            for number, (rows, nodes, values) in enumerate(layer["parts"])
        ]
        return cls(layer["sum"], parts, layer["counts"])
