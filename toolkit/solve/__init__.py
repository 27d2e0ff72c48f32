"""Optimal play on small boards, against random, hostile and helpful spawns."""

from toolkit.solve.api import solve
from toolkit.solve.batches import Analyses
from toolkit.solve.results import Analysis, Distribution, Evaluation, Figures
from toolkit.solve.solution import Solution

__all__ = ["Analyses", "Analysis", "Distribution", "Evaluation", "Figures", "Solution", "solve"]
