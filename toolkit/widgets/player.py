"""Stepping through a record, or through a list of diagrams."""

from bisect import bisect_right
from typing import Any

from toolkit._results import html_text
from toolkit.draw.diagram import steady_boxes
from toolkit.replay import Frame
from toolkit.replay.exports import DIAGRAM_FPS, FPS, MAX_LARGE_FRAMES, checked_fps, diagram_number
from toolkit.replay.timeline import as_diagrams, as_timeline
from toolkit.widgets.base import Widget
from toolkit.widgets.review_panel import ReviewPanel


class Player(Widget):
    """A slider, step buttons and a play button for a `Timeline`, a record, its file, or a result that has a record.

    It opens after `move`, and plays `fps` moves a second: by default 4, and 0.4 with diagrams. Setting `move` seeks; a
    negative one counts from the end. It shows only a timeline's stops, and seeks the last one up to the move.
    A list of diagrams can stand in for the game. Their places then count as the moves, and there is no `timeline`.
    Given a `Review`, it shows beside each board what the slides were worth, and lists the worst mistakes to jump to.
    """

    def __init__(self, game: Any, *, move: int = 0, fps: float | None = None) -> None:
        super().__init__()
        kit, speed = self._kit, None if fps is None else checked_fps(fps)
        self._diagrams = diagrams = as_diagrams(game)
        if not diagrams:
            self.timeline = as_timeline(game)
        self._stops = range(len(diagrams)) if diagrams else self.timeline.stops
        if not diagrams and self.timeline.explain:
            frames = map(self.timeline.frame, self._stops[:MAX_LARGE_FRAMES])
            diagrams = [frame.diagram for frame in frames if frame.diagram]
        self._boxes = steady_boxes(diagrams)
        interval = round(1000 / (speed or (DIAGRAM_FPS if diagrams else FPS)))
        ends = {"value": self._place(move), "min": 0, "max": len(self._stops) - 1}
        self._slider = kit.IntSlider(**ends, readout=False, layout={"width": "min(95%, 560px)"})
        counts = "move" if not self._diagrams and len(self._stops) == len(self.timeline) else "step"
        number = kit.BoundedIntText(
            **ends, description=counts, style={"description_width": "44px"}, layout={"width": "150px"}
        )
        play = kit.Play(**ends, interval=interval, show_repeat=False)
        for control in number, play:
            kit.jslink((self._slider, "value"), (control, "value"))
        self._panel = _review_panel(game)
        self._picture, self._beside = kit.HTML(), kit.HTML(layout={"margin": "2px 2px 2px 14px"})
        self._draw(None)
        self._slider.observe(self._draw, "value")
        controls = self._row(
            self._button("first move", lambda: self._step(-len(self._stops)), "fast-backward"),
            self._button("one move back", lambda: self._step(-1), "step-backward"),
            self._button("one move on", lambda: self._step(1), "step-forward"),
            self._button("last move", lambda: self._step(len(self._stops)), "fast-forward"),
            play,
            number,
            *([self._mistakes_menu(mistakes)] if self._panel and (mistakes := self._panel.mistakes()) else []),
        )
        shown = (
            kit.HBox([self._picture, self._beside], layout={"flex_flow": "row wrap"}) if self._panel else self._picture
        )
        # The controls stand above the picture, whose height changes with the hint.
        self.widget = kit.VBox([kit.HTML(self._verdict()), self._slider, controls, shown])

    def _mistakes_menu(self, mistakes: list[tuple[str, int]]) -> Any:
        menu = self._kit.Dropdown(options=[("the worst mistakes", -1), *mistakes], layout={"width": "230px"})

        def seek(_: object) -> None:
            if menu.value >= 0:
                self.move = menu.value

        def follow(_: object) -> None:
            menu.value = self.move if self.move in dict(mistakes).values() else -1

        menu.observe(seek, "value")
        self._slider.observe(follow, "value")
        return menu

    @property
    def move(self) -> int:
        return self._stops[int(self._slider.value)]

    @move.setter
    def move(self, move: int) -> None:
        self._slider.value = self._place(move)

    @property
    def frame(self) -> Frame:
        """What the player shows of a game."""
        return self.timeline.frame(self.move)

    def _place(self, move: int) -> int:
        number = diagram_number(move, self._diagrams) if self._diagrams else self.timeline.move_number(move)
        return max(bisect_right(self._stops, number) - 1, 0)

    def _html(self) -> str:
        box = self._boxes[min(self._slider.value, len(self._boxes) - 1)] if self._boxes else None
        if self._diagrams:
            return self._diagrams[self.move]._image(box)
        frame = self.frame
        return frame._captioned(frame.diagram._image(box), frame._moment) if frame.diagram else frame._repr_html_()

    def _step(self, moves: int) -> None:
        self._slider.value += moves  # the slider stops at its ends

    def _draw(self, change: object) -> None:
        self._picture.value = self._html()
        if self._panel:
            self._beside.value = self._panel.html(self.move)

    def _verdict(self) -> str:
        if self._diagrams:
            return ""
        return f'<div style="line-height:1.4">{html_text(self.timeline.verdict._summary())}</div>'

    def _still(self) -> str:
        return self._verdict() + str(self._picture.value) + str(self._beside.value)

    def __repr__(self) -> str:
        return f"<Player at move {self.move:,} of {self._stops[-1]:,}>"


def _review_panel(game: Any) -> ReviewPanel | None:
    from toolkit.review import Review

    return ReviewPanel(game) if isinstance(game, Review) else None
