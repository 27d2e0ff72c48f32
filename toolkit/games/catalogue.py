"""The named games and their parameters: those that are shipped, and those that a user registers."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from inspect import Parameter, signature
from typing import Any

from toolkit._arguments import worded
from toolkit._results import alternatives
from toolkit.errors import InputError, TooLarge
from toolkit.games.board import Cell, whole_number
from toolkit.games.dealers import BatchDealer, DeckDealer, Hint, OddsDealer
from toolkit.games.rules import Rules
from toolkit.games.slides import slide_one_step, slide_to_wall
from toolkit.games.tiles import FibonacciTiles, FivesTiles, PowersOfTwo, ThreesTiles, Tiles

Probability = float | Fraction | str

MAX_COPIES = 1000  # of one card in a deck


class UnknownGame(InputError):
    """No game has that name. The advice lists those that there are."""


def probability(number: Probability, name: str) -> Fraction:
    """Read 0.1, "1/21" or "10%" exactly. A float means the simple fraction nearest to it."""
    if isinstance(number, str) and re.search(r"[eE][-+]?[0_]*[1-9](_?\d){3}", number):  # Fraction would expand it
        raise TooLarge(f"{name} may have an exponent of three digits at most")
    try:
        if isinstance(number, str):
            exact = Fraction(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
        elif isinstance(number, Fraction):
            exact = number
        else:
            simple = Fraction(float(number)).limit_denominator(10**9)
            exact = simple if float(simple) == float(number) else Fraction(repr(float(number)))
    except (ValueError, TypeError, ZeroDivisionError, OverflowError):
        exact = None
    if exact is None or not 0 <= exact <= 1:
        raise InputError(f"{name} must be a probability from 0 to 1, such as 0.1 or 1/21, not {number!r}")
    return exact


def odds_dealer(tiles: Tiles, odds: Mapping[int, Probability], opening: int = 2) -> OddsDealer:
    """A dealer that draws each tile afresh.

    Parameters
    ----------
    tiles
        The game's `Tiles`.
    odds
        From each tile that can spawn to its probability.
    opening
        How many tiles open a game.

    Returns
    -------
    Dealer
        For `Rules` of your own.

    Examples
    --------
    >>> from toolkit.games import PowersOfTwo, get_rules, odds_dealer
    >>> odds_dealer(PowersOfTwo(), {2: 0.9, 4: 0.1}) == get_rules("2048").dealer
    True
    """
    if not isinstance(odds, Mapping):
        raise InputError(f"odds must map tiles to probabilities, such as {{2: 0.9, 4: 0.1}}, not {odds!r}")
    by_rank = {
        tiles.rank(whole_number(tile, "a spawned tile", 1)): probability(chance, "each of the odds")
        for tile, chance in odds.items()
    }
    if sum(by_rank.values()) != 1:
        raise InputError(f"the odds add up to {sum(by_rank.values())}, not 1")
    hint: Hint = tuple(sorted((rank, chance) for rank, chance in by_rank.items() if chance))
    return OddsDealer(hint, whole_number(opening, "opening", 1))


def _odds_dealer(
    tiles: Tiles, p4: Probability | None, odds: Mapping[int, Probability] | None, opening: int
) -> OddsDealer:
    if odds is None:
        larger = probability("0.1" if p4 is None else p4, "p4")
        odds = {tiles.value(1): 1 - larger, tiles.value(2): larger}
    elif p4 is not None:
        raise InputError("give p4 or odds, not both")
    return odds_dealer(tiles, odds, opening)


def _deck(deck: Iterable[int]) -> tuple[int, ...]:
    counts = tuple(whole_number(n, "a count in the deck", 0) for n in deck) if isinstance(deck, Iterable) else ()
    if len(counts) != 3 or not any(counts):
        raise InputError(f"deck must count the three kinds of card, such as 4 4 4, not {deck!r}")
    if max(counts) > MAX_COPIES:
        raise TooLarge(f"a deck holds at most {MAX_COPIES:,} of each card")
    return counts


def _opening(opening: int | None) -> int | None:
    return None if opening is None else whole_number(opening, "opening", 1)


def _original(p4: Probability | None = None, odds: Mapping[int, Probability] | None = None, opening: int = 2) -> Rules:
    return Rules("2048", PowersOfTwo(), slide_to_wall, _odds_dealer(PowersOfTwo(), p4, odds, opening))


def _fibonacci(p4: Probability | None = None, odds: Mapping[int, Probability] | None = None, opening: int = 2) -> Rules:
    return Rules("fibonacci", FibonacciTiles(), slide_to_wall, _odds_dealer(FibonacciTiles(), p4, odds, opening))


def _threes(
    deck: Iterable[int] = (4, 4, 4),
    bonus_odds: Probability = "1/21",
    bonus_hint: str = "early",
    opening: int | None = None,
    spawn_lanes: str = "moved",
    final_tile: str = "ends",
) -> Rules:
    if bonus_hint not in ("early", "later"):
        raise InputError(f"bonus_hint must be early or later, not {bonus_hint!r}")
    if spawn_lanes not in ("moved", "any"):
        raise InputError(f"spawn_lanes must be moved or any, not {spawn_lanes!r}")
    if final_tile not in ("ends", "ordinary"):
        raise InputError(f"final_tile must be ends or ordinary, not {final_tile!r}")
    dealer = DeckDealer(_deck(deck), _opening(opening), probability(bonus_odds, "bonus_odds"), bonus_hint == "later")
    tiles = ThreesTiles()
    return Rules(
        "threes",
        tiles,
        slide_one_step,
        dealer,
        spawns_in_lanes=True,
        scores_board=True,
        final_rank=tiles.rank(12288) if final_tile == "ends" else None,
        any_lane=spawn_lanes == "any",
    )


def _fives(
    deck: Iterable[int] = (4, 4, 4),
    bonus_odds: Probability = "1/21",
    bonus_hint: str = "early",
    opening: int | None = None,
    spawn_lanes: str = "moved",
    final_tile: str = "ends",
) -> Rules:
    """Its odds and scoring are not published. We assume those of Threes!, rank for rank, and its ending too."""
    threes, tiles = _threes(deck, bonus_odds, bonus_hint, opening, spawn_lanes, final_tile), FivesTiles()
    return replace(threes, name="fives", tiles=tiles, dealer=replace(threes.dealer, tiles=tiles))  # type: ignore[type-var]


def _kylen314(deck: Iterable[int] = (4, 4, 4), opening: int | None = None) -> Rules:
    dealer = BatchDealer(_deck(deck), _opening(opening))
    return replace(_threes(), name="threes-kylen314", dealer=dealer, final_rank=None)


_MAKERS: dict[str, Callable[..., Rules]] = {
    "2048": _original,
    "threes": _threes,
    "threes-kylen314": _kylen314,
    "fibonacci": _fibonacci,
    "fives": _fives,
}
GAMES = tuple(_MAKERS)  # the shipped ones


def register_game(name: str, game: Rules | Callable[..., Rules]) -> Rules:
    """Give a game of your own a name, so that commands, records and stores can refer to it.

    Parameters
    ----------
    name
        Lower-case letters, digits and dashes. Registering it again replaces the game.
    game
        The rules, or a function that makes them from keyword parameters with defaults. A record or a store hands such
        a parameter back as a whole number if it looks like one, and else as text.

    Returns
    -------
    Rules
        What `get_rules(name)` now gives.

    Examples
    --------
    >>> from dataclasses import replace
    >>> from toolkit.games import get_rules, register_game
    >>> register_game("lanes", replace(get_rules("2048"), spawns_in_lanes=True))
    <Rules lanes>
    """
    if not isinstance(name, str) or not re.fullmatch("[a-z0-9][a-z0-9-]{0,39}", name):
        raise InputError(f"a game's name is up to 40 lower-case letters, digits and dashes, not {name!r}")
    if name in GAMES:
        raise InputError(f"{name} is a shipped game; choose another name")
    make: Callable[..., Rules] = (lambda: game) if isinstance(game, Rules) else game
    parameters = signature(make).parameters.values() if callable(make) else ()
    if not callable(make) or any(one.default is Parameter.empty for one in parameters) or not isinstance(make(), Rules):
        raise InputError(
            f"a game is Rules, or a function that makes them and has a default for each parameter, not {game!r}"
        )
    if make() != make():
        raise InputError(f"{name} makes other rules each time; define its classes and functions outside of its maker")
    _MAKERS[name] = make
    return get_rules(name)


def game_names() -> tuple[str, ...]:
    """The shipped games, and then the registered ones."""
    return tuple(_MAKERS)


def _walls(walls: Any) -> tuple[Cell, ...]:
    try:
        return tuple(
            sorted(
                {(whole_number(row, "a wall's row", 0), whole_number(col, "a wall's column", 0)) for row, col in walls}
            )
        )
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(f"walls must list cells as (row, column), such as [(1, 1)], not {walls!r}") from None


_SHAPING: dict[str, Callable[[Any], Any]] = {"walls": _walls, "depth": lambda depth: whole_number(depth, "depth", 1)}


def _parameter_text(name: str, value: Any) -> str:
    """A parameter as a record's `rule` line holds it."""
    if name == "odds":
        return " ".join(f"{tile} {probability(chance, name)}" for tile, chance in value.items())
    if name == "deck":
        return " ".join(map(str, value))
    if name == "walls":
        return " ".join(f"{row} {col}" for row, col in value)
    return str(probability(value, name) if name in ("p4", "bonus_odds") else value)


