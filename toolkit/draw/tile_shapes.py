"""The frame and the tiles of a diagram, as shapes."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from toolkit.draw.layout import Layout, Point, hexagon
from toolkit.draw.palette import DARK_INK, WALL, WALL_CROSS, ink_on_code, look_of, short_label
from toolkit.draw.shapes import MIDDLE, Box, Copies, Polygon, Shape, Text, rounded, text_width
from toolkit.games import Board
from toolkit.games.board import Cell
from toolkit.games.tiles import Tiles

_FAINT_FRAME, _FAINT_FACE, _FAINT_INK = "#dedad3", "#f7f6f3", "#7d7870"
_MAX_ROOMY_CELLS = 64  # on a larger board, four digits are too small to read
_TEXT_ROOM, _EXPONENT = 0.78, 0.72


def tile_shapes(
    board: Board,
    layout: Layout,
    labels: str,
    faint: Collection[int],
    colours: Mapping[int, str],
    written: Mapping[Cell, str],
) -> tuple[list[Polygon], list[Copies]]:
    """`faint` and `colours` go by rank. What is `written` on a cell replaces its value."""
    look, walls, crowded = look_of(board.tiles), board.walls, len(layout.centres) > _MAX_ROOMY_CELLS
    places: dict[tuple[int | None, str | None], list[Point]] = defaultdict(list)
    for (row, col), centre in layout.centres.items():
        places[None if (row, col) in walls else board.ranks[row][col], written.get((row, col))].append(centre)

    def outline(width: float, lifted: float = 0) -> tuple[Point, ...]:
        if layout.hexagonal:
            return tuple((x, y - lifted * (y > 0)) for x, y in hexagon(0, 0, width))
        return rounded(Box(-width / 2, -width / 2, width / 2, width / 2 - lifted), 0.07)

    def tile(rank: int | None, words: str | None) -> tuple[Shape, ...]:
        if rank is None:
            cross = Text("\N{MULTIPLICATION SIGN}", 0, 0.25, 0.8, WALL_CROSS, bold=True)
            return Polygon(outline(0.9), WALL), *([cross] if words is None else _fitted(words, "", WALL_CROSS, True))
        face = _FAINT_FACE if rank in faint else colours.get(rank, look.face(rank))
        if rank in faint or not rank:
            shapes = [Polygon(outline(0.9), face)]
        elif faint:  # the palest tiles must stand out too
            shapes = [Polygon(outline(0.94), DARK_INK), Polygon(outline(0.87), face)]
        elif edge := look.edge(rank):
            shapes = [Polygon(outline(0.9), edge), Polygon(outline(0.9, lifted=0.08), face)]
        else:
            shapes = [Polygon(outline(0.9), face)]
        base, exponent = (words, "") if words is not None else _value(rank, board.tiles, labels, crowded)
        ink = _FAINT_INK if rank in faint and words is None else ink_on_code(face)
        return *shapes, *_fitted(base, exponent, ink, rank not in faint, 0.62 if crowded else 0.45)

    frame = _FAINT_FRAME if faint else look.frame
    planes = (Box(-0.5, top, layout.width - 0.5, bottom).grown(0.05) for top, bottom in layout.planes)
    backing = [Copies((Polygon(outline(1.1), frame),), [*layout.centres.values()])] if layout.hexagonal else []
    tiles = [Copies(tile(*kind), centres) for kind, centres in places.items()]
    return [Polygon(rounded(plane, 0.12), frame) for plane in planes], backing + tiles


def _value(rank: int, tiles: Tiles, labels: str, crowded: bool) -> tuple[str, str]:
    """What stands on the line, and the exponent after it."""
    if not rank or labels != "values":
        return str(rank) if rank and labels == "ranks" else "", ""
    text = short_label(rank, tiles)
    if crowded and len(text) > 3 and "^" in (formula := tiles._formula(rank)):
        text = formula
    base, _, exponent = text.replace("*", "\N{MIDDLE DOT}").partition("^")
    return base, exponent


def _fitted(base: str, exponent: str, ink: str, bold: bool, largest: float = 0.45) -> list[Text]:
    if not base:
        return []
    first, second = text_width(base, bold), _EXPONENT * text_width(exponent, bold)
    size = min(largest, _TEXT_ROOM / max(first + second, 1))
    if not exponent:
        return [Text(base, 0, MIDDLE * size, size, ink, bold=bold)]
    x, y = size * (first - second) / 2, 0.48 * size
    return [Text(base, x, y, size, ink, 1, bold), Text(exponent, x, y - 0.42 * size, _EXPONENT * size, ink, 0, bold)]
