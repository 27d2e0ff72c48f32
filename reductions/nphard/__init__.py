"""Any CNF formula as a board of 2048 or Threes! on which a fixed tile can be made exactly if it is satisfiable."""

from reductions.nphard.api import build, play, solve
from reductions.nphard.drawing import GADGETS, draw_gadget, draw_reduction, draw_routes
from reductions.nphard.results import Reduction, Solution

__all__ = ["GADGETS", "Reduction", "Solution", "build", "draw_gadget", "draw_reduction", "draw_routes", "play", "solve"]
