"""Looking a few moves ahead on any board, with no restriction on the player.

The chance of a tile within K moves is exact. It is also a lower bound for the whole game, and the chance of making the
tile or else lasting K moves is an upper bound. Deepening both gives a proved interval.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import inf
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from toolkit._arguments import arg
from toolkit._budget import Budget
from toolkit._engine.packing import Floats
from toolkit._engine.resources import BASE_MEMORY, memory_budget, size_text
from toolkit._progress import progress_display
from toolkit._results import plural
from toolkit.errors import OutOfBudget, TooLarge, Unsupported
from toolkit.games import Rules, State
from toolkit.games.board import Cell, whole_number
from toolkit.games.contract import merges_in_pairs, require_parts
from toolkit.solve.policies import best_options
from toolkit.solve.results import chance_text
from toolkit.solve.start import Given

if TYPE_CHECKING:
    from toolkit.solve.horizon_search import Search

MAX_CELLS, MAX_MOVES = 64, 1000
LEAST_MEMORY = 16 * 2**20  # of a search, beside the process's own
ROWS_LIKE_A_LAYER = 500  # a layer's plain Python costs about as much


class Interval(NamedTuple):
    """Bounds on a chance."""

    low: float
    high: float

    @property
    def decided(self) -> bool:
        return self.low == self.high

    def __str__(self) -> str:
        low, high = (str(int(end)) if end in (0, 1) else chance_text(end) for end in self)
        return low if self.decided else f"{low} to {high}"


@dataclass(frozen=True)
class Outlook:
    """The `chance` of a position, and that after each of its legal `slides`.

    The lower bounds look so many `moves` ahead, and the upper ones `lasting`. Where several hints may show, `hints`
    has each one's probability, tiles and outlook, and `slides` describes a player who must choose before that.
    """

    chance: Interval
    slides: dict[str, Interval]
    moves: int
    lasting: int
    hints: tuple[tuple[Fraction, tuple[int, ...], "Outlook"], ...] = ()

    @property
    def best(self) -> tuple[str, ...]:
        """The slides with the highest lower bound."""
        return best_options({direction: chance.low for direction, chance in self.slides.items()})

    @property
    def decided(self) -> bool:
        return all(chance.decided for chance in self.slides.values())


class Horizon:
    """The best chance that a slide makes a tile of this rank, `on` one of some cells if they are given.

    If a `standing` tile counts, as in `solve`, then so do a larger one and one that spawns. With the rank None,
    the aim is to last: to make every move, or else the game's final tile.
    """

    def __init__(
        self,
        rules: Rules,
        shape: tuple[int, int],
        rank: int | None,
        *,
        on: Iterable[Cell] | None = None,
        standing: bool = False,
        memory: int | str | None = None,
        progress: bool = True,
    ) -> None:
        require_parts(rules, "looking ahead", ignoring=["score", "any_lane"])
        if not merges_in_pairs(rules):
            raise Unsupported(
                "looking ahead knows only the slide rules of 2048 and Threes!. toolkit.solve takes any on a small "
                "board, and toolkit.sat says whether a tile can be made at all within K moves"
            )
        if len(topology := rules.on(*shape)) > MAX_CELLS:
            raise TooLarge(f"this board has {len(topology):,} cells, and the limit for looking ahead is {MAX_CELLS}")
        from toolkit.solve.horizon_search import Goal, Searcher

        self.rules, self.rank, self._directions, self._progress = rules, rank, topology.directions, progress
        self._budget = memory_budget(memory)
        self._memory = max(self._budget - BASE_MEMORY, LEAST_MEMORY)
        goal = (
            Goal(rules.final_rank or 0, True)
            if rank is None
            else Goal(rank, standing, None if on is None else frozenset(on))
        )
        self._searcher = Searcher(rules, shape, goal)

    def within(self, start: Given, moves: int, seconds: float | None = None) -> Outlook:
        """The exact chances within so many moves. Raises `OutOfBudget` if the memory or the time runs out."""
        moves = checked_moves(moves)
        states, (low, high) = [state for _, state in start.states], self._first_bounds(start)
        fewest = moves if self.rank is None else self._searcher.fewest_moves(states, moves) or moves + 1
        depth, done, rows, budget = fewest, fewest - 1, 0, Budget(seconds)
        with progress_display(f"looking {plural(moves, 'move')} ahead", "boards", shown=self._progress) as show:
            # A slide that is certain in fewer moves needs no deeper search.
            while done < moves and (low < high).any():
                search = self._searcher.search(states, depth, self.rank is None, low < high, self._memory)
                try:
                    for made in _tightening(search, low, high, upper=False):
                        show(rows := rows + made)
                        budget.check()
                except (OutOfBudget, MemoryError) as error:
                    memory = (
                        f"it needs more than the budget of {size_text(self._budget)}, which "
                        f"{arg('memory', metavar='SIZE')} sets"
                    )
                    raise OutOfBudget(
                        f"looking {plural(depth, 'move')} ahead from {start.board.inline()} stopped: "
                        f"{memory if isinstance(error, MemoryError) else error}. "
                        + (f"{arg('moves', done)} fits" if done and self.rank else f"Give fewer {arg('moves')}")
                    ) from None
                depth, done = min(moves, depth + max(1, (depth - fewest) // 2)), depth
        return self._outlook(start, low, low, moves, moves)

    def deepened(self, start: Given, seconds: float | None = None, rows: float = inf) -> Outlook:
        """Bounds for the whole game. It looks ever further, until all is decided or the time or the memory is spent.

        A limit on the `rows`, the boards that it makes, gives the same answer on every machine.
        """
        Budget(seconds)  # checked before the first search, which may have to compile and so is not timed
        states, (low, high) = [state for _, state in start.states], self._first_bounds(start)
        depths = {False: 1, True: 1}
        for _ in _tightening(self._searcher.search(states, 2, False, low < high, self._memory), low, high, False):
            depths[False] = 2
        sides = {upper: self._deepening(states, low, high, upper, depths) for upper in depths}
        spent, budget = dict.fromkeys(sides, 0), Budget(seconds)
        with progress_display("looking ahead", "boards", shown=self._progress) as show, suppress(OutOfBudget):
            while sides and (low < high).any() and sum(spent.values()) < rows:
                budget.check()
                upper = min(sides, key=spent.__getitem__)
                if (made := next(sides[upper], None)) is None:
                    del sides[upper]
                spent[upper] += made or 0
                show(sum(spent.values()), plural(depths[False], "move"))
        return self._outlook(start, low, high, depths[False], depths[True])

    def _deepening(
        self, states: Sequence[State], low: Floats, high: Floats, upper: bool, depths: dict[bool, int]
    ) -> Iterator[int]:
        """Tightens one side of the bounds, and notes its depth. While a move more costs little, it adds several."""
        with suppress(TooLarge):  # the dealer's tiles might outgrow a byte
            if not upper:
                depths[upper] = max(
                    depths[upper], (self._searcher.fewest_moves(states, MAX_MOVES) or MAX_MOVES + 1) - 1
                )
            step, before = 1, 0
            while depths[upper] < MAX_MOVES:
                depth, cost = min(depths[upper] + step, MAX_MOVES), 0
                search = self._searcher.search(states, depth, upper, low < high, self._memory // 2)
                try:
                    for made in _tightening(search, low, high, upper):
                        cost += made + ROWS_LIKE_A_LAYER
                        yield made + ROWS_LIKE_A_LAYER
                except MemoryError:
                    if step == 1:
                        return
                    step = 1
                    continue
                step = 2 * step if cost < 1.5 * before else max(1, step // 2) if cost > 3 * before else step
                depths[upper], before = depth, cost

    def _first_bounds(self, start: Given) -> tuple[Floats, Floats]:
        """By state and direction. An illegal slide is decided from the start."""
        legal = self.rules.slides(start.board)
        high = np.array([[direction in legal for direction in self._directions]] * len(start.states), float)
        return np.zeros_like(high), high

    def _outlook(self, start: Given, low: Floats, high: Floats, moves: int, lasting: int) -> Outlook:
        legal = [self._directions.index(direction) for direction in self.rules.slides(start.board)]

        def of(numbers: Sequence[int]) -> tuple[Interval, dict[str, Interval], int, int]:
            odds = {number: start.states[number][0] for number in numbers}

            def mean(values: Floats) -> float:
                return float(sum(share * Fraction(values[one]) for one, share in odds.items()) / sum(odds.values()))

            slides = {self._directions[way]: Interval(mean(low[:, way]), mean(high[:, way])) for way in legal}
            return Interval(mean(low.max(axis=1)), mean(high.max(axis=1))), slides, moves, lasting

        hints = tuple(
            (odds, tuple(self.rules.tiles.value(rank) for rank, _ in state.hint), Outlook(*of([number])))
            for number, (odds, state) in enumerate(start.states if legal and len(start.states) > 1 else ())
        )
        return Outlook(*of(range(len(start.states))), hints)


def checked_moves(moves: int) -> int:
    if whole_number(moves, "moves", 1) > MAX_MOVES:
        raise TooLarge(f"the limit for looking ahead is {MAX_MOVES:,} moves")
    return int(moves)


def _tightening(search: "Search", low: Floats, high: Floats, upper: bool) -> Iterator[int]:
    """Run a search of the slides that are undecided, and put its values into their bounds."""
    values = yield from search
    np.clip(values, low, high, out=high if upper else low)
