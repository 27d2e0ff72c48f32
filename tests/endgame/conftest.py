import pytest

from toolkit._engine import bitmap_passes, bitmaps
from toolkit.endgame import problem


@pytest.fixture(params=["bitmaps", pytest.param("hashing", marks=pytest.mark.extended)])
def method(request, monkeypatch):
    """Both ways to hold a layer, wherever a board allows them. Bitmaps get many tasks, as those of a large table do."""
    monkeypatch.setattr(problem, "MOST_BOARDS_PER_AFTERSTATE", 10**6 if request.param == "bitmaps" else 0)
    for module in bitmaps, bitmap_passes:
        monkeypatch.setattr(module, "WORDS_PER_TASK", 200)
