"""Estimating the number of states: sample the superset, decide the samples, and keep a checkpoint."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing
from heapq import merge

from toolkit._progress import brief_interrupt
from toolkit.errors import InputError, OutOfBudget, TooLarge
from toolkit.formats.text import Source, source_name
from toolkit.games import Rules, get_rules
from toolkit.games.board import whole_number
from toolkit.reach import checkpoint as checkpoints
from toolkit.reach.deciding import load_kernels
from toolkit.reach.estimate import StateEstimate
from toolkit.reach.game import Game
from toolkit.reach.job import DEFAULT_WORK, PASSED, WAITING, Job
from toolkit.reach.progress import progress_bar
from toolkit.reach.workers import Batch, Outcomes, in_parallel, outcomes_of
from toolkit.states.machine import thread_count

MAX_SAMPLES = 10_000_000
SAVE_EVERY = 1.0  # seconds, and as many again for each million samples
BATCH = 32  # samples to a message
QUICK_CELLS = 9  # on larger boards a whole game takes long enough to travel alone


@brief_interrupt("estimating the states")
def estimate_states(
    rows: int,
    cols: int,
    game: str | Rules = "2048",
    *,
    samples: int,
    full: int | None = None,
    below: int | None = None,
    seed: int = 0,
    work: int = DEFAULT_WORK,
    threads: int | None = None,
    checkpoint: Source | None = None,
    progress: bool = True,
) -> StateEstimate:
    """Estimate how many states a game of 2048 has up to symmetry, or how many have no tile of `below` or more.

    Every sample is screened by a short search. The first `full` of them, by default all, are then decided in full;
    one that needs more than `work` is unknown. The result never depends on `threads`, which defaults to all cores.
    A run resumes from its `checkpoint` file, also with more samples. Ctrl-C saves that file first.

    >>> found = estimate_states(2, 2, samples=200, threads=1, progress=False)
    >>> found.low <= 110 <= found.high, found.unknown
    (True, 0)
    """
    checked = Game.checked(get_rules(game), rows, cols)
    if (samples := whole_number(samples, "samples", 1)) > MAX_SAMPLES:
        raise TooLarge(f"samples may be at most {MAX_SAMPLES:,}")
    if (full := samples if full is None else whole_number(full, "full", 1)) > samples:
        raise InputError(f"full counts some of the {samples:,} samples, so it cannot be {full:,}")
    below = None if below is None else whole_number(below, "below", 8)
    job = Job(checked.rules, *checked.shape, below, whole_number(seed, "seed", 0), whole_number(work, "work", 1))
    title, cores = job.superset.title, thread_count(threads)
    outcomes = list(("" if checkpoint is None else checkpoints.load(checkpoint, job)).ljust(samples, WAITING))
    to_decide = [index for index in range(full) if outcomes[index] in (WAITING, PASSED)]
    to_screen = [index for index in range(full, samples) if outcomes[index] == WAITING]
    done, saved_at = samples - len(to_decide) - len(to_screen), time.monotonic()

    def save() -> None:
        if checkpoint is not None:
            checkpoints.save(checkpoint, job, "".join(outcomes))

    if done < samples:
        batches = _batches(to_decide, to_screen, BATCH if checked.cells <= QUICK_CELLS else 1)
        try:
            with progress_bar(title, samples, progress, done) as show, closing(_run(job, batches, cores)) as run:
                for finished in run:
                    for index, outcome in finished:
                        outcomes[index] = outcome
                    show(done := done + len(finished))
                    if finished and time.monotonic() > saved_at + SAVE_EVERY * (1 + len(outcomes) / 10**6):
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
    return StateEstimate.of(job, "".join(outcomes[:samples]), full)


def _batches(to_decide: list[int], to_screen: list[int], size: int) -> Iterator[Batch]:
    """Both kinds of work, evenly mixed, so that the progress so far predicts the rest."""

    def spaced(indices: list[int], in_full: bool, size: int) -> Iterator[tuple[float, Batch]]:
        for first in range(0, len(indices), size):
            yield first / len(indices), [(index, in_full) for index in indices[first : first + size]]

    return (batch for _, batch in merge(spaced(to_decide, True, size), spaced(to_screen, False, BATCH)))


def _run(job: Job, batches: Iterator[Batch], cores: int) -> Generator[Outcomes, None, None]:
    load_kernels(job.game, lambda: None)  # once, rather than in every worker
    if cores > 1:
        yield from in_parallel(job, batches, cores)
    else:
        yield from (outcomes_of(job, batch) for batch in batches)
