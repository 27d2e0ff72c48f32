"""One game: how its board fills, how its score grows, and how it ends."""

import os
from functools import lru_cache
from itertools import pairwise
from math import dist, isclose
from typing import TYPE_CHECKING, Any, NamedTuple

from toolkit._results import LONG_IN_TEXT, number_text, plural
from toolkit.draw import draw_board
from toolkit.draw.figures import board_size
from toolkit.draw.layout import Point, layout_of
from toolkit.errors import InputError, TooLarge
from toolkit.formats import read_record
from toolkit.formats.text import Source
from toolkit.games import Afterstate, Board, Move, Record, Rules
from toolkit.plots.common import (
    BLUE,
    INK,
    RED,
    SKY,
    canvas,
    chart,
    key,
    legend_below,
    legend_beside,
    shape_text,
    unexpected,
    whole_numbers,
)
from toolkit.replay import Replay, replay
from toolkit.witness import Witness, load_witness, witness_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Game = Record | Witness | Source

PERFECT_GAME = "2048-4x4-max-score"
MAX_POINTS = 1024  # a longer game is drawn in stretches of moves
_MARKED_TILES = 5


class Course(NamedTuple):
    """At the start, and after each move."""

    free_cells: list[int]
    scores: list[int]
    first_made: dict[int, int]  # each new largest tile, and the move


def _refereed(game: Game) -> tuple[Record, Replay]:
    if isinstance(game, str) and game in witness_names():
        game = _shipped(game)
    if isinstance(game, Witness):
        return game.record, game.verdict
    if isinstance(game, str | os.PathLike):
        game = read_record(game)
    if not isinstance(game, Record):
        raise unexpected(game, "a Record, a Witness, the name of a shipped witness or a record's file")
    if not (verdict := replay(game)).legal:
        raise InputError(f"the game is illegal at {verdict.fault}")
    return game, verdict


_shipped = lru_cache(maxsize=1)(load_witness)


@lru_cache(maxsize=1)  # its two plots usually come together
def course(record: Record) -> Course:
    """Of a record that the referee has passed."""
    found, points = Course([], [], {}), 0

    def note(board: Board) -> None:
        found.first_made.setdefault(board.max_tile, len(found.scores))
        found.free_cells.append(sum(line.count(0) for line in board.ranks) - len(board.walls))
        found.scores.append(record.rules.score(board, points))

    def on_move(before: Board, after: Afterstate, move: Move) -> None:
        nonlocal points
        note(before)
        points += after.points

    note(replay(record, spawns=on_move).board)
    return found


def _name(record: Record) -> str:
    return f"{record.rules} on {shape_text(record.shape)}"


