"""The errors that the toolkit raises on purpose. Commands print them without a traceback."""

__all__ = ["CheckFailed", "IllegalStep", "InputError", "OutOfBudget", "TooLarge", "Unsupported"]


class InputError(ValueError):
    """Input that is malformed or ambiguous. The message names the cause and the place."""


class TooLarge(InputError):
    """A job past a stated limit, refused before it starts."""


class Unsupported(InputError):
    """Rules that an engine cannot honour. The message says which part, and what would work."""


class IllegalStep(Exception):
    """An opening, slide or spawn that the rules forbid. The message is the reason."""


class OutOfBudget(RuntimeError):
    """A job that started and could not finish. Its answer is unknown, not "no"."""


class CheckFailed(RuntimeError):
    """Two of the toolkit's own answers disagree, so one of them is wrong."""
