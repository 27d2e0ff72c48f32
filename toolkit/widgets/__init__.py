"""Two widgets for Jupyter. They need ipywidgets, which the `jupyter` extra installs."""

from toolkit.widgets.player import Player
from toolkit.widgets.playground import Playground

__all__ = ["Player", "Playground"]
