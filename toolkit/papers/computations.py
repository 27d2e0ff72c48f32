"""The computations behind the rows and the figures. Each runs once, when it is first needed."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from toolkit._engine.problem import problem_title
from toolkit._engine.resources import memory_budget, thread_count
from toolkit.errors import CheckFailed, OutOfBudget, TooLarge
from toolkit.games import Rules, get_rules
from toolkit.papers.gallery import Steps
from toolkit.plots.common import Shape, shape_text
from toolkit.reach import StateEstimate, estimate_states
from toolkit.solve import Solution, solve
from toolkit.solve.objectives import win
from toolkit.solve.solver import Solver, TableSet
from toolkit.states import StateCounts, count_states
from toolkit.theory import Chain, CountingBound, board_free_chain, counting_bound
from toolkit.witness import Witness, load_witness

Outcome = TypeVar("Outcome")

RULES = get_rules("2048")
# The largest tile that is tried against hostile spawns, by default and in a full run. Other boards are solved whole.
TILES_TRIED = {(2, 5): (64, 64), (2, 6): (32, 128), (3, 4): (32, 128), (4, 4): (16, 32)}
SUMS_OF_4X3 = 160, 400  # how far its layers are counted, likewise
SAMPLES = (1_500, 100), (30_000, 600)  # how many boards are screened, and decided in full, likewise


class Guarantee(NamedTuple):
    tile: int
    exact: bool  # the next tile cannot be forced


class Computations:
    def __init__(
        self, full: bool = False, threads: int | None = None, memory: int | str | None = None, progress: bool = False
    ) -> None:
        self.full, self.threads, self.memory = full, thread_count(threads), memory_budget(memory)
        self.progress, self.steps = progress, Steps(progress)
        self._done: dict[str, Any] = {}

    def rules(self, game: str) -> Rules:
        """Those that the articles' claims are checked against."""
        return get_rules(game)

    def once(self, step: str, work: Callable[[], Outcome]) -> Outcome:
        """`step` is both the line of progress and the key. A job that did not fit is not tried again."""
        if step not in self._done:
            self.steps.start(step)
            try:
                self._done[step] = work()
            except (TooLarge, OutOfBudget) as refusal:
                self._done[step] = copy(refusal)  # its traceback would keep the tables alive
        if isinstance(found := self._done[step], Exception):
            raise found
        return found  # type: ignore[no-any-return]

    @property
    def machine(self) -> dict[str, Any]:
        return {"threads": self.threads, "memory": self.memory, "progress": self.progress}

    def count(self, shape: Shape, target: int | None = None, max_sum: int | None = None) -> StateCounts:
        step = f"counting {problem_title(RULES, shape, target, max_sum)}"
        return self.once(step, lambda: count_states(*shape, target=target, max_sum=max_sum, **self.machine))

    def layers_of_4x3(self) -> StateCounts:
        """As many as this run can count."""
        if self.full:
            with suppress(TooLarge, OutOfBudget):
                return self.count((4, 3), max_sum=SUMS_OF_4X3[1])
        return self.count((4, 3), max_sum=SUMS_OF_4X3[0])

    def solve(self, shape: Shape, board: str | None = None) -> Solution:
        """Every objective from the openings, or the score from a board."""
        step = f"solving {shape_text(shape)}" + f" from {board}" * bool(board)
        objective = "score" if board else "all"
        return self.once(step, lambda: solve(*shape, objective=objective, board=board, keep=False, **self.machine))

    def highest_score_of_the_cube(self) -> int:
        cube = get_rules("2048", depth=2)
        solution = self.once(
            "solving 2x2x2", lambda: solve(2, 2, cube, objective="max-score", keep=False, **self.machine)
        )
        return solution.max_score or 0

    def guarantee(self, shape: Shape) -> Guarantee:
        """A game that stops at a tile is far smaller than the whole, and still decides if that tile can be forced."""
        if shape not in TILES_TRIED:
            return Guarantee(self.solve(shape).guaranteed_tile or 0, exact=True)
        usual, most = TILES_TRIED[shape]
        tile = most if self.full else usual
        while tile > usual:
            with suppress(TooLarge, OutOfBudget):
                return self.forced(shape, tile)
            tile //= 2
        return self.forced(shape, tile)

    def forced(self, shape: Shape, tile: int) -> Guarantee:
        def work() -> Guarantee:
            ranks = range(2, RULES.tiles.rank(tile) + 1)
            aims = tuple(replace(win(RULES, rank), spawns="hostile") for rank in ranks)
            engine = Solver(RULES, shape, aims, exact=False, force=False, **self.machine)
            won = TableSet(engine, engine.solved(None, keep=False)).opening_values()
            best = RULES.tiles.value(max(rank for rank, value in zip(ranks, won, strict=True) if value))
            return Guarantee(best, exact=best < tile)

        return self.once(f"solving {shape_text(shape)} to {tile} against hostile spawns", work)

    def estimate(self, shape: Shape, below: int | None = None) -> StateEstimate:
        samples, full = SAMPLES[self.full]
        return self.once(
            f"sampling {shape_text(shape)}" + f" below {below}" * bool(below),
            lambda: estimate_states(
                *shape, samples=samples, full=full, below=below, threads=self.threads, progress=self.progress
            ),
        )

    def chain(self) -> Chain:
        return self.once("solving the board-free chain", board_free_chain)

    def bound(self, shape: Shape, target: int = 2048) -> CountingBound:
        return self.once(f"bounding {shape_text(shape)} to {target}", lambda: counting_bound(*shape, target))

    def attained(self, name: str) -> Witness:
        """A shipped game that the referee has replayed, and that reaches its proved bound."""
        witness = self.once(f"replaying {name}", lambda: load_witness(name))
        if witness.status != "attained":
            raise CheckFailed(f"the witness {name} does not reach its bound, {witness.bound:,}")
        return witness
