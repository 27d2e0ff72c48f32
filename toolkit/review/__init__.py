"""The mistakes of a played game, and how much of its result was luck."""

from toolkit.review.api import review
from toolkit.review.results import Review, ReviewedMove, Stretch

__all__ = ["Review", "ReviewedMove", "Stretch", "review"]
