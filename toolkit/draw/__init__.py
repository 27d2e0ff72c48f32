"""Pictures of boards, on matplotlib axes or for a notebook. matplotlib loads when it is first needed."""

from toolkit.draw.figures import draw_board, draw_ranks, save_figure
from toolkit.draw.notebook import side_by_side, table
from toolkit.draw.svg import board_svg

__all__ = ["board_svg", "draw_board", "draw_ranks", "save_figure", "side_by_side", "table"]
