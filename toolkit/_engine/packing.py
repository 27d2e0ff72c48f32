"""Boards packed into one 64-bit word.

The first cell takes the highest bits, so words sort as boards do. Walls take none. A tall rectangle is stored
transposed: in the word, rows are never shorter than columns. A position has the number of its stock above the board.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from toolkit.games import Board, Stock, Topology
from toolkit.games.board import Cell, transposed
from toolkit.games.rules import Position
from toolkit.games.topology import Rectangle

Words = NDArray[np.uint64]
Floats = NDArray[np.float64]

WORD_BITS = 64
HOME_HASH = 0x9E3779B97F4A7C15  # times a board's skeleton, it gives the partition. Part of the format of stores


@dataclass(frozen=True)
class Packing:
    """Boards of one topology whose ranks go up to `top_rank`. The `stocks` of positions are numbered from 1."""

    topology: Topology
    top_rank: int
    stocks: tuple[Stock, ...] = ()

    @property
    def bits(self) -> int:
        return self.top_rank.bit_length()

    @property
    def cells(self) -> int:
        return len(self.topology)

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

    @cached_property
    def shifts(self) -> dict[Cell, int]:
        """Where each cell lies in the word."""
        cells = sorted(self.topology.cells, key=lambda cell: cell[::-1] if is_tall(self.topology) else cell)
        return {cell: self.bits * place for place, cell in enumerate(reversed(cells))}

    def word(self, position: Position) -> int | None:
        """The least word among a position's symmetric images. None if it has no word in this packing."""
        board, stock = position
        if board.top_rank > self.top_rank or stock not in self.tags:
            return None
        images = self.topology.images(board.ranks)
        least = min(images, key=transposed) if is_tall(self.topology) else min(images)
        return sum([least[row][col] << shift for (row, col), shift in self.shifts.items()]) | self.tags[stock]

    def boards(self, positions: Words) -> Words:
        """The words without their stocks."""
        return positions & np.uint64((1 << self.board_bits) - 1)

    def pack(self, ranks: NDArray[np.uint8]) -> Words:
        """Ranks of shape (boards, rows, cols) into words."""
        words = np.zeros(len(ranks), np.uint64)
        for (row, col), shift in self.shifts.items():
            words |= ranks[:, row, col].astype(np.uint64) << np.uint64(shift)
        return words

    def unpack(self, words: Words) -> NDArray[np.uint8]:
        ranks = np.zeros((len(words), *self.topology.shape), np.uint8)
        for (row, col), shift in self.shifts.items():
            ranks[:, row, col] = (words >> np.uint64(shift)) & np.uint64((1 << self.bits) - 1)
        return ranks


def is_tall(topology: Topology) -> bool:
    return isinstance(topology, Rectangle) and topology.shape[0] > topology.shape[1]


def packed_directions(topology: Topology) -> tuple[str, ...]:
    """In the order in which the kernels try them."""
    return tuple("UDLR") if is_tall(topology) else topology.directions


def directions_on_least_image(board: Board, topology: Topology) -> list[str]:
    """The directions on `board` that its packed, least image calls by the `packed_directions`."""
    cells = sorted(topology.cells, key=lambda cell: cell[::-1] if is_tall(topology) else cell)
    views = []
    for moved, renamed in topology.symmetries:
        ranks = {image: board.ranks[row][col] for (row, col), image in moved.items()}
        original = {image: direction for direction, image in renamed.items()}
        views.append(([ranks[cell] for cell in cells], [original[image] for image in packed_directions(topology)]))
    return min(views)[1]
