"""A stored layer is cut into parts by hash, and a part into blocks of rising words."""

import threading
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import zstandard

from toolkit._engine.packing import Floats, Words
from toolkit._engine.store.files import Checksum, Location

LAYERS = "layers"
BLOCK_ROWS = 2**17  # a plane of so many is one block of zstd. Part of the format


class Part(NamedTuple):
    """The nodes of a layer whose hash begins with `number`. A part without rows has no files."""

    tile_sum: int
    number: int
    rows: int
    nodes: Checksum | None = None
    values: Checksum | None = None

    @property
    def blocks(self) -> int:
        return -(-self.rows // BLOCK_ROWS)

    @property
    def columns(self) -> int:
        return self.values.sections // self.blocks if self.values else 0

    def file(self, kind: str) -> str:
        return f"{LAYERS}/{self.tile_sum}/{kind}-{self.number}"

    def files(self) -> Iterator[tuple[str, Checksum]]:
        return (
            (self.file(kind), checksum)
            for kind, checksum in (("nodes", self.nodes), ("values", self.values))
            if checksum
        )

    def with_nodes(self, place: Location, words: Words) -> "Part":
        """Write them: first the first word of each block, then each block's steps from word to word."""
        if not len(words):
            return self
        steps = (encoded(np.diff(block, prepend=block[:1])) for block in _blocks(words))
        checksum = place.write(self.file("nodes"), chain([words[::BLOCK_ROWS].astype("<u8").tobytes()], steps))
        return self._replace(rows=len(words), nodes=checksum)

    def with_values(self, place: Location, values: Floats) -> "Part":
        """Write them, by column and row."""
        blocks = (encoded(block) for column in values.view(np.uint64) for block in _blocks(column))
        return self._replace(values=place.write(self.file("values"), blocks))

    def first_words(self, place: Location) -> Words:
        assert self.nodes
        (data,) = place.read(self.file("nodes"), self.nodes, [0])
        return np.frombuffer(data, "<u8")

    def read_nodes(self, place: Location, blocks: range | None = None) -> Words:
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

    def read_values(self, place: Location, column: int, blocks: range | None = None) -> Floats:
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
            Part(layer["sum"], number, rows, nodes and Checksum(*nodes), values and Checksum(*values))
            for number, (rows, nodes, values) in enumerate(layer["parts"])
        ]
        return cls(layer["sum"], parts, layer["counts"])


_PARAMETERS = zstandard.ZstdCompressionParameters.from_level(1, min_match=7, hash_log=10, write_content_size=False)
_thread = threading.local()


def _contexts() -> tuple[zstandard.ZstdCompressor, zstandard.ZstdDecompressor]:
    if not hasattr(_thread, "contexts"):
        _thread.contexts = zstandard.ZstdCompressor(compression_params=_PARAMETERS), zstandard.ZstdDecompressor()
    contexts: tuple[zstandard.ZstdCompressor, zstandard.ZstdDecompressor] = _thread.contexts
    return contexts


def encoded(numbers: Words) -> bytes:
    """The bits that all the numbers have, a byte with a bit for each plane that follows, and a zstd frame."""
    numbers = numbers.astype("<u8", copy=False)
    common = int(np.bitwise_and.reduce(numbers))
    varying = (common ^ int(np.bitwise_or.reduce(numbers))).to_bytes(8, "little")
    planes = [place for place in range(8) if varying[place]]
    pieces, stream = [common.to_bytes(8, "little"), bytes([sum(1 << place for place in planes)])], None
    for place in planes:
        stream = stream or _contexts()[0].compressobj(len(planes) * len(numbers))
        last = zstandard.COMPRESSOBJ_FLUSH_FINISH if place == planes[-1] else zstandard.COMPRESSOBJ_FLUSH_BLOCK
        pieces += stream.compress(numbers.view(np.uint8)[place::8].copy().data), stream.flush(last)
    return b"".join(pieces)


def decode(data: bytes, into: Words) -> None:
    into[:] = int.from_bytes(data[:8], "little")
    if planes := [place for place in range(8) if data[8] >> place & 1]:
        joined = _contexts()[1].decompress(data[9:], max_output_size=len(planes) * len(into))
        for place, plane in zip(planes, np.frombuffer(joined, np.uint8).reshape(len(planes), -1), strict=True):
            into.view(np.uint8)[place if np.little_endian else 7 - place :: 8] = plane
