"""Write the shipped games in Lean, then have Lean check all of proofs/ and print the axioms of each theorem.

python scripts/build_proofs.py
"""

import shutil
import subprocess
import sys
from pathlib import Path

from toolkit.games import Record
from toolkit.replay.lean import IMPORTS, as_lean, spawn_text
from toolkit.witness import load_witness

PROOFS = Path(__file__).parents[1] / "proofs"
FILES = 4  # for the parts of the perfect game: Lean checks one on each core


def threes_game(name: str, record: Record) -> str:
    """In Lean, a move of Threes! names the lane that the new tile enters."""
    cards = ", ".join(map(spawn_text, record.start))
    moves = ",\n  ".join(
        f"⟨.{move.direction}, {row if move.direction in 'LR' else col}, {value}⟩"
        for move in record.moves
        for row, col, value in move.spawns
    )
    return f"def Threes.{name}Cards : List Spawn := [{cards}]\ndef Threes.{name}Moves : List Move := [\n  {moves}]\n"


def write_games(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    _, perfect = as_lean(load_witness("2048-4x4-max-score").record)
    for number in range(FILES):
        text = "".join([IMPORTS, perfect.head, *perfect.parts[number::FILES]])
        (folder / f"Parts{number}.lean").write_text(text, encoding="utf-8")
    imports = "".join(f"import Games.Parts{number}\n" for number in range(FILES))
    (folder / "Perfect.lean").write_text(imports + perfect.head + perfect.conclusion, encoding="utf-8")
    threes = {"lowest": "threes-4x4-min-score", "highest": "threes-4x4-max-score"}
    games = [threes_game(name, load_witness(witness).record) for name, witness in threes.items()]
    (folder / "Threes.lean").write_text("\n".join(["import Rules\n", *games]), encoding="utf-8")


def main() -> int | str:
    if not shutil.which("lake"):
        return "error: Lean's build tool, lake, is not on the PATH; docs/proofs.md says how to install it"
    write_games(PROOFS / "Games")
    return subprocess.run(["lake", "build"], cwd=PROOFS, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
