"""Constraint logic: the plain rules against the definition, and the compiled search against a naive one."""

from itertools import product

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pysat.solvers import Solver

from reductions.ncl import ConstraintGraph, Edge, count_orientations, search
from tests.support.qbf_families import BLUE_K4, RED_TRIANGLE_K4, chosen, graph_distances, is_legal, satisfies
from toolkit.errors import CheckFailed, IllegalStep, InputError, OutOfBudget


@st.composite
def graphs(draw):
    """With parallel and mixed edges. The vertices that would starve are free, and maybe more."""
    ends = st.lists(st.integers(0, 3), min_size=2, max_size=2, unique=True)
    edge = st.builds(
        lambda pair, *weights: Edge(*pair, *weights), ends, st.integers(1, 2), st.sampled_from([None, 1, 2])
    )
    bare = ConstraintGraph(draw(st.lists(edge, min_size=1, max_size=7)))
    return ConstraintGraph(bare.edges, {*bare.starved(), *draw(st.sets(st.sampled_from([*bare.incident]), max_size=1))})


def orientations(graph):
    return product((False, True), repeat=len(graph.edges))


def loose_edges(count):
    return ConstraintGraph([("a", "b")] * count, free="ab")


@settings(max_examples=40)
@given(graphs())
def test_legality_moves_and_clauses_follow_the_definition(graph):
    clauses = graph.constraints().clauses
    for turned in orientations(graph):
        played = graph.turned(chosen(turned))
        assert played.legal == is_legal(graph, turned) == satisfies(turned, clauses)
        if played.legal:
            flips = ([value != (place == edge) for place, value in enumerate(turned)] for edge in range(len(turned)))
            assert played.moves() == chosen(is_legal(graph, flipped) for flipped in flips)


@settings(max_examples=60)
@given(graphs(), st.sampled_from([0, 30, 62]), st.data())
def test_the_search_agrees_with_a_naive_one(graph, frozen_pairs, data):
    """Pairs of edges that can never turn push the others across the borders of the machine words."""
    frozen = [edge for n in range(frozen_pairs) for edge in (Edge(("p", n), ("q", n)), Edge(("q", n), ("p", n)))]
    padded, naive = ConstraintGraph([*frozen, *graph.edges], graph.free), graph_distances(graph)
    assert count_orientations(padded) == len(naive)
    for turned in data.draw(st.sampled_from([*naive])), data.draw(st.sampled_from([*orientations(graph)])):
        goal = [len(frozen) + edge for edge in chosen(turned)]
        found = search(padded, goal)
        if turned in naive:
            assert (found.answer, len(found.moves)) == ("yes", naive[turned])
            assert padded.play(found.moves) == padded.turned(goal)
        else:
            assert (found.answer, found.moves, found.states) == ("no", None, len(naive))


@pytest.mark.parametrize(("graph", "legal", "component"), [(BLUE_K4, 32, 32), (RED_TRIANGLE_K4, 6, 2)])
def test_the_components_of_k4(graph, legal, component):
    starts = [graph.turned(chosen(turned)) for turned in orientations(graph)]
    assert [count_orientations(start) for start in starts if start.legal] == [component] * legal


def test_a_cap_gives_unknown_and_never_no():
    graph = ConstraintGraph([*loose_edges(11).edges, ("c", "d"), ("d", "c")], free="ab")
    assert search(graph, [11], max_states=2048).answer == "no"
    for cap in 1, 1024, 2047:
        found = search(graph, [11], max_states=cap)
        assert (found.answer, found.states, found.moves) == ("unknown", cap, None)
    with pytest.raises(OutOfBudget):
        count_orientations(graph, max_states=2047)


def test_spent_time_gives_unknown():
    assert search(loose_edges(60), range(60), seconds=1e-9).answer == "unknown"


def test_moves_that_the_plain_rules_reject_are_not_reported(monkeypatch):
    monkeypatch.setattr("reductions.ncl.api._Tree.path_to_last", lambda _: (1,))
    with pytest.raises(CheckFailed, match="miss the goal"):
        search(loose_edges(2), [0])


def test_an_illegal_move_names_the_vertex():
    with pytest.raises(IllegalStep, match="move 1: vertex 'a' cannot spare edge 3"):
        BLUE_K4.play([3])


def test_networkx_gets_the_orientation_and_the_weights():
    graph = ConstraintGraph([Edge("a", "b", 1, 2, "mixed"), Edge("a", "b")], free="a").turned([0]).to_networkx()
    assert dict(graph.nodes(data="free")) == {"a": True, "b": False}
    assert graph.edges["b", "a", 0] == {"weight": 2, "back": 1, "name": "mixed"}
    assert graph.has_edge("a", "b", 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ConstraintGraph([("a", "b", 3)]), "edge 0: a weight"),
        (lambda: ConstraintGraph([("a", "b"), ("a", "a")]), "edge 1 is a loop"),
        (lambda: ConstraintGraph([7]), "a list of edges"),
        (lambda: ConstraintGraph([("a", "b")], free="c"), "'c' has no edge"),
        (lambda: search(ConstraintGraph([("a", "b")]), []), "the start is illegal: vertex 'a'"),
        (lambda: search(BLUE_K4, [6]), "no edge 6"),
        (lambda: search(BLUE_K4, [-1]), "at least 0"),
        (lambda: search(BLUE_K4, [1], max_states=0), "cap on states"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def ported(ports, red, blue):
    """The first edges are the ports, which are turned when they point in."""
    edges = [(port, ("outside", port), 2) for port in ports]
    edges += [(*pair, weight) for weight, pairs in ((1, red), (2, blue)) for pair in pairs.split()]
    return ConstraintGraph(edges, [("outside", port) for port in ports])


CROSSOVER = ported("NESW", "Np Nq Sr Ss Wp Wr Eq Es mp mr nq ns pr qs", "mn")
TWO_OF_FOUR = ported("agdh", "ab bc ca de ef fd", "gb ge hc hf")


@pytest.mark.parametrize(
    ("gadget", "allows"),
    [(CROSSOVER, lambda n, e, s, w: (n or s) and (e or w)), (TWO_OF_FOUR, lambda *inward: sum(inward) >= 2)],
    ids=["crossover", "two of four"],
)
def test_the_planar_gadgets_allow_their_port_patterns_from_any_inner_state(gadget, allows):
    rim = nx.Graph(gadget.to_networkx())
    nx.add_cycle(rim, [edge.head for edge in gadget.edges[:4]])
    rim.add_edges_from(("beyond", vertex) for vertex in gadget.free)
    assert nx.is_planar(rim)

    with Solver(bootstrap_with=gadget.constraints().clauses) as solver:
        legal = {tuple(literal > 0 for literal in model) for model in solver.enum_models()}
    assert {state[:4] for state in legal} == {ports for ports in product((False, True), repeat=4) if allows(*ports)}

    def flipped(state, edge):
        return (*state[:edge], not state[edge], *state[edge + 1 :])

    inner = nx.empty_graph(legal)
    moves = ((state, flipped(state, edge)) for state in legal for edge in range(4, len(state)))
    inner.add_edges_from(move for move in moves if move[1] in legal)
    for component, port in product(nx.connected_components(inner), range(4)):
        reached = any(flipped(state, port) in legal for state in component)
        assert reached == bool(allows(*flipped(min(component), port)[:4]))
