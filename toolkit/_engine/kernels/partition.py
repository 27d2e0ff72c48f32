"""Posting words to partitions, so that each partition can be deduplicated in cache.

A board's partition depends on its *skeleton*: the tiles too large to spawn, up to symmetry. A spawn keeps it there.
"""

from typing import NamedTuple

import numpy as np

from toolkit._compiling import borrowing, inlined
from toolkit._engine.kernels.memory import (
    BLOCK,
    LINE_WORDS,
    Scratch,
    block,
    kernel,
    will_read,
    will_write,
    words_at,
)
from toolkit._engine.kernels.symmetry import symmetry_pass
from toolkit._engine.kernels.words import ONE, ZERO, above, flag, hash_shift, signed, u64
from toolkit._engine.packing import HOME_HASH, Words
from toolkit._engine.tables import Geometry

PAGE = u64(256)  # words in a page of an outbox; the first holds the position of the page before
AHEAD = 32  # words. A page was last read by another core, and takes hundreds of nanoseconds to come back


class Outbox(NamedTuple):
    """What one thread posts: for each partition, a chain of pages of words."""

    pages: Words
    cursors: Words  # each partition's next free position in `pages`, and last the newest page
    salt: np.uint64  # a word's partition is the top bits of this times its skeleton


class Inbox(NamedTuple):
    """The outboxes of all threads, by sender."""

    pages: Words  # their address and length
    cursors: Words


@borrowing
def _skeletons(words: Words, geometry: Geometry, skeletons: Words) -> None:
    """Of words that are their own least images."""
    ones, bits, small = geometry.ones, geometry.bits, geometry.small
    for i in range(len(words)):
        large = above(words[i], small, ones, bits)
        skeletons[i] = words[i] & (large | large - (large >> (bits - ONE)))
    if geometry.small:
        symmetry_pass(skeletons[: len(words)], geometry, flag(True))


@borrowing
def post(words: Words, geometry: Geometry, outbox: Outbox, partitions: Words) -> None:
    """Append each word, a least image, to its partition's chain of pages. `partitions` is scratch space."""
    pages, cursors, salt = outbox
    newest, shift = u64(len(cursors) - 1), hash_shift(len(cursors) - 1)
    _skeletons(words, geometry, partitions)
    for i in range(len(words)):
        partitions[i] = (partitions[i] * salt) >> shift
    for i in range(len(words)):
        partition = partitions[i]
        position = cursors[partition]
        if position % PAGE == ZERO:
            page = cursors[newest] + PAGE  # position 0 ends a chain, so page 0 stays unused
            cursors[newest] = page
            pages[page] = position
            position = page + ONE
            for word in range(0, AHEAD, LINE_WORDS):
                will_write(pages, page + u64(4) * PAGE + u64(word))
        will_write(pages, position + u64(AHEAD))
        pages[position] = words[i]
        cursors[partition] = position + ONE


@inlined
def room_needed(outbox: Outbox, words: u64) -> u64:
    """The length of pages that is sure to take so many more words."""
    return u64(outbox.cursors[-1] + words + words // u64(128) + (min(words, u64(len(outbox.cursors))) + u64(2)) * PAGE)


@kernel
def post_words(scratch: Scratch, words: Words, geometry: Geometry, outbox: Outbox) -> int:
    """Post the least image of each word. Returns how many it did: fewer than all if the outbox is full."""
    least, spare = block(scratch, 1), block(scratch, 1)
    for start in range(0, len(words), BLOCK):
        if room_needed(outbox, u64(BLOCK)) > len(outbox.pages):
            return start
        given = words[start : start + BLOCK]
        for i in range(len(given)):
            least[i] = given[i]
        symmetry_pass(least[: len(given)], geometry, flag(True))
        post(least[: len(given)], geometry, outbox, spare)
    return len(words)


@kernel
def homes(_scratch: Scratch, words: Words, geometry: Geometry, hashes: Words) -> int:
    """For least images: the hashes whose top bits are their partitions."""
    _skeletons(words, geometry, hashes)
    for i in range(len(words)):
        hashes[i] *= u64(HOME_HASH)
    return 0


@borrowing
def gather(inbox: Inbox, partition: u64, words: Words) -> u64:
    """Copy what all have posted to a partition, as far as `words` has room. Returns how much there is."""
    count = ZERO
    for sender in range(len(inbox.cursors)):
        pages, end = words_at(inbox.pages[sender, 0], inbox.pages[sender, 1]), inbox.cursors[sender, partition]
        while end:
            page = (end - ONE) // PAGE * PAGE
            for word in range(0, signed(PAGE) if pages[page] else 0, LINE_WORDS):
                will_read(pages, pages[page] - PAGE + u64(word))
            posted, into = pages[page + ONE : end], words[count:]
            for i in range(min(len(posted), len(into))):
                into[i] = posted[i]
            count, end = count + u64(len(posted)), pages[page]
    return count
