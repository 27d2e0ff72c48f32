"""A game of Threes!, and what each of its boards obeys, in plain Python. docs/reachability.md has the proofs."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from math import gcd
from operator import mul

from toolkit._results import alternatives, plural
from toolkit.errors import IllegalStep
from toolkit.games import Board, DeckDealer, Rules, get_rules
from toolkit.games.board import Line, transposed
from toolkit.games.contract import PARTS, differences, overridden
from toolkit.games.dealers import BONUS_GAP, CARDS, FIRST_BONUS, Stock
from toolkit.reach.threes.hints import offered
from toolkit.theory.coarse import FINAL_RANK

ONE, TWO, THREE = CARDS
BONUS_FROM = FIRST_BONUS + BONUS_GAP  # the rank of 48
MOST_COPIES = 12  # of one card in a deck
COVERED = (
    "Threes! on a rectangle, dealt from decks with as many 1s as 2s and from 1 to "
    f"{MOST_COPIES} of each card, and with bonus odds below 1"
)


def uncovered_parts(rules: Rules) -> list[str]:
    """Those in which the rules differ from Threes!, or from Fives, in a way that the search cannot honour."""
    reference = min(get_rules("threes"), get_rules("fives"), key=lambda game: game.tiles != rules.tiles)
    changed = [PARTS[part] for part in differences(rules, reference) if part != "dealer"]
    changed += [f"method {name}" for name in overridden(rules)]
    dealer, standard = rules.dealer, reference.dealer
    if type(dealer) is not DeckDealer:
        return [*changed, "dealer"]
    free = {name: getattr(standard, name) for name in ("deck", "opening", "bonus_odds", "listed_bonus", "tiles")}
    ones, twos, threes = dealer.deck
    faults = {
        "dealer": replace(dealer, **free) != standard,
        "deck": ones != twos or not (0 < ones <= MOST_COPIES and 0 < threes <= MOST_COPIES),
        "bonus odds": dealer.bonus_odds == 1,
    }
    return changed + [part for part, is_faulty in faults.items() if is_faulty]


@dataclass(frozen=True)
class ThreesGame:
    """Rules without `uncovered_parts`, on one shape. Sums are in the tiles of Threes!, and so serve Fives too."""

    rules: Rules
    shape: tuple[int, int]

    @property
    def cells(self) -> int:
        return self.shape[0] * self.shape[1]

    @cached_property
    def opening(self) -> int:
        return self.rules.opening_sizes(*self.shape)[0]

    @cached_property
    def deck(self) -> tuple[int, ...]:
        return self.rules.dealer.fresh(0).deck

    @cached_property
    def stocks(self) -> list[Stock]:
        """All of them. The one before a new deck is the empty one, as `Dealer.settled` has it."""
        return [Stock(left) for left in product(*(range(full + 1) for full in self.deck)) if left != self.deck]

    @cached_property
    def has_bonuses(self) -> bool:
        """Cards alone must make the first 48, which takes five cells."""
        dealer = self.rules.dealer
        return isinstance(dealer, DeckDealer) and dealer.bonus_odds > 0 and self.cells > BONUS_FROM - THREE

    def largest_spawn(self, top: int) -> int:
        """Of a game that has come to this top rank."""
        return max(THREE, min(top, FINAL_RANK - 1) - BONUS_GAP) if self.has_bonuses else THREE

    def dealt(self, stock: Stock) -> tuple[int, ...]:
        """How many of each card have come from the deck in play."""
        return tuple(full - left if any(stock.deck) else 0 for full, left in zip(self.deck, stock.deck, strict=True))

    @cached_property
    def _stocks_by_surplus(self) -> dict[int, list[tuple[Stock, int, int]]]:
        """By how many more 1s than 2s they have dealt: each with the sum and the number of its dealt cards."""
        grouped = defaultdict(list)
        for stock in self.stocks:
            dealt = self.dealt(stock)
            grouped[dealt[0] - dealt[1]].append((stock, card_sum(dealt), sum(dealt)))
        return dict(grouped)

    def fitting_stocks(self, board: Board) -> list[Stock]:
        """Those that agree with the board's numbers of 1s and 2s, and with its sum."""
        ranks = board.tile_ranks()
        surplus, total = ranks.count(ONE) - ranks.count(TWO), sum(map(face_value, ranks))
        may_hold_bonus, deck_sum, fitting = self.largest_spawn(board.top_rank) > THREE, card_sum(self.deck), []
        for stock, dealt_sum, dealt_cards in self._stocks_by_surplus.get(surplus, ()):
            earlier = total - dealt_sum  # whole decks, and bonuses
            if may_hold_bonus:
                fits = earlier % gcd(deck_sum, face_value(FIRST_BONUS)) == 0
            else:
                fits = earlier % deck_sum == 0 and earlier // deck_sum * sum(self.deck) + dealt_cards >= self.opening
            if fits and earlier >= 0:
                fitting.append(stock)
        return fitting

    def allows_hint(self, board: Board, stock: Stock, hint: Line) -> bool:
        draws = self.rules.dealer.draws(stock, board.top_rank) if hint else []
        return not hint or any(dict(draw.hint).keys() >= set(offered(hint)) for draw in draws)

    def is_opening(self, board: Board, hint: Line) -> bool:
        try:
            return self.allows_hint(board, self.rules.after_opening(board), hint)
        except IllegalStep:
            return False

    def broken_invariant(self, board: Board, hint: Line = ()) -> tuple[str, str] | None:
        """The name of an invariant that the board or its hint breaks, and the reason in words."""
        if self.is_opening(board, hint):
            return None
        checks: dict[str, Callable[[Board, ThreesGame], str | None]] = {
            "envelope": _envelope,
            "balance": _balance,
            "deck": _deck,
            "hint": partial(_hint, hint=hint),
            "spawn": _spawn,
            "last_move": _last_move,
        }
        return next(((name, reason) for name, check in checks.items() if (reason := check(board, self))), None)


