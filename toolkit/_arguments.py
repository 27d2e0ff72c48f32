"""Naming an argument as its user wrote it: a keyword in Python, a flag in a command. And arguments with two names."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from toolkit.errors import InputError

Value = TypeVar("Value")

_in_command = False  # not a context variable: the threads that do a command's work must see it too


@contextmanager
def naming_flags() -> Iterator[None]:
    """While a command runs, messages name its flags."""
    global _in_command
    before, _in_command = _in_command, True
    try:
        yield
    finally:
        _in_command = before


def worded(*, python: str, command: str) -> str:
    """For a flag that `arg` cannot derive from the keyword, or advice that holds on one side only."""
    return command if _in_command else python


def arg(name: str, value: object = None, *, metavar: str = "") -> str:
    """An argument for a message. Call it where the message is made, not at import.

    >>> named = lambda: [arg("max_sum"), arg("game", "threes"), arg("force", True), arg("store", metavar="DIR")]
    >>> named()
    ['max_sum=', 'game="threes"', 'force=True', 'store=DIR']
    >>> with naming_flags():
    ...     named()
    ['--max-sum', '--game threes', '--force', '--store DIR']
    """
    flag = "--" + name.replace("_", "-")
    if value is None:
        return worded(python=f"{name}={metavar}", command=f"{flag} {metavar}".rstrip())
    words = [] if value is True else value if isinstance(value, list | tuple) else [value]
    literal = json.dumps(value, ensure_ascii=False) if isinstance(value, str) else value
    return worded(python=f"{name}={literal}", command=" ".join([flag, *map(str, words)]))


def goal_tile(tile: Value, default: Value | None = None, **older: Value | None) -> Value:
    """The value of `tile=`, or of its one older spelling.

    >>> goal_tile(None, target=8), goal_tile(2048, 2048, target=8), goal_tile(16, 2048, target=None)
    (8, 8, 16)
    """
    ((name, value),) = older.items()
    if value is not None and tile not in (default, value):
        raise InputError(f"{arg(name)} is another name for {arg('tile')}; give one of them")
    return tile if value is None else value


def goal_objective(objective: str | None, tile: int | str | None) -> str | None:
    """The value of `objective=`, or the one that `tile=` stands for.

    >>> goal_objective("score", None), goal_objective(None, 8), goal_objective("win:8", 8)
    ('score', 'win:8', 'win:8')
    """
    if tile is None:
        return objective
    if objective not in (None, win := f"win:{tile}"):
        given = arg("tile", metavar=str(tile))
        raise InputError(f"{given} stands for the objective {win}, so it does not go with {objective}")
    return win
