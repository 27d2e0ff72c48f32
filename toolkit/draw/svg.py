"""A board as compact SVG. Every mark lies on the board's own frame, so it reads alike in any theme."""

from collections import defaultdict
from functools import lru_cache
from urllib.parse import quote

from toolkit.draw.figures import checked_board
from toolkit.draw.layout import hexagon, layout_of
from toolkit.draw.palette import DARK_INK, WALL, WALL_CROSS, label_size, look_of, short_label
from toolkit.errors import TooLarge
from toolkit.games import Board
from toolkit.games.board import Cell, whole_number

MAX_SVG_CELLS = 20_000
_PITCH, _BORDER = 60, 3  # in the picture's own units
_FIRST_CENTRE = _BORDER + _PITCH // 2


def board_svg(board: Board, *, cell: int = 60, marked: tuple[Cell, ...] = ()) -> str:
    """A board as the text of an SVG file.

    Parameters
    ----------
    board
        The board.
    cell
        The size of a cell, in pixels.
    marked
        Cells (row, column) that get a ring.

    Returns
    -------
    str
        A whole file.

    Examples
    --------
    >>> from toolkit.draw import board_svg
    >>> from toolkit.games import Board
    >>> ">131072</text>" in board_svg(Board.from_values([[2, 131072]]))
    True
    """
    (rows, cols), look = checked_board(board).shape, look_of(board.tiles)
    if rows * cols > MAX_SVG_CELLS:
        raise TooLarge(f"SVG takes up to {MAX_SVG_CELLS:,} cells, not {rows * cols:,}; draw_board takes any number")
    layout, walls = layout_of(board.shape, board.topology), board.walls
    centres = {
        cell: (round(x * _PITCH) + _FIRST_CENTRE, round(y * _PITCH) + _FIRST_CENTRE)
        for cell, (x, y) in layout.centres.items()
    }
    outline = _hexagon if layout.hexagonal else _square
    edges: dict[str, str] = defaultdict(str)
    faces: dict[str, str] = defaultdict(str)
    labels: dict[tuple[int, str], str] = defaultdict(str)
    crosses = ""
    for (row, col), (x, y) in centres.items():
        rank = board.ranks[row][col]
        if edge := look.edge(rank):
            edges[edge] += outline(x, y)
        faces[WALL if (row, col) in walls else look.face(rank)] += outline(x, y, lifted=5 if edge else 0)
        if rank:
            text = short_label(rank, board.tiles)
            size = max(1, round(_PITCH * label_size(text)))
            labels[size, look.ink(rank)] += f"<text x='{x}' y='{y - 2 * bool(edge) + round(0.35 * size)}'>{text}</text>"
        elif (row, col) in walls:
            crosses += f"M{x - 12} {y - 12}l24 24m0-24l-24 24"
    width, height = (round(side * _PITCH) + 2 * _BORDER for side in (layout.width, layout.height))
    scale = whole_number(cell, "cell", 1) / _PITCH
    rings = "".join(outline(*centres[row, col], width=52) for row, col in marked if (row, col) in centres)
    # A thick stroke with round joins rounds the corners, in fewer bytes than a rect for each tile.
    frames = (
        {look.frame: "".join(_hexagon(*centre, width=57) for centre in centres.values())} if layout.hexagonal else {}
    )
    shapes = *frames.items(), *edges.items(), *faces.items()
    return "".join(
        [
            f"<svg xmlns='http://www.w3.org/2000/svg' width='{width * scale:.0f}' height='{height * scale:.0f}' ",
            f"viewBox='0 0 {width} {height}' stroke-width='8' stroke-linejoin='round' font-weight='700' ",
            "font-family='Arial,Helvetica,sans-serif' text-anchor='middle'>",
            *(_plane(top, bottom, width, look.frame) for top, bottom in layout.planes),
            *(f"<path fill='{ink}' stroke='{ink}' d='{path}'/>" for ink, path in shapes),
            f"<path stroke='{WALL_CROSS}' stroke-width='4' d='{crosses}'/>" * bool(crosses),
            f"<path fill='none' stroke='{DARK_INK}' stroke-width='2.5' d='{rings}'/>" * bool(rings),
            *(f"<g font-size='{size}' fill='{ink}'>{texts}</g>" for (size, ink), texts in labels.items()),
            "</svg>",
        ]
    )


def svg_address(svg: str) -> str:
    """For the `src` of an <img>, in double quotes."""
    return "data:image/svg+xml," + quote(svg, safe=" '/:=<>,*^()")


def _plane(top: float, bottom: float, width: int, colour: str) -> str:
    y, height = round((top + 0.5) * _PITCH), round((bottom - top) * _PITCH) + 2 * _BORDER
    place = f"y='{y}' " * bool(y)
    return f"<rect {place}width='{width}' height='{height}' rx='7' fill='{colour}'/>"


@lru_cache(maxsize=4096)
def _square(x: int, y: int, width: int = 46, lifted: int = 0) -> str:
    """The bottom of a card's face is `lifted`, to show its edge."""
    return f"M{x - width // 2} {y - width // 2}h{width}v{width - lifted}h-{width}z"


def _hexagon(x: int, y: int, width: int = 46, lifted: int = 0) -> str:
    corners = (f"{across:.0f} {down - lifted * (down > y):.0f}" for across, down in hexagon(x, y, width))
    return f"M{' '.join(corners)}z"
