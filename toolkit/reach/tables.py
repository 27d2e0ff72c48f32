"""What the kernels know of a game, as arrays: its layouts, its invariants, and the costs that steer the beam."""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit.games import DIRECTIONS, Board
from toolkit.games.board import images, lanes
from toolkit.reach.invariants import MOST_CELLS, SIDE, ShapedGame

Numbers = NDArray[np.int64]
Words = tuple[int, int]  # a byte for each cell, by `ShapedGame.index`: the first eight, and the others

RANKS = 18
LONG_KEYS = 3**8  # for each slide on a long board; 2x8 has the most
UNIT = 1024  # the cost of one tile. Costs are integers, so that every machine finds the same game


class Weights(NamedTuple):
    """The beam's preferences, in tiles. They were fitted on sampled boards, and no "no" depends on them."""

    two: float = 1.2  # for taking back a 2 rather than a 4
    reserve: float = 5.4  # the spawns that should lie ready, for each time that a tile has still to be split
    shortage: float = 0.55  # for each 2 that is missing from that reserve
    tight: float = 0.22  # for each rank that fills the envelope
    ragged: float = 4.0  # for tiles per line that both rise and fall
    large_along: float = 2.8  # the same for the tiles above 8, in the packed lines
    large_across: float = 1.5  # and in the other lines
    one_wall: float = 1.25  # for a layout that is not packed both ways
    blocked: float = 0.28  # for each line that is full of large tiles, around one that is next to be split
    enclosed: float = 0.85  # and again if both of its lines are
    fading: float = 0.3  # the share of those two that counts for each later rank
    pinned: float = 1.0  # for each rank of the least corner tile. While all corners are filled, none of them can move
    corner: float = 0.03  # for each step between a 256 and the best corner; other tiles count by their rank
    reach: float = 2.8  # a rank is split only while the smaller tiles are worth at most this many spawns a rank
    further: float = 0.25  # and this many more for each doubling of the width
    margin: float = 0.35  # how much worse than the best so far a choice of splits may be
    noise: float = 0.09


class Tables(NamedTuple):
    rows: int
    cols: int
    is_long: bool
    low_spawn: int
    high_spawn: int
    walls: NDArray[np.uint8]  # by mask: a bit for each slide that can leave it
    layouts: Numbers  # the packed masks, as seen along each axis or, if long, along each slide; sorted by their key
    first_layout: Numbers  # by that view and key: where those layouts start
    cell_at: Numbers  # by slide: the cells, lane by lane from the wall
    images: Numbers  # if long, by reflection or half turn: the cell that comes to each cell
    corners: Numbers
    room: Numbers  # by rank
    supply: Numbers
    first_afterstates: Numbers  # (count, 2): the words of what a slide makes of an opening
    reserve: Numbers  # from here on, the weights. This one is by rank
    ragged: NDArray[np.uint8]  # by axis and mask
    full: NDArray[np.uint16]  # by axis and mask: its cells in lines without a gap
    pull: Numbers  # by cell and rank: four 16-bit costs in a word, one for each corner
    weights: Numbers  # `Weights`, in UNITs


def words(board: Board, game: ShapedGame) -> Words:
    whole = sum(int.from_bytes(line, "little") << 8 * game.stride * row for row, line in enumerate(board.ranks))
    return whole & (2**64 - 1), whole >> 64


def board_of(both: Words, game: ShapedGame) -> Board:
    (rows, cols), cells = game.shape, (both[0] | both[1] << 64).to_bytes(MOST_CELLS, "little")
    return Board(tuple(tuple(cells[game.stride * row :][:cols]) for row in range(rows)), game.rules.tiles)


@lru_cache(maxsize=32)
def first_moves(game: ShapedGame) -> dict[Words, tuple[Board, str]]:
    """For each first afterstate, an opening and a slide that lead to it."""
    openings = (position.board for _, position in game.rules.opening_positions(*game.shape))
    return {
        words(after.board, game): (opening, direction)
        for opening in openings
        for direction, after in game.rules.slides(opening).items()
    }


@lru_cache(maxsize=32)
def tables(game: ShapedGame) -> Tables:
    weights = Weights()
    walls = np.zeros(1 << MOST_CELLS, np.uint8)
    for direction, masks in game.packed.items():
        walls[list(masks)] |= 1 << DIRECTIONS.index(direction)
    rows, cols = game.shape
    cell_at = [[game.index(cell) for line in lanes(rows, cols)[slide] for cell in line] for slide in DIRECTIONS]
    return Tables(
        rows,
        cols,
        game.is_long,
        game.spawns[0],
        game.spawns[-1],
        walls,
        *(_long_layouts(game, np.array(cell_at)) if game.is_long else _layouts(game)),
        np.array(cell_at, np.int64),
        _images(game),
        np.array([*map(game.index, product((0, rows - 1), (0, cols - 1)))], np.int64),
        np.array([game.room(rank) for rank in range(RANKS)], np.int64),
        np.array([game.supply(rank) for rank in range(RANKS)], np.int64),
        np.array(list(first_moves(game)), np.int64).reshape(-1, 2),
        _reserve(game, weights),
        _raggedness(game),
        _full_lines(game),
        _pull(game, weights),
        np.rint(np.array(weights) * UNIT).astype(np.int64),
    )


