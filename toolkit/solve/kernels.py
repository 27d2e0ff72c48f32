"""The solver's kernels: the values of a layer's nodes, and the loops that carry a policy's probabilities forward.

A row of `later` is the `Index.fields` of a layer, and then the address of each of its columns of values.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit._compiling import borrowing, inlined
from toolkit._engine import tables
from toolkit._engine.backward import Valuer
from toolkit._engine.kernels.lookup import INDEX_FIELDS, look_up
from toolkit._engine.kernels.memory import BLOCK, Scratch, block, float_block, kernel, pointer
from toolkit._engine.kernels.positions import list_moves, room_for_moves
from toolkit._engine.kernels.slides import all_slides, slide_pair, slide_points, turn_back
from toolkit._engine.kernels.symmetry import symmetry_pass
from toolkit._engine.kernels.words import ONE, ZERO, bit_count, empty_cells, flag, holds, list_cells, signed, u64
from toolkit._engine.packing import Floats, Words
from toolkit._engine.problem import Problem
from toolkit._engine.tables import Deals, Geometry
from toolkit._engine.values import Column
from toolkit.solve.limits import in_columns, open_until
from toolkit.solve.objectives import SPAWNS, Objective

Indices = NDArray[np.intp]
RANDOM, HOSTILE, HELPFUL = range(3)


class Columns(NamedTuple):
    """The objectives, as the kernels see them."""

    spawns: NDArray[np.int64]
    adds: NDArray[np.bool_]
    worth: Floats  # by column and rank
    cost: Floats
    rewards: Floats  # by column: what a point of a slide is worth. Empty if no objective needs them


class ObjectiveValuer(Valuer):
    """A column for each objective."""

    def __init__(self, problem: Problem, objectives: Sequence[Objective]) -> None:
        aims, ranks = in_columns(problem, objectives), range(problem.packing.top_rank + 1)
        super().__init__(problem, [Column(aim.name, open_until(problem, aim), aim.spawns != "random") for aim in aims])
        rewarded = any(aim.reward for aim in aims)
        self._aims = Columns(
            np.array([SPAWNS.index(aim.spawns) for aim in aims]),
            np.array([aim.adds for aim in aims]),
            np.array([[aim.worth(rank) for rank in ranks] for aim in aims], np.float64),
            np.array([[aim.cost(rank) for rank in ranks] for aim in aims], np.float64),
            np.array([aim.reward for aim in aims] * rewarded, np.float64),
        )
        self._geometry = (
            tables.geometry(problem.rules, problem.packing, problem.target_rank, with_points=True)
            if rewarded
            else problem.geometry
        )

    def fill(self, later: Words, values: Floats, nodes: Words, first: int) -> bool:
        geometry, deals = self._geometry, self.problem.deals
        if self.problem.model.after_spawn:
            return position_values(nodes, geometry, deals, self._aims, later, values, first)
        return afterstate_values(nodes, geometry, deals.chances[0], self._aims, later, values, first)


@inlined
def _neutral(spawns: int) -> float:
    return 0.0 if spawns == RANDOM else np.inf if spawns == HOSTILE else -np.inf


@borrowing
def _deal(spawns: int, into: Floats, owners: Words, values: Floats, chance: float, cost: float) -> None:
    """Put one more option before the dealer of each owner."""
    if spawns == RANDOM:
        for i in range(len(owners)):
            into[owners[i]] += chance * (values[i] - cost)
    elif spawns == HOSTILE:
        for i in range(len(owners)):
            into[owners[i]] = min(into[owners[i]], values[i] - cost)
    else:
        for i in range(len(owners)):
            into[owners[i]] = max(into[owners[i]], values[i] - cost)


@borrowing
def _finals(boards: Words, dead: Words, geometry: Geometry, worth: Floats, adds: bool, into: Floats) -> None:
    bits, mask = geometry.bits, (ONE << geometry.bits) - ONE
    for i in range(len(dead)):
        board, total, most = boards[dead[i]], 0.0, 0.0
        for _ in range(geometry.cells):
            total, most, board = total + worth[board & mask], max(most, worth[board & mask]), board >> bits
        into[dead[i]] = total if adds else most


class _Slides(NamedTuple):
    """The legal slides of a block of states."""

    keys: Words  # by slide: its afterstate's least image, or WON
    sliders: Words  # by slide: its state
    points: Floats  # by slide, if they are wanted
    dead: Words  # the states that have none
    before: Words
    first: Words
    second: Words
    moved: Words
    spare: Words
    scored: Floats


@borrowing
def _list_slides(states: Words, geometry: Geometry, slides: _Slides, with_points: bool) -> tuple[u64, u64]:
    """Fill `slides`. Returns the number of slides, and of dead states."""
    keys, sliders, points, dead, before, first, second, moved, spare, scored = slides
    count = deaths = ZERO
    for i in range(len(states)):
        moved[i] = ZERO
    for direction in range(geometry.directions):
        if direction % 2 == 0:
            slide_pair(states, geometry, direction // 2, before, first, second, spare)
        if with_points:
            slide_points(states, geometry, direction, scored, spare)
        after, listed = second if direction % 2 else first, count
        for i in range(len(states)):
            spare[i] = u64(after[i] != before[i])
            moved[i] |= spare[i]
        for i in range(len(states)):
            keys[count], sliders[count] = after[i], i
            count += spare[i]
        for slide in range(listed, count if with_points else listed):
            points[slide] = scored[sliders[slide]]
    for i in range(len(states)):
        dead[deaths] = i
        deaths += ONE - moved[i]
    if geometry.target:
        for i in range(count):
            keys[i] |= ZERO - holds(keys[i], geometry.target, geometry)
    symmetry_pass(keys[:count], geometry, flag(True))
    return count, deaths


@kernel
def afterstate_values(
    scratch: Scratch,
    afterstates: Words,
    geometry: Geometry,
    odds: Floats,
    columns: Columns,
    later: Words,
    values: Floats,
    first: int,
) -> bool:
    """Fill `values[:, first:]`: spawn, slide, and look up in `later[rank]`. False if a board is missing there."""
    most, complete, rewarded = geometry.directions + 1, True, len(columns.rewards) > 0
    slides = _Slides(
        block(scratch, most),
        block(scratch, most),
        float_block(scratch, most),
        block(scratch, 2),
        block(scratch, 1),
        block(scratch, 1),
        block(scratch, 1),
        block(scratch, 1),
        block(scratch, 1),
        float_block(scratch, 1),
    )
    empties, states, best = block(scratch, 1), block(scratch, 1), float_block(scratch, 1)
    places, misses, points = block(scratch, most), block(scratch, most), slides.points
    owners, cells, sliders = block(scratch, geometry.cells + 1), block(scratch, geometry.cells + 1), slides.sliders
    ones, bits = geometry.ones, geometry.bits
    for start in range(0, len(afterstates), BLOCK):
        boards = afterstates[start : start + BLOCK]
        for i in range(len(boards)):
            empties[i] = empty_cells(boards[i], ones, bits)
        spawns = list_cells(empties[: len(boards)], owners, cells)
        for column in range(len(values)):
            into, neutral = values[column, first + start :], _neutral(columns.spawns[column])
            for i in range(len(boards)):
                into[i] = neutral
        for rank in range(len(odds)):
            for batch in range(0, spawns if odds[rank] else 0, BLOCK):
                n, its_owners, its_cells = min(BLOCK, spawns - batch), owners[batch:], cells[batch:]
                for i in range(n):
                    states[i] = boards[its_owners[i]] | its_cells[i] * u64(rank)
                count, deaths = _list_slides(states[:n], geometry, slides, rewarded)
                complete &= look_up(slides.keys[:count], later[rank], places, misses)
                for column in range(len(values)):
                    known, cost = pointer(later[rank, INDEX_FIELDS + column], np.float64), columns.cost[column, rank]
                    for i in range(n):
                        best[i] = -np.inf
                    if rewarded:
                        reward = columns.rewards[column]
                        for i in range(count):
                            best[sliders[i]] = max(best[sliders[i]], known[places[i]] + reward * points[i])
                    else:
                        for i in range(count):
                            best[sliders[i]] = max(best[sliders[i]], known[places[i]])
                    _finals(states, slides.dead[:deaths], geometry, columns.worth[column], columns.adds[column], best)
                    into = values[column, first + start :]
                    _deal(columns.spawns[column], into, its_owners[:n], best, odds[rank], cost)
        for column in range(len(values)):
            _take_means(columns.spawns[column], values[column, first + start :], empties[: len(boards)])
    return complete


@borrowing
def _take_means(spawns: int, sums: Floats, open_cells: Words) -> None:
    """Turn a random dealer's sums over the open cells into means."""
    if spawns == RANDOM:
        for i in range(len(open_cells)):
            sums[i] /= signed(max(ONE, bit_count(open_cells[i])))


