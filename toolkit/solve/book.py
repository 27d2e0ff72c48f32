"""The tables behind a solution, which grow when a board lies outside them."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING

from toolkit.solve.engine import Engine
from toolkit.solve.lookahead import Lookahead, Row, Values
from toolkit.solve.objectives import Objective
from toolkit.solve.start import Given
from toolkit.states.openings import opening_classes

if TYPE_CHECKING:
    from toolkit.states.store import Store

MAX_EXTRA_TABLES = 3


class Book:
    def __init__(self, engine: Engine, values: Values, store: "Store | None" = None) -> None:
        self.engine, self.store, self.nodes = engine, store, values.nodes
        self._first, self._extra = [values], list[Values]()

    def forget(self) -> None:
        self._first.clear()

    def covering(self, start: Given | None) -> Values:
        """Tables that hold all that can follow the start."""
        nodes = self.engine.first_nodes(start)
        for values in (*self._first, *self._extra):
            if all(values.get(node, self.engine.objectives[:1]) for node in nodes):
                return values
        if self._first:
            warnings.warn("this board lies outside the solved tables, so it is solved afresh", stacklevel=4)
        self._extra = [self.engine.solved(start), *self._extra][:MAX_EXTRA_TABLES]
        return self._extra[0]

    def lookahead(self, start: Given | None, objectives: Sequence[Objective] | None = None) -> Lookahead:
        return Lookahead(self.engine.rules, objectives or self.engine.objectives, self.covering(start))

    def opening_values(self) -> Row:
        look, openings = self.lookahead(None), opening_classes(self.engine.rules, self.engine.shape)
        return look.dealt((odds, look.gains(look.position(first), first.board)) for first, odds in openings.items())
