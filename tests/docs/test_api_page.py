"""docs/api.md has one line for each public name, under its package, and no others."""

import re
from importlib import import_module
from inspect import signature

from tests.support.public import PACKAGES, ROOT


def listed():
    """Each section's package, with the name that starts each row of its table."""
    _, *sections = re.split(r"^## ", (ROOT / "docs" / "api.md").read_text(encoding="utf-8"), flags=re.M)
    return {section.split()[0]: sorted(re.findall(r"^\| `(\w+)", section, re.M)) for section in sections}


def test_the_page_lists_exactly_the_public_names():
    assert {"toolkit.errors", "toolkit.reach", "reductions.pspace.membership"} <= set(PACKAGES)
    assert listed() == {package: sorted(names) for package, names in PACKAGES.items()}


def test_the_arguments_that_it_shows_exist():
    page, calls = (ROOT / "docs" / "api.md").read_text(encoding="utf-8"), 0
    for section in re.split(r"^## ", page, flags=re.M)[1:]:
        package = import_module(section.split()[0])
        for name, arguments in re.findall(r"^\| `(\w+)\((.*?)\)`", section, re.M):
            shown, real = re.findall(r"\w+", arguments), list(signature(getattr(package, name)).parameters)
            assert shown == real[: len(shown)], name
            calls += 1
    assert calls > 50
