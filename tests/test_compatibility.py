"""A program written against the release keeps working: its interface has only grown."""

import json
from pathlib import Path

import pytest

from tests.support import interface

RELEASED = json.loads(Path(__file__).with_name("released_interface.json").read_text(encoding="utf-8"))
RENAMED = {"target": "tile", "targets": "tiles"}  # in its position; the old name is still a keyword


def broken(old, new):
    """The ways in which a call that fitted the parameters `old` could fail or change on `new`."""
    defaults, positions = {name: default for name, _, default in new}, [name for name, placed, _ in new if placed]
    for place, (name, placed, default) in enumerate(old):
        successor = RENAMED[name] if placed and positions[place : place + 1] == [RENAMED.get(name)] else name
        if name not in defaults:
            yield f"{name} is gone"
        elif placed and positions[place : place + 1] != [successor]:
            yield f"{name} has moved"
        elif default not in ("required", defaults[successor]):
            yield f"{name} was {default} by default, and is {defaults[successor]}"
    known = {name for name, _, _ in old}
    yield from (f"{name} is required" for name in defaults.keys() - known if defaults[name] == "required")


def test_each_kind_of_break_is_seen():
    old = [["rows", True, "required"], ["target", True, "2048"], ["seed", False, "0"]]
    assert not list(broken(old, [old[0], ["tile", True, "2048"], old[2], ["target", False, "None"]]))
    assert list(broken(old, [old[1], old[0], ["seed", False, "1"], ["game", False, "required"]])) == [
        "rows has moved",
        "target has moved",
        "seed was 0 by default, and is 1",
        "game is required",
    ]
    assert list(broken(old, old[:2])) == ["seed is gone"]


@pytest.mark.extended
def test_the_released_names_take_the_released_calls():
    today = interface.names()
    assert not RELEASED["names"].keys() - today.keys()
    faults = [f"{path}: {fault}" for path, old in RELEASED["names"].items() for fault in broken(old, today[path])]
    assert not faults


@pytest.mark.extended
@pytest.mark.parametrize("command", RELEASED["flags"])
def test_the_released_flags_remain(command):
    assert {"--json"} <= set(RELEASED["flags"][command]) <= set(interface.flags(command))


@pytest.mark.extended
@pytest.mark.parametrize("run", RELEASED["keys"])
def test_the_released_commands_give_the_released_keys(run, tmp_path):
    assert "/error" not in RELEASED["keys"][run]
    assert not set(RELEASED["keys"][run]) - set(interface.keys(run, tmp_path))
