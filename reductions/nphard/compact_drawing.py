"""A compact board with its formula, its variables and its benches by name."""

from collections.abc import Iterable, Iterator

from reductions.nphard.compact import BACKGROUND, Clause, Layout
from toolkit.draw import Diagram, Label, Mark, subscript
from toolkit.formats import Cnf
from toolkit.games import Board

NOT, AND, OR = "\N{NOT SIGN}", "\N{LOGICAL AND}", "\N{LOGICAL OR}"
_MAX_TITLE_LITERALS = 100


def literal_name(formula: Cnf, literal: int) -> str:
    """The formula's own variables are x, and the links between the parts of a long clause are y."""
    link = abs(literal) - formula.variables
    return NOT * (literal < 0) + (f"y{subscript(link)}" if link > 0 else f"x{subscript(abs(literal))}")


def clause_name(clause: Clause) -> str:
    return f"clause {clause.number}" + f".{clause.part}" * bool(clause.part)


def clauses_text(formula: Cnf, clauses: Iterable[Iterable[int]]) -> str:
    """No line breaks inside a clause."""
    joint = f"\N{NO-BREAK SPACE}{OR}\N{NO-BREAK SPACE}"
    texts = (f"({joint.join(literal_name(formula, literal) for literal in clause)})" for clause in clauses)
    return f" {AND} ".join(texts) or "no clauses"


def board_diagram(formula: Cnf, layout: Layout, board: Board, target: int) -> Diagram:
    return Diagram(
        board,
        [*_labels(formula, layout)],
        title=_title(formula, layout),
        caption=f"{target} can be made exactly if the formula is satisfiable. Each false literal must sit down in its "
        "own row of a bench, and a bench seats only one.",
        faint=[board.tiles.value(rank) for line in BACKGROUND for rank in line],
        colours={target // 2: "green", target: "purple"},
    )


def _title(formula: Cnf, layout: Layout) -> str:
    short = clauses_text(formula, (clause.literals for clause in layout.clauses))
    if sum(len(clause) + 1 for clause in formula.clauses) > _MAX_TITLE_LITERALS:
        return short
    return clauses_text(formula, formula.clauses) + f"\nsplit into {short}" * any(each.part for each in layout.clauses)


def _labels(formula: Cnf, layout: Layout) -> Iterator[Label | Mark]:
    for variable, row in layout.controls.items():
        yield Label(
            f"{literal_name(formula, variable)}: \N{LEFTWARDS ARROW} false, true \N{RIGHTWARDS ARROW}", rows=row
        )
    for literal, chain in layout.chains.items():
        name = literal_name(formula, literal)
        for column, clause, seats in chain.stops:
            owner, colour = (clause_name(clause), "blue") if clause else ("spare", "grey")
            yield Label(name, cols=column, colour=colour)
            if not seats:
                yield Label(f"{owner}: no bench", cols=column, side="bottom", colour=colour)
            for seat in seats:
                yield Label(name, rows=seat.row, colour=colour)
                if seat.inner:
                    yield Label(owner, rows=seat.bench_rows, side="right", colour=colour)
                    yield Mark(rows=seat.bench_rows, colour=colour, name="a bench" if clause else "a spare bench")
    yield Label("goal", cols=layout.goal_column, colour="green")
