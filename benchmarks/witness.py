"""Time the searches for witnesses on several seeds, and the use of shipped ones.

python benchmarks/witness.py [--seeds N]
"""

import argparse
import tempfile

from measuring import MACHINE, measure, summary

SEARCHES = {
    "4 4 max-score": "180 s, 2 GB",
    "3 4 max-score": "",
    "3 3 max-score": "5 s",
    "4 4 fewest-moves --tile 131072": "",
    "4 4 min-score --game threes": "",
    "4 4 max-score --game threes": "",
}
SHIPPED = {
    "toolkit.witness 4 4 max-score -o FILE": "",
    "toolkit.bounds 4 4 --verify": "10 s",
    "toolkit.bounds 4 4": "1 s",
    "toolkit.bounds 4 4 --game threes --prove": "120 s, 2 GB",
}


def report(name: str, commands: list[str], target: str) -> None:
    runs = [measure(command) for command in commands]  # each exits with 0 only if it attains its bound
    megabytes = max(run.megabytes for run in runs)
    print(f"| `{name}` | {summary([run.wall for run in runs], ' s')} | {megabytes:.0f} MB | {target} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = range(1, parser.parse_args().seeds + 1)
    print(MACHINE)
    print("| command | wall time | peak memory | target |")
    with tempfile.TemporaryDirectory() as folder:
        first_run = measure("toolkit.witness 3 3 max-score --seed 1", cache=folder)
        print(f"| `3 3 max-score`, compiling | {first_run.wall:.2f} s | {first_run.megabytes:.0f} MB | |")
        measure("toolkit.witness 2 2 max-score --seed 1")
        for arguments, target in SEARCHES.items():
            report(arguments, [f"toolkit.witness {arguments} --seed {seed}" for seed in seeds], target)
        for command, target in SHIPPED.items():
            report(command, [command.replace("FILE", f"{folder}/game.txt")] * len(seeds), target)


if __name__ == "__main__":
    main()
