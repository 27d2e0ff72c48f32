"""Playing a game by hand."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import pairwise
from random import Random, randrange
from typing import TYPE_CHECKING, Any, NamedTuple

from toolkit._results import html_text, number_text, plural
from toolkit.draw.notebook import board_html, hint_html, tiles_html
from toolkit.errors import IllegalStep, InputError
from toolkit.formats import format_record
from toolkit.formats.text import Source, check_outputs, place, write_text
from toolkit.games import GAMES, Board, Move, Placement, Record, Rules, State, get_rules, random_game
from toolkit.games.board import checked_shape
from toolkit.games.contract import independent_odds, merges_in_pairs, overridden
from toolkit.games.dealers import Stock, pick
from toolkit.games.record import placements
from toolkit.replay.given import given_board, listed
from toolkit.widgets.base import Widget
from toolkit.widgets.review_panel import slides_html

if TYPE_CHECKING:
    from toolkit.endgame import Table
    from toolkit.solve import Solution

MAX_CELLS = 10_000  # every move's board is kept, for undo
SOLVED_CELLS, SOLVED_CARD_CELLS = 6, 4  # a board up to this size is solved unasked, in a moment
_ARROWS = {"L": "left", "U": "up", "D": "down", "R": "right"}  # in the order of their buttons
_BOX_NAMES = {**_ARROWS, "F": "front", "B": "back"}
_KEYS = {"w": "U", "a": "L", "s": "D", "d": "R", "f": "F", "b": "B"}


class Turn(NamedTuple):
    state: State
    points: int
    move: Move | None  # that led here


class Playground(Widget):
    """Play `game` with random spawns, by the buttons, the keys, or `slide` and `undo`.

    With a `solution` from `toolkit.solve.solve`, it shows what each slide is worth for `objective`, by default the
    solution's first, and can play the best. A board of up to six cells, with cards four, is solved if it has the tiles
    and slides of a shipped game, unless `solution` is False. Without a `seed` each game is new.

    A `table` from `toolkit.endgame`, or the folder that holds one, gives the advice instead, on the boards that it
    covers. Games start on `board`: by default the table's first, or else a random opening.
    """

    def __init__(
        self,
        rows: int = 4,
        cols: int = 4,
        game: str | Rules = "2048",
        *,
        seed: int | None = None,
        solution: "Solution | bool | None" = None,
        objective: str | None = None,
        table: "Table | Source | None" = None,
        board: Any = None,
    ) -> None:
        super().__init__()
        self.rules = get_rules(game)
        self.shape = checked_shape(rows, cols, MAX_CELLS, least=2 // self.rules.depth)
        if table is not None and (solution or objective is not None):
            raise InputError("a table has its own tile and its own advice, so give no solution or objective with it")
        self.table = None if table is None else _table_for(self.rules, self.shape, table)
        board = self.table.board if board is None and self.table else board
        self._first = None if board is None else _first_board(self.rules, self.shape, board)
        self._open(randrange(10**6) if seed is None else seed)
        self.solution = None if self.table else _solution_for(self.rules, self.shape, solution, objective)
        self._aim = self.solution._aim(objective) if self.solution else None
        self._best: tuple[str, ...] = ()
        self._lay_out()
        self._draw()

    @property
    def state(self) -> State:
        return self._turns[-1].state

    @property
    def score(self) -> int:
        return self.rules.score(self.state.board, self._turns[-1].points)

    @property
    def record(self) -> Record:
        """The game so far."""
        moves = tuple(turn.move for turn in self._turns if turn.move)
        deck = listed(self.rules, self.rules.dealer.fresh(0).deck) if self._first and self.rules.cards else None
        return Record(self.rules, self.shape, placements(self._turns[0].state.board), moves, deck=deck)

    def slide(self, direction: str) -> None:
        """Play one of the game's directions, such as L. Raises `IllegalStep` if that changes nothing."""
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
        self._draw()

    def undo(self) -> None:
        """Take back the last move, if there is one."""
        if len(self._turns) > 1:
            self._turns.pop()
        self._draw()

    def save(self, path: Source, *, overwrite: bool = False) -> None:
        """Write the record. A file that exists is left alone, unless `overwrite`."""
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
            raise InputError(f"{os.fspath(path)} exists, and was left alone; choose another name") from None
        except OSError as error:
            raise InputError(f"{os.fspath(path)}: cannot write it: {error.strerror}") from None

    def _open(self, seed: int) -> None:
        rules, self._seed = self.rules, seed
        if board := self._first:
            stock = rules.dealer.fresh(board.top_rank)
        else:
            opening = random_game(*self.shape, rules, seed=seed, max_moves=0).start
            ranks = {(row, col): rules.tiles.rank(value) for row, col, value in opening}
            stock = rules.after_opening(board := rules.empty_board(*self.shape).with_ranks(ranks))
        self._turns = [Turn(self._dealt(board, stock, Random(f"{seed} 0")), 0, None)]

    def _dealt(self, board: Board, stock: Stock, dice: Random) -> State:
        _, hint, stock = self.rules.dealer.random_draw(stock, board.top_rank, dice)
        return State(board, stock, hint)

    def _lay_out(self) -> None:
        kit = self._kit
        self._picture = kit.HTML(layout={"min_width": "170px", "max_width": "100%", "margin": "2px 14px 2px 2px"})
        self._advice, self._message = kit.HTML(), kit.HTML()
        directions = self.rules.on(*self.shape).directions
        ways = [way for way in _ARROWS if way in directions] + [way for way in directions if way not in _ARROWS]
        self._names = _BOX_NAMES if self.rules.depth > 1 else _ARROWS
        self._arrows = {way: self._slide_button(way) for way in ways}
        self._keys = {key: way for key, way in _KEYS.items() if way in directions}
        self._undo = self._button("take back the last move", self.undo, "undo", "Undo")
        self._play_best = self._button("play an optimal slide", self._guarded(self._slide_best), "star", "Best")
        self._advised = kit.Checkbox(True, description="show the optimal slide", indent=False)
        self._advised.observe(lambda _: self._draw(), "value")
        keys = kit.Text(placeholder=f"or type {' '.join(self._keys)} here", layout={"width": "170px"})
        keys.observe(self._typed, "value")
        self._file = kit.Text("game.txt", placeholder="a file's name", layout={"width": "150px"})
        solved = [self._row(self._play_best, self._advised), self._advice] if self.solution or self.table else []
        controls = [
            self._row(*self._arrows.values(), *[keys] * (len(self._keys) == len(directions))),
            self._row(
                self._undo,
                self._button("start another game", self._restart, "refresh", "New"),
                self._file,
                self._button("save the record", self._guarded(self._save_as_named), "save", "Save"),
            ),
            self._message,
        ]
        self.widget = kit.HBox([self._picture, kit.VBox(controls + solved)], layout={"flex_flow": "row wrap"})

    def _slide_button(self, way: str) -> Any:
        name, action = self._names.get(way, way), self._guarded(partial(self.slide, way))
        if way in _ARROWS:
            return self._button(f"slide {name}", action, icon=f"arrow-{name}")
        return self._button(f"slide {name}", action, text=name)

    def _guarded(self, action: Callable[[], None]) -> Callable[[], None]:
        """An error in a callback would reach only Jupyter's log."""

        def act() -> None:
            try:
                action()
            except (IllegalStep, InputError) as error:
                self._message.value = f"<b>{html_text(str(error))}</b>"

        return act

    def _slide_best(self) -> None:
        if self._best:  # a click may have been on its way when the game ended
            self.slide(self._best[0])

    def _typed(self, change: Any) -> None:
        """The box is never cleared, because that would race with fast typing."""
        for key in change.new[len(change.old) :].lower():
            if key in self._keys:
                with suppress(IllegalStep):
                    self.slide(self._keys[key])

    def _restart(self) -> None:
        self._open(self._seed + 1)
        self._draw()

    def _save_as_named(self) -> None:
        self.save(name := self._file.value.strip())
        self._message.value = html_text(f"saved {plural(len(self._turns) - 1, 'move')} in {name}")

    def _draw(self) -> None:
        (board, _, hint), _, last = self._turns[-1]
        legal = self.rules.slides(board)
        spawned = tuple(spawn[:2] for spawn in last.spawns) if last else ()
        status = f"{plural(len(self._turns) - 1, 'move')}, score {number_text(self.score)}"
        hinted = legal and independent_odds(self.rules.dealer) is None
        card = hint_html([rank for rank, _ in hint], board.tiles) if hinted else ""
        ending = "" if legal else "<div><b>game over</b></div>"
        self._standing = f"<div>{status}</div>{ending}{card}"
        # A player needs the numbers at any size, so a large board scrolls.
        picture = f'<div style="width:max-content">{tiles_html(board, marked=spawned)}</div>'
        self._picture.value = f'<div style="overflow:auto;max-height:80vh">{picture}</div>{self._standing}'
        self._message.value, self._undo.disabled = "", last is None
        self._best, advice = self._advised_slides() if legal else ((), "")
        self._play_best.disabled = not self._best
        self._advice.value = advice if self._advised.value else ""
        for way, arrow in self._arrows.items():
            arrow.disabled = way not in legal
            arrow.button_style = "info" if way in self._best and self._advised.value else ""

    def _advised_slides(self) -> tuple[tuple[str, ...], str]:
        if self.table:
            return self._advice_of_table(self.table)
        if not (self.solution and (aim := self._aim)):
            return (), ""
        if aim.wins_at and self.state.board.top_rank >= aim.wins_at:
            return (), f"{aim.name} is achieved"
        found = self.solution.analyse(self.state)
        best = found.best[aim.name]
        still_to_come = " to come" * (aim.adds and not self.rules.scores_board)
        figure = (aim.name if aim.wins_at else aim.key.replace("_", " ")) + still_to_come
        return best, self._slides_html(figure, {way: one._text(aim) for way, one in found.slides.items()}, best)

    def _advice_of_table(self, table: "Table") -> tuple[tuple[str, ...], str]:
        from toolkit.review.judges import made_ranks
        from toolkit.solve.policies import best_options
        from toolkit.solve.results import chance_text

        board, rank = self.state.board, self.rules.tiles.rank(table.tile)
        played = [(before.state.board, turn.move) for before, turn in pairwise(self._turns) if turn.move]
        if (chances := table.chances(board)) is None:
            made = any(rank in made_ranks(self.rules, before, move.direction) for before, move in played)
            return (), f"the {table.tile} is made" if made else "the table does not cover this board; Undo leads back"
        best = best_options({way: chance for way, chance in chances.items() if chance})
        legal = {way: chances[way] for way in self.rules.slides(board)}
        texts = {way: "not allowed" if chance is None else chance_text(chance) for way, chance in legal.items()}
        assumed = f'<div style="max-width:34em;line-height:1.4">{html_text(table.assumed)}</div>'
        return best, self._slides_html(f"chance of {table.tile}", texts, best) + assumed

    def _slides_html(self, figure: str, texts: dict[str, str], best: tuple[str, ...]) -> str:
        rows = {self._names.get(way, way): (text, "optimal" * (way in best)) for way, text in texts.items()}
        return slides_html(figure, rows)

    def _still(self) -> str:
        return f"<div>{board_html(self.state.board)}</div>{self._standing}{self._advice.value}"

    def __repr__(self) -> str:
        return f"<Playground: {repr(self.record)[len('<Record of ') :]}"


