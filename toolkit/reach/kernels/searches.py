"""The two searches.

The beam can only say "yes". Its layer t holds a few afterstates whose tile sum is 2t below the board's.
The exhaustive search alone may say "no". It drops a board only if it holds a symmetric image of it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit._compiling import borrowing, compiled, helper
from toolkit._engine.kernels.words import signed
from toolkit.reach.kernels import COST, DEPTH, LINK, LOWER, PARENT, RANK, UPPER
from toolkit.reach.kernels.long_step import long_canonical, long_predecessors, rank_on
from toolkit.reach.kernels.step import (
    ANY_COST,
    BYTES,
    NODE_WORK,
    POOL_SIZES,
    above,
    canonical,
    count_bits,
    is_first,
    predecessors,
    scrambled,
)
from toolkit.reach.tables import RANKS, UNIT, Numbers, Tables, Weights, Words

OPENED, PAUSED, STARVED, EXHAUSTED, FULL = range(5)
RAGGED, ALONG, ACROSS, ONE_WALL = map(Weights._fields.index, ("ragged", "large_along", "large_across", "one_wall"))
BLOCKED, ENCLOSED, FADING, PINNED = map(Weights._fields.index, ("blocked", "enclosed", "fading", "pinned"))
REACH, FURTHER, MARGIN, NOISE = map(Weights._fields.index, ("reach", "further", "margin", "noise"))
SMALL = 3  # the highest rank that is not part of a board's outline
TALLY = 2
TRIES = 8  # boards to expand for each place in a layer, at most
INDEX = (1 << 24) - 1


@borrowing
def step_back(upper: int, lower: int, highest: int, margin: int, game: Tables, scratch: Numbers, out: Numbers) -> int:
    if game.is_long:
        return long_predecessors(upper, lower, highest, margin, game, scratch, out)
    return predecessors(upper, lower, highest, margin, game, scratch, out)


@borrowing
def least_image(upper: int, lower: int, game: Tables) -> Words:
    return long_canonical(upper, lower, game.images) if game.is_long else canonical(upper, lower, game.rows, game.cols)


@borrowing
def layout_cost(upper: int, lower: int, game: Tables) -> int:
    filled, large = above(upper, lower, signed(0)), above(upper, lower, signed(SMALL))
    walls, weights, cost = signed(game.walls[filled]), game.weights, ANY_COST
    for axis in range(2):
        if walls >> 2 * axis & 3:
            uneven = weights[ALONG] * game.ragged[axis, large] + weights[ACROSS] * game.ragged[1 - axis, large]
            cost = min(cost, weights[RAGGED] * game.ragged[axis, filled] + uneven)
    if not (walls & 3 and walls & 12):
        cost += weights[ONE_WALL]
    share, rank = UNIT, SMALL
    while large and share > UNIT // 8:  # the next few tiles to split need a line with a gap
        rank += 1
        larger = above(upper, lower, rank)
        if large != larger:
            in_row, in_column = game.full[0, large] & ~larger, game.full[1, large] & ~larger
            trouble = weights[BLOCKED] * (count_bits(in_row) + count_bits(in_column))
            trouble += weights[ENCLOSED] * count_bits(in_row & in_column)
            cost, share, large = cost + trouble * share // UNIT, share * weights[FADING] // UNIT, larger
    least_corner = RANKS
    for corner in range(4):
        least_corner = min(least_corner, rank_on(upper, lower, game.corners[corner]))
    cost += weights[PINNED] * max(0, least_corner - SMALL)
    pulls = 0
    for cell in range(8):
        pulls += game.pull[cell, upper >> 8 * cell & 255] + game.pull[cell + 8, lower >> 8 * cell & 255]
    return int(cost + min(pulls & 0xFFFF, pulls >> 16 & 0xFFFF, pulls >> 32 & 0xFFFF, pulls >> 48))


@borrowing
def highest_split(upper: int, lower: int, reach: int) -> int:
    """The highest rank worth splitting, because the tiles below it are nearly used up."""
    smaller, highest, left = 0, 0, count_bits(above(upper, lower, signed(0)))
    for rank in range(1, RANKS):
        count = left - count_bits(above(upper, lower, rank))
        if count:
            if smaller * UNIT > reach * rank:
                break
            smaller, highest, left = smaller + (count << rank), rank, left - count
    return highest


@borrowing
def sift(heap: Numbers, place: int, size: int) -> None:
    entry = heap[place]
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += child + 1 < size and heap[child + 1] < heap[child]
        if entry <= heap[child]:
            break
        heap[place], place = heap[child], child
    heap[place] = entry


@borrowing
def cleared(seen: Numbers, entries: int) -> int:
    """Empty a hash table with room for so many entries, and return its size."""
    size = 8
    while size <= entries + entries // 2:
        size *= 2
    for slot in range(size):
        seen[slot, TALLY] = 0
    return size


@borrowing
def slot_of(seen: Numbers, size: int, upper: int, lower: int) -> int:
    """Where a hash table keeps the TALLY of this pair of words."""
    slot = scrambled(upper, lower) & size - 1
    while seen[slot, TALLY] and (seen[slot, UPPER] != upper or seen[slot, LOWER] != lower):
        slot = slot + 1 & size - 1
    seen[slot, UPPER], seen[slot, LOWER] = upper, lower
    return slot


@helper
def outline(word: int) -> int:
    return word & (word + (31 - SMALL) * BYTES >> 5 & BYTES) * 31


class Stint(NamedTuple):
    """One call of `advance`. The width is that of `level`, which falls by one every few layers past `relax`."""

    layer: int
    level: int
    relax: int
    thorough: int  # layers before this one get every predecessor
    salt: int
    work: int  # pause after about this much


@borrowing
def offer(
    earlier: Numbers, found: int, parent: int, layer: int, game: Tables, stint: Stint, pools: Numbers, sizes: Numbers
) -> None:
    """Put the predecessors of a node, with their costs, in the pools of the next two layers."""
    for index in range(found):
        upper, lower, link = earlier[index, UPPER], earlier[index, LOWER], earlier[index, LINK]
        later = layer + (link >> RANK & 3)  # a 2 lies one layer back, and a 4 two
        pool, size = later & 3, sizes[later & 3]
        if later >= stint.layer and size < pools.shape[1]:
            noise = scrambled(upper ^ stint.salt, lower) * game.weights[NOISE] >> 31
            pools[pool, size, COST] = earlier[index, COST] + layout_cost(upper, lower, game) + noise
            pools[pool, size, UPPER], pools[pool, size, LOWER] = upper, lower
            pools[pool, size, LINK] = link | parent << PARENT
            sizes[pool] += 1


@borrowing
def expand(upper: int, lower: int, thorough: bool, level: int, game: Tables, scratch: Numbers, out: Numbers) -> int:
    """`predecessors`, with the fewer choices the narrower the beam is."""
    highest, margin = RANKS, ANY_COST
    if not thorough:
        highest = highest_split(upper, lower, game.weights[REACH] + level * game.weights[FURTHER] << game.low_spawn)
        margin = game.weights[MARGIN] * (1 + level)
    return step_back(upper, lower, highest, margin, game, scratch, out)


@compiled
def advance(
    game: Tables, roots: Numbers, nodes: Numbers, starts: Numbers, stint: Stint, widths: Numbers, pools: Numbers,
    heap: Numbers, seen: Numbers, scratch: Numbers, out: Numbers,
) -> tuple[int, int, int, int]:  # fmt: skip
    """Fill the layers from `stint.layer` on, overwriting any later ones. Layer t is `nodes[starts[t]:starts[t + 1]]`.

    Node 0 is the board in question, and `roots` are its predecessors. `widths` holds, by level, the width and how many
    boards may share an outline. A layer takes the cheapest distinct boards of its pool that have a predecessor.
    Returns a status, the next layer, its level and the work done. If OPENED, the last node follows an opening.
    """
    level, work, sizes = stint.level, 0, scratch[POOL_SIZES]
    sizes[0] = sizes[1] = sizes[2] = sizes[3] = 0
    for layer in range(max(0, stint.layer - 2), stint.layer):  # the two layers before feed the first new one
        for node in range(starts[layer], starts[layer + 1]):
            earlier, found = roots, len(roots)
            if node:
                upper, lower = nodes[node, UPPER], nodes[node, LOWER]
                earlier, found = out, expand(upper, lower, layer < stint.thorough, level, game, scratch, out)
            offer(earlier, found, node, layer, game, stint, pools, sizes)
            work += NODE_WORK + found
    layer = stint.layer
    while True:
        pool, size, count = layer & 3, sizes[layer & 3], starts[layer]
        width, alike = widths[level, 0], widths[level, 1]
        if not size and not sizes[layer + 1 & 3]:
            return STARVED, layer, level, work
        if (layer > stint.layer and work > stint.work) or count + width > len(nodes):
            return PAUSED, layer, level, work
        tries, crowded = min(size, TRIES * width), size > width
        slots = cleared(seen, 2 * tries)
        for index in range(size):
            heap[index] = pools[pool, index, COST] << 24 | index
        for place in range(size // 2 - 1, -1, -1):
            sift(heap, place, size)
        while size and tries and count < starts[layer] + width:
            index, size = heap[0] & INDEX, size - 1
            heap[0] = heap[size]
            sift(heap, signed(0), size)
            upper, lower = pools[pool, index, UPPER], pools[pool, index, LOWER]
            large_upper, large_lower = least_image(outline(upper), outline(lower), game)
            others = seen[slot_of(seen, slots, ~large_upper, large_lower), TALLY]  # negative, so no board's key
            if crowded and large_upper | large_lower and others >= alike:
                continue
            key_upper, key_lower = least_image(upper, lower, game)
            slot = slot_of(seen, slots, key_upper, key_lower)
            if seen[slot, TALLY]:
                continue
            seen[slot, TALLY], tries = 1, tries - 1
            nodes[count, UPPER], nodes[count, LOWER], nodes[count, LINK] = upper, lower, pools[pool, index, LINK]
            if is_first(upper, lower, game.first_afterstates):
                starts[layer + 1] = count + 1
                return OPENED, layer + 1, level, work
            found = expand(upper, lower, layer < stint.thorough, level, game, scratch, out)
            work += NODE_WORK + found
            if found:
                offer(out, found, count, layer, game, stint, pools, sizes)
                seen[slot_of(seen, slots, ~large_upper, large_lower), TALLY] += 1
                count += 1
        starts[layer + 1], sizes[pool] = count, 0
        if level and layer > stint.relax and layer % 3 == 0:
            level -= 1
        layer += 1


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
            earlier, found = out, step_back(upper, lower, signed(RANKS), signed(ANY_COST), game, scratch, out)
            if found == len(out):  # some may be missing
                return FULL, done, count
        for index in range(found):
            upper, lower, link = earlier[index, UPPER], earlier[index, LOWER], earlier[index, LINK]
            key_upper, key_lower = least_image(upper, lower, game)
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
