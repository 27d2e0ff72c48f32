"""What no play can exceed, by counting alone: the tile sum, the number of tiles, and the ranks that can exist.

A board's *mass* at rank r is the sum of its tiles of that rank or higher. After a slide, each such tile was either
there before or is made of tiles whose smallest is at least `smallest_part(r)`. So the new mass at r is at most the
old mass at that lower rank, and a spawn adds at most its own value. No tile can exceed the mass at its rank.

The size of a formula follows from these ceilings, so one that is too large is refused before it is built.
"""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import accumulate, combinations_with_replacement, islice
from math import comb, factorial, gcd, prod

from toolkit._arguments import arg
from toolkit._results import plural
from toolkit.errors import IllegalStep, TooLarge, Unsupported
from toolkit.games import Rules, Tiles, slide_one_step
from toolkit.games.board import Line
from toolkit.games.contract import merges_in_pairs, require_parts
from toolkit.games.dealers import CARDS, BatchDealer, Dealer, DeckDealer, OddsDealer, Stock
from toolkit.sat.question import Question, checked_draws
from toolkit.sat.slides import (
    Merge,
    alike_directions,
    direct_search_advised,
    lane_lengths,
    line_table,
    merging_pairs,
    table_merges,
)

MAX_HANDS = 100_000
MAX_STOCKS = 100_000  # that a user's dealer can hold after one move

MAX_CLAUSES = 20_000_000
MAX_MOVES = 10_000
MAX_RANK = 1000
MAX_HOSTILE_MOVES = 100  # strategies are walked by recursion
MAX_HOSTILE_OPENINGS = 50_000


def _is_shipped(dealer: Dealer) -> bool:
    """What such a dealer can open with and deal is known without playing it out."""
    return type(dealer) in (OddsDealer, DeckDealer, BatchDealer)


def opening_hands(rules: Rules, shape: tuple[int, int]) -> dict[Line, Stock]:
    """Each multiset of ranks that can open a game, and the stock that it leaves."""
    dealer, sizes = rules.dealer, rules.opening_sizes(*shape)
    too_many = TooLarge(
        f"an opening of {sizes[-1]:,} tiles has over {MAX_HANDS:,} possible mixes; give a board instead"
    )
    if not _is_shipped(dealer):
        deals = list(islice((deal for size in sizes for deal in dealer.openings(size)), MAX_HANDS + 1))
        if len(deals) > MAX_HANDS:
            raise too_many
        return {tuple(sorted(ranks)): _left_by(rules, ranks, stock) for _, ranks, stock in deals}
    ranks = [rank for rank, _ in dealer.odds] if isinstance(dealer, OddsDealer) else CARDS
    if sum(comb(size + len(ranks) - 1, size) for size in sizes) > MAX_HANDS:
        raise too_many
    hands = {}
    for size in sizes:
        for hand in combinations_with_replacement(ranks, size):
            with suppress(IllegalStep):
                hands[hand] = dealer.after_opening(hand)
    return hands


def _left_by(rules: Rules, ranks: Line, dealt: Stock) -> Stock:
    """A record holds only the first board, so that must tell the stock."""
    with suppress(IllegalStep):
        if rules.dealer.settled(stock := rules.dealer.after_opening(ranks)) == rules.dealer.settled(dealt):
            return stock
    raise Unsupported(
        f"the dealer can open with {' '.join(map(rules.tiles.label, ranks))} and then hold {dealt}, but its "
        "after_opening does not give that stock for these tiles; mend it, or give a board"
    )


@lru_cache(maxsize=4096)
def _smallest_paired_part(tiles: Tiles, top: int, rank: int) -> int:
    return min([rank, *(min(first, second) for first, second, made in merging_pairs(tiles, top) if made >= rank)])


@dataclass(frozen=True)
class Ceiling:
    """Upper bounds after some number of moves."""

    mass: tuple[int, ...]  # by rank, up to the highest that can exist; mass[0] is the tile sum
    tiles: int  # how many there would be if slides kept their number
    spawn: int  # the highest rank that the last move can have spawned, or the opening can hold

    @property
    def top(self) -> int:
        return len(self.mass) - 1


