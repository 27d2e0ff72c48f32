"""Read a board in any common form, and show its legal slides and the scores that it allows."""

import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from toolkit._cli import Command, Reply
from toolkit._results import Result, number_json, number_text
from toolkit.draw.figures import check_picture_path
from toolkit.errors import Unsupported
from toolkit.formats.boards import read_hinted_board
from toolkit.formats.text import check_outputs
from toolkit.games import Board, Rules
from toolkit.reach import ruled_out
from toolkit.replay.exports import save_board
from toolkit.theory import score_range

__all__: list[str] = []

EXAMPLES = """
  python -m toolkit.board "2 2 . ./. 4 . ./. . . ./. . . 1K"
  python -m toolkit.board EDC1BA9187611110
  python -m toolkit.board "[1, 2, 3, 0, 0, 1]" --size 2x3 --notation ranks
  python -m toolkit.board saved.csv --game threes --json
  python -m toolkit.board "2 X 2/. . 4" --wall 0,1
  python -m toolkit.board "2 ./. .//2 ./. 4" --depth 2
  python -m toolkit.board "2 4/8 2^20" --picture board.tex
"""


@dataclass(frozen=True)
class _Described(Result):
    rules: Rules
    board: Board
    next: tuple[int, ...] | None
    slides: tuple[str, ...]
    scores: tuple[int, int] | None  # None where the theory does not cover the rules

    def __str__(self) -> str:
        """The remarks are comments, so that all of this pastes back in."""
        rows, cols = self.board.size
        lowest, highest = map(number_text, self.scores) if self.scores else ["not known for these rules"] * 2
        score = lowest if lowest == highest else f"from {lowest} to {highest}"
        hint = "" if self.next is None else f"# next: {' '.join(map(str, self.next)) or '+'}\n"
        return (
            f"# {self.rules} on {rows}x{cols}\n{self.board}\n{hint}"
            f"# legal slides: {' '.join(self.slides) or 'none'}\n"
            f"# score of a game that reaches this board, if any does: {score}"
        )

    def _parts(self) -> list[object]:
        return [self.board]

    def to_json(self) -> dict[str, Any]:
        return {
            **self.rules.to_json(),
            "board": self.board.to_json(),
            "next": None if self.next is None else list(map(number_json, self.next)) or "bonus",
            "slides": list(self.slides),
            "min_score": number_json(self.scores[0]) if self.scores else None,
            "max_score": number_json(self.scores[1]) if self.scores else None,
        }


def _answer(args: Namespace) -> Reply:
    if args.picture is not None:
        check_picture_path(args.picture)
        check_outputs({"the picture": args.picture}, {"the board": args.board})
    rules = Command.rules(args)
    board, hint = read_hinted_board(args.board, rules, shape=Command.size(args), notation=args.notation)
    if fault := ruled_out(board, rules, next=hint):
        warnings.warn(f"this board cannot occur in a game: {fault}", stacklevel=1)
    try:
        scores = score_range(board, rules)
    except Unsupported as reason:
        warnings.warn(str(reason), stacklevel=1)
        scores = None
    if args.picture:
        save_board(board, args.picture)
    return Reply(_Described(rules, board, hint, tuple(rules.slides(board)), scores))


def main(argv: Sequence[str] | None = None) -> int:
    command = Command("toolkit.board", __doc__, EXAMPLES)
    command.add_board()
    command.add_argument(
        "--picture", metavar="FILE", help="draw the board as .png, .svg, .pdf, .tex (TikZ that compiles) or .tikz"
    )
    return command.run(_answer, argv)


if __name__ == "__main__":
    sys.exit(main())
