"""The rules as the kernels see them: masks and tables, which the plain rules fill."""

from collections.abc import Container, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from toolkit._engine.behaviour import Changes, changes, lane_lengths, line_changes, pair_changes
from toolkit._engine.packing import Floats, Packing, Words, packed_directions
from toolkit.errors import Unsupported
from toolkit.games import Dealer, Rules, slide_one_step
from toolkit.games.contract import independent_odds, merges_in_pairs
from toolkit.games.dealers import Hint
from toolkit.games.topology import Lane, Rectangle

Swap = tuple[np.uint64, np.uint64]  # exchange the bits under a mask with those a distance above them

TABLE_KEY_BITS = 20
TABLE_LINES = 300_000  # the plain rules fill a table of this size in about half a second
NO_TABLE = 2**63
_UNFINISHED = 2**64 - 1
LENGTH, TABLE, MASK, SHIFTS = range(4)  # the fields of a lane; its cells' shifts follow, from the wall on
_NOTHING: Words = np.zeros(0, np.uint64)


class Axis(NamedTuple):
    """A rectangle's rows or its columns, which are slid both ways at once. A lane is read from its lowest bits up."""

    lanes: int
    lane_step: np.uint64  # bits from one lane to the next
    mask: np.uint64  # the cells of the lowest lane
    folds: tuple[np.uint64, ...]  # two shifts that bring an oblong's column, three cells at most, into a line
    table: Words  # by line: what each of its two slides changes, 32 bits each. If empty, `Lanes` serve instead


class Lanes(NamedTuple):
    """Those of any topology, cell by cell. A line's number has its ranks as digits, the first cell lowest."""

    starts: Words  # by direction: its first lane
    fields: Words  # by lane. Its TABLE is where those of its length start below, or NO_TABLE
    opposed: Words  # by pair of directions: whether the second has the lanes of the first, reversed and with tables
    changes: Words  # by line: what its slide changes, and 32 bits higher what the opposite slide does
    points: Floats  # by line; empty unless asked for
    merge_points: Floats  # by two ranks, for lanes without a table


class Geometry(NamedTuple):
    """A packing and its slides. Its types never vary, so one compilation serves every board and game."""

    cells: int
    directions: int  # an even number: they are slid in pairs, and the last may have no lanes
    rectangle: bool
    side: int  # of a square, else 0
    bits: np.uint64
    ones: np.uint64  # a 1 in every cell
    target: np.uint64  # its rank, or 0. In the tables it stands for all larger tiles too
    small: np.uint64  # the highest rank that a board's skeleton leaves out
    final: np.uint64  # the rank that ends the game, or 0
    one_step: bool  # in lanes without a table, tiles move one cell, not to the wall
    in_lanes: bool  # spawns enter where a lane moved, not on any empty cell
    mirror: tuple[Swap, ...]  # these three give a rectangle's symmetries
    flip: tuple[Swap, ...]
    transpose: tuple[Swap, ...]
    tour: Words  # swaps through those of any other topology: mask, distance, and all ones unless that makes an image
    merges: Words  # by two ranks: what they merge into, or 0
    rows: Axis
    cols: Axis
    lanes: Lanes


def geometry(
    rules: Rules,
    packing: Packing,
    target_rank: int = 0,
    small_rank: int = 0,
    with_points: bool = False,
    tabled: bool = True,
) -> Geometry:
    """A question that has slides of its own needs none `tabled`."""
    bits, top, rectangle = packing.bits, packing.top_rank, isinstance(packing.topology, Rectangle)
    ceiling = target_rank or top
    changes(rules, packing.topology, top)
    rows, cols = sorted(packing.topology.shape) if rectangle else (0, 0)
    tables = {n: _axis_table(rules, top, ceiling, n) if rectangle and tabled else _NOTHING for n in {rows, cols}}
    row_mask, col_mask = _mask(range(cols), bits), _mask(range(0, rows * cols, cols or 1), bits)
    col_folds = tuple(np.uint64(cell * (cols - 1) * bits if cell < rows else 0) for cell in (1, 2))
    lanes = _lanes(rules, packing, ceiling, with_points, with_points or (tabled and not all(map(len, tables.values()))))
    pairs = pair_changes(rules.tiles, top if merges_in_pairs(rules) else 0)
    merges = np.zeros((top + 1, top + 1), np.uint64)
    merges[*pairs.before.T] = np.minimum(pairs.after[:, 0], ceiling) * (pairs.before != pairs.after).any(axis=1)
    return Geometry(
        cells=packing.cells,
        directions=len(lanes.starts) - 1,
        rectangle=rectangle,
        side=rows if rows == cols else 0,
        bits=np.uint64(bits),
        ones=np.uint64(sum(1 << shift for shift in packing.shifts.values())),
        target=np.uint64(target_rank),
        small=np.uint64(small_rank),
        final=np.uint64(rules.final_rank if rules.final_rank and rules.final_rank <= top else 0),
        one_step=rules.slide_rule is slide_one_step,
        in_lanes=bool(rules.spawns_in_lanes),
        mirror=_padded(_reversal(cols, bits, col_mask), 4),
        flip=_padded(_reversal(rows, cols * bits, row_mask), 2),
        transpose=_padded(_transposition(rows, bits) if rows == cols else [], 3),
        tour=np.array([] if rectangle else _tour(packing), np.uint64).reshape(-1, 3),
        merges=merges,
        rows=Axis(rows, np.uint64(cols * bits), np.uint64(row_mask), (np.uint64(0),) * 2, tables[cols]),
        cols=Axis(cols, np.uint64(bits), np.uint64(col_mask), col_folds, tables[rows]),
        lanes=lanes,
    )


