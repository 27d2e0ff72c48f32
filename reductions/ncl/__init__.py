"""Nondeterministic constraint logic, the model of computation of R. Hearn and E. Demaine.

Edges are red (weight 1) or blue (weight 2), and each vertex needs a weight of 2 pointing at it. A move turns one edge.
An AND vertex can let go of its blue edge once both red ones point in:

>>> gate = ConstraintGraph([Edge("and", "a", 1), Edge("and", "b", 1), Edge("out", "and", 2)], free=["a", "b", "out"])
>>> gate.moves(), gate.play([0, 1]).moves()
([0, 1], [0, 1, 2])
>>> search(gate, goal=[0, 1, 2]).moves
(0, 1, 2)
"""

from reductions.ncl.api import Search, count_orientations, search
from reductions.ncl.drawing import draw_graph
from reductions.ncl.graph import ConstraintGraph, Edge

__all__ = ["ConstraintGraph", "Edge", "Search", "count_orientations", "draw_graph", "search"]
