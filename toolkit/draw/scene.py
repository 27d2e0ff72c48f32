"""Where the marks, the labels and the words of a diagram go."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from toolkit.draw.annotations import ARROWS, COLOURS, Label, Mark, colour_code, span
from toolkit.draw.layout import Layout, Point, hexagon
from toolkit.draw.palette import ink_on_code
from toolkit.draw.shapes import (
    MIDDLE,
    PAPER,
    Box,
    Polygon,
    Shape,
    Text,
    around,
    printable,
    ring,
    rounded,
    text_width,
    union,
    wrapped,
)

_INK = COLOURS["black"]
_OUTWARDS = {"left": (-1, 0), "right": (1, 0), "top": (0, -1), "bottom": (0, 1)}
_LINE = 1.3  # from one line of text to the next, in font sizes
_NARROWEST, _PANEL = 22, 17  # of text below the board and beside it, in font sizes
_MAX_ROWS_ABOVE_CAPTION = 12  # a taller board leaves more room beside it on a slide
_TINT, _SHRUNK = 0.14, 0.8

Stretch = tuple[Label, float, float]  # with the centres of its first and last line


class Sizes(NamedTuple):
    """They grow with the board, so that they look alike once it fills a slide."""

    text: float
    stroke: float
    arrow: float  # also the gap between the board and its labels

    @classmethod
    def of(cls, layout: Layout) -> "Sizes":
        extent = max(layout.height, layout.width / 1.4)
        return cls(0.17 + extent / 32, 0.05 + extent / 280, 0.22 + extent / 45)


def annotation_shapes(
    layout: Layout, shape: tuple[int, int], annotations: Sequence[Label | Mark], title: str, caption: str
) -> tuple[Box, list[Shape]]:
    """All that is drawn over and around the tiles, and the box that holds it with the board."""
    sizes, board = Sizes.of(layout), Box(-0.5, -0.5, layout.width - 0.5, layout.height - 0.5)
    marks = [mark for mark in annotations if isinstance(mark, Mark)]
    labels = [label for label in annotations if isinstance(label, Label) and printable(label.text)]
    tags = [label for label in labels if None not in (label.rows, label.cols) and label.side != "on"]
    shapes: list[Shape] = [part for mark in marks for part in _marked(mark, layout, shape, sizes)]
    for side in _OUTWARDS:
        beside = [label for label in labels if None in (label.rows, label.cols) and label.side == side]
        shapes += _margin(beside, side, board, layout, shape, sizes)
    shapes += (part for label in tags for part in _tag(label, layout, min(0.8 * sizes.text, 0.9)))
    if not (annotations or title or caption):
        return board.grown(0.1), shapes
    figure = union([board.grown(sizes.arrow + sizes.stroke), *(part.box for part in shapes)])
    key = list(dict.fromkeys((printable(mark.name), mark.colour, mark.tinted) for mark in marks if mark.name.strip()))
    tall = layout.height > max(_MAX_ROWS_ABOVE_CAPTION, layout.width / 1.15)
    words = (_words_beside if tall else _words_below)(figure, board, title, caption, key, sizes.text)
    return union([figure, *(part.box for part in words)]).grown(sizes.text / 2), shapes + words


def _centres(layout: Layout, rows: range, cols: range) -> list[Point]:
    return [layout.centres[cell] for cell in product(rows, cols) if cell in layout.centres]


def _marked(mark: Mark, layout: Layout, shape: tuple[int, int], sizes: Sizes) -> Iterator[Polygon]:
    colour = colour_code(mark.colour)
    for rows, cols in mark._regions(shape):
        if not (centres := _centres(layout, rows, cols)):
            continue
        box = around(centres).grown(0.47)
        if layout.hexagonal:
            frames = [(hexagon(x, y, 0.92 + 2 * sizes.stroke), hexagon(x, y, 0.92)) for x, y in centres]
        else:
            frames = [([*rounded(box.grown(sizes.stroke), 0.06 + sizes.stroke)], [*rounded(box, 0.06)])]
        for outer, inner in frames:
            if mark.tinted:
                yield Polygon(tuple(inner), colour, _TINT)
            yield Polygon(ring(outer, inner), colour)
        if mark.arrow:
            (dx, dy), (x, y), size = ARROWS[mark.arrow], box.centre, 0.8 * sizes.arrow
            for end in -1, 1:
                reach = end * ((box.width if dx else box.height) / 2 + sizes.stroke + 0.7 * size)
                yield Polygon(_arrowhead(x + dx * reach, y + dy * reach, dx, dy, size), colour)


def _arrowhead(x: float, y: float, dx: int, dy: int, size: float) -> tuple[Point, ...]:
    corners = (0.5, 0), (-0.5, 0.7), (-0.5, -0.7)
    return tuple((x + size * (on * dx + off * dy), y + size * (on * dy + off * dx)) for on, off in corners)


def _margin(
    labels: Sequence[Label], side: str, board: Box, layout: Layout, shape: tuple[int, int], sizes: Sizes
) -> Iterator[Shape]:
    """The labels of single lines come first, then the brackets. Those that would collide move outwards."""
    dx, dy = _OUTWARDS[side]
    edge = getattr(board, side) + (dx + dy) * (sizes.arrow + 2 * sizes.stroke)

    def stretch(label: Label) -> tuple[float, float]:
        rows, cols = span(label.rows, "rows") or range(shape[0]), span(label.cols, "cols") or range(shape[1])
        centres = _centres(layout, rows, cols) or [board.centre]
        if dy and layout.hexagonal:  # a column is slanted, so take its end on this side
            outermost = max(y * dy for _, y in centres)
            centres = [(x, y) for x, y in centres if y * dy == outermost]
        along = [centre[bool(dx)] for centre in centres]
        return min(along), max(along)

    stretches = [(label, *stretch(label)) for label in labels]
    for bracketed in False, True:
        group = sorted((item for item in stretches if (item[1] < item[2]) == bracketed), key=lambda item: item[1])
        middles = sorted({(low + high) / 2 for _, low, high in group})
        closest = min((second - first for first, second in pairwise(middles)), default=board.height + 1)
        size = min(0.9 * sizes.text, 0.86 * max(closest, 1))
        tiers, upright = _tiers(group, size, across=bool(dx)), False
        if dy and len(tiers) > 1:  # of three ways out, the one that takes least height from the board
            turned, smaller = _tiers(group, size, across=True), _tiers(group, _SHRUNK * size, across=False)
            longest = max(text_width(printable(label.text)) for label, _, _ in group)
            if len(smaller) == 1:
                tiers, size = smaller, _SHRUNK * size
            elif upright := longest * len(turned) < 1.6 * len(tiers):
                tiers = turned
        for members in tiers:
            parts = [part for member in members for part in _in_margin(*member, edge, size, upright, sizes.stroke)]
            yield from parts
            edge = getattr(union(part.box for part in parts), side) + (dx + dy) * size / 2


def _tiers(stretches: Sequence[Stretch], size: float, across: bool) -> list[list[Stretch]]:
    """Each label joins the first tier that has room for it. Text that runs `across` the margin takes the least."""
    tiers: list[list[Stretch]] = []
    ends: list[float] = []
    for label, low, high in stretches:
        half = size * (1 if across else text_width(printable(label.text)) + 0.4) / 2
        start, end = min(low - 0.4, (low + high) / 2 - half), max(high + 0.4, (low + high) / 2 + half)
        tier = next((number for number, taken in enumerate(ends) if taken <= start), len(ends))
        if tier == len(ends):
            tiers.append([])
            ends.append(end)
        tiers[tier].append((label, low, high))
        ends[tier] = end
    return tiers


def _in_margin(
    label: Label, low: float, high: float, edge: float, size: float, upright: bool, stroke: float
) -> Iterator[Shape]:
    (dx, dy), colour, middle = _OUTWARDS[label.side], colour_code(label.colour), (low + high) / 2
    if low < high:
        low, high, depth, thick = low - 0.42, high + 0.42, 0.35 * size, 0.6 * stroke
        half = [(0, low), (depth, low), (depth, high), (0, high), (0, high - thick)]
        corners = *half, (depth - thick, high - thick), (depth - thick, low + thick), (0, low + thick)
        points = ((edge + dx * out, along) if dx else (along, edge + dy * out) for out, along in corners)
        yield Polygon(tuple(points), colour)
        edge += (dx + dy) * 2 * depth
    text = printable(label.text)
    if dx:
        yield Text(text, edge, middle + MIDDLE * size, size, colour, anchor=float(dx < 0))
    elif upright:
        yield Text(text, middle + MIDDLE * size, edge, size, colour, anchor=float(dy > 0), upright=True)
    else:
        yield Text(text, middle, edge + size * (0.8 if dy > 0 else -0.2), size, colour)


def _tag(label: Label, layout: Layout, size: float) -> Iterator[Shape]:
    (dx, dy), colour, text = _OUTWARDS[label.side], colour_code(label.colour), printable(label.text)
    half_width, half_height, pointer = size * (text_width(text, True) / 2 + 0.3), 0.65 * size, 0.4 * size
    for x, y in _centres(layout, span(label.rows, "rows"), span(label.cols, "cols")):
        tip = 0.42 + pointer / 2
        across, down = x + dx * (0.4 + pointer + half_width), y + dy * (0.4 + pointer + half_height)
        box = Box(across - half_width, down - half_height, across + half_width, down + half_height)
        yield Polygon(rounded(box.grown(size / 14), size / 4), PAPER)
        yield Polygon(_arrowhead(x + dx * tip, y + dy * tip, -dx, -dy, pointer), colour)
        yield Polygon(rounded(box, size / 5), colour)
        yield Text(text, across, down + MIDDLE * size, size, ink_on_code(colour), bold=True)


Key = Sequence[tuple[str, str, bool]]  # the name, the colour, and whether it is tinted


def _words_below(figure: Box, board: Box, title: str, caption: str, key: Key, size: float) -> list[Shape]:
    width = max(figure.width, _NARROWEST * size)
    x, y, small = figure.centre[0], figure.bottom, 0.85 * size
    shapes: list[Shape] = [*_title(title, x, figure.top, width, size)]
    rows: list[list[tuple[str, str, bool]]] = []
    for entry in key:
        if not rows or small * sum(_key_width(name) for name, _, _ in [*rows[-1], entry]) > width:
            rows.append([])
        rows[-1].append(entry)
    for row in rows:
        left, y = x - small * (sum(_key_width(name) for name, _, _ in row) - 1) / 2, y + 1.5 * small
        for name, colour, tinted in row:
            shapes += _key_entry([name], colour, tinted, left, y, small)
            left += small * _key_width(name)
    return shapes + _lines(wrapped(caption, width / size), x, y + (1.8 if key else 1.2) * size, size, 0.5)


def _words_beside(figure: Box, board: Box, title: str, caption: str, key: Key, size: float) -> list[Shape]:
    x, small, lines = figure.right + size, 0.85 * size, wrapped(caption, _PANEL)
    right = x + _PANEL * size if lines or key else figure.right
    shapes: list[Shape] = [*_title(title, (figure.left + right) / 2, figure.top, right - figure.left, size)]
    shapes += _lines(lines, x, board.top + size, size, 0)
    names = [wrapped(name, _PANEL * size / small - 1.5) for name, _, _ in key]
    height = small * sum(_LINE * len(name) + 0.3 for name in names)
    y = max(board.bottom - height, board.top + _LINE * size * (len(lines) + 1) * bool(lines)) + _LINE * small
    for name, (_, colour, tinted) in zip(names, key, strict=True):
        shapes += _key_entry(name, colour, tinted, x, y, small)
        y += small * (_LINE * len(name) + 0.3)
    return shapes


def _title(title: str, x: float, above: float, width: float, size: float) -> list[Shape]:
    lines = wrapped(title, width / size, bold=True)
    return _lines(lines, x, above - size * (0.5 + _LINE * (len(lines) - 1)), size, 0.5, bold=True)


def _lines(lines: Sequence[str], x: float, y: float, size: float, anchor: float, bold: bool = False) -> list[Shape]:
    numbered = enumerate(lines)
    return [Text(line, x, y + _LINE * size * number, size, _INK, anchor, bold) for number, line in numbered if line]


def _key_width(name: str) -> float:
    return text_width(name) + 2.5


def _key_entry(name: Sequence[str], colour: str, tinted: bool, x: float, y: float, size: float) -> list[Shape]:
    box = Box(x, y - 0.86 * size, x + size, y + 0.14 * size)
    outer, inner = rounded(box, size / 5), rounded(box.grown(-size / 7), size / 12)
    swatch: list[Shape] = [Polygon(inner, colour_code(colour), _TINT)] if tinted else []
    return [*swatch, Polygon(ring(outer, inner), colour_code(colour)), *_lines(name, x + 1.4 * size, y, size, 0)]
