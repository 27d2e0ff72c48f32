"""Finding words among the keys of a layer, by a hash table of their places."""

import numpy as np

from toolkit.solve import kernels
from toolkit.states.native.calls import address
from toolkit.states.packing import Words

STAND_INS = np.array([0, 2**64 - 1], np.uint64)  # the first keys: where empty slots point, and any won board
SLOTS_PER_KEY = 4
CACHED_KEYS = 100_000  # a larger layer is sorted and split into regions, so that like words are found side by side
REGION_BITS = 12


class Index:
    """If many words are `rising`, those that share their highest bits, in Threes! the deck, share a region of slots."""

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
        self.fields = [*map(address, (self.keys, self._slots, self._regions)), len(starts) - 1, shift]
        self.bytes = self.keys.nbytes + self._slots.nbytes
        kernels.fill_index(self.keys, np.array(self.fields, np.uint64))

    @classmethod
    def of(cls, pieces: list[Words], in_order: bool) -> "Index":
        """Sorted if that is wanted, or pays."""
        return cls(pieces, sort=in_order or sum(map(len, pieces)) > CACHED_KEYS)

    def places(self, words: Words) -> Words | None:
        """Among the keys. None if a word is not there."""
        places = np.empty(len(words), np.uint64)
        return places if kernels.find(words, np.array(self.fields, np.uint64), places) else None
