"""A scene as a TikZ picture, which needs no package but tikz."""

from collections.abc import Iterable
from textwrap import fill

from toolkit.draw.latex_text import latex_text
from toolkit.draw.shapes import Box, Polygon, Scene, Shape
from toolkit.errors import TooLarge

MAX_CELLS, MAX_CORNERS = 5000, 40_000  # TeX holds a whole picture in its fixed memory
_WIDEST, _TALLEST, _LARGEST_CELL = 305, 215, 28  # points; a beamer slide has about this much room
_FONT = 10  # points; text is scaled from this size, which every installation has
_ENLARGED = 1.12  # as the letters of Computer Modern are small and narrow
_TILE = Box(-0.7, -0.7, 0.7, 0.7)
_CORNERS_OF_TEXT = 10  # a line of text takes as much memory
# pdfTeX can keep the tile once, in the PDF. Other engines hold every copy in memory.
_AS_FORM = r"\ifdefined\pdfxform\ifnum\pdfoutput>0 \pdfxform2 \setbox2=\hbox{\pdfrefxform\pdflastxform}\fi\fi"
_ANCHORS = {0: "base west", 0.5: "base", 1: "base east"}


def scene_tikz(scene: Scene, largest_cell: float = _LARGEST_CELL) -> str:
    """Each kind of tile is set once, in a box, and copied to its cells."""
    if (cells := len({centre for tile in scene.tiles for centre in tile.centres})) > MAX_CELLS:
        raise TooLarge(f"TikZ takes up to {MAX_CELLS:,} cells, not {cells:,}; a PDF can go into LaTeX too")
    cell = min(largest_cell, _WIDEST / scene.box.width, _TALLEST / scene.box.height)
    font = f"\\normalfont\\sffamily\\fontsize{{{_FONT}}}{{{_FONT}}}\\selectfont"
    style = f"x={cell:.4f}pt,y=-{cell:.4f}pt,inner sep=0,outer sep=0,font={font}"
    shapes = [*scene.below, *(shape for tile in scene.tiles for shape in tile.shapes), *scene.above]
    corners = sum(len(shape.points) if isinstance(shape, Polygon) else _CORNERS_OF_TEXT for shape in shapes)
    if corners > MAX_CORNERS:
        raise TooLarge("this picture has too many marks, labels or kinds of tile for TikZ; a PDF can go into LaTeX too")
    lines = [
        f"\\begin{{tikzpicture}}[board/.style={{{style}}},board]",
        *colour_definitions(shape.colour for shape in shapes),
        _bounds(scene.box),
        *(_command(shape, cell) for shape in scene.below),
    ]
    for tile in scene.tiles:
        centres = fill(", ".join(f"{_number(x)}/{_number(y)}" for x, y in tile.centres), 110, break_on_hyphens=False)
        lines += [
            "{\\setbox2=\\hbox{\\begin{pgfinterruptpicture}\\begin{tikzpicture}[board]",
            _bounds(_TILE),
            *(_command(shape, cell) for shape in tile.shapes),
            "\\end{tikzpicture}\\end{pgfinterruptpicture}}",
            _AS_FORM,
            f"\\foreach \\x/\\y in {{{centres}}}",
            "  {\\pgftext[at=\\pgfpointxy{\\x}{\\y}]{\\copy2}}}",
        ]
    return "\n".join([*lines, *(_command(shape, cell) for shape in scene.above), "\\end{tikzpicture}"])


def colour_definitions(codes: Iterable[str]) -> list[str]:
    """The colour `#ab12cd` gets the name `cab12cd`."""
    return [f"\\definecolor{{c{code[1:]}}}{{HTML}}{{{code[1:].upper()}}}" for code in dict.fromkeys(codes)]


def _number(length: float) -> str:
    return f"{round(length, 3) + 0:g}"


def _point(x: float, y: float) -> str:
    return f"({_number(x)},{_number(y)})"


def _bounds(box: Box) -> str:
    return f"\\useasboundingbox {_point(box.left, box.top)} rectangle {_point(box.right, box.bottom)};"


def _command(shape: Shape, cell: float) -> str:
    style = f"c{shape.colour[1:]}"
    if isinstance(shape, Polygon):
        style += f",opacity={shape.opacity}" * (shape.opacity < 1)
        return f"\\fill[{style}] {'--'.join(_point(*point) for point in shape.points)}--cycle;"
    style += (
        f",anchor={_ANCHORS[shape.anchor]},scale={_ENLARGED * shape.size * cell / _FONT:.5f}"
        + ",rotate=90" * shape.upright
    )
    text = "\\bfseries " * shape.bold + latex_text(shape.text)
    return f"\\node[{style}] at {_point(shape.x, shape.y)} {{{text}}};"
