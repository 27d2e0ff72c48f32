"""Raw memory: addresses, scratch space and prefetching."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from toolkit.states.kernels import BLOCK
from toolkit.states.native.calls import SCRATCH_WORDS
from toolkit.states.native.compiling import WORD, array_at

Scratch = Any  # a pointer to a thread's scratch space, whose first word counts the words in use
LINE_WORDS = 8


def element(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    """For intrinsics: the pointer to `array[index]`."""
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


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
def words_at(_typing: Any, address: Any, length: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return array_at(context, builder, signature.return_type, arguments[0], arguments[1:])

    return types.uint64[::1](types.uint64, types.uint64), generate


def _taking(number: Any) -> Any:
    @intrinsic  # type: ignore[untyped-decorator]
    def take(_typing: Any, scratch: Any, blocks: Any) -> Any:
        """So many blocks of scratch space. They start on a cache line, so that no vector straddles two."""

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            space, length = arguments[0], builder.mul(arguments[1], WORD(BLOCK))
            first = builder.add(builder.load(space), WORD(2 * LINE_WORDS))
            end = builder.add(first, length)
            with cgutils.if_unlikely(builder, builder.icmp_unsigned(">", end, WORD(SCRATCH_WORDS))):
                context.call_conv.return_user_exc(builder, MemoryError, ())
            builder.store(end, space)
            address = builder.and_(builder.ptrtoint(builder.gep(space, [first]), WORD), WORD(-8 * LINE_WORDS))
            return array_at(context, builder, signature.return_type, address, [length])

        return number[::1](scratch, types.int64), generate

    return take


block, float_block = _taking(types.uint64), _taking(types.float64)
