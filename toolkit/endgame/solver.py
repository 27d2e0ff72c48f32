"""Computing a table in memory, and what is refused."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import TYPE_CHECKING

import numpy as np

from toolkit._arguments import arg
from toolkit._engine.estimate import Estimate, layer_progress
from toolkit._engine.resources import (
    BASE_MEMORY,
    BUFFER_SLACK,
    BYTES_PER_STATE,
    FLOAT_BYTES,
    Cost,
    overruling,
    refusal_in_lines,
    size_text,
    stopped_by_memory,
)
from toolkit._engine.values import Layer, Tables
from toolkit.endgame.problem import EndgameProblem
from toolkit.endgame.results import Endgame
from toolkit.endgame.table import COLUMN, Table
from toolkit.errors import CheckFailed, OutOfBudget, TooLarge

if TYPE_CHECKING:
    from toolkit._engine.backward import Nodes

# The estimate is far too high where few moves are left, so it is believed only after so many afterstates.
PROBED_NODES, PROBED_LAYER = 5_000_000, 200_000
STORED_SECONDS = 300e-9  # of a core, for an afterstate
KEPT_BYTES, WORKING_BYTES = 16, 32  # of an afterstate in a finished table; in the layers within one spawn


@dataclass(frozen=True)
class Solver:
    """The means that a table may use."""

    threads: int
    memory: int
    force: bool
    progress: bool

    def first_answer(self, problem: EndgameProblem, most: float = inf) -> Endgame:
        """It keeps no other chances, and gives up after `most` afterstates."""
        if (answer := self.table(problem, keep=False, most=most).answer(problem.board)) is None:
            raise CheckFailed(f"the table of {problem} lacks a slide of its own first board")
        return answer

    def table(self, problem: EndgameProblem, keep: bool = True, most: float = inf) -> Table:
        if not has_nodes(problem):
            return Table(problem, Tables(problem.packing, lambda _: None, 0))
        problem.check_fits_a_word()
        try:
            return Table(problem, self._backward(problem, self._forward(problem, keep, most), keep))
        except MemoryError:
            advice = f"; {arg('store', metavar='DIR')} needs far less"
            raise OutOfBudget(f"{problem} ran out of memory", advice=advice) from None

    def _forward(self, problem: EndgameProblem, keep: bool, most: float) -> dict[int, "Nodes"]:
        from toolkit._engine.backward import Nodes
        from toolkit._engine.bitmap_passes import bitmap_layers
        from toolkit._engine.sweep import swept_layers

        size, nodes, count, held = problem.size, dict[int, "Nodes"](), 0, 0
        needed = memory_needed(problem, size, keep)
        on_trial = not self.force and (needed > self.memory or not size.complete)
        sweep = bitmap_layers if problem.bitmap_slides else partial(swept_layers, counting=False)
        with (
            layer_progress(f"{problem}, forward", size, self.progress, "afterstates") as advance,
            closing(sweep(problem, self.threads)) as layers,
        ):
            for layer in layers:
                tile_sum, found = layer.tally.tile_sum, sum(map(len, layer.nodes))
                if found:
                    nodes[tile_sum] = Nodes.of(layer.nodes, problem.packing)
                    count, held = count + found, held + sum(half.nbytes for half in nodes[tile_sum])
                advance(tile_sum - problem.first_sum, found)
                over = BASE_MEMORY + held + BUFFER_SLACK * layer.memory > self.memory
                if count > most or (on_trial and (over or count > PROBED_NODES or found > PROBED_LAYER)):
                    raise too_large(
                        problem,
                        f"It would need about {size_text(needed)} of memory; the budget is {size_text(self.memory)}.",
                        advice=[f"With {arg('store', metavar='DIR')} it would take {stored_cost(problem)}."],
                    )
                if over:
                    raise self._over_budget(problem, f"its first {count:,} afterstates need more")
        return nodes

    def _backward(self, problem: EndgameProblem, nodes: dict[int, "Nodes"], keep: bool) -> Tables:
        from toolkit._engine.backward import valued_layers
        from toolkit._engine.bitmap_passes import valued_bitmap_layers
        from toolkit.endgame.kernels import ChanceValuer

        size = known_size(problem, {tile_sum: len(layer.low) for tile_sum, layer in nodes.items()})
        if (needed := memory_needed(problem, size, keep)) > self.memory:
            raise self._over_budget(problem, f"its chances need about {size_text(needed)}")
        layers: dict[int, Layer] = {}
        valued = (
            partial(valued_bitmap_layers, problem, COLUMN)
            if problem.bitmap_slides
            else partial(valued_layers, ChanceValuer(problem))
        )
        with layer_progress(f"{problem}, backward", size, self.progress, "afterstates", backward=True) as advance:
            for tile_sum, count, layer in valued(
                nodes, self.threads, lambda tile_sum: keep or tile_sum == problem.first_sum
            ):
                advance(tile_sum - problem.first_sum, count)
                if layer:
                    layers[tile_sum] = layer
        return Tables(problem.packing, layers.get, int(size.states))

    def _over_budget(self, problem: EndgameProblem, need: str) -> OutOfBudget:
        return stopped_by_memory(problem, self.memory, need)


def memory_needed(problem: EndgameProblem, size: Estimate, keep: bool) -> float:
    board_bits = problem.packing.board_bits
    waiting = 4 + (np.min_scalar_type(2**board_bits - 1 >> 32).itemsize if board_bits > 32 else 0)  # as `Nodes`
    working = WORKING_BYTES * size.within(max(problem.spawns.values()) + size.step).max()
    held = (KEPT_BYTES if keep else waiting) * size.states
    return float(BASE_MEMORY + held + max(working, BYTES_PER_STATE * size.layers.max()))


def stored_cost(problem: EndgameProblem) -> Cost:
    return Cost.of_nodes(problem, problem.size, [FLOAT_BYTES], STORED_SECONDS * problem.size.states)


def has_nodes(problem: EndgameProblem) -> bool:
    """False if every slide of the first board wins or is not allowed."""
    restriction = problem.restriction
    outcomes = (restriction.slide(problem.board, direction) for direction in restriction.topology.directions)
    return any(outcome and not outcome.won for outcome in outcomes)


def known_size(problem: EndgameProblem, rows: dict[int, int]) -> Estimate:
    """As `EndgameProblem.size`, from the true sizes by tile sum."""
    step = min(problem.spawns.values())
    return Estimate.known({step: 0} | {tile_sum - problem.first_sum: count for tile_sum, count in rows.items()})


def too_large(problem: EndgameProblem, *lines: str, advice: Sequence[str] = ()) -> TooLarge:
    restriction, size = problem.restriction, problem.size
    locking = f"{arg('locked', restriction.rules.tiles.value(restriction.rank))} or " * (
        restriction.large != restriction.rank
    )
    states = f"{'about' if size.complete else 'more than'} {size.states:.1e} afterstates"
    headline = f"the table of {problem} is too large: it has {states}, by a rough estimate."
    shrinking = f"It shrinks with {locking}a lower {arg('tile')}, and {arg('moves', metavar='K')} needs no table."
    return refusal_in_lines([headline, *lines], [*advice, shrinking, overruling()])
