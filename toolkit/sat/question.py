"""A reachability question, checked once so that every search can rely on it, and the moves that it allows."""

import os
import re
import warnings
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Integral
from typing import Any

from toolkit._arguments import arg
from toolkit._results import Shown, alternatives, plural
from toolkit.errors import InputError, Unsupported
from toolkit.formats.boards import Pattern, read_pattern
from toolkit.formats.numbers import is_number
from toolkit.formats.scripts import read_script
from toolkit.formats.text import Source, place, quoted
from toolkit.games import Afterstate, Board, Move, Placement, Record, Rules, Topology, get_rules
from toolkit.games.board import WALL_MARK, Cell, whole_number
from toolkit.games.dealers import CardDealer, Dealer, Stock
from toolkit.games.record import placements
from toolkit.games.script import Script, check_spawns
from toolkit.games.shapes import AnyShape, sides
from toolkit.replay.given import check_has_cards, checked_cards, given_board, given_stock, opening_shape
from toolkit.replay.referee import require_recordable

Ranks = tuple[int, ...]  # a hint: the ranks that the next tile may have
Choice = tuple[str, Hashable]  # what the dealer decides, and at which move or cell
Spawns = Source | Record | Iterable[Iterable[Any]]

SPAWN_NAMES = ("helpful", "none", "hostile")
_SHAPE = re.compile(r"\s*\d+[xX\u00d7]\d+\s*")  # with spaces, an X is a wall between two tiles


@dataclass(frozen=True)
class Goal:
    """Every part that is given must hold on one board."""

    rules: Rules
    topology: Topology
    rank: int = 0  # a tile of this rank or higher
    pattern: Pattern | None = None
    over: bool = False

    @property
    def fixed_cells(self) -> dict[Cell, int]:
        """The rank that the pattern wants on each cell that is neither a wildcard nor a wall."""
        wanted = {(row, col): rank for row, line in enumerate(self.pattern or ()) for col, rank in enumerate(line)}
        return {cell: rank for cell, rank in wanted.items() if rank is not None and cell not in self.topology.walls}

    def holds(self, board: Board) -> bool:
        if board.top_rank < self.rank:
            return False
        for wanted, line in zip(self.pattern or (), board.ranks, strict=False):
            if any(want is not None and want != rank for want, rank in zip(wanted, line, strict=True)):
                return False
        return not self.over or self.rules.is_over(board)

    def __str__(self) -> str:
        label, parts = self.rules.tiles.label, []
        if self.rank:
            parts.append(f"a tile of {label(self.rank)} or more")
        if self.pattern:
            cells = [["?" if rank is None else label(rank) for rank in line] for line in self.pattern]
            for row, col in self.topology.walls:
                cells[row][col] = WALL_MARK
            rows, height = list(map(" ".join, cells)), self.topology.size[0]
            planes = ("/".join(rows[first : first + height]) for first in range(0, len(rows), height))
            kind = "pattern" if any(None in line for line in self.pattern) else "board"
            parts.append(f'the {kind} "{"//".join(planes)}"')
        return " with ".join(parts + ["game over"] * self.over)

    def to_json(self) -> dict[str, Any]:
        written = self.rules.tiles.written
        pattern = self.pattern and [[None if rank is None else written(rank) for rank in line] for line in self.pattern]
        return {"tile": written(self.rank) if self.rank else None, "pattern": pattern, "over": self.over}


