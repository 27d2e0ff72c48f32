"""Can this board occur in a game of 2048 or Threes!? Or, with --estimate: how many boards of 2048 can?

It covers 2048 on up to 16 cells, and Threes! on up to 4x4.
The answer is yes, with a whole game; no, with a reason; or unknown, which exits with status 3.
"""

import re
import sys
from argparse import SUPPRESS, ArgumentTypeError, Namespace
from collections.abc import Sequence
from typing import NoReturn

from toolkit._cli import ANSWERED, UNKNOWN, Command, Reply, check_not_empty, note_unwritten, tile
from toolkit.errors import InputError
from toolkit.formats import write_record
from toolkit.formats.text import check_outputs, quoted
from toolkit.reach import decide, estimate_states
from toolkit.reach.api import DEFAULT_SECONDS
from toolkit.reach.coverage import COVERED_GAMES, covered_rules, suggesting_covered_games
from toolkit.reach.sampling import DEFAULT_WORK

EXAMPLES = """
  python -m toolkit.reach "2 4 8 16/256 128 64 32/512 1K 2K 4K/. . . 2" -o game.txt
  python -m toolkit.reach "2 . . ./. . . ./. . . ./. . . 2K"
  python -m toolkit.reach "512 256 64 32/4 8 16 32/2 4 . ./. . 2 ." --score 50000
  python -m toolkit.reach "3 . 2 1/6 1 . ./. 24 . 3/2 . . ." --game threes --next 2
  python -m toolkit.reach "2 4 8 16 32 64 128 256/. . . . . . . 2"
  python -m toolkit.reach --estimate 3x3 --samples 2000
  python -m toolkit.reach --estimate 4x4 --samples 20000 --full 500 --tile 2048 --checkpoint run.json
"""
FOR_BOARD = ("next", "score", "seconds", "output", "size", "notation")
FOR_ESTIMATE = ("samples", "full", "tile", "seed", "work", "threads", "checkpoint")


def _score(text: str) -> int:
    """Not read as a tile is, for which 50.000 would be 50, and 50K would be 51,200."""
    if not re.fullmatch(r"[0-9]{1,30}|[0-9]{1,3}(?:[,.'_ ][0-9]{3}){1,9}", text.strip()):
        raise ArgumentTypeError(f"{quoted(text)} is not a score, such as 50000 or 50,000")
    return int(re.sub(r"\D", "", text))


def _no_other_shape(_: str) -> NoReturn:
    raise ArgumentTypeError("the backward search covers no walls and no boxes. For a short game there, try toolkit.sat")


def _answer(args: Namespace) -> Reply:
    check_not_empty(args, "board")
    if (args.board is None) == (args.estimate is None):
        raise InputError("give either a BOARD or --estimate ROWSxCOLS")
    others, place = (FOR_BOARD, "a BOARD") if args.estimate else (FOR_ESTIMATE, "--estimate")
    if misplaced := next((name for name in others if getattr(args, name) is not None), None):
        raise InputError(f"--{misplaced}{' (or --below)' * (misplaced == 'tile')} goes with {place}")
    with suggesting_covered_games():
        rules = covered_rules(Command.rules(args))
    if args.estimate:
        if args.samples is None:
            raise InputError("--estimate needs --samples N")
        given = {name: getattr(args, name) for name in FOR_ESTIMATE if getattr(args, name) is not None}
        return Reply(estimate_states(" ".join(args.estimate), rules, progress=not args.quiet, **given))
    check_outputs({"the record": args.output}, {"the board": args.board})
    seconds = DEFAULT_SECONDS if args.seconds is None else args.seconds
    decision = decide(
        args.board,
        rules,
        next=args.next and " ".join(args.next),
        score=args.score,
        seconds=seconds,
        progress=not args.quiet,
        shape=Command.size(args),
        notation=args.notation,
    )
    if args.output is not None:
        if decision.record:
            write_record(decision.record, args.output)
        else:
            note_unwritten(args.output, decision.answer)
    advice = "Add -o RECORD to write the game." if decision.record and args.output is None else ""
    return Reply(decision, UNKNOWN if decision.answer == "unknown" else ANSWERED, advice)


def main(argv: Sequence[str] | None = None) -> int:
    command = Command("toolkit.reach", __doc__, EXAMPLES)
    command.add_argument("board", nargs="?", metavar="BOARD", help="a file, - for standard input, or the board itself")
    command.add_rules(COVERED_GAMES)
    unlisted = command.add_argument_group(conflict_handler="resolve")  # other commands have these, so say why not here
    unlisted.add_argument("--wall", "--depth", dest="wall", type=_no_other_shape, help=SUPPRESS)
    command.set_defaults(depth=None)
    command.add_bonus_odds()
    command.add_argument("--size", metavar="ROWSxCOLS", help="needed for a flat run of cells that is not square")
    command.add_notation()
    command.add_argument("--quiet", action="store_true", help="show no progress")
    add = command.add_argument_group("deciding a board").add_argument
    add("--next", nargs="+", metavar="TILE", help="Threes!: the hinted card, + for a bonus, or a bonus's values")
    add("--score", type=_score, metavar="N", help="also say whether this score is impossible for the board")
    add("--seconds", type=float, metavar="N", help=f"answer unknown after this long; default: {DEFAULT_SECONDS}")
    add("-o", "--output", metavar="RECORD", help="write the game here")
    add = command.add_argument_group("estimating the number of states").add_argument
    add("--estimate", nargs="+", metavar="SHAPE", help="such as 4x4: up to symmetry, with a 95%% interval")
    add("--samples", type=int, metavar="N", help="how many boards to draw")
    add("--full", type=int, metavar="M", help="decide the first M in full, and only screen the others; default: all")
    add("--tile", "--below", type=tile, metavar="T", help="count only the states whose tiles are all smaller")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--work", type=int, metavar="N", help=f"steps after which a sample is unknown; default: {DEFAULT_WORK:,}")
    add("--threads", type=int, metavar="N", help="default: all cores")
    add("--checkpoint", metavar="FILE", help="save the outcomes here as they come, and resume from them")
    return command.run(_answer, argv)


if __name__ == "__main__":
    sys.exit(main())
