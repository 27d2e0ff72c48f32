"""What the player may do in an endgame, and what wins it. All by the plain rules."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from typing import Any, NamedTuple

from toolkit._arguments import arg, worded
from toolkit._results import alternatives
from toolkit.endgame.formations import SQUARE, Cells, formation_named, picture, placed
from toolkit.errors import InputError, Unsupported
from toolkit.games import Board, Rules, Topology, get_rules
from toolkit.games.board import Cell, Line, whole_number
from toolkit.games.contract import PARTS, differences, independent_odds, require_parts
from toolkit.games.tiles import PowersOfTwo

FORMATION_TARGETS = "formation"  # as `on`
_FREE_PARTS = ("dealer", "scores_board", "topology", "walls", "depth")


class Outcome(NamedTuple):
    board: Board
    won: bool


@dataclass(frozen=True, eq=False)
class _MarkingMerges(PowersOfTwo):
    """Tiles from the rank `large` up do not merge, and a tile that a merge makes has its rank negated."""

    large: int

    def merge(self, first: int, second: int) -> int:
        return 0 if 0 < self.large <= first else -super().merge(first, second)


@dataclass(frozen=True)
class Restriction:
    """A slide wins if it makes a tile of this `rank`, on one of the cells `on` if there are any.

    Tiles from the rank `large` up never merge. In a `formation` they may slide, as long as they then cover one of its
    `masks`, if it has any. Otherwise they are locked.

    With `halves`, a slide wins by leaving half the tile on both cells of a pair, and may not make the tile itself.
    """

    rules: Rules
    shape: tuple[int, int]  # of one plane
    rank: int
    large: int = 0
    formation: str | None = None
    masks: tuple[Cells, ...] = ()
    on: Cells = frozenset()
    on_its_targets: bool = False  # `on` belongs to the formation, and turns with it
    halves: tuple[Cells, ...] = ()

    @property
    def tile(self) -> int:
        return self.rules.tiles.value(self.rank)

    @property
    def locks(self) -> bool:
        return bool(self.large) and self.formation is None

    @cached_property
    def topology(self) -> Topology:
        return self.rules.on(*self.shape)

    @cached_property
    def spawn_ranks(self) -> list[int]:
        return [rank for rank, _ in independent_odds(self.rules.dealer) or ()]

    @cached_property
    def _marking(self) -> _MarkingMerges:
        return _MarkingMerges(self.large)

    def large_cells(self, board: Board) -> Cells:
        return frozenset((row, col) for row, col in self.topology.cells if 0 < self.large <= board.ranks[row][col])

    def holds_on(self, board: Board) -> bool:
        """Whether the board is in the formation, if there is one."""
        if self.formation is None:
            return True
        large = self.large_cells(board)
        if self.masks:
            return any(mask <= large for mask in self.masks)
        return len(large) >= formation_named(self.formation).large_tiles

    @property
    def arguments(self) -> str:
        """Those that ask for it, in whichever corner."""
        value, cells = self.rules.tiles.value, sorted(self.on)
        on = worded(python=f"on={cells}", command=" ".join(f"--on {row},{col}" for row, col in cells))
        words = [arg("tile", value(self.rank)), arg("locked", value(self.large)) * self.locks]
        words += [arg("formation", self.formation)] if self.formation else []
        words += [arg("on", FORMATION_TARGETS) if self.on_its_targets else on * bool(cells)]
        return worded(python=", ", command=" ").join(filter(None, words))

    def fitted_to(self, board: Board) -> "Restriction":
        """The same options for another board, whose formation may stand in another corner."""
        on = FORMATION_TARGETS if self.on_its_targets else self.on or None
        locked = self.rules.tiles.value(self.large) if self.locks else None
        return checked_restriction(self.rules, board, self.tile, locked, on, self.formation)

    def slide_line(self, line: Line) -> Line | None:
        """Ranks that merges made are negative. None if the slide is not allowed for this line's sake."""
        slid = self.rules.slide_rule(line, self._marking)[0]
        if self.locks and any(
            before >= self.large and after != before for before, after in zip(line, slid, strict=True)
        ):
            return None
        return None if self.halves and -self.rank in slid else slid

    def slide(self, board: Board, direction: str) -> Outcome | None:
        """None if it changes nothing, or is not allowed."""
        lines, won = [], False
        for lane, line in zip(self.topology.lanes[direction], self.topology.lines(board.ranks, direction), strict=True):
            if (slid := self.slide_line(line)) is None:
                return None
            won |= any(rank == -self.rank and self.counts(cell) for cell, rank in zip(lane, slid, strict=True))
            lines.append(tuple(map(abs, slid)))
        after = Board(self.topology.with_lines(board.ranks, direction, lines), board.tiles, board.topology)
        if after == board or not self.holds_on(after):
            return None
        paired = any(all(after.ranks[row][col] == self.rank - 1 for row, col in pair) for pair in self.halves)
        return Outcome(after, won or paired)

    def counts(self, cell: Cell) -> bool:
        """Whether making the tile there wins."""
        return not self.on or cell in self.on

    def is_kept_by(self, moved: dict[Cell, Cell]) -> bool:
        """Whether a symmetry of the board is one of the endgame too."""

        def image(cells: Cells) -> Cells:
            return frozenset(map(moved.__getitem__, cells))

        return all(set(map(image, sets)) == set(sets) for sets in (self.masks, [self.on], self.halves))

    def may_join_large_tiles(self, board: Board) -> bool:
        """Whether the real game might merge two tiles that are kept apart here."""
        if not self.large:
            return False
        ranks, tiles = board.ranks, self.rules.tiles
        between = sum(tiles.value(rank) for rank in board.tile_ranks() if self.rank <= rank < self.large)
        if self.on or between >= tiles.value(self.large):  # play may make more of them
            return True
        neighbours = (pair for lanes in self.topology.lanes.values() for lane in lanes for pair in pairwise(lane))
        pairs = neighbours if self.locks else combinations(self.large_cells(board), 2)
        return any(ranks[row][col] == ranks[down][right] >= self.large for (row, col), (down, right) in pairs)

    def assumed(self, board: Board) -> str:
        """In a sentence, and what follows for the real game."""
        label, parts = self.rules.tiles.label, []
        if self.large:
            kept = "no slide may move one" if self.locks else f"must stay in the formation {self.formation}"
            kept = kept if self.locks or self.masks else f"slide freely ({self.formation})"
            parts.append(f"tiles of {label(self.large)} or more never merge, and {kept}")
        if self.on_its_targets:
            parts.append(f"the {label(self.rank)} must be made on one of the formation's target cells")
        elif self.on:
            parts.append(on_clause(self.rules, self.rank, self.on))
        return assumptions(parts, ", if equal large tiles do not merge there" * self.may_join_large_tiles(board))


