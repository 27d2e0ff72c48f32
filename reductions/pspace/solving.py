"""Deciding a formula by searching what it was reduced to."""

from dataclasses import dataclass, replace
from typing import Any

from reductions.ncl import Search
from reductions.ncl.searching import search_within
from reductions.pspace.checking import Check, check_win
from reductions.pspace.quantifiers import is_true
from reductions.pspace.reduction import Reduction, reduce_qbf
from toolkit._budget import Budget
from toolkit._results import Result, alternatives, facts
from toolkit.errors import CheckFailed, InputError, OutOfBudget, TooLarge
from toolkit.formats.dimacs import Qbf
from toolkit.formats.text import Source
from toolkit.games import Record
from toolkit.games.board import whole_number

STAGES = {"graph": "the constraint graph", "board": "the 2048 board"}


@dataclass(frozen=True, repr=False)
class Solution(Result):
    """What the search at one `stage` found. A yes has a `record` and its `check`, unless an `obstacle` was met."""

    reduction: Reduction
    stage: str
    search: Search
    record: Record | None = None
    check: Check | None = None
    obstacle: TooLarge | OutOfBudget | None = None

    @property
    def answer(self) -> str:
        return self.search.answer

    @property
    def flips(self) -> tuple[int, ...] | None:
        """For a yes, the variable of the game that each round flips. Variable i + 1 stands for edge i."""
        return None if self.search.moves is None else tuple(edge + 1 for edge in self.search.moves)

    def __repr__(self) -> str:
        return f"<Solution: {self.answer}>"

    def __str__(self) -> str:
        return "\n".join([str(self.reduction), "", *(f"{name}: {text}" for name, text in self._facts().items())])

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
            **self.reduction.to_json(),
            "answer": self.answer,
            "stage": self.stage,
            "reason": self.search.reason,
            "states": self.search.states,
            "flips": None if flips is None else list(flips),
            **{count: played.get(count) for count in ("rounds", "moves", "spawns")},
            "obstacle": self.obstacle and str(self.obstacle),
        }


def solve(
    formula: Reduction | Qbf | Source,
    *,
    stage: str = "graph",
    max_states: int | None = None,
    seconds: float | None = None,
    replay: bool = True,
) -> Solution:
    """Decide a formula by a search of its constraint `graph` or, for the very smallest, of its 2048 `board`.

    A yes is played out as a game, which the referee replays, unless `replay` is off or the game would be too long.
    The answer is unknown after `seconds`, or past `max_states` states.
    """
    if stage not in STAGES:
        raise InputError(f"the stage must be {alternatives(STAGES)}, not {stage!r}")
    cap = None if max_states is None else whole_number(max_states, "the cap on states", 1)
    budget, reduction = Budget(seconds), formula if isinstance(formula, Reduction) else reduce_qbf(formula)
    game, goal = reduction.game, reduction.goal_assignment
    if stage == "graph":
        found = search_within(reduction.graph, reduction.goal, cap, budget)
    else:
        from reductions.pspace.board_search import search_boards

        found = search_boards(game, goal, cap, budget)
    if found.answer != "unknown" and is_true(reduction.formula) != (found.answer == "yes"):
        raise CheckFailed(f"the search of {STAGES[stage]} says {found.answer}, but evaluating the formula does not")
    searched = Solution(reduction, stage, found)
    if searched.flips is None or not replay:
        return searched
    try:
        record = game.record(searched.flips)
        check = check_win(game, goal, record, budget, progress=True)
    except (TooLarge, OutOfBudget) as obstacle:
        return replace(searched, obstacle=obstacle.with_traceback(None))
    if check.fault:
        raise CheckFailed(f"the referee rejects the game at {check.fault}")
    return replace(searched, record=record, check=check)