def small_rank(rules: Rules, packing: Packing) -> int:
    """The highest that can spawn. From position to position is one step, so there is no use in leaving any out."""
    odds = None if packing.stocks else independent_odds(rules.dealer)
    return min(packing.top_rank, odds[-1][0]) if odds else 0


def _mask(places: Sequence[int], bits: int) -> int:
    return sum(((1 << bits) - 1) << (place * bits) for place in places)


def _as_words(lines: np.ndarray, bits: int) -> Words:
    """The first cell lowest."""
    words = np.zeros(len(lines), np.uint64)
    for place, ranks in enumerate(lines.T):
        words |= ranks.astype(np.uint64) << np.uint64(place * bits)
    return words


def _axis_table(rules: Rules, top_rank: int, ceiling: int, length: int) -> Words:
    bits = top_rank.bit_length()
    if length * bits > TABLE_KEY_BITS or (top_rank + 1) ** length > TABLE_LINES:
        return _NOTHING
    lines, table = line_changes(rules, top_rank, length), np.zeros(1 << (length * bits), np.uint64)
    table[_as_words(lines.before, bits)] = _both_ways(lines, ceiling, bits)
    return table


def _both_ways(lines: Changes, ceiling: int, bits: int) -> Words:
    """By line: the bits that its slide changes, and 32 bits higher those that the opposite slide does."""
    changed, length = lines.before ^ np.minimum(lines.after, ceiling), lines.before.shape[1]
    by_ranks = _as_words(changed[:, ::-1], bits).reshape((int(lines.before.max()) + 1,) * length)
    return _as_words(changed, bits) | by_ranks.T.ravel() << np.uint64(32)


