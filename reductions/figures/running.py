"""The public entry: run the checks, and draw the pictures."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from reductions.figures.checks import Trial, trials
from reductions.figures.sheets import SHEETS
from toolkit._results import Result, Table, parts_text, plural
from toolkit.draw.figures import DOTS_PER_INCH
from toolkit.errors import CheckFailed
from toolkit.formats.text import Source
from toolkit.papers.gallery import FORMATS, Gallery, Names, Picture, Steps, chosen, pictures_table, pictures_text


class Check(NamedTuple):
    source: str
    quantity: str
    expected: str | int
    computed: str | int | None

    @property
    def match(self) -> bool:
        return self.computed == self.expected


@dataclass(frozen=True, repr=False)
class Report(Result):
    """The checks, as `rows`, and the `figures`. After Ctrl-C, it holds what was done by then."""

    rows: tuple[Check, ...]
    figures: tuple[Picture, ...]
    interrupted: bool

    @property
    def mismatches(self) -> tuple[Check, ...]:
        return tuple(row for row in self.rows if not row.match)

    @property
    def summary(self) -> str:
        return f"{'INTERRUPTED. ' * self.interrupted}{plural(len(self.rows), 'check')}, {len(self.mismatches)} failed."

    def __repr__(self) -> str:
        return f"<Report: {self.summary}>"

    def _table(self) -> Table | None:
        cells = [(*map(str, row), "yes" if row.match else "NO") for row in self.rows]
        return Table([(*Check._fields, "match"), *cells], "<<>><") if cells else None

    def _parts(self) -> list[object]:
        return [self.summary, self._table(), pictures_table(self.figures)]

    def __str__(self) -> str:
        return parts_text([self._table(), pictures_text(self.figures), self.summary])

    def to_json(self) -> dict[str, Any]:
        return {
            "rows": [{**row._asdict(), "match": row.match} for row in self.rows],
            "mismatches": len(self.mismatches),
            "figures": [picture.to_json() for picture in self.figures],
            "interrupted": self.interrupted,
        }


def draw_reductions(
    out: Source,
    *,
    only: Names | None = None,
    formats: Names = FORMATS,
    dpi: int = DOTS_PER_INCH,
    palette: bool = False,
    progress: bool = True,
) -> Report:
    """Check the gadgets and the example boards, and draw them into the folder `out`.

    `only` picks pictures by name, and leaves out the checks. The other options are those of `toolkit.papers.reproduce`.
    """
    gallery = Gallery(out, SHEETS if only is None else chosen(only, SHEETS, "figure"), formats, dpi, palette)
    steps, rows, interrupted = Steps(progress), [], False
    try:
        for trial in trials() if only is None else ():
            steps.start(f"checking {trial.quantity}")
            rows.append(run_trial(trial))
        if all(row.match for row in rows):
            gallery.fill(lambda name: SHEETS[name](), steps)
        else:
            gallery.pictures = {name: Picture(name, (), "a check failed") for name in gallery.pictures}
    except KeyboardInterrupt:
        interrupted = True
    return Report(tuple(rows), tuple(gallery.pictures.values()), interrupted)


def run_trial(trial: Trial) -> Check:
    try:
        computed = trial.compute()
    except CheckFailed as fault:
        computed = str(fault)
    return Check(trial.source, trial.quantity, trial.expected, computed)
