"""What to enumerate, checked once."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from toolkit.errors import TooLarge
from toolkit.games import Rules, get_rules
from toolkit.games.board import checked_shape, whole_number
from toolkit.games.dealers import BONUS_GAP, CARDS, FIRST_BONUS, CardDealer, DeckDealer
from toolkit.games.rules import Position
from toolkit.states.counts import job_title
from toolkit.states.openings import check_openings
from toolkit.states.packing import Geometry, Packing
from toolkit.states.stocks import reachable_stocks
from toolkit.theory.counting import target_rank
from toolkit.theory.envelope import spawn_ranks

MAX_PACKED_CELLS = 16
UNBOUNDED = 31  # stands for the top rank where bonuses feed tiles without end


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
class Job:
    rules: Rules
    shape: tuple[int, int]
    target: int | None
    max_sum: int | None
    starts: tuple[Position, ...] | None = None  # in place of the openings; all lie below the target

    @classmethod
    def checked(cls, rows: int, cols: int, game: str | Rules, target: int | None, max_sum: int | None) -> "Job":
        rules, shape = checked_game(rows, cols, game)
        least_target = rules.tiles.value(FIRST_BONUS if has_cards(rules) else spawn_ranks(rules)[0] + 1)
        if has_cards(rules):
            check_openings(rules, shape)
        if target is not None:
            target = rules.tiles.value(target_rank(target, rules, least=least_target))
        return cls(rules, shape, target, None if max_sum is None else whole_number(max_sum, "max_sum", 1))

    def __str__(self) -> str:
        title = job_title(self.rules, self.shape, self.target, self.max_sum)
        return title if self.starts is None else f"{title} from the given board"

    @cached_property
    def cells(self) -> int:
        return self.shape[0] * self.shape[1]

    @cached_property
    def opening(self) -> int:
        return self.rules.opening_sizes(*self.shape)[0]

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

    def spawns_from(self, tile_sum: int) -> dict[int, int]:
        """Those spawns that a board with this sum may get."""
        if not self.cards:
            return self.spawns
        most = max(CARDS[-1], self.rules.tiles.rank_at_most(tile_sum) - BONUS_GAP)
        return {rank: value for rank, value in self.spawns.items() if rank <= most}

    def largest_sum(self, top_rank: int) -> int:
        """No board with a larger sum can be without a tile above `top_rank`."""
        return sum(self.rules.tiles.value(min(rank, top_rank)) for rank in self.envelope)

    @cached_property
    def last_sum(self) -> int:
        """No layer lies past this sum."""
        envelope = self.largest_sum(self.top_rank)
        return min(envelope, self.max_sum or envelope)
