"""Boards, diagrams, tables and results as LaTeX. A result gives the same parts as to a notebook."""

import re
from collections.abc import Iterator, Sequence
from html import unescape
from typing import NamedTuple

from toolkit._results import Html, Padded, Shown, Table
from toolkit.draw.diagram import Diagram
from toolkit.draw.latex_text import document, latex_text
from toolkit.draw.notebook import Drawable, Gallery, Listing
from toolkit.draw.render.tikz import MAX_CELLS, scene_tikz
from toolkit.errors import InputError
from toolkit.games import Board

_MAX_ROWS, _MAX_PAGE_LINES = 50, 70  # a tabular cannot break, so a long table becomes several
_LONG_CELL, _LONG_LINE = 50, 90  # characters
_PICTURE_LINES, _SMALL_CELL, _PICTURES_IN_A_ROW = 18, 16, 5
_NEW_LINE = "\\leavevmode\\newline "
_MATH = re.compile(r"(?<!<span>)\$([^$<]+)\$")
_DIGITS = re.compile(r"\d{10}(?=\d{20})")  # an exact fraction can be longer than a line
_POWER = re.compile(r"(?<=\d)\\\^\{\}(\d+)")


class _Block(NamedTuple):
    latex: str
    lines: int  # about how many it takes on the page
    is_text: bool = False


def to_latex(shown: object, *, standalone: bool = False) -> str:
    r"""LaTeX for a board or a diagram (as TikZ), a table, or any result.

    Parameters
    ----------
    shown : Board, Diagram, a result, or what `table`, `side_by_side` or `Timeline.strip` made
        Or a list of those and of plain text. A picture takes up to 5,000 cells. Within a result or a list,
        a larger board is replaced by its size.
    standalone : bool
        Whether to give a file that pdflatex compiles alone. A fragment needs the packages tikz and amsmath.

    Returns
    -------
    str
        The LaTeX source.

    Examples
    --------
    >>> from toolkit.draw import table, to_latex
    >>> print(to_latex(table([{"tile": 2048, "won": "99%"}])))
    \begin{tabular}{rl}
    \hline
    tile & won \\
    \hline
    2,048 & 99\% \\
    \hline
    \end{tabular}
    """
    if isinstance(shown, Board | Diagram):
        blocks = [_Block(scene_tikz((Diagram(shown) if isinstance(shown, Board) else shown)._scene), _PICTURE_LINES)]
    else:
        blocks = []
        for part in shown if isinstance(shown, list | tuple) else [shown]:
            if not isinstance(part, Shown | Table | Drawable | str):
                raise InputError(f"expected a board, a diagram, a table or a result, not a {type(part).__name__}")
            blocks += _blocks(part)
    if not standalone:
        return "\n\n\\medskip\\noindent\n".join(block.latex for block in blocks)
    pages: list[list[_Block]] = [[]]
    for block in blocks:
        if pages[-1] and sum(earlier.lines for earlier in pages[-1]) + block.lines > _MAX_PAGE_LINES:
            pages.append([])
        pages[-1].append(block)
    return document(*map(_page, pages))


def _page(blocks: Sequence[_Block]) -> str:
    boxes = [f"\\parbox{{15cm}}{{\\raggedright {block.latex}}}" if block.is_text else block.latex for block in blocks]
    if len(boxes) == 1:
        return boxes[0]
    return "\\vbox{%\n" + "\n\\medskip\n".join(f"\\hbox{{%\n{box}}}" for box in boxes) + "}"


