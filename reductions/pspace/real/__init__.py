"""Reaching a given board in the real 2048, with one new tile in each move, is PSPACE-hard.

A 3-CNF with two of its solutions, or a QBF, becomes a start board and a goal board.

>>> from toolkit.formats import Cnf
>>> solution = solve(build(Cnf(2, [[1, 2]]), "1 -2", "1 2"))
>>> solution.answer, solution.record
('yes', <Record of 2048 on 31x23, 13,248 moves>)
"""

from reductions.pspace.real.api import build, solve
from reductions.pspace.real.checking import Check
from reductions.pspace.real.results import Reduction, Solution

__all__ = ["Check", "Reduction", "Solution", "build", "solve"]
