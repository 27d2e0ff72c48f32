"""A published figure beside ours, when the two agree, and the table of them all."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

from toolkit._frames import Frame, papers_frame
from toolkit._results import Result, Table, plural
from toolkit.papers.gallery import Picture, paragraph, pictures_table, pictures_text
from toolkit.reach.results import range_text

MATCH, EXPLAINED, MISMATCH, NOT_RECOMPUTED = "match", "explained", "mismatch", "not recomputed"
_FIGURE = re.compile(r"(at least |at most )?([\d,]+(?:\.(\d+))?)")
_MATCH_COLUMN = {MATCH: "yes", EXPLAINED: "no, explained", MISMATCH: "NO"}


class Interval(NamedTuple):
    """What a computation knows of a figure: an estimate's interval or, without `high`, a lower bound."""

    low: float
    high: float = inf


Value = float | list[int] | Interval | str


def yes_or_no(holds: bool) -> str:
    return "yes" if holds else "no"


@dataclass(frozen=True)
class Row:
    """One published figure beside ours.

    Attributes
    ----------
    source
        Its key among the report's `sources`.
    quantity
        What it measures.
    published
        As its source prints it.
    computed
        Ours.
    status
        `match`, `explained`, `mismatch` or `not recomputed`.
    reason
        It explains any status but a match.
    condition
        What a claim that matches needs to be true, if its source leaves that out.

    Examples
    --------
    >>> from toolkit.papers import reproduce
    >>> row = reproduce(sources="E", progress=False).rows[0]
    >>> row.source, row.status
    ('E', 'match')
    """

    source: str
    quantity: str
    published: str
    computed: Value | None = field(hash=False)
    status: str
    reason: str | None = None
    condition: str | None = None

    @property
    def match(self) -> bool | None:
        """Whether the two agree, or None if ours was not computed."""
        return None if self.status == NOT_RECOMPUTED else self.status == MATCH

    @property
    def computed_text(self) -> str:
        """A mean or a chance has two digits more than the published figure."""
        value = self.computed
        if isinstance(value, str):
            return value
        if isinstance(value, Interval):
            return f"at least {value.low:,.0f}" if value.high == inf else range_text(int(value.low), int(value.high))
        if isinstance(value, float):
            return f"{value:,.{len(self.published.partition('.')[2]) + 2}f}"
        return "" if value is None else "; ".join(f"{n:,}" for n in (value if isinstance(value, list) else [value]))

    def to_json(self) -> dict[str, Any]:
        """Its fields, with the published figure as a number where it is one."""
        computed: Any = self.computed
        if isinstance(computed, Interval):
            computed = {"low": computed.low, "high": None if computed.high == inf else computed.high}
        figures = [_parsed(part) for part in self.published.split("; ") if _FIGURE.fullmatch(part)]
        numbers = [float(figure.value) if figure.slack else int(figure.value) for figure in figures]
        return {
            "source": self.source,
            "quantity": self.quantity,
            "published": numbers[0] if len(numbers) == 1 else numbers or self.published,
            "relation": figures[0].relation if figures else "equal",
            "computed": computed,
            "match": self.match,
            "status": self.status,
            "reason": self.reason,
            "condition": self.condition,
        }


class _Figure(NamedTuple):
    relation: str  # equal, at least or at most
    value: Fraction
    slack: Fraction  # what rounding to its digits may have changed


def _parsed(text: str) -> _Figure:
    if not (parts := _FIGURE.fullmatch(text)):
        raise ValueError(f"{text!r} is no published figure")
    slack = Fraction(1, 2 * 10 ** len(parts[3])) if parts[3] else Fraction(0)
    return _Figure((parts[1] or "equal").strip(), Fraction(parts[2].replace(",", "")), slack)


def agrees(published: str, computed: Value) -> bool | None:
    """Whether the computed value rounds to the published one. None if a lower bound falls short of deciding."""
    if isinstance(computed, str):
        return computed == published
    if isinstance(computed, list):
        return computed == [_parsed(part).value for part in published.split("; ")]
    relation, value, slack = _parsed(published)
    least = -inf if relation == "at most" else value - slack
    most = inf if relation == "at least" else value + slack
    low, high = computed if isinstance(computed, Interval) else (computed, computed)
    if not (low <= most and least <= high):  # written so that NaN agrees with nothing
        return False
    if not isinstance(computed, Interval):
        return high < inf
    return True if high < inf or (least <= low and most == inf) else None


