"""Count every reachable state of a game on a board of up to 16 cells."""

import sys
from argparse import Namespace
from collections.abc import Sequence

from toolkit._cli import Command, Reply, check_not_empty, collecting_seldom, tile
from toolkit.states import count_states

EXAMPLES = """
  python -m toolkit.states 3 3
  python -m toolkit.states 4 4 --tile 16 --layers
  python -m toolkit.states 4 3 --max-sum 60 --json
  python -m toolkit.states 4 4 --tile 32 --store layers --memory 1G
  python -m toolkit.states 2 5 --store layers --cluster local
  python -m toolkit.states 2 3 --game fibonacci --p4 0
  python -m toolkit.states 2 3 --game threes --bonus-odds 0
"""


def main(argv: Sequence[str] | None = None) -> int:
    command = Command("toolkit.states", __doc__, EXAMPLES)
    command.add_shape()
    command.add_rules()
    command.add_bonus_odds()
    command.add_argument("--tile", "--target", type=tile, metavar="T", help="leave out boards that hold this tile")
    command.add_argument("--max-sum", type=int, metavar="S", help="leave out boards whose tiles add up to more")
    command.add_machine("keep the layers in this folder: for jobs beyond memory, and to resume")
    command.add_argument("--layers", action="store_true", help="also print the counts of each layer")

    def answer(args: Namespace) -> Reply:
        check_not_empty(args)
        counts = count_states(
            args.rows,
            args.cols,
            command.rules(args),
            tile=args.tile,
            max_sum=args.max_sum,
            threads=args.threads,
            memory=args.memory,
            force=args.force,
            progress=not args.quiet,
            store=args.store,
            cluster=args.cluster,
        )
        return Reply(counts, more_text=counts.layer_table() if args.layers else "")

    return command.run(answer, argv)


if __name__ == "__main__":
    sys.exit(collecting_seldom(main))
