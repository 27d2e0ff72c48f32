"""The two slide rules as circuits on one lane, whose first cell is at the wall.

Which ranks merge comes from the game's tiles, so the circuits know no game by name.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from toolkit.games.rules import SlideRule
from toolkit.games.slides import slide_one_step, slide_to_wall
from toolkit.games.tiles import Tiles
from toolkit.sat.circuit import FALSE, TRUE, Formula, Literal, OneOf

Content = OneOf[int]  # of a cell: exactly one rank holds, with 0 for empty
Lane = Sequence[Content]

EMPTY: Content = {0: TRUE}


class Slid(NamedTuple):
    lane: Lane
    merges: list[OneOf[int]]  # for each place where two tiles can merge, the rank that they make if they do


def is_empty(cell: Content) -> Literal:
    return cell.get(0, FALSE)


class Slider:
    """The slides of a board on which no merge can make a rank above `top`."""

    def __init__(self, formula: Formula, tiles: Tiles, top: int) -> None:
        self._formula, self._tiles, self._top = formula, tiles, top

    def merged(self, first: Content, second: Content) -> OneOf[int]:
        """The rank that two cells merge into, if they do."""
        span, both = self._tiles.merge_span, self._formula.all_of
        return self._formula.any_by_key(
            (made, both(first[rank], second[partner]))
            for rank in first
            for partner in range(rank - span, rank + span + 1)
            if partner in second and 0 < (made := self._tiles.merge(rank, partner)) <= self._top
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


CIRCUITS: dict[SlideRule, Callable[[Slider, Lane], Slid]] = {
    slide_to_wall: Slider.to_wall,
    slide_one_step: Slider.one_step,
}
