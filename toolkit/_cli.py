"""The plumbing that all commands share: common options, `--json`, errors and exit statuses."""

import json
import os
import re
import sys
import warnings
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

from toolkit._results import Result, alternatives
from toolkit.errors import CheckFailed, InputError, OutOfBudget
from toolkit.formats.boards import NOTATIONS
from toolkit.formats.numbers import read_number
from toolkit.formats.records import parse_shape
from toolkit.games import GAMES, Rules, get_rules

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


class Command(ArgumentParser):
    def __init__(self, module: str, description: str | None, examples: str) -> None:
        super().__init__(
            prog=f"python -m {module}",
            description=description,
            epilog=f"examples:{examples}",
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,  # a later flag would make today's abbreviation ambiguous
        )
        self.add_argument("--json", action="store_true", help="print one JSON object and nothing else")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}\n{self.format_usage().rstrip()}")

    def add_shape(self) -> None:
        self.add_argument("rows", type=int, metavar="ROWS")
        self.add_argument("cols", type=int, metavar="COLS")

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
        return parse_shape(args.size) if args.size else None

    def add_rules(self, games: Sequence[str] = GAMES, default: str | None = "2048") -> None:
        shown = f"{alternatives(games)}; default: {default or '2048 and threes'}"
        self.add_argument("--game", default=default, metavar="G", help=shown)
        self.add_argument("--p4", metavar="P", help="the odds of the larger spawn; default: 0.1")

    def add_bonus_odds(self) -> None:
        self.add_argument("--bonus-odds", metavar="P", help="Threes!: the odds of a bonus from 48 on; default: 1/21")

    @staticmethod
    def rules(args: Namespace) -> Rules:
        return get_rules(args.game, p4=args.p4, bonus_odds=getattr(args, "bonus_odds", None))

    def add_cards(self) -> None:
        add = self.add_argument_group("a Threes! position").add_argument
        add("--deck", nargs="+", metavar="CARD", help="the cards still to come, a hinted one too; default: fresh")
        add("--next", nargs="+", metavar="TILE", help="the hinted card, or the values of a hinted bonus")

    def add_machine(self, store: str = "") -> None:
        """`store` is the help for `--store`, if the command has one."""
        add = self.add_argument_group("resources").add_argument
        add("--threads", type=int, metavar="N", help="default: all cores")
        add("--memory", metavar="SIZE", help="such as 2G; default: half of what is free")
        if store:
            add("--store", metavar="DIR", help=store)
            add(
                "--cluster", metavar="local|ADDRESS", help="work on Dask: new local processes, or a scheduler's workers"
            )
        add("--force", action="store_true", help="start even if the estimate passes the budget")
        add("--quiet", action="store_true", help="show no progress")

    def run(self, answer: Callable[[Namespace], Reply], argv: Sequence[str] | None) -> int:
        arguments = sys.argv[1:] if argv is None else list(argv)
        as_json = "--json" in arguments  # known even if parsing fails
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: print(f"note: {message}", file=sys.stderr)
                result, status, more_text = answer(self.parse_args(arguments))
            _print(json.dumps(result.to_json()) if as_json else f"{result}\n\n{more_text}".rstrip())
        except InputError as error:
            return _fail(f"error: {error}", BAD_INPUT, as_json)
        except CheckFailed as error:
            return _fail(f"check failed: {error}", CHECK_FAILED, as_json)
        except OutOfBudget as error:
            return _fail(f"unknown: {error}", UNKNOWN, as_json)
        except KeyboardInterrupt as interrupt:
            return _fail(f"unknown: {str(interrupt) or 'interrupted'}", UNKNOWN, as_json)
        return status


def _fail(message: str, status: int, as_json: bool) -> int:
    print(message, file=sys.stderr)
    if as_json:
        _print(json.dumps({"error": message.partition(": ")[2]}))
    return status


def _print(text: str) -> None:
    try:
        print(text, flush=True)
    except BrokenPipeError:  # `| head` has seen enough; keep the flush at exit quiet too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
