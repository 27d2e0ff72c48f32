"""What the rules and the engines are seen to do, for the claims of the two articles."""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

import toolkit
from toolkit._engine.problem import Problem
from toolkit.errors import CheckFailed
from toolkit.games import Afterstate, Board, Move, Record, Rules, Stock, random_game
from toolkit.games.board import Cell
from toolkit.games.dealers import CARDS
from toolkit.games.rules import Position
from toolkit.replay import Replay, replay

SEEDS = 12
MAX_DRAWS = 2000  # that a dealer is followed for


class Step(NamedTuple):
    before: Board
    move: Move
    after: Afterstate


@lru_cache(maxsize=4)
def seeded_games(rules: Rules) -> list[Record]:
    return [random_game(4, 4, rules, seed=seed) for seed in range(SEEDS)]


@lru_cache(maxsize=4)
def seeded_steps(rules: Rules) -> list[Step]:
    """Every move of the seeded games. The kernels must agree with the plain rules on each board."""
    steps = [step for record in seeded_games(rules) for step in _steps(record)]
    check_compiled(rules, [step.before for step in steps])
    return steps


def _steps(record: Record) -> Iterator[Step]:
    rules = record.rules
    board = _with_tiles(rules.empty_board(*record.shape), record.start)
    for move in record.moves:
        after = rules.slides(board)[move.direction]
        yield Step(board, move, after)
        board = _with_tiles(after.board, move.spawns)


def _with_tiles(board: Board, tiles: Sequence[tuple[int, int, int]]) -> Board:
    return board.with_ranks({(row, col): board.tiles.rank(value) for row, col, value in tiles})


def check_compiled(rules: Rules, boards: Sequence[Board]) -> None:
    """That the kernels slide these 4x4 boards as the plain rules do, and open the same cells to the spawn.

    Left and right are enough, since the kernels slide columns as the rows of the transposed board.
    """
    from toolkit.solve.kernels import slide_all_ways

    problem = Problem(rules, (4, 4), max_sum=4 * max(board.max_tile for board in boards))
    packing, (slid, cells) = problem.packing, np.empty((2, problem.geometry.directions, len(boards)), np.uint64)
    slide_all_ways(
        packing.pack(np.array([board.ranks for board in boards], np.uint8)), problem.geometry, slid, cells, False
    )
    for way, direction in enumerate("LR"):
        for board, compiled, marked in zip(boards, packing.unpack(slid[way]), packing.unpack(cells[way]), strict=True):
            after, opened = rules.slide(board, direction), set(map(tuple, np.argwhere(marked).tolist()))
            same = np.array_equal(compiled, (after.board if after else board).ranks)
            if not same or opened != set(rules.spawn_cells(after) if after else ()):
                raise CheckFailed(f"the kernels and the plain rules differ on {direction} from {board.inline()}")


def slid_row(rules: Rules, row: Sequence[int], direction: str) -> list[int]:
    """What becomes of the top row of an otherwise empty 4x4 board, by the plain rules and by the kernels."""
    board = rules.board([[*row, 0, 0, 0, 0][:4], *[[0] * 4] * 3])
    check_compiled(rules, [board])
    after = rules.slide(board, direction)
    return (after.board if after else board).values[0]


def merged(rules: Rules, first: int, second: int) -> int:
    """The tile that a slide makes of two neighbours, or 0 if both remain."""
    after = rules.slide(rules.board([[first, second]]), "L")
    return after.board.max_tile if after and len(after.board.tile_ranks()) == 1 else 0


def moved_lanes(step: Step) -> set[Cell]:
    """The far-end cells of the rows or columns in which the two boards differ."""
    changed = np.argwhere(np.array(step.before.ranks) != np.array(step.after.board.ranks)).tolist()
    return {{"L": (row, 3), "R": (row, 0), "U": (3, col), "D": (0, col)}[step.move.direction] for row, col in changed}


