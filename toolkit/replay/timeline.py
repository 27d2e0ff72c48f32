"""Any moment of a refereed game, at once."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from math import prod
from typing import Any

from toolkit._progress import progress_display
from toolkit._results import Shown, html_text, number_text, parts_html, plural
from toolkit.draw import Diagram
from toolkit.draw.notebook import CELL, MAX_SIDE_BY_SIDE, Gallery, board_html, hint_html, row_html
from toolkit.errors import InputError, TooLarge
from toolkit.formats import read_record
from toolkit.games import Board, Record
from toolkit.games.board import Cell, whole_number
from toolkit.replay.referee import SpawnModel, announced, free_spawns, judged, play_move

SLIDE_NAMES = {"L": "left", "R": "right", "U": "up", "D": "down"}
_BOX_SLIDE_NAMES = SLIDE_NAMES | {"F": "front", "B": "back"}
_MAX_KEPT_BOARDS, _MAX_KEPT_CELLS = 4096, 20_000_000
_MAX_MARKED = 4  # an oracle's hundreds of spawns would only hide the board
_MAX_WORK_TO_SHOW = 5_000_000  # moves times cells: a few seconds
_MOVES_LIKE_A_START = 10  # checking a full start costs about as much
_SHOWN_FRAMES, _SHOWN_LARGE_FRAMES = 5, 2
_STRIP_CELL = 36  # pixels, so that five boards of 4x4 fit in one row


@dataclass(frozen=True)
class Frame(Shown):
    """A game after so many moves. A `Timeline` makes them.

    Attributes
    ----------
    move
        How many.
    board, score
        After them.
    slide, spawned
        The last move's direction, and the cells of its new tiles.
    next
        In Threes!, the next card.
    diagram
        What the timeline's `explain` made of it.

    Examples
    --------
    >>> from toolkit.games import random_game
    >>> from toolkit.replay import Timeline
    >>> Timeline(random_game("2x2"))[0].caption
    'start, score 0'
    """

    move: int
    board: Board
    score: int
    slide: str | None
    spawned: tuple[Cell, ...]
    next: int | None
    diagram: Diagram | None = None

    @property
    def caption(self) -> str:
        """The move and the score, in a few words."""
        names = SLIDE_NAMES if self.board.size == self.board.shape else _BOX_SLIDE_NAMES
        step = f"move {self.move:,}: {names.get(self.slide, self.slide)}" if self.slide else "start"
        return f"{step}, score {number_text(self.score)}"

    @property
    def _moment(self) -> str:
        """For below a diagram, whose own caption may speak of the move to come."""
        return f"the board after move {self.move:,}" if self.move else "the start"

    @property
    def _marked(self) -> tuple[Cell, ...]:
        return self.spawned if len(self.spawned) <= _MAX_MARKED else ()

    @property
    def _title(self) -> str:
        """For pictures that do not draw the card."""
        return f"{self.caption}, next {number_text(self.next)}" if self.next else self.caption

    def __str__(self) -> str:
        return f"{self._title}\n{self.diagram._brief() if self.diagram else self.board._brief()}"

    def _repr_html_(self) -> str:
        return self._figure(CELL, self.caption)

    def _parts(self) -> list[object]:
        return [self.diagram or Diagram(self.board, caption=self._title)]

    def _figure(self, cell: int, caption: str) -> str:
        if self.diagram:
            return self._captioned(self.diagram._image(scale=cell / CELL), self._moment)
        return self._captioned(board_html(self.board, cell, self._marked), caption)

    def _captioned(self, picture: str, caption: str) -> str:
        tiles = self.board.tiles
        hint = hint_html([tiles.rank(self.next)], tiles) if self.next else ""
        return f"<div>{picture}</div><div>{html_text(caption)}</div>{hint}"


@dataclass(frozen=True)
class Strip(Shown):
    """Frames in a row. Made by `Timeline.strip`."""

    frames: tuple[Frame, ...]
    cell: int

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.frames))

    def _parts(self) -> list[object]:
        if diagrams := [frame.diagram for frame in self.frames if frame.diagram]:
            return [*diagrams]
        return [Gallery(tuple((frame._title.replace(", ", "\n"), frame.board) for frame in self.frames))]

    def _repr_html_(self) -> str:
        # With the score on a line of its own, the captions are narrow enough for small boards to form columns.
        figures = (frame._figure(self.cell, frame.caption.replace(", ", "\n")) for frame in self.frames)
        return row_html(figures, least_width="8em")


class Timeline(Shown):
    """A game as a sequence of frames.

    `timeline[n]` is the `Frame` after n moves; a negative n counts from the end, and a slice gives a list.
    The referee replays the record once, and the timeline ends before an illegal step.

    Parameters
    ----------
    game : Record, its file, or a result that has a `record`
        The game.
    spawns, new_game
        As in `replay`.
    progress : bool
        Whether a long replay shows a progress bar.
    explain : function from a `Frame` to a `Diagram`, optional
        Strips, pictures, animations and the player then show that diagram in place of the bare board.
    stops : list of int, optional
        The moves that strips, animations and the player show; by default all.

    Examples
    --------
    >>> from toolkit.replay import Timeline
    >>> from toolkit.games import random_game
    >>> timeline = Timeline(random_game(2, 2, seed=1))
    >>> timeline[-1].board == timeline.verdict.board, timeline[0].caption
    (True, 'start, score 0')
    """

    def __init__(
        self,
        game: Any,
        *,
        spawns: SpawnModel | None = None,
        new_game: bool = False,
        progress: bool = True,
        explain: Callable[[Frame], Diagram] | None = None,
        stops: Iterable[int] | None = None,
    ) -> None:
        if not (explain is None or callable(explain)):
            raise InputError(f"explain must be a function from a frame to a diagram, not a {type(explain).__name__}")
        if not isinstance(stops, Iterable | None):
            raise InputError(f"stops must be a list or a range of moves, not one {type(stops).__name__}")
        self.explain = explain
        self.record = record = as_record(game)
        moves, cells = len(record.moves), prod(record.rules.on(*record.shape).shape)
        self._stride = max(moves // _MAX_KEPT_BOARDS, moves * cells // _MAX_KEPT_CELLS) + 1
        self._kept: list[tuple[Board, int]] = []
        with progress_display("replay", "moves", total=moves, shown=progress) as show:

            def keep(move: int, board: Board, points: int) -> None:
                if move % self._stride == 0:
                    self._kept.append((board, points))
                    show(move)

            self.verdict = announced(judged(record, spawns, new_game, keep), record)
        self._kept = self._kept or [(self.verdict.board, 0)]  # the start is illegal
        self._latest = 0, *self._kept[0]
        self.stops: Sequence[int] = range(len(self)) if stops is None else sorted(set(map(self.move_number, stops)))
        if not self.stops:
            raise InputError("stops must name at least one move")

    @property
    def moves(self) -> int:
        """How many legal ones the game has."""
        return self.verdict.moves

    def __len__(self) -> int:
        return self.moves + 1

    def __iter__(self) -> Any:
        return map(self.frame, range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self.frame(move) for move in range(len(self))[index]]
        return self.frame(index)

    def move_number(self, move: int) -> int:
        """Check a move, and count it from the start."""
        if (number := whole_number(move, "the move", -len(self))) > self.moves:
            end = f"is illegal at {fault}" if (fault := self.verdict.fault) else f"has {plural(self.moves, 'move')}"
            raise InputError(f"there is no move {number:,}: the record {end}")
        return number % len(self)

    def frame(self, move: int) -> "Frame":
        """The `Frame` after so many moves."""
        move, record = self.move_number(move), self.record
        at, board, points = self._latest
        if not move - move % self._stride <= at <= move:
            at, (board, points) = move - move % self._stride, self._kept[move // self._stride]
        for step in record.moves[at:move]:
            board, gained = play_move(record.rules, board, step, free_spawns)
            points += gained
        self._latest = move, board, points
        last = record.moves[move - 1] if move else None
        dealt = record.rules.cards and record.spawns == "rules" and move < self.moves
        card = next((spawn.value for spawn in record.moves[move].spawns), None) if dealt else None
        spawned = tuple(spawn[:2] for spawn in last.spawns) if last else ()
        frame = Frame(move, board, record.rules.score(board, points), last.direction if last else None, spawned, card)
        if not self.explain:
            return frame
        if not isinstance(diagram := self.explain(frame), Diagram):
            raise InputError(f"explain must return a Diagram, but for move {move:,} it returned {diagram!r:.60}")
        return replace(frame, diagram=diagram)

    def strip(self, moves: Iterable[int] | None = None, *, cell: int = _STRIP_CELL) -> Strip:
        """The frames after these moves, by default the stops, in a row for a notebook. `cell` is in pixels."""
        if not isinstance(moves, Iterable | None):
            raise InputError(f"expected a list or a range of moves, not one {type(moves).__name__}")
        chosen = list(islice(self.stops if moves is None else moves, MAX_SIDE_BY_SIDE + 1))
        if len(chosen) > MAX_SIDE_BY_SIDE:
            raise TooLarge(f"a strip has at most {MAX_SIDE_BY_SIDE} boards; choose the moves, such as range(10)")
        return Strip(tuple(map(self.frame, chosen)), whole_number(cell, "cell", 1))

    def __repr__(self) -> str:
        return f"<Timeline of {repr(self.record)[1:]}"

    def _parts(self) -> list[object]:
        count = _SHOWN_FRAMES if max(self.verdict.board.shape) <= 8 else _SHOWN_LARGE_FRAMES
        moves = sorted({self.stops[(len(self.stops) - 1) * step // (count - 1)] for step in range(count)})
        return [self.verdict._summary(), self.strip(moves)]


def as_record(game: Any) -> Record:
    record = getattr(game, "record", game)
    if record is None:
        raise InputError("there is no record to show: only a yes comes with a game")
    return record if isinstance(record, Record) else read_record(record)


def as_timeline(game: Any, progress: bool = True) -> Timeline:
    return game if isinstance(game, Timeline) else Timeline(game, progress=progress)


def as_diagrams(game: Any) -> list[Diagram]:
    """Empty, unless a list of diagrams stands in for the game."""
    if not isinstance(game, list | tuple):
        return []
    if not game:
        raise InputError("the list of diagrams is empty")
    for place, item in enumerate(game):
        if not isinstance(item, Diagram):
            raise InputError(f"item {place} is of type {type(item).__name__}, not a Diagram")
    return list(game)


def record_html(record: Record) -> str:
    """The verdict and a few moments of the game or, if the referee would take long, only the start."""
    (rows, cols), tiles = record.rules.on(*record.shape).shape, record.rules.tiles
    if (len(record.moves) + _MOVES_LIKE_A_START) * rows * cols <= _MAX_WORK_TO_SHOW:
        return Timeline(record, progress=False)._repr_html_()
    empty, rank = record.rules.empty_board(*record.shape), cache(tiles.rank_at_most)
    grid = [[0] * cols for _ in range(rows)]
    for row, col, value in record.start:
        if 0 <= row < rows and 0 <= col < cols and (row, col) not in empty.walls:
            grid[row][col] = rank(value)
    note = f"{repr(record)[1:-1]}. This is its start. It is too long to check here; toolkit.replay.Timeline does that."
    return parts_html([note, Board(tuple(map(tuple, grid)), tiles, empty.topology)])
