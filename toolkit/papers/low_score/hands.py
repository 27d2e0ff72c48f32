"""A *hand* is a board's tiles without their places. No merge lowers the score, so only few hands matter."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement
from math import factorial, prod
from typing import NamedTuple

from toolkit.errors import TooLarge, Unsupported
from toolkit.games import Rules, Stock
from toolkit.games.board import Line
from toolkit.games.dealers import CARDS

MAX_HANDS = 8000
_SWAPPED = {1: 2, 2: 1}


class Hand(NamedTuple):
    ranks: Line  # rising
    stock: Stock

    def twin(self) -> "Hand":
        """With the 1s and the 2s exchanged."""
        deck = (*self.stock.deck[1::-1], *self.stock.deck[2:])
        return Hand(tuple(sorted(_SWAPPED.get(rank, rank) for rank in self.ranks)), self.stock._replace(deck=deck))


class Group(NamedTuple):
    """The hands that differ only by merges. Every move raises `stage`, and twins have the same."""

    stage: int  # twice the tile sum, if a 1 and a 2 each counted 1.5
    surplus: int  # of 1s over 2s
    stock: Stock


class Hands:
    """Those that may lie on the way from an opening to a full board within the limit, if any two tiles could meet."""

    def __init__(self, rules: Rules, shape: tuple[int, int], at_most: int, title: str) -> None:
        self.rules, self.shape, self.title, self._at_most = rules, shape, title, at_most
        self._cells, self._merged = len(rules.on(*shape)), cache(self._after_merges)
        self._draws = cache(rules.dealer.draws)
        self.openings: dict[Hand, Fraction] = defaultdict(Fraction)
        for size in (sizes := rules.opening_sizes(*shape)):
            for odds, ranks, stock in rules.dealer.openings(size):
                self.openings[Hand(tuple(sorted(ranks)), rules.dealer.settled(stock))] += odds / len(sizes)
        following = self._reachable()
        self.useful: set[Hand] = set()
        for hand in sorted(following, key=self.group, reverse=True):
            if len(hand.ranks) == self._cells or not self.useful.isdisjoint(following[hand]):
                self.useful.add(hand)
        self._twins_alike = all(
            hand.twin() in following and self.cards(hand.twin()) == _twin_cards(self.cards(hand)) for hand in following
        )

    def _reachable(self) -> dict[Hand, set[Hand]]:
        found, waiting = dict[Hand, set[Hand]](), {hand for hand in self.openings if self._within(hand.ranks)}
        while waiting:
            hand = waiting.pop()
            found[hand] = {
                Hand(tuple(sorted((*ranks, card))), stock)
                for card, (_, stock) in self.cards(hand).items()
                for ranks in self._merged(hand.ranks, max(self.shape))
                if len(ranks) < self._cells and self._within((*ranks, card))
            }
            waiting |= {later for later in found[hand] if later not in found}
            if len(found) > MAX_HANDS:
                raise TooLarge(f"{self.title} has over {MAX_HANDS:,} sets of tiles, the limit here; lower the score")
        return found

    def _within(self, ranks: Line) -> bool:
        return sum(map(self.rules.tiles.points, ranks)) <= self._at_most

    def _after_merges(self, ranks: Line, most: int) -> set[Line]:
        """A slide merges once in a lane at most, and never a tile that it has made."""
        found = {ranks}
        for pair in combinations_with_replacement(sorted(set(ranks)), 2) if most else ():
            if (made := self.rules.tiles.merge(*pair)) and Counter(pair) <= Counter(ranks):
                rest = tuple((Counter(ranks) - Counter(pair)).elements())
                found |= {tuple(sorted((*others, made))) for others in self._merged(rest, most - 1)}
        return set(filter(self._within, found))

    def cards(self, hand: Hand) -> dict[int, tuple[Fraction, Stock]]:
        """Each card that may come next, with its chance and the stock that it leaves."""
        draws = self._draws(hand.stock, hand.ranks[-1])
        cards = {rank: (odds, self.rules.dealer.settled(stock)) for odds, hint, stock in draws for rank, _ in hint}
        if len(cards) != len(draws) or any(len(draw.hint) > 1 for draw in draws) or not cards.keys() <= set(CARDS):
            raise Unsupported("the chance of a low score needs a dealer that shows each card, a 1, a 2 or a 3, before")
        return cards

    def group(self, hand: Hand) -> Group:
        surplus = hand.ranks.count(1) - hand.ranks.count(2)
        return Group(2 * sum(map(self.rules.tiles.value, hand.ranks)) + surplus, surplus, hand.stock)

    def standing_for(self, hand: Hand) -> Hand:
        """If the dealer treats 1s and 2s alike, only one of two twins needs valuing."""
        return hand.twin() if self._twins_alike and self.group(hand).surplus < 0 else hand

    def later(self, hand: Hand) -> dict[int, tuple[Group, bool]]:
        """For each card: the group that it leads to, or else that of its twins, and whether it is that."""
        dealt = {card: Hand((*hand.ranks, card), stock) for card, (_, stock) in self.cards(hand).items()}
        groups = {card: (self.group(self.standing_for(one)), self.group(one)) for card, one in dealt.items()}
        return {card: (valued, valued != own) for card, (valued, own) in groups.items()}

    def layouts(self, hand: Hand) -> int:
        return factorial(self._cells) // prod(map(factorial, self.kinds(hand).values()))

    def kinds(self, hand: Hand) -> Counter[int]:
        """How many cells hold each rank, 0 included."""
        return Counter((*hand.ranks, *[0] * (self._cells - len(hand.ranks))))


def _twin_cards(cards: Mapping[int, tuple[Fraction, Stock]]) -> dict[int, tuple[Fraction, Stock]]:
    return {_SWAPPED.get(card, card): (odds, Hand((), stock).twin().stock) for card, (odds, stock) in cards.items()}
