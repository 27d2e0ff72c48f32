"""The shape of a board as an argument: `3, 4`, `(3, 4)` or `"3x4"`, always rows first."""

import re
import reprlib
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast, overload

from toolkit.errors import InputError
from toolkit.games.board import MAX_CELLS, checked_shape

Shape = tuple[int, int]
AnyShape = Shape | str

Rest = ParamSpec("Rest")
Returned = TypeVar("Returned", covariant=True)

_SIDE = r"([-+]?\d{1,18})(?:\.0*)?"
_WRITTEN = re.compile(rf"(?:new\s*:\s*)?{_SIDE}[\sx\u00d7,]+{_SIDE}", re.IGNORECASE)


def sides(shape: object) -> Shape:
    """The two numbers, for a function that checks them against its own limits."""
    if isinstance(shape, str):
        if written := _WRITTEN.fullmatch(shape.strip()):
            return int(written[1]), int(written[2])
    elif isinstance(shape, Sequence) and len(shape) == 2:
        return shape[0], shape[1]
    raise InputError(f"a shape is rows and columns, such as 4x4, not {reprlib.repr(shape)}")


def two_sides(rows: int | AnyShape, cols: int | None) -> Shape:
    """For a method, which `takes_shape` does not fit: without `cols`, the first argument is the whole shape."""
    return sides(rows) if cols is None else cast(Shape, (rows, cols))


def as_shape(shape: AnyShape, least: int = 2) -> Shape:
    """Rows and columns, of `least` cells or more. One plane of a box may be a single cell.

    >>> as_shape("3x4"), as_shape("3 4"), as_shape("new:3x4"), as_shape([3, 4])
    ((3, 4), (3, 4), (3, 4), (3, 4))
    """
    return checked_shape(*sides(shape), MAX_CELLS, least)


class _TakesShape(Protocol[Rest, Returned]):
    @overload
    def __call__(self, rows: int, cols: int, *args: Rest.args, **kwargs: Rest.kwargs) -> Returned: ...
    @overload
    def __call__(self, shape: AnyShape, *args: Rest.args, **kwargs: Rest.kwargs) -> Returned: ...
    @overload
    def __call__(self, *, board: Any, **kwargs: Any) -> Returned: ...


def takes_shape(function: Callable[Concatenate[int, int, Rest], Returned]) -> _TakesShape[Rest, Returned]:
    """Let one argument, first or as `shape=`, stand for the `rows, cols` with which a function begins.

    >>> area = takes_shape(lambda rows, cols, planes=1: rows * cols * planes)
    >>> area(3, 4), area("3x4"), area((3, 4), 2), area(shape="3x4", planes=2)
    (12, 12, 24, 24)
    """

    @wraps(function)
    def with_any_shape(*args: Any, **kwargs: Any) -> Returned:
        if args and isinstance(args[0], Sequence):
            args = (*sides(args[0]), *args[1:])
        elif not args and "shape" in kwargs:
            args = sides(kwargs.pop("shape"))
        return function(*args, **kwargs)

    return cast(_TakesShape[Rest, Returned], with_any_shape)
