"""The compact construction: a clause of k literals has k - 1 *benches*, and every false literal must sit down.

The board is full and has one pair. Merging it *fires* its line, which shifts by one cell and lands a *runner* beside an
*anchor*: the next pair, on the crossing line. Each variable has a *control row*, whose two slides are its two values.
The play then passes a column for each occurrence that this makes false, and from there a row of a bench. A bench is
two adjacent rows, and firing the *outer* one carries off the runner of the *inner* one, so it seats only one literal.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, cycle, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit.formats import Cnf
from toolkit.games.board import Cell

TOP, BOTTOM = -1, 1  # the side of a bench: the step from the control rows towards it
START_RANK = 1
COLUMN_RANKS = 3, 5  # in turn. A merged pair then matches no other tile
BACKGROUND = (7, 8, 9), (10, 11, 12), (13, 14, 15)  # lines two apart can both fire, so a period of two is too short
TARGET_RANK = 17  # the least whose halves lie above the background


class Clause(NamedTuple):
    """At most three literals, sorted by variable. `number` counts the formula's clauses from 1."""

    number: int
    literals: tuple[int, ...]
    part: int = 0  # from 1, if the formula's clause was split


def short_clauses(formula: Cnf) -> list[Clause]:
    """Clauses that are satisfiable exactly if the formula is. New variables, the *links*, join a long one's parts."""
    clauses, links = [], count(formula.variables + 1)
    for number, given in enumerate(formula.clauses, 1):
        if not (literals := set(given)):
            return [Clause(number, (1,), 1), Clause(number, (-1,), 2)]
        if literals.isdisjoint(-literal for literal in literals):
            parts = _split(sorted(literals, key=abs), links)
            for part, short in enumerate(parts, len(parts) > 1):
                clauses.append(Clause(number, tuple(sorted(short, key=abs)), part))
    return clauses


def _split(literals: list[int], links: Iterator[int]) -> list[list[int]]:
    """(a b c d e) becomes (a b y)(not y, c, z)(not z, d, e)."""
    parts = [literals[:2]]
    for literal in literals[2:-1]:
        parts[-1].append(link := next(links))
        parts.append([-link, literal])
    parts[-1] += literals[2:][-1:]
    return parts


class Seat(NamedTuple):
    """One of the two rows of a bench."""

    row: int
    side: int
    inner: bool

    @property
    def bench(self) -> int:
        """The bench's outer row."""
        return self.row + self.side * self.inner

    @property
    def bench_rows(self) -> range:
        first = min(self.bench, self.bench - self.side)
        return range(first, first + 2)


class Stop(NamedTuple):
    """An occurrence, and where it may sit. A literal that never occurs has a spare bench, of no clause."""

    column: int
    clause: Clause | None
    seats: tuple[Seat, ...]


class Chain(NamedTuple):
    """The columns that fire when a literal is false."""

    stops: tuple[Stop, ...]
    end: int

    @property
    def columns(self) -> list[int]:
        return [*(stop.column for stop in self.stops), self.end]


class Site(NamedTuple):
    column: int  # whose rank both tiles have
    runner: Cell
    anchor: Cell


@dataclass(frozen=True, repr=False)
class Layout:
    shape: tuple[int, int]
    clauses: tuple[Clause, ...]
    controls: dict[int, int]  # each variable's row, from the top
    chains: dict[int, Chain]  # by literal

    def __repr__(self) -> str:
        return f"<Layout of {len(self.sites):,} sites on {self.shape[0]}x{self.shape[1]}>"

    @property
    def goal_column(self) -> int:
        return self.shape[1] - 2

    @property
    def starting_pair(self) -> tuple[Cell, Cell]:
        variable, row = next(iter(self.controls.items()))
        column = self.chains[variable].stops[0].column
        return (row, column - 1), (row, column)

    @cached_property
    def sites(self) -> tuple[Site, ...]:
        return tuple(_sites(self))