def _reserve(game: ShapedGame, weights: Weights) -> Numbers:
    splits_left = np.arange(RANKS) - game.spawns[-1]
    spawns = (splits_left > 0) * splits_left * weights.reserve
    return np.rint(spawns * UNIT).astype(np.int64) << game.spawns[0]


def _grids(masks: Numbers) -> Numbers:
    return (masks[:, None] >> np.arange(MOST_CELLS) & 1).reshape(-1, SIDE, SIDE)


def _layouts(game: ShapedGame) -> tuple[Numbers, Numbers]:
    """A layout's key is its tiles per line, in base 5. A mirror keeps the set, so opposite slides share it."""
    grids, keys_per_axis = _grids(np.array(sorted(game.layouts), np.int64)), (SIDE + 1) ** SIDE
    seen = np.concatenate([grids, grids.transpose(0, 2, 1)])
    keys = seen.sum(axis=2) @ (SIDE + 1) ** np.arange(SIDE) + np.repeat([0, keys_per_axis], len(grids))
    order = np.argsort(keys, kind="stable")
    masks = seen.reshape(len(seen), -1) @ (1 << np.arange(MOST_CELLS))
    return masks[order].astype(np.int64), np.searchsorted(keys[order], np.arange(2 * keys_per_axis + 1)).astype(
        np.int64
    )


def _long_layouts(game: ShapedGame, cell_at: Numbers) -> tuple[Numbers, Numbers]:
    """A layout's key is its tiles per lane, as digits. Its mask has a bit for each cell in the order of `cell_at`."""
    layouts, masks, keys = np.array(sorted(game.layouts), np.int64), [], []
    for slide in map(DIRECTIONS.index, game.directions):
        length, filled = game.shape[slide < 2], layouts[:, None] >> cell_at[slide] & 1
        tiles = filled.reshape(len(layouts), -1, length).sum(axis=2)
        masks.append(filled @ (1 << np.arange(game.cells)))
        keys.append(LONG_KEYS * slide + tiles @ (length + 1) ** np.arange(game.cells // length))
    order = np.argsort(all_keys := np.concatenate(keys), kind="stable")
    return np.concatenate(masks)[order], np.searchsorted(all_keys[order], np.arange(4 * LONG_KEYS + 1)).astype(np.int64)


def _images(game: ShapedGame) -> Numbers:
    rows, cols = game.shape
    turned = images(tuple(tuple(range(row * cols, (row + 1) * cols)) for row in range(rows)))[1:4]
    return np.array([[*sum(image, ()), *range(game.cells, MOST_CELLS)] for image in turned], np.int64)


def _line_masks(game: ShapedGame, direction: str) -> list[int]:
    return [sum(1 << game.index(cell) for cell in line) for line in lanes(*game.shape)[direction]]


def _raggedness(game: ShapedGame) -> NDArray[np.uint8]:
    """How far the tiles per line are from only rising or only falling."""
    masks, by_axis = np.arange(1 << MOST_CELLS, dtype=np.uint16), []
    for direction in "LU":
        counts = np.array([np.bitwise_count(masks & cells) for cells in _line_masks(game, direction)], np.int8)
        changes = np.diff(counts, axis=0)
        by_axis.append(np.minimum(changes.clip(min=0).sum(axis=0), (-changes).clip(min=0).sum(axis=0)))
    return np.array(by_axis, np.uint8)


def _full_lines(game: ShapedGame) -> NDArray[np.uint16]:
    masks, full = np.arange(1 << MOST_CELLS), np.zeros((2, 1 << MOST_CELLS), np.uint16)
    for axis, direction in enumerate("LU"):
        for cells in _line_masks(game, direction):
            full[axis, masks & cells == cells] |= cells
    return full


def _pull(game: ShapedGame, weights: Weights) -> Numbers:
    rows, cols = game.shape
    pull = np.zeros((MOST_CELLS, RANKS, 4), np.int16)
    heft = np.arange(RANKS) / 8 * weights.corner * UNIT
    for row, col in product(range(rows), range(cols)):
        steps = list(map(sum, product((row, rows - 1 - row), (col, cols - 1 - col))))
        pull[game.index((row, col))] = np.rint(np.outer(heft, steps))
    return pull.view(np.int64).reshape(MOST_CELLS, RANKS)
