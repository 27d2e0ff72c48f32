"""A formula in the number of cells, with the argument that proves it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from toolkit.games import tiles
from toolkit.games.board import whole_number

if TYPE_CHECKING:
    import sympy


@dataclass(frozen=True)
class ClosedForm:
    """`function` is written once and takes either an integer or a sympy symbol.

    Values therefore need no sympy, whose import alone would take most of the bounds command's time.
    """

    function: Callable[[Any], Any] = field(repr=False)
    argument: str

    def value(self, cells: int) -> int:
        return int(self.function(whole_number(cells, "cells", 2)))

    @property
    def expression(self) -> "sympy.Expr":
        """The formula in the symbol `c`."""
        import sympy

        return sympy.sympify(self.function(sympy.Symbol("c", integer=True, positive=True)))

    def text(self, cells: int | None = None) -> str:
        """The formula as plain text. With `cells`, all is worked out except powers and Fibonacci numbers."""
        import sympy

        formula = self.expression
        if cells is not None:
            values = dict.fromkeys(formula.free_symbols, cells)
            kept = {power: f"{power.base}^{power.exp.subs(values)}" for power in formula.atoms(sympy.Pow)}
            kept |= {term: f"F({term.args[0].subs(values)})" for term in formula.atoms(sympy.fibonacci)}
            formula = formula.xreplace({term: sympy.Symbol(name) for term, name in kept.items()}).subs(values)
        return str(formula).replace("**", "^").replace("fibonacci", "F")

    def _repr_latex_(self) -> str:
        return str(self.expression._repr_latex_())

    def latex(self) -> str:
        """The formula in `c`, without dollar signs."""
        import sympy

        return str(sympy.latex(self.expression))


def larger(first: Any, second: Any) -> Any:
    if isinstance(first, int) and isinstance(second, int):
        return max(first, second)
    import sympy

    return sympy.Max(first, second)


def fibonacci(index: Any) -> Any:
    if isinstance(index, int):
        return tiles.fibonacci(index)
    import sympy

    return sympy.fibonacci(index)
