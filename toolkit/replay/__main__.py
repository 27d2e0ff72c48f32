"""Check written games against the rules. An illegal step gives its place, the reason and exit status 1."""

import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from toolkit._cli import ANSWERED, BAD_INPUT, CHECK_FAILED, Command, Reply, check_not_empty
from toolkit.draw.figures import check_picture_path
from toolkit.errors import InputError
from toolkit.formats import write_record
from toolkit.formats.replays.table import WRITTEN_FORMATS
from toolkit.formats.text import check_outputs, write_text
from toolkit.games import Record
from toolkit.replay import Replay, Timeline, exports, replay, replay_all, save_animation, save_picture
from toolkit.replay.lean import as_lean
from toolkit.replay.options import add_record, given_records
from toolkit.replay.referee import announced

EXAMPLES = """
  python -m toolkit.replay game.txt
  python -m toolkit.replay game.txt --new-game --json
  python -m toolkit.replay game.vrs -o game.txt
  python -m toolkit.replay game.txt --lean Game.lean
  python -m toolkit.replay stats.txt
  python -m toolkit.replay stats.txt --game-number 7 -o game.vrs
  python -m toolkit.play 4 4 --game threes | python -m toolkit.replay -
  python -m toolkit.replay game.txt --picture board.svg --move 40
  python -m toolkit.replay game.txt --animation ending.gif --first -30
  python -m toolkit.replay game.txt --animation game.html
"""
LIMITS = (
    f"Moves count from 0, the start; a negative one counts from the end. A GIF takes up to {exports.MAX_GIF_FRAMES:,} "
    f"frames\nand a page {exports.MAX_PAGE_FRAMES:,}; a large board gets fewer, down to {exports.MAX_LARGE_FRAMES}."
)
_NEEDS = {"move": "picture", "first": "animation", "last": "animation", "every": "animation", "fps": "animation"}


def _answer(args: Namespace) -> Reply:
    _check_options(args)
    records = given_records(args)
    if (
        len(records) > 1
        and args.game_number is None
        and not (args.output or args.picture or args.animation or args.lean)
    ):
        verdicts = replay_all(records, new_game=args.new_game)
        return Reply(verdicts, BAD_INPUT if verdicts.unreadable else ANSWERED if verdicts.legal else CHECK_FAILED)
    record = records.numbered(args.game_number)
    verdict, theorem = as_lean(record, args.new_game) if args.lean else (None, None)
    if args.picture or args.animation:
        verdict = _drawn(record, args)
    else:
        verdict = replay(record, new_game=args.new_game) if verdict is None else announced(verdict, record)
    if args.output:
        write_record(record, args.output, format=args.output_format)
    if theorem:
        write_text(args.lean, theorem.text)
    elif args.lean:
        warnings.warn(f"{args.lean} was not written, because only a legal game is a theorem", stacklevel=2)
    whole = str(verdict.board) if args.whole_board and not verdict.board._is_small() else ""
    return Reply(verdict, ANSWERED if verdict.legal else CHECK_FAILED, whole)


def _check_options(args: Namespace) -> None:
    check_not_empty(args, "record")
    for option, output in (_NEEDS | {"output_format": "output"}).items():
        if getattr(args, option) is not None and getattr(args, output) is None:
            raise InputError(f"--{option.replace('_', '-')} needs --{output} FILE")
    outputs = {"the picture": args.picture, "the animation": args.animation, "the converted record": args.output}
    check_outputs(outputs | {"the theorem": args.lean}, {"the record": args.record})
    if args.picture:
        check_picture_path(args.picture)
    if args.animation:
        exports.check_animation(args.animation, 1 if args.every is None else args.every, args.fps)


def _drawn(record: Record, args: Namespace) -> Replay:
    def options(output: str) -> dict[str, Any]:
        given = {option: getattr(args, option) for option, needed in _NEEDS.items() if needed == output}
        return {option: value for option, value in given.items() if value is not None}

    timeline = Timeline(record, new_game=args.new_game)
    asked = [move for move in (args.move, args.first, args.last) if move is not None]
    if (fault := timeline.verdict.fault) and (fault.move == 0 or timeline.moves < max([0, *asked])):
        warnings.warn("nothing was drawn, because the record is illegal before that point", stacklevel=2)
        return timeline.verdict
    for move in asked:
        timeline.move_number(move)
    if args.animation:
        save_animation(timeline, args.animation, **options("animation"))
    if args.picture:
        save_picture(timeline, args.picture, **options("picture"))
    return timeline.verdict


def main(argv: Sequence[str] | None = None) -> int:
    command = Command("toolkit.replay", __doc__, EXAMPLES)
    add_record(command)
    command.add_argument("--new-game", action="store_true", help="fail unless the game starts from a legal opening")
    command.add_argument("--whole-board", action="store_true", help="print all of a large board, not only its corner")
    command.add_variant()
    add = command.add_argument_group("converting").add_argument
    add("-o", "--output", metavar="FILE", help="write the game as the toolkit's record, or to .vrs as 2048verse")
    add("--output-format", choices=WRITTEN_FORMATS, help="write this format, whatever the file's name")
    add("--lean", metavar="FILE", help="write a game of plain 2048 as a theorem that Lean checks; see docs/proofs.md")
    add = command.add_argument_group("pictures", LIMITS).add_argument
    add("--picture", metavar="FILE", help="write one board as .png, .svg, .pdf, .tex (TikZ that compiles) or .tikz")
    add("--move", type=int, metavar="N", help="the picture shows the board after this move; default: the last")
    add("--animation", metavar="FILE", help="write a stretch as .gif, or as .html that needs no other file")
    add("--first", type=int, metavar="N", help="the stretch starts after this move; default: 0")
    add("--last", type=int, metavar="N", help="and ends after this one; default: the last")
    add("--every", type=int, metavar="K", help="show one board in K; default: 1")
    add("--fps", type=float, metavar="F", help=f"frames a second, up to {exports.MAX_FPS}; default: {exports.FPS}")
    return command.run(_answer, argv)


if __name__ == "__main__":
    sys.exit(main())
