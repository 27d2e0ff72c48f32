"""One search for each aim. Each keeps its best game so far, so that a spent budget loses nothing."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from toolkit._budget import Budget
from toolkit.errors import OutOfBudget
from toolkit.games import Board, Move, Placement, Record
from toolkit.games.contract import independent_odds
from toolkit.games.dealers import BONUS_GAP
from toolkit.games.record import placements
from toolkit.sat.ceilings import opening_hands
from toolkit.theory.envelope import spawn_ranks
from toolkit.theory.forms import forms_of
from toolkit.witness.beam import ANY_SPAWN, Beam, Snapshot, snake
from toolkit.witness.kernels import HIGHEST_SCORE, LOWEST_END, RANKS, SURVIVE, Aim
from toolkit.witness.task import MAX_RANK, Task

_NO_COST = np.zeros(RANKS)


def plain_aim(kind: int) -> Aim:
    """One without any cost or limit, for `_replace`."""
    return Aim(kind, _NO_COST, np.zeros((RANKS, RANKS)), _NO_COST, 0.0, 0.0, 0.0, np.inf, 0.0)


class WitnessSearch(ABC):
    def __init__(self, task: Task, seed: int, budget: Budget, top_rank: int) -> None:
        self.task, self.rules, self.rng, self.bound = task, task.rules, Random(seed), task.bound
        self.hands = opening_hands(task.rules, task.shape)
        self.beam = Beam(task.rules, task.shape, list(self.hands.values()), top_rank, budget)
        self.start: Snapshot = self.openings(1)[0]
        self.moves: list[Move] = []
        self.share_done, self.standing = 0.0, "loading the kernel; the first run compiles it"

    @abstractmethod
    def run(self) -> None:
        """Improve `start` and `moves`, until the aim is met or the search gives up."""

    def best_game(self) -> Record:
        return Record(self.rules, self.task.shape, placements(self.start.board), tuple(self.moves))

    def openings(self, count: int, hands: Sequence[tuple[int, ...]] = ()) -> list[Snapshot]:
        """Random ones, without repeats, so perhaps fewer than `count`."""
        empty, choices, found = self.rules.empty_board(*self.task.shape), list(hands or self.hands), {}
        cells = empty.empty_cells()
        for _ in range(count):
            hand = self.rng.choice(choices)
            ranks = [*hand, *[0] * (len(cells) - len(hand))]
            self.rng.shuffle(ranks)
            found[tuple(ranks)] = self.hands[hand]
        boards = (empty.with_ranks(dict(zip(cells, ranks, strict=True))) for ranks in found)
        return list(map(Snapshot, boards, found.values()))

    def played(self, position: Snapshot, moves: Sequence[Move]) -> Iterator[tuple[Move, Snapshot]]:
        """Each move by the plain rules, with what it leads to. A slide without its spawn gets the largest there is."""
        rules, (board, stock, points) = self.rules, position
        for move in moves:
            after = rules.slide(board, move.direction)
            assert after, "the kernel and the plain rules disagree"
            if not move.spawns:
                largest = max(rank for draw in rules.dealer.draws(stock, board.top_rank) for rank, _ in draw.hint)
                move = Move(move.direction, (Placement(*rules.spawn_cells(after)[0], rules.tiles.value(largest)),))
            ((row, col, value),) = move.spawns
            rank = rules.tiles.rank(value)
            stock = rules.dealer.after(stock, board.top_rank, rank) if stock.deck else stock
            board, points = after.board.with_ranks({(row, col): rank}), points + after.points
            yield move, Snapshot(board, stock, points)


WIDTH = 16  # of the beam; it doubles with each setback in a row
MOST_SETBACKS = 11
REWIND = 10  # moves, for each setback in a row
HORIZON = 300  # moves past the last tidy board; it grows with setbacks, as some stretches have no tidy way through
MARGIN = 15  # the last moves of a line have not shown that they lead anywhere
LARGE = 4  # a tile this many ranks above the smallest spawn must be in place
MAX_MOVES = 2 ** (MAX_RANK - 1)

_SNAKE = plain_aim(SURVIVE)._replace(
    tile_cost=np.array([0.0, *[4.0] * (RANKS - 1)]),
    snake_cost=np.array([0.0, *(5**rank / 4**rank for rank in range(1, RANKS))]),  # steeper weights fail more often
    relative_noise=0.5,
)


class _LongGame(WitnessSearch):
    """2048's highest score and fewest moves. Both fix the spawn values in advance, so only survival is searched for.

    The beam favours boards whose tiles fall along a snake from the corner. A large tile that has left its place is
    rarely got back, yet the game may go on for thousands of moves before that tells. So a line counts only up to its
    last *tidy* board, on which all large tiles are in place, and the search goes on from there.
    """

    def __init__(self, task: Task, seed: int, budget: Budget) -> None:
        super().__init__(task, seed, budget, top_rank=RANKS)
        self.spawns, self._snake = spawn_ranks(task.rules), snake(task.rules.on(*task.shape))
        self._aim = _SNAKE._replace(wanted_mass=float(task.rules.tiles.value(task.rank)))
        self._tidy: deque[tuple[int, Snapshot]] = deque(maxlen=4 * REWIND * MOST_SETBACKS)  # after so many moves

    @abstractmethod
    def dealt(self, index: int) -> int:
        """The rank of a tile, counting from 0 with the opening's two; 0 if any will do."""

    def floor(self, moves_left: int) -> int:
        """The rank from which the tiles must add up to the wanted one, or 0."""
        return 0

    def survive(self, length: int, most_setbacks: int = MOST_SETBACKS) -> bool:
        """Extend the game to `length` moves."""
        setbacks = 0
        while setbacks <= most_setbacks:
            far = len(self.moves)
            if far >= MAX_MOVES:
                raise OutOfBudget(f"the game has reached the limit of {MAX_MOVES:,} moves")
            self.share_done, self.standing = far / length, f"move {far:,} of {length:,}"
            end = min(length, far + HORIZON * (1 + setbacks // 3))
            self._extend(far - REWIND * setbacks, end, length, WIDTH << setbacks)
            if len(self.moves) == length:
                return True
            setbacks = 0 if len(self.moves) > far else setbacks + 1
        return False

    def _extend(self, latest: int, end: int, length: int, width: int) -> None:
        """Search from a tidy board no later than move `latest`, and keep the line if it gets further than the game."""
        first, root = next((mark for mark in reversed(self._tidy) if mark[0] <= latest), (0, None))
        roots = [root] if root else self.openings(4 * width, [(self.dealt(0), self.dealt(1))])

        def schedule(step: int) -> tuple[int, int]:
            rank = self.dealt(first + step + 1)
            return 1 << rank if rank else ANY_SPAWN, self.floor(length - first - step - 1)

        origin, moves = self.beam.search(self._aim, roots, width, end - first, self.rng, schedule).deepest
        finished = first + len(moves) == length
        line = list(self.played(roots[origin], moves if finished else moves[:-MARGIN]))
        marks = [(number, then) for number, (_, then) in enumerate(line, first + 1) if self._is_tidy(then.board)]
        reached = length if finished else marks[-1][0] if marks else 0
        if reached > len(self.moves):
            self.start = self.start if root else roots[origin]
            self.moves[first:] = [move for move, _ in line[: reached - first]]
            while self._tidy and self._tidy[-1][0] > first:
                self._tidy.pop()
            self._tidy += marks

    def _is_tidy(self, board: Board) -> bool:
        ranks = [board.ranks[row][col] for row, col in self._snake]
        least = self.spawns[0] + LARGE
        large = sorted([rank for rank in ranks if rank >= least], reverse=True)
        return ranks[: len(large)] == large


class PerfectGame(_LongGame):
    """Spawn the smaller tile, except at the tight sums, where it would end the game. Any survivor scores the most."""

    def __init__(self, task: Task, seed: int, budget: Budget) -> None:
        super().__init__(task, seed, budget)
        cells = task.cells
        tight_sums = [2 ** (cells + 2) - 4 - 2**j for j in range(cells + 1, 1, -1)]
        self._fours = {tile_sum // 2 - earlier for earlier, tile_sum in enumerate(tight_sums)}

    def dealt(self, index: int) -> int:
        return self.spawns[-1] if index in self._fours else self.spawns[0]

    def run(self) -> None:
        self.survive(forms_of(*self.task.shape, self.rules)["max_moves"].value(self.task.cells))


class FewestMoves(_LongGame):
    """Spawn the larger tile until the tiles add up to the wanted one. The last of them must double in every move."""

    def dealt(self, index: int) -> int:
        return self.spawns[-1] if index < 2 ** (self.task.rank - self.spawns[-1]) else 0

    def floor(self, moves_left: int) -> int:
        return rank if (rank := self.task.rank - moves_left) > self.spawns[-1] else 0

    def run(self) -> None:
        if not self.bound:
            self.start = self.openings(1, [(self.task.rank, self.task.rank)])[0]
            return
        # A narrow board may be too cramped for the bound; then allow one move more, and so on.
        for length in range(self.bound, 2 * self.bound + 1):
            if self.survive(length):
                return


WIDTHS = [64 << doubling for doubling in range(10)]
LOW_MOVES_PER_CELL = 12
TOP_RANK = 9  # no low score needs a larger tile
_UNBEATEN = 2**62


class LowestScore(WitnessSearch):
    """Fill the board so that no neighbours merge, and stay under a cap on the score."""

    def __init__(self, task: Task, seed: int, budget: Budget) -> None:
        largest_spawn = max(rank for rank, _ in independent_odds(task.rules.dealer) or [(0, 0)])
        super().__init__(task, seed, budget, max(TOP_RANK, largest_spawn + LARGE))
        clashes = (self.beam.tables.merged > 0).astype(np.float64)
        if task.checkerboard:
            clashes[1:3, 1:3] = 1
        fill = np.array([0.0, *[-2.0] * (RANKS - 1)])
        self._aim = plain_aim(LOWEST_END)._replace(tile_cost=fill, pair_cost=clashes, absolute_noise=1.0)
        self._score = _UNBEATEN

    def run(self) -> None:
        for index, width in enumerate(WIDTHS):
            self.share_done = index / len(WIDTHS)
            self._try(width, cap=self.bound, score_cost=0.0)
            if self._score > self.bound:  # the bound may be out of reach, so also improve on the best game
                self._try(width, cap=self._score - 1, score_cost=0.25)
            if self._score <= self.bound:
                return

    def _try(self, width: int, cap: int, score_cost: float) -> None:
        aim, roots = self._aim._replace(score_cap=float(cap), score_cost=score_cost), self.openings(width)
        steps = LOW_MOVES_PER_CELL * self.task.cells
        if ending := self.beam.search(aim, roots, width, steps, self.rng, score_to_beat=self._score).ending:
            self.start, self.moves = roots[ending.root], ending.moves
            end = [self.start, *(position for _, position in self.played(self.start, self.moves))][-1]
            self._score = self.rules.score(end.board, end.points)
        best = "no finished game yet" if self._score == _UNBEATEN else f"score {self._score:,}"
        self.standing = f"{best}, bound {self.bound:,}"


WHOLE_GAMES, WHOLE_GAME_WIDTH = 20, 300
ENDINGS, ENDING_WIDTH = 60, 1500
HIGH_MOVES_PER_CELL = 60


class HighestThrees(WitnessSearch):
    """Take large bonuses, hoard 6144s without merging them, and merge them in the last slide.

    No one cost suits every stage, so each round draws its own. The first rounds play whole games, and the rest replay
    the end of the best one, from a random point and with a wider beam.
    """

    def __init__(self, task: Task, seed: int, budget: Budget) -> None:
        self._last = (task.rules.final_rank or 0) - 1  # the largest tile that does not end the game
        super().__init__(task, seed, budget, self._last)
        self._positions, self._score = [self.start], -1

    def run(self) -> None:
        for index in range(WHOLE_GAMES + ENDINGS):
            self.share_done = index / (WHOLE_GAMES + ENDINGS)
            if index < WHOLE_GAMES or not self.moves:
                self._improve(0, self.openings(WHOLE_GAME_WIDTH), WHOLE_GAME_WIDTH)
            else:
                first = self.rng.randrange(len(self.moves) // 2, len(self.moves))
                self._improve(first, [self._positions[first]], ENDING_WIDTH)
            self.standing = f"score {self._score:,}"
            if self._score == self.bound:
                return

    def _improve(self, first: int, roots: list[Snapshot], width: int) -> None:
        steps = HIGH_MOVES_PER_CELL * self.task.cells
        found = self.beam.search(self._random_aim(), roots, width, steps, self.rng, score_to_beat=self._score)
        if found.ending:
            line = self._to_game_over(roots[found.ending.root], found.ending.moves)
            self._positions[first:] = [roots[found.ending.root], *(position for _, position in line)]
            self.start, self.moves = self._positions[0], [*self.moves[:first], *(move for move, _ in line)]
            self._score = self.rules.score(self._positions[-1].board)

    def _to_game_over(self, root: Snapshot, moves: list[Move]) -> list[tuple[Move, Snapshot]]:
        """The best board of a line need not be its last, and playing on can only add to the score."""
        line = list(self.played(root, moves))
        while slides := self.rules.slides((end := line[-1][1] if line else root).board):
            line += self.played(end, [Move(max(slides, key=lambda slide: slides[slide].points), ())])
        return line

    def _random_aim(self) -> Aim:
        pick, tables, ranks = self.rng.choice, self.beam.tables, np.arange(RANKS)
        best_bonus = self._last - BONUS_GAP
        clutter = pick([0, 1, 3, 6]) + pick([0.5, 1, 2]) * np.maximum(best_bonus - ranks, 0)
        worth = pick([0, 0.2, 0.5, 1]) * tables.value / tables.value[best_bonus]
        unlike = pick([0, 0, 0.3, 1.0]) * np.minimum(abs(ranks[:, None] - ranks), 4).astype(np.float64)
        unlike[[0, self._last], :] = unlike[:, [0, self._last]] = 0
        unlike[self._last, self._last] = pick([0, 0, 2])
        return plain_aim(HIGHEST_SCORE)._replace(
            tile_cost=(clutter - worth) * (ranks > 0),
            pair_cost=unlike,
            score_cost=-pick([0, 0, 3, 10]) / float(tables.points[self._last]),
            absolute_noise=pick([0.5, 2.0, 5.0]),
        )
