"""List the commands of the reductions."""

import sys
from collections.abc import Sequence

from toolkit.__main__ import REDUCTIONS, list_commands


def main(argv: Sequence[str] | None = None) -> int:
    return list_commands(argv, reductions=REDUCTIONS)


if __name__ == "__main__":
    sys.exit(main())
