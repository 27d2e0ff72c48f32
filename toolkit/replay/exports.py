"""A moment of a game as a picture, and a stretch of it as an animation."""

import json
import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from io import BytesIO
from math import ceil, prod
from numbers import Real
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Any

from toolkit._arguments import arg
from toolkit._progress import brief_interrupt, progress_display
from toolkit._results import alternatives
from toolkit.draw import Diagram
from toolkit.draw.diagram import steady_boxes
from toolkit.draw.figures import board_size, check_picture_path, draw_board, new_figure, save_figure
from toolkit.draw.latex_text import LATEX_SUFFIXES
from toolkit.draw.layout import layout_of
from toolkit.draw.notebook import board_address, fitting_cell, is_labelled
from toolkit.draw.palette import DARK_INK, WALL, WALL_CROSS, label_size, look_of, short_label
from toolkit.draw.shapes import Box
from toolkit.errors import InputError, TooLarge
from toolkit.formats.text import Source, check_writable, write_bytes
from toolkit.games import Board, Record
from toolkit.games.board import whole_number
from toolkit.replay.timeline import Frame, Timeline, as_diagrams, as_record, as_timeline

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = (".gif", ".html")
FPS, MIN_FPS, MAX_FPS = 4, 0.1, 50  # browsers slow a faster GIF down
DIAGRAM_FPS = 0.4  # time to read a caption
MAX_GIF_FRAMES, MAX_PAGE_FRAMES, MAX_LARGE_FRAMES = 2000, 200_000, 300
MAX_PAGE_CELLS = 5_000_000  # over all frames
MAX_GIF_PIXELS = 400_000_000  # over all frames; each takes a byte until the file is written
_CELL, _CAPTION_HEIGHT, _CAPTION_SIZE, _LEAST_WIDTH = 80, 28, 13, 328  # pixels
_SLIDE_WIDTH, _SLIDE_HEIGHT, _LEAST_CELL = 1440, 900, 18  # pixels
_LAST_FRAME_MS = 1500


def save_picture(game: Any, path: Source, *, move: int = -1, progress: bool = True) -> None:
    """Write one board of a game as PNG, SVG, PDF or TikZ, according to the suffix.

    Parameters
    ----------
    game
        A `Timeline`, or what one takes: a record, its file, or a result that has a record.
    path
        The file.
    move
        The board is that after so many moves. Default: the last legal one.
    progress
        Whether a long run shows a progress bar.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from toolkit.replay import save_picture
    >>> from toolkit.games import random_game
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_picture(random_game("2x2"), file := pathlib.Path(folder, "end.svg"))
    ...     "<svg" in file.read_text()
    True
    """
    check_picture_path(path)
    frame = as_timeline(game, progress).frame(move)
    if frame.diagram:
        frame.diagram.save(path)
    else:
        save_board(frame.board, path, frame._title)


def save_board(board: Board, path: Source, title: str = "") -> None:
    if Path(path).suffix.lower() in LATEX_SUFFIXES:
        Diagram(board, caption=title).save(path)
        return
    width, height = board_size(_extent(board))
    ax = draw_board(board, new_figure((width, height + 0.3)).subplots())
    ax.set_title(title, fontsize=9)
    save_figure(ax, path)


def _extent(board: Board) -> tuple[float, float]:
    """The height and width of its picture, in cells."""
    if not board.topology:
        return board.shape
    layout = layout_of(board.shape, board.topology)
    return layout.height, layout.width


