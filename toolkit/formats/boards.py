"""Reading a board in whatever form it arrives. An ambiguous form gets a message, never a guess."""

import os
import re
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from toolkit._results import alternatives
from toolkit.errors import InputError, TooLarge
from toolkit.formats import notations
from toolkit.formats.grids import (
    COMMENT,
    WILDCARD,
    Grid,
    Row,
    Shape,
    check_one_board,
    is_empty,
    rectangle,
    without_prose,
)
from toolkit.formats.numbers import checked_exponent, read_number
from toolkit.formats.text import Source, place, plain_text, read_bytes, source_name
from toolkit.games import Board, Rules, get_rules
from toolkit.games.board import checked_shape
from toolkit.games.tiles import Tiles

Pattern = tuple[tuple[int | None, ...], ...]  # rows of ranks, with None for any cell
Read = TypeVar("Read")

NOTATIONS = ("values", "ranks", "hex", "word")
MAX_BOARD_TEXT = 64 * 2**20

_FILE_NAME = re.compile(r"\.[A-Za-z]\w{0,7}$|^[~.]*[/\\]?[A-Za-z_][\w.:\\/-]*$")


def read_board(
    source: Source, game: str | Rules = "2048", *, shape: Shape | None = None, notation: str | None = None
) -> Board:
    """Read a board from a file, from standard input for `-`, or from the text itself. See `parse_board`."""
    return _from_file_or_text(source, partial(parse_board, game=game, shape=shape, notation=notation))


def read_pattern(
    source: Source, game: str | Rules = "2048", *, shape: Shape | None = None, notation: str | None = None
) -> Pattern:
    """Read a board in which `?` stands for any cell, empty or not.

    >>> read_pattern("8 ?/. ?")
    ((3, None), (0, None))
    """

    def parse(text: str | bytes) -> Pattern:
        rows, rank = _cells(text, get_rules(game).tiles, shape, notation)
        return _each_cell(rows, lambda cell: None if cell == WILDCARD else rank(cell))

    return _from_file_or_text(source, parse)


def _from_file_or_text(source: Source, parse: Callable[[str | bytes], Read]) -> Read:
    if isinstance(source, str) and not _names_a_file(source):
        return parse(source)
    with place(source_name(source)):
        return parse(read_bytes(source))


def _names_a_file(text: str) -> bool:
    if "\n" in text or len(text) > 4096:
        return False
    if text.strip(f"./{os.sep}") and os.path.exists(os.path.expanduser(text)):
        return True
    return text == "-" or (bool(_FILE_NAME.search(text)) and not re.fullmatch("[0-9a-fA-F/]+", text))


def parse_board(
    text: str | bytes, game: str | Rules = "2048", *, shape: Shape | None = None, notation: str | None = None
) -> Board:
    """Read a grid, CSV, list, numpy print, boxed dump, LaTeX array, hex word or saved game.

    `shape` is needed only for a flat run of cells that is not square. `notation` says that the numbers are
    `ranks` (exponents), or that the text is `hex` (top left cell first) or a `word` (top left cell lowest).

    >>> parse_board("2^11, 1K / -, 0").values
    [[2048, 1024], [0, 0]]
    """
    tiles = get_rules(game).tiles
    return Board(_each_cell(*_cells(text, tiles, shape, notation)), tiles)


def _cells(
    text: str | bytes, tiles: Tiles, shape: Shape | None, notation: str | None
) -> tuple[list[Row], Callable[[str], int]]:
    """The rectangle of cells as they were written, and the function that gives a cell's rank."""
    if notation not in (None, *NOTATIONS):
        raise InputError(f"the notation must be {alternatives(NOTATIONS)}, not {notation!r}")
    if isinstance(text, str | bytes) and len(text) > MAX_BOARD_TEXT:
        raise TooLarge(f"a board's text may be at most {MAX_BOARD_TEXT >> 20} MB")
    shape = checked_shape(*shape) if shape else None
    grid, holds_ranks = _find_grid(plain_text(text), tiles, shape, notation)

    def rank(cell: str) -> int:
        number = 0 if is_empty(cell) else read_number(cell)
        return checked_exponent(number) if holds_ranks else _rank(number, tiles)

    return rectangle(grid, shape), rank


def _find_grid(text: str, tiles: Tiles, shape: Shape | None, notation: str | None) -> tuple[Grid, bool]:
    """The cells, and whether they are ranks."""
    holds_ranks = notation == "ranks"
    if notations.is_saved_game(text):
        return notations.saved_grid(text, tiles), holds_ranks
    lines = [(number, COMMENT.split(line, maxsplit=1)[0]) for number, line in enumerate(text.split("\n"), 1)]
    if notations.is_latex(text):
        return notations.latex_grid(lines), holds_ranks
    printed = re.fullmatch(r"\s*<Board (.*)>\s*", text)
    lines = [(1, printed[1])] if printed else [(number, notations.without_python(line)) for number, line in lines]
    lines = without_prose(lines, letters_are_digits=notation in ("hex", "word"))
    if notation in ("hex", "word") or (notation is None and notations.is_hex(lines)):
        return notations.hex_grid(lines, shape, notation), True
    check_one_board(lines)
    lines = notations.brackets_as_bars(lines)
    if lines[0][1].lstrip().startswith(("[", "(", "{")):
        return notations.bracketed_grid(lines), holds_ranks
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
        readings = [
            f"--game {game}" for game in ("2048", "threes", "fibonacci") if get_rules(game).tiles.is_tile(value)
        ]
        if value < 32:
            readings.append("--notation ranks if the numbers are exponents or ranks")
        raise InputError(f"{error}; give {alternatives(readings)}" if readings else str(error)) from None
