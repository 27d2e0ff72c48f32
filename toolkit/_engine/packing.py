"""Boards packed into one 64-bit word, and the masks and tables that move them.

The first cell takes the highest bits, so words sort as boards do. A tall board is stored transposed:
in the word, rows are never shorter than columns. A game with cards has the number of its stock above the board.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit.errors import TooLarge
from toolkit.games import Board, Rules
from toolkit.games.board import Grid, images, transposed
from toolkit.games.dealers import CardDealer, Dealer, Hint, OddsDealer, Stock
from toolkit.games.rules import Position, SlideRule
from toolkit.games.slides import slide_one_step
from toolkit.games.tiles import Tiles

Words = NDArray[np.uint64]
Floats = NDArray[np.float64]
Swap = tuple[np.uint64, np.uint64]  # exchange the bits under a mask with those a distance above them

WORD_BITS = 64
HOME_HASH = 0x9E3779B97F4A7C15  # times a board's skeleton, it gives the partition. Part of the format of stores
TABLE_KEY_BITS = 20
TABLE_LINES = 300_000  # the plain rules fill a table of this size in about half a second


class Axis(NamedTuple):
    """The lanes of one direction. A lane is read from its lowest bits up."""

    lanes: int
    length: int
    lane_step: np.uint64  # bits from one lane to the next
    cell_step: np.uint64  # bits from one cell of a lane to the next
    mask: np.uint64  # the cells of the lowest lane
    folds: tuple[np.uint64, ...]  # two shifts that bring an oblong's column, three cells at most, into a line
    table: Words  # by line: what each of its two slides changes, 32 bits each. Empty for long lines.


class Geometry(NamedTuple):
    """A packing as the kernels see it. Its types never vary, so one compilation serves every shape."""

    cells: int
    side: int  # of a square, else 0
    bits: np.uint64
    ones: np.uint64  # a 1 in every cell
    target: np.uint64  # its rank, or 0
    small: np.uint64  # the highest rank that a board's skeleton leaves out
    final: np.uint64  # the rank that ends the game, or 0
    one_step: bool  # tiles move one cell, not to the wall
    in_lanes: bool  # spawns enter where a lane moved, not on any empty cell
    mirror: tuple[Swap, ...]
    flip: tuple[Swap, ...]
    transpose: tuple[Swap, ...]
    merges: Words  # by two ranks: what they merge into, or 0
    rows: Axis
    cols: Axis


@dataclass(frozen=True)
class Packing:
    """Boards of one shape whose ranks go up to `top_rank`. The `stocks` of a game with cards are numbered from 1."""

    shape: tuple[int, int]
    top_rank: int
    stocks: tuple[Stock, ...] = ()

    @property
    def bits(self) -> int:
        return self.top_rank.bit_length()

    @property
    def cells(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def board_bits(self) -> int:
        return self.cells * self.bits

    @property
    def stock_bits(self) -> int:
        """Enough that no stock's number is all ones."""
        return (len(self.stocks) + 1).bit_length() if self.stocks else 0

    @property
    def fits(self) -> bool:
        return self.board_bits + self.stock_bits <= WORD_BITS

    @cached_property
    def tags(self) -> dict[Stock, int]:
        """Each stock's number, in its place in the word."""
        return {stock: number << self.board_bits for number, stock in enumerate(self.stocks, 1)} or {Stock(): 0}

    def word(self, position: Position) -> int | None:
        """The least word among a position's symmetric images. None if it has no word in this packing."""
        board, stock = position
        if board.top_rank > self.top_rank or stock not in self.tags:
            return None
        word, bits = 0, self.bits
        for line in min(images(widened(board))):
            for rank in line:
                word = word << bits | rank
        return word | self.tags[stock]

    def boards(self, positions: Words) -> Words:
        """The words without their stocks."""
        return positions & np.uint64((1 << self.board_bits) - 1)

    def _shifts(self) -> Words:
        """Where each cell of the board lies in the word."""
        rows, cols = self.shape
        shifts = np.arange(self.cells, dtype=np.uint64)[::-1] * np.uint64(self.bits)
        return shifts.reshape(rows, cols) if rows <= cols else shifts.reshape(cols, rows).T

    def pack(self, ranks: NDArray[np.uint8]) -> Words:
        """Ranks of shape (boards, rows, cols) into words."""
        words: Words = np.bitwise_or.reduce(ranks.astype(np.uint64) << self._shifts(), axis=(1, 2))
        return words

    def unpack(self, words: Words) -> NDArray[np.uint8]:
        ranks = np.empty((len(words), *self.shape), np.uint8)
        for (row, col), shift in np.ndenumerate(self._shifts()):
            ranks[:, row, col] = (words >> shift) & np.uint64((1 << self.bits) - 1)
        return ranks

    def small_rank(self, rules: Rules) -> int:
        """The highest that can spawn. With cards a move is one step, so there is no use in leaving any out."""
        return min(self.top_rank, rules.dealer.odds[-1][0]) if isinstance(rules.dealer, OddsDealer) else 0

    def geometry(self, rules: Rules, target_rank: int = 0) -> Geometry:
        rows, cols = sorted(self.shape)
        bits, ranks = self.bits, range(self.top_rank + 1)
        tables = {length: _line_table(rules.slide_rule, rules.tiles, self.top_rank, length) for length in {rows, cols}}
        row_mask = self._mask(range(cols))
        col_mask = self._mask(range(0, self.cells, cols))
        gap = (cols - 1) * bits
        col_folds = tuple(np.uint64(cell * gap if cell < rows else 0) for cell in (1, 2))
        cell_bits, row_bits = np.uint64(bits), np.uint64(cols * bits)
        return Geometry(
            cells=self.cells,
            side=rows if rows == cols else 0,
            bits=cell_bits,
            ones=np.uint64(sum(1 << (cell * bits) for cell in range(self.cells))),
            target=np.uint64(target_rank),
            small=np.uint64(self.small_rank(rules)),
            final=np.uint64(rules.final_rank if rules.final_rank == self.top_rank else 0),
            one_step=rules.slide_rule is slide_one_step,
            in_lanes=rules.spawns_in_lanes,
            mirror=_padded(_reversal(cols, bits, int(col_mask)), 4),
            flip=_padded(_reversal(rows, cols * bits, int(row_mask)), 2),
            transpose=_padded(self._transposition(rows) if rows == cols else [], 3),
            merges=np.array([[rules.tiles.merge(a, b) for b in ranks] for a in ranks], np.uint64),
            rows=Axis(rows, cols, row_bits, cell_bits, row_mask, (np.uint64(0),) * 2, tables[cols]),
            cols=Axis(cols, rows, cell_bits, row_bits, col_mask, col_folds, tables[rows]),
        )

    def _mask(self, cells: range | list[int]) -> np.uint64:
        return np.uint64(sum(((1 << self.bits) - 1) << (cell * self.bits) for cell in cells))

    def _transposition(self, side: int) -> list[tuple[int, int]]:
        """One swap for each diagonal above the main one."""
        return [
            (int(self._mask([row * side + row + off for row in range(side - off)])), off * (side - 1) * self.bits)
            for off in range(1, side)
        ]