@brief_interrupt("the animation was not written")
def save_animation(
    game: Any,
    path: Source,
    *,
    first: int = 0,
    last: int = -1,
    every: int = 1,
    fps: float | None = None,
    progress: bool = True,
) -> None:
    """Write a game as a GIF, or as an HTML page that needs no other file.

    Parameters
    ----------
    game
        As in `save_picture`, or a list of diagrams, whose places then count as the moves. Of a timeline, only the stops
        show.
    path
        The file, whose suffix is `.gif` or `.html`.
    first, last
        The moves after which the first and the last board show.
    every
        Show only one board in so many, and the last one.
    fps
        Boards a second. Default: 4, and 0.4 for diagrams.
    progress
        Whether a long run shows a progress bar.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from toolkit.replay import save_animation
    >>> from toolkit.games import random_game
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_animation(random_game("2x2"), file := pathlib.Path(folder, "game.gif"), last=3)
    ...     file.read_bytes()[:3]
    b'GIF'
    """
    check_animation(path, every, fps)
    is_gif = Path(path).suffix.lower() == ".gif"
    if diagrams := as_diagrams(game):
        places = _stretch(range(len(diagrams)), diagram_number(first, diagrams), diagram_number(last, diagrams))
        _check_frames(len(places) - 1, every, None, is_gif)
        shown = [(f"{place + 1} of {len(diagrams)}", diagrams[place]) for place in _thinned(places, every)]
        write_bytes(path, _of_diagrams(shown, None, is_gif, fps or DIAGRAM_FPS, progress))
        return
    game = game if isinstance(game, Timeline) else as_record(game)
    if isinstance(game, Record):  # before the referee's work
        ends = (whole_number(move, "the move", -len(game.moves) - 1) for move in (first, last))
        low, high = (min(move, len(game.moves)) % (len(game.moves) + 1) for move in ends)
        _check_frames(high - low, every, game, is_gif)
    timeline = as_timeline(game, progress)
    stops = _stretch(timeline.stops, timeline.move_number(first), timeline.move_number(last))
    _check_frames(len(stops) - 1, every, None if timeline.explain else timeline.record, is_gif)
    moves = _thinned(stops, every)
    if timeline.explain:
        shown = [(frame._moment, frame.diagram) for frame in map(timeline.frame, moves) if frame.diagram]
        write_bytes(path, _of_diagrams(shown, timeline, is_gif, fps or DIAGRAM_FPS, progress))
        return
    fps = fps or FPS
    with progress_display("animation", "frames", total=len(moves), shown=progress) as show:

        def frames() -> Iterator[Frame]:
            for done, move in enumerate(moves, 1):
                yield timeline.frame(move)
                show(done)

        data = _gif(map(_gif_frame, frames()), len(moves), fps) if is_gif else _page(timeline, frames(), fps).encode()
    write_bytes(path, data)


def diagram_number(place: int, diagrams: Sequence[Diagram]) -> int:
    """Check a place in the list, and count it from the start."""
    if (number := whole_number(place, "the move", -len(diagrams))) >= len(diagrams):
        raise InputError(f"there is no diagram {number:,}: they count from 0 to {len(diagrams) - 1:,}")
    return number % len(diagrams)


def _stretch(stops: Sequence[int], first: int, last: int) -> Sequence[int]:
    if first > last:
        raise InputError(f"the first move, {first:,}, comes after the last, {last:,}")
    if not (within := stops[bisect_left(stops, first) : bisect_right(stops, last)]):
        raise InputError(f"the timeline has no stop from move {first:,} to move {last:,}")
    return within


def _thinned(stops: Sequence[int], every: int) -> list[int]:
    return [*stops[:-1:every], stops[-1]]


def check_animation(path: Source, every: int = 1, fps: float | None = None) -> None:
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"{os.fspath(path)}: the name of an animation must end in {alternatives(SUFFIXES)}")
    whole_number(every, "every", 1)
    if fps is not None:
        checked_fps(fps)
    check_writable(path)


def checked_fps(fps: float) -> float:
    if isinstance(fps, bool) or not isinstance(fps, Real) or not MIN_FPS <= float(fps) <= MAX_FPS:
        raise InputError(f"fps must be a number from {MIN_FPS} to {MAX_FPS}, not {fps!r}")
    return float(fps)


