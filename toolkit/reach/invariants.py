"""A game of 2048, and what each of its boards obeys, in plain Python. docs/reachability.md has the proofs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from toolkit._results import alternatives, plural
from toolkit.games import DIRECTIONS, Board, Rules, get_rules
from toolkit.games.board import Cell, lanes, transposed
from toolkit.games.contract import PARTS, differences, independent_odds, overridden
from toolkit.theory.envelope import spawn_ranks

SIDE = 4  # a board that is not long lies in the top left of a frame of this side
MOST_CELLS = SIDE**2
COVERED = "2048 on a rectangle, with two opening tiles and spawns of 2 or 4"


def uncovered_parts(rules: Rules) -> list[str]:
    """Those in which the rules differ from 2048 in a way that the search cannot honour."""
    changed = [PARTS[part] for part in differences(rules, get_rules("2048")) if part != "dealer"]
    changed += [f"method {name}" for name in overridden(rules)]
    spawns = {rank for rank, _ in independent_odds(rules.dealer) or ()}
    openings = {rules.dealer.opening_sizes(*shape) for shape in product(range(1, MOST_CELLS + 1), repeat=2)}
    return changed + ["dealer"] * (spawns not in ({1}, {2}, {1, 2}) or openings != {range(2, 3)})


@dataclass(frozen=True)
class ShapedGame:
    """Rules without `uncovered_parts`, on one shape."""

    rules: Rules
    shape: tuple[int, int]

    @cached_property
    def spawns(self) -> tuple[int, ...]:
        """Ranks, rising."""
        return tuple(spawn_ranks(self.rules))

    @property
    def is_long(self) -> bool:
        return max(self.shape) > SIDE

    @property
    def stride(self) -> int:
        """How far apart the rows lie in masks and in the kernels' words."""
        return self.shape[1] if self.is_long else SIDE

    def index(self, cell: Cell) -> int:
        return self.stride * cell[0] + cell[1]

    @cached_property
    def directions(self) -> tuple[str, ...]:
        """Nothing slides across a single line. A short one keeps those slides, on which its stored samples depend."""
        return tuple(one for one in DIRECTIONS if self.shape[one in "LR"] > 1 or not self.is_long)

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
        """For each slide, the sets of filled cells that it can leave, as masks."""
        masks = {}
        for direction in self.directions:
            lines = lanes(*self.shape)[direction]
            fillings = [
                [sum(1 << self.index(cell) for cell in line[:tiles]) for tiles in range(len(line) + 1)]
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


def is_opening(board: Board, game: ShapedGame) -> bool:
    ranks = board.tile_ranks()
    return len(ranks) == 2 and all(rank in game.spawns for rank in ranks)


def last_spawns(board: Board, game: ShapedGame) -> list[tuple[Cell, int]]:
    """The tiles that could have spawned last: without one of them, the board is packed against a wall."""
    found = set()
    for direction in game.directions:
        lines, step = board.ranks if direction in "LR" else transposed(board.ranks), 1 if direction in "LU" else -1
        loose = [lane for lane, line in enumerate(lines) if not all(line[::step][: len(line) - line.count(0)])]
        if len(loose) > 1:
            continue
        for lane in loose or range(len(lines)):
            places = [place for place, rank in enumerate(lines[lane]) if rank][::step]
            if places and lines[lane][places[-1]] in game.spawns and all(lines[lane][::step][: len(places) - 1]):
                found.add((lane, places[-1]) if direction in "LR" else (places[-1], lane))
    return [((row, col), board.ranks[row][col]) for row, col in sorted(found)]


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
    if not last_spawns(board, game):
        return "packed", (
            f"a slide packs the tiles against a wall, and whichever {spawned} spawned last, the others are not packed"
        )
    smaller = 0
    for rank, count in sorted(Counter(ranks).items()):
        if rank not in game.spawns and smaller < (needed := game.supply(rank) + (1 << game.spawns[0])):
            return "supply", (
                f"the last {rank - game.spawns[-1]} spawns are too recent to be part of a {label(rank)}, so the tiles "
                f"below {label(rank)} must add up to {needed} or more, and here they add up to {smaller}"
            )
        smaller += count << rank
    return None
