from collections import Counter

import pytest
from hypothesis import settings

from toolkit._arguments import naming_flags
from toolkit.games import catalogue

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    seen = Counter()
    for item in items:
        if isinstance(item, pytest.DoctestItem) and item.path.suffix == ".py":
            item.add_marker("extended")
        if item.get_closest_marker("sampled") and not item.get_closest_marker("slow"):
            if seen[item.function] % 3:
                item.add_marker("extended")
            seen[item.function] += 1


@pytest.fixture(autouse=True)
def only_the_shipped_games(monkeypatch):
    """No test sees what another, or an example in the docs, has registered."""
    monkeypatch.setattr(catalogue, "_MAKERS", {name: catalogue._MAKERS[name] for name in catalogue.GAMES})


@pytest.fixture
def flags_in_messages():
    """Messages as a command words them, without the cost of starting one."""
    with naming_flags():
        yield
