"""Boards as bitmaps: an overview of a large one, and the tiles of a small one."""

from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from toolkit.draw.layout import hexagon, layout_of
from toolkit.draw.palette import DARK_INK, WALL, WALL_CROSS, colour_numbers, label_size, look_of, shaded, short_label
from toolkit.games import Board
from toolkit.games.board import Cell
from toolkit.games.tiles import Tiles

OVERVIEW_SIDE = 900  # pixels
_MAX_SAMPLES = 4000  # along each side, which bounds the work
_SMALLEST_DOT, _LARGEST_DOT, _THINNEST = 2, 12, 12  # pixels
_MAX_PNG_BYTES = 40_000
_PAPER = "white"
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


def board_overview(board: Board, side: int = OVERVIEW_SIDE) -> Image.Image:
    """As `overview`. A board with a topology is never so large that a dot must cover several cells."""
    if not board.topology:
        return overview(board.ranks, board.tiles, side)
    layout, shades = layout_of(board.shape, board.topology), look_of(board.tiles).shades
    cell = max(1, min(side / max(layout.width, layout.height), _LARGEST_DOT))
    image = Image.new("RGB", (round(layout.width * cell), round(layout.height * cell)), _PAPER)
    pen, numbers = ImageDraw.Draw(image), colour_numbers(np.asarray(board.ranks), len(shades))
    for place, (x, y) in layout.centres.items():
        colour = WALL if place in board.walls else shades[numbers[place]]
        if layout.hexagonal:
            pen.polygon(hexagon((x + 0.5) * cell, (y + 0.5) * cell, cell), colour)
        else:
            pen.rectangle((x * cell, y * cell, (x + 1) * cell, (y + 1) * cell), colour)
    return image


def small_png(image: Image.Image) -> bytes:
    """An overview, made smaller until it suits a saved notebook."""
    while True:
        image.quantize(32).save(data := BytesIO(), "PNG")
        if data.tell() <= _MAX_PNG_BYTES:
            return data.getvalue()
        image = image.resize((-(-image.width * 2 // 3), -(-image.height * 2 // 3)), Image.Resampling.NEAREST)


def tiled(board: Board, cell: int, marked: tuple[Cell, ...] = ()) -> Image.Image:
    layout, frame, border = layout_of(board.shape, board.topology), look_of(board.tiles).frame, cell // 20
    width, height = (round(side * cell) + 2 * border for side in (layout.width, layout.height))
    image = Image.new("RGB", (width, height), _PAPER)
    pen = ImageDraw.Draw(image)
    centres = {place: [border + (along + 0.5) * cell for along in centre] for place, centre in layout.centres.items()}
    for top, bottom in layout.planes:
        pen.rectangle((0, round((top + 0.5) * cell), width, round((bottom + 0.5) * cell) + 2 * border - 1), frame)
    for x, y in centres.values() if layout.hexagonal else ():
        pen.polygon(hexagon(x, y, cell + 1.5 * border), frame)
    for (row, col), (x, y) in centres.items():
        rank = None if (row, col) in board.walls else board.ranks[row][col]
        tile = _tile(rank, board.tiles, cell, (row, col) in marked, layout.hexagonal)
        image.paste(tile, (round(x - tile.width / 2), round(y - tile.height / 2)), tile if layout.hexagonal else None)
    return image


@lru_cache(maxsize=256)
def _tile(rank: int | None, tiles: Tiles, cell: int, marked: bool, hexagonal: bool) -> Image.Image:
    """A wall has no rank. Around a hexagon the image is transparent."""
    look, size = look_of(tiles), cell * _SMOOTHING
    height = round(cell * 1.1) * _SMOOTHING if hexagonal else size
    image = Image.new("RGBA" if hexagonal else "RGB", (size, height), f"{look.frame}00")
    pen, x, y = ImageDraw.Draw(image), size / 2, height / 2

    def outline(fill: str | None, lifted: float = 0, **style: Any) -> None:
        if hexagonal:
            pen.polygon(
                [(across, down - lifted * (down > y)) for across, down in hexagon(x, y, 0.9 * size)], fill, **style
            )
        else:
            near, far = size * 0.05, size * 0.95
            pen.rounded_rectangle((near, near, far, far - lifted), size * 0.07, fill, **style)

    if rank is None:
        outline(WALL)
        for slant in 0.2 * size, -0.2 * size:
            pen.line((x - 0.2 * size, y - slant, x + 0.2 * size, y + slant), WALL_CROSS, size // 15)
        return image.reduce(_SMOOTHING)
    if edge := look.edge(rank):
        outline(edge)
    outline(look.face(rank), lifted := size * 0.08 * bool(edge))
    if marked:
        outline(None, outline=DARK_INK, width=size // 24)
    if rank:
        text = short_label(rank, tiles)
        pen.text((x, y - lifted / 2), text, look.ink(rank), font(size * label_size(text) * 0.95), "mm")
    return image.reduce(_SMOOTHING)


@lru_cache(maxsize=32)
def font(size: float, bold: bool = True) -> ImageFont.FreeTypeFont:
    from matplotlib import get_data_path

    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", name), max(1, size))
