"""The claims of the Wikipedia article on 2048 that can be computed, in our own words."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

from toolkit.errors import CheckFailed
from toolkit.games import Board, Record, Rules, get_rules
from toolkit.papers.claims import Claim, Difference
from toolkit.papers.computations import Computations
from toolkit.papers.observing import merged, run_reduction, seeded_games, seeded_steps, slid_row, spawn_odds
from toolkit.papers.results import Value, yes_or_no
from toolkit.plots.common import shape_text
from toolkit.replay import Replay, replay
from toolkit.solve import solve

PERFECT = "2048-4x4-max-score"
_SOLVED = ((1, 2), (1, 3), (1, 4), (2, 2), (2, 3))
_WITNESSED = ((2, 4), (3, 3), (3, 4), (4, 4))
_FORMULAS = ("p cnf 2 2\n1 2 0\n-1 0\n", "p cnf 2 3\n1 2 0\n-1 0\n-2 0\n")  # the first alone is satisfiable
# Of both, 1 2 and -1 -2 are solutions. Only in the first does a third lie between them, one flip from each.
_FLIPS = ("p cnf 2 1\n1 -2 0\n", "p cnf 2 2\n1 -2 0\n-1 2 0\n")


def spawned_fours(record: Record) -> int:
    return record.dealt.count(4)


SPAWNED_FOURS = Difference(
    "The published figure scores the last board as if every tile were built from 2s, but no game gets there without "
    "spawned 4s. Checked: ours, plus 4 for each 4 that spawns in the perfect game, is the published figure.",
    lambda run, ours: ours + 4 * spawned_fours(run.attained(PERFECT).record),
)


def _top_tiles_follow_the_formula(run: Computations) -> Value:
    """Small games are solved whole. On larger boards a game reaches the proved bound on the score, and so the tile."""
    tops = {}
    for shape in _SOLVED:
        work = partial(solve, *shape, run.rules("2048"), objective="win", **run.machine)
        chances = run.once(f"solving {shape_text(shape)} for every tile", work).win_probability
        tops[shape] = max(tile for tile, chance in chances.items() if chance)
    for rows, cols in _WITNESSED:
        tops[rows, cols] = run.attained(f"2048-{rows}x{cols}-max-score").verdict.max_tile
    return yes_or_no(all(top == 2 ** (rows * cols + 1) for (rows, cols), top in tops.items()))


def _cost_of_a_four(run: Computations) -> Value:
    """The last board would have scored (k-1)·2^k for each tile 2^k, had only 2s spawned."""
    games = [(record, replay(record)) for record in seeded_games(run.rules("2048"))]
    costs = set()
    for record, verdict in [*games, (run.attained(PERFECT).record, run.attained(PERFECT).verdict)]:
        lost = sum((tile.bit_length() - 2) * tile for line in verdict.board.values for tile in line) - verdict.score
        if fours := spawned_fours(record):
            costs.add(lost // fours if lost % fours == 0 else lost / fours)
    return costs.pop() if len(costs) == 1 else "it varies"


def _fours_counted(run: Computations) -> str:
    fours = spawned_fours(run.attained(PERFECT).record)
    return (
        f"Only for each 4 beyond the first {fours}, and on the same last board. The highest score already pays for "
        f"{fours}, without which no game gets that far."
    )


def _odds(rules: Rules) -> Value:
    shares = [100 * spawn_odds(rules, seeded_steps(rules)[0])[1][tile] for tile in (2, 4)]
    return list(map(int, shares)) if all(share.denominator == 1 for share in shares) else "; ".join(map(str, shares))


def _directions(rules: Rules) -> int:
    return len({step.move.direction for step in seeded_steps(rules)})


def _slides_to_the_wall(rules: Rules) -> bool:
    return slid_row(rules, [0, 2, 0, 4], "L") == [2, 4, 0, 0] and slid_row(rules, [2], "R") == [0, 0, 0, 2]


def _equals_merge(rules: Rules) -> bool:
    tiles = [rules.tiles.value(rank) for rank in range(1, 18)]
    return all(merged(rules, one, other) == (one + other) * (one == other) for one in tiles for other in tiles)


def _spawns_on_free_cells(rules: Rules) -> bool:
    steps = seeded_steps(rules)
    return all(len(step.move.spawns) == 1 for step in steps) and all(
        set(spawn_odds(rules, step)[0]) == set(step.after.board.empty_cells()) for step in steps[::10]
    )


def _idle_slides_are_no_moves(rules: Rules) -> bool:
    corner = rules.board([[2, 4, 0, 0], *[[0] * 4] * 3])
    return set(rules.slides(corner)) == {"R", "D"}


def _merges_score_their_tile(rules: Rules) -> bool:
    def score(row: list[int]) -> int:
        after = rules.slides(rules.board([[*row, 0]]))["L"]
        return rules.score(after.board, after.points)

    return score([0, 2, 4]) == 0 and score([2, 2, 8, 8]) == 4 + 16 and score([1024, 1024, 4]) == 2048


def _ends_when_stuck(rules: Rules) -> bool:
    def stuck(board: Board) -> bool:
        lines = [*board.values, *zip(*board.values, strict=True)]
        return all(one and other and one != other for line in lines for one, other in pairwise(line))

    boards = [*(step.before for step in seeded_steps(rules)), *(replay(game).board for game in seeded_games(rules))]
    return all(rules.is_over(board) == stuck(board) for board in boards)


def _goes_on_after_2048(run: Computations) -> Value:
    verdict = replay(replace(run.attained("2048-4x4-fewest-moves-2048").record, rules=run.rules("2048")), new_game=True)
    return yes_or_no(verdict.legal and verdict.max_tile == 2048 and not verdict.over)


def _answers(
    run: Computations, module: str, instances: Sequence[tuple[list[str], str]], won: Callable[[Any, Replay], bool]
) -> str:
    """A yes counts only if its game is an ordinary one of 2048 that has `won`."""
    answers = []
    for number, (arguments, given) in enumerate(instances, 1):
        step = f"running reductions.{module} on instance {number}"
        said, game = run.once(step, partial(run_reduction, module, arguments, given))
        ordinary = game and game.legal and game.spawns == "rules" and game.rules == get_rules("2048")
        if said["answer"] == "yes" and not (game and ordinary and won(said, game)):
            raise CheckFailed(f"reductions.{module} says yes, but the referee finds no such game in its record")
        answers.append(said["answer"])
    return "; ".join(answers)


def _np_hard(run: Computations) -> str:
    instances = [(["-", "--construction", "compact"], formula) for formula in _FORMULAS]
    return _answers(run, "nphard", instances, lambda said, game: bool(game.max_tile == said["target"]))


def _pspace_hard(run: Computations) -> str:
    """Four rounds are enough for any walk among four assignments. The no must be shown on the board itself."""
    arguments = ["-", "--from", "1 2", "--to=-1 -2", "--rounds", "4", "--stage", "board"]
    instances = [(arguments, formula) for formula in _FLIPS]
    return _answers(run, "pspace.real", instances, lambda said, game: bool(game.board.to_json() == said["goal"]))


def _in_pspace(run: Computations) -> str:
    goals = "8 4/2 .", "8 ./. ."  # after a move there are two tiles at least
    instances = [(["2 2/. .", "--goal", goal, "--depth", "2"], "") for goal in goals]
    return _answers(run, "pspace.membership", instances, lambda said, game: game.board.inline() == goals[0])


def _rule(quantity: str, published: str, observe: Callable[[Rules], Value]) -> Claim:
    return Claim("W", f"2048: {quantity}", published, lambda run: observe(run.rules("2048")))


def _holds(quantity: str, check: Callable[[Rules], bool]) -> Claim:
    return _rule(quantity, "yes", lambda rules: yes_or_no(check(rules)))


def _row(direction: str, rules: Rules) -> Value:
    return [tile for tile in slid_row(rules, [4, 4, 4], direction) if tile]


CLAIMS = (
    Claim("W", "4x4: highest score", "3,932,100", lambda run: run.attained(PERFECT).verdict.score),
    Claim("W", "4x4: points that a spawned 4 takes off it", "4", _cost_of_a_four, condition=_fours_counted),
    Claim("W", "4x4: largest tile", "131,072", lambda run: run.attained(PERFECT).verdict.max_tile),
    Claim(
        "W",
        "m x n: the largest tile is 2^(mn+1)",
        "yes",
        _top_tiles_follow_the_formula,
        condition="Only if 4s can spawn. No game passes that tile on any board, but we have games that make it just "
        f"for {len(_SOLVED + _WITNESSED)} shapes up to 4x4. Our copy of the article lacks the formula itself; this is "
        "the one that gives its 131,072.",
    ),
    Claim("W", "2048: a game can make 2048, and go on", "yes", _goes_on_after_2048),
    _rule("odds of a 2 and of a 4, in percent", "90; 10", _odds),
    _rule("directions", "4", _directions),
    _holds("tiles slide as far as they can", _slides_to_the_wall),
    _holds("just equal tiles merge, into their sum", _equals_merge),
    _holds("one tile spawns, on any free cell", _spawns_on_free_cells),
    _holds("a slide that changes nothing is no move", _idle_slides_are_no_moves),
    _rule("4 4 4 after a slide left", "8; 4", partial(_row, "L")),
    _rule("4 4 4 after a slide right", "4; 8", partial(_row, "R")),
    _holds("a merge scores the tile that it makes", _merges_score_their_tile),
    _holds("the game ends just when nothing can move", _ends_when_stuck),
    Claim(
        "W",
        "NP-hard: a true and a false formula as boards",
        "yes; no",
        _np_hard,
        condition="For boards of any size, from a position that is given and need not follow from an opening. The "
        "reduction is our own, not that of the cited paper, and two instances test it but prove nothing: "
        "docs/hardness.md has the proof.",
    ),
    Claim(
        "W",
        "PSPACE-hard: a true and a false instance as boards",
        "yes; no",
        _pspace_hard,
        condition="For boards of any size, from a position that is given, and if the question is whether some luck "
        "with the spawns leads to the goal. The reduction is our own, not that of the cited paper, and two instances "
        "test it but prove nothing: docs/hardness.md has the proof.",
    ),
    Claim("W", "in PSPACE: a goal in and one out of reach, as QBFs", "yes; no", _in_pspace),
)
