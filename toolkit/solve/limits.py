"""What solving takes in memory, and what is refused."""

from collections.abc import Sequence
from dataclasses import replace

from toolkit._arguments import arg
from toolkit._engine.estimate import Estimate, estimate
from toolkit._engine.moves import Afterstates
from toolkit._engine.problem import Problem
from toolkit._engine.resources import (
    BASE_MEMORY,
    BYTES_PER_STATE,
    FLOAT_BYTES,
    INTEGER_BYTES,
    Cost,
    overruling,
    refusal_in_lines,
    size_text,
)
from toolkit.errors import TooLarge
from toolkit.solve.objectives import Objective, win

MAX_RANK = 200  # of a tile on a given board, or to be won
MAX_PACKED_TILE, MAX_PACKED_POINTS = 2**20, 2**40  # beside larger ones, floats would lose the small scores
MAX_EXACT_NODES = 200_000
MAX_UNPACKED_NODES = 10_000  # from a board that no word holds
# From a given board, or with unusual tiles, a refusing estimate is believed only after so many nodes.
PROBED_NODES, PROBED_LAYER = 20_000_000, 300_000
KEY_BYTES, SLOT_BYTES = 8, 16


def open_until(problem: Problem, objective: Objective) -> int:
    """The last tile sum at which the objective may still be open."""
    return min(problem.last_sum, problem.largest_sum(objective.wins_at - 1)) if objective.wins_at else problem.last_sum


def in_columns(problem: Problem, objectives: Sequence[Objective]) -> list[Objective]:
    """Those that stay open longest come first."""
    return sorted(objectives, key=lambda objective: (-open_until(problem, objective), objective.name))


def estimated_nodes(problem: Problem) -> Estimate:
    size = estimate(problem)
    layers = size.layers * problem.model.nodes_per_state
    layers[: min((start.board.tile_sum for start in problem.starts or ()), default=0) // size.step] = 0
    return size._replace(layers=layers)


def backward_memory(problem: Problem, objectives: Sequence[Objective], nodes: Estimate, keep: bool) -> float:
    """Every key, the values and hash tables of the layers within one spawn, and all values if they are kept."""
    working, kept = nodes.layers * SLOT_BYTES, 0.0
    for objective in objectives:
        still_open = nodes.layers[: open_until(problem, objective) // nodes.step + 1]
        working[: len(still_open)] += 8 * still_open
        kept += (8 if objective.spawns == "random" else 3) * still_open.sum()
    window = nodes._replace(layers=working).within(max(problem.spawns.values()) + nodes.step).max()
    return float(BASE_MEMORY + KEY_BYTES * nodes.states + window + keep * kept)


def memory_needed(problem: Problem, objectives: Sequence[Objective], nodes: Estimate, keep: bool) -> float:
    sweep = BASE_MEMORY + KEY_BYTES * nodes.states + BYTES_PER_STATE * nodes.layers.max() / Afterstates.nodes_per_state
    return max(float(sweep), backward_memory(problem, objectives, nodes, keep))


def is_packable(problem: Problem) -> bool:
    tiles, top = problem.rules.tiles, problem.made_rank
    if problem.endless or tiles.value(top) > MAX_PACKED_TILE or abs(tiles.points(top)) > MAX_PACKED_POINTS:
        return False
    return problem.packing.fits and max(problem.least_tops) <= problem.top_rank


def stored_cost(problem: Problem, objectives: Sequence[Objective]) -> Cost:
    nodes = estimated_nodes(problem)
    values = [
        (FLOAT_BYTES if aim.spawns == "random" else INTEGER_BYTES)
        * nodes.layers[: open_until(problem, aim) // nodes.step + 1].sum()
        / (nodes.states or 1)
        for aim in objectives
    ]
    return Cost.estimated(problem, nodes._replace(layers=nodes.layers / problem.model.nodes_per_state), values)


def _headline(problem: Problem) -> str:
    if problem.starts is not None:
        return f"{problem} is too large to solve: play from there reaches too many boards."
    nodes = estimated_nodes(problem)
    about, states = "about" if nodes.complete else "more than", nodes.states / problem.model.nodes_per_state
    return f"{problem} is too large to solve: it has {about} {states:.1e} states, by a rough estimate."


def too_large_to_store(problem: Problem, cost: Cost, shortage: str) -> TooLarge:
    advice = f"{arg('force', True)} starts in spite of the estimate."
    return refusal_in_lines([_headline(problem), f"It would take {cost}, and {shortage}."], [advice])


def too_large(problem: Problem, objectives: Sequence[Objective], memory: int, keep: bool) -> TooLarge:
    nodes, lines = estimated_nodes(problem), [_headline(problem)]
    about = "about" if nodes.complete else "more than"
    if not is_packable(problem):
        top = "any size" if problem.endless else problem.rules.tiles.label(problem.made_rank)
        lines.append(
            f"Its tiles may reach {top}, and the solver holds only boards that fit 64 bits. A smaller "
            "board, or the chance of a smaller tile, may fit."
        )
    elif (needed := memory_needed(problem, objectives, nodes, keep)) > memory:
        lines.append(f"It would need {about} {size_text(needed)} of memory, and the budget is {size_text(memory)}.")
    advice = []
    if target := _largest_target(problem, memory, keep):
        advice.append(arg("objective", f"win:{target}") + " would fit.")
    if is_packable(problem):
        advice.append(f"With {arg('store', metavar='DIR')} it would take {stored_cost(problem, objectives)}.")
        advice.append(overruling())
    return refusal_in_lines(lines, advice)


def _largest_target(problem: Problem, memory: int, keep: bool) -> int | None:
    held, largest = (
        max([problem.first_spawns[-1], *(start.board.top_rank for start in problem.starts or ())]),
        None,
    )
    for rank in range(held + 1, problem.made_rank + 1):
        smaller = replace(problem, target=problem.rules.tiles.value(rank))
        if not is_packable(smaller):
            break
        if memory_needed(smaller, [win(problem.rules, rank)], estimated_nodes(smaller), keep) > memory:
            break
        largest = smaller.target
    return largest
