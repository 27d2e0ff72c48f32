"""Time `decide` on uniform samples of the superset, in CPU seconds and with the referee's replay.

python benchmarks/reach.py [--small N] [--large N] [--seed N] [--seconds N]
"""

import argparse
import resource
import sys
import tempfile
import time
from collections import defaultdict
from statistics import mean, median

from measuring import MACHINE, measure

from toolkit.reach import Superset, decide
from toolkit.reach.api import DEFAULT_SECONDS
from toolkit.replay import replay

TARGETS = {(3, 3): "a yes in 20 ms", (4, 4): "a yes in 10 s, under 2% unknown, 2 GB"}
SHORT_GAME = "toolkit.reach 0000100021003210"


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.1f} ms"


def report(shape: tuple[int, int], samples: int, seed: int, seconds: float) -> None:
    superset, times, replays = Superset(*shape), defaultdict(list), []
    decide([[2] + [0] * (shape[1] - 1)] * shape[0])  # loads the kernels, and builds the tables of this shape
    for index in range(samples):
        board, start = superset.sample(index, seed), time.process_time()
        decision = decide(board, seconds=seconds)
        times[decision.answer].append(time.process_time() - start)
        if decision.record:  # once more, to tell its share
            start = time.process_time()
            replay(decision.record)
            replays.append(time.process_time() - start)
    yes, no, unknown = times["yes"], times["no"], times["unknown"]
    of_yes = [duration(figure) for figure in (mean(yes), mean(replays), median(yes), max(yes))] if yes else [""] * 4
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    counts = f"{samples:,} | {len(yes):,} | {len(unknown):,} ({len(unknown) / samples:.1%})"
    of_no = duration(mean(no)) if no else ""
    row = f"{shape[0]}x{shape[1]} | {counts} | {' | '.join(of_yes)} | {of_no} | {megabytes:.0f} MB"
    print(f"| {row} | {TARGETS.get(shape, '')} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--small", type=int, default=1000, help="samples of 3x3")
    parser.add_argument("--large", type=int, default=300, help="samples of 4x3, and of 4x4")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=DEFAULT_SECONDS, help="after which a board is unknown")
    args = parser.parse_args()
    print(MACHINE)
    with tempfile.TemporaryDirectory() as folder:
        first, second = measure(SHORT_GAME, cache=folder), measure(SHORT_GAME, cache=folder)
    print(f"the command on a short game, CPU time: {first.cpu:.1f} s with compiling, then {second.cpu:.1f} s")
    measure(SHORT_GAME)  # compiles, if need be, outside this process and its peak memory
    print("| board | samples | yes | unknown | mean yes | its replay | median | slowest | mean no | memory | target |")
    for shape, samples in ((3, 3), args.small), ((4, 3), args.large), ((4, 4), args.large):
        report(shape, samples, args.seed, args.seconds)


if __name__ == "__main__":
    main()
