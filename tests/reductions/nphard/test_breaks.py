"""Break the construction on purpose: a false formula must then be won, and `solve` must notice."""

import numpy as np
import pytest

from reductions.arrays import ArrayBoard
from reductions.nphard import api, build, routes, solve
from reductions.nphard.search import GameSearch
from tests.support.cnf_families import boards_by_the_graph
from toolkit._budget import Budget
from toolkit.errors import CheckFailed, OutOfBudget
from toolkit.formats import parse_board
from toolkit.games import get_rules
from toolkit.games.tiles import PowersOfTwo

CONTRADICTION = [[1], [-1]]
anchor_side, add_ring, route_graph = routes._anchor_side, routes._add_ring, routes.route_graph
TWO_COLOURS = {PowersOfTwo(): routes.PALETTES[PowersOfTwo()]._replace(background=((8, 16), (16, 8)))}

# What to replace, by what; the board's options; and the tile that spawns in the game that exploits it.
BREAKS = {
    "all anchors flipped": ((routes, "_anchor_side", lambda *site: -anchor_side(*site)), {}, 2),
    "door anchors flipped": ((routes, "_anchor_side", lambda _, *site: anchor_side(False, *site)), {}, 2),
    "join anchors flipped": (
        (routes, "_anchor_side", lambda door, at, ins: anchor_side(door, at, ins) * (-1 if len(ins) == 2 else 1)),
        {},
        2,
    ),
    "two colours": ((routes, "PALETTES", TWO_COLOURS), {}, 2),
    "no ring": ((routes, "_add_ring", lambda *_: None), {"game": "threes"}, 6),
    "the ring of 768 for 1536": (
        (routes, "_add_ring", lambda ranks, target_rank: add_ring(ranks, target_rank - 1)),
        {"game": "threes", "tile": 1536},
        96,
    ),
    "no padding": ((routes, "block_frame", lambda *_: routes.Scaling(2, 0)), {"spawns": "none"}, 0),
}


def can_be_won(reduced, spawn):
    """By a search of up to 100 moves, in which the same real tile always spawns."""
    board, rank, seen = ArrayBoard(reduced.ranks, reduced.rules), reduced.rules.tiles.rank(spawn), set()

    def wins(moves):
        if board.top_rank >= reduced.target_rank:
            return True
        if board.fingerprint in seen or moves > 100:
            return False
        seen.add(board.fingerprint)
        for direction in board.directions():
            slid = board.slide(direction)
            spawned = board.place(slid.entry, rank)
            if wins(moves + 1):
                return True
            board.undo(spawned)
            board.undo(slid.changes)
        return False

    return wins(0)


def verdict(reduced, **options):
    try:
        solution = solve(reduced, **options)
    except CheckFailed:
        return "check failed", None
    return solution.answer, solution.won_boards


@pytest.mark.parametrize(("replacement", "options", "spawn"), BREAKS.values(), ids=BREAKS)
def test_a_break_lets_a_false_formula_win_and_is_never_answered_with_no(replacement, options, spawn, monkeypatch):
    whole = build(CONTRADICTION, **options)
    assert (can_be_won(whole, spawn), verdict(whole)) == (False, ("no", 0))
    monkeypatch.setattr(*replacement)
    broken = build(CONTRADICTION, **options)
    assert (can_be_won(broken, spawn), verdict(broken)) == (True, ("unknown" if spawn else "check failed", None))


@pytest.mark.parametrize("middle_side", [1, -1])
def test_a_join_of_three_has_no_safe_side_for_its_middle_anchor(middle_side, monkeypatch):
    def with_one_join(formula):
        graph = route_graph(formula)
        graph.remove_nodes_from([("join", 1), ("join", 2)])
        graph.add_edges_from((("door", occurrence), ("join", 3), "next", {}) for occurrence in (1, 2))
        return graph

    def side(door, column, entrances):
        return middle_side if column in entrances[1:-1] else anchor_side(door, column, entrances)

    def keeps_to_the_graph():
        solution = solve(build([[1, 1, 1], [-1]]))
        return (solution.answer, solution.boards) == ("no", boards_by_the_graph(solution.reduction.graph))

    assert keeps_to_the_graph()
    monkeypatch.setattr(routes, "route_graph", with_one_join)
    monkeypatch.setattr(routes, "_anchor_side", side)
    assert not keeps_to_the_graph()


@pytest.mark.parametrize(
    ("text", "slides"),
    [("8 8 16 64 128/", "LL"), ("16 16 8 256/32 256 128 16/256 8 16 256", "LUL")],
    ids=["twice", "adjacent"],
)
def test_spawns_meet_if_a_line_fires_twice_or_beside_another(text, slides):
    search = GameSearch(np.array(parse_board(text).ranks), get_rules(), 11, spawns=True)
    with pytest.raises(OutOfBudget, match=f"a spawn could merge after the slides {slides}$"):
        search.run(Budget())


def test_an_empty_clause_must_not_vanish(monkeypatch):
    assert verdict(build([[1], []])) == ("no", 0)
    monkeypatch.setattr(routes, "without_empty_clauses", lambda formula: formula)
    assert verdict(build([[1], []])) == ("check failed", None)


def test_a_board_that_cannot_be_won_fails_the_cross_check(monkeypatch):
    monkeypatch.setattr(routes, "route_graph", lambda formula: route_graph(type(formula)(1, CONTRADICTION)))
    with pytest.raises(CheckFailed, match="the game says no"):
        solve(build([[1], [1]]))


def test_a_solver_that_disagrees_fails_the_cross_check(monkeypatch):
    monkeypatch.setattr(api, "_model", lambda *_: None)
    with pytest.raises(CheckFailed, match="the game says yes"):
        solve(build([[1]]))
