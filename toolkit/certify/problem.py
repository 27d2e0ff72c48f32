"""What a certificate is about: the game, the tile, where play starts, and who places the spawns."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import lcm

import numpy as np

from toolkit._arguments import arg
from toolkit._engine import tables
from toolkit._engine.packing import Floats, Packing, Words
from toolkit._engine.problem import Problem, opening_classes
from toolkit.errors import InputError, TooLarge, Unsupported
from toolkit.games import Board, Rules, get_rules
from toolkit.games.board import checked_shape
from toolkit.games.contract import independent_odds, require_like
from toolkit.games.dealers import Stock
from toolkit.games.rules import Position
from toolkit.theory.counting import target_rank

TOP_RANK = 15  # four bits a cell
MOST_SIDE = 4
MOST_SPAWN_RANK = 5
MOST_DENOMINATOR = 1000  # of the odds, so that the checker's sixteen weighted losses fit a word
SPAWNS = ("random", "hostile")


@dataclass(frozen=True)
class CertifyProblem(Problem):
    """A word is the *greatest* image of an afterstate, which puts a tidy board's largest tile in the first cell."""

    hostile: bool = False

    @cached_property
    def packing(self) -> Packing:
        return Packing(self.topology, TOP_RANK)

    @cached_property
    def target_rank(self) -> int:
        return self.rules.tiles.rank(self.target or 0)

    @cached_property
    def geometry(self) -> tables.Geometry:
        return tables.geometry(self.rules, self.packing, self.target_rank)

    @cached_property
    def exact_odds(self) -> dict[int, Fraction]:
        """By rank."""
        return {rank: chance for rank, chance in independent_odds(self.rules.dealer) or () if chance}

    @cached_property
    def odds(self) -> dict[int, float]:
        """As the search weighs them. A hostile dealer may favour any rank."""
        even = 1 / len(self.exact_odds)
        return {rank: even if self.hostile else float(chance) for rank, chance in self.exact_odds.items()}

    @property
    def reach(self) -> int:
        """The largest spawn."""
        return int(2 ** max(self.odds))

    @cached_property
    def first_states(self) -> dict[int, tuple[Words, Floats]]:
        """By tile sum: the boards on which the first slide is made, and their chances."""
        chances = dict.fromkeys(self.starts, 1) if self.starts else opening_classes(self.rules, self.shape)
        by_sum = defaultdict(list)
        for position, chance in chances.items():
            by_sum[position.board.tile_sum].append((self.packing.word(position), float(chance)))
        return {
            tile_sum: (np.array([word for word, _ in some], np.uint64), np.array([chance for _, chance in some]))
            for tile_sum, some in by_sum.items()
        }

    @property
    def layers_to_the_tile(self) -> int:
        """A rough count."""
        tile = int(2**self.target_rank)
        return (tile - min(self.first_states) % tile) // 2 + 8


def checked_problem(
    rules: Rules, shape: tuple[int, int], tile: int, board: Board | None, spawns: str
) -> CertifyProblem:
    require_like(rules, get_rules("2048"), "a certificate", ignoring=["dealer", "scores_board", "score"])
    if not (dealt := independent_odds(rules.dealer)):
        raise Unsupported(
            "a certificate needs spawns that are drawn afresh, as in 2048; toolkit.solve takes any dealer"
        )
    odds = {rank: chance for rank, chance in dealt if chance}
    if lcm(*(chance.denominator for chance in odds.values())) > MOST_DENOMINATOR or max(odds) > MOST_SPAWN_RANK:
        raise Unsupported(
            f"a certificate needs spawns up to {2**MOST_SPAWN_RANK}, whose odds have a common denominator of at most "
            f"{MOST_DENOMINATOR:,}, such as {arg('p4', 0.125)}"
        )
    if spawns not in SPAWNS:
        raise InputError(f"{arg('spawns')} is random or hostile here, not {spawns!r}; toolkit.witness has helpful ones")
    rows, cols = checked_shape(*shape, least=1)
    if max(rows, cols) > MOST_SIDE or rows * cols < 2:
        raise TooLarge(f"a certificate is for boards from 1x2 to {MOST_SIDE}x{MOST_SIDE}, not {rows}x{cols}")
    if (rank := target_rank(tile, rules, least=2 ** (max(odds) + 1))) > TOP_RANK:
        raise TooLarge(f"a certificate is for tiles up to {2**TOP_RANK}, not {tile}")
    if board is not None and not 0 < board.top_rank < rank:
        fault = f"already holds a {2**board.top_rank}" if board.top_rank else "is empty"
        advice = (
            "toolkit.endgame gives the chance of making another"
            if board.top_rank
            else "leave it out to start from the openings"
        )
        raise InputError(f"the board {fault}; {advice}")
    if board is None and list(rules.opening_sizes(rows, cols)) != [2]:
        raise Unsupported(
            f"a certificate starts from the openings with two tiles, or from {arg('board', metavar='BOARD')}"
        )
    rules = get_rules("2048", odds={2**rank: chance for rank, chance in odds.items()})  # all that is left of them
    starts = None if board is None else (Position(board, Stock()),)
    return CertifyProblem(rules, (rows, cols), 2**rank, starts=starts, hostile=spawns == "hostile")
