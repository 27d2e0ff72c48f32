"""A hint as the search takes it: the ranks that the next tile may have, or none if no hint is given."""

import re
from collections.abc import Iterable
from typing import Any

from toolkit.errors import InputError
from toolkit.formats.numbers import read_number
from toolkit.games import Rules
from toolkit.games.board import Line, whole_number
from toolkit.games.dealers import CARDS, FIRST_BONUS

ANY_BONUS = (0,)  # one whose values are not shown


def given_hint(hint: Any, rules: Rules) -> Line:
    """From a tile, several, or their text. `+`, `bonus` and an empty list stand for any bonus, and None for no hint."""
    if hint is None:
        return ()
    if isinstance(hint, str):
        words = re.split(r"[\s,;/]+", hint.strip(" []").lower())
        hint = [] if words in (["+"], ["6+"], ["bonus"]) else map(read_number, words)
    values = hint if isinstance(hint, Iterable) else [hint]
    ranks = {rules.tiles.rank(whole_number(value, "a hinted tile", 1)) for value in values}
    if len(ranks) > 1 and ranks & set(CARDS):
        raise InputError("a hint is one card, + for a bonus, or the values that a bonus may have")
    return tuple(sorted(ranks)) or ANY_BONUS


def offered(hint: Line) -> Line:
    """The ranks that one draw must offer. Wherever there is any bonus, the least one is among them."""
    return (FIRST_BONUS,) if hint == ANY_BONUS else hint
