"""What no play can exceed, by counting alone: the tile sum, the number of tiles, and the ranks that can exist.

A board's *mass* at rank r is the sum of its tiles of that rank or higher. After a slide, each such tile was either
there before or is made of two whose smaller one is at least `smallest_part(r)`. So the new mass at r is at most the
old mass at that lower rank, and a spawn adds at most its own value. No tile can exceed the mass at its rank.

The size of a formula follows from these ceilings, so one that is too large is refused before it is built.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import accumulate, combinations_with_replacement
from math import comb, factorial, gcd, prod

from toolkit._results import plural
from toolkit.errors import IllegalStep, TooLarge
from toolkit.games import Rules
from toolkit.games.dealers import CARDS, CardDealer, Stock
from toolkit.games.tiles import Tiles
from toolkit.sat.question import Question
from toolkit.theory.envelope import spawn_ranks

MAX_HANDS = 100_000

MAX_CLAUSES = 20_000_000
MAX_MOVES = 10_000
MAX_RANK = 1000
MAX_HOSTILE_MOVES = 100  # strategies are walked by recursion
MAX_HOSTILE_OPENINGS = 50_000


def opening_hands(rules: Rules, shape: tuple[int, int]) -> dict[tuple[int, ...], Stock]:
    """Each multiset of ranks that can open a game, and the stock that it leaves."""
    dealer, sizes = rules.dealer, rules.opening_sizes(*shape)
    ranks = CARDS if isinstance(dealer, CardDealer) else spawn_ranks(rules)
    if sum(comb(size + len(ranks) - 1, size) for size in sizes) > MAX_HANDS:
        raise TooLarge(f"an opening of {sizes[-1]:,} tiles has over {MAX_HANDS:,} possible mixes; give a board instead")
    hands = {}
    for size in sizes:
        for hand in combinations_with_replacement(ranks, size):
            try:
                hands[hand] = dealer.after_opening(hand)
            except IllegalStep:
                continue
    return hands


def smallest_part(tiles: Tiles, rank: int) -> int:
    """The lowest rank that merges into a tile of `rank` or higher; `rank` itself if none below it does."""
    parts = range(max(rank - tiles.merge_span, 1), rank + 1)
    return next((low for low in parts if any(tiles.merge(low, high) >= rank for high in parts)), rank)


@dataclass(frozen=True)
class Ceiling:
    """Upper bounds after some number of moves."""

    mass: tuple[int, ...]  # by rank, up to the highest that can exist; mass[0] is the tile sum
    tiles: int  # how many there would be without any merge
    spawn: int  # the highest rank that the last move can have spawned, or the opening can hold

    @property
    def top(self) -> int:
        return len(self.mass) - 1


class Ceilings:
    """`ceilings[t]` holds after t moves, and before the last spawn. Without `by_rank`, only the sum limits ranks."""

    def __init__(self, question: Question, by_rank: bool = True) -> None:
        self._question, self._tiles, self._by_rank = question, question.rules.tiles, by_rank
        self.hands = {} if question.start else opening_hands(question.rules, question.shape)
        hands = [tuple(question.start.tile_ranks())] if question.start else list(self.hands)
        masses = [self._masses(Counter(hand)) for hand in hands]
        top = max(map(len, masses)) - 1
        mass = tuple(max(mass[rank] for mass in masses if rank < len(mass)) for rank in range(top + 1))
        self._known = [Ceiling(mass, max(map(len, hands)), 0 if question.start else top)]
        goal = question.goal
        # No slide follows one of these tiles, so larger ones never matter.
        last_ranks = [question.rules.final_rank, None if goal.pattern or goal.over else goal.rank]
        self._last_rank = min(filter(None, last_ranks), default=None)

    def __getitem__(self, moves: int) -> Ceiling:
        while len(self._known) <= moves:
            self._known.append(self._following(self._known[-1], len(self._known)))
        return self._known[moves]

    def _masses(self, ranks: Counter[int]) -> list[int]:
        falling = range(max(ranks, default=0), -1, -1)
        return list(accumulate(ranks[rank] and ranks[rank] * self._tiles.value(rank) for rank in falling))[::-1]

    def _spawned(self, top: int, move: int) -> Counter[int]:
        script, dealer = self._question.script, self._question.rules.dealer
        if script:
            return Counter(self._tiles.rank(spawn.value) for spawn in script.planned(move))
        return Counter([max(rank for draw in dealer.draws(dealer.fresh(top), top) for rank, _ in draw.hint)])

    def _following(self, before: Ceiling, move: int) -> Ceiling:
        tiles, spawned = self._tiles, self._spawned(before.top, move)
        added = self._masses(spawned)
        highest = before.top + (self._last_rank is None or before.top < self._last_rank)
        mass = [before.mass[0] + added[0]]
        for rank in range(1, max(highest, len(added) - 1) + 1):
            source = smallest_part(tiles, rank) if self._by_rank else 0
            slid = before.mass[source] if rank <= highest and source <= before.top else 0
            slid -= slid % gcd(tiles.value(rank), tiles.value(rank + 1))  # all these tiles are multiples of that
            mass.append((slid if slid >= tiles.value(rank) else 0) + (added[rank] if rank < len(added) else 0))
        while not mass[-1]:
            mass.pop()
        return Ceiling(tuple(mass), before.tiles + spawned.total(), len(added) - 1)


def check_moves(question: Question) -> None:
    limit = MAX_HOSTILE_MOVES if question.hostile else MAX_MOVES
    if (question.moves or 0) > limit:
        raise TooLarge(f"the limit is {limit:,} moves" + " against hostile spawns" * question.hostile)


def check_openings(question: Question) -> None:
    """A strategy must answer every opening."""
    if question.start:
        return
    cells, hands = prod(question.shape), opening_hands(question.rules, question.shape)
    if cells > MAX_HOSTILE_OPENINGS or sum(_layouts(hand, cells) for hand in hands) > MAX_HOSTILE_OPENINGS:
        raise TooLarge(
            f"a hostile dealer has over {MAX_HOSTILE_OPENINGS:,} openings here, too many for a strategy; give a board"
        )


def _layouts(hand: tuple[int, ...], cells: int) -> int:
    return comb(cells, len(hand)) * factorial(len(hand)) // prod(map(factorial, Counter(hand).values()))


class SizeEstimate:
    """The clauses of a formula, as if every cell could hold every rank that exists by then."""

    def __init__(self, question: Question, aids: Collection[str]) -> None:
        scripted = [spawn.value for spawns in (question.script.spawns if question.script else ()) for spawn in spawns]
        dealt = [
            rank for draw in question.rules.dealer.draws(question.rules.dealer.fresh(0), 0) for rank, _ in draw.hint
        ]
        ranks = [
            question.start.top_rank if question.start else 0,
            question.goal.rank,
            *question.goal.fixed_cells.values(),
        ]
        if max(*ranks, *dealt, question.rules.tiles.rank(max(scripted, default=0))) > MAX_RANK:
            raise TooLarge(f"a formula takes tiles up to rank {MAX_RANK:,}; the direct search takes any")
        self._question, self._aids = question, aids
        self._cells = prod(question.shape)
        opening = 0 if question.start else question.rules.opening_sizes(*question.shape)[-1]
        self.moves, self.clauses = 0, self._cells * (10 * opening + 50 * bool(opening))
        if self.clauses <= MAX_CLAUSES:
            self._ceilings = Ceilings(question, by_rank="pruning" in aids)

    def fits(self, moves: int) -> bool:
        while self.moves < moves and self.clauses <= MAX_CLAUSES:
            self.moves += 1
            self.clauses += self._move(self._ceilings[self.moves].top + 1)
        return self.clauses <= MAX_CLAUSES

    def _move(self, ranks: int) -> int:
        """The factors are fitted to formulas from 2x6 to 14x14."""
        rules, (rows, cols) = self._question.rules, self._question.shape
        lanes = ([rows] if rows == cols else [rows, cols]) if "sharing" in self._aids else [rows, rows, cols, cols]
        circuits = sum(16 if rules.spawns_in_lanes else 3 * length + 14 * rules.tiles.merge_span for length in lanes)
        counters = (20 + 16 * len(lanes)) * ("census" in self._aids) + 25
        stocks = min(prod(copies + 1 for copies in rules.dealer.fresh(0).deck), comb(self.moves + 3, 3))
        return self._cells * ranks * (circuits + counters) + 10 * stocks + 2000

    def check(self, moves: int) -> None:
        if not self.fits(moves):
            rows, cols = self._question.shape
            advice = f"at most {self.moves - 1:,} moves fit" if self.moves > 1 else "give a smaller board"
            raise TooLarge(
                f"the formula for {plural(moves, 'move')} on {rows}x{cols} would pass the limit of "
                f"{MAX_CLAUSES:,} clauses; {advice}, or use --shortest, --solver direct or --force"
            )