class Ceilings:
    """`ceilings[t]` holds after t moves, and before the last spawn. Without `by_rank`, only the sum limits ranks."""

    def __init__(self, question: Question, by_rank: bool = True) -> None:
        with direct_search_advised():
            require_parts(question.rules, "a formula", ignoring=["score"])
        self._question, self._tiles, self._by_rank = question, question.rules.tiles, by_rank
        self._merges: dict[tuple[int, int], set[Merge]] = {}
        self.hands = {} if question.start else opening_hands(question.rules, question.shape)
        hands = [tuple(question.start.tile_ranks())] if question.start else list(self.hands)
        masses = [self._masses(Counter(hand)) for hand in hands]
        top = max(map(len, masses)) - 1
        mass = tuple(max(mass[rank] for mass in masses if rank < len(mass)) for rank in range(top + 1))
        self._known = [Ceiling(mass, max(map(len, hands)), 0 if question.start else top)]
        self._stocks = [{question.first_stock(question.start)} if question.start else set(self.hands.values())]
        goal = question.goal
        # No slide follows one of these tiles, so larger ones never matter.
        last_ranks = [question.rules.final_rank, None if goal.pattern or goal.over else goal.rank]
        self._last_rank = min(filter(None, last_ranks), default=None)

    def __getitem__(self, moves: int) -> Ceiling:
        while len(self._known) <= moves:
            self._known.append(self._following(self._known[-1], len(self._known)))
        return self._known[moves]

    def table(self, move: int, length: int) -> dict[Line, Line]:
        """The slide of this move on every line that can occur, for a slide rule without a circuit of its own."""
        before = self[move - 1]
        return line_table(self._question.rules, length, before.top, before.mass[0])

    def merges(self, move: int) -> set[Merge]:
        """Those that the slide of this move can make."""
        rules, before = self._question.rules, self[move - 1]
        paired = merges_in_pairs(rules)
        if (key := (before.top, 0 if paired else before.mass[0])) not in self._merges:
            if paired:
                found = {Merge(min(a, b), max(a, b), made) for a, b, made in merging_pairs(rules.tiles, before.top)}
            else:
                lengths = set().union(*lane_lengths(self._question.topology).values())
                found = {merge for length in lengths for merge in table_merges(self.table(move, length))}
            self._merges[key] = found
        return self._merges[key]

    def smallest_part(self, rank: int, move: int) -> int:
        """The lowest rank that this move can merge into a tile of `rank` or higher; at most `rank` itself."""
        if merges_in_pairs(self._question.rules):
            return _smallest_paired_part(self._tiles, max(rank, self[move - 1].top), rank)
        return min([rank, *(merge.low for merge in self.merges(move) if merge.made >= rank)])

    def stocks(self, moves: int) -> int:
        """About how many the dealer can hold by then."""
        dealer = self._question.rules.dealer
        if _is_shipped(dealer):
            return min(prod(copies + 1 for copies in dealer.fresh(0).deck), comb(moves + 3, 3))
        return len(self._stocks[min(moves, len(self._stocks) - 1)])

    def _masses(self, ranks: Counter[int]) -> list[int]:
        falling = range(max(ranks, default=0), -1, -1)
        return list(accumulate(ranks[rank] and ranks[rank] * self._tiles.value(rank) for rank in falling))[::-1]

    def _spawned(self, top: int, move: int) -> Counter[int]:
        script, dealer = self._question.script, self._question.rules.dealer
        if script:
            return Counter(self._tiles.rank(spawn.value) for spawn in script.planned(move))
        if _is_shipped(dealer):  # it deals most from a fresh stock, beside the largest tile
            return Counter([max(map(max, checked_draws(dealer, dealer.fresh(top), top)))])
        draws = [checked_draws(dealer, stock, low) for stock in self._stocks[move - 1] for low in range(1, top + 1)]
        self._stocks[move:] = [{following for offered in draws for following in offered.values()}]
        if len(self._stocks[move]) > MAX_STOCKS:
            raise TooLarge(f"the dealer can hold over {MAX_STOCKS:,} different stocks after {plural(move, 'move')}")
        return Counter([max(max(hint) for offered in draws for hint in offered)])

    def _highest(self, move: int, spawned: int) -> int:
        """The highest rank that the slide of this move can leave."""
        top, merges = self[move - 1].top, self.merges(move)
        in_play = top if self._last_rank is None else min(top, self._last_rank - 1)
        played = max([top, in_play + 1, *(merge.made for merge in merges if merge.high <= in_play)])
        # Once play has stopped, the circuit slides on and makes any rank that has a variable, as a spawn's has.
        return max(played, min(spawned, max([top, *(merge.made for merge in merges)])))

    def _following(self, before: Ceiling, move: int) -> Ceiling:
        tiles, spawned = self._tiles, self._spawned(before.top, move)
        added = self._masses(spawned)
        highest = self._highest(move, len(added) - 1)
        # By rank, what all the tiles from there up are multiples of.
        units = list(accumulate(map(tiles.value, range(highest + 1, -1, -1)), gcd))[::-1]
        mass = [before.mass[0] + added[0]]
        for rank in range(1, max(highest, len(added) - 1) + 1):
            slid = 0
            if rank <= highest and (source := self.smallest_part(rank, move) if self._by_rank else 0) <= before.top:
                slid = before.mass[source] - before.mass[source] % units[rank]
            mass.append((slid if slid >= tiles.value(rank) else 0) + (added[rank] if rank < len(added) else 0))
        while not mass[-1]:
            mass.pop()
        return Ceiling(tuple(mass), before.tiles + spawned.total(), len(added) - 1)


