"""Two widgets for Jupyter: step through a game, or play one. They need the `jupyter` extra."""

from toolkit.widgets.player import Player
from toolkit.widgets.playground import Playground

__all__ = ["Player", "Playground"]
