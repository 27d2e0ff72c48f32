"""Can a goal be reached within K moves? A yes brings a game or a strategy, and a no can bring a DRAT proof."""

import re
from argparse import Namespace
from collections.abc import Sequence

from toolkit._budget import Budget, exit_at_once
from toolkit._cli import ANSWERED, UNKNOWN, Command, Reply, cards, check_not_empty, note_unwritten, tile
from toolkit._results import alternatives
from toolkit.errors import InputError
from toolkit.formats import write_record
from toolkit.formats.text import check_outputs
from toolkit.sat import (
    AIDS,
    SOLVERS,
    Answer,
    Question,
    ask,
    check_model,
    check_strategy,
    decide,
    encode,
    write_strategy,
)
from toolkit.sat.solvers import DEFAULT, DEFAULT_FOR_QBF

EXAMPLES = """
  python -m toolkit.sat 4x4 --tile 32 --moves 9 -o game.txt
  python -m toolkit.sat 4x4 --tile 32 --moves 8 --dimacs no.cnf --proof no.drat
  python -m toolkit.sat 4x4 --tile 64 --shortest
  python -m toolkit.sat 4x4 --game threes --goal "3 ? 3 ?/? 3 ? 3/3 ? 3 ?/? 3 ? 3" --over --moves 7
  python -m toolkit.sat "4 2 ./. 2 8" --tile 16 --moves 4 --spawns hostile --strategy tree.json
  python -m toolkit.sat board.txt --tile 256 --moves 12 --spawns script.txt --solver direct
  python -m toolkit.sat 2x2 --depth 2 --wall 0,0 --tile 16 --shortest
"""
_SOLVING = ("solver", "shortest", "seconds", "proof")


def _parser() -> Command:
    command = Command("toolkit.sat", __doc__, EXAMPLES)
    command.add_board("a file, - for standard input, the board itself, or a shape such as 4x4 for any legal opening")
    add = command.add_argument_group("the question; all goals that are given must hold at once").add_argument
    add("--tile", type=tile, metavar="T", help="goal: this tile, or a larger one")
    add("--goal", metavar="PATTERN", help="goal: this board, in which ? stands for any cell; or `over`")
    add("--over", action="store_true", help="goal: the game is over")
    add("--moves", type=int, metavar="K", help="at most K moves; optional with --shortest")
    add("--spawns", default="helpful", metavar="S", help="helpful (the default), none, hostile, or a script file")
    command.add_cards()
    add = command.add_argument_group("the search").add_argument
    add(
        "--solver", metavar="NAME", help=f"{alternatives(SOLVERS)}; default: {DEFAULT}, or if hostile {DEFAULT_FOR_QBF}"
    )
    add("--shortest", action="store_true", help="find the fewest moves")
    add("--seconds", type=float, metavar="N", help="answer `unknown` after N seconds")
    add("--without", metavar="AIDS", help=f"encode without `all`, or some, of: {','.join(AIDS)}")
    add("--force", action="store_true", help="build a formula past the size limit")
    add("--quiet", action="store_true", help="show no progress")
    add = command.add_argument_group("evidence").add_argument
    add("-o", "--output", metavar="RECORD", help="write the game of a yes")
    add("--strategy", metavar="F", help="write the strategy of a yes against hostile spawns, as JSON")
    add("--dimacs", "--qdimacs", metavar="F", help="write the formula: DIMACS, or QDIMACS for hostile spawns")
    add("--proof", metavar="F", help="write the DRAT proof of a no")
    add = command.add_argument_group("instead of a search").add_mutually_exclusive_group().add_argument
    add("--no-solve", action="store_true", help="only build the formula, and print its size")
    add("--model", metavar="F", help="decode an outside solver's model of the formula")
    add("--check", metavar="F", help="check a strategy that --strategy wrote")
    return command


def _question(args: Namespace) -> Question:
    return ask(
        args.board,
        tile=args.tile,
        goal=args.goal,
        over=args.over,
        moves=args.moves,
        game=Command.rules(args),
        spawns=args.spawns,
        deck=cards(args.deck, glued=True),
        next=cards(args.next),
        shape=Command.size(args),
        notation=args.notation,
    )


def _aids(without: str | None) -> list[str]:
    dropped = [aid for word in re.findall(r"[^\s,]+", without or "") for aid in (AIDS if word == "all" else [word])]
    return [*(aid for aid in AIDS if aid not in dropped), *(aid for aid in dropped if aid not in AIDS)]


def _check_options(args: Namespace) -> None:
    check_not_empty(args, "board")
    instead = next((name for name in ("no_solve", "model", "check") if getattr(args, name)), None)
    unused = {None: (), "no_solve": (*_SOLVING, "output", "strategy")}.get(instead, (*_SOLVING, "dimacs"))
    for name in unused:
        if getattr(args, name) not in (None, False):
            raise InputError(f"--{name} does not go with --{instead}".replace("_", "-"))
    if args.strategy is not None and args.spawns.lower() != "hostile":
        raise InputError("--strategy needs --spawns hostile; with other spawns the evidence is a game (-o RECORD)")
    check_outputs(
        {"the record": args.output, "the strategy": args.strategy, "the formula": args.dimacs, "the proof": args.proof},
        {
            "the board": args.board,
            "the goal": args.goal,
            "the script": args.spawns,
            "the evidence": args.model or args.check,
        },
    )


def _answer(args: Namespace) -> Reply:
    _check_options(args)
    budget, aids = Budget(args.seconds), _aids(args.without)
    question = budget.within(lambda: _question(args))
    if args.no_solve:
        encoding = encode(question, aids=aids, force=args.force)
        if args.dimacs is not None:
            encoding.write(args.dimacs)
        return Reply(encoding)
    if args.model:
        answer = check_model(question, args.model, aids=aids, force=args.force)
    elif args.check:
        answer = check_strategy(question, args.check)
    else:
        answer = decide(
            question,
            solver=args.solver,
            shortest=args.shortest,
            seconds=budget,
            dimacs=args.dimacs,
            proof=args.proof,
            aids=aids,
            force=args.force,
            progress=not args.quiet,
        )
    _write_evidence(args, answer)
    return Reply(answer, UNKNOWN if answer.answer == "unknown" else ANSWERED)


def _write_evidence(args: Namespace, answer: Answer) -> None:
    if answer.record and args.output is not None:
        write_record(answer.record, args.output)
    if answer.strategy and args.strategy is not None:
        write_strategy(answer.strategy, args.strategy)
    for path in (args.output, args.strategy):
        if path is not None and not answer.record:
            note_unwritten(path, answer.answer)


def main(argv: Sequence[str] | None = None) -> int:
    return _parser().run(_answer, argv)


if __name__ == "__main__":
    exit_at_once(main())
