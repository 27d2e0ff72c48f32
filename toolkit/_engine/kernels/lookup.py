"""Filling and searching the hash table of an `Index`."""

import numpy as np

from toolkit._compiling import borrowing, inlined
from toolkit._engine.kernels.memory import BLOCK, Scratch, block, kernel, pointer, stack_block, will_read, words_at
from toolkit._engine.kernels.words import ONE, SLOT_HASH, ZERO, keep, u64
from toolkit._engine.packing import Words

HALF = u64(32)
KEYS, SLOTS, REGIONS, LAST_REGION, REGION_SHIFT, INDEX_FIELDS = range(6)  # the fields of an index


@borrowing
def _first_tries(words: Words, index: Words, tries: Words) -> u64:
    """A *try* is a slot in the high half, and the word's number in the low. Returns the number of slots.

    An index with regions is too large for the cache, so each pass over it asks for what the next one reads.
    """
    regions, last, shift = pointer(index[REGIONS], np.uint64), index[LAST_REGION], index[REGION_SHIFT]
    size: u64 = regions[last + ONE]
    if last == ZERO:
        for i in range(len(words)):
            tries[i] = ((words[i] * SLOT_HASH) >> HALF) * size >> HALF << HALF | u64(i)
        return size
    slot_pairs = words_at(index[SLOTS], size >> ONE)
    for i in range(len(words)):
        region = min(words[i] >> shift, last)
        start, end = regions[region], regions[region + ONE]
        slot = start + (((words[i] * SLOT_HASH) >> HALF) * (end - start) >> HALF)
        tries[i] = slot << HALF | u64(i)
        will_read(slot_pairs, slot >> ONE)
    return size


@inlined
def _next_try(tried: u64, size: u64) -> u64:
    return tried + (ONE << HALF) if (tried >> HALF) + ONE < size else tried << HALF >> HALF


@kernel
def fill_index(scratch: Scratch, keys: Words, index: Words) -> int:
    slots, tries = pointer(index[SLOTS], np.uint32), block(scratch, 4)
    for first in range(1, len(keys), 4 * BLOCK):
        words = keys[first : first + 4 * BLOCK]
        size, count = _first_tries(words, index, tries), u64(len(words))
        while count:
            left = ZERO
            for i in range(count):
                tried = tries[i]
                held = u64(slots[tried >> HALF])
                slots[tried >> HALF] = held + (u64(first) + (tried << HALF >> HALF)) * u64(held == ZERO)
                tries[left] = _next_try(tried, size)
                left += u64(held != ZERO)
            count = left
    return 0


@borrowing
def look_up(words: Words, index: Words, places: Words, tries: Words) -> bool:
    """Find the place of each word among a layer's keys. One that is not there gets the place 0, and makes it False."""
    keys, slots = pointer(index[KEYS], np.uint64), pointer(index[SLOTS], np.uint32)
    size, count = _first_tries(words, index, tries), ZERO
    first_key, differences = words_at(index[KEYS], ONE), words_at(stack_block(), u64(BLOCK))
    for i in range(len(words)):
        places[i] = place = u64(slots[tries[i] >> HALF])
        will_read(first_key, place)
    for first in range(0, len(words), BLOCK):
        some, its_places = words[first : first + BLOCK], places[first:]
        for i in range(len(some)):
            differences[i] = keys[its_places[i]] ^ some[i]
        count = keep(tries[first:], differences[: len(some)], tries, count)
    least = ONE
    while count:
        left = ZERO
        for i in range(count):
            tried = _next_try(tries[i], size)
            word, place = tried << HALF >> HALF, u64(slots[tried >> HALF])
            places[word], tries[left], least = place, tried, min(least, place)
            left += u64(keys[place] != words[word]) & u64(place != ZERO)
        count = left
    return bool(least != ZERO)


@kernel
def find(scratch: Scratch, words: Words, index: Words, places: Words) -> None:
    """`look_up` for any number of words."""
    tries = block(scratch, 5)
    for first in range(0, len(words), 4 * BLOCK):
        look_up(words[first : first + 4 * BLOCK], index, places[first:], tries)
