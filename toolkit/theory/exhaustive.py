"""The true extremes of a tiny game, by complete search over the plain rules."""

from collections import defaultdict
from math import log2
from typing import NamedTuple

from toolkit.games import Rules, State
from toolkit.theory.envelope import rank_envelope, spawn_ranks

# The largest games on which the search takes seconds: with a deck, by their cells; else by their boards, such as 2x3's.
MAX_CELLS_WITH_DECK, MAX_BOARDS = 4, 8**6


class _Paths(NamedTuple):
    """The extremes over all ways to one state."""

    least_points: int
    most_points: int
    fewest_moves: int
    most_moves: int

    def joined(self, other: "_Paths") -> "_Paths":
        return _Paths(min(self[0], other[0]), max(self[1], other[1]), min(self[2], other[2]), max(self[3], other[3]))


def is_searchable(rows: int, cols: int, rules: Rules) -> bool:
    """For rules that the closed forms cover."""
    cells = len(rules.on(rows, cols))
    if rules.cards:
        return cells <= MAX_CELLS_WITH_DECK
    contents = rank_envelope(cells, rules)[0] - spawn_ranks(rules)[0] + 2  # of one cell, which may be empty
    return cells * log2(contents) <= log2(MAX_BOARDS)


def search_extremes(rows: int, cols: int, rules: Rules) -> dict[str, int]:
    """Each figure by its name in the table of bounds. The fewest moves are to that tile, or a larger one."""
    layers: dict[int, dict[State, _Paths]] = defaultdict(dict)

    def arrive(state: State, paths: _Paths) -> None:
        state = state._replace(board=state.board.canonical())
        layer = layers[state.board.tile_sum]
        layer[state] = layer.get(state, paths).joined(paths)

    for _, state in rules.openings(rows, cols):
        arrive(state, _Paths(0, 0, 0, 0))
    final_scores, fewest_moves, most_moves, tile_sum = set(), dict[int, int](), 0, 0
    while layers:
        tile_sum = min(layers)
        for state, (least, most, fewest, longest) in layers.pop(tile_sum).items():
            board, slides = state.board, rules.slides(state.board)
            fewest_moves[board.top_rank] = min(fewest, fewest_moves.get(board.top_rank, fewest))
            most_moves = max(most_moves, longest)
            if not slides:
                final_scores |= {rules.score(board, least), rules.score(board, most)}
            for after in slides.values():
                paths = _Paths(least + after.points, most + after.points, fewest + 1, longest + 1)
                for _, following in rules.spawns(state, after):
                    arrive(following, paths)
    top = max(fewest_moves)
    for rank in range(top - 1, 0, -1):
        fewest_moves[rank] = min(fewest_moves[rank + 1], fewest_moves.get(rank, most_moves))
    return {
        "max_tile": rules.tiles.value(top),
        "max_score": max(final_scores),
        "max_sum": tile_sum,
        "max_moves": most_moves,
        "fewest_moves_to_max_tile": fewest_moves[top],
        "min_score": min(final_scores),
        **{f"fewest_moves_to_{rules.tiles.label(rank)}": moves for rank, moves in fewest_moves.items()},
    }