def check_moves(question: Question) -> None:
    limit = MAX_HOSTILE_MOVES if question.hostile else MAX_MOVES
    if (question.moves or 0) > limit:
        raise TooLarge(f"the limit is {limit:,} moves" + " against hostile spawns" * question.hostile)


def check_openings(question: Question) -> None:
    """A user's dealer must agree with itself, and a strategy must answer every opening."""
    if question.start or (_is_shipped(question.rules.dealer) and not question.hostile):
        return
    cells, hands = len(question.topology), opening_hands(question.rules, question.shape)
    if question.hostile and max(cells, sum(_layouts(hand, cells) for hand in hands)) > MAX_HOSTILE_OPENINGS:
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
        self._cells, self._obstacle = len(question.topology), ""
        opening = 0 if question.start else question.rules.opening_sizes(*question.shape)[-1]
        self.moves, self.clauses = 0, self._cells * (10 * opening + 50 * bool(opening))
        if self.clauses <= MAX_CLAUSES:
            self._ceilings = Ceilings(question, by_rank="pruning" in aids)

    def fits(self, moves: int) -> bool:
        while self.moves < moves and self.clauses <= MAX_CLAUSES and not self._obstacle:
            self.moves += 1
            try:
                self.clauses += self._move(self._ceilings[self.moves].top + 1)
            except TooLarge as obstacle:
                self._obstacle = str(obstacle)
        return self.clauses <= MAX_CLAUSES and not self._obstacle

    def _move(self, ranks: int) -> int:
        """The factors are fitted to formulas from 2x6 to 14x14."""
        topology = self._question.topology
        lengths = lane_lengths(topology)
        served = [alike[0] for alike in alike_directions(topology)] if "sharing" in self._aids else topology.directions
        counters = (20 + 16 * len(served)) * ("census" in self._aids) + 25
        circuits = sum(self._circuit(lengths[direction], ranks) for direction in served)
        if self._question.goal.over and not merges_in_pairs(self._question.rules):  # its test has tables too
            circuits += sum(self._circuit(some, ranks) for some in lengths.values()) // 2
        return circuits + self._cells * ranks * counters + 10 * self._ceilings.stocks(self.moves) + 2000

    def _circuit(self, lengths: tuple[int, ...], ranks: int) -> int:
        """The slide of lanes that are so long."""
        rules = self._question.rules
        if not merges_in_pairs(rules):
            table = partial(self._ceilings.table, self.moves + self._question.goal.over)
            return sum(lanes * len(table(length)) * (length + 6) for length, lanes in Counter(lengths).items())
        pairs_per_rank = max(-(-len(merging_pairs(rules.tiles, ranks - 1)) // (ranks - 1)), 1)
        scan = 2 if rules.slide_rule is slide_one_step else 3 * max(lengths, default=0)
        return self._cells * ranks * (scan + 14 * pairs_per_rank)

    def check(self, moves: int) -> None:
        if self.fits(moves):
            return
        formula = f"the formula for {plural(moves, 'move')} on {'{}x{}'.format(*self._question.shape)}"
        advice = f"at most {self.moves - 1:,} moves fit" if self.moves > 1 else "give a smaller board"
        shortest, direct = arg("shortest", True), arg("solver", "direct")
        if self._obstacle:
            raise TooLarge(
                f"{formula} is too large: {self._obstacle}", advice=f"; {advice}, or use {shortest} or {direct}"
            )
        raise TooLarge(
            f"{formula} would pass the limit of {MAX_CLAUSES:,} clauses",
            advice=f"; {advice}, or use {shortest}, {direct} or {arg('force', True)}",
        )
