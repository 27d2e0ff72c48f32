"""The reduction: both directions, the count of won boards, and the proof's invariant."""

from itertools import pairwise
from random import Random

import networkx as nx
import numpy as np
import pytest

from reductions.arrays import MARKER, ArrayBoard
from reductions.nphard import build, play, solve
from reductions.nphard.routes import GOAL, START
from reductions.nphard.search import play_out, spawn_ranks
from tests.support.cnf_families import (
    BOARDS,
    EIGHT_CLAUSES,
    THREE_VARIABLES,
    TWO_VARIABLES,
    assignments,
    boards_by_the_graph,
    models,
    random_formula,
    routes,
    satlib_sized,
    won_boards,
)
from toolkit.errors import InputError, TooLarge
from toolkit.formats import Cnf, format_record, parse_record
from toolkit.games import get_rules
from toolkit.replay import replay

every_board = pytest.mark.parametrize("options", BOARDS.values(), ids=BOARDS)


def check_family(formulas, **options):
    """Returns how many formulas were false."""
    false = 0
    for formula in formulas:
        solution, expected = solve(build(formula, **options), count=True), won_boards(formula)
        assert (solution.answer, solution.won_boards) == ("yes" if expected else "no", expected), formula
        assert solution.assignment in (models(formula) or [None])
        assert len(solution.slides or "") <= solution.reduction.most_moves
        assert "spawns" in options or solution.boards == boards_by_the_graph(solution.reduction.graph)
        false += not expected
    return false


def test_the_board_of_one_literal():
    reduction = build([[1]])
    rows, columns = reduction.layout.rows, reduction.layout.columns
    assert reduction.shape == (32, 69)
    assert {(rows.get(edge[0]), column, rows.get(edge[1])) for edge, column in columns.items()} == {
        *((None, 16, 3), (3, 10, 8), (3, 22, 18), (18, 40, 8), (8, 4, 13)),
        *((13, 34, 23), (23, 28, 19), (19, 46, 28), (28, 64, None)),
    }
    solution = solve(reduction, count=True)
    assert (solution.slides, solution.boards, solution.won_boards) == ("RURULURDLULU", 43, 2)
    assert reduction.most_moves == 12
    contradiction = solve(build([[1], [-1]]))
    assert (contradiction.reduction.shape, contradiction.boards, contradiction.answer) == ((47, 99), 51, "no")


@every_board
@pytest.mark.extended
def test_the_game_decides_random_formulas_and_counts_their_routes(options):
    assert check_family(map(random_formula, range(16 if "spawns" in options else 30)), **options) >= 5


@every_board
def test_clause_sets_on_two_variables(options):
    assert check_family(TWO_VARIABLES[3::16], **options) >= 5


@pytest.mark.parametrize("game", ["2048", pytest.param("threes", marks=pytest.mark.slow)])
def test_the_eight_clauses_are_refuted(game):
    solution = solve(build(EIGHT_CLAUSES, game))
    assert (solution.answer, solution.reduction.shape) == ("no", (397, 795))
    assert solution.boards == boards_by_the_graph(solution.reduction.graph) == 6795


@pytest.mark.slow
def test_the_eight_clauses_are_refuted_without_spawns():
    solution = solve(build(EIGHT_CLAUSES, spawns="none"))
    assert (solution.answer, solution.reduction.shape, solution.boards) == ("no", (1622, 2418), 20_387)


@pytest.mark.slow
@every_board
def test_whole_families(options):
    assert check_family(TWO_VARIABLES, **options) == 161
    assert check_family((random_formula(seed, 5, 8) for seed in range(100, 400)), **options) == 152
    assert check_family(THREE_VARIABLES[-9:] if "spawns" in options else THREE_VARIABLES, **options) == 1


@pytest.mark.parametrize(
    "options",
    [
        {"tile": 256},
        {"tile": 2**60},
        {"tile": 256, "spawns": "none"},
        {"game": "threes", "tile": 1536},
        {"game": "threes", "tile": 12288},
        {"game": "threes-kylen314"},
        {"game": "threes-kylen314", "tile": 3 * 2**15},
        {"game": get_rules(p4=0)},
    ],
    ids=str,
)
def test_other_targets_and_rules(options):
    assert check_family([Cnf(2, [[1, -2], [2, 1]]), Cnf(2, [[1, 2], [-1], [-2]])], **options) == 1


