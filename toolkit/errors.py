"""The errors that the toolkit raises on purpose. Commands print them without a traceback."""

__all__ = ["CheckFailed", "IllegalStep", "InputError", "OutOfBudget", "TooLarge", "Unsupported"]


class _Advising(Exception):
    """The message is the `cause` and then the `advice`, which brings its own punctuation.

    The advice is on the arguments of the call that failed. A caller whose user has other arguments leaves it out.
    """

    def __init__(self, *args: object, advice: str = "") -> None:
        super().__init__(*([f"{args[0]}{advice}", *args[1:]] if advice else args))
        self.advice = advice

    @property
    def cause(self) -> str:
        """The message without the advice."""
        return str(self).removesuffix(self.advice)


class InputError(_Advising, ValueError):
    """Input that is malformed or ambiguous. The message names the cause and the place.

    Examples
    --------
    >>> from toolkit.errors import InputError
    >>> from toolkit.formats import parse_board
    >>> try:
    ...     parse_board("2 7/. .")
    ... except InputError as error:
    ...     print("7" in str(error))
    True
    """


class TooLarge(InputError):
    """A job past a stated limit, refused before it starts.

    Examples
    --------
    >>> from toolkit.errors import TooLarge
    >>> from toolkit.states import count_states
    >>> try:
    ...     count_states("5x5")
    ... except TooLarge as error:
    ...     print(error)
    2048 on 5x5 is too large: the limit here is 16 cells
    """


class Unsupported(InputError):
    """Rules that an engine cannot honour. The message says which part, and what would work.

    Examples
    --------
    >>> from toolkit.errors import Unsupported
    >>> from toolkit.reach import decide
    >>> try:
    ...     decide("1 2/. .", "fibonacci")
    ... except Unsupported:
    ...     print("refused")
    refused
    """


class IllegalStep(Exception):
    """An opening, slide or spawn that the rules forbid. The message is the reason.

    Examples
    --------
    >>> from toolkit.errors import IllegalStep
    >>> from toolkit.games import random_game
    >>> try:
    ...     random_game("2x2", policy=lambda state, directions: "X")
    ... except IllegalStep as error:
    ...     print(str(error)[:28])
    move 1: the policy chose 'X'
    """


class OutOfBudget(_Advising, RuntimeError):
    """A job that started and could not finish. Its answer is unknown, not "no".

    Examples
    --------
    >>> from toolkit.errors import OutOfBudget
    >>> from reductions.ncl import ConstraintGraph, Edge, count_orientations
    >>> try:
    ...     count_orientations(ConstraintGraph([Edge("a", "b")], free=["a", "b"]), max_states=1)
    ... except OutOfBudget:
    ...     print("unknown")
    unknown
    """


class CheckFailed(RuntimeError):
    """Two of the toolkit's own answers disagree, or evidence that you gave it does not hold.

    Examples
    --------
    >>> from toolkit.errors import CheckFailed
    >>> from toolkit.sat import Strategy, ask, check_strategy
    >>> try:
    ...     check_strategy(ask("2 2/. .", tile=8, moves=3, spawns="hostile"), Strategy(()))
    ... except CheckFailed:
    ...     print("an empty strategy wins nothing")
    an empty strategy wins nothing
    """
