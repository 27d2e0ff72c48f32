"""What any rules can do, found by asking them: the changes of a line, the dealer's draws, and how large tiles get."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit._engine.packing import Floats
from toolkit.errors import TooLarge
from toolkit.games import Dealer, Draw, Rules, Stock, Tiles, Topology, slide_one_step
from toolkit.games.contract import check_tiles, checked_merge, checked_slide, merges_in_pairs
from toolkit.games.dealers import CardDealer

Ranks = NDArray[np.uint16]

MAX_LINES = 2_000_000  # of one length, that a slide rule of the user's own is asked about: some ten seconds
MAX_GROWN_RANK = 255
MAX_DECKS = 5000  # ways to have dealt part of a deck: sixteen of each card make 4,913
MAX_STOCKS = 400_000


class Changes(NamedTuple):
    """Every line of one length up to some rank, the first cell counting fastest, and what a slide makes of it."""

    before: Ranks
    after: Ranks
    points: Floats


@lru_cache(maxsize=4)
def line_changes(rules: Rules, top_rank: int, length: int) -> Changes:
    lines = (top_rank + 1) ** length
    if lines > MAX_LINES:
        raise TooLarge(
            f"a slide rule of your own is tried on every line, and {length} cells with tiles up to "
            f"{rules.tiles.label(top_rank)} make {lines:,}, past the limit of {MAX_LINES:,}; "
            "give a lower tile to stop at"
        )
    shipped, tiles = merges_in_pairs(rules), rules.tiles  # those need no check beyond that of their merges
    every_line = (line[::-1] for line in product(range(top_rank + 1), repeat=length))
    slid = (rules.slide_rule(line, tiles) if shipped else checked_slide(rules, line) for line in every_line)
    outcomes = ((line, sum(map(tiles.points, made)) if made else 0) for line, made in slid)
    table = np.fromiter(outcomes, [("after", np.uint16, (length,)), ("points", np.float64)], lines)
    before = np.indices((top_rank + 1,) * length, np.uint16).reshape(length, -1)[::-1].T
    return Changes(before, table["after"], table["points"])


@lru_cache(maxsize=16)
def pair_changes(tiles: Tiles, top_rank: int) -> Changes:
    """Two neighbours, as if they were a line in which nothing moves but by merging."""
    before = np.indices((top_rank + 1,) * 2, np.uint16).reshape(2, -1)[::-1].T
    made = [checked_merge(tiles, first, second) for first, second in before.tolist()]
    after = np.where(np.array(made)[:, None] > 0, np.outer(made, [1, 0]), before).astype(np.uint16)
    return Changes(
        before, after, np.array([min(tiles.points(rank), 2**1000) if rank else 0 for rank in made], np.float64)
    )


def lane_lengths(topology: Topology) -> list[int]:
    return sorted({len(lane) for lanes in topology.lanes.values() for lane in lanes} - {1})


def changes(rules: Rules, topology: Topology, top_rank: int) -> list[Changes]:
    """All that a slide can do to tiles up to this rank. Rules that no sweep can follow are refused here."""
    check_tiles(rules.tiles, top_rank)
    if merges_in_pairs(rules):
        return [pair_changes(rules.tiles, top_rank)]
    return [line_changes(rules, top_rank, length) for length in reversed(lane_lengths(topology))]


def rank_bounds(rules: Rules, topology: Topology, floors: Sequence[int], last_rank: int | None) -> list[int] | None:
    """Upper bounds on the smallest tile of a full board, the next larger one, and so on. None if they are unknown.

    `floors` are such bounds for the start and the spawns. No board with a tile above `last_rank` is slid.
    """
    top, highest = floors[-1], max(floors[-1] + 2 * len(floors), MAX_GROWN_RANK)
    while top <= highest:
        top = min(top, last_rank or top)
        try:
            bounds = _closed_bounds(changes(rules, topology, top), floors)
        except TooLarge:
            return None
        if bounds[-1] <= top or top == last_rank:
            return bounds
        top = max(bounds[-1], min(2 * top, highest) if merges_in_pairs(rules) else 0)  # pairs are cheap to try
    return None


def _closed_bounds(possible: Iterable[Changes], floors: Sequence[int]) -> list[int]:
    """The k-th bound says that at least k cells hold no larger tile. That stays true if a line gains a tile above it
    only where, for one earlier bound j, the line had k - j more tiles above that bound than it now has above this one.
    """
    merging = [(before, after, (np.sort(before) != np.sort(after)).any(axis=1)) for before, after, _ in possible]
    lines = [(before[changed], after[changed]) for before, after, changed in merging]
    bounds = [0]

    def is_kept(rank: int, earlier: int) -> bool:
        for before, after in lines:
            had, has = (before > rank).sum(axis=1), (after > rank).sum(axis=1)
            if ((has > had) & (has + len(bounds) - earlier > (before > bounds[earlier]).sum(axis=1))).any():
                return False
        return True

    for floor in floors:
        rank = max(floor, bounds[-1])
        while not any(is_kept(rank, earlier) for earlier in reversed(range(len(bounds)))):
            rank += 1
        bounds.append(rank)
    return bounds[1:]


def possible_draws(dealer: Dealer, first: Iterable[Stock], top_rank: int) -> Iterator[Draw]:
    """From these stocks on, with largest tiles up to this rank."""
    if isinstance(dealer, CardDealer) and (decks := prod(copies + 1 for copies in dealer.deck)) > MAX_DECKS:
        raise TooLarge(f"this deck can be part-dealt in {decks:,} ways, and the limit here is {MAX_DECKS:,}")
    found = set(stocks := [dealer.settled(stock) for stock in first])
    for stock in stocks:
        for draw in (draw for top in range(top_rank, -1, -1) for draw in dealer.draws(stock, top)):
            yield draw
            if (following := dealer.settled(draw.stock)) not in found:
                found.add(following)
                stocks.append(following)
        if len(found) > MAX_STOCKS:
            raise TooLarge(f"this dealer has more than {MAX_STOCKS:,} stocks, the limit here")


@lru_cache(maxsize=32)
def reachable_stocks(dealer: Dealer, first: frozenset[Stock], top_rank: int) -> tuple[Stock, ...]:
    stocks = {*first, *(draw.stock for draw in possible_draws(dealer, first, top_rank))}
    return tuple(sorted(set(map(dealer.settled, stocks))))


def behaviour_text(rules: Rules, size: tuple[int, int], top_rank: int) -> bytes:
    """All that the rules do on one board, up to this rank. Stores hold its checksum, so its form must not change."""
    topology, dealer, tiles, ranks = rules.on(*size), rules.dealer, rules.tiles, range(top_rank + 1)
    openings = sorted(hand for tiles_dealt in rules.opening_sizes(*size) for hand in dealer.openings(tiles_dealt))
    stocks = reachable_stocks(dealer, frozenset([*map(dealer.fresh, ranks), *(hand[2] for hand in openings)]), top_rank)
    parts = [
        [list(topology.lanes.items()), sorted(list(cells.values()) for cells, _ in topology.symmetries)],
        [(tiles.value(rank), tiles.points(rank)) for rank in ranks[1:]],
        [possible.after.tolist() + possible.points.tolist() for possible in changes(rules, topology, top_rank)],
        [rules.slide_rule is slide_one_step, rules.spawns_in_lanes, rules.scores_board, rules.final_rank],
        [openings, [sorted(dealer.draws(stock, top)) for stock in stocks for top in ranks]],
    ]
    return json.dumps(parts, default=str).encode()
