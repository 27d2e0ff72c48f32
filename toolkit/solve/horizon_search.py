"""One search to a fixed number of moves: its tables, the layers forward, and the values backward.

A layer here is all that can stand after so many moves. Two cuts keep it small, and change no value:

- Towards a tile: the tiles that are few enough merges away from it, with the largest spawns that can still come in
  time, must add up to it. Before the last slide, those of one lane must.
- For lasting: a rectangle with an empty cell has a slide, and a move fills one cell at most.
"""

from bisect import bisect_left
from collections.abc import Generator, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from math import inf
from typing import NamedTuple

import numpy as np

from toolkit._engine.lanes import merge_table
from toolkit.errors import TooLarge
from toolkit.games import Dealer, Rules, State, Stock, Tiles, slide_one_step
from toolkit.games.board import Cell
from toolkit.games.contract import check_tiles, independent_odds
from toolkit.games.dealers import Hint
from toolkit.games.topology import Rectangle
from toolkit.solve import horizon_kernels as kernels
from toolkit.solve.horizon_kernels import ENTRY, FIRST_ROW, ILLEGAL, JUST_MADE, LOST, WON, Array, Cut, Deals, Slides
from toolkit.solve.objectives import is_regular

CHUNK_ROWS = 2**18  # that one call of a kernel may write; between calls, the clock and the memory are checked
MAX_LAYER_ROWS = 2**31 - FIRST_ROW
BYTES_TO_SORT = 12  # for each row, beside its copy: its key and its edge
OUTCOME_VALUES = (np.arange(FIRST_ROW) == WON).astype(float)
ROUNDING = 1e-9  # of a sum of weights, on the side that cuts less

Search = Generator[int, None, Array]  # yields the rows that it has just made, and returns by state and direction


class Goal(NamedTuple):
    """A merge that makes this rank, `on` one of some cells if they are given. The rank 0 is never made.

    If a `standing` tile counts, any way to this rank or a higher one will do.
    """

    rank: int
    standing: bool
    on: frozenset[Cell] | None = None


class Spawns(NamedTuple):
    """What the backward pass needs of the step from a layer's afterstates to the next states."""

    sizes: Array
    totals: Array
    odds: Array
    edges: Array


class Situations:
    """The stocks and hints that a dealer has been seen to have, numbered, with the draws that follow each."""

    def __init__(self, dealer: Dealer) -> None:
        self._dealer, self.tagged = dealer, independent_odds(dealer) is None
        self._numbers: dict[tuple[Stock, Hint], int] = {}
        self._listed: list[tuple[Stock, Hint]] = []
        self._draws: dict[tuple[Stock, int], list[tuple[int, float]]] = {}
        self._steps: dict[tuple[frozenset[int], range], frozenset[int]] = {}
        self._ranks: dict[frozenset[int], list[int]] = {}
        self._deals: dict[tuple[int, int, int], Deals] = {}

    def number(self, stock: Stock, hint: Hint) -> int:
        number = self._numbers.setdefault(situation := (self._dealer.settled(stock), hint), len(self._listed))
        if number == len(self._listed):
            self._listed.append(situation)
        return number

    def ranks(self, situations: frozenset[int]) -> list[int]:
        """Those that may spawn."""
        if situations not in self._ranks:
            self._ranks[situations] = sorted({rank for one in situations for rank, _ in self._listed[one][1]})
        return self._ranks[situations]

    def following(self, situations: frozenset[int], tops: range) -> frozenset[int]:
        """Those of the next move, if the largest tile then has one of these ranks."""
        if (situations, tops) not in self._steps:
            stocks = {self._listed[one][0] for one in situations}
            drawn = (one for stock in stocks for top in tops for one, _ in self._drawn(stock, top))
            self._steps[situations, tops] = frozenset(drawn)
        return self._steps[situations, tops]

    def _drawn(self, stock: Stock, top: int) -> list[tuple[int, float]]:
        if (stock, top) not in self._draws:
            draws = self._dealer.draws(stock, top)
            self._draws[stock, top] = [(self.number(draw.stock, draw.hint), float(draw.probability)) for draw in draws]
        return self._draws[stock, top]

    def deals(self, ranks: int) -> Deals:
        """All that `following` has found, for boards with tiles below this rank."""
        if (known := (len(self._listed), len(self._draws), ranks)) not in self._deals:
            self._deals = {known: self._as_arrays(ranks)}
        return self._deals[known]

    def _as_arrays(self, ranks: int) -> Deals:
        spans, flat = {stock: np.zeros((ranks, 2), np.int64) for stock, _ in self._listed}, list[tuple[int, float]]()
        for (stock, top), draws in self._draws.items():
            if top < ranks:
                spans[stock][top] = len(flat), len(flat) + len(draws)
                flat += draws
        hints = np.zeros((len(self._listed), ranks))
        for number, (_, hint) in enumerate(self._listed):
            for rank, chance in hint:
                hints[number, rank : rank + 1] = float(chance)
        situations, odds = np.array([one for one, _ in flat], np.uint32), np.array([odds for _, odds in flat], float)
        return Deals(self.tagged, hints, np.array([spans[stock] for stock, _ in self._listed]), situations, odds)


