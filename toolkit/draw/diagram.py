"""A board with labels, marks and a caption, which every format draws alike."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from html import escape
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from toolkit._results import Shown, alternatives
from toolkit.draw.annotations import Label, Mark, check_text, colour_code, span
from toolkit.draw.figures import Inches, axes_or_new, check_picture_path, checked_board, new_figure, save_figure
from toolkit.draw.latex_text import LATEX_SUFFIXES, write_latex
from toolkit.draw.layout import layout_of
from toolkit.draw.render.svg import scene_svg
from toolkit.draw.render.tikz import scene_tikz
from toolkit.draw.scene import Sizes, annotation_shapes
from toolkit.draw.shapes import Box, Scene, printable, union
from toolkit.draw.svg import svg_address
from toolkit.draw.tile_shapes import tile_shapes
from toolkit.errors import InputError, TooLarge
from toolkit.formats.text import Source, write_text
from toolkit.games import Board
from toolkit.games.board import whole_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_CELLS, MAX_ANNOTATIONS = 20_000, 2000
LABELS = ("values", "ranks", "none")
_PIXELS_PER_INCH = 100
_TEXT_PIXELS, _LEAST_CELL, _LARGEST_CELL = 20, 18, 70


@dataclass(frozen=True, repr=False)
class Diagram(Shown):
    """A board with annotations, for a notebook, a slide or an animation.

    Parameters
    ----------
    board : Board
        Of up to 20,000 cells.
    annotations : list of Label and Mark
        Later ones are drawn over earlier ones.
    title, caption : str
        Plain text, which is wrapped. The caption goes below the board, or beside a tall one.
    faint : list of int
        The values of tiles to draw pale, such as those of a background.
    colours : dict
        From a tile's value to its colour, in place of the game's own.
    labels : str
        What the tiles show: `values`, `ranks` or `none`. On over 64 cells, a value from 1,000 on is a power.

    Examples
    --------
    >>> from toolkit.draw import Diagram, Label, Mark
    >>> from toolkit.games import Board
    >>> board = Board.from_values([[2, 2], [4, 8]])
    >>> diagram = Diagram(board, [Mark(rows=0, arrow="L"), Label("a pair", rows=0)], caption="Left merges it.")
    >>> ">a pair</text>" in diagram.svg()
    True
    """

    board: Board
    annotations: Sequence[Label | Mark] = ()
    _: KW_ONLY
    title: str = ""
    caption: str = ""
    faint: Iterable[int] = ()
    colours: Mapping[int, str] = field(default_factory=dict, hash=False)
    labels: str = "values"

    def __post_init__(self) -> None:
        rows, cols = checked_board(self.board).shape
        if rows * cols > MAX_CELLS:
            raise TooLarge(f"a diagram has up to {MAX_CELLS:,} cells, not {rows * cols:,}; draw_board takes any number")
        for name in "annotations", "faint":
            if not isinstance(items := getattr(self, name), Iterable):
                raise InputError(f"{name} must be a list, not one {type(items).__name__}")
            object.__setattr__(self, name, tuple(items))
        if not isinstance(self.colours, Mapping):
            raise InputError(f"colours must be a dict from tile to colour, not a {type(self.colours).__name__}")
        if self.labels not in LABELS:
            raise InputError(f"labels must be {alternatives(LABELS)}, not {self.labels!r}")
        if len(self.annotations) > MAX_ANNOTATIONS:
            raise TooLarge(f"a diagram has up to {MAX_ANNOTATIONS:,} annotations, not {len(self.annotations):,}")
        for place, annotation in enumerate(self.annotations):
            _check_fits(place, annotation, (rows, cols))
        check_text(self.title, "the title")
        check_text(self.caption, "the caption")
        self._looks()

    def updated(self, *annotations: Label | Mark, **changes: Any) -> "Diagram":
        """A copy with more annotations, and with other values for any fields, such as `board` or `caption`."""
        return replace(
            self, **{**changes, "annotations": (*changes.get("annotations", self.annotations), *annotations)}
        )

    def draw(self, ax: "Axes | None" = None) -> "Axes":
        """Draw on these axes, or on new ones, and return them. Cells lie where `draw_board` puts them."""
        from toolkit.draw.render.axes import draw_scene

        return draw_scene(self._scene, axes_or_new(ax, self.inches))

    def svg(self) -> str:
        """The text of an SVG file."""
        return scene_svg(self._scene, self._cell)

    def save(self, path: Source) -> None:
        """Write PNG, SVG or PDF by the suffix; for `.tex` TikZ that compiles alone, and for `.tikz` the fragment."""
        check_picture_path(path)
        if (suffix := PurePath(path).suffix.lower()) in LATEX_SUFFIXES:
            write_latex(path, scene_tikz(self._scene))
        elif suffix == ".svg":
            write_text(path, self.svg())
        else:
            save_figure(self.draw(new_figure(self.inches).subplots()), path)

    @property
    def inches(self) -> Inches:
        """The width and height of a figure that suits it."""
        box, scale = self._scene.box, self._cell / _PIXELS_PER_INCH
        return box.width * scale, box.height * scale

    @property
    def _cell(self) -> int:
        """In pixels."""
        text = Sizes.of(layout_of(self.board.shape, self.board.topology)).text
        return min(max(round(_TEXT_PIXELS / text), _LEAST_CELL), _LARGEST_CELL)

    def _looks(self) -> tuple[set[int], dict[int, str]]:
        def rank(value: int) -> int:
            return self.board.tiles.rank(whole_number(value, "a tile", 0))

        return set(map(rank, self.faint)), {rank(value): colour_code(name) for value, name in self.colours.items()}

    @cached_property
    def _scene(self) -> Scene:
        board, layout = self.board, layout_of(self.board.shape, self.board.topology)
        written = {
            (span(label.rows, "rows")[0], span(label.cols, "cols")[0]): printable(label.text)
            for label in self.annotations
            if isinstance(label, Label) and label.side == "on"
        }
        box, above = annotation_shapes(layout, board.shape, self.annotations, self.title, self.caption)
        return Scene(box, *tile_shapes(board, layout, self.labels, *self._looks(), written), above)

    @property
    def _words(self) -> str:
        return "\n".join(filter(None, [self.title, self.caption]))

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.title, self.board._brief(), self.caption]))

    def __repr__(self) -> str:
        return f"<Diagram of {self.board.shape[0]}x{self.board.shape[1]} cells>"

    def _brief(self) -> str:
        return f"{self!r}\n{self._words}".rstrip()

    def _repr_html_(self) -> str:
        return self._image()

    def _address(self, box: Box | None = None, scale: float = 1) -> str:
        """The picture covers `box` too."""
        scene = self._scene._replace(box=union([self._scene.box, box or self._scene.box]))
        return svg_address(scene_svg(scene, self._cell * scale))

    def _image(self, box: Box | None = None, scale: float = 1) -> str:
        words = escape(printable(self._words) or "a board")
        return f'<img alt="{words}" style="max-width:100%" src="{self._address(box, scale)}">'


def _check_fits(place: int, annotation: Label | Mark, shape: tuple[int, int]) -> None:
    if not isinstance(annotation, Label | Mark):
        raise InputError(f"annotation {place} is of type {type(annotation).__name__}, not a Label or a Mark")
    lines = [(span(annotation.rows, "rows"), span(annotation.cols, "cols"))]
    for region in annotation._regions(shape) if isinstance(annotation, Mark) else lines:
        for name, used, count in zip(("row", "column"), region, shape, strict=True):
            if used.stop > count:
                board = f"{shape[0]}x{shape[1]}"
                raise InputError(f"annotation {place}: {name} {used[-1]} is off the {board} board; they count from 0")


def steady_boxes(diagrams: Sequence[Diagram]) -> list[Box]:
    """A box for each diagram of a series, in which boards of one shape stay in place."""
    boxes: dict[tuple[int, int], Box] = {}
    for diagram in diagrams:
        box = diagram._scene.box
        boxes[diagram.board.shape] = union([box, boxes.get(diagram.board.shape, box)])
    return [boxes[diagram.board.shape] for diagram in diagrams]
