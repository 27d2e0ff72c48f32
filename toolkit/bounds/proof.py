"""The searches behind the shipped figures: from above in the coarse game, and `solve`. Importing this imports numba."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from toolkit._budget import Budget
from toolkit._progress import progress_display
from toolkit.errors import CheckFailed
from toolkit.games import Rules
from toolkit.solve import solve
from toolkit.states import count_states
from toolkit.theory.ceilings import ONE_FINAL_TILE, Ceiling
from toolkit.theory.coarse import SYMBOLS, most_without_final_tile
from toolkit.witness.coarse_kernels import Ints
from toolkit.witness.coarse_search import CoarseGame, Descent


class ClosedSet(NamedTuple):
    """It holds no opening, and all predecessors of its own boards and of the endings above the ceiling."""

    game: CoarseGame
    name: str
    ceiling: int
    boards: Ints

    def text(self) -> str:
        """A line for the claim, and one for each board, such as `DDs/AB.`."""
        rows, cols = self.game.shape
        letters = np.full((len(self.boards), rows, cols + 1), ord("/"), np.uint8)
        letters[:, -1, -1] = ord("\n")
        symbols = np.frombuffer(SYMBOLS.encode(), np.uint8)
        letters[:, :, :-1] = symbols[self.game.kinds(self.boards)].reshape(-1, rows, cols)
        return f"{rows} {cols} {self.name} {self.ceiling}\n{letters.tobytes().decode()}"


def search_from_above(
    shape: tuple[int, int], name: str, budget: Budget, report: Callable[[int, int], None] = lambda score, boards: None
) -> ClosedSet:
    """`name` is that of the ceiling. `report` hears of each score that is ruled out, and of the boards met so far."""
    game = CoarseGame(shape)
    descent, least = Descent(game, budget), 0 if name == ONE_FINAL_TILE else most_without_final_tile(game.cells)
    for score, endings in game.endings(name == ONE_FINAL_TILE, budget):
        closed = len(descent.batches)
        if score <= least or descent.run(endings, floor=0) is not None:
            boards = np.concatenate([np.empty(0, np.int64), *descent.batches[:closed]])
            return ClosedSet(game, name, max(score, least), np.sort(boards))
        report(score, len(descent.seen))
    raise CheckFailed("the coarse game has no ending with a final tile on {}x{}".format(*shape))


def proved_again(shape: tuple[int, int], ceiling: Ceiling, progress: bool) -> ClosedSet:
    """Raises `CheckFailed` unless the search comes to the shipped figure."""
    budget, standing = Budget(), ["loading the kernels; the first run compiles them"]

    def report(score: int, boards: int) -> None:
        standing[0] = f"no game scores {score:,} or more; {boards:,} boards"

    with progress_display(ceiling.name, shown=progress, logged=True) as show:
        found = budget.run(lambda: search_from_above(shape, ceiling.name, budget, report), lambda: show(0, standing[0]))
    if found.ceiling != ceiling.value:
        raise CheckFailed(f"{ceiling.name}: the search gives {found.ceiling:,}, not the shipped {ceiling.value:,}")
    return found


def solve_extremes(shape: tuple[int, int], rules: Rules, progress: bool) -> dict[str, int]:
    """By their names in the table of bounds."""
    solution = solve(*shape, rules, objective="extremes", keep=False, progress=progress)
    largest = max(count.tile for count in count_states(*shape, rules, progress=progress).by_largest_tile)
    return {"max_tile": largest, **{name: int(getattr(solution, name)) for name in ("max_score", "min_score")}}
