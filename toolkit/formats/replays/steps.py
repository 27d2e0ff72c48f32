"""Other programs write slides and new tiles as separate steps. This joins them into a record."""

from dataclasses import replace
from functools import lru_cache
from operator import attrgetter

from toolkit.errors import InputError
from toolkit.formats.replays.document import Place
from toolkit.games import Move, Placement, Record, Rules
from toolkit.games.record import Origin, Statement


@lru_cache(maxsize=4096)  # long games share a few hundred moves
def _move(direction: str, row: int, col: int, value: int) -> Move:
    return Move(direction, (Placement(row, col, value),))


class Steps:
    """One game as it is read. Tiles before the first slide are its start; from then on, slides and tiles take turns."""

    def __init__(self, format: str, where: Place) -> None:
        self.start: list[Placement] = []
        self.moves: list[Move] = []
        self.waiting: str | None = None  # the slide whose tile is still to come
        self.statements: list[Statement] = []
        self.contradictions: dict[int, str] = {}
        self.notes: list[str] = []
        self._format, self._beginning = format, where
        self._lines: list[int] = []
        self._columns: list[int] = []

    @property
    def slides(self) -> int:
        return len(self.moves) + bool(self.waiting)

    def slide(self, direction: str, line: int, column: int) -> None:
        if self.waiting:
            raise InputError(f"{Place(line, column)}: expected the new tile of move {self.slides:,}, but found a slide")
        self.waiting = direction
        self._lines.append(line)
        self._columns.append(column)

    def tile(self, row: int, col: int, value: int, line: int, column: int) -> None:
        if self.waiting:
            self.moves.append(_move(self.waiting, row, col, value))
            self.waiting = None
        elif self.moves:
            raise InputError(f"{Place(line, column)}: expected a slide after move {self.slides:,}, but found a tile")
        else:
            self.start.append(Placement(row, col, value))
            self._lines.append(line)
            self._columns.append(column)

    def end_move(self) -> None:
        """The waiting slide gets no tile."""
        if self.waiting:
            self.moves.append(Move(self.waiting, ()))
            self.waiting = None

    def record(self, rules: Rules, shape: tuple[int, int]) -> Record:
        if not self.start:
            raise InputError(f"{self._beginning}: this game has no opening tiles")
        record = Record(rules, shape, tuple(self.start), tuple(self.moves))
        if self.waiting:
            record = self._with_last_slide(record, self.waiting)
        statements = sorted((one for one in self.statements if one.move <= len(record.moves)), key=attrgetter("move"))
        origin = Origin(self._format, self._columns, statements, self.contradictions, tuple(self.notes))
        return replace(record, lines=tuple(self._lines[: len(record.start) + len(record.moves)]), origin=origin)

    def _with_last_slide(self, record: Record, direction: str) -> Record:
        """Only `spawns free` lets a move go without a tile, and that must not hide a tile that the rules forbid."""
        last = f"the last slide, at {Place(self._lines[-1], self._columns[-1])}, has no new tile after it"
        if record.rules.cards or not set(record.dealt) <= {2, 4}:
            self.notes.append(f"{last}, and is left out")
            return record
        self.notes.append(f"{last}, so the record says `spawns free`")
        return replace(record, moves=(*record.moves, Move(direction, ())), spawns="free")
