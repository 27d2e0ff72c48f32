"""Boards of millions of cells, on the compiled lane kernel. They know the rules, and nothing of any reduction.

`ArrayBoard` changes in place and can take moves back, for searches and long games. `ArrayRules` serves the toolkit's
referee, which wants a new board after each move, and takes tiles of any size.
"""

from collections import Counter
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit._compiling import compiled, helper, inlined
from toolkit._engine.lanes import Array, merge_table, mixed, slide_lane
from toolkit.errors import TooLarge, Unsupported
from toolkit.games import DIRECTIONS, Afterstate, Board, Rules, get_rules
from toolkit.games.board import Cell
from toolkit.games.contract import merges_in_pairs, require_like, require_parts
from toolkit.games.slides import slide_one_step
from toolkit.games.tiles import PowersOfTwo, Tiles
from toolkit.games.topology import Rectangle

FIELD_BITS = 21
FIELD = 2**FIELD_BITS - 1
_CHUNK = 128  # cells that are compared at once

MARKER = 255  # the rank of a tile that merges with nothing
MAX_RANK = 200  # no board that fits in memory can merge its way from here to the marker's rank


class Slid(NamedTuple):
    changes: Array  # for `undo`
    entry: Cell  # the far end of the first lane that moved: in every game, a tile may spawn there


class ArrayBoard:
    """A board on which a move costs only the lines that it changes. `marked` lists the ranks that a marker stands for.

    Under both slide rules, a lane moves exactly if some tile has a gap before it or a neighbour to merge with. So the
    board counts such neighbours for each lane, and corrects the counts around each cell that changes.
    """

    def __init__(self, ranks: Array, rules: Rules, marked: frozenset[int] = frozenset()) -> None:
        require_parts(rules, "an array board", ignoring=["score"])
        if not merges_in_pairs(rules) or (rules.topology, rules.walls, rules.depth) != (Rectangle, (), 1):
            raise Unsupported("an array board has only the slide rules of 2048 and Threes!, on a plain rectangle")
        if max([ranks.max(), *marked]) > MAX_RANK or max(ranks.shape) > FIELD:
            raise TooLarge(f"an array board takes tiles up to rank {MAX_RANK}, and sides up to {FIELD:,}")
        self.ranks = np.array(ranks, np.uint8, order="C")
        self._transposed = np.array(self.ranks.T, order="C")  # a column is then as quick to read as a row
        self._one_step, self._final_rank = rules.slide_rule is slide_one_step, rules.final_rank or MARKER
        self._merges, pairs = _tables(rules.tiles, marked)
        self._tallies, self._census = np.zeros((2, max(ranks.shape)), np.int64), np.zeros(MARKER + 1, np.int64)
        self._fingerprint = np.zeros(2, np.uint64)
        counts = pairs, self._tallies, self._census
        _scan(self.ranks, *counts)
        self._arrays = self.ranks, self._transposed, *counts, self._fingerprint

    @property
    def fingerprint(self) -> bytes:
        """128 bits that stand for the board, among those that came from the same start."""
        return self._fingerprint.tobytes()

    @property
    def gaps(self) -> int:
        return int(self._census[0])

    @property
    def top_rank(self) -> int:
        return len(self._census[1:MARKER].astype(bool).tobytes().rstrip(b"\0"))

    @property
    def doubts(self) -> int:
        """How many neighbours could merge if the markers were real tiles."""
        return int((self._tallies >> 2 * FIELD_BITS).sum())

    def directions(self) -> list[str]:
        """The legal slides."""
        if self.top_rank >= self._final_rank:
            return []
        axes = np.bitwise_or.reduce(self._tallies, axis=1).tolist()
        fields = [axis >> shift & FIELD for axis in axes for shift in (0, FIELD_BITS)]
        return [direction for direction, field in zip(DIRECTIONS, fields, strict=True) if field]

    def slide(self, direction: str) -> Slid:
        """Make one of the legal slides."""
        vertical, backwards = divmod(DIRECTIONS.index(direction), 2)
        lines = self._transposed if vertical else self.ranks
        changes = _changes_of_slide(lines, self._tallies, vertical, backwards, self._one_step, self._merges)
        _exchange(changes, *self._arrays)
        lane, far_end = int(changes[0, vertical]), 0 if backwards else lines.shape[1] - 1
        return Slid(changes, (far_end, lane) if vertical else (lane, far_end))

    def place(self, cell: Cell, rank: int = MARKER) -> Array:
        """Put a tile, or else a marker, on a cell. The result is for `undo`."""
        changes = np.array([[*cell, rank]], np.int32)
        _exchange(changes, *self._arrays)
        return changes

    def repeat(self, direction: str, cell: Cell, rank: int, times: int) -> int:
        """Slide, and then put a tile on a cell, so many times. Returns how often that was done.

        It stops before a slide that is illegal, or that leaves the cell taken.
        """
        (rows, cols), (row, col) = self.ranks.shape, cell
        if not (0 <= row < rows and 0 <= col < cols and 0 < rank <= MAX_RANK):
            return 0
        vertical, backwards = divmod(DIRECTIONS.index(direction), 2)
        rules = self._one_step, self._merges, self._final_rank
        return _repeat(vertical, backwards, row, col, rank, times, *rules, *self._arrays)

    def undo(self, changes: Array) -> None:
        """Take back the latest slide or placement that still stands."""
        _exchange(changes, *self._arrays)