def get_rules(game: str | Rules = "2048", **parameters: Any) -> Rules:
    """The rules of a game in `GAMES`, or of a registered one.

    Parameters
    ----------
    game
        Its name. `Rules` are given back as they are.
    **parameters
        2048 and Fibonacci take `p4` (the odds of the larger spawn) or `odds` (tile to probability). Threes! and Fives
        take `deck` (how many of each card), `bonus_odds`, `bonus_hint` (`early` or `later`), `spawn_lanes` (`moved` or
        `any`) and `final_tile` (`ends` or `ordinary`); kylen314's variant takes `deck`. All these take `opening`, the
        number of opening tiles. Every game takes `walls`, a list of (row, column), and `depth`, the planes of a box.
        None keeps the default.

    Returns
    -------
    Rules
        For boards of any size.

    Examples
    --------
    >>> from toolkit.games import get_rules
    >>> get_rules("threes", bonus_odds=1 / 24)
    <Rules threes (bonus_odds 1/24)>
    """
    given = {name: value for name, value in parameters.items() if value is not None}
    if isinstance(game, Rules):
        if given:
            raise InputError("parameters go with a game's name, not with finished rules")
        return game
    if (name := str(game).lower().removesuffix("!")) not in _MAKERS:
        needed = worded(python="register_game first", command="--variant FILE.py")
        raise UnknownGame(
            f"unknown game {game!r}", advice=f": choose {alternatives(_MAKERS)}. A game of your own needs {needed}"
        )
    maker = _MAKERS[name]
    own = signature(maker).parameters
    for parameter in given:
        if parameter not in (*own, *_SHAPING):
            raise InputError(f"{game} has no parameter {parameter}: it takes {alternatives({**own, **_SHAPING})}")
    given |= {parameter: check(given[parameter]) for parameter, check in _SHAPING.items() if parameter in given}

    def make(**chosen: Any) -> Rules:
        shaping = {parameter: chosen.pop(parameter) for parameter in _SHAPING if parameter in chosen.keys() - own}
        return replace(maker(**chosen), name=name, **shaping)

    changed = [parameter for parameter, value in given.items() if make(**{parameter: value}) != make()]
    return replace(make(**given), parameters=tuple((one, _parameter_text(one, given[one])) for one in changed))
