"""What can be proved or counted without playing: closed forms, invariants and counting bounds."""

from toolkit.theory.chain import Chain, board_free_chain
from toolkit.theory.change import change_making_bounds
from toolkit.theory.counting import CountingBound, counting_bound, counting_formula
from toolkit.theory.envelope import EnvelopeCount, envelope_count, rank_envelope
from toolkit.theory.forms import ClosedForm, closed_forms
from toolkit.theory.scores import score_range

__all__ = [
    "Chain",
    "ClosedForm",
    "CountingBound",
    "EnvelopeCount",
    "board_free_chain",
    "change_making_bounds",
    "closed_forms",
    "counting_bound",
    "counting_formula",
    "envelope_count",
    "rank_envelope",
    "score_range",
]