@every_board
def test_odd_formulas(options):
    odd = [Cnf(0, []), Cnf(2, []), Cnf(0, [[]]), Cnf(2, [[2], [], []]), Cnf(3, [[2, 2], [2, -2], [2, 2]])]
    assert check_family([*odd, Cnf(1, [[1] * 5])], **options) == 2


def test_the_routes_of_the_graph_through_open_doors_are_the_satisfying_assignments():
    for formula in map(random_formula, range(15)):
        graph = build(formula).graph
        assert nx.is_directed_acyclic_graph(graph)
        assert max(degree for _, degree in (*graph.in_degree, *graph.out_degree)) <= 2
        visits = [{head for _, head, _ in path} for path in nx.all_simple_edge_paths(graph, START, GOAL)]
        through_open_doors = [all(graph.nodes[vertex].get("shut_by") not in seen for vertex in seen) for seen in visits]
        assert 2 * sum(through_open_doors) == won_boards(formula)


@every_board
def test_assignments_turn_into_slides_and_back(options):
    for formula in map(random_formula, range(12)):
        reduction = build(formula, **options)
        for assignment in assignments(formula):
            if routes(formula, assignment):
                assert reduction.assignment_for(reduction.slides_for(assignment)) == assignment
            else:
                with pytest.raises(InputError, match=r"makes clause \d false"):
                    reduction.slides_for(assignment)


def test_without_spawns_a_slide_that_is_taken_back_does_not_count():
    reduction = build([[1, 2], [-1, -2]], spawns="none")
    slides = reduction.slides_for({1: False, 2: True})
    opposite = dict(zip("LRUD", "RLDU", strict=True))
    hesitant = "".join(opposite[slide] + slide for slide in slides)
    assert reduction.assignment_for(hesitant) == (-1, 2)


def test_slides_that_do_not_win_are_refused():
    reduction = build([[1]])
    assert reduction.assignment_for("r u r u l u r d l u l d, L L") == (1,)
    for slides, cause in (
        ("RU", "end before 2048"),
        ("U", "slide 1, U, changes nothing"),
        ("LULDRULURDL", "slide 11, L, comes after game over"),
        ("RX", "not 'X'"),
    ):
        with pytest.raises(InputError, match=cause):
            reduction.assignment_for(slides)


@pytest.mark.parametrize("options", [*BOARDS.values(), {"game": "threes-kylen314"}], ids=str)
def test_the_referee_accepts_the_record(options):
    reduction = build([[-1]], **options)
    record = solve(reduction).record
    verdict = replay(parse_record(format_record(record)))
    assert (verdict.fault, verdict.max_tile) == (None, reduction.target)
    assert reduction.assignment_for(record) in models(reduction.formula)


def test_a_threes_deal_keeps_to_the_deck_and_the_same_slides_win_with_any():
    reduction, values = build([[1]], "threes"), set()
    for seed in range(12):
        moves = play_out(reduction.ranks, reduction.rules, "RURULURDLULU", 11, spawns=True, seed=seed)
        assert replay(reduction.record(moves)).legal
        values |= {move.spawns[0].value for move in moves}
    assert values > {1, 2, 3}


def check_invariant(reduction):
    """With spawns: a full board, one merge in each move, and spawns on the border. Without: no merge, or four."""
    board = ArrayBoard(reduction.ranks, reduction.rules, spawn_ranks(reduction.rules, reduction.target_rank))
    seen = {board.fingerprint}

    def explore():
        for direction in board.directions():
            gaps, slid = board.gaps, board.slide(direction)
            steps = [slid.changes]
            if reduction.spawns == "none":
                assert board.gaps - gaps in (0, 4)
            else:
                assert (gaps, board.gaps) == (0, 1)
                steps.append(board.place(slid.entry, MARKER))
                assert (board.gaps, board.doubts) == (0, 0)
                assert MARKER not in board.ranks[1:-1, 1:-1]
            if board.fingerprint not in seen:
                seen.add(board.fingerprint)
                if board.top_rank < reduction.target_rank:
                    explore()
            for changes in reversed(steps):
                board.undo(changes)

    explore()
    assert len(seen) == solve(reduction, count=True).boards


