"""Recompute the published figures on 2048 and Threes!, compare them, and draw the pictures that readers know.

The exit status is 1 if a figure differs and no checked reason explains it, and 3 after Ctrl-C.
"""

import sys
from argparse import Namespace
from collections.abc import Sequence

from toolkit._cli import ANSWERED, CHECK_FAILED, UNKNOWN, Command, Reply
from toolkit.errors import InputError
from toolkit.papers import low_score_chance, reproduce
from toolkit.papers.gallery import add_gallery_options, gallery_options
from toolkit.papers.published import LONG_NAMES, SOURCES

EXAMPLES = """
  python -m toolkit.papers                          # the table alone
  python -m toolkit.papers --out figures
  python -m toolkit.papers --out figures --full     # also those that take minutes
  python -m toolkit.papers --sources wikipedia      # the article on 2048, claim by claim
  python -m toolkit.papers --sources kylen314       # the post on Threes!
  python -m toolkit.papers --low-score 12           # the best chance of the lowest score in Threes!
  python -m toolkit.papers --sources LM1,LM2 --json
  python -m toolkit.papers --out figures --only perfect-game --formats pdf
"""
_OWN_OPTIONS = ("full", "sources", "threads", "memory")


def _low_score(args: Namespace) -> Reply:
    options, (rows, cols) = gallery_options(args), Command.size(args) or (4, 4)
    if any([args.full, args.sources, args.out, args.only, args.palette]):
        raise InputError("--low-score is a question of its own; it goes with neither the table nor the figures")
    machine = {"threads": args.threads, "memory": args.memory, "progress": options["progress"]}
    return Reply(low_score_chance(rows, cols, args.low_score, args.game or "threes", **machine))


def _answer(args: Namespace) -> Reply:
    if args.low_score is not None:
        return _low_score(args)
    if args.size is not None or args.game is not None:
        raise InputError("--size and --game need --low-score")
    report = reproduce(**gallery_options(args), **{name: getattr(args, name) for name in _OWN_OPTIONS})
    return Reply(report, CHECK_FAILED if report.mismatches else UNKNOWN if report.interrupted else ANSWERED)


def main(argv: Sequence[str] | None = None) -> int:
    command = Command("toolkit.papers", __doc__, EXAMPLES)
    command.add_argument("--full", action="store_true", help="add the long computations that fit the memory")
    keys = " ".join([*LONG_NAMES, *SOURCES])
    command.add_argument("--sources", metavar="KEYS", help=f"just the rows of these, with commas: {keys}")
    add_gallery_options(command, required=False)
    add = command.add_argument_group("losing Threes! on purpose").add_argument
    add("--low-score", type=int, metavar="S", help="in place of the table: the best chance of ending on S or less")
    add("--size", metavar="ROWSxCOLS", help="default: 4x4")
    add("--game", metavar="G", help="threes (the default) or threes-kylen314")
    add = command.add_argument_group("resources").add_argument
    add("--threads", type=int, metavar="N", help="default: all cores")
    add("--memory", metavar="SIZE", help="for any one job, such as 8G; default: half of what is free")
    return command.run(_answer, argv)


if __name__ == "__main__":
    sys.exit(main())
