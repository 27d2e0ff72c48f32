"""The backward step on a board with a side of more than four cells. It lists what `step.predecessors` would.

The words hold the cells in reading order. For one slide, a *place* numbers them lane by lane, each from its wall.
"""

from toolkit._compiling import borrowing, helper
from toolkit._engine.kernels.words import signed
from toolkit.reach.kernels import CELL, COST, LINK, LOWER, RANK, SLIDE, UPPER
from toolkit.reach.kernels.step import ANY_COST, COUNTS, TWO, above, count_bits, judge
from toolkit.reach.tables import LONG_KEYS, Numbers, Tables, Words

# The rows of the scratch array: the afterstate's ranks by place, and the tiles before the slide in the same order. Then
# for each lane its number of tiles after and before the slide, and four sets of its tiles: those that may be split,
# that equal the next, that are half of the next, and that are split now.
SLID, UNSLID, TILES_AFTER, TILES_BEFORE, SPLITTABLE, EQUAL, HALVES, SPLIT = range(8)


@helper
def rank_on(upper: int, lower: int, cell: int) -> int:
    return (lower if cell & 8 else upper) >> 8 * (cell & 7) & 255


@borrowing
def long_canonical(upper: int, lower: int, images: Numbers) -> Words:
    """The least symmetric image."""
    least_upper, least_lower = upper, lower
    for image in range(len(images)):
        first, second = 0, 0
        for cell in range(8):
            first |= rank_on(upper, lower, images[image, cell]) << 8 * cell
            second |= rank_on(upper, lower, images[image, cell + 8]) << 8 * cell
        if first < least_upper or (first == least_upper and second < least_lower):
            least_upper, least_lower = first, second
    return least_upper, least_lower


@borrowing
def next_splits(scratch: Numbers, lane: int, chosen: int, length: int) -> int:
    """The next set of a lane's tiles that can have been the ones that merged. -1 comes before and after them all."""
    splittable, room = scratch[SPLITTABLE, lane], length - scratch[TILES_AFTER, lane]
    while chosen != splittable:
        chosen = (chosen | ~splittable) + 1 & splittable
        while count_bits(chosen) > room:  # and so are the next sets, up to this one
            chosen = (chosen | ~splittable) + (chosen & -chosen) & splittable
            if not chosen:
                return -1
        # A tile that is not split must differ from the one behind it, or the slide would have merged them.
        if not ~chosen & (~chosen >> 1 & scratch[EQUAL, lane] | chosen >> 1 & scratch[HALVES, lane]):
            return int(chosen)
    return -1


