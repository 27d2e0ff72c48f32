"""Finding words among the keys of a layer, by a hash table of their places."""

import numpy as np

from toolkit.solve import kernels
from toolkit.states.native.calls import address
from toolkit.states.packing import Words

STAND_INS = np.array(
    [0, 2**64 - 1], np.uint64
)  # the first keys; the second is any won board. Empty slots point to the 0
SLOTS_PER_KEY = 4
CACHED_KEYS = 100_000  # a larger layer is sorted and split into regions, so that like words are found side by side
REGION_BITS = 12


class Index:
    """The words that share their highest bits, in Threes! the deck, share one region of the slots."""

    def __init__(self, pieces: list[Words], in_order: bool) -> None:
        self.keys = np.concatenate([STAND_INS, *pieces])
        self.words = words = self.keys[len(STAND_INS) :]
        if in_order or len(words) > CACHED_KEYS:
            words.sort()
        starts, shift = np.zeros(1, np.intp), 0
        if len(words) > CACHED_KEYS:
            shift = max(0, int(words[-1]).bit_length() - REGION_BITS)
            starts = words.searchsorted(np.arange((int(words[-1]) >> shift) + 1, dtype=np.uint64) << np.uint64(shift))
        self._regions = (SLOTS_PER_KEY * np.append(starts, len(self.keys))).astype(np.uint64)
        self._slots = np.zeros(SLOTS_PER_KEY * len(self.keys), np.uint32)
        self.fields = [
            *map(address, (self.keys, self._slots, self._regions)),
            len(starts) - 1,
            shift,
        ]
        kernels.fill_index(self.keys, np.array(self.fields, np.uint64))
