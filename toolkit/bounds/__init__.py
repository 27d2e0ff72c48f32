"""The table of bounds, each with its status and assumptions."""

from toolkit.bounds.api import bounds
from toolkit.bounds.results import Bound, Bounds

__all__ = ["Bound", "Bounds", "bounds"]
