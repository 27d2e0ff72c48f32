"""The answers to all yes-or-no questions behave alike."""

import json
import pickle
import threading
from dataclasses import replace

import pytest

from reductions import nphard, pspace
from reductions.ncl import ConstraintGraph, Edge, search
from reductions.pspace.membership import encode_game
from reductions.pspace.real import solve as solve_real
from tests.support.qbf_families import EMPTY_CLAUSE, EXISTS
from toolkit import reach, sat

GATE = ConstraintGraph([Edge("and", "a", 1), Edge("and", "b", 1), Edge("out", "and", 2)], free=["a", "b", "out"])
ANSWERS = {
    "sat": lambda: (
        yes := sat.decide(sat.ask("2 2/. .", tile=4, moves=1), solver="direct"),
        sat.decide(sat.ask("2 2/. .", tile=8, moves=1), solver="direct"),
        replace(yes, answer="unknown", record=None),
    ),
    "reach": lambda: (yes := reach.decide("2 2/. ."), reach.decide("8 8/. ."), replace(yes, answer="unknown")),
    "ncl": lambda: (search(GATE, [0, 1, 2]), search(GATE, [2]), search(GATE, [0, 1, 2], max_states=1)),
    "nphard": lambda: (
        yes := nphard.play(nphard.build([[1]])),
        nphard.play(nphard.build([[1], [-1]])),
        replace(yes, answer="unknown"),
    ),
    "pspace": lambda: (
        pspace.solve(EXISTS, replay=False),
        pspace.solve(EMPTY_CLAUSE),
        pspace.solve(EXISTS, max_states=1),
    ),
    "real": lambda: (
        solve_real(EXISTS, replay=False),
        solve_real(EMPTY_CLAUSE, stage="graph"),
        solve_real(EXISTS, max_states=1),
    ),
    "membership": lambda: (
        yes := encode_game("2 2/. .", tile=4, depth=0).decide(),
        encode_game("2 2/. .", tile=8, depth=0).decide(),
        replace(yes, answer="unknown"),
    ),
}


@pytest.mark.parametrize("package", ANSWERS)
def test_a_yes_is_true_a_no_is_false_and_an_unknown_is_neither(package):
    yes, no, unknown = ANSWERS[package]()
    assert (yes.answer, no.answer, unknown.answer) == ("yes", "no", "unknown")
    assert (bool(yes), bool(no)) == (True, False)
    with pytest.raises(TypeError, match=r"compare its \.answer"):
        bool(unknown)
    for found in yes, no, unknown:
        data = json.loads(json.dumps(found.to_json()))
        assert (data["answer"], data["reason"]) == (found.answer, found.reason)
        assert found.answer in str(found)
        assert found.answer in found._repr_html_()
        assert pickle.loads(pickle.dumps(found)).to_json() == found.to_json()
    assert len({yes, no, unknown, yes}) == 3


@pytest.mark.parametrize("solve", [pspace.solve, solve_real])
def test_time_that_runs_out_while_reducing_gives_unknown(solve, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr("reductions.pspace.api.constraint_graph", lambda _: release.wait(60))
    solution = solve(EXISTS, seconds=0.01)
    release.set()
    assert (solution.answer, solution.reduction, solution.record) == ("unknown", None, None)
    assert all(
        "0.01 s ran out" in view for view in (str(solution), solution._repr_html_(), json.dumps(solution.to_json()))
    )
