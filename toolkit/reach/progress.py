"""A progress bar on standard error, or in Jupyter, for work that turns out to be long."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from toolkit._progress import is_watched, load_tqdm


@contextmanager
def progress_bar(title: str, total: int, shown: bool, first: int = 0) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with how much is done. Unlike `counter`, it also writes to a log, but seldom."""
    if not shown:
        yield lambda done: None
        return
    with load_tqdm()(
        desc=title,
        total=total,
        initial=first,
        bar_format="{desc}: {percentage:3.0f}%|{bar}| {n:,}/{total:,}, {elapsed}<{remaining}",
        delay=0.5,
        mininterval=0.2 if is_watched() else 2,
        miniters=0,
        smoothing=0,
        leave=False,
    ) as bar:

        def show(done: int) -> None:
            bar.update(done - bar.n)

        yield show
