"""A given board whose game is too large to solve, but whose chances are decided within a few moves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import isclose
from typing import Any

from toolkit._arguments import worded
from toolkit._results import plural
from toolkit.errors import CheckFailed, IllegalStep, InputError, TooLarge
from toolkit.formats.records import can_be_named
from toolkit.games import Rules, State
from toolkit.games.board import whole_number
from toolkit.games.contract import independent_odds, merges_in_pairs
from toolkit.games.play import Policy as SimplePolicy
from toolkit.solve.horizon import Horizon, Interval, Outlook
from toolkit.solve.lookahead import Lookahead, RationalValues
from toolkit.solve.objectives import Objective, has_made
from toolkit.solve.policies import TOLERANCE, Policy, check_game
from toolkit.solve.results import Analysis, Figures
from toolkit.solve.solution import Cards, Hinted, Solution
from toolkit.solve.solver import Solver, TableSet
from toolkit.solve.start import Given, given

MAX_ROWS = 10_000_000  # boards to look at: a second or two


class Undecided(TooLarge):
    """Looking ahead has left the chance of a board open."""


@dataclass(frozen=True, repr=False)
class BoundedFigures(Figures):
    """Those of a slide. A chance that is still open is missing from `win_probability`, and is in `between`."""

    between: dict[int, Interval]

    def _text(self, aim: Objective) -> str:
        return super()._text(aim) if aim in self._values else str(self.between[self.rules.tiles.value(aim.wins_at)])

    def to_json(self) -> dict[str, Any]:
        report, tiles = super().to_json(), self.rules.tiles
        between = {tiles.label(tiles.rank(tile)): list(chance) for tile, chance in self.between.items()}
        return report | {"win_probability": report["win_probability"] | dict.fromkeys(between), "between": between}


@dataclass(frozen=True, repr=False)
class HorizonSolution(Solution):
    """It has no tables: each board is searched when it is met. The search of the start looked so many `moves` ahead."""

    moves: int
    _horizons: Mapping[Objective, Horizon] = field(compare=False)

    @classmethod
    def _searched(cls, solver: Solver, start: Given) -> "HorizonSolution":
        rules, shape, options = solver.rules, solver.shape, {"memory": solver.memory, "progress": solver.progress}
        horizons = {aim: Horizon(rules, shape, aim.wins_at, standing=True, **options) for aim in solver.objectives}  # type: ignore[arg-type]
        outlooks = _outlooks(horizons, start)
        found, moves = _analysis(rules, start, outlooks), max(outlook.moves for outlook in outlooks.values())
        tables = TableSet(solver, RationalValues(solver.objectives))
        tables.forget()
        return cls(rules, found._values, shape, found, start, tables, moves, horizons)

    def analyse(self, board: Any, *, deck: Cards = None, next: Hinted = None, notation: str | None = None) -> Analysis:
        start = given(self.rules, self.shape, board, deck, next, notation)
        return _analysis(self.rules, start, _outlooks(self._horizons, start))

    def _packed_tables(self) -> None:
        return None

    def policy(self, objective: str | None = None) -> SimplePolicy:
        """An optimal policy, which takes the best slide that needs the fewest moves."""
        aim = self._aim(objective)

        def choose(state: State, legal: Sequence[str] = ()) -> str:
            if not (best := self._soonest(aim, given(self.rules, self.shape, state)).best):
                raise IllegalStep(f"the game is over on {state.board.inline()}")
            return best[0]

        return choose

    def _soonest(self, aim: Objective, start: Given) -> Outlook:
        """Within the fewest moves that give the whole chance."""
        if len(start.states) > 1:
            raise InputError("the policy needs the hint: give it a State, or call best_slides with deck and next")
        whole = _outlooks({aim: self._horizons[aim]}, start)[aim]
        sooner = (self._horizons[aim].within(start, moves) for moves in range(1, whole.moves))
        return next((outlook for outlook in sooner if outlook.chance == whole.chance), whole)

    def _own_policy(self, aim: Objective) -> tuple[Lookahead | None, Policy]:
        return None, self.policy(aim.name)

    def verify(self, *, seed: int = 0) -> int:
        checked = 0
        for aim, figure in self._values.items():
            record, states, _ = self._played(aim, whole_number(seed, "seed", 0))
            check_game(record, aim, figure, new_game=False)
            checked += sum(self._check_slides(aim, state) for state in states[:-1])
        return checked

    def _check_slides(self, aim: Objective, state: State) -> int:
        """Recompute their chances by the plain rules, from searches of one move less. Returns their number."""

        def within(state: State, moves: int) -> Outlook:
            return self._horizons[aim].within(Given(state.board, ((Fraction(1), state),)), moves)

        moves = self._soonest(aim, given(self.rules, self.shape, state)).moves
        slides = within(state, moves).slides
        for direction, after in self.rules.slides(state.board).items():
            due = float(has_made(after.board, aim.wins_at))
            if moves > 1 and not due:
                due = sum(
                    odds * (has_made(following.board, aim.wins_at) or within(following, moves - 1).chance.low)
                    for odds, following in self.rules.spawns(state, after)
                )
            if not isclose(slides[direction].low, due, rel_tol=TOLERANCE):
                raise CheckFailed(
                    f"{aim.name} within {plural(moves, 'move')} is {slides[direction].low} after {direction} on "
                    f"{state.board.inline()}, but its spawns give {due}"
                )
        return len(slides)

    def _parts(self) -> list[object]:
        title, *others = super()._parts()
        return [f"{title}, {plural(self.moves, 'move')} ahead", *others]

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"moves": self.moves}


def _outlooks(horizons: Mapping[Objective, Horizon], start: Given) -> dict[Objective, Outlook]:
    outlooks = {}
    for aim in sorted(horizons, key=lambda aim: -aim.wins_at):  # the largest tile is the likeliest to stay open
        outlooks[aim] = outlook = horizons[aim].deepened(start, rows=MAX_ROWS)
        if not outlook.chance.decided:
            raise Undecided(
                f"Looking ahead does not decide it soon: the chance of {aim.name} is {outlook.chance}.\n"
                + way_out(horizons[aim].rules, start, aim.wins_at)
            )
    return {aim: outlooks[aim] for aim in horizons}


def _analysis(rules: Rules, start: Given, outlooks: Mapping[Objective, Outlook], **more: Any) -> Analysis:
    def figures(direction: str) -> Figures:
        chances = {aim: outlook.slides[direction] for aim, outlook in outlooks.items()}
        between = {rules.tiles.value(aim.wins_at): chance for aim, chance in chances.items() if not chance.decided}
        return BoundedFigures(rules, {aim: chance.low for aim, chance in chances.items() if chance.decided}, between)

    first = next(iter(outlooks.values()))
    if len(start.states) == 1 and not independent_odds(rules.dealer):
        more["next"] = tuple(rules.tiles.value(rank) for rank, _ in start.states[0][1].hint)
    hints = tuple(
        _analysis(rules, start, {aim: one.hints[n][2] for aim, one in outlooks.items()}, probability=odds, next=hinted)
        for n, (odds, hinted, _) in enumerate(first.hints)
    )
    won = {aim: has_made(start.board, aim.wins_at) or outlook.chance.low for aim, outlook in outlooks.items()}
    return Analysis(
        rules,
        {aim: float(chance) for aim, chance in won.items()},
        start.board,
        {direction: figures(direction) for direction in first.slides},
        {aim.name: outlook.best for aim, outlook in outlooks.items()},
        hints=hints,
        **more,
    )


def way_out(rules: Rules, start: Given, rank: int) -> str:
    """The command that answers on a board that is too large to solve."""
    tile = rules.tiles.label(rank)
    call = f"toolkit.endgame.endgame(board, {tile}, game) gives proved bounds on the chance of a {tile}."
    if not can_be_named(rules):
        return call
    words = [f'python -m toolkit.endgame "{start.board.inline()}" --tile {tile}']
    words += [f"--game {rules.name}"] * (rules.name != "2048")
    words += [
        " ".join([flag, *map(str, cards)]) for flag, cards in (("--deck", start.deck), ("--next", start.next)) if cards
    ]
    return worded(
        python=call,
        command=f"This gives proved bounds on the chance of a {tile}, and with --moves K the exact "
        "chance within K moves"
        f"{'. Add the same options for the rules' * bool(rules.parameters)}:\n{' '.join(words)}",
    )


def instead_of_tables(solver: Solver, start: Given, refusal: TooLarge) -> HorizonSolution:
    """Answer by looking ahead, or else add to the refusal what would answer."""
    try:
        if all(aim.wins_at for aim in solver.objectives):
            return HorizonSolution._searched(solver, start)
    except Undecided as undecided:
        raise TooLarge(refusal.cause, advice=f"{refusal.advice}\n{undecided}") from None
    except InputError:  # the search cannot honour these rules
        raise refusal from None
    if not merges_in_pairs(solver.rules):
        raise refusal
    wanted = [aim.wins_at for aim in solver.objectives if aim.wins_at > start.board.top_rank]
    instead = way_out(solver.rules, start, min(wanted, default=start.board.top_rank + 1))
    raise TooLarge(refusal.cause, advice=f"{refusal.advice}\n{instead}") from None
