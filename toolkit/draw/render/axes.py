"""A scene on matplotlib axes. Text is drawn as outlines, so that it scales with the board."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, AffineDeltaTransform

from toolkit.draw.layout import Point
from toolkit.draw.shapes import Polygon, Scene, Shape, text_width


def draw_scene(scene: Scene, ax: Axes) -> Axes:
    def add(shapes: Sequence[Shape], centres: Sequence[Point] = ((0, 0),)) -> None:
        colours = [to_rgba(shape.colour, shape.opacity if isinstance(shape, Polygon) else 1) for shape in shapes]
        paths = [*map(_path, shapes)]
        copies = PathCollection(paths, offsets=centres, offset_transform=ax.transData, facecolors=colours, lw=0)
        copies.set_transform(AffineDeltaTransform(ax.transData))  # type: ignore[arg-type]
        ax.add_collection(copies, autolim=False)

    add(scene.below)
    for tile in scene.tiles:
        for shape in tile.shapes:
            add([shape], tile.centres)
    add(scene.above)
    ax.set(xlim=(scene.box.left, scene.box.right), ylim=(scene.box.bottom, scene.box.top), aspect="equal")
    ax.set_axis_off()
    return ax


def _path(shape: Shape) -> Path:
    if isinstance(shape, Polygon):
        return Path([*shape.points, shape.points[0]], closed=True)
    font = FontProperties(family="DejaVu Sans", weight="bold" if shape.bold else "normal")
    start = -shape.anchor * text_width(shape.text, shape.bold)
    outline = TextPath((start, 0), shape.text.replace("$", r"\$"), size=1, prop=font)
    placed = Affine2D().rotate_deg(90 * shape.upright).scale(shape.size, -shape.size).translate(shape.x, shape.y)
    return outline.transformed(placed)
