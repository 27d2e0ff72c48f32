"""Writing a set of figures into a folder. `reductions.figures` shares this."""

import os
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Any, NamedTuple

from toolkit._cli import Command, check_not_empty
from toolkit._results import Table, alternatives, plural
from toolkit.draw.figures import DOTS_PER_INCH, SUFFIXES, Inches, check_picture_path, new_figure, save_figure
from toolkit.errors import InputError, OutOfBudget, TooLarge
from toolkit.formats.text import Source, quoted, write_bytes
from toolkit.games.board import whole_number
from toolkit.plots.common import CHART

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Names = str | Iterable[str]

INTERRUPTED = "the run was interrupted"
FORMATS = tuple(suffix[1:] for suffix in SUFFIXES)
LEAST_DPI, MOST_DPI = 30, 600
TEXT_WIDTH = 110
_LETTERS_PER_INCH = 15


class Sheet(NamedTuple):
    """A figure that is ready to be drawn. `extent` says what it covers, and where that ends."""

    size: Inches
    draw: Callable[["Figure"], object]
    extent: str

    @classmethod
    def of(cls, plot: Callable[..., object], extent: str, size: Inches = CHART) -> "Sheet":
        """For one function that takes `ax`."""
        return cls(size, lambda figure: plot(ax=figure.subplots()), extent)


@dataclass(frozen=True)
class Picture:
    """One figure of a `Report`.

    Attributes
    ----------
    name
        As `only` takes it.
    files
        Those that were written.
    extent
        What it covers or, if there are no files, why it was not drawn.

    Examples
    --------
    >>> import tempfile
    >>> from toolkit.papers import reproduce
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     (picture,) = reproduce(folder, only="counting-totals", formats="svg", progress=False).figures
    >>> picture.name, len(picture.files)
    ('counting-totals', 1)
    """

    name: str
    files: tuple[str, ...]
    extent: str

    def to_json(self) -> dict[str, Any]:
        """Its fields, as a dict."""
        return {"name": self.name, "files": list(self.files), "extent": self.extent}


class Steps:
    """One line on standard error as each step starts."""

    def __init__(self, shown: bool) -> None:
        self._shown, self._began = shown, time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def start(self, step: str) -> None:
        if self._shown:
            print(f"[{self.seconds:4.0f} s] {step}", file=sys.stderr, flush=True)


class Gallery:
    """A folder that is known to take the named figures. Other files in it are left alone."""

    def __init__(self, out: Source, names: Iterable[str], formats: Names, dpi: int, palette: bool) -> None:
        self.formats, self.dpi = chosen(formats, FORMATS, "format"), whole_number(dpi, "dpi", LEAST_DPI)
        if self.dpi > MOST_DPI:
            raise InputError(f"dpi may be at most {MOST_DPI}")
        if not isinstance(out, str | os.PathLike) or os.fspath(out) in ("", "-"):
            raise InputError(f"the figures need the name of a folder, not {out!r}")
        self.folder, self.palette = Path(os.path.expanduser(out)), palette
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            raise InputError(f"{os.fspath(out)}: cannot use it as a folder: {cause}") from None
        self.pictures = {name: Picture(name, (), INTERRUPTED) for name in names}
        for name in self.pictures:
            for path in self._paths(name):
                check_picture_path(path)

    def _paths(self, name: str) -> list[Path]:
        return [self.folder / f"{name}.{suffix}" for suffix in self.formats]

    def fill(self, sheet_named: Callable[[str], Sheet], steps: Steps) -> None:
        """`pictures` stays true to the folder if this is interrupted."""
        for name in self.pictures:
            steps.start(f"drawing {name}")
            try:
                self.pictures[name] = self._hang(name, sheet_named(name))
            except (TooLarge, OutOfBudget) as refusal:
                self.pictures[name] = Picture(name, (), refusal_text(refusal))

    def _hang(self, name: str, sheet: Sheet) -> Picture:
        width, height = sheet.size
        sheet.draw(figure := new_figure(sheet.size))
        figure.draw_without_rendering()
        figure.set_layout_engine("none")  # settled, so that the caption can go just below all else
        box, caption = figure.get_tightbbox(), fill(sheet.extent, int(width * _LETTERS_PER_INCH))
        corner = box.x0 / width, (box.y0 - 0.1) / height
        figure.text(*corner, caption, va="top", size=8.5, color="#444444", parse_math=False)
        for path in self._paths(name):
            save_figure(figure, path, dpi=self.dpi)
            if self.palette and path.suffix == ".png":
                _reduce_colours(path)
        return Picture(name, tuple(map(str, self._paths(name))), sheet.extent)


def _reduce_colours(path: Path) -> None:
    from PIL import Image  # comes with matplotlib

    data = BytesIO()
    with Image.open(path) as image:
        image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(data, "png", optimize=True)
    write_bytes(path, data.getvalue())


def refusal_text(refusal: TooLarge | OutOfBudget) -> str:
    """Without the advice on options, which are those of another command."""
    return " ".join(refusal.cause.splitlines()).removesuffix(".")


def chosen(given: Names, known: Iterable[str], what: str) -> list[str]:
    """From a list, or from text with commas."""
    words = given.split(",") if isinstance(given, str) else given
    names = list(dict.fromkeys(str(word).strip().lower() for word in words))
    for name in names or [""]:
        if name not in known:
            raise InputError(f"unknown {what} {quoted(name)}: choose {alternatives(known)}")
    return names


def add_gallery_options(command: Command, required: bool) -> None:
    add = command.add_argument_group("figures").add_argument
    add("--out", metavar="DIR", required=required, help="draw the figures into this folder, which is made if need be")
    add("--only", metavar="NAMES", help="draw just these figures, with commas between their names")
    add("--formats", default=",".join(FORMATS), metavar="LIST", help="default: %(default)s")
    add("--dpi", type=int, default=DOTS_PER_INCH, metavar="N", help="of a PNG; default: %(default)s")
    add("--palette", action="store_true", help="keep a PNG to 256 colours, which makes it much smaller")
    command.add_argument("--quiet", action="store_true", help="show no progress")


def gallery_options(args: Namespace) -> dict[str, Any]:
    check_not_empty(args)
    options = {name: getattr(args, name) for name in ("out", "only", "formats", "dpi", "palette")}
    return {**options, "progress": not args.quiet}


def paragraph(head: str, text: str) -> str:
    return fill(f"{head}: {text}", TEXT_WIDTH, initial_indent="  ", subsequent_indent="      ", break_on_hyphens=False)


def pictures_table(pictures: Sequence[Picture]) -> Table:
    rows = [(picture.name, "\n".join(picture.files) or "not drawn", picture.extent) for picture in pictures]
    return Table([("figure", "files", "covers"), *rows], "<<<")


def pictures_text(pictures: Sequence[Picture]) -> str:
    files = [Path(file) for picture in pictures for file in picture.files]
    drawn, suffixes = sum(bool(picture.files) for picture in pictures), dict.fromkeys(file.suffix for file in files)
    head = f"{plural(drawn, 'figure')} in {files[0].parent}, as {' '.join(suffixes)}" if files else "No figures"
    entries = (paragraph(picture.name + " (NOT DRAWN)" * (not picture.files), picture.extent) for picture in pictures)
    return "\n".join([head, *entries])
