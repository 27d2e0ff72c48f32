"""Deciding whether a board can occur, and estimating how many can."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from toolkit._arguments import arg, goal_tile, worded
from toolkit._budget import Budget
from toolkit._engine.resources import thread_count
from toolkit._progress import brief_interrupt
from toolkit.errors import InputError, TooLarge
from toolkit.formats.boards import read_hinted_board
from toolkit.formats.text import Source, place
from toolkit.games import Board, Rules, get_rules
from toolkit.games.board import Line, whole_number
from toolkit.games.shapes import AnyShape, takes_shape
from toolkit.reach.coverage import covered_rules, on_any_shape, sampled_game, searched_game, suggesting_covered_games
from toolkit.reach.deciding import at_a_glance, first_broken, judged_claim, timed_search
from toolkit.reach.results import Decision, StateEstimate
from toolkit.reach.sampling import DEFAULT_WORK, Sampling, estimate_of, sample_outcomes
from toolkit.reach.threes.hints import ANY_BONUS, given_hint
from toolkit.replay.given import given_board

DEFAULT_SECONDS = 120
MAX_SAMPLES = 10_000_000


def decide(
    board: Any,
    game: str | Rules = "2048",
    *,
    next: int | Iterable[int] | str | None = None,
    score: int | None = None,
    seconds: float | None = DEFAULT_SECONDS,
    progress: bool = False,
    shape: AnyShape | None = None,
    notation: str | None = None,
) -> Decision:
    """Decide whether a game of 2048 or Threes! can stand on this board, with the player to move.

    Parameters
    ----------
    board
        A `Board`, its rows, its text or its file: up to 16 cells, and in Threes! up to 4x4. The text of a Threes!
        board may come with its hint, on a line such as `next: 2`.
    game
        2048, Threes! or Fives, by name or as `Rules`.
    next
        The hint of Threes!: a card, `"bonus"`, or the values that a bonus may have. By default, any.
    score
        A claimed score, which is judged in the result's `claim`.
    seconds
        After this long, not counting the loading of the kernels, or after Ctrl-C, the answer is unknown.
    progress
        Whether to show how far the search has come.
    shape, notation
        As for `read_board`.

    Returns
    -------
    Decision
        Yes with a whole game, no with a reason, or unknown.

    Examples
    --------
    >>> from toolkit.reach import decide
    >>> decide("8 16/32 64").invariant, decide("4 8/32 16").answer
    ('envelope', 'yes')
    >>> decide("1 1/1 1", "threes").answer, decide("1 1/1 1", "threes", next=1).invariant
    ('yes', 'hint')
    """
    rules = covered_rules(game)
    board, hint = _board_and_hint(board, rules, next, shape, notation)
    checked, score = searched_game(rules, *board.shape), None if score is None else whole_number(score, "score", 0)
    Budget(seconds)  # refuses a bad limit even where no search is needed
    decision = at_a_glance(board, checked, hint)
    if decision is None:
        decision = timed_search(board, checked, hint, seconds, progress)
    if hint:
        decision = replace(decision, next=() if hint == ANY_BONUS else tuple(map(rules.tiles.value, hint)))
    return decision if score is None else replace(decision, claim=judged_claim(score, decision))


@suggesting_covered_games()
def _board_and_hint(
    given: Any, rules: Rules, hinted: Any, shape: AnyShape | None, notation: str | None
) -> tuple[Board, Line]:
    if hinted is not None and not rules.cards:
        raise InputError(f"{rules.name} shows no hint; {arg('next')} needs {arg('game', 'threes')}")
    if isinstance(given, str | os.PathLike):
        board, values = read_hinted_board(given, rules, shape=shape, notation=notation)
    else:
        board, values = given_board(given, rules), None
    pasted = given_hint(values, rules)
    with place(worded(python="next", command="--next")):
        hint = given_hint(hinted, rules)
    if hint and pasted and hint != pasted:
        raise InputError(f"the board comes with a hint of its own, and {arg('next')} gives another; drop one of them")
    return board, hint or pasted


def ruled_out(board: Any, game: str | Rules = "2048", *, next: int | Iterable[int] | str | None = None) -> str | None:
    """Say why an invariant rules a board out. It makes no search, loads no numba, and takes a board of any size.

    Parameters
    ----------
    board, game, next
        As for `decide`.

    Returns
    -------
    str or None
        The reason in words. None does not mean that the board can occur: it breaks no invariant, or `decide` does not
        cover its rules.

    Examples
    --------
    >>> from toolkit.reach import ruled_out
    >>> ruled_out("8 8/16 .")
    'every move ends with a new 2 or 4, and this board has none'
    """
    rules = get_rules(game)
    board, hint = _board_and_hint(board, rules, next, None, None)
    try:
        covered_rules(rules).opening_sizes(*board.shape)
    except InputError:
        return None
    broken = first_broken(board, on_any_shape(rules, board.shape), hint)
    return broken[1] if broken else None


@takes_shape
@brief_interrupt("estimating the states")
def estimate_states(
    rows: int,
    cols: int,
    game: str | Rules = "2048",
    *,
    samples: int,
    full: int | None = None,
    tile: int | None = None,
    seed: int = 0,
    work: int = DEFAULT_WORK,
    threads: int | None = None,
    checkpoint: Source | None = None,
    progress: bool = True,
    below: int | None = None,
) -> StateEstimate:
    """Estimate, by sampling, how many states a game of 2048 has up to symmetry.

    Parameters
    ----------
    rows, cols
        The shape, or one argument such as `"3x4"`.
    game
        The rules of 2048, by name or as `Rules`.
    samples
        How many boards are screened by a short search.
    full
        How many of them, the first, are then decided in full. Default: all.
    tile
        Count only the states whose tiles are all smaller.
    seed
        Of the sample.
    work
        A board whose search needs more is unknown.
    threads
        Default: all cores. The result never depends on it.
    checkpoint
        A file from which a run resumes, also with more samples. Ctrl-C saves it first.
    progress
        Whether a long run shows a progress bar.
    below
        An older name of `tile`.

    Returns
    -------
    StateEstimate
        With a 95% interval.

    Examples
    --------
    >>> from toolkit.reach import estimate_states
    >>> found = estimate_states(2, 2, samples=200, threads=1, progress=False)
    >>> found.low <= 110 <= found.high, found.unknown
    (True, 0)
    """
    checked = sampled_game(game, rows, cols)
    if (samples := whole_number(samples, "samples", 1)) > MAX_SAMPLES:
        raise TooLarge(f"samples may be at most {MAX_SAMPLES:,}")
    if (full := samples if full is None else whole_number(full, "full", 1)) > samples:
        raise InputError(f"full counts some of the {samples:,} samples, so it cannot be {full:,}")
    tile = goal_tile(tile, below=below)
    tile = None if tile is None else whole_number(tile, "the tile", 8)
    sampling = Sampling(
        checked.rules, *checked.shape, tile, whole_number(seed, "seed", 0), whole_number(work, "work", 1)
    )
    outcomes = sample_outcomes(sampling, samples, full, thread_count(threads), checkpoint, progress)
    return estimate_of(sampling, outcomes, full)
