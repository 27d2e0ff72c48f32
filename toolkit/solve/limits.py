"""What solving takes in memory, and what is refused."""

from collections.abc import Sequence
from dataclasses import replace

from toolkit.errors import TooLarge
from toolkit.solve.objectives import Objective, win
from toolkit.states.cost import FLOAT_BYTES, INTEGER_BYTES, NODES_PER_STATE, Cost
from toolkit.states.estimate import Estimate, estimate
from toolkit.states.job import Job, plain_spawns
from toolkit.states.limits import BYTES_PER_STATE
from toolkit.states.machine import BASE_MEMORY, size_text

MAX_RANK = 200  # of a tile on a given board, or to be won
MAX_PACKED_TILE = 2**20  # beside larger tiles, floats would lose the small scores
MAX_EXACT_NODES = 200_000
MAX_UNPACKED_NODES = 10_000  # from a board that no word holds
# From a given board, an estimate that says no is believed only once the sweep has found so many nodes.
PROBED_NODES, PROBED_LAYER = 20_000_000, 300_000
KEY_BYTES, SLOT_BYTES = 8, 16


def open_until(job: Job, objective: Objective) -> int:
    """The last tile sum at which the objective may still be open."""
    return min(job.last_sum, job.largest_sum(objective.wins_at - 1)) if objective.wins_at else job.last_sum


def estimated_nodes(job: Job) -> Estimate:
    size = estimate(job)
    layers = size.layers * NODES_PER_STATE[job.cards]
    layers[: min((start.board.tile_sum for start in job.starts or ()), default=0) // size.step] = 0
    return size._replace(layers=layers)


def backward_memory(job: Job, objectives: Sequence[Objective], nodes: Estimate, keep: bool) -> float:
    """Every key, the values and hash tables of the layers within one spawn, and all values if they are kept."""
    working, kept = nodes.layers * SLOT_BYTES, 0.0
    for objective in objectives:
        still_open = nodes.layers[: open_until(job, objective) // nodes.step + 1]
        working[: len(still_open)] += 8 * still_open
        kept += (8 if objective.spawns == "random" else 3) * still_open.sum()
    window = nodes._replace(layers=working).within(max(job.spawns.values()) + nodes.step).max()
    return float(BASE_MEMORY + KEY_BYTES * nodes.states + window + keep * kept)


def memory_needed(job: Job, objectives: Sequence[Objective], nodes: Estimate, keep: bool) -> float:
    sweep = BASE_MEMORY + KEY_BYTES * nodes.states + BYTES_PER_STATE * nodes.layers.max() / NODES_PER_STATE[False]
    return max(float(sweep), backward_memory(job, objectives, nodes, keep))


def is_packable(job: Job) -> bool:
    return job.rules.tiles.value(job.made_rank) <= MAX_PACKED_TILE and job.packing.fits


def stored_cost(job: Job, objectives: Sequence[Objective]) -> Cost:
    nodes = estimated_nodes(job)
    values = [
        (FLOAT_BYTES if aim.spawns == "random" else INTEGER_BYTES)
        * nodes.layers[: open_until(job, aim) // nodes.step + 1].sum()
        / (nodes.states or 1)
        for aim in objectives
    ]
    return Cost.estimated(job, nodes._replace(layers=nodes.layers / NODES_PER_STATE[job.cards]), values)


def _headline(job: Job) -> str:
    if job.starts is not None:
        return f"{job} is too large to solve: play from there reaches too many boards."
    nodes = estimated_nodes(job)
    about, states = "about" if nodes.complete else "more than", nodes.states / NODES_PER_STATE[job.cards]
    return f"{job} is too large to solve: it has {about} {states:.1e} states, by a rough estimate."


def too_large_to_store(job: Job, cost: Cost, shortage: str) -> TooLarge:
    return TooLarge(
        f"{_headline(job)}\nIt would take {cost}, and {shortage}.\n--force starts in spite of the estimate."
    )


def too_large(job: Job, objectives: Sequence[Objective], memory: int, keep: bool) -> TooLarge:
    nodes, lines = estimated_nodes(job), [_headline(job)]
    about = "about" if nodes.complete else "more than"
    if not is_packable(job):
        top = "any size" if job.endless else job.rules.tiles.label(job.made_rank)
        lines.append(f"Its tiles may reach {top}, too large to be packed.")
    elif (needed := memory_needed(job, objectives, nodes, keep)) > memory:
        lines.append(f"It would need {about} {size_text(needed)} of memory, and the budget is {size_text(memory)}.")
    if target := _largest_target(job, memory, keep):
        lines.append(f"--objective win:{target} would fit.")
    if is_packable(job):
        lines.append(f"With --store DIR it would take {stored_cost(job, objectives)}.")
        lines.append("--memory SIZE sets the budget, and --force starts in spite of the estimate.")
    return TooLarge("\n".join(lines))


def _largest_target(job: Job, memory: int, keep: bool) -> int | None:
    held, largest = max([plain_spawns(job.rules)[-1], *(start.board.top_rank for start in job.starts or ())]), None
    for rank in range(held + 1, job.made_rank + 1):
        smaller = replace(job, target=job.rules.tiles.value(rank))
        if not is_packable(smaller):
            break
        if memory_needed(smaller, [win(job.rules, rank)], estimated_nodes(smaller), keep) > memory:
            break
        largest = smaller.target
    return largest
