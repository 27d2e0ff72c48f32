"""Reflections and rotations of packed boards. Bits above the board stay as they are."""

from typing import Any

from toolkit._compiling import borrowing, inlined
from toolkit._engine.kernels.memory import BLOCK, stack_block, words_at
from toolkit._engine.kernels.words import ONE, ZERO, signed, u64
from toolkit._engine.packing import Words
from toolkit._engine.tables import Geometry, Swap


@inlined
def swapped(word: u64, swaps: tuple[Swap, ...]) -> u64:
    for mask, distance in swaps:
        differing = (word ^ (word >> distance)) & mask
        word ^= differing ^ (differing << distance)
    return word


@inlined
def _flips(start: u64, word: u64, mirror: tuple[Swap, ...], flip: tuple[Swap, ...]) -> tuple[u64, u64]:
    """Of the four flips of `start`: the least, and how many equal `word`."""
    mirrored = swapped(start, mirror)
    flipped, turned = swapped(start, flip), swapped(mirrored, flip)
    equal = u64(start == word) + u64(mirrored == word) + u64(flipped == word) + u64(turned == word)
    return min(min(start, mirrored), min(flipped, turned)), equal


@inlined
def _orbit(word: u64, square: bool, mirror: Any, flip: Any, transpose: Any) -> tuple[u64, u64]:
    """The least symmetric image of a board, and the number of distinct images."""
    least, equal = _flips(word, word, mirror, flip)
    if not square:
        return least, u64(4) >> (equal >> ONE)
    other, also_equal = _flips(swapped(word, transpose), word, mirror, flip)
    return min(least, other), u64(8) >> min((equal + also_equal) >> ONE, u64(3))


@inlined
def _orbits(words: Words, reduce: bool, square: bool, mirror: Any, flip: Any, transpose: Any) -> u64:
    images = ZERO
    if reduce:
        for i in range(len(words)):
            words[i] = _orbit(words[i], square, mirror, flip, transpose)[0]
    else:
        for i in range(len(words)):
            images += _orbit(words[i], square, mirror, flip, transpose)[1]
    return images


@inlined
def _tour_step(tour: Words, number: int) -> tuple[Swap, u64]:
    return (tour[number, 0], tour[number, 1]), tour[number, 2]


@borrowing
def _toured(words: Words, tour: Words, reduce: bool) -> u64:
    """As `_orbits`, for any group: a block at a time goes through all its images, four swaps to a pass."""
    image, equal, images = words_at(stack_block(), u64(BLOCK)), words_at(stack_block(), u64(BLOCK)), ZERO
    group = 1.0
    for number in range(len(tour)):
        group += tour[number, 2] == ZERO
    for start in range(0, len(words), BLOCK):
        some = words[start : start + BLOCK]
        for i in range(len(some)):
            image[i], equal[i] = some[i], ONE
        for n in range(0, len(tour), 4):
            steps = _tour_step(tour, n), _tour_step(tour, n + 1), _tour_step(tour, n + 2), _tour_step(tour, n + 3)
            for i in range(len(some) if reduce else 0):
                word, least = image[i], some[i]
                for swap, unfinished in steps:
                    word = swapped(word, (swap,))
                    least = min(least, word | unfinished)
                image[i], some[i] = word, least
            for i in range(0 if reduce else len(some)):
                word, count = image[i], equal[i]
                for swap, unfinished in steps:
                    word = swapped(word, (swap,))
                    count += u64(word | unfinished == some[i])
                image[i], equal[i] = word, count
        for i in range(0 if reduce else len(some)):
            images += u64(signed(group / signed(equal[i])))  # floats, whose division vectorises; it is exact
    return images


@borrowing
def symmetry_pass(words: Words, geometry: Geometry, reduce: bool) -> u64:
    """Overwrite each word with its least image, or else count all their images."""
    mirror, flip, transpose = geometry.mirror, geometry.flip, geometry.transpose
    if not geometry.rectangle:
        return _toured(words, geometry.tour, reduce) if len(geometry.tour) else u64(0 if reduce else len(words))
    if geometry.side == 0:
        return _orbits(words, reduce, False, mirror, flip[:1], transpose)
    if geometry.side <= 3:
        return _orbits(words, reduce, True, mirror[:1], flip[:1], transpose[:2])
    return _orbits(words, reduce, True, mirror[:2], flip, transpose)
