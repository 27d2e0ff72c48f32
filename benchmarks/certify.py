"""Certificates on 4x4: the recorded runs that `toolkit.papers` shows, and what each idea of the search is worth.

python benchmarks/certify.py record 256 2048 forced-32 ...    runs these jobs, and renews their recorded figures
python benchmarks/certify.py ideas                            about five minutes on one core
"""

import argparse
import json
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from measuring import measure

from toolkit.certify import certify, evaluator, search, training
from toolkit.certify.disk import NO_SET
from toolkit.certify.layers import Steering

RECORDED = Path(__file__).parents[1] / "toolkit" / "papers" / "certificates.json"
JOBS = {  # the runs of a job share one store
    "256": ["--tile 256 --minutes 1"],
    "2048": ["--tile 2048 --minutes 10 --memory 4G", "--tile 2048 --minutes 38 --memory 16G"],
    "forced-32": ["--tile 32 --spawns hostile --minutes 5"],
    "forced-64": ["--tile 64 --spawns hostile --minutes 60 --memory 16G"],
}
EXPLORED, GROWN = (1e-4, 3e-5, 1e-5, 3e-6, 1e-6), (1e-7, 1e-8, 1e-9)
# The tile; the least masses of the exploring rounds, and of the others; the large rank.
IDEAS = {
    "no exploring": (256, (), (1e-4, 1e-5, 1e-6, *GROWN), 6),
    "exploring at one scale": (256, (1e-4, 3e-5, 3e-5), (1e-6, *GROWN), 6),
    "exploring at each scale": (256, EXPLORED, GROWN[1:], 6),
    "1024, large tiles alike to the evaluator": (1024, EXPLORED[:4], GROWN[:1], 6),
    "1024, all tiles apart": (1024, EXPLORED[:4], GROWN[:1], 14),
}


def record(names):
    recorded = json.loads(RECORDED.read_text())
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            recorded[name] = []
            for options in JOBS[name]:
                usage = measure(f"toolkit.certify 4x4 {options} --store {folder} --json")
                cost = {
                    "seconds": round(usage.wall),
                    "cpu_seconds": round(usage.cpu),
                    "megabytes": round(usage.megabytes),
                }
                command = f"python -m toolkit.certify 4x4 {options} --store DIR"
                recorded[name].append({"command": command, **cost, **usage.report, "store": None})
                print(command, cost, usage.report["chance_at_least"], f"{usage.report['afterstates']:,}", flush=True)
    RECORDED.write_text(json.dumps(recorded) + "\n")


def tried(tile, explored, grown, large):
    def run(self, seed, checking_threads):
        self.train(seed)
        last = NO_SET
        for steering in [*map(Steering, explored), *map(search.growing, grown)]:
            last = self.round(steering, last)

    began = time.process_time()
    with (
        patch.object(search.Search, "run", run),
        patch.object(evaluator, "LARGE", large),
        patch.object(training, "MOST_MOVES_A_LAYER", 50_000),
    ):
        found = certify("4x4", tile, minutes=60, threads=1, progress=False)
    return found, time.process_time() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["record", "ideas"])
    parser.add_argument("jobs", nargs="*")
    args = parser.parse_args()
    certify("2x2", 16, progress=False)  # compiles the kernels, if need be
    if args.what == "record":
        return record(args.jobs or JOBS)
    for name, idea in IDEAS.items():
        found, seconds = tried(*idea)
        print(f"{name:55}{found.afterstates:12,}  loss {float(found.loss):.5f}{seconds:6.0f} CPU s", flush=True)


if __name__ == "__main__":
    main()
