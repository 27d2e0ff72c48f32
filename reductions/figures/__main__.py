"""Draw the gadgets and boards of the NP and PSPACE reductions, and check that they do what the pictures say.

The exit status is 1 if a check fails, and 3 after Ctrl-C.
"""

import sys
from argparse import Namespace
from collections.abc import Sequence

from reductions.figures import draw_reductions
from toolkit._cli import ANSWERED, CHECK_FAILED, UNKNOWN, Command, Reply
from toolkit.papers.gallery import add_gallery_options, gallery_options

EXAMPLES = """
  python -m reductions.figures --out figures
  python -m reductions.figures --out figures --only np-compact-board,pspace-forall --formats pdf
"""


def _answer(args: Namespace) -> Reply:
    report = draw_reductions(**gallery_options(args))
    return Reply(report, CHECK_FAILED if report.mismatches else UNKNOWN if report.interrupted else ANSWERED)


def main(argv: Sequence[str] | None = None) -> int:
    command = Command("reductions.figures", __doc__, EXAMPLES)
    add_gallery_options(command, required=True)
    return command.run(_answer, argv)


if __name__ == "__main__":
    sys.exit(main())
