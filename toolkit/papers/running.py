"""The public entry: judge every claim, and draw every figure."""

from toolkit.draw.figures import DOTS_PER_INCH
from toolkit.errors import InputError
from toolkit.formats.text import Source
from toolkit.papers.claims import NOT_RECOMPUTED, judge, left_out
from toolkit.papers.figures import FIGURES
from toolkit.papers.gallery import FORMATS, INTERRUPTED, Gallery, Names, chosen
from toolkit.papers.lab import Lab
from toolkit.papers.published import CLAIMS, SOURCES
from toolkit.papers.report import Report


def reproduce(
    out: Source | None = None,
    *,
    full: bool = False,
    sources: Names | None = None,
    only: Names | None = None,
    formats: Names = FORMATS,
    dpi: int = DOTS_PER_INCH,
    palette: bool = False,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool = True,
) -> Report:
    """Recompute the published figures that fit this machine and, given the folder `out`, draw the pictures.

    `full` adds those that take minutes. `sources` picks rows by their source, and `only` picks pictures by name; if
    either is given, nothing else is done. `palette` keeps a PNG to 256 colours. `threads` and `memory` are as in
    `count_states`.

    >>> reproduce(sources="E", progress=False)
    <Report: 2 rows recomputed: 2 match, 0 differ for a checked reason, 0 differ unexplained. 0 not recomputed.>
    """
    everything = sources is None and only is None
    keys = [] if sources is None else chosen(sources, [key.lower() for key in SOURCES], "source")
    claims = [claim for claim in CLAIMS if everything or set(keys) & set(claim.source.lower().split(", "))]
    names = chosen(only, FIGURES, "figure") if only is not None else [*FIGURES] * (everything and out is not None)
    if out is None and (names or palette or dpi != DOTS_PER_INCH or formats not in (FORMATS, ",".join(FORMATS))):
        raise InputError("--only, --formats, --dpi and --palette are about figures, so they need --out")
    if out is not None and not names:
        raise InputError("--sources alone draws nothing into --out; name the figures with --only")
    lab = Lab(full, threads, memory, progress)
    gallery = None if out is None else Gallery(out, names, formats, dpi, palette)
    rows, interrupted = [left_out(claim, INTERRUPTED) for claim in claims], False
    try:
        for number, claim in enumerate(claims):
            rows[number] = judge(claim, lab)
        if gallery:
            gallery.fill(lambda name: FIGURES[name](lab), lab.steps)
    except KeyboardInterrupt:
        interrupted = True
    done = tuple(row for row in rows if row.status != NOT_RECOMPUTED)
    undone = tuple(row for row in rows if row.status == NOT_RECOMPUTED)
    pictures = tuple(gallery.pictures.values()) if gallery else ()
    return Report(done, undone, pictures, SOURCES, bool(full), interrupted, lab.steps.seconds)
