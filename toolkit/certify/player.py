"""A certificate as a player: it takes the slide whose afterstate has the least checked loss."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from toolkit._engine.packing import Words
from toolkit._engine.store import Part, Store
from toolkit._engine.store.files import Location
from toolkit.certify.checker import LOST
from toolkit.certify.problem import CertifyProblem
from toolkit.errors import InputError
from toolkit.games import Board, State

CACHED_BLOCKS = 256  # of 2 MB at most, each


class Player:
    """A policy for `random_game`. Where the certificate has no slide, or the tile stands, it keeps most cells empty."""

    def __init__(
        self, problem: CertifyProblem, parts: Mapping[int, Part], place: Location, losses: Iterable[tuple[int, Words]]
    ) -> None:
        self._problem, self._own, self._parts = problem, Store.temporary(), dict[int, tuple[Part, Words]]()
        with self._own.writing({}):  # a copy, since another run may replace the certificate
            for tile_sum, found in losses:
                if len(found):
                    part = parts[tile_sum].with_nodes(self._own.place, parts[tile_sum].read_nodes(place))
                    part = part.with_values(self._own.place, found.view(np.float64)[None])
                    self._parts[tile_sum] = part, part.first_words(self._own.place)
        self._block = lru_cache(CACHED_BLOCKS)(self._read_block)

    def _read_block(self, part: Part, block: int) -> tuple[Words, Words]:
        place, blocks = self._own.place, range(block, block + 1)
        return part.read_nodes(place, blocks), part.read_values(place, 0, blocks).view(np.uint64)

    def _loss(self, afterstate: Board) -> int:
        problem = self._problem
        if afterstate.top_rank >= problem.target_rank:
            return 0
        if afterstate.tile_sum not in self._parts:
            return LOST
        part, firsts = self._parts[afterstate.tile_sum]
        word = problem.packing.pack(np.array(list(problem.topology.images(afterstate.ranks)), np.uint8)).max()
        words, losses = self._block(part, max(0, int(firsts.searchsorted(word, "right")) - 1))
        place = min(int(words.searchsorted(word)), len(words) - 1)
        return int(losses[place]) if words[place] == word else LOST

    def __call__(self, state: State, directions: Sequence[str]) -> str:
        if (size := state.board.size) != self._problem.shape:
            raise InputError(f"this certificate plays {self._problem}, not on {size[0]}x{size[1]}")
        after = {direction: slide.board for direction, slide in self._problem.rules.slides(state.board).items()}
        return min(
            directions, key=lambda direction: (self._loss(after[direction]), -len(after[direction].empty_cells()))
        )
