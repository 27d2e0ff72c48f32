"""The compiled loops of an endgame: its slides for the forward sweep, and its chances for the backward pass."""

from functools import partial
from typing import Any

import numpy as np

from toolkit._compiling import borrowing, inlined
from toolkit._engine.backward import Valuer
from toolkit._engine.kernels.bitmaps import Marks, look_up_marked, mark
from toolkit._engine.kernels.lookup import INDEX_FIELDS, look_up
from toolkit._engine.kernels.memory import BLOCK, Scratch, block, float_block, kernel, pointer
from toolkit._engine.kernels.partition import Outbox, post, room_needed
from toolkit._engine.kernels.symmetry import symmetry_pass
from toolkit._engine.kernels.words import (
    ONE,
    WON,
    ZERO,
    bit_count,
    empty_cells,
    flag,
    keep,
    list_cells,
    signed,
    thinned,
    u64,
)
from toolkit._engine.packing import Floats, Words
from toolkit._engine.problem import BitmapSlides, Problem, Slider
from toolkit._engine.tables import Geometry
from toolkit._engine.values import Column
from toolkit.endgame.problem import EndgameProblem
from toolkit.endgame.slide_tables import AT_ONCE, MASK, SHIFT, START, Slides, slide_tables
from toolkit.endgame.table import COLUMN

RECENT_BLOCKS = 8
TWO = u64(2)


def slider(problem: EndgameProblem) -> Slider:
    return partial(_post_slides, slide_tables(problem), problem.geometry)


def _post_slides(slides: Slides, geometry: Geometry, states: Words, outbox: Outbox) -> int:
    return post_open_slides(states, slides, geometry, outbox)


def bitmap_slides(problem: EndgameProblem) -> BitmapSlides:
    tables = slide_tables(problem), problem.geometry
    return BitmapSlides(partial(mark_open_slides, *tables), partial(best_slides, *tables))


class ChanceValuer(Valuer):
    def __init__(self, problem: Problem) -> None:
        assert isinstance(problem, EndgameProblem)
        super().__init__(problem, [Column(COLUMN, problem.last_sum, whole=False)])
        self._slides = slide_tables(problem)

    def fill(self, later: Words, values: Floats, nodes: Words, first: int) -> bool:
        problem = self.problem
        return chances(nodes, self._slides, problem.geometry, problem.deals.chances[0], later, values[0, first:])


@borrowing
def _view(words: Words, slides: Slides, axis: int, viewed: Words) -> None:
    tables, bits = slides.views[axis], slides.piece_bits
    first, second, third, fourth, mask = tables[0], tables[1], tables[2], tables[3], (ONE << bits) - ONE
    for i in range(len(words)):
        low, high = words[i], words[i] >> (TWO * bits)
        viewed[i] = first[low & mask] | second[(low >> bits) & mask] | third[high & mask] | fourth[high >> bits]


@inlined
def _field(slides: Slides, number: int) -> tuple[u64, u64, u64]:
    return slides.fields[number, START], slides.fields[number, SHIFT], slides.fields[number, MASK]


@inlined
def _join_fields(viewed: Words, fields: Any, results: Words, adding: bool, first: Words, second: Words) -> None:
    for i in range(len(viewed)):
        word = viewed[i]
        one, other = (first[i], second[i]) if adding else (ZERO, ZERO)
        for start, shift, mask in fields:
            entry = start + TWO * ((word >> shift) & mask)
            one, other = one | results[entry], other | results[entry + ONE]
        first[i], second[i] = one, other


@borrowing
def _look_up_fields(viewed: Words, slides: Slides, number: int, adding: bool, first: Words, second: Words) -> None:
    """Tuples have a known length, so their loops are unrolled. A field that only fills up has no mask."""
    fields = _field(slides, number), _field(slides, number + 1), _field(slides, number + 2), _field(slides, number + 3)
    if adding or fields[3][MASK]:
        _join_fields(viewed, fields, slides.results, adding, first, second)
    elif fields[2][MASK]:
        _join_fields(viewed, fields[:3], slides.results, adding, first, second)
    else:
        _join_fields(viewed, fields[:2], slides.results, adding, first, second)


@borrowing
def _match(words: Words, patterns: Words, matches: Words) -> None:
    """All ones for a word that matches one of the patterns, else 0."""
    for i in range(len(words)):
        matches[i] = ZERO
    for number in range(len(patterns)):
        mask, pattern = patterns[number, 0], patterns[number, 1]
        for i in range(len(words)):
            matches[i] |= ZERO - u64(words[i] & mask == pattern)


@borrowing
def _judge(states: Words, slides: Slides, after: Words, spare: Words) -> None:
    """Overwrite the results of a slide: with 0 where it is not allowed, and with WON where it wins."""
    n, forbidden, winning = len(states), slides.forbidden, slides.winning
    if len(slides.goals):
        _match(after[:n], slides.goals, spare)
        for i in range(n):
            after[i] |= spare[i] & winning if after[i] != states[i] else ZERO
    if len(slides.masks):
        _match(after[:n], slides.masks, spare)
        for i in range(n):
            after[i] &= spare[i]
    for i in range(n):
        word = after[i]
        after[i] = (
            ZERO if (word == states[i]) | (word & forbidden != ZERO) else WON if word & winning == winning else word
        )


@borrowing
def _slide_axis(states: Words, slides: Slides, axis: int, first: Words, second: Words, spare: Words) -> None:
    """Fill `first` and `second` as `_judge` does."""
    viewed, start = states, signed(slides.axes[axis])
    if slides.reorders[axis]:
        _view(states, slides, axis, spare)
        viewed = spare[: len(states)]
    for number in range(start, signed(slides.axes[axis + 1]), AT_ONCE):
        _look_up_fields(viewed, slides, number, number > start, first, second)
    _judge(states, slides, first, spare)
    _judge(states, slides, second, spare)


