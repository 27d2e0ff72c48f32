"""How a reader's message names the shape, the walls and the planes that would make a board readable."""

from collections.abc import Iterable, Sequence

from toolkit._arguments import worded
from toolkit.games.board import Cell

_MAX_WALLS = 40  # in one message


def shape_argument(shape: Sequence[int] = ()) -> str:
    written = "x".join(map(str, shape)) or "ROWSxCOLS"
    return worded(python=f'shape="{written}"', command=f"--size {written}")


def rules_arguments(walls: Iterable[Cell] = (), depth: int = 1) -> str:
    cells = sorted(walls)
    shown, more = cells[:_MAX_WALLS], len(cells) > _MAX_WALLS
    flags = [f"--wall {row},{col}" for row, col in shown] + ["and so on"] * more + [f"--depth {depth}"] * (depth > 1)
    listed = ", ".join([*map(str, shown), *["..."] * more])
    keywords = [f"walls=[{listed}]"] * bool(cells) + [f"depth={depth}"] * (depth > 1)
    return worded(
        python=f"game=get_rules(NAME, {', '.join(keywords)})" if keywords else "rules without walls",
        command=" ".join(flags) or "no --wall",
    )