@dataclass(frozen=True, repr=False)
class Report(Result):
    """Published figures beside ours, from `reproduce`.

    Attributes
    ----------
    rows
        A `Row` for each that was recomputed.
    not_recomputed
        One for each of the others.
    figures
        A `Picture` for each that was to be drawn.
    sources
        From the rows' keys to their citations.
    full
        Whether the long computations were asked for.
    interrupted
        Whether Ctrl-C ended the run. The report then holds what was done.
    seconds
        How long it took.

    Examples
    --------
    >>> from toolkit.papers import reproduce
    >>> reproduce(sources="E", progress=False).mismatches
    ()
    """

    rows: tuple[Row, ...]
    not_recomputed: tuple[Row, ...]
    figures: tuple[Picture, ...]
    sources: Mapping[str, str] = field(compare=False)
    full: bool
    interrupted: bool
    seconds: float = field(compare=False)

    @property
    def mismatches(self) -> tuple[Row, ...]:
        """Those that no known difference explains."""
        return tuple(row for row in self.rows if row.status == MISMATCH)

    @property
    def summary(self) -> str:
        """The counts of each status, in a sentence."""
        counts = Counter(row.status for row in self.rows)
        return (
            f"{'INTERRUPTED. ' * self.interrupted}{plural(len(self.rows), 'row')} recomputed: {counts[MATCH]} match, "
            f"{counts[EXPLAINED]} differ for a checked reason, {counts[MISMATCH]} differ unexplained. "
            f"{len(self.not_recomputed)} not recomputed."
        )

    def __repr__(self) -> str:
        return f"<Report: {self.summary}>"

    def _table(self) -> Table:
        cells = [(row.source, row.quantity, row.published, row.computed_text, _match_text(row)) for row in self.rows]
        return Table([("source", "quantity", "published", "computed", "match"), *cells], "<<>><")

    def _cited(self) -> dict[str, str]:
        keys = {key for row in (*self.rows, *self.not_recomputed) for key in row.source.split(", ")}
        return {key: text for key, text in self.sources.items() if key in keys}

    def _parts(self) -> list[object]:
        noted = [row for row in (*self.rows, *self.not_recomputed) if _why(row)]
        notes = [
            (row.source, row.quantity, row.published, "conditional" if row.condition else row.status, _why(row))
            for row in noted
        ]
        return [
            self.summary,
            self.rows and self._table(),
            notes and Table([("source", "quantity", "published", "status", "why"), *notes], "<<><<"),
            self._cited() and Table(list(self._cited().items()), "<<", headed=False),
            self.figures and pictures_table(self.figures),
        ]

    def __str__(self) -> str:
        if self.figures and not self.rows and not self.not_recomputed:
            return pictures_text(self.figures)
        sections = [
            str(self._table()),
            _notes("Known differences", (row for row in self.rows if row.status == EXPLAINED)),
            _notes("True under a condition", (row for row in self.rows if row.condition)),
            _notes("Not recomputed", self.not_recomputed),
            "\n".join(["Sources", *(paragraph(key, text) for key, text in self._cited().items())]),
            pictures_text(self.figures) if self.figures else "",
            _notes("UNEXPLAINED MISMATCHES", self.mismatches),
            self.summary,
        ]
        return "\n\n".join(filter(None, sections))

    def to_frame(self) -> Frame:
        """A pandas frame with a row for each published figure. It needs the `data` extra."""
        return papers_frame(self)

    def to_json(self) -> dict[str, Any]:
        return {
            "rows": [row.to_json() for row in self.rows],
            "not_recomputed": [row.to_json() for row in self.not_recomputed],
            "mismatches": len(self.mismatches),
            "figures": [picture.to_json() for picture in self.figures],
            "sources": dict(self.sources),
            "full": self.full,
            "interrupted": self.interrupted,
            "seconds": round(self.seconds, 1),
        }


def _match_text(row: Row) -> str:
    return "yes, under a condition" if row.condition else _MATCH_COLUMN[row.status]


def _why(row: Row) -> str:
    return row.reason or row.condition or ""


def _notes(title: str, rows: Iterable[Row]) -> str:
    """Rows with the same reason share it."""
    by_reason: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        by_reason[_why(row)].append(f"  {row.quantity}: {row.published} ({row.source})")
    lines = [line for reason, named in by_reason.items() for line in (*named, paragraph("    why", reason))]
    return "\n".join([title, *lines]) if lines else ""
