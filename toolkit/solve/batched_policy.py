"""How the games of a policy end, over all of them, if it chooses for a whole array of boards at once.

A score is the worth of the final board less a *discount*, the worth of all that was not made by merging. Each board
carries the first three moments of its discount: enough for the score's mean and spread.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toolkit._engine.backward import STAND_INS, Index
from toolkit._engine.kernels.words import drop_repeats
from toolkit._engine.packing import Floats, Packing, Words
from toolkit._progress import progress_display
from toolkit._results import alternatives
from toolkit.errors import IllegalStep, InputError
from toolkit.games import Board, Rules, State
from toolkit.games.contract import independent_odds
from toolkit.solve import kernels
from toolkit.solve.batches import Ranks
from toolkit.solve.objectives import catalogue
from toolkit.solve.packed import PackedBoards
from toolkit.solve.results import Moments

BatchedPolicy = Callable[[Ranks, NDArray[np.bool_]], Any]
Arrivals = tuple[Words, Floats, NDArray[np.intp], Floats]  # boards; moments; for each board, its row there and a weight

BOARDS_AT_ONCE = 2**16
ODDS_TOLERANCE = 1e-4  # of their sum, for a network that computes in single precision


def _gathered(pieces: list[Arrivals]) -> tuple[Words, Floats]:
    words = np.sort(np.concatenate([piece[0] for piece in pieces]))
    index = Index([words[: drop_repeats(words)]], rising=True)
    moments = np.zeros((len(index.keys), 3))
    for boards, source, rows, weights in pieces:
        kernels.pour(moments, index.places(boards).view(np.intp), source, rows, weights, 0)
    return index.words, moments[len(STAND_INS) :]


class _Games:
    def __init__(self, rules: Rules, packing: Packing, policy: BatchedPolicy, symmetric: bool, until: int) -> None:
        self._rules, self._policy, self._symmetric, self._until = rules, policy, symmetric, until
        self._boards, self._topology, self._score = (
            PackedBoards(rules, packing),
            packing.topology,
            catalogue(rules)["score"],
        )
        self._waiting: dict[int, list[Arrivals]] = defaultdict(list)
        self._scores, self._tiles = np.zeros(2), defaultdict[int, float](float)  # the mean, and that of the square

    def played(self, first: Iterable[tuple[Fraction, State]], shown: bool) -> Moments:
        for odds, state in first:
            word = self._boards.pack(np.array(state.board.ranks, np.uint8).reshape(1, -1))
            discount = sum(map(self._score.cost, state.board.tile_ranks()))
            moments = float(odds) * np.array([[1.0, discount, discount**2]])
            self._waiting[state.board.tile_sum].append((self._merged(word), moments, np.zeros(1, np.intp), np.ones(1)))
        count = 0
        with progress_display("evaluating", "states", shown=shown, logged=True) as show:
            while self._waiting:
                words, moments = _gathered(self._waiting.pop(tile_sum := min(self._waiting)))
                self._spawn(tile_sum, *_gathered(list(self._slide(words, moments))))
                show(count := count + len(words))
        mean, square = self._scores.tolist()
        return Moments({}, dict(sorted(self._tiles.items())), None, mean, sqrt(max(0, square - mean**2)))

    def _merged(self, words: Words) -> Words:
        return self._boards.reduced(words) if self._symmetric else words

    def _slide(self, words: Words, moments: Floats) -> Iterator[Arrivals]:
        for first in range(0, len(words), BOARDS_AT_ONCE):
            ranks = self._boards.unpack(some := words[first : first + BOARDS_AT_ONCE])
            (after, legal), tops = self._boards.slides(some), self._boards.worth(ranks, int, adds=False)
            goes_on = legal.any(axis=0) & (tops < (self._until or np.inf))
            self._end(ranks[~goes_on], tops[~goes_on], moments[first : first + len(some)][~goes_on])
            rows = np.flatnonzero(goes_on)
            odds = self._odds(ranks[rows], np.ascontiguousarray(legal.T[rows]))
            chosen, ways = np.nonzero(odds)
            yield self._merged(after[ways, rows[chosen]]), moments, first + rows[chosen], odds[chosen, ways]

    def _odds(self, ranks: Ranks, legal: NDArray[np.bool_]) -> Floats:
        """By board and direction."""
        if not len(ranks):
            return np.zeros(legal.shape)
        grids = ranks.reshape(-1, *self._topology.shape)
        answer = np.asarray(self._policy(grids.copy(), legal.copy()))
        if answer.shape == (len(legal),) and answer.dtype.kind in "iu":
            odds = (answer[:, None] == np.arange(legal.shape[1])).astype(float)
        elif answer.shape == legal.shape and answer.dtype.kind in "iufb":
            odds = answer.astype(float)
        else:
            raise InputError(
                f"for {len(legal):,} boards a batched policy gives the numbers of their slides, or an array of the "
                f"shape {legal.shape} with their odds, not {answer.dtype} of the shape {answer.shape}"
            )
        totals = odds @ np.ones(legal.shape[1])
        allowed = ((odds == 0) | (legal & (odds > 0))).all(axis=1) & (np.abs(totals - 1) <= ODDS_TOLERANCE)
        if len(wrong := np.flatnonzero(~allowed)):
            board = Board(tuple(map(tuple, grids[wrong[0]].tolist())), self._rules.tiles)
            slides = [f"{way} ({name})" for way, name in enumerate(self._topology.directions) if legal[wrong[0], way]]
            raise IllegalStep(
                f"on {board.inline()} the policy chose {answer[wrong[0]].tolist()}, not {alternatives(slides)}"
                + ", with odds that add up to 1" * (answer.ndim > 1)
            )
        return np.asarray(odds / totals[:, None])

    def _spawn(self, tile_sum: int, words: Words, moments: Floats) -> None:
        shifts = np.array(list(self._boards.packing.shifts.values()), np.uint64)
        is_empty = words[:, None] >> shifts & np.uint64(2**self._boards.packing.bits - 1) == 0
        rows, cells = np.divmod(np.flatnonzero(is_empty), len(shifts))
        shares = 1 / np.bincount(rows, minlength=len(words))[rows]
        for rank, chance in (independent_odds(self._rules.dealer) or ()) if len(words) else ():
            cost = self._score.cost(rank)
            shifted = moments @ np.array([[1, cost, cost**2], [0, 1, 2 * cost], [0, 0, 1.0]]) if cost else moments
            states = self._merged(words[rows] | (np.uint64(rank) << shifts)[cells])
            self._waiting[tile_sum + self._rules.tiles.value(rank)].append(
                (states, shifted, rows, float(chance) * shares)
            )

    def _end(self, ranks: Ranks, tops: Floats, moments: Floats) -> None:
        worth, (mass, discount, square) = self._boards.worth(ranks, self._score.worth, adds=True), moments.T
        self._scores += (worth * mass - discount).sum(), (worth**2 * mass - 2 * worth * discount + square).sum()
        for top, chance in enumerate(np.bincount(tops.astype(np.intp), mass).tolist()):
            if chance:
                self._tiles[self._rules.tiles.value(top)] += chance


def played_out(
    rules: Rules,
    packing: Packing,
    first: Iterable[tuple[Fraction, State]],
    policy: BatchedPolicy,
    symmetric: bool,
    until: int,
    progress: bool,
) -> Moments:
    """A game stops when it is over, or when the rank `until` stands."""
    return _Games(rules, packing, policy, symmetric, until).played(first, progress)
