"""Time this checkout beside another release, and other topologies beside rectangles.

    python benchmarks/compare.py [--other FOLDER] [--rounds N]

FOLDER holds the other release, as `git archive REVISION | tar -x -C FOLDER` writes it. Each round runs both, one after
the other, and ratios are taken within rounds. Needs a Unix-like system.
"""

import argparse
import compileall
import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from measuring import MACHINE, Usage, measure_program, summary

HERE = Path(__file__).parent.parent
BOUNDS = "toolkit.bounds 4 4"
JOBS = (
    BOUNDS,
    "toolkit.states 2 2",
    "toolkit.states 2 5",
    "toolkit.solve 2 3 --game threes",
    "toolkit.states 4 4 --target 32 --store STORE",
)
WARM_UP = ("toolkit.states 2 3 --store STORE", "toolkit.states 2 3", "toolkit.solve 2 2 --game threes")
# Each board, the rectangle with as many cells, and where both stop.
TOPOLOGIES = (
    ((3, 3), {"walls": [(1, 1)]}, (2, 4), None),
    ((3, 4), {"walls": [(1, 1), (1, 2)]}, (2, 5), 32),
    ((4, 4), {"walls": [(1, 1), (1, 2), (2, 1), (2, 2)]}, (3, 4), 32),
    ((2, 2), {"depth": 2}, (2, 4), None),
    ((2, 3), {"depth": 2}, (3, 4), 32),
    ((2, 2), {"depth": 4}, (4, 4), 16),
)


def measure_in(folder: Path, job: str) -> Usage:
    os.chdir(folder)  # `python -m` looks here first
    with tempfile.TemporaryDirectory() as store:
        return measure_program([sys.executable, "-m", *job.replace("STORE", store).split(), "--json"])


def beside(other: Path, rounds: int) -> None:
    compileall.compile_dir(other / "toolkit", quiet=2)  # as `measuring` does here
    for folder in (other, HERE):
        for job in WARM_UP:
            measure_in(folder, job)
    print(f"{'':46}{'other':>18}{'this':>18}  time and memory over the other's")
    for job in JOBS:
        pairs = [(measure_in(other, job), measure_in(HERE, job)) for _ in range(rounds)]
        if job != BOUNDS:  # bounds get tighter from release to release
            assert all(old.report == new.report for old, new in pairs), "the answers differ"
        sides = [
            f"{median(u.wall for u in side):8.2f} s{max(u.megabytes for u in side):5.0f} MB"
            for side in zip(*pairs, strict=True)
        ]
        slower, larger = (
            [getattr(new, name) / getattr(old, name) for old, new in pairs] for name in ("wall", "megabytes")
        )
        print(f"{job:46}{''.join(sides)}  {summary(slower, '')}; {summary(larger, '')}", flush=True)


def topologies(rounds: int) -> None:
    """In this process and on one thread, by CPU time."""
    from toolkit.games import Rules, get_rules
    from toolkit.solve import solve
    from toolkit.states import count_states

    def nanoseconds(size: tuple[int, int], rules: Rules, target: int | None) -> tuple[float, float]:
        options, start = {"threads": 1, "progress": False}, time.thread_time()
        states = count_states(*size, rules, target=target, **options).states
        counted = time.thread_time()
        solve(*size, rules, objective=f"win:{target}" if target else "score", keep=False, **options)
        return 1e9 * (counted - start) / states, 1e9 * (time.thread_time() - counted) / states

    nanoseconds((2, 2), get_rules(), None)
    for size, shaping, rectangle, target in TOPOLOGIES:
        rules = get_rules(**shaping)
        runs = [
            (*nanoseconds(size, rules, target), *nanoseconds(rectangle, get_rules(), target)) for _ in range(rounds)
        ]
        figures = []
        for place, name in enumerate(("count", "solve")):
            ratio = summary([run[place] / run[place + 2] for run in runs], "")
            figures.append(f"{name} {median(run[place] for run in runs):.0f} ns, {ratio}")
        print(f"{rules} on {size} to {target}, over {rectangle}: {'; '.join(figures)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--other", type=Path, metavar="FOLDER", help="without it, the topologies are timed")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    print(f"{MACHINE}; medians of {args.rounds} rounds\n")
    if args.other:
        beside(args.other.resolve(), args.rounds)
    else:
        topologies(args.rounds)


if __name__ == "__main__":
    main()
