"""Boards on matplotlib axes, as coloured tiles or as one image; and making and saving figures.

A command calls `check_picture_path` before its work, draws on a `new_figure`, and ends with `save_figure`.
"""

import os
from collections.abc import Collection
from io import BytesIO
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from toolkit._results import alternatives
from toolkit.draw.latex_text import LATEX_SUFFIXES, write_latex
from toolkit.draw.layout import Layout, Point, hexagon, layout_of
from toolkit.draw.palette import WALL, WALL_CROSS, ink_on, look_of, shaded, short_label
from toolkit.errors import InputError
from toolkit.formats.text import Source, check_writable, write_bytes
from toolkit.games import Board, Topology
from toolkit.games.board import Cell
from toolkit.games.tiles import Tiles

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.path import Path
    from numpy.typing import ArrayLike, NDArray

LABELS = ("auto", "values", "ranks", "none")
MAX_TILES = 20_000  # drawn one by one
MAX_PIXELS = 3000  # along one side of an image
_LEGIBLE_INCHES = 0.11
_MAX_PLAYED_CELLS = 64  # a larger board is a construction, whose pattern the shades bring out

SUFFIXES = (".png", ".svg", ".pdf")
DOTS_PER_INCH = 150

Inches = tuple[float, float]


def board_size(shape: tuple[float, ...], widest: float = 14, tallest: float = 9) -> Inches:
    """The width and height of a figure that suits a board of this shape."""
    rows, cols = shape
    cell = min(0.7, widest / cols, tallest / rows)
    return max(cols * cell, 1), max(rows * cell, 1)


def draw_board(board: Board, ax: "Axes | None" = None, *, labels: str = "auto") -> "Axes":
    """Draw a board with matplotlib.

    Cell (row, col) is centred at x = col, y = row, and row 0 is on top. The planes of a box lie a little apart, and the
    rows of a hexagonal board are shifted.

    Parameters
    ----------
    board
        The board.
    ax
        Where to draw. Default: a new figure.
    labels
        `values`, `ranks` (in 2048, the exponents), `none`, or `auto`: values where they can be read.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    Examples
    --------
    >>> from toolkit.draw import draw_board
    >>> from toolkit.games import Board
    >>> ax = draw_board(Board.from_values([[2, 0], [4, 2048]]))
    """
    return _draw(checked_board(board).ranks, board.tiles, board.topology, ax, labels)


def checked_board(board: Board) -> Board:
    if not isinstance(board, Board):
        raise InputError(f"expected a Board, not a {type(board).__name__}; Board.from_values takes rows of numbers")
    return board


def draw_ranks(ranks: "ArrayLike", tiles: Tiles, ax: "Axes | None" = None, *, labels: str = "auto") -> "Axes":
    """Draw rows of ranks, such as a numpy array, with matplotlib.

    Parameters
    ----------
    ranks
        Rows of ranks. Past 20,000 cells there are no labels.
    tiles
        The game's `Tiles`.
    ax, labels
        As in `draw_board`.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    Examples
    --------
    >>> from toolkit.draw import draw_ranks
    >>> from toolkit.games import PowersOfTwo
    >>> ax = draw_ranks([[1, 0], [2, 11]], PowersOfTwo())
    """
    return _draw(ranks, tiles, None, ax, labels)


def _draw(ranks: "ArrayLike", tiles: Tiles, topology: Topology | None, ax: "Axes | None", labels: str) -> "Axes":
    import numpy as np

    try:
        grid = np.asarray(ranks)
    except ValueError:  # rows of unequal length
        grid = np.empty(0)
    if grid.ndim != 2 or not grid.size or grid.dtype.kind not in "iu" or grid.min() < 0:
        raise InputError("a picture needs a rectangle of ranks: whole numbers from 0 to 2^63 - 1")
    if labels not in LABELS:
        raise InputError(f"labels must be {alternatives(LABELS)}, not {labels!r}")
    layout = layout_of(grid.shape, topology) if grid.size <= MAX_TILES else None
    height, width = (layout.height, layout.width) if layout else grid.shape
    ax = axes_or_new(ax, board_size((height, width)))
    room = ax.get_window_extent()
    legible = min(room.width / width, room.height / height) >= _LEGIBLE_INCHES * ax.figure.dpi
    labels = labels if legible or labels != "auto" else "none"
    if layout and (legible or topology or labels != "none"):
        _draw_tiles(grid, tiles, layout, topology.walls if topology else (), ax, labels)
    else:
        _draw_image(grid, tiles, ax)
    ax.set(xlim=(-0.55, width - 0.45), ylim=(height - 0.45, -0.55), aspect="equal", xticks=[], yticks=[])
    ax.set_facecolor("none" if layout and len(layout.planes) != 1 else look_of(tiles).frame)
    ax.spines[:].set_visible(False)
    return ax