@borrowing
def read_lanes(upper: int, lower: int, slide: int, length: int, highest: int, game: Tables, scratch: Numbers) -> int:
    """Fill the scratch array, with each lane's first choice. Returns the filled places, or 0 if a lane has no past."""
    filled = 0
    for lane in range(game.rows * game.cols // length):
        tiles, splittable, equal, halves, previous = 0, 0, 0, 0, -2
        while tiles < length:
            rank = rank_on(upper, lower, game.cell_at[slide, lane * length + tiles])
            if not rank:
                break
            scratch[SLID, lane * length + tiles] = rank
            splittable |= (game.low_spawn < rank <= highest) << tiles
            equal |= (previous == rank) << tiles >> 1
            halves |= (previous == rank - 1) << tiles >> 1
            tiles, previous = tiles + 1, rank
        scratch[TILES_AFTER, lane], scratch[SPLITTABLE, lane] = tiles, splittable
        scratch[EQUAL, lane], scratch[HALVES, lane] = equal, halves
        scratch[SPLIT, lane] = next_splits(scratch, lane, signed(-1), length)
        if scratch[SPLIT, lane] < 0:
            return 0
        filled |= (1 << tiles) - 1 << lane * length
    return filled


@borrowing
def split_tiles(scratch: Numbers, lanes: int, length: int) -> int:
    """Fill UNSLID, TILES_BEFORE and COUNTS for the present choice. Returns the number of tiles."""
    scratch[COUNTS], tiles = 0, 0
    for lane in range(lanes):
        first = tiles
        for place in range(scratch[TILES_AFTER, lane]):
            split = scratch[SPLIT, lane] >> place & 1
            scratch[UNSLID, tiles] = scratch[UNSLID, tiles + split] = rank = (
                scratch[SLID, lane * length + place] - split
            )
            scratch[COUNTS, rank] += 1 + split
            tiles += 1 + split
        scratch[TILES_BEFORE, lane] = tiles - first
    return tiles


@borrowing
def lay_out_long(
    scratch: Numbers, spawn: int, slide: int, length: int, unmoved: int, game: Tables, out: Numbers, found: int
) -> int:
    """Take each `spawn` out of UNSLID in turn, and add the packed layouts of the rest to `out`, while it has room.

    With the spawn, a layout must differ from the places `unmoved`: a slide has to change the board.
    """
    lanes, key, first = game.rows * game.cols // length, 0, 0
    for lane in range(lanes - 1, -1, -1):
        key = key * (length + 1) + scratch[TILES_BEFORE, lane]
    key, digit = key + LONG_KEYS * slide, 1
    for lane in range(lanes):
        for nearer in range(scratch[TILES_BEFORE, lane]):
            if scratch[UNSLID, first + nearer] != spawn:
                continue
            for index in range(game.first_layout[key - digit], game.first_layout[key - digit + 1]):
                mask, gap, before = game.layouts[index], -1, 0
                for place in range(lane * length, (lane + 1) * length):  # any gap after `nearer` tiles will do
                    if mask >> place & 1:
                        before += 1
                    elif before == nearer and mask | 1 << place != unmoved:
                        gap = place
                if gap < 0 or found == len(out):
                    continue
                upper, lower, tile = 0, 0, 0
                while mask:
                    tile += tile == first + nearer
                    cell = game.cell_at[slide, count_bits(mask - 1 & ~mask)]
                    placed = scratch[UNSLID, tile] << 8 * (cell & 7)
                    upper, lower = upper | placed * (cell < 8), lower | placed * (cell >= 8)
                    mask, tile = mask & mask - 1, tile + 1
                out[found, UPPER], out[found, LOWER] = upper, lower
                out[found, LINK] = game.cell_at[slide, gap] << CELL | spawn << RANK | slide << SLIDE
                found += 1
        first, digit = first + scratch[TILES_BEFORE, lane], digit * (length + 1)
    return found


@borrowing
def long_predecessors(
    upper: int, lower: int, highest: int, margin: int, game: Tables, scratch: Numbers, out: Numbers
) -> int:
    """As `step.predecessors`. If they fill `out`, some may be missing."""
    found, least, walls = 0, ANY_COST, signed(game.walls[above(upper, lower, signed(0))])
    for slide in range(4):
        length = game.rows if slide & 2 else game.cols
        lanes = game.rows * game.cols // length
        filled = read_lanes(upper, lower, slide, length, highest, game, scratch) if walls >> slide & 1 else 0
        lane = 0 if filled else lanes
        while lane < lanes:
            tiles = split_tiles(scratch, lanes, length)
            for spawn in range(game.low_spawn, game.high_spawn + 1):
                if not scratch[COUNTS, spawn]:
                    continue
                scratch[COUNTS, spawn] -= 1
                cost = judge(scratch, tiles - 1, game.room, game.supply, game.reserve, game.weights)
                scratch[COUNTS, spawn] += 1
                if cost < 0:
                    continue
                cost += (spawn < game.high_spawn) * game.weights[TWO]
                if cost > least + margin:
                    continue
                first, unmoved = found, filled if tiles == count_bits(filled) else 0
                found = lay_out_long(scratch, spawn, slide, length, unmoved, game, out, found)
                for index in range(first, found):
                    out[index, COST], least = cost, min(least, cost)
            lane = 0
            while lane < lanes:  # the next choice, as on an odometer
                scratch[SPLIT, lane] = next_splits(scratch, lane, scratch[SPLIT, lane], length)
                if scratch[SPLIT, lane] >= 0:
                    break
                scratch[SPLIT, lane] = next_splits(scratch, lane, signed(-1), length)
                lane += 1
    return found
