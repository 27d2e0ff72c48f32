"""Stepping through a record, or through a list of diagrams."""

from bisect import bisect_right
from typing import Any

from toolkit._results import html_text
from toolkit.draw.diagram import steady_boxes
from toolkit.draw.notebook import is_labelled
from toolkit.errors import InputError
from toolkit.formats.text import quoted
from toolkit.replay import Frame
from toolkit.replay.exports import DIAGRAM_FPS, FPS, MAX_LARGE_FRAMES, checked_fps, diagram_number
from toolkit.replay.timeline import as_diagrams, as_timeline
from toolkit.widgets.base import Widget
from toolkit.widgets.review_panel import ReviewPanel
from toolkit.widgets.tiles import empty_board, placed_tiles


class Player(Widget):
    """Step through a game, by the arrow keys, swipes, a slider, the buttons, or by setting `move`.

    Parameters
    ----------
    game : Record, its file, Timeline, Review, a result that has a `record`, or a list of Diagram
        Of a timeline, only its stops are shown. A review adds what each slide was worth, and a menu of the worst
        mistakes. In a list of diagrams, their places count as the moves.
    move : int
        It opens on the board after this move. 0 is the start, and -1 the end.
    fps : float, optional
        How many moves it plays in a second: by default 4, and 0.4 with diagrams.

    Attributes
    ----------
    timeline : Timeline
        The game. A list of diagrams has none.
    widget : ipywidgets.VBox
        For use in a layout of your own.

    Examples
    --------
    >>> from toolkit.widgets import Player
    >>> from toolkit.witness import load_witness
    >>> player = Player(load_witness("2048-2x2-max-score"))
    >>> player.move = -1
    >>> player.move, player.frame.score
    (24, 180)
    """

    def __init__(self, game: Any, *, move: int = 0, fps: float | None = None) -> None:
        super().__init__()
        speed = None if fps is None else checked_fps(fps)
        self._diagrams = diagrams = as_diagrams(game)
        if not diagrams:
            self.timeline = as_timeline(game)
        self._stops = range(len(diagrams)) if diagrams else self.timeline.stops
        if not diagrams and self.timeline.explain:
            frames = map(self.timeline.frame, self._stops[:MAX_LARGE_FRAMES])
            diagrams = [frame.diagram for frame in frames if frame.diagram]
        self._boxes = steady_boxes(diagrams)
        self._has_tiles = not diagrams and is_labelled(self.timeline.verdict.board.shape)
        self._panel = _review_panel(game)
        self._place = self._place_of(move)
        setup = {
            "board": empty_board(self.timeline.record.rules, self.timeline.record.shape) if self._has_tiles else None,
            "last": len(self._stops) - 1,
            "interval": round(1000 / (speed or (DIAGRAM_FPS if diagrams else FPS))),
            "counts": "step" if self._diagrams else "move",
            "verdict": self._verdict(),
            "mistakes": self._panel.mistakes() if self._panel else [],
        }
        actions: dict[str, Any] = {"step": self._step, "seek_place": self._seek, "seek_typed": self._seek_typed}
        self._connect(self._models.PlayerModel(setup=setup), actions)
        self._seek(self._place)

    @property
    def move(self) -> int:
        """The move after which the board stands. Setting it seeks the last stop up to there; -1 is the end."""
        return self._stops[self._place]

    @move.setter
    def move(self, move: int) -> None:
        self._seek(self._place_of(move))

    @property
    def frame(self) -> Frame:
        """What the player shows of a game."""
        return self.timeline.frame(self.move)

    def _place_of(self, move: int) -> int:
        number = diagram_number(move, self._diagrams) if self._diagrams else self.timeline.move_number(move)
        return max(bisect_right(self._stops, number) - 1, 0)

    def _step(self, stops: int) -> None:
        if (place := min(max(self._place + stops, 0), len(self._stops) - 1)) != self._place:
            self._seek(place)

    def _seek_typed(self, text: str) -> None:
        try:
            move = int(text.replace(",", ""))
        except ValueError:
            raise InputError(f"{quoted(text)} is not a whole number") from None
        self.move = move

    def _seek(self, place: int) -> None:
        previous, self._place = self.move, place
        board, panel = None, self._panel.html(self.move) if self._panel else ""
        if self._has_tiles:
            before = self.timeline.frame(previous).board if self.move == previous + 1 else None
            frame = self.frame
            slide = (before, frame.slide) if before and frame.slide else None
            board = placed_tiles(self.timeline.record.rules, frame.board, frame._marked, slide)
            html = frame._captioned("", frame.caption)
        else:
            html = self._html()
        self._show(place=place, move=self.move, board=board, html=html, panel=panel)

    def _html(self) -> str:
        box = self._boxes[min(self._place, len(self._boxes) - 1)] if self._boxes else None
        if self._diagrams:
            return self._diagrams[self.move]._image(box)
        frame = self.frame
        return frame._captioned(frame.diagram._image(box), frame._moment) if frame.diagram else frame._repr_html_()

    def _verdict(self) -> str:
        if self._diagrams:
            return ""
        return f'<div style="line-height:1.4">{html_text(self.timeline.verdict._summary())}</div>'

    def _still(self) -> str:
        return self._verdict() + self._html() + str(self._model.shown["panel"])

    def __repr__(self) -> str:
        return f"<Player at move {self.move:,} of {self._stops[-1]:,}>"


def _review_panel(game: Any) -> ReviewPanel | None:
    from toolkit.review import Review

    return ReviewPanel(game) if isinstance(game, Review) else None
