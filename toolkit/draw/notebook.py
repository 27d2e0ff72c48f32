"""Boards, rows of boards and tables, as HTML that an untrusted notebook shows too.

There JupyterLab drops SVG outputs and inline <svg> and <style>, but keeps an <img> that holds its own data.
"""

from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from numbers import Integral, Rational, Real
from typing import Any

from toolkit._results import Html, Shown, Table, html_text, number_text, plural
from toolkit.draw.diagram import Diagram
from toolkit.draw.palette import are_cards, short_label
from toolkit.draw.svg import board_svg, svg_address
from toolkit.errors import InputError, TooLarge
from toolkit.games import Afterstate, Board, State
from toolkit.games.board import Cell, whole_number
from toolkit.games.dealers import CARDS
from toolkit.games.rules import Position
from toolkit.games.tiles import Tiles

MAX_LABELLED_CELLS, MAX_LABELLED_SIDE = 600, 40
MAX_SIDE_BY_SIDE = 200
CELL, SMALL_CELL, _LEAST_CELL = 60, 44, 24  # pixels
_ROOM = 720  # pixels, for the longer side

Drawable = Board | State | Afterstate | Position | Diagram

MAX_ENTRIES = 100_000
_TABLE_CELL = 30  # pixels


def is_labelled(shape: tuple[int, int]) -> bool:
    """Whether a board of this shape shows as tiles with numbers, rather than as an image."""
    return shape[0] * shape[1] <= MAX_LABELLED_CELLS and max(shape) <= MAX_LABELLED_SIDE


