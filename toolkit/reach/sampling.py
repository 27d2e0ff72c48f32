"""Deciding samples of the superset, the checkpoint that keeps their outcomes, and the interval that they give."""

import json
import os
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from heapq import merge
from itertools import pairwise
from math import ceil, floor
from pathlib import Path
from typing import Any
from zlib import crc32

from toolkit._engine.executors import Processes
from toolkit._progress import progress_display
from toolkit.errors import InputError, OutOfBudget
from toolkit.formats.records import can_be_named
from toolkit.formats.text import Source, check_outputs, place, plain_text, quoted, read_bytes, source_name, write_text
from toolkit.games import GAMES, Rules
from toolkit.reach.coverage import sampled_game
from toolkit.reach.deciding import at_a_glance, conclusion, load_kernels
from toolkit.reach.invariants import ShapedGame
from toolkit.reach.results import StateEstimate
from toolkit.reach.superset import Superset

# A sample's outcome is one letter. The screen gives REFUTED or PASSED, and the full search turns PASSED into another.
WAITING, REFUTED, PASSED, YES, NO, UNKNOWN = OUTCOMES = ".rpynu"
DEFAULT_WORK = 400_000_000
SCREEN_WORK, SCREEN_DEPTH = 3_000_000, 240
SAVE_EVERY = 1.0  # seconds, and as many again for each million samples
BATCH = 32  # samples to a message
QUICK_CELLS = 9  # on larger boards a whole game takes long enough to travel alone
FORMAT, VERSION = "complexity2048 estimate", 1
_ADVICE = "it is left as it is, so name another file"
RISK = 0.025  # at each end of the interval
FISHER = 0.0038  # the product of two independent uniform numbers is below t with chance t(1 - ln t), here under RISK
_SPLITS = 48

Trials = tuple[int, int]  # hits, and trials
Batch = list[tuple[int, bool]]  # the index of each sample, and whether to decide it in full
Outcomes = list[tuple[int, str]]


@dataclass(frozen=True)
class Sampling:
    """All that fixes the outcome of each sample."""

    rules: Rules
    rows: int
    cols: int
    below: int | None
    seed: int
    work: int

    @cached_property
    def game(self) -> ShapedGame:
        return sampled_game(self.rules, self.rows, self.cols)

    @cached_property
    def superset(self) -> Superset:
        return Superset(self.rows, self.cols, self.rules, tile=self.below)

    def outcome(self, index: int, in_full: bool) -> str:
        """The screen is the start of the full search, so it treats a sample alike whether or not that follows."""
        from toolkit.reach.search import BackwardSearch  # numba loads on use

        board = self.superset.sample(index, self.seed)
        if (decision := at_a_glance(board, self.game)) is not None:
            return REFUTED if decision.answer == "no" else YES if in_full else PASSED
        search = BackwardSearch(board, self.game)
        while not search.finished and search.work < min(self.work, SCREEN_WORK) and search.depth < SCREEN_DEPTH:
            search.step()
        if search.layers or not in_full:
            return REFUTED if search.layers else PASSED
        while not search.finished and search.work < self.work:
            search.step()
        return {"yes": YES, "no": NO, "unknown": UNKNOWN}[conclusion(search, "the work ran out").answer]

    def outcomes(self, batch: Batch) -> Outcomes:
        return [(index, self.outcome(index, in_full)) for index, in_full in batch]

    def to_json(self) -> dict[str, Any]:
        # Only a shipped game's name and parameters are sure to mean the same spawns in a later run.
        is_shipped = self.rules.name in GAMES and can_be_named(self.rules)
        return {
            **self.rules.to_json(),
            **({} if is_shipped else {"spawns": [*map(self.rules.tiles.value, self.game.spawns)]}),
            **{key: getattr(self, key) for key in ("rows", "cols", "below", "seed", "work")},
        }


