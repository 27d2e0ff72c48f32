"""Breadth-first search over orientations, compiled. A state is a row of words, with a bit for each turned edge."""

import numpy as np
from numpy.typing import NDArray

from toolkit._compiling import compiled, inlined
from toolkit._engine.lanes import mixed

Words = NDArray[np.uint64]
Numbers = NDArray[np.int32]


@inlined
def _slot(states: Words, table: Numbers, index: int) -> int:
    """Where the table holds a state equal to this one or, failing that, a -1."""
    code = np.uint64(0)
    for word in range(states.shape[1]):
        code = mixed(code, states[index, word])
    slot = np.int64(mixed(code, np.uint64(0)) >> np.uint64(32)) & (len(table) - 1)
    while table[slot] >= 0:
        difference = np.uint64(0)
        for word in range(states.shape[1]):
            difference |= states[table[slot], word] ^ states[index, word]
        if not difference:
            break
        slot = (slot + 1) & (len(table) - 1)
    return slot  # type: ignore[return-value]


@compiled
def enter(states: Words, table: Numbers, count: int) -> None:
    """Enter the first `count` states in an empty table, whose length is a power of two."""
    for index in range(count):
        table[_slot(states, table, index)] = index


@compiled
def expand(
    heads: Numbers,
    weights: Numbers,
    needs: Numbers,
    goal: Words,
    states: Words,
    parents: Numbers,
    table: Numbers,
    done: int,
    count: int,
    stop: int,
) -> tuple[int, int, bool]:
    """Append the new neighbours of states `done` to `stop`, until the arrays are full or the goal is the last state.

    `heads[edge, turned]` and `weights[edge, turned]` describe the edges. Returns `done`, `count`, and whether the goal
    was met. The last row of `states` is scratch space.
    """
    spare = np.empty_like(needs)
    turned = np.empty(len(heads), np.int64)
    while done < min(count, stop):
        for vertex in range(len(needs)):
            spare[vertex] = -needs[vertex]
        for edge in range(len(heads)):
            turned[edge] = states[done, edge >> 6] >> np.uint64(edge & 63) & np.uint64(1)
            spare[heads[edge, turned[edge]]] += weights[edge, turned[edge]]
        for edge in range(len(heads)):
            if spare[heads[edge, turned[edge]]] < weights[edge, turned[edge]]:
                continue
            for word in range(states.shape[1]):
                states[count, word] = states[done, word]
            states[count, edge >> 6] ^= np.uint64(1) << np.uint64(edge & 63)
            slot = _slot(states, table, count)
            if table[slot] >= 0:
                continue
            if count == len(states) - 1:
                return done, count, False
            table[slot], parents[count] = count, done
            met = True
            for word in range(len(goal)):
                met &= states[count, word] == goal[word]
            count += 1
            if met:
                return done, count, True
        done += 1
    return done, count, False
