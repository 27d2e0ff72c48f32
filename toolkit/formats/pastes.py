"""What surrounds a board, a script or a formula that was copied from a post, a program or a spreadsheet."""

import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice

from toolkit.formats.text import quoted

Line = tuple[int, str]  # with its number in the file

_FENCE = re.compile(r" {0,8}(?:`{3,9}|~{3,9}(?=[a-z]))[^`]{0,80}")
_DELIMITER_NOTE = re.compile(r'"?sep=.?"?[,;\t]*', re.IGNORECASE)
_STRING = re.compile(r"""(?:\{"\w+": ?|[^"'\\]{0,80})(["'])(.*)\1[,;)}]{0,3}""")
_ESCAPED_LINE_END = re.compile(r"(?:\\{1,2}r)?\\{1,2}n")
_MAX_NAMED = 6  # lines in one note


def pasted_lines(text: str) -> Iterator[Line]:
    r"""The lines, with a code fence and a `sep=` line made blank. If only one has numbers, it is split at each `\n`.

    >>> list(pasted_lines(r'board = "2 4\n8 16"'))
    [(1, '2 4'), (2, '8 16')]
    """
    return _lines(_unescaped(text))


def _unescaped(text: str) -> str:
    if "\\n" in text and "&" not in text:  # LaTeX has \newline
        with_numbers = list(islice(re.finditer(r"^[^\d\n]*\d.*", text, re.MULTILINE), 2))
        if len(with_numbers) == 1 and "\\n" in (line := with_numbers[0][0].strip()):
            string = _STRING.fullmatch(line)
            lines = _ESCAPED_LINE_END.sub("\n", string[2] if string else line).replace("\\t", "\t")
            text = text[: with_numbers[0].start()] + lines + text[with_numbers[0].end() :]
    return text


def _lines(text: str) -> Iterator[Line]:
    for number, found in enumerate(re.finditer(r"^.*", text, re.MULTILINE), 1):
        yield number, "" if _is_wrapping(line := found[0]) else line


def _is_wrapping(line: str) -> bool:
    return ("`" in line or "~" in line or "=" in line) and bool(
        _FENCE.fullmatch(line) or _DELIMITER_NOTE.fullmatch(line) or re.fullmatch("~{3,9}", line)
    )


def fenced_lines(text: str, content: str) -> Iterator[Line]:
    """As `pasted_lines`, but the words of a post around its one code block are left out, with a note."""
    text = _unescaped(text)
    fences = [found.start() for found in re.finditer(r"^ {0,8}(?:```|~~~)", text, re.MULTILINE)]
    if len(fences) != 2:
        return _lines(text)
    first, last = (text.count("\n", 0, fence) + 1 for fence in fences)
    around = {
        number: line
        for start, part in ((1, text[: fences[0]]), (last + 1, text[fences[1] :].partition("\n")[2]))
        for number, line in enumerate(part.split("\n"), start)
        if number != first and any(map(str.isalpha, line))
    }
    note_left_out(list(around.items()), f"outside the code block that holds the {content}")
    return ((number, line) for number, line in _lines(text) if number not in around)


def note_left_out(lines: Sequence[Line], reason: str) -> None:
    if lines:
        named = ", ".join(f"line {number} ({quoted(line.strip())})" for number, line in lines[:_MAX_NAMED])
        more = f" and {len(lines) - _MAX_NAMED:,} more" * (len(lines) > _MAX_NAMED)
        warnings.warn(f"left out, as {reason}: {named}{more}", stacklevel=2)
