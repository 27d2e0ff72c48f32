"""Raw memory: scratch space, addresses, prefetching, and words that threads share."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from llvmlite import ir
from numba import carray, types
from numba.core import cgutils
from numba.extending import intrinsic

from toolkit._compiling import compiled, inlined, viewing
from toolkit._engine.packing import Floats, Words

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Scratch = Words  # its first word counts the words in use

BLOCK = 512  # words
LINE_WORDS = 8  # of a cache line
SCRATCH_WORDS = 2**22  # most is never touched: twelve directions with 300 objectives would fit
WORD = ir.IntType(64)
_thread = threading.local()
_loops: list[Any] = []


def kernel(function: Callable[Concatenate[Scratch, Arguments], Result]) -> Callable[Arguments, Result]:
    """A loop that Python calls. Its first parameter gets the calling thread's scratch space."""
    _loops.append(loop := compiled(function, _nrt=False))  # as in `borrowing`

    @wraps(loop)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        if not hasattr(_thread, "scratch"):
            _thread.scratch = np.empty(SCRATCH_WORDS, np.uint64)
        _thread.scratch[0] = 0
        return loop(_thread.scratch, *arguments, **options)

    return call


def compiled_here() -> bool:
    """Whether this process has had to compile a kernel, rather than load it."""
    return any(loop.stats.cache_misses for loop in _loops)


def element(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    """For intrinsics: the pointer to `array[index]`."""
    return builder.gep(cgutils.create_struct_proxy(kind)(context, builder, value=array).data, [index])


@intrinsic  # type: ignore[untyped-decorator]
def pointer(_typing: Any, address: Any, kind: Any) -> Any:
    """An address as a pointer to numbers of a numpy type."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return types.CPointer(kind.dtype)(address, kind), generate


@intrinsic  # type: ignore[untyped-decorator]
def address_of(_typing: Any, words: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(element(context, builder, words, *arguments), WORD)

    return types.uint64(words, types.uint64), generate


@viewing
def words_at(address: np.uint64, length: np.uint64) -> Words:
    words: Words = carray(pointer(address, np.uint64), (np.int64(length),))
    return words


@inlined
def _taken(scratch: Scratch, blocks: int) -> np.uint64:
    """The address of so many blocks. They start on a cache line, so that no vector straddles two."""
    first = scratch[0] + np.uint64(2 * LINE_WORDS)
    scratch[0] = first + np.uint64(blocks * BLOCK)
    if scratch[0] > len(scratch):
        raise MemoryError
    return np.uint64(address_of(scratch, first) & ~np.uint64(8 * LINE_WORDS - 1))


@viewing
def block(scratch: Scratch, blocks: int) -> Words:
    return words_at(_taken(scratch, np.int64(blocks)), np.uint64(blocks * BLOCK))  # type: ignore[arg-type]


@viewing
def float_block(scratch: Scratch, blocks: int) -> Floats:
    floats: Floats = carray(pointer(_taken(scratch, np.int64(blocks)), np.float64), (blocks * BLOCK,))  # type: ignore[arg-type]
    return floats


@intrinsic  # type: ignore[untyped-decorator]
def stack_block(_typing: Any) -> Any:
    """The address of a block that lasts as long as the function that asks for it."""

    def generate(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        with builder.goto_entry_block():
            space = builder.alloca(WORD, BLOCK)
        space.align = 8 * LINE_WORDS
        return builder.ptrtoint(space, WORD)

    return types.uint64(), generate


def _prefetching(writes: bool) -> Any:
    @intrinsic  # type: ignore[untyped-decorator]
    def prefetch(_typing: Any, words: Any, index: Any) -> Any:
        """Ask for the cache line of `words[index]`. Harmless past the end of the array."""

        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            address = builder.bitcast(element(context, builder, words, *arguments), cgutils.voidptr_t)
            kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
            function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
            builder.call(function, [address, *map(cgutils.int32_t, (int(writes), 3, 1))])  # keep it; it is data

        return types.void(words, types.uint64), generate

    return prefetch


will_read, will_write = _prefetching(False), _prefetching(True)


@intrinsic  # type: ignore[untyped-decorator]
def add_atomically(_typing: Any, words: Any, index: Any, amount: Any) -> Any:
    """Returns the word as it was."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.atomic_rmw("add", element(context, builder, words, *arguments[:2]), arguments[2], "monotonic")

    return types.uint64(words, types.int64, types.uint64), generate


@intrinsic  # type: ignore[untyped-decorator]
def fill_atomically(_typing: Any, words: Any, index: Any, word: Any) -> Any:
    """Write the word if there is a 0. Returns what was there."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        target = element(context, builder, words, *arguments[:2])
        return builder.extract_value(builder.cmpxchg(target, WORD(0), arguments[2], "monotonic"), 0)

    return types.uint64(words, types.uint64, types.uint64), generate
