"""A checked lower bound on the chance of a tile."""

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import ROUND_FLOOR, Decimal
from fractions import Fraction
from math import floor, log10, nextafter
from typing import Any

from toolkit._results import Result, facts, parts_text
from toolkit.certify.disk import Round
from toolkit.games import Board, Rules
from toolkit.games.play import Policy

FORCED, LOWER_BOUND, UNKNOWN = "forced", "lower bound", "unknown"


@dataclass(frozen=True, repr=False)
class Certificate(Result):
    """What the checker has found of a set of afterstates: with the best play, the `tile` has at least this chance.

    Attributes
    ----------
    rules, shape, tile
        The game, and the tile to make.
    board
        Where play starts, or None for the openings.
    spawns
        `random`, or `hostile`: then only a loss of exactly 0 proves anything.
    loss
        The chance, with random spawns, that play dies or leaves the set. It is rounded up.
    afterstates
        The size of the set.
    store
        The folder that holds the set, or None if that is a temporary one.
    rounds
        Of the search, in all runs: for each its `afterstates`, its `loss` by the search's own unchecked estimate, and
        whether it was `exploring`.

    Examples
    --------
    >>> from toolkit.certify import certify
    >>> found = certify("2x2", 16, minutes=10, progress=False)
    >>> found.status, round(found.chance_at_least, 4)
    ('lower bound', 0.9625)
    """

    rules: Rules
    shape: tuple[int, int]
    tile: int
    board: Board | None
    spawns: str
    loss: Fraction
    afterstates: int
    store: str | None
    rounds: tuple[Round, ...]
    _player: Callable[[], Policy] = field(compare=False)

    @property
    def status(self) -> str:
        """`forced` if the loss is 0; else `lower bound`, or with hostile spawns `unknown`."""
        return FORCED if not self.loss else LOWER_BOUND if self.spawns == "random" else UNKNOWN

    @property
    def chance_at_least(self) -> float:
        """One minus the loss, rounded down. Against hostile spawns it is 1 or 0."""
        chance = 0 if self.status == UNKNOWN else 1 - self.loss
        return float(chance) if float(chance) <= chance else nextafter(float(chance), 0)

    def policy(self) -> Policy:
        """A player for `random_game` that makes the tile with at least the certified chance.

        Making it takes as long as a check.

        Returns
        -------
        callable
            It takes a state and its legal directions, and gives one of them.

        Examples
        --------
        >>> from toolkit.certify import certify
        >>> from toolkit.games import random_game
        >>> from toolkit.replay import replay
        >>> forced = certify("2x3", 16, minutes=10, spawns="hostile", progress=False)
        >>> replay(random_game(2, 3, policy=forced.policy())).board.top_rank >= 4
        True
        """
        return self._player()

    @property
    def _chance(self) -> str:
        """Rounded down, to five digits of the smaller of the chance and the loss."""
        smaller = min(self.loss, 1 - self.loss)
        digits = min(15, max(6, 4 - floor(log10(smaller)))) if smaller else 0
        return f"{Decimal(self.chance_at_least).quantize(Decimal(10) ** -digits, ROUND_FLOOR):f}"

    @property
    def _verdict(self) -> str:
        where = f"On {self.shape[0]}x{self.shape[1]}" if self.board is None else "From this board"
        if self.status == FORCED:
            return f"{where}, the tile {self.tile} can be forced, wherever and whatever the spawns are."
        if self.status == UNKNOWN:
            return f"{where}, it is unknown whether the tile {self.tile} can be forced: this set does not prove it."
        return f"{where}, the best play makes the tile {self.tile} with a chance of at least {self._chance}."

    def __repr__(self) -> str:
        claim = f"at least {self._chance}" if self.status == LOWER_BOUND else self.status
        return f"<Certificate: {self.tile} on {self.shape[0]}x{self.shape[1]}, {claim}>"

    def __str__(self) -> str:
        return parts_text(self._parts())

    def _parts(self) -> list[object]:
        loss = f"{float(self.loss):.4g}{' with random spawns' * (self.status == UNKNOWN)}, checked in integers"
        rows = {"rules": str(self.rules), "afterstates": self.afterstates, "loss": loss, "store": self.store}
        return [self.board, self._verdict, facts(rows)]

    def to_json(self) -> dict[str, Any]:
        return {
            **self.rules.to_json(),
            "rows": self.shape[0],
            "cols": self.shape[1],
            "tile": self.tile,
            "board": self.board and self.board.to_json(),
            "spawns": self.spawns,
            "status": self.status,
            "chance_at_least": self.chance_at_least,
            "loss": str(self.loss),
            "afterstates": self.afterstates,
            "store": self.store,
            "rounds": [listed._asdict() for listed in self.rounds],
        }
