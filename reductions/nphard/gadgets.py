"""Each gadget before and after it fires, cut from the board of a tiny formula as the plain rules play it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from reductions.nphard.pictures import BLUE, centre, fade_background, row_name
from reductions.nphard.reduction import Reduction, build
from reductions.nphard.tiling import Ranks
from toolkit._results import alternatives
from toolkit.draw import draw_ranks
from toolkit.draw.figures import Inches
from toolkit.errors import CheckFailed, InputError
from toolkit.formats import Cnf
from toolkit.games import Rules
from toolkit.games.board import Cell

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Scene(NamedTuple):
    formula: Cnf
    first: Cell  # the window's top left, in the layout
    beyond: Cell
    firings: dict[str, str]  # the slides from the start, of which the last is shown, and what it does


_ONE_LITERAL, _NO_CLAUSE = Cnf(1, ((1,),)), Cnf(1, ())
_SCENES = {
    "site": Scene(
        _ONE_LITERAL,
        (2, 7),
        (11, 19),
        {"R": "the row carries a runner to its anchor", "RU": "the column does the same for the next row"},
    ),
    "choice": Scene(_ONE_LITERAL, (1, 7), (6, 26), {"R": "x1 is true", "L": "x1 is false"}),
    "join": Scene(
        _NO_CLAUSE, (6, 2), (11, 25), {"RUR": "from the left entrance to the exit", "LUR": "from the right one, too"}
    ),
    "door": Scene(
        _ONE_LITERAL,
        (17, 19),
        (26, 37),
        {
            "RURULURD": "the door is open, and its runner lands",
            "LUL": "the row above shuts the door",
            "LULDRULURD": "the door is shut, so no pair forms",
        },
    ),
    "goal": Scene(
        _ONE_LITERAL, (26, 44), (31, 68), {"RURULURDLUL": "the two halves meet", "RURULURDLULU": "the target is made"}
    ),
}
GADGETS = tuple(_SCENES)
_SLIDE_NAMES = {"L": "Left", "R": "Right", "U": "Up", "D": "Down"}


def draw_gadget(
    name: str, game: str | Rules = "2048", *, spawns: str = "any", axes: "Sequence[Axes] | None" = None
) -> "list[Axes]":
    """Draw a `site`, `choice`, `join`, `door` or `goal`, with a frame around the tiles that can merge.

    Each way to fire takes two `axes`, before and after: six for the door, and four for the others.
    """
    if name not in _SCENES:
        raise InputError(f"unknown gadget {name!r}: choose {alternatives(GADGETS)}")
    scene = _SCENES[name]
    reduction = build(scene.formula, game, spawns=spawns)
    given = _new_axes(name, reduction.spawns) if axes is None else axes
    panels: list[Axes] = list(np.ravel(np.array(given, dtype=object)))
    if len(panels) != 2 * len(scene.firings):
        raise InputError(f"the {name} takes {2 * len(scene.firings)} axes, not {len(panels)}")
    for (slides, effect), before, after in zip(scene.firings.items(), panels[::2], panels[1::2], strict=True):
        history = f"after {' '.join(slides[:-1])}" if slides[:-1] else "at the start"
        _draw_window(reduction, scene, slides[:-1], before).set_title(f"{name}, {history}", fontsize=10)
        _draw_window(reduction, scene, slides, after).set_title(f"{_SLIDE_NAMES[slides[-1]]}: {effect}", fontsize=10)
        after.set_yticks([])
    return panels


def gadget_grid(name: str, spawns: str) -> tuple[int, Inches]:
    """How many rows of two axes a gadget takes, and the size of a figure that suits them."""
    scene = _SCENES[name]
    rows, cols = np.subtract(scene.beyond, scene.first)
    cell = 0.36 if spawns == "none" else 0.27
    return len(scene.firings), (2 * cols * cell + 1.3, len(scene.firings) * (rows * cell + 0.4))


def _new_axes(name: str, spawns: str) -> "list[Axes]":
    from matplotlib import pyplot

    rows, size = gadget_grid(name, spawns)
    return list(pyplot.subplots(rows, 2, figsize=size, layout="constrained")[1].flat)


def _window(reduction: Reduction, scene: Scene, slides: str) -> Ranks:
    """The scene after these slides. Spawns stay on the border, outside it."""
    board = reduction.board
    for direction in slides:
        if not (after := reduction.rules.slide(board, direction)):
            raise CheckFailed(f"the slides {slides} of a gadget are illegal")
        board = after.board if reduction.spawns == "none" else after.board.with_ranks({after.entries[0]: 1})
    (top, left), (bottom, right) = map(reduction.frame.corner, (scene.first, scene.beyond))
    return np.array(board.ranks, np.uint8)[top:bottom, left:right]


def _draw_window(reduction: Reduction, scene: Scene, slides: str, ax: "Axes") -> "Axes":
    from matplotlib.patches import Rectangle

    ranks, tiles = _window(reduction, scene, slides), reduction.rules.tiles
    draw_ranks(ranks, tiles, ax, labels="values")
    fade_background(reduction, ranks, ax)
    for (row, col), rank in np.ndenumerate(ranks):
        for down, across in (0, 1), (1, 0):
            neighbour = ranks[row + down : row + down + 1, col + across : col + across + 1]
            if neighbour.size and tiles.merge(int(rank), neighbour.item()):
                frame = Rectangle((col - 0.5, row - 0.5), 1 + across, 1 + down, fill=False, ec=BLUE, lw=2, zorder=3)
                ax.add_patch(frame)
    top = reduction.frame.corner(scene.first)[0]
    shown = {vertex: row for vertex, row in reduction.layout.rows.items() if scene.first[0] <= row < scene.beyond[0]}
    heights = [centre(reduction, (row, 0))[1] - top for row in shown.values()]
    ax.set_yticks(heights, [row_name(reduction, vertex) for vertex in shown], fontsize=9)
    return ax
