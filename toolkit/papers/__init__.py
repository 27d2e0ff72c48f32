"""The published figures on 2048 and Threes!, recomputed, compared and drawn."""

from toolkit.papers.api import reproduce
from toolkit.papers.gallery import Picture
from toolkit.papers.results import Report, Row

__all__ = ["Picture", "Report", "Row", "reproduce"]
