"""Find a game that attains a bound, or write out a shipped one. A search that falls short exits with status 3."""

import sys
from argparse import Namespace
from collections.abc import Sequence

from toolkit._cli import ANSWERED, UNKNOWN, Command, Reply, tile
from toolkit.formats.text import check_writable
from toolkit.witness import find_witness
from toolkit.witness.api import DEFAULT_SECONDS
from toolkit.witness.task import AIMS

EXAMPLES = """
  python -m toolkit.witness 4 4 max-score -o perfect.txt
  python -m toolkit.witness 4 4 max-score --seed 1 -o another.txt
  python -m toolkit.witness 4 4 fewest-moves --tile 2048
  python -m toolkit.witness 4 4 min-score --game threes --checkerboard
  python -m toolkit.witness 4 4 max-score --game threes --one-final-tile
  python -m toolkit.witness 2 2 max-score --depth 2
  python -m toolkit.witness 5 5 fewest-moves --tile 4096 --seconds 30 --json
"""


def _answer(args: Namespace) -> Reply:
    if args.output is not None:
        check_writable(args.output)
    witness = find_witness(
        args.rows,
        args.cols,
        args.aim,
        Command.rules(args),
        tile=args.tile,
        checkerboard=args.checkerboard,
        one_final_tile=args.one_final_tile,
        seed=args.seed,
        seconds=args.seconds,
        progress=not args.quiet,
    )
    if args.output is not None:
        witness.write(args.output)
    advice = "Add -o RECORD to write the game." * (args.output is None)
    return Reply(witness, UNKNOWN if witness.shortfall else ANSWERED, advice)


def main(argv: Sequence[str] | None = None) -> int:
    command = Command("toolkit.witness", __doc__, EXAMPLES)
    command.add_shape()
    command.add_argument("aim", metavar="|".join(AIMS))
    command.add_rules()
    command.add_argument("--tile", type=tile, metavar="T", help="fewest-moves: default 2048, or the largest that fits")
    command.add_argument("--checkerboard", action="store_true", help="Threes! min-score: no two 1s or 2s may touch")
    command.add_argument("--one-final-tile", action="store_true", help="Threes! max-score: end with a single 12288")
    command.add_argument("--seed", type=int, metavar="N", help="search anew, even if a witness is shipped")
    command.add_argument("--seconds", type=float, default=DEFAULT_SECONDS, metavar="N", help="default: %(default)s")
    command.add_argument("-o", "--output", metavar="RECORD", help="write the game here")
    command.add_argument("--quiet", action="store_true", help="show no progress")
    return command.run(_answer, argv)


if __name__ == "__main__":
    sys.exit(main())
