"""Slide rules as circuits on one lane, whose first cell is at the wall.

The two shipped rules have circuits of polynomial size, which take their merges from the game's tiles. Any other rule
is tried on every line that can occur, and becomes a table.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from toolkit._arguments import arg
from toolkit.errors import TooLarge, Unsupported
from toolkit.games import Rules, Tiles, Topology, slide_one_step, slide_to_wall
from toolkit.games.board import Line
from toolkit.games.contract import check_tiles, checked_merge, checked_slide
from toolkit.games.rules import SlideRule
from toolkit.games.topology import Rectangle
from toolkit.sat.circuit import FALSE, TRUE, Formula, Literal, OneOf

Content = OneOf[int]  # of a cell: exactly one rank holds, with 0 for empty
Lane = Sequence[Content]

EMPTY: Content = {0: TRUE}
MAX_LINES = 100_000  # in the table of one lane


class Slid(NamedTuple):
    lane: Lane
    merges: list[OneOf[int]]  # for each place where two tiles can merge, the rank that they make if they do


def is_empty(cell: Content) -> Literal:
    return cell.get(0, FALSE)


class Merge(NamedTuple):
    """Ranks: the lowest and the highest that go into a merge, and the highest that comes out."""

    low: int
    high: int
    made: int


@contextmanager
def direct_search_advised() -> Iterator[None]:
    try:
        yield
    except Unsupported as reason:
        raise Unsupported(f"{reason}. The direct search ({arg('solver', 'direct')}) asks less of the rules") from None


def lane_lengths(topology: Topology) -> dict[str, tuple[int, ...]]:
    """By direction, rising. A rectangle may be too large to list its lanes."""
    if isinstance(topology, Rectangle):
        rows, cols = topology.shape
        return dict.fromkeys("LR", (cols,) * rows) | dict.fromkeys("UD", (rows,) * cols)
    return {direction: tuple(sorted(map(len, lanes))) for direction, lanes in topology.lanes.items()}


def alike_directions(topology: Topology) -> list[list[str]]:
    """Those whose lanes are equally long, so that one circuit can serve them."""
    groups = defaultdict(list)
    for direction, lengths in lane_lengths(topology).items():
        groups[lengths].append(direction)
    return list(groups.values())


@lru_cache(maxsize=4096)
def _pairs_with(tiles: Tiles, high: int) -> list[tuple[int, int, int]]:
    span = vars(type(tiles)).get("merge_span", high)  # an inherited one says nothing of a subclass's merges
    pairs = {pair for low in range(max(high - span, 1), high + 1) for pair in ((low, high), (high, low))}
    with direct_search_advised():
        return [(*pair, made) for pair in pairs if (made := checked_merge(tiles, *pair))]


@lru_cache(maxsize=256)
def merging_pairs(tiles: Tiles, top: int) -> list[tuple[int, int, int]]:
    """The ranks up to `top` that merge, in order: the one nearer the wall, the other, and what they make."""
    pairs = sorted(pair for high in range(1, top + 1) for pair in _pairs_with(tiles, high))
    with direct_search_advised():
        check_tiles(tiles, max([top, *(made for _, _, made in pairs)]))
    return pairs


@lru_cache(maxsize=16)
def _line_table(rules: Rules, length: int, top: int, total: int) -> dict[Line, Line]:
    values, lines = list(map(rules.tiles.value, range(top + 1))), dict[Line, int]({(): 0})
    for _ in range(length):
        shorter, lines = lines, {}
        for line, held in shorter.items():
            lines |= {(*line, rank): held + value for rank, value in enumerate(values) if held + value <= total}
            if len(lines) > MAX_LINES:
                raise TooLarge(
                    f"a slide rule of your own becomes a table of at most {MAX_LINES:,} lines, and a lane of "
                    f"{length:,} cells with tiles up to {rules.tiles.label(top)} has more"
                )
    with direct_search_advised():
        table = {line: checked_slide(rules, line)[0] for line in lines}
        check_tiles(rules.tiles, max(map(max, table.values())))
    return table


def line_table(rules: Rules, length: int, top: int, total: int) -> dict[Line, Line]:
    """What the slide rule makes of each line with ranks up to `top` and a sum up to `total`."""
    return _line_table(rules, length, top, min(total, length * rules.tiles.value(top)))


def table_merges(table: dict[Line, Line]) -> Iterable[Merge]:
    """All that a slide takes from a line and adds to it counts as one merge."""
    for line, slid in {(tuple(sorted(line)), tuple(sorted(slid))) for line, slid in table.items()}:
        if line != slid:
            before, after = Counter(filter(None, line)), Counter(filter(None, slid))
            yield Merge(min(before - after), line[-1], max(after - before))


class Slider:
    """The slides of a board on which no merge can make a rank above `top`."""

    def __init__(self, formula: Formula, tiles: Tiles, top: int) -> None:
        self._formula = formula
        self._partners: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        for rank, partner, made in merging_pairs(tiles, top):
            if made <= top:
                self._partners[rank].append((partner, made))

    def merged(self, first: Content, second: Content) -> OneOf[int]:
        """The rank that two cells merge into, if they do."""
        both = self._formula.all_of
        return self._formula.any_by_key(
            (made, both(first[rank], second[partner]))
            for rank in first
            for partner, made in self._partners[rank]
            if partner in second
        )

    def can_merge(self, first: Content, second: Content) -> Literal:
        return self._formula.any_of(*self.merged(first, second).values())

    def changes(self, lane: Lane) -> Literal:
        """Under both rules a lane changes if a tile has a gap before it, or a neighbour to merge with."""
        formula = self._formula
        return formula.any_of(
            *(formula.all_of(is_empty(ahead), -is_empty(behind)) for ahead, behind in pairwise(lane)),
            *(self.can_merge(ahead, behind) for ahead, behind in pairwise(lane)),
        )

    def to_wall(self, lane: Lane) -> Slid:
        """2048: merge each pair into its rear cell, then close the gaps."""
        formula = self._formula
        made: list[OneOf[int]] = [{}]
        merges = [FALSE]  # the tile merges with the nearest one ahead
        waiting = EMPTY  # the nearest tile ahead, unless it has merged
        for ahead, cell in pairwise(lane):
            alone = formula.all_of(-is_empty(ahead), -merges[-1])
            waiting = formula.select([(is_empty(ahead), waiting), (merges[-1], EMPTY), (alone, ahead)])
            made.append(self.merged(waiting, cell))
            merges.append(formula.any_of(*made[-1].values()))

        taken = [FALSE]  # the nearest tile behind merges with this one
        for behind, merge in zip(lane[:0:-1], merges[:0:-1], strict=True):
            taken.append(formula.any_of(merge, formula.all_of(is_empty(behind), taken[-1])))

        arrivals: list[list[tuple[Literal, Content]]] = [[] for _ in lane]
        settled: OneOf[int] = {0: TRUE}  # how many tiles come to rest ahead of this one, so where it lands
        for cell, new_tile, merge, gone in zip(lane, made, merges, reversed(taken), strict=True):
            survives = formula.all_of(-is_empty(cell), -merge, -gone)
            old_tile = {rank: literal for rank, literal in cell.items() if rank}
            for place, there in settled.items():
                arrivals[place] += [
                    (formula.all_of(there, merge), new_tile),
                    (formula.all_of(there, survives), old_tile),
                ]
            lands = formula.any_of(merge, survives)
            settled = formula.select([(lands, {n + 1: there for n, there in settled.items()}), (-lands, settled)])

        slid, vacant = [], FALSE
        for place, tiles in enumerate(arrivals):
            vacant = formula.any_of(vacant, settled.get(place, FALSE))
            slid.append(formula.select([*tiles, (vacant, EMPTY)]))
        return Slid(slid, made)

    def one_step(self, lane: Lane) -> Slid:
        """Threes!: the first tile that can move or merge, and all behind it, advance one cell."""
        formula, slid, made = self._formula, [], []
        stuck = TRUE  # no cell ahead has given way
        for cell, behind in pairwise([*lane, EMPTY]):
            new_tile = self.merged(cell, behind)
            made.append({rank: formula.all_of(stuck, literal) for rank, literal in new_tile.items()})
            merges = formula.all_of(stuck, self.can_merge(cell, behind))
            advances = formula.any_of(-stuck, is_empty(cell))
            stuck = formula.all_of(-advances, -merges)
            slid.append(formula.select([(advances, behind), (merges, new_tile), (stuck, cell)]))
        return Slid(slid, made)


class TableSlider:
    """Any slide rule, with one gate for each line. `table` is `line_table` by length, and `top` is as in `Slider`."""

    def __init__(self, formula: Formula, table: Callable[[int], dict[Line, Line]], top: int) -> None:
        self._formula, self._table, self._top = formula, table, top

    def _lines(self, lane: Lane) -> OneOf[Line]:
        """Which line the lane holds. Lines that begin alike share their first gates."""
        table, lines = self._table(len(lane)), dict[Line, Literal]({(): TRUE})
        for place, cell in enumerate(lane, 1):
            rest = (0,) * (len(lane) - place)
            lines = {
                (*line, rank): self._formula.all_of(so_far, held)
                for line, so_far in lines.items()
                for rank, held in cell.items()
                if (*line, rank, *rest) in table
            }
        return lines

    def changes(self, lane: Lane) -> Literal:
        table = self._table(len(lane))
        return self._formula.any_of(*(held for line, held in self._lines(lane).items() if table[line] != line))

    def slide(self, lane: Lane) -> Slid:
        table, lines = self._table(len(lane)), self._lines(lane).items()
        # A line can pass the top only after play has stopped.
        outcomes = [(table[line] if max(table[line]) <= self._top else line, held) for line, held in lines]
        places = range(len(lane))
        return Slid([self._formula.any_by_key((line[place], held) for line, held in outcomes) for place in places], [])


CIRCUITS: dict[SlideRule, Callable[[Slider, Lane], Slid]] = {
    slide_to_wall: Slider.to_wall,
    slide_one_step: Slider.one_step,
}
