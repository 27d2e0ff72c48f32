"""The tasks of the forward pass. A layer takes two rounds: `expand` each part's sources, then `merge` each part."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from toolkit.states import kernels
from toolkit.states.card_sweep import card_starts
from toolkit.states.packing import Words
from toolkit.states.partitioned.bench import Run
from toolkit.states.partitioned.workshop import Workshop
from toolkit.states.stepper import NOTHING
from toolkit.states.store import Damaged, Part
from toolkit.states.store.bundles import Seal, spill_name
from toolkit.states.sweep import Sweep, tally_length

Spill = Seal | Run  # a layer of one part needs no file for it
Map = Callable[[Callable[..., Any], Sequence[tuple[Any, ...]]], list[Any]]
LEAST_MERGED = 2**18  # words; sorting fewer at a time would not pay


class Source(NamedTuple):
    rank: int  # to spawn
    parts: Sequence[Part]  # those of its layer that overlap the task's
    wider: bool  # whether they hold other tasks' nodes too


def openings(shop: Workshop) -> dict[int, list[tuple[Words, int]]]:
    """By the sum that they lead to: words, and the rank to spawn."""

    def dealt() -> dict[int, list[tuple[Words, int]]]:
        if shop.job.cards:
            return dict(card_starts(shop.job))
        waiting = Sweep(shop.job, 1, counting=False).openings()
        return {tile_sum: [(shelf.pieces[0], rank) for shelf, rank in some] for tile_sum, some in waiting.items()}

    return shop.shared("openings", dealt)


def opening_rows(shop: Workshop) -> dict[int, int]:
    return {tile_sum: sum(len(words) for words, _ in sources) for tile_sum, sources in openings(shop).items()}


def _spilling(shop: Workshop, spills: list[Spill]) -> Callable[[Run], None]:
    return lambda run: spills.append(run if len(run) == 1 else shop.place.write(None, run))


def expand(
    shop: Workshop, tile_sum: int, number: int, parts: int, sources: Sequence[Source]
) -> tuple[list[Spill], list[int]]:
    """Spill the nodes of a layer that one part of its sources leads to. Also returns the tally of its states."""
    shop.forget_far_from(tile_sum)
    shop.make_room(tile_sum, sum(part.rows // (1 + source.wider) for source in sources for part in source.parts))
    spills: list[Spill] = []
    with shop.bench() as bench:
        mine = [(bench.within(words, number, parts), rank) for words, rank in openings(shop).get(tile_sum, ())]
        for rank, its_parts, wider in sources:
            words = np.concatenate(list(map(shop.nodes, its_parts))) if its_parts[1:] else shop.nodes(its_parts[0])
            mine.append((bench.within(words, number, parts) if wider else words, rank))
        tally = tally_length(shop.job, tile_sum) * shop.plan.counting
        return spills, bench.follow(mine, parts, parts, _spilling(shop, spills), tally)


def _sections(shop: Workshop, number: int, spills: Sequence[Spill]) -> Iterator[Words]:
    for spill in spills:
        if isinstance(spill, Seal):
            (data,) = shop.place.read(spill_name(spill), spill, [number])
            yield np.frombuffer(data, np.uint64)
        else:
            yield spill[number]


def _united(pieces: list[Words]) -> Words:
    words = np.concatenate(pieces)
    pieces.clear()
    words.sort()
    words.resize(kernels.drop_repeats(words), refcheck=False)
    return words


def _merged(shop: Workshop, tile_sum: int, number: int, spills: Sequence[Spill]) -> Words:
    """Rising. Repeats are dropped whenever they might fill the task's memory."""
    pieces, held, most = [NOTHING], 0, max(LEAST_MERGED, shop.task_memory // 32)
    for words in _sections(shop, number, spills):
        pieces.append(words)
        if (held := held + len(words)) > most:
            pieces = [_united(pieces)]
            shop.make_room(tile_sum, held := len(pieces[0]))
            most = max(most, 2 * held)
    return _united(pieces)


def merge(shop: Workshop, tile_sum: int, number: int, spills: Sequence[Spill]) -> Part:
    words = _merged(shop, tile_sum, number, spills)
    part = Part(tile_sum, number, 0).with_nodes(shop.place, words)
    shop.remember(tile_sum, part.file("nodes"), words, words.nbytes)
    return part


def tally_positions(shop: Workshop, part: Part, parts: int) -> tuple[list[Spill], list[int], int]:
    """With cards: spill the afterstates of a part. Also returns the tally of its states, and the number of boards."""
    positions, spills = shop.nodes(part), list[Spill]()
    with shop.bench() as bench:
        tally = bench.slide_positions(positions, parts, _spilling(shop, spills))
    return spills, tally, len(_united([positions & np.uint64((1 << shop.job.packing.board_bits) - 1)]))


def count_merged(shop: Workshop, tile_sum: int, number: int, spills: Sequence[Spill]) -> int:
    return len(_merged(shop, tile_sum, number, spills))


def faults(shop: Workshop, files: Sequence[tuple[str, Seal]]) -> list[str]:
    """The names of those that are damaged."""
    damaged = []
    for name, seal in files:
        try:
            shop.place.check(name, seal, thoroughly=True)
        except Damaged:
            damaged.append(name)
    return damaged
