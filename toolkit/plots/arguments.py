"""What the plots accept in place of a result."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

from toolkit.errors import InputError
from toolkit.formats.records import parse_shape
from toolkit.games.board import checked_shape

Shape = tuple[int, int]
AnyShape = Shape | str


def as_shape(given: Any, instead: str = "") -> Shape:
    """`instead` names the result that the caller takes too."""
    if isinstance(given, str):
        return parse_shape(given)
    if not _is_pair(given):
        raise InputError(f'expected {instead}{" or " * bool(instead)}a shape such as (3, 3) or "3x3", not {_a(given)}')
    return checked_shape(*given)


def several(given: Any, what: str) -> list[Any]:
    """A list, from one item or from many. A shape is one item."""
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not items:
        raise InputError(f"there is nothing to plot: give at least one {what}")
    return [tuple(items)] if _is_pair(items) and what == "shape" else items


def expect(given: Any, kind: type, description: str) -> None:
    if not isinstance(given, kind):
        raise InputError(f"expected {description}, not {_a(given)}")


def only_with_shape(result: object, **options: object) -> None:
    """A finished result cannot honour the options that would have shaped it."""
    if given := [name for name, value in options.items() if value is not None]:
        raise InputError(f"{given[0]} goes with a shape, not with a finished {type(result).__name__}")


def shape_text(shape: Shape) -> str:
    return f"{shape[0]}x{shape[1]}"


def _is_pair(given: Any) -> bool:
    return isinstance(given, tuple | list) and len(given) == 2 and all(isinstance(side, Integral) for side in given)


def _a(given: Any) -> str:
    return f"a value of type {type(given).__name__}"
