"""What progress displays share, and how an interrupt looks in a notebook."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tqdm import tqdm


def is_watched() -> bool:
    """Whether standard error reaches a terminal or a notebook, rather than a log."""
    return sys.stderr.isatty() or _kernel_shell() is not None


def _kernel_shell() -> Any:
    shell = sys.modules["IPython"].get_ipython() if "ipykernel" in sys.modules and "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


def load_tqdm() -> "type[tqdm[Any]]":
    from tqdm import tqdm

    return tqdm if _kernel_shell() is None else _notebook_bar()


def counter(title: str, unit: str, *, total: int | None = None, shown: bool = True) -> "tqdm[Any]":
    """A bar, or without a total a count, that shows only to someone who watches and has waited a moment."""
    hidden = not (shown and is_watched())
    return load_tqdm()(desc=title, total=total, unit=f" {unit}", delay=0.5, leave=False, disable=hidden)


@contextmanager
def stopwatch(title: str) -> Iterator[Callable[[], None]]:
    """For work that cannot say how far it is. Gives a function to call now and then."""
    with load_tqdm()(
        desc=title, bar_format="{desc}: {elapsed}", delay=1, miniters=0, leave=False, disable=not is_watched()
    ) as line:

        def tick() -> None:
            line.update(0)

        yield tick


@contextmanager
def brief_interrupt(title: str) -> Iterator[None]:
    """A notebook shows an interrupt of this block, or of a function decorated with it, as one line."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        _shorten(interrupt, title)
        raise


def _shorten(interrupt: KeyboardInterrupt, title: str) -> None:
    # IPython prints these lines in place of the traceback. The cells that are queued still do not run.
    interrupt._render_traceback_ = lambda: [f"Interrupted: {title}"]  # type: ignore[attr-defined]


@cache
def _notebook_bar() -> "type[tqdm[Any]]":
    """tqdm's own widget stays behind, in red, if it ends below its total, and is broken in a saved notebook."""
    from uuid import uuid4

    from tqdm import tqdm

    shell = _kernel_shell()

    class NotebookBar(tqdm):  # type: ignore[type-arg]
        monitor_interval = 0  # no thread that outlives the work
        _output: str | None = None

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if self.disable:
                return
            meter: dict[str, Any] = {**self.format_dict, "ncols": None, "bar_format": self._format_without_bar()}
            text = self.format_meter(**meter)
            share = f' max="1" value="{self.n / self.total:.3f}"' if self.total else ""
            self._publish({"text/html": f"<progress{share}></progress> {escape(text)}", "text/plain": text})

        def _format_without_bar(self) -> str:
            done = "{n:,}/{total:,}" if self.total else "{n:,}"
            return (self.bar_format or f"{{desc}}: {done}{{unit}}, {{elapsed}}{{postfix}}").replace("|{bar}|", "")

        def _publish(self, data: dict[str, str]) -> None:
            known, self._output = self._output is not None, self._output or uuid4().hex
            if not known:  # a bar that wraps a loop is not closed by an interrupt
                shell.events.register("post_execute", self.close)
            shell.display_pub.publish(data, transient={"display_id": self._output}, update=known)

        def close(self) -> None:
            if getattr(self, "disable", True):
                return
            self.disable = True
            self._decr_instances(self)  # type: ignore[attr-defined]
            if self._output:
                self._publish({"text/plain": ""})
                self._output = None
                shell.events.unregister("post_execute", self.close)

        def __exit__(self, kind: object, error: object, traceback: object) -> None:
            self.close()
            if isinstance(error, KeyboardInterrupt):
                _shorten(error, getattr(self, "desc", "the work"))

    return NotebookBar
