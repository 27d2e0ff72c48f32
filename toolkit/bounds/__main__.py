"""Print the proved bounds of 2048 and Threes! on a board of up to a million cells."""

import sys
from argparse import Namespace
from collections.abc import Sequence

from toolkit._cli import Command, Reply, check_not_empty, tile
from toolkit.bounds import bounds

EXAMPLES = """
  python -m toolkit.bounds 4 4
  python -m toolkit.bounds 8 8 --game 2048 --explain
  python -m toolkit.bounds 4 4 --p4 0 --tile 1024 --json
  python -m toolkit.bounds 2 2 --verify
  python -m toolkit.bounds 4 4 --game threes --prove
  python -m toolkit.bounds 3 3 --game threes --prove --closed-sets .
  python -m toolkit.bounds 2 2 --depth 2
  python -m toolkit.bounds 4 4 --wall 1,1 --game 2048 --odds 2:0.8,4:0.15,8:0.05
"""


def _answer(args: Namespace) -> Reply:
    check_not_empty(args)
    names = ("p4", "odds", "depth", "tile", "explain", "verify", "prove", "closed_sets")
    options = {name: getattr(args, name) for name in names}
    return Reply(bounds(args.rows, args.cols, args.game, walls=args.wall, progress=not args.quiet, **options))


def main(argv: Sequence[str] | None = None) -> int:
    command = Command("toolkit.bounds", __doc__, EXAMPLES)
    command.add_shape()
    command.add_rules(default=None)
    command.add_argument("--tile", type=tile, metavar="T", help="bound the fewest moves to this tile; default: 2048")
    command.add_argument("--explain", action="store_true", help="print each formula and its argument")
    command.add_argument(
        "--verify", action="store_true", help="replay the witnesses; on tiny boards, also search completely"
    )
    command.add_argument("--prove", action="store_true", help="run again the searches behind the Threes! ceilings")
    command.add_argument("--closed-sets", metavar="DIR", help="with --prove: write each ceiling's evidence here")
    command.add_argument("--quiet", action="store_true", help="show no progress")
    return command.run(_answer, argv)


if __name__ == "__main__":
    sys.exit(main())
