"""The ceilings of Threes!: the arguments for them, and the shipped figures of the search of the coarse game."""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from toolkit.games import Rules
from toolkit.games.topology import Rectangle, Topology

ONE_FINAL_TILE = "max_score_one_final_tile"
SEARCHED_SHAPES = ((2, 3), (2, 4), (3, 3), (3, 4), (4, 4))  # the others up to 4x4 never make a 48

TILE_WITHOUT_BONUS = (
    "While no bonus has been dealt, the first moment with k tiles of at least 3*2^j, j > 0, follows one with k+1 "
    "tiles of at least 3*2^(j-1). So the k-th largest tile is at most 3*2^(c-k). That holds for the whole game if "
    "the rules have no bonus, and also on four cells or fewer, which never make the 48 that a bonus needs."
)
SCORE_WITHOUT_BONUS = "The k-th largest tile is at most 3*2^(c-k) (see max_tile), which scores 3^(c-k+1). Add these up."
BY_ENVELOPE = (
    "No spawn exceeds 6144/8 = 768. So the first moment with k tiles of at least 768*2^j, j > 0, follows one with "
    "k+1 tiles of at least 768*2^(j-1), and k+j <= c. Before the last slide the board therefore scores no more than "
    "c-3 tiles of 6144, a 3072, a 1536 and a 768. That slide merges at most one pair in each lane, here {lanes:,}. At "
    "most {pairs:,} of the pairs are 6144s, which gain 3^12, and any other gains at most 3^11. The last spawn scores "
    "at most 3^9. The ceiling is loose: it ignores where the tiles stand."
)
_BY_SEARCH = (
    "No spawn exceeds 768. Forget the deck, and call every tile below 768 small: two small neighbours may block each "
    "other, or merge into a small tile or a 768. Each real move is a move of this coarse game. Take every board whose "
    "last slide could make {made} and score more than this, with a small tile counted as a 384, and search backward "
    "from them. The search closes on {boards:,} boards, none of which is an opening.{otherwise} To run it: {command}"
)
_NO_FINAL_TILE = " A game without a 12288 ends with no two 6144s side by side, which keeps it below this too."


class Ceiling(NamedTuple):
    name: str  # in the table of bounds
    value: int
    boards: int  # in the closed set, up to symmetry
    command: str  # that runs the search

    @property
    def argument(self) -> str:
        made, otherwise = ("exactly one 12288", "") if self.name == ONE_FINAL_TILE else ("a 12288", _NO_FINAL_TILE)
        return _BY_SEARCH.format(made=made, otherwise=otherwise, boards=self.boards, command=self.command)


@cache
def _shipped() -> dict[tuple[int, ...], dict[str, Ceiling]]:
    found: dict[tuple[int, ...], dict[str, Ceiling]] = {}
    for entry in json.loads((files("toolkit.theory") / "ceilings.json").read_text(encoding="utf-8"))["ceilings"]:
        shape = tuple(entry.pop("shape"))
        found.setdefault(shape, {})[entry["name"]] = Ceiling(**entry)
    return found


def searched_ceilings(topology: Topology, rules: Rules) -> dict[str, Ceiling]:
    """Those whose proof holds here, by name. The rules must be among those that the closed forms cover."""
    if isinstance(topology, Rectangle) and rules.cards and rules.final_rank and rules.spawns_in_lanes:
        return _shipped().get(tuple(sorted(topology.shape)), {})
    return {}
