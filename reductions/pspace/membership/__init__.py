"""Membership in PSPACE: "within 2^depth moves" as a QBF whose size grows only with the depth, as in Savitch's theorem.

>>> question = encode_game("2 2/. .", tile=8, depth=2)
>>> question.decide().answer, encode_game("2 2/. .", tile=8, depth=0).decide().answer
('yes', 'no')
"""

from reductions.pspace.membership.api import encode_game, encode_graph
from reductions.pspace.membership.encoding import Decision, Savitch

__all__ = ["Decision", "Savitch", "encode_game", "encode_graph"]
