"""Handing calls to threads that spin, because waking a sleeping one takes as long as a small layer."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from toolkit._compiling import borrowing
from toolkit.states.kernels import DONE, FRAME, FUNCTION, POSTED, RESULT, SCRATCH, STATE, TAKEN
from toolkit.states.kernels.atomics import change, read, write
from toolkit.states.kernels.memory import Scratch
from toolkit.states.kernels.words import ZERO, u64
from toolkit.states.native.compiling import WORD
from toolkit.states.packing import Words


@intrinsic  # type: ignore[untyped-decorator]
def _call(_typing: Any, function: Any, frame: Any, scratch: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.call(
            builder.inttoptr(arguments[0], ir.FunctionType(WORD, [WORD] * 2).as_pointer()), arguments[1:]
        )

    return types.uint64(function, frame, scratch), generate


@borrowing
def _answered(mailbox: Words) -> bool:
    """Make the call that is posted there, unless another thread has taken it."""
    if read(mailbox, STATE) != POSTED or not change(mailbox, STATE, POSTED, TAKEN):
        return False
    mailbox[RESULT] = _call(mailbox[FUNCTION], mailbox[FRAME], mailbox[SCRATCH])
    write(mailbox, STATE, DONE)
    return True


@borrowing
def serve(_scratch: Scratch, mailbox: Words, patience: int, give_way: u64) -> int:
    """Answer calls until none has come for `patience` turns. In each, call the function `give_way`."""
    idle = 0
    while idle < patience:
        idle = 0 if _answered(mailbox) else idle + 1
        _call(give_way, ZERO, ZERO)
    return 0


@borrowing
def lead(_scratch: Scratch, mailboxes: Words, patience: int, give_way: u64) -> int:
    """Post all calls, and make the first and any that no thread takes up. Returns whether all ended in time."""
    for worker in range(len(mailboxes)):
        write(mailboxes[worker], STATE, POSTED)
    for worker in range(len(mailboxes)):
        _answered(mailboxes[worker])
    for worker in range(len(mailboxes)):
        while read(mailboxes[worker], STATE) != DONE:
            patience -= 1
            if patience < 0:
                return 0
            _call(give_way, ZERO, ZERO)
    return 1
