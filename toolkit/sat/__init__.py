"""Can a goal be reached within K moves? Answered by SAT, QBF or direct search, with evidence."""

from toolkit.sat.api import check_model, check_strategy, decide, encode
from toolkit.sat.encoder import AIDS
from toolkit.sat.question import Question, ask
from toolkit.sat.results import Answer, Encoding
from toolkit.sat.solvers import SOLVERS
from toolkit.sat.strategy import Branch, Strategy, read_strategy, write_strategy

__all__ = [
    "AIDS",
    "SOLVERS",
    "Answer",
    "Branch",
    "Encoding",
    "Question",
    "Strategy",
    "ask",
    "check_model",
    "check_strategy",
    "decide",
    "encode",
    "read_strategy",
    "write_strategy",
]