@every_board
@pytest.mark.parametrize("seeds", [range(2), pytest.param(range(2, 60), marks=pytest.mark.slow)], ids=str)
def test_the_invariant_holds_on_every_board_in_reach(options, seeds):
    for formula in map(random_formula, seeds):
        check_invariant(build(formula, **options))


@pytest.mark.slow
@pytest.mark.parametrize("game", ["2048", "threes"])
@pytest.mark.parametrize("clauses", [[], [[1]], [[1], [-1]]], ids=str)
def test_the_plain_rules_agree_whatever_real_tiles_spawn(game, clauses):
    """No markers and no arrays. Each play carries 64 sequences of spawns, the least and the greatest among them."""
    reduction, rng, wins = build(Cnf(1, clauses), game), Random(0), []
    rules, spawned = reduction.rules, sorted(spawn_ranks(reduction.rules, reduction.target_rank))

    def explore(boards):
        legal = [rules.slides(board) for board in boards]
        assert len(set(map(tuple, legal))) == 1
        for direction in legal[0]:
            afters = [options[direction] for options in legal]
            following = [a.board.with_ranks({c: r}) for a in afters for c in rules.spawn_cells(a) for r in spawned]
            if len(following) > 64:
                following = [following[0], *rng.sample(following[1:-1], 62), following[-1]]
            (top,) = {board.max_tile for board in following}
            if top == reduction.target:
                wins.append(direction)
            else:
                explore(following)

    explore([reduction.board])
    assert len(wins) == won_boards(reduction.formula)


def test_fired_lines_keep_their_distance():
    layout = build(EIGHT_CLAUSES).layout
    rows = sorted(row for (role, _), row in layout.rows.items() if role != "door")
    assert min(b - a for a, b in pairwise(rows)) == 5
    assert min(b - a for a, b in pairwise(sorted(layout.columns.values()))) == 6
    tiles = [cell for site in layout.sites for cell in (site.runner, site.anchor)]
    assert len(set(tiles)) == len(tiles)


def test_a_formula_of_satlib_size_is_built_and_played_but_not_written():
    solution = play(build(satlib_sized()))
    assert (solution.answer, solution.reduction.shape) == ("yes", (4302, 8571))
    assert routes(solution.reduction.formula, solution.assignment)
    for written in lambda: solution.record, solution.to_json, lambda: solution.reduction.board:
        with pytest.raises(TooLarge, match="36,872,442 cells"):
            written()


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((Cnf(2**31 - 1, [[1]]),), {}, "limit is 500,000,000 cells; the clauses use only 1 of"),
        (("1 2 3 0\n" * 10**5,), {}, "line 6667: the formula passes the limit of 20,000 literals"),
        (([[1, 2, 3]] * 100,), {"spawns": "none"}, "limit is 500,000,000 cells"),
        (([[1]], "fibonacci"), {}, "no reduction to fibonacci"),
        (([[1]], "threes"), {"spawns": "none"}, "only to 2048"),
        (([[1]], "threes"), {"tile": 384}, "from 768 to 12288"),
        (([[1]],), {"tile": 128}, "from 256"),
        (([[1]],), {"tile": 1000}, "not a 2048 tile"),
        (([[1]],), {"spawns": "some"}, "spawns must be"),
        (([[1]], get_rules(odds={2: 0.5, 8: 0.5})), {}, "spawns of at most 4"),
        (([1, 2],), {}, "expected a formula"),
        (([[1, 0]],), {}, "clause 1 has 0"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_has_no_board_is_refused(arguments, options, cause):
    with pytest.raises(InputError, match=cause):
        build(*arguments, **options)


def test_formulas_and_assignments_come_in_several_forms():
    reduction = build("p cnf 2 1\n1 -2 0\n")
    assert np.array_equal(reduction.ranks, build(np.array([[1, -2]])).ranks)
    assert reduction.slides_for([1]) == reduction.slides_for({1: True, 2: False}) == reduction.slides_for((-2, 1))
    for assignment, cause in ([1, -1], "both true and false"), ([3], "3 is none"), ([True], "True is none"):
        with pytest.raises(InputError, match=cause):
            reduction.slides_for(assignment)


def test_a_spent_budget_is_unknown():
    solution = solve(build(EIGHT_CLAUSES), seconds=1e-9)
    assert (solution.answer, solution.won_boards, solution.record) == ("unknown", None, None)
    with pytest.raises(TypeError):
        bool(solution)
