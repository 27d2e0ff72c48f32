"""The claims of kylen314's post on Threes! that can be computed, in our own words.

The post describes the app, which is our game `threes`. Its author's own web version is `threes-kylen314`.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import product

from toolkit.games import Rules, State, random_game
from toolkit.papers.claims import Claim, Difference
from toolkit.papers.computations import Computations
from toolkit.papers.observing import (
    bonuses_per_card,
    deck_counts,
    hints,
    merged,
    moved_lanes,
    seeded_steps,
    slid_row,
    spawn_odds,
)
from toolkit.papers.results import Value, yes_or_no
from toolkit.replay import replay

APP, OWN = "threes", "threes-kylen314"
_WHITES = [3 * 2**power for power in range(12)]  # to 6144
_SEEDS_FOR_A_LOW_SCORE = 100


def _cells_moved(rules: Rules) -> int:
    """The most by which a tile that has room moves."""
    return max(place - slid_row(rules, [0] * place + [1], "L").index(1) for place in (1, 2, 3))


def _all_that_can_move_do(rules: Rules) -> bool:
    return slid_row(rules, [0, 1, 0, 2], "L") == [1, 0, 2, 0] and slid_row(rules, [6, 3, 0, 1], "L") == [6, 3, 1, 0]


def _others_merge_if_equal(rules: Rules) -> bool:
    pairs = [(one, other) for one, other in product([1, 2, *_WHITES], repeat=2) if one + other != 3]
    return all(merged(rules, one, other) == 2 * one * (one == other >= 3) for one, other in pairs)


def _points(rules: Rules, tiles: list[int]) -> list[int]:
    return [rules.score(rules.board([[tile, 0]])) for tile in tiles]


def _powers_of_three(rules: Rules) -> bool:
    tiles = [*_WHITES, 2 * _WHITES[-1]]
    return _points(rules, tiles) == [3**k for k in range(1, len(tiles) + 1)]


def _spawns_in_moved_lanes(rules: Rules) -> bool:
    return all(set(rules.spawn_cells(step.after)) == moved_lanes(step) for step in seeded_steps(rules))


def _lanes_are_equally_likely(rules: Rules) -> bool:
    steps = [(moved_lanes(step), spawn_odds(rules, step)[0]) for step in seeded_steps(rules)[::5]]
    return all(odds == dict.fromkeys(lanes, Fraction(1, len(lanes))) for lanes, odds in steps)


def _shown_cards(rules: Rules) -> list[int]:
    return [hint[0] for hint in hints(rules, 3) if len(hint) == 1]


def _bonus_is_hidden(rules: Rules) -> bool:
    """At 192 it is a 6, a 12 or a 24."""
    large = [hint for hint in hints(rules, 192) if max(hint) > 3]
    return len(large) == 1 and len(large[0]) > 1 and min(large[0]) > 3


def _cards_per_bonus(rules: Rules) -> Value:
    if not (bonuses := bonuses_per_card(rules, _WHITES[-1])):
        return "no bonus"
    return int(1 / bonuses) if bonuses.numerator == 1 else float(1 / bonuses)


def _first_bonus(run: Computations) -> str:
    least = min(top for top in _WHITES if bonuses_per_card(run.rules(OWN), top))
    return f"Only once the board holds a {least}, so that an eighth of it is a 6. Until then there is no bonus at all."


def _least_ratio(rules: Rules) -> Value:
    """Of the largest tile to a bonus."""
    ratios = [top // tile for top in _WHITES for hint in hints(rules, top) for tile in hint if tile > 3]
    return min(ratios) if ratios else "no bonus"


def _ends_in_the_thirties(rules: Rules) -> bool:
    def fewest_points(state: State, directions: Sequence[str]) -> str:
        slides = rules.slides(state.board)
        return min(directions, key=lambda direction: slides[direction].points)

    games = (random_game(4, 4, rules, seed=seed, policy=fewest_points) for seed in range(_SEEDS_FOR_A_LOW_SCORE))
    return any(verdict.over and 30 <= verdict.score < 40 for verdict in map(replay, games))


def _checkerboard(game: str) -> Difference:
    def theirs(run: Computations, ours: int) -> int:
        games = [run.attained(f"{game}-4x4-min-score{kind}") for kind in ("", "-checkerboard")]
        lowest, checkerboard = (sum(line.count(3) for line in one.verdict.board.values) for one in games)
        return ours + 3 * (checkerboard - lowest)

    return Difference(
        "The post gives no derivation. Its figure is right if no two of the 1s and 2s may touch at the end, but the "
        "rules let equal ones touch. Checked: the referee has replayed a game of each kind, each reaches its proved "
        "bound, and the extra 3s of the checkerboard make up the difference.",
        theirs,
    )


def _lowest(game: str, board: str) -> Callable[[Computations], Value]:
    return lambda run: run.attained(f"{game}-{board}-min-score").verdict.score


_BATCHES = Difference(
    "The makers have not published the odds. Our model of the app follows two programs that were written from "
    "watching it, in which each draw is a bonus with the odds 1/21: one for 20 cards on average, at no fixed "
    "interval. Checked: the dealer of kylen314's own version gives the published figure.",
    lambda run, ours: float(ours * bonuses_per_card(run.rules(APP), 48) / bonuses_per_card(run.rules(OWN), 48)),
)


def _rule(quantity: str, published: str, observe: Callable[[Rules], Value], game: str = APP) -> Claim:
    name = "Threes!" if game == APP else "kylen314's version"
    return Claim("K", f"{name}: {quantity}", published, lambda run: observe(run.rules(game)))


def _holds(quantity: str, check: Callable[[Rules], bool]) -> Claim:
    return _rule(quantity, "yes", lambda rules: yes_or_no(check(rules)))


CLAIMS = (
    Claim("K", "Threes! 4x4: lowest score", "24", _lowest(APP, "4x4"), _checkerboard(APP)),
    Claim("K", "kylen314's version 4x4: lowest score", "24", _lowest(OWN, "4x4"), _checkerboard(OWN)),
    Claim(
        "K",
        "Threes! 5x5: lowest score",
        "24",
        _lowest(APP, "5x5"),
        condition="The post states 24 for 4x4, and only mentions a 5x5 game. There it is right if the opening too is "
        "dealt from the deck: a full board then takes two whole decks, with their eight 3s.",
    ),
    _holds("a game can end on 30 to 39 points", _ends_in_the_thirties),
    _holds("the card 3·2^(k-1) scores 3^k", _powers_of_three),
    _rule("points of a 1 and of a 2", "0; 0", lambda rules: _points(rules, [1, 2])),
    _rule("cells that a tile moves", "1", _cells_moved),
    _holds("every tile that can move does", _all_that_can_move_do),
    _rule("what 1 and 2, and 2 and 1, make", "3; 3", lambda rules: [merged(rules, 1, 2), merged(rules, 2, 1)]),
    _holds("else just equal tiles merge, and double", _others_merge_if_equal)._replace(
        condition="Only from 3 on. Two 1s do not merge, nor do two 2s, as the post notes further down."
    ),
    _holds("a tile spawns at the end of a lane that moved", _spawns_in_moved_lanes),
    _holds("that lane is chosen at random", _lanes_are_equally_likely),
    _rule("the cards that the hint shows", "1; 2; 3", _shown_cards),
    _rule("cards in a deck; its 1s, 2s and 3s", "12; 4; 4; 4", deck_counts)._replace(
        condition="Counted from the first of the nine opening cards, and without bonuses. In kylen314's own version "
        "the opening comes from no deck."
    ),
    _rule("cards for each bonus", "24", _cards_per_bonus)._replace(difference=_BATCHES),
    _rule("cards for each bonus", "24", _cards_per_bonus, OWN)._replace(condition=_first_bonus),
    _holds("the hint shows a bonus, but not its value", _bonus_is_hidden)._replace(
        condition='In the early app. The later one lists up to three values (bonus_hint="later").'
    ),
    _rule("largest tile over a bonus, at the least", "8", _least_ratio),
    _rule("largest tile over a bonus, at the least", "8", _least_ratio, OWN),
)
