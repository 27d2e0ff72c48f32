"""A scene as SVG, on white paper so that it reads alike in any theme."""

from html import escape

from toolkit.draw.shapes import PAPER, Polygon, Scene, Shape

_UNITS = 100  # to a cell
_ANCHORS = {0: " text-anchor='start'", 0.5: "", 1: " text-anchor='end'"}


def scene_svg(scene: Scene, cell: float) -> str:
    """`cell` is in pixels."""
    box = scene.box
    left, top, width, height = map(_number, (box.left, box.top, box.width, box.height))
    kinds = (f"<g id='t{kind}'>{''.join(map(_element, tile.shapes))}</g>" for kind, tile in enumerate(scene.tiles))
    copies = (
        f"<use href='#t{kind}' x='{_number(x)}' y='{_number(y)}'/>"
        for kind, tile in enumerate(scene.tiles)
        for x, y in tile.centres
    )
    return "".join(
        [
            f"<svg xmlns='http://www.w3.org/2000/svg' width='{box.width * cell:.0f}' height='{box.height * cell:.0f}' ",
            f"viewBox='{left} {top} {width} {height}' font-family='DejaVu Sans,Verdana,sans-serif' ",
            f"text-anchor='middle'><defs>{''.join(kinds)}</defs>",
            f"<rect x='{left}' y='{top}' width='{width}' height='{height}' fill='{PAPER}'/>",
            *map(_element, scene.below),
            *copies,
            *map(_element, scene.above),
            "</svg>",
        ]
    )


def _number(length: float) -> int:
    return round(length * _UNITS)


def _element(shape: Shape) -> str:
    if isinstance(shape, Polygon):
        corners = " ".join(f"{_number(x)} {_number(y)}" for x, y in shape.points)
        return (
            f"<path fill='{shape.colour}'{f' opacity={str(shape.opacity)!r}' * (shape.opacity < 1)} d='M{corners}z'/>"
        )
    x, y = _number(shape.x), _number(shape.y)
    style = _ANCHORS[shape.anchor] + " font-weight='700'" * shape.bold
    style += f" transform='rotate(-90 {x} {y})'" * shape.upright
    size = max(1, _number(shape.size))
    return f"<text x='{x}' y='{y}' font-size='{size}' fill='{shape.colour}'{style}>{escape(shape.text, False)}</text>"
