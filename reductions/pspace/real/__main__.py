"""Turn a 3-CNF with two of its solutions, or a QBF, into two boards of the real 2048, with one new tile a move.

A game leads from the start board to the goal board exactly if single flips lead from the one solution to the other,
through solutions; or if the QBF is true. Without options, the sizes are printed. --json has both boards.
"""

import warnings
from argparse import Namespace
from collections.abc import Sequence

from reductions.pspace.real import Reduction, Solution, build, solve
from reductions.pspace.real.results import MAX_PLAIN_MOVES, STAGES
from toolkit._budget import Budget, exit_at_once
from toolkit._cli import ANSWERED, CHECK_FAILED, UNKNOWN, Command, Reply, check_not_empty, note_unwritten
from toolkit.draw.figures import check_picture_path
from toolkit.errors import InputError
from toolkit.formats import write_record
from toolkit.formats.text import check_outputs, write_text
from toolkit.replay import save_animation
from toolkit.replay.exports import check_animation

EXAMPLES = """
  printf 'p cnf 2 1\\n1 2 0\\n' > or.cnf
  python -m reductions.pspace.real or.cnf --from "1 -2" --to "-1 2" --solve -o game.txt
  python -m toolkit.replay game.txt
  python -m reductions.pspace.real or.cnf --from "1 -2" --to "-1 2" --picture board.tex --animation rounds.gif
  printf 'p cnf 1 1\\ne 1 0\\n1 0\\n' > x.qdimacs
  python -m reductions.pspace.real x.qdimacs --solve --no-replay -o long.txt
  python -m reductions.pspace.real x.qdimacs --check long.txt
"""


def _parser() -> Command:
    command = Command("reductions.pspace.real", __doc__, EXAMPLES)
    add = command.add_argument
    add("formula", metavar="FORMULA", help="a DIMACS file with --from and --to, or a QDIMACS file; - is standard input")
    add("--from", metavar="LITERALS", help='the first solution of a 3-CNF, such as "1 -2"')
    add("--to", metavar="LITERALS", help="the last one")
    add("--rounds", type=int, metavar="T", help="those of the goal; default: 2^variables, and for a yes the fewest")
    add = command.add_argument_group("deciding").add_argument
    add("--solve", action="store_true", help="search for flips; a yes is played out in 2048, and replayed")
    add("--stage", choices=STAGES, help="where a no must be shown; default: on the board if that is quick")
    add("--max-states", type=int, metavar="N", help="answer `unknown` after N states")
    add("--seconds", type=float, metavar="N", help="answer `unknown` after N seconds")
    add("--no-replay", action="store_true", help="do not have the referee play the game of a yes")
    repeats = f"past {MAX_PLAIN_MOVES:,} moves with repeat counts"
    add("-o", "--output", metavar="RECORD", help=f"write the game of a yes, {repeats}; implies --solve")
    add("--check", metavar="RECORD", help="instead replay a record, and compare its first and last boards")
    add = command.add_argument_group("looking").add_argument
    add("--board", metavar="FILE", help="write the start board as text")
    add("--goal", metavar="FILE", help="write the goal board as text")
    add("--picture", metavar="FILE", help="draw the start board with its names: .png, .svg, .pdf, .tex or .tikz")
    add("--animation", metavar="FILE", help="show the game of a yes round by round: .gif or .html; implies --solve")
    return command


def _check_options(args: Namespace) -> None:
    check_not_empty(args, "formula")
    args.solve = args.solve or bool(args.output or args.animation)
    for name in ["stage", "max_states", "no_replay"] + ["seconds"] * (not args.check):
        if getattr(args, name) is not None and getattr(args, name) is not False and not args.solve:
            raise InputError(f"--{name} needs --solve".replace("_", "-"))
    if args.check and (args.solve or args.board or args.goal or args.picture):
        raise InputError("--check does not go with --solve, or with files to write")
    if args.formula == args.check == "-":
        raise InputError("standard input can hold the formula or the record, not both")
    boards = {"the start board": args.board, "the goal board": args.goal}
    pictures = {"the picture": args.picture, "the animation": args.animation}
    check_outputs({"the record": args.output, **boards, **pictures}, {"the formula": args.formula})
    if args.picture:
        check_picture_path(args.picture)
    if args.animation:
        check_animation(args.animation)


def _answer(args: Namespace) -> Reply:
    _check_options(args)
    budget = Budget(args.seconds)
    reduction = budget.within(lambda: build(args.formula, vars(args)["from"], args.to, rounds=args.rounds))
    if reduction._graph and args.formula.lower().endswith((".cnf", ".dimacs")):
        warnings.warn(
            "without --from and --to, this is read as a QBF whose free variables are existential", stacklevel=1
        )
    if args.check:
        check = reduction.check(args.check, seconds=budget)
        return Reply(check, ANSWERED if check.valid else CHECK_FAILED)
    if not args.solve:
        reduction._layout.check_size()
        _write_boards(reduction, args)
        return Reply(reduction)
    reduction._puzzle.layout(args.rounds or 1).check_size()  # no answer can make the boards smaller
    solution = solve(reduction, stage=args.stage, max_states=args.max_states, seconds=budget, replay=not args.no_replay)
    if args.output and _has_game(solution, args.output) and solution.record:
        write_record(solution.record, args.output)
    _write_boards(solution.reduction or reduction, args)
    if args.animation and _has_game(solution, args.animation):
        save_animation(solution.diagrams(), args.animation)
    return Reply(solution, UNKNOWN if solution.answer == "unknown" else ANSWERED)


def _has_game(solution: Solution, path: str) -> bool:
    if solution.answer != "yes":
        note_unwritten(path, solution.answer)
    elif solution.obstacle and not solution.record:
        raise type(solution.obstacle)(f"the answer is yes, but {path} was not written: {solution.obstacle}")
    return solution.answer == "yes"


def _write_boards(reduction: Reduction, args: Namespace) -> None:
    if args.picture:
        reduction.diagram().save(args.picture)
    if args.board:
        write_text(args.board, f"{reduction.start}\n")
    if args.goal:
        write_text(args.goal, f"{reduction.goal}\n")


def main(argv: Sequence[str] | None = None) -> int:
    return _parser().run(_answer, argv)


if __name__ == "__main__":
    exit_at_once(main())
