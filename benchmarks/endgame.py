"""Time endgame tables, beside any peer.

    python benchmarks/endgame.py [--rounds N] [--peer COMMAND] [--folder DIR] [--large]

A peer's command should build the table of L3 to 256, with every cell a target cell. Each round runs everything once,
and ratios are taken within rounds, so that all meet the same load. Needs a Unix-like system.
"""

import argparse
import shlex
import sys
import tempfile
from statistics import median

from measuring import MACHINE, Usage, measure_program, summary

L3 = ". 2 . ./. . . ./2 1K 2K 4K/4 32K 16K 8K"  # its slide to the left gives the peer's first afterstate
LATER = "2 . . ./8 2 4 ./32 1K 2K 4K/64 32K 16K 8K"
SNAKE = "2 2 . ./2 2 2 4/512 1K 2K 4K/64K 32K 16K 8K"
IN_MEMORY, STORED, QUERY = "L3 to 256", "L3 to 256, into a store", "a later position, from that store"


def endgame(board: str, options: str) -> Usage:
    return measure_program([sys.executable, "-m", "toolkit.endgame", board, *shlex.split(options), "--json"])


def one_round(folder: str | None) -> dict[str, Usage]:
    with tempfile.TemporaryDirectory(dir=folder) as store:
        return {
            "8 free cells to 256": endgame(SNAKE, "--tile 256 --locked 512"),
            IN_MEMORY: endgame(L3, "--tile 256 --formation L3"),
            STORED: endgame(L3, f"--tile 256 --formation L3 --memory 2G --store {shlex.quote(store)}"),
            QUERY: endgame(LATER, f"--store {shlex.quote(store)}"),
        }


def row(name: str, runs: list[Usage], more: str = "") -> None:
    wall, cpu = median(run.wall for run in runs), median(run.cpu for run in runs)
    print(f"{name:42}{wall:8.2f}{cpu:8.2f}{max(run.megabytes for run in runs):8.0f}  {more}", flush=True)


def found(usage: Usage) -> str:
    return f"{usage.report['afterstates']:,} afterstates; to the left {usage.report['slides']['L']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--peer", metavar="COMMAND", action="append", default=[], help="may be repeated")
    parser.add_argument("--folder", metavar="DIR", help="for the store; give the one that the peer writes to")
    parser.add_argument("--large", action="store_true", help="also run L3 to 512, once")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as store:  # compiles the kernels, if need be
        endgame(SNAKE, f"--tile 16 --locked 512 --store {shlex.quote(store)}")
    rounds, peers = [], {command: list[Usage]() for command in args.peer}
    for _ in range(args.rounds):
        rounds.append(one_round(args.folder))
        for command, usages in peers.items():
            usages.append(measure_program(shlex.split(command)))
    print(f"{MACHINE}; medians of {args.rounds} rounds\n\n{'':42}{'wall s':>8}{'CPU s':>8}{'peak MB':>8}")
    for job, usage in rounds[0].items():
        row(job, [runs[job] for runs in rounds], found(usage))
    for command, usages in peers.items():
        memory, stored = (
            summary([theirs.cpu / ours[job].cpu for theirs, ours in zip(usages, rounds, strict=True)], "")
            for job in (IN_MEMORY, STORED)
        )
        row(command[-40:], usages, f"{memory} times our CPU in memory, {stored} with a store")
    if args.large:
        usage = endgame(L3, "--tile 512 --formation L3 --memory 4G")
        row("L3 to 512, with --memory 4G", [usage], found(usage))


if __name__ == "__main__":
    main()