@lru_cache(maxsize=16)
def _line_table(slide: SlideRule, tiles: Tiles, top_rank: int, length: int) -> Words:
    bits = top_rank.bit_length()
    if length * bits > TABLE_KEY_BITS or (top_rank + 1) ** length > TABLE_LINES:
        return np.zeros(0, np.uint64)
    lines = list(product(range(top_rank + 1), repeat=length))
    before = np.array(lines, np.uint64)
    after = np.array([slide(line, tiles)[0] for line in lines], np.uint64)
    possible = after.max(axis=1) <= top_rank  # no state holds the other lines
    before, after = before[possible], after[possible]
    upwards = np.uint64(1) << np.arange(length, dtype=np.uint64) * np.uint64(bits)
    table = np.zeros(1 << (length * bits), np.uint64)
    for half, weights in ((0, upwards), (32, upwards[::-1])):
        table[before @ weights] |= ((before ^ after) @ weights) << np.uint64(half)
    return table


def widened(board: Board) -> Grid:
    """A board as its word holds it."""
    rows, cols = board.shape
    return board.ranks if rows <= cols else transposed(board.ranks)


def _reversal(lanes: int, step: int, lane_mask: int) -> list[tuple[int, int]]:
    """Reverse the order of lanes: exchange the two halves, then the halves of those, and so on."""
    swaps, starts = [], [0]
    while lanes > 1:
        half = lanes // 2
        mask = sum(lane_mask << ((start + lane) * step) for start in starts for lane in range(half))
        swaps.append((mask, (lanes - half) * step))
        starts += [start + lanes - half for start in starts]
        lanes = half
    return swaps


def _padded(swaps: list[tuple[int, int]], count: int) -> tuple[Swap, ...]:
    return tuple((np.uint64(mask), np.uint64(distance)) for mask, distance in (swaps + [(0, 0)] * count)[:count])


MAX_DECKS = 5000  # ways to have dealt part of a deck: sixteen of each card make 4,913


class Deals(NamedTuple):
    """A *situation* is a stock's number times the number of ranks, plus the top rank on the board."""

    following: Words  # by situation and rank: the tag of the stock once that rank is dealt, or 0 if it cannot be
    odds: NDArray[np.float64]  # by situation and hint
    chances: NDArray[np.float64]  # by hint and rank
    hint_counts: Words  # by situation


@lru_cache(maxsize=32)
def reachable_stocks(dealer: CardDealer, first: frozenset[Stock], top_rank: int) -> tuple[Stock, ...]:
    if (decks := prod(copies + 1 for copies in dealer.deck)) > MAX_DECKS:
        raise TooLarge(f"this deck can be part-dealt in {decks:,} ways, and the limit here is {MAX_DECKS:,}")
    found = newest = {dealer.settled(stock) for stock in first}
    while newest:
        draws = (draw for stock in newest for top in range(top_rank + 1) for draw in dealer.draws(stock, top))
        newest = {dealer.settled(draw.stock) for draw in draws} - found
        found = found | newest
    return tuple(sorted(found))


@lru_cache(maxsize=4)
def deals(dealer: Dealer, packing: Packing) -> Deals:
    ranks = packing.top_rank + 1
    draws = {
        (tag >> packing.board_bits) * ranks + top: dealer.draws(stock, top)
        for stock, tag in packing.tags.items()
        for top in range(ranks)
    }
    hints: dict[Hint, int] = {}
    following = np.zeros((max(draws) + 1, ranks), np.uint64)
    odds = np.zeros((len(following), len({draw.hint for options in draws.values() for draw in options})))
    for situation, options in draws.items():
        for probability, hint, stock in options:
            odds[situation, hints.setdefault(hint, len(hints))] = probability
            following[situation, [rank for rank, _ in hint]] = packing.tags[dealer.settled(stock)]
    chances = np.array([[float(dict(hint).get(rank, 0)) for rank in range(ranks)] for hint in hints])
    return Deals(following, odds, chances, np.count_nonzero(odds, axis=1).astype(np.uint64))
