"""Time reductions.pspace.real: building, a yes, a no, and the whole chain.

python benchmarks/pspace.py [--chain]
"""

import argparse
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from random import Random

from measuring import MACHINE, measure_program


def dimacs(variables: int, clauses: list[list[int]], prefix: str = "") -> str:
    quantifiers = "".join(f"{kind} {variable} 0\n" for variable, kind in enumerate(prefix, 1))
    lines = "".join(f"{' '.join(map(str, clause))} 0\n" for clause in clauses)
    return f"p cnf {variables} {len(clauses)}\n{quantifiers}{lines}"


def random_clauses(variables: int, clauses: int) -> list[list[int]]:
    rng = Random(0)
    return [[rng.choice((v, -v)) for v in rng.sample(range(1, variables + 1), 3)] for _ in range(clauses)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chain", action="store_true", help="also play the 92 million moves of a true QBF")
    real, ends = "reductions.pspace.real", ["--from", "1 -2 -3", "--to", "-1 2 -3"]
    runs = {
        "(x1 x2 x3)(-x1 -x2), four flips": [real, "flips.cnf", *ends, "-o", "game.txt"],
        "that game, by toolkit.replay": ["toolkit.replay", "game.txt"],
        "(x1 x2)(-x1 -x2), not connected": [real, "stuck.cnf", *ends, "--solve"],
        "the QBF of the empty clause": [real, "empty.qdimacs", "--solve", "--stage", "board"],
        "a QBF of 5 variables and 12 clauses, built": [real, "built.qdimacs"],
    }
    if parser.parse_args().chain:
        runs["some x is true"] = [real, "true.qdimacs", "--solve"]
    formulas = {
        "flips.cnf": dimacs(3, [[1, 2, 3], [-1, -2]]),
        "stuck.cnf": dimacs(3, [[1, 2], [-1, -2]]),
        "empty.qdimacs": dimacs(0, [[]]),
        "built.qdimacs": dimacs(5, random_clauses(5, 12), "eaeee"),
        "true.qdimacs": dimacs(1, [[1]], "e"),
    }
    print(MACHINE, "| input | board | answer | moves | CPU time | peak memory |", sep="\n")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, text in formulas.items():
            Path(name).write_text(text)
        for name, arguments in runs.items():
            _, cpu, megabytes, report = measure_program([sys.executable, "-m", *arguments, "--json"])
            board, answer = report.get("start", report.get("board")), report.get("answer", "")
            moves = f"{report['moves']:,}" if answer == "yes" or report.get("legal") else ""
            print(
                f"| {name} | {len(board)} x {len(board[0])} | {answer} | {moves} | {cpu:.1f} s | {megabytes:.0f} MB |"
            )


if __name__ == "__main__":
    main()
