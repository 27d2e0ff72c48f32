"""A move of 2048, and one of constraint logic, as clauses for the halving."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, product

from reductions.ncl import ConstraintGraph
from reductions.ncl.api import check_moves, check_start
from reductions.pspace.membership.encoding import Bits, Savitch, State, System, constant
from toolkit._arguments import arg
from toolkit._results import plural
from toolkit.errors import CheckFailed, InputError, TooLarge, Unsupported
from toolkit.formats.text import Source
from toolkit.games import DIRECTIONS, Board, Move, Placement, Record, get_rules
from toolkit.games.board import Cell, lanes
from toolkit.games.contract import require_like
from toolkit.sat import Question, ask
from toolkit.sat.circuit import FALSE, TRUE, Formula, Literal
from toolkit.sat.referee import check_game
from toolkit.sat.slides import Content, Slider, is_empty
from toolkit.theory.envelope import spawn_ranks

MAX_CELLS, MAX_RANK = 100, 30


class _Boards(System):
    """The largest tile never shrinks, so the goal bounds the bits of a board."""

    def __init__(self, question: Question, start: Board) -> None:
        self._question, self._rules = question, question.rules
        self._spawned = spawn_ranks(question.rules) if question.spawns == "helpful" else ()
        top = max(start.top_rank, question.goal.rank, *question.goal.fixed_cells.values(), *self._spawned)
        rows, cols = start.shape
        if rows * cols > MAX_CELLS or top > MAX_RANK:
            raise TooLarge(
                f"this encoding takes {MAX_CELLS} cells and tiles up to 2^{MAX_RANK}; toolkit.sat takes more"
            )
        self._cells, self._ranks = list(product(range(rows), range(cols))), range(top + 1)
        self.start = tuple(start.ranks[row][col] == rank for row, col in self._cells for rank in self._ranks)
        spawns = "helpful" if self._spawned else "no"
        self.question = f'Can "{start.inline()}" with {spawns} spawns reach {question.goal}'
        self.meaning = f"for each cell, row by row, whether it is empty or holds 2, 4, ... up to 2^{top}"

    def _contents(self, state: Bits) -> dict[Cell, Content]:
        bits = iter(state)
        return {cell: {rank: next(bits) for rank in self._ranks} for cell in self._cells}

    def goal(self, formula: Formula) -> Bits:
        goal = self._question.goal
        if fixed := goal.fixed_cells:
            state = constant(tuple(fixed[cell] == rank for cell in self._cells for rank in self._ranks))
        else:
            state = [formula.variable() for _ in self.start]
            self.require_legal(formula, state)
        contents = self._contents(state).values()
        formula.require(*(content[rank] for content in contents for rank in self._ranks[goal.rank :]))
        return state

    def require_legal(self, formula: Formula, state: Bits) -> None:
        for content in self._contents(state).values():
            formula.require(*content.values())
            formula.at_most_one(list(content.values()))

    def require_step(self, formula: Formula, before: Bits, after: Bits) -> None:
        old, new = self._contents(before), self._contents(after)
        choice = formula.choose(dict.fromkeys((*DIRECTIONS, "stay"), TRUE), TRUE)
        cases: dict[Cell, list[tuple[Literal, Content]]] = {cell: [(choice["stay"], old[cell])] for cell in old}
        # One rank more than a state can hold: a merge past the top then leads to no state at all.
        slider = Slider(formula, self._rules.tiles, self._ranks[-1] + 1)
        for direction, its_lanes in lanes(*self._question.shape).items():
            lines = [[old[cell] for cell in lane] for lane in its_lanes]
            formula.require(-choice[direction], *map(slider.changes, lines))
            for lane, line in zip(its_lanes, lines, strict=True):
                for cell, content in zip(lane, slider.to_wall(line).lane, strict=True):
                    cases[cell].append((choice[direction], content))
        slid = {cell: formula.select(cases[cell]) for cell in old}
        offers = {(cell, rank): is_empty(slid[cell]) for cell in slid for rank in self._spawned}
        spawn = formula.choose(offers, -choice["stay"] if offers else FALSE)
        for cell, content in slid.items():
            spawns = {rank: spawn.get((cell, rank), FALSE) for rank in self._spawned}
            for rank, here in spawns.items():
                formula.require(-here, new[cell][rank])
            for rank, holds in content.items():
                formula.require(-holds, *spawns.values(), new[cell].get(rank, FALSE))

    def evidence(self, path: Sequence[State]) -> Record:
        boards = [self._board(state) for state in path]
        record = self._question.record(boards[0], [self._move(old, new) for old, new in pairwise(boards)])
        check_game(self._question, record)
        return record

    def _board(self, state: State) -> Board:
        held = (place for place, bit in zip(product(self._cells, self._ranks), state, strict=True) if bit)
        return Board.empty(*self._question.shape, self._rules.tiles).with_ranks(dict(held))

    def _move(self, old: Board, new: Board) -> Move:
        for direction, after in self._rules.slides(old).items():
            spawns = {(row, col): rank for row, col in after.board.empty_cells() if (rank := new.ranks[row][col])}
            if after.board.with_ranks(spawns) == new:
                return Move(direction, tuple(Placement(*cell, new.tiles.value(rank)) for cell, rank in spawns.items()))
        raise CheckFailed(f'no move leads from "{old.inline()}" to "{new.inline()}"')


def encode_game(
    board: Board | Source,
    *,
    depth: int,
    tile: int | None = None,
    goal: Board | Source | None = None,
    spawns: str = "helpful",
) -> Savitch:
    """A QBF for the question whether at most 2^depth moves of 2048 can reach a goal.

    Parameters
    ----------
    board
        A `Board`, its text or its file.
    depth
        The formula grows only in proportion to it.
    tile
        The goal is this tile.
    goal
        The goal is this board.
    spawns
        `helpful` or `none`.

    Returns
    -------
    Savitch
        The formula.

    References
    ----------
    The formula is that of Savitch's theorem; docs/pspace.md has the argument.

    Examples
    --------
    >>> from reductions.pspace.membership import encode_game
    >>> encode_game("2 2/. .", tile=8, depth=2).decide().answer
    'yes'
    """
    if spawns not in ("helpful", "none"):
        raise InputError(f"spawns must be helpful or none, not {spawns!r}")
    if tile is None and goal is None:
        raise InputError(
            f"give a goal: a tile ({arg('tile', metavar='T')}) or a board ({arg('goal', metavar='BOARD')})"
        )
    question = ask(board, tile=tile, goal=goal, spawns=spawns)
    if question.start is None or question.goal.over or any(None in line for line in question.goal.pattern or ()):
        raise InputError("the start and the goal must be whole boards; toolkit.sat takes openings and patterns")
    require_like(question.rules, get_rules("2048"), "this encoding")
    if question.start.topology:
        raise Unsupported("this encoding takes a plain rectangle; toolkit.sat takes walls and boxes")
    return Savitch(_Boards(question, question.start), depth)


class _Orientations(System):
    meaning = "for each edge in turn, whether it is turned"

    def __init__(self, graph: ConstraintGraph, goal: set[int]) -> None:
        self._graph, self._goal, self._clauses = graph, goal, graph.constraints().clauses
        self.start = (False,) * len(graph.edges)
        self.question = f"Can the constraint graph of {plural(len(graph.edges), 'edge')} reach its goal"

    def goal(self, formula: Formula) -> Bits:
        return constant(tuple(edge in self._goal for edge in range(len(self.start))))

    def require_legal(self, formula: Formula, state: Bits) -> None:
        for clause in self._clauses:
            formula.require(*(state[literal - 1] if literal > 0 else -state[-literal - 1] for literal in clause))

    def require_step(self, formula: Formula, before: Bits, after: Bits) -> None:
        may_turn = [formula.variable() for _ in before]
        for turns, old, new in zip(may_turn, before, after, strict=True):
            formula.require(turns, -old, new)
            formula.require(turns, old, -new)
        formula.at_most_one(may_turn)

    def evidence(self, path: Sequence[State]) -> tuple[int, ...]:
        moves = tuple(edge for old, new in pairwise(path) for edge in range(len(old)) if old[edge] != new[edge])
        check_moves(self._graph, moves, self._goal)
        return moves


def encode_graph(graph: ConstraintGraph, goal: Iterable[int], *, depth: int) -> Savitch:
    """A QBF for the question whether at most 2^depth moves can leave exactly some edges turned.

    Parameters
    ----------
    graph
        A `ConstraintGraph`.
    goal
        The numbers of those edges.
    depth
        The formula grows only in proportion to it.

    Returns
    -------
    Savitch
        The formula.

    References
    ----------
    The formula is that of Savitch's theorem; docs/pspace.md has the argument.

    Examples
    --------
    >>> from reductions.pspace.membership import encode_graph
    >>> from reductions.ncl import ConstraintGraph, Edge
    >>> graph = ConstraintGraph([Edge("a", "or"), Edge("or", "b")], free=["a", "b"])
    >>> encode_graph(graph, [0, 1], depth=1).decide().turns
    (1, 0)
    """
    check_start(graph)
    return Savitch(_Orientations(graph, set(map(graph.edge_number, goal))), depth)
