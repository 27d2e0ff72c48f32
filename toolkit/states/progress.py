"""A progress bar on standard error, or in Jupyter."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from toolkit._progress import is_watched, load_tqdm
from toolkit.states.estimate import Estimate

if TYPE_CHECKING:
    from tqdm import tqdm

WORTH_LOGGING = 10**6  # states
LOG_INTERVAL = 3  # seconds: a log should stay short


@contextmanager
def progress_bar(
    title: str, size: Estimate, shown: bool, unit: str = "states", backward: bool = False
) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with each layer's sum and states. The bar follows the estimate, not the sum."""
    watched = is_watched()
    if not shown or (not watched and size.states < WORTH_LOGGING):
        yield lambda tile_sum, states: None
        return
    shares = size.layers.cumsum() / (size.states or 1)
    if backward:
        shares = 1 - shares
    if not watched:  # loading tqdm would take a twentieth of a 3x3 sweep
        print(f"{title}: starting", file=sys.stderr, flush=True)
    interval = 0.2 if watched else LOG_INTERVAL
    with ExitStack() as stack:

        def opened(postfix: str | None) -> "tqdm[Any]":
            layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
            options: dict[str, Any] = {"mininterval": 0, "miniters": 0, "leave": False}
            return stack.enter_context(
                load_tqdm()(total=1.0, desc=title, bar_format=layout, postfix=postfix, **options)
            )

        bar = opened("loading the kernels; the first run compiles them") if watched else None
        counted, next_update = 0, time.monotonic() + 1  # a log gets no bar from a job of under a second

        def advance(tile_sum: int, states: int) -> None:
            nonlocal bar, counted, next_update
            if bar and not counted:  # loading the kernels says nothing of the time that remains
                bar.reset()
                next_update = time.monotonic() + interval
            counted += states
            if time.monotonic() < next_update:
                return
            bar, next_update = bar or opened(None), time.monotonic() + interval
            bar.set_postfix_str(f"sum {tile_sum:,}, {counted:,} {unit}", refresh=False)
            bar.update(0.999 * float(shares[min(tile_sum // size.step, len(shares) - 1)]) - bar.n)

        yield advance
