"""Turn a CNF formula into a board on which a fixed tile can be made exactly if the formula is satisfiable."""

import os
import re
import warnings
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from reductions.nphard import Explanation, Reduction, Solution, build, draw_routes, explain, play, solve
from reductions.nphard.api import CONSTRUCTIONS, SPAWNS, as_cnf, checked_shape
from reductions.nphard.drawing import save_reduction
from reductions.nphard.results import MAX_WRITTEN_CELLS, check_diagram, check_written
from reductions.nphard.routes_drawing import graph_inches
from toolkit._budget import Budget, exit_at_once
from toolkit._cli import ANSWERED, UNKNOWN, Command, Reply, note_unwritten, tile
from toolkit._results import Result, parts_text
from toolkit.draw.figures import check_picture_path, new_figure, save_figure
from toolkit.errors import InputError, OutOfBudget
from toolkit.formats import write_record
from toolkit.formats.dimacs import parse_model, read_model
from toolkit.formats.text import check_outputs, place, quoted
from toolkit.replay.exports import check_animation, save_animation

_QUICK = {"routes": (10, 40), "compact": (12, 160)}  # the variables and literals that the search suits
_EXAMPLES = """
  printf 'p cnf 2 2\\n1 2 0\\n-1 0\\n' > f.cnf                 (x1 or x2) and (not x1)
  python -m reductions.nphard f.cnf --construction compact --solve --explain -o game.txt
                                                            let the game decide it, on a board of 11x16
  python -m toolkit.replay game.txt                         check that game
  python -m reductions.nphard f.cnf --construction compact --solve --picture board.tex --animation game.gif
  python -m reductions.nphard f.cnf --solve --game threes --picture board.png
  python -m reductions.nphard f.cnf --solve --spawns none --count
  python -m reductions.nphard uf20-01.cnf --play            too large to search: play python-sat's assignment
  cadical f.cnf > f.out; python -m reductions.nphard f.cnf --assignment f.out

The search takes time exponential in the formula. It suits up to about 10 variables and 40 literals, or on a compact
board 12 variables and 160 literals.
"""


@dataclass(frozen=True)
class _Output(Result):
    result: Reduction | Solution
    explanation: Explanation | None
    with_board: bool

    def __str__(self) -> str:
        return parts_text([str(self.result), self.explanation])

    def _parts(self) -> list[object]:
        return [*self.result._parts(), self.explanation]

    def to_json(self) -> dict[str, Any]:
        explained = {"explanation": self.explanation.to_json()} if self.explanation else {}
        return {**explained, **self.result.to_json(board=self.with_board)}


def _parser() -> Command:
    parser = Command("reductions.nphard", __doc__, _EXAMPLES)
    add = parser.add_argument
    add("formula", metavar="FORMULA", help="a DIMACS CNF file, or - for standard input")
    add(
        "--construction",
        type=str.lower,
        choices=CONSTRUCTIONS,
        default="routes",
        help="compact: a small board, for 2048 with spawns; default: routes, for any game and the tile 2048",
    )
    parser.add_rules(("2048", "threes", "threes-kylen314", "fives"))
    add(
        "--spawns",
        type=str.lower,
        choices=SPAWNS,
        default="any",
        metavar="S",
        help="none, for 2048 without spawns; default: any, as one board serves random, helpful and hostile spawns",
    )
    add(
        "--tile",
        type=tile,
        metavar="T",
        help="the target; default: 2048, 768 in Threes!, 1280 in Fives, 131072 if compact",
    )
    ways = parser.add_mutually_exclusive_group().add_argument
    ways("--solve", action="store_true", help="search the game, against every spawn; python-sat is the cross-check")
    ways("--play", action="store_true", help="no search: play the slides of python-sat's assignment")
    own = 'as --play, with your own true literals (--assignment="-1 2"), or a file with the output of a SAT solver'
    ways("--assignment", metavar="LITERALS|FILE", help=own)
    add("--count", action="store_true", help="with --solve: go on after a win, and count the won boards")
    add("--seconds", type=float, metavar="N", help="give up after this long, and answer unknown")
    add(
        "-o",
        "--output",
        metavar="RECORD",
        help=f"write the winning game or, if none is sought, the board alone; up to {MAX_WRITTEN_CELLS:,} cells",
    )
    add("--picture", metavar="FILE", help="draw the board and the play: .png, .svg, .pdf, or TikZ as .tex or .tikz")
    add("--explain", action="store_true", help="compact: say what each move decides; for a no, where a play sticks")
    add("--animation", metavar="FILE", help="compact: show that play move by move, as .gif or .html")
    add("--graph", metavar="FILE", help="routes: draw the route graph")
    add(
        "--no-board",
        action="store_true",
        help=f"leave the board out of the JSON; needed past {MAX_WRITTEN_CELLS:,} cells",
    )
    add("--quiet", action="store_true", help="show no progress")
    return parser


def _seeks_a_game(args: Namespace) -> bool:
    return args.solve or args.play or args.assignment is not None


