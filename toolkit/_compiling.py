"""numba's decorators, as all kernels use them. Importing this imports numba."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast
from zlib import crc32

from numba import config, njit

from toolkit.errors import InputError

if config.DISABLE_JIT:
    raise InputError("this needs numba's compiler, which NUMBA_DISABLE_JIT turns off; unset that variable")

Function = TypeVar("Function", bound=Callable[..., Any])


def _source_files(function: Callable[..., Any]) -> Iterator[str]:
    yield function.__code__.co_filename
    for name in function.__code__.co_names:
        callee = getattr(function.__globals__.get(name), "py_func", function)
        if callee is not function:
            yield from _source_files(callee)


def compiled(function: Function, **options: Any) -> Function:
    # numba's disk cache watches only the function's own file, so its name carries a checksum of its callees' files.
    sources = sorted(Path(file).read_bytes() for file in set(_source_files(function)))
    function.__qualname__ += f"_{crc32(b''.join(sources)):08x}"
    try:
        return cast(Function, njit(nogil=True, error_model="numpy", cache=True, **options)(function))
    except RuntimeError:  # no folder can be written: compile in every run
        return cast(Function, njit(nogil=True, error_model="numpy", **options)(function))


def helper(function: Function, **options: Any) -> Function:
    """A function that only compiled code calls."""
    return cast(
        Function, njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)(function)
    )


def borrowing(function: Function) -> Function:
    """A helper that neither makes nor returns an array. It skips numba's reference counts, which are atomic.

    Counting those of its arguments would cost as much as sliding 250 boards. `numba.extending.register_jitable`
    documents the option.
    """
    return helper(function, _nrt=False)


def inlined(function: Function) -> Function:
    return helper(function, forceinline=True)


def viewing(function: Function) -> Function:
    """An inlined helper that returns a view of memory, even to a `borrowing` caller."""
    return helper(function, forceinline=True, _nrt=True)
