"""What the player shows of a review, beside the board."""

from collections.abc import Mapping
from itertools import accumulate
from typing import TYPE_CHECKING

from toolkit._results import Html, Table, html_text
from toolkit.replay.timeline import SLIDE_NAMES

if TYPE_CHECKING:
    from toolkit.review import Review, ReviewedMove

LISTED_MISTAKES = 20


def slides_html(figure: str, rows: Mapping[str, tuple[str, str]]) -> str:
    """Each slide's name, with its value and a remark."""
    cells = [(name, Html(f"&emsp;{html_text(value)}&emsp;"), remark) for name, (value, remark) in rows.items()]
    return Table([("", figure, ""), *cells], "<><")._repr_html_()


class ReviewPanel:
    def __init__(self, review: "Review") -> None:
        self._review = review
        self._moves: dict[int, tuple[ReviewedMove, str]] = {}
        for stretch in review.stretches:
            losses = accumulate(-review._sign * move.loss for move in stretch.moves)
            lucks = accumulate(review._sign * move.luck for move in stretch.moves)
            for move, loss, luck in zip(stretch.moves, losses, lucks, strict=True):
                sums = f"play {review._text(loss, signed=True)}, luck {review._text(luck, signed=True)}"
                self._moves[move.move] = move, f"from move {stretch.first:,} to here: {sums}"

    def mistakes(self) -> list[tuple[str, int]]:
        """The worst, each with the move after which its board stands."""
        worst = self._review.worst(LISTED_MISTAKES)
        return [(f"move {move.move:,}: loss {self._review._text(move.loss)}", move.move - 1) for move in worst]

    def html(self, made: int) -> str:
        """Of the move that follows so many."""
        review = self._review
        if made == len(review.record.moves):
            account = review._account()._repr_html_() if review.stretches else ""
            return f"<div><b>the end of the record</b></div>{account}"
        if made + 1 not in self._moves:
            later = next((stretch for stretch in review.stretches if stretch.first > made), None)
            onward = f"; the next that is covered is {later.first:,}" if later else ""
            return f"<div>move {made + 1:,} is not covered{onward}</div>"
        (move, sums), rows = self._moves[made + 1], {}
        for way, value in move.slides.items():
            remarks = ["best"] * (way == move.best or value == move.value) + ["played"] * (way == move.played)
            rows[SLIDE_NAMES.get(way, way)] = review._text(value), ", ".join(remarks)
        verdict = f"loses {review._text(move.loss)}" if move.loss else "loses nothing"
        return (
            f"<div><b>move {move.move:,}: {SLIDE_NAMES.get(move.played, move.played)} {verdict}</b></div>"
            f"{slides_html(review.figure, rows)}"
            f"<div>luck of its spawn: {review._text(review._sign * move.luck, signed=True)}</div><div>{sums}</div>"
        )
