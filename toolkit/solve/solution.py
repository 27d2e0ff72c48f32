"""A solved game, to be explored."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import TYPE_CHECKING, Any

from toolkit._engine.values import Tables
from toolkit._progress import progress_display
from toolkit._results import alternatives
from toolkit.errors import IllegalStep, InputError, TooLarge, Unsupported
from toolkit.formats.text import Source, check_outputs
from toolkit.games import Record, State
from toolkit.games.board import whole_number
from toolkit.games.play import Policy as SimplePolicy
from toolkit.replay.given import check_has_cards
from toolkit.solve.batches import Analyses, given_ranks, one_by_one
from toolkit.solve.lookahead import Lookahead, Row
from toolkit.solve.objectives import SPAWNS, WINS, Number, Objective, is_regular, objective_names, settling_rank
from toolkit.solve.policies import Match, Policy, check_game, check_values, chosen_direction
from toolkit.solve.results import Analysis, Distribution, Evaluation, Figures, analysis
from toolkit.solve.solver import TableSet
from toolkit.solve.start import Given, first_states, given
from toolkit.solve.walks import Ending, UnsteadyPolicy, decision_process, endings, win_polynomial
from toolkit.theory.counting import target_rank

if TYPE_CHECKING:
    import networkx

MAX_WALKED_NODES = 30_000  # for what visits every state by the plain rules: 2x3 has 14,883
SAMPLED_GAMES = 1000
Cards = Iterable[int] | None
Hinted = int | Iterable[int] | None


@dataclass(frozen=True, repr=False)
class Solution(Figures):
    """The `Figures` of a game's start, and the tables behind them. `solve` makes it.

    An `objective` of a method names one of `objectives`; the default is the first. A board outside the tables is solved
    when it is met. From a board, a 2048 score counts what is still to come; a Threes! score is the final one.

    Attributes
    ----------
    rules, shape
        The game, and its rows and columns.
    analysis
        That of the given board, if there is one.

    Examples
    --------
    >>> from toolkit.solve import solve
    >>> solution = solve("2x2", tile=16)
    >>> solution.value("8 8/2 ."), solution.objectives
    (1.0, ('win:16',))
    """

    shape: tuple[int, int]
    analysis: Analysis | None
    _start: Given | None
    _tables: TableSet = field(compare=False)

    @classmethod
    def _of(cls, tables: TableSet, start: Given | None, openings: Row | None = None) -> "Solution":
        solver = tables.solver
        found = start and analysis(tables.lookahead(start), start, solver.exact)
        more = {"shape": solver.shape, "analysis": found, "_start": start, "_tables": tables}
        if found:
            return cls(solver.rules, found._values, solver.shape, found, start, tables)
        return cls._from_row(solver.rules, solver.objectives, openings or tables.opening_values(), solver.exact, **more)

    @property
    def objectives(self) -> tuple[str, ...]:
        """The names of those that it has values for."""
        return tuple(aim.name for aim in self._values)

    def _aim(self, objective: str | None) -> Objective:
        names = self.objectives[:1] if objective is None else objective_names(objective, self.rules)
        if len(names) != 1 or names[0] not in self.objectives:
            raise InputError(f"this solution has the objective {alternatives(self.objectives)}, not {objective!r}")
        return next(aim for aim in self._values if aim.name == names[0])

    def analyse(self, board: Any, *, deck: Cards = None, next: Hinted = None, notation: str | None = None) -> Analysis:
        """The figures of a board and of its slides. The arguments are as in `solve`; a `State` will do as the board."""
        start = given(self.rules, self.shape, board, deck, next, notation)
        return analysis(self._tables.lookahead(start), start, self._tables.solver.exact)

    def value(
        self,
        board: Any,
        objective: str | None = None,
        *,
        deck: Cards = None,
        next: Hinted = None,
        notation: str | None = None,
    ) -> Number:
        """That of a board, with the player to move and the best play."""
        aim = self._aim(objective)
        return self.analyse(board, deck=deck, next=next, notation=notation)._values[aim]  # type: ignore[no-any-return]

    def best_slides(
        self,
        board: Any,
        objective: str | None = None,
        *,
        deck: Cards = None,
        next: Hinted = None,
        notation: str | None = None,
    ) -> tuple[str, ...]:
        """All that tie for the best; none if the game is over."""
        aim = self._aim(objective)
        return self.analyse(board, deck=deck, next=next, notation=notation).best[aim.name]

    def analyse_many(
        self,
        boards: Any,
        objective: str | None = None,
        *,
        notation: str | None = None,
        deck: Cards = None,
        next: Hinted = None,
    ) -> Analyses:
        """The values and the best slides of a whole array of boards.

        It is fast where spawns are drawn afresh and land anywhere, as in 2048. Other games, and exact solutions, are
        answered board by board.

        Parameters
        ----------
        boards
            An array of the shape (boards, rows, columns) with the tiles' values, or a list of `Board`s.
        objective
            Default: the solution's first.
        notation
            `"ranks"` if the array holds ranks, which in 2048 are the exponents.
        deck, next
            In Threes!, as in `solve`, for all the boards.

        Returns
        -------
        Analyses
            Arrays of the values, the slides' values and the best slides.

        Examples
        --------
        >>> from toolkit.solve import solve
        >>> solve("2x2").analyse_many([[[1, 1], [0, 0]]], "score", notation="ranks").values.round(2).tolist()
        [67.7]
        """
        aim, ranks = self._aim(objective), given_ranks(boards, self.rules, self.shape, notation)
        check_has_cards(self.rules, deck, next)
        if (tables := self._packed_tables()) and not self._tables.solver.model.after_spawn:
            from toolkit.solve.packed import PackedBoards

            return PackedBoards(self.rules, tables.packing).analyses(
                tables, aim, ranks.reshape(-1, prod(ranks.shape[1:]))
            )
        directions = self.rules.on(*self.shape).directions
        return one_by_one(ranks, self.rules, directions, aim, lambda board: self.analyse(board, deck=deck, next=next))

    def _packed_tables(self) -> Tables | None:
        """Those of all that follows the start, unless they are in fractions, or a slide's points must be added."""
        values = self._tables.covering(self._start)
        return values if isinstance(values, Tables) and is_regular(self.rules) else None

    def to_parquet(self, path: Source, objective: str | Iterable[str] | None = None) -> int:
        """Write every state with its values, one from each symmetry class. It needs the `data` extra.

        Parameters
        ----------
        path
            The file. It is written a tile sum at a time, so it need not fit in memory.
        objective
            Those that get a column of values, and one of best slides. Default: all.

        Returns
        -------
        int
            The number of rows.

        Examples
        --------
        >>> import tempfile
        >>> from toolkit.solve import solve
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     solve("2x2").to_parquet(f"{folder}/2x2.parquet", "score")
        110
        """
        names = [] if objective is None else objective_names(objective, self.rules)
        aims = [aim for aim in self._values if WINS in names and aim.wins_at]
        aims = [self._aim(name) for name in names if name != WINS] + aims or list(self._values)
        check_outputs({"the table": path})
        if not (tables := self._packed_tables()):
            raise Unsupported("Parquet is written from tables of floats, for tiles that merge as a shipped game's do")
        from toolkit.solve.parquet import write_parquet

        return write_parquet(self._tables.solver, tables, self._start, list(dict.fromkeys(aims)), path)

    def policy(self, objective: str | None = None) -> SimplePolicy:
        """An optimal policy, in the form that `random_game` and `evaluate` take. It plays symmetric boards alike."""
        aim = self._aim(objective)

        def choose(state: State, legal: Sequence[str] = ()) -> str:
            start = given(self.rules, self.shape, state)
            if self.rules.is_over(start.board):
                raise IllegalStep(f"the game is over on {start.board.inline()}")
            if len(start.states) > 1:
                raise InputError("the policy needs the hint: give it a State, or call best_slides with deck and next")
            return chosen_direction(self._tables.lookahead(start, [aim]), start.states[0][1])

        return choose

    def _own_policy(self, aim: Objective) -> tuple[Lookahead | None, Policy]:
        """As `policy`, but faster, for states that follow the start."""
        look = self._tables.lookahead(self._start, [aim])
        return look, lambda state, legal: chosen_direction(look, state)

    def play(self, objective: str | None = None, *, seed: int = 0, spawns: str | None = None) -> Record:
        """One optimal game from the start. A game for `win:TILE` stops at that tile.

        The `spawns` are the objective's own unless given, so the games for the extremes are their witnesses.
        """
        return self._played(self._aim(objective), whole_number(seed, "seed", 0), spawns)[0]

    def _played(self, aim: Objective, seed: int, spawns: str | None = None) -> tuple[Record, list[State], int]:
        if spawns not in (None, *SPAWNS):
            raise InputError(f"spawns must be {alternatives(SPAWNS)}, not {spawns!r}")
        look, policy = self._own_policy(aim)
        if look is None and spawns not in (None, "random"):
            raise TooLarge(f"{spawns} spawns need tables, and this board was only searched a few moves ahead")
        return Match(self.rules, seed, spawns or aim.spawns, look).play(self.shape, self._start, policy, aim.wins_at)

    def distribution(self, objective: str | None = None) -> Distribution:
        """How the games of `policy(objective)` end under random spawns, over all of them and not a sample."""
        aim, values = self._aim(objective), self._tables.covering(self._start)
        first = first_states(self.rules, self.shape, self._start)
        if not is_regular(self.rules):
            self._check_walkable("with these tiles, a distribution")
        elif isinstance(values, Tables):
            from toolkit.solve.distribution import packed_distribution

            return packed_distribution(self.rules, values, aim, first)
        policy, exact = self._own_policy(aim)[1], self._tables.solver.exact
        return _distribution(endings(self.rules, first, policy, exact, symmetric=True, until=aim.wins_at))

    def evaluate(
        self, policy: Any, *, games: int | None = None, seed: int = 0, batched: bool = False, symmetric: bool = False
    ) -> Evaluation:
        """How a policy of yours does beside the optimum.

        Parameters
        ----------
        policy
            `policy(state, legal_directions)` gives a direction, a list of equally likely ones, or a dict of their odds.
            A tiny game is evaluated over all its games. A larger one is sampled, as is a policy that is random.
        games, seed
            Sample so many games, with this seed.
        batched
            `policy(ranks, legal)` takes arrays of the shapes (boards, rows, columns) and (boards, directions), as
            `toolkit.env` observes them. It gives the number of each board's slide, or the odds of each direction.
            Nothing is then sampled. If the solution is for tiles alone, a game stops at the largest of them.
        symmetric
            With `batched`: ask the policy only about one board of each symmetry class, and play the others alike.

        Returns
        -------
        Evaluation
            The expected score and the chance of each tile, beside the best.

        Examples
        --------
        >>> from toolkit.solve import solve
        >>> first_legal = lambda ranks, legal: legal.argmax(axis=1)
        >>> round(solve("2x2").evaluate(first_legal, batched=True).expected_score, 2)
        19.27
        """
        _check_policy(policy)
        optimum = Figures(self.rules, self._values)
        if batched or symmetric:
            if games is not None or not batched:
                raise InputError("symmetric=True goes with batched=True, and games= goes without it")
            return Evaluation(self._played_out(policy, symmetric), optimum)
        if games is None and self._is_tiny():
            first = self._start.states if self._start else self.rules.openings(*self.shape)
            played = endings(self.rules, first, policy, self._tables.solver.exact, symmetric=False)
            try:
                return Evaluation(_distribution(played), optimum)
            except UnsteadyPolicy as reason:
                warnings.warn(f"{reason}, so it is sampled; for exact figures, return its odds", stacklevel=2)
        match = Match(self.rules, whole_number(seed, "seed", 0))
        count = whole_number(SAMPLED_GAMES if games is None else games, "games", 2)
        sample = []
        with progress_display("sampling", "games", total=count, shown=self._tables.solver.progress) as show:
            for _game in range(count):
                _, states, score = match.play(self.shape, self._start, policy)
                sample.append((score, states[-1].board.max_tile))
                show(len(sample))
        return Evaluation(Distribution._sampled(sample), optimum)

    def _played_out(self, policy: Any, symmetric: bool) -> Distribution:
        if self._tables.solver.model.after_spawn or not (tables := self._packed_tables()):
            raise Unsupported(
                "a batched policy needs tables of floats, and a game whose spawns are drawn afresh "
                "and land anywhere, as "
                "in 2048. A policy of one state at a time works on any"
            )
        from toolkit.solve.batched_policy import played_out

        first = self._start.states if self._start else self.rules.openings(*self.shape)
        until, progress = settling_rank(self._values), self._tables.solver.progress
        return played_out(self.rules, tables.packing, first, policy, symmetric, until, progress)

    def _is_tiny(self) -> bool:
        """Tables that stop at a tile say nothing of the size of the whole game, which a user's policy plays."""
        return self._tables.nodes <= MAX_WALKED_NODES and (
            not all(aim.wins_at for aim in self._values) or len(self.rules.on(*self.shape)) <= 4
        )

    def _check_walkable(self, product: str) -> None:
        if self._tables.nodes > MAX_WALKED_NODES:
            raise TooLarge(
                f"this solution has {self._tables.nodes:,} values; {product} takes up to {MAX_WALKED_NODES:,}"
            )

    def graph(self, objective: str | None = None) -> "networkx.DiGraph[Any]":
        """As `state_graph`, from the start. A node also has its `value`, that of its `slides`, and the `best`."""
        aim = self._aim(objective)
        self._check_walkable("a graph")
        first = first_states(self.rules, self.shape, self._start)
        return decision_process(self._tables.lookahead(self._start, [aim]), first, self._tables.solver.exact)

    def win_polynomial(self, tile: int, policy: Policy | None = None) -> Any:
        """A fixed policy's chance of `tile`, as a sympy polynomial in `p`, the odds of the larger spawn.

        The default is the policy that is best for this tile at the solution's own odds.
        """
        rank = target_rank(tile, self.rules, least=1)
        self._check_walkable("a polynomial")
        if rank > max(aim.wins_at or rank for aim in self._values):
            raise InputError(f"this solution stops short of {tile}; solve with the objective win:{tile}")
        _check_policy(policy := self.policy(f"win:{tile}") if policy is None else policy)
        return win_polynomial(self.rules, self.shape, self._start, policy, rank)

    def verify(self, *, seed: int = 0) -> int:
        """Play a game for each objective past the referee, and recompute the values along it by the plain rules.

        A store is checked whole. Returns how many values were recomputed, or raises `CheckFailed`.
        """
        if self._tables.store:
            self._tables.store.check(thoroughly=True)
        checked = 0
        for aim, figure in self._values.items():
            record, states, _ = self._played(aim, whole_number(seed, "seed", 0))
            check_game(record, aim, figure, new_game=self._start is None)
            checked += check_values(self._tables.lookahead(self._start, [aim]), states)
        return checked

    def _parts(self) -> list[object]:
        start = "the given board" if self._start else "the real openings"
        title = f"{self.rules} on {self.shape[0]}x{self.shape[1]}, from {start}: exhaustive"
        return [title, *(self.analysis._parts() if self.analysis else super()._parts())]

    def to_json(self) -> dict[str, Any]:
        start = self._start
        return {
            **self.rules.to_json(),
            "rows": self.shape[0],
            "cols": self.shape[1],
            "board": start and start.board.to_json(),
            "deck": start and start.deck and list(start.deck),
            "next": start and start.next and list(start.next),
            "status": "exhaustive",
            "exact": self._tables.solver.exact,
            **(self.analysis.to_json() if self.analysis else super().to_json()),
        }


def _check_policy(policy: object) -> None:
    if not callable(policy):
        raise InputError(f"a policy is a function of a state and its legal directions, not {policy!r}")


def _distribution(played: Iterable[Ending]) -> Distribution:
    return Distribution._of((score, board.max_tile, probability) for board, score, probability in played)