def sample_outcomes(
    sampling: Sampling, samples: int, full: int, cores: int, checkpoint: Source | None, progress: bool
) -> str:
    """A letter for each sample. Whatever stops the run, the checkpoint is saved first."""
    title = sampling.superset.title
    outcomes = list(("" if checkpoint is None else _load_checkpoint(checkpoint, sampling)).ljust(samples, WAITING))
    to_decide = [index for index in range(full) if outcomes[index] in (WAITING, PASSED)]
    to_screen = [index for index in range(full, samples) if outcomes[index] == WAITING]
    done, saved_at = samples - len(to_decide) - len(to_screen), time.monotonic()

    def save() -> None:
        if checkpoint is not None:
            _save_checkpoint(checkpoint, sampling, "".join(outcomes))

    if done < samples:
        batches = _batches(to_decide, to_screen, BATCH if sampling.game.cells <= QUICK_CELLS else 1)
        display = progress_display(title, "samples", total=samples, first=done, shown=progress, logged=True)
        try:
            with display as show, closing(_run(sampling, batches, cores)) as run:
                for finished in run:
                    for index, outcome in finished:
                        outcomes[index] = outcome
                    show(done := done + len(finished))
                    if time.monotonic() > saved_at + SAVE_EVERY * (1 + len(outcomes) / 10**6):
                        save()
                        saved_at = time.monotonic()
        except (KeyboardInterrupt, MemoryError, OutOfBudget) as stop:
            cause = "out of memory" if isinstance(stop, MemoryError) else str(stop) or "interrupted"
            kept = (
                "a checkpoint would have kept them" if checkpoint is None else f"{source_name(checkpoint)} keeps them"
            )
            # An interrupt stays one, so that a caller with more work to do stops too.
            kind = KeyboardInterrupt if isinstance(stop, KeyboardInterrupt) else OutOfBudget
            raise kind(f"{cause}, after {done:,} of {samples:,} samples; {kept}") from None
        finally:
            save()
    return "".join(outcomes[:samples])


def _batches(to_decide: list[int], to_screen: list[int], size: int) -> Iterator[Batch]:
    """Both kinds of work, evenly mixed, so that the progress so far predicts the rest."""

    def spaced(indices: list[int], in_full: bool, size: int) -> Iterator[tuple[float, Batch]]:
        for first in range(0, len(indices), size):
            yield first / len(indices), [(index, in_full) for index in indices[first : first + size]]

    return (batch for _, batch in merge(spaced(to_decide, True, size), spaced(to_screen, False, BATCH)))


def _run(sampling: Sampling, batches: Iterator[Batch], cores: int) -> Generator[Outcomes, None, None]:
    """The sampler and the referee are plain Python, so threads would queue for the interpreter."""
    load_kernels(sampling.game, lambda: None)  # compiles once, rather than in every worker
    if cores == 1:
        yield from map(sampling.outcomes, batches)
        return
    with Processes(cores) as workers:
        yield from (outcomes for _, outcomes in workers.completed(sampling.outcomes, zip(batches)))


def _load_checkpoint(path: Source, sampling: Sampling) -> str:
    """The stored outcomes, or none if the file is new. Refuses any file that must not be replaced."""
    name = source_name(path)
    check_outputs({"the checkpoint": path})
    file = Path(os.path.expanduser(path))
    if not file.exists() or (file.is_file() and not file.stat().st_size):
        return ""
    with place(name):
        data = read_bytes(path) if file.is_file() else b""
        try:
            stored = json.loads(plain_text(data))
        except (ValueError, RecursionError):
            stored = None
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise InputError(f"this is not a whole checkpoint of an estimate; {_ADVICE}")
        if stored.get("version") != VERSION:
            shown = quoted(str(stored.get("version")))
            raise InputError(f"the checkpoint has version {shown}, and this release reads {VERSION}; {_ADVICE}")
        outcomes, parameters = stored.get("outcomes"), stored.get("job")
        whole = isinstance(outcomes, str) and isinstance(parameters, dict) and set(outcomes) <= set(OUTCOMES)
        if not whole or stored.get("checksum") != _checksum(parameters, outcomes):
            raise InputError(f"the checkpoint is damaged; {_ADVICE}")
        ours = sampling.to_json()
        for key in ours | stored["job"]:
            if (theirs := stored["job"].get(key)) != (value := ours.get(key)):
                raise InputError(f"the checkpoint is of a run with {key} {theirs!r}, not {value!r}; {_ADVICE}")
        return str(outcomes)


