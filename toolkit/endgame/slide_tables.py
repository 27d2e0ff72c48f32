"""An endgame's slides as tables, which its plain rules fill.

An *axis* is up to two directions with the same lanes. Its *view* of a word has the cells in the order of those lanes,
so that a few adjacent bits, a *field*, hold one lane or several short ones. A field's table gives its cells after
each of the two slides, back in their places, and so the fields of an axis together give the afterstate.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache, reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from toolkit._engine.packing import WORD_BITS, Words
from toolkit.endgame.formations import Cells
from toolkit.endgame.problem import EndgameProblem
from toolkit.games.board import Cell
from toolkit.games.topology import Lane

AT_ONCE = 4  # fields of an axis, and pieces of a word, that one pass of a kernel looks up
FIELD_BITS = 12  # short lanes share a field up to this width, at which its table still fits the first-level cache
START, SHIFT, MASK = range(3)  # the columns of `Slides.fields`
FORBIDDEN, WINNING = 1 << 63, 1 << 62


class Slides(NamedTuple):
    axes: Words  # by axis: its first field, and last the end. Each has a multiple of AT_ONCE
    fields: Words
    results: Words  # from a field's START, by its bits: two words
    views: Words  # by axis, piece of a word, and its bits: those bits in the view
    reorders: Words  # by axis: whether its view differs from the word
    piece_bits: np.uint64
    forbidden: np.uint64  # a result with this bit is not allowed
    winning: np.uint64  # a result with all these bits wins
    masks: Words  # pairs of a mask and a pattern. If there are any, an afterstate must match one
    goals: Words  # likewise; an afterstate that matches one wins


@lru_cache(maxsize=1)  # both passes need them
def slide_tables(problem: EndgameProblem) -> Slides:
    packing, restriction = problem.packing, problem.restriction
    piece_bits, filler = -(-packing.board_bits // AT_ONCE), _LaneTables(problem)
    results, fields, axes, views, reorders = [np.zeros((1, 2), np.uint64)], list[list[int]](), [0], [], []
    for lanes in _axes(problem):
        order: list[Cell] = []
        for field in _fields(lanes, problem):
            cells = [cell for lane, _ in field for cell in filler.cells(lane)]
            fields.append([2 * sum(map(len, results)), len(order) * packing.bits, 2 ** (len(cells) * packing.bits) - 1])
            tables = [np.stack([filler.table(lane), filler.table(other, lane)], axis=1) for lane, other in field]
            results.append(reduce(lambda low, high: (high[:, None] | low).reshape(-1, 2), tables))
            order += cells
        fields += [[0, 0, 0]] * (-len(fields) % AT_ONCE)
        axes.append(len(fields))
        sources = [packing.shifts[cell] + bit for cell in order for bit in range(packing.bits)]
        views.append(_view(sources, piece_bits))
        reorders.append(sources != sorted(sources))
    return Slides(
        np.array(axes, np.uint64),
        np.array(fields, np.uint64),
        np.concatenate(results).ravel(),
        np.array(views, np.uint64),
        np.array(reorders, np.uint64),
        np.uint64(piece_bits),
        np.uint64(filler.forbidden),
        np.uint64(filler.winning),
        _patterns(problem, restriction.masks, restriction.large),
        _patterns(problem, restriction.halves, restriction.rank - 1),
    )


Opposed = tuple[Lane, Lane | None]  # the same cells in the two directions of an axis; None if there is no second


def _axes(problem: EndgameProblem) -> Iterator[list[Opposed]]:
    topology, alike = problem.restriction.topology, defaultdict(list)
    for lanes in topology.lanes.values():
        alone = [(cell,) for cell in set(topology.cells).difference(*lanes)]
        by_cells = {frozenset(lane): lane for lane in [*lanes, *alone] if not problem.fixed.issuperset(lane)}
        alike[frozenset(by_cells)].append(by_cells)
    for directions in alike.values():
        for first, second in zip(directions[::2], [*directions[1::2], None], strict=False):
            yield [(lane, second[cells] if second else None) for cells, lane in first.items()]


def _fields(lanes: list[Opposed], problem: EndgameProblem) -> list[list[Opposed]]:
    shifts, fields, bits = problem.packing.shifts, list[list[Opposed]](), FIELD_BITS
    for pair in sorted(lanes, key=lambda pair: min(shifts.get(cell, WORD_BITS) for cell in pair[0])):
        width = problem.packing.bits * len(set(pair[0]) - problem.fixed)
        if bits + width > FIELD_BITS:
            fields, bits = [*fields, []], 0
        fields[-1].append(pair)
        bits += width
    return fields


def _view(sources: list[int], piece_bits: int) -> Words:
    """`sources` has, for each bit of the view, that of the word."""
    tables, keys = np.zeros((AT_ONCE, 1 << piece_bits), np.uint64), np.arange(1 << piece_bits, dtype=np.uint64)
    for place, source in enumerate(sources):
        piece, bit = divmod(source, piece_bits)
        tables[piece] |= (keys >> np.uint64(bit) & np.uint64(1)) << np.uint64(place)
    return tables


def _patterns(problem: EndgameProblem, options: tuple[Cells, ...], rank: int) -> Words:
    """For "one of these sets of cells holds nothing but this rank". Empty if the fixed cells already see to that."""
    shifts, cell_mask = problem.packing.shifts, (1 << problem.packing.bits) - 1
    ones = [sum(1 << shifts[cell] for cell in cells - problem.fixed) for cells in options]
    pairs = [(cell_mask * some, problem.codes[rank] * some) for some in ones if all(ones) and rank in problem.codes]
    return np.array(pairs, np.uint64).reshape(-1, 2)


class _LaneTables:
    def __init__(self, problem: EndgameProblem) -> None:
        self._problem, self._lines = problem, cache(self._slid_lines)
        # A board that fills the word has no room for flags. But no afterstate is all ones, since it has an empty cell.
        self.forbidden, self.winning = (FORBIDDEN, WINNING) if problem.packing.board_bits <= 62 else (0, 2**64 - 1)

    def cells(self, lane: Lane) -> list[Cell]:
        """Those in the word, from the lowest bits up."""
        return sorted(set(lane) - self._problem.fixed, key=self._problem.packing.shifts.__getitem__)

    def _slid_lines(self, fixed: tuple[bool, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every line with large tiles in these places: its codes, its ranks after the slide, and if that is allowed."""
        problem, slide = self._problem, self._problem.restriction.slide_line
        lines = list(product(*([problem.restriction.large] if is_fixed else problem.ranks for is_fixed in fixed)))
        slid = list(map(slide, lines))
        after = np.array([line or before for line, before in zip(slid, lines, strict=True)])
        return np.searchsorted(problem.ranks, lines), after, np.array([line is not None for line in slid])

    def table(self, lane: Lane | None, same_cells: Lane = ()) -> Words:
        """By the lane's bits in the view. Without a lane, `same_cells` stay as they are."""
        problem, packing, restriction = self._problem, self._problem.packing, self._problem.restriction
        cells = self.cells(lane or same_cells)
        table = np.zeros(1 << (len(cells) * packing.bits), np.uint64)
        if lane is None:
            keys = np.arange(len(table), dtype=np.uint64)
            for place, cell in enumerate(cells):
                table |= (keys >> np.uint64(place * packing.bits)) % np.uint64(1 << packing.bits) << packing.shifts[
                    cell
                ]
            return table
        before, after, allowed = self._lines(tuple(cell in problem.fixed for cell in lane))
        # A rank without a code is made only by a slide that wins, or in a line that never occurs.
        codes = np.minimum(np.searchsorted(problem.ranks, abs(after)), len(problem.ranks) - 1).astype(np.uint64)
        keys, results = np.zeros(len(after), np.intp), np.zeros(len(after), np.uint64)
        for place, cell in enumerate(lane):
            if cell in problem.fixed:
                allowed = allowed & (abs(after[:, place]) == restriction.large)
            else:
                keys |= before[:, place] << cells.index(cell) * packing.bits
                results |= codes[:, place] << np.uint64(packing.shifts[cell])
            if restriction.counts(cell):
                results[after[:, place] == -restriction.rank] |= np.uint64(self.winning)
        results[~allowed] |= np.uint64(self.forbidden)
        table[keys] = results
        return table