@kernel
def post_open_slides(scratch: Scratch, states: Words, slides: Slides, geometry: Geometry, outbox: Outbox) -> int:
    """Post the afterstates of the slides that are allowed and do not win. Returns how many states it did."""
    ways = 2 * len(slides.reorders)
    first, second, spare = block(scratch, 1), block(scratch, 1), block(scratch, ways)
    kept, recent = block(scratch, ways + 1), block(scratch, RECENT_BLOCKS)
    for slot in range(len(recent)):
        recent[slot] = ZERO
    for start in range(0, len(states), BLOCK):
        if room_needed(outbox, u64(ways * BLOCK)) > len(outbox.pages):
            return start
        words, count = states[start : start + BLOCK], ZERO
        for axis in range(len(slides.reorders)):
            _slide_axis(words, slides, axis, first, second, spare)
            for after in (first, second):
                for i in range(len(words)):
                    spare[i] = after[i] if after[i] != WON else ZERO
                count = keep(after, spare[: len(words)], kept, count)
        symmetry_pass(kept[:count], geometry, flag(True))
        post(kept[: thinned(kept[:count], recent)], geometry, outbox, spare)
    return len(states)


@kernel
def chances(
    scratch: Scratch, afterstates: Words, slides: Slides, geometry: Geometry, odds: Floats, later: Words, values: Floats
) -> bool:
    """Fill `values`: spawn, slide, and look up in `later[rank]`. False if a board is missing there."""
    most, complete, ones, bits = 2 * len(slides.reorders) + 1, True, geometry.ones, geometry.bits
    keys, sliders, places, tries = (
        block(scratch, most),
        block(scratch, most),
        block(scratch, most),
        block(scratch, most),
    )
    empties, states, best = block(scratch, 1), block(scratch, 1), float_block(scratch, 1)
    first, second, spare = block(scratch, 1), block(scratch, 1), block(scratch, 1)
    owners, cells = block(scratch, geometry.cells + 1), block(scratch, geometry.cells + 1)
    numbers = block(scratch, 1)
    for i in range(BLOCK):
        numbers[i] = i
    for start in range(0, len(afterstates), BLOCK):
        boards, sums = afterstates[start : start + BLOCK], values[start:]
        for i in range(len(boards)):
            empties[i], sums[i] = empty_cells(boards[i], ones, bits), 0.0
        spawns = list_cells(empties[: len(boards)], owners, cells)
        for rank in range(len(odds)):
            known = pointer(later[rank, INDEX_FIELDS], np.float64)
            for batch in range(0, spawns if odds[rank] else 0, BLOCK):
                n, its_owners, its_cells, count = min(BLOCK, spawns - batch), owners[batch:], cells[batch:], ZERO
                for i in range(n):
                    states[i], best[i] = boards[its_owners[i]] | its_cells[i] * u64(rank), 0.0
                for axis in range(len(slides.reorders)):
                    _slide_axis(states[:n], slides, axis, first, second, spare)
                    for after in (first, second):
                        keep(numbers, after[:n], sliders, count)
                        count = keep(after, after[:n], keys, count)
                symmetry_pass(keys[:count], geometry, flag(True))
                complete &= look_up(keys[:count], later[rank], places, tries)
                for i in range(count):
                    best[sliders[i]] = max(best[sliders[i]], known[places[i]])
                chance = odds[rank]
                for i in range(n):
                    sums[its_owners[i]] += chance * best[i]
        for i in range(len(boards)):
            sums[i] /= signed(bit_count(empties[i]))
    return complete


@kernel
def mark_open_slides(scratch: Scratch, slides: Slides, geometry: Geometry, states: Words, marks: Marks) -> None:
    first, second, spare = block(scratch, 1), block(scratch, 1), block(scratch, 1)
    kept = block(scratch, 2 * len(slides.reorders) + 1)
    for start in range(0, len(states), BLOCK):
        words, count = states[start : start + BLOCK], ZERO
        for axis in range(len(slides.reorders)):
            _slide_axis(words, slides, axis, first, second, spare)
            for after in (first, second):
                for i in range(len(words)):
                    spare[i] = after[i] if after[i] != WON else ZERO
                count = keep(after, spare[: len(words)], kept, count)
        symmetry_pass(kept[:count], geometry, flag(True))
        mark(kept[:count], marks)


@kernel
def best_slides(
    scratch: Scratch, slides: Slides, geometry: Geometry, states: Words, marks: Marks, known: Floats, values: Floats
) -> bool:
    first, second, spare, numbers = block(scratch, 1), block(scratch, 1), block(scratch, 1), block(scratch, 1)
    keys, sliders, complete = block(scratch, 3), block(scratch, 3), True
    for i in range(BLOCK):
        numbers[i] = i
    for start in range(0, len(states), BLOCK):
        words, best = states[start : start + BLOCK], values[start : start + BLOCK]
        for i in range(len(words)):
            best[i] = 0.0
        for axis in range(len(slides.reorders)):
            _slide_axis(words, slides, axis, first, second, spare)
            count = ZERO
            for after in (first, second):
                for i in range(len(words)):
                    spare[i] = after[i] if after[i] != WON else ZERO
                    best[i] = max(best[i], 1.0 if after[i] == WON else 0.0)
                keep(numbers, spare[: len(words)], sliders, count)
                count = keep(after, spare[: len(words)], keys, count)
            symmetry_pass(keys[:count], geometry, flag(True))
            complete &= look_up_marked(keys[:count], marks, keys)
            for i in range(count):
                best[sliders[i]] = max(best[sliders[i]], known[keys[i]])
    return complete
