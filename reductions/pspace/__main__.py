"""Turn a QBF into a constraint graph, and that into a game of 2048 whose spawns come from a blind oracle.

The goal board can be reached exactly if the formula is true. Without options, the sizes of the stages are printed.
"""

from argparse import Namespace
from collections.abc import Sequence

from reductions.ncl import draw_graph
from reductions.ncl.drawing import graph_size
from reductions.pspace import GADGETS, Reduction, Solution, draw_gadget, draw_game, reduce_qbf, solve
from reductions.pspace.drawing import gadget_size, game_size
from reductions.pspace.results import STAGES
from toolkit._budget import Budget, exit_at_once
from toolkit._cli import ANSWERED, CHECK_FAILED, UNKNOWN, Command, Reply, check_not_empty, note_unwritten
from toolkit._results import Result
from toolkit.draw.figures import check_picture_path, new_figure, save_figure
from toolkit.errors import InputError, TooLarge
from toolkit.formats import write_record
from toolkit.formats.text import check_outputs, write_text

EXAMPLES = """
  printf 'p cnf 2 2\\na 1 0\\ne 2 0\\n1 -2 0\\n-1 2 0\\n' > iff.qdimacs
  python -m reductions.pspace iff.qdimacs
  python -m reductions.pspace iff.qdimacs --solve -o game.txt
  python -m reductions.pspace iff.qdimacs --check game.txt
  python -m reductions.pspace iff.qdimacs --solve --no-replay --picture route.png
  python -m reductions.pspace iff.qdimacs --picture graph.png --show graph
  python -m reductions.pspace --picture gadgets.pdf --show gadgets

For the other direction, from a game to a QBF, see python -m reductions.pspace.membership --help
"""
_STILL_POSSIBLE = "--solve alone still searches the constraint graph, and the sizes need no option"


def _parser() -> Command:
    command = Command("reductions.pspace", __doc__, EXAMPLES)
    command.add_argument("formula", nargs="?", metavar="FORMULA", help="a QDIMACS file, or - for standard input")
    add = command.add_argument_group("deciding").add_argument
    add("--solve", action="store_true", help="search for the goal; a yes is played out in 2048, and replayed")
    add("--stage", choices=STAGES, help="search the constraint graph (the default) or, far more slowly, the board")
    add("--max-states", type=int, metavar="N", help="answer `unknown` after N states")
    add("--seconds", type=float, metavar="N", help="answer `unknown` after N seconds")
    add("--no-replay", action="store_true", help="do not play a yes out in 2048")
    add("-o", "--output", metavar="RECORD", help="write the game of a yes; implies --solve")
    add = command.add_argument_group("checking").add_argument
    add("--check", metavar="RECORD", help="replay a record: its start, every spawn against the oracle, and its end")
    add("--plain", action="store_true", help="with --check: slide by the plain rules, not the compiled ones")
    add = command.add_argument_group("looking").add_argument
    add("--board", metavar="FILE", help="write the start board as text")
    add("--picture", metavar="FILE", help="write a picture: .png, .svg or .pdf; after a yes, with the route")
    shown = f"board (the default), graph, gadgets, or one of them: {', '.join(GADGETS)}. Gadgets need no formula"
    add("--show", choices=("board", "graph", "gadgets", *GADGETS), type=str.lower, metavar="WHAT", help=shown)
    return command


def _check_options(args: Namespace) -> None:
    given = [name for name, value in vars(args).items() if value is not None and value is not False]
    check_not_empty(args, "formula")
    args.solve |= args.output is not None
    needs = {"stage": "solve", "max_states": "solve", "no_replay": "solve", "plain": "check", "show": "picture"}
    for name, needed in (needs if args.check else needs | {"seconds": "solve"}).items():
        if name in given and not getattr(args, needed):
            raise InputError(f"--{name} needs --{needed}".replace("_", "-"))
    if args.check and args.solve:
        raise InputError("--check does not go with --solve or -o")
    if args.no_replay and args.output:
        raise InputError("-o does not go with --no-replay: only a record that the referee has replayed is written")
    if args.formula is None and (args.show in (None, "board", "graph") or args.solve or args.check or args.board):
        raise InputError("give a FORMULA; only pictures of gadgets need none. --help has examples")
    if args.formula == args.check == "-":
        raise InputError("standard input can hold the formula or the record, not both")
    outputs = {"the record": args.output, "the board": args.board, "the picture": args.picture}
    check_outputs(outputs, {"the formula": args.formula, "the record to check": args.check})
    if args.picture:
        check_picture_path(args.picture)


