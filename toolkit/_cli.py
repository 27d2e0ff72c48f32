"""The plumbing that all commands share: common options, `--json`, errors and exit statuses."""

import gc
import json
import os
import re
import runpy
import sys
import traceback
import warnings
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn

from toolkit._arguments import naming_flags
from toolkit._budget import sigterm_as_interrupt
from toolkit._results import Padded, Result, alternatives
from toolkit.errors import CheckFailed, InputError, OutOfBudget
from toolkit.formats.boards import NOTATIONS
from toolkit.formats.numbers import read_number
from toolkit.formats.text import quoted
from toolkit.games import GAMES, Rules, get_rules
from toolkit.games.shapes import as_shape, sides

ANSWERED, CHECK_FAILED, BAD_INPUT, UNKNOWN = range(4)


class Reply(NamedTuple):
    result: Result
    status: int = ANSWERED
    more_text: str = ""


def tile(text: str) -> int:
    """An argument such as `2048`, `2^17` or `128K`."""
    try:
        return read_number(text)
    except InputError as error:
        raise ArgumentTypeError(str(error)) from None


def _odds(text: str) -> dict[int, str]:
    pairs = [pair.split(":") for pair in re.split(r"[\s,;]+", re.sub(r"\s*[:=]\s*", ":", text.strip()))]
    if any(len(pair) != 2 for pair in pairs):
        raise ArgumentTypeError(f"expected tiles with their odds, such as 2:0.8,4:0.2, not {quoted(text)}")
    if len(odds := {tile(value): chance for value, chance in pairs}) < len(pairs):
        raise ArgumentTypeError(f"{quoted(text)} names a tile twice")
    return odds


def cell(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"[\s(]*(\d{1,9})[\s,]+(\d{1,9})[\s)]*", text)):
        raise ArgumentTypeError(f"expected a row and a column, counting from 0, such as 1,2, not {quoted(text)}")
    return int(found[1]), int(found[2])


def _variant(path: str) -> str:
    """Only this option runs a user's code. A record or a store never does."""
    if not os.path.exists(file := os.path.expanduser(path)):
        raise ArgumentTypeError(f"there is no file {path}; give a Python file that registers a game")
    try:
        runpy.run_path(file)
    except Exception as error:  # of any kind, as the file is the user's
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename.endswith(path)]
        where = f"{path}, line {lines[-1]}" if lines else path
        raise ArgumentTypeError(f"{where}: {type(error).__name__}: {error}") from None
    return path


def cards(words: list[str] | None, glued: bool = False) -> list[int] | None:
    """`1 1 3` or `1,1,3`; for a deck, whose cards have one digit, also `113`."""
    if words is None:
        return None
    text = re.sub(r"(?<=\d)(?=\d)", " ", " ".join(words)) if glued else " ".join(words)
    return [read_number(card) for card in re.split(r"[\s,;\[\]]+", text) if card]


def check_not_empty(args: Namespace, positional: str = "") -> None:
    """An unset shell variable must not pass for a default."""
    if empty := next((name for name, value in vars(args).items() if value == ""), None):
        raise InputError(f"{empty.upper() if empty == positional else '--' + empty.replace('_', '-')} is empty")


def note_unwritten(path: str, answer: str) -> None:
    warnings.warn(f"{path} was not written, because the answer is {answer}", stacklevel=2)


def collecting_seldom(main: Callable[[], int]) -> int:
    """For a process that loads numba: looking for garbage among its objects would add a third to the start-up."""
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    return status


