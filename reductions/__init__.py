"""Why 2048 and Threes! are hard: formulas turned into boards, which can be drawn, searched and played.

>>> import reductions
>>> reductions.nphard.build([[1, 2], [-1]], construction="compact").shape
(11, 16)

Each package loads when it is first used. Below, `reductions.` is left out, and `help` on any name gives an example.

Making a tile is NP-hard
    Which board stands for this CNF?                 nphard.build(formula)
    Can the tile be made on it?                      nphard.solve(reduction)
    What does each move decide?                      nphard.explain(reduction)

Reaching a board is PSPACE-complete
    Which two boards stand for this QBF?             pspace.real.build(formula)
    Does a game lead from one to the other?          pspace.real.solve(reduction)
    The same, if an oracle places the new tiles      pspace.reduce_qbf(formula), pspace.solve(reduction)
    Which QBF stands for a question about a game?    pspace.membership.encode_game(board, tile=8, depth=2)
    Constraint logic, the step between the two       ncl.search(graph, goal)

Pictures
    All gadgets and example boards, checked          figures.draw_reductions(folder)

`python -m reductions` lists the commands.
"""

from toolkit import _lazy

__getattr__, __dir__ = _lazy.subpackages(__name__)
