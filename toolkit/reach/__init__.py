"""Can this board occur in a game of 2048? A backward search decides it, and sampling counts the boards that can."""

from toolkit.reach.deciding import decide
from toolkit.reach.decision import Decision
from toolkit.reach.estimate import StateEstimate
from toolkit.reach.estimating import estimate_states
from toolkit.reach.superset import Superset

__all__ = ["Decision", "StateEstimate", "Superset", "decide", "estimate_states"]
