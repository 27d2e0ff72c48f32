"""Naive searches over the plain rules, for the faster or cleverer code to agree with."""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from math import inf
from operator import mul


def naive_layers(rows, cols, rules, target=None, max_sum=None):
    """By tile sum: every reachable board, without symmetry, and the afterstates."""

    def counts(board):
        return (target is None or board.max_tile < target) and (max_sum is None or board.tile_sum <= max_sum)

    boards, afterstates = defaultdict(set), defaultdict(set)
    waiting = [state.board for _, state in rules.openings(rows, cols)]
    while waiting:
        board = waiting.pop()
        if not counts(board) or board in boards[board.tile_sum]:
            continue
        boards[board.tile_sum].add(board)
        for after in rules.slides(board).values():
            if counts(after.board) and after.board not in afterstates[board.tile_sum]:
                afterstates[board.tile_sum].add(after.board)
                cells = rules.spawn_cells(after)
                waiting += [after.board.with_ranks({cell: rank}) for cell in cells for rank, _ in rules.dealer.odds]
    return boards, afterstates


def classes(boards):
    return {board.canonical() for board in boards}


def naive_states(rows, cols, rules, target=None, max_sum=None):
    """Every reachable state with its deck and hint, without symmetry."""
    found, waiting = set(), [state for _, state in rules.openings(rows, cols)]
    while waiting:
        state = waiting.pop()
        state = state._replace(stock=rules.dealer.settled(state.stock))
        board = state.board
        if state not in found and board.max_tile < (target or inf) and board.tile_sum <= (max_sum or inf):
            found.add(state)
            waiting += [other for after in rules.slides(board).values() for _, other in rules.spawns(state, after)]
    return found


class NaiveSearch:
    """Memoised expectimax, minimax and maximax, with each slide's own points. Shares nothing with toolkit.solve."""

    def __init__(self, rules, tiles, number=Fraction, symmetric=False):
        self.rules, self.tiles, self.number, self.symmetric = rules, tiles, number, symmetric
        self.state = cache(self.state)

    def dealt(self, options):
        odds, values = zip(
            *((self.number(odds), self.state(self.reduced(state))) for odds, state in options), strict=True
        )
        means = [sum(map(mul, odds, column)) for column in zip(*(value["random"] for value in values), strict=True)]
        picks = {"guaranteed_tile": min, "max_score": max, "min_score": min}
        return {"random": means, **{key: pick(value[key] for value in values) for key, pick in picks.items()}}

    def reduced(self, state):
        return state._replace(board=state.board.canonical()) if self.symmetric else state

    def slides(self, state):
        found = {}
        for direction, after in self.rules.slides(state.board).items():
            found[direction] = value = self.dealt(self.rules.spawns(state, after))
            points = 0 if self.rules.scores_board else after.points
            value["random"][0] += points
            value["max_score"] += points
            value["min_score"] += points
        return found

    def state(self, state):
        board, slides = state.board, self.slides(state).values()
        if not slides:
            score, wins = self.rules.score(board), [int(board.max_tile >= tile) for tile in self.tiles]
            return {"random": [score, *wins], "guaranteed_tile": board.max_tile, "max_score": score, "min_score": score}
        picks = {"guaranteed_tile": max, "max_score": max, "min_score": min}
        best = list(map(max, zip(*(slide["random"] for slide in slides), strict=True)))
        return {"random": best, **{key: pick(slide[key] for slide in slides) for key, pick in picks.items()}}


def figures(found):
    """A solution's figures as a flat list, or those of a naive search."""
    if isinstance(found, dict):
        return [*found["random"], found["guaranteed_tile"], found["max_score"], found["min_score"]]
    return [
        found.expected_score,
        *found.win_probability.values(),
        found.guaranteed_tile,
        found.max_score,
        found.min_score,
    ]
