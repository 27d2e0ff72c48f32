"""The rank envelope: how large the k-th largest tile of a reachable board can be, and who obeys it."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from math import comb
from typing import Any

from toolkit._results import Result, facts, number_text
from toolkit.errors import Unsupported
from toolkit.games import GAMES, Rules, Tiles, get_rules
from toolkit.games.board import checked_shape, images, whole_number
from toolkit.games.contract import independent_odds, merges_in_pairs, require_parts
from toolkit.games.shapes import takes_shape

MAX_COUNTED_CELLS = 144
SOLVE_IT = "On a small board, toolkit.solve finds the exact extremes of most variants"


def spawn_ranks(rules: Rules) -> list[int]:
    """The ranks that can spawn, rising, in a game whose spawns are independent."""
    if (odds := independent_odds(rules.dealer)) is None:
        raise Unsupported(
            f"this needs each tile to be drawn afresh, as in 2048, but {rules.name} deals from a deck or by a rule of "
            "its own. toolkit.states and solve take any dealer"
        )
    return [rank for rank, _ in odds]


def require_pairwise_merges(rules: Rules, subject: str) -> None:
    require_parts(rules, subject)
    if not merges_in_pairs(rules):
        raise Unsupported(f"{subject} holds for the two shipped slide rules, and {rules.name} has another. {SOLVE_IT}")


@lru_cache(maxsize=64)
def shipped_game(tiles: Tiles) -> Rules | None:
    """The first one that has these tiles."""
    return next((rules for rules in map(get_rules, GAMES) if rules.tiles == tiles), None)


def merge_span(tiles: Tiles) -> int | None:
    """How many ranks a tile can lie above the smaller of its two parts. It is known for the shipped tiles only."""
    return tiles.merge_span if shipped_game(tiles) else None  # type: ignore[attr-defined]


def rank_envelope(cells: int, game: str | Rules = "2048") -> range:
    """The highest rank that the largest tile can have, then the second largest, and so on. It holds on any topology.

    Parameters
    ----------
    cells
        Those that a tile can stand on, so no walls.
    game
        A game's name, or its `Rules`.

    Returns
    -------
    range
        One rank for each cell, falling.

    Examples
    --------
    >>> from toolkit.theory import rank_envelope
    >>> list(rank_envelope(4))
    [5, 4, 3, 2]
    """
    rules, cells = get_rules(game), whole_number(cells, "cells", 2)
    require_pairwise_merges(rules, "the rank envelope")
    if (span := merge_span(rules.tiles)) is None:
        raise Unsupported(f"the rank envelope is proved for the shipped tiles, and {rules.name} has others. {SOLVE_IT}")
    largest_spawn = spawn_ranks(rules)[-1]
    return range(largest_spawn + span * (cells - 1), largest_spawn - 1, -span)


@dataclass(frozen=True)
class EnvelopeCount(Result):
    """Upper bounds on the states of a whole game.

    Attributes
    ----------
    boards
        Without symmetry.
    classes
        Up to symmetry.

    Examples
    --------
    >>> from toolkit.theory import envelope_count
    >>> envelope_count("2x2").classes
    148
    """

    boards: int
    classes: int

    def __str__(self) -> str:
        return f"at most {number_text(self.boards)} boards, in {number_text(self.classes)} symmetry classes"

    def _parts(self) -> list[object]:
        return ["Upper bounds from the rank envelope", facts({"boards": self.boards, "symmetry classes": self.classes})]

    def to_json(self) -> dict[str, Any]:
        return {"boards": self.boards, "classes": self.classes}


@takes_shape
def envelope_count(rows: int, cols: int) -> EnvelopeCount:
    """Count the 2048 boards within the `rank_envelope` that hold two tiles or more, among them a 2 or a 4.

    By Burnside's lemma the classes number the mean, over the symmetries, of the boards that each fixes.

    Parameters
    ----------
    rows, cols
        The shape, or one argument such as `"3x4"`.

    Returns
    -------
    EnvelopeCount
        Upper bounds on the states of the whole game.

    Examples
    --------
    >>> from toolkit.theory import envelope_count
    >>> print(envelope_count(2, 2))
    at most 896 boards, in 148 symmetry classes
    """
    rows, cols = checked_shape(rows, cols, MAX_COUNTED_CELLS)
    fixed = [_fixed_boards(Counter(Counter(cycle_of).values())) for cycle_of in cycle_of_each_cell(rows, cols)]
    return EnvelopeCount(boards=fixed[0], classes=sum(fixed) // len(fixed))


@cache
def cycle_of_each_cell(rows: int, cols: int) -> list[list[int]]:
    """For each symmetry, the identity first, and each cell in reading order: the number of the cell's cycle."""
    symmetries = []
    for image in images(tuple(tuple(range(row * cols, (row + 1) * cols)) for row in range(rows))):
        moved = [cell for line in image for cell in line]
        least = [min(cell, moved[cell], moved[moved[cell]], moved[moved[moved[cell]]]) for cell in range(len(moved))]
        symmetries.append([sorted(set(least)).index(cell) for cell in least])
    return symmetries


def _fixed_boards(cycles: Counter[int]) -> int:
    """Boards that are constant on the cycles, counted by length. Ranks go from the top, to cycles still free."""
    lengths = list(cycles)
    cells = sum(length * count for length, count in cycles.items())
    ways = {tuple(cycles.values()): 1}
    for rank in range(cells + 1, 2, -1):
        for kind in range(len(lengths)):
            following: dict[tuple[int, ...], int] = defaultdict(int)
            for free, count in ways.items():
                filled = cells - sum(length * left for length, left in zip(lengths, free, strict=True))
                room = (cells + 2 - rank - filled) // lengths[kind]
                for taken in range(min(room, free[kind]) + 1):
                    following[(*free[:kind], free[kind] - taken, *free[kind + 1 :])] += count * comb(free[kind], taken)
            ways = following
    with_a_spawn = sum(count * (3 ** sum(free) - 1) for free, count in ways.items())
    return int(with_a_spawn) - 2 * cycles[1]  # less a lone 2 or 4
