"""Can a tile be made? A depth-first search of the game, and a play with real spawns. Both know only the rules.

Branching on each spawn would double the work at every move, so a *marker* spawns instead: a tile that stands for all
values at once and merges with nothing. That is exact as long as each board that the search meets is full, so that the
spawn had one place to go and only neighbours can merge, and no marker touches a tile that a spawn could merge with.
The search checks both on every board. Where one fails it does not go on, and its answer can no longer be "no".
"""

from collections.abc import Iterator
from random import Random
from typing import TYPE_CHECKING

from toolkit._budget import Budget
from toolkit.errors import IllegalStep, InputError, OutOfBudget
from toolkit.games import Move, Placement, Rules
from toolkit.games.dealers import pick

if TYPE_CHECKING:
    from toolkit._engine.lanes import Array

MAX_BOARDS = 10_000_000  # about 1 GB of fingerprints


class GameSearch:
    """What it has found stays readable if the budget ends it. A won board is counted, and not played on."""

    def __init__(self, ranks: "Array", rules: Rules, target_rank: int, *, spawns: bool) -> None:
        from reductions.arrays import ArrayBoard

        marked = spawn_ranks(rules, target_rank) if spawns else frozenset()
        self._board, self._target_rank, self._spawns = ArrayBoard(ranks, rules, marked), target_rank, spawns
        if max([self._board.top_rank, *marked]) >= target_rank:
            raise InputError("the target must be larger than every tile that stands on the board or can spawn")
        self._seen = {self._board.fingerprint}
        self._path: list[tuple[str, list[Array]]] = []
        self.won_boards = 0
        self.slides: str | None = None  # the first win
        self.doubt: str | None = None  # why the markers did not cover every spawn
        self._untried = [self._new_slides()]

    @property
    def boards(self) -> int:
        return len(self._seen)

    def run(self, budget: Budget, *, exhaustive: bool = False) -> None:
        """Go on to the first win, or through all boards. Raises `OutOfBudget` if that leaves something open."""
        untried = self._untried
        while untried and (exhaustive or self.slides is None):
            budget.check()
            if self.boards > MAX_BOARDS:
                raise OutOfBudget(f"the search met its limit of {MAX_BOARDS:,} boards")
            if direction := next(untried[-1], None):
                self._move(direction)
                untried.append(self._new_slides())
            else:
                untried.pop()
                if self._path:
                    self._take_back()
        if self.doubt and (exhaustive or self.slides is None):
            raise OutOfBudget(f"markers do not cover every spawn: {self.doubt}")

    def _new_slides(self) -> Iterator[str]:
        """The slides to new, unfinished boards. Noting all before following any keeps detours out of a win."""
        board, slides = self._board, []
        for direction in board.directions():
            self._move(direction)
            if (fingerprint := board.fingerprint) not in self._seen:
                self._seen.add(fingerprint)
                if board.top_rank >= self._target_rank:
                    self.won_boards += 1
                    self.slides = self.slides or self._slides_so_far()
                elif self._spawns and (board.gaps or board.doubts):
                    cause = "a spawn has several places to go" if board.gaps else "a spawn could merge"
                    self.doubt = self.doubt or f"{cause} after the slides {self._slides_so_far()}"
                elif board.directions():
                    slides.append(direction)
            self._take_back()
        return iter(slides)

    def _slides_so_far(self) -> str:
        return "".join(direction for direction, _ in self._path)

    def _move(self, direction: str) -> None:
        slid = self._board.slide(direction)
        spawned = [self._board.place(slid.entry)] if self._spawns else []
        self._path.append((direction, [*spawned, slid.changes]))

    def _take_back(self) -> None:
        for changes in self._path.pop()[1]:
            self._board.undo(changes)


def spawn_ranks(rules: Rules, target_rank: int) -> frozenset[int]:
    """Every rank that can spawn before the target is made. A fresh stock offers all that a later one does."""
    dealer = rules.dealer
    return frozenset(
        rank for top in range(target_rank) for draw in dealer.draws(dealer.fresh(top), top) for rank, _ in draw.hint
    )


def play_out(
    ranks: "Array", rules: Rules, slides: str, target_rank: int, *, spawns: bool, seed: int = 0
) -> tuple[Move, ...]:
    """The moves up to the one that makes the target. Raises `IllegalStep` if the slides do not get there."""
    moves, ending = play_slides(ranks, rules, slides, target_rank, spawns=spawns, seed=seed)
    if ending != "won":
        raise IllegalStep(f"the slides end before {rules.tiles.label(target_rank)} is made")
    return moves


def play_slides(
    ranks: "Array", rules: Rules, slides: str, target_rank: int, *, spawns: bool, seed: int = 0
) -> tuple[tuple[Move, ...], str]:
    """The moves, none past the target, and whether the game is then `won`, `lost` or `unfinished`."""
    from reductions.arrays import ArrayBoard

    board, dealer, rng = ArrayBoard(ranks, rules), rules.dealer, Random(seed)
    stock, moves = dealer.fresh(board.top_rank), []
    for number, direction in enumerate(slides, 1):
        if direction not in (legal := board.directions()):
            raise IllegalStep(f"slide {number}, {direction}, {'changes nothing' if legal else 'comes after game over'}")
        _, hint, stock = dealer.random_draw(stock, board.top_rank, rng)
        cell, spawned = board.slide(direction).entry, []
        if spawns:
            rank = hint[pick(rng, [chance for _, chance in hint])][0]
            board.place(cell, rank)
            spawned.append(Placement(*cell, rules.tiles.value(rank)))
        moves.append(Move(direction, tuple(spawned)))
        if board.top_rank >= target_rank:
            return tuple(moves), "won"
    return tuple(moves), "unfinished" if board.directions() else "lost"
