"""The shape of a board: its lanes in each direction, and its symmetries.

Every board is written on a grid. The planes of a box are stacked, so that their rows run on, and a cell of the grid
that lies in no lane is a *wall*.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import groupby, permutations, product
from typing import NamedTuple

from toolkit.errors import InputError, TooLarge
from toolkit.games.board import Cell, Grid, Line, checked_shape, images, lanes, transposed, whole_number
from toolkit.games.shapes import AnyShape, sides

Lane = tuple[Cell, ...]  # from the cell that its tiles slide towards
Mapper = Callable[[int, int], Cell]

MAX_LISTED_CELLS = 10_000  # of any board but a rectangle
MAX_SYMMETRIES = 1000


class Symmetry(NamedTuple):
    """Where it takes each cell, and what it makes of each direction."""

    cells: dict[Cell, Cell]
    directions: dict[str, str]


class Topology:
    """Lanes and a symmetry group.

    Parameters
    ----------
    lanes
        For each direction, named by up to three capital letters, its lanes. Each lists cells as (row, column),
        beginning with the one that tiles slide towards.
    symmetries
        Functions from a row and a column to a cell. Each must map lanes to lanes, and the group is all that they
        generate. Leaving one out is safe: counts are then up to a smaller group.
    shape
        The rows and columns of the grid. By default it is just large enough.
    planes
        How many planes are stacked on the grid.

    Examples
    --------
    >>> from toolkit.games import Topology
    >>> line = Topology({"L": [[(0, 0), (0, 1)]], "R": [[(0, 1), (0, 0)]]}, [lambda row, col: (0, 1 - col)])
    >>> line.directions, line.symmetries[1].directions
    (('L', 'R'), {'L': 'R', 'R': 'L'})
    """

    def __init__(
        self,
        lanes: Mapping[str, Iterable[Iterable[Cell]]],
        symmetries: Iterable[Mapper] = (),
        *,
        shape: AnyShape | None = None,
        planes: int = 1,
    ) -> None:
        self.lanes = {direction: _checked_lanes(direction, some) for direction, some in lanes.items()}
        self.directions, self.planes = tuple(self.lanes), planes
        self.cells = tuple(sorted({cell for some in self.lanes.values() for lane in some for cell in lane}))
        if len(self.cells) < 2:
            raise InputError("a board needs two cells or more")
        rows, cols = (max(places) + 1 for places in zip(*self.cells, strict=True))
        grid: tuple[int, int] = sides(shape) if shape else (rows, cols)
        self.shape = checked_shape(*grid, MAX_LISTED_CELLS)
        if rows > self.shape[0] or cols > self.shape[1]:
            raise InputError(f"the lanes need a grid of {rows}x{cols}, and leave that of {'{}x{}'.format(*self.shape)}")
        self.symmetries = self._group([{cell: tuple(move(*cell)) for cell in self.cells} for move in symmetries])

    @classmethod
    def from_steps(
        cls,
        cells: Iterable[Cell],
        steps: Mapping[str, tuple[int, int]],
        symmetries: Iterable[Mapper] = (),
        *,
        shape: AnyShape | None = None,
    ) -> "Topology":
        """Straight lanes: in each direction, tiles slide by a step of (rows, columns) for as long as there are cells.

        >>> Topology.from_steps([(0, 0), (0, 1), (1, 0)], {"L": (0, -1)}).lanes
        {'L': (((0, 0), (0, 1)), ((1, 0),))}
        """
        present = set(cells)

        def lane(row: int, col: int, down: int, right: int) -> Iterable[Cell]:
            while (row, col) in present:
                yield row, col
                row, col = row - down, col - right

        lanes = {
            direction: [
                lane(row, col, *step) for row, col in sorted(present) if (row + step[0], col + step[1]) not in present
            ]
            for direction, step in steps.items()
        }
        return cls(lanes, symmetries, shape=shape)

    def _group(self, generators: list[dict[Cell, tuple[int, ...]]]) -> tuple[Symmetry, ...]:
        """The identity comes first."""
        for number, moved in enumerate(generators, 1):
            if set(moved.values()) != set(self.cells):
                raise InputError(f"symmetry {number} does not map the cells onto the cells")
        group, known = [self.cells], {self.cells}
        for image in group:
            for moved in generators:
                if (further := tuple(map(moved.__getitem__, image))) not in known:
                    known.add(further)  # type: ignore[arg-type]
                    group.append(further)  # type: ignore[arg-type]
            if len(group) > MAX_SYMMETRIES:
                raise TooLarge(f"a board may have {MAX_SYMMETRIES:,} symmetries at most; give fewer")
        return tuple(self._symmetry(dict(zip(self.cells, image, strict=True))) for image in group)

    def _symmetry(self, cells: dict[Cell, Cell]) -> Symmetry:
        unmatched = {direction: {lane for lane in some if lane[1:]} for direction, some in self.lanes.items()}
        directions = {}
        for direction, some in self.lanes.items():
            moved = {tuple(map(cells.__getitem__, lane)) for lane in some if lane[1:]}
            image = next((other for other in (direction, *unmatched) if unmatched.get(other) == moved), None)
            if image is None:
                raise InputError(f"a symmetry does not map the lanes of {direction} onto those of a direction")
            directions[direction] = image
            del unmatched[image]
        return Symmetry(cells, directions)

    def without(self, walls: Iterable[Cell]) -> "Topology":
        """With walls on these cells. They split their lanes, and only the symmetries that keep them remain."""
        walled = set(walls)
        checked_shape(*self.shape, MAX_LISTED_CELLS)
        if outside := sorted(walled - set(self.cells)):
            stacked = f", whose planes are stacked as {self.shape[0]} rows" * (self.planes > 1)
            raise InputError(f"the wall {outside[0]} is off the board{stacked}; rows and columns count from 0")
        split = {
            direction: [list(run) for lane in some for wall, run in groupby(lane, walled.__contains__) if not wall]
            for direction, some in self.lanes.items()
        }
        kept = [cells for cells, _ in self.symmetries if set(map(cells.__getitem__, walled)) == walled]
        mappers: list[Mapper] = [lambda *cell, cells=cells: cells[cell] for cells in kept]
        return Topology(split, mappers, shape=self.shape, planes=self.planes)

    @property
    def size(self) -> tuple[int, int]:
        """The rows and columns of one plane."""
        return self.shape[0] // self.planes, self.shape[1]

    @cached_property
    def walls(self) -> frozenset[Cell]:
        """The cells of the grid that lie in no lane."""
        return frozenset(product(range(self.shape[0]), range(self.shape[1]))).difference(self.cells)

    def __len__(self) -> int:
        """The number of cells that tiles can stand on."""
        return self.shape[0] * self.shape[1] - len(self.walls)

    def _identity(self) -> object:
        return self.shape, self.planes, self.lanes, {tuple(cells.values()) for cells, _ in self.symmetries}

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Topology) and self._identity() == other._identity())

    def __hash__(self) -> int:
        return hash(self.shape)

    def __repr__(self) -> str:
        return f"<Topology of {len(self):,} cells, with the slides {' '.join(self.directions)}>"

    def lines(self, grid: Grid, direction: str) -> list[Line]:
        """The ranks in each lane."""
        return [tuple([grid[row][col] for row, col in lane]) for lane in self.lanes[direction]]

    def with_lines(self, grid: Grid, direction: str, lines: Sequence[Line]) -> Grid:
        """The inverse of `lines`."""
        rows = list(map(list, grid))
        for lane, line in zip(self.lanes[direction], lines, strict=True):
            for (row, col), rank in zip(lane, line, strict=True):
                rows[row][col] = rank
        return tuple(map(tuple, rows))

    def far_end(self, direction: str, lane: int) -> Cell:
        """The last cell of a lane: the one that tiles slide away from."""
        return self.lanes[direction][lane][-1]

    def images(self, grid: Grid) -> list[Grid]:
        """The grid under each of the `symmetries`."""
        flat = [rank for line in grid for rank in line]
        return [tuple([tuple([flat[place] for place in line]) for line in sources]) for sources in self._sources]

    @cached_property
    def _sources(self) -> list[list[list[int]]]:
        """By symmetry, row and column: the place in the flat grid that the cell's tile comes from."""
        rows, cols = self.shape
        origins = [{image: cell for cell, image in cells.items()} for cells, _ in self.symmetries]
        sources = [
            [[origin.get((row, col), (row, col)) for col in range(cols)] for row in range(rows)] for origin in origins
        ]
        return [[[row * cols + col for row, col in line] for line in grid] for grid in sources]


