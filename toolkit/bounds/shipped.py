"""Which of the shipped games, and of the figures that `solve` has found, count on a board under given rules."""

import json
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from toolkit.games import FivesTiles, Rules, ThreesTiles, get_rules
from toolkit.games.contract import differences
from toolkit.games.dealers import CardDealer, DeckDealer, OddsDealer
from toolkit.theory.envelope import spawn_ranks
from toolkit.witness.api import Entry, index


class Solved(NamedTuple):
    """The exact extremes of a game too large for the plain complete search."""

    shape: tuple[int, int]  # wide
    rules: Rules
    figures: dict[str, int]
    commands: list[str]  # that print them


@cache
def all_solved() -> list[Solved]:
    stored = json.loads((files("toolkit.bounds") / "solved.json").read_text(encoding="utf-8"))["solved"]
    return [
        Solved((item["rows"], item["cols"]), get_rules(**item["rules"]), item["figures"], item["commands"])
        for item in stored
    ]


def solved_extremes(shape: tuple[int, int], rules: Rules) -> Solved | None:
    for solved in all_solved():
        if _counts(solved.shape, solved.rules, shape, rules):
            return solved._replace(figures=_in_tiles_of(rules, solved.rules, solved.figures))
    return None


def shipped_games(shape: tuple[int, int], rules: Rules) -> dict[str, Entry]:
    """Those that are legal on this shape, perhaps transposed, under these rules. The odds of a spawn do not matter."""
    return {
        name: entry._replace(figures=_in_tiles_of(rules, entry.task.rules, entry.figures))
        for name, entry in index().items()
        if _counts(entry.task.shape, entry.task.rules, shape, rules)
    }


def _counts(own_shape: tuple[int, int], own_rules: Rules, shape: tuple[int, int], rules: Rules) -> bool:
    """Whether the same games can happen under both. One of Threes! is one of Fives, rank for rank."""
    if rules.tiles == FivesTiles() and isinstance(rules.dealer, CardDealer):
        rules = replace(rules, tiles=ThreesTiles(), dealer=replace(rules.dealer, tiles=ThreesTiles()))
    return (
        own_shape == tuple(sorted(shape))
        and set(differences(own_rules, rules)) <= {"dealer"}
        and _possible_deals(own_rules) == _possible_deals(rules)
    )


def _possible_deals(rules: Rules) -> object:
    """Equal for dealers that differ in their odds alone."""
    dealer = rules.dealer
    if isinstance(dealer, OddsDealer):
        return spawn_ranks(rules), dealer.opening
    if isinstance(dealer, DeckDealer):
        return dealer.deck, dealer.opening, dealer.bonus_odds > 0, dealer.bonus_odds < 1
    return dealer


def _in_tiles_of(rules: Rules, own_rules: Rules, figures: dict[str, int]) -> dict[str, int]:
    """Of the lines that Fives has, only the largest tile differs from that of Threes!."""
    return {**figures, "max_tile": rules.tiles.value(own_rules.tiles.rank(figures["max_tile"]))}
