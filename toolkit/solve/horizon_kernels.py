"""The compiled loops of the horizon search.

The large tiles of a 4x4 board, or its deck, overflow the engine's word. So here a node is a *row* of bytes: a rank for
each cell and, if the dealer has a memory, the number of its situation in the last four. An *edge* is the number of the
row that it leads to, counted from `FIRST_ROW`, or else one of the three outcomes below that.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit._compiling import compiled, inlined
from toolkit._engine.lanes import mixed, slide_lane

Array = NDArray[Any]

ILLEGAL, LOST, WON, FIRST_ROW = range(4)
ENTRY = 255  # in place of a rank: the far end of a lane, if the tile may spawn there
JUST_MADE = 254  # what `merges` makes in place of a winning tile, so that its cell can be found


class Slides(NamedTuple):
    """How the tiles move, and which of them end the search."""

    cells: int
    lane_cells: Array  # those of all lanes, each from its wall
    lane_starts: Array  # by lane: its first place in `lane_cells`
    first_lanes: Array  # by direction
    one_step: bool
    in_lanes: bool
    any_lane: bool
    merges: Array
    rank: int  # of the tile to be made
    wanted_on: Array  # by cell: whether making it there wins
    standing: int  # a board with this rank or a higher one has won, however it got that tile
    final: int  # a board with this rank or a higher one has no slide


class Deals(NamedTuple):
    """A *situation* is a stock and a hint."""

    tagged: bool  # whether rows hold one. If not, it is 0
    hints: Array  # by situation and rank: the chance of that spawn
    draws: Array  # by situation and top rank: the first of the draws that follow a spawn, and the end of them
    situations: Array  # by draw
    odds: Array  # by draw


class Cut(NamedTuple):
    """A board whose cells weigh less than `least` is lost, and one whose cells weigh `enough` is won."""

    weights: Array  # by rank
    least: float
    enough: float
    in_one_lane: bool = False  # only the heaviest lane counts, since the tile must come from the next slide


@inlined
def _top_and_weight(row: Array, cells: int, weights: Array) -> tuple[int, float]:
    top, weight = 0, 0.0
    for cell in range(cells):
        rank = 0 if row[cell] == ENTRY else row[cell]
        top, weight = max(top, rank), weight + weights[rank]
    return top, weight


@inlined
def _heaviest_lane(row: Array, lane_cells: Array, lane_starts: Array, weights: Array) -> float:
    heaviest = 0.0
    for lane in range(len(lane_starts) - 1):
        weight = 0.0
        for place in range(lane_starts[lane], lane_starts[lane + 1]):
            rank = row[lane_cells[place]]
            weight += weights[0 if rank == ENTRY else rank]
        heaviest = max(heaviest, weight)
    return heaviest


@inlined
def _copy(words: Array, row: int, into: Array, place: int) -> None:
    for word in range(words.shape[1]):
        into[place, word] = words[row, word]


@compiled
def slide_rows(states: Array, game: Slides, cut: Cut, every: bool, edges: Array, after: Array, first_edge: int) -> int:
    """Fill `edges`, by state and direction, and `after` with the afterstates that are still open. Returns their number.

    Unless `every` slide is wanted, a state that has a winning one needs no others.
    """
    state_words, after_words, made = states.view(np.uint64), after.view(np.uint64), np.empty(game.cells, np.uint8)
    lane_cells, lane_starts, first_lanes = game.lane_cells, game.lane_starts, game.first_lanes
    row, merges, wanted_on, count = np.empty(states.shape[1], np.uint8), game.merges, game.wanted_on, 0
    row_words = row.view(np.uint64).reshape(1, -1)
    for state in range(len(states)):
        _copy(state_words, state, row_words, 0)
        top, first = _top_and_weight(row, game.cells, cut.weights)[0], count
        for direction in range(edges.shape[1]):
            edges[state, direction] = WON if top >= game.standing else ILLEGAL
        for direction in range(edges.shape[1] if top < min(game.standing, game.final) else 0):
            _copy(state_words, state, row_words, 0)
            moved = won = False
            for lane in range(first_lanes[direction], first_lanes[direction + 1]):
                wall, end = lane_starts[lane], lane_starts[lane + 1]
                changed, _ = slide_lane(row, lane_cells, wall, 1, end - wall, game.one_step, merges, made)
                if game.in_lanes and (changed or (game.any_lane and not row[lane_cells[end - 1]])):
                    row[lane_cells[end - 1]] = ENTRY
                moved |= changed
            if not moved:
                continue
            for cell in range(game.cells):
                if row[cell] == JUST_MADE:
                    row[cell], won = game.rank, won or wanted_on[cell]
            after_top, weight = _top_and_weight(row, game.cells, cut.weights)
            if cut.in_one_lane and weight >= cut.least:
                weight = _heaviest_lane(row, lane_cells, lane_starts, cut.weights)
            if won or (weight >= cut.enough and after_top < game.final):
                edges[state, direction] = WON
                if not every:
                    count = first
                    for other in range(direction):
                        edges[state, other] = LOST
                    break
            elif weight < cut.least or after_top >= game.final:
                edges[state, direction] = LOST
            else:
                _copy(row_words, 0, after_words, count)
                edges[state, direction], count = first_edge + count, count + 1
    return count


@compiled
def spawn_rows(
    after: Array, game: Slides, deals: Deals, cut: Cut, sizes: Array, totals: Array, states: Array, odds: Array
) -> int:
    """Fill `states` with those that follow the afterstates and are not lost, and `odds` with their chances.

    By afterstate, `sizes` gets how many they are, and `totals` the sum of all its chances, which is 1 but for
    rounding. Returns the number of states.
    """
    after_words, state_words, state_tags = after.view(np.uint64), states.view(np.uint64), states.view(np.uint32)
    hints, draws, weights, opening = deals.hints, deals.draws, cut.weights, ENTRY if game.in_lanes else 0
    row, open_cells = np.empty(after.shape[1], np.uint8), np.empty(game.cells, np.int64)
    row_words, row_tags, count = row.view(np.uint64).reshape(1, -1), row.view(np.uint32), 0
    for node in range(len(after)):
        _copy(after_words, node, row_words, 0)
        cells, first, total, situation = 0, count, 0.0, row_tags[-1] if deals.tagged else 0
        for cell in range(game.cells):
            if row[cell] == opening:
                row[cell], open_cells[cells], cells = 0, cell, cells + 1
        top, weight = _top_and_weight(row, game.cells, weights)
        for rank in range(1, hints.shape[1]):
            if hints[situation, rank] == 0:
                continue
            is_open = weight + weights[rank] >= cut.least
            for draw in range(draws[situation, max(top, rank), 0], draws[situation, max(top, rank), 1]):
                chance = hints[situation, rank] * deals.odds[draw] / cells
                for place in range(cells):
                    _copy(row_words, 0, state_words, count)
                    states[count, open_cells[place]], odds[count] = rank, chance
                    if deals.tagged:
                        state_tags[count, -1] = deals.situations[draw]
                    count, total = count + is_open, total + chance
        sizes[node], totals[node] = count - first, total
    return count


@compiled
def sort_keys(words: Array, places: np.uint64) -> Array:
    """Each row's hash, with its place under the mask `places`. Sorting them brings equal rows together."""
    keys = np.empty(len(words), np.uint64)
    for row in range(len(words)):
        key = np.uint64(0)
        for word in range(words.shape[1]):
            key = mixed(key, words[row, word])
        keys[row] = mixed(key, np.uint64(0)) & ~places | np.uint64(row)
    return keys


