"""Plots of the toolkit's results. Each draws on `ax`, or on a new figure, and returns the axes.

Each takes a result, or what it needs to compute one, such as the shape `(3, 3)` or `"3x3"`.
`save_figure(ax, "name.pdf")` writes PNG, SVG or PDF. matplotlib loads with the first plot.
"""

from toolkit.draw import save_figure
from toolkit.plots.certificates import plot_certified_loss
from toolkit.plots.chain import plot_chain_layers, plot_moves_to_win, plot_winning_bags
from toolkit.plots.counts import (
    plot_bounds,
    plot_guaranteed_tiles,
    plot_layer_bounds,
    plot_layer_sizes,
    plot_states_by_sum,
    plot_total_bounds,
)
from toolkit.plots.games import plot_ending, plot_free_cells, plot_score
from toolkit.plots.graphs import plot_decision_process, plot_state_graph
from toolkit.plots.review import plot_review
from toolkit.plots.sat import plot_sat_size, plot_sat_time

__all__ = [
    "plot_bounds",
    "plot_certified_loss",
    "plot_chain_layers",
    "plot_decision_process",
    "plot_ending",
    "plot_free_cells",
    "plot_guaranteed_tiles",
    "plot_layer_bounds",
    "plot_layer_sizes",
    "plot_moves_to_win",
    "plot_review",
    "plot_sat_size",
    "plot_sat_time",
    "plot_score",
    "plot_state_graph",
    "plot_states_by_sum",
    "plot_total_bounds",
    "plot_winning_bags",
    "save_figure",
]