def face_value(rank: int) -> int:
    return rank if rank < THREE else 3 << rank - THREE


def card_sum(counts: tuple[int, ...]) -> int:
    return sum(map(mul, CARDS, counts))


def _envelope(board: Board, game: ThreesGame) -> str | None:
    label, ranks = board.tiles.label, sorted(board.tile_ranks(), reverse=True)
    if board.top_rank > FINAL_RANK:
        return f"the game ends when a {label(FINAL_RANK)} is made, so no tile is larger"
    spawn = game.largest_spawn(board.top_rank)
    for place, rank in enumerate(ranks):
        if rank > spawn and place >= (room := game.cells - (rank - spawn)):
            built = f"only {plural(room, 'tile')} of {label(rank)} or more" if room > 0 else f"no {label(rank)}"
            return (
                f"no tile above {label(spawn)} can have spawned. From those, {game.cells} cells leave room to build "
                f"{built}, and this board has {sum(other >= rank for other in ranks)}"
            )
    return None


def _surplus(board: Board) -> tuple[int, str, str]:
    """How many more there are of one of the two lowest cards, its label, and that of the other."""
    ranks = board.tile_ranks()
    fewer, more = sorted((TWO, ONE), key=ranks.count)
    return ranks.count(more) - ranks.count(fewer), board.tiles.label(more), board.tiles.label(fewer)


def _balance(board: Board, game: ThreesGame) -> str | None:
    (surplus, more, fewer), copies = _surplus(board), game.deck[0]
    if surplus <= copies:
        return None
    return (
        f"this board has {surplus} more {more}s than {fewer}s. A deck has {copies} of each, and a merge takes one of "
        f"each, so their numbers never differ by more than {copies}"
    )


def _deck(board: Board, game: ThreesGame) -> str | None:
    if game.fitting_stocks(board):
        return None
    (surplus, more, fewer), label = _surplus(board), board.tiles.label
    balance = f"{more}s outnumber the {fewer}s by {surplus}" if surplus else f"{more}s and {fewer}s are equally many"
    no_bonus = f"bonuses begin at {label(BONUS_FROM)}, so here " if game.has_bonuses else ""
    return (
        f"{no_bonus}every tile is made of cards. A game opens with {plural(game.opening, 'card')}, and each deck has "
        f"{', '.join(map(str, game.deck[:2]))} and {game.deck[2]} of the cards {label(ONE)}, {label(TWO)} and "
        f"{label(THREE)}. No deal adds up to {board.tile_sum:,} while the {balance}, as they do here"
    )


def _hint(board: Board, game: ThreesGame, hint: Line) -> str | None:
    if not hint or any(game.allows_hint(board, stock, hint) for stock in game.fitting_stocks(board)):
        return None
    label = board.tiles.label
    if hint[0] in CARDS:
        return (
            f"the next tile cannot be a {label(hint[0])}: this board's {label(ONE)}s, its {label(TWO)}s and its sum "
            f"show that all the {label(hint[0])}s of the deck in play have been dealt, and other cards are left"
        )
    if not game.has_bonuses:
        return "the next tile cannot be a bonus, as this game never deals one"
    if board.top_rank < BONUS_FROM:
        return f"the next tile cannot be a bonus, as those come only once a tile has reached {label(BONUS_FROM)}"
    if max(hint) > board.top_rank - BONUS_GAP:
        return f"the next tile cannot be {label(max(hint))}: a bonus is at most an eighth of the largest tile"
    return f"no hint offers {alternatives(map(label, hint))} at once: it lists three values in a row at most"


def _spawn(board: Board, game: ThreesGame) -> str | None:
    largest = game.largest_spawn(board.top_rank)
    if any(0 < lane[-1] <= largest for lanes in _lanes(board) for lane in lanes):
        return None
    return (
        f"this is no opening, and every move ends with a new tile of at most {board.tiles.label(largest)} where a "
        "line ends. This board has none there"
    )


def _last_move(board: Board, game: ThreesGame) -> str | None:
    largest = game.largest_spawn(board.top_rank)
    for lanes in _lanes(board):
        # These end in a tile and are not stuck, so that tile came after the slide.
        fed = [lane for lane in lanes if lane[-1] and game.rules.slide_rule(lane, board.tiles)[0] != lane]
        if len(fed) <= 1 and any(0 < lane[-1] <= largest and any(lane[:-1]) for lane in fed or lanes):
            return None
    return (
        "this is no opening, and no move leads to it. After a slide, each line either is stuck, or has moved and left "
        "its far end empty; one that has moved then gets the new tile. No slide fits this board"
    )


def _lanes(board: Board) -> Iterator[list[Line]]:
    """For each slide that can ever be legal, its lanes, each starting at the wall."""
    for lines in board.ranks, transposed(board.ranks):
        if len(lines[0]) > 1:
            yield list(lines)
            yield [line[::-1] for line in lines]
