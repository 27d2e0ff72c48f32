"""The state that a widget shares with the browser, and the scripts that show it there."""

from importlib.resources import files

from anywidget import AnyWidget
from traitlets import Dict, Unicode


def _static(*names: str) -> str:
    return "\n".join((files(__package__) / "static" / name).read_text(encoding="utf-8") for name in names)


class Model(AnyWidget):  # type: ignore[misc]
    """The browser changes none of this. It sends requests, which arrive in order and are never merged."""

    _css = _static("style.css")

    setup = Dict().tag(sync=True)  # what never changes
    shown = Dict().tag(sync=True)
    note = Dict().tag(sync=True)  # what the last request has to say
    answered = Unicode().tag(sync=True)  # the id of that request
    still = Unicode().tag(sync=True)  # the id of the output that stands in for the widget


# anywidget loads one module for a widget, so the shared scripts go in front of each.
class PlayerModel(Model):
    _esm = _static("common.js", "board.js", "player.js")


class PlaygroundModel(Model):
    _esm = _static("common.js", "board.js", "playground.js")
