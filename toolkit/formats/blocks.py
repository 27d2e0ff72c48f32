"""Telling a board from what stands around it. The board is the one block of like-shaped rows.

A row with a slip of the finger in it must never pass for a title or a comment: that would give a smaller board in
silence. So a line that may be a row stays, and gets its message later. Other lines with data in them get a note.
"""

import re
import warnings
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from toolkit.errors import InputError
from toolkit.formats.grids import BARS, WALL_MARKS, WILDCARD, Lines, counts, is_cell
from toolkit.formats.pastes import note_left_out

# A spreadsheet's error, such as #REF!, is a faulty cell and no comment.
COMMENT = re.compile(r"#(?!N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|VALUE)!)")
SENTENCE_WORDS = 5

_SAMPLE = 64  # words that tell a row, and rows that tell their shape
_DECORATION = re.compile(r"```.*|>>>.*|[-=_~*+]{3,}|20[0-3]\d[-/]\d\d[-/]\d\d[ T\d:]*|\d\d?[./]\d\d?[./]20[0-3]\d|")
_WORD_BREAK = re.compile(f"[\\s,;/\"'`()\\[\\]{{}}{BARS}]+")
_BAR = re.compile(f"[{BARS}]")
_GROUP_COMMA = re.compile(r"(?<=\d),(?=\d{3}\b)")
_LETTER = re.compile(r"[^\W\d_]")
_NUMERAL = re.compile(r"[-+]?\.?\d[\d.^]*[%kKM]?")
_WORDY = re.compile(r"[^\W\d_]{3}|\w[:=]|\dx\d")
_HEX_WORD = re.compile(r"0x[0-9a-f_]+u?l*|(?=[a-h]*\d)[0-9a-h]{4,}", re.IGNORECASE)
_NO_TILE = re.compile(r"[-+]?inf(?:inity)?|true|false", re.IGNORECASE)  # what a program writes into a cell
_HEX_LINE = re.compile(r"[0-9a-h][0-9a-h\s/]*", re.IGNORECASE)
_HASH_WORD = re.compile(f'#[^\\s,;"\\]{BARS}]*')
_DELIMITER = re.compile(f"[,;\t\\[\\]{BARS}]")
_HASH_FIELD = re.compile(
    f'(?:^|{_DELIMITER.pattern})[ "]{{0,40}}#[^\\s,;{BARS}]{{0,40}} {{0,40}}(?:$|{_DELIMITER.pattern})'
)
_OPENS_LIST = re.compile(r"\s*[\[({][\s\[({]*(?:[^A-Za-z]|None|null|nan|$)")
_SIZE = re.compile(r"\d [xX] \d+\W{0,9}$")
_MARGIN = re.compile(  # a sign of comments or quotations, R's row number, or a label
    r"[ \t]{0,40}(?:#{1,3}(?![#\w])|#(?=\d)|[>%*]{1,3}(?= )|//|\[\d{1,9},\]|.{1,80}[:=](?= {0,9}[^\s\[({]))"
)


class _Shape(NamedTuple):
    separator: str  # of which | stands for any bar, and a space for any white space
    width: int


def without_margin(lines: Lines) -> Lines:
    """Remove what stands before every row, such as `# `, `> ` or `row 1: `."""
    margins = [_MARGIN.match(line) for _, line in lines] if not _has_plain_row(lines) else []
    kinds = [margin and re.sub(r"\d+", "0", margin[0].strip()) for margin in margins]
    cells: Counter[str] = Counter()
    for margin, kind in zip(margins, kinds, strict=True):
        if margin and kind and _is_long_row(rest := margin.string[margin.end() :]):
            cells[kind] += len(rest)
    if not cells:
        return lines
    chosen = cells.most_common(1)[0][0]
    if chosen[0] in "#*":
        warnings.warn(f"the {chosen} before each row is read as a margin, not as a column of cells", stacklevel=2)
    return [
        (number, line[margin.end() :] if margin and kind == chosen else line)
        for (number, line), margin, kind in zip(lines, margins, kinds, strict=True)
    ]


def _has_plain_row(lines: Lines) -> bool:
    return any(_is_row(line.partition("#")[0]) and line != "2048" and not _MARGIN.match(line) for _, line in lines)


def _is_long_row(line: str) -> bool:
    """More than the one number of a score, or the two of `4 x 4`."""
    words = _words(_GROUP_COMMA.sub("", line[:1000]), _SAMPLE)
    return _is_row(line) and not _SIZE.search(line[:1000]) and (len(words) > 1 or len(line.strip()) > 8)


