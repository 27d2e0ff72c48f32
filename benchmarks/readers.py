"""Time the readers of boards, scripts and formulas at one size and at ten times that, and their refusals.

python benchmarks/readers.py [--only WORD]

A linear reader takes about ten times as long on the larger text. Times are CPU seconds, in this process.
"""

import argparse
import gzip
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial

from measuring import MACHINE

from toolkit.errors import InputError, TooLarge
from toolkit.formats import parse_board, parse_dimacs, parse_qdimacs
from toolkit.formats.dimacs import parse_model
from toolkit.formats.scripts import parse_script

Reader = Callable[[str | bytes], object]
READERS: dict[str, Reader] = {
    "board": parse_board,
    "Threes! board": partial(parse_board, game="threes"),
    "script": partial(parse_script, shape=(4, 4)),
    "formula": parse_qdimacs,
    "model": parse_model,
}
SIZE = 100_000  # cells, numbers or characters
MOST_GROWTH = 25  # quadratic would be 100
NOISE = 0.25  # seconds, below which a ratio says little

ORDINARY: list[tuple[str, str, Callable[[int], str | bytes]]] = [
    ("board", "rows of 100 cells", lambda n: ("2 . 16 4 " * 25 + "\n") * (n // 100)),
    ("board", "CSV in UTF-16", lambda n: (("2," * 99 + "16\r\n") * (n // 100)).encode("utf-16")),
    ("board", "one line of lists", lambda n: str([[2, 0, 16, None] * 25] * (n // 100))),
    ("board", "a drawn box", lambda n: ("| 2|  " * 50 + "|\n" + "+--" * 100 + "+\n") * (n // 100)),
    ("board", "rows behind #", lambda n: ("# " + "2 . 16 4 " * 25 + "\n") * (n // 100)),
    ("board", "one column", lambda n: "2\n.\n" * (n // 2)),
    ("board", "LaTeX", lambda n: "\\begin{matrix}" + ("2&" * 99 + "4\\\\\n") * (n // 100) + "\\end{matrix}"),
    ("script", "a line for each move", lambda n: "0 1 2\n" * (n // 3)),
    ("script", "a move column", lambda n: "move,row,col,value\n" + "".join(f"{m + 1},0,1,2\n" for m in range(n // 4))),
    ("formula", "3-CNF", lambda n: f"p cnf 3 {n // 4}\n" + "1 -2 3 0\n" * (n // 4)),
    ("formula", "3-CNF in gzip", lambda n: gzip.compress(b"p cnf 3 %d\n" % (n // 4) + b"1 -2 3 0\n" * (n // 4))),
    ("model", "v lines", lambda n: "v 1 -2 3 4 5 6 7 8 9 10\n" * (n // 10) + "v 0"),
]
# Each is repeated to fill a text, on one line and on a line of its own, after the start of an ordinary file.
ODD_PIECES = [*'- #[(|,/2a\\"\r', "2 ", "# 2", "a: ", "a=[", "], a", "next ", "```", "\\n", "2x", "\u2500", "<Board "]
STARTS = {"board": "2 4\n8 2\n", "Threes! board": "", "script": "0 1 2\n", "formula": "p cnf 1 1\n", "model": ""}
OVERSIZED: list[tuple[str, Reader, Callable[[], str | bytes]]] = [
    ("a board of 10,001 x 1,000", parse_board, lambda: (b"2 . " * 500 + b"\n") * 10_001),
    ("the same as CSV with blank cells", parse_board, lambda: (b"2,," * 499 + b"2,2\n") * 10_001),
    ("the same as lists", parse_board, lambda: str([[2, 0] * 500] * 10_001).encode()),
    ("a board of 10,000,001 x 1", parse_board, lambda: b"2\n" * 10_000_001),
    ("gzip that unpacks to a formula of 1 GB", parse_dimacs, lambda: gzip.compress(b"1 0\n" * 2**22) * 64),
    (
        "16 MB of clauses, with `max_size=100_000`",
        partial(parse_qdimacs, max_size=100_000),
        lambda: b"p cnf 3 1800000\n" + b"1 -2 3 0\n" * 1_800_000,
    ),
    ("the same without a header", partial(parse_qdimacs, max_size=100_000), lambda: b"1 -2 3 0\n" * 1_800_000),
]


def seconds(read: Reader, text: str | bytes, outcome: type[InputError] | None) -> float:
    """`outcome` is None for a text that must be read. `InputError` allows a refusal, and `TooLarge` demands one."""
    start = time.process_time()
    try:
        read(text)
    except InputError as error:
        if not (outcome and isinstance(error, outcome)):
            raise
        return time.process_time() - start
    if outcome is TooLarge:
        sys.exit("an oversized text was read")
    return time.process_time() - start


def is_linear(small: float, large: float) -> bool:
    return large < max(NOISE, MOST_GROWTH * small)


def odd_texts(name: str) -> list[tuple[float, float, str]]:
    times = []
    for piece in (*ODD_PIECES, *(piece + "\n" for piece in ODD_PIECES), "\n"):
        texts = (STARTS[name] + piece * (size // len(piece)) for size in (SIZE // 5, 2 * SIZE))
        small, large = (seconds(READERS[name], text, InputError) for text in texts)
        times.append((large, small, piece))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="", metavar="WORD", help="only the readers whose names have this word")
    only = parser.parse_args().only
    warnings.simplefilter("ignore")
    parse_board(b"2 4/8 2")  # loads the decoder
    too_slow = []
    print(MACHINE)
    print(f"| reader | text | {SIZE:,} cells or numbers | ten times as many |")
    for name, form, text in ORDINARY:
        if only in name:
            small, large = (seconds(READERS[name], text(size), None) for size in (SIZE, 10 * SIZE))
            print(f"| {name} | {form} | {small:.2f} s | {large:.2f} s |", flush=True)
            too_slow += [] if is_linear(small, large) else [f"{name}, {form}"]
    print(f"| reader | the slowest odd text | {SIZE // 5:,} characters | ten times as many |")
    for name in filter(lambda name: only in name, READERS):
        large, small, piece = max(times := odd_texts(name))
        print(f"| {name} | `{piece!r}`, of {len(times)} | {small:.2f} s | {large:.2f} s |", flush=True)
        too_slow += [f"{name}, {piece!r}" for large, small, piece in times if not is_linear(small, large)]
    print("| too large | refused after |")
    for form, read, whole in OVERSIZED:
        print(f"| {form} | {seconds(read, whole(), TooLarge):.2f} s |", flush=True)
    if too_slow:
        sys.exit(f"not linear: {'; '.join(too_slow)}")


if __name__ == "__main__":
    main()
