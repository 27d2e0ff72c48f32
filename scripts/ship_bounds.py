"""Make the shipped figures of the table of bounds again: the Threes! ceilings, and the extremes that `solve` finds.

python scripts/ship_bounds.py [ceilings] [solved]
"""

import json
import sys
from pathlib import Path

from toolkit._budget import Budget
from toolkit.bounds.proof import search_from_above, solve_extremes
from toolkit.games import get_rules
from toolkit.theory.ceilings import ONE_FINAL_TILE, SEARCHED_SHAPES, Ceiling

TOOLKIT = Path(__file__).parents[1] / "toolkit"
# Boards that `solve` finishes quickly, and on which no shipped game meets the bounds.
SOLVED = [
    *[(1, cols, {"game": "2048"}) for cols in range(5, 10)],
    *[(1, cols, {"game": "threes"}) for cols in range(5, 7)],
    (2, 3, {"game": "threes", "bonus_odds": 0}),
]


def ceilings() -> list[dict]:
    entries = []
    for rows, cols in SEARCHED_SHAPES:
        command = f"python -m toolkit.bounds {rows} {cols} --game threes --prove"
        for name in ("max_score", ONE_FINAL_TILE):
            found = search_from_above((rows, cols), name, Budget())
            entries.append(
                {"shape": [rows, cols], **Ceiling(name, found.ceiling, len(found.boards), command)._asdict()}
            )
    return entries


def solved() -> list[dict]:
    entries = []
    for rows, cols, rules in SOLVED:
        game = " ".join([f"{rows} {cols}", *(f"--{key.replace('_', '-')} {value}" for key, value in rules.items())])
        commands = [f"python -m toolkit.solve {game} --objective extremes", f"python -m toolkit.states {game}"]
        figures = solve_extremes((rows, cols), get_rules(**rules), progress=True)
        entries.append({"rows": rows, "cols": cols, "rules": rules, "figures": figures, "commands": commands})
    return entries


def main(words: list[str]) -> None:
    for folder, make in ("theory", ceilings), ("bounds", solved):
        if (name := make.__name__) in words or not words:
            lines = ",\n".join(map(json.dumps, make()))
            text = f'{{"made_by": "python scripts/ship_bounds.py {name}", "{name}": [\n{lines}\n]}}\n'
            (TOOLKIT / folder / f"{name}.json").write_text(text)
            print(text)


if __name__ == "__main__":
    main(sys.argv[1:])
