"""A no, and the search for the stronger player that shows it on the board."""

import random
from collections import Counter
from itertools import chain, product
from math import prod

import numpy as np
import pytest

from reductions.arrays import ArrayBoard
from reductions.pspace.game import RULES, holds
from reductions.pspace.real import build, solve
from reductions.pspace.real.construction import Layout
from reductions.pspace.real.search import StrongerPlayer, search_board
from tests.support.flip_families import EQUAL, OR, UNEQUAL, in_reach, layout_of, seeded_start, small_starts, solutions
from tests.support.qbf_families import EMPTY_CLAUSE, FOR_ALL
from toolkit._budget import Budget
from toolkit.errors import CheckFailed
from toolkit.games import Board

slow = pytest.mark.slow


def true_supports(layout, values):
    return [[place for place in range(3) if holds(clause[place % len(clause)], values)] for clause in layout.clauses]


@pytest.mark.parametrize(
    ("starts", "rounds"),
    [
        pytest.param([*small_starts()[::6], seeded_start(0)], 2, id="some"),
        pytest.param([(UNEQUAL, (False, True))], 31, id="a core fits between the stoppers"),
        pytest.param([*small_starts(), *map(seeded_start, range(40))], 2, id="all", marks=slow),
        pytest.param(small_starts(), 31, id="all with long stacks", marks=slow),
    ],
)
def test_the_boards_in_reach_are_the_connected_solutions_with_their_true_supports(starts, rounds):
    for formula, first in starts:
        layout, connected = layout_of(formula, rounds), in_reach(formula, first)
        start = layout.board(first, 0)
        player = StrongerPlayer(start, layout.large, Budget())
        found = {lanes for vertical, lanes in player.endings() if not vertical}
        expected = {
            tuple(player.blurred(layout.board(values, 0, supports), False))
            for values in connected
            for supports in product(*true_supports(layout, values))
        }
        assert found == expected
        assert len(found) == sum(prod(map(len, true_supports(layout, values))) for values in connected)
        for last in solutions(formula):
            answer = search_board(start, layout.board(last, rounds), layout.large, None, Budget()).answer
            assert answer == ("yes" if last in connected else "no")


def real_turns(reduction, flips, seed, walks, steps):
    """Leave the script at random moments, and play on at random with 2s and 4s, but never merge large tiles.

    Yields each board from which a slide changes the axis, with that axis.
    """
    chance, layout = random.Random(seed), reduction._layout
    board = ArrayBoard(np.array(reduction.start.ranks), RULES)
    large = np.count_nonzero(board.ranks >= layout.large)
    for phase in layout.phases(reduction._puzzle.path(flips)):
        for move, count in phase.stretches:
            cell, early = move.spawns[0][:2], max(count - chance.choice((0, 1, 2, 3, count // 2)), 1)
            for times in early, count - early:
                assert board.repeat(move.direction, cell, 1, times) == times
                for _ in range(walks):
                    walker, vertical = ArrayBoard(board.ranks, RULES), phase.vertical
                    for _ in range(steps):
                        before, direction = walker.ranks.copy(), chance.choice(walker.directions() or [None])
                        if direction is None:
                            break
                        changes = walker.slide(direction).changes
                        if np.count_nonzero(walker.ranks >= layout.large) < large:
                            walker.undo(changes)
                            continue
                        if vertical != (vertical := direction in "UD"):
                            yield Board(tuple(map(tuple, before.tolist())), RULES.tiles), vertical
                        walker.place(tuple(chance.choice(np.argwhere(walker.ranks == 0))), chance.choice((1, 2)))


@pytest.mark.parametrize("walks", [1, pytest.param(25, marks=slow)])
def test_the_search_covers_real_play(walks):
    reduction = build(OR, "1 -2", "-1 2", rounds=3)
    player = StrongerPlayer(reduction.start, reduction._layout.large, Budget())
    assert list(player.endings())
    turns = list(real_turns(reduction, [2, 1], seed=walks, walks=walks, steps=25))
    met = Counter(player.run_from(board, vertical) for board, vertical in turns)
    assert met.keys() <= player.runs
    assert len(met) >= 4
    assert any(0 in chain(*board.ranks) for board, _ in turns), "a turn with a hole, which the script never makes"


def without(kind):
    guards = Layout.guards
    return "guards", lambda *arguments: (guard for guard in guards(*arguments) if guard.kind != kind)


def four_colours(layout, row):
    return [layout.large + 3 + 2 * (row % 2) + col % 2 for col in range(layout.shape[1])]


@pytest.mark.parametrize(
    ("change", "answer"),
    [
        pytest.param(without("blocker"), "yes", id="no blockers"),
        pytest.param(without("catcher"), "yes", id="no catchers"),
        pytest.param(without("stopper"), "unknown", id="no stoppers"),
        pytest.param(("checkerboard", four_colours), "unknown", id="four colours"),
    ],
)
def test_a_broken_board_is_never_refuted(change, answer, monkeypatch):
    def searched():
        reduction = build(EQUAL, "-1 -2", "1 2", rounds=2)
        return search_board(reduction.start, reduction.goal, reduction._layout.large, None, Budget())

    assert searched().answer == "no"
    monkeypatch.setattr(Layout, *change)
    assert searched().answer == answer
    if answer == "yes":
        with pytest.raises(CheckFailed, match="stronger player"):
            solve(build(EQUAL, "-1 -2", "1 2"))
    else:
        assert "between large ones" in searched().reason


def test_a_goal_that_would_allow_large_merges_is_not_refuted():
    reduction = build(EQUAL, "-1 -2", "1 2", rounds=2)
    large = reduction._layout.large
    for rank in large + 5, large - 1, 0:
        goal = reduction.goal.with_ranks({(1, 0): rank, (1, 2): rank})
        assert search_board(reduction.start, goal, large, None, Budget()).answer == "unknown"


def test_a_no_names_its_stage():
    stuck = build(UNEQUAL, "1 -2", "-1 2")
    solutions = [solve(stuck), solve(stuck, stage="flips"), solve(FOR_ALL), solve(FOR_ALL, stage="flips")]
    assert [(found.answer, found.stage) for found in solutions] == [
        ("no", stage) for stage in ("board", "flips", "graph", "flips")
    ]
    assert "refuted on the 2048 board" in str(solutions[0])
    assert "by our theorem and not by a search: the search would pass its cap" in str(solutions[2])
    assert solutions[2].search.states == solutions[3].search.states


def test_a_spent_budget_is_unknown():
    assert solve(build(OR, "1 -2", "-1 2"), max_states=1).answer == "unknown"
    assert solve(build(UNEQUAL, "1 -2", "-1 2"), stage="board", max_states=1).answer == "unknown"
    assert solve(build(UNEQUAL, "1 -2", "-1 2"), seconds=1e-9).answer == "unknown"


@slow
def test_the_smallest_false_qbf_is_refuted_on_its_board():
    solution = solve(EMPTY_CLAUSE, stage="board")
    assert (solution.answer, solution.stage) == ("no", "board")
