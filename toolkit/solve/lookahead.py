"""One move of look-ahead by the plain rules, and solving with that alone: slow, but exact, and with any tiles."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Protocol

from toolkit._engine.moves import MoveModel, move_model
from toolkit.errors import CheckFailed
from toolkit.games import Afterstate, Board, Rules, State
from toolkit.games.rules import Position
from toolkit.solve.objectives import Number, Objective, has_made, settling_rank

Row = tuple[Number, ...]  # a value for each objective


class Values(Protocol):
    @property
    def nodes(self) -> int: ...

    def get(self, node: Position, names: Sequence[str]) -> Row | None:
        """The values of a canonical node, or None if it was not solved."""


def nodes_after(model: MoveModel, state: State, settled_at: int) -> set[Position]:
    """The nodes whose values decide the slide from `state`, less those that hold the rank `settled_at`."""
    nodes = (node for after in model.rules.slides(state.board).values() for node in model.nodes_of(state, after))
    return {model.canonical(node) for node in nodes if not has_made(node.board, settled_at)}


class Lookahead:
    """The values of slides, states and positions, from those of the nodes that follow."""

    def __init__(self, rules: Rules, objectives: Sequence[Objective], values: Values) -> None:
        self.rules, self.objectives, self._values = rules, objectives, values
        self.model, self._settled_at = move_model(rules), settling_rank(objectives)
        self._names = [objective.name for objective in objectives]

    def stored(self, node: Position) -> Row:
        top = node.board.top_rank
        if 0 < self._settled_at <= top:
            return (1,) * len(self.objectives)
        row = self._values.get(self.model.canonical(node), self._names)
        if row is None:
            raise CheckFailed(f"the tables lack {node.board.inline()}, which play can reach")
        return tuple(1 if 0 < aim.wins_at <= top else value for aim, value in zip(self.objectives, row, strict=True))

    def recomputed(self, node: Position) -> Row:
        """What `stored` should give."""
        if self.model.after_spawn:
            return self._drawn(node)
        ((_, state),) = self.rules.states(node)
        return self._spawned(state, Afterstate(node.board, 0, ()), self._drawn)

    def slides(self, state: State) -> dict[str, Row]:
        return {direction: self._slide(state, after) for direction, after in self.rules.slides(state.board).items()}

    def state(self, state: State) -> Row:
        return self.best(state.board, self.slides(state).values())

    def position(self, position: Position) -> Row:
        return self.stored(position) if self.model.after_spawn else self._drawn(position)

    def best(self, board: Board, slides: Iterable[Row]) -> Row:
        return tuple(map(max, zip(*slides, strict=True))) or tuple(aim.final(board) for aim in self.objectives)

    def dealt(self, options: Iterable[tuple[Fraction, Row]]) -> Row:
        """What the dealer makes of its options: their mean, the worst or the best."""
        odds, rows = zip(*options, strict=True)
        if len(rows) == 1:
            return tuple(rows[0])
        return tuple(
            sum(chance * value for chance, value in zip(odds, values, strict=True))
            if aim.spawns == "random"
            else (min if aim.spawns == "hostile" else max)(values)
            for aim, values in zip(self.objectives, zip(*rows, strict=True), strict=True)
        )

    def less_cost(self, row: Row, rank: int) -> Row:
        return tuple(value - aim.cost(rank) for aim, value in zip(self.objectives, row, strict=True))

    def gains(self, row: Row, board: Board) -> Row:
        return tuple(aim.gain(value, board) for aim, value in zip(self.objectives, row, strict=True))

    def _drawn(self, position: Position) -> Row:
        return self.dealt((odds, self.state(state)) for odds, state in self.rules.states(position))

    def _slide(self, state: State, after: Afterstate) -> Row:
        if self.model.after_spawn:
            row = self._spawned(state, after, self.stored)
        else:
            row = self.stored(Position(after.board, state.stock))
        return tuple(value + aim.reward * after.points for aim, value in zip(self.objectives, row, strict=True))

    def _spawned(self, state: State, after: Afterstate, value: Callable[[Position], Row]) -> Row:
        options = self.model.landings(state, after)
        return self.dealt((odds, self.less_cost(value(position), rank)) for odds, rank, position in options)


class RationalValues:
    def __init__(self, objectives: Sequence[Objective]) -> None:
        self._columns = {objective.name: column for column, objective in enumerate(objectives)}
        self.rows: dict[Position, Row] = {}

    @property
    def nodes(self) -> int:
        return len(self.rows)

    def get(self, node: Position, names: Sequence[str]) -> Row | None:
        row = self.rows.get(node)
        return row and tuple(row[self._columns[name]] for name in names)


def reachable_nodes(model: MoveModel, roots: Iterable[Position], settled_at: int) -> Iterator[Position]:
    """The roots and all nodes after them."""
    found, expanded = set(roots), set[State]()
    waiting = list(found)
    yield from waiting
    while waiting:
        states = set(model.states_of(waiting.pop())) - expanded
        new = {node for state in states for node in nodes_after(model, state, settled_at)} - found
        expanded |= states
        found |= new
        waiting += new
        yield from new


def solve_rationally(rules: Rules, objectives: Sequence[Objective], nodes: Iterable[Position]) -> RationalValues:
    """The nodes must come by falling tile sum."""
    values = RationalValues(objectives)
    look = Lookahead(rules, objectives, values)
    for node in nodes:
        values.rows[node] = look.recomputed(node)
    return values
