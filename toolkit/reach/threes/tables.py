"""What the kernels know of a game of Threes!, as arrays that the plain rules fill, and the costs that steer the beam.

A board is one word, with four bits for each cell of a 4x4 frame. A *line* is one row of that word, or of its transpose.
"""

from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit.errors import IllegalStep
from toolkit.games import Board, Rules
from toolkit.games.dealers import CARDS, FIRST_BONUS
from toolkit.reach.invariants import SIDE
from toolkit.reach.tables import UNIT, Numbers
from toolkit.reach.threes.invariants import THREE, ThreesGame, card_sum, face_value
from toolkit.theory.coarse import FINAL_RANK

RANKS, LINES = 16, 1 << 16
UNEXPLAINED = 16  # in `ends`: the line neither is stuck nor has just moved, so it must have got the spawn
DEALT_SUM, DEALT_CARDS, DEALT_ONES = range(3)


class Weights(NamedTuple):
    """The beam's preferences, in moves. They were fitted on played boards, and no "no" depends on them."""

    card: float = 0.2  # for each 1 or 2, which the deck lets go only in its turn
    share: float = 0.83  # of the cells that should be filled
    crowding: float = 0.3  # times the square of the distance from that, if more are
    sparse: float = 0.17  # the same, if fewer are
    lump: float = 0.15  # the share by which a tile costs more for each time that it has still to be split
    top: float = 2.5  # for each rank of the largest tile
    reserve: float = 3.5  # the spawns that should lie ready, for each time that a tile has still to be split
    shortage: float = 0.8  # for each one that is missing
    narrow: float = 3.0  # divided by the number of ways to take out the last spawn
    residue: float = 0.7  # for each 6 that must yet come out as a bonus, before the last 48 can be split
    alike: float = 3.5  # for each doubling of the layer's positions with the same large tiles on the same cells
    noise: float = 1.5


class Tables(NamedTuple):
    rows: int
    cols: int
    opening: int
    deck_sum: int
    deck_cards: int
    earlier: NDArray[np.uint16]  # the lines that a slide turns into each line. A stuck line has itself first
    first_earlier: NDArray[np.int32]  # by slide and line: where those start
    ends: NDArray[np.uint8]  # by slide and line: the rank at the far end if it can have spawned there, and UNEXPLAINED
    tops: NDArray[np.uint8]  # by line
    sums: NDArray[np.int32]  # by line
    largest_spawn: Numbers  # by top rank
    stock_before: Numbers  # by stock and spawned rank; -1 if that card has not come from the deck in play
    dealt: Numbers  # by stock: DEALT_SUM, DEALT_CARDS and DEALT_ONES
    moves: Numbers  # by top rank and rank: about how many moves take back such a tile, in UNITs
    top_moves: Numbers  # by top rank: what one of the largest tiles takes beyond that
    weights: Numbers  # `Weights`, in UNITs


def word(board: Board) -> int:
    whole = sum(rank << 4 * (SIDE * row + col) for row, line in enumerate(board.ranks) for col, rank in enumerate(line))
    return whole - (whole >> 63 << 64)  # as numba's signed numbers have it


def board_of(whole: int, game: ThreesGame) -> Board:
    rows, cols = game.shape
    grid = tuple(tuple(whole >> 4 * (SIDE * row + col) & 15 for col in range(cols)) for row in range(rows))
    return Board(grid, game.rules.tiles)


@lru_cache(maxsize=32)
def tables(game: ThreesGame) -> Tables:
    rows, cols = game.shape
    ranks = np.arange(LINES)[:, None] >> 4 * np.arange(SIDE) & 15
    values = np.array([*map(face_value, range(RANKS))])
    dealt = [(card_sum(counts), sum(counts), counts[0]) for counts in map(game.dealt, game.stocks)]
    return Tables(
        rows,
        cols,
        game.opening,
        card_sum(game.deck),
        sum(game.deck),
        *_earlier_lines(game),
        ranks.max(axis=1).astype(np.uint8),
        values[ranks].sum(axis=1).astype(np.int32),
        np.array([*map(game.largest_spawn, range(RANKS))], np.int64),
        _stocks_before(game),
        np.array(dealt, np.int64),
        *_moves(game, Weights()),
        np.rint(np.array(Weights()) * UNIT).astype(np.int64),
    )


@lru_cache(maxsize=8)
def _slid_lines(rules: Rules, length: int) -> tuple[Numbers, Numbers]:
    """Every line that a game can go on from, and what it becomes. Both are rows of ranks."""
    lines = list(product(range(FINAL_RANK), repeat=length))
    return np.array(lines), np.array([rules.slide_rule(line, rules.tiles)[0] for line in lines])


def _earlier_lines(game: ThreesGame) -> tuple[NDArray[np.uint16], NDArray[np.int32], NDArray[np.uint8]]:
    earlier: list[Numbers] = []
    first, ends, every_line = np.empty((4, LINES + 1), np.int32), np.empty((4, LINES), np.uint8), np.arange(LINES)
    for slide in range(4):  # left, right, up, down
        length = game.shape[slide < 2]
        shifts = 4 * np.arange(length)[:: -1 if slide & 1 else 1]
        before, after = (lines @ (1 << shifts) for lines in _slid_lines(game.rules, length))
        order = np.lexsort((before != after, after))
        first[slide] = sum(map(len, earlier)) + np.searchsorted(after[order], np.arange(LINES + 1))
        earlier.append(before[order])
        has_moved = np.isin(every_line & ~(15 << shifts[-1]), after[before != after])
        ends[slide] = has_moved * (every_line >> shifts[-1] & 15) + UNEXPLAINED * (np.diff(first[slide]) == 0)
    return np.concatenate(earlier).astype(np.uint16), first, ends


def _stocks_before(game: ThreesGame) -> Numbers:
    dealer, index = game.rules.dealer, {stock: number for number, stock in enumerate(game.stocks)}
    before = np.full((len(index), RANKS), -1, np.int64)
    before[:, FIRST_BONUS:] = np.arange(len(index))[:, None]
    for stock, card in product(index, CARDS):
        with suppress(IllegalStep):
            before[index[dealer.settled(dealer.after(stock, 0, card))], card] = index[stock]
    return before


def _moves(game: ThreesGame, weights: Weights) -> tuple[Numbers, Numbers]:
    """A move takes back a card, worth 2 on average, or at best the largest bonus."""
    moves, top_moves, values = np.zeros((RANKS, RANKS)), np.zeros(RANKS), np.array([*map(face_value, range(RANKS))])
    for top in range(1, RANKS):
        spawn = game.largest_spawn(top)
        moves[top] = values / 2 if spawn == THREE else np.maximum(values > 0, values / values[spawn])
        moves[top] *= 1 + weights.lump * np.maximum(0, np.arange(RANKS) - spawn)
        if spawn > THREE:
            top_moves[top] = 2 * moves[top - 1, top - 1] + top_moves[top - 1] - moves[top, top]
    moves[:, 1:THREE] += weights.card
    top_moves += weights.top * np.arange(RANKS)
    return np.rint(moves * UNIT).astype(np.int64), np.rint(top_moves * UNIT).astype(np.int64)
