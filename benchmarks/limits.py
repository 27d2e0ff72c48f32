"""By how much do the commands overrun `--seconds`, Ctrl-C and SIGTERM, and what do they leave behind?

    python benchmarks/limits.py [WORD ...] [--ends seconds,SIGINT,SIGTERM,SIGKILL] [--first-run]

Only the cases whose names hold one of the words are run. An overrun lasts from the moment when the process should
end, counted from its start, until it has. So it includes printing and, for `--seconds`, starting Python. On a busy
machine, read the CPU seconds that the process used in that time. The largest cases need 4 GB. Needs Linux.
"""

import argparse
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from random import Random

import psutil
from measuring import MACHINE

HARD = "toolkit.sat new:4x4 --game threes --tile 96 --moves 45"
HOSTILE = "toolkit.sat new:4x4 --tile 32 --moves 20 --spawns hostile"
LARGE = "toolkit.sat new:8x8 --tile 512 --moves 177"  # nine million clauses
SOLUTIONS = f'--from "{" ".join(map(str, range(1, 61)))}" --to "{" ".join(str(-x) for x in range(1, 61))}"'
# The command, and the seconds after which it is to end.
CASES = {
    "sat cadical": (HARD, 2),
    "sat kissat": (f"{HARD} --solver kissat", 2),
    "sat glucose": (f"{HARD} --solver glucose", 2),
    "sat proof": (f"{HARD} --dimacs f.cnf --proof f.drat", 5),
    "sat shortest": (f"{HARD} --shortest --proof f.drat", 5),
    "sat hostile": (HOSTILE, 2),
    "sat depqbf": (f"{HOSTILE} --solver depqbf", 2),
    "sat direct": (f"{HARD} --solver direct", 2),
    "sat direct, full memory": (f"{HARD} --solver direct", 40),
    "sat direct, huge board": ("toolkit.sat wide.txt --tile 64 --moves 40 --solver direct", 5),
    "sat large, encoding": (LARGE, 5),
    "sat large, cadical": (LARGE, 60),
    "sat large, kissat": (f"{LARGE} --solver kissat --dimacs f.cnf", 60),
    "nphard routes": ("reductions.nphard 900.cnf --solve", 2),
    "nphard routes, searching": ("reductions.nphard 900.cnf --solve", 15),
    "nphard routes, play": ("reductions.nphard 900.cnf --play", 1),
    "nphard compact": ("reductions.nphard 900.cnf --solve --count --construction compact", 2),
    "nphard compact, JSON": ("reductions.nphard 900.cnf --solve --count --construction compact --json", 2),
    "pspace graph": ("reductions.pspace alternating.qdimacs --solve", 10),
    "pspace board": ("reductions.pspace small.qdimacs --solve --stage board", 2),
    "pspace largest formula": ("reductions.pspace largest.qdimacs --solve", 1),
    "pspace largest formula, searching": ("reductions.pspace largest.qdimacs --solve", 8),
    "real flips": (f"reductions.pspace.real free.cnf {SOLUTIONS} --solve", 2),
    "real flips, JSON": (f"reductions.pspace.real free.cnf {SOLUTIONS} --solve --json", 2),
    "real replay": ("reductions.pspace.real true.qdimacs --solve", 3),
    "real largest formula": ("reductions.pspace.real largest.qdimacs --solve", 1),
    "membership": ("reductions.pspace.membership '2 2 ./. . ./. . .' --tile 256 --depth 7 --solve", 3),
    "membership building": ("reductions.pspace.membership --formula alternating.qdimacs --depth 200 --solve", 1),
    "reach": ("toolkit.reach '65536 32768 16384 8192/512 1024 2048 4096/256 128 64 32/2 4 8 16'", 2),
    "witness": ("toolkit.witness 5 5 max-score --game threes --seed 1", 3),
}


def write_inputs(folder: Path) -> None:
    def write(name: str, variables: int, clauses: list[list[int]], kinds: str = "") -> None:
        prefix = [f"{kinds[x % len(kinds)]} {x} 0" for x in range(1, variables + 1)] if kinds else []
        lines = [f"p cnf {variables} {len(clauses)}", *prefix, *(f"{' '.join(map(str, c))} 0" for c in clauses)]
        (folder / name).write_text("\n".join(lines))

    def random_clauses(variables: int, count: int) -> list[list[int]]:
        rng = Random(0)
        return [[rng.choice((x, -x)) for x in rng.sample(range(1, variables + 1), 3)] for _ in range(count)]

    (folder / "wide.txt").write_text("\n".join([". 2 4 8 " * 250] * 1000))
    write("900.cnf", 80, random_clauses(80, 300))
    write("free.cnf", 60, [[x, -x - 1, x + 2] for x in range(1, 59)])
    write("largest.qdimacs", 4000, random_clauses(4000, 24_000), "ea")
    write("alternating.qdimacs", 30, [[1, -1, 30]], "ea")
    write("small.qdimacs", 2, [[1, -1, 2]], "ea")
    write("true.qdimacs", 1, [[1]], "e")


def overrun(command: str, seconds: float, end: str, first_run: bool) -> tuple[str, str, int, int, int]:
    """The overrun in wall and CPU seconds, the exit status, and the processes and temporary files that are left."""
    with tempfile.TemporaryDirectory() as name:
        write_inputs(folder := Path(name))
        (temporary := folder / "tmp").mkdir()
        environment = {**os.environ, "TMPDIR": str(temporary), "PYTHONPATH": str(Path(__file__).resolve().parents[1])}
        if first_run:
            environment["NUMBA_CACHE_DIR"] = str(folder / "cache")
        limit = ["--seconds", str(seconds)] if end == "seconds" else []
        due, children = time.monotonic() + seconds, set()
        process = psutil.Popen(
            [sys.executable, "-m", *shlex.split(command), *limit],
            cwd=folder,
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        while time.monotonic() < due and process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                children.update(process.children(recursive=True))
            time.sleep(min(0.2, max(due - time.monotonic(), 0)))
        if process.poll() is not None:
            return "ended early", "", process.returncode, 0, 0
        used = sum(process.cpu_times()[:2])
        if not limit:
            process.send_signal(getattr(signal, end))
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # its times stay readable
        late, used, status = time.monotonic() - due, sum(process.cpu_times()[:2]) - used, process.wait()
        time.sleep(0.5 * (end == "SIGKILL"))  # for the guard
        files = [*temporary.iterdir(), *folder.glob(".*.partial")]
        return f"{late:.2f}", f"{used:.2f}", status, sum(map(is_running, children)), len(files)


def is_running(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--ends", default="seconds,SIGINT")
    parser.add_argument("--first-run", action="store_true", help="with no compiled kernels")
    args = parser.parse_args()
    print(f"{MACHINE}\n\n| case | ended by | after, s | overrun, s | CPU, s | status | processes left | files left |")
    print("|---" * 8 + "|")
    for name, (command, seconds) in CASES.items():
        if not args.words or any(word in name for word in args.words):
            for end in args.ends.split(","):
                cells = name, end, seconds, *overrun(command, seconds, end, args.first_run)
                print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
