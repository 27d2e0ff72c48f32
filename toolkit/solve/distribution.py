"""As `walks.endings`, for a solution's own policy on millions of packed positions.

A score is the worth of the final board less a *discount*, the worth of all that was not made by merging.
So each position carries one probability for each discount; in 2048, for each number of 4s spawned.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from math import gcd
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit._engine.packing import Floats, Words
from toolkit._engine.tables import deals, geometry
from toolkit._engine.values import Tables
from toolkit.errors import TooLarge
from toolkit.games import Board, Rules, State
from toolkit.solve import kernels
from toolkit.solve.kernels import Indices
from toolkit.solve.lookahead import Lookahead
from toolkit.solve.objectives import TIE, Objective, catalogue, has_made
from toolkit.solve.policies import chosen_direction
from toolkit.solve.results import Distribution

MAX_LAYER_ENTRIES = 2**28  # positions times discounts
_FOLDS: dict[str, tuple[np.ufunc, float]] = {
    "random": (np.add, 0),
    "hostile": (np.minimum, np.inf),
    "helpful": (np.maximum, -np.inf),
}


class _Arrivals(NamedTuple):
    words: Words
    source: Floats  # by position of an earlier layer, and discount
    parents: Indices
    weights: Floats
    shift: int


class _Flow:
    def __init__(self, rules: Rules, tables: Tables, objective: Objective) -> None:
        self._rules, self._tables, self._aim, self._packing = rules, tables, objective, tables.packing
        self._geometry, self._score = geometry(rules, self._packing), catalogue(rules)["score"]
        self._deals = deals(rules.dealer, self._packing)
        self._worth = np.array([self._score.worth(rank) for rank in range(self._packing.top_rank + 1)])
        self._waiting: dict[int, list[_Arrivals]] = defaultdict(list)
        self._least_discount, self._unit = 0, 1
        self.scores: dict[int, float] = defaultdict(float)
        self.tiles: dict[int, float] = defaultdict(float)

    def run(self, first: Iterable[tuple[Fraction, State]]) -> None:
        self._first_move(first)
        while self._waiting:
            tile_sum = min(self._waiting)
            words, mass = self._gathered(self._waiting.pop(tile_sum))
            ranks = self._packing.unpack(words).reshape(len(words), -1)
            tops, after, open_cells = (
                ranks.max(axis=1),
                *np.empty((2, self._geometry.directions, len(words)), np.uint64),
            )
            kernels.slide_all_ways(self._packing.boards(words), self._geometry, after, open_cells, False)
            ended = ~open_cells.any(axis=0) | self._is_won(tops)
            self._end(self._worth[ranks[ended]].sum(axis=1), tops[ended], mass[ended])
            stocks = (words >> np.uint64(self._packing.board_bits)).astype(np.intp)
            situations = stocks * len(self._worth) + tops
            for hint in range(len(self._deals.chances)):
                if len(drawn := np.flatnonzero(~ended & (self._deals.odds[situations, hint] > 0))):
                    self._move(tile_sum, hint, situations[drawn], after[:, drawn], open_cells[:, drawn], mass, drawn)

    def _reduced(self, words: Words) -> Words:
        kernels.reduce(words, self._geometry)
        return words

    def _is_won(self, tops: NDArray[Any]) -> NDArray[np.bool_]:
        return (tops >= self._aim.wins_at) if self._aim.wins_at else np.zeros(len(tops), bool)

    def _first_move(self, first: Iterable[tuple[Fraction, State]]) -> None:
        """By the plain rules, because a given hint need not be one that the dealer shows."""
        rules, look, arrivals = self._rules, Lookahead(self._rules, [self._aim], self._tables), []
        for odds, state in first:
            board = state.board
            if self._ends_on(board, 0, odds):
                continue
            held, after = (
                sum(map(self._score.cost, board.tile_ranks())),
                rules.slides(board)[chosen_direction(look, state)],
            )
            for chance, rank, position in look.model.landings(state, after):
                if not self._ends_on(position.board, after.points, odds * chance):
                    arrivals.append(
                        (look.model.canonical(position), held + self._score.cost(rank), float(odds * chance))
                    )
        self._least_discount = min((discount for _, discount, _ in arrivals), default=0)
        costs = [self._score.cost(rank) for rank in np.flatnonzero(self._deals.chances.any(axis=0)).tolist()]
        self._unit = gcd(*costs, *(discount - self._least_discount for _, discount, _ in arrivals)) or 1
        for position, discount, probability in arrivals:
            word, shift = self._packing.word(position), (discount - self._least_discount) // self._unit
            one = np.array([word], np.uint64), np.ones((1, 1)), np.zeros(1, np.intp), np.array([probability])
            self._waiting[position.board.tile_sum].append(_Arrivals(*one, shift))

    def _ends_on(self, board: Board, points: int, probability: Fraction) -> bool:
        if ends := self._rules.is_over(board) or has_made(board, self._aim.wins_at):
            self.scores[self._rules.score(board, points)] += float(probability)
            self.tiles[board.max_tile] += float(probability)
        return ends

    def _gathered(self, pieces: list[_Arrivals]) -> tuple[Words, Floats]:
        words, rows = np.unique(np.concatenate([piece.words for piece in pieces]), return_inverse=True)
        width = max(piece.source.shape[1] + piece.shift for piece in pieces)
        if len(words) * width > MAX_LAYER_ENTRIES:
            raise TooLarge("this game has too many positions and scores for a distribution; evaluate can sample it")
        mass, ends = np.zeros((len(words), width)), np.cumsum([len(piece.words) for piece in pieces])
        for piece, its_rows in zip(pieces, np.split(rows, ends[:-1]), strict=True):
            kernels.pour(mass, its_rows, *piece[1:])
        return words, mass

    def _end(self, worths: NDArray[Any], tops: NDArray[Any], mass: Floats) -> None:
        for worth in np.unique(worths).tolist():
            by_discount = mass[worths == worth].sum(axis=0)
            for steps, probability in enumerate(by_discount.tolist()):
                if probability:
                    self.scores[worth - self._least_discount - self._unit * steps] += probability
        for top in np.unique(tops).tolist():
            self.tiles[self._rules.tiles.value(top)] += mass[tops == top].sum().item()

    def _move(
        self,
        tile_sum: int,
        hint: int,
        situations: Indices,
        after: Words,
        open_cells: Words,
        mass: Floats,
        rows: Indices,
    ) -> None:
        values = np.array(
            [self._values(tile_sum, hint, situations, after[way], open_cells[way]) for way in range(len(after))]
        )
        best = values.max(axis=0)
        chosen = (values >= best - TIE * abs(best)).argmax(axis=0), np.arange(len(rows))
        for rank, owners, words, chances in self._spawns(hint, situations, after[chosen], open_cells[chosen]):
            weights, shift = chances * self._deals.odds[situations[owners], hint], self._score.cost(rank) // self._unit
            arrivals = _Arrivals(words, mass, rows[owners], weights, shift)
            self._waiting[tile_sum + self._rules.tiles.value(rank)].append(arrivals)

    def _spawns(
        self, hint: int, situations: Indices, after: Words, open_cells: Words
    ) -> Iterator[tuple[int, Indices, Words, Floats]]:
        """For each rank of the hint: the afterstates' indices, the positions that follow, and their chances."""
        shifts = np.arange(self._packing.cells, dtype=np.uint64) * np.uint64(self._packing.bits)
        owners, cells = np.nonzero(open_cells[:, None] >> shifts & np.uint64(1))
        for rank in np.flatnonzero(self._deals.chances[hint]).tolist():
            words = after[owners] | np.uint64(rank) << shifts[cells] | self._deals.following[situations[owners], rank]
            chances = self._deals.chances[hint, rank] / np.bitwise_count(open_cells[owners])
            yield rank, owners, self._reduced(words), chances

    def _values(self, tile_sum: int, hint: int, situations: Indices, after: Words, open_cells: Words) -> Floats:
        """Of one slide from each position."""
        legal, values = open_cells != 0, np.full(len(after), -np.inf)
        if not self._packing.stocks:
            values[legal] = self._stored(tile_sum, self._reduced(after[legal]))
            return values
        fold, values[legal] = _FOLDS[self._aim.spawns]
        for rank, owners, words, chances in self._spawns(hint, situations, after, open_cells):
            found = self._stored(tile_sum + self._rules.tiles.value(rank), words) - self._aim.cost(rank)
            fold.at(values, owners, found * chances if fold is np.add else found)
        return values

    def _stored(self, tile_sum: int, words: Words) -> Floats:
        if not self._aim.wins_at:
            return self._tables.of_words(tile_sum, words, self._aim.name)
        values, still_open = np.ones(len(words)), ~self._is_won(self._packing.unpack(words).max(axis=(1, 2), initial=0))
        values[still_open] = self._tables.of_words(tile_sum, words[still_open], self._aim.name)
        return values


def packed_distribution(
    rules: Rules, tables: Tables, objective: Objective, first: Iterable[tuple[Fraction, State]]
) -> Distribution:
    flow = _Flow(rules, tables, objective)
    flow.run(first)
    return Distribution(dict(sorted(flow.scores.items())), dict(sorted(flow.tiles.items())))
