"""A scene as a bitmap, quickly enough for the frames of a GIF."""

from functools import lru_cache
from math import ceil, floor

from PIL import Image, ImageDraw

from toolkit.draw.layout import Point
from toolkit.draw.pixels import font
from toolkit.draw.shapes import PAPER, Polygon, Scene, Shape

_SMOOTHING = 3  # a shape is drawn so much larger, and then shrunk
_ANCHORS = {0: "ls", 0.5: "ms", 1: "rs"}


def scene_image(scene: Scene, cell: int) -> Image.Image:
    """`cell` is in pixels."""
    image = Image.new("RGB", (ceil(scene.box.width * cell), ceil(scene.box.height * cell)), PAPER)
    origin = left, top = round(-scene.box.left * cell), round(-scene.box.top * cell)
    for polygon in scene.below:
        _paint(image, polygon, origin, cell)
    for tile in scene.tiles:
        drawn = _tile(tile.shapes, cell)
        for x, y in tile.centres:
            image.paste(drawn, (left + round(x * cell) - cell, top + round(y * cell) - cell), drawn)
    for shape in scene.above:
        _paint(image, shape, origin, cell)
    return image


@lru_cache(maxsize=256)
def _tile(shapes: tuple[Shape, ...], cell: int) -> Image.Image:
    image = Image.new("RGBA", (2 * cell, 2 * cell), f"{shapes[0].colour}00")
    for shape in shapes:
        _paint(image, shape, (cell, cell), cell)
    return image


def _paint(image: Image.Image, shape: Shape, origin: tuple[int, int], cell: int) -> None:
    mask, left, top = _mask(shape, cell)
    image.paste(shape.colour, (origin[0] + left, origin[1] + top), mask)


@lru_cache(maxsize=512)  # most shapes stay the same from frame to frame
def _mask(shape: Shape, cell: int) -> tuple[Image.Image, int, int]:
    """How much the shape covers each pixel, and where the top left one lies."""
    box = shape.box.grown(0 if isinstance(shape, Polygon) else shape.size / 4)
    left, top = floor(box.left * cell), floor(box.top * cell)
    width, height = (_SMOOTHING * (ceil(side * cell) + 1) for side in (box.width, box.height))

    def placed(x: float, y: float) -> Point:
        return (x * cell - left) * _SMOOTHING, (y * cell - top) * _SMOOTHING

    if isinstance(shape, Polygon):
        mask = Image.new("L", (width, height))
        ImageDraw.Draw(mask).polygon([placed(*point) for point in shape.points], round(255 * shape.opacity))
    else:
        x, y = placed(shape.x, shape.y)
        mask = Image.new("L", (height, width) if shape.upright else (width, height))
        letters = font(shape.size * cell * _SMOOTHING, shape.bold)
        start = (height - y, x) if shape.upright else (x, y)
        ImageDraw.Draw(mask).text(start, shape.text, 255, letters, _ANCHORS[shape.anchor])
        mask = mask.transpose(Image.Transpose.ROTATE_90) if shape.upright else mask
    return mask.reduce(_SMOOTHING), left, top
