"""A board as one digit for each cell, its rank: hex, going on to `g` for 65536 and `h` for 131072."""

import re
import warnings
from collections.abc import Container
from math import isqrt

from toolkit._arguments import arg
from toolkit.errors import InputError
from toolkit.formats.advice import rules_arguments, shape_argument
from toolkit.formats.grids import Grid, Lines, Row, Shape, check_cells
from toolkit.formats.text import quoted
from toolkit.games.board import WALL_MARK, Cell

# As TDL2048+ prints a word. After the bar, it has a fifth bit for each cell.
_BRACKETED = re.compile(r"[\[(<] *(?:0x)?([0-9a-f]{16})(?:\|([0-9a-f]{4}))? *[\])>]")
_WALL_DIGIT = "f"  # in 2048EndgameTablebase, which keeps smaller boards within 4x4


def _joined(lines: Lines) -> str:
    return " ".join(line.strip(" \t\"'`") for _, line in lines).strip().removesuffix(";").lower()


def is_hex(lines: Lines) -> bool:
    """One long word that no list of tiles could be, or four words of four digits with a letter or a leading zero."""
    text = _joined(lines)
    grouped = re.fullmatch(r"(?:[0-9a-h]{4}[\s/]+){3}[0-9a-h]{4}", text) and re.search(r"[a-h]|\b0", text)
    return bool(grouped or re.fullmatch(r"0x[0-9a-f_]+u?l*|[0-9a-h]{9,}", text) or _BRACKETED.fullmatch(text))


def hex_grid(lines: Lines, shape: Shape | None, notation: str | None, walls: Container[Cell]) -> Grid:
    """`hex` has the top left cell first. `word` is a number, hex or decimal, whose lowest digit is that cell."""
    digits = _digits(_joined(lines), shape, notation)
    if notation is None and _joined(lines).startswith("0x"):
        warnings.warn(
            "hex digits are read with the top left cell first; if that cell is the lowest digit, "
            f"as in nneonneo's solvers, give {arg('notation', 'word')}",
            stacklevel=2,
        )
    digits = digits[::-1] if notation == "word" else digits
    width = shape[1] if shape else isqrt(len(digits))
    if len(digits) == 16 and (inner := _within_walls(digits)) and shape == (len(inner), len(inner[0])):
        digits = "".join(inner)
    elif not shape and digits.count(_WALL_DIGIT) > 1:
        _note_walls(digits, width, walls)
    cells = [str(int(digit, 36)) for digit in digits]
    for found in re.finditer(_WALL_DIGIT, digits):
        if divmod(found.start(), width) in walls:
            cells[found.start()] = WALL_MARK
    return Grid([Row(lines[0][0], cells)], flat=True)


def _digits(written: str, shape: Shape | None, notation: str | None) -> str:
    """As they stand in the text, and as many as the board has cells, or its walls and cells."""
    if bracketed := _BRACKETED.fullmatch(written):
        if notation is None:
            raise InputError(
                f"give {arg('notation', 'word')} if the top left cell is the last digit, as in TDL2048+, or else hex"
            )
        fifth_bits = f"{int(bracketed[2] or '0', 16):016b}"
        if any(bit == "1" and digit > "1" for bit, digit in zip(fifth_bits, bracketed[1], strict=True)):
            raise InputError(f"{quoted(written)} has a rank past 17, which no board of 4x4 holds")
        return "".join("gh"[int(d)] if bit == "1" else d for bit, d in zip(fifth_bits, bracketed[1], strict=True))
    groups = re.findall(r"[^\s/_\"']+", written)
    text = "".join(groups).rstrip("ul")
    digits = text.removeprefix("0x")
    check_cells(len(digits))
    if not re.fullmatch("[0-9a-h]+" if text == digits else "[0-9a-f]+", digits):
        raise InputError(f"{quoted(text)} is not written in hex digits")
    if notation is None and len(groups) > 1 and text.isdigit():
        raise InputError(f"these may be four tiles or 16 hex exponents; give {arg('notation', 'values')} or hex")
    if text.isdigit() and not text.startswith("0") and notation != "hex":
        digits = _from_decimal(text, notation)
    if shape or notation == "word":  # only a single number can have lost its leading zeros
        return _fitted(digits, shape or (4, 4)) if len(groups) == 1 else digits
    # A 0x number that is short of 16 digits has more likely lost its zeros than described a smaller board.
    if len(digits) != 16 and not (isqrt(len(digits)) ** 2 == len(digits) and (notation or text == digits)):
        raise InputError(
            f"{len(digits)} hex digits, not 16; keep the leading zeros, or give the size ({shape_argument((4, 4))})"
        )
    return digits


def _from_decimal(text: str, notation: str | None) -> str:
    if notation is None:
        raise InputError(
            f"{quoted(text)} could be hex exponents or a 64-bit word in decimal; "
            f"give the notation ({arg('notation', 'hex')} or word)"
        )
    if len(text) > 20:
        raise InputError(f"{quoted(text)} is too long for a 64-bit word")
    if len(text) == 16:
        warnings.warn(f"{text} is read as a decimal number; if it is hex, put 0x before it", stacklevel=2)
    return f"{int(text):x}"


def _fitted(digits: str, shape: Shape) -> str:
    inner = _within_walls(digits) if len(digits) == 16 else []
    if inner and shape == (len(inner), len(inner[0])):
        return digits
    if len(digits.lstrip("0")) > shape[0] * shape[1]:
        walled = f"; within its walls of f it is {len(inner)}x{len(inner[0])}" if inner else ""
        raise InputError(f"{len(digits)} hex digits, but {shape[0]}x{shape[1]} has {shape[0] * shape[1]} cells{walled}")
    return digits.lstrip("0").zfill(shape[0] * shape[1])


def _within_walls(digits: str) -> list[str]:
    """The rows that are left of 4x4 once its outer rows and columns of `f` are gone; none if it has no such lines."""
    rows = [digits[first : first + 4] for first in range(0, 16, 4)]
    inside = [divmod(index, 4) for index, digit in enumerate(digits) if digit != _WALL_DIGIT]
    if len(inside) < 2:
        return []
    (top, *_, bottom), (left, *_, right) = map(sorted, zip(*inside, strict=True))
    inner = [row[left : right + 1] for row in rows[top : bottom + 1]]
    return inner if inner != rows else []


def _note_walls(digits: str, width: int, walls: Container[Cell]) -> None:
    cells = [divmod(found.start(), width) for found in re.finditer(_WALL_DIGIT, digits)]
    if not any(cell in walls for cell in cells):
        inner = _within_walls(digits) if len(digits) == 16 else []
        flags = shape_argument((len(inner), len(inner[0]))) if inner else rules_arguments(cells)
        warnings.warn(
            f"f is read as a tile of rank 15; if it is a wall, as in 2048EndgameTablebase, give {flags}", stacklevel=2
        )
