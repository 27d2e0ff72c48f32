"""A bound, and the table that shows several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from textwrap import fill
from typing import Any

from toolkit._frames import Frame, bounds_frame
from toolkit._results import (
    LONG_IN_JSON,
    LONG_IN_TEXT,
    Html,
    Result,
    Table,
    facts,
    html_text,
    math_html,
    parts_html,
    plural,
)
from toolkit.games.topology import Rectangle, Topology
from toolkit.theory import ClosedForm

TEXT_WIDTH = 100


@dataclass(frozen=True, repr=False)
class Bound:
    """One line of a table of `Bounds`.

    Attributes
    ----------
    game
        Its name.
    name
        Of the figure, such as `max_score`.
    value
        Always an exact integer.
    kind
        `upper`, `lower` or `exact`.
    status
        `proved`, `attained`, `witnessed` or `exhaustive`.
    assumes
        The rules that it rests on, in words.
    form
        The proved bound, with its formula and argument.
    witness
        The name of the shipped game that reaches `value`, if there is one.
    bound_theorem, witness_theorem
        The theorems in Lean, if any, which say that no game passes `value`, and that one reaches it.

    Examples
    --------
    >>> from toolkit.bounds import bounds
    >>> line = bounds("4x4", "2048")["max_tile"]
    >>> line.value, line.status
    (131072, 'attained')
    """

    game: str
    name: str
    value: int
    kind: str
    status: str
    assumes: str
    form: ClosedForm = field(compare=False)
    witness: str | None = None
    bound_theorem: str | None = None
    witness_theorem: str | None = None

    def __repr__(self) -> str:
        value = self.value if self.value < LONG_IN_TEXT else self.form.text()
        return f"<Bound {self.game} {self.name} {value}: {self.kind}, {self.status}>"

    def _formula(self) -> Html:
        """The proved bound, which the value of a witness or of a search need not equal."""
        return math_html(("\\le " if is_upper(self.name) else "\\ge ") + self.form.latex())

    def _repr_html_(self) -> str:
        rows = {
            f"{self.game} {self.name}": self.value,
            "status": f"{self.kind}, {self.status}",
            "proved bound (c cells)": self._formula(),
            "assumes": self.assumes,
            "witness": self.witness,
            "checked by Lean": " and ".join(filter(None, (self.bound_theorem, self.witness_theorem))) or None,
        }
        return parts_html([facts(rows), self.form.argument])


@dataclass(frozen=True)
class Bounds(Result):
    """The bounds for one shape. `table["2048", "max_tile"]` picks one; with a single game, its name will do.

    Attributes
    ----------
    shape
        Rows and columns.
    bounds
        Each a `Bound`.
    notes
        On what was left out, or checked again.
    explained
        Whether the text and the JSON carry the arguments.
    topology
        Unless the board is a plain rectangle.

    Examples
    --------
    >>> from toolkit.bounds import bounds
    >>> bounds("3x3")["2048", "max_tile"].value
    1024
    """

    shape: tuple[int, int]
    bounds: tuple[Bound, ...]
    notes: tuple[str, ...] = ()
    explained: bool = False  # whether the text and the JSON carry the arguments
    topology: Topology | None = None  # unless the board is a plain rectangle

    def __getitem__(self, key: str | tuple[str, str]) -> Bound:
        found = [bound for bound in self.bounds if key in (bound.name, (bound.game, bound.name))]
        if len(found) != 1:
            raise KeyError(f"{key!r} is not one of {[(bound.game, bound.name) for bound in self.bounds]}")
        return found[0]

    def __iter__(self) -> Iterator[Bound]:
        return iter(self.bounds)

    @property
    def cells(self) -> int:
        """Those that a tile can stand on."""
        return len(self.topology or Rectangle(*self.shape))

    def _value_text(self, bound: Bound) -> str:
        if bound.value >= LONG_IN_TEXT:
            return bound.form.text(self.cells)
        if bound.name != "max_tile":
            return f"{bound.value:,}"
        is_long_power = bound.value > 2**32 and bound.value.bit_count() == 1
        return f"2^{bound.value.bit_length() - 1} = {bound.value}" if is_long_power else str(bound.value)

    def _title(self) -> str:
        board = board_text(self.topology or Rectangle(*self.shape))
        return f"Bounds on {board} ({self.cells:,} cells), over every choice of slides and spawns"

    def _theorems(self) -> list[object]:
        checked = [bound for bound in self.bounds if bound.bound_theorem or bound.witness_theorem]
        rows = [(b.game, b.name, b.bound_theorem or "-", b.witness_theorem or "-") for b in checked]
        head = ("Lean checks", "the line", "no game passes it", "a game reaches it")
        return [Table([head, *rows], "<<<<")] if rows else []

    def _parts(self) -> list[object]:
        rows = [("game", "name", "value", f"proved, at c = {self.cells:,}", "kind", "status", "assumes")]
        arguments = []
        for bound in without_repeats(self.bounds):
            formula = "" if bound.status == "witnessed" else bound._formula()
            rows.append(
                (bound.game, bound.name, self._value_text(bound), formula, bound.kind, bound.status, bound.assumes)
            )
            if self.explained and formula:
                witness = f" The witness {bound.witness} reaches it." if bound.witness else ""
                claim = f"<b>{bound.game}: {bound.name}</b> {formula}"
                arguments.append(Html(f"<p>{claim}<br>{html_text(bound.form.argument + witness)}</p>"))
        return [self._title(), Table(rows, "<<><<<<"), *self._theorems(), *self.notes, *arguments]

    def __str__(self) -> str:
        rows = [
            (b.game, b.name, self._value_text(b), b.kind, b.status, b.assumes) for b in without_repeats(self.bounds)
        ]
        parts = [
            self._title(),
            str(Table([("game", "name", "value", "kind", "status", "assumes"), *rows], "<<><<<")),
            *map(str, self._theorems()),
            *(fill(note, TEXT_WIDTH) for note in self.notes),
        ]
        if self.explained:
            parts.append("The arguments; c is the number of cells.")
            parts += [_explanation(bound) for bound in self.bounds if bound.status != "witnessed"]
        return "\n\n".join(parts)

    def to_frame(self) -> Frame:
        """A pandas frame with a row for each game and bound. It needs the `data` extra."""
        return bounds_frame(self)

    def to_json(self) -> dict[str, Any]:
        def entry(bound: Bound) -> dict[str, Any]:
            value = bound.value if bound.value < LONG_IN_JSON else bound.form.text(self.cells)
            proof = {"formula": bound.form.text(), "argument": bound.form.argument} if self.explained else {}
            proof |= {"witness": bound.witness} if bound.witness else {}
            keys = {key: getattr(bound, key) for key in ("game", "name", "value", "kind", "status", "assumes")}
            theorems = {"bound": bound.bound_theorem, "witness": bound.witness_theorem}
            return {**keys, "value": value, **proof, "machine_checked": theorems if any(theorems.values()) else None}

        board = {}
        if topology := self.topology:
            board = {"depth": topology.planes, "walls": [*map(list, sorted(topology.walls))], "cells": self.cells}
        return {
            "rows": self.shape[0],
            "cols": self.shape[1],
            **board,
            "bounds": [*map(entry, self.bounds)],
            "notes": [*self.notes],
        }


def _explanation(bound: Bound) -> str:
    relation = "<=" if is_upper(bound.name) else ">="
    argument = fill(
        bound.form.argument, TEXT_WIDTH, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
    )
    witness = f"\n  The witness {bound.witness} reaches it." if bound.witness else ""
    return f"{bound.game}: {bound.name} {relation} {bound.form.text()}\n{argument}{witness}"


def without_repeats(bounds: Sequence[Bound]) -> list[Bound]:
    """The lines for a reader, who needs no witnessed figure beside an exact one."""
    repeats = {(bound.game, f"{bound.name}_witnessed") for bound in bounds if bound.kind == "exact"}
    return [bound for bound in bounds if (bound.game, bound.name) not in repeats]


def is_upper(name: str) -> bool:
    return name.startswith("max_")


def board_text(topology: Topology) -> str:
    """Such as `4x4`, `2x2x2` or `3x3 with 1 wall`."""
    sides = "x".join(map(str, topology.size)) + f"x{topology.planes}" * (topology.planes > 1)
    return f"{sides} with {plural(len(topology.walls), 'wall')}" if topology.walls else sides
