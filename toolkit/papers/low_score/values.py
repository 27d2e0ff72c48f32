"""The backward pass, group by group of hands, with the solver's kernel. Only boards with a chance are kept.

A forward sweep would have to hold billions of boards, nearly all without a chance. So there is none. While few later
boards have a chance, just their predecessors and the dead boards are valued; after that, every board of the group.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from toolkit._arguments import arg
from toolkit._engine.backward import STAND_INS, Index, Table
from toolkit._engine.executors import Threads
from toolkit._engine.packing import Floats, Words
from toolkit._engine.problem import Problem
from toolkit._engine.resources import BASE_MEMORY, size_text
from toolkit._progress import progress_display
from toolkit.errors import OutOfBudget, TooLarge
from toolkit.games.dealers import CARDS
from toolkit.papers.low_score import boards
from toolkit.papers.low_score.boards import Batch, Lanes, batches, distinct, least_images, twins, with_kinds
from toolkit.papers.low_score.hands import Group, Hand, Hands
from toolkit.solve.kernels import ObjectiveValuer
from toolkit.solve.objectives import Objective

MAX_BOARDS = 3 * 10**9
UNDOING_COST = 10  # finding a board's predecessors takes about as long as valuing so many boards
UNDONE_PER_TASK = 2**15
BYTES_PER_KEPT = 48  # its word and value as found, and again in a table with its slots
_ENDING = Objective("low", "chance", "random", lambda rank: 1)  # every valued board is within the limit

Later = Mapping[int, Table]  # by card
Kept = tuple[Words, Floats]
Means = dict[Hand, tuple[float, float]]


def valued_hands(hands: Hands, threads: int, memory: int, progress: bool) -> tuple[Means, int]:
    """For each opening hand: its boards' mean chance, and the share that have any. Also how many boards were valued."""
    groups = defaultdict[Group, list[Hand]](list)
    for hand in sorted(set(map(hands.standing_for, hands.useful))):
        groups[hands.group(hand)].append(hand)
    last_sum = max(sum(map(hands.rules.tiles.value, hand.ranks)) for hand in hands.useful)
    problem = Problem(hands.rules, hands.shape, max_sum=last_sum + max(CARDS))
    sizes = {group: sum(map(hands.layouts, some)) // len(problem.topology.symmetries) for group, some in groups.items()}
    if (total := sum(sizes.values())) > MAX_BOARDS:
        raise TooLarge(f"{hands.title} has {total:,} boards, and the limit here is {MAX_BOARDS:,}; lower the score")
    if not problem.packing.fits:
        raise TooLarge(f"{hands.title}: a board and its deck overflow the word that holds them")
    needs = {group: {later for later, _ in hands.later(some[0]).values()} for group, some in groups.items()}
    with Threads(threads) as pool, progress_display(hands.title, total=total, shown=progress, logged=True) as show:
        backward, done = _Backward(hands, problem, pool, memory, lambda note: show(done, note)), 0
        for group in sorted(groups, reverse=True):
            kept = backward.value(groups[group], sizes[group])
            del needs[group]
            still_needed = set[Group]().union(*needs.values())
            backward.tables = {later: table for later, table in backward.tables.items() if later in still_needed}
            if group in still_needed:
                backward.tables[group] = backward.table(kept)
            del kept
            done += sizes[group]
    return backward.means, backward.valued


class _Backward:
    def __init__(
        self, hands: Hands, problem: Problem, pool: Threads, memory: int, report: Callable[[str], None]
    ) -> None:
        self._report = report
        self._hands, self._problem, self._pool, self._memory = hands, problem, pool, memory
        self._valuer, self._lanes = ObjectiveValuer(problem, [_ENDING]), Lanes(problem)
        self._openings = set(map(hands.standing_for, hands.openings))
        self.tables, self.means, self.valued = dict[Group, Table](), Means(), 0

    def table(self, kept: list[Kept]) -> Table:
        table = self._valuer.table(0, Index([words for words, _ in kept]))
        np.concatenate([np.zeros(0), *(values for _, values in kept)], out=table.values[0, len(STAND_INS) :])
        return table

    def _table_of_twins(self, group: Group) -> Table:
        table, packing = self.tables[group], self._problem.packing
        tag = np.uint64(packing.tags[Hand((), group.stock).twin().stock])
        words = least_images(twins(packing.boards(table.nodes.words), self._problem) | tag, self._problem)
        return self.table([(words, table.values[0, len(STAND_INS) :])])

    def value(self, hands: list[Hand], size: int) -> list[Kept]:
        """Those boards of one group that have a chance."""
        later = {
            card: self._table_of_twins(group) if of_twins else self.tables[group]
            for card, (group, of_twins) in self._hands.later(hands[0]).items()
            if group in self.tables
        }
        tag, kept = np.uint64(self._problem.packing.tags[hands[0].stock]), list[Kept]()
        if UNDOING_COST * sum(len(t.nodes.words) for t in later.values()) < size and self._openings.isdisjoint(hands):
            words = self._candidates(hands, later) | tag
            self._count(len(words))
            self._check_memory(later, len(words))
            pieces = np.array_split(words, len(words) // boards.BOARDS_PER_TASK + 1)
            return self._pool.map(partial(self._with_a_chance, later), [(piece,) for piece in pieces])
        for hand in hands:
            listed = batches(self._problem.packing, self._hands.kinds(hand))
            found, sums = zip(
                *self._pool.map(partial(self._of_batch, later, tag), [(one,) for one in listed]), strict=True
            )
            chance, share = np.sum(sums, axis=0) / self._hands.layouts(hand)
            self.means[hand], kept = (float(chance), float(share)), [*kept, *found]
            self._count(sum(len(batch.patterns) * batch.orders.shape[1] for batch in listed))
            self._check_memory(later, sum(len(words) for words, _ in kept))
        return kept

    def _candidates(self, hands: list[Hand], later: Later) -> Words:
        packing, kinds = self._problem.packing, list(map(self._hands.kinds, hands))

        def dead(batch: Batch) -> Words:
            return least_images(self._lanes.dead(batch.boards().ravel()), self._problem)

        def earlier(words: Words, card: int) -> Words:
            return with_kinds(self._lanes.predecessors(packing.boards(words), card), packing, kinds)

        found = self._pool.map(dead, [(batch,) for some in kinds if not some[0] for batch in batches(packing, some)])
        for card, table in later.items():
            pieces = np.array_split(table.nodes.words, len(table.nodes.words) // UNDONE_PER_TASK + 1)
            found = [distinct(found + self._pool.map(earlier, [(piece, card) for piece in pieces]))]
        return distinct(found)

    def _values(self, later: Later, words: Words) -> Floats:
        self._valuer.filling(later, values := np.empty((1, words.size)))(words.ravel(), 0)
        return values.reshape(words.shape)

    def _with_a_chance(self, later: Later, words: Words) -> Kept:
        live = (values := self._values(later, words)) > 0
        return words[live], values[live]

    def _of_batch(self, later: Later, tag: np.uint64, batch: Batch) -> tuple[Kept, tuple[float, float]]:
        """Also the sum of the chances, and the number of boards with any, counting symmetric boards apart."""
        live = (values := self._values(later, words := batch.boards() | tag)) > 0
        sums = float(batch.images @ values.sum(axis=1)), float(batch.images @ live.sum(axis=1))
        return (least_images(words[live], self._problem), values[live]), sums

    def _count(self, valued: int) -> None:
        self.valued += valued
        self._report(f"{self.valued:,} boards valued")

    def _check_memory(self, later: Later, kept: int) -> None:
        held = {id(table): table.bytes for table in (*self.tables.values(), *later.values())}
        if BASE_MEMORY + sum(held.values()) + BYTES_PER_KEPT * kept > self._memory:
            advice = f"; {arg('memory', metavar='SIZE')} sets that"
            raise OutOfBudget(f"{self._hands.title} needs more than {size_text(self._memory)}", advice=advice)