def _check_frames(moves: int, every: int, record: Record | None, is_gif: bool) -> None:
    """Without a record, the frames are diagrams."""
    if not record or not is_labelled(shape := record.rules.on(*record.shape).shape):
        most = MAX_LARGE_FRAMES
    elif is_gif:
        most = min(MAX_GIF_FRAMES, MAX_GIF_PIXELS // (prod(shape) * fitting_cell(shape, _CELL) ** 2))
    else:
        most = min(MAX_PAGE_FRAMES, MAX_PAGE_CELLS // prod(shape))
    if (frames := -(-moves // every) + 1) > most:
        raise TooLarge(
            f"{frames:,} frames pass the limit of {most:,} for {'a GIF' if is_gif else 'a page'} of this board; "
            f"choose a stretch with {arg('first')} and {arg('last')}, or give {arg('every', -(-moves // (most - 1)))}"
        )


def _of_diagrams(
    shown: Sequence[tuple[str, Diagram]], timeline: Timeline | None, is_gif: bool, fps: float, progress: bool
) -> bytes:
    """Each diagram comes with a line for below it on the page. A GIF has the diagram's own words alone."""
    lines, diagrams = zip(*shown, strict=True)
    boxes = steady_boxes(diagrams)
    if is_gif:
        return _diagram_gif(diagrams, boxes, fps, progress)
    frames = [[line, diagram._address(box)] for line, diagram, box in zip(lines, diagrams, boxes, strict=True)]
    return _filled_page({"frames": frames, "diagrams": True}, diagrams[0].board, timeline, fps).encode()


def _diagram_gif(diagrams: Sequence[Diagram], boxes: Sequence[Box], fps: float, progress: bool) -> bytes:
    from PIL import Image

    from toolkit.draw.render.bitmap import scene_image

    cells = {box: max(_LEAST_CELL, int(min(_SLIDE_WIDTH / box.width, _SLIDE_HEIGHT / box.height))) for box in boxes}
    width = max(ceil(box.width * cell) for box, cell in cells.items())
    height = max(ceil(box.height * cell) for box, cell in cells.items())
    if (pixels := len(diagrams) * width * height) > MAX_GIF_PIXELS:
        raise TooLarge(
            f"a GIF takes up to {MAX_GIF_PIXELS:,} pixels, not {pixels:,}; give fewer frames or write a page"
        )
    with progress_display("animation", "frames", total=len(diagrams), shown=progress) as show:

        def images() -> Iterator[Image.Image]:
            for done, (diagram, box) in enumerate(zip(diagrams, boxes, strict=True), 1):
                image = Image.new("RGB", (width, height), "white")
                drawn = scene_image(diagram._scene._replace(box=box), cells[box])
                image.paste(drawn, ((width - drawn.width) // 2, (height - drawn.height) // 2))
                yield image.quantize(256, Image.Quantize.MEDIANCUT)  # this method keeps the large areas exact
                show(done)

        return _gif(images(), len(diagrams), fps)


def _gif(frames: Iterable["Image"], count: int, fps: float) -> bytes:
    images, data = iter(frames), BytesIO()
    each = 10 * round(100 / fps)  # a GIF counts in hundredths of a second
    durations = [each] * (count - 1) + [max(each, _LAST_FRAME_MS)]
    next(images).save(data, "GIF", save_all=True, append_images=images, duration=durations, loop=0, optimize=False)
    return data.getvalue()


def _gif_frame(frame: Frame) -> "Image":
    from PIL import Image, ImageDraw

    from toolkit.draw.pixels import board_overview, font, tiled

    board = frame.board
    if is_labelled(board.shape):
        drawn = tiled(board, fitting_cell(board.shape, _CELL), frame._marked)
    else:
        drawn = board_overview(board)
    image = Image.new("RGB", (max(drawn.width, _LEAST_WIDTH), drawn.height + _CAPTION_HEIGHT), "white")
    image.paste(drawn, ((image.width - drawn.width) // 2, 0))
    size = min(_CAPTION_SIZE, int(_CAPTION_SIZE * (image.width - 8) / font(_CAPTION_SIZE).getlength(frame._title)))
    centre = image.width / 2, drawn.height + _CAPTION_HEIGHT / 2
    ImageDraw.Draw(image).text(centre, frame._title, DARK_INK, font(size), "mm")
    return image.quantize(256, Image.Quantize.MAXCOVERAGE if image.getcolors() else Image.Quantize.FASTOCTREE)


def _page(timeline: Timeline, frames: Iterable[Frame], fps: float) -> str:
    """One HTML page, which loads nothing else.

    A frame is its caption, and either an image or a number for each cell's tile and the cells that spawned.
    """
    board, walls = timeline.verdict.board, timeline.verdict.board.walls
    look, numbers = look_of(board.tiles), dict[int | None, int]()
    layout = layout_of(board.shape, board.topology) if is_labelled(board.shape) else None
    places = {cell: place for place, cell in enumerate(layout.centres if layout else ())}

    def stored(frame: Frame) -> list[Any]:
        if not layout:
            return [frame._title, board_address(frame.board)]
        ranks = (None if (row, col) in walls else frame.board.ranks[row][col] for row, col in places)
        cells = [numbers.setdefault(rank, len(numbers)) for rank in ranks]
        return [frame._title, cells, [places[cell] for cell in frame._marked]]

    def tile(rank: int | None) -> dict[str, Any]:
        if rank is None:
            return {"label": "\N{MULTIPLICATION SIGN}", "size": 0.8, "face": WALL, "ink": WALL_CROSS, "edge": None}
        label = short_label(rank, board.tiles)
        colours = {"face": look.face(rank), "ink": look.ink(rank), "edge": look.edge(rank)}
        return {"label": label if rank else "", "size": round(label_size(label), 3), **colours}

    game: dict[str, Any] = {"frames": [*map(stored, frames)], "tiles": [*map(tile, numbers)]}
    if layout:
        game |= {"centres": [*layout.centres.values()], "planes": layout.planes}
    return _filled_page(game, board, timeline, fps)


def _filled_page(game: dict[str, Any], board: Board, timeline: Timeline | None, fps: float) -> str:
    height, width = _extent(board)
    return Template((files("toolkit.replay") / "page.html").read_text(encoding="utf-8")).substitute(
        title=escape(timeline.verdict._game()) if timeline else "Diagrams",
        verdict=escape(f"The referee on the whole record:\n{timeline.verdict._summary()}") if timeline else "",
        width=width,
        height=height,
        cell=fitting_cell(board.shape, _CELL),
        frame=look_of(board.tiles).frame,
        game=json.dumps(game | {"delay": 1000 / float(fps)}, separators=(",", ":")).replace("<", "\\u003c"),
    )
