"""Where play begins: the real openings, or a board that the user gives."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from toolkit._engine.problem import opening_classes
from toolkit.errors import InputError, TooLarge
from toolkit.formats.text import place
from toolkit.games import Board, Rules, State
from toolkit.games.dealers import uniform
from toolkit.games.rules import Position
from toolkit.replay.given import Cards, check_has_cards, checked_cards, given_board, given_stock, listed
from toolkit.solve.limits import MAX_RANK


@dataclass(frozen=True)
class Given:
    """A board, and the states that its hints make of it. `deck` and `next` are as in a record."""

    board: Board
    states: tuple[tuple[Fraction, State], ...]
    deck: Cards | None = None
    next: Cards | None = None


def given(
    rules: Rules,
    shape: tuple[int, int],
    board: Any,
    deck: Iterable[int] | None = None,
    hint: int | Iterable[int] | None = None,
    notation: str | None = None,
) -> Given:
    if isinstance(board, State):
        if deck is not None or hint is not None:
            raise InputError("a State has its own deck and hint")
        return Given(_checked(rules, shape, board.board, notation), ((Fraction(1), board),), *_cards_of(rules, board))
    start = _checked(rules, shape, board, notation)
    check_has_cards(rules, deck, hint)
    if not rules.cards:
        return Given(start, tuple(rules.states(Position(start, rules.dealer.fresh(0)))))
    cards, hinted = checked_cards(rules, start, deck, hint)
    states = tuple(rules.states(Position(start, given_stock(rules, start, cards))))
    if hinted:
        ranks = sorted(set(map(rules.tiles.rank, hinted)))
        drawn = next(state for _, state in states if dict(state.hint).keys() >= set(ranks))
        states = ((Fraction(1), drawn._replace(hint=uniform(ranks))),)
    return Given(start, states, cards, hinted)


def _cards_of(rules: Rules, state: State) -> tuple[Cards | None, Cards | None]:
    """A record's deck still holds the hinted card."""
    if not rules.cards:
        return None, None
    hinted = tuple(rules.tiles.value(rank) for rank, _ in state.hint)
    whole = rules.dealer.fresh(0).deck
    counts = (
        min(left + (card in hinted), most)
        for card, left, most in zip(rules.cards, state.stock.deck, whole, strict=True)
    )
    return listed(rules, tuple(counts)) or listed(rules, whole), hinted


def _checked(rules: Rules, shape: tuple[int, int], board: Any, notation: str | None) -> Board:
    with place("the board"):
        start = rules.board(given_board(board, rules, shape, notation))
        if start.size != shape:
            raise InputError(f"it is {start.size[0]}x{start.size[1]}, but the size given is {shape[0]}x{shape[1]}")
        if not start.top_rank:
            raise InputError("it is empty; give no board to start from the real openings")
        if start.top_rank > MAX_RANK:
            raise TooLarge(f"its tiles may be at most {rules.tiles.label(MAX_RANK)}")
    return start


def first_states(rules: Rules, shape: tuple[int, int], start: Given | None) -> list[tuple[Fraction, State]]:
    """With their probabilities; the openings up to symmetry."""
    if start:
        return list(start.states)
    return [first for position, odds in opening_classes(rules, shape).items() for first in rules.states(position, odds)]
