"""A shortcut for files of thousands of games: legal moves on a small rectangle, by look-up.

It rejects nothing itself. Whatever is not plainly legal goes to the referee's `play_move`, which says why.
"""

from collections.abc import Callable
from functools import lru_cache

from toolkit.games import DIRECTIONS, Board, Move, Record, Rules
from toolkit.games.board import Line
from toolkit.games.topology import Rectangle
from toolkit.replay.referee import DealtSpawns, Player, SpawnModel, play_move

_MAX_SIDE = 8  # longer lines rarely recur


def quick_player(record: Record) -> Player:
    """What stands in for `play_move` on this record."""
    rules = record.rules
    plain = type(rules) is Rules and isinstance(rules.on(*record.shape), Rectangle) and max(record.shape) <= _MAX_SIDE
    return _player(rules, record.shape) if plain else play_move


def _slider(rules: Rules, backward: bool) -> Callable[[Line], tuple[Line, int]]:
    @lru_cache(maxsize=1 << 16)
    def slide(line: Line) -> tuple[Line, int]:
        step = -1 if backward else 1
        slid, made = rules.slide_rule(line[::step], rules.tiles)
        return tuple(slid)[::step], sum(map(rules.tiles.points, made))

    return slide


@lru_cache(maxsize=8)
def _player(rules: Rules, shape: tuple[int, int]) -> Player:
    (rows, cols), tiles, sliders = shape, rules.tiles, [_slider(rules, backward) for backward in (False, True)]

    @lru_cache(maxsize=1 << 12)
    def planned(move: Move) -> tuple[Callable[[Line], tuple[Line, int]], bool, int, int, int] | None:
        """The slide of a line, whether lines are columns, and the spawn's line, place in it and rank."""
        if move.direction not in DIRECTIONS or len(move.spawns) != 1:
            return None
        (row, col, value), vertical, backward = move.spawns[0], move.direction in "UD", move.direction in "RD"
        lane, place, length = (col, row, rows) if vertical else (row, col, cols)
        at_far_end = place == (0 if backward else length - 1)
        if 0 <= row < rows and 0 <= col < cols and tiles.is_tile(value) and (at_far_end or not rules.spawns_in_lanes):
            return sliders[backward], vertical, lane, place, tiles.rank(value)
        return None

    needs_moved_lane = rules.spawns_in_lanes and not rules.any_lane

    def play(rules: Rules, board: Board, move: Move, model: SpawnModel) -> tuple[Board, int]:
        if isinstance(model, DealtSpawns) and (plan := planned(move)):
            (slide, vertical, lane, place, rank), top = plan, board.top_rank
            lines = tuple(zip(*board.ranks, strict=True)) if vertical else board.ranks
            slid, points = zip(*map(slide, lines), strict=True)
            moved = slid[lane] != lines[lane] if needs_moved_lane else slid != lines
            if moved and not (line := slid[lane])[place] and not (rules.final_rank and top >= rules.final_rank):
                model.deal(top, rank)
                slid = (*slid[:lane], (*line[:place], rank, *line[place + 1 :]), *slid[lane + 1 :])
                return Board(tuple(zip(*slid, strict=True)) if vertical else slid, tiles), sum(points)
        return play_move(rules, board, move, model)

    return play
