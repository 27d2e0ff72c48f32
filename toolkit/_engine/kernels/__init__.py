"""The compiled loops: slide, spawn, reduce by symmetry, partition and deduplicate packed boards.

Each works through blocks that stay in the first-level cache, in short passes that either vectorise or
have no data-dependent branch. They see only arrays and numbers, and allocate nothing.
Indices are unsigned to spare numba's test for negative ones; mixed with a signed number they would
turn into floats, hence the `u64` constants.

Importing any of them imports numba, so the rest of the engine does that only once it is about to sweep.
"""
