"""2048 with an oracle for its spawns is PSPACE-hard: a QBF becomes a constraint graph, and that becomes a board.

>>> from toolkit.formats.dimacs import parse_qdimacs
>>> solve(parse_qdimacs("p cnf 1 1\\na 1 0\\n1 0")).answer
'no'
"""

from reductions.pspace.api import reduce_qbf, solve
from reductions.pspace.checking import Check
from reductions.pspace.drawing import GADGETS, draw_gadget, draw_game
from reductions.pspace.game import Game
from reductions.pspace.oracle import Oracle
from reductions.pspace.results import Reduction, Solution
from toolkit import _lazy

__all__ = [
    "GADGETS",
    "Check",
    "Game",
    "Oracle",
    "Reduction",
    "Solution",
    "draw_gadget",
    "draw_game",
    "reduce_qbf",
    "solve",
]

__getattr__, __dir__ = _lazy.subpackages(__name__)