def _checked_lanes(direction: str, lanes: Iterable[Iterable[Cell]]) -> tuple[Lane, ...]:
    if not isinstance(direction, str) or not re.fullmatch("[A-Z]{1,3}", direction):
        raise InputError(f"a direction's name is one to three capital letters, not {direction!r}")
    checked = [
        tuple((whole_number(row, "a row", 0), whole_number(col, "a column", 0)) for row, col in lane) for lane in lanes
    ]
    if sum(map(len, checked)) != len({cell for lane in checked for cell in lane}):
        raise InputError(f"the lanes of {direction} hold a cell twice")
    return tuple(filter(None, checked))


class Rectangle(Topology):
    """The usual board. It may be huge, so it lists its lanes, cells and symmetries only when asked."""

    def __init__(self, rows: int, cols: int) -> None:
        self.shape, self.planes, self.directions, self.walls = (
            checked_shape(rows, cols, least=1),
            1,
            tuple("LRUD"),
            frozenset(),
        )

    @cached_property
    def lanes(self) -> dict[str, tuple[Lane, ...]]:  # type: ignore[override]
        return {direction: tuple(map(tuple, some)) for direction, some in lanes(*self.shape).items()}

    @cached_property
    def cells(self) -> tuple[Cell, ...]:  # type: ignore[override]
        return tuple(product(range(self.shape[0]), range(self.shape[1])))

    @cached_property
    def symmetries(self) -> tuple[Symmetry, ...]:  # type: ignore[override]
        return self._group([{cell: move(*cell) for cell in self.cells} for move in _box_symmetries(*self.shape, 1)])

    def _identity(self) -> object:
        return self.shape

    def lines(self, grid: Grid, direction: str) -> list[Line]:
        lines = transposed(grid) if direction in "UD" else grid
        return [line[::-1] for line in lines] if direction in "RD" else list(lines)

    def with_lines(self, grid: Grid, direction: str, lines: Sequence[Line]) -> Grid:
        turned = [line[::-1] for line in lines] if direction in "RD" else lines
        return transposed(turned) if direction in "UD" else tuple(turned)

    def far_end(self, direction: str, lane: int) -> Cell:
        place = 0 if direction in "RD" else self.shape[direction == "L"] - 1
        return (place, lane) if direction in "UD" else (lane, place)

    def images(self, grid: Grid) -> list[Grid]:
        """In an order of its own, and on a single row or column with repeats."""
        return images(grid)


