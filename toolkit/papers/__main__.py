"""Recompute the published figures on 2048 and Threes!, compare them, and draw the pictures that readers know.

The exit status is 1 if a figure differs and no checked reason explains it, and 3 after Ctrl-C.
"""

import sys
from argparse import Namespace
from collections.abc import Sequence

from toolkit._cli import ANSWERED, CHECK_FAILED, UNKNOWN, Command, Reply
from toolkit.papers import reproduce
from toolkit.papers.gallery import add_gallery_options, gallery_options
from toolkit.papers.published import SOURCES

EXAMPLES = """
  python -m toolkit.papers                          # the table alone
  python -m toolkit.papers --out figures
  python -m toolkit.papers --out figures --full     # also those that take minutes
  python -m toolkit.papers --sources LM1,LM2 --json
  python -m toolkit.papers --out figures --only perfect-game --formats pdf
"""
_OWN_OPTIONS = ("full", "sources", "threads", "memory")


def _answer(args: Namespace) -> Reply:
    report = reproduce(**gallery_options(args), **{name: getattr(args, name) for name in _OWN_OPTIONS})
    return Reply(report, CHECK_FAILED if report.mismatches else UNKNOWN if report.interrupted else ANSWERED)


def main(argv: Sequence[str] | None = None) -> int:
    command = Command("toolkit.papers", __doc__, EXAMPLES)
    command.add_argument("--full", action="store_true", help="add the long computations that fit the memory")
    command.add_argument("--sources", metavar="KEYS", help=f"just the rows of these, with commas: {' '.join(SOURCES)}")
    add_gallery_options(command, required=False)
    add = command.add_argument_group("resources").add_argument
    add("--threads", type=int, metavar="N", help="default: all cores")
    add("--memory", metavar="SIZE", help="for any one job, such as 8G; default: half of what is free")
    return command.run(_answer, argv)


if __name__ == "__main__":
    sys.exit(main())
