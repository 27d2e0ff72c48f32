"""What a witness is to show, and the proved bound that it is measured against."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from toolkit._arguments import arg
from toolkit._results import alternatives
from toolkit.errors import InputError, TooLarge, Unsupported
from toolkit.formats.records import can_be_named
from toolkit.formats.text import quoted
from toolkit.games import GAMES, Move, Placement, Record, Rules, get_rules
from toolkit.games.board import checked_shape
from toolkit.games.catalogue import Probability
from toolkit.games.contract import independent_odds, merges_in_pairs, require_parts
from toolkit.games.tiles import FivesTiles, PowersOfTwo, ThreesTiles
from toolkit.games.topology import Rectangle
from toolkit.theory.counting import target_rank
from toolkit.theory.envelope import rank_envelope, spawn_ranks
from toolkit.theory.forms import CHECKERBOARD, WINNING_TILE, fewest_moves_form, forms_of, one_final_tile_form

DEFAULT_GAME = "2048"
AIMS = ("max-score", "min-score", "fewest-moves")
MAX_CELLS = 64
MAX_RANK = 22  # of a tile to reach; its record has a million moves
_TRANSPOSED = {"L": "U", "U": "L", "R": "D", "D": "R"}
_OTHERWISE = "On a small board, toolkit.solve and toolkit.sat take any variant"
_FLAGS: dict[str, Callable[[str], str]] = {  # for each parameter, from its text in a record
    "p4": "--p4 {}".format,
    "odds": lambda text: "--odds " + ",".join(map(":".join, _pairs(text))),
    "walls": lambda text: " ".join(f"--wall {row},{col}" for row, col in _pairs(text)),
    "depth": "--depth {}".format,
}


def _pairs(text: str) -> Iterator[tuple[str, str]]:
    words = text.split()
    return zip(words[::2], words[1::2], strict=True)


@dataclass(frozen=True)
class Task:
    rules: Rules
    shape: tuple[int, int]  # of one plane
    aim: str
    rank: int = 0  # of the tile to reach in the fewest moves
    checkerboard: bool = False  # at the end, no two of the 1s and 2s may touch
    one_final_tile: bool = False  # the game ends with exactly one 12288

    @property
    def cells(self) -> int:
        return len(self.rules.on(*self.shape))

    @property
    def figure(self) -> str:
        """Its name in the table of bounds."""
        if self.rank:
            return f"fewest_moves_to_{self.rules.tiles.label(self.rank)}"
        return (self.aim + self._condition).replace("-", "_")

    @property
    def _condition(self) -> str:
        return "-checkerboard" * self.checkerboard + "-one-final-tile" * self.one_final_tile

    @property
    def bound(self) -> int:
        if self.rank:
            return fewest_moves_form(self.rank, self.rules).value(self.cells)
        if self.one_final_tile and (form := one_final_tile_form(self.rules.on(*self.shape), self.rules)):
            return form.value(self.cells)
        proved = forms_of(*self.shape, self.rules)[self.aim.replace("-", "_")].value(self.cells)
        has_dominoes = self.checkerboard and self.rules.topology is Rectangle and not self.rules.walls
        return max(proved, CHECKERBOARD.value(self.cells)) if has_dominoes else proved

    @property
    def name(self) -> str:
        """Such as `2048-4x4-fewest-moves-2048`."""
        detail = f"-{self.rules.tiles.label(self.rank)}" if self.rank else self._condition
        return f"{self.rules.name}-{self.shape[0]}x{self.shape[1]}-{self.aim}{detail}"

    @property
    def wide(self) -> "Task":
        """A plain rectangle on its long side, as searches take it: a snake along short rows is harder to keep."""
        rules, (rows, cols) = self.rules, self.shape
        plain = (rules.topology, rules.walls, rules.depth) == (Rectangle, (), 1)
        if plain and rows > cols and rules.dealer.opening_sizes(rows, cols) == rules.dealer.opening_sizes(cols, rows):
            return replace(self, shape=(cols, rows))
        return self

    def fitted(self, record: Record) -> Record:
        """A game for the `wide` task, on this task's shape and under its name for the rules."""
        if record.shape == self.shape:
            return replace(record, rules=self.rules)

        def flipped(tiles: tuple[Placement, ...]) -> tuple[Placement, ...]:
            return tuple(Placement(col, row, value) for row, col, value in tiles)

        moves = tuple(Move(_TRANSPOSED[move.direction], flipped(move.spawns)) for move in record.moves)
        return Record(self.rules, self.shape, flipped(record.start), moves)

    def command(self, seed: int) -> str | None:
        """None if the command has no flags for these rules."""
        rules = self.rules
        if rules.name not in GAMES or not can_be_named(rules) or not dict(rules.parameters).keys() <= _FLAGS.keys():
            return None
        options = [f"--game {rules.name}"] * (rules.name != DEFAULT_GAME)
        options += [_FLAGS[name](value) for name, value in rules.parameters]
        options += [f"--tile {rules.tiles.label(self.rank)}"] * bool(self.rank)
        options += ["--checkerboard"] * self.checkerboard + ["--one-final-tile"] * self.one_final_tile
        return " ".join(
            [f"python -m toolkit.witness {self.shape[0]} {self.shape[1]}", self.aim, *options, f"--seed {seed}"]
        )