def _solves_in_a_moment(rules: Rules, shape: tuple[int, int]) -> bool:
    """Other tiles, slides or dealers may give even a tiny board a great many states, or be refused by the solver."""
    shipped = [get_rules(game).tiles for game in GAMES]
    most = SOLVED_CELLS if independent_odds(rules.dealer) else SOLVED_CARD_CELLS if rules.cards else 0
    return len(rules.on(*shape)) <= most and rules.tiles in shipped and merges_in_pairs(rules) and not overridden(rules)


def _solution_for(
    rules: Rules, shape: tuple[int, int], solution: "Solution | bool | None", objective: str | None
) -> "Solution | None":
    if solution is False or (solution is None and not _solves_in_a_moment(rules, shape)):
        if objective is not None:
            raise InputError("an objective needs a solution; give solution=True to solve this board")
        return None
    from toolkit.review.judges import check_same_game
    from toolkit.solve import Solution, solve

    if solution is None or solution is True:
        return solve(*shape, rules, objective=objective or "score")
    if not isinstance(solution, Solution):
        raise InputError(
            f"solution must be what toolkit.solve.solve returns, True or False, not a {type(solution).__name__}"
        )
    check_same_game("solution", (solution.rules, solution.shape), (rules, shape))
    return solution


def _table_for(rules: Rules, shape: tuple[int, int], table: "Table | Source") -> "Table":
    from toolkit.endgame import Table, open_table
    from toolkit.review.judges import check_same_game

    if isinstance(table, str | os.PathLike):
        table = open_table(table, rules)
    if not isinstance(table, Table):
        raise InputError(f"table must be what endgame_table returns, or its store, not a {type(table).__name__}")
    check_same_game("table", (table.rules, table.board.size), (rules, shape))
    return table


def _first_board(rules: Rules, shape: tuple[int, int], board: Any) -> Board:
    with place("the board"):
        first = rules.board(given_board(board, rules, shape))
        if first.size != shape or not first.top_rank:
            raise InputError(f"it must be {shape[0]}x{shape[1]}, and hold a tile")
    return first
