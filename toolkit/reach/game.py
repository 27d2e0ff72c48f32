"""The game whose boards are in question: 2048 on one shape, with 2s, 4s or both as spawns."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

from toolkit.errors import InputError, TooLarge
from toolkit.games import Rules, get_rules
from toolkit.games.board import Cell, checked_shape, lanes
from toolkit.theory.envelope import spawn_ranks

SIDE = 4  # every board lies in the top left of a frame of this side


def frame_index(cell: Cell) -> int:
    return SIDE * cell[0] + cell[1]


@dataclass(frozen=True)
class Game:
    rules: Rules
    shape: tuple[int, int]
    spawns: tuple[int, ...]  # ranks, rising

    @classmethod
    def checked(cls, rules: Rules, rows: int, cols: int) -> "Game":
        check_rules(rules)
        rows, cols = checked_shape(rows, cols)
        if max(rows, cols) > SIDE:
            raise TooLarge(
                f"{rows}x{cols} is too large: the backward search covers up to {SIDE} rows and {SIDE} columns. "
                "For a short game on a larger board, try toolkit.sat"
            )
        return cls(rules, (rows, cols), tuple(spawn_ranks(rules)))

    @property
    def cells(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def top_rank(self) -> int:
        return self.cells + self.spawns[-1] - 1

    def room(self, rank: int) -> int:
        """The most tiles of this rank or above that a board can hold: the rank envelope."""
        return max(0, self.top_rank + 1 - rank)

    def supply(self, rank: int) -> int:
        """The least that the smaller tiles add up to, in an afterstate that holds this rank."""
        return max(0, rank - self.spawns[-1] - 1) << self.spawns[0]

    @cached_property
    def packed(self) -> dict[str, frozenset[int]]:
        """For each slide, the sets of filled cells that it can leave, as masks over the frame."""
        masks = {}
        for direction, lines in lanes(*self.shape).items():
            fillings = [
                [sum(1 << frame_index(cell) for cell in line[:tiles]) for tiles in range(len(line) + 1)]
                for line in lines
            ]
            masks[direction] = frozenset(map(sum, product(*fillings))) - {0}
        return masks

    @cached_property
    def layouts(self) -> frozenset[int]:
        """The masks that are packed against some wall."""
        return frozenset().union(*self.packed.values())

    def __str__(self) -> str:
        return f"{self.rules} on {self.shape[0]}x{self.shape[1]}"


def check_rules(rules: Rules) -> None:
    if rules.name == "2048" and set(spawn_ranks(rules)) <= {1, 2}:
        odds = {rules.tiles.value(rank): chance for rank, chance in rules.dealer.odds}  # type: ignore[attr-defined]
        if rules == get_rules("2048", odds=odds):
            return
    raise InputError(
        f"the backward search covers 2048 with two opening tiles and spawns of 2 or 4, not {rules}. "
        "For a short game under other rules, try toolkit.sat"
    )
