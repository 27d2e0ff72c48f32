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
from pathlib import Path
from statistics import median

from measuring import MACHINE, Usage, measure, measure_program, summary

HERE = Path(__file__).parent.parent
JOBS = (
    "toolkit.bounds 4 4",
    "toolkit.states 2 2",
    "toolkit.states 2 5",
    "toolkit.solve 2 3 --game threes",
    "toolkit.states 4 4 --target 32 --store STORE",
)
WARM_UP = ("toolkit.states 2 3 --store STORE", "toolkit.states 2 3", "toolkit.solve 2 2 --game threes")
# The rectangle comes first. Each job is large enough to hide the start-up, which is taken off too.
TOPOLOGIES = (
    "3 3",
    "3 4 --wall 1,1 --wall 1,2 --target 256",
    "4 4 --wall 1,1 --wall 1,2 --wall 2,1 --wall 2,2 --target 32",
    "4 4 --wall 0,1 --target 16",
    "2 3 --depth 2 --target 64",
    "2 2 --depth 4 --target 16",
    "2 2 --depth 2 --odds 2:0.5,4:0.3,8:0.1,64:0.1",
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
        assert all(old.report == new.report for old, new in pairs), "the answers differ"
        sides = [
            f"{median(u.wall for u in side):8.2f} s{max(u.megabytes for u in side):5.0f} MB"
            for side in zip(*pairs, strict=True)
        ]
        time, memory = (
            [getattr(new, name) / getattr(old, name) for old, new in pairs] for name in ("wall", "megabytes")
        )
        print(f"{job:46}{''.join(sides)}  {summary(time, '')}; {summary(memory, '')}", flush=True)


def topologies(rounds: int) -> None:
    os.chdir(HERE)
    measure("toolkit.solve 2 2")
    for command in ("states", "solve"):
        jobs = {job: job.replace("--target ", "--objective win:") if command == "solve" else job for job in TOPOLOGIES}
        states = {job: measure(f"toolkit.states {job} --json").report["states"] for job in jobs}
        seconds: dict[str, list[float]] = {job: [] for job in jobs}
        for _ in range(rounds):
            start_up = measure(f"toolkit.{command} 2 2").wall
            for job, asked in jobs.items():
                score = " --objective score" * (command == "solve" and "--objective" not in asked)
                seconds[job].append((measure(f"toolkit.{command} {asked}{score}").wall - start_up) / states[job])
        for job, times in seconds.items():
            ratio = summary([one / other for one, other in zip(times, seconds[TOPOLOGIES[0]], strict=True)], "")
            print(
                f"{command:7}{jobs[job]:70}{states[job]:13,} states{1e9 * median(times):5.0f} ns  {ratio}", flush=True
            )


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
