"""A kernel's arguments travel in a *frame* of 64-bit words.

A number takes one word, an array its address and then its shape, and a tuple the words of its items.
"""

import ctypes
import threading
from array import array
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

Value = TypeVar("Value")
SCRATCH_WORDS = 2**20  # for the blocks of one call. Most is never touched: Threes! with 300 objectives would fit
RAISED = -(2**63)  # what a kernel returns if it raised an exception
_ALL_BITS = 2**64 - 1
_Function = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_uint64, ctypes.c_uint64)  # ctypes releases the GIL for the call
_thread = threading.local()


class Fixed(Generic[Value]):
    """An argument that many calls share, laid out once."""

    __slots__ = ("kind", "value", "words")

    def __init__(self, value: Value) -> None:
        self.value, self.words = value, array("Q")
        self.kind = _laid_out(value, self.words)


def _laid_out(value: Any, words: "array[int]") -> str:
    """Append the words of a value. Returns its kind, which tells apart what numba would compile apart."""
    kind = type(value)
    if kind is Fixed:
        words += value.words
        return str(value.kind)
    if kind is np.ndarray:
        if not value.flags.c_contiguous:
            raise TypeError("a kernel takes only contiguous arrays")
        words.append(address(value))
        words.extend(value.shape)
        return f"{value.dtype.char}{value.ndim}"
    if isinstance(value, tuple):
        return f"{kind.__name__}({','.join([_laid_out(item, words) for item in value])})"
    words.append(value.__index__() & _ALL_BITS)
    return kind.__name__


def address(numbers: Any) -> int:
    try:
        return ctypes.addressof(ctypes.c_char.from_buffer(numbers))  # three times as fast as `numbers.ctypes`
    except (TypeError, ValueError):  # it is read-only, or empty
        return int(numbers.ctypes.data)


def new_scratch() -> tuple[np.ndarray[Any, Any], int]:
    """Scratch space, and its address."""
    space = np.empty(SCRATCH_WORDS, np.uint64)
    return space, address(space)


def _scratch() -> int:
    """The address of this thread's scratch space."""
    if not hasattr(_thread, "address"):
        _thread.space, _thread.address = new_scratch()
    return int(_thread.address)


class Call(NamedTuple):
    function: Any  # takes the addresses of a frame and of scratch space
    address: int  # of the function
    frame: "array[int]"
    arguments: tuple[Any, ...]  # keeps alive what the frame points to


class Kernel:
    """A compiled function `name(scratch, *arguments) -> int` of a module that is imported only to compile it."""

    def __init__(self, module: str, name: str) -> None:
        self.module, self.name, self._functions = module, name, dict[str, tuple[Any, int]]()

    def prepared(self, *arguments: Any) -> Call:
        words = array("Q")
        kind = _laid_out(arguments, words)
        if kind not in self._functions:
            from toolkit.states.native.objects import loaded

            start = loaded(self.module, self.name, kind, arguments)
            self._functions[kind] = _Function(start), start
        function, start = self._functions[kind]
        return Call(function, start, words, arguments)

    def __call__(self, *arguments: Any) -> int:
        function, _, frame, _ = self.prepared(*arguments)
        return self.checked(function(frame.buffer_info()[0], _scratch()))

    def checked(self, result: int) -> int:
        if result == RAISED:
            raise RuntimeError(f"the kernel {self.name} raised an exception")
        return result
