"""The published figures on 2048 and Threes!, recomputed, compared and drawn."""

from toolkit.papers.api import reproduce
from toolkit.papers.gallery import Picture
from toolkit.papers.low_score.api import LowScore, low_score_chance
from toolkit.papers.results import Report, Row

__all__ = ["LowScore", "Picture", "Report", "Row", "low_score_chance", "reproduce"]
