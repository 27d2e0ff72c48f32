"""What a sweep keeps of each move: its *nodes*, which are afterstates or positions. All by the plain rules."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

from toolkit.games import Afterstate, Board, Rules, State
from toolkit.games.contract import independent_odds
from toolkit.games.rules import Position


@dataclass(frozen=True)
class MoveModel(ABC):
    rules: Rules

    nodes: ClassVar[str]  # their name
    after_spawn: ClassVar[bool]  # a node has its new tile, and so lies in a later layer than the state before it
    nodes_per_state: ClassVar[float]  # roughly

    @abstractmethod
    def nodes_of(self, state: State, after: Afterstate) -> list[Position]:
        """The nodes whose values decide that of a slide."""

    @abstractmethod
    def states_of(self, node: Position) -> list[State]:
        """The states that the dealer may make of a node."""

    @abstractmethod
    def vertex(self, state: State) -> Board | State:
        """What stands for a state in a graph."""

    def landings(self, state: State, after: Afterstate) -> Iterator[tuple[Fraction, int, Position]]:
        """Each spawn that can follow a slide: its probability, its rank, and the position that it makes."""
        cells = self.rules.spawn_cells(after)
        for rank, chance in state.hint:
            for cell in cells:
                yield chance / len(cells), rank, Position(after.board.with_ranks({cell: rank}), state.stock)

    def canonical(self, position: Position) -> Position:
        """The position that stands for all those that play alike."""
        return Position(position.board.canonical(), self.rules.dealer.settled(position.stock))

    def canonical_state(self, state: State) -> State:
        return State(*self.canonical(Position(state.board, state.stock)), state.hint)

    def moves_from(self, state: State) -> dict[State, dict[str, Fraction]]:
        """Each canonical state that can follow, with its probability after each slide."""
        edges: dict[State, dict[str, Fraction]] = {}
        for direction, after in self.rules.slides(state.board).items():
            for probability, following in self.rules.spawns(state, after):
                odds = edges.setdefault(self.canonical_state(following), {})
                odds[direction] = odds.get(direction, 0) + probability
        return edges


class Afterstates(MoveModel):
    """Where the afterstate alone decides what may spawn, as in 2048. Afterstates are fewer than states."""

    nodes, after_spawn, nodes_per_state = "afterstates", False, 0.65

    def nodes_of(self, state: State, after: Afterstate) -> list[Position]:
        return [Position(after.board, state.stock)]

    def states_of(self, node: Position) -> list[State]:
        ((_, state),) = self.rules.states(node)
        return [following for _, following in self.rules.spawns(state, Afterstate(node.board, 0, ()))]

    def vertex(self, state: State) -> Board:
        return state.board


class Positions(MoveModel):
    """Where a spawn also depends on a hint or on the lanes that moved, as in Threes!. A move is then one step.

    A position stands for one state for each hint.
    """

    nodes, after_spawn, nodes_per_state = "positions", True, 0.33

    def nodes_of(self, state: State, after: Afterstate) -> list[Position]:
        return [position for _, _, position in self.landings(state, after)]

    def states_of(self, node: Position) -> list[State]:
        return [state for _, state in self.rules.states(node)]

    def vertex(self, state: State) -> Board | State:
        return state.board if independent_odds(self.rules.dealer) else state


def move_model(rules: Rules) -> MoveModel:
    return Afterstates(rules) if independent_odds(rules.dealer) and not rules.spawns_in_lanes else Positions(rules)
