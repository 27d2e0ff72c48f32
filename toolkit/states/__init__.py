"""Layered enumeration of small games, with compiled kernels on all cores."""

from toolkit.states.api import count_states, state_graph, state_layers
from toolkit.states.results import Layer, LayerCounts, StateCounts, TileCount

__all__ = ["Layer", "LayerCounts", "StateCounts", "TileCount", "count_states", "state_graph", "state_layers"]
