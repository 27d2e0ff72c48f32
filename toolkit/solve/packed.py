"""Arrays of packed boards against a solution's tables: their slides, and the values of these."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from toolkit._compiling import compiled
from toolkit._engine.packing import Floats, Packing, Words, packed_directions
from toolkit._engine.tables import geometry
from toolkit._engine.values import Tables
from toolkit.games import Rules
from toolkit.solve import kernels
from toolkit.solve.batches import Analyses, Ranks
from toolkit.solve.objectives import TIE, Objective

SEARCHED_AT_ONCE = 64


@compiled
def _pack(ranks: Ranks, shifts: Words, words: Words) -> None:
    for i in range(len(words)):
        word = np.uint64(0)
        for cell in range(len(shifts)):
            word |= np.uint64(ranks[i, cell]) << shifts[cell]
        words[i] = word


@compiled
def _unpack(words: Words, shifts: Words, masks: Words, ranks: Ranks) -> None:
    for i in range(len(words)):
        for cell in range(len(shifts)):
            ranks[i, cell] = words[i] >> shifts[cell] & masks[cell]


@compiled
def _totals(ranks: Ranks, worth: Floats, adds: bool) -> Floats:
    """For each row of ranks, the sum or the most of their worth."""
    totals = np.zeros(len(ranks))
    for i in range(len(ranks)):
        total = 0.0
        for cell in range(ranks.shape[1]):
            total = total + worth[ranks[i, cell]] if adds else max(total, worth[ranks[i, cell]])
        totals[i] = total
    return totals


@compiled
def _search(keys: Words, wanted: Words) -> NDArray[np.intp]:
    """The place of each among the rising keys, or -1. Many searches step together, so that their reads overlap."""
    places = np.zeros(len(wanted), np.intp)
    for first in range(0, len(wanted), SEARCHED_AT_ONCE):
        some, its_places, size = wanted[first : first + SEARCHED_AT_ONCE], places[first:], len(keys)
        while size > 1:
            half = size // 2
            for i in range(len(some)):
                its_places[i] += half * (keys[np.uint64(its_places[i] + half)] <= some[i])
            size -= half
        for i in range(len(some)):
            its_places[i] = its_places[i] if keys[its_places[i]] == some[i] else -1
    return places


class PackedBoards:
    """Words, and rows of ranks with a column for each cell of the grid, walls too."""

    def __init__(self, rules: Rules, packing: Packing) -> None:
        self._rules, self.packing, self._geometry = rules, packing, geometry(rules, packing)
        topology = packing.topology
        grid = [(row, col) for row in range(topology.shape[0]) for col in range(topology.shape[1])]
        self._shifts = np.array([packing.shifts.get(cell, 0) for cell in grid], np.uint64)
        self._masks = np.array([(2**packing.bits - 1) * (cell in packing.shifts) for cell in grid], np.uint64)
        self._order = [packed_directions(topology).index(direction) for direction in topology.directions]

    def pack(self, ranks: Ranks) -> Words:
        _pack(ranks, self._shifts, words := np.empty(len(ranks), np.uint64))
        return words

    def unpack(self, words: Words) -> Ranks:
        _unpack(words, self._shifts, self._masks, ranks := np.empty((len(words), len(self._shifts)), np.uint8))
        return ranks

    def reduced(self, words: Words) -> Words:
        """To their least images, in place."""
        kernels.reduce(words, self._geometry)
        return words

    def slides(self, words: Words) -> tuple[Words, NDArray[np.bool_]]:
        """By direction and board: the afterstate, and whether the slide is legal."""
        after, open_cells = np.empty((2, len(self._order), len(words)), np.uint64)
        kernels.slide_all_ways(words, self._geometry, after, open_cells, True)
        return after[self._order], open_cells[self._order] != 0

    def worth(self, ranks: Ranks, of_rank: Callable[[int], int], adds: bool) -> Floats:
        table = np.zeros(256)
        table[1 : self.packing.top_rank + 1] = [of_rank(rank) for rank in range(1, self.packing.top_rank + 1)]
        return _totals(ranks, table, adds)

    def analyses(self, tables: Tables, aim: Objective, ranks: Ranks) -> Analyses:
        tops = _totals(ranks, np.arange(256.0), False)
        won = tops >= (aim.wins_at or np.inf)
        sums = self.worth(ranks, self._rules.tiles.value, adds=True)
        open_rows = np.flatnonzero(~won & (tops > 0) & (tops <= self.packing.top_rank))
        keys = sums[open_rows].astype(np.min_scalar_type(int(sums.max(initial=0))))  # short keys sort by radix
        rows = open_rows[order := keys.argsort(kind="stable")]
        after, legal = self.slides(self.pack(ranks)[rows])
        found = np.full(after.shape, np.nan)
        self.reduced(after.reshape(-1))
        keys = keys[order]
        firsts = [0, *(1 + np.flatnonzero(keys[1:] != keys[:-1])).tolist()] if len(keys) else []
        for first, end in zip(firsts, [*firsts[1:], len(keys)], strict=False):
            is_legal = legal[:, first:end]
            found[:, first:end][is_legal] = self._stored(tables, aim, int(keys[first]), after[:, first:end][is_legal])
        held = self.worth(ranks, aim.worth, aim.adds)[rows]
        best = np.where(legal.any(axis=0), np.where(legal, found, -np.inf).max(axis=0), held)  # NaN if one is missing
        values, slides = np.where(won, 1.0, np.nan), np.full((len(after), len(ranks)), np.nan)
        for into, figures in zip([values, *slides], [best, *found], strict=True):
            into[rows] = _shown(aim, figures, held)
        return Analyses._of(aim, self.packing.topology.directions, values, slides)

    def position_values(self, tables: Tables, aim: Objective, tile_sum: int, words: Words) -> Floats:
        """For tables of positions, and the words of some of these."""
        held = self.worth(self.unpack(words), aim.worth, aim.adds)
        return _shown(aim, self._stored(tables, aim, tile_sum, words), held)

    def _stored(self, tables: Tables, aim: Objective, tile_sum: int, words: Words) -> Floats:
        values = np.full(len(words), np.nan)
        if (layer := tables.layer(tile_sum)) and len(keys := np.ascontiguousarray(layer["word"])):
            column, places = layer.get(aim.name, 0), _search(keys, words)
            values = np.where(places >= 0, column[places] if isinstance(column, np.ndarray) else column, np.nan)
        if aim.wins_at and tile_sum >= self._rules.tiles.value(aim.wins_at):
            values[_totals(self.unpack(words), np.arange(256.0), False) >= aim.wins_at] = 1
        return values


def _shown(aim: Objective, values: Floats, held: Floats) -> Floats:
    """As `Objective.gain` and `Figures` make of one."""
    if aim.earned:
        values = np.where(np.abs(values - held) <= TIE * np.abs(values), 0, values - held)
    return np.minimum(values, 1) if aim.wins_at else aim.sign * values + 0.0
