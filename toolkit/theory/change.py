"""Eppstein's bound: greedy change-making limits any 2048-like game, whatever its tiles."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from toolkit.errors import InputError, OutOfBudget
from toolkit.games.board import whole_number

MAX_TILES_READ = 1_000_000


def change_making_bounds(tiles: Iterable[int], cells: int) -> list[int]:
    """For n = 1 to `cells`, the least total that takes n tiles in greedy change.

    That is the largest tile sum on n cells when the smallest tile spawns and there is no geometry.

    Parameters
    ----------
    tiles
        Rising from that smallest tile, which must divide the others. They may be endless. A finite list is the whole
        tile set: nothing lies above its last tile.
    cells
        The largest n.

    Returns
    -------
    list of int
        One total for each n.

    References
    ----------
    D. Eppstein, Making Change in 2048, arXiv:1804.07396.

    Examples
    --------
    >>> from toolkit.theory import change_making_bounds
    >>> change_making_bounds([1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144], 5)
    [1, 4, 12, 33, 88]
    """
    cells = whole_number(cells, "cells", 1)
    if cells > MAX_TILES_READ:
        raise InputError(f"cells may be at most {MAX_TILES_READ:,}")
    totals: list[int] = []
    for tile, following in pairwise(chain(_checked(tiles), [0])):
        totals = totals or [tile]
        # Greedy change takes `tile` and leaves the last total only if the next tile is out of reach.
        while len(totals) < cells and (not following or tile + totals[-1] < following):
            totals.append(tile + totals[-1])
        if len(totals) == cells:
            return totals
    raise InputError("the tile set is empty")


def _checked(tiles: Iterable[int]) -> Iterator[int]:
    smallest = previous = 0
    for count, given in enumerate(sorted(tiles) if isinstance(tiles, set | frozenset) else tiles):
        tile = whole_number(given, "a tile", 1)
        smallest = smallest or tile
        if tile <= previous:
            raise InputError(f"the tiles must rise, but {tile} follows {previous}")
        if tile % smallest:
            raise InputError(f"{tile} cannot be made from spawns of {smallest}, the smallest tile")
        if count == MAX_TILES_READ:
            raise OutOfBudget(f"no wide enough gap among the first {count:,} tiles; the game may have no end")
        previous = tile
        yield tile
