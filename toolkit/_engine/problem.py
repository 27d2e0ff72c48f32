"""What a sweep is to cover: the rules, the size, the starts and the limits, checked once."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from math import comb
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit._engine import tables
from toolkit._engine.behaviour import changes, possible_draws, rank_bounds, reachable_stocks
from toolkit._engine.moves import MoveModel, move_model
from toolkit._engine.packing import Floats, Packing, Words
from toolkit.errors import TooLarge
from toolkit.games import Dealer, Rules, Stock, Topology, get_rules
from toolkit.games.board import checked_shape, whole_number
from toolkit.games.contract import independent_odds, merges_in_pairs, require_parts
from toolkit.games.dealers import CARDS
from toolkit.games.rules import Position
from toolkit.theory.counting import target_rank

Filter = Callable[[Words, Packing], NDArray[np.bool_]]
Slider = Callable[[Words, Any], int]  # posts the afterstates of states to an `Outbox`, and says how many it did

MAX_OPENINGS = 15_000_000  # kylen314's on 3x4 are within this
MAX_PACKED_CELLS, MAX_DIRECTIONS = 16, 12
UNBOUNDED = 31  # stands for the top rank where none is known


class BitmapSlides(NamedTuple):
    """A question's slides, for layers that are bitmaps. The second argument of each is the `Marks` of afterstates."""

    mark: Callable[[Words, Any], None]  # marks the least images of the states' afterstates
    best: Callable[[Words, Any, Floats, Floats], bool]  # from their values, fills the states'. False if one is missing


class Tally(NamedTuple):
    """The counts of one layer."""

    tile_sum: int
    states: list[int]  # by 2 * largest rank + whether dead; empty if the sweep is not counting
    raw_states: int
    afterstates: int
    boards: int


def checked_game(rows: int, cols: int, game: str | Rules, scored: bool = True) -> tuple[Rules, tuple[int, int]]:
    rules = get_rules(game)
    require_parts(rules, "solving" if scored else "counting", ignoring=() if scored else ["score"])
    size = checked_shape(rows, cols, least=1)
    if len(topology := rules.on(*size)) > MAX_PACKED_CELLS:
        raise TooLarge(f"{problem_title(rules, size)} is too large: the limit here is {MAX_PACKED_CELLS} cells")
    if len(topology.directions) > MAX_DIRECTIONS:
        raise TooLarge(f"{rules} has {len(topology.directions)} directions, and the limit here is {MAX_DIRECTIONS}")
    rules.opening_sizes(*size)
    return rules, size


def check_openings(rules: Rules, size: tuple[int, int]) -> None:
    kinds = len({rank for _, (rank,), _ in rules.dealer.openings(1)})
    ways = sum(comb(len(rules.on(*size)), tiles) * kinds**tiles for tiles in rules.opening_sizes(*size))
    if ways > MAX_OPENINGS:
        raise TooLarge(
            f"{problem_title(rules, size)} has up to {ways:,} openings, and the limit here is {MAX_OPENINGS:,}",
            advice="; choose a smaller shape, or give toolkit.solve a board to start from",
        )


@lru_cache(maxsize=2)
def opening_classes(rules: Rules, size: tuple[int, int]) -> dict[Position, Fraction]:
    """The first positions up to symmetry, with their probabilities."""
    check_openings(rules, size)
    classes: dict[Position, Fraction] = defaultdict(Fraction)
    model = move_model(rules)
    for probability, position in rules.opening_positions(*size):
        classes[model.canonical(position)] += probability
    return dict(classes)


def problem_title(rules: Rules, size: tuple[int, int], target: int | None = None, max_sum: int | None = None) -> str:
    to_target = f" to {rules.tiles.label(rules.tiles.rank(target))}" if target else ""
    to_sum = f" up to the tile sum {max_sum:,}" if max_sum else ""
    return f"{rules} on {size[0]}x{size[1]}{to_target}{to_sum}"