def fitting_cell(shape: tuple[int, int], cell: int = CELL) -> int:
    return min(cell, max(_LEAST_CELL, _ROOM // max(shape)))


def labelled_svg(board: Board) -> str | None:
    return board_svg(board, cell=fitting_cell(board.shape)) if is_labelled(board.shape) else None


def board_html(board: Board, cell: int = CELL, marked: tuple[Cell, ...] = ()) -> str:
    if not is_labelled(board.shape):
        return _overview_html(board.shape, board_address(board, 15 * cell))
    svg = board_svg(board, cell=fitting_cell(board.shape, cell), marked=marked)
    return f'<img alt="{board.inline() if len(svg) < 3000 else "a board"}" src="{svg_address(svg)}">'


def ranks_html(ranks: Any, tiles: Tiles, side: int = 15 * CELL) -> str:
    """Rows of ranks, or their array, as one small image."""
    from toolkit.draw.pixels import overview, small_png

    return _overview_html((len(ranks), len(ranks[0])), _address(small_png(overview(ranks, tiles, side))))


def board_address(board: Board, side: int = 15 * CELL) -> str:
    """A board as one small image, for the `src` of an <img>."""
    from toolkit.draw.pixels import board_overview, small_png

    return _address(small_png(board_overview(board, side)))


def _address(png: bytes) -> str:
    return "data:image/png;base64," + b64encode(png).decode()


def _overview_html(shape: tuple[int, int], address: str) -> str:
    return f'<img alt="a board of {shape[0]}x{shape[1]} cells" src="{address}">'


def hint_html(ranks: Sequence[int], tiles: Tiles) -> str:
    """The next card, or the values that a bonus may take."""
    cards = board_html(Board((tuple(ranks),), tiles), cell=32)
    return f'<div style="display:flex;gap:6px;align-items:center;margin:4px 0">next {cards}</div>'


def drawn_html(item: Drawable, cell: int = CELL, caption: str = "") -> str:
    """A board, with its size if it is only an image, and with the hint and deck of a Threes! state."""
    board, below = item if isinstance(item, Board) else item.board, f"<div>{html_text(caption)}</div>" * bool(caption)
    if isinstance(item, Diagram):
        return f"<div>{item._image(scale=cell / CELL)}</div>{below}"
    html = f"<div>{board_html(board, cell)}</div>{below}"
    if not is_labelled(board.shape):
        top = short_label(board.top_rank, board.tiles)
        html += f"<div>{board.shape[0]:,} x {board.shape[1]:,} cells, largest tile {top}</div>"
    if isinstance(item, Afterstate) and item.points:
        html += f"<div>merged: {plural(item.points, 'point') if item.points < 10**12 else 'over 10^12 points'}</div>"
    if isinstance(item, State | Position) and item.stock.deck:
        if isinstance(item, State):
            html += hint_html([rank for rank, _ in item.hint], board.tiles)
        if are_cards(board.tiles) and len(item.stock.deck) == len(CARDS):
            counts = zip(item.stock.deck, map(board.tiles.value, CARDS), strict=True)
            left = ", ".join(f"{count} &times; {card}" for count, card in counts if count)
            html += f"<div>deck: {left or 'a new one comes next'}</div>"
        else:
            html += f"<div>stock: {html_text(', '.join(map(str, item.stock.deck)))}</div>"
    return html


def row_html(figures: Iterable[str], least_width: str = "0") -> str:
    """Pictures in a row that wraps."""
    cells = "".join(f'<div style="min-width:{least_width}">{figure}</div>' for figure in figures)
    return f'<div style="display:flex;flex-wrap:wrap;gap:16px;margin:6px 0">{cells}</div>'


@dataclass(frozen=True)
class Gallery(Shown):
    """Boards with captions. Made by `side_by_side`."""

    items: tuple[tuple[str, Drawable], ...]
    cell: int = SMALL_CELL

    def __str__(self) -> str:
        boards = ((caption, item if isinstance(item, Board) else item.board) for caption, item in self.items)
        return "\n\n".join(f"{caption}\n{board._brief()}".lstrip("\n") for caption, board in boards)

    def _repr_html_(self) -> str:
        return row_html(drawn_html(item, self.cell, caption) for caption, item in self.items)


def side_by_side(
    boards: Mapping[Any, Drawable] | Iterable[Drawable],
    captions: Iterable[object] | None = None,
    *,
    cell: int = SMALL_CELL,
) -> Gallery:
    """Put boards in a row, for a notebook.

    Parameters
    ----------
    boards : list or dict of Board, State, Afterstate or Diagram
        Up to 200. The keys of a dict serve as the captions.
    captions : list, optional
        What stands below each board.
    cell : int
        The size of a cell, in pixels.

    Returns
    -------
    Gallery
        A notebook shows it as pictures, and `print` as text.

    Examples
    --------
    >>> from toolkit.draw import side_by_side
    >>> from toolkit.games import Board, get_rules
    >>> print(side_by_side(get_rules().slides(Board.from_values([[2, 2]]))))
    L
    4 . /
    <BLANKLINE>
    R
    . 4 /
    """
    if isinstance(boards, Drawable | str) or not isinstance(boards, Iterable):
        raise InputError(f"expected a list or a dict of boards, not one {type(boards).__name__}")
    items = list(islice(boards.values() if isinstance(boards, Mapping) else boards, MAX_SIDE_BY_SIDE + 1))
    if len(items) > MAX_SIDE_BY_SIDE:
        raise TooLarge(f"at most {MAX_SIDE_BY_SIDE} boards go side by side")
    for place, item in enumerate(items):
        if not isinstance(item, Drawable):
            raise InputError(f"item {place} is a {type(item).__name__}, not a board, a state or an afterstate")
    if captions is None:
        captions = boards if isinstance(boards, Mapping) else [""] * len(items)
    texts = [str(caption) for caption in islice(captions, MAX_SIDE_BY_SIDE + 1)]
    if len(texts) != len(items):
        raise InputError(f"{plural(len(items), 'board')} cannot take {plural(len(texts), 'caption')}")
    return Gallery(tuple(zip(texts, items, strict=True)), whole_number(cell, "cell", 1))


@dataclass(frozen=True, repr=False)
class Listing(Shown):
    """Made by `table`."""

    names: tuple[str, ...]
    rows: tuple[tuple[object, ...], ...]

    def _table(self, picture: Callable[[Board], str]) -> Table:
        def entry(value: object) -> str:
            return picture(value) if isinstance(value, Board) else _text(value)

        align = "".join(">" if any(map(_is_number, column)) else "<" for column in zip(*self.rows, strict=True))
        return Table([self.names, *([*map(entry, row)] for row in self.rows)], align)

    def __repr__(self) -> str:
        return str(self._table(Board.inline)) if self.names else "no rows"

    def _parts(self) -> list[object]:
        return [self._table(lambda board: Html(board_html(board, _TABLE_CELL))) if self.names else repr(self)]


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return number_text(int(value))
    if isinstance(value, Real) and not isinstance(value, Rational):
        return f"{value:,.0f}" if 1e5 <= abs(float(value)) < 1e15 else f"{value:,.6g}"
    return "" if value is None else str(value)


def table(rows: Iterable[Mapping[str, object]]) -> Listing:
    """Set your own figures as a table, for a notebook or for `print`.

    Parameters
    ----------
    rows : iterable of dict
        One for each row, with up to 100,000 entries in all. The keys name the columns, and a missing value is blank.

    Returns
    -------
    Listing
        Floats get six digits, fractions stay exact, and a notebook draws the boards.

    Examples
    --------
    >>> from toolkit.draw import table
    >>> print(table({"tile": 2**k, "half": 2**k / 2, "won": k > 10} for k in (10, 11)))
     tile   half  won
    1,024    512  no
    2,048  1,024  yes
    """
    if isinstance(rows, Mapping | str) or not isinstance(rows, Iterable):
        raise InputError(f"expected a list of dicts, one for each row, not one {type(rows).__name__}")
    listed = list(islice(rows, MAX_ENTRIES + 1))
    for place, row in enumerate(listed):
        if not isinstance(row, Mapping):
            raise InputError(f"row {place} is of type {type(row).__name__}, not a dict from column to value")
    names = dict.fromkeys(name for row in listed for name in row)
    if len(listed) * max(len(names), 1) > MAX_ENTRIES:
        raise TooLarge(f"a table has at most {MAX_ENTRIES:,} entries")
    return Listing(tuple(map(str, names)), tuple(tuple(map(row.get, names)) for row in listed))
