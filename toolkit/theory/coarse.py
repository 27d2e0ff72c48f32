"""The coarse game: Threes! without its deck, and with all tiles below 768 alike. docs/bounds.md has the proofs.

A cell holds a *kind*: nothing, a small tile, or one of the *large* tiles 768 to 12288. Every real move is a move of
this game, so what cannot happen here cannot happen in Threes!. Kinds go by rank, and so serve Fives too.
"""

from itertools import accumulate

from toolkit.games import ThreesTiles
from toolkit.games.board import Line
from toolkit.games.dealers import BONUS_GAP

FINAL_RANK = ThreesTiles().rank(12288)
BONUS_RANK = FINAL_RANK - 1 - BONUS_GAP  # of the largest spawn, 768

EMPTY, SMALL, BONUS = range(3)
LAST = BONUS + BONUS_GAP  # 6144, the last tile that does not end the game
FINAL = LAST + 1
SPAWNS = (SMALL, BONUS)
SYMBOLS = ".sABCDE"  # by kind, in the file of a closed set
POINTS = (0, *map(ThreesTiles().points, range(BONUS_RANK - 1, FINAL_RANK + 1)))  # by kind; a small tile as a 384


def kind_of(rank: int) -> int:
    return max(SMALL, rank - BONUS_RANK + BONUS) if rank else EMPTY


def slid_lines(line: Line) -> set[Line]:
    """All that a slide towards its first cell can make of a line of kinds: the line itself too, if it can stay."""
    found: set[Line] = set()
    for place in range(len(line) - 1):
        head, here, behind, tail = line[:place], line[place], line[place + 1], line[place + 2 :]
        if here == EMPTY:
            return found | {(*head, behind, *tail, EMPTY)}
        if here == behind == SMALL:  # these two may merge, or block each other
            found |= {(*head, made, *tail, EMPTY) for made in (SMALL, BONUS)}
        elif here == behind:
            return found | {(*head, here + 1, *tail, EMPTY)}
    return found | {line}


def most_tiles(cells: int) -> list[int]:
    """The envelope: how many tiles can be at least 6144, at least 3072, and at least 1536."""
    return [cells - (kind - BONUS) for kind in range(LAST, BONUS, -1)]


def tiles_at_least(line: Line) -> list[int]:
    """The three counts that `most_tiles` limits."""
    return list(accumulate(line.count(kind) for kind in range(LAST, BONUS, -1)))


def most_without_final_tile(cells: int) -> int:
    """A ceiling on the score of a finished rectangle without a 12288, on which no two 6144s can touch."""
    return (cells + 1) // 2 * POINTS[LAST] + cells // 2 * POINTS[LAST - 1]
