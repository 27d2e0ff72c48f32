"""Letting the game decide a formula, with python-sat as the cross-check."""

import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from reductions.nphard.reduction import Assignment, Reduction, checked_reduction
from toolkit._budget import Budget
from toolkit._progress import is_watched, load_tqdm
from toolkit._results import Result, facts, plural
from toolkit.errors import CheckFailed, IllegalStep, OutOfBudget
from toolkit.formats import Cnf
from toolkit.games import Move, Record
from toolkit.sat.solvers import DEFAULT, Session

if TYPE_CHECKING:
    from reductions.nphard.search import GameSearch

_SLIDES_SHOWN = 400


@dataclass(frozen=True, repr=False)
class Solution(Result):
    """`answer` is `yes`, `no` or `unknown`. A yes has been played with real spawns, and its assignment checked."""

    reduction: Reduction
    answer: str
    reason: str
    satisfiable: bool | None = None  # what python-sat says of the formula
    assignment: tuple[int, ...] | None = None  # the true literals
    moves: tuple[Move, ...] | None = None
    boards: int | None = None  # that the search met
    won_boards: int | None = None  # if it met them all
    seconds: float = 0

    def __bool__(self) -> bool:
        raise TypeError('a solution may be "unknown", and so has no truth value; compare its .answer with "yes"')

    @property
    def slides(self) -> str | None:
        return None if self.moves is None else "".join(move.direction for move in self.moves)

    @property
    def record(self) -> Record | None:
        return None if self.moves is None else self.reduction.record(self.moves)

    def __repr__(self) -> str:
        return f"<Solution {self.answer}: {self.reason}>"

    def __str__(self) -> str:
        return self._text(f", in {self.seconds:.2f} s")

    def _brief(self) -> str:
        """Without the time, so that a notebook that is run again stays the same."""
        return self._text("")

    def _text(self, time: str) -> str:
        lines = [f"{self.answer}: {self.reason}"]
        if self.boards is not None:
            won = "" if self.won_boards is None else f", {self.won_boards:,} of them won"
            lines.append(f"the search met {plural(self.boards, 'board')}{won}{time}")
            if self.satisfiable is not None:
                verb = "says" if self.answer == "unknown" else "agrees"
                lines.append(f"python-sat {verb} that the formula is {'' if self.satisfiable else 'un'}satisfiable")
        for label, text in self._evidence().items():
            lines.append(textwrap.fill(f"{label}: {text}", 100, subsequent_indent="  "))
        return "\n".join([str(self.reduction), "", *lines])

    def _evidence(self) -> dict[str, str]:
        if not self.slides or self.assignment is None:
            return {}
        slides = " ".join(self.slides[:_SLIDES_SHOWN]) + " ..." * (len(self.slides) > _SLIDES_SHOWN)
        return {"assignment": " ".join(map(str, self.assignment)) or "(empty)", "slides": slides}

    def _parts(self) -> list[object]:
        rows = {
            "answer": f"{self.answer}: {self.reason}",
            "python-sat": {True: "satisfiable", False: "unsatisfiable", None: None}[self.satisfiable],
            "boards met": self.boards,
            "boards won": self.won_boards,
        }
        return [facts({**rows, **self._evidence()}), self.reduction]

    def to_json(self, *, board: bool = True) -> dict[str, Any]:
        return {
            "answer": self.answer,
            "reason": self.reason,
            "satisfiable": self.satisfiable,
            "assignment": None if self.assignment is None else list(self.assignment),
            "moves": None if self.moves is None else len(self.moves),
            "slides": self.slides,
            "boards": self.boards,
            "won_boards": self.won_boards,
            "seconds": round(self.seconds, 3),
            **self.reduction.to_json(board=board),
        }


def solve(
    reduction: Reduction, *, count: bool = False, seconds: float | None = None, progress: bool = True
) -> Solution:
    """Search the game for the target, by the general rules and against every spawn.

    `count` goes on after a win, to count the won boards. After `seconds` or Ctrl-C the answer is unknown.
    Raises `CheckFailed` if python-sat disagrees.

    >>> from reductions.nphard import build
    >>> solve(build([[1, 2], [-1]])).assignment, solve(build([[1], [-1]])).answer
    ((-1, 2), 'no')
    """
    from reductions.nphard.search import GameSearch

    checked_reduction(reduction)
    budget, spawns = Budget(seconds), reduction.spawns != "none"
    search = GameSearch(reduction.ranks, reduction.rules, reduction.target_rank, spawns=spawns)

    def work() -> Solution:
        satisfiable, cut_short = None, None
        try:
            satisfiable = _model(reduction.formula, budget) is not None
            search.run(budget, exhaustive=count)
        except OutOfBudget as reason:
            cut_short = str(reason)
        if search.slides is not None:
            solution = _won(reduction, search.slides, ", whatever spawns" * spawns)
            if cut_short:
                solution = replace(solution, reason=f"{solution.reason}; the count is unknown: {cut_short}")
        elif cut_short:
            solution = Solution(reduction, "unknown", cut_short)
        else:
            solution = Solution(reduction, "no", f"no game makes {reduction.target}{', whatever spawns' * spawns}")
        if solution.answer == ("no" if satisfiable else "yes"):
            raise CheckFailed(f"the game says {solution.answer}, and python-sat says the opposite of the formula")
        won_boards = search.won_boards if not cut_short and (count or solution.answer == "no") else None
        return replace(
            solution, satisfiable=satisfiable, boards=search.boards, won_boards=won_boards, seconds=budget.spent
        )

    with _counter(search, progress) as show_count:
        return budget.run(work, show_count)


def play(reduction: Reduction, assignment: Assignment | None = None, *, seconds: float | None = None) -> Solution:
    """Play the slides of a satisfying assignment, with no search. python-sat finds one if none is given.

    >>> from reductions.nphard import build
    >>> play(build([[1]]), [1]).slides
    'RURULURDLULU'
    """
    checked_reduction(reduction)
    budget, satisfiable = Budget(seconds), None
    if assignment is None:
        try:
            assignment = budget.run(lambda: _model(reduction.formula, budget), lambda: None)
        except OutOfBudget as reason:
            return Solution(reduction, "unknown", str(reason), seconds=budget.spent)
        if assignment is None:
            why = "python-sat finds the formula unsatisfiable, so there is nothing to play; the game was not searched"
            return Solution(reduction, "no", why, satisfiable=False, seconds=budget.spent)
        satisfiable = True
    source = "python-sat's" if satisfiable else "the given"
    solution = _won(reduction, reduction.slides_for(assignment), f", played from {source} assignment")
    return replace(solution, satisfiable=satisfiable, seconds=budget.spent)


def _won(reduction: Reduction, slides: str, remark: str) -> Solution:
    try:
        moves, assignment = reduction.won_game(slides)
    except IllegalStep as reason:
        raise CheckFailed(f"the slides should win, but with real spawns {reason}") from None
    why = f"{plural(len(moves), 'move')} make {reduction.target}{remark}"
    return Solution(reduction, "yes", why, assignment=assignment, moves=moves)


def _model(formula: Cnf, budget: Budget) -> list[int] | None:
    if not formula.clauses:
        return []
    with Session(DEFAULT, list(formula.clauses), budget) as session:
        return session.model() if session.solve() else None


@contextmanager
def _counter(search: "GameSearch", shown: bool) -> Iterator[Callable[[], Any]]:
    hidden = not (shown and is_watched())
    with load_tqdm()(desc="searching", unit=" boards", unit_scale=True, delay=1, leave=False, disable=hidden) as line:
        yield lambda: line.update(search.boards - line.n)
