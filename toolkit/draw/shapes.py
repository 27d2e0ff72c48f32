"""The few things that every format can draw: filled polygons, lines of text, and copies of both.

Lengths are in cells, and y runs downwards.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import cos, pi, sin
from typing import NamedTuple

from toolkit.draw.layout import Point

PAPER = "#ffffff"
MIDDLE = 0.36  # how far the middle of a digit lies above the baseline, as a share of the font size
_MEASURED_SIZE = 200  # pixels


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)


def around(points: Iterable[Point]) -> Box:
    across, down = zip(*points, strict=True)
    return Box(min(across), min(down), max(across), max(down))


def union(boxes: Iterable[Box]) -> Box:
    return around(corner for box in boxes for corner in (box[:2], box[2:]))


class Polygon(NamedTuple):
    points: tuple[Point, ...]
    colour: str
    opacity: float = 1

    @property
    def box(self) -> Box:
        return around(self.points)


class Text(NamedTuple):
    """(x, y) is on the baseline. `anchor` is the share of the text that comes before it: 0, 0.5 or 1."""

    text: str
    x: float
    y: float
    size: float
    colour: str
    anchor: float = 0.5
    bold: bool = False
    upright: bool = False  # read from the bottom to the top

    @property
    def box(self) -> Box:
        length = self.size * text_width(self.text, self.bold)
        before, after, above, below = length * self.anchor, length * (1 - self.anchor), 0.9 * self.size, self.size / 4
        if self.upright:
            return Box(self.x - above, self.y - after, self.x + below, self.y + before)
        return Box(self.x - before, self.y - above, self.x + after, self.y + below)


Shape = Polygon | Text


class Copies(NamedTuple):
    """The same shapes around each of the centres. They stay within a cell's length of it."""

    shapes: tuple[Shape, ...]
    centres: Sequence[Point]


class Scene(NamedTuple):
    """Drawn in this order: `below`, `tiles`, `above`."""

    box: Box
    below: Sequence[Polygon]
    tiles: Sequence[Copies]
    above: Sequence[Shape]


def rounded(box: Box, radius: float) -> tuple[Point, ...]:
    left, top, right, bottom = box.grown(-radius)
    corners = (right, bottom), (left, bottom), (left, top), (right, top)
    return tuple(
        (x + radius * cos(angle), y + radius * sin(angle))
        for quarter, (x, y) in enumerate(corners)
        for angle in ((quarter + step / 3) * pi / 2 for step in range(4))
    )


def ring(outer: Sequence[Point], inner: Sequence[Point]) -> tuple[Point, ...]:
    """One polygon that goes round the outside, and back round the inside."""
    return *outer, outer[0], inner[0], *reversed(inner)


def printable(text: str) -> str:
    """No format can hold a control character. A space that does not break stays."""
    return "".join(letter if letter.isprintable() or letter == "\N{NO-BREAK SPACE}" else " " for letter in text).strip()


@lru_cache(maxsize=4096)
def text_width(text: str, bold: bool = False) -> float:
    """At a font size of 1, in DejaVu Sans. The fonts of browsers and of LaTeX are no wider."""
    from toolkit.draw.pixels import font

    return font(_MEASURED_SIZE, bold).getlength(text) / _MEASURED_SIZE


def wrapped(text: str, width: float, bold: bool = False) -> list[str]:
    """Lines of at most this width at a font size of 1, but for a word that is longer."""
    lines = []
    for paragraph in text.strip().splitlines():
        first, *words = printable(paragraph).split(" ")
        lines.append(first)
        for word in filter(None, words):
            if text_width(longer := f"{lines[-1]} {word}", bold) <= width:
                lines[-1] = longer
            else:
                lines.append(word)
    return lines
