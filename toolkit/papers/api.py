"""Judging every claim, and drawing every figure."""

from dataclasses import replace

from toolkit._arguments import arg
from toolkit.draw.figures import DOTS_PER_INCH
from toolkit.errors import CheckFailed, InputError, OutOfBudget, TooLarge
from toolkit.formats.text import Source
from toolkit.papers.claims import Claim
from toolkit.papers.computations import Computations
from toolkit.papers.figures import FIGURES
from toolkit.papers.gallery import FORMATS, INTERRUPTED, Gallery, Names, chosen, refusal_text
from toolkit.papers.published import CLAIMS, LONG_NAMES, SOURCES
from toolkit.papers.results import EXPLAINED, MATCH, MISMATCH, NOT_RECOMPUTED, Report, Row, agrees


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
    """Recompute the published figures that fit this machine, and draw the pictures.

    Parameters
    ----------
    out
        The folder for the pictures. Without it, none is drawn.
    full
        Add the figures that take minutes.
    sources
        Only the rows of these sources, such as `wikipedia` or `kylen314`.
    only
        Only the pictures of these names. If this or `sources` is given, nothing else is done.
    formats
        Of the pictures' files.
    dpi
        The dots per inch of a PNG.
    palette
        Keep a PNG to 256 colours.
    threads, memory, progress
        As in `count_states`.

    Returns
    -------
    Report
        It cites the source of each row.

    Examples
    --------
    >>> from toolkit.papers import reproduce
    >>> reproduce(sources="E", progress=False)
    <Report: 2 rows recomputed: 2 match, 0 differ for a checked reason, 0 differ unexplained. 0 not recomputed.>
    """
    everything = sources is None and only is None
    named = [] if sources is None else chosen(sources, [key.lower() for key in (*LONG_NAMES, *SOURCES)], "source")
    keys = [LONG_NAMES.get(name, name).lower() for name in named]
    claims = [claim for claim in CLAIMS if everything or set(keys) & set(claim.source.lower().split(", "))]
    names = chosen(only, FIGURES, "figure") if only is not None else [*FIGURES] * (everything and out is not None)
    if out is None and (names or palette or dpi != DOTS_PER_INCH or formats not in (FORMATS, ",".join(FORMATS))):
        about_figures = f"{arg('only')}, {arg('formats')}, {arg('dpi')} and {arg('palette')}"
        raise InputError(f"{about_figures} are about figures, so they need {arg('out')}")
    if out is not None and not names:
        raise InputError(f"{arg('sources')} alone draws nothing into {arg('out')}; name the figures with {arg('only')}")
    run = Computations(full, threads, memory, progress)
    gallery = None if out is None else Gallery(out, names, formats, dpi, palette)
    rows, interrupted = [left_out(claim, INTERRUPTED) for claim in claims], False
    try:
        for number, claim in enumerate(claims):
            rows[number] = judge(claim, run)
        if gallery:
            gallery.fill(lambda name: FIGURES[name](run), run.steps)
    except KeyboardInterrupt:
        interrupted = True
    done = tuple(row for row in rows if row.status != NOT_RECOMPUTED)
    undone = tuple(row for row in rows if row.status == NOT_RECOMPUTED)
    pictures = tuple(gallery.pictures.values()) if gallery else ()
    return Report(done, undone, pictures, SOURCES, bool(full), interrupted, run.steps.seconds)


def left_out(claim: Claim, why: str) -> Row:
    return Row(claim.source, claim.quantity, claim.published, None, NOT_RECOMPUTED, why)


def judge(claim: Claim, run: Computations) -> Row:
    if isinstance(claim.compute, str):
        return left_out(claim, claim.compute)
    if claim.long and not run.full:
        return left_out(claim, f"it takes minutes; {arg('full', True)} recomputes it")
    row = left_out(claim, "")
    try:
        row = replace(row, computed=claim.compute(run))
        status, reason = _verdict(claim, row, run)
        if status == MATCH:
            row = replace(row, condition=claim.condition(run) if callable(claim.condition) else claim.condition)
    except (TooLarge, OutOfBudget) as refusal:
        return left_out(claim, refusal_text(refusal))
    except CheckFailed as fault:
        status, reason = MISMATCH, f"our own check failed: {fault}"
    return replace(row, status=status, reason=reason)


def _verdict(claim: Claim, row: Row, run: Computations) -> tuple[str, str | None]:
    assert row.computed is not None
    agreed = agrees(claim.published, row.computed)
    if agreed is None:
        further = f"; {arg('full', True)} goes further" * (not run.full)
        return NOT_RECOMPUTED, f"our search shows only that it is {row.computed_text}{further}"
    if claim.difference is None:
        return (MATCH, None) if agreed else (MISMATCH, "no reason is known")
    # Even a match is suspect here: it would mean that we count what the source counts.
    theirs = claim.difference.theirs(run, row.computed)
    if agrees(claim.published, theirs):
        return EXPLAINED, claim.difference.reason
    return MISMATCH, f"the known difference would give {theirs:,}, so it does not explain this"
