"""The best chance, for each slide of a position, of making a tile: from an exact table, or by looking ahead.

A tile that already stands does not count. With no restriction, a game that is too large gets proved intervals.
"""

import sys
from argparse import Namespace
from collections.abc import Sequence

from toolkit._cli import Command, Reply, cards, check_not_empty, collecting_seldom, tile
from toolkit.endgame.api import SECONDS, endgame
from toolkit.endgame.options import add_restriction_options, restriction_options

EXAMPLES = """
  python -m toolkit.endgame "2 2 . ./2 2 2 4/512 1K 2K 4K/64K 32K 16K 8K" --tile 256 --locked 512
  python -m toolkit.endgame ". 2 . ./. . . ./2 1K 2K 4K/4 32K 16K 8K" --tile 256 --formation L3 --store l3-256
  python -m toolkit.endgame "2 . . ./8 2 . ./32 1K 2K 4K/64 32K 16K 8K" --store l3-256
  python -m toolkit.endgame "2 2 . ./2 2 2 4/512 1K 2K 4K/64K 32K 16K 8K" --tile 128 --locked 128 --on 1,0
  python -m toolkit.endgame "1024 512 256 256/4 2 . ./. . . ./. . . ." --tile 2048 --moves 4
  python -m toolkit.endgame "1024 512 256 128/8 16 32 64/4 2 4 2/2 . . ." --tile 2048 --seconds 5
  python -m toolkit.endgame "48 24 12 6/3 . . 6/1 . . ./. . . ." --game threes --tile 96 --moves 5 --next 2
"""


def _parser() -> Command:
    command = Command("toolkit.endgame", __doc__, EXAMPLES)
    command.add_board()
    command.add_bonus_odds()
    meaning = "the tile to make; without it, the tile and the restrictions are those of --store"
    command.add_argument("--tile", type=tile, metavar="T", help=meaning)
    add_restriction_options(command)
    add = command.add_argument_group("looking ahead, with no restriction").add_argument
    add("--moves", type=int, metavar="K", help="the exact chance within so many moves")
    add("--seconds", type=float, metavar="S", help=f"the time to spend on the whole game; default: {SECONDS}")
    command.add_cards()
    command.add_machine("keep the table in this folder, resume it, or read it from there")
    return command


def _answer(args: Namespace) -> Reply:
    check_not_empty(args, "board")
    return Reply(
        endgame(
            args.board,
            args.tile,
            Command.rules(args),
            **restriction_options(args),
            moves=args.moves,
            seconds=args.seconds,
            deck=cards(args.deck, glued=True),
            next=cards(args.next),
            shape=Command.size(args),
            notation=args.notation,
            store=args.store,
            cluster=args.cluster,
            threads=args.threads,
            memory=args.memory,
            force=args.force,
            progress=not args.quiet,
        )
    )


def main(argv: Sequence[str] | None = None) -> int:
    return _parser().run(_answer, argv)


if __name__ == "__main__":
    sys.exit(collecting_seldom(main))
