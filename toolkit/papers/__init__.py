"""The published figures on 2048 and Threes!, recomputed, compared and drawn."""

from toolkit.papers.claims import Row
from toolkit.papers.gallery import Picture
from toolkit.papers.report import Report
from toolkit.papers.running import reproduce

__all__ = ["Picture", "Report", "Row", "reproduce"]
