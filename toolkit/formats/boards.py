"""Reading a board in whatever form it arrives. An ambiguous form gets a message, never a guess."""

import os
import re
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import TypeVar, cast

from toolkit._results import alternatives
from toolkit.errors import InputError
from toolkit.formats import notations
from toolkit.formats.grids import (
    COMMENT,
    WALL_MARKS,
    WILDCARD,
    Grid,
    Row,
    Shape,
    check_planes,
    is_empty,
    rectangle,
    without_prose,
)
from toolkit.formats.numbers import checked_exponent, read_number
from toolkit.formats.text import Source, place, plain_text, read_bytes, source_name
from toolkit.games import Board, Rules, get_rules
from toolkit.games.board import Grid as Ranks
from toolkit.games.board import checked_shape
from toolkit.games.tiles import Tiles

Pattern = tuple[tuple[int | None, ...], ...]  # rows of ranks, with None for any cell
Read = TypeVar("Read")

NOTATIONS = ("values", "ranks", "hex", "word")
MAX_BOARD_TEXT = 64 * 2**20

_GAMES_TO_OFFER = ("2048", "threes", "fibonacci", "fives")
_THOUSANDS = re.compile(r"\d{1,3}[.,]000")
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{0,7}$|^[~.]*[/\\]?[A-Za-z_][\w.:\\/-]*$")


def read_board(
    source: Source, game: str | Rules = "2048", *, shape: Shape | None = None, notation: str | None = None
) -> Board:
    """Read a board from a file, from standard input for `-`, or from the text itself. See `parse_board`."""
    return from_file_or_text(source, partial(parse_board, game=game, shape=shape, notation=notation))


def read_pattern(
    source: Source, game: str | Rules = "2048", *, shape: Shape | None = None, notation: str | None = None
) -> Pattern:
    """Read a board in which `?` stands for any cell, empty or not.

    >>> read_pattern("8 ?/. ?")
    ((3, None), (0, None))
    """
    return from_file_or_text(source, lambda text: _ranks(text, get_rules(game), shape, notation, wildcards=True))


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
    return text == "-" or (bool(_FILE_NAME.search(text)) and not re.fullmatch(r"[0-9a-fA-F/]+|[\dX./]+", text))


def parse_board(
    text: str | bytes, game: str | Rules = "2048", *, shape: Shape | None = None, notation: str | None = None
) -> Board:
    """Read a grid, CSV, list, numpy print, boxed dump, LaTeX array, hex word or saved game.

    `shape`, in a box that of one plane, is needed only for a flat run of cells that is not square. `notation` says
    that the numbers are `ranks` (exponents), or that the text is `hex` (top left cell first) or a `word` (top left
    cell lowest). The walls and planes are those of `game`. A wall is written `X`, or as an empty cell.

    >>> parse_board("2^11, 1K / -, 0").values
    [[2048, 1024], [0, 0]]
    """
    rules = get_rules(game)
    return rules.board(Board(cast(Ranks, _ranks(text, rules, shape, notation, wildcards=False)), rules.tiles))


def _ranks(text: str | bytes, rules: Rules, shape: Shape | None, notation: str | None, wildcards: bool) -> Pattern:
    if notation not in (None, *NOTATIONS):
        raise InputError(f"the notation must be {alternatives(NOTATIONS)}, not {notation!r}")
    if shape:
        shape = checked_shape(*shape, least=2 // rules.depth)
        shape = rules.depth * shape[0], shape[1]
    grid, holds_ranks = _find_grid(plain_text(text, MAX_BOARD_TEXT), rules, shape, notation)
    if grid.flat and not shape and rules.depth > 1:
        raise InputError("a flat run of cells needs the size of one plane (--size ROWSxCOLS), or / after each row")
    with place(f"with its {rules.depth} planes stacked") if rules.depth > 1 else nullcontext():
        rows = rectangle(grid, shape)

    def rank(cell: str) -> int | None:
        if wildcards and cell == WILDCARD:
            return None
        number = 0 if is_empty(cell) or cell in WALL_MARKS else read_number(cell)
        if number and _THOUSANDS.fullmatch(cell) and rules.tiles.is_tile(1000 * number):
            raise InputError(f"{cell} may be {number} or {1000 * number}; write one of those")
        return checked_exponent(number) if holds_ranks else _rank(number, rules.tiles)

    ranks = _each_cell(rows, rank)
    _check_walls(rows, ranks, rules)
    return ranks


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
        flags = " ".join(notations.wall_flags((marked or walls - covered) - missing))
        raise InputError(f"{found}; for this board, give {flags or 'no --wall'}")


def _find_grid(text: str, rules: Rules, shape: Shape | None, notation: str | None) -> tuple[Grid, bool]:
    """The cells, and whether they are ranks."""
    holds_ranks = notation == "ranks"
    if notations.is_saved_game(text):
        return notations.saved_grid(text, rules), holds_ranks
    lines = [(number, COMMENT.split(line, maxsplit=1)[0]) for number, line in enumerate(text.split("\n"), 1)]
    if notations.is_latex(text):
        return notations.latex_grid(lines), holds_ranks
    printed = re.fullmatch(r"\s*<Board (.*)>\s*", text)
    lines = [(1, printed[1])] if printed else [(number, notations.without_python(line)) for number, line in lines]
    lines = without_prose(lines, letters_are_digits=notation in ("hex", "word"))
    if notation in ("hex", "word") or (notation is None and notations.is_hex(lines)):
        return notations.hex_grid(lines, shape, notation), True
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
        readings = [f"--game {game}" for game in _GAMES_TO_OFFER if get_rules(game).tiles.is_tile(value)]
        if value < 32:
            readings.append("--notation ranks if the numbers are exponents or ranks")
        raise InputError(f"{error}; give {alternatives(readings)}" if readings else str(error)) from None
