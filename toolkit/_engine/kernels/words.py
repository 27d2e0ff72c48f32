"""Bit tricks on packed boards, and filtering and deduplicating lists of them."""

from collections.abc import Callable
from platform import machine
from typing import Any, cast

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.extending import intrinsic

from toolkit._compiling import borrowing, inlined
from toolkit._engine.kernels.memory import BLOCK, WORD, Scratch, element, kernel
from toolkit._engine.packing import Words
from toolkit._engine.tables import Geometry

u64 = np.uint64
signed = cast(Callable[[Any], int], np.int64)
flag = cast(Callable[[bool], bool], np.bool_)  # numba would compile a callee anew for each literal
ZERO, ONE = u64(0), u64(1)
WON = ~ZERO  # stands for any board that holds the target. No real word is all ones


@intrinsic  # type: ignore[untyped-decorator]
def bit_count(_typing: Any, word: Any) -> Any:
    return types.uint64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@inlined
def empty_cells(word: u64, ones: u64, bits: u64) -> u64:
    """A 1 in each cell that holds 0."""
    low = (ones << (bits - ONE)) - ones
    return ~((((word & low) + low) | word) >> (bits - ONE)) & ones


@inlined
def hash_shift(size: int) -> u64:
    """The shift that turns a hash into an index below `size`, rounded down to a power of two. Needs size >= 2."""
    shift = u64(64)
    while size > 1:
        size, shift = size >> 1, shift - ONE
    return shift


@inlined
def holds(word: u64, rank: u64, geometry: Geometry) -> u64:
    """1 if some cell has this rank, else 0."""
    return u64(empty_cells(word ^ rank * geometry.ones, geometry.ones, geometry.bits) != ZERO)


@inlined
def above(word: u64, rank: u64, ones: u64, bits: u64) -> u64:
    """The top bit of each cell that holds a higher rank: where adding the rest of the cell's range carries."""
    high = ones << (bits - ONE)
    low, step = high - ones, ((ONE << bits) - ONE - rank) * ones
    return (word & step | (word | step) & (word & low) + (step & low)) & high


@borrowing
def list_cells(masks: Words, owners: Words, cells: Words) -> int:
    """List each set bit of each mask, with the mask's index. Returns their number; the lists need room for one more."""
    count = ZERO
    for i in range(len(masks)):
        owners[count], cells[count] = i, masks[i]
        count += u64(masks[i] != ZERO)
    done = ZERO
    while done < count:  # an entry keeps its lowest bit, and passes the others to a new one
        first, last = done, count
        for i in range(last - first):
            entry = first + u64(i)
            others = cells[entry] & (cells[entry] - ONE)
            cells[entry] ^= others
            owners[count], cells[count] = owners[entry], others
            count += u64(others != ZERO)
        done = last
    return signed(count)


SLOT_HASH = u64(0xD6E8FEB86659FD93)
SPARE = 8  # words past its end that a list may be written to
# LLVM never finds a vector's compress by itself. It is used only if numba compiles for all that this processor has.
_FOR_THIS_PROCESSOR = config.ENABLE_AVX and config.CPU_NAME is None and config.CPU_FEATURES is None
_FEATURES = binding.get_host_cpu_features() if _FOR_THIS_PROCESSOR and machine() in ("x86_64", "AMD64") else {}
COMPRESSES, PERMUTES = _FEATURES.get("avx512f"), _FEATURES.get("avx2")
LANES = u64(8 if COMPRESSES else 4)


def _compressed(builder: Any, values: Any, chosen: Any) -> Any:
    """The chosen words first, by AVX-512's own instruction."""
    kind = ir.FunctionType(values.type, [values.type, values.type, chosen.type])
    compress = builder.module.declare_intrinsic("llvm.x86.avx512.mask.compress.v8i64", [], kind)
    return builder.call(compress, [values, values, chosen])


def _permuted(builder: Any, values: Any, chosen: Any) -> Any:
    """The same in AVX2, which moves the halves of four words as a table says."""
    halves, module = ir.VectorType(ir.IntType(32), 8), builder.module
    if (table := module.globals.get("chosen_first")) is None:
        orders = (sorted(range(8), key=lambda half: not mask >> half // 2 & 1) for mask in range(16))
        table = ir.GlobalVariable(module, ir.ArrayType(halves, 16), "chosen_first")
        table.initializer, table.global_constant = table.value_type(list(map(halves, orders))), True
        table.linkage = "internal"
    order = builder.load(builder.gep(table, [WORD(0), builder.zext(builder.bitcast(chosen, ir.IntType(4)), WORD)]))
    permute = module.declare_intrinsic("llvm.x86.avx2.permd", [], ir.FunctionType(halves, [halves, halves]))
    return builder.bitcast(builder.call(permute, [builder.bitcast(values, halves), order]), values.type)


@intrinsic  # type: ignore[untyped-decorator]
def _keep_lanes(_typing: Any, words: Any, marks: Any, first: Any, kept: Any, count: Any) -> Any:
    """`keep` for one vector of words."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(WORD, int(LANES))

        def place(array: int, index: int) -> Any:
            return builder.bitcast(
                element(context, builder, words, arguments[array], arguments[index]), vector.as_pointer()
            )

        values, zeros = builder.load(place(0, 2), align=8), vector(None)
        chosen = builder.icmp_unsigned("!=", builder.load(place(1, 2), align=8), zeros)
        builder.store((_compressed if COMPRESSES else _permuted)(builder, values, chosen), place(3, 4), align=8)
        mask = builder.zext(builder.bitcast(chosen, ir.IntType(int(LANES))), WORD)
        return builder.add(arguments[4], builder.ctpop(mask))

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
keep = _keep_by_lanes if COMPRESSES or PERMUTES else _keep_singly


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


@kernel
def drop_repeats(_scratch: Scratch, rising: Words) -> int:
    """In place. Returns how many words are left."""
    count, last = ZERO, ZERO
    for i in range(len(rising)):
        rising[count] = word = rising[i]
        count, last = count + u64(word != last), word
    return signed(count)