@kernel
def position_values(
    scratch: Scratch,
    positions: Words,
    geometry: Geometry,
    deals: Deals,
    columns: Columns,
    later: Words,
    values: Floats,
    first: int,
) -> bool:
    """As `afterstate_values`, for positions: draw, slide, spawn, and look up."""
    ways, complete, rewarded = geometry.directions, True, len(columns.rewards) > 0
    moves, most, points = room_for_moves(scratch, geometry), ways * geometry.cells + 1, float_block(scratch, ways)
    keys, owners, places, misses, found = (
        block(scratch, most),
        block(scratch, most),
        block(scratch, most),
        block(scratch, most),
        float_block(scratch, most),
    )
    stocks, dead, drawers = block(scratch, 1), block(scratch, 1), block(scratch, 1)
    by_slide, best, odds = float_block(scratch, ways * len(values)), float_block(scratch, 1), float_block(scratch, 1)
    after, open_cells, origins, slides, cells = moves.after, moves.open_cells, moves.origins, moves.slides, moves.cells
    for start in range(0, len(positions), BLOCK):
        words = positions[start : start + BLOCK]
        n, listed, deaths = len(words), list_moves(words, geometry, moves), ZERO
        for i in range(n):
            stocks[i] = ZERO  # for now: whether it has a move
        for direction in range(ways):
            its_cells = open_cells[direction * n :]
            for i in range(n):
                stocks[i] |= its_cells[i]
            if rewarded:
                slide_points(moves.boards[:n], geometry, direction, points[direction * n :], moves.spare)
        for i in range(n):
            dead[deaths] = i
            deaths += u64(stocks[i] == ZERO)
        for column in range(len(values)):
            values[column, first + start : first + start + n] = _neutral(columns.spawns[column])
        for hint in range(len(deals.chances) if listed else 0):
            drawn = ZERO
            for i in range(n):
                odds[i], drawers[drawn] = deals.odds[moves.situations[i], hint], i
                drawn += u64(odds[i] > 0)
            if not drawn:
                continue
            for column in range(len(values)):
                by_slide[ways * BLOCK * column :][: ways * n] = _neutral(columns.spawns[column])
            for rank in range(len(later)):
                chance, count = deals.chances[hint, rank], ZERO
                if not chance:
                    continue
                for i in range(n):
                    stocks[i] = deals.following[moves.situations[i], rank] if odds[i] > 0 else ZERO
                for move in range(listed):
                    slide = slides[move]
                    stock = stocks[origins[slide]]
                    keys[count], owners[count] = after[slide] | cells[move] * u64(rank) | stock, slide
                    count += u64(stock != ZERO)
                symmetry_pass(keys[:count], geometry, flag(True))
                complete &= look_up(keys[:count], later[rank], places, misses)
                for column in range(len(values)):
                    known, cost = pointer(later[rank, INDEX_FIELDS + column], np.float64), columns.cost[column, rank]
                    for i in range(count):
                        found[i] = known[places[i]]
                    _deal(
                        columns.spawns[column], by_slide[ways * BLOCK * column :], owners[:count], found, chance, cost
                    )
            for column in range(len(values)):
                _take_means(columns.spawns[column], by_slide[ways * BLOCK * column :], open_cells[: ways * n])
                for slide in range(ways * n if rewarded else 0):
                    by_slide[ways * BLOCK * column + slide] += columns.rewards[column] * points[slide]
                _best_slides(by_slide[ways * BLOCK * column :], open_cells[: ways * n], best[:n])
                spawns = columns.spawns[column]
                for i in range(drawn):
                    found[i] = best[drawers[i]] * (odds[drawers[i]] if spawns == RANDOM else 1.0)
                _deal(spawns, values[column, first + start :], drawers[:drawn], found, 1.0, 0.0)
        for column in range(len(values)):
            into = values[column, first + start :]
            _finals(moves.boards, dead[:deaths], geometry, columns.worth[column], columns.adds[column], into)
    return complete


