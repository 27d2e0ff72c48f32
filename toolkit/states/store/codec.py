"""Compressing 64-bit numbers: each byte of them that varies forms a *plane*, and zstd takes one plane at a time."""

import threading

import numpy as np
import zstandard

from toolkit.states.packing import Words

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
