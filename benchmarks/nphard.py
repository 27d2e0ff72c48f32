"""Time reductions.nphard: its targets, how the search grows, and the loop back through toolkit.sat.

    python benchmarks/nphard.py [compact] [targets] [growth] [loop] [--rounds N] [--seconds N]

Each search of `growth` and `loop` gets N seconds. The last rows of `loop` need --seconds 600, and 8 GB.
"""

import argparse
import tempfile
from collections.abc import Iterable, Iterator
from itertools import count, filterfalse, islice, product, repeat
from pathlib import Path
from random import Random
from statistics import median

from measuring import MACHINE, measure, summary
from pysat.solvers import Solver

from reductions.nphard import build, solve
from toolkit.formats import Cnf
from toolkit.games import Board, get_rules
from toolkit.sat import Question, ask, decide

EIGHT_CLAUSES = Cnf(3, tuple(product((1, -1), (2, -2), (3, -3))))
HARDEST_SEED = 201  # of the false formulas among the first 1,000 seeds, this one has the most plays
COMMANDS = [
    ("eight", "--solve", "30 s, 2 GB"),
    ("eight", "--solve --game threes", "30 s, 2 GB"),
    ("eight", "--solve --spawns none", ""),
    ("uf20", "", "10 s"),
    ("uf20", "--play", "60 s"),
    ("uf20", "--play --game threes", "60 s"),
]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def random_3cnf(variables: int, clauses: int, seed: int) -> Cnf:
    rng = Random(seed)
    picks = (rng.sample(range(1, variables + 1), 3) for _ in range(clauses))
    return Cnf(variables, tuple(tuple(rng.choice((variable, -variable)) for variable in pick) for pick in picks))


def is_satisfiable(formula: Cnf) -> bool:
    with Solver(bootstrap_with=formula.clauses) as solver:
        return solver.solve()


def like_uf20() -> Cnf:
    """As SATLIB made uf20-91: uniform 3-CNF, kept if satisfiable."""
    formulas = (random_3cnf(20, 91, seed) for seed in range(100))
    return next(filter(is_satisfiable, formulas))


def write_formula(formula: Cnf, path: Path) -> None:
    lines = [" ".join(map(str, (*clause, 0))) for clause in formula.clauses]
    path.write_text("\n".join([f"p cnf {formula.variables} {len(lines)}", *lines]))


def compact(args: argparse.Namespace) -> None:
    """Each round searches another seeded formula."""
    row("formulas", "board", "boards met", "wall time", "CPU time", "peak memory", "target")
    with tempfile.TemporaryDirectory() as folder:

        def report(label: str, formulas: Iterable[Cnf], option: str, target: str, cold: bool = False) -> None:
            runs, path = [], Path(folder, "f.cnf")
            for formula in islice(formulas, args.rounds):
                write_formula(formula, path)
                command = f"reductions.nphard {path} --construction compact {option} --json --no-board"
                runs.append(measure(command, tempfile.mkdtemp(dir=folder) if cold else ""))
            said, boards = runs[0].report, sorted(run.report["boards"] or 0 for run in runs)
            times = summary([run.wall for run in runs], " s"), summary([run.cpu for run in runs], " s")
            memory = f"{max(run.megabytes for run in runs):.0f} MB"
            met = f"{boards[0]:,} to {boards[-1]:,}" if boards[0] else ""
            row(f"{label} {option}", f"{said['rows']}x{said['cols']}", met, *times, memory, target)

        def seeded() -> Iterator[Cnf]:
            return (random_3cnf(12, 52, seed) for seed in count())

        report("12 variables, 52 clauses, true", filter(is_satisfiable, seeded()), "--solve", "30 s, 2 GB")
        report("the same, false", filterfalse(is_satisfiable, seeded()), "--solve", "30 s, 2 GB")
        report("the same, false, hardest", [random_3cnf(12, 52, HARDEST_SEED)], "--solve", "30 s, 2 GB")
        report("uf20.cnf", repeat(like_uf20()), "--play", "5 s")
        report("the same, compiling", repeat(like_uf20()), "--play", "5 s", cold=True)


