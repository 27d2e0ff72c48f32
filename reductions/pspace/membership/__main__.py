"""Write "within 2^K moves" as a QBF by Savitch's halving, for a small game of 2048 or for a constraint graph."""

from argparse import Namespace
from collections.abc import Sequence

from reductions.pspace import reduce_qbf
from reductions.pspace.membership import Savitch, encode_game, encode_graph
from reductions.pspace.membership.encoding import SOLVERS, check_solver
from toolkit._budget import Budget, exit_at_once
from toolkit._cli import ANSWERED, UNKNOWN, Command, Reply, check_not_empty, note_unwritten, tile
from toolkit._results import alternatives
from toolkit.errors import InputError
from toolkit.formats import write_record
from toolkit.formats.text import check_outputs, write_text
from toolkit.sat.solvers import DEPQBF

EXAMPLES = """
  python -m reductions.pspace.membership "2 2/. ." --tile 16 --depth 3 --solve -o game.txt
  python -m reductions.pspace.membership "2 2/4 8" --goal "16 ./. ." --spawns none --depth 2 --solve
  python -m reductions.pspace.membership --formula formula.qdimacs --depth 5 --qdimacs reach.qdimacs
"""


def _parser() -> Command:
    command = Command("reductions.pspace.membership", __doc__, EXAMPLES)
    add = command.add_mutually_exclusive_group(required=True).add_argument
    add("board", nargs="?", metavar="BOARD", help="a file, - for standard input, or the board itself")
    add("--formula", metavar="F", help="instead of a board: the constraint graph that this QDIMACS file reduces to")
    add = command.add_argument
    add("--depth", type=int, required=True, metavar="K", help="at most 2^K moves")
    add("--tile", type=tile, metavar="T", help="the goal of a board: this tile, or a larger one")
    add("--goal", metavar="BOARD", help="the goal of a board: exactly this one")
    add("--spawns", metavar="S", help="helpful (the default) or none")
    add("--qdimacs", metavar="F", help="write the QBF")
    add("--solve", action="store_true", help="decide the QBF")
    add("--solver", metavar="NAME", help=f"{alternatives(SOLVERS)}; by default the first that fits")
    add("--seconds", type=float, metavar="N", help="answer `unknown` after N seconds")
    add("-o", "--output", metavar="RECORD", help="write the game of a yes")
    return command


def _check_options(args: Namespace) -> None:
    def given(*names: str) -> str | None:
        return next((name for name in names if getattr(args, name) is not None), None)

    if args.formula is not None and (name := given("tile", "goal", "spawns", "output")):
        raise InputError(f"--{name} goes with a board, not with --formula")
    if not args.solve and (name := given("solver", "seconds", "output")):
        raise InputError(f"--{name} needs --solve")
    if args.output is not None and args.solver == DEPQBF:
        raise InputError(f"{DEPQBF} gives no game; -o needs another solver")
    check_solver(args.solver)
    check_not_empty(args, "board")
    inputs = {"the board": args.board, "the goal": args.goal, "the formula": args.formula}
    check_outputs({"the QBF": args.qdimacs, "the record": args.output}, inputs)


def _encoding(args: Namespace) -> Savitch:
    if args.formula is None:
        return encode_game(
            args.board, depth=args.depth, tile=args.tile, goal=args.goal, spawns=args.spawns or "helpful"
        )
    reduction = reduce_qbf(args.formula)
    return encode_graph(reduction.graph, reduction.goal, depth=args.depth)


def _answer(args: Namespace) -> Reply:
    _check_options(args)
    budget = Budget(args.seconds)
    qbf = budget.within(lambda: _encoding(args))
    if args.qdimacs is not None:
        write_text(args.qdimacs, budget.within(qbf.qdimacs))
    if not args.solve:
        return Reply(qbf)
    decision = qbf.decide(solver=args.solver, seconds=budget)
    if args.output is not None and decision.record:
        write_record(decision.record, args.output)
    elif args.output is not None:
        note_unwritten(args.output, decision.answer)
    return Reply(decision, UNKNOWN if decision.answer == "unknown" else ANSWERED)


def main(argv: Sequence[str] | None = None) -> int:
    return _parser().run(_answer, argv)


if __name__ == "__main__":
    exit_at_once(main())
