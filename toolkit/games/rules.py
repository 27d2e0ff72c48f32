"""A game's rules as one immutable value: slide, merge, spawn, score and ending."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Context
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from math import comb
from typing import Any, NamedTuple

from toolkit._results import alternatives, plural
from toolkit.errors import IllegalStep, InputError
from toolkit.games.board import Board, Cell, Line, drawn_html
from toolkit.games.dealers import CARDS, BatchDealer, CardDealer, Dealer, Hint, Stock
from toolkit.games.shapes import AnyShape, as_shape, two_sides
from toolkit.games.tiles import Tiles
from toolkit.games.topology import Rectangle, Topology, box

DIRECTIONS = ("L", "R", "U", "D")
_SHORT_LINE = 8  # longer lines rarely recur, and would only fill the cache

_LONG_FRACTION = re.compile(r"\b\d+/\d{13,}")

SlideRule = Callable[[Line, Tiles], tuple[Line, Line]]


class Afterstate(NamedTuple):
    """A board after the slide and before the spawn.

    Attributes
    ----------
    board
        The tiles after the slide.
    points
        What the tiles made by merging are worth.
    entries
        The far-end cell of each lane that changed; with `Rules.any_lane`, each empty one.

    Examples
    --------
    >>> from toolkit.games import get_rules
    >>> rules = get_rules("2048")
    >>> after = rules.slide(rules.board([[2, 2], [0, 4]]), "L")
    >>> after.board.values, after.points
    ([[4, 0], [4, 0]], 4)
    """

    board: Board
    points: int  # what the tiles made by merging are worth
    entries: tuple[Cell, ...]  # the far-end cell of each lane that changed; with `Rules.any_lane`, each empty one

    def _repr_html_(self) -> str:
        return drawn_html(self)


class State(NamedTuple):
    """A position with the player to move.

    Parameters
    ----------
    board
        The tiles.
    stock
        What the dealer holds. The hinted card is no longer in it.
    hint
        What the player knows of the next tile: each rank that it may have, with its chance.

    Examples
    --------
    >>> from toolkit.games import random_game
    >>> seen = []
    >>> _ = random_game("3x3", "threes", policy=lambda state, legal: seen.append(state) or legal[0], max_moves=1)
    >>> len(seen[0].hint)
    1
    """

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


@lru_cache(maxsize=16)
def _line_slider(rule: SlideRule, tiles: Tiles) -> Callable[[Line], tuple[Line, int]]:
    """The slide of one line and its points."""

    def slide(line: Line) -> tuple[Line, int]:
        slid, made = rule(line, tiles)
        return tuple(slid), sum(map(tiles.points, made))

    cached = lru_cache(maxsize=1 << 16)(slide)
    return lambda line: cached(line) if len(line) <= _SHORT_LINE else slide(line)


@lru_cache(maxsize=16)
def _line_scorer(tiles: Tiles, is_short: bool) -> Callable[[Line], int]:
    def score(line: Line) -> int:
        return sum(map(tiles.points, filter(None, line)))

    return lru_cache(maxsize=1 << 16)(score) if is_short else score


@lru_cache(maxsize=64)
def _topology(
    maker: Callable[[int, int], Topology], walls: tuple[Cell, ...], depth: int, rows: int, cols: int
) -> Topology:
    if depth > 1 and maker is not Rectangle:
        raise InputError("a box is made of rectangles, so depth does not go with a topology of your own")
    topology = box(rows, cols, depth) if depth > 1 else maker(rows, cols)
    if not isinstance(topology, Topology) or topology.shape != (depth * rows, cols):
        found = "a grid of {}x{}".format(*topology.shape) if isinstance(topology, Topology) else repr(topology)
        raise InputError(f"this game has no board of {rows}x{cols}: for that size its topology gives {found}")
    return topology.without(walls) if walls else topology


@dataclass(frozen=True, repr=False)
class Rules:
    """One game, on boards of any size. `get_rules` makes the named ones, and docs/variants.md shows others.

    Parameters
    ----------
    name
        What results and records call the game.
    tiles
        The tiles, their merges and their points.
    slide_rule
        `slide_rule(line, tiles)` slides one line of ranks towards its first cell. It returns the new line, and the
        ranks that merges made.
    dealer
        Where new tiles come from.
    spawns_in_lanes
        A tile spawns at the far end of a lane that changed, not on any empty cell.
    scores_board
        The tiles on the board score, not the merges.
    final_rank
        Making this tile, or a larger one, ends the game.
    parameters
        Those that `get_rules` was given, where they are not the default.
    topology
        `topology(rows, cols)` gives the `Topology` of that size.
    walls
        Cells that no tile enters or passes.
    depth
        The number of planes, for a box.
    any_lane
        With `spawns_in_lanes`, the lane need not have changed: any empty cell of the far edge may take the tile.

    Examples
    --------
    >>> from toolkit.games import get_rules
    >>> rules = get_rules("2048")
    >>> list(rules.slides(rules.board([[2, 4], [0, 0]])))
    ['D']
    """

    name: str
    tiles: Tiles
    slide_rule: SlideRule
    dealer: Dealer
    spawns_in_lanes: bool = False
    scores_board: bool = False
    final_rank: int | None = None
    parameters: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    topology: Callable[[int, int], Topology] = Rectangle
    walls: tuple[Cell, ...] = ()
    depth: int = 1
    any_lane: bool = False

    def __repr__(self) -> str:
        return f"<Rules {self}>"

    def __str__(self) -> str:
        changes = ", ".join(f"{name} {_LONG_FRACTION.sub(_shortened, value)}" for name, value in self.parameters)
        return f"{self.name} ({changes})" if changes else self.name

    def to_json(self) -> dict[str, Any]:
        """The game's name and parameters."""
        return {"game": self.name, "parameters": dict(self.parameters)}

    @property
    def cards(self) -> tuple[int, ...]:
        """The values of the three kinds of card, or none if the dealer has no deck."""
        return tuple(map(self.tiles.value, CARDS)) if isinstance(self.dealer, CardDealer) else ()

    def on(self, rows: int | AnyShape, cols: int | None = None) -> Topology:
        """The topology of this game at a size. In a box, that is the size of one plane."""
        return _topology(self.topology, self.walls, self.depth, *two_sides(rows, cols))

    def empty_board(self, rows: int | AnyShape, cols: int | None = None) -> Board:
        """The board of this shape, with the game's walls and planes and no tile."""
        topology = self.on(*as_shape(two_sides(rows, cols), least=2 // self.depth))
        return self.board(Board.empty(*topology.shape, self.tiles))

    def board(self, given: Board | Iterable[Iterable[int]]) -> Board:
        """A board of this game, with its walls and planes, from any `Board` or from rows of tile values."""
        return self._placed(given if isinstance(given, Board) else Board.from_values(given, self.tiles))[0]

    def _placed(self, board: Board) -> tuple[Board, Topology]:
        if board.tiles is not self.tiles and board.tiles != self.tiles:
            raise InputError(f"the board holds {board.tiles.game} tiles, but the game is {self.name}")
        rows, cols = board.shape
        if rows % self.depth:
            raise InputError(f"{plural(rows, 'row')} cannot be {self.depth} planes of one size")
        topology = self.on(rows // self.depth, cols)
        own = None if isinstance(topology, Rectangle) else topology
        if board.topology is own:
            return board, topology
        if board.topology not in (None, own):
            raise InputError(f"the board has other walls, planes or lanes than {self}")
        if walled := [(row, col) for row, col in sorted(topology.walls) if board.ranks[row][col]]:
            raise InputError(f"cell {walled[0]} is a wall in {self}, and cannot hold a tile")
        return Board(board.ranks, board.tiles, own), topology

    def directions(self, board: Board) -> tuple[str, ...]:
        """All of them, legal or not: L, R, U and D, in a box also F and B, or those of your own topology."""
        return self._placed(board)[1].directions

    def slide(self, board: Board, direction: str) -> Afterstate | None:
        """None if the slide is illegal: nothing would change, or the final tile stands."""
        board, topology = self._placed(board)
        if direction not in topology.directions:
            raise InputError(f"a slide is {alternatives(topology.directions)}, not {direction!r}")
        if self.has_final_tile(board):
            return None
        lines, points, entries = topology.lines(board.ranks, direction), 0, []
        for lane, (slid, scored) in enumerate(map(_line_slider(self.slide_rule, self.tiles), lines)):
            if slid != lines[lane]:
                lines[lane] = slid
                points += scored
                entries.append(topology.far_end(direction, lane))
        if not entries:
            return None
        if self.any_lane:
            entries = [topology.far_end(direction, lane) for lane, line in enumerate(lines) if not line[-1]]
        slid_board = Board(topology.with_lines(board.ranks, direction, lines), self.tiles, board.topology)
        return Afterstate(slid_board, points, tuple(entries))

    def slides(self, board: Board) -> dict[str, Afterstate]:
        """The legal slides, by direction."""
        return {direction: after for direction in self.directions(board) if (after := self.slide(board, direction))}

    def has_final_tile(self, board: Board) -> bool:
        """Whether the board holds the tile that ends the game."""
        return self.final_rank is not None and board.top_rank >= self.final_rank

    def is_over(self, board: Board) -> bool:
        """Whether no slide is legal."""
        return not any(self.slide(board, direction) for direction in self.directions(board))

    def spawn_cells(self, after: Afterstate) -> list[Cell]:
        """Where the new tile may land, each cell as likely as the others."""
        return list(after.entries) if self.spawns_in_lanes else after.board.empty_cells()

    def score(self, board: Board, merge_points: int = 0) -> int:
        """The score of a game that stands on `board`, given the `points` of all its slides."""
        if not self.scores_board:
            return merge_points
        return sum(map(_line_scorer(self.tiles, len(board.ranks[0]) <= _SHORT_LINE), board.ranks))

    def opening_sizes(self, rows: int | AnyShape, cols: int | None = None) -> range:
        """How many tiles open a game on this shape. Refuses a shape too small for them."""
        rows, cols = as_shape(two_sides(rows, cols), least=2 // self.depth)
        sizes, cells = self.dealer.opening_sizes(rows, cols), len(self.on(rows, cols))
        needed = sizes[-1] + isinstance(self.dealer, BatchDealer)  # kylen314's opening leaves a gap
        if cells < needed:
            raise InputError(f"{self} needs {needed} cells or more, and {rows}x{cols} has {cells}")
        return sizes

    def after_opening(self, board: Board) -> Stock:
        """The stock of a game that opens on `board`. Raises `IllegalStep` if none does."""
        sizes, ranks = self.dealer.opening_sizes(*self.board(board).size), board.tile_ranks()
        if len(ranks) not in sizes:
            fewest = f"{sizes[0]} to " if len(sizes) > 1 else ""
            raise IllegalStep(f"an opening has {fewest}{plural(sizes[-1], 'tile')}, not {len(ranks):,}")
        return self.dealer.after_opening(ranks)

    def openings(self, rows: int | AnyShape, cols: int | None = None) -> Iterator[tuple[Fraction, State]]:
        """Every first state with its probability. There are many: this is for small boards."""
        for probability, position in self.opening_positions(rows, cols):
            yield from self.states(position, probability)

    def opening_positions(self, rows: int | AnyShape, cols: int | None = None) -> Iterator[tuple[Fraction, Position]]:
        """As `openings`, but before the first hint."""
        sizes, empty = self.opening_sizes(rows, cols), self.empty_board(rows, cols)
        for size in sizes:
            hands: dict[tuple[Line, Stock], Fraction] = defaultdict(Fraction)
            for deal_odds, ranks, stock in self.dealer.openings(size):
                hands[tuple(sorted(ranks)), stock] += deal_odds
            for (hand, stock), odds in hands.items():
                orders = _orders(hand)  # the tiles land in any order, whichever they were dealt in
                probability = odds / (len(sizes) * comb(len(empty.empty_cells()), size) * len(orders))
                for ranks in orders:  # `product` would list all the combinations first
                    for cells in combinations(empty.empty_cells(), size):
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


def _shortened(fraction: re.Match[str]) -> str:
    """For a title. Records, stores and JSON keep the fraction."""
    exact, context = Fraction(fraction[0]), Context(prec=17)
    short = context.divide(exact.numerator, exact.denominator).normalize(context)
    return f"{'about ' * (Fraction(short) != exact)}{short:g}"


def _orders(hand: Line) -> list[Line]:
    """The distinct permutations."""
    firsts = {rank: place for place, rank in enumerate(hand)}.items()
    return [(rank, *rest) for rank, place in firsts for rest in _orders(hand[:place] + hand[place + 1 :])] or [()]
