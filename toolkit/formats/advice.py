"""How a reader's message names the game, the shape, the walls and the planes that would make a board readable."""

from collections.abc import Iterable, Sequence

from toolkit._arguments import arg, worded
from toolkit._results import alternatives
from toolkit.errors import InputError
from toolkit.games.board import Cell

_MAX_WALLS = 40  # in one message


class ReadableOtherwise(InputError):
    """A board that would be read under one of the `games`, or with one of the other `options`."""

    def __init__(self, cause: str, games: Sequence[str] = (), options: Sequence[str] = ()) -> None:
        ways = [*(arg("game", game) for game in games), *options]
        super().__init__(cause, advice=f"; give {alternatives(ways)}" if ways else "")
        self.games, self.options = games, options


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
