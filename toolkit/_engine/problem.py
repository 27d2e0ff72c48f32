"""What a sweep is to cover: the rules, the shape, the starts and the limits, checked once."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import accumulate
from math import comb
from typing import NamedTuple

import numpy as np

from toolkit._engine.moves import MoveModel, move_model
from toolkit._engine.packing import Deals, Geometry, Packing, Words, deals, reachable_stocks
from toolkit.errors import TooLarge
from toolkit.games import Rules, get_rules
from toolkit.games.board import checked_shape, whole_number
from toolkit.games.dealers import BONUS_GAP, CARDS, FIRST_BONUS, CardDealer, DeckDealer
from toolkit.games.rules import Position
from toolkit.theory.counting import target_rank
from toolkit.theory.envelope import spawn_ranks

MAX_OPENINGS = 15_000_000  # kylen314's on 3x4 are within this
MAX_PACKED_CELLS = 16
UNBOUNDED = 31  # stands for the top rank where bonuses feed tiles without end


class Tally(NamedTuple):
    """The counts of one layer."""

    tile_sum: int
    states: list[int]  # by 2 * largest rank + whether dead; empty if the sweep is not counting
    raw_states: int
    afterstates: int
    boards: int


def check_openings(rules: Rules, shape: tuple[int, int]) -> None:
    kinds = len({rank for _, (rank,), _ in rules.dealer.openings(1)})
    ways = sum(comb(shape[0] * shape[1], size) * kinds**size for size in rules.opening_sizes(*shape))
    if ways > MAX_OPENINGS:
        raise TooLarge(
            f"{rules} on {shape[0]}x{shape[1]} has up to {ways:,} openings, and the limit here is {MAX_OPENINGS:,}"
        )


@lru_cache(maxsize=2)
def opening_classes(rules: Rules, shape: tuple[int, int]) -> dict[Position, Fraction]:
    check_openings(rules, shape)
    classes: dict[Position, Fraction] = defaultdict(Fraction)
    for probability, position in rules.opening_positions(*shape):
        classes[move_model(rules).canonical(position)] += probability
    return dict(classes)


def has_cards(rules: Rules) -> bool:
    return isinstance(rules.dealer, CardDealer)


def plain_spawns(rules: Rules) -> list[int]:
    """The ranks that can spawn, rising, bonuses aside."""
    return list(CARDS) if has_cards(rules) else spawn_ranks(rules)


def checked_game(rows: int, cols: int, game: str | Rules) -> tuple[Rules, tuple[int, int]]:
    rules, shape = get_rules(game), checked_shape(rows, cols, MAX_PACKED_CELLS)
    rules.opening_sizes(*shape)
    return rules, shape


@dataclass(frozen=True)
class Problem:
    rules: Rules
    shape: tuple[int, int]
    target: int | None
    max_sum: int | None
    starts: tuple[Position, ...] | None = None  # in place of the openings; all lie below the target

    @classmethod
    def checked(cls, rows: int, cols: int, game: str | Rules, target: int | None, max_sum: int | None) -> "Problem":
        rules, shape = checked_game(rows, cols, game)
        least_target = rules.tiles.value(FIRST_BONUS if has_cards(rules) else spawn_ranks(rules)[0] + 1)
        if has_cards(rules):
            check_openings(rules, shape)
        if target is not None:
            target = rules.tiles.value(target_rank(target, rules, least=least_target))
        return cls(rules, shape, target, None if max_sum is None else whole_number(max_sum, "max_sum", 1))

    def __str__(self) -> str:
        title = problem_title(self.rules, self.shape, self.target, self.max_sum)
        return title if self.starts is None else f"{title} from the given board"

    @cached_property
    def cells(self) -> int:
        return self.shape[0] * self.shape[1]

    @cached_property
    def opening(self) -> int:
        return self.rules.opening_sizes(*self.shape)[0]

    @cached_property
    def opening_classes(self) -> dict[Position, Fraction]:
        return opening_classes(self.rules, self.shape)

    @cached_property
    def model(self) -> MoveModel:
        return move_model(self.rules)

    @cached_property
    def cards(self) -> bool:
        return has_cards(self.rules)

    @cached_property
    def bonuses(self) -> bool:
        """Whether the dealer has bonus tiles at all."""
        dealer = self.rules.dealer
        return bool(dealer.bonus_odds) if isinstance(dealer, DeckDealer) else self.cards

    @cached_property
    def envelope(self) -> list[int]:
        """`rank_envelope`, widened to hold the starts and to cover cards.

        A merge that lifts the k-th largest tile to some rank needs k + 1 tiles within one merge of that rank.
        """
        held = [sorted(rank for line in start.board.ranks for rank in line) for start in self.starts or ()]
        floors = map(max, zip([plain_spawns(self.rules)[-1]] * self.cells, *held, strict=True))
        span = 1 if self.cards else self.rules.tiles.merge_span  # above the cards, only equal tiles merge
        rising = list(accumulate(floors, lambda below, floor: max(below + span, floor)))
        final = self.rules.final_rank
        if self.bonuses and rising[-1] >= FIRST_BONUS + BONUS_GAP:
            return [final or max(UNBOUNDED, rising[-1])] * self.cells
        return [min(rank, final or rank) for rank in reversed(rising)]

    @cached_property
    def made_rank(self) -> int:
        """The highest rank that a slide can make."""
        limits = [self.rules.tiles.rank_at_most(limit) for limit in (self.target, self.max_sum) if limit]
        return max(CARDS[-1] if self.cards else 1, min([self.envelope[0], *limits]))

    @cached_property
    def endless(self) -> bool:
        return self.bonuses and self.made_rank >= UNBOUNDED

    @cached_property
    def packing(self) -> Packing:
        """With room for `made_rank`, so that no cell ever overflows."""
        if not isinstance(dealer := self.rules.dealer, CardDealer):
            return Packing(self.shape, self.made_rank)
        if self.endless:
            raise TooLarge(f"in {self}, bonuses feed ever larger tiles; give a tile to stop at")
        first = frozenset([dealer.fresh(0), *(start.stock for start in self.starts or ())])
        return Packing(self.shape, self.made_rank, reachable_stocks(dealer, first, self.made_rank))

    @cached_property
    def geometry(self) -> Geometry:
        return self.packing.geometry(self.rules, self.target_rank)

    @cached_property
    def deals(self) -> Deals:
        return deals(self.rules.dealer, self.packing)

    def packed(self, starts: Iterable[Position]) -> dict[int, list[tuple[Words, int]]]:
        """By tile sum: their words, and the rank 0 for no spawn."""
        by_sum = defaultdict(list)
        for start in starts:
            if start.board.tile_sum <= self.last_sum:
                by_sum[start.board.tile_sum].append(self.packing.word(start))
        return {tile_sum: [(np.array(words, np.uint64), 0)] for tile_sum, words in by_sum.items()}

    def tally_length(self, tile_sum: int) -> int:
        return 2 * min(self.top_rank, self.rules.tiles.rank_at_most(tile_sum)) + 3

    @cached_property
    def target_rank(self) -> int:
        """0 if there is no target, or if it lies out of reach."""
        rank = self.rules.tiles.rank(self.target or 0)
        return rank if rank <= self.made_rank else 0

    @cached_property
    def top_rank(self) -> int:
        """The highest rank on a board that counts."""
        return self.made_rank - bool(self.target_rank)

    @cached_property
    def spawns(self) -> dict[int, int]:
        """Rank to value, for the spawns that leave a board that counts."""
        in_play = self.top_rank - (self.top_rank == self.rules.final_rank)
        bonuses = range(FIRST_BONUS, in_play - BONUS_GAP + 1) if self.bonuses else ()
        ranks = [*plain_spawns(self.rules), *bonuses]
        return {rank: self.rules.tiles.value(rank) for rank in ranks if rank <= self.top_rank}

    def following_sums(self, tile_sum: int) -> dict[int, int]:
        """By the rank that may spawn on a board with this sum: the layer that it leads to."""
        most = max(CARDS[-1], self.rules.tiles.rank_at_most(tile_sum) - BONUS_GAP) if self.cards else self.top_rank
        sums = {rank: tile_sum + value for rank, value in self.spawns.items() if rank <= most}
        return {rank: following for rank, following in sums.items() if following <= self.last_sum}

    def largest_sum(self, top_rank: int) -> int:
        """No board with a larger sum can be without a tile above `top_rank`."""
        return sum(self.rules.tiles.value(min(rank, top_rank)) for rank in self.envelope)

    @cached_property
    def last_sum(self) -> int:
        """No layer lies past this sum."""
        envelope = self.largest_sum(self.top_rank)
        return min(envelope, self.max_sum or envelope)


def problem_title(rules: Rules, shape: tuple[int, int], target: int | None, max_sum: int | None) -> str:
    to_target = f" to {rules.tiles.label(rules.tiles.rank(target))}" if target else ""
    to_sum = f" up to the tile sum {max_sum:,}" if max_sum else ""
    return f"{rules} on {shape[0]}x{shape[1]}{to_target}{to_sum}"
