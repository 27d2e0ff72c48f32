"""Playing a game by hand."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import count, pairwise
from pathlib import Path
from random import Random, randrange
from typing import TYPE_CHECKING, Any, NamedTuple

from toolkit._arguments import goal_objective
from toolkit._results import number_text, plural
from toolkit.draw.notebook import board_html, hint_html
from toolkit.errors import IllegalStep, InputError
from toolkit.formats import format_record
from toolkit.formats.text import Source, check_outputs, place, write_text
from toolkit.games import Board, Move, Placement, Record, Rules, State, get_rules
from toolkit.games.board import checked_shape
from toolkit.games.contract import independent_odds
from toolkit.games.dealers import Stock, pick
from toolkit.games.play import first_position
from toolkit.games.record import placements
from toolkit.games.shapes import AnyShape, Shape, sides
from toolkit.replay.given import given_board, listed
from toolkit.widgets.advice import Advice, advice_of_solution, advice_of_table, solution_for, table_for
from toolkit.widgets.base import Widget
from toolkit.widgets.tiles import empty_board, heading, placed_tiles

if TYPE_CHECKING:
    from toolkit.endgame import Table
    from toolkit.solve import Solution

MAX_CELLS = 10_000  # every move's board is kept, for undo
_SIDE = 4
_ARROWS = {"L": "left", "U": "up", "D": "down", "R": "right"}  # in the order of their buttons
_BOX_NAMES = {**_ARROWS, "F": "front", "B": "back"}
_LETTERS = {"U": "w", "L": "a", "D": "s", "R": "d", "F": "f", "B": "b", "UL": "q", "UR": "e", "DL": "z", "DR": "c"}


class Turn(NamedTuple):
    state: State
    points: int
    move: Move | None  # that led here


class _FileExists(InputError):
    pass


class Playground(Widget):
    """Play a game with random spawns, by the arrow keys, W A S D, swipes, the buttons, or `slide`.

    Parameters
    ----------
    rows, cols : int, optional
        The shape, up to 10,000 cells. One argument, ``"3x3"`` or ``(3, 3)``, may stand for both. By default it is that
        of `board` or `table`, or else 4x4.
    game : str or Rules
        The game's name, or its rules.
    shape : str or tuple, optional
        The shape, as a keyword.
    seed : int, optional
        Fixes the opening and the spawns. By default each game is new.
    solution : Solution or bool, optional
        What `toolkit.solve.solve` returned for this game and size, or True to solve it now. The playground then shows
        what each slide is worth, and can play the best. By default a board of up to six cells, with cards four, is
        solved if it has the tiles and slides of a shipped game. False turns that off.
    objective : str, optional
        What the advice aims at, such as ``"win:32"``. By default the solution's first, or the expected score.
    tile : int, optional
        Short for the objective of making this tile.
    table : Table or path, optional
        A table from `toolkit.endgame`, or its folder. It gives the advice instead, on the boards that it covers.
    board : Board, str or rows of tile values, optional
        Where each game starts. By default the table's first board, or else a random opening.

    Attributes
    ----------
    widget : ipywidgets.VBox
        For use in a layout of your own.

    Examples
    --------
    >>> from toolkit.widgets import Playground
    >>> playground = Playground(board="2 2/. .", solution=False)
    >>> playground.slide("L")
    >>> playground.score, len(playground.record.moves)
    (4, 1)
    """

    def __init__(
        self,
        rows: int | AnyShape | None = None,
        cols: int | str | Rules | None = None,
        game: str | Rules = "2048",
        *,
        shape: AnyShape | None = None,
        seed: int | None = None,
        solution: "Solution | bool | None" = None,
        objective: str | None = None,
        tile: int | None = None,
        table: "Table | Source | None" = None,
        board: Any = None,
    ) -> None:
        super().__init__()
        self._turns: list[Turn] = []
        self.rules, size = _game_and_size(rows, cols, game, shape)
        objective = goal_objective(objective, tile)
        if table is not None and (solution or objective is not None):
            raise InputError("a table has its own tile and its own advice, so give no solution or objective with it")
        self.table = None if table is None else table_for(self.rules, size, table)
        board = self.table.board if board is None and self.table else board
        self._first = None if board is None else _first_board(self.rules, size, board)
        self.shape = _checked_size(self.rules, size or (self._first.size if self._first else (_SIDE, _SIDE)))
        self._open(randrange(10**6) if seed is None else seed)
        self.solution = None if self.table else solution_for(self.rules, self.shape, solution, objective)
        self._aim = self.solution._aim(objective) if self.solution else None
        self._earlier_games: list[tuple[int, list[Turn]]] = []  # each with its seed
        self._saved: dict[tuple[int, Path], bytes] = {}  # what Save last wrote of a game to a file
        self._names = _BOX_NAMES if self.rules.depth > 1 else _ARROWS
        self._advising, self._turn_numbers = True, count()
        actions: dict[str, Any] = {
            "slide": self._slide_if_legal,
            "slide_best": self._slide_best,
            "undo": self.undo,
            "new_game": self.new_game,
            "save": self._save_as_named,
            "advise": self._advise,
        }
        self._connect(self._models.PlaygroundModel(setup=self._setup()), actions)
        self._draw()

    @property
    def state(self) -> State:
        """The board, with the hint and the deck if the game has them."""
        return self._turns[-1].state

    @property
    def score(self) -> int:
        """The score so far."""
        return self.rules.score(self.state.board, self._turns[-1].points)

    @property
    def record(self) -> Record:
        """The game so far."""
        moves = tuple(turn.move for turn in self._turns if turn.move)
        deck = listed(self.rules, self.rules.dealer.fresh(0).deck) if self._first and self.rules.cards else None
        return Record(self.rules, self.shape, placements(self._turns[0].state.board), moves, deck=deck)

    def slide(self, direction: str) -> None:
        """Play a slide, and let a tile spawn.

        Parameters
        ----------
        direction : str
            One of the game's directions, such as ``"L"``.

        Raises
        ------
        IllegalStep
            If the slide changes nothing.

        Examples
        --------
        >>> from toolkit.widgets import Playground
        >>> playground = Playground(board="4 4 ./", solution=False)
        >>> playground.slide("R")
        >>> playground.state.board.max_tile
        8
        """
        (board, stock, hint), points, _ = self._turns[-1]
        if not (after := self.rules.slide(board, direction)):
            over = self.rules.is_over(board)
            raise IllegalStep("the game is over" if over else f"the slide {direction} changes nothing")
        # The dice of a move depend only on the seed and its number, so undoing a slide does not roll them again.
        dice = Random(f"{self._seed} {len(self._turns)}")
        rank = hint[pick(dice, [chance for _, chance in hint])][0]
        cells = self.rules.spawn_cells(after)
        cell = cells[int(dice.random() * len(cells))]
        state = self._dealt(after.board.with_ranks({cell: rank}), stock, dice)
        move = Move(direction, (Placement(*cell, self.rules.tiles.value(rank)),))
        self._turns.append(Turn(state, points + after.points, move))
        self._draw(slide=(board, direction))

    def undo(self) -> None:
        """Take back the last move or, at the start of a game, the `new_game` that began it.

        A slide that is undone and repeated gets the same spawn.

        Examples
        --------
        >>> from toolkit.widgets import Playground
        >>> playground = Playground(seed=1)
        >>> playground.slide("L"); playground.undo()
        >>> playground.record.moves
        ()
        """
        if len(self._turns) > 1:
            self._turns.pop()
        elif self._earlier_games:
            self._seed, self._turns = self._earlier_games.pop()
        self._draw()

    def new_game(self) -> None:
        """Start another game, as the New button does. `undo` brings this one back.

        Examples
        --------
        >>> from toolkit.widgets import Playground
        >>> playground = Playground(seed=1)
        >>> playground.slide("L"); playground.new_game(); playground.undo()
        >>> len(playground.record.moves)
        1
        """
        self._earlier_games.append((self._seed, self._turns))
        self._open(self._seed + 1)
        self._draw()
        self._model.note = {"text": "Undo brings the last game back."}

    def save(self, path: Source, *, overwrite: bool = False) -> None:
        """Write the record of the game so far.

        Parameters
        ----------
        path : str or path
            The file.
        overwrite : bool
            Whether to replace a file that exists. Otherwise that is an `InputError`.

        Examples
        --------
        >>> from tempfile import TemporaryDirectory
        >>> from toolkit.replay import replay
        >>> from toolkit.widgets import Playground
        >>> with TemporaryDirectory() as folder:
        ...     Playground().save(f"{folder}/game.txt")
        ...     replay(f"{folder}/game.txt").legal
        True
        """
        if not os.fspath(path).strip():
            raise InputError("give a file's name")
        text = format_record(self.record)
        check_outputs({"the record": path})
        if overwrite:
            write_text(path, text)
            return
        try:
            with open(os.path.expanduser(path), "x", encoding="utf-8", newline="\n") as file:
                file.write(text)
        except FileExistsError:
            raise _FileExists(f"{os.fspath(path)} exists, and was left alone; choose another name") from None
        except OSError as error:
            raise InputError(f"{os.fspath(path)}: cannot write it: {error.strerror}") from None

    def _open(self, seed: int) -> None:
        self._seed, (board, stock) = seed, first_position(self.rules, self.shape, seed, self._first)
        self._turns = [Turn(self._dealt(board, stock, Random(f"{seed} 0")), 0, None)]

    def _dealt(self, board: Board, stock: Stock, dice: Random) -> State:
        _, hint, stock = self.rules.dealer.random_draw(stock, board.top_rank, dice)
        return State(board, stock, hint)

    def _setup(self) -> dict[str, Any]:
        directions = self.rules.on(*self.shape).directions
        ways = [way for way in _ARROWS if way in directions] + [way for way in directions if way not in _ARROWS]
        keys = {way: key for way, key in _LETTERS.items() if way in ways}
        keys |= zip([way for way in ways if way not in keys], "123456789", strict=False)
        slides = [
            {
                "way": way,
                "name": self._names.get(way, way),
                "keys": [*keys.get(way, ""), *([f"arrow{_ARROWS[way]}"] if way in _ARROWS else [])],
                "heading": heading(self.rules, self.shape, way),
            }
            for way in ways
        ]
        return {
            "board": empty_board(self.rules, self.shape),
            "slides": slides,
            "advised": bool(self.solution or self.table),
            "help": f"Arrows, {' '.join(keys.values()).upper()} or a swipe slide. U undoes, Esc leaves.",
        }

    def _slide_if_legal(self, direction: str) -> None:
        with suppress(IllegalStep):  # as in the game, such a key does nothing
            self.slide(direction)

    def _slide_best(self) -> None:
        if self._advice.best:  # a click may have been on its way when the game ended
            self.slide(self._advice.best[0])

    def _advise(self, advising: bool) -> None:
        self._advising = advising
        self._show(**{**self._model.shown, "advising": advising, "advice": self._advice.html * advising})

    def _save_as_named(self, name: str, replace: bool) -> None:
        """Unasked, it replaces only its own copy of this game, and only if nothing else has changed that."""
        name = name.strip()
        file = Path(os.path.abspath(os.path.expanduser(name)))
        with suppress(OSError):
            replace = replace or (
                (self._seed, file) in self._saved and self._saved[self._seed, file] == file.read_bytes()
            )
        try:
            self.save(name, overwrite=replace)
        except _FileExists as error:
            self._model.note = {"text": str(error), "error": True, "taken": name}
        else:
            self._saved[self._seed, file] = format_record(self.record).encode()
            self._model.note = {"text": f"saved {plural(len(self._turns) - 1, 'move')} in {name}"}

    def _draw(self, slide: tuple[Board, str] | None = None) -> None:
        (board, _, hint), _, last = self._turns[-1]
        legal = self.rules.slides(board)
        spawned = tuple(spawn[:2] for spawn in last.spawns) if last else ()
        status = f"{plural(len(self._turns) - 1, 'move')}, score {number_text(self.score)}"
        hinted = legal and independent_odds(self.rules.dealer) is None
        card = hint_html([rank for rank, _ in hint], board.tiles) if hinted else ""
        ending = "" if legal else "<div><b>game over</b></div>"
        self._advice = self._current_advice() if legal else Advice()
        self._show(
            turn=next(self._turn_numbers),
            board=placed_tiles(self.rules, board, spawned, slide),
            status=f"<div>{status}</div>{ending}{card}",
            legal=list(legal),
            can_undo=bool(last or self._earlier_games),
            best=list(self._advice.best),
            advising=self._advising,
            advice=self._advice.html * self._advising,
        )

    def _current_advice(self) -> Advice:
        if self.table:
            played = [(before.state.board, turn.move.direction) for before, turn in pairwise(self._turns) if turn.move]
            return advice_of_table(self.table, self.rules, self.state.board, played, self._names)
        if self.solution and self._aim:
            return advice_of_solution(self.solution, self._aim, self.state, self._names)
        return Advice()

    def _still(self) -> str:
        return f"<div>{board_html(self.state.board)}</div>{self._model.shown['status']}{self._model.shown['advice']}"

    def __repr__(self) -> str:
        return f"<Playground: {repr(self.record)[len('<Record of ') :]}"


def _game_and_size(rows: Any, cols: Any, game: str | Rules, shape: AnyShape | None) -> tuple[Rules, Shape | None]:
    """Where one argument is the whole shape, the next is the game."""
    if shape is not None and (rows, cols) != (None, None):
        raise InputError("give the shape once: as shape=, or as rows and cols")
    if isinstance(rows, Sequence):
        shape, game = sides(rows), game if cols is None else cols
    elif (rows, cols) != (None, None):
        shape = _SIDE if rows is None else rows, _SIDE if cols is None else cols
    rules = get_rules(game)
    return rules, None if shape is None else _checked_size(rules, sides(shape))


def _checked_size(rules: Rules, size: Shape) -> Shape:
    return checked_shape(*size, MAX_CELLS, least=2 // rules.depth)


def _first_board(rules: Rules, size: Shape | None, board: Any) -> Board:
    with place("the board"):
        first = rules.board(given_board(board, rules, size))
        if size and first.size != size:
            raise InputError(f"it must be {size[0]}x{size[1]}")
        if not first.top_rank:
            raise InputError("it must hold a tile")
    return first
