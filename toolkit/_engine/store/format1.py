"""Reading the value tables of format 1: whole layers, uncompressed, in segments."""

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toolkit._engine.store.files import Location

SEGMENTS = "layers-*.npy"


class Segments:
    def __init__(self, place: Location, segments: list[dict[str, Any]]) -> None:
        self._place, self._segments = place._replace(remedy="Compute it again in an empty folder"), segments
        self._rows = lru_cache(maxsize=64)(self._mapped)  # each mapping holds a file open
        self._checked: set[str] = set()
        self.bytes = sum(segment["bytes"] for segment in segments)
        self._places: dict[int, tuple[int, slice]] = {}
        for number, segment in enumerate(segments):
            first = 0
            for tile_sum, rows in segment["layers"]:
                self._places[tile_sum] = number, slice(first, first + rows)
                first += rows

    def check(self, thoroughly: bool) -> None:
        self._checked.clear()
        for segment in self._segments:
            self._check(segment, thoroughly)

    def _check(self, segment: dict[str, Any], thoroughly: bool) -> Path:
        name = Path(segment["file"]).name
        self._place.check_size(name, segment["bytes"])
        if thoroughly and name not in self._checked:
            with self._place.naming_failures("read"), open(self._place.folder / name, "rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != segment["sha256"]:
                    raise self._place.damaged(f"{name} does not match its checksum")
            self._checked.add(name)
        return self._place.folder / name

    def _mapped(self, number: int) -> NDArray[Any]:
        path = self._check(self._segments[number], thoroughly=True)
        with self._place.naming_failures("read"):
            return np.asarray(np.load(path, mmap_mode="r"))

    def layer(self, tile_sum: int) -> dict[str, Any] | None:
        if tile_sum not in self._places:
            return None
        number, span = self._places[tile_sum]
        rows = self._rows(number)[span]
        return {**self._segments[number]["constants"], **{name: rows[name] for name in rows.dtype.names or ()}}
