"""Which theorems of proofs/Theorems.lean cover a line of the table."""

from dataclasses import replace

from toolkit.bounds.results import Bound
from toolkit.games import Rules, get_rules
from toolkit.games.contract import differences
from toolkit.games.topology import Rectangle, Topology
from toolkit.replay.lean import unlike_lean_2048
from toolkit.theory.envelope import spawn_ranks

_MAXIMA = ("max_tile", "max_sum", "max_score", "max_moves")  # each is also the name of its theorem
_THREES = {"min_score": ("threes_min_score", "threes_lowest_game"), "max_score": (None, "threes_highest_game")}


def with_theorems(bound: Bound, topology: Topology, rules: Rules) -> Bound:
    if not isinstance(topology, Rectangle) or bound.value != bound.form.value(len(topology)):
        return bound
    is_4x4 = topology.size == (4, 4)
    if is_4x4 and bound.name in _THREES and not differences(rules, get_rules("threes")):
        return replace(bound, bound_theorem=_THREES[bound.name][0], witness_theorem=_THREES[bound.name][1])
    if bound.name not in _MAXIMA or unlike_lean_2048(rules):
        return bound
    if spawn_ranks(rules) != [1, 2] or list(rules.opening_sizes(*topology.size)) != [2]:
        return bound
    return replace(bound, bound_theorem=bound.name, witness_theorem="perfect_game" if is_4x4 else None)
