"""The backward pass.

A row of `later` is the `Index.fields` of a layer, and then the address of each of its columns of values.
"""

from typing import NamedTuple

import numpy as np

from toolkit._compiling import borrowing, inlined
from toolkit.solve.kernels import HOSTILE, INDEX_FIELDS, RANDOM, Columns, Floats
from toolkit.solve.kernels.lookup import look_up
from toolkit.states.kernels import BLOCK
from toolkit.states.kernels.cards import list_moves, room_for_moves
from toolkit.states.kernels.memory import Scratch, block, float_block, pointer
from toolkit.states.kernels.slides import slide_pair
from toolkit.states.kernels.symmetry import symmetry_pass
from toolkit.states.kernels.words import ONE, ZERO, bit_count, empty_cells, flag, holds, list_cells, signed, u64
from toolkit.states.packing import Geometry, Words
from toolkit.states.stocks import Deals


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
    dead: Words  # the states that have none
    before: Words
    down: Words
    up: Words
    moved: Words
    spare: Words


@borrowing
def _list_slides(states: Words, geometry: Geometry, slides: _Slides) -> tuple[u64, u64]:
    """Fill `slides`. Returns the number of slides, and of dead states."""
    keys, sliders, dead, before, down, up, moved, spare = slides
    count = deaths = ZERO
    for i in range(len(states)):
        moved[i] = ZERO
    for vertical in range(2):
        slide_pair(states, geometry, vertical == 1, before, down, up, spare)
        for after in (down, up):
            for i in range(len(states)):
                spare[i] = u64(after[i] != before[i])
                moved[i] |= spare[i]
            for i in range(len(states)):
                keys[count], sliders[count] = after[i], i
                count += spare[i]
    for i in range(len(states)):
        dead[deaths] = i
        deaths += ONE - moved[i]
    if geometry.target:
        for i in range(count):
            keys[i] |= ZERO - holds(keys[i], geometry.target, geometry)
    symmetry_pass(keys[:count], geometry, flag(True))
    return count, deaths


@borrowing
def afterstate_values(
    scratch: Scratch,
    afterstates: Words,
    geometry: Geometry,
    odds: Floats,
    columns: Columns,
    later: Words,
    values: Floats,
    first: int,
) -> int:
    """Fill `values[:, first:]`: spawn, slide, and look up in `later[rank]`. Returns 0 if a board is missing there."""
    slides = _Slides(
        block(scratch, 5),
        block(scratch, 5),
        block(scratch, 2),
        block(scratch, 1),
        block(scratch, 1),
        block(scratch, 1),
        block(scratch, 1),
        block(scratch, 1),
    )
    empties, states, places, misses, best = (
        block(scratch, 1),
        block(scratch, 1),
        block(scratch, 4),
        block(scratch, 5),
        float_block(scratch, 1),
    )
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
                count, deaths = _list_slides(states[:n], geometry, slides)
                if not look_up(slides.keys[:count], later[rank], places, misses):
                    return 0
                for column in range(len(values)):
                    known, cost = pointer(later[rank, INDEX_FIELDS + column], np.float64), columns.cost[column, rank]
                    for i in range(n):
                        best[i] = -np.inf
                    for i in range(count):
                        best[sliders[i]] = max(best[sliders[i]], known[places[i]])
                    _finals(states, slides.dead[:deaths], geometry, columns.worth[column], columns.adds[column], best)
                    into = values[column, first + start :]
                    _deal(columns.spawns[column], into, its_owners[:n], best, odds[rank], cost)
        for column in range(len(values)):
            _take_means(columns.spawns[column], values[column, first + start :], empties[: len(boards)])
    return 1


@borrowing
def _take_means(spawns: int, sums: Floats, open_cells: Words) -> None:
    """Turn a random dealer's sums over the open cells into means."""
    if spawns == RANDOM:
        for i in range(len(open_cells)):
            sums[i] /= signed(max(ONE, bit_count(open_cells[i])))


@borrowing
def position_values(
    scratch: Scratch,
    positions: Words,
    geometry: Geometry,
    deals: Deals,
    columns: Columns,
    later: Words,
    values: Floats,
    first: int,
) -> int:
    """As `afterstate_values`, for a game with cards: draw, slide, spawn, and look up."""
    moves, most = room_for_moves(scratch, geometry), 4 * geometry.cells + 1
    keys, owners, places, misses, found = (
        block(scratch, most),
        block(scratch, most),
        block(scratch, most),
        block(scratch, most),
        float_block(scratch, most),
    )
    stocks, dead, drawers = block(scratch, 1), block(scratch, 1), block(scratch, 1)
    by_slide, best, odds = float_block(scratch, 4 * len(values)), float_block(scratch, 1), float_block(scratch, 1)
    after, open_cells, origins, slides, cells = moves.after, moves.open_cells, moves.origins, moves.slides, moves.cells
    for start in range(0, len(positions), BLOCK):
        words = positions[start : start + BLOCK]
        n, listed, deaths = len(words), list_moves(words, geometry, moves), ZERO
        for i in range(n):
            dead[deaths] = i
            deaths += u64(open_cells[i] | open_cells[n + i] | open_cells[2 * n + i] | open_cells[3 * n + i] == ZERO)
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
                by_slide[4 * BLOCK * column :][: 4 * n] = _neutral(columns.spawns[column])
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
                if not look_up(keys[:count], later[rank], places, misses):
                    return 0
                for column in range(len(values)):
                    known, cost = pointer(later[rank, INDEX_FIELDS + column], np.float64), columns.cost[column, rank]
                    for i in range(count):
                        found[i] = known[places[i]]
                    _deal(columns.spawns[column], by_slide[4 * BLOCK * column :], owners[:count], found, chance, cost)
            for column in range(len(values)):
                _take_means(columns.spawns[column], by_slide[4 * BLOCK * column :], open_cells[: 4 * n])
                _best_slides(by_slide[4 * BLOCK * column :], open_cells, best[:n])
                spawns = columns.spawns[column]
                for i in range(drawn):
                    found[i] = best[drawers[i]] * (odds[drawers[i]] if spawns == RANDOM else 1.0)
                _deal(spawns, values[column, first + start :], drawers[:drawn], found, 1.0, 0.0)
        for column in range(len(values)):
            into = values[column, first + start :]
            _finals(moves.boards, dead[:deaths], geometry, columns.worth[column], columns.adds[column], into)
    return 1


@borrowing
def _best_slides(by_slide: Floats, open_cells: Words, best: Floats) -> None:
    n = len(best)
    for i in range(n):
        best[i] = -np.inf
    for direction in range(4):
        values, legal = by_slide[direction * n :], open_cells[direction * n :]
        for i in range(n):
            best[i] = max(best[i], values[i] if legal[i] else -np.inf)
