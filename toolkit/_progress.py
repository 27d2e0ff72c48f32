"""The one progress display, and how an interrupt looks in a notebook."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from tqdm import tqdm


def _is_watched() -> bool:
    """Whether standard error reaches a terminal or a notebook, rather than a log."""
    return sys.stderr.isatty() or _kernel_shell() is not None


def _kernel_shell() -> Any:
    shell = sys.modules["IPython"].get_ipython() if "ipykernel" in sys.modules and "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


class Show(Protocol):
    def __call__(self, done: float = 0, note: str = "") -> None: ...


@contextmanager
def progress_display(
    title: str,
    unit: str = "",
    *,
    total: float | None = None,
    first: float = 0,
    note: str = "",
    shown: bool = True,
    logged: bool = False,
) -> Iterator[Show]:
    """Gives `show(done, note)`, to call now and then. A `total` makes a bar, a `unit` a count, and neither a clock.

    It appears after a moment, or at once if it starts with a `note`. Only if `logged` does it reach a log, and seldom.
    """
    watched = _is_watched()
    if not (shown and (watched or logged)):
        yield lambda done=0, note="": None
        return
    count = f"{{n:,}}{'/{total:,}' * bool(total)} {unit}, " * bool(unit)
    layout = f"{{percentage:3.0f}}%|{{bar}}| {count}{{elapsed}}<{{remaining}}" if total else f"{count}{{elapsed}}"
    from tqdm import tqdm

    with (tqdm if _kernel_shell() is None else _notebook_bar())(
        desc=title,
        total=total,
        initial=first,
        bar_format=f"{{desc}}: {layout}{{postfix}}",
        postfix=note or None,
        delay=0 if note else 0.5 if watched else 1,
        mininterval=0.2 if watched else 3,
        miniters=0,
        smoothing=0,
        leave=False,
    ) as bar:

        def show(done: float = 0, note: str = "") -> None:
            bar.set_postfix_str(note, refresh=False)
            bar.update(done - bar.n)

        yield show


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
            layout = str(self.bar_format).replace("|{bar}|", "")
            meter: dict[str, Any] = {**self.format_dict, "ncols": None, "bar_format": layout}
            text = self.format_meter(**meter)
            share = f' max="1" value="{self.n / self.total:.3f}"' if self.total else ""
            self._publish({"text/html": f"<progress{share}></progress> {escape(text)}", "text/plain": text})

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