def _check_options(args: Namespace) -> None:
    if args.formula == args.assignment == "-":
        raise InputError("standard input can hold the formula or the assignment, not both")
    if args.count and not args.solve:
        raise InputError("--count needs --solve")
    if args.seconds is not None and not _seeks_a_game(args):
        raise InputError("--seconds needs --solve, --play or --assignment")
    if args.explain or args.animation is not None:
        if args.construction != "compact":
            raise InputError("--explain and --animation need --construction compact")
        if not _seeks_a_game(args):
            raise InputError("--explain and --animation need --solve, --play or --assignment")
    if args.graph is not None and args.construction != "routes":
        raise InputError("a compact board has no route graph; --picture draws its benches")
    if args.animation is not None:
        check_animation(args.animation)
    for path in (args.picture, args.graph):
        if path is not None:
            check_picture_path(path)
    outputs = {
        "the record": args.output,
        "the picture": args.picture,
        "the graph": args.graph,
        "the animation": args.animation,
    }
    check_outputs(outputs, {"the formula": args.formula, "the assignment": args.assignment})


def _assignment(text: str) -> list[int]:
    """Literals as solvers print them, the `v` and the final 0 included; or a solver's output, or its file."""
    words = [word for word in re.split(r"[\s,\[\]()]+", text) if word not in ("", "v")]
    if wrong := [word for word in words if not re.fullmatch(r"[-+]?[0-9]{1,10}", word)]:
        if text == "-" or os.path.exists(os.path.expanduser(text)):
            return read_model(text)
        if "\n" in text:
            with place("--assignment"):
                return parse_model(text)
        raise InputError(
            f'--assignment lists the true literals, such as "1 -2 3", and {quoted(wrong[0])} is none. '
            f"It also takes a solver's output, but there is no file {quoted(text)}"
        )
    return [int(word) for word in (words[:-1] if words[-1:] == ["0"] else words)]


def _reduction(args: Namespace) -> Reduction:
    rules, formula = Command.rules(args), as_cnf(args.formula)
    shape = checked_shape(formula, args.spawns, args.construction)
    if args.output is not None:
        check_written(shape, "-o", "without it, --play and --solve still give the slides")
    if args.animation is not None:
        check_diagram(shape, "--animation")
    if args.json and not args.no_board:
        check_written(shape, "the JSON board", "add --no-board")
    construction: str = args.construction
    return build(formula, rules, spawns=args.spawns, tile=args.tile, construction=construction)


def _answer(args: Namespace) -> Reply:
    _check_options(args)
    budget = Budget(args.seconds)
    assignment = None if args.assignment is None else _assignment(args.assignment)
    reduction, solution = budget.within(lambda: _reduction(args)), None
    if args.solve:
        variables, literals = _QUICK[args.construction]
        if reduction.formula.variables > variables or sum(map(len, reduction.formula.clauses)) > literals:
            warnings.warn("the search is exponential, and may not end; see --seconds, or --play", stacklevel=1)
        solution = solve(reduction, count=args.count, seconds=budget, progress=not args.quiet)
    elif _seeks_a_game(args):
        solution = play(reduction, assignment, seconds=budget)
    unknown, explanation = solution is not None and solution.answer == "unknown", None
    shown = args.explain or args.animation is not None or args.picture is not None
    if shown and solution is not None and not unknown and args.construction == "compact":
        explanation = _explanation(solution, budget)
    if not budget.interrupted:
        _write_files(args, reduction, solution, explanation)
    result = reduction if solution is None else solution
    output = _Output(result, explanation if args.explain else None, with_board=not args.no_board)
    return Reply(output, UNKNOWN if unknown else ANSWERED)


def _explanation(solution: Solution, budget: Budget) -> Explanation | None:
    try:
        return budget.within(lambda: explain(solution))
    except OutOfBudget as reason:
        warnings.warn(f"the play is not explained: {reason}", stacklevel=1)
        return None


def _write_files(
    args: Namespace, reduction: Reduction, solution: Solution | None, explanation: Explanation | None
) -> None:
    if args.output is not None:
        if solution is None:
            write_record(reduction.record(), args.output)
            warnings.warn(f"{args.output} holds the board and no moves; --solve or --play adds them", stacklevel=1)
        elif solution.moves is None:
            note_unwritten(args.output, solution.answer)
        else:
            write_record(reduction.record(solution.moves), args.output)
    slides = explanation.slides if explanation else None if solution is None else solution.slides
    if args.picture is not None:
        save_reduction(reduction, slides, args.picture)
    if args.graph is not None:
        save_figure(draw_routes(reduction, slides, new_figure(graph_inches(reduction)).add_subplot()), args.graph)
    if args.animation is not None:
        if explanation:
            save_animation(explanation.timeline, args.animation, progress=not args.quiet)
        else:
            note_unwritten(args.animation, "unknown" if slides is None else "not explained")


def main(argv: Sequence[str] | None = None) -> int:
    return _parser().run(_answer, argv)


if __name__ == "__main__":
    exit_at_once(main())
