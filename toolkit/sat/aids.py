"""Constraints that change no answer, and spare the solver work: the tallies, the census and symmetry breaking."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from math import gcd

from toolkit.games import DIRECTIONS, Topology
from toolkit.games.board import images
from toolkit.games.contract import merges_in_pairs
from toolkit.games.tiles import Tiles
from toolkit.games.topology import Rectangle
from toolkit.sat.ceilings import Ceiling, Ceilings
from toolkit.sat.circuit import TRUE, Count, Formula, Literal, OneOf, add, at_least, count_of, total
from toolkit.sat.question import Question, Ranks
from toolkit.sat.slides import merging_pairs

_TALLY_CAP = 32

_CENSUS_CAP = 8  # larger counts are all alike, so that the census grows with the cells and not with their square

_STEPS = {"L": (0, -1), "R": (0, 1), "U": (-1, 0), "D": (1, 0)}


def is_full_when_over(question: Question) -> bool:
    """Whether a board without a legal slide has no gap. Walls or missing directions can keep the tiles from one."""
    if not merges_in_pairs(question.rules):
        return False
    if isinstance(question.topology, Rectangle):
        return True
    import networkx

    steps = networkx.DiGraph(
        [pair for lanes in question.topology.lanes.values() for lane in lanes for pair in pairwise(lane)]
    )
    steps.add_nodes_from(question.topology.cells)
    return bool(networkx.is_strongly_connected(steps))


class Tallies:
    """The tile sum and the number of tiles that the goal needs.

    Both are counted as a shortfall from their ceiling, and only up to a cap. So they cost the same for each move, and
    bind where they help: when the goal leaves little slack.
    """

    def __init__(self, formula: Formula, question: Question, ceilings: Ceilings, hand: OneOf[Ranks]) -> None:
        self._formula, self._question, self._ceilings = formula, question, ceilings
        value, first = question.rules.tiles.value, ceilings[0]
        self._value, self._unit = value, gcd(value(1), value(2))
        self._full_when_over = question.goal.over and is_full_when_over(question)
        self._wanted = [rank for rank in question.goal.fixed_cells.values() if rank]
        hand_sums = [((first.mass[0] - sum(map(value, ranks))) // self._unit, dealt) for ranks, dealt in hand.items()]
        # Where the unit does not divide a shortfall, the tally of the sum is only a lower bound.
        self._exact = not any(value(rank) % self._unit for ranks in hand for rank in ranks)
        hand_sizes = [(first.tiles - len(ranks), dealt) for ranks, dealt in hand.items()]
        self._lost_sum = [count_of(formula, formula.any_by_key(hand_sums), _TALLY_CAP)]  # after each number of moves
        self._lost_tiles = count_of(formula, formula.any_by_key(hand_sizes), _TALLY_CAP)

    def move(self, move: int, spawned: OneOf[int], merges: list[OneOf[int]]) -> None:
        formula, most = self._formula, self._value(self._ceilings[move].spawn)
        short = formula.any_by_key(((most - self._value(rank)) // self._unit, x) for rank, x in spawned.items())
        self._exact &= not any(value % self._unit for value in [most, *map(self._value, spawned)])
        self._lost_sum.append(add(formula, self._lost_sum[-1], count_of(formula, short, _TALLY_CAP), _TALLY_CAP))
        if self._question.goal.over or len(self._wanted) > 1:
            merged = total(formula, [formula.any_of(*made.values()) for made in merges], _TALLY_CAP)
            self._lost_tiles = add(formula, self._lost_tiles, merged, _TALLY_CAP)

    def needs(self, move: int) -> list[Literal]:
        """What holds in every game that meets the goal with this move."""
        question, ceiling = self._question, self._ceilings[move]
        goal, cells = question.goal, len(question.topology)
        wanted_sum, wanted_top = sum(map(self._value, self._wanted)), max([goal.rank, *self._wanted])
        may_end_early = question.rules.final_rank is not None and ceiling.top >= question.rules.final_rank
        wanted_tiles = cells if self._full_when_over and not may_end_early else len(self._wanted)
        needs = [
            self._sum_reaches(move, wanted_sum),
            self._sum_reaches(self._last_useful_move(move, wanted_top), self._value(wanted_top)),
        ]
        if merges_in_pairs(question.rules):  # another rule may split a smaller tile
            needs.append(_at_most(self._lost_tiles, ceiling.tiles - wanted_tiles))
        if len(goal.fixed_cells) == cells and self._exact and not question.script:  # the goal fixes the sum
            needs.append(at_least(self._lost_sum[move], min((ceiling.mass[0] - wanted_sum) // self._unit, _TALLY_CAP)))
        return needs

    def _last_useful_move(self, move: int, rank: int) -> int:
        """A later spawn has too few slides left to become part of a tile of `rank` or higher by `move`."""
        while move and rank > self._ceilings[move].spawn:
            rank, move = self._ceilings.smallest_part(rank, move), move - 1
        return move

    def _sum_reaches(self, move: int, needed: int) -> Literal:
        return _at_most(self._lost_sum[move], (self._ceilings[move].mass[0] - needed) // self._unit)


def _at_most(count: Count, number: int) -> Literal:
    return -at_least(count, number + 1)


class Census:
    """For each rank, tiles before + tiles made + tiles spawned = tiles after + tiles merged away.

    The slide circuits move tiles between cells, and a solver would have to learn for each arrangement that none is
    lost. It needs merges in pairs. If several pairs make one rank, what merged away is not known for their ranks.
    """

    def __init__(self, formula: Formula, tiles: Tiles, cells: Iterable[OneOf[int]], ceiling: Ceiling) -> None:
        self._formula, self._tiles = formula, tiles
        self._held = self._on_board(cells, ceiling)

    def _by_rank(self, contents: Iterable[OneOf[int]]) -> defaultdict[int, Count]:
        literals: dict[int, list[Literal]] = defaultdict(list)
        for content in contents:
            for rank, literal in content.items():
                literals[rank].append(literal)
        return defaultdict(
            list, {rank: total(self._formula, literals[rank], _CENSUS_CAP) for rank in sorted(literals) if rank}
        )

    def _on_board(self, cells: Iterable[OneOf[int]], ceiling: Ceiling) -> defaultdict[int, Count]:
        held = self._by_rank(cells)
        for rank, count in held.items():
            most = ceiling.mass[rank] // self._tiles.value(rank) if rank <= ceiling.top else 0
            self._formula.require(-at_least(count, most + 1))
        return held

    def move(
        self, merges: list[OneOf[int]], spawns: list[OneOf[int]], cells: Iterable[OneOf[int]], ceiling: Ceiling
    ) -> None:
        formula, made, spawned = self._formula, self._by_rank(merges), self._by_rank(spawns)
        before, after = self._held, self._on_board(cells, ceiling)
        merged_away: defaultdict[int, Count] = defaultdict(list)
        unknown: set[int] = set()
        for rank, count in made.items():
            pairs = {tuple(sorted(pair)) for *pair, result in merging_pairs(self._tiles, ceiling.top) if result == rank}
            if len(pairs) > 1:
                unknown.update(*pairs)
                continue
            ((low, high),) = pairs
            for part, copies in {low: 1, high: 1 + (low == high)}.items():
                used = [literal for literal in count for _ in range(copies)][:_CENSUS_CAP]
                merged_away[part] = add(formula, merged_away[part], used, _CENSUS_CAP)
        for rank in sorted({*before, *after} - unknown):
            gained = add(formula, add(formula, before[rank], made[rank], _CENSUS_CAP), spawned[rank], _CENSUS_CAP)
            kept = add(formula, after[rank], merged_away[rank], _CENSUS_CAP)
            for number in range(1, _CENSUS_CAP + 1):
                formula.require(-at_least(gained, number), at_least(kept, number))
                formula.require(at_least(gained, number), -at_least(kept, number))
        self._held = after


def slide_symmetries(question: Question) -> list[dict[str, str]]:
    """How each symmetry that keeps the start, the goal and the script renames the slides."""
    if question.script and any(question.script.spawns):
        return []
    topology = question.topology
    kept = [grid for grid in (question.start and question.start.ranks, question.goal.pattern) if grid]
    grids = [tuple(tuple(-1 if rank is None else rank for rank in line) for line in grid) for grid in kept]
    views = list(map(topology.images, grids))
    return [
        renamed
        for index, renamed in enumerate(_renamings(topology))
        if index and all(view[index] == view[0] for view in views)
    ]


def _renamings(topology: Topology) -> list[dict[str, str]]:
    """In the order of `topology.images`."""
    if not isinstance(topology, Rectangle):
        return [symmetry.directions for symmetry in topology.symmetries]
    compass = tuple(
        tuple(next((n + 1 for n, step in enumerate(_STEPS.values()) if step == (row, col)), 0) for col in (-1, 0, 1))
        for row in (-1, 0, 1)
    )
    return [
        {direction: DIRECTIONS[image[1 + row][1 + col] - 1] for direction, (row, col) in _STEPS.items()}
        for image in images(compass)[: 8 if topology.shape[0] == topology.shape[1] else 4]
    ]


class SymmetryBreaker:
    """Of the mirror images of a game, keeps only the one whose slides come first in the order of the directions."""

    def __init__(self, formula: Formula, question: Question) -> None:
        self._formula, self._place = formula, question.topology.directions.index
        # For each symmetry: it has left every slide so far as it was.
        self._tied = [(renamed, TRUE) for renamed in slide_symmetries(question)]

    def restrict(self, slide: OneOf[str]) -> None:
        formula, tied = self._formula, []
        for renamed, so_far in self._tied:
            for direction, image in renamed.items():
                if self._place(image) < self._place(direction):
                    formula.require(-so_far, -slide[direction])
            unchanged = formula.any_of(*(slide[direction] for direction in slide if renamed[direction] == direction))
            tied.append((renamed, formula.all_of(so_far, unchanged)))
        self._tied = tied