def targets(args: argparse.Namespace) -> None:
    formulas = {"eight": EIGHT_CLAUSES, "uf20": like_uf20()}
    row("command", f"wall time of {args.rounds} runs", "peak memory", "target")
    with tempfile.TemporaryDirectory() as folder:
        for name, formula in formulas.items():
            write_formula(formula, Path(folder, name))

        def report(label: str, command: str, target: str, cold: bool = False) -> None:
            caches = [tempfile.mkdtemp(dir=folder) if cold else "" for _ in range(args.rounds)]
            runs = [measure(f"reductions.nphard {command}", cache) for cache in caches]
            row(label, summary([run.wall for run in runs], " s"), f"{max(r.megabytes for r in runs):.0f} MB", target)

        for name, options, target in COMMANDS:
            report(f"{name}.cnf {options}", f"{folder}/{name} {options}", target)
        report("eight.cnf --solve, compiling", f"{folder}/eight --solve", "30 s, 2 GB", cold=True)


def growth(args: argparse.Namespace) -> None:
    row("variables", "clauses", "board", "decided of 5", "boards, median", "boards, most", "seconds, most")
    solve(build([[1]]))  # load the kernels
    for variables, clauses in (3, 8), (4, 12), (5, 16), (6, 20):
        found = [solve(build(random_3cnf(variables, clauses, seed)), seconds=args.seconds) for seed in range(5)]
        boards, (rows, cols) = [solution.boards for solution in found], found[0].reduction.shape
        decided = sum(solution.answer != "unknown" for solution in found)
        figures = f"{median(boards):,}", f"{max(boards):,}", f"{max(solution.seconds for solution in found):.2f}"
        row(variables, clauses, f"{rows}x{cols}", decided, *figures)


def door(slides: str) -> Question:
    """The corner of the board of (x1) that holds the door and the goal, just as the route tries the door."""
    board, rules = build([[1]]).board, get_rules()
    for direction in slides:
        after = rules.slide(board, direction)
        board = after.board.with_ranks({after.entries[0]: 1})
    return ask(Board(tuple(line[25:] for line in board.ranks[16:]), board.tiles), tile=2048, moves=5)


def loop_questions() -> Iterator[tuple[str, Question, str]]:
    def whole(formula: Cnf, game: str, construction: str = "routes") -> tuple[Question, str]:
        reduction = build(formula, game, construction=construction)
        question = ask(reduction.board, game=game, tile=reduction.target, moves=reduction.most_moves)
        return question, "yes" if is_satisfiable(formula) else "no"

    yield "(x1), compact", *whole(Cnf(1, ((1,),)), "2048", "compact")
    yield "(x1)(not x1), compact", *whole(Cnf(1, ((1,), (-1,))), "2048", "compact")
    yield "(x1 or x2)(not x1), compact", *whole(Cnf(2, ((1, 2), (-1,))), "2048", "compact")
    yield "empty formula", *whole(Cnf(0, ()), "2048")
    yield "one variable, no clause", *whole(Cnf(1, ()), "2048")
    yield "open door and goal", door("RURULUR"), "yes"
    yield "shut door and goal", door("LULDRULUR"), "no"
    yield "(x1), too few moves", whole(Cnf(1, ((1,),)), "2048")[0].within(5), "no"
    yield "(x1)", *whole(Cnf(1, ((1,),)), "threes")
    yield "(x1)(not x1)", *whole(Cnf(1, ((1,), (-1,))), "threes")


def loop(args: argparse.Namespace) -> None:
    row("board of", "game", "size", "moves", "variables", "clauses", "answer", "seconds")
    for name, question, expected in loop_questions():
        found = decide(
            question, solver="minisat22", shortest=True, aids=("sharing", "pruning"), force=True, seconds=args.seconds
        )
        if found.answer not in (expected, "unknown"):
            raise SystemExit(f"{name}: the board's CNF says {found.answer}")
        figures = f"{found.variables or 0:,}", f"{found.clauses or 0:,}", found.answer, f"{found.seconds:.1f}"
        row(name, question.rules, "x".join(map(str, question.shape)), question.moves, *figures)


def main() -> None:
    parts = {part.__name__: part for part in (compact, targets, growth, loop)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help="default: all")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=20)
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"no such part: {unknown.pop()}")
    print(MACHINE)
    for name, part in parts.items():  # in this order: a child's peak memory starts at this process's
        if name in (args.parts or parts):
            print(f"\n== {name}")
            part(args)


if __name__ == "__main__":
    main()
