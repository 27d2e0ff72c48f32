"""Can this board occur in a game of 2048? A backward search decides it, and sampling counts the boards that can."""

from toolkit.reach.api import decide, estimate_states
from toolkit.reach.results import Decision, StateEstimate
from toolkit.reach.superset import Superset

__all__ = ["Decision", "StateEstimate", "Superset", "decide", "estimate_states"]
