"""Refuting a goal on the board itself, by a search of every play of a *stronger player*.

Real play has too many states to search. This player's small tiles all look alike, and merge or appear at will. Only
merging two large tiles loses. A *run* is a row of slides along one axis, and is one step of the search. The search
knows which tiles are large, and nothing of formulas or of the layout.
"""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise, product
from math import prod
from typing import NamedTuple

from reductions.ncl import Search
from toolkit._budget import Budget
from toolkit._progress import progress_display
from toolkit._results import plural
from toolkit.errors import OutOfBudget
from toolkit.games import Board

MAX_BOARDS = 2_000_000
MAX_CELLS = 100_000
HOLE, SMALL = 0, 1  # each large rank gets a byte above these
_HOLE, _SMALL = bytes([HOLE]), bytes([SMALL])


class Lane(NamedTuple):
    """What no slide along it can change: all of a lane that is stuck, and the core of one that is `loose`."""

    loose: bool
    tiles: bytes


class Run(NamedTuple):
    vertical: bool
    lanes: tuple[Lane, ...]


class StrongerPlayer:
    """`large` is the least rank of a large tile. Raises `OutOfBudget` where the search cannot go on."""

    def __init__(self, start: Board, large: int, budget: Budget, max_boards: int = MAX_BOARDS) -> None:
        self.start, self.large, self.boards = start, large, 0
        self._budget, self._cap = budget, max_boards
        ranks = sorted({rank for rank in chain(*start.ranks) if rank >= large})
        self._bytes = {rank: byte for byte, rank in enumerate(ranks, SMALL + 1)}
        self.runs: set[Run] = set()  # those that begin without a merge of large tiles

    def blurred(self, board: Board, vertical: bool) -> list[bytes]:
        """Its lanes, as this player sees them."""
        lanes = zip(*board.ranks, strict=True) if vertical else board.ranks
        return [bytes(self._bytes[rank] if rank >= self.large else min(rank, SMALL) for rank in lane) for lane in lanes]

    def run_from(self, board: Board, vertical: bool) -> Run | None:
        """None if its first slide would merge large tiles."""
        return _run(vertical, self.blurred(board, vertical))

    def endings(self) -> Iterator[tuple[bool, tuple[bytes, ...]]]:
        """The axis and the lanes of every board that can end a run without losing at the next slide across it.

        One with a hole is left out where a small tile in its place changes nothing.
        """
        waiting = [run for vertical in (False, True) if (run := self.run_from(self.start, vertical))]
        self.runs = set(waiting)
        with progress_display("searching", "boards") as show:
            for run in waiting:
                choices = self._choices(run)
                if self.boards + prod(map(len, choices)) > self._cap:
                    raise OutOfBudget("the search would pass its cap")
                for lanes in product(*choices):
                    self._budget.check()
                    self.boards += 1
                    show(self.boards)
                    cells, length = b"".join(lanes), len(lanes[0])
                    if following := _run(not run.vertical, [cells[place::length] for place in range(length)]):
                        yield run.vertical, lanes
                        if following not in self.runs:
                            self.runs.add(following)
                            waiting.append(following)

    def _choices(self, run: Run) -> list[tuple[bytes, ...]]:
        length = self.start.shape[not run.vertical]
        if any(lane.loose and SMALL in lane.tiles for lane in run.lanes):
            raise OutOfBudget("a small tile got between large ones, which the search cannot follow,")
        unknown = bytes(length)  # beside the border or a loose lane, nothing is ruled out
        stuck = [unknown, *(unknown if lane.loose else lane.tiles for lane in run.lanes), unknown]
        return [
            _contents(lane.tiles, before, after) if lane.loose else (lane.tiles,)
            for lane, before, after in zip(run.lanes, stuck, stuck[2:], strict=False)
        ]

    def check_goal(self, goal: Board) -> None:
        """Merging large tiles must lose, small ones must never make a large one, and the goal must be an ending."""
        first, last = (Counter(chain(*board.ranks)) for board in (self.start, goal))
        small_sum = sum(count << rank for rank, count in last.items() if rank < self.large)
        same_large = all(first[rank] == last[rank] for rank in first | last if rank >= self.large)
        if not same_large or small_sum >> self.large or last[HOLE]:
            raise OutOfBudget("the goal is not a full board of the start's large tiles and far smaller ones,")
        if not (self.run_from(goal, False) and self.run_from(goal, True)):
            raise OutOfBudget("the goal has equal large neighbours,")


def search_board(start: Board, goal: Board, large: int, max_boards: int | None, budget: Budget) -> Search:
    """A no holds for the real game. A yes says only that the stronger player gets there."""
    player = StrongerPlayer(start, large, budget, max_boards or MAX_BOARDS)
    try:
        player.check_goal(goal)
        wanted = {(vertical, tuple(player.blurred(goal, vertical))) for vertical in (False, True)}
        if start == goal or not wanted.isdisjoint(player.endings()):
            return Search("yes", "a stronger player reaches the goal's large tiles", player.boards)
    except OutOfBudget as error:
        return Search("unknown", f"{error} after {plural(player.boards, 'board')}", player.boards)
    reason = f"even a player who may change the small tiles at will has only {plural(player.boards, 'board')} to try"
    return Search("no", f"{reason}, and none is the goal", player.boards)


def _run(vertical: bool, lanes: list[bytes]) -> Run | None:
    kept = tuple(filter(None, map(_kept, lanes)))
    return Run(vertical, kept) if len(kept) == len(lanes) else None


@lru_cache(maxsize=1 << 14)
def _kept(lane: bytes) -> Lane | None:
    """None if a slide along it merges large tiles."""
    tiles = lane.replace(_HOLE, b"")
    if any(first == second > SMALL for first, second in pairwise(tiles)):
        return None
    loose = HOLE in lane or 2 * _SMALL in lane
    return Lane(loose, tiles.strip(_SMALL) if loose else lane)


@lru_cache(maxsize=1 << 12)
def _contents(core: bytes, before: bytes, after: bytes) -> tuple[bytes, ...]:
    """How a loose lane can end a run, if the slide across it is not to merge large tiles with its two neighbours."""
    found = {*_packed(core, before, after), *(lane[::-1] for lane in _packed(core[::-1], before[::-1], after[::-1]))}
    # Beside a small tile, a hole and a small tile both loosen the lane across, and neither is part of its core.
    beside_small = [SMALL in pair for pair in zip(before, after, strict=True)]

    def filled(lane: bytes) -> bytes:
        return bytes(tile or may_fill for tile, may_fill in zip(lane, beside_small, strict=True))

    return tuple(sorted(lane for lane in found if filled(lane) == lane or filled(lane) not in found))


def _packed(core: bytes, before: bytes, after: bytes) -> Iterator[bytes]:
    """The contents whose holes lie at the front, where one of them may have got the spawn."""
    spare = len(before) - len(core)
    fatal = [place for place, pair in enumerate(zip(before, after, strict=True)) if pair[0] == pair[1] > SMALL]
    for offset in range(spare + 1) if core else [spare]:
        if any(tile in (before[place], after[place]) for place, tile in enumerate(core, offset)):
            continue
        full = _SMALL * offset + core + _SMALL * (spare - offset)
        for holes in range(min([offset, *fatal[1:2]]) + 1):
            # The spawn must fill a fatal hole. Otherwise it may fill any, or lie in another lane: at -1.
            for spawn in [place for place in fatal if place < holes] or range(-1, holes):
                yield bytes(place == spawn for place in range(holes)) + full[holes:]