def _save_checkpoint(path: Source, sampling: Sampling, outcomes: str) -> None:
    header = {"format": FORMAT, "version": VERSION, "job": sampling.to_json()}
    write_text(
        path, json.dumps({**header, "checksum": _checksum(sampling.to_json(), outcomes), "outcomes": outcomes}) + "\n"
    )


def _checksum(parameters: object, outcomes: object) -> int:
    return crc32(json.dumps([parameters, outcomes], sort_keys=True).encode())


def lower_bound(hits: int, trials: int, risk: float) -> float:
    """Clopper and Pearson's: the proportion at which this many hits or more have the chance `risk`."""
    from scipy.special import betaincinv  # the beta quantile

    return float(betaincinv(hits, trials - hits + 1, risk)) if hits else 0.0


def upper_bound(hits: int, trials: int, risk: float) -> float:
    return 1 - lower_bound(trials - hits, trials, risk)


def product_interval(screen: Trials, surely: int, possibly: int, followed: int) -> tuple[Fraction, Fraction]:
    """A 95% interval for the share that passes a screen and then a test, when only `followed` survivors took the test.

    Of those, `surely` passed it and `possibly` may have. A pair of proportions is rejected if the product of their
    one-sided p-values is below FISHER. A pair that stands has its first p-value between two neighbouring `risks`,
    which bounds both proportions.
    """
    risks = list(pairwise(FISHER ** (1 - split / _SPLITS) for split in range(_SPLITS + 1)))
    low = min(lower_bound(*screen, less) * lower_bound(surely, followed, FISHER / more) for less, more in risks)
    high = max(upper_bound(*screen, less) * upper_bound(possibly, followed, FISHER / more) for less, more in risks)
    return Fraction(low), Fraction(high)


def interval(surely: int, possibly: int, trials: int) -> tuple[Fraction, Fraction]:
    """A 95% interval for a proportion, of which the hits are known only to lie from `surely` to `possibly`."""
    return Fraction(lower_bound(surely, trials, RISK)), Fraction(upper_bound(possibly, trials, RISK))


def estimate_of(sampling: Sampling, outcomes: str, full: int) -> StateEstimate:
    superset, samples, survivors = sampling.superset, len(outcomes), len(outcomes) - outcomes.count(REFUTED)
    yes, late_no, unknown = map(outcomes[:full].count, (YES, NO, UNKNOWN))
    followed = yes + late_no + unknown
    if full == samples:
        shares = interval(yes, yes + unknown, samples)
    else:
        shares = product_interval((survivors, samples), yes, yes + unknown, followed)
    passing = Fraction(2 * yes + unknown, 2 * followed) if followed else Fraction(1, 2)
    estimate = round(superset.classes * Fraction(survivors, samples) * passing)
    low, high = floor(superset.classes * shares[0]), ceil(superset.classes * shares[1])
    # A class has one board for each symmetry, unless it is symmetric. What all such classes lack is known.
    symmetries = 2 if 1 in (sampling.rows, sampling.cols) else 8 if sampling.rows == sampling.cols else 4
    raw_low = max(low, superset.boards - symmetries * (superset.classes - low))
    raw = raw_low, min(superset.boards, symmetries * high)
    counts = samples, survivors, full, yes, full - yes - unknown, unknown
    return StateEstimate(superset, sampling.seed, *counts, estimate, low, high, *raw, sampling.to_json())
