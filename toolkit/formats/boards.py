"""Reading a board in whatever form it arrives. An ambiguous form gets a message, never a guess."""

import os
import re
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple, TypeVar, cast

from toolkit._arguments import arg
from toolkit._results import alternatives
from toolkit.errors import InputError
from toolkit.formats import notations
from toolkit.formats.advice import ReadableOtherwise, rules_arguments, shape_argument
from toolkit.formats.blocks import board_lines, without_comments, without_margin
from toolkit.formats.grids import (
    WALL_MARKS,
    WILDCARD,
    Grid,
    Lines,
    Row,
    Shape,
    check_cells,
    check_planes,
    is_empty,
    rectangle,
)
from toolkit.formats.hex_words import hex_grid, is_hex
from toolkit.formats.hints import Hint, without_hints
from toolkit.formats.numbers import checked_exponent, read_number
from toolkit.formats.pastes import note_left_out, pasted_lines
from toolkit.formats.text import Source, place, plain_text, quoted, read_bytes, source_name
from toolkit.games import Board, Rules, get_rules
from toolkit.games.board import MAX_CELLS
from toolkit.games.board import Grid as Ranks
from toolkit.games.shapes import AnyShape, as_shape
from toolkit.games.tiles import Tiles

Pattern = tuple[tuple[int | None, ...], ...]  # rows of ranks, with None for any cell
Read = TypeVar("Read")

NOTATIONS = ("values", "ranks", "hex", "word")
MAX_BOARD_TEXT = 64 * 2**20

_GAMES_TO_OFFER = ("2048", "threes", "fibonacci", "fives")
_THOUSANDS = re.compile(r"\d{1,3}[.,]000")
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{0,7}$|^[~.]*[/\\]?[A-Za-z_][\w.:\\/-]*$")
_BOARD_LIKE_A_NAME = re.compile(r"[0-9a-fA-F/]+|[\dX._/]+|(?:[0-9a-hA-H]{4}/?){4}")
_CELL_STARTS, _SEPARATORS = b"0123456789.-_", b' \t\n,;|/&[({"'
_BYTE_KINDS = b"".join(  # for counting cells in bulk
    b"0" if code in _CELL_STARTS else b" " if code in _SEPARATORS else b"a" if chr(code).isalpha() else b"?"
    for code in range(256)
)


class HintedBoard(NamedTuple):
    board: Board
    next: tuple[int, ...] | None  # the values that the next card may have; none for a bonus whose values are not shown


def read_board(
    source: Source, game: str | Rules = "2048", *, shape: AnyShape | None = None, notation: str | None = None
) -> Board:
    """Read a board from a file, from standard input, or from the text itself.

    Parameters
    ----------
    source
        A file, `-` for standard input, or the board's text.
    game, shape, notation
        As in `parse_board`.

    Returns
    -------
    Board
        With the tiles of the game.

    Examples
    --------
    >>> from toolkit.formats import read_board
    >>> read_board("2 2 ./4 . .").values
    [[2, 2, 0], [4, 0, 0]]
    """
    return from_file_or_text(source, partial(parse_board, game=game, shape=shape, notation=notation))


def read_pattern(
    source: Source, game: str | Rules = "2048", *, shape: AnyShape | None = None, notation: str | None = None
) -> Pattern:
    """Read a board in which `?` stands for any cell, empty or not.

    >>> read_pattern("8 ?/. ?")
    ((3, None), (0, None))
    """
    return from_file_or_text(source, partial(_unhinted, rules=get_rules(game), shape=shape, notation=notation))


def read_hinted_board(
    source: Source, game: str | Rules = "threes", *, shape: AnyShape | None = None, notation: str | None = None
) -> HintedBoard:
    """As `read_board`, with the next card if the game has cards and the text gives one.

    Parameters
    ----------
    source : str or path
        A file, `-` for standard input, or the text itself.
    game : str or Rules
    shape, notation : optional
        As in `parse_board`. With `notation="ranks"`, the hint is a rank too.

    Returns
    -------
    HintedBoard
        `next` is None without a hint.

    Examples
    --------
    >>> read_hinted_board("3 . 2\\n6 1 .\\nnext tile: [2]")
    HintedBoard(board=<Board 3 . 2/6 1 .>, next=(2,))
    """
    rules = get_rules(game)

    def parse(text: str | bytes) -> HintedBoard:
        ranks, hints = _ranks(text, rules, shape, notation, wildcards=False)
        return HintedBoard(_board(ranks, rules), _hinted(hints, rules.tiles, notation == "ranks"))

    return from_file_or_text(source, parse)


