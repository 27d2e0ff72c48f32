"""Stepping through a record."""

from typing import Any

from toolkit._results import html_text
from toolkit.replay import Frame
from toolkit.replay.exports import FPS, checked_fps
from toolkit.replay.timeline import as_timeline
from toolkit.widgets.base import Widget


class Player(Widget):
    """A slider, step buttons and a play button for a `Timeline`, a record, its file, or a result that has a record.

    It opens after `move`, and plays `fps` moves a second. Setting `move` seeks; a negative one counts from the end.
    """

    def __init__(self, game: Any, *, move: int = 0, fps: float = FPS) -> None:
        super().__init__()
        kit, interval = self._kit, round(1000 / checked_fps(fps))
        self.timeline = as_timeline(game)
        ends = {"value": self.timeline.move_number(move), "min": 0, "max": self.timeline.moves}
        self._slider = kit.IntSlider(**ends, readout=False, layout={"width": "min(95%, 560px)"})
        number = kit.BoundedIntText(
            **ends, description="move", style={"description_width": "44px"}, layout={"width": "150px"}
        )
        play = kit.Play(**ends, interval=interval, show_repeat=False)
        for control in number, play:
            kit.jslink((self._slider, "value"), (control, "value"))
        self._picture = kit.HTML(self.frame._repr_html_())
        self._slider.observe(self._draw, "value")
        controls = self._row(
            self._button("first move", lambda: self._step(-self.move), "fast-backward"),
            self._button("one move back", lambda: self._step(-1), "step-backward"),
            self._button("one move on", lambda: self._step(1), "step-forward"),
            self._button("last move", lambda: self._step(self.timeline.moves), "fast-forward"),
            play,
            number,
        )
        # The controls stand above the picture, whose height changes with the hint.
        self.widget = kit.VBox([kit.HTML(self._verdict()), self._slider, controls, self._picture])

    @property
    def move(self) -> int:
        return int(self._slider.value)

    @move.setter
    def move(self, move: int) -> None:
        self._slider.value = self.timeline.move_number(move)

    @property
    def frame(self) -> Frame:
        """What the player shows."""
        return self.timeline.frame(self.move)

    def _step(self, moves: int) -> None:
        self._slider.value += moves  # the slider stops at its ends

    def _draw(self, change: object) -> None:
        self._picture.value = self.frame._repr_html_()

    def _verdict(self) -> str:
        return f'<div style="line-height:1.4">{html_text(self.timeline.verdict._summary())}</div>'

    def _still(self) -> str:
        return self._verdict() + str(self._picture.value)

    def __repr__(self) -> str:
        return f"<Player at move {self.move:,} of {self.timeline.moves:,}>"