def _draw_image(grid: "NDArray[Any]", tiles: Tiles, ax: "Axes") -> None:
    rows, cols = grid.shape
    # An odd stride samples both colours of a checkerboard.
    row_stride, col_stride = (-(-side // MAX_PIXELS) | 1 for side in grid.shape)
    colours = shaded(grid[::row_stride, ::col_stride], look_of(tiles).shades)
    ax.imshow(colours, extent=(-0.5, cols - 0.5, rows - 0.5, -0.5))


def _draw_tiles(
    grid: "NDArray[Any]", tiles: Tiles, layout: Layout, walls: Collection[Cell], ax: "Axes", labels: str
) -> None:
    import numpy as np
    from matplotlib.collections import PathCollection
    from matplotlib.patches import BoxStyle
    from matplotlib.path import Path
    from matplotlib.transforms import AffineDeltaTransform

    def stamp(shapes: "list[Path]", centres: Any, colours: Any) -> None:
        stamps = PathCollection(shapes, offsets=centres, offset_transform=ax.transData, facecolors=colours, lw=0)
        stamps.set_transform(AffineDeltaTransform(ax.transData))  # type: ignore[arg-type]
        ax.add_collection(stamps, autolim=False)

    def polygon(corners: list[Point]) -> Path:
        return Path([*corners, corners[0]], closed=True)

    ranks, look = grid[*zip(*layout.centres, strict=True)], look_of(tiles)
    colours = shaded(ranks, look.faces if labels != "none" and grid.size <= _MAX_PLAYED_CELLS else look.shades) / 255
    centres = np.array([*layout.centres.values()])
    if layout.hexagonal:
        stamp([polygon(hexagon(0, 0, 1.08))], centres, look.frame)
    elif len(layout.planes) > 1:
        for top, bottom in layout.planes:
            ax.axhspan(top - 0.05, bottom + 0.05, color=look.frame, lw=0, zorder=0)
    tile = polygon(hexagon(0, 0, 0.9)) if layout.hexagonal else BoxStyle.Round(pad=0.06)(-0.39, -0.39, 0.78, 0.78, 1)
    stamp([tile], centres, colours)
    if walled := [centre for cell, centre in layout.centres.items() if cell in walls]:
        stamp([tile], walled, WALL)
        stamp([_outline("\N{MULTIPLICATION SIGN}", most=0.8)], walled, WALL_CROSS)
    if labels != "none" and (filled := ranks > 0).any():
        outlines = {rank: _outline(_label(rank, tiles, labels)) for rank in np.unique(ranks[filled]).tolist()}
        inks = [ink_on(colour) for colour in colours[filled].tolist()]
        stamp([outlines[rank] for rank in ranks[filled].tolist()], centres[filled], inks)


def _label(rank: int, tiles: Tiles, labels: str) -> str:
    return str(rank) if labels == "ranks" else short_label(rank, tiles)


def _outline(text: str, most: float = 0.55) -> "Path":
    """The text as a shape that fits a cell, so that it scales with the board at any size of figure."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import TextPath
    from matplotlib.transforms import Affine2D

    path = TextPath((0, 0), text, size=1, prop=FontProperties(family="DejaVu Sans", weight="bold"))
    box = path.get_extents()
    scale = min(most, 0.78 / box.width)
    return path.transformed(Affine2D().translate(-(box.x0 + box.x1) / 2, -(box.y0 + box.y1) / 2).scale(scale, -scale))


def new_figure(size: Inches) -> "Figure":
    """A figure of this width and height that pyplot does not know, so that it needs no display."""
    from matplotlib.figure import Figure

    return Figure(figsize=size, layout="constrained")


def axes_or_new(ax: "Axes | None", size: Inches) -> "Axes":
    """The caller's axes, or those of a new pyplot figure, which a notebook shows."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def check_picture_path(path: Source) -> None:
    """Refuse before long work what `save_figure` would refuse after it."""
    if PurePath(path).suffix.lower() not in (suffixes := SUFFIXES + LATEX_SUFFIXES):
        raise InputError(f"{os.fspath(path)}: the name of a picture must end in {alternatives(suffixes)}")
    check_writable(path)


def save_figure(drawn: "Figure | Axes", path: Source, *, dpi: float = DOTS_PER_INCH) -> None:
    """Write a figure as PNG, SVG, PDF or TikZ, according to the suffix.

    Parameters
    ----------
    drawn
        A matplotlib figure, or axes of it.
    path
        The file. A `.tex` file compiles alone, and a `.tikz` file is the fragment.
    dpi
        The dots per inch of a PNG.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from toolkit.draw import save_figure
    >>> from toolkit.plots import plot_total_bounds
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_figure(plot_total_bounds("2x2"), file := pathlib.Path(folder, "bounds.pdf"))
    ...     file.read_bytes()[:4]
    b'%PDF'
    """
    check_picture_path(path)
    if not hasattr(drawn, "get_figure"):
        raise InputError(f"expected a figure or axes, not a {type(drawn).__name__}; Diagram(board).save writes a board")
    figure, data = drawn.get_figure(root=True), BytesIO()
    if figure is None:
        raise InputError("these axes belong to no figure")
    if (suffix := PurePath(path).suffix.lower()) in LATEX_SUFFIXES:
        from toolkit.draw.figure_tikz import figure_tikz

        write_latex(path, figure_tikz(figure))
    else:
        figure.savefig(data, format=suffix[1:], dpi=dpi, bbox_inches="tight")
        write_bytes(path, data.getvalue())