def _hinted(hints: list[Hint], tiles: Tiles, holds_ranks: bool) -> tuple[int, ...] | None:
    try:
        readings = {tuple(sorted(_tile(cell, tiles, holds_ranks) for cell in hint.cells)) for hint in hints}
        if len(readings) > 1:
            raise InputError("they differ")
    except InputError as error:
        note_left_out([hint[:2] for hint in hints], f"no hint ({error})")
        return None
    return readings.pop() if readings else None


def _tile(cell: str, tiles: Tiles, holds_ranks: bool) -> int:
    if not (number := read_number(cell)):
        raise InputError("0 is no tile")
    return tiles.value(checked_exponent(number) if holds_ranks else tiles.rank(number))


def from_file_or_text(source: Source, parse: Callable[[str | bytes], Read]) -> Read:
    if isinstance(source, str) and not _names_a_file(source):
        return parse(source)
    with place(source_name(source)):
        return parse(read_bytes(source, MAX_BOARD_TEXT))


def _names_a_file(text: str) -> bool:
    if "\n" in text or len(text) > 4096:
        return False
    if text.strip(f"./{os.sep}") and os.path.exists(os.path.expanduser(text)):
        return True
    return text == "-" or (bool(_FILE_NAME.search(text)) and not _BOARD_LIKE_A_NAME.fullmatch(text))


def parse_board(
    text: str | bytes, game: str | Rules = "2048", *, shape: AnyShape | None = None, notation: str | None = None
) -> Board:
    """Read a board from its text.

    Parameters
    ----------
    text
        A grid, CSV, list, numpy print, boxed dump, LaTeX array, hex word or saved game. A wall is written `X`, or as an
        empty cell.
    game
        A game's name, or its `Rules`, which bring the walls and planes.
    shape
        Needed only for a flat run of cells that is not square. In a box, that of one plane.
    notation
        `ranks` if the numbers are exponents; `hex` for a digit a cell, top left first; `word` for a number whose lowest
        digit is the top left cell.

    Returns
    -------
    Board
        Text that is ambiguous raises `InputError`, which says why.

    Examples
    --------
    >>> from toolkit.formats import parse_board
    >>> parse_board("2^11, 1K / -, 0").values
    [[2048, 1024], [0, 0]]
    """
    rules = get_rules(game)
    return _board(_unhinted(text, rules, shape, notation, wildcards=False), rules)


def _board(ranks: Pattern, rules: Rules) -> Board:
    return rules.board(Board(cast(Ranks, ranks), rules.tiles))


def _unhinted(
    text: str | bytes, rules: Rules, shape: AnyShape | None, notation: str | None, wildcards: bool = True
) -> Pattern:
    ranks, hints = _ranks(text, rules, shape, notation, wildcards)
    note_left_out([hint[:2] for hint in hints], f"a hint is no part of the board, and is given with {arg('next')}")
    return ranks