@cache
def _tables(tiles: Tiles, marked: frozenset[int]) -> tuple[Array, Array]:
    """What each two ranks merge into, and what they allow as neighbours."""
    merges = np.pad(merge_table(tiles, MARKER), (0, 1))
    slides = merges > 0
    slides[0, 1:] = True
    doubtful = np.zeros_like(slides)
    doubtful[MARKER] = merges[sorted(marked)].any(axis=0)
    doubtful[MARKER, MARKER] = doubtful[MARKER, sorted(marked)].any()
    fields = np.array([slides, slides.T, doubtful | doubtful.T], np.int64)
    return merges, fields[0] | fields[1] << FIELD_BITS | fields[2] << 2 * FIELD_BITS


# The loops of `ArrayBoard`. `changes` is an array of (row, column, rank). `pairs[first, second]` describes two
# neighbours in three fields: whether they let their line slide towards the first, whether towards the second, and
# whether one is a marker whose real tile could merge with the other. `tallies[0, row]` and `tallies[1, column]` add
# those up along each line.


@compiled
def _scan(grid: Array, pairs: Array, tallies: Array, census: Array) -> None:
    """Fill the last two, which start as zeros."""
    for row in range(grid.shape[0]):
        for col in range(grid.shape[1]):
            rank = grid[row, col]
            census[rank] += 1
            if col:
                tallies[0, row] += pairs[grid[row, col - 1], rank]
            if row:
                tallies[1, col] += pairs[grid[row - 1, col], rank]


@helper
def _close_up(line: Array, backwards: int, slid: Array) -> None:
    """If all gaps lie at the wall and nothing merges, a slide to the wall is a plain copy."""
    length, gaps = len(line), 0
    while not line[length - 1 - gaps if backwards else gaps]:
        gaps += 1
    tiles, places = (line[: length - gaps], slid[gaps:]) if backwards else (line[gaps:], slid[: length - gaps])
    slid[:] = 0
    for place in range(len(tiles)):
        places[place] = tiles[place]


@compiled
def _changes_of_slide(
    lines: Array, tallies: Array, vertical: int, backwards: int, one_step: bool, merges: Array
) -> Array:
    """The changes that a slide makes, lane by lane. `lines` is the grid, transposed if the slide is vertical."""
    length = lines.shape[1]
    wall, step = (length - 1, -1) if backwards else (0, 1)
    slid, made = np.empty(length, np.uint8), np.empty(length, np.uint8)
    changes, count = np.empty((length, 3), np.int32), 0
    for lane in range(len(lines)):
        tally = tallies[vertical, lane]
        if tally >> FIELD_BITS * backwards & FIELD:
            line = lines[lane]
            if one_step or tally >> FIELD_BITS * (1 - backwards) & FIELD:  # it could slide the other way too
                for place in range(length):
                    slid[place] = line[place]
                slide_lane(slid, None, wall, step, length, one_step, merges, made)
            else:
                _close_up(line, backwards, slid)
            if count + length > len(changes):
                changes = np.concatenate((changes, changes))
            count = _list_changes(line, slid, lane, vertical, changes, count)
    return changes[:count]


@helper
def _list_changes(line: Array, slid: Array, lane: int, vertical: int, changes: Array, count: int) -> int:
    for start in range(0, len(line), _CHUNK):
        old, new, differences = line[start : start + _CHUNK], slid[start : start + _CHUNK], 0
        for place in range(len(old)):
            differences |= old[place] ^ new[place]
        for place in range(len(old) if differences else 0):
            if old[place] != new[place]:
                changes[count, vertical], changes[count, 1 - vertical] = lane, start + place
                changes[count, 2] = new[place]
                count += 1
    return count


@inlined
def _random_bits(number: int) -> np.uint64:
    """It takes three rounds until every bit depends evenly on all of the number's."""
    nothing = np.uint64(0)
    return mixed(mixed(mixed(np.uint64(number), nothing), nothing), nothing)


