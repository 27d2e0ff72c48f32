"""Which rules and shapes the backward searches take, and what they say of the others."""

from collections.abc import Iterator
from contextlib import contextmanager

from toolkit._results import alternatives
from toolkit.errors import InputError, TooLarge, Unsupported
from toolkit.formats.advice import ReadableOtherwise
from toolkit.games import Rules, get_rules
from toolkit.games.board import checked_shape
from toolkit.games.catalogue import UnknownGame
from toolkit.reach import invariants
from toolkit.reach.invariants import MOST_CELLS, SIDE, ShapedGame
from toolkit.reach.threes import invariants as threes
from toolkit.reach.threes.invariants import ThreesGame

COVERED_GAMES = ("2048", "threes", "fives")
Game = ShapedGame | ThreesGame


def covered_rules(game: str | Rules) -> Rules:
    with suggesting_covered_games():
        rules = get_rules(game)
    changed, covered = min(
        ((family.uncovered_parts(rules), family.COVERED) for family in (invariants, threes)), key=lambda it: len(it[0])
    )
    if changed:
        raise Unsupported(
            f"the backward search covers {covered}; not {rules}, which differs in its {', '.join(changed)}. "
            "For a short game under other rules, try toolkit.sat"
        )
    return rules


def on_any_shape(rules: Rules, shape: tuple[int, int]) -> Game:
    """For covered rules. The invariants hold on every rectangle."""
    return ThreesGame(rules, shape) if rules.cards else ShapedGame(rules, shape)


def searched_game(game: str | Rules, rows: int, cols: int) -> Game:
    rules, (rows, cols) = covered_rules(game), checked_shape(rows, cols)
    if rows * cols > MOST_CELLS or (rules.cards and max(rows, cols) > SIDE):
        limit = f"{rules.name} on up to {SIDE} rows and {SIDE} columns" if rules.cards else f"up to {MOST_CELLS} cells"
        raise TooLarge(
            f"{rows}x{cols} is too large: the backward search covers {limit}. toolkit.board checks the invariants on "
            "any board, and toolkit.sat looks for a short game"
        )
    rules.opening_sizes(rows, cols)  # refuses an opening that does not fit
    return on_any_shape(rules, (rows, cols))


def sampled_game(game: str | Rules, rows: int, cols: int) -> ShapedGame:
    if isinstance(searched := searched_game(game, rows, cols), ThreesGame):
        raise Unsupported(
            f"the estimate covers 2048, not {searched.rules}, whose states also have a deck and a hint. "
            "toolkit.states counts those exactly on small boards"
        )
    return searched


@contextmanager
def suggesting_covered_games() -> Iterator[None]:
    """The readers of names and boards also advise games that the backward search would refuse next."""
    try:
        yield
    except UnknownGame as error:
        raise InputError(error.cause, advice=f": choose {alternatives(COVERED_GAMES)}") from None
    except ReadableOtherwise as error:
        games = [game for game in error.games if game in COVERED_GAMES]
        if games or error.options:
            raise ReadableOtherwise(error.cause, games, error.options) from None
        raise InputError(f"{error.cause}, and this covers only {alternatives(COVERED_GAMES)}") from None
