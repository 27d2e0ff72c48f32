"""The evidence for a yes against hostile spawns: a tree of slides with a branch for every spawn, and its file."""

import json
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from operator import attrgetter
from typing import Any

from toolkit._budget import Budget
from toolkit._results import Html, Shown, alternatives, html_text, plural
from toolkit.draw import side_by_side
from toolkit.errors import InputError
from toolkit.formats.numbers import read_number
from toolkit.formats.text import Source, place, plain_text, read_bytes, source_name, write_text
from toolkit.games import Board, Move, Record, Rules, Topology, get_rules
from toolkit.games.dealers import Stock
from toolkit.sat.question import Choice, Question, Ranks, hints, outcomes, starts

History = tuple[tuple[Choice, Hashable], ...]  # every choice that the dealer has made
Player = Callable[[Board, Stock, Ranks, int, History], str]  # the int counts the moves played

_LINES_SHOWN = 40
_BOARDS_SHOWN = 8

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False, repr=False)
class Branch:
    """One decision of a `Strategy`.

    Attributes
    ----------
    board
        The position.
    hint
        The values that the next tile may have.
    slide
        What to play.
    replies
        A branch for each spawn and hint that may follow, except where the spawn meets the goal.

    Examples
    --------
    >>> from toolkit.sat import ask, decide
    >>> (branch,) = decide(ask("2 2/. .", tile=4, moves=1, spawns="hostile")).strategy.first
    >>> branch.slide in "LR", branch.replies
    (True, ())
    """

    board: Board
    hint: tuple[int, ...]
    slide: str
    replies: tuple["Branch", ...]

    @cached_property
    def moves(self) -> int:
        """The most moves that it takes from here."""
        return 1 + max((reply.moves for reply in self.replies), default=0)

    def __repr__(self) -> str:
        return f"<Branch {self.slide} on {self.board!r}, {len(self.replies):,} replies>"


@dataclass(frozen=True, eq=False, repr=False)
class Strategy(Shown):
    """A way to reach a goal against every spawn. Equal subtrees are one object.

    Parameters
    ----------
    first
        A `Branch` for each start and first hint that does not meet the goal at once.

    Examples
    --------
    >>> from toolkit.sat import ask, decide
    >>> decide(ask("2 2/4 .", tile=8, moves=3, spawns="hostile"), shortest=True).strategy.moves
    2
    """

    first: tuple[Branch, ...]

    @property
    def moves(self) -> int:
        """The most that it needs."""
        return max((branch.moves for branch in self.first), default=0)

    @cached_property
    def branches(self) -> tuple[Branch, ...]:
        """Each distinct branch, after all its replies."""
        listed: dict[Branch, None] = {}

        def visit(branches: tuple[Branch, ...]) -> None:
            for branch in branches:
                if branch not in listed:
                    visit(branch.replies)
                    listed[branch] = None

        visit(self.first)
        return tuple(listed)

    def __repr__(self) -> str:
        return f"<Strategy of {plural(len(self.branches), 'position')}, at most {plural(self.moves, 'move')}>"

    def __str__(self) -> str:
        hints_differ = len({branch.hint for branch in self.branches}) > 1

        def lines(branches: tuple[Branch, ...], indent: str) -> Iterator[str]:
            for branch in branches:
                hint = f" (next {' or '.join(map(str, branch.hint))})" * hints_differ
                yield f"{indent}{branch.board.inline()}{hint}: {branch.slide}"
                yield from lines(branch.replies, indent + "  ")

        shown = list(islice(lines(self.first, ""), _LINES_SHOWN + 1))
        return "\n".join(shown[:_LINES_SHOWN] + ["..."] * (len(shown) > _LINES_SHOWN)) or "the start meets the goal"

    def _parts(self) -> list[object]:
        shown = self.branches[::-1][:_BOARDS_SHOWN]
        captions = [
            f"play {branch.slide}; at most {plural(branch.moves, 'move')}\nnext {' or '.join(map(str, branch.hint))}"
            for branch in shown
        ]
        title = repr(self)[1:-1] + (f"; {len(shown)} of them:" if len(shown) < len(self.branches) else "")
        tree = f"<details><summary>as a tree</summary><pre>{html_text(str(self))}</pre></details>"
        return [title, side_by_side([branch.board for branch in shown], captions), Html(tree)]


def grow_strategy(question: Question, player: Player, budget: Budget) -> Strategy:
    """Write down what a winning player does against every choice of the dealer."""
    grown: dict[tuple[Board, Stock, int], list[Branch]] = {}

    def branches(board: Board, stock: Stock, played: int, history: History) -> list[Branch]:
        if played == question.moves or question.goal.holds(board):
            return []
        if (board, stock, played) not in grown:
            draws = hints(question, board, stock, played).items()
            grown[board, stock, played] = [branch(board, left, hint, played, history) for hint, left in draws]
        return grown[board, stock, played]

    def branch(board: Board, stock: Stock, hint: Ranks, played: int, history: History) -> Branch:
        budget.check()
        move, tiles = played + 1, question.rules.tiles
        history += ((("hint", move), hint),)
        slide, replies = player(board, stock, hint, played, history), []
        if after := question.rules.slide(board, slide):  # if not, the check of the strategy will say so
            for ((row, col, value),), following in outcomes(question, after, hint, move):
                spawn: History = (("cell", move), (row, col)), (("rank", move), tiles.rank(value))
                replies += branches(following, stock, move, history + spawn)
        return Branch(board, tuple(map(tiles.value, hint)), slide, tuple(replies))

    first = []
    for board in starts(question):
        budget.check()
        first += branches(
            board, question.first_stock(board), 0, () if question.start else _opening(board, question.topology)
        )
    return Strategy(tuple(first))