@dataclass(frozen=True, repr=False)
class Question(Shown):
    """Whether a goal can be reached within some moves. `ask` makes it.

    Attributes
    ----------
    rules
        The game.
    shape
        Rows and columns, of one plane.
    start
        The first board, or None for any legal opening.
    goal
        What is to be reached.
    moves
        The most that may be made, or None for as many as it takes.
    spawns
        `helpful`, `none`, `hostile` or `scripted`.
    script
        The spawns, or None where the game's dealer deals. An empty script stands for no spawns.
    deck, next
        In Threes!, the cards still to come, and the hint.

    Examples
    --------
    >>> from toolkit.sat import ask
    >>> ask("3x3", tile=16).within(5).moves
    5
    """

    rules: Rules
    shape: tuple[int, int]  # of one plane
    start: Board | None  # None for any legal opening
    goal: Goal
    moves: int | None  # None for as many as it takes
    spawns: str  # helpful, none, hostile or scripted
    script: Script | None = None  # None where the game's dealer deals; an empty script for no spawns
    deck: tuple[int, ...] | None = None
    next: tuple[int, ...] | None = None

    @property
    def topology(self) -> Topology:
        """That of the board."""
        return self.goal.topology

    @property
    def tile(self) -> int | None:
        """The goal's tile, if it has one."""
        return self.rules.tiles.value(self.goal.rank) or None

    @property
    def hostile(self) -> bool:
        """Whether the spawns play against us."""
        return self.spawns == "hostile"

    @property
    def bound(self) -> int:
        """`moves`, for the work that cannot do without it."""
        if self.moves is None:
            raise InputError(f"give the number of moves ({arg('moves', metavar='K')})")
        return self.moves

    def within(self, moves: int) -> "Question":
        """The same question for so many moves."""
        return replace(self, moves=whole_number(moves, "moves", 0))

    def first_stock(self, start: Board) -> Stock:
        """What the dealer holds before its first draw."""
        return self.rules.after_opening(start) if self.start is None else given_stock(self.rules, start, self.deck)

    def draws(self, stock: Stock, top: int, played: int) -> dict[Ranks, Stock]:
        """Each hint that the dealer may show after `played` moves, and the stock that it leaves."""
        draws = checked_draws(self.rules.dealer, stock, top)
        if played or not self.next:
            return draws
        hint = tuple(sorted(set(map(self.rules.tiles.rank, self.next))))
        return {hint: next(following for offered, following in draws.items() if set(hint) <= set(offered))}

    def record(self, start: Board, moves: Iterable[Move]) -> Record:
        """These moves from this start, as a record of the question's game."""
        declared = {"none": "none", "scripted": "free"}.get(self.spawns, "rules")
        return Record(self.rules, self.shape, placements(start), tuple(moves), declared, self.deck, self.next)

    def __repr__(self) -> str:
        return f"<Question: {self}>"

    def __str__(self) -> str:
        origin = f"{'every' if self.hostile else 'some'} legal opening" if self.start is None else "the given board"
        cards = [f"{name} {' '.join(map(str, held))}" for name, held in self._cards().items() if held]
        spawns = "no spawns" if self.spawns == "none" else f"{self.spawns} spawns"
        limit = "" if self.moves is None else f" within {plural(self.moves, 'move')}"
        game = f"{self.rules} on {self.shape[0]}x{self.shape[1]}"
        return f"{self.goal}{limit}, in {game} with {spawns}, from {origin}" + (f" ({', '.join(cards)})" * bool(cards))

    def _parts(self) -> list[object]:
        return [str(self), self.start]

    def _cards(self) -> dict[str, list[int] | None]:
        return {name: list(cards) if cards else None for name, cards in (("deck", self.deck), ("next", self.next))}

    def to_json(self) -> dict[str, Any]:
        """The question as plain dicts, lists, numbers and text."""
        return {
            **self.rules.to_json(),
            "rows": self.shape[0],
            "cols": self.shape[1],
            "start": self.start and self.start.to_json(),
            **self._cards(),
            "goal": self.goal.to_json(),
            "tile": self.goal.to_json()["tile"],
            "max_moves": self.moves,
            "spawns": self.spawns,
        }


@lru_cache(maxsize=1 << 14)
def checked_draws(dealer: Dealer, stock: Stock, top: int) -> dict[Ranks, Stock]:
    """Each hint that the dealer may show, and the stock that it leaves. A record tells the stock by the tiles alone."""
    draws = dealer.draws(stock, top)
    left = {(rank, draw.stock) for draw in draws for rank, _ in draw.hint}
    if not draws or not all(draw.hint for draw in draws) or len(left) > len(dict(left)):
        raise Unsupported(
            f"a dealer must offer a tile in each draw, and the tile must tell which stock is left, but from {stock} "
            f"its draws are {draws}"
        )
    return {tuple(sorted(rank for rank, _ in draw.hint)): draw.stock for draw in draws}


