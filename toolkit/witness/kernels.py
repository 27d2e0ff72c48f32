"""The compiled step of the beam search. A *node* is an afterstate; a step gives it a spawn and then a slide."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit._compiling import borrowing, compiled, inlined
from toolkit._engine.lanes import mixed, slide_lane

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

RANKS = 40  # a line that gets to the last of them is dropped; in 2048 no budget lasts so long

Cells = NDArray[np.uint8]

# The columns of a node's facts. A root has had its spawn, and its SLIDE is NONE.
STOCK, TOP, MOVED, SCORE, PARENT, SPAWN_CELL, SPAWN_RANK, SLIDE = range(8)
FACTS, NONE = 8, -1
SURVIVE, LOWEST_END, HIGHEST_SCORE = range(3)


class Tables(NamedTuple):
    """The rules. Cells are numbered along the snake."""

    lane_cells: Cells  # lane after lane, each from its wall
    lane_starts: Ints  # where each lane begins in those, and where the last ends
    first_lanes: Ints  # by direction, and then the number of lanes
    neighbours: NDArray[np.uint8]  # [pair, 2]
    distance: Floats  # [cell, cell], in steps
    merged: NDArray[np.uint8]  # [rank, rank]: what they make, or 0
    value: Floats  # by rank
    points: Floats  # by rank, for making the tile or, if `scores_board`, for holding it
    spawns: NDArray[np.int32]  # [stock, top rank, option]: the rank, and the next stock above it by 8 bits; 0 ends
    one_step: bool
    spawns_in_lanes: bool
    scores_board: bool
    final_rank: int


class Aim(NamedTuple):
    """What the search wants. It keeps the nodes of least cost."""

    kind: int
    tile_cost: Floats  # by rank
    pair_cost: Floats  # [rank, rank] of neighbours. For LOWEST_END, all must be 0 at the end
    snake_cost: Floats  # by rank, for each step between the k-th largest tile and the k-th cell
    score_cost: float
    relative_noise: float
    absolute_noise: float
    score_cap: float
    wanted_mass: float  # the tiles of a step's `floor` rank or higher must add up to this


class Nodes(NamedTuple):
    cells: Cells  # [node, cell], padded to whole words
    facts: Ints  # [node, fact]
    cost: Floats


class Scratch(NamedTuple):
    board: Cells
    slid: Cells
    made: Cells
    next_place: Ints
    costs: Floats
    seen: NDArray[np.uint64]

    @classmethod
    def for_pool(cls, pool: Nodes) -> "Scratch":
        board, slid, made = np.zeros((3, pool.cells.shape[1]), np.uint8)
        seen = np.zeros(1 << (16 * len(pool.cost)).bit_length(), np.uint64)
        return cls(board, slid, made, np.zeros(RANKS, np.int64), np.empty_like(pool.cost), seen)


@inlined
def _slide(tables: Tables, board: Cells, direction: int, made: Cells) -> tuple[int, float]:
    """In place. Returns the lanes that moved, as bits, and the points of the merges."""
    moved, points, first = 0, 0.0, tables.first_lanes[direction]
    for lane in range(first, tables.first_lanes[direction + 1]):
        wall, end = tables.lane_starts[lane], tables.lane_starts[lane + 1]
        changed, merges = slide_lane(
            board, tables.lane_cells, wall, 1, end - wall, tables.one_step, tables.merged, made
        )
        moved |= changed << lane - first
        for merge in range(merges):
            points += tables.points[made[merge]]
    return moved, points


@inlined
def _total(by_rank: Floats, board: Cells, size: int) -> float:
    total = 0.0
    for cell in range(size):
        total += by_rank[board[cell]]
    return total


@inlined
def _pairs(tables: Tables, aim: Aim, board: Cells) -> float:
    total = 0.0
    for pair in range(len(tables.neighbours)):
        total += aim.pair_cost[board[tables.neighbours[pair, 0]], board[tables.neighbours[pair, 1]]]
    return total


@inlined
def _off_snake(tables: Tables, aim: Aim, board: Cells, top: int, next_place: Ints) -> float:
    """Sorts the tiles by counting; equal ones keep their order along the snake."""
    size = len(tables.distance)
    for rank in range(top + 1):
        next_place[rank] = 0
    for cell in range(size):
        next_place[board[cell]] += 1
    larger = 0
    for rank in range(top, -1, -1):
        next_place[rank], larger = larger, larger + next_place[rank]
    total = 0.0
    for cell in range(size):
        rank = board[cell]
        total += aim.snake_cost[rank] * tables.distance[cell, next_place[rank]]
        next_place[rank] += 1
    return total


@inlined
def _highest(board: Cells, size: int) -> int:
    top = 0
    for cell in range(size):
        top = max(top, board[cell])
    return top


@inlined
def _mass(tables: Tables, board: Cells, floor: int) -> float:
    mass = 0.0
    for cell in range(len(tables.distance)):
        mass += tables.value[board[cell]] * (board[cell] >= floor)
    return mass


@inlined
def _is_new(seen: NDArray[np.uint64], key: np.uint64) -> bool:
    """A key pushes out whichever held its slot. That lets a few duplicates through, which costs only time."""
    slot = key & np.uint64(len(seen) - 1)
    new = seen[slot] != key
    seen[slot] = key
    return bool(new)


@inlined
def _note(ending: Ints, score: float, node: int, cell: int, spawn: int, direction: int) -> None:
    ending[SCORE], ending[PARENT], ending[SLIDE] = score, node, direction
    ending[SPAWN_CELL], ending[SPAWN_RANK] = cell, spawn


@inlined
def _copy(source: Nodes, node: int, target: Nodes, place: int) -> None:
    for cell in range(source.cells.shape[1]):
        target.cells[place, cell] = source.cells[node, cell]
    for fact in range(FACTS):
        target.facts[place, fact] = source.facts[node, fact]
    target.cost[place] = source.cost[node]


@borrowing
def _least(cost: Floats, count: int, wanted: int, values: Floats) -> float:
    """The `wanted`-th least of the first `count` costs, by Wirth's selection. numba's own takes seconds to compile."""
    for node in range(count):
        values[node] = cost[node]
    low, high, k = 0, count - 1, wanted - 1
    while low < high:
        pivot, left, right = values[k], low, high
        while left <= right:
            while values[left] < pivot:
                left += 1
            while pivot < values[right]:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        low, high = (left if right < k else low), (right if k < left else high)
    return float(values[k])


@borrowing
def _thin(pool: Nodes, count: int, width: int, costs: Floats) -> tuple[int, float]:
    """Keep the `width` cheapest. Returns how many there are, and the cost that a newcomer must beat."""
    if count <= width:
        return count, np.inf
    limit, kept = _least(pool.cost, count, width, costs), 0
    for node in range(count):
        if pool.cost[node] <= limit and kept < width:
            _copy(pool, node, pool, kept)
            kept += 1
    return kept, limit


@compiled
def step(*arguments: Any) -> int:
    """`_expand` for Python, which cannot call a function that counts no references."""
    return _expand(*arguments)


@borrowing
def _expand(
    tables: Tables,
    aim: Aim,
    beam: Nodes,
    count: int,
    spawnable: int,
    floor: int,
    salt: np.uint64,
    pool: Nodes,
    ending: Ints,
    scratch: Scratch,
) -> int:
    """Fill `pool` with the best children of the first `count` nodes: half as many as it can hold.

    `spawnable` has a bit for each rank that may spawn. `ending` gets the facts of a game end that beats its SCORE.
    Returns the number of children.
    """
    size, width = len(tables.distance), len(pool.cost) // 2
    board, slid, made, next_place, costs, seen = scratch
    board_words, words = board.view(np.uint64), slid.view(np.uint64)
    filled, limit = 0, np.inf
    for node in range(count):
        for cell in range(size):
            board[cell] = beam.cells[node, cell]
        last_slide, old_stock, old_top = beam.facts[node, SLIDE], beam.facts[node, STOCK], beam.facts[node, TOP]
        is_root, in_lanes = last_slide == NONE, tables.spawns_in_lanes
        first_lane = tables.first_lanes[last_slide]
        for spot in range(1 if is_root else tables.first_lanes[last_slide + 1] - first_lane if in_lanes else size):
            cell = spot
            if in_lanes and not is_root:
                cell = tables.lane_cells[tables.lane_starts[first_lane + spot + 1] - 1]
            if not is_root and (board[cell] or (in_lanes and not beam.facts[node, MOVED] >> spot & 1)):
                continue
            for option in range(1 if is_root else tables.spawns.shape[2]):
                spawn, stock = 0, old_stock
                if not is_root:
                    spawn, stock = (
                        tables.spawns[old_stock, old_top, option] & 255,
                        tables.spawns[old_stock, old_top, option] >> 8,
                    )
                    if not spawn:
                        break
                    if not spawnable >> spawn & 1:
                        continue
                    board[cell] = spawn
                top = _highest(board, size)
                score = _total(tables.points, board, size) if tables.scores_board else beam.facts[node, SCORE]
                if aim.kind == HIGHEST_SCORE and score > ending[SCORE]:
                    _note(ending, score, node, cell, spawn, NONE)
                over = True
                for direction in range(len(tables.first_lanes) - 1):
                    for index in range(len(words)):
                        words[index] = board_words[index]
                    moved, points = _slide(tables, slid, direction, made)
                    if not moved:
                        continue
                    key, over = salt, False
                    for word in words:
                        key = mixed(key, word)
                    if in_lanes:
                        key += np.uint64(direction >> 2)  # the word has room for four directions
                        key = mixed(key, np.uint64(((moved << 2 | direction & 3) << 16 | stock) << 6 | top))
                    if not _is_new(seen, key):
                        continue
                    new_score = _total(tables.points, slid, size) if tables.scores_board else score + points
                    new_top = _highest(slid, size)
                    if new_score > aim.score_cap or (floor and _mass(tables, slid, floor) < aim.wanted_mass):
                        continue
                    if new_top >= tables.final_rank:
                        if aim.kind == HIGHEST_SCORE and new_score > ending[SCORE]:
                            _note(ending, new_score, node, cell, spawn, direction)
                        continue
                    cost = _total(aim.tile_cost, slid, size) + _pairs(tables, aim, slid) + aim.score_cost * new_score
                    if aim.kind == SURVIVE:
                        cost += _off_snake(tables, aim, slid, new_top, next_place)
                    cost += (key >> np.uint64(40)) / 2.0**24 * (aim.relative_noise * cost + aim.absolute_noise)
                    if cost >= limit:
                        continue
                    for place in range(size):
                        pool.cells[filled, place] = slid[place]
                    facts = pool.facts
                    facts[filled, STOCK], facts[filled, TOP], facts[filled, SCORE] = stock, top, new_score
                    facts[filled, SLIDE], facts[filled, MOVED], facts[filled, PARENT] = direction, moved, node
                    facts[filled, SPAWN_CELL], facts[filled, SPAWN_RANK], pool.cost[filled] = cell, spawn, cost
                    filled += 1
                    if filled == 2 * width:
                        filled, limit = _thin(pool, filled, width, costs)
                if over and aim.kind == LOWEST_END and score < ending[SCORE] and not _pairs(tables, aim, board):
                    _note(ending, score, node, cell, spawn, NONE)
            if not is_root:
                board[cell] = 0
    return _thin(pool, filled, width, costs)[0]
