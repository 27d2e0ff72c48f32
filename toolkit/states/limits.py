"""Refusing what cannot fit: at once by the estimate, and cleanly on the way if the estimate was low."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from toolkit.errors import OutOfBudget, TooLarge
from toolkit.states.cost import NODES_PER_STATE, Cost
from toolkit.states.estimate import Estimate, estimate
from toolkit.states.job import Job, plain_spawns
from toolkit.states.machine import BASE_MEMORY, size_text
from toolkit.states.packing import WORD_BITS

BYTES_PER_STATE = 80  # of the largest layer
BUFFER_SLACK = 1.3  # a buffer is copied when it grows


def _memory_by_layer(job: Job, size: Estimate) -> NDArray[np.float64]:
    # With cards, a layer is held until its largest bonus has been dealt.
    waiting = 8 * NODES_PER_STATE[True] * size.within(max(job.spawns.values())) if job.cards else 0
    return BASE_MEMORY + BYTES_PER_STATE * size.layers + waiting


def check_fits(job: Job, size: Estimate, memory: int, force: bool) -> None:
    packing, needed = job.packing, _memory_by_layer(job, size).max()
    if packing.fits and (force or needed <= memory):
        return
    about, lines = "about" if size.complete else "more than", []
    if needed > memory:
        lines.append(f"It would need {about} {size_text(needed)} of memory, and the budget is {size_text(memory)}.")
    if not packing.fits:
        lines.append(
            f"Its tiles go up to {job.rules.tiles.label(packing.top_rank)}, which takes {packing.bits} bits a cell, "
            f"and {job.cells} such cells{' and the deck' * job.cards} overflow the {WORD_BITS}-bit word of a board."
        )
    if options := _options_that_fit(job, size, memory):
        lines.append(f"These would fit: {' or '.join(options)}.")
    if packing.fits:
        lines.append(f"With --store DIR it would take {Cost.estimated(job, size)}.")
        lines.append("--memory SIZE sets the budget, and --force starts in spite of the estimate.")
    raise too_large(job, size, *lines)


def too_large(job: Job, size: Estimate, *lines: str) -> TooLarge:
    about = "about" if size.complete else "more than"
    return TooLarge(
        "\n".join([f"{job} does not fit: it has {about} {size.states:.1e} states, by a rough estimate.", *lines])
    )


def _options_that_fit(job: Job, size: Estimate, memory: int) -> list[str]:
    tiles, options = job.rules.tiles, []
    for rank in range(plain_spawns(job.rules)[-1] + 1, job.packing.top_rank + 1):
        smaller = replace(job, target=tiles.value(rank))
        if not smaller.packing.fits or _memory_by_layer(smaller, estimate(smaller)).max() > memory:
            break
        options = [f"--target {smaller.target}"]
    too_large = _memory_by_layer(job, size) > memory
    layers_that_fit = int(too_large.argmax()) if too_large.any() else len(too_large)
    max_sum = (layers_that_fit - 1) * size.step
    if not job.packing.fits:
        max_sum = min(max_sum, tiles.value(1 << ((WORD_BITS - job.packing.stock_bits) // job.cells)) - size.step)
    if max_sum > 0 and size.layers[: max_sum // size.step + 1].any():
        options.append(f"--max-sum {max_sum}")
    return options


def check_next_layer(job: Job, tile_sum: int, held: int, held_before: int, memory: int) -> None:
    """Stop if the next layer, growing as this one did, would pass the budget."""
    growth = min(2.0, held / held_before) if held_before else 1.0
    if tile_sum < job.last_sum and BASE_MEMORY + BUFFER_SLACK * growth * held > memory:
        raise OutOfBudget(
            f"{job} stopped after the tile sum {tile_sum:,}: the next layer may pass the budget of "
            f"{size_text(memory)}. --max-sum {tile_sum} fits, --memory SIZE sets the budget, "
            "and --store DIR needs far less."
        )