def box(rows: int, cols: int, depth: int) -> Topology:
    """`depth` planes, one behind the other. F slides to the front, which is the first plane, and B to the back."""
    shape = checked_shape(depth * rows, cols, MAX_LISTED_CELLS)
    flat = {
        direction: [[(plane * rows + row, col) for row, col in lane] for plane in range(depth) for lane in some]
        for direction, some in lanes(rows, cols).items()
    }
    front = [[(plane * rows + row, col) for plane in range(depth)] for row in range(rows) for col in range(cols)]
    all_lanes = {**flat, "F": front, "B": [lane[::-1] for lane in front]}
    return Topology(all_lanes, _box_symmetries(rows, cols, depth), shape=shape, planes=depth)


def _box_symmetries(rows: int, cols: int, depth: int) -> list[Mapper]:
    """Reverse any axis, and exchange any that are equally long."""
    lengths = depth, rows, cols

    def moving(order: tuple[int, ...], reversed_axis: int | None) -> Mapper:
        def move(row: int, col: int) -> Cell:
            place = *divmod(row, rows), col
            plane, row, col = (
                lengths[axis] - 1 - place[axis] if axis == reversed_axis else place[axis] for axis in order
            )
            return plane * rows + row, col

        return move

    exchanges = [order for order in permutations(range(3)) if tuple(lengths[axis] for axis in order) == lengths]
    return [moving((0, 1, 2), axis) for axis in range(3)] + [moving(order, None) for order in exchanges[1:]]