def without_comments(lines: Lines) -> Lines:
    """Cut each line at its `#`, unless that begins a cell, as in `#SPILL!,2,4` or `2 4 # #`."""
    commented = [index for index, (_, line) in enumerate(lines) if "#" in line]
    if not commented:
        return lines
    cut, like_rows = list(lines), []
    for index in commented:
        cut[index] = lines[index][0], COMMENT.split(lines[index][1], maxsplit=1)[0]
    usual = _row_shape(line for _, line in cut)
    plain = _row_shape(line for _, line in lines if "#" not in line)
    after_rows = [lines[index][1].partition("#")[2].strip() for index in commented if cut[index][1].strip()]
    number_rows = len(after_rows) > 1 and counts(after_rows)
    for index in commented:
        (number, line), kept = lines[index], cut[index][1]
        if kept != line and not number_rows and _has_hash_cells(line, kept, usual, plain):
            cut[index] = number, line
        elif _looks_like_row(line[len(kept) :], usual):
            like_rows.append((number, line[len(kept) :]))
    note_left_out(like_rows, "comments")
    return cut


def _looks_like_row(comment: str, shape: _Shape | None) -> bool:
    first = _HASH_WORD.match(comment)
    is_error = bool(first and _is_mark(first[0]) and _LETTER.search(first[0]))
    return _is_long_row(comment.lstrip("#")) or (is_error and _has_shape(comment, shape))


def _has_hash_cells(line: str, kept: str, usual: _Shape | None, plain: _Shape | None) -> bool:
    """`kept` is the line up to its `#`. `usual` is the shape of the rows so cut, and `plain` of those without a `#`."""
    others = _words(_HASH_WORD.sub(" ", line), _SAMPLE)
    if not all(map(is_cell, others)) or _SIZE.search(line) or line.strip() == "# 2048":
        return False
    if _DELIMITER.search(line) and not (_HASH_FIELD.search(line) and not kept.rstrip(" ,;").endswith(("]", ")", "}"))):
        return False
    are_marks = all(map(_is_mark, _HASH_WORD.findall(line)))
    if _shape(line).width == 1:
        return False
    if _has_shape(line, plain) or (_has_shape(line, usual) and not _has_shape(kept, plain)):
        return are_marks or (bool(others) and not kept.endswith(" "))
    if kept.strip():
        return are_marks and not _has_shape(kept, plain) and not kept.rstrip().endswith("/")
    return are_marks and usual is None


def _is_mark(word: str) -> bool:
    """`#`, `####` or `#NV`, but not `#top` or `#1`."""
    return word == word.upper() and not word[1:2].isdigit()


def board_lines(lines: Lines, letters_are_digits: bool) -> Lines:
    """The block of like-shaped rows, with the lines next to it that may be rows too."""

    @cache
    def is_prose(line: str) -> bool:
        return not (letters_are_digits and _HEX_LINE.fullmatch(line.strip())) and _is_prose(line)

    def trimmed(first: int, end: int) -> tuple[int, int]:
        while first < end and is_prose(lines[first][1]):
            first += 1
        while first < end and is_prose(lines[end - 1][1]):
            end -= 1
        return first, end

    def is_like(index: int) -> bool:
        line = lines[index][1]
        return _has_shape(line, shape) and not is_prose(line) and not (in_brackets and _is_labelled(line))

    def belongs(index: int) -> bool:
        line = lines[index][1]
        if _DECORATION.fullmatch(line.strip(" ")) or (letters_are_digits and not is_prose(line)):
            return True
        return shape is not None and not is_prose(line) and _may_be_row(line, shape, is_square, in_brackets)

    first, end = top, bottom = trimmed(0, len(lines))
    if first == end:
        raise InputError('found no board: expected rows of tiles, such as "2 2 . ./. 4 . ./. . . ./. . . ."')
    shape = _row_shape(line for _, line in lines[top:bottom])
    in_brackets = any(_OPENS_LIST.match(line) for _, line in islice(lines, top, min(bottom, top + _SAMPLE)))
    height = sum(map(is_like, range(top, min(bottom, top + _SAMPLE))))
    is_square = shape is not None and height == shape.width
    if (first_like := next(filter(is_like, range(top, bottom)), None)) is not None:
        first, end = first_like, next(filter(is_like, reversed(range(top, bottom)))) + 1
        while first > top and belongs(first - 1):
            first -= 1
        while end < bottom and belongs(end):
            end += 1
        first, end = trimmed(first, end)
    around = [(number, line) for number, line in lines[:first] + lines[end:] if any(map(str.isalnum, line))]
    if (first, end) != (top, bottom) or any(_has_data(line, shape, height) for _, line in around):
        note_left_out(around, "no part of the board")
    return lines[first:end]


