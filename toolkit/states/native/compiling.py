"""From a kernel's source to machine code that needs nothing of numba's. Importing this imports numba."""

from collections.abc import Iterator
from importlib import import_module
from itertools import count
from typing import Any

import numba
from llvmlite import binding as llvm
from llvmlite import ir
from numba import types
from numba.np.numpy_support import as_dtype

from toolkit.states.native.calls import RAISED, Fixed
from toolkit.states.native.objects import SYMBOL, target_machine

WORD = ir.IntType(64)
_FROM_THE_C_LIBRARY = {"memcpy", "memmove", "memset"}


def linked(module: str, name: str, arguments: tuple[Any, ...]) -> Any:
    """An LLVM module whose one public function takes the addresses of a frame and of scratch space."""
    kernel, kinds = getattr(import_module(module), name), (types.CPointer(types.uint64), *map(_type, arguments))
    kernel.compile(kinds)
    compiled = kernel.overloads[kinds]
    code = llvm.parse_assembly(compiled.library.get_llvm_str())
    code.link_in(llvm.parse_assembly(str(_entry(compiled, code))))
    for value in (*code.functions, *code.global_variables):
        if not value.is_declaration and value.name != SYMBOL:
            value.linkage = llvm.Linkage.internal
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(code, llvm.create_pass_builder(target_machine(), llvm.create_pipeline_tuning_options()))
    missing = {value.name for value in (*code.functions, *code.global_variables) if value.is_declaration}
    if missing := {symbol for symbol in missing if not symbol.startswith("llvm.")} - _FROM_THE_C_LIBRARY:
        raise RuntimeError(f"the kernel {name} needs {', '.join(sorted(missing))} at run time")
    return code


def machine_code(module: str, name: str, arguments: tuple[Any, ...]) -> bytes:
    return bytes(target_machine().emit_object(linked(module, name, arguments)))


def _type(value: Any) -> Any:
    if isinstance(value, Fixed):
        return _type(value.value)
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([_type(item) for item in value], type(value))
    kind = numba.typeof(value)
    return types.Array(kind.dtype, kind.ndim, "C") if isinstance(kind, types.Array) else kind


def _entry(compiled: Any, code: Any) -> Any:
    context, signature = compiled.target_context, compiled.signature
    module = ir.Module()
    module.triple, module.data_layout = code.triple, code.data_layout
    entry = ir.Function(module, ir.FunctionType(WORD, [WORD.as_pointer()] * 2), SYMBOL)
    builder, (frame, scratch) = ir.IRBuilder(entry.append_basic_block()), entry.args
    builder.store(WORD(0), scratch)  # none of it is in use
    words = (builder.load(builder.gep(frame, [WORD(place)])) for place in count())
    values = [scratch, *(_value(context, builder, kind, words) for kind in signature.args[1:])]
    kernel = context.declare_function(module, compiled.fndesc)
    status, result = context.call_conv.call_function(builder, kernel, signature.return_type, signature.args, values)
    builder.ret(builder.select(status.is_error, WORD(RAISED), result))
    return module


def _value(context: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    if isinstance(kind, types.BaseTuple):
        return context.make_tuple(builder, kind, [_value(context, builder, item, words) for item in kind])
    if isinstance(kind, types.Array):
        return array_at(context, builder, kind, next(words), [next(words) for _ in range(kind.ndim)])
    return builder.trunc(next(words), context.get_value_type(kind))  # an integer of 64 bits, or a flag


def array_at(context: Any, builder: Any, kind: Any, address: Any, shape: list[Any]) -> Any:
    """The code for a contiguous array over memory that it does not own."""
    array, strides = context.make_array(kind)(context, builder), [WORD(as_dtype(kind.dtype).itemsize)]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    data = builder.inttoptr(address, array.data.type)
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()