def _lanes(rules: Rules, packing: Packing, ceiling: int, with_points: bool, tabled: bool) -> Lanes:
    top, topology = packing.top_rank, packing.topology
    # Without a table, the kernels know how the two shipped rules slide.
    lengths = [n for n in lane_lengths(topology) if not merges_in_pairs(rules) or (top + 1) ** n <= TABLE_LINES]
    tables = {length: line_changes(rules, top, length) for length in lengths if tabled}
    first = dict(zip(tables, np.cumsum([0, *(len(table.before) for table in tables.values())]).tolist(), strict=False))
    by_direction = [[lane for lane in topology.lanes[way] if lane[1:]] for way in packed_directions(topology)]
    fields, starts = [], [0]
    for lanes in by_direction:
        for lane in lanes:
            shifts = [packing.shifts[cell] for cell in lane]
            mask = _mask([shift // packing.bits for shift in shifts], packing.bits)
            fields.append(
                [len(lane), first.get(len(lane), NO_TABLE), mask, *shifts, *[0] * (packing.cells - len(lane))]
            )
        starts.append(len(fields))
    opposed = [
        _are_opposed(lanes, others, tables)
        for lanes, others in zip(by_direction[::2], [*by_direction[1::2], []], strict=False)
    ]
    pairs = pair_changes(rules.tiles, top if merges_in_pairs(rules) else 0)
    return Lanes(
        np.array(starts + starts[-1:] * (1 - len(starts) % 2), np.uint64),
        np.array(fields, np.uint64).reshape(-1, SHIFTS + packing.cells),
        np.array(opposed, np.uint64),
        np.concatenate([_NOTHING, *(_both_ways(table, ceiling, packing.bits) for table in tables.values())]),
        np.concatenate([np.zeros(0), *(table.points for table in tables.values() if with_points)]),
        pairs.points.reshape(-1, int(pairs.before.max()) + 1).T.copy(),
    )


def _are_opposed(lanes: list[Lane], others: list[Lane], tables: Container[int]) -> bool:
    return {lane[::-1] for lane in lanes} == set(others) and all(len(lane) in tables for lane in lanes)


def _transposition(side: int, bits: int) -> list[tuple[int, int]]:
    """One swap for each diagonal above the main one."""
    diagonals = {off: [row * side + row + off for row in range(side - off)] for off in range(1, side)}
    return [(_mask(places, bits), off * (side - 1) * bits) for off, places in diagonals.items()]


def _reversal(lanes: int, step: int, lane_mask: int) -> list[tuple[int, int]]:
    """Reverse the order of lanes: exchange the two halves, then the halves of those, and so on."""
    swaps, starts = [], [0]
    while lanes > 1:
        half = lanes // 2
        mask = sum(lane_mask << ((start + lane) * step) for start in starts for lane in range(half))
        swaps.append((mask, (lanes - half) * step))
        starts += [start + lanes - half for start in starts]
        lanes = half
    return swaps


def _padded(swaps: list[tuple[int, int]], count: int) -> tuple[Swap, ...]:
    return tuple((np.uint64(mask), np.uint64(distance)) for mask, distance in (swaps + [(0, 0)] * count)[:count])


def _tour(packing: Packing) -> list[tuple[int, int, int]]:
    """From each image to one that has not been visited, by the symmetry that takes the fewest swaps."""
    place = {cell: shift // packing.bits for cell, shift in packing.shifts.items()}
    group = [tuple(place[moved[cell]] for cell in place) for moved, _ in packing.topology.symmetries]
    steps = sorted(((_swaps(moved), moved) for moved in group[1:]), key=lambda step: len(step[0]))
    here, visited, tour = group[0], {group[0]}, []
    while len(visited) < len(group):
        options = ((swaps, tuple(moved[there] for there in here)) for swaps, moved in steps)
        swaps, here = next(option for option in options if option[1] not in visited)
        visited.add(here)
        for number, (places, distance) in enumerate(swaps, 1):
            tour.append((_mask(places, packing.bits), distance * packing.bits, _UNFINISHED * (number < len(swaps))))
    return tour + [(0, 0, _UNFINISHED)] * (-len(tour) % 4)


def _swaps(destinations: Sequence[int]) -> list[tuple[list[int], int]]:
    """A permutation as exchanges of some places with those a distance above them."""
    bound_for, swaps = list(destinations), []

    def useful(distance: int) -> list[int]:
        places: list[int] = []
        for low in range(len(bound_for) - distance):
            if low - distance not in places and (bound_for[low] == low + distance or bound_for[low + distance] == low):
                places.append(low)
        return places

    while bound_for != sorted(bound_for):
        distance = max(range(1, len(bound_for)), key=lambda distance: len(useful(distance)))
        swaps.append((useful(distance), distance))
        for low in swaps[-1][0]:
            bound_for[low], bound_for[low + distance] = bound_for[low + distance], bound_for[low]
    return swaps


class Deals(NamedTuple):
    """A *situation* is a stock's number times the number of ranks, plus the top rank on the board."""

    following: Words  # by situation and rank: the tag of the stock once that rank is dealt, or 0 if it cannot be
    odds: Floats  # by situation and hint
    chances: Floats  # by hint and rank. Ranks that the packing lacks are left out
    hint_counts: Words  # by situation


@lru_cache(maxsize=4)
def deals(dealer: Dealer, packing: Packing) -> Deals:
    ranks = packing.top_rank + 1
    draws = {
        (tag >> packing.board_bits) * ranks + top: dealer.draws(stock, top)
        for stock, tag in packing.tags.items()
        for top in range(ranks)
    }
    hints: dict[Hint, int] = {}
    following = np.zeros((max(draws) + 1, ranks), np.uint64)
    odds = np.zeros((len(following), len({draw.hint for options in draws.values() for draw in options})))
    for situation, options in draws.items():
        tags: dict[int, int] = {}
        for probability, hint, stock in options:
            odds[situation, hints.setdefault(hint, len(hints))] += float(probability)
            tag = packing.tags[dealer.settled(stock)]
            if any(tags.setdefault(rank, tag) != tag for rank, _ in hint):
                raise Unsupported(
                    "the tile that a dealer deals must decide its next stock, but two of its draws differ"
                )
            following[situation, [rank for rank, _ in hint if rank < ranks]] = tag
    chances = np.array([[float(dict(hint).get(rank, 0)) for rank in range(ranks)] for hint in hints])
    return Deals(following, odds, chances, np.count_nonzero(odds, axis=1).astype(np.uint64))
