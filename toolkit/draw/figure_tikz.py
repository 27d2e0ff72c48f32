"""Any matplotlib figure as a TikZ picture.

matplotlib's own PGF output needs LaTeX while it writes, and puts images into further files. This needs neither.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox

from toolkit.draw.latex_text import latex_text
from toolkit.errors import TooLarge

MAX_SEGMENTS = 60_000  # TeX holds a whole picture in its fixed memory
_POINTS_PER_INCH, _FONT, _ENLARGED = 72, 10, 1.08
_ANCHORS = {"left": (0, "left,"), "center": (0.5, ""), "right": (1, "right,")}


def figure_tikz(figure: Figure) -> str:
    dpi, images = figure.dpi, [(image, image.get_interpolation()) for ax in figure.axes for image in ax.images]
    figure.set_dpi(_POINTS_PER_INCH)
    for image, _ in images:
        image.set_interpolation("none")  # so that it comes as its own cells, rather than as the page's pixels
    try:
        figure.draw(writer := _Writer(Bbox(figure.bbox.get_points())))
        left, bottom, right, top = figure.get_tightbbox(writer).extents * _POINTS_PER_INCH
    finally:
        figure.set_dpi(dpi)
        for image, interpolation in images:
            image.set_interpolation(interpolation)
    bounds = f"\\useasboundingbox ({left:.2f}bp,{bottom:.2f}bp) rectangle ({right:.2f}bp,{top:.2f}bp);"
    return "\n".join(["\\begin{tikzpicture}", bounds, *writer.lines, "\\end{tikzpicture}"])


def _points(numbers: Any) -> str:
    return "".join(f"{{{number:.2f}bp}}" for number in numbers)


def _colour(rgb: Any, use: str) -> str:
    return f"\\definecolor{{{use}}}{{HTML}}{{{to_hex(rgb[:3])[1:].upper()}}}"


class _Writer(RendererBase):
    """It writes the quick commands of PGF, the layer below TikZ, as a figure has thousands of paths."""

    def __init__(self, page: Bbox) -> None:
        super().__init__()
        self.lines: list[str] = []
        self._page, self._segments = page, 0

    def flipy(self) -> bool:
        return False

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self._page.width, self._page.height

    def option_scale_image(self) -> bool:
        return True

    def draw_path(self, gc: GraphicsContextBase, path: Path, transform: Any, rgbFace: Any = None) -> None:
        stroked, filled = bool(gc.get_linewidth() > 0 and gc.get_rgb()[3] > 0), rgbFace is not None
        opacity = 1 if not filled else gc.get_alpha() if gc.get_forced_alpha() else (*rgbFace, 1)[3]
        filled = filled and bool(opacity > 0)
        if not (stroked or filled) or not (outline := list(self._outline(path, transform, filled))):
            return
        style = ""
        if filled:
            style += _colour(rgbFace, "face") + "\\pgfsetfillcolor{face}"
            style += f"\\pgfsetfillopacity{{{opacity:.2f}}}" if opacity < 1 else ""
        if stroked:
            style += _colour(gc.get_rgb(), "edge") + "\\pgfsetstrokecolor{edge}"
            style += f"\\pgfsetlinewidth{_points([gc.get_linewidth()])}\\pgfsetroundjoin"
            style += f"\\pgfsetstrokeopacity{{{gc.get_rgb()[3]:.2f}}}" if gc.get_rgb()[3] < 1 else ""
            offset, dashes = gc.get_dashes()
            style += f"\\pgfsetdash{{{_points(dashes)}}}{_points([offset])}" if dashes is not None else ""
        self._write(gc, [style, *outline, f"\\pgfusepathq{'fill' * filled}{'stroke' * stroked}"])

    def _outline(self, path: Path, transform: Any, filled: bool) -> Iterator[str]:
        here, room = np.zeros(2), None if filled else tuple(self._page.extents)
        for numbers, code in path.iter_segments(transform, clip=room):  # type: ignore[arg-type]
            if code == Path.CLOSEPOLY:
                yield "\\pgfpathclose"
                continue
            if code == Path.CURVE3:  # raised to a cubic curve
                numbers = np.r_[(here + 2 * numbers[:2]) / 3, (2 * numbers[:2] + numbers[2:]) / 3, numbers[2:]]
            kind = "move" if code == Path.MOVETO else "line" if code == Path.LINETO else "curve"
            here = numbers[-2:]
            yield f"\\pgfpathq{kind}to{_points(numbers.clip(-8000, 8000))}"  # TeX has no longer lengths

    def draw_image(self, gc: GraphicsContextBase, x: float, y: float, im: Any, transform: Any = None) -> None:
        """Each run of one colour is a rectangle. `transform` takes the unit square to the image."""
        rows, cols = im.shape[:2]
        to_page = Affine2D().scale(1 / cols, 1 / rows) + transform if transform else Affine2D()
        to_page, pen = to_page + Affine2D().translate(x, y), self.new_gc()
        pen.copy_properties(gc)
        pen.set_linewidth(0)
        runs: dict[tuple[int, ...], list[Path]] = {}
        pixels = np.asarray(im)
        self._check_room(5 * int((pixels[:, 1:] != pixels[:, :-1]).any(axis=2).sum()))
        for row, line in enumerate(pixels.tolist()):
            left = 0
            for colour, run in groupby(line):
                right = left + len(list(run))
                corners = [(left, row), (right, row), (right, row + 1), (left, row + 1), (left, row)]
                runs.setdefault(tuple(colour), []).append(Path(corners, closed=True))
                left = right
        for rgba, rectangles in runs.items():
            self.draw_path(pen, Path.make_compound_path(*rectangles), to_page, [part / 255 for part in rgba])

    def draw_text(
        self, gc: Any, x: float, y: float, s: str, prop: Any, angle: float, ismath: Any = False, mtext: Any = None
    ) -> None:
        """A formula is drawn as outlines. Other text keeps its end or its middle in place, as the fonts differ."""
        if ismath:
            return super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
        share, anchor = _ANCHORS[mtext.get_horizontalalignment() if mtext and not angle else "center"]
        reach = share * self.get_text_width_height_descent(s, prop, False)[0]
        place = _points([x + reach * np.cos(np.radians(angle)), y + reach * np.sin(np.radians(angle))])
        font = f"\\normalfont\\sffamily\\fontsize{{{_FONT}}}{{{_FONT}}}\\selectfont"
        font += "\\bfseries" * (prop.get_weight() in ("bold", 700))
        scaled = f"\\scalebox{{{_ENLARGED * prop.get_size_in_points() / _FONT:.3f}}}{{{font}{{}}{latex_text(s)}}}"
        text = f"\\pgftext[{anchor}base,at=\\pgfqpoint{place},rotate={angle:.1f}]{{\\color{{ink}}{scaled}}}"
        return self._write(gc, [_colour(gc.get_rgb(), "ink"), text])

    def _write(self, gc: GraphicsContextBase, commands: list[str]) -> None:
        self._check_room(len(commands))
        self._segments += len(commands)
        self.lines.append("\\begin{pgfscope}")
        if (clip := gc.get_clip_rectangle()) is not None:
            corners = "".join(f"{{\\pgfqpoint{_points(corner)}}}" for corner in clip.get_points())
            self.lines.append(f"\\pgfpathrectanglecorners{corners}\\pgfusepathqclip")
        self.lines += [*commands, "\\end{pgfscope}"]

    def _check_room(self, more: int) -> None:
        if self._segments + more > MAX_SEGMENTS:
            raise TooLarge(f"this picture has over {MAX_SEGMENTS:,} strokes, too many for TikZ; save it as a PDF")
