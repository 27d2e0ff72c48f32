"""From a request to a refereed witness: a shipped one, or a new search.

The index of the shipped ones repeats what each shows, so that a table needs no replay.
"""

import gzip
import json
import zlib
from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

from toolkit._budget import Budget
from toolkit._progress import progress_display
from toolkit._results import alternatives
from toolkit.errors import CheckFailed, InputError, OutOfBudget
from toolkit.formats import parse_record
from toolkit.formats.text import quoted
from toolkit.games import Rules
from toolkit.games.board import whole_number
from toolkit.games.catalogue import Probability
from toolkit.games.contract import differences
from toolkit.games.shapes import takes_shape
from toolkit.theory.exhaustive import is_searchable, search_extremes
from toolkit.theory.forms import forms_of
from toolkit.witness.results import Witness, figures, refereed
from toolkit.witness.task import Task, has_whites, make_task

if TYPE_CHECKING:
    from toolkit.witness.searches import WitnessSearch

DEFAULT_SECONDS = 300

DATA = files("toolkit.witness") / "data"


@takes_shape
def find_witness(
    rows: int,
    cols: int,
    aim: str,
    game: str | Rules = "2048",
    *,
    tile: int | None = None,
    checkerboard: bool = False,
    one_final_tile: bool = False,
    p4: Probability | None = None,
    seed: int | None = None,
    seconds: float | None = DEFAULT_SECONDS,
    progress: bool = True,
) -> Witness:
    """Search for a game with an extreme score or length, on up to 64 cells.

    Parameters
    ----------
    rows, cols
        The shape, or one argument such as `"3x4"`.
    aim
        `max-score`, `min-score` or `fewest-moves`.
    game
        A name or `Rules`. Rules without a search or a proved bound are refused.
    tile
        The one to make in the fewest moves.
    checkerboard
        In Threes!, ask for an ending on which no two of the 1s and 2s touch.
    one_final_tile
        In Threes!, ask for an ending with exactly one 12288.
    p4
        The odds of the larger spawn. It matters only which tiles can spawn.
    seed
        Of the search. Without one, a shipped witness serves if there is one.
    seconds
        The time for the search.
    progress
        Whether a long run shows a progress bar.

    Returns
    -------
    Witness
        If the search gives up, runs out of time or is interrupted: its best game, with the reason in `shortfall`.

    Examples
    --------
    >>> from toolkit.witness import find_witness
    >>> print(find_witness(2, 3, "max-score").verdict.board.tile_sum)
    252
    """
    task, budget = make_task(rows, cols, aim, game, p4, tile, checkerboard, one_final_tile), Budget(seconds)
    if seed is None and (shipped := shipped_for(task)):
        return shipped
    seed = whole_number(0 if seed is None else seed, "seed", 0)
    search = _search_for(task)(task.wide, seed, budget)
    with progress_display(task.name, total=1, shown=progress, logged=True) as show:
        try:
            budget.run(search.run, lambda: show(search.share_done, search.standing))
            cut_short = search.beam.cut_short
        except OutOfBudget as reason:
            cut_short = str(reason)
    record = task.fitted(search.best_game())
    return _judged(Witness(task, record, refereed(record), None if cut_short else task.command(seed)), cut_short)


def _search_for(task: Task) -> "Callable[[Task, int, Budget], WitnessSearch]":
    # These load numba, which a shipped witness and the table of bounds do without.
    from toolkit.witness.highest_threes import FromTheEnd, can_search_from_the_end
    from toolkit.witness.searches import FewestMoves, HighestThrees, LowestScore, PerfectGame

    if task.aim == "max-score" and can_search_from_the_end(task):
        return FromTheEnd
    if task.aim == "max-score":
        return HighestThrees if has_whites(task.rules) else PerfectGame
    return LowestScore if task.aim == "min-score" else FewestMoves


def _judged(witness: Witness, cut_short: str | None) -> Witness:
    task, value, bound = witness.task, witness.value, witness.bound
    if value is not None and (value > bound if task.aim == "max-score" else value < bound):
        raise CheckFailed(f"a legal game has {task.figure} {value:,}, past the proved bound {bound:,}")
    if value == bound:
        return witness
    if not (cut_short or task.checkerboard) and is_searchable(*task.shape, task.rules):
        if value is not None and value == search_extremes(*task.shape, task.rules)[task.figure]:
            return replace(witness, optimal=True)
    elif task.aim == "max-score" and has_whites(task.rules) and not cut_short:
        # The ceiling may be out of reach, so the aim is a good game that makes the largest tile.
        if value and witness.verdict.max_tile == forms_of(*task.shape, task.rules)["max_tile"].value(task.cells):
            return witness
        return replace(witness, shortfall="the search found no game that makes the final tile")
    return replace(witness, shortfall=cut_short or "the search gave up, and the bound may be out of reach")


class Entry(NamedTuple):
    task: Task  # always wide
    seed: int
    figures: dict[str, int]
    optimal: bool


@cache
def index() -> dict[str, Entry]:
    stored = json.loads((DATA / "index.json").read_text(encoding="utf-8"))["witnesses"]
    entries = [Entry(make_task(**item["task"]), item["seed"], item["figures"], item["optimal"]) for item in stored]
    return {entry.task.name: entry for entry in entries}


def witness_names() -> list[str]:
    """The names of the shipped witnesses.

    Returns
    -------
    list of str
        For `load_witness`.

    Examples
    --------
    >>> from toolkit.witness import witness_names
    >>> "2048-4x4-max-score" in witness_names()
    True
    """
    return list(index())


def load_witness(name: str) -> Witness:
    """A shipped witness, replayed by the referee.

    Parameters
    ----------
    name
        One of `witness_names()`.

    Returns
    -------
    Witness
        With the referee's verdict.

    Examples
    --------
    >>> from toolkit.witness import load_witness
    >>> load_witness("2048-3x3-max-score").verdict.score
    16352
    """
    if name not in index():
        near = get_close_matches(str(name), index())
        advice = f"did you mean {alternatives(near)}?" if near else "witness_names() lists them"
        raise InputError(f"no shipped witness is named {quoted(str(name))}; {advice}")
    return _loaded(index()[name], index()[name].task)


def shipped_for(task: Task) -> Witness | None:
    """One whose rules have the same parts, whatever their name."""
    for entry in index().values():
        if replace(task.wide, rules=entry.task.rules) == entry.task and not differences(task.rules, entry.task.rules):
            return _loaded(entry, task)
    return None


def _loaded(entry: Entry, task: Task) -> Witness:
    name = entry.task.name
    try:
        record = parse_record(gzip.decompress((DATA / f"{name}.txt.gz").read_bytes()))
    except (OSError, EOFError, zlib.error, InputError) as error:
        raise CheckFailed(f"the shipped witness {name} is damaged ({error}); install the package again") from None
    if (record.rules, record.shape) != (entry.task.rules, entry.task.shape):
        raise CheckFailed(f"the shipped witness {name} is a game on another board, or of other rules")
    record = task.fitted(record)
    verdict = refereed(record)
    if figures(verdict) != entry.figures:
        raise CheckFailed(f"the shipped witness {name} shows {figures(verdict)}, not {entry.figures}")
    return Witness(task, record, verdict, task.command(entry.seed), shipped=True, optimal=entry.optimal)