def spawn_odds(rules: Rules, step: Step) -> tuple[dict[Cell, Fraction], dict[int, Fraction]]:
    """After this slide, with a fresh dealer: the chance of each cell, and of each tile."""
    cells, tiles = defaultdict[Cell, Fraction](Fraction), defaultdict[int, Fraction](Fraction)
    for share, state in rules.states(Position(step.before, rules.dealer.fresh(0))):
        for chance, following in rules.spawns(state, step.after):
            ((row, col),) = set(step.after.board.empty_cells()) - set(following.board.empty_cells())
            cells[row, col] += share * chance
            tiles[following.board.values[row][col]] += share * chance
    return cells, tiles


def deck_counts(rules: Rules) -> list[int]:
    """Deal in every possible order until the deck is new again: how many cards that takes, and how many of each."""
    dealer, empty = rules.dealer, (0,) * len(CARDS)
    new, ways = dealer.settled(dealer.fresh(0)), {(dealer.fresh(0), empty)}
    for dealt in range(1, MAX_DRAWS):
        ways = {
            (dealer.settled(stock), tuple(count + (card == rank) for card, count in zip(CARDS, counts, strict=True)))
            for old, counts in ways
            for _, hint, stock in dealer.draws(old, 0)
            for rank, _ in hint
        }
        if any(stock.deck == new.deck for stock, _ in ways):
            if len(ways) > 1:
                break
            return [dealt, *ways.pop()[1]]
    raise CheckFailed(f"{rules} does not deal its cards in fixed sets")


def bonuses_per_card(rules: Rules, top: int) -> Fraction:
    """In the long run, while `top` is the largest tile: the mean over one round of the dealer's stocks."""
    dealer, rank = rules.dealer, rules.tiles.rank(top)
    new = dealer.settled(dealer.fresh(rank))
    stocks, bonuses, cards = {new: Fraction(1)}, Fraction(0), 0
    while not cards or stocks.keys() != {new}:
        waiting, stocks, cards = stocks, {}, cards + 1
        while waiting:  # until the next card
            stock, share = waiting.popitem()
            draws = [
                (odds, hint[0][0] in CARDS, dealer.settled(left)) for odds, hint, left in dealer.draws(stock, rank)
            ]
            again = sum(odds for odds, is_card, left in draws if not is_card and left == stock)
            if again == 1 or cards > MAX_DRAWS:
                raise CheckFailed(f"{rules} does not deal its cards in rounds")
            for odds, is_card, left in draws:
                bonuses += 0 if is_card else share * odds / (1 - again)
                if is_card or left != stock:
                    into: dict[Stock, Fraction] = stocks if is_card else waiting
                    into[left] = into.get(left, Fraction(0)) + share * odds / (1 - again)
    return bonuses / cards


def hints(rules: Rules, top: int) -> list[list[int]]:
    """The values that each hint of a new deck leaves open, while `top` is the largest tile."""
    draws = rules.dealer.draws(rules.dealer.fresh(rank := rules.tiles.rank(top)), rank)
    return [[rules.tiles.value(dealt) for dealt, _ in draw.hint] for draw in draws]


def run_reduction(module: str, arguments: Sequence[str], given: str = "") -> tuple[dict[str, Any], Replay | None]:
    """What a command of `reductions` answers for this standard input, and our referee's verdict on the game of a yes.

    The reductions build on the toolkit, which therefore runs them as a user does, and does not import them.
    """
    with TemporaryDirectory() as folder:
        record = Path(folder, "game.txt")
        command = [sys.executable, "-m", f"reductions.{module}", *arguments, "--solve", "--json", "-o", str(record)]
        done = subprocess.run(
            command, input=given, capture_output=True, text=True, cwd=Path(toolkit.__file__).parents[1]
        )
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2]
            raise CheckFailed(f"reductions.{module} ended with the status {done.returncode}: {cause}")
        return json.loads(done.stdout), replay(record) if record.exists() else None