@lru_cache(maxsize=32)
def _towards(tiles: Tiles, ranks: int, goal: Goal) -> tuple[Array, Array, Array]:
    """The table of merges, and by rank its share of the goal's value and the fewest slides that take it there."""
    check_tiles(tiles, ranks)
    merges, every = merge_table(tiles, ranks), np.arange(ranks)
    wins = (every >= goal.rank if goal.standing else every == goal.rank) & (goal.rank > 0)
    slides = np.full(ranks, inf)
    for rank in reversed(range(1, ranks)):
        made = np.concatenate([merges[rank], merges[:, rank]])
        slides[rank] = 1 if wins[made].any() or (goal.standing and wins[rank]) else 1 + slides[made].min()
    whole = tiles.value(max(goal.rank, 1))
    shares = np.array([min(tiles.value(rank), whole) / whole for rank in range(ranks)])
    return np.where(wins[merges], np.uint8(JUST_MADE), merges), shares, slides


class Searcher:
    """Searches from states that share a board. The tables that it gathers serve all later searches."""

    def __init__(self, rules: Rules, shape: tuple[int, int], goal: Goal) -> None:
        self._rules, self._goal, self._topology = rules, goal, rules.on(*shape)
        self._situations, self._is_passed_only_by_winning = Situations(rules.dealer), is_regular(rules) and not goal.on
        places = {cell: place for place, cell in enumerate(self._topology.cells)}
        by_direction = [self._topology.lanes[direction] for direction in self._topology.directions]
        lanes = [[places[cell] for cell in lane] for some in by_direction for lane in some]
        self._lanes = np.concatenate(lanes), np.cumsum([0, *map(len, lanes)]), np.cumsum([0, *map(len, by_direction)])
        self._width = -(-(len(places) + 4 * self._situations.tagged) // 8) * 8

    def fewest_moves(self, states: Sequence[State], most: int) -> int | None:
        """No fewer can make the tile. None if `most` cannot."""

        def may_win(moves: int) -> bool:
            dealt, ranks = self._dealt(states, moves)
            first = self._cuts(dealt, ranks, lasting=False)[0]
            return bool(first.weights[states[0].board.tile_ranks()].sum() >= first.least)

        enough = 1
        while not may_win(enough):
            if enough == most:
                return None
            enough = min(2 * enough, most)
        return bisect_left(range(enough), True, enough // 2 + 1, key=may_win)

    def _dealt(self, states: Sequence[State], moves: int) -> tuple[list[list[int]], int]:
        """The ranks that may spawn after each move but the last, and a rank that no tile reaches."""
        tiles, board, situations, final = self._rules.tiles, states[0].board, self._situations, self._rules.final_rank
        possible = frozenset(situations.number(state.stock, state.hint) for state in states)
        dealt, tile_sum, least_top, spawned = list[list[int]](), board.tile_sum, board.top_rank, 0
        for _move in range(moves - 1):
            dealt.append(situations.ranks(possible))
            tile_sum, spawned = tile_sum + tiles.value(dealt[-1][-1]), max(spawned, dealt[-1][-1])
            if (top := tiles.rank_at_most(tile_sum)) + 2 > JUST_MADE:
                raise TooLarge(f"in {moves:,} moves the tiles might pass {tiles.label(JUST_MADE - 2)}, the limit here")
            if self._is_passed_only_by_winning and max(least_top, spawned) < self._goal.rank:
                top = min(top, self._goal.rank - 1)  # which keeps the bonuses of Threes! small
            possible = situations.following(possible, range(least_top, min(top, max(final or top, spawned)) + 1))
        return dealt, tiles.rank_at_most(tile_sum) + 2

    def _cuts(self, dealt: list[list[int]], ranks: int, lasting: bool) -> list[Cut]:
        """For the first state, and then for each afterstate. One that is `lasting` wins by making all its moves."""
        if lasting:
            empty, has_slides = (np.arange(ranks) == 0).astype(float), isinstance(self._topology, Rectangle)
            lefts = range(len(dealt) + 1, 0, -1)
            return [*(Cut(empty, 0.0, left + 1.0 if has_slides else inf) for left in lefts), Cut(empty, 0.0, 0.0)]
        _, shares, slides = _towards(self._rules.tiles, ranks, self._goal)
        cuts = [Cut(np.zeros(ranks), needed := 1 - ROUNDING, inf)]
        for left, spawns in enumerate([*reversed(dealt), [0]], 1):
            weights = shares * (slides <= left)
            needed -= weights[spawns].max()
            cuts.append(Cut(weights, needed, inf, in_one_lane=left == 1))
        return cuts[::-1]

    def _slides(self, ranks: int) -> Slides:
        rules, goal = self._rules, self._goal
        return Slides(
            len(self._topology),
            *self._lanes,
            one_step=rules.slide_rule is slide_one_step,
            in_lanes=bool(rules.spawns_in_lanes),
            any_lane=bool(rules.any_lane),
            merges=_towards(rules.tiles, ranks, goal)[0],
            rank=min(goal.rank, ranks - 1),
            wanted_on=np.array([goal.on is None or cell in goal.on for cell in self._topology.cells]),
            standing=goal.rank if goal.standing and goal.rank else ENTRY,
            final=rules.final_rank or ENTRY,
        )

    def _rows(self, states: Sequence[State]) -> Array:
        rows = np.zeros((len(states), self._width), np.uint8)
        rows[:, : len(self._topology)] = [states[0].board.ranks[row][col] for row, col in self._topology.cells]
        if self._situations.tagged:
            rows.view(np.uint32)[:, -1] = [self._situations.number(state.stock, state.hint) for state in states]
        return rows

    def search(self, states: Sequence[State], moves: int, lasting: bool, wanted: Array, memory: int) -> Search:
        """The best chance of the goal within so many moves, after each slide that is `wanted`. The others get 0.

        If `lasting`, making all of these moves counts as well. Raises `MemoryError` past so many bytes.
        """
        dealt, ranks = self._dealt(states, moves)
        cuts = self._cuts(dealt, ranks, lasting)
        layers = _Layers(self._slides(ranks), self._situations.deals(ranks), memory)
        rows = yield from layers.slid(self._rows(states), cuts[1], wanted)
        # The cut of an afterstate counts on the largest spawn. That of a state has its spawn, and counts on the later.
        steps = [(earlier._replace(least=later.least), later) for earlier, later in pairwise(cuts[1:])]
        for spawn_cut, slide_cut in steps[:-1]:
            if not len(rows):
                break
            rows = yield from layers.spawned(rows, spawn_cut)
            rows = yield from layers.slid(rows, slide_cut)
        values = (yield from layers.last_values(rows, *steps[-1])) if steps else OUTCOME_VALUES
        return layers.first_values(values)


class _Layers:
    """The edges of a search so far. Of its rows, only the last are held."""

    def __init__(self, game: Slides, deals: Deals, memory: int) -> None:
        self._game, self._deals, self._memory, self._held = game, deals, memory, 0
        self._slides: list[Array] = []
        self._spawns: list[Spawns] = []

    def _check_room(self, sources: Array, rows: int, more: int) -> None:
        """`more` is the bytes of other arrays."""
        needed = self._held + sources.nbytes + more + rows * (2 * sources.shape[1] + BYTES_TO_SORT)
        if needed > self._memory or rows > MAX_LAYER_ROWS:
            raise MemoryError

    def slid(self, states: Array, cut: Cut, wanted: Array | None = None) -> Search:
        """The open afterstates. Only the first states have slides that are `wanted`; later ones need their best."""
        directions, pieces, count = len(self._game.first_lanes) - 1, [states[:0]], 0
        edges, step = np.empty((len(states), directions), np.int32), CHUNK_ROWS // directions
        for first in range(0, len(states), step):
            some = states[first : first + step]
            after = np.empty((len(some) * directions, states.shape[1]), np.uint8)
            every, first_edge = wanted is not None, FIRST_ROW + count
            made = kernels.slide_rows(some, self._game, cut, every, edges[first:], after, first_edge)
            pieces.append(after[:made].copy())
            self._check_room(states, count := count + made, edges.nbytes)
            yield len(after)
        if wanted is not None:
            edges[~wanted] = LOST
            is_open = edges >= FIRST_ROW
            pieces = [np.concatenate(pieces)[edges[is_open] - FIRST_ROW]]
            edges[is_open] = FIRST_ROW + np.arange(is_open.sum())
        rows, renumbered = _distinct(pieces)
        self._slides.append(renumbered[edges])
        self._held += edges.nbytes
        return rows

    def _spawn_chunks(self, after: Array, deals: Deals, cut: Cut) -> Iterator[tuple[Array, Array, Array, Array]]:
        """The sizes, totals, odds and states. Even no rows make a chunk, so any search of two moves compiles all."""
        most = self._game.cells * int(np.diff(deals.draws).max()) * int(np.count_nonzero(deals.hints, axis=1).max())
        for first in range(0, len(after) or 1, step := CHUNK_ROWS // most + 1):
            some = after[first : first + step]
            sizes, totals = np.empty(len(some), np.int32), np.empty(len(some))
            states, odds = np.empty((len(some) * most, after.shape[1]), np.uint8), np.empty(len(some) * most)
            made = kernels.spawn_rows(some, self._game, deals, cut, sizes, totals, states, odds)
            yield sizes, totals, odds[:made].copy(), states[:made].copy()

    def spawned(self, after: Array, cut: Cut) -> Search:
        """The open states."""
        chunks, pieces, count = [], [], 0
        for *spawns, states in self._spawn_chunks(after, self._deals, cut):
            chunks.append(spawns)
            pieces.append(states)
            self._held += sum(array.nbytes for array in spawns)
            self._check_room(after, count := count + len(states), 0)
            yield len(states)
        sizes, totals, odds = map(np.concatenate, zip(*chunks, strict=True))
        chunks.clear()
        rows, renumbered = _distinct(pieces)
        self._spawns.append(Spawns(sizes, totals, odds, renumbered[FIRST_ROW:]))
        self._held += renumbered.nbytes
        return rows

    def last_values(self, after: Array, spawn_cut: Cut, slide_cut: Cut) -> Search:
        """Those of the afterstates before the last slide. Its states would be the largest layer, so none is kept."""
        # No tile follows that slide, so one draw stands for all.
        one_draw = np.zeros_like(self._deals.draws) + np.array([0, 1])
        deals = self._deals._replace(draws=one_draw, situations=np.zeros(1, np.uint32), odds=np.ones(1))
        values = [OUTCOME_VALUES]
        for sizes, totals, odds, states in self._spawn_chunks(after, deals, spawn_cut):
            edges = np.empty((len(states), len(self._game.first_lanes) - 1), np.int32)
            kernels.slide_rows(states, self._game, slide_cut, False, edges, states[:0], FIRST_ROW)  # none stays open
            in_order = np.arange(FIRST_ROW, FIRST_ROW + len(states), dtype=np.int32)
            means = kernels.mean_spawns(sizes, totals, odds, in_order, kernels.best_slides(edges, OUTCOME_VALUES))
            values.append(means[FIRST_ROW:])
            yield len(states) + edges.size
        return np.concatenate(values)

    def first_values(self, values: Array) -> Array:
        """By first state and direction, from those of the last afterstates."""
        while self._spawns:
            values = kernels.mean_spawns(*self._spawns.pop(), kernels.best_slides(self._slides.pop(), values))
        return values[self._slides[0]]


def _distinct(pieces: list[Array]) -> tuple[Array, Array]:
    """Join these rows, emptying the list, and drop repeats. Also returns the new edge for each old one."""
    words = np.concatenate(pieces).view(np.uint64)
    pieces.clear()
    places = np.uint64((1 << len(words).bit_length()) - 1)
    keys, kept = kernels.sort_keys(words, places), np.empty_like(words)
    keys.sort()
    edges = np.empty(FIRST_ROW + len(words), np.int32)
    edges[:FIRST_ROW] = ILLEGAL, LOST, WON
    count = kernels.drop_equal_rows(words, keys, places, kept, edges[FIRST_ROW:])
    del words, keys
    return kept[:count].copy().view(np.uint8), edges
