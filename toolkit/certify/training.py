"""The evaluator learns, by temporal differences from games against itself, the clutter that is still to come."""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from toolkit._engine.kernels.words import WON
from toolkit._engine.store.files import Checksum
from toolkit._engine.worker import Pool, Worker
from toolkit.certify.evaluator import Evaluator
from toolkit.certify.kernels import SLIDES, step
from toolkit.certify.problem import CertifyProblem

TRAINING_SHARE = 0.1  # of the time
MOVES_A_SECOND = 1_000_000  # on one core. Fixed, so that the budget and the seed decide the evaluator
MOST_MOVES_A_LAYER, HOSTILE_MOVES_A_LAYER = 300_000, 4_000_000
RATES = (0.5, 0.5, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05)  # of learning, by epoch
MOST_TRAINERS = 4
GAMES_AT_ONCE = 512


class Practice(NamedTuple):
    """How the games are played and scored."""

    tries: int  # the dealer draws so many spawns, and takes the worst
    discount: float
    move_cost: float
    death: float
    straying: float  # the chance of a random move, which shows the boards that good play avoids


def _practice(problem: CertifyProblem) -> Practice:
    """To force a tile, the evaluator must also tell how long play can still take."""
    if problem.hostile:
        return Practice(tries=24, discount=1, move_cost=1, death=-5 * problem.layers_to_the_tile, straying=0.25)
    return Practice(tries=1, discount=0.97, move_cost=0, death=-200, straying=0)


def _play(problem: CertifyProblem, evaluator: Evaluator, moves: int, rate: float, rng: np.random.Generator) -> None:
    """Each spawn that the dealer tries counts as one of the `moves`."""
    tries, discount, move_cost, death, straying = _practice(problem)
    states, games = tries * GAMES_AT_ONCE, np.arange(GAMES_AT_ONCE)
    starts = np.concatenate([words for words, _ in problem.first_states.values()])
    ranks, odds = np.array(list(problem.odds), np.uint64), np.cumsum(list(problem.odds.values()))[:-1]
    boards, slides = np.zeros(GAMES_AT_ONCE, np.uint64), np.empty(SLIDES * states, np.uint64)
    for _ in range(moves // states):
        spawns = ranks[odds.searchsorted(rng.random((tries, GAMES_AT_ONCE)))]
        if len(over := np.flatnonzero((boards == 0) | (boards == WON))):
            boards[over], spawns[:, over] = starts[over % len(starts)], 0
        draws = rng.integers(2**32, size=states, dtype=np.uint64)
        step(np.tile(boards, tries), draws, spawns.ravel(), problem.geometry, slides)
        values = evaluator.values(slides)
        values[slides == 0], values[slides == WON] = death, 0
        best = values.reshape(SLIDES, states).argmax(axis=0) * states + np.arange(states)
        taken = best[values[best].reshape(tries, -1).argmin(axis=0) * GAMES_AT_ONCE + games]
        evaluator.fit(boards, discount * values[taken] - move_cost, rate)
        boards = slides[taken]
        if straying:
            strays = slides[rng.integers(SLIDES, size=GAMES_AT_ONCE) * states + games]
            boards = np.where((rng.random(GAMES_AT_ONCE) < straying) & (strays != 0), strays, boards)


def _train(worker: Worker, weights: Checksum, moves: int, rate: float, seed: list[int]) -> Checksum:
    problem = cast(CertifyProblem, worker.problem)
    evaluator = Evaluator.read(problem, worker.place, weights)
    _play(problem, evaluator, moves, rate, np.random.default_rng(seed))
    return evaluator.write(worker.place)


def trained(pool: Pool, seconds: float, seed: int, report: Callable[[str], None]) -> Evaluator:
    """For a search of so many seconds. Each trainer plays its own games, and after each epoch all take their mean."""
    problem, place = cast(CertifyProblem, pool.plan.problem), pool.plan.place
    trainers, evaluator = min(MOST_TRAINERS, pool.executor.workers), Evaluator(problem)
    if problem.hostile and min(problem.first_states) >= 2**problem.target_rank / 2:
        return evaluator  # practice seldom finds the narrow win from a late board, and then steers away from it
    a_layer = HOSTILE_MOVES_A_LAYER if problem.hostile else MOST_MOVES_A_LAYER
    enough = a_layer * problem.layers_to_the_tile * (problem.cells / 16) ** 6 / trainers
    moves = int(min(enough, TRAINING_SHARE * seconds * MOVES_A_SECOND) / len(RATES))
    for epoch, rate in enumerate(RATES):
        report("training")
        weights = evaluator.write(place)
        spills = pool.map(_train, [(weights, moves, rate, [seed, epoch, trainer]) for trainer in range(trainers)])
        evaluator = Evaluator(problem, np.mean([Evaluator.read(problem, place, s).weights for s in spills], axis=0))
        place.remove_spills([weights, *spills])
    return evaluator
