"""Endgames by a memoised search that follows each tile, and shares nothing with the toolkit but lanes and odds."""

import random
from functools import cache

import pytest

from toolkit.games import get_rules


def near(chances):
    """To compare with, up to rounding."""
    return {way: chance and pytest.approx(chance, rel=1e-12, abs=0) for way, chance in chances.items()}


def naive_chances(board, tile, rules=None, *, large=None, locked=False, masks=(), on=None):
    """For rows of tile values. Tiles of `large` or more never merge. Returns the chances, and the function behind."""
    rules = rules or get_rules()
    topology, large = rules.on(*rules.board(board).size), large or float("inf")
    odds = [(rules.tiles.value(rank), float(chance)) for rank, chance in rules.dealer.odds]

    def slide(tiles, direction):
        after, won = {}, False
        for lane in topology.lanes[direction]:
            waiting = [cell for cell in lane if cell in tiles]
            for cell in lane:
                if not waiting:
                    break
                origin = waiting.pop(0)
                after[cell] = tiles[origin]
                if tiles[origin] >= large:
                    if locked and origin != cell:
                        return None
                elif waiting and tiles[waiting[0]] == tiles[origin]:
                    after[cell] += tiles[waiting.pop(0)]
                    won |= after[cell] == tile and (on is None or cell in on)
        if after == tiles or (masks and not any(all(after.get(cell, 0) >= large for cell in mask) for mask in masks)):
            return None
        return 1.0 if won else afterstate(frozenset((cell, min(value, large)) for cell, value in after.items()))

    @cache
    def afterstate(items):
        tiles = dict(items)
        empty = [cell for cell in topology.cells if cell not in tiles]
        return sum(chance * state(items | {(cell, value)}) for cell in empty for value, chance in odds) / len(empty)

    @cache
    def state(items):
        return max(slide(dict(items), direction) or 0.0 for direction in topology.directions)

    def chances(rows):
        tiles = {(row, col): value for row, line in enumerate(rows) for col, value in enumerate(line) if value}
        return {direction: slide(tiles, direction) for direction in topology.directions}

    return chances(board), chances


def seeded_board(seed, shape, standing, small=(0, 0, 2, 2, 4, 8)):
    """`standing` maps cells to their tiles. The other cells get small ones."""
    rng = random.Random(seed)
    return [[standing.get((row, col)) or rng.choice(small) for col in range(shape[1])] for row in range(shape[0])]
