"""The counts of an enumeration: in total, by layer and by largest tile; and the states of a layer."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit._engine.problem import problem_title
from toolkit._frames import Frame, counts_frame
from toolkit._results import Result, Table, parts_text, text_table
from toolkit.games import Board, Rules, State, Topology
from toolkit.games.dealers import Hint, Stock
from toolkit.games.tiles import Tiles


class TileCount(NamedTuple):
    """The states with one largest tile.

    Attributes
    ----------
    tile
        That tile.
    states
        How many there are, up to symmetry.
    dead
        Those of them with no legal slide.

    Examples
    --------
    >>> from toolkit.states import count_states
    >>> count_states("2x2").by_largest_tile[0]
    TileCount(tile=2, states=3, dead=0)
    """

    tile: int
    states: int
    dead: int


@dataclass(frozen=True)
class LayerCounts:
    """The counts for one tile sum. All but `raw_states` are up to symmetry.

    Attributes
    ----------
    sum
        The tile sum.
    states
        Positions with the player to move.
    dead
        Those of them with no legal slide.
    afterstates
        Boards after a slide, and before its spawn.
    raw_states
        The states without symmetry.
    by_largest_tile
        A `TileCount` for each largest tile.

    Examples
    --------
    >>> from toolkit.states import count_states
    >>> first = count_states("2x2").layers[0]
    >>> first.sum, first.states, first.raw_states
    (4, 2, 6)
    """

    sum: int
    states: int
    dead: int
    afterstates: int
    raw_states: int
    by_largest_tile: tuple[TileCount, ...]
    _boards: int | None = field(default=None, repr=False)

    @property
    def boards(self) -> int:
        """Fewer than the states in Threes!, where one board can come with many decks and hints."""
        return self.states if self._boards is None else self._boards


@dataclass(frozen=True)
class StateCounts(Result):
    """An exhaustive count of a game's states. All figures but `raw_states` are up to symmetry.

    Attributes
    ----------
    rules, shape
        The game, and its rows and columns.
    target
        Boards that hold this tile are left out.
    max_sum
        So are those with a larger tile sum.
    layers
        The `LayerCounts`, by rising tile sum.

    Examples
    --------
    >>> from toolkit.states import count_states
    >>> counts = count_states("2x2")
    >>> counts.states, counts.live, counts.dead
    (110, 74, 36)
    """

    rules: Rules
    shape: tuple[int, int]
    target: int | None
    max_sum: int | None
    layers: tuple[LayerCounts, ...] = field(repr=False)

    @property
    def tile(self) -> int | None:
        """The `target`."""
        return self.target

    @property
    def states(self) -> int:
        """The positions with the player to move, dead ones too."""
        return sum(layer.states for layer in self.layers)

    @property
    def dead(self) -> int:
        """The states with no legal slide."""
        return sum(layer.dead for layer in self.layers)

    @property
    def live(self) -> int:
        """The states with a legal slide."""
        return self.states - self.dead

    @property
    def boards(self) -> int:
        """The distinct boards. In Threes!, several states share one."""
        return sum(layer.boards for layer in self.layers)

    @property
    def afterstates(self) -> int:
        """The boards after a slide, and before its spawn."""
        return sum(layer.afterstates for layer in self.layers)

    @property
    def raw_states(self) -> int:
        """The states without symmetry."""
        return sum(layer.raw_states for layer in self.layers)

    @property
    def by_largest_tile(self) -> tuple[TileCount, ...]:
        """A `TileCount` for each largest tile."""
        states: Counter[int] = Counter()
        dead: Counter[int] = Counter()
        for layer in self.layers:
            for count in layer.by_largest_tile:
                states[count.tile] += count.states
                dead[count.tile] += count.dead
        return tuple(TileCount(tile, states[tile], dead[tile]) for tile in sorted(states))

    @property
    def status(self) -> str:
        """Always `exhaustive`."""
        return "exhaustive"

    def __str__(self) -> str:
        return parts_text(self._parts())

    def _parts(self) -> list[object]:
        totals = [
            ("states", f"{self.states:,}", "up to symmetry, dead boards included"),
            ("dead", f"{self.dead:,}", "no legal slide"),
            ("live", f"{self.live:,}", ""),
            ("afterstates", f"{self.afterstates:,}", "after the slide, before the spawn"),
            ("raw_states", f"{self.raw_states:,}", "without symmetry"),
        ]
        if self.boards != self.states:
            totals.insert(3, ("boards", f"{self.boards:,}", "the states without their deck and hint"))
        if self.layers:
            largest = max(self.layers, key=lambda layer: layer.states)
            sums = f"sums {self.layers[0].sum:,} to {self.layers[-1].sum:,}"
            note = f"{sums}; the largest, {largest.sum:,}, has {largest.states:,} states"
            totals.append(("layers", f"{len(self.layers):,}", note))
        tiles = [(str(count.tile), f"{count.states:,}", f"{count.dead:,}") for count in self.by_largest_tile]
        return [
            f"{problem_title(self.rules, self.shape, self.target, self.max_sum)}: exhaustive",
            Table(totals, "<><", headed=False),
            Table([("largest tile", "states", "dead"), *tiles], ">>>"),
        ]

    def layer_table(self) -> str:
        """The counts of each layer, as text."""
        columns = ("sum", "states", "dead", "afterstates", "raw_states")
        rows = [[f"{getattr(layer, column):,}" for column in columns] for layer in self.layers]
        return text_table([columns, *rows], ">" * len(columns))

    def to_frame(self, by: str = "sum") -> Frame:
        """A pandas frame with a row for each tile `"sum"`, or by the largest `"tile"`. It needs the `data` extra."""
        return counts_frame(self, by)

    def to_json(self) -> dict[str, Any]:
        def counts(of: "StateCounts | LayerCounts") -> dict[str, Any]:
            return {
                **{key: getattr(of, key) for key in ("states", "dead", "afterstates", "raw_states", "boards")},
                "by_largest_tile": [count._asdict() for count in of.by_largest_tile],
            }

        return {
            **self.rules.to_json(),
            "rows": self.shape[0],
            "cols": self.shape[1],
            "tile": self.tile,
            "target": self.target,
            "max_sum": self.max_sum,
            "status": self.status,
            "live": self.live,
            **counts(self),
            "layers": [{"sum": layer.sum, **counts(layer)} for layer in self.layers],
        }


@dataclass(frozen=True, eq=False)
class Layer:
    """The states with one tile sum, one from each symmetry class. `state_layers` yields them.

    Attributes
    ----------
    counts
        Their `LayerCounts`.
    ranks
        An array of the shape (states, rows, columns).
    tiles
        The game's `Tiles`.

    Examples
    --------
    >>> from toolkit.states import state_layers
    >>> layer = next(state_layers("2x2"))
    >>> layer.sum, layer.ranks.shape
    (4, (2, 2, 2))
    """

    counts: LayerCounts
    ranks: NDArray[np.uint8] = field(repr=False)
    tiles: Tiles = field(repr=False)
    _draws: Sequence[tuple[Stock, Hint]] = field(default=(), repr=False)  # repeated as needed
    _topology: Topology | None = field(default=None, repr=False)

    @property
    def sum(self) -> int:
        """The tile sum."""
        return self.counts.sum

    def boards(self) -> Iterator[Board]:
        """The board of each state, as its `Board.canonical`."""
        for ranks in self.ranks:
            yield Board(tuple(map(tuple, ranks.tolist())), self.tiles, self._topology).canonical()

    def states(self) -> Iterator[State]:
        """Those boards with their stock and hint, which matter in Threes!."""
        return (State(board, *draw) for board, draw in zip(self.boards(), cycle(self._draws)))
