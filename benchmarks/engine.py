"""Time enumeration and solving beside the baseline, and beside any peer.

    python benchmarks/engine.py [--rounds N] [--peer-states COMMAND] [--peer-solve COMMAND] [--large]

The baseline is one `np.sort` of as many random keys as 3x3 has states. A peer's command should enumerate the 3x3 game,
or solve its chance of a 1024. Each round runs everything once, and ratios are taken within rounds, so that all meet the
same load. Needs a Unix-like system.
"""

import argparse
import shlex
import tempfile
import time
from statistics import median

from measuring import MACHINE, Usage, baseline, measure, measure_program, summary

STATES, SOLVE = "toolkit.states 3 3", "toolkit.solve 3 3 --objective win:1024"
THREADS = "toolkit.states 4 4 --target 16 --threads {}"
SMALL_JOBS = STATES, SOLVE, "toolkit.solve 3 3 --objective score"
LARGE_JOBS = (
    "toolkit.states 2 5",
    "toolkit.states 4 4 --target 32",
    "toolkit.states 2 3 --game threes",
    "toolkit.solve 3 3",
    "toolkit.solve 2 3 --game threes",
    "toolkit.solve 3 3 --game threes --objective win:96",
)


def states_of(job: str, usage: Usage, cache: str) -> int:
    """A solution does not count its states, so count those of its game."""
    if job.startswith("toolkit.solve"):
        job = job.replace("solve", "states").replace("--objective win:", "--target ").replace(" --objective score", "")
        usage = measure(f"{job} --json", cache)
    return usage.report["states"]


def row(name: str, runs: list[Usage], states: int, more: str = "") -> None:
    wall, cpu = median(run.wall for run in runs), median(run.cpu for run in runs)
    megabytes = max(run.megabytes for run in runs)
    print(f"{name:54}{wall:8.2f}{cpu:8.2f}{megabytes:8.0f}{states / wall / 1e6:12.1f}  {more}", flush=True)


def ratios(slower: list[float], faster: list[float]) -> str:
    return summary([one / other for one, other in zip(slower, faster, strict=True)], "")


def gain_of_the_sweep(rounds: int) -> str:
    """Of two threads over one, in a process that has loaded the kernels."""
    from toolkit.states import count_states  # not before: a child's peak memory starts at its parent's

    def seconds(threads: int) -> float:
        start = time.perf_counter()
        count_states(4, 4, target=16, threads=threads, progress=False)
        return time.perf_counter() - start

    seconds(2)
    return summary([seconds(1) / seconds(2) for _ in range(rounds)], "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--peer-states", metavar="COMMAND", action="append", default=[], help="may be repeated")
    parser.add_argument("--peer-solve", metavar="COMMAND", action="append", default=[], help="may be repeated")
    parser.add_argument("--large", action="store_true", help="also run larger jobs in memory, once each")
    args = parser.parse_args()
    peers = {STATES: args.peer_states, SOLVE: args.peer_solve}
    runs: dict[str, list[Usage]] = {job: [] for job in (*SMALL_JOBS, THREADS.format(1), THREADS.format(2))}
    peer_runs: dict[str, list[Usage]] = {command: [] for commands in peers.values() for command in commands}
    with tempfile.TemporaryDirectory() as cache:
        first, sorts = [measure(job, cache) for job in (STATES, SOLVE)], []
        for _ in range(args.rounds):
            sorts.append(baseline())
            for job, usages in runs.items():
                usages.append(measure(f"{job} --json", cache))
            for command, usages in peer_runs.items():
                usages.append(measure_program(shlex.split(command)))
        print(f"{MACHINE}; medians of {args.rounds} rounds; the baseline takes {summary(sorts, ' s')}\n")
        print(f"{'':54}{'wall s':>8}{'CPU s':>8}{'peak MB':>8}{'M states/s':>12}")
        for job, usages in runs.items():
            states, walls = states_of(job, usages[0], cache), [usage.wall for usage in usages]
            if job in SMALL_JOBS:
                row(job, usages, states, f"{ratios(walls, sorts)} times the baseline")
            else:
                gain = ratios([usage.wall for usage in runs[THREADS.format(1)]], walls)
                row(job, usages, states, f"{gain} times as fast" if job[-1] == "2" else "")
            for command in peers.get(job, ()):
                cpu = ratios([usage.cpu for usage in peer_runs[command]], [usage.cpu for usage in usages])
                row(f"  {command[-50:]}", peer_runs[command], states, f"{cpu} times our CPU")
        for job, usage in zip((STATES, SOLVE), first, strict=True):
            row(f"{job}, compiling", [usage], states_of(job, runs[job][0], cache))
        if args.large:
            measure("toolkit.states 2 2 --game threes", cache)
            measure("toolkit.solve 2 2 --game threes", cache)
        for job in LARGE_JOBS if args.large else ():
            usage = measure(f"{job} --json", cache)
            row(job, [usage], states_of(job, usage, cache))
    print(f"\nwithout start-up, two threads are {gain_of_the_sweep(args.rounds)} times as fast as one")


if __name__ == "__main__":
    main()