def _opening(board: Board, topology: Topology) -> History:
    cells = [(("opening", (row, col)), board.ranks[row][col]) for row, col in topology.cells]
    return (("hand", 0), tuple(sorted(board.tile_ranks()))), *cells


def longest_game(question: Question, strategy: Strategy) -> Record:
    """One game in which the dealer holds out against the strategy as long as it can."""
    if not strategy.first:
        return question.record(next(starts(question)), ())
    line = [max(strategy.first, key=attrgetter("moves"))]
    while line[-1].replies:
        line.append(max(line[-1].replies, key=attrgetter("moves")))
    moves: list[Move] = []
    for branch, reply in zip(line, [*line[1:], None], strict=True):
        after = question.rules.slides(branch.board)[branch.slide]
        ends = outcomes(question, after, tuple(map(question.rules.tiles.rank, branch.hint)), len(moves) + 1)
        moves.append(Move(branch.slide, next(spawns for spawns, board in ends if not reply or board == reply.board)))
    return question.record(line[0].board, moves)


def write_strategy(strategy: Strategy, path: Source) -> None:
    """Write a strategy as JSON, with one branch on each line.

    A branch names its replies by their places, and comes after them.

    Parameters
    ----------
    strategy
        That of an `Answer`.
    path
        The file.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from toolkit.sat import ask, decide, write_strategy
    >>> strategy = decide(ask("2 2/. .", tile=4, moves=1, spawns="hostile")).strategy
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_strategy(strategy, file := pathlib.Path(folder, "strategy.json"))
    ...     "slide" in file.read_text()
    True
    """
    if not isinstance(strategy, Strategy):
        raise InputError(f"expected a strategy, not {strategy!r}; only a yes against hostile spawns has one")
    number = {branch: index for index, branch in enumerate(strategy.branches)}
    entries = (
        {
            "board": branch.board.to_json(),
            "hint": [branch.board.tiles.written(branch.board.tiles.rank(value)) for value in branch.hint],
            "slide": branch.slide,
            "replies": [number[reply] for reply in branch.replies],
        }
        for branch in number
    )
    lines, first = ",\n".join(map(json.dumps, entries)), [number[branch] for branch in strategy.first]
    write_text(path, f'{{"strategy_format": {FORMAT_VERSION}, "first": {first}, "branches": [\n{lines}\n]}}\n')


def read_strategy(source: Source, game: str | Rules = "2048") -> Strategy:
    """Read what `write_strategy` wrote.

    Parameters
    ----------
    source
        The file.
    game
        The name or the `Rules` of its game.

    Returns
    -------
    Strategy
        Reading checks only the form; `check_strategy` judges the play.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from toolkit.sat import ask, decide, read_strategy, write_strategy
    >>> strategy = decide(ask("2 2/4 .", tile=8, moves=2, spawns="hostile")).strategy
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_strategy(strategy, file := pathlib.Path(folder, "strategy.json"))
    ...     read_strategy(file).moves
    2
    """
    rules = get_rules(game)
    with place(source_name(source)):
        stored = _stored(plain_text(read_bytes(source)))
        branches: list[Branch] = []
        for index, entry in enumerate(stored["branches"]):
            with place(f"branch {index}"):
                branches.append(_branch(entry, branches, rules))
        with place("first"):
            return Strategy(_named(stored.get("first"), branches))


def _stored(text: str) -> dict[str, Any]:
    try:
        stored = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: this is not JSON ({error.msg}); the file may be cut short") from None
    except (ValueError, RecursionError):
        stored = None
    version = stored.get("strategy_format") if isinstance(stored, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(f"this strategy has format {version}, and this release reads up to {FORMAT_VERSION}; upgrade")
    if version != FORMAT_VERSION or not isinstance(stored.get("branches"), list):
        raise InputError("this is no strategy: expected an object with `strategy_format`, `first` and `branches`")
    return dict(stored)


def _branch(entry: Any, earlier: list[Branch], rules: Rules) -> Branch:
    board = entry.get("board") if isinstance(entry, dict) else None
    if not isinstance(board, list) or not all(isinstance(part, list) for part in [entry.get("hint"), *board]):
        raise InputError("expected an object with `board` (a list of rows), `hint` (a list), `slide` and `replies`")
    *rows, hint = ([read_number(str(value)) for value in line] for line in [*board, entry["hint"]])
    board = rules.board(rows)
    if entry.get("slide") not in rules.directions(board):
        raise InputError(f"the slide must be {alternatives(rules.directions(board))}")
    return Branch(board, tuple(sorted(hint)), entry["slide"], _named(entry.get("replies"), earlier))


def _named(numbers: Any, earlier: list[Branch]) -> tuple[Branch, ...]:
    if not isinstance(numbers, list) or not all(type(n) is int and 0 <= n < len(earlier) for n in numbers):
        raise InputError("expected a list of the numbers of earlier branches, counting from 0")
    return tuple(earlier[number] for number in numbers)
