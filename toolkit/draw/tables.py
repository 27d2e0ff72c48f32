"""One's own figures as a table, in the look of the toolkit's results."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from numbers import Integral, Rational, Real

from toolkit._results import Html, Shown, Table, number_text
from toolkit.draw.notebook import board_html
from toolkit.errors import InputError, TooLarge
from toolkit.games import Board

MAX_ENTRIES = 100_000
_CELL = 30  # pixels


@dataclass(frozen=True, repr=False)
class Listing(Shown):
    """Made by `table`."""

    names: tuple[str, ...]
    rows: tuple[tuple[object, ...], ...]

    def _table(self, drawn: bool) -> Table:
        def entry(value: object) -> str:
            return Html(board_html(value, _CELL)) if drawn and isinstance(value, Board) else _text(value)

        align = "".join(">" if any(map(_is_number, column)) else "<" for column in zip(*self.rows, strict=True))
        return Table([self.names, *([*map(entry, row)] for row in self.rows)], align)

    def __repr__(self) -> str:
        return str(self._table(drawn=False)) if self.names else "no rows"

    def _parts(self) -> list[object]:
        return [self._table(drawn=True) if self.names else repr(self)]


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return number_text(int(value))
    if isinstance(value, Real) and not isinstance(value, Rational):
        return f"{value:,.0f}" if 1e5 <= abs(float(value)) < 1e15 else f"{value:,.6g}"
    return "" if value is None else value.inline() if isinstance(value, Board) else str(value)


def table(rows: Iterable[Mapping[str, object]]) -> Listing:
    """A table for a notebook or for `print`. Each row is a dict, and its keys name the columns.

    Floats get six digits, fractions stay exact, and a notebook draws the boards. A missing value is blank.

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
