"""A position that a user gives: its board and, in Threes!, its deck and hint."""

import os
import re
import warnings
from collections.abc import Iterable
from typing import Any

from toolkit._arguments import arg
from toolkit.errors import IllegalStep, InputError
from toolkit.formats import read_board
from toolkit.formats.records import check_cards
from toolkit.games import Board, Record, Rules
from toolkit.games.board import whole_number
from toolkit.games.dealers import Stock
from toolkit.games.record import placements
from toolkit.games.shapes import AnyShape, as_shape
from toolkit.replay.referee import replay

Cards = tuple[int, ...]


def opening_shape(text: str, shape: AnyShape | None) -> tuple[int, int] | None:
    """The shape of `new:ROWSxCOLS`, which stands for the openings. It must agree with `shape`, if given."""
    new = re.fullmatch(r"\s*new\s*:(.*)", text, re.IGNORECASE | re.DOTALL)
    opened = as_shape(new[1], least=1) if new else None
    if opened and shape and (given := as_shape(shape, least=1)) != opened:
        raise InputError(f"the opening is on {opened[0]}x{opened[1]}, but the size given is {given[0]}x{given[1]}")
    return opened


def given_board(board: Any, rules: Rules, shape: AnyShape | None = None, notation: str | None = None) -> Board:
    """From a `Board`, its rows, its text or its file. `shape` and `notation` are `read_board`'s."""
    if isinstance(board, str | os.PathLike):
        return read_board(board, rules, shape=shape, notation=notation)
    if not isinstance(board, Board | Iterable):
        raise InputError(f"expected a board, its text or its rows, not {board!r}")
    if isinstance(board, Board):
        return rules.board(board)
    if notation == "ranks":
        return rules.board(Board.from_ranks(board, rules.tiles))
    try:
        return rules.board(board)
    except InputError as error:
        is_bytes = getattr(board, "dtype", None) == "uint8"  # as a layer's ranks and an environment's observations are
        raise InputError(
            f"{error}{'. If these are ranks, give ' + arg('notation', 'ranks') if is_bytes else ''}"
        ) from None


def given_stock(rules: Rules, board: Board, deck: Cards | None) -> Stock:
    """What the dealer holds before its first draw."""
    fresh = rules.dealer.fresh(board.top_rank)
    return fresh._replace(deck=tuple(map(deck.count, rules.cards))) if deck else fresh


def check_has_cards(rules: Rules, deck: object, hint: object) -> None:
    if not rules.cards and (deck is not None or hint is not None):
        raise InputError(f"{rules.name} has no cards; {arg('deck')} and {arg('next')} need {arg('game', 'threes')}")


def checked_cards(
    rules: Rules, board: Board, deck: Iterable[int] | None, hint: int | Iterable[int] | None
) -> tuple[Cards, Cards | None]:
    """The deck, by default a fresh one, and the hint, as a record holds them."""
    whole = rules.dealer.fresh(0).deck
    cards, hinted = _sorted("deck", deck, rules.cards) or listed(rules, whole), _sorted("next", hint, rules.cards)
    if fault := replay(Record(rules, board.size, placements(board), (), deck=cards, next=hinted)).fault:
        raise InputError(fault.reason)
    if deck is None and any(left := _left_by_opening(rules, board)) and left != whole:
        shown = arg("deck", list(listed(rules, left)))
        warnings.warn(f"the deck is fresh; if this board has just opened a game, give {shown}", stacklevel=4)
    return cards, hinted


def listed(rules: Rules, counts: tuple[int, ...]) -> Cards:
    """The cards of a deck, from how many it has of each."""
    return tuple(card for card, copies in zip(rules.cards, counts, strict=True) for _ in range(copies))


def _sorted(name: str, cards: int | Iterable[int] | None, cards_of_game: Cards) -> Cards | None:
    if cards is None:
        return None
    values = tuple(
        sorted(whole_number(card, "a card", 1) for card in (cards if isinstance(cards, Iterable) else [cards]))
    )
    check_cards(name, values, cards_of_game)
    return values


def _left_by_opening(rules: Rules, board: Board) -> tuple[int, ...]:
    try:
        return rules.after_opening(board).deck
    except IllegalStep:
        return ()
