"""The compiled backward step of Threes!, and the two searches. Importing this imports numba.

A *node* is a row of two numbers: a board's word, and a link that holds its stock's number and its parent's.
The beam can only say "yes". The exhaustive search alone may say "no".
"""

import numpy as np
from numpy.typing import NDArray

from toolkit._compiling import borrowing, compiled, helper
from toolkit._engine.kernels.words import signed
from toolkit.reach.kernels.searches import EXHAUSTED, FULL, OPENED, PAUSED
from toolkit.reach.kernels.step import ANY_COST, count_bits, scrambled, times
from toolkit.reach.tables import UNIT, Numbers
from toolkit.reach.threes.invariants import BONUS_FROM, ONE, THREE
from toolkit.reach.threes.tables import DEALT_CARDS, DEALT_ONES, DEALT_SUM, UNEXPLAINED, Tables, Weights

BOARD, LINK, COST = range(3)
PARENT = 12  # its lowest bit in a link
STOCK = (1 << PARENT) - 1
NIBBLES = 0x1111111111111111
# Slides, times lanes for the spawn, times what each line can have been: stuck, or one of 3 changes in one of 3 places.
MOST_PREDECESSORS = 4 * 4 * 10**4
SHARE, CROWDING, RESERVE, SHORTAGE = map(Weights._fields.index, ("share", "crowding", "reserve", "shortage"))
SPARSE, NARROW, RESIDUE, ALIKE, NOISE = map(Weights._fields.index, ("sparse", "narrow", "residue", "alike", "noise"))


@helper
def transposed(board: int) -> int:
    swap = (board ^ board >> 12) & 0x0000F0F00000F0F0
    board ^= swap | swap << 12
    swap = (board ^ board >> 24) & 0x00000000FF00FF00
    return board ^ (swap | swap << 24)


@helper
def mirrored(board: int, length: int) -> int:
    """Reverse the first `length` cells of each row. The other cells must be empty."""
    board = (board & 0x0F0F0F0F0F0F0F0F) << 4 | board >> 4 & 0x0F0F0F0F0F0F0F0F
    board = (board & 0x00FF00FF00FF00FF) << 8 | board >> 8 & 0x00FF00FF00FF00FF
    return int(board >> 4 * (4 - length) & times(0x0001000100010001, (1 << 4 * length) - 1))


@helper
def canonical(board: int, rows: int, cols: int) -> int:
    """The least symmetric image. Mirrors and transposes in turn pass through all eight."""
    least = board
    for turn in range(7):
        board = transposed(board) if turn & 1 else mirrored(board, rows if turn & 2 else cols)
        if rows == cols or not (turn + 1) & 2:
            least = min(least, board)
    return least


@helper
def tiles_on(board: int) -> int:
    return int(count_bits((board | board >> 1 | board >> 2 | board >> 3) & NIBBLES))


@helper
def tiles_above(board: int, rank: int) -> int:
    for shift in range(0, 64, 4):
        board &= ~((board >> shift & 15 <= rank) * 15 << shift)
    return board


@borrowing
def top_of(board: int, tops: NDArray[np.uint8]) -> int:
    upper, lower = max(tops[board & 0xFFFF], tops[board >> 16 & 0xFFFF]), tops[board >> 32 & 0xFFFF]
    return signed(max(upper, lower, tops[board >> 48 & 0xFFFF]))


@borrowing
def sum_of(board: int, sums: NDArray[np.int32]) -> int:
    return int(
        sums[board & 0xFFFF] + sums[board >> 16 & 0xFFFF] + sums[board >> 32 & 0xFFFF] + sums[board >> 48 & 0xFFFF]
    )


