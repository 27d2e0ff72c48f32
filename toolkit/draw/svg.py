"""A board as compact SVG. Every mark lies on the board's own frame, so it reads alike in any theme."""

from collections import defaultdict

from toolkit.draw.figures import checked_board
from toolkit.draw.palette import DARK_INK, label_size, look_of, short_label
from toolkit.errors import TooLarge
from toolkit.games import Board
from toolkit.games.board import Cell, whole_number

MAX_SVG_CELLS = 20_000
_PITCH, _BORDER = 60, 3  # in the picture's own units


def board_svg(board: Board, *, cell: int = 60, marked: tuple[Cell, ...] = ()) -> str:
    """The text of an SVG file. `cell` is the size of a cell in pixels, and the `marked` cells get a ring.

    >>> ">131072</text>" in board_svg(Board.from_values([[2, 131072]]))
    True
    """
    (rows, cols), look = checked_board(board).shape, look_of(board.tiles)
    if rows * cols > MAX_SVG_CELLS:
        raise TooLarge(f"SVG takes up to {MAX_SVG_CELLS:,} cells, not {rows * cols:,}; draw_board takes any number")
    edges: dict[str, str] = defaultdict(str)
    faces: dict[str, str] = defaultdict(str)
    labels: dict[tuple[int, str], str] = defaultdict(str)
    for row, line in enumerate(board.ranks):
        for col, rank in enumerate(line):
            if edge := look.edge(rank):
                edges[edge] += _square(row, col)
            faces[look.face(rank)] += _square(row, col, height=41 if edge else 46)
            if rank:
                text = short_label(rank, board.tiles)
                size = max(1, round(_PITCH * label_size(text)))
                x, y = col * _PITCH + 33, row * _PITCH + (31 if edge else 33) + round(0.35 * size)
                labels[size, look.ink(rank)] += f"<text x='{x}' y='{y}'>{text}</text>"
    width, height = (side * _PITCH + 2 * _BORDER for side in (cols, rows))
    scale = whole_number(cell, "cell", 1) / _PITCH
    rings = "".join(_square(row, col, 52, 52, inset=7) for row, col in marked)
    # A thick stroke with round joins rounds the corners, in fewer bytes than a rect for each tile.
    return "".join(
        [
            f"<svg xmlns='http://www.w3.org/2000/svg' width='{width * scale:.0f}' height='{height * scale:.0f}' ",
            f"viewBox='0 0 {width} {height}' stroke-width='8' stroke-linejoin='round' font-weight='700' ",
            "font-family='Arial,Helvetica,sans-serif' text-anchor='middle'>",
            f"<rect width='{width}' height='{height}' rx='7' fill='{look.frame}'/>",
            *(f"<path fill='{ink}' stroke='{ink}' d='{path}'/>" for ink, path in (*edges.items(), *faces.items())),
            f"<path fill='none' stroke='{DARK_INK}' stroke-width='2.5' d='{rings}'/>" * bool(rings),
            *(f"<g font-size='{size}' fill='{ink}'>{texts}</g>" for (size, ink), texts in labels.items()),
            "</svg>",
        ]
    )


def _square(row: int, col: int, width: int = 46, height: int = 46, inset: int = 10) -> str:
    return f"M{col * _PITCH + inset} {row * _PITCH + inset}h{width}v{height}h-{width}z"
