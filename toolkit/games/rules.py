"""A game's rules as one immutable value: slide, merge, spawn, score and ending."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, product
from math import comb
from typing import Any, NamedTuple

from toolkit._results import plural
from toolkit.errors import IllegalStep, InputError
from toolkit.games.board import Board, Cell, Line, checked_shape, drawn_html, transposed
from toolkit.games.dealers import BatchDealer, Dealer, Hint, Stock
from toolkit.games.tiles import Tiles

DIRECTIONS = ("L", "R", "U", "D")
_SHORT_LINE = 8  # longer lines rarely recur, and would only fill the cache

SlideRule = Callable[[Line, Tiles], tuple[Line, Line]]


class Afterstate(NamedTuple):
    """A board after the slide and before the spawn."""

    board: Board
    points: int  # what the tiles made by merging are worth
    entries: tuple[Cell, ...]  # the far-end cell of each lane that changed

    def _repr_html_(self) -> str:
        return drawn_html(self)


class State(NamedTuple):
    """A position with the player to move. The stock no longer holds the hinted card."""

    board: Board
    stock: Stock
    hint: Hint

    def _repr_html_(self) -> str:
        return drawn_html(self)


class Position(NamedTuple):
    """A board and a stock, before the draw that makes a state of them."""

    board: Board
    stock: Stock

    def _repr_html_(self) -> str:
        return drawn_html(self)


@lru_cache(maxsize=1 << 16)
def _cached_slide(rule: SlideRule, line: Line, tiles: Tiles) -> tuple[Line, Line]:
    return rule(line, tiles)


@dataclass(frozen=True, repr=False)
class Rules:
    """One game on any rectangle. `get_rules` makes the named ones."""

    name: str
    tiles: Tiles
    slide_rule: SlideRule
    dealer: Dealer
    spawns_in_lanes: bool = False  # at the far end of a lane that changed, not on any empty cell
    scores_board: bool = False  # the tiles on the board score, not the merges
    final_rank: int | None = None  # making this tile ends the game
    parameters: tuple[tuple[str, str], ...] = field(default=(), compare=False)  # where not the default

    def __repr__(self) -> str:
        return f"<Rules {self}>"

    def __str__(self) -> str:
        changes = ", ".join(f"{name} {value}" for name, value in self.parameters)
        return f"{self.name} ({changes})" if changes else self.name

    def to_json(self) -> dict[str, Any]:
        return {"game": self.name, "parameters": dict(self.parameters)}

    def slide(self, board: Board, direction: str) -> Afterstate | None:
        """Slide L, R, U or D. None if that is illegal: nothing would change, or the final tile stands."""
        if direction not in DIRECTIONS:
            raise InputError(f"a slide is L, R, U or D, not {direction!r}")
        if board.tiles != self.tiles:
            raise InputError(f"the board holds {board.tiles.game} tiles, but the game is {self.name}")
        if self.has_final_tile(board):
            return None
        vertical, step = direction in "UD", -1 if direction in "RD" else 1
        lanes = list(transposed(board.ranks) if vertical else board.ranks)
        far_end = len(lanes[0]) - 1 if step == 1 else 0
        points, entries = 0, []
        for lane, line in enumerate(lanes):
            slid, made = self._slide_line(line[::step])
            if slid[::step] != line:
                lanes[lane] = slid[::step]
                points += sum(map(self.tiles.points, made))
                entries.append((far_end, lane) if vertical else (lane, far_end))
        if not entries:
            return None
        return Afterstate(Board(transposed(lanes) if vertical else tuple(lanes), self.tiles), points, tuple(entries))

    def _slide_line(self, line: Line) -> tuple[Line, Line]:
        if len(line) <= _SHORT_LINE:
            return _cached_slide(self.slide_rule, line, self.tiles)
        return self.slide_rule(line, self.tiles)

    def slides(self, board: Board) -> dict[str, Afterstate]:
        """The legal slides, by direction."""
        return {direction: after for direction in DIRECTIONS if (after := self.slide(board, direction))}

    def has_final_tile(self, board: Board) -> bool:
        return self.final_rank is not None and board.top_rank >= self.final_rank

    def is_over(self, board: Board) -> bool:
        return not any(self.slide(board, direction) for direction in DIRECTIONS)

    def spawn_cells(self, after: Afterstate) -> list[Cell]:
        """Where the new tile may land, each cell as likely as the others."""
        return list(after.entries) if self.spawns_in_lanes else after.board.empty_cells()

    def score(self, board: Board, merge_points: int = 0) -> int:
        """The score of a game that stands on `board`, given the `points` of all its slides."""
        return sum(map(self.tiles.points, board.tile_ranks())) if self.scores_board else merge_points

    def opening_sizes(self, rows: int, cols: int) -> range:
        """How many tiles open a game on this shape. Refuses a shape too small for them."""
        rows, cols = checked_shape(rows, cols)
        sizes = self.dealer.opening_sizes(rows, cols)
        needed = sizes[-1] + isinstance(self.dealer, BatchDealer)  # kylen314's opening leaves a gap
        if rows * cols < needed:
            raise InputError(f"{self} needs {needed} cells or more, and {rows}x{cols} has {rows * cols}")
        return sizes

    def after_opening(self, board: Board) -> Stock:
        """The stock of a game that opens on `board`. Raises `IllegalStep` if none does."""
        sizes, ranks = self.dealer.opening_sizes(*board.shape), board.tile_ranks()
        if len(ranks) not in sizes:
            fewest = f"{sizes[0]} to " if len(sizes) > 1 else ""
            raise IllegalStep(f"an opening has {fewest}{plural(sizes[-1], 'tile')}, not {len(ranks):,}")
        return self.dealer.after_opening(ranks)

    def openings(self, rows: int, cols: int) -> Iterator[tuple[Fraction, State]]:
        """Every first state with its probability. There are many: this is for small boards."""
        for probability, position in self.opening_positions(rows, cols):
            yield from self.states(position, probability)

    def opening_positions(self, rows: int, cols: int) -> Iterator[tuple[Fraction, Position]]:
        """As `openings`, but before the first hint."""
        sizes, empty = self.opening_sizes(rows, cols), Board.empty(rows, cols, self.tiles)
        for size in sizes:
            hands: dict[tuple[Line, Stock], Fraction] = defaultdict(Fraction)
            for deal_odds, ranks, stock in self.dealer.openings(size):
                hands[tuple(sorted(ranks)), stock] += deal_odds
            for (hand, stock), odds in hands.items():
                orders = _orders(hand)  # the tiles land in any order, whichever they were dealt in
                probability = odds / (len(sizes) * comb(rows * cols, size) * len(orders))
                for ranks, cells in product(orders, combinations(empty.empty_cells(), size)):
                    yield probability, Position(empty.with_ranks(dict(zip(cells, ranks, strict=True))), stock)

    def spawns(self, state: State, after: Afterstate) -> Iterator[tuple[Fraction, State]]:
        """Every state that can follow a slide from `state`, with its probability."""
        cells = self.spawn_cells(after)
        for rank, chance in state.hint:
            for cell in cells:
                yield from self.states(Position(after.board.with_ranks({cell: rank}), state.stock), chance / len(cells))

    def states(self, position: Position, probability: Fraction = Fraction(1)) -> Iterator[tuple[Fraction, State]]:
        """The states that the draw makes of a position, each with its share of `probability`."""
        for draw in self.dealer.draws(position.stock, position.board.top_rank):
            yield probability * draw.probability, State(position.board, draw.stock, draw.hint)


def _orders(hand: Line) -> list[Line]:
    """The distinct permutations."""
    firsts = {rank: place for place, rank in enumerate(hand)}.items()
    return [(rank, *rest) for rank, place in firsts for rest in _orders(hand[:place] + hand[place + 1 :])] or [()]
