"""The board: an immutable grid of ranks."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any

from toolkit._results import Shown
from toolkit.errors import InputError, TooLarge
from toolkit.games.tiles import PowersOfTwo, Tiles

if TYPE_CHECKING:
    from toolkit.games.topology import Topology

Cell = tuple[int, int]
Line = tuple[int, ...]
Grid = tuple[Line, ...]

MAX_CELLS = 10_000_000
WALL_MARK = "X"
_MAX_GIVEN_RANK = 255
_MAX_BRIEF_CELLS, _MAX_BRIEF_SIDE = 1024, 64
_CORNER = 8


def whole_number(number: Any, name: str, least: int) -> int:
    """Check an argument, and turn a numpy integer into one that cannot overflow."""
    if isinstance(number, bool) or not isinstance(number, Integral) or int(number) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {number!r}")
    return int(number)


def checked_shape(rows: int, cols: int, max_cells: int = MAX_CELLS, least: int = 2) -> tuple[int, int]:
    """A plane of a box may have fewer cells than a board, and so a lower `least`."""
    rows, cols = whole_number(rows, "rows", 1), whole_number(cols, "columns", 1)
    if rows * cols < least:
        raise InputError("a board needs two cells or more")
    if rows * cols > max_cells:
        raise TooLarge(f"{rows}x{cols} is too large: the limit here is {max_cells:,} cells")
    return rows, cols


def _checked_rank(rank: int) -> int:
    if rank > _MAX_GIVEN_RANK:
        raise InputError(f"a rank may be at most {_MAX_GIVEN_RANK}, not {rank}; is it a tile's value?")
    return rank


def transposed(grid: Iterable[Line]) -> Grid:
    return tuple(zip(*grid, strict=True))


def lanes(rows: int, cols: int) -> dict[str, list[list[Cell]]]:
    """For each slide, its lanes, each starting at the wall."""
    left = [[(row, col) for col in range(cols)] for row in range(rows)]
    up = [[(row, col) for row in range(rows)] for col in range(cols)]
    return {"L": left, "R": [lane[::-1] for lane in left], "U": up, "D": [lane[::-1] for lane in up]}


def images(grid: Grid) -> list[Grid]:
    """The grid under each symmetry that keeps its shape: eight for a square, otherwise four."""
    mirrored = tuple(line[::-1] for line in grid)
    flips = [grid, mirrored, grid[::-1], mirrored[::-1]]
    return flips + [transposed(flip) for flip in flips] if len(grid) == len(grid[0]) else flips


@dataclass(frozen=True, slots=True, repr=False)
class Board(Shown):
    """Rows of ranks, and the tiles that they stand for. Cells are (row, column) from the top left.

    A *rank* is a tile's place among the game's tiles: in 2048, its exponent. An empty cell and a wall have the rank 0.

    Parameters
    ----------
    ranks
        A tuple of rows, each a tuple of ranks. `from_values` takes the tiles' values instead.
    tiles
        The game's `Tiles`.
    topology
        Of any board but a plain rectangle. `Rules.board` sets it.

    Examples
    --------
    >>> from toolkit.games import Board
    >>> print(Board.from_values([[2, 0, 0], [16, 4, 0]]))
     2  .  .
    16  4  .
    """

    ranks: Grid
    tiles: Tiles
    topology: "Topology | None" = None

    def __hash__(self) -> int:
        """Of numbers alone, so that a set of boards has the same order in every run."""
        return hash(self.ranks)

    @classmethod
    def from_values(cls, values: Iterable[Iterable[int]], tiles: Tiles | None = None) -> "Board":
        """Build a board from rows of tile values, 0 for empty. The tiles are 2048's unless given."""
        return cls._from_numbers(values, tiles, are_ranks=False)

    @classmethod
    def from_ranks(cls, ranks: Iterable[Iterable[int]], tiles: Tiles | None = None) -> "Board":
        """Build a board from rows of ranks, such as a numpy array. In 2048 they are the exponents."""
        return cls._from_numbers(ranks, tiles, are_ranks=True)

    @classmethod
    def _from_numbers(cls, values: Iterable[Iterable[int]], tiles: Tiles | None, are_ranks: bool) -> "Board":
        tiles = tiles or PowersOfTwo()
        if not isinstance(tiles, Tiles):
            raise InputError(f'expected a game\'s tiles, such as get_rules("threes").tiles, not {tiles!r}')
        grid: list[Line] = []
        for row, line in enumerate(values):
            if not isinstance(line, Iterable):
                raise InputError("a board is a list of rows; parse_board folds a flat list")
            ranks = []
            for col, value in enumerate(line):
                try:
                    number = whole_number(value, "a rank" if are_ranks else "a tile", 0)
                    ranks.append(_checked_rank(number) if are_ranks else tiles.rank(number))
                except InputError as error:
                    raise InputError(f"cell ({row}, {col}): {error}") from None
            if grid and len(ranks) != len(grid[0]):
                raise InputError(f"row {row} has {len(ranks)} cells, but row 0 has {len(grid[0])}")
            grid.append(tuple(ranks))
        checked_shape(len(grid), len(grid[0]) if grid else 0)
        return cls(tuple(grid), tiles)

    @classmethod
    def empty(cls, rows: int, cols: int, tiles: Tiles) -> "Board":
        """A board without tiles."""
        rows, cols = checked_shape(rows, cols)
        return cls(((0,) * cols,) * rows, tiles)

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and columns of the grid, on which the planes of a box are stacked."""
        return len(self.ranks), len(self.ranks[0])

    @property
    def size(self) -> tuple[int, int]:
        """The rows and columns of one plane, as functions and records take them."""
        return self.topology.size if self.topology else self.shape

    @property
    def walls(self) -> frozenset[Cell]:
        """The cells that no tile enters."""
        return self.topology.walls if self.topology else frozenset()

    @property
    def values(self) -> list[list[int]]:
        """Rows of the tiles' values, with 0 for an empty cell."""
        return [[self.tiles.value(rank) for rank in line] for line in self.ranks]

    @property
    def top_rank(self) -> int:
        """The rank of the largest tile, or 0."""
        return max(map(max, self.ranks))

    @property
    def max_tile(self) -> int:
        """The value of the largest tile, or 0."""
        return self.tiles.value(self.top_rank)

    @property
    def tile_sum(self) -> int:
        """The sum of the tiles' values."""
        return sum(map(self.tiles.value, self.tile_ranks()))

    def tile_ranks(self) -> list[int]:
        """The rank of each tile, row by row."""
        return [rank for line in self.ranks for rank in line if rank]

    def empty_cells(self) -> list[Cell]:
        """Those without a tile, row by row. Walls are not among them."""
        if self.topology:
            return [(row, col) for row, col in self.topology.cells if not self.ranks[row][col]]
        return [(row, col) for row, line in enumerate(self.ranks) for col, rank in enumerate(line) if not rank]

    def with_ranks(self, ranks: dict[Cell, int]) -> "Board":
        """A copy with some cells overwritten."""
        changed = {row: list(self.ranks[row]) for row in {row for row, _ in ranks}}
        for (row, col), rank in ranks.items():
            changed[row][col] = rank
        grid = tuple(tuple(changed[row]) if row in changed else line for row, line in enumerate(self.ranks))
        return Board(grid, self.tiles, self.topology)

    def symmetries(self) -> set["Board"]:
        """The distinct reflections and rotations of this board that have its shape."""
        return {Board(image, self.tiles, self.topology) for image in self._images()}

    def canonical(self) -> "Board":
        """The symmetric image that stands for all of them: the least, read row by row."""
        return Board(min(self._images()), self.tiles, self.topology)

    def _images(self) -> list[Grid]:
        return self.topology.images(self.ranks) if self.topology else images(self.ranks)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """`numpy.asarray(board)` holds the tiles' values, and `numpy.asarray(board.ranks)` their ranks."""
        import numpy as np

        if copy is False:
            raise ValueError("an array of a board is always a copy")
        return np.array(self.values, dtype or (np.int64 if self.max_tile < 2**63 else object))

    def to_json(self) -> list[list[int | str]]:
        """Rows of values, with 0 for an empty cell."""
        return [[self.tiles.written(rank) for rank in line] for line in self.ranks]

    def _text(self, between_rows: str, padded: bool) -> str:
        labels = {rank: self.tiles.label(rank) for rank in set().union(*self.ranks)}
        width = max(map(len, labels.values())) if padded else 0
        cells = [[labels[rank] for rank in line] for line in self.ranks]
        for row, col in self.walls:
            cells[row][col] = WALL_MARK
        lines, rows = [" ".join(cell.rjust(width) for cell in line) for line in cells], self.size[0]
        planes = (between_rows.join(lines[first : first + rows]) for first in range(0, len(lines), rows))
        text = (2 * between_rows).join(planes)
        # The slash keeps a lone row of four cells from being read back as 2x2.
        return text + " /" if len(self.ranks) == 1 else text

    def __str__(self) -> str:
        return self._text("\n", padded=True)

    def inline(self) -> str:
        """The board on one line, as the commands read it."""
        return self._text("/", padded=False)

    def __repr__(self) -> str:
        return f"<Board {self.inline()}>" if self._is_small() else "<Board of {}x{} cells>".format(*self.shape)

    def _is_small(self) -> bool:
        rows, cols = self.shape
        return rows * cols <= _MAX_BRIEF_CELLS and max(rows, cols) <= _MAX_BRIEF_SIDE

    def _brief(self) -> str:
        if self._is_small():
            return str(self)
        corner = Board(tuple(line[:_CORNER] for line in self.ranks[:_CORNER]), self.tiles)
        # The dots keep the corner from being read back as if it were the board.
        lines = "".join(f"\n{line.removesuffix(' /')} ..." for line in str(corner).split("\n"))
        return f"a board of {self.shape[0]}x{self.shape[1]} cells, whose top left corner is{lines}"

    def _repr_html_(self) -> str:
        return drawn_html(self)

    def _repr_svg_(self) -> str | None:
        from toolkit.draw.notebook import labelled_svg

        return labelled_svg(self)


def drawn_html(item: Any) -> str:
    """Jupyter's view of a board, or of a tuple that holds one."""
    from toolkit.draw import notebook

    return notebook.drawn_html(item)
