"""Review a written game: what each move lost against the best slide, the worst mistakes, and luck against play."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace

from toolkit._cli import Command, Reply, collecting_seldom, tile
from toolkit.draw.figures import check_picture_path
from toolkit.endgame.options import add_restriction_options, restriction_options
from toolkit.formats.text import check_outputs
from toolkit.plots import plot_review, save_figure
from toolkit.replay.options import add_record, given_record
from toolkit.review import review
from toolkit.review.results import WORST

EXAMPLES = """
  python -m toolkit.play 2 3 | python -m toolkit.review -
  python -m toolkit.review game.txt --plot review.png --all-moves
  python -m toolkit.review game.txt --objective win:512 --store tables
  python -m toolkit.review game.vrs --moves 4
  python -m toolkit.review game.vrs --tile 2048 --moves 6
  python -m toolkit.review game.vrs --tile 256 --formation L3 --store L3-256
"""


def _parser() -> Command:
    command = Command("toolkit.review", __doc__, EXAMPLES)
    add_record(command)
    command.add_variant()
    add = command.add_argument
    add("--objective", metavar="O", help="score, win:TILE, guarantee, max-score or min-score; default: score")
    add("--tile", type=tile, metavar="T", help="the same as --objective win:T")
    add(
        "--moves",
        type=int,
        metavar="K",
        help="on any board: judge by the chance of making the tile within K moves or, without a tile, of lasting K",
    )
    add("--exact", action="store_true", help="compute in fractions; for tiny games")
    add("--worst", type=int, default=WORST, metavar="N", help=f"show so many mistakes; default: {WORST}")
    add("--all-moves", action="store_true", help="list every move that is covered, as --json does")
    add("--plot", metavar="FILE", help="draw the course of the game as .png, .svg, .pdf, .tex or .tikz")
    add_restriction_options(command)
    command.add_machine("keep the solution or the endgame table in this folder, or read it from there")
    return command


def _answer(args: Namespace) -> Reply:
    record = given_record(args)
    check_outputs({"the plot": args.plot}, {"the record": args.record})
    if args.plot:
        check_picture_path(args.plot)
    passed_on = ("tile", "moves", "exact", "worst", "store", "cluster", "threads", "memory", "force")
    options = {name: getattr(args, name) for name in passed_on}
    found = review(record, args.objective, **options, **restriction_options(args), progress=not args.quiet)
    if args.plot:
        save_figure(plot_review(found), args.plot)
    return Reply(replace(found, _lists_moves=args.all_moves))


def main(argv: Sequence[str] | None = None) -> int:
    return _parser().run(_answer, argv)


if __name__ == "__main__":
    sys.exit(collecting_seldom(main))
