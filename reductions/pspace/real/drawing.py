"""Boards with the names of their parts, and a game round by round."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from math import prod

from reductions.pspace.game import RULES
from reductions.pspace.real.construction import BUS, Assignment, Layout, Phase
from toolkit._arguments import arg
from toolkit._budget import Budget
from toolkit.draw import Diagram, Label, Mark, subscript
from toolkit.draw.diagram import MAX_CELLS
from toolkit.errors import CheckFailed, TooLarge
from toolkit.games import Board, Record
from toolkit.games.record import Repeats, placements

_GUARDS = {
    "pin": ("red", "P, a pin: holds the variable that supports its clause"),
    "blocker": ("blue", "B, a blocker: keeps a pin out of a false literal's row"),
    "catcher": ("purple", "C, a catcher: keeps a pinned row from moving"),
}
_COUNTER = "a counter: takes the new tiles, and sets its line's offset"
_MOST_NAMED = 8  # clauses in the title, and variables or clauses in a caption


@dataclass(frozen=True)
class Illustrator:
    layout: Layout
    letter: str  # of the variables

    def __post_init__(self) -> None:
        if (cells := prod(self.layout.shape)) > MAX_CELLS:
            raise TooLarge(
                f"the board has {cells:,} cells, and a picture takes {MAX_CELLS:,}; "
                f"with fewer rounds ({arg('rounds')}) its counters are shorter"
            )

    def at_rest(self, board: Board, assignment: Assignment, name: str) -> Diagram:
        supports = self.layout.supports(assignment)
        named = [f"{self._literal(number)}\u00a0{str(value).lower()}" for number, value in enumerate(assignment, 1)]
        caption = f"{name}: {_listed(named, ', ')}. Tiles show exponents. Merging two large ones, pale or grey, loses."
        return self._diagram(board, assignment, supports, caption)

    def round_by_round(self, start: Board, path: Sequence[Assignment]) -> list[Diagram]:
        from reductions.pspace.real.referee import replay_compiled

        diagrams, board, moves = [self.at_rest(start, path[0], "The start board")], start, 0
        before = Phase(0, False, path[0], self.layout.supports(path[0]), ())
        for phase in self.layout.phases(path):
            played = Record(RULES, board.shape, placements(board), Repeats(phase.stretches).as_tuple())
            if (verdict := replay_compiled(played, Budget())).fault:
                raise CheckFailed(f"the referee rejects round {phase.round} at {verdict.fault}")
            board, moves, changes = verdict.board, moves + verdict.moves, dict(self._changes(before, phase))
            still = "No clause changes its support" if phase.vertical else "No variable flips"
            caption = (
                f"Round {phase.round} of {self.layout.rounds}, the {'columns' if phase.vertical else 'rows'}, "
                f"up to move {moves:,}. {_listed([*changes], '. ') or still + ', and only the counters run on'}."
            )
            caption += " This is the goal board." * (phase.round == self.layout.rounds and not phase.vertical)
            diagram = self._diagram(board, phase.assignment, phase.supports, f"{caption} Tiles show exponents.")
            diagrams.append(diagram.updated(*changes.values()))
            before = phase
        return diagrams

    def _changes(self, before: Phase, after: Phase) -> Iterator[tuple[str, Mark]]:
        layout = self.layout
        for index, (old, new) in enumerate(zip(before.supports, after.supports, strict=True)):
            if old != new:
                pinned, freed = (self._literal(abs(layout.clauses[index][place])) for place in (new, old))
                mark = Mark(cols=layout.columns[index], colour="orange", arrow="UD"[new > old])
                yield f"Clause {index + 1} lets go of {freed} and pins {pinned}", mark
        for index, (was, value) in enumerate(zip(before.assignment, after.assignment, strict=True)):
            if was != value:
                mark = Mark(rows=layout.rows[index], colour="orange", arrow="LR"[value])
                yield f"No pin holds {self._literal(index + 1)}, and it turns {str(value).lower()}", mark

    def _diagram(self, board: Board, assignment: Assignment, supports: Sequence[int], caption: str) -> Diagram:
        layout, large = self.layout, 2**self.layout.large
        notes: list[Label | Mark] = [Label("bus", rows=BUS), Label("bus", cols=BUS)]
        notes += [Label(self._literal(number), rows=row) for number, row in enumerate(layout.rows, 1)]
        clauses = ["\u00a0\N{LOGICAL OR}\u00a0".join(map(self._literal, clause)) for clause in layout.clauses]
        for number, (clause, col) in enumerate(zip(clauses, layout.columns, strict=True), 1):
            notes += [Label(f"clause {number}", cols=col), Label(clause, cols=col, side="bottom")]
        guards = list(layout.guards(assignment, supports))
        for kind, (colour, name) in _GUARDS.items():
            cells = [guard.cell for guard in guards if guard.kind == kind]
            notes.append(Mark(cells=cells, colour=colour, name=name, tinted=True))
            notes += [Label(name[0], rows=row, cols=col, side="on") for row, col in cells]
        for row in layout.rows:
            notes += [Mark(rows=row, cols=end, colour="green", name=_COUNTER) for end in self._stacks(board.ranks[row])]
        for col in layout.columns:
            ends = self._stacks([line[col] for line in board.ranks])
            notes += [Mark(rows=end, cols=col, colour="green", name=_COUNTER) for end in ends]
        formula = " \N{LOGICAL AND} ".join(f"({clause})" for clause in clauses)
        title = formula if len(clauses) <= _MOST_NAMED else f"A 3-CNF of {len(clauses)} clauses"
        return Diagram(
            board,
            notes,
            title=title,
            caption=caption,
            faint=[large, 2 * large],
            colours={4 * large: "grey"},
            labels="ranks",
        )

    def _stacks(self, line: Sequence[int]) -> list[range]:
        head, tail = (len([*takewhile(lambda rank: rank < self.layout.large, end)]) for end in (line, line[::-1]))
        return [range(head), range(len(line) - tail, len(line))]

    def _literal(self, literal: int) -> str:
        return "\N{NOT SIGN}" * (literal < 0) + self.letter + subscript(abs(literal))


def _listed(items: Sequence[str], between: str) -> str:
    more = [f"{len(items) - _MOST_NAMED} more"] * (len(items) > _MOST_NAMED)
    return between.join([*items[:_MOST_NAMED], *more])
