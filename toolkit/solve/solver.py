"""From a start to its values: the choice of method, the two passes, the budget, and the tables that result."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

from toolkit._arguments import arg
from toolkit._engine.estimate import Estimate, layer_progress
from toolkit._engine.moves import MoveModel, move_model
from toolkit._engine.problem import Problem, opening_classes
from toolkit._engine.resources import BASE_MEMORY, BUFFER_SLACK, size_text, stopped_by_memory
from toolkit._engine.values import Layer, Tables
from toolkit._progress import brief_interrupt, progress_display
from toolkit.errors import OutOfBudget, TooLarge
from toolkit.games import Rules
from toolkit.games.contract import checked_slide
from toolkit.games.rules import Position
from toolkit.solve import limits
from toolkit.solve.lookahead import (
    Lookahead,
    RationalValues,
    Row,
    Values,
    nodes_after,
    reachable_nodes,
    solve_rationally,
)
from toolkit.solve.objectives import Objective, has_made, is_regular, settling_rank
from toolkit.solve.start import Given, first_states

if TYPE_CHECKING:
    from toolkit._engine.backward import Nodes
    from toolkit._engine.store import Store

MAX_EXTRA_TABLES = 3


@dataclass(frozen=True)
class Solver:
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

    @property
    def model(self) -> MoveModel:
        return move_model(self.rules)

    def first_nodes(self, start: Given | None) -> set[Position]:
        """The nodes whose values decide those of the start."""
        settled_at = settling_rank(self.objectives)
        if start is None and self.model.after_spawn:
            openings = opening_classes(self.rules, self.shape)
            return {node for node in openings if not has_made(node.board, settled_at)}
        states = first_states(self.rules, self.shape, start)
        return {node for _, state in states for node in nodes_after(self.model, state, settled_at)}

    def problem(self, start: Given | None) -> Problem:
        rules, settled_at = self.rules, settling_rank(self.objectives)
        stops = settled_at and not self.whole
        target = rules.tiles.value(max(settled_at, Problem(rules, self.shape).first_spawns[-1] + 1)) if stops else None
        if start is None:
            return Problem(rules, self.shape, target, None)
        if self.model.after_spawn:
            return Problem(rules, self.shape, target, None, tuple(self.first_nodes(start)))
        return Problem(rules, self.shape, target, None, (Position(start.board, rules.dealer.fresh(0)),))

    def solved(self, start: Given | None, keep: bool = True) -> Values:
        """Without `keep`, only the values of the first nodes remain."""
        problem = self.problem(start)
        if self.exact or not limits.is_packable(problem):
            with brief_interrupt(str(problem)):
                return self._rationally(problem, start)
        # A given board, or unusual tiles, may lead to far fewer boards than the estimate says: that sweep gets a try.
        if start is None and is_regular(self.rules) and not self._may_start(problem, keep):
            raise limits.too_large(problem, self.objectives, self.memory, keep)
        if not (first := self.first_nodes(start)):
            return RationalValues(self.objectives)
        layers: dict[int, Layer] = {}
        last_kept = problem.last_sum if keep else max(node.board.tile_sum for node in first)
        nodes = self._both_passes(problem, keep, lambda tile_sum: tile_sum <= last_kept, layers.__setitem__)
        return Tables(problem.packing, layers.get, nodes)

    def _may_start(self, problem: Problem, keep: bool) -> bool:
        nodes = limits.estimated_nodes(problem)
        return self.force or (
            nodes.complete and limits.memory_needed(problem, self.objectives, nodes, keep) <= self.memory
        )

    def _rationally(self, problem: Problem, start: Given | None) -> Values:
        most = limits.MAX_EXACT_NODES if self.exact else limits.MAX_UNPACKED_NODES
        nodes = None
        if (
            start
            or problem.cells <= 4
            or not is_regular(self.rules)
            or limits.estimated_nodes(problem).states < 2 * most
        ):
            checked = replace(self.rules, slide_rule=lambda line, _: checked_slide(self.rules, line))
            found = reachable_nodes(move_model(checked), self.first_nodes(start), settling_rank(self.objectives))
            nodes = list(self._counted(islice(found, most + 1), f"{problem}, forward"))
            nodes = nodes if len(nodes) <= most else None
        if nodes is None and self.exact:
            raise TooLarge(
                f"{problem} has more than {most:,} {problem.model.nodes}, the limit for {arg('exact', True)}"
            )
        if nodes is None:
            raise limits.too_large(problem, self.objectives, self.memory, False)
        nodes.sort(key=lambda node: -node.board.tile_sum)
        return solve_rationally(self.rules, self.objectives, self._counted(nodes, f"{problem}, in fractions"))

    def _counted(self, nodes: Iterable[Position], title: str) -> Iterator[Position]:
        with progress_display(title, self.model.nodes, shown=self.progress, logged=True) as show:
            for count, node in enumerate(nodes):
                show(count)
                yield node

    def _both_passes(
        self, problem: Problem, keep: bool, kept: Callable[[int], bool], sink: Callable[[int, Layer], None]
    ) -> int:
        from toolkit._engine.backward import valued_layers
        from toolkit.solve.kernels import ObjectiveValuer

        try:
            nodes = self._forward(problem, keep)
            size = Estimate.known({tile_sum: len(layer.low) for tile_sum, layer in nodes.items()})
            if (needed := limits.backward_memory(problem, self.objectives, size, keep)) > self.memory:
                raise self._over_budget(problem, f"its values need about {size_text(needed)}")
            with layer_progress(
                f"{problem}, backward", size, self.progress, problem.model.nodes, backward=True
            ) as advance:
                for tile_sum, count, layer in valued_layers(
                    ObjectiveValuer(problem, self.objectives), nodes, self.threads, kept
                ):
                    advance(tile_sum, count)
                    if layer:
                        sink(tile_sum, layer)
        except MemoryError:
            raise OutOfBudget(
                f"{problem} ran out of memory", advice=f"; try {arg('objective', 'win:TILE')} with a lower tile"
            ) from None
        return int(size.states)

    def _forward(self, problem: Problem, keep: bool) -> dict[int, "Nodes"]:
        from toolkit._engine.backward import Nodes
        from toolkit._engine.sweep import swept_layers

        nodes: dict[int, Nodes] = {}
        count, on_trial = 0, not self._may_start(problem, keep)
        with (
            layer_progress(
                f"{problem}, forward", limits.estimated_nodes(problem), self.progress, problem.model.nodes
            ) as advance,
            closing(swept_layers(problem, self.threads, counting=False)) as layers,
        ):
            for layer in layers:
                tile_sum, found = layer.tally.tile_sum, sum(map(len, layer.nodes))
                if found:
                    nodes[tile_sum], count = Nodes.of(layer.nodes, problem.packing), count + found
                advance(tile_sum, found)
                over = BASE_MEMORY + limits.KEY_BYTES * count + BUFFER_SLACK * layer.memory > self.memory
                if on_trial and (over or count > limits.PROBED_NODES or found > limits.PROBED_LAYER):
                    raise limits.too_large(problem, self.objectives, self.memory, keep)
                if over:
                    raise self._over_budget(problem, f"its boards up to the tile sum {tile_sum:,} need more")
        return nodes

    def _over_budget(self, problem: Problem, need: str) -> OutOfBudget:
        return stopped_by_memory(problem, self.memory, need)


class TableSet:
    """The tables behind a solution, which grow when a board lies outside them."""

    def __init__(self, solver: Solver, values: Values, store: "Store | None" = None) -> None:
        self.solver, self.store, self.nodes = solver, store, values.nodes
        self._first, self._extra = [values], list[Values]()

    def forget(self) -> None:
        self._first.clear()

    def covering(self, start: Given | None) -> Values:
        """Tables that hold all that can follow the start."""
        nodes = self.solver.first_nodes(start)
        for values in (*self._first, *self._extra):
            if all(values.get(node, [self.solver.objectives[0].name]) for node in nodes):
                return values
        if self._first:
            warnings.warn("this board lies outside the solved tables, so it is solved afresh", stacklevel=4)
        self._extra = [self.solver.solved(start), *self._extra][:MAX_EXTRA_TABLES]
        return self._extra[0]

    def lookahead(self, start: Given | None, objectives: Sequence[Objective] | None = None) -> Lookahead:
        return Lookahead(self.solver.rules, objectives or self.solver.objectives, self.covering(start))

    def opening_values(self) -> Row:
        look, openings = self.lookahead(None), opening_classes(self.solver.rules, self.solver.shape)
        return look.dealt((odds, look.gains(look.position(first), first.board)) for first, odds in openings.items())