def _may_be_row(line: str, shape: _Shape, is_square: bool, in_brackets: bool) -> bool:
    """For a line of another shape, next to the block."""
    if in_brackets:
        return not _is_labelled(line)
    words = _words(line, 2 * shape.width)
    cell_like = list(map(_is_cell_like, words))
    if not any(map(str.isalnum, line)):  # a part of a box
        return True
    if line.strip() == "2048":  # a title, or a tile
        return shape.separator != "|"
    if all(cell_like):
        return not is_square or 2 * len(words) > shape.width or bool(_BAR.search(line))
    if (shape.separator == "|" and not _BAR.search(line)) or (is_square and not cell_like[0]):
        return False
    longest_run = max((len(list(run)) for like, run in groupby(cell_like) if like), default=0)
    mostly_cells = cell_like[0] and 2 * sum(cell_like) > len(words)
    return longest_run >= max(2, shape.width - 1) or mostly_cells or not (is_square or _WORDY.search(line))


def _is_labelled(line: str) -> bool:
    return not line.lstrip().startswith(("[", "(", "{")) and bool(_LETTER.search(line)) and not _is_row(line)


def _has_data(line: str, shape: _Shape | None, height: int) -> bool:
    """Whether a line of prose is more than a title or a score."""
    if _DECORATION.fullmatch(line.strip(" ")) or _SIZE.search(line):
        return False
    numbers = [bool(_NUMERAL.fullmatch(word)) for word in _words(_GROUP_COMMA.sub("", line), _SAMPLE)]
    if shape and _has_shape(line, shape) and (any(numbers) or height + 1 == shape.width):
        return True
    return sum(numbers) > 2 or any(map(all, pairwise(numbers))) or (any(numbers) and "[" in line)


def _row_shape(lines: Iterable[str]) -> _Shape | None:
    """Of the lines that hold nothing but cells, the shape that holds the most."""
    shapes = Counter(map(_shape, islice(filter(_is_row, lines), _SAMPLE)))
    return max(shapes, key=lambda shape: (shapes[shape] * shape.width, shape.width), default=None)


def _shape(line: str) -> _Shape:
    shapes = [_Shape(separator, _width(line, separator)) for separator in ("|" if _BAR.search(line) else ";\t, ")]
    widest = max(shapes, key=lambda shape: shape.width)
    return widest if widest.width > 1 or widest.separator == "|" else _Shape(" ", 1)


def _has_shape(line: str, shape: _Shape | None) -> bool:
    if shape is None or not line.strip(" ") or _width(line, shape.separator) != shape.width:
        return False
    return shape.separator != " " or not re.search(r"[,;] \S", line)


def _width(line: str, separator: str) -> int:
    if separator == "|":
        return sum(map(line.strip()[1:-1].count, BARS)) + 1
    if line.lstrip().startswith(("[", "(", "{")) or line.rstrip(" ,;").endswith(("]", ")", "}")):
        line = line.strip(" \t[](){},;")
    return len(line.split()) if separator == " " else line.count(separator) + 1


def _words(line: str, most: int) -> list[str]:
    return [word for word in _WORD_BREAK.split(line, maxsplit=most)[:most] if word]


def _is_row(line: str) -> bool:
    words = _words(line, _SAMPLE)
    return bool(words) and all(map(_is_cell_like, words)) and not _DECORATION.fullmatch(line.strip(" "))


def _is_cell_like(word: str) -> bool:
    return is_cell(word.strip("<>*_") or word) or bool(_HEX_WORD.fullmatch(word) or _NO_TILE.fullmatch(word))


def _is_prose(line: str) -> bool:
    """Titles and score lines, told without a look at the rows."""
    if _DECORATION.fullmatch(line.strip(" ")):
        return True
    if "#" in line or not _LETTER.search(line):
        return False
    words = [word for word in _WORD_BREAK.split(_GROUP_COMMA.sub("", line)) if word not in ("", "-", WILDCARD)]
    if all(map(_is_cell_like, set(words))):
        return False
    # Among other words, as in `-- Board 4 x 4 --`, an x is no wall and dashes are no empty cell.
    cell_like = [_is_cell_like(word) and word not in WALL_MARKS and word[:2] not in ("--", "..") for word in words]
    strange = [word for word, is_cell_like in zip(words, cell_like, strict=True) if not is_cell_like]
    if len(strange) > 1 and len(set(strange)) == 1:  # a repeated word marks empty cells
        return False
    wordy = sum(bool(_WORDY.search(word)) for word in strange)
    if len(strange) == len(words):
        return len(words) > 1 or bool(wordy) or not any(map(str.isdigit, line))
    if not cell_like[0] and wordy >= SENTENCE_WORDS:
        return True
    if not wordy or any(this and following for this, following in pairwise(cell_like)):
        return False
    if cell_like[0] and words[0] != "2048":
        return 2 * len(strange) > len(words)
    return 2 * len(strange) >= len(words)