@compiled
def drop_equal_rows(words: Array, keys: Array, places: np.uint64, kept: Array, edges: Array) -> int:
    """Copy the rows to `kept` in the order of `keys`, equal neighbours once. `edges` gets where each row went.

    Rows are compared whole, so two that share a hash at worst keep a repeat apart, which is then searched twice.
    """
    count = 0
    for key in keys:
        row, differs = key & places, count == 0
        for word in range(words.shape[1] if count else 0):
            differs |= words[row, word] != kept[count - 1, word]
        _copy(words, row, kept, count)
        count += differs
        edges[row] = FIRST_ROW + count - 1
    return count


@compiled
def best_slides(edges: Array, afterstate_values: Array) -> Array:
    """The values of states. Both arrays of values are indexed by edges."""
    values = np.zeros(FIRST_ROW + len(edges))
    for state in range(len(edges)):
        for direction in range(edges.shape[1]):
            values[FIRST_ROW + state] = max(values[FIRST_ROW + state], afterstate_values[edges[state, direction]])
    return values


@compiled
def mean_spawns(sizes: Array, totals: Array, odds: Array, edges: Array, state_values: Array) -> Array:
    """The values of afterstates. Dividing by the totals makes a certain win exactly 1."""
    values, first = np.zeros(FIRST_ROW + len(sizes)), 0
    values[WON] = 1
    for node in range(len(sizes)):
        mean = 0.0
        for spawn in range(first, first + sizes[node]):
            mean += odds[spawn] * state_values[edges[spawn]]
        values[FIRST_ROW + node], first = mean / totals[node], first + sizes[node]
    return values
