"""The table of published and computed figures, with its notes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from toolkit._results import Result, Table, plural
from toolkit.papers.claims import EXPLAINED, MATCH, MISMATCH, Row
from toolkit.papers.gallery import Picture, paragraph, pictures_table, pictures_text

_MATCH_COLUMN = {MATCH: "yes", EXPLAINED: "no, explained", MISMATCH: "NO"}


@dataclass(frozen=True, repr=False)
class Report(Result):
    """`rows` were recomputed, and `not_recomputed` were not. After Ctrl-C, it holds what was done by then."""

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
        counts = Counter(row.status for row in self.rows)
        return (
            f"{'INTERRUPTED. ' * self.interrupted}{plural(len(self.rows), 'row')} recomputed: {counts[MATCH]} match, "
            f"{counts[EXPLAINED]} differ for a checked reason, {counts[MISMATCH]} differ unexplained. "
            f"{len(self.not_recomputed)} not recomputed."
        )

    def __repr__(self) -> str:
        return f"<Report: {self.summary}>"

    def _table(self) -> Table:
        cells = [
            (row.source, row.quantity, row.published, row.computed_text, _MATCH_COLUMN[row.status]) for row in self.rows
        ]
        return Table([("source", "quantity", "published", "computed", "match"), *cells], "<<>><")

    def _cited(self) -> dict[str, str]:
        keys = {key for row in (*self.rows, *self.not_recomputed) for key in row.source.split(", ")}
        return {key: text for key, text in self.sources.items() if key in keys}

    def _parts(self) -> list[object]:
        noted = [row for row in (*self.rows, *self.not_recomputed) if row.reason]
        notes = [(row.source, row.quantity, row.published, row.status, row.reason or "") for row in noted]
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
            _notes("Not recomputed", self.not_recomputed),
            "\n".join(["Sources", *(paragraph(key, text) for key, text in self._cited().items())]),
            pictures_text(self.figures) if self.figures else "",
            _notes("UNEXPLAINED MISMATCHES", self.mismatches),
            self.summary,
        ]
        return "\n\n".join(filter(None, sections))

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


def _notes(title: str, rows: Iterable[Row]) -> str:
    """Rows with the same reason share it."""
    by_reason: dict[str | None, list[str]] = defaultdict(list)
    for row in rows:
        by_reason[row.reason].append(f"  {row.quantity}: {row.published} ({row.source})")
    lines = [line for reason, named in by_reason.items() for line in (*named, paragraph("    why", reason or ""))]
    return "\n".join([title, *lines]) if lines else ""