def has_whites(rules: Rules) -> bool:
    """Whether the game has the tiles and the scoring of Threes!, rank for rank."""
    return rules.scores_board and rules.tiles in (ThreesTiles(), FivesTiles())


def make_task(
    rows: int,
    cols: int,
    aim: str,
    game: str | Rules = DEFAULT_GAME,
    p4: Probability | None = None,
    tile: int | None = None,
    checkerboard: bool = False,
    one_final_tile: bool = False,
) -> Task:
    rules = get_rules(game, p4=p4)
    task = Task(rules, checked_shape(rows, cols, least=2 // rules.depth), str(aim).lower().replace("_", "-"))
    if task.cells > MAX_CELLS:
        raise TooLarge(f"the search takes boards of up to {MAX_CELLS} cells, and this one has {task.cells:,}")
    rules.opening_sizes(*task.shape)
    if task.aim not in AIMS:
        raise InputError(f"the aim must be {alternatives(AIMS)}, not {quoted(task.aim)}")
    _check_rules(task)
    if tile is not None and task.aim != "fewest-moves":
        raise InputError(f"{arg('tile')} goes with fewest-moves")
    if checkerboard and not (task.aim == "min-score" and has_whites(rules)):
        raise InputError(
            f"{arg('checkerboard', True)} goes with min-score in Threes!; "
            "in 2048 a score of 0 is a checkerboard already"
        )
    if one_final_tile and not (task.aim == "max-score" and one_final_tile_form(rules.on(*task.shape), rules)):
        raise InputError(
            f"{arg('one_final_tile', True)} goes with max-score in Threes! or Fives, on a plain board from 2x3 to 4x4"
        )
    rank = _rank_to_reach(rules, task.cells, tile) if task.aim == "fewest-moves" else 0
    return replace(task, rank=rank, checkerboard=bool(checkerboard), one_final_tile=bool(one_final_tile))


def _check_rules(task: Task) -> None:
    """Refuses the rules for which the aim has no search, or no proved bound."""
    rules = task.rules
    require_parts(rules, "the search for witnesses")
    if not merges_in_pairs(rules):
        raise Unsupported(f"the search for witnesses has only the slide rules of 2048 and Threes!. {_OTHERWISE}")
    spawns = [rank for rank, _ in independent_odds(rules.dealer) or ()]
    like_2048 = bool(spawns) and rules.tiles == PowersOfTwo() and not (rules.scores_board or rules.final_rank)
    like_2048 &= rules.opening_sizes(*task.shape) == range(2, 3)
    if task.aim == "fewest-moves" and not like_2048:
        raise Unsupported(
            "the fewest moves are bounded only for the tiles of 2048, with fixed odds and two opening tiles; "
            f"for a small tile, try toolkit.sat with {arg('shortest', True)}"
        )
    proved = forms_of(*task.shape, rules)
    if task.aim != "fewest-moves" and task.figure not in proved:
        end = "highest" if task.aim == "max-score" else "lowest"
        raise Unsupported(f"{rules} has no proved {end} score to aim at; 2048, threes and fives have. {_OTHERWISE}")
    has_schedule = like_2048 and (spawns == [1, 2] or len(spawns) == 1)
    has_ending = has_whites(rules) and rules.final_rank == get_rules("threes").final_rank
    if task.aim == "max-score" and not (has_schedule or has_ending):
        raise Unsupported(
            "the search for the highest score takes 2048 with two opening tiles and spawns of 2 and 4, or of one "
            f"value, and Threes! or Fives with their final tile. {_OTHERWISE}"
        )


def _rank_to_reach(rules: Rules, cells: int, tile: int | None) -> int:
    tiles, top, spawns = rules.tiles, rank_envelope(cells, rules)[0], spawn_ranks(rules)
    if tile is None:
        return min(max(tiles.rank(WINNING_TILE), spawns[-1]), top)
    rank = target_rank(tile, rules, least=tiles.value(spawns[0]))
    if rank > top:
        raise InputError(f"no game on {cells:,} cells makes {tiles.label(rank)}: max_tile is {tiles.label(top)}")
    if rank < spawns[-1] and rank not in spawns:
        raise Unsupported(
            f"a larger tile than {tiles.label(rank)} can spawn, so no bound aims at it; take a larger one"
        )
    if rank > MAX_RANK:
        raise TooLarge(f"the tile may be at most 2^{MAX_RANK}, whose game already has a million moves")
    return rank
