"""One layer of the search: which afterstates the mass of play reaches, and what each of them is worth.

The *mass* of an afterstate is the chance that play passes through it. Its *cost* is its loss, plus a toll on rarely
visited afterstates from there on, which makes play gather on few. Its *score* is minus the logarithm of its cost above
the layer's least: the scale on which the evaluator's guesses are compared with what is known.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from toolkit._engine.backward import STAND_INS, Index
from toolkit._engine.executors import Threads
from toolkit._engine.kernels.words import drop_repeats
from toolkit._engine.packing import Floats, Words
from toolkit.certify import kernels
from toolkit.certify.evaluator import Evaluator
from toolkit.certify.problem import CertifyProblem

Source = tuple[int, Words, Floats]  # the rank that spawns, or 0, on some words, and the masses that it takes along
Undecided = tuple[Words, Words, Floats]  # for some states: their slides, the places of these, and their masses

SOURCES_AT_ONCE = 2**13
FIRST = len(STAND_INS)  # the place of a layer's first word in its index
SAMPLED = 2000  # known afterstates, on which the evaluator's guesses are levelled with the scores
NEVER = -1e6  # the guess for an afterstate that cannot get enough mass to be kept


class Steering(NamedTuple):
    """The settings of one round. The other masses are in units of the first."""

    least_mass: float  # of a new afterstate that is kept
    exploring: float = 0.2  # the share of a state's mass that may go down each other slide
    sharpness: float = 0.5  # how fast that share falls with the slide's score
    held: float = 0.3  # the least mass of a known afterstate that is kept
    asking: float = 0.1  # that of a state that considers unknown slides when no known one is good
    good: float = -1e9  # the least score that is
    toll: float = 0.02
    floor: float = 4.0  # costs below so many roots of the least mass are much alike
    scale: float = 0.3  # from the evaluator's values to scores
    doubt: float = 0.3  # taken off a guess
    joining: float = 1.5  # added to it, times the logarithm of the mass that could gather there


class Layer(NamedTuple):
    words: Words  # rising
    masses: Floats
    scores: Floats


EMPTY = Layer(np.empty(0, np.uint64), np.empty(0), np.empty(0))


class Valued(NamedTuple):
    nodes: Index
    values: Floats  # by place: the loss, and the cost above the layer's least

    @classmethod
    def blank(cls, words: Words) -> "Valued":
        values = np.zeros((FIRST + len(words), 2))
        values[0] = 1  # of any afterstate that is missing
        return cls(Index([words], rising=True), values)

    @property
    def losses(self) -> Floats:
        return self.values[FIRST:, 0]


def _fields(index: Index) -> Words:
    return np.array(index.fields, np.uint64)


def _pieces(count: int) -> list[tuple[slice]]:
    return [(slice(first, first + 4 * SOURCES_AT_ONCE),) for first in range(0, count, 4 * SOURCES_AT_ONCE)]


def _sources(problem: CertifyProblem, tile_sum: int, earlier: Mapping[int, Layer]) -> Iterator[Source]:
    yield 0, *problem.first_states.get(tile_sum, EMPTY[:2])
    for rank, odds in problem.odds.items():
        words, masses, _ = earlier[tile_sum - 2**rank]
        for first in range(0, len(words), SOURCES_AT_ONCE):
            yield rank, words[first : first + SOURCES_AT_ONCE], odds * masses[first : first + SOURCES_AT_ONCE]


def _guesses(
    steering: Steering, evaluator: Evaluator, threads: Threads, old: Layer, new: Words, offered: Floats
) -> Floats:
    """The scores of new afterstates, to which states of the mass `offered` can slide."""
    level = 0.0
    if stride := -(-len(old.words) // SAMPLED):
        words, scores = old.words[::stride].copy(), old.scores[::stride]
        level = (scores - steering.scale * evaluator.values(words)).mean()
    guesses, viable = np.full(len(new), NEVER), np.flatnonzero(offered >= steering.least_mass)

    def guess(some: slice) -> None:
        gathering = steering.joining * np.log(np.minimum(offered[viable[some]] / steering.least_mass, 3))
        guesses[viable[some]] = (
            steering.scale * evaluator.values(new[viable[some]]) + gathering + level - steering.doubt
        )

    threads.map(guess, _pieces(len(viable)))
    return guesses


def _send(
    problem: CertifyProblem, steering: Steering, tile_sum: int, index: Index, scores: Floats, sources: list[Source]
) -> tuple[Floats, list[Undecided]]:
    """The mass that arrives at each known afterstate, and the states that must also consider unknown ones."""
    least, arrived = steering.least_mass, np.zeros(len(index.keys))
    known = tile_sum >= 2**problem.target_rank, problem.geometry, _fields(index), scores, arrived
    limits = (least if steering.exploring else np.inf, steering.asking * least, steering.good)
    most, undecided = 16 * SOURCES_AT_ONCE, []
    slides, places = np.empty((2, most, kernels.SLIDES), np.uint64)
    masses = np.empty(most)
    for rank, words, odds in sources:
        count = kernels.send(words, odds, np.uint64(rank), *known, limits, slides, places, masses)
        undecided.append((slides[:count].copy(), places[:count].copy(), masses[:count].copy()))
    return arrived, undecided


def forward(
    problem: CertifyProblem,
    steering: Steering,
    evaluator: Evaluator,
    threads: Threads,
    tile_sum: int,
    old: Layer,
    earlier: Mapping[int, Layer],
    widest: int,
) -> Layer:
    """The new layer. Each state that the earlier ones lead to takes its best slide, known or guessed, and explores."""
    least, index = steering.least_mass, Index([old.words], rising=True)
    scores, sources = np.concatenate([[-np.inf, np.inf], old.scores]), list(_sources(problem, tile_sum, earlier))
    lanes = min(threads.workers, len(sources))
    sent = threads.map(_send, [(problem, steering, tile_sum, index, scores, sources[i::lanes]) for i in range(lanes)])
    arrived = np.sum([some for some, _ in sent], axis=0)
    slides, places, masses = map(np.concatenate, zip(*(piece for _, pieces in sent for piece in pieces), strict=True))
    del sent

    unknown = np.flatnonzero((places == 0) & (slides != 0))
    new = np.sort(wanted := slides.ravel()[unknown])
    new = new[: drop_repeats(new)]
    found = Index([new], rising=True).places(wanted).view(np.int64) - FIRST
    places.ravel()[unknown] = found + len(index.keys)
    offered = np.asarray(np.bincount(found, masses[unknown // kernels.SLIDES], len(new)), float)
    scores = np.concatenate([scores, _guesses(steering, evaluator, threads, old, new, offered)])
    arrived = np.concatenate([arrived, np.zeros(len(new))])
    kernels.divide(places, masses, scores, steering.exploring, steering.sharpness, arrived)

    is_kept = arrived >= least
    is_kept[:FIRST], is_kept[FIRST : len(index.keys)] = False, arrived[FIRST : len(index.keys)] >= steering.held * least
    if len(kept := np.flatnonzero(is_kept)) > widest:
        kept = kept[np.argpartition(-arrived[kept], widest)[:widest]]
    words = np.concatenate([index.keys, new])[kept]
    kept = kept[order := words.argsort(kind="stable")]
    return Layer(words[order], arrived[kept], scores[kept])


def renew_masses(problem: CertifyProblem, tile_sum: int, layers: Mapping[int, Layer]) -> None:
    """Scale the mass that is still in play back to 1, or the late layers would starve while the set is poor."""
    if max(problem.first_states) <= tile_sum < 2**problem.target_rank:
        spawns = [(2**rank, odds) for rank, odds in problem.odds.items()]
        playing = sum(
            layer.masses.sum() * sum(odds for spawn, odds in spawns if source + spawn > tile_sum)
            for source, layer in layers.items()
        )
        for layer in layers.values() if playing else ():
            np.divide(layer.masses, playing, out=layer.masses)


def _gather(
    problem: CertifyProblem, words: Words, rank: int, odds: float, tile_sum: int, later: Valued, into: Floats
) -> None:
    may_win = tile_sum >= 2**problem.target_rank
    kernels.gather(words, np.uint64(rank), odds, may_win, problem.geometry, _fields(later.nodes), later.values, into)


def backward(
    problem: CertifyProblem,
    steering: Steering,
    threads: Threads,
    tile_sum: int,
    layer: Layer,
    later: Mapping[int, Valued],
) -> tuple[Layer, Valued]:
    """The layer with the scores that the later ones give it."""
    own = (valued := Valued.blank(layer.words)).values[FIRST:]

    def gather(some: slice) -> None:
        for rank, odds in problem.odds.items():
            _gather(problem, layer.words[some], rank, odds, tile_sum + 2**rank, later[tile_sum + 2**rank], own[some])

    threads.map(gather, _pieces(len(own)))
    costs = own[:, 1] + steering.toll * steering.least_mass / (steering.least_mass + layer.masses)
    costs -= costs.min(initial=1)
    own[:, 1] = np.minimum(costs, 1)
    return layer._replace(scores=-np.log(costs + steering.floor * steering.least_mass**0.5)), valued


def guessed(layer: Layer) -> Valued:
    """Where a backward pass begins: the costs are those that the forward pass believed, and nothing is lost."""
    costs = np.exp(-np.maximum(layer.scores, 0))
    (valued := Valued.blank(layer.words)).values[FIRST:, 1] = costs - costs.min(initial=1)
    return valued


def opening_loss(problem: CertifyProblem, tile_sum: int, layer: Valued) -> float:
    """What the first states of this tile sum add to the loss of the game."""
    words, chances = problem.first_states.get(tile_sum, EMPTY[:2])
    _gather(problem, words, 0, 1.0, tile_sum, layer, values := np.zeros((len(words), 2)))
    return float(values[:, 0] @ chances)