def ask(
    board: Board | Source | AnyShape,
    *,
    tile: int | None = None,
    goal: Board | Source | None = None,
    over: bool = False,
    moves: int | None = None,
    game: str | Rules = "2048",
    spawns: Spawns = "helpful",
    deck: Iterable[int] | None = None,
    next: int | Iterable[int] | None = None,
    shape: AnyShape | None = None,
    notation: str | None = None,
) -> Question:
    """Pose a question: can a goal be reached within some moves? `decide` answers it.

    Parameters
    ----------
    board
        A `Board`, its text or its file. A shape such as `"3x3"` stands for any legal opening.
    tile
        The goal is this tile, or a larger one.
    goal
        The goal is this board, in which `?` stands for any cell.
    over
        The goal is that the game is over.
    moves
        The most that may be made. Default: as many as it takes.
    game
        A game's name, or its `Rules`.
    spawns
        `helpful`, `none`, `hostile`, a script file, or a list with a (row, column, value) for each move.
    deck, next
        In Threes!, the cards still to come, and the hint.
    shape, notation
        As in `read_board`.

    Returns
    -------
    Question
        It prints as a sentence.

    Examples
    --------
    >>> from toolkit.sat import ask
    >>> print(ask("new:3x3", tile=16, moves=5))
    a tile of 16 or more within 5 moves, in 2048 on 3x3 with helpful spawns, from some legal opening
    """
    rules = get_rules(game)
    require_recordable(rules)
    start, size = _start(board, rules, shape, notation)
    rules.opening_sizes(*size)  # no record can name a shape that is too small for its game
    if isinstance(goal, str) and goal.strip().lower() in ("over", "game over"):
        goal, over = None, True
    if tile is None and goal is None and not over:
        raise InputError(
            f"give a goal: a tile ({arg('tile', metavar='T')}), a board or pattern ({arg('goal', metavar='PATTERN')}), "
            f"or game over ({arg('over', True)})"
        )
    with place("the goal"):
        rank = 0 if tile is None else rules.tiles.rank(whole_number(tile, "the tile", 1))
        pattern = None if goal is None else _pattern(goal, rules, size, notation)
    moves = None if moves is None else whole_number(moves, "moves", 0)
    name, script = _spawns(spawns, rules, size)
    if name == "scripted" and script and (moves is None or moves > len(script.spawns)):
        warnings.warn(
            f"the script ends after {plural(len(script.spawns), 'move')}; later ones spawn nothing", stacklevel=2
        )
    return _with_cards(
        Question(rules, size, start, Goal(rules, rules.on(*size), rank, pattern, bool(over)), moves, name, script),
        deck,
        next,
    )


def _start(
    board: Board | Source | AnyShape, rules: Rules, shape: AnyShape | None, notation: str | None
) -> tuple[Board | None, tuple[int, int]]:
    if isinstance(board, str) and _SHAPE.fullmatch(board) and not os.path.isfile(board):
        board = f"new:{board}"
    elif isinstance(board, tuple) and board and isinstance(board[0], Integral):
        board = "new:{}x{}".format(*sides(board))
    if isinstance(board, str) and (opened := opening_shape(board, shape)):
        return None, opened
    with place("the start"):
        start = given_board(board, rules, shape, notation)
        if not start.top_rank:
            raise InputError(f"the board is empty; for any legal opening, write new:{start.size[0]}x{start.size[1]}")
    return start, start.size


def _pattern(goal: Board | Source, rules: Rules, shape: tuple[int, int], notation: str | None) -> Pattern:
    if isinstance(goal, str) and notation is None and len(goal) < 9 and is_number(goal.strip()):
        raise InputError(f"this is no board or pattern; for a tile, write {arg('tile', metavar=goal.strip())}")
    if isinstance(goal, str | os.PathLike):
        try:
            return read_pattern(goal, rules, shape=shape, notation=notation)
        except InputError as error:
            raise type(error)(str(error).replace("the size given", "the start")) from None
    board = given_board(goal, rules)
    if board.size != shape:
        raise InputError(f"the board is {board.size[0]}x{board.size[1]}, but the start is {shape[0]}x{shape[1]}")
    return board.ranks


