"""What the tests of `toolkit.reach` share. The backward step here uses nothing but the forward rules."""

from functools import cache
from itertools import combinations, product

import numpy as np

from toolkit.games import DIRECTIONS, Board, get_rules
from toolkit.games.board import transposed
from toolkit.reach.coverage import searched_game
from toolkit.reach.deciding import at_a_glance, conclusion, start_search
from toolkit.reach.kernels import CELL, LINK, RANK, SLIDE
from toolkit.reach.kernels.searches import exhaust
from toolkit.reach.kernels.step import workspace
from toolkit.reach.tables import board_of, tables, words
from toolkit.states import state_layers

RULES = get_rules()
TILES = RULES.tiles
_SCRATCH, _OUT = (np.zeros(array.shape, np.int64) for array in workspace())


def game_of(rows, cols, p4=None):
    return searched_game(get_rules(p4=p4), rows, cols)


def decided(board, game, hint=()):
    """As `decide`, without its thread and its clock."""
    if (decision := at_a_glance(board, game, hint)) is None:
        search = start_search(board, game, hint)
        while not search.finished:
            search.step()
        decision = conclusion(search, "", hint)
    return decision


def all_boards(rows, cols, top_rank, tiles=TILES):
    lines = list(product(range(top_rank + 1), repeat=cols))
    return (Board(grid, tiles) for grid in product(lines, repeat=rows))


def enumerated(rows, cols, p4=None):
    """One board of each class that play reaches."""
    return {board for layer in state_layers(rows, cols, get_rules(p4=p4)) for board in layer.boards()}


@cache
def played_out(rows, cols, p4=None):
    """Every state of a tiny game, by the plain rules alone."""
    rules = get_rules(p4=p4)
    seen = {state for _, state in rules.openings(rows, cols)}
    waiting = list(seen)
    while waiting:
        state = waiting.pop()
        later = {new for after in rules.slides(state.board).values() for _, new in rules.spawns(state, after)} - seen
        seen |= later
        waiting += later
    return {state.board for state in seen}


def _predecessor_nodes(after, game):
    """What the step leaves in its output array when the exhaustive search's own kernel expands this afterstate."""
    nodes, keys, slots = np.zeros((2, 4), np.int64), np.zeros((2, 2), np.int64), np.zeros(4, np.int32)
    nodes[1, :2] = words(after, game)
    exhaust(tables(game), nodes[:0], nodes, keys, slots, 1, 2, 2, _SCRATCH, _OUT)
    end = next(end for end in (256, 4096, len(_OUT)) if not _OUT[end - 1, LINK])  # no link is 0
    found = _OUT[: np.count_nonzero(_OUT[:end, LINK])].copy()
    _OUT[:end] = 0
    return found


def compiled_predecessors(after, game):
    """(earlier afterstate, cell, rank, direction) for each."""
    return [
        (board_of(node, game), divmod(link >> CELL & 15, game.stride), link >> RANK & 3, DIRECTIONS[link >> SLIDE & 3])
        for node in _predecessor_nodes(after, game).tolist()
        for link in [node[LINK]]
    ]


def lists_predecessor(after, earlier, game):
    return (_predecessor_nodes(after, game)[:, :2] == words(earlier, game)).all(axis=1).any()


@cache
def _lines_before(lane):
    """Of all lines whose tiles are those of the lane or their halves, in that order, those that slide into it."""
    before = []
    for parts in product(*([(rank,), (rank - 1, rank - 1)][: 1 + (rank > 1)] for rank in lane if rank)):
        tiles = sum(parts, ())
        for places in combinations(range(len(lane)), len(tiles)):
            before.append(tuple(tiles[places.index(place)] if place in places else 0 for place in range(len(lane))))
    return [line for line in before if RULES.slide_rule(line, TILES)[0] == lane]


def is_packed(board):
    """Some slide moves nothing once no two tiles are equal."""
    numbers = iter(range(1, 99))
    distinct = Board(tuple(tuple(rank and next(numbers) for rank in line) for line in board.ranks), TILES)
    directions = 2 if 1 in board.shape and max(board.shape) > 4 else 4  # as `ShapedGame.directions`
    return bool(board.top_rank) and len(RULES.slides(distinct)) < directions


def without_a_spawn(state, game):
    cells = product(*map(range, state.shape))
    boards = (state.with_ranks({(row, col): 0}) for row, col in cells if state.ranks[row][col] in game.spawns)
    return filter(is_packed, boards)


def obeys_invariants(after, game):
    """The envelope and the supply, written out again from their proofs."""
    ranks, low, high = sorted(after.tile_ranks(), reverse=True), game.spawns[0], game.spawns[-1]
    return all(
        low <= rank <= game.cells + high - place
        and sum(2**other for other in ranks if other < rank) >= (rank - high - 1) * 2**low
        for place, rank in enumerate(ranks, 1)
    )


def plain_predecessors(after, game):
    found = set()
    for direction in DIRECTIONS:
        turn, step = transposed if direction in "UD" else tuple, -1 if direction in "RD" else 1
        lanes = [line[::step] for line in turn(after.ranks)]
        for lines in product(*(_lines_before(lane) for lane in lanes)):
            state = Board(turn(line[::step] for line in lines), TILES)
            if state != after:
                found |= {earlier for earlier in without_a_spawn(state, game) if obeys_invariants(earlier, game)}
    return found


def history(record):
    """(state, afterstate) for each move of a game, and then (the last state, None)."""
    rules, rank = record.rules, record.rules.tiles.rank
    board = rules.empty_board(*record.shape).with_ranks({(row, col): rank(value) for row, col, value in record.start})
    for direction, ((row, col, value),) in record.moves:
        after = rules.slide(board, direction).board
        yield board, after
        board = after.with_ranks({(row, col): rank(value)})
    yield board, None
