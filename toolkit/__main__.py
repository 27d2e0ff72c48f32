"""List the commands."""

import json
import sys
from collections.abc import Mapping, Sequence

from toolkit import __version__
from toolkit._results import text_table

COMMANDS = {
    "bounds": ("ROWSxCOLS", "the proved bounds on tiles, scores and game length"),
    "witness": ("ROWSxCOLS AIM", "a game that attains a bound, such as the perfect game"),
    "states": ("ROWSxCOLS", "count every reachable state of a small game"),
    "solve": ("ROWSxCOLS", "optimal play on a small board: expected score, winning chances, guarantees"),
    "endgame": ("BOARD --tile T", "each slide's best chance of making a tile, in a position of the real game"),
    "certify": ("4x4 --tile T", "a proved lower bound on the chance of a tile, with a certificate"),
    "review": ("RECORD", "what each move of a played game lost, its worst mistakes, and how much was luck"),
    "sat": ("BOARD", "can a tile, a pattern or game over be reached within K moves?"),
    "reach": ("BOARD", "can this board occur in a game of 2048 or Threes!? Or estimate how many can"),
    "papers": ("[--out DIR]", "recompute the published figures, and draw the pictures that readers know"),
    "replay": ("RECORD", "check a written game against the rules"),
    "play": ("ROWSxCOLS", "write a seeded random game"),
    "board": ("BOARD", "read a board in any common form; show its slides and the scores that it allows"),
}
REDUCTIONS = {
    "nphard": ("FORMULA.cnf", "a board on which a fixed tile can be made exactly if the formula is satisfiable"),
    "pspace.real": ("FORMULA", "two boards, and a real game leads from one to the other exactly if the QBF is true"),
    "pspace": ("FORMULA.qdimacs", "a game with an oracle that can be won exactly if the QBF is true"),
    "pspace.membership": ("BOARD", "the other direction: reachability as a QBF"),
    "figures": ("--out DIR", "draw and check the gadgets and boards of both reductions"),
}


def list_commands(argv: Sequence[str] | None, **packages: Mapping[str, tuple[str, str]]) -> int:
    modules = {f"{package}.{name}": about for package, some in packages.items() for name, about in some.items()}
    arguments = sys.argv[1:] if argv is None else list(argv)
    if arguments == ["--json"]:
        commands = [{"command": module, "summary": summary} for module, (_, summary) in modules.items()]
        print(json.dumps({"version": __version__, "commands": commands}))
        return 0
    rows = [(f"  python -m {module} {usage}", summary) for module, (usage, summary) in modules.items()]
    listing = f"complexity2048 {__version__}\n\n{text_table(rows, '<<')}\n\nEach takes --help and --json."
    if arguments and arguments[0] not in ("-h", "--help", "--version"):
        print(f"error: each command is a module of its own, with a dot before its name\n\n{listing}", file=sys.stderr)
        return 2
    print(listing)
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    return list_commands(argv, toolkit=COMMANDS, reductions=REDUCTIONS)


if __name__ == "__main__":
    sys.exit(main())