def _blocks(part: object) -> Iterator[_Block]:
    if isinstance(part, Listing) and part.names:
        yield from _tabulars(
            part._table(lambda board: _Latex(f"$\\vcenter{{\\hbox{{{_picture(board, _SMALL_CELL)}}}}}$"))
        )
    elif isinstance(part, Table):
        yield from _tabulars(part)
    elif isinstance(part, Padded):
        yield from _tabulars(part.table)
    elif isinstance(part, Drawable):
        yield _Block(_picture(part), _PICTURE_LINES)
    elif isinstance(part, Gallery):
        for first in range(0, len(part.items), _PICTURES_IN_A_ROW):
            figures = (_captioned(*item) for item in part.items[first : first + _PICTURES_IN_A_ROW])
            yield _Block("\\quad\n".join(figures), _PICTURE_LINES)
    elif isinstance(part, Html) and part.startswith("<pre>"):
        lines = unescape(part.removeprefix("<pre>").removesuffix("</pre>")).splitlines()
        typed = [(_Latex(f"\\ttfamily {latex_text(line).replace(' ', '~')}"),) for line in lines]
        yield from _tabulars(Table(typed, "<", headed=False), ruled=False)
    elif isinstance(part, str):
        if text := _text(part, _NEW_LINE):
            yield _Block(text, len(text) // _LONG_LINE + text.count(_NEW_LINE) + 1, is_text=True)
    elif isinstance(part, Shown):
        for inner in filter(None, part._parts()):
            yield from _blocks(inner)
    else:
        yield from _blocks(repr(part))


class _Latex(str):
    """Finished LaTeX, as a cell of a table."""


def _picture(item: Drawable, *largest_cell: float) -> str:
    board = item if isinstance(item, Board) else item.board
    rows, cols = board.shape
    if rows * cols > MAX_CELLS:
        return f"(a board of {rows:,} $\\times$ {cols:,} cells)"
    return scene_tikz((item if isinstance(item, Diagram) else Diagram(board))._scene, *largest_cell)


def _captioned(caption: str, item: Drawable) -> str:
    lines = [_picture(item, _SMALL_CELL), *map(latex_text, caption.splitlines())]
    return "\\begin{tabular}[t]{@{}l@{}}\n" + " \\\\\n".join(lines) + "\n\\end{tabular}"


def _text(text: str, line_break: str) -> str:
    """Of markup, the words and the formulas stay. A power such as 2^17 gets its exponent raised."""
    if isinstance(text, _Latex):
        return text

    def plain(words: str) -> str:
        words = re.sub(r"(?<=\n) +", lambda indent: "\N{NO-BREAK SPACE}" * len(indent[0]), words)
        lines = (_POWER.sub(r"\\textsuperscript{\1}", latex_text(line)) for line in words.split("\n"))
        lines = (_DIGITS.sub(r"\g<0>\\allowbreak{}", line) for line in lines)
        return line_break.join(lines)

    if not isinstance(text, Html):
        return plain(text.strip())
    marked = re.sub(r"<br>|</summary>|</li>|</div>", "\n", text)
    return "".join(
        f"${unescape(piece)}$" if place % 2 else plain(unescape(re.sub(r"""<(?:"[^"]*"|[^>"])*>""", "", piece)))
        for place, piece in enumerate(_MATH.split(marked))
    ).removeprefix(line_break)


def _tabulars(table: Table, ruled: bool = True) -> Iterator[_Block]:
    def is_long(cell: str) -> bool:
        return not isinstance(cell, Html | _Latex) and (len(cell) > _LONG_CELL or "\n" in cell)

    wrapped = [any(map(is_long, column)) for column in zip(*table.rows, strict=True)]
    columns = "".join(
        "p{8cm}" if wraps else "l" if side == "<" else "r" for side, wraps in zip(table.align, wrapped, strict=True)
    )

    def entry(cell: str, wraps: bool) -> str:
        text = _text(cell, _NEW_LINE if wraps else " ")
        return f"\\parbox[t]{{\\hsize}}{{\\raggedright {text}\\strut}}" if wraps else text

    def line(row: Sequence[str]) -> str:
        return " & ".join(map(entry, row, wrapped)) + " \\\\"

    rule = ["\\hline"] * ruled
    head, body = [line(table.rows[0]), *rule] if table.headed else [], table.rows[table.headed :]
    most = _MAX_ROWS // (5 if any("tikzpicture" in cell for row in body for cell in row) else 1)
    for first in range(0, len(body) or 1, most):
        rows = [*map(line, body[first : first + most])]
        lines = [f"\\begin{{tabular}}{{{columns}}}", *rule, *head, *rows, *rule, "\\end{tabular}"]
        yield _Block("\n".join(lines), len(rows) * _MAX_ROWS // most + 2)
