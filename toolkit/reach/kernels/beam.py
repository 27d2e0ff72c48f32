"""The beam, which can only say "yes". Layer t holds a few afterstates whose tile sum is 2t below the board's."""

from typing import NamedTuple

from toolkit._compiling import borrowing, compiled, helper
from toolkit.reach.kernels import COST, LINK, LOWER, PARENT, RANK, UPPER
from toolkit.reach.kernels.frame import BYTES, above, canonical, count_bits, scrambled
from toolkit.reach.kernels.step import ANY_COST, NODE_WORK, POOL_SIZES, is_first, predecessors
from toolkit.reach.tables import RANKS, UNIT, Numbers, Tables, Weights
from toolkit.states.kernels.words import signed

STARVED, OPENED, PAUSED = range(3)
RAGGED, ALONG, ACROSS, ONE_WALL = map(Weights._fields.index, ("ragged", "large_along", "large_across", "one_wall"))
BLOCKED, ENCLOSED, FADING = map(Weights._fields.index, ("blocked", "enclosed", "fading"))
REACH, MARGIN, NOISE = map(Weights._fields.index, ("reach", "margin", "noise"))
SMALL = 3  # the highest rank that is not part of a board's outline
TALLY = 2
INDEX = (1 << 24) - 1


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
    pulls = 0
    for cell in range(8):
        pulls += game.pull[cell, upper >> 8 * cell & 255] + game.pull[cell + 8, lower >> 8 * cell & 255]
    return cost + min(pulls & 0xFFFF, pulls >> 16 & 0xFFFF, pulls >> 32 & 0xFFFF, pulls >> 48)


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


@borrowing
def select(
    pool: Numbers, size: int, width: int, alike: int, game: Tables, heap: Numbers, seen: Numbers, nodes: Numbers,
    count: int,
) -> int:  # fmt: skip
    """Add to `nodes` the cheapest `width` distinct boards of the pool, at most `alike` with one outline."""
    slots, last = 8, count + width
    while slots < 4 * min(size, width) + 4:
        slots *= 2
    for slot in range(slots):
        seen[slot, TALLY] = 0
    for index in range(size):
        heap[index] = pool[index, COST] << 24 | index
    for place in range(size // 2 - 1, -1, -1):
        sift(heap, place, size)
    crowded = size > width
    while size and count < last:
        index, size = heap[0] & INDEX, size - 1
        heap[0] = heap[size]
        sift(heap, signed(0), size)
        upper, lower = pool[index, UPPER], pool[index, LOWER]
        key_upper, key_lower = canonical(upper, lower, game.rows, game.cols)
        if seen[slot_of(seen, slots, key_upper, key_lower), TALLY]:
            continue
        if crowded and outline(upper) | outline(lower):
            large_upper, large_lower = canonical(outline(upper), outline(lower), game.rows, game.cols)
            slot = slot_of(seen, slots, ~large_upper, large_lower)  # negative, so that it is no board's key
            if seen[slot, TALLY] >= alike:
                continue
            seen[slot, TALLY] += 1
        seen[slot_of(seen, slots, key_upper, key_lower), TALLY] = 1
        nodes[count, UPPER], nodes[count, LOWER], nodes[count, LINK] = upper, lower, pool[index, LINK]
        count += 1
    return count


class Stint(NamedTuple):
    """One call of `advance`. The width is that of `level`, which falls by one every few layers past `relax`."""

    layer: int
    level: int
    relax: int
    thorough: int  # layers before this one get every predecessor
    salt: int
    work: int  # pause after about this many nodes and candidates


@compiled
def advance(
    game: Tables, roots: Numbers, nodes: Numbers, starts: Numbers, stint: Stint, widths: Numbers, pools: Numbers,
    heap: Numbers, seen: Numbers, scratch: Numbers, out: Numbers,
) -> tuple[int, int, int, int]:  # fmt: skip
    """Fill the layers from `stint.layer` on, overwriting any later ones. Layer t is `nodes[starts[t]:starts[t + 1]]`.

    Node 0 is the board in question, and `roots` are its predecessors. `widths` holds, by level, the width and how many
    boards may share an outline. Returns a status, the next layer, its level and the work done. If OPENED, the last
    node before that layer follows an opening.
    """
    level, work, sizes = stint.level, 0, scratch[POOL_SIZES]
    sizes[0] = sizes[1] = sizes[2] = 0
    layer = max(0, stint.layer - 2)  # the two layers before feed the first new one
    while True:
        if layer >= stint.layer:
            pool, size, count = pools[layer % 3], sizes[layer % 3], starts[layer]
            if not size and not sizes[(layer + 1) % 3]:
                return STARVED, layer, level, work
            if (layer > stint.layer and work > stint.work) or count + widths[level, 0] > len(nodes):
                return PAUSED, layer, level, work
            starts[layer + 1] = select(pool, size, widths[level, 0], widths[level, 1], game, heap, seen, nodes, count)
            sizes[layer % 3] = 0
            if level and layer > stint.relax and layer % 3 == 0:
                level -= 1
        for parent in range(starts[layer], starts[layer + 1]):
            upper, lower, earlier, found = nodes[parent, UPPER], nodes[parent, LOWER], roots, len(roots)
            if parent:
                if is_first(upper, lower, game.first_afterstates):
                    starts[layer + 1] = parent + 1
                    return OPENED, layer + 1, level, work
                highest, margin = RANKS, ANY_COST
                if layer >= stint.thorough:
                    highest = highest_split(upper, lower, game.weights[REACH] << game.low_spawn)
                    margin = game.weights[MARGIN] * (1 + level)
                earlier, found = out, predecessors(upper, lower, highest, margin, game, scratch, out)
            work += NODE_WORK + found
            for index in range(found):
                upper, lower, link = earlier[index, UPPER], earlier[index, LOWER], earlier[index, LINK]
                later = layer + (1 << (link >> RANK & 3) - 1)
                into, size = later % 3, sizes[later % 3]
                if later >= stint.layer and size < pools.shape[1]:
                    noise = scrambled(upper ^ stint.salt, lower) * game.weights[NOISE] >> 31
                    pools[into, size, COST] = earlier[index, COST] + layout_cost(upper, lower, game) + noise
                    pools[into, size, UPPER], pools[into, size, LOWER] = upper, lower
                    pools[into, size, LINK] = link | parent << PARENT
                    sizes[into] += 1
        layer += 1
