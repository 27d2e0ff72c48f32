"""The exhaustive search, which alone may say "no". It drops a board only if it holds a symmetric image of it."""

import numpy as np
from numpy.typing import NDArray

from toolkit._compiling import compiled
from toolkit.reach.kernels import DEPTH, LINK, LOWER, PARENT, RANK, UPPER
from toolkit.reach.kernels.frame import canonical, scrambled
from toolkit.reach.kernels.step import ANY_COST, is_first, predecessors
from toolkit.reach.tables import RANKS, Numbers, Tables
from toolkit.states.kernels.words import signed

EXHAUSTED, OPENED, FULL, PAUSED = range(4)


@compiled
def exhaust(
    game: Tables, roots: Numbers, nodes: Numbers, keys: Numbers, slots: NDArray[np.int32], done: int, count: int,
    pause: int, scratch: Numbers, out: Numbers,
) -> tuple[int, int, int]:  # fmt: skip
    """Expand `nodes[done:count]` in order, adding their new predecessors, until `done` reaches `pause`.

    Node 0 is the board in question, and `roots` are its predecessors. `keys` holds each node's canonical words, and
    `slots` is a hash table of their indices: a power of two in size, and larger than `nodes`.
    Returns a status, `done` and `count`. If OPENED, the last node follows an opening.
    """
    while done < count:
        if done == pause:
            return PAUSED, done, count
        earlier, found = roots, len(roots)
        if done:
            upper, lower = nodes[done, UPPER], nodes[done, LOWER]
            earlier, found = out, predecessors(upper, lower, signed(RANKS), signed(ANY_COST), game, scratch, out)
        for index in range(found):
            upper, lower, link = earlier[index, UPPER], earlier[index, LOWER], earlier[index, LINK]
            key_upper, key_lower = canonical(upper, lower, game.rows, game.cols)
            slot = scrambled(key_upper, key_lower) & len(slots) - 1
            while slots[slot] and (keys[slots[slot], UPPER] != key_upper or keys[slots[slot], LOWER] != key_lower):
                slot = slot + 1 & len(slots) - 1
            if slots[slot]:
                continue
            if count == len(nodes):
                return FULL, done, count
            slots[slot], keys[count, UPPER], keys[count, LOWER] = count, key_upper, key_lower
            nodes[count, UPPER], nodes[count, LOWER], nodes[count, LINK] = upper, lower, link | done << PARENT
            nodes[count, DEPTH] = nodes[done, DEPTH] + (1 << (link >> RANK & 3))
            count += 1
            if is_first(upper, lower, game.first_afterstates):
                return OPENED, done, count
        done += 1
    return EXHAUSTED, done, count
