"""Solve a small game exactly: the best expected score and chance of each tile, the guaranteed tile, the extremes."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from toolkit._cli import Command, Reply, cards, check_not_empty, collecting_seldom, tile
from toolkit.errors import InputError
from toolkit.formats import write_record
from toolkit.formats.text import check_outputs
from toolkit.games.board import whole_number
from toolkit.solve import solve

EXAMPLES = """
  python -m toolkit.solve 2 3
  python -m toolkit.solve 3x3 --tile 512 --p4 0.25
  python -m toolkit.solve 2 2 --exact --verify
  python -m toolkit.solve 3 3 --store tables
  python -m toolkit.solve --store tables --board "2 4 ./16 8 2/64 . ."
  python -m toolkit.solve 2 5 --objective score --store tables --memory 4G --cluster local
  python -m toolkit.solve 2 2 --game threes --board "3 1/6 ." --deck 1 2 2 3 --next 2
  python -m toolkit.solve 2 4 --objective max-score -o best.txt
"""


def _parser() -> Command:
    command = Command("toolkit.solve", __doc__, EXAMPLES)
    command.add_shape(optional=True)
    command.add_rules()
    command.add_bonus_odds()
    add = command.add_argument
    add(
        "--objective",
        action="append",
        metavar="O",
        help="score, win:TILE, guarantee, extremes (max-score and min-score) or all; several with commas. "
        "Default: all, or what the store holds",
    )
    add("--tile", type=tile, metavar="T", help="the same as --objective win:T")
    add("--board", metavar="BOARD", help="start here, and show each slide's value: a file, - or the board itself")
    command.add_notation()
    add("--exact", action="store_true", help="compute in fractions; for tiny games")
    add("--repair", action="store_true", help="check a finished store whole, and compute its damaged files again")
    add("-o", "--output", metavar="RECORD", help="write an optimal game for the first objective")
    add("--seed", type=int, default=0, metavar="N", help="of that game, and of those of --verify")
    add("--verify", action="store_true", help="replay a game for each objective, and recompute the values along it")
    command.add_cards()
    command.add_machine("keep the tables in this folder, resume them, or read them from it")
    return command


def _answer(args: Namespace) -> Reply:
    check_not_empty(args)
    check_outputs({"the record": args.output}, {"the board": args.board})
    if args.output and args.store and _real(args.output).is_relative_to(_real(args.store)):
        raise InputError(f"{args.output} lies in the store; write the record elsewhere")
    whole_number(args.seed, "the seed", 0)
    solution = solve(
        args.rows,
        args.cols,
        Command.rules(args),
        objective=args.objective,
        tile=args.tile,
        board=args.board,
        deck=cards(args.deck, glued=True),
        next=cards(args.next),
        notation=args.notation,
        exact=args.exact,
        store=args.store,
        cluster=args.cluster,
        repair=args.repair,
        keep=args.verify or args.output is not None,
        threads=args.threads,
        memory=args.memory,
        force=args.force,
        progress=not args.quiet,
    )
    if args.output is not None:
        write_record(solution.play(seed=args.seed), args.output)
    if not args.verify:
        return Reply(solution)
    recomputed = solution.verify(seed=args.seed)
    return Reply(solution, more_text=f"verified: the games replay, and the plain rules confirm {recomputed:,} values")


def _real(path: str) -> Path:
    return Path(path).expanduser().resolve()


def main(argv: Sequence[str] | None = None) -> int:
    return _parser().run(_answer, argv)


if __name__ == "__main__":
    sys.exit(collecting_seldom(main))
