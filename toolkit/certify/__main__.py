"""Turn some minutes into a proved lower bound on the chance of making a tile, on any board up to 4x4.

The certificate is a set of afterstates, kept in a store. The printed figure is the one that the checker finds for it.
Run the command again to improve it. The exit status is 3 if a tile was to be forced, and the set does not prove that.
"""

import sys
from argparse import Namespace
from collections.abc import Sequence

from toolkit._cli import ANSWERED, UNKNOWN, Command, Reply, check_not_empty, collecting_seldom, tile
from toolkit.certify import results
from toolkit.certify.api import certify, check_certificate
from toolkit.certify.problem import SPAWNS
from toolkit.errors import InputError

EXAMPLES = """
  python -m toolkit.certify 4 4 --tile 256 --minutes 1 --store cert-256
  python -m toolkit.certify --check cert-256
  python -m toolkit.certify 4 4 --tile 2048 --minutes 10 --memory 4G --store cert-2048
  python -m toolkit.certify 4 4 --tile 32 --spawns hostile --minutes 5 --store forced-32
  python -m toolkit.certify --board "1024 512 256 64/4 8 16 32/2 . . ./. . . ." --tile 2048 --minutes 0.5
"""
SEARCHING = ("rows", "tile", "minutes", "store", "board", "spawns", "seed", "cluster", "p4", "odds", "wall", "depth")


def _parser() -> Command:
    command = Command("toolkit.certify", __doc__, EXAMPLES)
    command.add_shape(optional=True)
    add = command.add_argument
    add("--tile", type=tile, metavar="T", help="the tile to make; default: 2048")
    add("--minutes", type=float, metavar="M", help="the time, with the check; default: 1")
    add("--board", metavar="BOARD", help="start here, with the player to move: a file, - or the board itself")
    command.add_notation()
    add("--spawns", choices=SPAWNS, help="hostile: prove that the tile can be forced; default: random")
    add("--seed", type=int, metavar="N", help="of the games that train the evaluator; default: 0")
    add("--check", metavar="DIR", help="only compute the bound of the certificate in this folder again")
    command.add_rules(["2048"])
    command.add_machine("keep the certificate in this folder, or improve the one that is there", forcing=False)
    return command


def _answer(args: Namespace) -> Reply:
    check_not_empty(args)
    given = {name: value for name in SEARCHING if (value := getattr(args, name)) is not None}
    if args.check is None:
        options = {name: given[name] for name in given.keys() - {"rows", "p4", "odds", "wall", "depth"}}
        machine = {"threads": args.threads, "memory": args.memory, "progress": not args.quiet}
        found = certify(args.rows, args.cols, game=Command.rules(args), notation=args.notation, **options, **machine)
    elif given:
        name = "a shape" if "rows" in given else f"--{next(iter(given))}"
        raise InputError(f"--check reads the game and the tile from its folder, so it does not go with {name}")
    else:
        found = check_certificate(args.check, threads=args.threads, progress=not args.quiet)
    return Reply(found, UNKNOWN if found.status == results.UNKNOWN else ANSWERED)


def main(argv: Sequence[str] | None = None) -> int:
    return _parser().run(_answer, argv)


if __name__ == "__main__":
    sys.exit(collecting_seldom(main))
