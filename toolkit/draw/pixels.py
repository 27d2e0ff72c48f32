"""Boards as bitmaps: an overview of a large one, and the tiles of a small one."""

from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from toolkit.draw.palette import DARK_INK, colour_numbers, label_size, look_of, shaded, short_label
from toolkit.games import Board
from toolkit.games.board import Cell
from toolkit.games.tiles import Tiles

OVERVIEW_SIDE = 900  # pixels
_MAX_SAMPLES = 4000  # along each side, which bounds the work
_SMALLEST_DOT, _LARGEST_DOT, _THINNEST = 2, 12, 12  # pixels
_MAX_PNG_BYTES = 40_000
_SMOOTHING = 3  # a tile is drawn so much larger, and then shrunk


def overview(ranks: Any, tiles: Tiles, side: int = OVERVIEW_SIDE) -> Image.Image:
    """Rows of ranks, or their array, without labels. A dot shows the rarest colour of the cells that it covers."""
    rows, cols = len(ranks), len(ranks[0])
    # An odd stride samples both colours of a checkerboard.
    row_stride, col_stride = (-(-length // _MAX_SAMPLES) | 1 for length in (rows, cols))
    shades = look_of(tiles).shades
    colours = np.array([colour_numbers(np.asarray(line[::col_stride]), len(shades)) for line in ranks[::row_stride]])
    by_rarity = np.argsort(-np.bincount(colours.ravel()), kind="stable")
    rarity, longest = np.argsort(by_rarity).astype(np.uint8)[colours], max(rows, cols)
    scale = min(side // longest, _LARGEST_DOT) or side / longest
    size = max(round(cols * scale), _THINNEST), max(round(rows * scale), _THINNEST)
    for axis, pixels in enumerate(size[::-1] if scale < 1 else ()):
        step = -(-rarity.shape[axis] * _SMALLEST_DOT // pixels)
        rarity = np.maximum.reduceat(rarity, np.arange(0, rarity.shape[axis], step), axis)
    return Image.fromarray(shaded(by_rarity[rarity], shades)).resize(size, Image.Resampling.NEAREST)


def overview_png(ranks: Any, tiles: Tiles, side: int = OVERVIEW_SIDE) -> bytes:
    """The overview, made smaller until it suits a saved notebook."""
    image = overview(ranks, tiles, side)
    while True:
        image.quantize(32).save(data := BytesIO(), "PNG")
        if data.tell() <= _MAX_PNG_BYTES:
            return data.getvalue()
        image = image.resize((-(-image.width * 2 // 3), -(-image.height * 2 // 3)), Image.Resampling.NEAREST)


def tiled(board: Board, cell: int, marked: tuple[Cell, ...] = ()) -> Image.Image:
    (rows, cols), border = board.shape, cell // 20
    image = Image.new("RGB", (cols * cell + 2 * border, rows * cell + 2 * border), look_of(board.tiles).frame)
    for row, line in enumerate(board.ranks):
        for col, rank in enumerate(line):
            image.paste(
                _tile(rank, board.tiles, cell, (row, col) in marked), (border + col * cell, border + row * cell)
            )
    return image


@lru_cache(maxsize=256)
def _tile(rank: int, tiles: Tiles, cell: int, marked: bool) -> Image.Image:
    look, size = look_of(tiles), cell * _SMOOTHING
    image = Image.new("RGB", (size, size), look.frame)
    pen, near, far, radius = ImageDraw.Draw(image), size * 0.05, size * 0.95, size * 0.07
    bottom = far
    if edge := look.edge(rank):
        pen.rounded_rectangle((near, near, far, far), radius, edge)
        bottom -= size * 0.08
    pen.rounded_rectangle((near, near, far, bottom), radius, look.face(rank))
    if marked:
        pen.rounded_rectangle((near, near, far, far), radius, outline=DARK_INK, width=size // 24)
    if rank:
        text = short_label(rank, tiles)
        pen.text((size / 2, (near + bottom) / 2), text, look.ink(rank), font(size * label_size(text) * 0.95), "mm")
    return image.reduce(_SMOOTHING)


@lru_cache(maxsize=32)
def font(size: float) -> ImageFont.FreeTypeFont:
    from matplotlib import get_data_path

    return ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", "DejaVuSans-Bold.ttf"), max(1, size))
