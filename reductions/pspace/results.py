"""The chain for one formula (QBF, constraint graph, 3-CNF, game), and what a search of it found."""

from dataclasses import dataclass
from typing import Any

from reductions.ncl import ConstraintGraph, Search
from reductions.ncl.api import interruptibly
from reductions.pspace.checking import Check, check_win
from reductions.pspace.game import Game
from reductions.pspace.quantifiers import quantifier_order
from toolkit._budget import Seconds, as_budget
from toolkit._results import Result, Table, YesOrNo, facts, parts_text, plural
from toolkit.errors import OutOfBudget, TooLarge
from toolkit.formats import read_record
from toolkit.formats.dimacs import Qbf
from toolkit.formats.text import Source
from toolkit.games import Record
from toolkit.games.board import MAX_CELLS

STAGES = {"graph": "the constraint graph", "board": "the 2048 board"}


@dataclass(frozen=True, repr=False)
class Reduction(Result):
    r"""A game with the oracle that can be won exactly if a quantified formula is true. `reduce_qbf` makes it.

    Attributes
    ----------
    formula
        The `Qbf`.
    graph, goal
        It is true exactly if this constraint graph can be played until just these edges are turned.
    game
        That is so exactly if this `Game` can be played to the board of `goal_assignment`. Variable i + 1 stands for
        edge i.

    Examples
    --------
    >>> from reductions.pspace import reduce_qbf
    >>> from toolkit.formats import parse_qdimacs
    >>> reduction = reduce_qbf(parse_qdimacs("p cnf 1 1\ne 1 0\n1 0"))
    >>> len(reduction.goal_assignment) == len(reduction.graph.edges)
    True
    """

    formula: Qbf
    graph: ConstraintGraph
    goal: tuple[int, ...]
    game: Game

    @property
    def goal_assignment(self) -> tuple[bool, ...]:
        """For each edge, whether it is turned in the goal."""
        return tuple(edge in self.goal for edge in range(len(self.graph.edges)))

    @property
    def fewest_rounds(self) -> int:
        """A lower bound for a win: each AND on the way fires and returns, the last once for each universal choice."""
        kinds = list(quantifier_order(self.formula).values())
        return 2 * (len(kinds) + len(self.formula.matrix.clauses)) + (1 << kinds.count("a"))

    def check(self, record: Record | Source, *, plain: bool = False, seconds: Seconds = None) -> Check:
        """Replay a record, or its file. It must lead from the start board to the goal board with the oracle's spawns.

        With `plain`, the slides are those of the plain rules, which take far longer than the compiled ones.
        """
        budget = as_budget(seconds)
        self.game.check_board_size()

        def work() -> Check:
            game = record if isinstance(record, Record) else read_record(record)
            return check_win(self.game, self.goal_assignment, game, budget, plain=plain, progress=True)

        return interruptibly(work, budget)

    def __repr__(self) -> str:
        rows, cols = self.game.shape
        return f"<Reduction to a graph of {len(self.graph.edges):,} edges and a {rows}x{cols} board>"

    def __str__(self) -> str:
        return str(self._stages())

    def _parts(self) -> list[object]:
        return [self._stages(), self.game._drawn()]

    def _stages(self) -> Table:
        sizes, frame = self.to_json(), self.game.frame
        qbf, (rows, cols) = sizes["qbf"], frame.shape
        too_large = f", past the limit of {MAX_CELLS:,} for building it" * (frame.cells > MAX_CELLS)
        variables = f"{plural(qbf['variables'], 'variable')} ({qbf['universal']:,} universal)"
        stages = [
            ("QBF", f"{variables}, {plural(qbf['clauses'], 'clause')}"),
            ("constraint graph", f"{len(self.graph.incident):,} vertices, {len(self.graph.edges):,} edges"),
            ("3-CNF", f"{frame.variables:,} variables, {frame.clauses:,} clauses"),
            ("2048 board", f"{rows:,} x {cols:,} = {frame.cells:,} cells{too_large}"),
            ("play", f"{frame.moves_per_round:,} moves a round, and at most 2^{frame.variables} rounds"),
        ]
        return Table(stages, "<<", headed=False)

    def to_json(self) -> dict[str, Any]:
        kinds, frame = list(quantifier_order(self.formula).values()), self.game.frame
        return {
            "qbf": {
                "variables": len(kinds),
                "universal": kinds.count("a"),
                "clauses": len(self.formula.matrix.clauses),
            },
            "graph": {"vertices": len(self.graph.incident), "edges": len(self.graph.edges)},
            "cnf": {"variables": frame.variables, "clauses": frame.clauses},
            "game": {
                "rows": frame.shape[0],
                "cols": frame.shape[1],
                "cells": frame.cells,
                "moves_per_round": frame.moves_per_round,
            },
        }


class FlipSearch(YesOrNo):
    """What the solutions of both reductions share."""

    search: Search

    @property
    def answer(self) -> str:
        """`yes`, `no` or `unknown`."""
        return self.search.answer

    @property
    def reason(self) -> str:
        """In words."""
        return self.search.reason

    @property
    def flips(self) -> tuple[int, ...] | None:
        """For a yes, the variable that each round flips. For a QBF, variable i + 1 stands for edge i."""
        return None if self.search.moves is None else tuple(edge + 1 for edge in self.search.moves)

    def __repr__(self) -> str:
        return f"<Solution: {self.answer}>"


@dataclass(frozen=True, repr=False)
class Solution(FlipSearch):
    r"""Whether the game of a `Reduction` can be won, from `solve`.

    Attributes
    ----------
    reduction
        None if the time ran out while the formula was still being reduced.
    stage
        Where the search ran: `graph` or `board`.
    search
        What it found.
    record, check
        The game of a yes, and the referee's verdict.
    obstacle
        Why a yes has neither, if so.

    Examples
    --------
    >>> from reductions.pspace import solve
    >>> from toolkit.formats import parse_qdimacs
    >>> found = solve(parse_qdimacs("p cnf 1 1\na 1 0\n1 0"))
    >>> found.answer, found.stage
    ('no', 'graph')
    """

    reduction: Reduction | None  # None if the time ran out while `solve` was still reducing a formula
    stage: str
    search: Search
    record: Record | None = None
    check: Check | None = None
    obstacle: TooLarge | OutOfBudget | None = None

    def __str__(self) -> str:
        return parts_text([self.reduction, "\n".join(f"{name}: {text}" for name, text in self._facts().items())])

    def _parts(self) -> list[object]:
        return [facts(self._facts()), self.reduction]

    def _facts(self) -> dict[str, str]:
        verdict = {"yes": "the formula is true", "no": "the formula is false", "unknown": "the search did not finish"}
        rows = {self.answer: verdict[self.answer], f"search of {STAGES[self.stage]}": self.search.reason}
        if self.check:
            validity, _, detail = str(self.check).partition(": ")
            rows[f"replay in 2048, {validity}"] = detail
        if self.obstacle:
            rows["not replayed in 2048"] = str(self.obstacle)
        return rows

    def to_json(self) -> dict[str, Any]:
        flips, played = self.flips, self.check.to_json() if self.check else {}
        return {
            **(self.reduction.to_json() if self.reduction else {}),
            "answer": self.answer,
            "stage": self.stage,
            "reason": self.search.reason,
            "states": self.search.states,
            "flips": None if flips is None else list(flips),
            **{count: played.get(count) for count in ("rounds", "moves", "spawns")},
            "obstacle": self.obstacle and str(self.obstacle),
        }