@dataclass(frozen=True)
class Problem:
    """Boards that hold the `target` or a larger tile, or whose sum passes `max_sum`, are left out.

    So are the nodes for which `keep(words, packing)` is false. It gets least images, so it must treat symmetric boards
    alike. The backward pass gives a move to such a node the value 0, which for a chance of winning forbids it.
    """

    rules: Rules
    shape: tuple[int, int]  # of one plane
    target: int | None = None
    max_sum: int | None = None
    starts: tuple[Position, ...] | None = None  # in place of the openings; all lie below the target
    keep: Filter | None = None

    @classmethod
    def checked(cls, rows: int, cols: int, game: str | Rules, target: int | None, max_sum: int | None) -> "Problem":
        whole = cls(*checked_game(rows, cols, game, scored=False))
        if whole.model.after_spawn:
            check_openings(whole.rules, whole.shape)
        if target is not None:
            least = whole.rules.tiles.value(whole.first_spawns[-1 if whole.rules.cards else 0] + 1)
            target = whole.rules.tiles.value(target_rank(target, whole.rules, least=least))
        return cls(whole.rules, whole.shape, target, None if max_sum is None else whole_number(max_sum, "max_sum", 1))

    def __str__(self) -> str:
        title = problem_title(self.rules, self.shape, self.target, self.max_sum)
        return title if self.starts is None else f"{title} from the given board"

    @cached_property
    def topology(self) -> Topology:
        return self.rules.on(*self.shape)

    @cached_property
    def cells(self) -> int:
        return len(self.topology)

    @cached_property
    def model(self) -> MoveModel:
        return move_model(self.rules)

    # How large the tiles can get.

    @cached_property
    def _opening_hands(self) -> set[tuple[int, Stock]]:
        """The ranks and stocks of a dealer that opens otherwise than it goes on."""
        if type(dealer := self.rules.dealer).openings is Dealer.openings or self.starts is not None:
            return set()
        sizes = self.rules.opening_sizes(*self.shape)
        return {(max(ranks), stock) for size in sizes for _, ranks, stock in dealer.openings(size)}

    @cached_property
    def _first_stocks(self) -> frozenset[Stock]:
        given = (start.stock for start in self.starts or ())
        return frozenset([self.rules.dealer.fresh(0), *given, *(stock for _, stock in self._opening_hands)])

    def _dealt(self, top_rank: int) -> Iterable[int]:
        """The ranks that may be dealt while no tile passes this one."""
        dealer = self.rules.dealer
        if odds := independent_odds(dealer):
            yield from dict(odds)
            return
        try:
            yield from (rank for draw in possible_draws(dealer, self._first_stocks, top_rank) for rank, _ in draw.hint)
        except TooLarge:  # then `packing` refuses too, and only the plain rules can solve the game
            yield from (rank for draw in dealer.draws(dealer.fresh(top_rank), top_rank) for rank, _ in draw.hint)

    @cached_property
    def first_spawns(self) -> list[int]:
        """The ranks that can spawn before any tile is large, rising."""
        return sorted({*self._dealt(0), *(rank for rank, _ in self._opening_hands), *CARDS * bool(self.rules.cards)})

    @cached_property
    def _limit_rank(self) -> int | None:
        return min(
            (self.rules.tiles.rank_at_most(limit) for limit in (self.target, self.max_sum) if limit), default=None
        )

    @cached_property
    def _bounds(self) -> list[int] | None:
        """Rising. None if no bound is known, as when ever larger tiles spawn."""
        held = [sorted(start.board.tile_ranks() + [0] * len(start.board.empty_cells())) for start in self.starts or ()]
        floors = [max(ranks) for ranks in zip([self.first_spawns[-1]] * self.cells, *held, strict=True)]
        last = self.rules.final_rank and max(1, self.rules.final_rank - 1)
        bounds = rank_bounds(self.rules, self.topology, floors, last)
        if bounds is None and self._limit_rank:
            bounds = rank_bounds(self.rules, self.topology, floors, min(self._limit_rank, last or self._limit_rank))
        if bounds is None or all(rank <= floors[0] for rank in self._dealt(min(bounds[-1], last or bounds[-1]))):
            return bounds
        if not last:
            return None
        made = (int(possible.after.max()) for possible in changes(self.rules, self.topology, last))
        return [max(floors[-1], *made, *self._dealt(last))] * self.cells

    @cached_property
    def envelope(self) -> list[int]:
        """The highest rank that the largest tile can have, then the second largest, and so on."""
        highest = max([UNBOUNDED, self._limit_rank or 0, *(start.board.top_rank for start in self.starts or ())])
        return self._bounds[::-1] if self._bounds else [highest] * self.cells

    @cached_property
    def endless(self) -> bool:
        return not self._bounds and self._limit_rank is None

    @cached_property
    def made_rank(self) -> int:
        """The highest rank that a word must hold. The target's stands for all larger ones too."""
        highest = self.envelope[0] if self._limit_rank is None else min(self.envelope[0], self._limit_rank)
        return max(highest, self.first_spawns[-1] if self.model.after_spawn else 1)

    @cached_property
    def target_rank(self) -> int:
        """0 if there is no target, or if it lies out of reach."""
        rank = self.rules.tiles.rank(self.target or 0)
        return rank if rank <= self.made_rank else 0

    @cached_property
    def top_rank(self) -> int:
        """The highest rank on a board that counts."""
        return self.target_rank - 1 if self.target_rank else self.made_rank

    def largest_sum(self, top_rank: int) -> int:
        """No board with a larger sum can be without a tile above `top_rank`."""
        return sum(self.rules.tiles.value(min(rank, top_rank)) for rank in self.envelope)

    @cached_property
    def last_sum(self) -> int:
        """No layer lies past this sum."""
        envelope = self.largest_sum(self.top_rank)
        return min(envelope, self.max_sum or envelope)

    # What the kernels get.

    @cached_property
    def packing(self) -> Packing:
        """With room for `made_rank`, so that no cell ever overflows."""
        if self.endless:
            cause = (
                "may make ever larger tiles" if merges_in_pairs(self.rules) else "has too many lines to bound its tiles"
            )
            raise TooLarge(f"{self} {cause}; give a tile to stop at")
        stocks = (
            reachable_stocks(self.rules.dealer, self._first_stocks, self.made_rank) if self.model.after_spawn else ()
        )
        return Packing(self.topology, self.made_rank, stocks)

    @cached_property
    def geometry(self) -> tables.Geometry:
        return tables.geometry(self.rules, self.packing, self.target_rank, tables.small_rank(self.rules, self.packing))

    @property
    def slider(self) -> Slider | None:
        """A subclass's own kernel, if what it allows depends on the slide and not only on the afterstate."""
        return None

    @property
    def bitmap_slides(self) -> BitmapSlides | None:
        """A subclass's own kernels, if its layers are best held as bitmaps.

        It must have `starts`, no `keep`, afterstates as nodes, and one column of values: a mean over the spawns.
        """
        return None

    @cached_property
    def deals(self) -> tables.Deals:
        return tables.deals(self.rules.dealer, self.packing)

    @cached_property
    def least_tops(self) -> dict[int, int]:
        """For each rank that can spawn, rising: the least that a board's largest tile must have for that."""
        tops = dict.fromkeys(self.first_spawns, 0)
        if not independent_odds(dealer := self.rules.dealer) and not self.endless:
            for top in range(1, min(self.top_rank + 1, self.rules.final_rank or self.top_rank + 1)):
                for hint in {draw.hint for stock in self.packing.stocks for draw in dealer.draws(stock, top)}:
                    tops = dict.fromkeys(dict(hint), top) | tops
        return dict(sorted(tops.items()))

    @cached_property
    def spawns(self) -> dict[int, int]:
        """Rank to value, for the spawns that leave a board that counts."""
        return {rank: self.rules.tiles.value(rank) for rank in self.least_tops if rank <= self.top_rank}

    def following_sums(self, tile_sum: int) -> dict[int, int]:
        """By the rank that may spawn on a board with this sum: the layer that it leads to."""
        top = self.rules.tiles.rank_at_most(tile_sum)
        sums = {rank: tile_sum + value for rank, value in self.spawns.items() if self.least_tops[rank] <= top}
        return {rank: following for rank, following in sums.items() if following <= self.last_sum}

    def packed(self, starts: Iterable[Position]) -> dict[int, list[tuple[Words, int]]]:
        """By tile sum: their words, and the rank 0 for no spawn."""
        by_sum = defaultdict(list)
        for start in starts:
            if start.board.tile_sum <= self.last_sum and start.board.top_rank <= self.top_rank:
                by_sum[start.board.tile_sum].append(self.packing.word(start))
        return {tile_sum: [(np.array(words, np.uint64), 0)] for tile_sum, words in by_sum.items()}

    def kept(self, nodes: Words) -> Words:
        return nodes[self.keep(nodes, self.packing)] if self.keep else nodes

    def tally_length(self, tile_sum: int) -> int:
        return 2 * min(self.top_rank, self.rules.tiles.rank_at_most(tile_sum)) + 3
