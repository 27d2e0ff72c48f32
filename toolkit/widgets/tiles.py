"""A board as separate tiles for the browser to draw, and the paths on which they slide."""

from collections.abc import Iterator
from itertools import accumulate
from math import dist
from typing import Any

from toolkit.draw.layout import Point, layout_of
from toolkit.draw.notebook import fitting_cell, is_labelled
from toolkit.draw.palette import label_size, look_of, short_label
from toolkit.draw.svg import board_svg, svg_address
from toolkit.games import Board, Rules
from toolkit.games.board import Cell, Line
from toolkit.games.tiles import Tiles

_CELL = 72  # pixels


def empty_board(rules: Rules, size: tuple[int, int]) -> dict[str, Any]:
    """What lies under the tiles."""
    board = rules.empty_board(*size)
    return {
        "image": svg_address(board_svg(board)),
        "width": (layout := layout_of(board.shape, board.topology)).width,
        "height": layout.height,
        "hexagonal": layout.hexagonal,
        "cell": fitting_cell(board.shape, _CELL),
        "large": not is_labelled(board.shape),
    }


def placed_tiles(
    rules: Rules, board: Board, spawned: tuple[Cell, ...] = (), slide: tuple[Board, str] | None = None
) -> dict[str, Any]:
    """Each tile with its centre, in cells. `slide` is the board before and the direction, if tiles are to move."""
    centres, look, small = (
        layout_of(board.shape, board.topology).centres,
        look_of(board.tiles),
        is_labelled(board.shape),
    )
    tiles = [
        {"at": at, "rank": rank, "spawned": (row, col) in spawned}
        for (row, col), at in centres.items()
        if (rank := board.ranks[row][col])
    ]
    paths, ranks = [], set(board.tile_ranks())
    if slide and small:
        before, direction = slide
        ranks.update(before.tile_ranks())
        for (row, col), end in tile_paths(rules, before, direction).items():
            paths.append({"at": centres[row, col], "to": centres[end], "rank": before.ranks[row][col]})

    def style(rank: int) -> dict[str, Any]:
        text = short_label(rank, board.tiles)
        colours = {"face": look.face(rank), "edge": look.edge(rank) or look.face(rank), "ink": look.ink(rank)}
        return {"text": text, "size": label_size(text), **colours}

    styles = {str(rank): style(rank) for rank in ranks}
    return {"tiles": tiles, "paths": paths, "styles": styles, "text": board.inline() if small else "a board"}


def tile_paths(rules: Rules, board: Board, direction: str) -> dict[Cell, Cell]:
    """Where a slide takes each tile. Empty if that cannot be told, because tiles change their order or their sum."""
    if not (after := rules.slide(board, direction)):
        return {}
    topology, paths = rules.on(*board.size), dict[Cell, Cell]()
    lines = topology.lines(board.ranks, direction), topology.lines(after.board.ranks, direction)
    for lane, old, new in zip(topology.lanes[direction], *lines, strict=True):
        starts, ends = dict(_running_sums(old, board.tiles)), dict(_running_sums(new, board.tiles))
        if not ends.keys() <= starts.keys() or max(starts, default=0) != max(ends, default=0):
            return {}
        # A tile ends in the first one at which the lane's running sum has caught up with it.
        paths |= {lane[place]: lane[ends[min(end for end in ends if end >= total)]] for total, place in starts.items()}
    return paths


def _running_sums(line: Line, tiles: Tiles) -> Iterator[tuple[int, int]]:
    """For each tile, the sum of the line up to it, and its place."""
    places = [place for place, rank in enumerate(line) if rank]
    return zip(accumulate(tiles.value(line[place]) for place in places), places, strict=True)


def heading(rules: Rules, size: tuple[int, int], direction: str) -> Point | None:
    """The way that tiles go in the picture, as a vector of length 1. None if they go from plane to plane."""
    board = rules.empty_board(*size)
    centres = layout_of(board.shape, board.topology).centres
    for lane in rules.on(*size).lanes[direction]:
        if len(lane) > 1:
            end, start = centres[lane[0]], centres[lane[1]]
            within_a_plane = lane[0][0] // size[0] == lane[1][0] // size[0]
            length = dist(start, end)
            return ((end[0] - start[0]) / length, (end[1] - start[1]) / length) if within_a_plane else None
    return None