@borrowing
def _best_slides(by_slide: Floats, open_cells: Words, best: Floats) -> None:
    n = len(best)
    for i in range(n):
        best[i] = -np.inf
    for direction in range(len(open_cells) // n):
        values, legal = by_slide[direction * n :], open_cells[direction * n :]
        for i in range(n):
            best[i] = max(best[i], values[i] if legal[i] else -np.inf)


@kernel
def slide_all_ways(
    scratch: Scratch, boards: Words, geometry: Geometry, after: Words, open_cells: Words, upright: bool
) -> int:
    """Fill both arrays by direction and board. A square may come out transposed, unless `after` is to be `upright`."""
    slid, cells, before, spare = (
        block(scratch, len(after)),
        block(scratch, len(after)),
        block(scratch, 1),
        block(scratch, 1),
    )
    for start in range(0, len(boards), BLOCK):
        n = min(BLOCK, len(boards) - start)
        all_slides(boards[start : start + n], geometry, slid, cells, before, spare)
        for direction in range(len(after)):
            turn_back(slid[direction * n :][: n * upright], geometry, direction // 2)
            for i in range(n):
                after[direction, start + i] = slid[direction * n + i]
                open_cells[direction, start + i] = cells[direction * n + i]
    return 0


@kernel
def reduce(_scratch: Scratch, words: Words, geometry: Geometry) -> int:
    symmetry_pass(words, geometry, flag(True))
    return 0


@kernel
def pour(
    _scratch: Scratch, into: Floats, rows: Indices, source: Floats, parents: Indices, weights: Floats, shift: int
) -> int:
    for i in range(len(rows)):
        target, origin = into[rows[i], shift:], source[parents[i]]
        for discount in range(len(origin)):
            target[discount] += weights[i] * origin[discount]
    return 0
