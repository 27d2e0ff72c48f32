"""The gadgets and boards of both reductions as picture files, with checks of what they show."""

from reductions.figures.api import Report, draw_reductions

__all__ = ["Report", "draw_reductions"]
