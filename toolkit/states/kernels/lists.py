"""Filtering and deduplicating lists of words. A list that is written needs room for SPARE words more."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from toolkit._compiling import borrowing, inlined
from toolkit.states.kernels import BLOCK
from toolkit.states.kernels.memory import Scratch, element
from toolkit.states.kernels.words import ONE, ZERO, hash_shift, signed, u64
from toolkit.states.native.compiling import WORD
from toolkit.states.native.objects import processor
from toolkit.states.packing import Words

SLOT_HASH = u64(0xD6E8FEB86659FD93)
LANES = u64(8)
COMPRESSES = "+avx512f" in processor()[1].split(",")  # LLVM never finds that instruction by itself


@intrinsic  # type: ignore[untyped-decorator]
def _keep_lanes(_typing: Any, words: Any, marks: Any, first: Any, kept: Any, count: Any) -> Any:
    """`keep` for eight words."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        vector, module = ir.VectorType(WORD, int(LANES)), builder.module

        def place(array: int, index: int) -> Any:
            return builder.bitcast(
                element(context, builder, words, arguments[array], arguments[index]), vector.as_pointer()
            )

        values, zeros = builder.load(place(0, 2), align=8), vector(None)
        chosen = builder.icmp_unsigned("!=", builder.load(place(1, 2), align=8), zeros)
        kind = ir.FunctionType(vector, [vector, vector, chosen.type])
        compress = module.declare_intrinsic("llvm.x86.avx512.mask.compress.v8i64", [], kind)
        builder.store(builder.call(compress, [values, values, chosen]), place(3, 4), align=8)
        return builder.add(arguments[4], builder.ctpop(builder.zext(builder.bitcast(chosen, ir.IntType(8)), WORD)))

    return types.uint64(words, marks, first, kept, count), generate


@inlined
def _keep_singly(words: Words, marks: Words, kept: Words, count: u64) -> u64:
    for i in range(len(marks)):
        mark, kept[count] = marks[i], words[i]
        count += u64(mark != ZERO)
    return count


@inlined
def _keep_by_lanes(words: Words, marks: Words, kept: Words, count: u64) -> u64:
    whole = u64(len(marks)) // LANES
    for group in range(whole):
        count = _keep_lanes(words, marks, u64(group) * LANES, kept, count)
    return _keep_singly(words[whole * LANES :], marks[whole * LANES :], kept, count)


# keep(words, marks, kept, count) appends to kept[:count] each word whose mark is not 0, and returns the new count.
keep = _keep_by_lanes if COMPRESSES else _keep_singly


@inlined
def slots_for(words: u64) -> u64:
    """The length of a hash table for so many words, most of them repeats: a power of two, up to twice as long."""
    return ONE << (u64(64) - hash_shift(2 * signed(words) + 16))


@borrowing
def distinct(words: Words, slots: Words, found: Words, count: u64) -> u64:
    """Append each of the words, which it overwrites, to `found[:count]` once. No word is 0. Returns the new count.

    Every word is written to its slot. Those that a different word overwrote are a smaller job of the same kind.
    """
    left, salt = u64(len(words)), SLOT_HASH
    while left:
        table = slots[: slots_for(left)]
        shift, lost = hash_shift(len(table)), ZERO
        for i in range(left):
            table[(words[i] * salt) >> shift] = words[i]
        for i in range(left):
            words[lost] = word = words[i]
            lost += u64(table[(word * salt) >> shift] != word)
        for start in range(0, len(table), BLOCK):
            some = table[start : start + BLOCK]
            count = keep(some, some, found, count)
            for slot in range(len(some)):
                some[slot] = ZERO
        left, salt = lost, salt * SLOT_HASH
    return count


@borrowing
def thinned(words: Words, recent: Words) -> u64:
    """Drop, in place, the words that the hash table `recent` still remembers. Returns how many are left."""
    shift, count = hash_shift(len(recent)), ZERO
    for i in range(len(words)):
        word = words[i]
        slot = (word * SLOT_HASH) >> shift
        words[count], remembered, recent[slot] = word, recent[slot], word
        count += u64(remembered != word)
    return count


@borrowing
def drop_repeats(_scratch: Scratch, rising: Words) -> int:
    """In place. Returns how many words are left."""
    count, last = ZERO, ZERO
    for i in range(len(rising)):
        rising[count] = word = rising[i]
        count, last = count + u64(word != last), word
    return signed(count)
