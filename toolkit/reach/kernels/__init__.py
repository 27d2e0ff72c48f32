"""The compiled backward step and the two searches. Importing any of these modules imports numba.

A board is two words, `upper` and `lower`, with a byte for each of 16 cells. Ranks stay below 32, so the words
are positive. A *node* is a row of four numbers: an afterstate's two words, its `link`, and its cost or depth.
The link holds the way forward to the node's parent: spawn this rank on this cell, then slide.
"""

UPPER, LOWER, LINK, COST = range(4)
DEPTH = COST
# The fields of a link, by their lowest bit. The cell takes four bits, and the rank and the slide two each.
CELL, RANK, SLIDE, PARENT = 0, 4, 6, 8