def on_clause(rules: Rules, rank: int, on: Cells) -> str:
    return f"the {rules.tiles.label(rank)} must be made on {alternatives(sorted(on))}"


def assumptions(clauses: list[str], proviso: str = "") -> str:
    if not clauses:
        return "Nothing was assumed: this is the unrestricted game."
    return f"Assumed: {'; '.join(clauses)}. Each chance is a lower bound for the unrestricted game{proviso}."


def tile_rank(rules: Rules, tile: Any, name: str) -> int:
    try:
        return rules.tiles.rank(whole_number(tile, "it", 1))
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None


def check_has_tables(rules: Rules) -> None:
    require_parts(rules, "an endgame table", ignoring=["score"])
    parts = [PARTS[part] for part in differences(rules, get_rules()) if part not in _FREE_PARTS]
    if parts or not independent_odds(rules.dealer):
        raise Unsupported(
            f"endgame tables need the tiles and slides of 2048, and spawns that depend on nothing; {rules} differs in "
            f"its {', '.join(parts or ['dealer'])}. "
            f"{arg('moves', metavar='K')} and {arg('seconds', metavar='S')} need no table"
        )


def checked_restriction(
    rules: Rules, board: Board, tile: int, locked: int | None, on: Iterable[Cell] | str | None, formation: str | None
) -> Restriction:
    check_has_tables(rules)
    rank, label = tile_rank(rules, tile, "the tile to make"), rules.tiles.label
    if locked is not None and formation is not None:
        raise InputError(
            f"{arg('locked')} and {arg('formation')} exclude each other: a formation says how its large tiles may move"
        )
    large = tile_rank(rules, locked, arg("locked")) if locked is not None else rank * (formation is not None)
    if 0 < large < rank:
        raise InputError(
            f"locked tiles never merge, so no {label(rank)} can be made with "
            f"{arg('locked', rules.tiles.value(large))}; "
            f"lock {label(rank)} or a larger tile"
        )
    if 0 < large <= (spawned := Restriction(rules, board.size, rank).spawn_ranks[-1]):
        raise InputError(f"a {label(spawned)} can spawn, so the large tiles must be {label(spawned + 1)} or more")
    if formation is None:
        locking = Restriction(rules, board.size, rank, large, on=checked_cells(rules.on(*board.size), on))
        if locking.on and locking.on <= locking.large_cells(board):
            raise InputError(
                f"each cell of {arg('on')} holds a locked tile; rows and columns count from 0, from the top left"
            )
        return locking
    wanted = formation_named(formation)
    if board.shape != SQUARE.shape or board.topology:
        raise InputError(
            f"the formations are those of the plain 4x4 board; {arg('locked', metavar='TILE')} works on any"
        )
    if (found := placed(wanted, board, rank)) is None:
        where = f" on {alternatives(map(picture, wanted.masks))}, turned or mirrored at will" if wanted.masks else ""
        raise InputError(
            f"the board is not in the formation {wanted.name}, which needs {wanted.large_tiles} tiles of "
            f"{label(rank)} or more{where}. "
            f"{arg('locked', metavar='TILE')} keeps the large tiles wherever they stand"
        )
    its_own = isinstance(on, str) and on == FORMATION_TARGETS
    cells = checked_cells(SQUARE, found.targets if its_own else on)
    return Restriction(rules, board.size, rank, large, found.name, found.masks, cells, its_own and bool(cells))


def checked_cells(topology: Topology, on: Any) -> Cells:
    """Empty if any cell will do."""
    if on is None:
        return frozenset()
    if isinstance(on, str) and on == FORMATION_TARGETS:
        raise InputError(f"{arg('on', FORMATION_TARGETS)} needs {arg('formation')}")
    try:
        cells = frozenset((whole_number(row, "a row", 0), whole_number(col, "a column", 0)) for row, col in on)
    except InputError:
        raise
    except (TypeError, ValueError):
        cells = frozenset()
    if not cells:
        raise InputError(f"`on` lists cells as (row, column), such as [(1, 1), (2, 0)], not {on!r}")
    if outside := sorted(cells - set(topology.cells)):
        raise InputError(
            f"{worded(python='on=', command='--on ')}{outside[0][0]},{outside[0][1]} is no cell of this board; "
            "rows and columns count from 0"
        )
    return cells if len(cells) < len(topology) else frozenset()