@borrowing
def cards_dealt(total: int, stock: int, game: Tables) -> int:
    """How many cards add up to `total` and leave this stock, or -1 if none do."""
    decks = total - game.dealt[stock, DEALT_SUM]
    if decks < 0 or decks % game.deck_sum:
        return -1
    return int(decks // game.deck_sum * game.deck_cards + game.dealt[stock, DEALT_CARDS])


@borrowing
def is_opening(board: int, stock: int, game: Tables) -> bool:
    """For a position whose stock fits. If it holds as many cards as were dealt, none has merged."""
    if board & ~(THREE * NIBBLES) or tiles_on(board) != game.opening:
        return False
    return cards_dealt(sum_of(board, game.sums), stock, game) == game.opening


@borrowing
def predecessors(board: int, stock: int, game: Tables, out: Numbers) -> int:
    """Write to `out` every position that leads to this one and whose stock fits its sum. Returns their number."""
    found, total, first, earlier = 0, sum_of(board, game.sums), game.first_earlier, game.earlier
    largest = game.largest_spawn[top_of(board, game.tops)]
    for slide in range(4):
        lines = transposed(board) if slide & 2 else board
        far_end = 0 if slide & 1 else 4 * ((game.rows if slide & 2 else game.cols) - 1)
        for lane in range(4):
            spawn = game.ends[slide, lines >> 16 * lane & 0xFFFF] & 15
            before = game.stock_before[stock, spawn]
            if before < 0 or spawn > largest:
                continue
            fits_without_bonus = cards_dealt(total - game.sums[spawn], before, game) >= game.opening
            slid = lines & ~(15 << 16 * lane + far_end)
            a, b, c, d = slid & 0xFFFF, slid >> 16 & 0xFFFF, slid >> 32 & 0xFFFF, slid >> 48 & 0xFFFF
            for i in range(first[slide, a], first[slide, a + 1]):
                for j in range(first[slide, b], first[slide, b + 1]):
                    for k in range(first[slide, c], first[slide, c + 1]):
                        three_lines = signed(earlier[i]) | signed(earlier[j]) << 16 | signed(earlier[k]) << 32
                        for m in range(first[slide, d], first[slide, d + 1]):
                            unslid = three_lines | signed(earlier[m]) << 48
                            allowed = game.largest_spawn[top_of(unslid, game.tops)]
                            has_moved = (unslid ^ slid) >> 16 * lane & 0xFFFF
                            if has_moved and spawn <= allowed and (allowed > THREE or fits_without_bonus):
                                out[found, BOARD], out[found, LINK] = (
                                    transposed(unslid) if slide & 2 else unslid,
                                    before,
                                )
                                found += 1
    return found


@compiled
def exhaust(
    game: Tables, roots: Numbers, nodes: Numbers, keys: Numbers, slots: NDArray[np.int32], done: int, count: int,
    pause: int, out: Numbers,
) -> tuple[int, int, int]:  # fmt: skip
    """Expand `nodes[done:count]` in order, adding their new predecessors, until `done` reaches `pause`.

    Node 0 stands for the board in question, and `roots` are that board with each stock. `keys` holds each node's
    canonical word, and `slots` is a hash table of their indices: a power of two in size, and larger than `nodes`.
    Returns a status, `done` and `count`. If OPENED, the last node is an opening.
    """
    while done < min(count, pause):
        earlier, found = roots, len(roots)
        if done:
            earlier, found = out, predecessors(nodes[done, BOARD], nodes[done, LINK] & STOCK, game, out)
        for index in range(found):
            board, stock = earlier[index, BOARD], earlier[index, LINK]
            key = canonical(board, game.rows, game.cols)
            slot = scrambled(key, stock) & len(slots) - 1
            while slots[slot] and (keys[slots[slot]] != key or nodes[slots[slot], LINK] & STOCK != stock):
                slot = slot + 1 & len(slots) - 1
            if slots[slot]:
                continue
            if count == len(nodes):
                return FULL, done, count
            slots[slot], keys[count], nodes[count, BOARD], nodes[count, LINK] = (
                count,
                key,
                board,
                stock | done << PARENT,
            )
            count += 1
            if is_opening(board, stock, game):
                return OPENED, done, count
        done += 1
    return PAUSED if done < count else EXHAUSTED, done, count


@borrowing
def last_spawns(board: int, stock: int, largest: int, game: Tables) -> int:
    """In how many ways the last spawn can be taken out: 0 for a position without a past."""
    ways, columns = 0, transposed(board)
    for slide in range(4):
        lines, unexplained, anywhere, there = columns if slide & 2 else board, 0, 0, 0
        for lane in range(4):
            end = game.ends[slide, lines >> 16 * lane & 0xFFFF]
            can_go = (end & 15 <= largest) & (game.stock_before[stock, end & 15] >= 0)
            anywhere, there = anywhere + can_go, there + (can_go & (end >= UNEXPLAINED))
            unexplained += end >= UNEXPLAINED
        ways += anywhere * (unexplained == 0) + there * (unexplained == 1)
    return ways


@borrowing
def tiles_cost(board: int, stock: int, top: int, game: Tables) -> int:
    """About how many moves lie before a board with these tiles, and a charge for what may block the way."""
    weights, largest, tiles, counts = game.weights, game.largest_spawn[top], tiles_on(board), 0
    for cell in range(16):
        rank = board >> 4 * cell & 15
        counts += (rank > 0) << 4 * rank
    smaller, missing = 0, 0
    for rank in range(1, top + 1):
        count = counts >> 4 * rank & 15
        if count:
            splits = rank - largest + (rank == top and largest > THREE)
            missing = max(missing, splits * weights[RESERVE] * (rank > largest) - smaller)
            smaller += count * game.moves[top, rank]
    off = tiles * UNIT - weights[SHARE] * game.rows * game.cols
    cost = (
        smaller
        + game.top_moves[top]
        + (missing * weights[SHORTAGE] + off * off // UNIT * weights[CROWDING if off > 0 else SPARSE]) // UNIT
    )
    if top == BONUS_FROM and largest > THREE:
        cost += (sum_of(board, game.sums) - game.dealt[stock, DEALT_SUM]) % game.deck_sum // 6 * weights[RESIDUE]
    elif largest == THREE:
        cards = cards_dealt(sum_of(board, game.sums), stock, game)
        decks = (cards - game.dealt[stock, DEALT_CARDS]) // game.deck_cards
        cost += max(0, cards - tiles - 2 * (cards - game.opening)) * UNIT  # merges with few moves left to undo them
        if not decks and counts >> 4 * ONE & 15 > game.dealt[stock, DEALT_ONES]:
            return ANY_COST
    return int(cost)


@borrowing
def replace_worst(heap: Numbers, board: int, link: int, cost: int) -> None:
    place = 0
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        child += child + 1 < len(heap) and heap[child + 1, COST] > heap[child, COST]
        if heap[child, COST] <= cost:
            break
        heap[place, BOARD], heap[place, LINK], heap[place, COST] = (
            heap[child, BOARD],
            heap[child, LINK],
            heap[child, COST],
        )
        place = child
    heap[place, BOARD], heap[place, LINK], heap[place, COST] = board, link, cost


@compiled
def advance(
    game: Tables, layer: Numbers, heap: Numbers, seen: Numbers, tally: Numbers, salt: int, out: Numbers
) -> tuple[int, int]:
    """Keep in `heap`, which starts at ANY_COST, the cheapest predecessors of the layer's nodes that have a past.

    Two hash tables, each a power of two in size, keep them varied. `seen` remembers most of them under this `salt`,
    which must differ for each layer. `tally`, which starts at 0, counts those that share their large tiles.
    Returns a status and the work done. If OPENED, the heap's first node is an opening.
    """
    work = 0
    for parent in range(len(layer)):
        found = predecessors(layer[parent, BOARD], layer[parent, LINK] & STOCK, game, out)
        work += found
        for index in range(found):
            board, stock = out[index, BOARD], out[index, LINK]
            if is_opening(board, stock, game):
                heap[0, BOARD], heap[0, LINK] = board, stock | parent << PARENT
                return OPENED, work
            top = top_of(board, game.tops)
            ways = last_spawns(board, stock, game.largest_spawn[top], game)
            if not ways:
                continue
            cost = tiles_cost(board, stock, top, game) + game.weights[NARROW] // ways
            if cost >= heap[0, COST]:
                continue
            key = canonical(board, game.rows, game.cols)
            mixed = scrambled(key, stock ^ salt)
            cost += (mixed >> 15) * game.weights[NOISE] >> 16
            slot, mark = mixed & len(seen) - 1, key ^ times(stock ^ salt, 0x1E3779B97F4A7C15)
            if cost >= heap[0, COST] or seen[slot] == mark:
                continue
            large = canonical(tiles_above(board, game.largest_spawn[top]), game.rows, game.cols)
            kind = scrambled(large, salt) & len(tally) - 1
            cost += int(game.weights[ALIKE] * np.log2(tally[kind] + 1))
            if cost < heap[0, COST]:
                seen[slot], tally[kind] = mark, tally[kind] + 1
                replace_worst(heap, board, stock | parent << PARENT, cost)
    return PAUSED, work