class _Drawn(Result):
    def __init__(self, path: str) -> None:
        self._path = path

    def __str__(self) -> str:
        return f"wrote {self._path}"

    def to_json(self) -> dict[str, str]:
        return {"picture": self._path}


def _answer(args: Namespace) -> Reply:
    _check_options(args)
    budget = Budget(args.seconds)
    if args.formula is None:
        _draw_gadgets(args.show, args.picture)
        return Reply(_Drawn(args.picture))
    reduction = budget.within(lambda: reduce_qbf(args.formula))
    _check_sizes(args, reduction)
    if args.picture and not args.solve:
        _draw(reduction, args.show or "board", args.picture)
    if args.board:
        write_text(args.board, f"{reduction.game.board()}\n")
    if args.check:
        check = reduction.check(args.check, plain=args.plain, seconds=budget)
        return Reply(check, ANSWERED if check.valid else CHECK_FAILED)
    if not args.solve:
        return Reply(reduction)
    solution = solve(
        reduction,
        stage=args.stage or "graph",
        max_states=args.max_states,
        seconds=budget,
        replay=not args.no_replay,
    )
    if args.picture:
        _draw(reduction, args.show or "board", args.picture, solution.flips or ())
    if args.output:
        _write_record(solution, args.output)
    return Reply(solution, UNKNOWN if solution.answer == "unknown" else ANSWERED)


def _check_sizes(args: Namespace, reduction: Reduction) -> None:
    try:
        if args.output:
            reduction.game.check_record_size(reduction.fewest_rounds)
        if args.board or args.check or (args.picture and args.show in (None, "board")):
            reduction.game.check_board_size()
        if args.stage == "board":
            reduction.game.check_search_size()
        if args.show == "graph":
            graph_size(reduction.graph)
    except TooLarge as error:
        raise TooLarge(f"{error}; {_STILL_POSSIBLE}") from None


def _write_record(solution: Solution, path: str) -> None:
    if solution.record:
        write_record(solution.record, path)
    elif solution.obstacle:
        raise type(solution.obstacle)(f"the formula is true, but {path} was not written: {solution.obstacle}")
    else:
        note_unwritten(path, solution.answer)


def _draw(reduction: Reduction, what: str, path: str, flips: Sequence[int] = ()) -> None:
    if what == "board":
        ax = new_figure(game_size(reduction.game, bool(flips))).subplots()
        save_figure(draw_game(reduction.game, ax, flips=flips), path)
    elif what == "graph":
        ax = new_figure(graph_size(reduction.graph)).subplots()
        ax.set_title("The formula is true exactly if the three marked edges, and no others, can end up turned")
        save_figure(draw_graph(reduction.graph, ax, marked=reduction.goal), path)
    else:
        _draw_gadgets(what, path)


def _draw_gadgets(what: str, path: str) -> None:
    names = GADGETS if what == "gadgets" else (what,)
    widths, heights = zip(*map(gadget_size, names), strict=True)
    figure = new_figure((max(widths), sum(heights)))
    for name, axes in zip(names, figure.subplots(len(names), 2, squeeze=False, height_ratios=heights), strict=True):
        draw_gadget(name, axes)
    save_figure(figure, path)


def main(argv: Sequence[str] | None = None) -> int:
    return _parser().run(_answer, argv)


if __name__ == "__main__":
    exit_at_once(main())