def plot_free_cells(game: Game = PERFECT_GAME, *, ax: "Axes | None" = None) -> "Axes":
    """The empty cells after each move. For a long game, their range and their mean in each stretch of moves.

    Parameters
    ----------
    game
        A `Record`, a `Witness`, the name of a shipped witness, or a file. Default: the perfect game.
    ax
        Where to draw. Default: a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    Examples
    --------
    >>> from toolkit.plots import plot_free_cells
    >>> ax = plot_free_cells("2048-3x3-max-score")
    """
    record, _ = _refereed(game)
    free = course(record).free_cells
    ax = chart(ax, f"{_name(record)}: free cells over {plural(len(record.moves), 'move')}", "move", "free cells")
    width = -(-len(free) // MAX_POINTS)
    if width == 1:
        ax.step(range(len(free)), free, where="post", color=BLUE)
    else:
        stretches = [free[first : first + width] for first in range(0, len(free), width)]
        middles = [number * width + (len(stretch) - 1) / 2 for number, stretch in enumerate(stretches)]
        ax.fill_between(middles, [*map(min, stretches)], [*map(max, stretches)], color=SKY, lw=0, label="range")
        ax.plot(middles, [sum(stretch) / len(stretch) for stretch in stretches], color=INK, lw=0.7, label="mean")
        legend_beside(ax, title=f"in {width:,} moves")
    ax.set_ylim(bottom=-0.2)
    whole_numbers(ax.xaxis, ax.yaxis)
    return ax


def plot_score(game: Game = PERFECT_GAME, *, ax: "Axes | None" = None) -> "Axes":
    """The score after each move, and where the largest tiles are first made.

    Parameters
    ----------
    game
        As in `plot_free_cells`.
    ax
        Where to draw. Default: a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    Examples
    --------
    >>> from toolkit.plots import plot_score
    >>> ax = plot_score("2048-3x3-max-score")
    """
    record, verdict = _refereed(game)
    if verdict.score >= LONG_IN_TEXT:
        raise TooLarge(f"a score of {number_text(verdict.score)} is too large to plot")
    _, points, first_made = course(record)
    scores = list(map(float, points))
    ax = chart(ax, f"{_name(record)}: the score reaches {verdict.score:,}", "move", "score")
    ax.step(range(len(scores)), scores, where="post", color=BLUE)
    next_move = 2 * len(scores)
    for tile, move in list(first_made.items())[:0:-1][:_MARKED_TILES]:
        if next_move - move < len(scores) / 12:  # the labels would collide
            break
        ax.plot(move, scores[move], "o", color=RED, ms=4, label="first made" if next_move > len(scores) else None)
        ax.annotate(str(tile), (move, scores[move]), (-3, 3), textcoords="offset points", ha="right", size=8)
        next_move = move
    if len(first_made) > 1:
        legend_beside(ax)
    whole_numbers(ax.xaxis, ax.yaxis)
    ax.margins(y=0.08)
    return ax


def plot_ending(game: Game = "threes-4x4-min-score", *, ax: "Axes | None" = None) -> "Axes":
    """The last board of a game, with the score. In Threes!, a link marks equal 1s or 2s that touch: they cannot merge.

    Parameters
    ----------
    game
        As in `plot_free_cells`. Default: a game of Threes! with the lowest score.
    ax
        Where to draw. Default: a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    Examples
    --------
    >>> from toolkit.plots import plot_ending
    >>> ax = plot_ending("threes-4x4-min-score")
    """
    record, verdict = _refereed(game)
    board = verdict.board
    width, height = board_size(board.shape)
    ending = f"{'game over' if verdict.over else 'not over'} after {plural(verdict.moves, 'move')}"
    ax = canvas(ax, (width + 0.4, height + 1), f"{_name(record)}: score {number_text(verdict.score)},\n{ending}")
    draw_board(board, ax)
    if pairs := blocked_pairs(board, record.rules):
        link: dict[str, Any] = {"color": INK, "lw": 4, "solid_capstyle": "round"}
        for (x, y), (other_x, other_y) in pairs:
            ends = (0.42, 0.58)
            ax.plot(
                [x + (other_x - x) * end for end in ends], [y + (other_y - y) * end for end in ends], zorder=5, **link
            )
        legend_below(ax, [key("equal, but cannot merge", **link)], columns=1)
    return ax


def blocked_pairs(board: Board, rules: Rules) -> list[tuple[Point, Point]]:
    """The centres of equal tiles that follow each other in a lane, touch in the picture, and do not merge."""
    centres, lanes = layout_of(board.shape, board.topology).centres, rules.on(*board.size).lanes.values()
    ranks = {(row, col): board.ranks[row][col] for row, col in centres}
    blocked = {rank for rank in set(ranks.values()) if rank and not rules.slide_rule((rank, rank), rules.tiles)[1]}
    neighbours = {(min(pair), max(pair)) for some in lanes for lane in some for pair in pairwise(lane)}
    return [
        (centres[first], centres[second])
        for first, second in sorted(neighbours)
        if ranks[first] == ranks[second] in blocked and isclose(dist(centres[first], centres[second]), 1)
    ]
