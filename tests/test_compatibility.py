"""A program written against the release keeps working: its interface has only grown."""

import json
from pathlib import Path

import pytest

from reductions import nphard
from tests.support import interface
from toolkit.games import random_game
from toolkit.replay import save_animation
from toolkit.widgets import Player, Playground

RELEASED = json.loads(Path(__file__).with_name("released_interface.json").read_text(encoding="utf-8"))
RENAMED = {"target": "tile", "targets": "tiles"}  # in its position; the old name is still a keyword
# Results that only our functions make, and a maker of one. The manual names their members, not these calls.
NOT_CALLED = {"reductions.nphard.Reduction", "toolkit.reach.StateEstimate", "toolkit.solve.Solution"}
NOT_IN_THE_MANUAL = {"toolkit.reach.StateEstimate.of"}
ON_A_SUBCLASS = {"reductions.nphard.Reduction.frame", "reductions.nphard.Reduction.graph"}
# None now stands for the released default, which a test below checks.
NONE_FOR = {"toolkit.replay.save_animation": {"fps"}, "toolkit.widgets.Player": {"fps"}}
NONE_FOR |= {"toolkit.widgets.Playground": {"rows", "cols"}}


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
    assert RELEASED["names"].keys() - today.keys() == NOT_IN_THE_MANUAL | ON_A_SUBCLASS
    faults = []
    for path in RELEASED["names"].keys() & today.keys() - NOT_CALLED:
        unset = NONE_FOR.get(path, ())
        old = [
            [name, placed, "None" if name in unset else default] for name, placed, default in RELEASED["names"][path]
        ]
        faults += [f"{path}: {fault}" for fault in broken(old, today[path])]
    assert not faults


def test_what_a_signature_no_longer_shows_still_holds(tmp_path):
    reduction, game = nphard.build([[1]]), random_game(2, 2, seed=0)
    assert all(hasattr(reduction, path.rpartition(".")[2]) for path in ON_A_SUBCLASS)
    assert (Playground().shape, Playground(3).shape, Playground(cols=3).shape) == ((4, 4), (3, 4), (4, 3))
    assert Player(game)._model.setup == Player(game, fps=4)._model.setup != Player(game, fps=2)._model.setup
    save_animation(game, tmp_path / "unset.html", progress=False)
    save_animation(game, tmp_path / "four.html", fps=4, progress=False)
    assert (tmp_path / "unset.html").read_bytes() == (tmp_path / "four.html").read_bytes()


@pytest.mark.extended
@pytest.mark.parametrize("command", RELEASED["flags"])
def test_the_released_flags_remain(command):
    assert {"--json"} <= set(RELEASED["flags"][command]) <= set(interface.flags(command))


@pytest.mark.extended
@pytest.mark.parametrize("run", RELEASED["keys"])
def test_the_released_commands_give_the_released_keys(run, tmp_path):
    assert "/error" not in RELEASED["keys"][run]
    assert not set(RELEASED["keys"][run]) - set(interface.keys(run, tmp_path))
