"""The plays of a compact board as its layout predicts them, without any tiles."""

from collections.abc import Callable, Generator, Iterable
from typing import NamedTuple

from reductions.nphard.compact import BOTTOM, TOP, Clause, Layout, Seat, Stop

TOWARDS = {TOP: "D", BOTTOM: "U"}  # a slide shifts the tiles behind the pair, so Down reaches a bench above


class Turn(NamedTuple):
    """A line that holds the pair. Its `kind` is `choose` or `leave` for a row; `sit`, `end` or `goal` for a column."""

    kind: str
    line: int
    exits: str  # the slides after which the game goes on, or is won
    literal: int  # the false one whose chain this is; in a control row, the variable
    stop: Stop | None = None
    seat: Seat | None = None  # the row that is left

    @property
    def is_row(self) -> bool:
        return self.kind in ("choose", "leave")

    @property
    def clause(self) -> Clause | None:
        return self.stop.clause if self.stop else None

    def seat_reached(self, slide: str) -> Seat | None:
        """Where a literal sits down by this slide, if it does."""
        seats = self.stop.seats if self.stop and self.kind == "sit" and slide in self.exits else ()
        return next((seat for seat in seats if TOWARDS[seat.side] == slide), None)


Walk = list[tuple[Turn, str]]  # each with the slide that is played there


def _turns(layout: Layout) -> Generator[Turn, str, None]:
    """Each turn is sent one of its exits."""
    taken = set()
    for variable, row in layout.controls.items():
        literal = -variable if (yield Turn("choose", row, "RL", variable)) == "R" else variable
        chain = layout.chains[literal]
        for stop in chain.stops:
            free = {TOWARDS[seat.side]: seat for seat in stop.seats if seat.bench not in taken}
            seat = free[(yield Turn("sit", stop.column, "".join(free), literal, stop))]
            taken.add(seat.bench)
            yield Turn("leave", seat.row, "L", literal, stop, seat)
        if chain.end == layout.goal_column:
            yield Turn("goal", chain.end, "UD", literal)
        else:
            yield Turn("end", chain.end, TOWARDS[-seat.side], literal)


def _walk(layout: Layout, pick: Callable[[Turn], str | None]) -> Walk:
    """Until the goal, until a slide that is no exit, or until `pick` has none."""
    turns, walk = _turns(layout), Walk()
    turn = next(turns)
    while slide := pick(turn):
        walk.append((turn, slide))
        if turn.kind == "goal" or slide not in turn.exits:
            break
        turn = turns.send(slide)
    return walk


def follow(layout: Layout, slides: Iterable[str]) -> Walk:
    remaining = iter(slides)
    return _walk(layout, lambda _: next(remaining, None))


def walk_of(layout: Layout, true_literals: Iterable[int]) -> Walk:
    """The play of an assignment to the formula's own variables. It sticks exactly if that leaves a clause false."""
    true = set(true_literals)
    for clause in layout.clauses:
        # A link to the next part is true only if the clause still needs a true literal.
        if true.isdisjoint((last := clause.literals[-1], -last)):
            true.add(last if true.isdisjoint(clause.literals) else -last)

    def pick(turn: Turn) -> str:
        if turn.kind == "choose":
            return "R" if turn.literal in true else "L"
        return turn.exits[:1] or TOWARDS[TOP]

    return _walk(layout, pick)


def is_won(walk: Walk) -> bool:
    return any(turn.kind == "goal" and slide in turn.exits for turn, slide in walk[-1:])


def choices(walk: Walk) -> list[int]:
    """The literals that a walk makes true, links included."""
    return [turn.literal if slide == "R" else -turn.literal for turn, slide in walk if turn.kind == "choose"]
