"""The public entry, and its result."""

from dataclasses import dataclass
from typing import Any

from toolkit._engine.problem import UNBOUNDED, checked_game, problem_title
from toolkit._engine.resources import memory_budget, thread_count
from toolkit._progress import brief_interrupt
from toolkit._results import Result, facts, parts_text
from toolkit.errors import TooLarge
from toolkit.games import Rules, get_rules
from toolkit.games.board import whole_number
from toolkit.games.contract import require_like
from toolkit.games.dealers import BONUS_GAP, FIRST_BONUS
from toolkit.games.shapes import takes_shape
from toolkit.papers.low_score.hands import Hands


@dataclass(frozen=True)
class LowScore(Result):
    """The chance of ending a game of Threes! on a low score, from `low_score_chance`.

    Attributes
    ----------
    rules, shape
        The game, and its rows and columns.
    at_most
        The highest final score that counts.
    chance
        With the best play for it.
    possible
        The chance of an opening from which luck allows it at all.
    boards
        How many were valued.

    Examples
    --------
    >>> from toolkit.papers import low_score_chance
    >>> found = low_score_chance("2x3", 6)
    >>> found.chance < found.possible
    True
    """

    rules: Rules
    shape: tuple[int, int]
    at_most: int
    chance: float
    possible: float
    boards: int

    def _parts(self) -> list[object]:
        one_in = f", or 1 in {1 / self.chance:,.{1 if self.chance > 0.01 else 0}f}" if self.chance else ""
        figures = {
            "with the best play for it": f"{self.chance:.6g}{one_in}",
            "that the opening allows it": f"{self.possible:.6g}",
        }
        title = problem_title(self.rules, self.shape)
        return [f"{title}: the chance of ending on a score of {self.at_most} or less", facts(figures)]

    def __str__(self) -> str:
        return parts_text(self._parts())

    def to_json(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("at_most", "chance", "possible", "boards")}
        return {**self.rules.to_json(), "rows": self.shape[0], "cols": self.shape[1], **figures}


@takes_shape
def low_score_chance(
    rows: int,
    cols: int,
    at_most: int,
    game: str | Rules = "threes",
    *,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool = True,
) -> LowScore:
    """The chance that a game of Threes! ends on a low score, if the player sees the hint and plays for just that.

    Nothing is sampled: every board that matters is valued, in double precision.

    Parameters
    ----------
    rows, cols
        The board, of up to 16 cells.
    at_most
        The highest final score that counts. It must lie below the 243 points of a 48, from which on bonuses come.
    game
        Threes!, with any deck and opening, or kylen314's variant.
    threads, memory, progress
        As in `count_states`.

    Returns
    -------
    LowScore
        The `chance`, and how often the opening makes it `possible`.

    References
    ----------
    kylen314, github.com/Vespa314/Threes, estimates such chances by sampling.

    Examples
    --------
    >>> from toolkit.papers import low_score_chance
    >>> round(low_score_chance(2, 3, 6, progress=False).chance, 6)
    0.202134
    """
    rules, shape = checked_game(rows, cols, game)
    require_like(rules, get_rules("threes"), "the chance of a low score", ignoring=("dealer", "final_rank"))
    at_most, threads, budget = whole_number(at_most, "the score", 0), thread_count(threads), memory_budget(memory)
    if at_most >= (limit := rules.tiles.points(min(FIRST_BONUS + BONUS_GAP, rules.final_rank or UNBOUNDED))):
        raise TooLarge(f"the score must be below {limit}, so that no bonus comes and no tile ends the game")
    title = f"{problem_title(rules, shape)} to a score of {at_most}"
    from toolkit.papers.low_score.values import valued_hands  # loads numba

    with brief_interrupt(title):
        hands = Hands(rules, shape, at_most, title)
        means, boards = valued_hands(hands, threads, budget, progress) if hands.useful else ({}, 0)
    chance, possible = (
        sum(float(odds) * means.get(hands.standing_for(hand), (0, 0))[which] for hand, odds in hands.openings.items())
        for which in (0, 1)
    )
    return LowScore(rules, shape, at_most, chance, possible, boards)
