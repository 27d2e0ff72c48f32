"""Any CNF formula as a board of 2048 or Threes! on which a fixed tile can be made exactly if it is satisfiable."""

from reductions.nphard.api import build, play, solve
from reductions.nphard.drawing import draw_reduction
from reductions.nphard.explanation import Explanation, explain
from reductions.nphard.results import Reduction, Solution
from reductions.nphard.routes_drawing import GADGETS, draw_gadget, draw_routes

__all__ = [
    "GADGETS",
    "Explanation",
    "Reduction",
    "Solution",
    "build",
    "draw_gadget",
    "draw_reduction",
    "draw_routes",
    "explain",
    "play",
    "solve",
]
