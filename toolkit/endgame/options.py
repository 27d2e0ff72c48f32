"""The flags that restrict an endgame, for every command that takes them."""

from argparse import Namespace
from typing import Any

from toolkit._cli import Command, cell, tile
from toolkit.endgame.formations import FORMATIONS
from toolkit.endgame.restriction import FORMATION_TARGETS
from toolkit.errors import InputError
from toolkit.games.board import Cell


def _target(text: str) -> Cell | str:
    return FORMATION_TARGETS if text.strip().lower() == FORMATION_TARGETS else cell(text)


def add_restriction_options(command: Command) -> None:
    add = command.add_argument_group("restrictions, which make a table small enough").add_argument
    add("--locked", type=tile, metavar="TILE", help="tiles this large never merge, and no slide may move one")
    names = ", ".join(name for name, formation in FORMATIONS.items() if formation.masks)
    add(
        "--formation",
        metavar="NAME",
        help=f"{names} or freeN, in any corner: tiles as large as the one to make never merge, and keep this shape",
    )
    add(
        "--on",
        type=_target,
        action="append",
        metavar="R,C",
        help=f"make the tile on this cell, counting from 0; repeatable. `{FORMATION_TARGETS}`: on its target cells",
    )


def restriction_options(args: Namespace) -> dict[str, Any]:
    """As keywords of `endgame` and `endgame_table`."""
    its_own = FORMATION_TARGETS in (args.on or ())
    if its_own and set(args.on) != {FORMATION_TARGETS}:
        raise InputError(f"give --on {FORMATION_TARGETS} or cells, not both")
    return {"locked": args.locked, "formation": args.formation, "on": FORMATION_TARGETS if its_own else args.on}