@compiled
def _exchange(
    changes: Array,
    grid: Array,
    transposed: Array,
    pairs: Array,
    tallies: Array,
    census: Array,
    fingerprint: Array,
) -> None:
    """Swap the ranks in `changes` with the grid's, and update the rest. A second call takes the first back."""
    rows, cols = grid.shape
    for change in range(len(changes)):
        row, col, new = changes[change, 0], changes[change, 1], changes[change, 2]
        old = grid[row, col]
        grid[row, col], transposed[col, row], changes[change, 2] = new, new, old
        census[old] -= 1
        census[new] += 1
        if col:
            other = grid[row, col - 1]
            tallies[0, row] += pairs[other, new] - pairs[other, old]
        if col + 1 < cols:
            other = grid[row, col + 1]
            tallies[0, row] += pairs[new, other] - pairs[old, other]
        if row:
            other = grid[row - 1, col]
            tallies[1, col] += pairs[other, new] - pairs[other, old]
        if row + 1 < rows:
            other = grid[row + 1, col]
            tallies[1, col] += pairs[new, other] - pairs[old, other]
        for half in range(2):
            key = (2 * (row * cols + col) + half) * 256
            fingerprint[half] ^= _random_bits(key + old) ^ _random_bits(key + new)


@compiled
def _repeat(
    vertical: int,
    backwards: int,
    row: int,
    col: int,
    rank: int,
    times: int,
    one_step: bool,
    merges: Array,
    final_rank: int,
    grid: Array,
    transposed: Array,
    pairs: Array,
    tallies: Array,
    census: Array,
    fingerprint: Array,
) -> int:
    lines, spawn = transposed if vertical else grid, np.empty((1, 3), np.int32)
    for played in range(times):
        for ending in range(final_rank, MARKER):
            if census[ending]:
                return played
        changes = _changes_of_slide(lines, tallies, vertical, backwards, one_step, merges)
        _exchange(changes, grid, transposed, pairs, tallies, census, fingerprint)
        if grid[row, col] or not len(changes):
            _exchange(changes, grid, transposed, pairs, tallies, census, fingerprint)
            return played
        spawn[0, 0], spawn[0, 1], spawn[0, 2] = row, col, rank
        _exchange(spawn, grid, transposed, pairs, tallies, census, fingerprint)
    return times


Cells = NDArray[np.int32]


@compiled
def _slide_lanes(
    cells: Cells, lanes: int, lane_step: int, length: int, step: int, moved: NDArray[np.bool_], made: Cells
) -> int:
    """Slide the flat `cells` in place, against the sign of `step`. Fills `moved` and `made`; returns the merges."""
    merges = 0
    for lane in range(lanes):
        wall = lane * lane_step + (0 if step > 0 else -step * (length - 1))
        moved[lane], count = slide_lane(cells, None, wall, step, length, False, None, made[merges:])
        merges += count
    return merges


def slide_all(cells: Cells, direction: str) -> tuple[Cells, NDArray[np.bool_], Cells]:
    """The ranks after a slide of 2048, whether each lane moved, and the ranks that the merges made."""
    (rows, cols), after = cells.shape, cells.copy()
    lanes, lane_step, length, step = (rows, cols, cols, 1) if direction in "LR" else (cols, 1, rows, cols)
    moved, made = np.empty(lanes, np.bool_), np.empty(cells.size // 2, np.int32)
    merges = _slide_lanes(
        after.reshape(-1), lanes, lane_step, length, -step if direction in "RD" else step, moved, made
    )
    return after, moved, made[:merges]


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class ViewBoard(Board):
    """A board whose rows are views of one array, so that a move need not build them anew."""

    cells: Cells = field(kw_only=True)

    @classmethod
    def of(cls, cells: Cells) -> "ViewBoard":
        flat, cols = cells.reshape(-1).data, cells.shape[1]
        rows: Any = tuple([flat[first : first + cols] for first in range(0, cells.size, cols)])
        return cls(rows, PowersOfTwo(), cells=cells)

    def with_ranks(self, ranks: dict[Cell, int]) -> "ViewBoard":
        if not ranks:
            return self
        cells = self.cells.copy()
        view: Any = cells.data
        for cell, rank in ranks.items():
            view[cell] = rank
        return self.of(cells)


@dataclass(frozen=True, repr=False)
class ArrayRules(Rules):
    """The rules of 2048 with the compiled slide, for the referee to use on large boards."""

    @classmethod
    def like(cls, rules: Rules) -> "ArrayRules":
        require_like(rules, get_rules("2048"), "the referee's compiled slide", ignoring=["dealer"])
        return cls(*(getattr(rules, part.name) for part in fields(Rules)))

    def slide(self, board: Board, direction: str) -> Afterstate | None:
        if direction not in DIRECTIONS:
            return super().slide(board, direction)
        cells = board.cells if isinstance(board, ViewBoard) else np.array(board.ranks, np.int32)
        after, moved, made = slide_all(cells, direction)
        if not (lanes := moved.nonzero()[0].tolist()):
            return None
        vertical = direction in "UD"
        far_end = cells.shape[not vertical] - 1 if direction in "LU" else 0
        entries = tuple([(far_end, lane) if vertical else (lane, far_end) for lane in lanes])
        points = sum(count << rank for rank, count in Counter(made.tolist()).items())
        return Afterstate(ViewBoard.of(after), points, entries)
