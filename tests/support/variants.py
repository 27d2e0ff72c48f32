"""Games that a user might define, from public parts alone."""

from dataclasses import replace
from fractions import Fraction

from toolkit.games import (
    Dealer,
    Draw,
    Rules,
    Stock,
    Tiles,
    Topology,
    get_rules,
    odds_dealer,
    slide_to_wall,
)

SMOOTH = [0, *sorted(2**twos * 3**threes for twos in range(64) for threes in range(40))]
RANK_OF = {value: rank for rank, value in enumerate(SMOOTH)}


class SmoothTiles(Tiles):
    """1, 2, 3, 4, 6, 8, 9, ...: two merge if their sum is one of them."""

    def value(self, rank):
        return SMOOTH[rank]

    def merge(self, first, second):
        return RANK_OF.get(SMOOTH[first] + SMOOTH[second], 0)


class PowersOfThree(Tiles):
    def value(self, rank):
        return 3**rank if rank else 0


def merge_three(line, tiles):
    waiting, slid, made = [rank for rank in line if rank], [], []
    while waiting:
        if waiting[:3] == [waiting[0]] * 3:
            made.append(waiting[0] + 1)
            slid, waiting = [*slid, made[-1]], waiting[3:]
        else:
            slid.append(waiting.pop(0))
    return (*slid, *[0] * (len(line) - len(slid))), tuple(made)


def merge_repeatedly(line, tiles):
    """A tile that has just been made may merge again."""
    slid, made = slide_to_wall(line, tiles)
    if not made:
        return slid, made
    slid, more = merge_repeatedly(slid, tiles)
    return slid, made + more


def hexagon(rows, cols):
    """On 3x3 it has seven cells."""
    radius = rows // 2
    cells = [(row, col) for row in range(rows) for col in range(cols) if abs(row + col - 2 * radius) <= radius]
    steps = {"L": (0, -1), "R": (0, 1), "UL": (-1, 0), "DR": (1, 0), "UR": (-1, 1), "DL": (1, -1)}
    turn, mirror = (lambda row, col: (row + col - radius, 2 * radius - row)), (lambda row, col: (col, row))
    return Topology.from_steps(cells, steps, [turn, mirror])


def without_down(rows, cols):
    cells = [(row, col) for row in range(rows) for col in range(cols)]
    return Topology.from_steps(
        cells, {"L": (0, -1), "R": (0, 1), "U": (-1, 0)}, [lambda row, col: (row, cols - 1 - col)]
    )


class TakingTurns(Dealer):
    """The two smallest tiles in turn: a dealer with memory that has no deck."""

    def opening_sizes(self, rows, cols):
        return range(1, 2)

    def fresh(self, top):
        return Stock((1,))

    def draws(self, stock, top):
        (rank,) = stock.deck
        return [Draw(Fraction(1), ((rank, Fraction(1)),), Stock((3 - rank,)))]

    def after_opening(self, ranks):
        return self.after(self.fresh(0), 0, *ranks)


class NoDown(Rules):
    def slide(self, board, direction):
        return None if direction == "D" else super().slide(board, direction)


class DoubleScore(Rules):
    def score(self, board, merge_points=0):
        return 2 * super().score(board, merge_points)


class Described(Rules):
    """A subclass that changes no rule."""

    def describe(self):
        return f"the game {self}"


def as_subclass(kind, rules):
    return kind(**{name: getattr(rules, name) for name in rules.__dataclass_fields__})


SMOOTH_GAME = Rules("smooth", SmoothTiles(), slide_to_wall, odds_dealer(SmoothTiles(), {1: 0.9, 2: 0.1}))
THREE_WAY_GAME = Rules("three-way", PowersOfThree(), merge_three, odds_dealer(PowersOfThree(), {3: 0.9, 9: 0.1}))
HEXAGON_GAME = replace(get_rules("2048"), name="hexagon", topology=hexagon)
