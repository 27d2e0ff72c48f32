"""The compiled loops: slide, spawn, reduce by symmetry, partition and deduplicate packed boards.

Each works through blocks that stay in the first-level cache, in short passes that either vectorise or
have no data-dependent branch. They see only arrays and numbers, and allocate nothing.
Indices are unsigned to spare numba's test for negative ones; mixed with a signed number they would
turn into floats, hence the `u64` constants.

This file names the kernels and what they share with their callers. The others import numba.
"""

from typing import NamedTuple

import numpy as np

from toolkit.states.native import Kernel
from toolkit.states.packing import Words

BLOCK = 512
PAGE = 256  # words in a page of an outbox; the first holds the position of the page before
HOME_HASH = 0x9E3779B97F4A7C15
SPARE = 8  # words past its end that a list may be written to


class Outbox(NamedTuple):
    """For each partition, a chain of pages of words."""

    pages: Words
    cursors: Words  # each partition's next free position in `pages`, and last the newest page
    salt: np.uint64  # a word's partition is the top bits of this times its skeleton


class Step(NamedTuple):
    """What the threads of `advance` share.

    The plan ends on the *shelves*: first the one to fill from the inboxes, then the sources. Each is the address of
    a directory, its number of partitions, and the rank to spawn. A directory has each partition's address and length.
    """

    inboxes: Words  # the address and length of each sender's pages
    cursors: Words  # by sender
    plan: Words
    taken: Words  # by worker: first, how many tasks of its range have been taken


class Desk(NamedTuple):
    """What one thread of `advance` keeps."""

    found: Words  # the words that the directory points to
    words: Words
    slots: Words  # a hash table, empty between uses
    states: Words
    notes: Words
    tally: Words  # by 2 * largest rank + whether dead, and then the number of images


PAUSED, TASKS, WORKERS, LISTING, TALLIED, SOURCES, SHELVES = range(7)  # a plan
FOUND, WORDS, SLOTS, STATES, OUTBOX, FINISHED = range(6)  # what `advance` is short of: a field of its desk, or else
WORKER, FOUND_SO_FAR, STATES_SO_FAR, OPEN_TASK, NEEDED, SPAWNED, NOTES = range(7)  # notes
STATE, FUNCTION, FRAME, SCRATCH, RESULT = range(5)  # a mailbox of the relay
DONE, POSTED, TAKEN = range(3)

advance = Kernel(f"{__name__}.forward", "advance")
post_slides = Kernel(f"{__name__}.forward", "post_slides")
post_words = Kernel(f"{__name__}.outbox", "post_words")
homes = Kernel(f"{__name__}.outbox", "homes")
post_moves = Kernel(f"{__name__}.cards", "post_moves")
count_hints = Kernel(f"{__name__}.cards", "count_hints")
drop_repeats = Kernel(f"{__name__}.lists", "drop_repeats")
lead = Kernel(f"{__name__}.relay", "lead")
serve = Kernel(f"{__name__}.relay", "serve")
