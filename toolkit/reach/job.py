"""What fixes the outcome of every sample of an estimate, and the work on one sample."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from toolkit.games import Rules
from toolkit.reach.deciding import at_a_glance, conclusion, start_search
from toolkit.reach.game import Game
from toolkit.reach.superset import Superset

# A sample's outcome is one letter. The screen gives REFUTED or PASSED, and the full search turns PASSED into another.
WAITING, REFUTED, PASSED, YES, NO, UNKNOWN = OUTCOMES = ".rpynu"
DEFAULT_WORK = 400_000_000
SCREEN_WORK, SCREEN_DEPTH = 3_000_000, 240


@dataclass(frozen=True)
class Job:
    rules: Rules
    rows: int
    cols: int
    below: int | None
    seed: int
    work: int

    @cached_property
    def game(self) -> Game:
        return Game.checked(self.rules, self.rows, self.cols)

    @cached_property
    def superset(self) -> Superset:
        return Superset(self.rows, self.cols, self.rules, below=self.below)

    def outcome(self, index: int, in_full: bool) -> str:
        """The screen is the start of the full search, so it treats a sample alike whether or not that follows."""
        board = self.superset.sample(index, self.seed)
        if (decision := at_a_glance(board, self.game)) is not None:
            return REFUTED if decision.answer == "no" else YES if in_full else PASSED
        search = start_search(board, self.game)
        while not search.finished and search.work < min(self.work, SCREEN_WORK) and search.depth < SCREEN_DEPTH:
            search.step()
        if search.layers or not in_full:
            return REFUTED if search.layers else PASSED
        while not search.finished and search.work < self.work:
            search.step()
        return {"yes": YES, "no": NO, "unknown": UNKNOWN}[conclusion(search, "the work ran out").answer]

    def to_json(self) -> dict[str, Any]:
        return {
            **self.rules.to_json(),
            **{key: getattr(self, key) for key in ("rows", "cols", "below", "seed", "work")},
        }
