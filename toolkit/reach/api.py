"""Deciding whether a board can occur, and estimating how many can."""

from dataclasses import replace
from typing import Any

from toolkit._budget import Budget
from toolkit._engine.resources import thread_count
from toolkit._progress import brief_interrupt
from toolkit.errors import InputError, TooLarge
from toolkit.formats.text import Source
from toolkit.games import Rules
from toolkit.games.board import whole_number
from toolkit.reach.deciding import at_a_glance, judged_claim, timed_search
from toolkit.reach.invariants import ShapedGame, covered_rules, suggesting_no_other_game
from toolkit.reach.results import Decision, StateEstimate
from toolkit.reach.sampling import DEFAULT_WORK, Sampling, estimate_of, sample_outcomes
from toolkit.replay.given import given_board

DEFAULT_SECONDS = 120
MAX_SAMPLES = 10_000_000


def decide(
    board: Any,
    game: str | Rules = "2048",
    *,
    score: int | None = None,
    seconds: float | None = DEFAULT_SECONDS,
    progress: bool = False,
) -> Decision:
    """Decide whether a game of 2048 can stand on this board, with the player to move. It takes up to 4x4.

    `board` is a `Board`, its rows, its text or its file. A claimed `score` is judged in the result's `claim`.
    After `seconds`, which do not count loading the kernels, or after Ctrl-C, the answer is unknown.

    >>> decide("8 16/32 64").invariant, decide("4 8/32 16").answer
    ('envelope', 'yes')
    """
    rules = covered_rules(game)
    with suggesting_no_other_game():
        board = rules.board(given_board(board, rules))
    checked, score = ShapedGame.checked(rules, *board.shape), None if score is None else whole_number(score, "score", 0)
    Budget(seconds)  # refuses a bad limit even where no search is needed
    decision = at_a_glance(board, checked)
    if decision is None:
        decision = timed_search(board, checked, seconds, progress)
    return decision if score is None else replace(decision, claim=judged_claim(score, decision))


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
    checked = ShapedGame.checked(game, rows, cols)
    if (samples := whole_number(samples, "samples", 1)) > MAX_SAMPLES:
        raise TooLarge(f"samples may be at most {MAX_SAMPLES:,}")
    if (full := samples if full is None else whole_number(full, "full", 1)) > samples:
        raise InputError(f"full counts some of the {samples:,} samples, so it cannot be {full:,}")
    below = None if below is None else whole_number(below, "below", 8)
    sampling = Sampling(
        checked.rules, *checked.shape, below, whole_number(seed, "seed", 0), whole_number(work, "work", 1)
    )
    outcomes = sample_outcomes(sampling, samples, full, thread_count(threads), checkpoint, progress)
    return estimate_of(sampling, outcomes, full)
