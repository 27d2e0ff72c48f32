"""Words that threads share."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from toolkit.states.kernels.memory import element


@intrinsic  # type: ignore[untyped-decorator]
def read(_typing: Any, words: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(element(context, builder, words, *arguments), "acquire", 8)

    return types.uint64(words, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def write(_typing: Any, words: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        builder.store_atomic(arguments[2], element(context, builder, words, *arguments[:2]), "release", 8)

    return types.void(words, types.int64, types.uint64), generate


@intrinsic  # type: ignore[untyped-decorator]
def count_up(_typing: Any, words: Any, index: Any) -> Any:
    """Add one. Returns the word as it was."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.atomic_rmw("add", element(context, builder, words, *arguments), ir.IntType(64)(1), "monotonic")

    return types.uint64(words, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def change(_typing: Any, words: Any, index: Any, old: Any, new: Any) -> Any:
    """Write `new` if the word is `old`. Returns whether it was."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        place = element(context, builder, words, *arguments[:2])
        return builder.extract_value(builder.cmpxchg(place, *arguments[2:], "acq_rel", "acquire"), 1)

    return types.boolean(words, types.int64, types.uint64, types.uint64), generate
