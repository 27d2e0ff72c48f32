"""Can this board occur in a game of 2048 or Threes!? A backward search decides it, and sampling counts states."""

from toolkit.reach.api import decide, estimate_states, ruled_out
from toolkit.reach.results import Decision, StateEstimate
from toolkit.reach.superset import Superset

__all__ = ["Decision", "StateEstimate", "Superset", "decide", "estimate_states", "ruled_out"]
