"""Values by packed node, in memory or in a store. Reading them needs no compiled code."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from toolkit.games.rules import Position
from toolkit.solve.lookahead import Row
from toolkit.solve.objectives import Objective
from toolkit.states.packing import Packing, Words

Column = NDArray[Any] | float  # one number stands for a column that holds nothing else
Layer = Mapping[str, Column]  # by name; "word" holds the packed boards, rising


@dataclass(frozen=True)
class Tables:
    packing: Packing
    layer: Callable[[int], Layer | None]  # by tile sum
    nodes: int
    block: Callable[[Position, int], Layer | None] | None = None  # the piece of a layer that would hold a node's word

    def get(self, node: Position, objectives: Sequence[Objective]) -> Row | None:
        word = self.packing.word(node)
        if word is None:
            return None
        if (layer := self.block(node, word) if self.block else self.layer(node.board.tile_sum)) is None:
            return None
        words = cast(Words, layer["word"])
        row = bisect_left(words, np.uint64(word))  # numpy's own search would first copy a store's column
        if row == len(words) or words[row] != word:
            return None
        columns = (_column(layer, objective) for objective in objectives)
        return tuple(column[row].item() if isinstance(column, np.ndarray) else column for column in columns)

    def of_words(self, tile_sum: int, words: Words, objective: Objective) -> NDArray[np.float64]:
        """For nodes that are known to be there."""
        layer = self.layer(tile_sum) if len(words) else None
        column = _column(layer, objective) if layer else 0
        if layer and isinstance(column, np.ndarray):
            return column[np.searchsorted(layer["word"], words)].astype(np.float64)
        return np.full(len(words), column, np.float64)


def _column(layer: Layer, objective: Objective) -> Column:
    return layer.get(objective.name, 0)  # tables for every tile leave out those that no game makes


def compact(values: NDArray[np.float64], objective: Objective) -> Column:
    """A column to keep, in no more room than it needs."""
    low, high = float(values.min()), float(values.max())
    if objective.spawns == "random":
        return low if low == high else values.copy()
    kind: Any = np.min_scalar_type(int(high) if low >= 0 else min(int(low), -int(high) - 1))
    return int(low) if low == high else values.astype(kind)