def _ranks(
    text: str | bytes, rules: Rules, shape: AnyShape | None, notation: str | None, wildcards: bool
) -> tuple[Pattern, list[Hint]]:
    if notation not in (None, *NOTATIONS):
        raise InputError(f"the notation must be {alternatives(NOTATIONS)}, not {notation!r}")
    plane = as_shape(shape, least=2 // rules.depth) if shape else None
    shape = (rules.depth * plane[0], plane[1]) if plane else None
    text = plain_text(text, MAX_BOARD_TEXT)
    if len(text) > MAX_CELLS:
        check_cells(_least_cells(text))
    lines = list(pasted_lines(text))
    lines, hints = without_hints(lines) if rules.cards else (lines, [])
    grid, holds_ranks = _find_grid(text, lines, rules, shape, notation)
    if grid.flat and not shape and rules.depth > 1:
        raise InputError(f"a flat run of cells needs the size of one plane ({shape_argument()}), or / after each row")
    with place(f"with its {rules.depth} planes stacked") if rules.depth > 1 else nullcontext():
        rows = rectangle(grid, shape, lambda number: holds_ranks or rules.tiles.is_tile(number))

    def rank(cell: str) -> int | None:
        if wildcards and cell == WILDCARD:
            return None
        if cell.startswith("#"):
            raise InputError(f"{quoted(cell)} is no tile, and no comment as it stands in a row; a wall is written X")
        number = 0 if is_empty(cell) or cell in WALL_MARKS else read_number(cell)
        if number and _THOUSANDS.fullmatch(cell) and rules.tiles.is_tile(1000 * number):
            raise InputError(f"{cell} may be {number} or {1000 * number}; write one of those")
        return checked_exponent(number) if holds_ranks else _rank(number, rules.tiles)

    ranks = _each_cell(rows, rank)
    _check_walls(rows, ranks, rules)
    return ranks, hints


def _least_cells(text: str) -> int:
    """Without parsing. A number in a title comes with a letter, so taking off the letters allows for those."""
    kinds = b" " + text.encode("ascii", "replace").translate(_BYTE_KINDS)
    lines, delimiters = text.count("\n"), max(map(text.count, ",;\t"))
    marked = max(kinds.count(b" 0"), delimiters + min(delimiters, lines), text.count("|") - lines - 1)
    return marked - kinds.count(b"a")


def _check_walls(rows: list[Row], ranks: Pattern, rules: Rules) -> None:
    marked = {
        (row, col)
        for row, (_, cells) in enumerate(rows)
        if not WALL_MARKS.isdisjoint(cells)
        for col, cell in enumerate(cells)
        if cell in WALL_MARKS
    }
    walls = rules.board(Board.empty(len(ranks), len(ranks[0]), rules.tiles)).walls
    covered, missing = {(row, col) for row, col in walls if ranks[row][col]}, walls.difference(rules.walls)
    if not (wrong := covered | (marked - walls)):
        return
    row, col = min(wrong & missing or wrong)
    with place(f"line {rows[row].line}, cell ({row}, {col})"):
        if (row, col) in missing:
            raise InputError(f"the board of {rules} has no cell here; write X")
        found = (
            f"a tile stands on a wall of {rules}"
            if (row, col) in covered
            else f"X marks a wall, but {rules} has none here"
        )
        raise InputError(f"{found}; for this board, give {rules_arguments((marked or walls - covered) - missing)}")


def _find_grid(text: str, lines: Lines, rules: Rules, shape: Shape | None, notation: str | None) -> tuple[Grid, bool]:
    """The cells, and whether they are ranks."""
    holds_ranks = notation == "ranks"
    if notations.is_saved_game(text):
        return notations.saved_grid(text, rules), holds_ranks
    if notations.is_latex(text):
        return notations.latex_grid(without_comments(lines)), holds_ranks
    if printed := re.fullmatch(r"<Board (.*)>", text.strip()):
        lines = [(1, printed[1])]
    lines = notations.without_labels(notations.without_calls(lines))
    lines = without_comments(notations.without_labels(without_margin(lines)))  # a margin may have hidden a label
    lines = board_lines(lines, letters_are_digits=notation in ("hex", "word"))
    if notation in ("hex", "word") or (notation is None and is_hex(lines)):
        with place(f"line {lines[0][0]}"):
            return hex_grid(lines, shape, notation, set(rules.walls)), True
    check_planes(lines, rules.depth)
    lines = notations.brackets_as_bars(lines)
    if lines[0][1].lstrip().startswith(("[", "(", "{")):
        return notations.bracketed_grid(lines, rules.depth), holds_ranks
    return notations.boxed_grid(lines) if notations.is_boxed(lines) else notations.delimited_grid(lines), holds_ranks


def _each_cell(rows: list[Row], read: Callable[[str], Read]) -> tuple[tuple[Read, ...], ...]:
    known: dict[str, Read] = {}
    for index, row in enumerate(rows):
        for col, cell in enumerate(row.cells):
            if cell not in known:
                with place(f"line {row.line}, cell ({index}, {col})"):
                    known[cell] = read(cell)
    return tuple(tuple(map(known.__getitem__, row.cells)) for row in rows)


def _rank(value: int, tiles: Tiles) -> int:
    try:
        return tiles.rank(value)
    except InputError as error:
        games = [game for game in _GAMES_TO_OFFER if get_rules(game).tiles.is_tile(value)]
        options = [f"{arg('notation', 'ranks')} if the numbers are exponents or ranks"] * (value < 32)
        if games or options:
            raise ReadableOtherwise(str(error), games, options) from None
        raise
