"""What an engine may assume of a `Rules` value, checked by behaviour. What fails a check is refused, never guessed."""

from collections.abc import Collection
from functools import lru_cache

from toolkit._arguments import arg
from toolkit._results import alternatives
from toolkit.errors import Unsupported
from toolkit.games.board import Line
from toolkit.games.dealers import Dealer, Hint, Stock
from toolkit.games.rules import Rules
from toolkit.games.slides import slide_one_step, slide_to_wall
from toolkit.games.tiles import Tiles

PROBED_TOPS = 256  # how many largest tiles a dealer is asked about
PARTS = {
    "tiles": "tiles",
    "slide_rule": "slide rule",
    "dealer": "dealer",
    "spawns_in_lanes": "spawn place",
    "scores_board": "scoring",
    "final_rank": "final tile",
    "topology": "topology",
    "walls": "walls",
    "depth": "depth",
    "any_lane": "spawn lanes",
}
_ONLY_NAMING = {"to_json", "parameters"}


def overridden(rules: Rules) -> list[str]:
    """The methods that a subclass of `Rules` replaces. Only code that calls them can honour that."""
    subclasses = type(rules).__mro__[: type(rules).__mro__.index(Rules)]
    replaced = {name for subclass in subclasses for name in vars(subclass)} & vars(Rules).keys()
    return sorted(name for name in replaced - _ONLY_NAMING - PARTS.keys() if not name.startswith("__"))


def require_parts(rules: Rules, engine: str, ignoring: Collection[str] = ()) -> None:
    """For an engine that reads the parts of the rules, rather than calling their methods.

    It is `ignoring` the methods that do not matter to it, and `any_lane` if it honours that.
    """
    if rules.any_lane and rules.spawns_in_lanes and "any_lane" not in ignoring:
        raise Unsupported(
            f"{engine} cannot honour spawn_lanes any: it lets a tile enter only a lane that moved. "
            f"The referee, toolkit.review with {arg('moves', metavar='K')}, and toolkit.sat with "
            f"{arg('solver', 'direct')} take these rules"
        )
    if names := [name for name in overridden(rules) if name not in ignoring]:
        raise Unsupported(
            f"{engine} cannot honour a subclass of Rules that overrides {alternatives(names)}. Build the game from "
            "parts instead: tiles, a slide rule, a dealer and a topology, which can also leave out a direction"
        )


def differences(rules: Rules, reference: Rules) -> list[str]:
    """The fields, of those in `PARTS`, in which two games differ. Their names do not matter."""
    return [part for part in PARTS if getattr(rules, part) != getattr(reference, part)]


def require_like(rules: Rules, reference: Rules, engine: str, ignoring: Collection[str] = ()) -> None:
    """For an engine that is made for one game. It may be `ignoring` some fields and methods."""
    require_parts(rules, engine, ignoring)
    if parts := [PARTS[part] for part in differences(rules, reference) if part not in ignoring]:
        raise Unsupported(
            f"{engine} is made for the rules of {reference}, and these differ in their {', '.join(parts)}. "
            "toolkit.states, solve and sat take any variant"
        )


def merges_in_pairs(rules: Rules) -> bool:
    """Whether the slide rule is one of the two shipped ones, which only move tiles and apply `tiles.merge`."""
    return rules.slide_rule in (slide_to_wall, slide_one_step)


@lru_cache(maxsize=64)
def independent_odds(dealer: Dealer) -> Hint | None:
    """The odds of a dealer that deals every tile afresh, the opening's too, and shows nothing before. Else None."""
    first = dealer.draws(Stock(), 0) if dealer.fresh(0) == Stock() else []
    if len(first) != 1 or first[0].stock != Stock() or type(dealer).openings is not Dealer.openings:
        return None
    steady = all(dealer.fresh(top) == Stock() and dealer.draws(Stock(), top) == first for top in range(PROBED_TOPS))
    return tuple(sorted(first[0].hint)) if steady else None


def check_tiles(tiles: Tiles, top_rank: int) -> None:
    values = [tiles.value(rank) for rank in range(top_rank + 1)]
    if values[0] != 0 or values != sorted(set(values)):
        raise Unsupported(f"the values of tiles must rise from 0 for an empty cell, and these are {values[:8]}")


def checked_merge(tiles: Tiles, first: int, second: int) -> int:
    """`tiles.merge`, for an engine that needs slides to keep the tile sum. Either cell may be empty."""
    made = tiles.merge(first, second) if first and second else 0
    if made and tiles.value(made) != tiles.value(first) + tiles.value(second):
        raise _changes_the_sum(tiles, (first, second), (made, 0))
    return made


def checked_slide(rules: Rules, line: Line) -> tuple[Line, Line]:
    """The slide rule, for an engine that needs slides to keep the tile sum and to leave room for a spawn."""
    tiles = rules.tiles
    slid, made = map(tuple, rules.slide_rule(line, tiles))
    if slid == line:
        return line, ()
    if len(slid) != len(line):
        raise Unsupported(f"a slide must keep the length of a line, but {_change(tiles, line, slid)}")
    if sum(map(tiles.value, slid)) != sum(map(tiles.value, line)):
        raise _changes_the_sum(tiles, line, slid)
    if max(slid) < max(line):
        raise Unsupported(f"a slide must not break up a line's largest tile, but {_change(tiles, line, slid)}")
    if slid[-1] if rules.spawns_in_lanes else all(slid):
        room = "its far end" if rules.spawns_in_lanes else "a cell"
        raise Unsupported(
            f"a lane that changes must leave {room} empty for the spawn, but {_change(tiles, line, slid)}"
        )
    return slid, made


def _changes_the_sum(tiles: Tiles, before: Line, after: Line) -> Unsupported:
    return Unsupported(
        f"a slide must keep the sum of the tiles, but {_change(tiles, before, after)}. Give each tile the value of "
        "its parts together; `Tiles.points` can still score it as you like"
    )


def _change(tiles: Tiles, before: Line, after: Line) -> str:
    return " becomes ".join(f'"{" ".join(map(tiles.label, line))}"' for line in (before, after))