class Command(ArgumentParser):
    def __init__(self, module: str, description: str | None, examples: str) -> None:
        super().__init__(
            prog=f"python -m {module}",
            description=description,
            epilog=f"examples:{examples}",
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,  # a later flag would make today's abbreviation ambiguous
        )
        self._takes_shape = False
        add = self.add_mutually_exclusive_group().add_argument
        add("--json", action="store_true", help="print one JSON object and nothing else")
        add("--latex", action="store_true", help="print the tables and boards as LaTeX, for a document of yours")
        add("--latex-document", action="store_true", help="the same as a whole file, which pdflatex compiles")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}\n{self.format_usage().rstrip()}")

    def add_shape(self, optional: bool = False) -> None:
        """`4x4` or `4 4` becomes `args.rows` and `args.cols`. An `optional` shape that is left out makes both None."""
        self._takes_shape = True
        meaning = "the shape: 4x4, or 4 4" + "; a given board brings its own" * optional
        self.add_argument("rows", nargs="?" if optional else None, metavar="ROWSxCOLS", help=meaning)
        self.add_argument("cols", nargs="?", help=SUPPRESS)

    def _parsed(self, arguments: list[str]) -> Namespace:
        if not self._takes_shape:
            return self.parse_args(arguments)
        args = self.parse_intermixed_args(arguments)  # or an option could cut the shape's second word off
        if args.rows is not None:
            if args.cols is None and args.rows.isdigit():
                self.error("an argument is missing; a shape is rows and columns, such as 4x4 or 4 4")
            try:
                args.rows, args.cols = sides(args.rows if args.cols is None else f"{args.rows} {args.cols}")
            except InputError as error:
                self.error(str(error))
        return args

    def add_board(self, meaning: str = "a file, - for standard input, or the board itself") -> None:
        self.add_argument("board", metavar="BOARD", help=meaning)
        self.add_rules()
        self.add_argument("--size", metavar="ROWSxCOLS", help="needed for a flat run of cells that is not square")
        self.add_notation()

    def add_notation(self) -> None:
        self.add_argument(
            "--notation", choices=NOTATIONS, help="ranks: exponents; hex: top left first; word: top left lowest"
        )

    @staticmethod
    def size(args: Namespace) -> tuple[int, int] | None:
        return as_shape(args.size, least=1) if args.size else None

    def add_rules(self, games: Sequence[str] = GAMES, default: str | None = "2048") -> None:
        shown = f"{alternatives(games)}; default: {default or '2048 and threes'}"
        self.add_argument("--game", default=default, metavar="G", help=shown)
        self.add_argument("--p4", metavar="P", help="the odds of the larger spawn; default: 0.1")
        add = self.add_argument_group("variants").add_argument
        add("--odds", type=_odds, metavar="T:P,...", help="the spawns and their odds, such as 2:0.8,4:0.15,8:0.05")
        add(
            "--wall",
            type=cell,
            action="append",
            metavar="R,C",
            help="a wall on this cell, counting from 0; repeatable",
        )
        add("--depth", type=int, metavar="N", help="a box of N planes, whose rows are written one after the other")
        self.add_variant(add)

    def add_variant(self, add: Callable[..., Any] | None = None) -> None:
        meaning = "run this Python file of yours first, so that it can register games"
        (add or self.add_argument)("--variant", type=_variant, action="append", metavar="FILE.py", help=meaning)

    def add_bonus_odds(self) -> None:
        self.add_argument("--bonus-odds", metavar="P", help="Threes!: the odds of a bonus from 48 on; default: 1/21")

    @staticmethod
    def rules(args: Namespace, game: str | None = None) -> Rules:
        """`game` stands in for `--game`."""
        given = {"p4": args.p4, "odds": args.odds, "walls": args.wall, "depth": args.depth}
        return get_rules(game or args.game, bonus_odds=getattr(args, "bonus_odds", None), **given)

    def add_cards(self) -> None:
        add = self.add_argument_group("a Threes! position").add_argument
        add("--deck", nargs="+", metavar="CARD", help="the cards still to come, a hinted one too; default: fresh")
        add("--next", nargs="+", metavar="TILE", help="the hinted card, or the values of a hinted bonus")

    def add_machine(self, store: str = "", forcing: bool = True) -> None:
        """`store` is the help for `--store`, if the command has one."""
        add = self.add_argument_group("resources").add_argument
        add("--threads", type=int, metavar="N", help="default: all cores")
        add("--memory", metavar="SIZE", help="such as 2G; default: half of what is free")
        if store:
            add("--store", metavar="DIR", help=store)
            add(
                "--cluster", metavar="local|ADDRESS", help="work on Dask: new local processes, or a scheduler's workers"
            )
        if forcing:
            add("--force", action="store_true", help="start even if the estimate passes the budget")
        add("--quiet", action="store_true", help="show no progress")

    @naming_flags()
    def run(self, answer: Callable[[Namespace], Reply], argv: Sequence[str] | None) -> int:
        arguments = sys.argv[1:] if argv is None else list(argv)
        as_json = "--json" in arguments  # known even if parsing fails
        try:
            with warnings.catch_warnings(), sigterm_as_interrupt():
                warnings.showwarning = lambda message, *_, **__: print(f"note: {message}", file=sys.stderr)
                result, status, more_text = answer(args := self._parsed(arguments))
            if args.latex or args.latex_document:
                from toolkit.draw import to_latex

                tables = [more_text] if isinstance(more_text, Padded) else []
                _print(to_latex([result, *tables], standalone=args.latex_document))
            else:
                _print(json.dumps(result.to_json()) if as_json else f"{result}\n\n{more_text}".rstrip())
        except InputError as error:
            return _fail(f"error: {error}", BAD_INPUT, as_json)
        except CheckFailed as error:
            return _fail(f"check failed: {error}", CHECK_FAILED, as_json)
        except OutOfBudget as error:
            return _fail(f"unknown: {error}", UNKNOWN, as_json, answer="unknown", reason=str(error))
        except KeyboardInterrupt as interrupt:
            return _fail(f"unknown: {str(interrupt) or 'interrupted'}", UNKNOWN, as_json)
        return status


def _fail(message: str, status: int, as_json: bool, **more: str) -> int:
    print(message, file=sys.stderr)
    if as_json:
        _print(json.dumps({"error": message.partition(": ")[2], **more}))
    return status


def _print(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except BrokenPipeError:  # `| head` has seen enough; keep the flush at exit quiet too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
