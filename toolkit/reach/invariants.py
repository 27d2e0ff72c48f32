"""The game in question, and what each of its boards obeys, in plain Python. docs/reachability.md has the proofs."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from toolkit._results import alternatives, plural
from toolkit.errors import InputError, TooLarge, Unsupported
from toolkit.games import Board, Rules, get_rules
from toolkit.games.board import Cell, checked_shape, lanes
from toolkit.games.contract import PARTS, differences, independent_odds, overridden
from toolkit.theory.envelope import spawn_ranks

SIDE = 4  # every board lies in the top left of a frame of this side


def frame_index(cell: Cell) -> int:
    return SIDE * cell[0] + cell[1]


@dataclass(frozen=True)
class ShapedGame:
    rules: Rules
    shape: tuple[int, int]
    spawns: tuple[int, ...]  # ranks, rising

    @classmethod
    def checked(cls, game: str | Rules, rows: int, cols: int) -> "ShapedGame":
        rules = covered_rules(game)
        rows, cols = checked_shape(rows, cols)
        if max(rows, cols) > SIDE:
            raise TooLarge(
                f"{rows}x{cols} is too large: the backward search covers up to {SIDE} rows and {SIDE} columns. "
                "For a short game on a larger board, try toolkit.sat"
            )
        return cls(rules, (rows, cols), tuple(spawn_ranks(rules)))

    @property
    def cells(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def top_rank(self) -> int:
        return self.cells + self.spawns[-1] - 1

    def room(self, rank: int) -> int:
        """The most tiles of this rank or above that a board can hold: the rank envelope."""
        return max(0, self.top_rank + 1 - rank)

    def supply(self, rank: int) -> int:
        """The least that the smaller tiles add up to, in an afterstate that holds this rank."""
        return max(0, rank - self.spawns[-1] - 1) << self.spawns[0]

    @cached_property
    def packed(self) -> dict[str, frozenset[int]]:
        """For each slide, the sets of filled cells that it can leave, as masks over the frame."""
        masks = {}
        for direction, lines in lanes(*self.shape).items():
            fillings = [
                [sum(1 << frame_index(cell) for cell in line[:tiles]) for tiles in range(len(line) + 1)]
                for line in lines
            ]
            masks[direction] = frozenset(map(sum, product(*fillings))) - {0}
        return masks

    @cached_property
    def layouts(self) -> frozenset[int]:
        """The masks that are packed against some wall."""
        return frozenset().union(*self.packed.values())

    def __str__(self) -> str:
        return f"{self.rules} on {self.shape[0]}x{self.shape[1]}"


def covered_rules(game: str | Rules) -> Rules:
    with suggesting_no_other_game():
        rules = get_rules(game)
    changed = [PARTS[part] for part in differences(rules, get_rules("2048")) if part != "dealer"]
    changed += [f"method {name}" for name in overridden(rules)]
    spawns = {rank for rank, _ in independent_odds(rules.dealer) or ()}
    openings = {rules.dealer.opening_sizes(*shape) for shape in product(range(1, SIDE + 1), repeat=2)}
    if spawns not in ({1}, {2}, {1, 2}) or openings != {range(2, 3)}:
        changed.append("dealer")
    if changed:
        raise Unsupported(
            "the backward search covers 2048 on a rectangle, with two opening tiles and spawns of 2 or 4; "
            f"not {rules}, which differs in its {', '.join(changed)}. "
            "For a short game under other rules, try toolkit.sat"
        )
    return rules


@contextmanager
def suggesting_no_other_game() -> Iterator[None]:
    """The readers of names and boards advise games that the backward search would refuse next."""
    try:
        yield
    except InputError as error:
        if cause := re.match(r"unknown game .*?(?=: choose )|.*?(?=; give --game )", str(error)):
            ranks = "; give --notation ranks if the numbers are exponents" * ("--notation ranks" in str(error))
            raise InputError(f"{cause[0]}, and the backward search covers only 2048{ranks}") from None
        raise


def is_opening(board: Board, game: ShapedGame) -> bool:
    ranks = board.tile_ranks()
    return len(ranks) == 2 and all(rank in game.spawns for rank in ranks)


def last_spawns(board: Board, game: ShapedGame) -> Iterator[tuple[Cell, int]]:
    """The tiles that could have spawned last: without one of them, the board is packed against a wall."""
    tiles = {(row, col): rank for row, line in enumerate(board.ranks) for col, rank in enumerate(line) if rank}
    filled = sum(1 << frame_index(cell) for cell in tiles)
    for cell, rank in tiles.items():
        if rank in game.spawns and filled ^ (1 << frame_index(cell)) in game.layouts:
            yield cell, rank


def crowded_rank(ranks: Sequence[int], game: ShapedGame) -> int | None:
    """The highest rank at which the tiles pass the rank envelope."""
    return next((rank for place, rank in enumerate(sorted(ranks, reverse=True)) if place >= game.room(rank)), None)


def broken_invariant(board: Board, game: ShapedGame) -> tuple[str, str] | None:
    """The name of an invariant that the board breaks, and the reason in words."""
    ranks, label = board.tile_ranks(), board.tiles.label
    spawned = alternatives(map(label, game.spawns))
    if is_opening(board, game):
        return None
    if len(ranks) < 2:
        return "two_tiles", f"a game always has two tiles or more, and this board has {len(ranks) or 'none'}"
    if min(ranks) < game.spawns[0]:
        return "smallest_tile", f"only {spawned}s spawn, so no tile is ever a {label(min(ranks))}"
    if rank := crowded_rank(ranks, game):
        if not game.room(rank):
            return "envelope", f"{game.cells} cells leave no room to build a tile above {label(game.top_rank)}"
        return "envelope", (
            f"{game.cells} cells leave room to build only {plural(game.room(rank), 'tile')} of {label(rank)} or more, "
            f"and this board has {sum(other >= rank for other in ranks)}"
        )
    if min(ranks) > game.spawns[-1]:
        return "spawn", f"every move ends with a new {spawned}, and this board has none"
    if not any(last_spawns(board, game)):
        return "packed", (
            f"a slide packs the tiles against a wall, and whichever {spawned} spawned last, the others are not packed"
        )
    for rank in sorted(set(ranks) - set(game.spawns)):
        smaller = sum(1 << other for other in ranks if other < rank)
        if smaller < (needed := game.supply(rank) + (1 << game.spawns[0])):
            return "supply", (
                f"the last {rank - game.spawns[-1]} spawns are too recent to be part of a {label(rank)}, so the tiles "
                f"below {label(rank)} must add up to {needed} or more, and here they add up to {smaller}"
            )
    return None