def _spawns(spawns: Spawns, rules: Rules, shape: tuple[int, int]) -> tuple[str, Script | None]:
    if isinstance(spawns, str) and spawns.lower() in SPAWN_NAMES:
        return spawns.lower(), Script(()) if spawns.lower() == "none" else None
    if isinstance(spawns, str) and spawns.isalpha() and not os.path.exists(spawns):
        raise InputError(f"spawns must be {alternatives((*SPAWN_NAMES, 'a script file'))}, not {quoted(spawns)}")
    if isinstance(spawns, str | os.PathLike):
        return "scripted", read_script(spawns, shape, rules)
    if isinstance(spawns, Record):
        spawns = [move.spawns for move in spawns.moves]
    if not isinstance(spawns, Iterable):
        raise InputError(f"spawns must be {alternatives((*SPAWN_NAMES, 'a script'))}, not {spawns!r}")
    script, topology = [], rules.on(*shape)
    for move, planned in enumerate(spawns, 1):
        with place(f"the script's move {move}"):
            script.append(_planned(planned))
            check_spawns(script[-1], topology.shape, rules.tiles, topology.walls)
    return "scripted", Script(tuple(script))


def _planned(planned: Any) -> tuple[Placement, ...]:
    """One triple, several, or None."""
    try:
        parts: Sequence[Any] = [] if planned is None else list(planned)
        triples = [parts] if parts and not isinstance(parts[0], Iterable) else parts
        return tuple(Placement(*(whole_number(n, "a row, column or value", 0) for n in triple)) for triple in triples)
    except TypeError:
        raise InputError(f"expected (row, column, value), a list of those, or None, but found {planned!r}") from None


def _with_cards(question: Question, deck: Iterable[int] | None, hint: int | Iterable[int] | None) -> Question:
    check_has_cards(question.rules, deck, hint)
    dealer, start = question.rules.dealer, question.start
    if not isinstance(dealer, CardDealer) or start is None or question.script:
        if deck is None and hint is None:
            return question
        subject = "an opening" if start is None else "these spawns"
        raise InputError(f"{arg('deck')} and {arg('next')} do not apply to {subject}")
    deck, hint = checked_cards(question.rules, start, deck, hint)
    return replace(question, deck=deck, next=hint)


def starts(question: Question) -> Iterator[Board]:
    """The first boards, each once."""
    if question.start:
        yield question.start
        return
    seen: set[Board] = set()
    for _, state in question.rules.openings(*question.shape):
        if state.board not in seen:
            seen.add(state.board)
            yield state.board


def hints(question: Question, board: Board, stock: Stock, played: int) -> dict[Ranks, Stock]:
    """What the dealer may show before the next slide, and the stock that this leaves. A script shows nothing."""
    return {(): stock} if question.script else question.draws(stock, board.top_rank, played)


def outcomes(
    question: Question, after: Afterstate, hint: Ranks, move: int
) -> Iterator[tuple[tuple[Placement, ...], Board]]:
    """Each way to end a move after its slide: the spawns, and the board that they give."""
    tiles = question.rules.tiles
    if question.script:
        spawns = question.script.landing(move, question.rules, after)
        _check_room(after, [spawn[:2] for spawn in spawns])
        yield spawns, after.board.with_ranks({(row, col): tiles.rank(value) for row, col, value in spawns})
        return
    if not (cells := question.rules.spawn_cells(after)):
        raise Unsupported(f'a slide must leave a cell for the spawn, but one ends on "{after.board.inline()}"')
    _check_room(after, cells)
    for cell in cells:
        for rank in hint:
            yield (Placement(*cell, tiles.value(rank)),), after.board.with_ranks({cell: rank})


def _check_room(after: Afterstate, cells: Iterable[Cell]) -> None:
    for row, col in cells:
        if after.board.ranks[row][col]:
            raise Unsupported(f'a spawn needs an empty cell, but may land at {row, col} on "{after.board.inline()}"')
