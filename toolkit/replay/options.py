"""The options of every command that takes a record."""

from argparse import Namespace

from toolkit._cli import Command, check_not_empty
from toolkit._results import alternatives
from toolkit.formats import RECORD_FORMATS, Records, read_records
from toolkit.games import Record


def add_record(command: Command) -> None:
    add = command.add_argument
    add("record", metavar="RECORD", help="a file in any of the formats of --format, or - for standard input")
    add("--format", metavar="NAME", help=f"{alternatives(RECORD_FORMATS)}; default: what the content shows")
    add("--game-number", type=int, metavar="N", help="one game of a file that holds many, counting from 1")


def given_records(args: Namespace) -> Records:
    check_not_empty(args, "record")
    return read_records(args.record, format=args.format)


def given_record(args: Namespace) -> Record:
    return given_records(args).numbered(args.game_number)
