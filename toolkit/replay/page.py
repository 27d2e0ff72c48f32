"""A stretch of a game as one HTML page, which loads nothing else."""

import json
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from toolkit.draw.notebook import fitting_cell, is_labelled, overview_address
from toolkit.draw.palette import label_size, look_of, short_label
from toolkit.replay.timeline import Frame, Timeline

_CELL = 80  # pixels


def page(timeline: Timeline, frames: Iterable[Frame], fps: float) -> str:
    """A frame is its caption, and either an image or a number for each cell's tile and the cells that spawned."""
    (rows, cols), tiles = timeline.record.shape, timeline.record.rules.tiles
    look, numbers = look_of(tiles), dict[int, int]()

    def stored(frame: Frame) -> list[Any]:
        if not is_labelled((rows, cols)):
            return [frame._title, overview_address(frame.board.ranks, tiles)]
        cells = [numbers.setdefault(rank, len(numbers)) for line in frame.board.ranks for rank in line]
        return [frame._title, cells, [row * cols + col for row, col in frame._marked]]

    def tile(rank: int) -> dict[str, Any]:
        label = short_label(rank, tiles)
        colours = {"face": look.face(rank), "ink": look.ink(rank), "edge": look.edge(rank)}
        return {"label": label if rank else "", "size": round(label_size(label), 3), **colours}

    game = {"frames": [*map(stored, frames)], "tiles": [*map(tile, numbers)], "delay": 1000 / float(fps)}
    return Template((files("toolkit.replay") / "page.html").read_text(encoding="utf-8")).substitute(
        title=escape(timeline.verdict._game()),
        verdict=escape(timeline.verdict._summary()),
        cols=cols,
        cell=fitting_cell((rows, cols), _CELL),
        frame=look.frame,
        game=json.dumps(game, separators=(",", ":")).replace("<", "\\u003c"),
    )
