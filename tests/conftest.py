import pytest
from hypothesis import settings

from toolkit.games import catalogue

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def only_the_shipped_games(monkeypatch):
    """No test sees what another, or an example in the docs, has registered."""
    monkeypatch.setattr(catalogue, "_MAKERS", {name: catalogue._MAKERS[name] for name in catalogue.GAMES})
