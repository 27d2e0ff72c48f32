"""From a QBF to a constraint graph: both directions, known figures, and broken constructions."""

from dataclasses import replace

import pytest

from reductions.ncl import ConstraintGraph, count_orientations, search
from reductions.pspace import reduce_qbf, solve
from tests.support.processes import needs
from tests.support.qbf_families import EMPTY_CLAUSE, EQUAL, EXISTS, FOR_ALL, NO_CLAUSE, qbf, qdimacs, seeded_qbf, truth
from toolkit._budget import Budget
from toolkit.errors import CheckFailed, InputError, TooLarge
from toolkit.formats import Cnf, Qbf, parse_qdimacs
from toolkit.sat.qbf import depqbf_says

SMALL = [seeded_qbf(seed, 1, 3) for seed in range(20)] + [seeded_qbf(seed, 2, 2) for seed in range(20, 40)]
LARGER = [seeded_qbf(seed, 2, 4) for seed in range(100, 300)] + [seeded_qbf(seed, 3, 3) for seed in range(300, 400)]


def graph_says(formula):
    reduction = reduce_qbf(formula)
    found = search(reduction.graph, reduction.goal)
    assert found.moves is None or len(found.moves) >= reduction.fewest_rounds
    return {"yes": True, "no": False}[found.answer]


def check_family(formulas):
    expected = [*map(truth, formulas)]
    assert [*map(graph_says, formulas)] == expected
    assert min(expected.count(False), expected.count(True)) >= len(formulas) // 3


def test_the_goal_is_in_reach_exactly_for_the_true_formulas():
    check_family(SMALL)


@pytest.mark.slow
def test_the_same_for_more_and_larger_formulas():
    check_family([formula for formula in LARGER if len(reduce_qbf(formula).graph.edges) <= 50])  # or it takes minutes


@needs("depqbf")
def test_the_truth_tables_of_these_tests_agree_with_depqbf():
    assert [depqbf_says(qdimacs(formula), Budget()) for formula in SMALL] == [*map(truth, SMALL)]


@pytest.mark.parametrize(
    ("formula", "edges", "orientations", "distance"),
    [
        (EXISTS, 14, 156, 19),
        (FOR_ALL, 27, 408, None),
        (qbf("ae", *EQUAL), 39, 109_160, 107),
        (qbf("ea", *EQUAL), 39, 19_528, None),
    ],
)
def test_known_graphs(formula, edges, orientations, distance):
    reduction = reduce_qbf(formula)
    moves = search(reduction.graph, reduction.goal).moves
    assert (len(reduction.graph.edges), count_orientations(reduction.graph)) == (edges, orientations)
    assert (moves and len(moves)) == distance


@pytest.mark.parametrize(
    ("kinds", "distance"), [("a", 75), ("aa", 229), pytest.param("aaa", 683, marks=pytest.mark.slow)]
)
def test_each_universal_more_than_doubles_the_shortest_win(kinds, distance):
    assert len(solve(qbf(kinds, [1, -1]), replay=False).flips) == distance


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (NO_CLAUSE, True),
        (EMPTY_CLAUSE, False),
        (qbf("a"), True),
        (qbf("e", [1], []), False),
        (qbf("e", [1, 1, 1, 1]), True),
        (Qbf((("a", (2,)),), Cnf(2, EQUAL)), False),  # the free variable is chosen first
        (parse_qdimacs("p cnf 900 1\ne 900 0\n-900 0"), True),
    ],
)
def test_formulas_at_the_edges(formula, expected):
    assert graph_says(formula) == expected
    assert solve(formula, replay=False).answer == ("yes" if expected else "no")


def test_every_graph_gives_a_3_cnf_that_start_and_goal_satisfy():
    for seed in range(20):
        reduction = reduce_qbf(seeded_qbf(seed, 6, 9))
        assert reduction.graph.legal
        assert reduction.graph.turned(reduction.goal).legal
        assert max(map(len, reduction.graph.incident.values())) == max(map(len, reduction.game.formula.clauses)) == 3


def cut(reduction, word):
    """Each signal with this word in its name becomes two edges, which end in a free vertex."""
    edges, halves = list(reduction.graph.edges), []
    for number, edge in enumerate(edges):
        if word in edge.name:
            edges[number] = edge._replace(head="cut")
            halves.append(edge._replace(tail="cut"))
    return replace(reduction, graph=ConstraintGraph(edges + halves, {*reduction.graph.free, "cut"}))


@pytest.mark.parametrize(("word", "formula"), [("hold", qbf("aa", [-1, 2])), ("locked", qbf("ea", *EQUAL))])
def test_a_cut_signal_lets_a_false_formula_win_and_is_caught(word, formula):
    assert not truth(formula)
    assert solve(formula).answer == "no"
    broken = cut(reduce_qbf(formula), word)
    with pytest.raises(CheckFailed, match="says yes, but evaluating the formula does not"):
        solve(broken, replay=False)


@pytest.mark.parametrize(
    ("prefix", "message"),
    [((("x", (1,)),), "a quantifier is"), ((("a", (1, 1)),), "twice"), ((("e", (2,)),), "none of the formula's")],
)
def test_a_malformed_prefix_is_refused(prefix, message):
    with pytest.raises(InputError, match=message):
        reduce_qbf(Qbf(prefix, Cnf(1, [[1]])))


@pytest.mark.parametrize(
    ("text", "line"),
    [("p cnf 1 200000\n" + "1 0\n" * 200_000, 1), ("p cnf 1 1\n" + "1 " * 100_001 + "0\n", 2)],
    ids=["header", "clause"],
)
def test_a_file_past_the_limit_is_not_parsed_to_its_end(text, line, tmp_path):
    (tmp_path / "f").write_text(f"{text}not a clause")
    with pytest.raises(TooLarge, match=f"line {line}: .*100,000"):
        reduce_qbf(tmp_path / "f")


def test_a_formula_past_the_limit_is_refused():
    with pytest.raises(TooLarge, match="100,000"):
        reduce_qbf(qbf("e", *[[1]] * 50_000))
