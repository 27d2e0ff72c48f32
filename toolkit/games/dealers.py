"""Where new tiles come from: independent odds, a deck with bonuses, or batches of decks.

A dealer's memory is its *stock*. Before each slide it makes a *draw*, which fixes the *hint*:
the odds of the next tile as the player knows them. Dealers work in ranks.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from random import Random
from typing import NamedTuple

from toolkit.errors import IllegalStep
from toolkit.games.tiles import Part, ThreesTiles, Tiles

Hint = tuple[tuple[int, Fraction], ...]  # (rank, probability), each probability above 0

CARDS = (1, 2, 3)  # ranks; `Rules.cards` has their values
FIRST_BONUS = 4  # the rank of 6
BONUS_GAP = 3  # a bonus is at most an eighth of the largest tile: three ranks below it


class Stock(NamedTuple):
    """A dealer's memory. A dealer of your own may keep any whole numbers here.

    Parameters
    ----------
    deck
        How many 1s, 2s and 3s are left. All 0 means that a new deck comes next.
    spare_decks
        The whole decks that remain in this batch.
    bonus_cap
        The highest rank of this batch's bonus, while it is still to come.

    Examples
    --------
    >>> from toolkit.games import Stock, get_rules
    >>> dealer = get_rules("threes").dealer
    >>> dealer.draws(Stock((0, 0, 2)), 0)[0].stock.deck
    (0, 0, 1)
    """

    deck: tuple[int, ...] = ()  # how many 1s, 2s and 3s are left; all 0 means a new deck comes next
    spare_decks: int = 0  # whole decks that remain in this batch
    bonus_cap: int = 0  # the highest rank of this batch's bonus, while it is still to come


class Draw(NamedTuple):
    """One thing that a dealer may do before a slide.

    Parameters
    ----------
    probability
        Of this draw.
    hint
        What the player then knows of the next tile: each rank that it may have, with its chance.
    stock
        What the dealer is left with.

    Examples
    --------
    >>> from toolkit.games import get_rules
    >>> dealer = get_rules("threes").dealer
    >>> [(str(draw.probability), draw.stock.deck) for draw in dealer.draws(dealer.fresh(0), 0)]
    [('1/3', (3, 4, 4)), ('1/3', (4, 3, 4)), ('1/3', (4, 4, 3))]
    """

    probability: Fraction
    hint: Hint
    stock: Stock


def uniform(ranks: Sequence[int]) -> Hint:
    return tuple((rank, Fraction(1, len(ranks))) for rank in ranks)


def pick(rng: Random, weights: Sequence[Fraction]) -> int:
    return rng.choices(range(len(weights)), [float(weight) for weight in weights])[0]


class Dealer(Part, ABC):
    """The rule for new tiles. Subclass it for a game of your own.

    In its methods, `top` is the rank of the largest tile on the board at the draw, before the slide. From one stock,
    each rank must come in one draw at most, or else in draws that leave the same stock.

    Examples
    --------
    >>> from toolkit.games import get_rules
    >>> dealer = get_rules("2048").dealer
    >>> dealer.draws(dealer.fresh(0), 0)[0].hint
    ((1, Fraction(9, 10)), (2, Fraction(1, 10)))
    """

    @abstractmethod
    def opening_sizes(self, rows: int, cols: int) -> range:
        """How many tiles a game may open with, each number as likely as the others."""

    @abstractmethod
    def fresh(self, top: int) -> Stock:
        """The stock at the start of a game, or on a board that a user gives."""

    @abstractmethod
    def draws(self, stock: Stock, top: int) -> list[Draw]:
        """Every draw that has a chance."""

    @abstractmethod
    def after_opening(self, ranks: Sequence[int]) -> Stock:
        """The stock once these tiles, in some order, have opened the game. Raises `IllegalStep` if they cannot."""

    def _refusal(self, stock: Stock, top: int, rank: int) -> str:
        return "the dealer cannot deal that tile now"

    def after(self, stock: Stock, top: int, rank: int) -> Stock:
        """The stock once `rank` has been dealt. Raises `IllegalStep` if it cannot be."""
        for draw in self.draws(stock, top):
            if any(rank == hinted for hinted, _ in draw.hint):
                return draw.stock
        raise IllegalStep(self._refusal(stock, top, rank))

    def settled(self, stock: Stock) -> Stock:
        """One name for the stocks that deal alike."""
        return stock

    def random_draw(self, stock: Stock, top: int, rng: Random) -> Draw:
        """One of the `draws`, by their odds."""
        draws = self.draws(stock, top)
        return draws[pick(rng, [draw.probability for draw in draws])]

    def random_opening(self, size: int, rng: Random) -> list[int]:
        """The ranks of so many opening tiles, by their odds."""
        ranks, stock = [], self.fresh(0)
        for _ in range(size):
            _, hint, stock = self.random_draw(stock, 0, rng)
            ranks.append(hint[pick(rng, [chance for _, chance in hint])][0])
        return ranks

    def openings(self, size: int) -> Iterator[tuple[Fraction, tuple[int, ...], Stock]]:
        """Every order in which `size` opening tiles can be dealt, with its probability and stock."""
        if size == 0:
            yield Fraction(1), (), self.fresh(0)
            return
        for probability, ranks, stock in self.openings(size - 1):
            for draw in self.draws(stock, 0):
                for rank, chance in draw.hint:
                    yield probability * draw.probability * chance, (*ranks, rank), draw.stock


@dataclass(frozen=True, eq=False)
class OddsDealer(Dealer):
    """2048 and Fibonacci: each tile is drawn afresh, and nothing is known of it in advance."""

    odds: Hint
    opening: int

    def opening_sizes(self, rows: int, cols: int) -> range:
        return range(self.opening, self.opening + 1)

    def fresh(self, top: int) -> Stock:
        return Stock()

    def draws(self, stock: Stock, top: int) -> list[Draw]:
        return [Draw(Fraction(1), self.odds, stock)]

    def after_opening(self, ranks: Sequence[int]) -> Stock:
        if not set(ranks) <= {rank for rank, _ in self.odds}:
            raise IllegalStep("an opening holds only tiles that can spawn")
        return Stock()

    def _refusal(self, stock: Stock, top: int, rank: int) -> str:
        return "these rules never spawn that tile"


@dataclass(frozen=True, eq=False)
class CardDealer(Dealer):
    """What the two Threes! dealers share: shuffled decks of 1s, 2s and 3s."""

    deck: tuple[int, ...]
    opening: int | None
    tiles: Tiles = field(default=ThreesTiles(), kw_only=True)  # only to name the cards in messages

    def _named(self, text: str) -> str:
        """`{1}` to `{3}` stand for the cards, and `{7}` for the tile from which on there are bonuses."""
        return text.format(*map(self.tiles.value, range(FIRST_BONUS + BONUS_GAP + 1)))

    def _deck_in_play(self, stock: Stock) -> tuple[int, ...]:
        return stock.deck if any(stock.deck) else self.deck

    def _card_draws(self, stock: Stock, share: Fraction) -> list[Draw]:
        deck = self._deck_in_play(stock)
        return [
            Draw(
                share * left / sum(deck),
                uniform([card]),
                stock._replace(deck=(*deck[: card - 1], left - 1, *deck[card:])),
            )
            for card, left in zip(CARDS, deck, strict=True)
            if left and share
        ]

    def _no_card(self, stock: Stock, rank: int) -> str:
        deck = self._deck_in_play(stock)
        held = " ".join(self.tiles.label(card) for card, left in zip(CARDS, deck, strict=True) for _ in range(left))
        return f"the deck has no {self.tiles.label(rank)} left; it holds {held}"


@dataclass(frozen=True, eq=False)
class DeckDealer(CardDealer):
    """The dealer of Threes!. From 48 on, each draw is a bonus with fixed odds, and then takes no card.

    Attributes
    ----------
    deck
        How many of each card a new deck holds.
    opening
        The number of opening tiles, or None for the usual one.
    tiles
        They name the cards in messages.
    bonus_odds
        The chance of a bonus.
    listed_bonus
        Whether the hint narrows a bonus down to three values, as the later app does.

    Examples
    --------
    >>> from toolkit.games import get_rules
    >>> get_rules("threes").dealer.bonus_odds
    Fraction(1, 21)
    """

    bonus_odds: Fraction
    listed_bonus: bool  # the later app narrows a bonus down to three values

    def opening_sizes(self, rows: int, cols: int) -> range:
        size = self.opening or max(1, (rows - 1) * (cols - 1))
        return range(size, size + 1)

    def fresh(self, top: int) -> Stock:
        return Stock(self.deck)

    def settled(self, stock: Stock) -> Stock:
        return Stock((0, 0, 0)) if stock.deck == self.deck else stock

    def draws(self, stock: Stock, top: int) -> list[Draw]:
        bonuses = range(FIRST_BONUS, top - BONUS_GAP + 1)
        if not (bonuses and self.bonus_odds):
            return self._card_draws(stock, Fraction(1))
        hints = [bonuses]
        if self.listed_bonus and len(bonuses) > 3:
            hints = [bonuses[first : first + 3] for first in range(len(bonuses) - 2)]
        bonus_draws = [Draw(self.bonus_odds / len(hints), uniform(hint), stock) for hint in hints]
        return self._card_draws(stock, 1 - self.bonus_odds) + bonus_draws

    def after_opening(self, ranks: Sequence[int]) -> Stock:
        if not set(ranks) <= set(CARDS):
            raise IllegalStep(self._named("an opening holds only {1}s, {2}s and {3}s"))
        decks = (len(ranks) - 1) // sum(self.deck) + 1
        left = tuple(decks * full - ranks.count(card) for card, full in zip(CARDS, self.deck, strict=True))
        for card, remaining, full in zip(CARDS, left, self.deck, strict=True):
            if not 0 <= remaining <= full:
                held = f"{ranks.count(card)} of the {self.tiles.label(card)}s"
                raise IllegalStep(f"{len(ranks)} cards from the deck cannot include {held}")
        return Stock(left)

    def _refusal(self, stock: Stock, top: int, rank: int) -> str:
        may_be_bonus = top - BONUS_GAP >= FIRST_BONUS
        if rank in CARDS:
            certain = may_be_bonus and self.bonus_odds == 1
            return self._named("these rules always deal a bonus from {7} on") if certain else self._no_card(stock, rank)
        if not self.bonus_odds:
            return "these rules have no bonus tiles"
        if not may_be_bonus:
            return self._named("a bonus tile needs a {7} on the board before the slide")
        return "a bonus tile is at most an eighth of the largest tile before the slide"


@dataclass(frozen=True, eq=False)
class BatchDealer(CardDealer):
    """kylen314's Threes!: two decks make a batch, with one bonus if a 48 stood when it was made.

    The bonus comes before one of the batch's cards, so never last. The next batch is made as the last
    card becomes the hint. The opening takes no cards: its tiles are independent, with as many 1s as 2s.
    """

    def opening_sizes(self, rows: int, cols: int) -> range:
        return range(self.opening, self.opening + 1) if self.opening else range(7, 11)

    def fresh(self, top: int) -> Stock:
        cap = top - BONUS_GAP
        return Stock(self.deck, spare_decks=1, bonus_cap=cap if cap >= FIRST_BONUS else 0)

    def settled(self, stock: Stock) -> Stock:
        return stock if any(stock.deck) else stock._replace(deck=self.deck, spare_decks=0)

    def draws(self, stock: Stock, top: int) -> list[Draw]:
        if not any(stock.deck):
            stock = stock._replace(deck=self.deck, spare_decks=0)
        cards_left = sum(stock.deck) + stock.spare_decks * sum(self.deck)
        bonus_odds = Fraction(1 if stock.bonus_cap else 0, cards_left)
        draws = self._card_draws(stock, 1 - bonus_odds)
        if cards_left == 1:
            draws = [draw._replace(stock=self.fresh(top)) for draw in draws]
        if bonus_odds:
            hint = uniform(range(FIRST_BONUS, stock.bonus_cap + 1))
            draws.append(Draw(bonus_odds, hint, stock._replace(bonus_cap=0)))
        return draws

    def _refusal(self, stock: Stock, top: int, rank: int) -> str:
        if rank in CARDS:
            bonus_due = all(draw.hint[0][0] not in CARDS for draw in self.draws(stock, top))
            return "this batch's bonus must come before its last card" if bonus_due else self._no_card(stock, rank)
        if stock.bonus_cap:
            return "a bonus tile is at most an eighth of the largest tile when its batch was made"
        return "no bonus is due: a batch has one, and only if a 48 was on the board when it was made"

    def after_opening(self, ranks: Sequence[int]) -> Stock:
        if not set(ranks) <= set(CARDS) or ranks.count(1) != ranks.count(2):
            raise IllegalStep("an opening holds only 1s, 2s and 3s, with as many 1s as 2s")
        return self.fresh(0)

    def random_opening(self, size: int, rng: Random) -> list[int]:
        while True:
            ranks = rng.choices(CARDS, k=size)
            if ranks.count(1) == ranks.count(2):
                return ranks

    def openings(self, size: int) -> Iterator[tuple[Fraction, tuple[int, ...], Stock]]:
        balanced = [ranks for ranks in product(CARDS, repeat=size) if ranks.count(1) == ranks.count(2)]
        return ((Fraction(1, len(balanced)), ranks, self.fresh(0)) for ranks in balanced)
