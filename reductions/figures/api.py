"""The pictures, one entry each, and the run that checks and draws them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from reductions import nphard, pspace
from reductions.figures.checks import (
    ALL_FOUR,
    COMPACT_CNFS,
    EXACTLY_ONE,
    QBFS,
    SATISFIABLE,
    THREE_CLAUSES,
    TRUE,
    UNSATISFIABLE,
    VARIANTS,
    Trial,
    np_solution,
    pspace_solution,
    real_reduction,
    trials,
)
from reductions.ncl.drawing import draw_graph, graph_size
from reductions.nphard.routes_drawing import board_inches, gadget_grid, graph_inches
from reductions.pspace.drawing import gadget_size, game_size
from toolkit._results import Result, Table, parts_text, plural
from toolkit.draw.figures import DOTS_PER_INCH
from toolkit.errors import CheckFailed
from toolkit.formats import Cnf
from toolkit.formats.text import Source
from toolkit.papers.gallery import FORMATS, Gallery, Names, Picture, Sheet, Steps, chosen, pictures_table, pictures_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OURS = "Our own construction."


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
    """The checks and the pictures of `draw_reductions`.

    Attributes
    ----------
    rows
        The checks.
    figures
        A `Picture` for each that was to be drawn.
    interrupted
        Whether Ctrl-C ended the run. The report then holds what was done.

    Examples
    --------
    >>> from reductions.figures import Report
    >>> Report((), (), False).summary
    '0 checks, 0 failed.'
    """

    rows: tuple[Check, ...]
    figures: tuple[Picture, ...]
    interrupted: bool

    @property
    def mismatches(self) -> tuple[Check, ...]:
        """The checks that failed."""
        return tuple(row for row in self.rows if not row.match)

    @property
    def summary(self) -> str:
        """Their count, in a sentence."""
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
    """Check the gadgets and the example boards, and draw them.

    Parameters
    ----------
    out
        The folder for the pictures.
    only
        Only the pictures of these names, and no checks.
    formats, dpi, palette, progress
        As in `toolkit.papers.reproduce`.

    Returns
    -------
    Report
        The checks, and the files.

    Examples
    --------
    >>> import tempfile
    >>> from reductions.figures import draw_reductions
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     len(draw_reductions(folder, only="np-routes", formats="svg", progress=False).figures)
    1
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


def _compact_board() -> Sheet:
    diagram = nphard.build(COMPACT_CNFS[EXACTLY_ONE], construction="compact").diagram
    return Sheet.of(diagram.draw, f"{_OURS} The whole compact board of {EXACTLY_ONE}.", diagram.inches)


def _compact_play(formula: str) -> Sheet:
    explanation = nphard.explain(np_solution(formula, "compact"))
    diagram, ending = explanation.diagram, "wins" if explanation.outcome == "won" else "sticks"
    return Sheet.of(diagram.draw, f"{_OURS} The compact board of {formula}, and a play that {ending}.", diagram.inches)


def _compact_bench() -> Sheet:
    timeline = nphard.explain(np_solution(EXACTLY_ONE, "compact").reduction, [1, 2]).timeline
    diagrams = [timeline[move].diagram for move in (1, 2, 5, 6)]
    width, height = diagrams[0].inches

    def draw(figure: "Figure") -> None:
        for diagram, ax in zip(diagrams, figure.subplots(2, 2).flat, strict=True):
            diagram.draw(ax)

    return Sheet((1.5 * width, 1.5 * height), draw, f"{_OURS} One false literal takes a bench; a second finds none.")


def _np_gadget(name: str, variant: str) -> Sheet:
    game, spawns = VARIANTS[variant]
    rows, size = gadget_grid(name, spawns)
    return Sheet(
        size,
        lambda figure: nphard.draw_gadget(name, game, spawns=spawns, axes=figure.subplots(rows, 2)),
        f"{_OURS} Part of a board of {game}{' without spawns' * (spawns == 'none')}; the framed tiles can merge.",
    )


def _np_board(formula: str, variant: str) -> Sheet:
    solution = np_solution(formula, variant)
    route = f"with a win in {len(solution.slides)} moves" if solution.slides else f"on which {solution.reason}"
    draw = partial(nphard.draw_reduction, solution.reduction, solution.slides)
    return Sheet.of(draw, f"{_OURS} The whole board of {formula}, {route}.", board_inches(solution.reduction))


def _np_routes() -> Sheet:
    solution = np_solution(SATISFIABLE, "2048")
    draw = partial(nphard.draw_routes, solution.reduction, solution.slides)
    extent = f"{_OURS} The route graph of {SATISFIABLE}, with a winning route."
    return Sheet.of(draw, extent, graph_inches(solution.reduction))


def _real_board(which: str) -> Sheet:
    diagram = real_reduction().diagram(goal=which == "goal")
    extent = f"{_OURS} The {which} board for one flip in (x1 or x2), with one new tile a move."
    return Sheet.of(diagram.draw, extent, diagram.inches)


def _pspace_gadget(name: str) -> Sheet:
    extent = "Our PSPACE reduction: the right picture is the left one played on by the plain rules."
    return Sheet(gadget_size(name), lambda figure: pspace.draw_gadget(name, figure.subplots(1, 2)), extent)


def _pspace_graph() -> Sheet:
    reduction = pspace.reduce_qbf(QBFS[TRUE])
    extent = f'The constraint graph of "{TRUE}". The goal is to turn the marked edges, and no others.'
    return Sheet.of(partial(draw_graph, reduction.graph, marked=reduction.goal), extent, graph_size(reduction.graph))


def _pspace_board() -> Sheet:
    game = pspace.Game(Cnf(2, ((1, -2),)), [True, False])
    extent = f"{_OURS} The whole board for the one constraint (z1 or not z2). Tiles show their exponents."
    return Sheet.of(partial(pspace.draw_game, game), extent, game_size(game))


def _pspace_route() -> Sheet:
    game, flips = pspace.reduce_qbf(QBFS[TRUE]).game, pspace_solution(TRUE).flips or ()
    extent = f'{_OURS} The goal board of "{TRUE}", and the {len(flips)} rounds that lead there.'
    return Sheet.of(partial(pspace.draw_game, game, flips=flips), extent, game_size(game, with_route=True))


SHEETS: dict[str, Callable[[], Sheet]] = {
    "np-compact-board": _compact_board,
    "np-compact-bench": _compact_bench,
    "np-compact-win": partial(_compact_play, THREE_CLAUSES),
    "np-compact-unsatisfiable": partial(_compact_play, ALL_FOUR),
    "np-routes": _np_routes,
    **{f"np-{kind}-{name}": partial(_np_gadget, name, kind) for kind in VARIANTS for name in nphard.GADGETS},
    **{f"np-{kind}-board": partial(_np_board, SATISFIABLE, kind) for kind in VARIANTS},
    "np-2048-unsatisfiable": partial(_np_board, UNSATISFIABLE, "2048"),
    **{f"pspace-real-{which}": partial(_real_board, which) for which in ("start", "goal")},
    **{f"pspace-{name}": partial(_pspace_gadget, name) for name in pspace.GADGETS},
    "pspace-graph": _pspace_graph,
    "pspace-board": _pspace_board,
    "pspace-route": _pspace_route,
}
