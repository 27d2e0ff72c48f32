"""Which tiles exist, which pairs merge, and what a tile scores.

A tile's *rank* is its place in the sequence of tiles, from 1. Rank 0 is an empty cell.
"""

from abc import ABC, abstractmethod
from bisect import bisect_right
from dataclasses import dataclass
from math import log, sqrt
from typing import ClassVar

from toolkit._results import number_text
from toolkit.errors import InputError, TooLarge

HUGE_TILE = 2**64  # from here on a tile is written as a formula
MAX_SEARCHED_RANK = 1024


class Part:
    """A part of a game. Two are equal if they have the same class and attributes, as caches and records need."""

    def __eq__(self, other: object) -> bool:
        return self is other or (type(self) is type(other) and vars(self) == vars(other))

    def __hash__(self) -> int:
        return hash(type(self))


@dataclass(frozen=True, eq=False)
class Tiles(Part, ABC):
    """An unbounded, rising sequence of tile values and its merge rule.

    A subclass defines `value`, and `merge` if its slide rule merges pairs. It may change `points`, and name its `game`.

    Examples
    --------
    >>> from toolkit.games import Tiles
    >>> class PowersOfThree(Tiles):
    ...     def value(self, rank):
    ...         return 3**rank if rank else 0
    >>> PowersOfThree().rank(81)
    4
    """

    game: ClassVar[str] = "custom"  # for messages

    @abstractmethod
    def value(self, rank: int) -> int:
        """The number on the tile, or 0 for an empty cell."""

    def merge(self, first: int, second: int) -> int:
        """The rank that two tiles merge into, or 0 if they do not. The first is the one nearer the wall."""
        return 0

    def points(self, rank: int) -> int:
        """What a tile scores: when a merge makes it or, if the rules score the board, when it stands there."""
        return self.value(rank)

    def rank_at_most(self, value: int) -> int:
        """The rank of the largest tile that does not exceed `value`."""
        beyond = 1
        while self.value(beyond) <= value:
            if (beyond := 2 * beyond) > 2 * MAX_SEARCHED_RANK:
                raise TooLarge(f"{number_text(value)} lies past the first {MAX_SEARCHED_RANK:,} {self.game} tiles")
        return bisect_right(range(1, beyond), value, key=self.value)

    def _formula(self, rank: int) -> str:
        return str(self.value(rank))

    def is_tile(self, value: int) -> bool:
        """Whether some rank has this value."""
        return value > 0 and self.value(self.rank_at_most(value)) == value

    def rank(self, value: int) -> int:
        """The inverse of `value`."""
        if value == 0:
            return 0
        if not self.is_tile(value):
            first = ", ".join(self.label(rank) for rank in range(1, 6))
            raise InputError(f"{number_text(value)} is not a {self.game} tile ({first}, ...)")
        return self.rank_at_most(value)

    def written(self, rank: int) -> int | str:
        """The tile as JSON holds it: its value, or a formula such as `2^70` when it is huge."""
        value = self.value(rank)
        return value if value < HUGE_TILE else self._formula(rank)

    def label(self, rank: int) -> str:
        """The text on a tile of this rank, or a dot for an empty cell."""
        return str(self.written(rank)) if rank else "."


class PowersOfTwo(Tiles):
    """The tiles of 2048: 2, 4, 8 and so on. Equal tiles merge.

    Examples
    --------
    >>> from toolkit.games import PowersOfTwo
    >>> PowersOfTwo().rank(2048)
    11
    """

    game = "2048"
    merge_span = 1  # how many ranks a tile can lie above the smaller of its two parts

    def value(self, rank: int) -> int:
        return 1 << rank if rank else 0

    def rank_at_most(self, value: int) -> int:
        return max(value.bit_length() - 1, 0)

    def merge(self, first: int, second: int) -> int:
        return first + 1 if first == second != 0 else 0

    def _formula(self, rank: int) -> str:
        return f"2^{rank}"


class ThreesTiles(Tiles):
    """The tiles 1, 2, 3, 6, 12 and so on. A 1 merges with a 2, and equal *whites*, tiles of 3 or more, merge.

    Examples
    --------
    >>> from toolkit.games import ThreesTiles
    >>> [ThreesTiles().value(rank) for rank in range(1, 6)]
    [1, 2, 3, 6, 12]
    """

    game = "Threes!"
    merge_span = 2

    def value(self, rank: int) -> int:
        return rank if rank < 3 else 3 << (rank - 3)

    def rank_at_most(self, value: int) -> int:
        return value if value < 3 else (value // 3).bit_length() + 2

    def merge(self, first: int, second: int) -> int:
        if (first, second) in ((1, 2), (2, 1)):
            return 3
        return first + 1 if first == second >= 3 else 0

    def points(self, rank: int) -> int:
        return int(3 ** (rank - 2)) if rank >= 3 else 0

    def _formula(self, rank: int) -> str:
        return f"3*2^{rank - 3}"


class FivesTiles(ThreesTiles):
    """The tiles 2, 3, 5, 10, 20 and so on. A 2 merges with a 3, and equal tiles from 5 up merge, as in Threes!.

    Examples
    --------
    >>> from toolkit.games import FivesTiles
    >>> [FivesTiles().value(rank) for rank in range(1, 6)]
    [2, 3, 5, 10, 20]
    """

    game = "Fives"

    def value(self, rank: int) -> int:
        return (0, 2, 3)[rank] if rank < 3 else 5 << (rank - 3)

    def rank_at_most(self, value: int) -> int:
        return min(max(value - 1, 0), 2) if value < 5 else (value // 5).bit_length() + 2

    def _formula(self, rank: int) -> str:
        return f"5*2^{rank - 3}"


class FibonacciTiles(Tiles):
    """The tiles 1, 2, 3, 5, 8 and so on. Two 1s merge, and so do neighbours in the sequence.

    Examples
    --------
    >>> from toolkit.games import FibonacciTiles
    >>> tiles = FibonacciTiles()
    >>> tiles.value(tiles.merge(tiles.rank(5), tiles.rank(8)))
    13
    """

    game = "Fibonacci"
    merge_span = 2

    def value(self, rank: int) -> int:
        return fibonacci(rank + 1) if rank else 0

    def rank_at_most(self, value: int) -> int:
        if value < 1:
            return 0
        rank = int(log(value, (1 + sqrt(5)) / 2)) + 2  # Binet's formula puts this just above
        while self.value(rank) > value:
            rank -= 1
        return rank

    def merge(self, first: int, second: int) -> int:
        if first and second and (abs(first - second) == 1 or first == second == 1):
            return max(first, second) + 1
        return 0

    def _formula(self, rank: int) -> str:
        return f"F({rank + 1})"


def fibonacci(index: int) -> int:
    """F(index), with F(1) = F(2) = 1. By doubling, because sympy's would cost every command its import."""
    this, following = 0, 1
    for bit in f"{index:b}":
        this, following = this * (2 * following - this), this * this + following * following
        if bit == "1":
            this, following = following, this + following
    return this
