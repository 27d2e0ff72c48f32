"""What a witness is to show, and the proved bound that it is measured against."""

from dataclasses import dataclass, replace

from toolkit._results import alternatives
from toolkit.errors import InputError, TooLarge
from toolkit.formats.text import quoted
from toolkit.games import Move, Placement, Record, Rules, get_rules
from toolkit.games.board import checked_shape
from toolkit.games.catalogue import Probability
from toolkit.theory.counting import target_rank
from toolkit.theory.envelope import rank_envelope, spawn_ranks
from toolkit.theory.forms import CHECKERBOARD, WINNING_TILE, fewest_moves_form, forms_of

AIMS = ("max-score", "min-score", "fewest-moves")
MAX_CELLS = 64
MAX_RANK = 22  # of a tile to reach; its record has a million moves
_TRANSPOSED = {"L": "U", "U": "L", "R": "D", "D": "R"}


@dataclass(frozen=True)
class Task:
    rules: Rules
    shape: tuple[int, int]
    aim: str
    rank: int = 0  # of the tile to reach in the fewest moves
    checkerboard: bool = False  # at the end, no two of the 1s and 2s may touch

    @property
    def cells(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def figure(self) -> str:
        """Its name in the table of bounds."""
        if self.rank:
            return f"fewest_moves_to_{self.rules.tiles.label(self.rank)}"
        return self.aim.replace("-", "_") + "_checkerboard" * self.checkerboard

    @property
    def bound(self) -> int:
        if self.rank:
            return fewest_moves_form(self.rank, self.rules).value(self.cells)
        proved = forms_of(*self.shape, self.rules)[self.aim.replace("-", "_")].value(self.cells)
        return max(proved, CHECKERBOARD.value(self.cells)) if self.checkerboard else proved

    @property
    def name(self) -> str:
        """Such as `2048-4x4-fewest-moves-2048`."""
        detail = f"-{self.rules.tiles.label(self.rank)}" if self.rank else "-checkerboard" * self.checkerboard
        return f"{self.rules.name}-{self.shape[0]}x{self.shape[1]}-{self.aim}{detail}"

    @property
    def wide(self) -> "Task":
        """With no more rows than columns. Searches take this one: a snake along short rows is harder to keep."""
        return replace(self, shape=(min(self.shape), max(self.shape)))

    def fitted(self, record: Record) -> Record:
        """A game for the `wide` task, on this task's shape."""
        if record.shape == self.shape:
            return record

        def flipped(tiles: tuple[Placement, ...]) -> tuple[Placement, ...]:
            return tuple(Placement(col, row, value) for row, col, value in tiles)

        moves = tuple(Move(_TRANSPOSED[move.direction], flipped(move.spawns)) for move in record.moves)
        return Record(record.rules, self.shape, flipped(record.start), moves)

    def command(self, seed: int) -> str:
        options = [f"--game {self.rules.name}"] * (self.rules.name != "2048")
        options += [f"--{name} {value}" for name, value in self.rules.parameters]
        options += [f"--tile {self.rules.tiles.label(self.rank)}"] * bool(self.rank)
        options += ["--checkerboard"] * self.checkerboard
        return " ".join(
            [f"python -m toolkit.witness {self.shape[0]} {self.shape[1]}", self.aim, *options, f"--seed {seed}"]
        )


def make_task(
    rows: int,
    cols: int,
    aim: str,
    game: str = "2048",
    p4: Probability | None = None,
    tile: int | None = None,
    checkerboard: bool = False,
) -> Task:
    shape, rules = checked_shape(rows, cols, MAX_CELLS), get_rules(str(game), p4=p4)
    rules.opening_sizes(*shape)
    aim = str(aim).lower().replace("_", "-")
    if aim not in AIMS:
        raise InputError(f"the aim must be {alternatives(AIMS)}, not {quoted(aim)}")
    if aim == "fewest-moves" and rules.name != "2048":
        raise InputError("the fewest moves are bounded for 2048 only; for a small tile, try toolkit.sat --shortest")
    if aim == "max-score" and "max_score" not in forms_of(*shape, rules):
        raise InputError(f"{rules.name} has no proved highest score to aim at; max-score takes 2048 or threes")
    if tile is not None and aim != "fewest-moves":
        raise InputError("--tile goes with fewest-moves")
    if checkerboard and not (aim == "min-score" and rules.scores_board):
        raise InputError(
            "--checkerboard goes with min-score in Threes!; in 2048 a score of 0 is a checkerboard already"
        )
    rank = _rank_to_reach(rules, shape[0] * shape[1], tile) if aim == "fewest-moves" else 0
    return Task(rules, shape, aim, rank, bool(checkerboard))


def _rank_to_reach(rules: Rules, cells: int, tile: int | None) -> int:
    tiles, top = rules.tiles, rank_envelope(cells, rules)[0]
    if tile is None:
        return min(tiles.rank(WINNING_TILE), top)
    rank = target_rank(tile, rules, least=tiles.value(spawn_ranks(rules)[0]))
    if rank > top:
        raise InputError(f"no game on {cells:,} cells makes {tiles.label(rank)}: max_tile is {tiles.label(top)}")
    if rank > MAX_RANK:
        raise TooLarge(f"the tile may be at most 2^{MAX_RANK}, whose game already has a million moves")
    return rank
