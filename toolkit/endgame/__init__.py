"""The best chance of making a tile from a position of the real game: exact tables, and short horizons."""

from toolkit.endgame.api import endgame, endgame_table, open_table
from toolkit.endgame.formations import FORMATIONS
from toolkit.endgame.results import Endgame
from toolkit.endgame.table import Table

__all__ = ["FORMATIONS", "Endgame", "Table", "endgame", "endgame_table", "open_table"]
