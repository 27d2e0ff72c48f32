"""Make the shipped witnesses again, or just those whose names contain one of the given words.

python scripts/ship_witnesses.py [WORD ...]
"""

import gzip
import json
import sys
from itertools import combinations_with_replacement
from pathlib import Path

from toolkit.theory.ceilings import SEARCHED_SHAPES
from toolkit.witness import find_witness
from toolkit.witness.results import figures
from toolkit.witness.task import make_task

DATA = Path(__file__).parents[1] / "toolkit" / "witness" / "data"
SEEDS: dict[str, int] = {}  # 0 for any other


def requests() -> list[dict]:
    wanted = []
    for rows, cols in combinations_with_replacement(range(1, 5), 2):
        if (cells := rows * cols) > 1:
            tiles = sorted({min(2048, 2 ** (cells + 1)), 2 ** (cells + 1)})
            aims = [{"aim": aim, "game": game} for game in ("2048", "threes") for aim in ("max-score", "min-score")]
            aims += [{"aim": "fewest-moves", "tile": tile} for tile in tiles]
            aims += [{"aim": "max-score", "game": "threes", "one_final_tile": True}] * ((rows, cols) in SEARCHED_SHAPES)
            wanted += [{"rows": rows, "cols": cols, **aim} for aim in aims]
    lowest = {"rows": 4, "cols": 4, "aim": "min-score"}
    return [
        *wanted,
        {**lowest, "game": "threes", "checkerboard": True},
        {**lowest, "game": "threes-kylen314"},
        {**lowest, "game": "threes-kylen314", "checkerboard": True},
        {**lowest, "game": "fibonacci"},
        {**lowest, "game": "threes", "rows": 5, "cols": 5},
    ]


def main(words: list[str]) -> None:
    index = DATA / "index.json"
    old = json.loads(index.read_text())["witnesses"] if words else []
    entries = {make_task(**entry["task"]).name: entry for entry in old}
    for request in requests():
        name = make_task(**request).name
        if words and not any(word in name for word in words):
            continue
        seed = SEEDS.get(name, 0)
        witness = find_witness(**request, seed=seed, seconds=None)
        print(f"{name}: {witness.value} against {witness.bound}, {witness.status}; {witness.shortfall or 'done'}")
        if witness.command is None:
            sys.exit("interrupted")
        (DATA / f"{name}.txt.gz").write_bytes(gzip.compress(witness.text().encode(), mtime=0))
        entries[name] = {"task": request, "seed": seed, "optimal": witness.optimal, "figures": figures(witness.verdict)}
    lines = ",\n".join(json.dumps(entries[make_task(**request).name]) for request in requests())
    index.write_text(f'{{"witnesses": [\n{lines}\n]}}\n')


if __name__ == "__main__":
    main(sys.argv[1:])
