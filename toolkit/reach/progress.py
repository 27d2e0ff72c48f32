"""A progress bar on standard error, or in Jupyter, for work that turns out to be long."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from toolkit._progress import is_watched, load_tqdm


@contextmanager
def progress_bar(title: str, total: int, shown: bool, first: int = 0) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with how much is done. The bar appears after half a second."""
    began, bar = time.monotonic(), None

    def show(done: int) -> None:
        nonlocal bar
        if shown and bar is None and time.monotonic() > began + 0.5:
            interval = 0.2 if is_watched() else 5  # a log should stay short
            options: dict[str, Any] = {
                "total": total,
                "initial": first,
                "mininterval": interval,
                "miniters": 0,
                "smoothing": 0,
            }
            layout = "{desc}: {percentage:3.0f}%|{bar}| {n:,}/{total:,}, {elapsed}<{remaining}"
            bar = stack.enter_context(load_tqdm()(desc=title, bar_format=layout, leave=False, **options))
        if bar is not None:
            bar.update(done - bar.n)

    with ExitStack() as stack:
        yield show