def lay_out(formula: Cnf) -> Layout:
    clauses = short_clauses(formula)
    variables = sorted({abs(literal) for clause in clauses for literal in clause.literals}) or [1]
    literals = [sign * variable for variable in variables for sign in (1, -1)]
    occurring = {literal for clause in clauses for literal in clause.literals}
    spares = [literal for literal in literals if literal not in occurring]

    top_benches = sum(len(clause.literals) > 1 for clause in clauses) + len(spares)
    controls = dict(zip(variables, count(3 * top_benches + 1, 2)))
    inner_rows = {TOP: count(controls[variables[0]] - 2, -3), BOTTOM: count(controls[variables[-1]] + 2, 3)}
    seats: dict[int, list[tuple[Clause | None, tuple[Seat, ...]]]] = {literal: [] for literal in literals}
    for clause in clauses:
        *earlier, last = clause.literals
        inner = tuple(Seat(next(inner_rows[side]), side, True) for side in (TOP, BOTTOM)[: len(earlier)])
        for literal, seat in zip(earlier, inner, strict=True):
            seats[literal].append((clause, (Seat(seat.bench, seat.side, False),)))
        seats[last].append((clause, inner))
    for literal in spares:
        seats[literal].append((None, (Seat(next(inner_rows[TOP]), TOP, True),)))

    columns = _allot_columns(variables, {literal: len(stops) for literal, stops in seats.items()})
    chains = {
        literal: Chain(tuple(Stop(at, *stop) for at, stop in zip(own, seats[literal], strict=False)), own[-1])
        for literal, own in columns.items()
    }
    return Layout((next(inner_rows[BOTTOM]), chains[variables[-1]].end + 2), tuple(clauses), controls, chains)


def _allot_columns(variables: Sequence[int], stops: dict[int, int]) -> dict[int, list[int]]:
    """For each literal, a column for each of its stops and then its end column.

    A variable's two chains lie on either side of the end columns of the one before, where its control row is entered.
    """
    columns, column = dict[int, list[int]](), 1
    for before, variable in pairwise([0, *variables]):
        columns[-variable] = [*range(column, column := column + 2 * stops[-variable], 2)]
        if before:
            columns[-before].append(column)
            columns[before].append(column + 3)  # both anchors lie between the two
            column += 5
        columns[variable] = [*range(column, column := column + 2 * stops[variable], 2)]
    for literal in -variables[-1], variables[-1]:
        columns[literal].append(column)
    return columns


def _sites(layout: Layout) -> Iterator[Site]:
    next_rows = dict(pairwise(layout.controls.values()))
    for variable, control in layout.controls.items():
        for literal, way in (-variable, -1), (variable, 1):
            chain = layout.chains[literal]
            first = chain.stops[0].column
            yield Site(first, (control, first + way), (control + 1, first))
            for stop, (column, onward) in zip(chain.stops, pairwise(chain.columns), strict=True):
                for seat in stop.seats:
                    row = seat.row
                    yield Site(column, (row + seat.side, column), (row, column + _entry_anchor(seat)))
                    yield Site(onward, (row, onward + 1), (row + _exit_anchor(seat), onward))
            if following := next_rows.get(control):
                anchor = following, chain.end + _end_anchor(way)
                # Past a clause of one literal no runner comes, and the anchor stands alone.
                runners = [(following - seat.side, chain.end) for seat in chain.stops[-1].seats] or [anchor]
                yield from (Site(chain.end, runner, anchor) for runner in runners)


# Each anchor lies on the side where every shift but the intended one moves it away from its runner.


def _entry_anchor(seat: Seat) -> int:
    return 1 if seat.inner else -1


def _exit_anchor(seat: Seat) -> int:
    return -seat.side if seat.inner else seat.side


def _end_anchor(way: int) -> int:
    return -way


def tile_cells(layout: Layout, target_rank: int) -> NDArray[np.uint8]:
    ranks = np.empty(layout.shape, np.uint8)
    for row, line in enumerate(BACKGROUND):
        ranks[row :: len(BACKGROUND)] = np.resize(line, layout.shape[1])
    columns = sorted({column for chain in layout.chains.values() for column in chain.columns})
    rank_of = dict(zip(columns, cycle(COLUMN_RANKS))) | {layout.goal_column: target_rank - 1}
    for site in layout.sites:
        ranks[site.runner] = ranks[site.anchor] = rank_of[site.column]
    for cell in layout.starting_pair:
        ranks[cell] = START_RANK
    return ranks
