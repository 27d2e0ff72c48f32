"""Policies: which slide a solution takes, seeded games against any dealer, and checking them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import isclose
from numbers import Rational
from random import Random
from typing import Any, TypeVar

from toolkit._engine.moves import move_model
from toolkit._engine.packing import directions_on_least_image
from toolkit._engine.problem import opening_classes
from toolkit._results import alternatives
from toolkit.errors import CheckFailed, IllegalStep
from toolkit.games import Move, Placement, Record, Rules, State
from toolkit.games.dealers import pick
from toolkit.games.record import placements
from toolkit.games.rules import Position
from toolkit.replay import replay
from toolkit.solve.lookahead import Lookahead, Row, nodes_after
from toolkit.solve.objectives import TIE, Number, Objective, has_made, settling_rank
from toolkit.solve.start import Given

Option = TypeVar("Option")
Policy = Callable[[State, Sequence[str]], str | Iterable[str] | Mapping[str, float]]
TOLERANCE = 1e-12  # relative, over one move


def best_options(values: Mapping[Option, Number]) -> tuple[Option, ...]:
    best = max(values.values(), default=0)
    least = best - TIE * abs(float(best)) if any(isinstance(value, float) for value in values.values()) else best
    return tuple(option for option, value in values.items() if value >= least)


def chosen_direction(look: Lookahead, state: State) -> str:
    """The first of the best slides on the board's least image, so that symmetric boards are played alike."""
    best = best_options({direction: row[0] for direction, row in look.slides(state).items()})
    if len(best) == 1:
        return best[0]
    return min(best, key=directions_on_least_image(state.board, look.rules.on(*state.board.size)).index)


def odds_of_slides(policy: Policy, state: State, legal: list[str]) -> dict[str, Fraction]:
    """What a policy chooses: one slide, several that are equally likely, or a weight for each."""
    answer: Any = policy(state, list(legal))
    weights: dict[str, Fraction] = {}
    with suppress(TypeError, ValueError, OverflowError):
        named = (
            answer if isinstance(answer, Mapping) else Counter([answer] if isinstance(answer, str) else list(answer))
        )
        weights = {str(way): Fraction(w if isinstance(w, Rational) else float(w)) for way, w in named.items() if w}
    if not weights or min(weights.values()) < 0 or not weights.keys() <= set(legal):
        raise IllegalStep(f"on {state.board.inline()} the policy chose {answer!r}, not {alternatives(legal)}")
    return {way: weights[way] / sum(weights.values()) for way in legal if way in weights}


class Match:
    """Deals and records games. A hostile or helpful dealer reads the first objective of `look`."""

    def __init__(self, rules: Rules, seed: int, spawns: str = "random", look: Lookahead | None = None) -> None:
        self._rules, self._rng, self._look = rules, Random(seed), None if spawns == "random" else look
        self._sign = -1 if spawns == "hostile" else 1

    def _dealt(self, options: Iterable[tuple[Fraction, Option]], value: Callable[[Lookahead, Option], Row]) -> Option:
        odds = {option: chance for chance, option in options}
        if self._look and len(odds) > 1:
            values = {option: self._sign * value(self._look, option)[0] for option in odds}
            return self._rng.choice(best_options(values))
        return list(odds)[pick(self._rng, list(odds.values()))]

    def _opening(self, shape: tuple[int, int]) -> Position:
        options = ((odds, position) for position, odds in opening_classes(self._rules, shape).items())
        board, stock = self._dealt(options, lambda look, first: look.gains(look.position(first), first.board))
        return Position(replace(board, ranks=self._rng.choice(self._rules.on(*shape).images(board.ranks))), stock)

    def play(
        self, shape: tuple[int, int], start: Given | None, policy: Policy, until: int = 0
    ) -> tuple[Record, list[State], int]:
        """To the end, or until the rank `until` stands. Returns the record, its states and its score."""
        rules, moves, points = self._rules, list[Move](), 0
        states = [self._dealt(start.states if start else rules.states(self._opening(shape)), Lookahead.state)]
        while (slides := rules.slides((state := states[-1]).board)) and not has_made(state.board, until):
            chosen = odds_of_slides(policy, state, list(slides))
            direction = list(chosen)[pick(self._rng, list(chosen.values()))]
            after = slides[direction]
            options = ((odds, (rank, position)) for odds, rank, position in move_model(rules).landings(state, after))
            rank, position = self._dealt(options, lambda look, spawn: look.less_cost(look.position(spawn[1]), spawn[0]))
            row, col = next(cell for cell in rules.spawn_cells(after) if position.board.ranks[cell[0]][cell[1]])
            moves.append(Move(direction, (Placement(row, col, rules.tiles.value(rank)),)))
            states.append(self._dealt(rules.states(position), Lookahead.state))
            points += after.points
        deck, hint = (start.deck, start.next) if start else (None, None)
        record = Record(rules, shape, placements(states[0].board), tuple(moves), deck=deck, next=hint)
        return record, states, rules.score(state.board, points)


def check_values(look: Lookahead, states: list[State]) -> int:
    """Recompute each node after these states from the nodes after it. Returns their number."""
    settled_at = settling_rank(look.objectives)
    nodes = {node for state in states for node in nodes_after(look.model, state, settled_at)}
    for node in nodes:
        for aim, held, due in zip(look.objectives, look.stored(node), look.recomputed(node), strict=True):
            if held != due and not (aim.spawns == "random" and isclose(held, due, rel_tol=TOLERANCE, abs_tol=1e-300)):
                raise CheckFailed(
                    f"the {aim.name} table has {held} for {node.board.inline()}, but its moves give {due}"
                )
    return len(nodes)


def check_game(record: Record, aim: Objective, figure: Number, new_game: bool) -> None:
    """A game against a hostile or helpful dealer must end on its figure exactly."""
    verdict = replay(record, new_game=new_game)
    if verdict.fault:
        raise CheckFailed(f"a game for {aim.name} is illegal: {verdict.fault.reason}")
    reached = verdict.score if aim.adds else aim.final(verdict.board)
    if aim.spawns != "random" and (reached != figure or not verdict.over):
        raise CheckFailed(f"{aim.key} is {figure}, but its game ends on {reached}")
