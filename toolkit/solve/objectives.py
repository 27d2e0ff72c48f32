"""What a player may aim for. Each objective is the worth of the final board, and a way of dealing."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, partial
from itertools import takewhile
from operator import le

from toolkit.errors import InputError
from toolkit.formats.numbers import read_number
from toolkit.formats.text import place, quoted
from toolkit.games import Board, Rules
from toolkit.games.contract import merges_in_pairs
from toolkit.games.tiles import Tiles

Number = float | Fraction
SPAWNS = ("random", "hostile", "helpful")
TIE = 1e-13  # floats this close, relative to their size, differ only by rounding
WINS = "win"  # as a name: the chance of every tile
GROUPS = {"all": ("score", "guarantee", "max_score", "min_score", WINS), "extremes": ("max_score", "min_score")}
REGULAR_RANKS = 256  # how many tiles `is_regular` checks; a given board holds lower ones
WINS_BELOW_A_BOARD = 20  # how many of the tiles that a given board has passed are listed


@dataclass(frozen=True)
class Objective:
    """The player makes the most of the final board's worth. `spawns` says who places the new tiles."""

    name: str
    key: str  # in JSON, and as an attribute of `Figures`
    spawns: str
    worth: Callable[[int], int] = field(compare=False)  # of a tile, by its rank
    adds: bool = False  # a board is worth the sum of its tiles, not the best of them
    earned: bool = False  # only merges count, so a tile's worth is taken off when it spawns
    sign: int = 1  # -1 if `worth` is the negative of a figure that is to be kept low
    wins_at: int = 0  # the rank whose making settles the objective
    reward: int = 0  # for each point of a slide, in a game whose final board does not tell its score

    def final(self, board: Board) -> int:
        return (sum if self.adds else max)(map(self.worth, board.tile_ranks()))

    def cost(self, rank: int) -> int:
        return self.worth(rank) if self.earned else 0

    def gain(self, value: Number, board: Board) -> Number:
        """A value less what `board` held from the start."""
        if not self.earned:
            return value
        gain = value - self.final(board)
        return 0.0 if isinstance(gain, float) and abs(gain) <= TIE * abs(float(value)) else gain


def catalogue(rules: Rules) -> dict[str, Objective]:
    """The objectives other than wins."""
    points, earned, reward = rules.tiles.points, False, 0
    if not rules.scores_board:
        earned, reward = True, int(not is_regular(rules))
        points = _nothing if reward else partial(built_points, rules.tiles)
    objectives = [
        Objective("score", "expected_score", "random", points, True, earned, reward=reward),
        Objective("guarantee", "guaranteed_tile", "hostile", rules.tiles.value),
        Objective("max_score", "max_score", "helpful", points, True, earned, reward=reward),
        Objective("min_score", "min_score", "helpful", partial(_negated, points), True, earned, -1, reward=-reward),
    ]
    return {objective.name: objective for objective in objectives}


def _nothing(rank: int) -> int:
    return 0


def _negated(worth: Callable[[int], int], rank: int) -> int:
    return -worth(rank)


def win(rules: Rules, rank: int) -> Objective:
    name = f"{WINS}:{rules.tiles.label(rank)}"
    return Objective(name, "win_probability", "random", partial(le, rank), wins_at=rank)


def _parts(tiles: Tiles, rank: int) -> list[tuple[int, int]]:
    """The pairs that merge into a tile, the larger first. Their values add up to its own."""
    value = tiles.value(rank)
    larger = takewhile(lambda part: 2 * tiles.value(part) >= value, range(rank - 1, 0, -1))
    pairs = [(part, tiles.rank_at_most(value - tiles.value(part))) for part in larger]
    return [pair for pair in pairs if pair[1] and rank in (tiles.merge(*pair), tiles.merge(*pair[::-1]))]


def is_regular(rules: Rules) -> bool:
    """Whether each tile is built in one way only, from the tile before it and another, as in all shipped games."""
    return merges_in_pairs(rules) and _is_regular(rules.tiles)


@cache
def _is_regular(tiles: Tiles) -> bool:
    return all([larger for larger, _ in _parts(tiles, rank)] in ([], [rank - 1]) for rank in range(1, REGULAR_RANKS))


@cache
def built_points(tiles: Tiles, rank: int) -> int:
    """What a regular tile scores in being built. So a slide scores what it adds to the board's total."""
    return sum(
        tiles.points(rank) + built_points(tiles, one) + built_points(tiles, other) for one, other in _parts(tiles, rank)
    )


def objective_names(wanted: str | Iterable[str], rules: Rules) -> tuple[str, ...]:
    """Read `score`, `win:512,guarantee`, `all` and so on."""
    parts = [wanted] if isinstance(wanted, str) or not isinstance(wanted, Iterable) else wanted
    text = re.sub(r"\s*[:=]\s*", ":", ",".join(map(str, parts)).lower())
    names: list[str] = []
    by_key = {objective.key: name for name, objective in catalogue(rules).items()} | {"win_probability": WINS}
    for word in re.findall(r"(?:\d,(?=\d{3}\b)|[^\s,])+", text) or [""]:
        name = by_key.get(name := word.replace("-", "_"), name)
        if word.startswith(f"{WINS}:"):
            with place(f"the objective {quoted(word)}"):
                if not (rank := rules.tiles.rank(read_number(word.partition(":")[2]))):
                    raise InputError("0 is not a tile")
            names.append(win(rules, rank).name)
        elif name in (WINS, *GROUPS, *catalogue(rules)):
            names += GROUPS.get(name, [name])
        else:
            raise InputError(f"unknown objective {quoted(word)}: choose score, win:TILE, guarantee, extremes or all")
    return tuple(dict.fromkeys(names))


def objectives_named(names: Iterable[str], rules: Rules, every_tile: range) -> tuple[Objective, ...]:
    """`every_tile` holds the ranks that the name `win` stands for."""
    objectives: list[Objective] = []
    for name in names:
        kind, _, tile = name.partition(":")
        if kind == WINS:
            objectives += [win(rules, rank) for rank in ([rules.tiles.rank(read_number(tile))] if tile else every_tile)]
        else:
            objectives.append(catalogue(rules)[name])
    return tuple(dict.fromkeys(objectives))


def has_made(board: Board, rank: int) -> bool:
    """Whether that tile, or a larger one, stands. The rank 0 means no tile to stop at, and is never made."""
    return 0 < rank <= board.top_rank


def settling_rank(objectives: Iterable[Objective]) -> int:
    """The rank from which on a board needs no look ahead, because every objective is won. 0 if there is none."""
    ranks = [objective.wins_at for objective in objectives]
    return max(ranks) if all(ranks) else 0
