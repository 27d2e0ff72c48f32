"""Time large jobs with a store: wall and CPU time, peak memory, disk, and the time per state beside that of 3x3.

    python benchmarks/scale.py [--folder DIR] [--memory 4G] [--json FOLDER] [JOB ...]

A JOB is what follows `python -m toolkit.`, such as "states 4 4 --target 64". The default jobs need 15 GB of disk.
"""

import argparse
import json
import os
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from statistics import median

from measuring import MACHINE, measure

JOBS = (
    "states 3 3",
    "states 4 3 --max-sum 200",
    "states 4 4 --target 32",
    "states 2 5",
    "solve 2 5 --objective score,guarantee",
)
SMALL = {"states": "toolkit.states 3 3", "solve": "toolkit.solve 3 3 --objective score"}
STATES_OF_3X3 = 48_713_519


def bytes_in(folder: Path) -> int:
    total = 0
    for place, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += os.stat(f"{place}/{name}").st_blocks * 512
    return total


def watch(folder: Path, done: threading.Event, sizes: list[int]) -> None:
    while not done.wait(0.2):
        sizes.append(bytes_in(folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", default=JOBS, metavar="JOB")
    parser.add_argument("--folder", help="where the stores go; default: the temporary folder")
    parser.add_argument("--memory", default="4G")
    parser.add_argument("--json", type=Path, metavar="FOLDER", help="keep each job's answer there")
    args = parser.parse_args()
    print(MACHINE)
    with tempfile.TemporaryDirectory() as store:  # compile what these jobs need
        measure(f"toolkit.solve 4 4 --objective win:16 --store {store} --memory 330M --force")
    small = {kind: median(measure(job).wall for _ in range(5)) / STATES_OF_3X3 for kind, job in SMALL.items()}
    print(", ".join(f"{SMALL[kind]} in memory: {1e9 * seconds:.1f} ns a state" for kind, seconds in small.items()))
    counted: dict[str, int] = {}
    for job in args.jobs:
        with tempfile.TemporaryDirectory(dir=args.folder) as store:
            done, spills = threading.Event(), [0]
            threading.Thread(target=watch, args=(Path(store, ".spill"), done, spills), daemon=True).start()
            usage = measure(f"toolkit.{job} --store {store} --memory {args.memory} --json")
            done.set()
            disk = bytes_in(Path(store))
        kind, rows, cols, *_ = job.split()
        states = counted[rows + cols] = usage.report.get("states") or counted.get(rows + cols, 0)
        each = (
            f"; {1e9 * usage.wall / states:.1f} ns a state, {usage.wall / states / small[kind]:.1f} times 3x3's"
            if states
            else ""
        )
        print(
            f"{job}: {usage.wall:.1f} s, {usage.cpu:.1f} s CPU, {usage.megabytes:.0f} MB; "
            f"{disk / 2**20:,.0f} MB on disk, and at most {max(spills) / 2**20:,.0f} MB of spills seen{each}",
            flush=True,
        )
        if args.json:
            (args.json / f"{'_'.join(job.split())}.json").write_text(json.dumps(usage.report))


if __name__ == "__main__":
    main()
