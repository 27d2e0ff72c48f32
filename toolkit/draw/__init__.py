"""Pictures of boards, on matplotlib axes, for a notebook or for LaTeX. matplotlib loads when it is first needed."""

from toolkit.draw.annotations import Label, Mark, subscript
from toolkit.draw.diagram import Diagram
from toolkit.draw.figures import draw_board, draw_ranks, save_figure
from toolkit.draw.latex import to_latex
from toolkit.draw.notebook import side_by_side, table
from toolkit.draw.svg import board_svg

__all__ = [
    "Diagram",
    "Label",
    "Mark",
    "board_svg",
    "draw_board",
    "draw_ranks",
    "save_figure",
    "side_by_side",
    "subscript",
    "table",
    "to_latex",
]
