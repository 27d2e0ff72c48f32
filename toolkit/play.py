"""Play a seeded game with random slides and spawns, and write its record."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from toolkit._cli import Command, Reply
from toolkit._results import Result
from toolkit.formats import format_record, write_record
from toolkit.games import Record, random_game
from toolkit.replay import replay

__all__: list[str] = []

EXAMPLES = """
  python -m toolkit.play 4 4 --seed 7 -o game.txt
  python -m toolkit.play 3 3 --game threes
  python -m toolkit.play 4 4 --wall 1,1 --odds 2:0.8,4:0.15,8:0.05
  python -m toolkit.play 2 2 --depth 2 --game fives
"""
DEFAULT_MOVES = 100_000  # on a large board, random play lasts almost for ever


@dataclass(frozen=True)
class _Played(Result):
    record: Record

    def __str__(self) -> str:
        return format_record(self.record)

    def to_json(self) -> dict[str, Any]:
        return {**replay(self.record).to_json(), "record": str(self)}


def _answer(args: Namespace) -> Reply:
    record = random_game(args.rows, args.cols, Command.rules(args), seed=args.seed, max_moves=args.moves)
    if args.output is None:
        return Reply(_Played(record))
    write_record(record, args.output)
    return Reply(replay(record))


def main(argv: Sequence[str] | None = None) -> int:
    command = Command("toolkit.play", __doc__, EXAMPLES)
    command.add_shape()
    command.add_rules()
    command.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    command.add_argument(
        "--moves", type=int, default=DEFAULT_MOVES, metavar="K", help="stop after K; default: %(default)s"
    )
    command.add_argument("-o", "--output", metavar="RECORD", help="write the record here, and print how the game ended")
    return command.run(_answer, argv)


if __name__ == "__main__":
    sys.exit(main())
