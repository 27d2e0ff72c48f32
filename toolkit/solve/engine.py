"""From a start to its values: the choice of engine, the two passes, and the budget."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

import numpy as np

from toolkit._progress import brief_interrupt, is_watched, load_tqdm
from toolkit.errors import OutOfBudget, TooLarge
from toolkit.games import Rules
from toolkit.games.rules import Position
from toolkit.solve import limits
from toolkit.solve.backward import Backward
from toolkit.solve.lookahead import Values, nodes_after
from toolkit.solve.objectives import Objective, has_made, settling_rank
from toolkit.solve.rational import RationalValues, reachable_nodes, solve_rationally
from toolkit.solve.start import Given, first_states
from toolkit.solve.tables import Layer, Tables
from toolkit.states.enumeration import swept_layers
from toolkit.states.estimate import Estimate
from toolkit.states.job import Job, has_cards, plain_spawns
from toolkit.states.limits import BUFFER_SLACK
from toolkit.states.machine import BASE_MEMORY, size_text
from toolkit.states.openings import opening_classes
from toolkit.states.packing import Words
from toolkit.states.progress import progress_bar


@dataclass(frozen=True)
class Engine:
    """What is to be solved and how, for any start."""

    rules: Rules
    shape: tuple[int, int]
    objectives: tuple[Objective, ...]
    exact: bool
    threads: int
    memory: int
    force: bool
    progress: bool
    whole: bool = False  # go on past the last tile to be won, so that a store can answer for any tile

    def first_nodes(self, start: Given | None) -> set[Position]:
        """The nodes whose values decide those of the start."""
        settled_at = settling_rank(self.objectives)
        if start is None and has_cards(self.rules):
            openings = opening_classes(self.rules, self.shape)
            return {node for node in openings if not has_made(node.board, settled_at)}
        states = first_states(self.rules, self.shape, start)
        return {node for _, state in states for node in nodes_after(self.rules, state, settled_at)}

    def job(self, start: Given | None) -> Job:
        rules, settled_at = self.rules, settling_rank(self.objectives)
        stops = settled_at and not self.whole
        target = rules.tiles.value(max(settled_at, plain_spawns(rules)[-1] + 1)) if stops else None
        if start is None:
            return Job(rules, self.shape, target, None)
        if has_cards(rules):
            return Job(rules, self.shape, target, None, tuple(self.first_nodes(start)))
        return Job(rules, self.shape, target, None, (Position(start.board, rules.dealer.fresh(0)),))

    def solved(self, start: Given | None, keep: bool = True) -> Values:
        """Without `keep`, only the values of the first nodes remain."""
        job = self.job(start)
        if self.exact or not limits.is_packable(job):
            with brief_interrupt(str(job)):
                return self._rationally(job, start)
        # A given board may reach far fewer boards than the estimate says, so its sweep gets a try.
        if start is None and not self._may_start(job, keep):
            raise limits.too_large(job, self.objectives, self.memory, keep)
        if not (first := self.first_nodes(start)):
            return RationalValues(self.objectives)
        layers: dict[int, Layer] = {}
        last_kept = job.last_sum if keep else max(node.board.tile_sum for node in first)
        nodes = self._both_passes(job, keep, lambda tile_sum: tile_sum <= last_kept, layers.__setitem__)
        return Tables(job.packing, layers.get, nodes)

    def _may_start(self, job: Job, keep: bool) -> bool:
        nodes = limits.estimated_nodes(job)
        return self.force or (nodes.complete and limits.memory_needed(job, self.objectives, nodes, keep) <= self.memory)

    def _rationally(self, job: Job, start: Given | None) -> Values:
        most = limits.MAX_EXACT_NODES if self.exact else limits.MAX_UNPACKED_NODES
        nodes = None
        if start or job.cells <= 4 or limits.estimated_nodes(job).states < 2 * most:
            found = reachable_nodes(self.rules, self.first_nodes(start), settling_rank(self.objectives))
            nodes = list(self._counted(islice(found, most + 1), f"{job}, forward"))
            nodes = nodes if len(nodes) <= most else None
        if nodes is None and self.exact:
            raise TooLarge(f"{job} has more than {most:,} {node_name(job)}, the limit for --exact")
        if nodes is None:
            raise limits.too_large(job, self.objectives, self.memory, False)
        nodes.sort(key=lambda node: -node.board.tile_sum)
        return solve_rationally(self.rules, self.objectives, self._counted(nodes, f"{job}, in fractions"))

    def _counted(self, nodes: Iterable[Position], title: str) -> Iterable[Position]:
        interval = 0.2 if is_watched() else 3
        return load_tqdm()(nodes, title, leave=False, delay=interval, mininterval=interval) if self.progress else nodes

    def _both_passes(
        self, job: Job, keep: bool, kept: Callable[[int], bool], sink: Callable[[int, Layer], None]
    ) -> int:
        try:
            nodes = self._forward(job, keep)
            size = sizes({tile_sum: sum(map(len, pieces)) for tile_sum, pieces in nodes.items()})
            if (needed := limits.backward_memory(job, self.objectives, size, keep)) > self.memory:
                raise self._over_budget(job, f"its values need about {size_text(needed)}")
            with progress_bar(f"{job}, backward", size, self.progress, node_name(job), backward=True) as advance:
                for tile_sum, count, layer in Backward(job, self.objectives, nodes, self.threads).layers(kept):
                    advance(tile_sum, count)
                    if layer:
                        sink(tile_sum, layer)
        except MemoryError:
            raise OutOfBudget(f"{job} ran out of memory; try --objective win:TILE with a lower tile") from None
        return int(size.states)

    def _forward(self, job: Job, keep: bool) -> dict[int, list[Words]]:
        nodes: dict[int, list[Words]] = {}
        count, on_trial = 0, not self._may_start(job, keep)
        with (
            progress_bar(f"{job}, forward", limits.estimated_nodes(job), self.progress, node_name(job)) as advance,
            closing(swept_layers(job, self.threads, counting=False)) as layers,
        ):
            for layer in layers:
                tile_sum, found = layer.tally.tile_sum, sum(map(len, layer.nodes))
                if found:
                    nodes[tile_sum], count = layer.nodes, count + found
                advance(tile_sum, found)
                over = BASE_MEMORY + limits.KEY_BYTES * count + BUFFER_SLACK * layer.memory > self.memory
                if on_trial and (over or count > limits.PROBED_NODES or found > limits.PROBED_LAYER):
                    raise limits.too_large(job, self.objectives, self.memory, keep)
                if over:
                    raise self._over_budget(job, f"its boards up to the tile sum {tile_sum:,} need more")
        return nodes

    def _over_budget(self, job: Job, need: str) -> OutOfBudget:
        return OutOfBudget(
            f"{job} stopped: the budget is {size_text(self.memory)}, and {need}. "
            "--memory SIZE sets it, and --store DIR needs far less"
        )


def node_name(job: Job) -> str:
    return "positions" if job.cards else "afterstates"


def sizes(nodes: dict[int, int]) -> Estimate:
    """From the number of nodes by tile sum."""
    step = int(np.gcd.reduce(list(nodes)))
    layers = np.zeros(max(nodes) // step + 1)
    layers[np.array(list(nodes)) // step] = list(nodes.values())
    return Estimate(step, layers, True)
