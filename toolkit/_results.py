"""What all results share: text, a Jupyter view and JSON, with numbers of any length."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from html import escape
from typing import TYPE_CHECKING, Any

LONG_IN_TEXT = 10**30
# Python's own JSON reader refuses integers of more than 4,300 digits.
LONG_IN_JSON = 10**4000


def number_text(number: int) -> str:
    return f"{number:,}" if abs(number) < LONG_IN_TEXT else f"about {Decimal(number):.6e}"


def number_json(number: int) -> int | str:
    return number if abs(number) < LONG_IN_JSON else str(Decimal(number))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def alternatives(items: Iterable[object]) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} or {last}" if others else last


class Padded(str):
    """A table as text, which still knows its cells, so that LaTeX can have them."""

    table: "Table"


def text_table(rows: Sequence[Sequence[str]], align: str) -> str:
    """Pad the columns; `align` holds one `<` or `>` for each."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    text = Padded(
        "\n".join(
            "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, align, widths, strict=True)).rstrip()
            for row in rows
        )
    )
    text.table = Table(rows, align)
    return text


def html_text(text: str) -> str:
    """Text that stays text. MathJax finds no formula whose delimiter stands in an element of its own."""
    plain = escape(text, quote=False).replace("\n", "<br>")
    return plain.replace("\\", "<span>\\</span>").replace("$", "<span>$</span>")


class Html(str):
    """Finished markup, as a cell of a table or a part of a result."""


def math_html(latex: str) -> Html:
    return Html(f"${escape(latex, quote=False)}$")


def _html(part: Any) -> str:
    return part if isinstance(part, Html) else html_text(part) if isinstance(part, str) else part._repr_html_()


@dataclass(frozen=True)
class Table:
    """Rows of text for a terminal or a notebook; `align` is that of `text_table`."""

    rows: Sequence[Sequence[str]]
    align: str
    headed: bool = True

    def __str__(self) -> str:
        return str(text_table(self.rows, self.align))

    def _repr_html_(self) -> str:
        def line(row: Sequence[str], tag: str) -> str:
            styles = (' style="text-align:left"' * (side == "<") for side in self.align)
            cells = (f"<{tag}{style}>{_html(cell)}</{tag}>" for cell, style in zip(row, styles, strict=True))
            return f"<tr>{''.join(cells)}</tr>"

        head = f"<thead>{line(self.rows[0], 'th')}</thead>" if self.headed else ""
        body = "".join(line(row, "td") for row in self.rows[self.headed :])
        return f'<table style="text-align:right;margin-left:0">{head}<tbody>{body}</tbody></table>'


def facts(rows: Mapping[str, object]) -> Table:
    """A table of names and values. A value of None leaves its row out."""

    def text(value: object) -> str:
        return value if isinstance(value, str) else number_text(value) if isinstance(value, int) else str(value)

    return Table([(name, text(value)) for name, value in rows.items() if value is not None], "<<", headed=False)


def parts_text(parts: Iterable[object]) -> str:
    return "\n\n".join(str(part) for part in parts if part)


def parts_html(parts: Iterable[object]) -> str:
    """Each part is a paragraph of text, `Html`, or an object with a Jupyter view. Empty ones are left out."""
    return "".join(f"<p>{_html(part)}</p>" if type(part) is str else _html(part) for part in parts if part)


class Shown:
    """An object that Jupyter shows as its `_parts`, by default as it prints."""

    __slots__ = ()

    def __init_subclass__(cls) -> None:
        # IPython prefers a class's own __repr__, such as a dataclass has, to an inherited hook.
        cls._repr_pretty_ = lambda self, printer, cycle: printer.text(self._brief())  # type: ignore[attr-defined]

    def _brief(self) -> str:
        """The text that a notebook saves."""
        return str(self)

    def _parts(self) -> Iterable[object]:
        return [Html(f"<pre>{escape(self._brief())}</pre>")]

    def _repr_html_(self) -> str:
        return parts_html(self._parts())


class Result(Shown, ABC):
    """The answer of a public function, and of the command that wraps it."""

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """The result as plain dicts, lists, numbers and text: the object that the command prints with `--json`."""


class YesOrNo(Result):
    """A result whose `answer` is yes, no or unknown. A yes is true, a no is false, and an unknown is neither."""

    if TYPE_CHECKING:

        @property
        def answer(self) -> str: ...

    def __bool__(self) -> bool:
        if self.answer == "unknown":
            raise TypeError('the answer is "unknown", which is neither true nor false; compare its .answer with "yes"')
        return self.answer == "yes"
